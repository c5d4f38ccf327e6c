"""The command line's entry point, and the demo."""

import os
import re

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch import cli
from linalg_dispatch.cli import demo
from linalg_dispatch.frontend.acceleration import Acceleration
from linalg_dispatch.measure.timing import Timer
from tests.conformance.harness import HAS_GPU, run_python


def test_the_demo_solves_checks_and_names_the_backend():
    printed = run_python("-m", "linalg_dispatch", "demo")
    rows = [line for line in printed.splitlines() if re.search(r" us .* eps", line)]
    assert [row.split()[0] for row in rows[:4]] == ["lu_solve", "solve", "inv", "cholesky"]
    assert all("custom" in row for row in rows[:4])
    assert [re.split(r"  +", row)[1] for row in rows[4:]] == ["accelerate()", "replay", "fuse"]
    batch, gpu = (4096, "cuda") if HAS_GPU else (256, "H100")
    assert str(ld.explain((batch, 32, 32), "lu_solve", adjoint=True, device=gpu)) in printed
    assert ("finds no NVIDIA GPU" in printed) == ("an H100 would pick" in printed) == (not HAS_GPU)
    assert ("is replayed" in printed) == ("is fused" in printed) == HAS_GPU
    assert "Every answer checks out" in printed


def test_the_demos_programs_reach_our_kernels_each_in_its_way(device, monkeypatch, capsys):
    monkeypatch.setattr(ld, "accelerate", lambda: Acceleration(device.type))
    with ld.trace() as calls:
        errors = demo._ways_in(device, Timer(device))
    printed = capsys.readouterr().out
    assert ("pinv", "custom") in {(call.op, call.backend) for call in calls}
    assert "is replayed" in printed
    assert "is fused" in printed
    assert len(errors) == 3
    assert all(0 < error < 30 for error in errors), errors


def test_the_demo_fails_on_a_wrong_answer(monkeypatch, capsys):
    monkeypatch.setattr(ld, "lu_solve", lambda *operands, adjoint, right=ld.lu_solve: right(*operands))
    assert cli.main(["demo"]) == 1
    assert "WRONG" in capsys.readouterr().out


@pytest.mark.parametrize("way", ["replay", "fuse"])
def test_the_demo_fails_on_a_stale_answer(way, monkeypatch, capsys):
    wrap = getattr(ld, way)

    def remembering(function):
        wrapped, first = wrap(function), []

        def stale(*operands):
            first[:] = first or [wrapped(*operands)]
            return first[0]

        stale.explain = wrapped.explain
        return stale

    monkeypatch.setattr(ld, way, remembering)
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


def test_commands_print_in_an_ascii_locale(tmp_path):
    folder = tmp_path / "donn\u00e9es"
    folder.mkdir()
    table = "format: 1\nop: inv\nprovenance: {note: mesur\u00e9}\nrules:\n- {use: torch}\n"
    (folder / "inv.yaml").write_text(table, encoding="utf-8")
    code = f"""
from linalg_dispatch.cli import main
assert main(["explain", "4x4", "--op", "inv", "--device", "H100"]) == 0
print({os.fsencode(folder)!r}.decode("ascii", "surrogateescape"))
"""
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    printed = run_python("-c", code, LINALG_DISPATCH_TABLES=str(folder), **ascii_only)
    assert r"mesur\xe9" in printed
    assert printed.splitlines()[-1] == str(folder)
