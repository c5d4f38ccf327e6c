"""`linalg-dispatch run`, and the examples."""

import argparse
import importlib
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.cli import run
from linalg_dispatch.cli.summary import summary
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.dispatch.scopes import Call
from linalg_dispatch.frontend.acceleration import SWITCHES, Acceleration
from linalg_dispatch.tuning import workload
from tests.third_party import import_or_skip

ROOT = Path(__file__).parents[2]

SCRIPT = """
import os, sys, torch, neighbour
if not torch.cuda.is_available():
    from linalg_dispatch.frontend.acceleration import Acceleration
    Acceleration("cpu")
for _ in range(3):
    torch.linalg.inv(torch.eye(3, device="cuda" if torch.cuda.is_available() else "cpu").repeat(2, 1, 1))
print(__name__, sys.argv[1:])
os.chdir("program")
sys.exit(7)
"""


def python(folder, *arguments, **environment):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def test_run_behaves_as_python_does_and_reports_at_exit(tmp_path):
    (tmp_path / "program").mkdir()
    (tmp_path / "program/main.py").write_text(SCRIPT)
    (tmp_path / "program/neighbour.py").touch()
    arguments = ["run", "--summary", "--save-trace", "trace.json", "program/main.py", "--summary", "two words"]
    done = python(tmp_path, "-m", "linalg_dispatch", *arguments)
    assert (done.returncode, done.stdout) == (7, "__main__ ['--summary', 'two words']\n"), done.stderr
    assert "    3  inv 2 x 3 x 3 float32" in done.stderr
    assert workload.load(tmp_path / "trace.json") == [Problem("inv", 2, 3, 3, "float32")]


PRODUCTS = """
import torch
from linalg_dispatch.frontend.acceleration import OPTIONAL_SWITCHES
print(OPTIONAL_SWITCHES["cuda"].users)
"""


@pytest.mark.parametrize("flags", [[], ["--matmul"]])
def test_run_takes_products_only_when_asked(tmp_path, flags):
    (tmp_path / "main.py").write_text(PRODUCTS)
    done = python(tmp_path, "-m", "linalg_dispatch", "run", *flags, "main.py")
    assert (done.returncode, done.stdout) == (0, f"{len(flags)}\n"), done.stderr


MODULE = """
import os, sys
from . import argv_at_import
print(__name__, __spec__.name, argv_at_import, sys.argv, sys.path[0], sys.modules["__main__"].__file__)
print(sys.stdout.errors, sys.stderr.errors)
"""


