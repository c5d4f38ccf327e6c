"""What a new user meets in help() and in an editor: examples that run, and results that have types."""

import doctest
import inspect
import subprocess
import sys
import typing
from pathlib import Path

import pytest
import torch

import linalg_dispatch as ld
from tests.records import TESTS

FUNCTIONS = [name for name in ld.__all__ if inspect.isfunction(getattr(ld, name))]
ROOT = Path(ld.__file__).parents[1]


@pytest.mark.parametrize("name", ["", *ld.__all__])
def test_each_public_name_has_an_example_that_runs_alone(name):
    text = inspect.getdoc(getattr(ld, name, ld))
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    assert any(f"ld.{name}" in line.source for line in example.examples)
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_shows_what_a_function_returns(name):
    returns = inspect.signature(getattr(ld, name)).return_annotation
    assert not {"Any", "None"} & set(returns.split())


def named_tuples():
    """For each function that returns one: its name, the source of a call, and the declared class."""
    for name in FUNCTIONS:
        kind = typing.get_type_hints(inspect.unwrap(getattr(ld, name)))["return"]
        if (test := TESTS.get(name.removesuffix("_ex"))) and isinstance(kind, type) and issubclass(kind, tuple):
            parameters = inspect.signature(getattr(ld, name)).parameters.values()
            required = [each.name for each in parameters if each.default is each.empty]
            given = [f"{key}={test.keywords[key]!r}" if key in test.keywords else "eye(2)" for key in required]
            yield name, f"ld.{name}({', '.join(given)})", kind


def test_a_named_tuple_has_its_declared_class_which_is_torchs():
    found = list(named_tuples())
    assert {"eigh", "svd_ex", "lstsq"} <= {name for name, _, _ in found}
    for name, call, kind in found:
        assert type(eval(call, {"ld": ld, "eye": torch.eye})) is kind
        assert kind is getattr(torch.return_types, f"linalg_{name}", kind)


def test_a_type_checker_knows_each_field(tmp_path):
    pytest.importorskip("mypy")
    lines = [
        "from torch import Tensor, eye",
        "from typing_extensions import assert_type",
        "import linalg_dispatch as ld",
    ]
    for _, call, kind in named_tuples():
        lines += [f"assert_type({call}.{field}, Tensor)" for field in kind.__match_args__]
        lines.append(f"{', '.join(kind.__match_args__)} = {call}")
    lines += [f"assert_type(ld.{name}(eye(2)), Tensor)" for name in ("inv", "svdvals", "pinv", "cond")]
    lines += ["assert_type(ld.matmul(eye(2), eye(2)), Tensor)", "ld.eigh(eye(2)).values  # type: ignore[attr-defined]"]
    (tmp_path / "program.py").write_text("\n".join(lines))
    # With the project's own settings, so that the cache of a plain `mypy` spares it all of torch.
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout
