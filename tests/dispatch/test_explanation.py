"""`explain`: what a call would run on, and why."""
# ruff: noqa: F811

import argparse
import io
import json
import sys

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.cli import explain as explain_command
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.cuda import devices
from linalg_dispatch.tables import folders
from tests.tables.fixtures import OWN, measured, roots, write_table  # noqa: F401
from tests.tuning import model


def run(command, *arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, arguments)))


def test_it_names_the_table_the_rule_and_each_veto(roots, write_table):
    path = write_table(roots["user"] / OWN, "{n: 1..8, use: torch}", "{use: [magma, custom, cublas_batched]}")
    found = ld.explain((2000, 5000, 5000), "inv_ex", device="H100")
    assert (found.backend, found.table, found.line) == ("cublas_batched", str(path), 6)
    assert found.rule == "{use: [magma, custom, cublas_batched]}"
    assert [option.name for option in found.candidates[:3]] == ["magma", "custom", "cublas_batched"]
    assert found.candidates[0].veto == "it has no inv"
    assert f"vetoed: {found.candidates[1].veto}" in str(found)


def test_it_gives_the_nearest_measured_times(measured):
    found = ld.explain((60, 30, 30), "inv", device="H100")
    nearest = {option.name: option.nearest for option in found.candidates}["cublas_batched"]
    expected = max(model.host_and_device_us(Problem("inv", 64, 32, 32, "float32"), "cublas_batched"))
    assert (nearest["batch"], nearest["n"], nearest["wall_us"]) == (64, 32, round(expected, 1))
    assert f"{expected:.1f} us" in str(found)


@pytest.mark.parametrize("rule", ["{use: [magma, torch]}", "{use: custom:packed}"])
def test_it_agrees_with_a_real_call(device, roots, write_table, rule):
    write_table(roots["user"] / folders.folder_name(devices.gpu_of(device)), rule)
    a = torch.eye(4, device=device).repeat(8, 1, 1)
    with ld.trace() as calls:
        ld.inv_ex(a)
    found = ld.explain(a, "inv")
    assert (found.backend, found.variant, found.problem) == (calls[0].backend, calls[0].variant, calls[0].problem)


def test_it_respects_a_pin_and_tells_of_a_workaround():
    with ld.use_backend("magma"):
        found = ld.explain((512, 32, 32), adjoint=True, device="H100")
        refused = ld.explain((512, 32, 32), device="cpu")
        unpinned = ld.explain((512, 32, 32), "qr", device="H100")
    assert found.backend == "magma"
    assert found.note
    assert found.note in str(found)
    assert refused.backend is None
    assert "vetoed" in str(refused)
    assert unpinned == ld.explain((512, 32, 32), "qr", device="H100")._replace(note="the pinned magma has no qr")


def test_without_a_gpu_it_answers_for_the_default_table(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    found = ld.explain((512, 32, 32))
    assert found.backend == "custom"
    assert "no GPU here" in str(found)
    assert "Not measured" in str(found)


def test_what_goes_to_torch():
    assert ld.explain(torch.eye(3)).backend == "torch"
    assert ld.explain((0, 3, 3), device="H100").backend == "torch"
    assert ld.explain((8, 3, 3), "matmul", dtype=torch.float16, device="H100").backend == "torch"


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ("8x3x3", {"op": "tensorinv"}, "no tensorinv of its own"),
        ("8x3x3", {"op": "vander"}, "no vander of its own"),
        ("8", {"op": "vector_norm"}, "no vector_norm of its own"),
        ("3x3", {"dtype": "float16", "op": "matmul"}, "float16 goes to torch"),
        ("3x3", {"dtype": "bf16", "op": "matmul"}, "bfloat16 goes to torch"),
        ("3x3", {"dtype": "torch.int64", "op": "qr"}, "int64 goes to torch"),
    ],
)
def test_it_says_what_we_pass_on(capsys, shape, options, words):
    found = ld.explain(tuple(map(int, shape.split("x"))), **options, device="H100")
    assert (found.backend, found.table) == ("torch", None)
    assert words in str(found)
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    assert run(explain_command, shape, *flags, "--device", "H100", "--json") == 0
    assert json.loads(capsys.readouterr().out) == found.as_dict()


@pytest.mark.parametrize("name", ["matrix_rank", "cond", "matrix_norm", "norm"])
def test_a_function_that_reads_singular_values_is_explained_by_their_op(name):
    found = ld.explain((64, 8, 5), name, device="H100")
    assert found.candidates == ld.explain((64, 8, 5), "svdvals", device="H100").candidates
    assert f"forms of {name} that call svdvals" in str(found)


@pytest.mark.parametrize(
    ("shape", "far"), [((60, 30, 30), False), ((10**8, 8, 8), True), ((1, 1025, 1025), True), ((1, 9000, 9000), True)]
)
def test_it_says_when_it_is_far_from_any_measurement(measured, shape, far):
    found = ld.explain(shape, "inv", device="H100")
    assert (found.far, "far from any measurement" in str(found)) == (far, far)


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", r"mesur\xe9"), ("utf-8", "mesur\xe9")])
def test_it_prints_in_any_locale(roots, write_table, monkeypatch, encoding, shown):
    write_table(roots["user"] / OWN, "{use: torch}", provenance=r'{note: "mesur\xe9"}')
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    print(ld.explain((3, 3), "inv", device="H100"))
    assert run(explain_command, "3x3", "--op", "inv", "--device", "H100") == 0
    assert stream.buffer.getvalue().decode().count(shown) == 2


def test_any_op_takes_the_default_of_an_option_that_it_lacks():
    assert ld.explain((3, 3), "inv", mode="reduced", device="H100") == ld.explain((3, 3), "inv", device="H100")


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((3,), {}, "not the shape of a matrix"),
        ((3, 4), {}, "square"),
        ((3, 3), {"op": "cholesy"}, "did you mean 'cholesky'"),
        ((3, 3), {"op": "inv", "adjoint": True}, "inv has no adjoint"),
        ((3, 3), {"op": "qr", "mode": "full"}, "unknown mode"),
        ((3, 3), {"op": "inv", "mode": "r"}, "inv has no mode"),
        ((3, 3), {"dtype": "flaot32"}, "did you mean 'float32'"),
        ((3, 3), {"nrhs": -1}, "negative"),
        ((3, 3), {"device": "cuda:99"}, "no device cuda:99"),
    ],
)
def test_bad_arguments(shape, options, cause):
    with pytest.raises(ValueError, match=cause):
        ld.explain(shape, **options)


@pytest.mark.parametrize("shape", [["1e2x32x32"], ["100", "32", "32"], ["(100, 32, 32)"]])
def test_json_holds_the_same(measured, capsys, shape):
    assert run(explain_command, *shape, "--op", "inv", "--dtype", "fp32", "--device", "H100", "--json") == 0
    assert json.loads(capsys.readouterr().out) == ld.explain((100, 32, 32), "inv", device="H100").as_dict()


def test_it_says_why_a_rule_for_unshared_matrices_answers_for_a_shared_one(roots, write_table):
    write_table(roots["user"] / OWN, "{shared: false, use: custom}", op="solve", provenance="{gpu: H100}")
    both = [ld.explain((138, 40, 40), "solve", shared=shared, device="H100") for shared in (True, False)]
    assert all("shared: false" in found.rule for found in both)
    assert ["columns of the whole batch" in str(found) for found in both] == [True, False]
