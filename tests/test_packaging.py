"""A wheel built from the source distribution holds the kernels and the tables, and finds them outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ("linalg_dispatch", "tuning_tables", "tools", "pyproject.toml", "setup.py", "MANIFEST.in", "README.md")


def python(code, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env={**os.environ, **environment}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def files_under(folder, pattern="*"):
    return {path.relative_to(folder) for path in folder.rglob(pattern) if path.is_file()}


@pytest.fixture
def installed(tmp_path):
    pytest.importorskip("setuptools", "70.1")  # from which it builds wheels unaided
    source = tmp_path / "source"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    python("from setuptools.build_meta import build_sdist; build_sdist('..')", source)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "sdist")
    python("from setuptools.build_meta import build_wheel; build_wheel('../..')", next((tmp_path / "sdist").iterdir()))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    return tmp_path / "site"


def test_the_wheel_is_whole_and_works_outside_the_checkout(installed):
    package = installed / "linalg_dispatch"
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == ["linalg_dispatch"]
    assert files_under(package / "tuning_tables") == files_under(ROOT / "tuning_tables")
    for pattern in ("*.py", "*.cu", "*.cuh", "py.typed"):
        assert files_under(package, pattern) == files_under(ROOT / "linalg_dispatch", pattern)
    code = "import linalg_dispatch as ld; print(ld.explain((512, 32, 32), device='H100').table)"
    table = python(code, installed.parent, PYTHONPATH=str(installed), XDG_CONFIG_HOME=str(installed / "none"))
    assert table.startswith(str(package / "tuning_tables"))