@pytest.fixture
def command(tmp_path):
    """A script like the one that pip installs: unlike `python -m`, it leaves the current folder off the path."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/command.py").write_text("import sys\nfrom linalg_dispatch.cli import main\nsys.exit(main())")
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").write_text("import sys\nargv_at_import = list(sys.argv)")
    return "bin/command.py"


@pytest.mark.parametrize(("file", "module"), [("__main__.py", "package"), ("tool.py", "package.tool")])
def test_a_module_runs_as_under_python(tmp_path, command, file, module):
    (tmp_path / "package" / file).write_text(MODULE)
    arguments = ["-m", module, "--", "--summary", "-m", "-h", "two words"]
    ours, pythons = python(tmp_path, command, "run", *arguments), python(tmp_path, *arguments)
    assert (ours.returncode, ours.stdout) == (0, pythons.stdout), ours.stderr
    assert "two words" in ours.stdout
    assert "linalg_dispatch:" not in ours.stderr


@pytest.mark.parametrize("module", ["absent", "package"])
def test_a_missing_module_is_one_line_in_pythons_words(tmp_path, command, module):
    ours, pythons = python(tmp_path, command, "run", "--summary", "-m", module), python(tmp_path, "-m", module)
    assert ours.returncode == 2
    assert ours.stderr.endswith(pythons.stderr.replace(sys.executable, "linalg-dispatch run"))
    assert "Traceback" not in ours.stderr


def test_an_import_that_fails_inside_a_module_keeps_its_traceback(tmp_path, command):
    (tmp_path / "package/tool.py").write_text("import absent")
    done = python(tmp_path, command, "run", "-m", "package.tool")
    assert done.returncode == 1
    assert 'tool.py", line 1' in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "not a file"),
        (["--", "-absent.py"], "-absent.py is not a file"),
        (["--save-trace", "absent/x", __file__], "cannot save"),
        (["--summary"], "name a script"),
        (["-m"], "name a script"),
    ],
)
def test_run_refuses_bad_paths_before_it_starts(arguments, message, capsys):
    parser = argparse.ArgumentParser()
    run.add_arguments(parser)
    assert run.run(parser.parse_args(arguments)) == 2
    assert message in capsys.readouterr().err


def test_the_summary_takes_bounded_memory():
    tally = run.Tally(most_kinds=50)
    for batch in range(1, 1001):
        tally.append(Call("inv", "custom", problem=Problem("inv", batch, 3, 3, "float32")))
    assert (len(list(tally)), len(set(tally))) == (1000, 51)
    lines = summary(tally.counts(), None, [], None).splitlines()
    assert lines[2].split() == ["950", "inv", "?", "custom"]
    assert "and 11 calls of 11 rarer kinds" in lines


@pytest.mark.parametrize(
    "name", ["gaussian_process", "kalman_filter", "mvdr_beamformer", "shampoo", "point_cloud_alignment"]
)
def test_an_example_agrees_with_torch(name, monkeypatch, capsys):
    if name == "gaussian_process":
        import_or_skip("gpytorch")
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(sys, "argv", [name, "--batch", "4"])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) < 1e-3


def test_training_through_replay_ends_with_the_same_parameters(device, monkeypatch, capsys):
    import_or_skip("gpytorch")
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(sys, "argv", ["replayed_training", "--batch", "2", "--steps", "8"])
    runpy.run_path(str(ROOT / "examples" / "replayed_training.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.startswith("`step` is replayed")
    assert float(printed.split()[-1]) < 1e-8


@pytest.mark.parametrize(("name", "options"), [("fused_filter", ["--steps", "3"]), ("fused_solver", [])])
def test_a_fused_example_agrees_with_vmap(name, options, device, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "--batch", "40", *options])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "is fused" in printed
    assert " and 0 as vmap" in printed
    assert float(printed.split()[-1]) < 1e-4


@pytest.mark.gpu
def test_the_summary_of_a_program_that_the_host_bounds_advises_replay(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import torch\na = torch.eye(3, device='cuda').repeat(2, 1, 1)\n"
        "for _ in range(200): torch.linalg.inv(a).sum().item()\n"  # so the GPU is idle, whoever else uses it
    )
    command = [sys.executable, "-m", "linalg_dispatch", "run", "--summary", str(script)]
    printed = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=True).stderr
    assert "The host bounds this program" in printed.partition("What to try next:")[2]


def test_gpytorch_runs_on_our_kernels(device, monkeypatch):
    import_or_skip("gpytorch")
    monkeypatch.syspath_prepend(ROOT / "examples")
    torch.manual_seed(0)
    step, _ = importlib.import_module("gaussian_process").build(2, device)
    with Acceleration(device.type), ld.use_backend("custom"), ld.trace() as calls:
        results = step()
    assert {"cholesky", "solve_triangular"} <= {call.op for call in calls if call.backend == "custom"}
    torch.testing.assert_close(results, step(), rtol=1e-4, atol=1e-5)


def test_the_benchmark_can_take_the_overrides_out_and_put_them_back():
    for _ in range(2):
        with Acceleration("cpu"), ld.trace() as calls:
            torch.linalg.inv(torch.eye(2))
        assert len(calls) == 1
        installed = torch._C._dispatch_dump("aten::linalg_inv_ex")
        SWITCHES["cpu"].uninstall()
        assert "CPU (inactive)" in installed
        assert "CPU (inactive)" not in torch._C._dispatch_dump("aten::linalg_inv_ex")
