"""The command line's entry point, and the demo."""

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch import cli
from tests.conformance.harness import HAS_GPU, run_python


def test_the_demo_solves_checks_and_names_the_backend():
    printed = run_python("-m", "linalg_dispatch", "demo")
    rows = [line for line in printed.splitlines() if line.endswith(("eps", "custom"))]
    assert [row.split()[0] for row in rows] == ["lu_solve,", "solve", "inv", "cholesky"]
    assert all("custom" in row for row in rows)
    assert ("finds no NVIDIA GPU" in printed) == ("an H100 would pick" in printed) == (not HAS_GPU)
    assert "Every answer checks out" in printed


def test_the_demo_fails_on_a_wrong_answer(monkeypatch, capsys):
    monkeypatch.setattr(ld, "lu_solve", lambda *operands, adjoint, right=ld.lu_solve: right(*operands))
    assert cli.main(["demo"]) == 1
    assert "WRONG" in capsys.readouterr().out


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    assert f"usage: linalg-dispatch {command}" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [[], ["solve"], ["demo", "--fast"]], ids=str)
def test_a_bad_command_line_gets_the_usage(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments)
    assert "usage: linalg-dispatch" in capsys.readouterr().err


def test_an_error_of_the_users_is_one_line(monkeypatch, capsys):
    def refuse():
        raise PermissionError("cannot read inv.yaml")

    monkeypatch.setattr(torch.cuda, "is_available", refuse)
    assert cli.main(["demo"]) == 2
    assert capsys.readouterr().err == "demo: cannot read inv.yaml\n"
