"""The kernel around cuSolverDx moves its operands and results rightly, and its folder never serves a stale one."""

import ctypes
import importlib.metadata
from pathlib import Path

import pytest
import torch

from linalg_dispatch.cuda import cache
from linalg_dispatch.measure.timing import Timer
from tests.emulator import H100, EmulatedKernel, emulated_gpu
from tools import bench
from tools.benchmark import cases, measuring
from tools.benchmark.cusolverdx import building, shapes, store

CPU = torch.device("cpu")


@pytest.fixture
def emulated(monkeypatch, tmp_path):
    """Measures a kernel on the emulator, with `spoil` applied to what the stand-in library answers."""
    source = tmp_path / "source" / shapes.SOURCE.name
    source.parent.mkdir()
    source.write_text(shapes.SOURCE.read_text() + Path(__file__).with_name("cusolverdx_stand_in.h").read_text())
    monkeypatch.setattr(shapes, "SOURCE", source)
    monkeypatch.setattr(cache, "in_memory", {})
    monkeypatch.setattr(Timer, "wall_us", lambda *_: 10.0)

    def measure(key, settled=None, spoil=lambda table: table):
        asked = shapes.KERNELS[key]
        shape = asked.shape._replace(matrices=asked.shape.matrices or 3, threads=asked.shape.threads or 64)
        kernel = settled or asked._replace(shape=shape, workspace=5 * shape.matrices * asked.n)
        store.save(tmp_path, asked, H100.capability, store.Built(kernel, "0", b"unused"))
        case = next(c for c in cases.COMPARISONS["cusolverdx"].cases if (c[0].op, c[0].mode, c[0].n) == key)
        case = cases.Case(case.problem._replace(batch=2 * kernel.shape.matrices))
        a, *b = measuring._operand_sets(case.problem, CPU)[0]
        tables = [table.contiguous() for table in (a, *(b or [a]), *map(spoil, answers(asked.op, a, *b)))]
        pointers = (ctypes.c_void_p * 5).in_dll(EmulatedKernel(kernel.program, CPU, H100).library, "tables")
        pointers[:] = [table.data_ptr() for table in tables]
        with emulated_gpu():
            return measuring.measure(cases.DX, case, False, CPU, tmp_path)

    return measure


def answers(op, a, b=None):
    """Two matrices and a vector. As in LAPACK, the other triangle of a factor is not zero."""
    match op:
        case "cholesky":
            return torch.linalg.cholesky(a) + a.triu(1), a, a
        case "lu_factor":
            lu, pivots = torch.linalg.lu_factor(a)
            return lu, a, pivots.view(torch.float32)
        case "solve":
            return a, a, torch.linalg.solve(a, b)
        case "qr":
            q, r = torch.linalg.qr(a)
            return q, r + a.tril(-1), a
        case "eigh" | "eigvalsh":
            values, vectors = torch.linalg.eigh(a)
            return vectors, a, values
    u, values, vh = torch.linalg.svd(a)
    return u, vh, values


@pytest.mark.parametrize(
    "key", [*((*form, 8) for form in shapes.FORMS), ("lu_factor", "", 32)], ids=lambda key: shapes.KERNELS[key].name
)
def test_right_answers_come_out_of_the_kernel_as_torch_has_them(emulated, key):
    assert emulated(key) == (10.0, "")


def test_a_wrong_answer_gets_no_time(emulated):
    with pytest.raises(ArithmeticError, match="backward error"):
        emulated(("eigh", "", 8), spoil=lambda table: table.mT if table.ndim == 3 else table)


def test_a_kernel_is_found_only_for_its_gpu_shape_and_source(tmp_path, monkeypatch):
    asked = shapes.KERNELS["eigh", "", 8]
    built = store.Built(asked._replace(shape=shapes.Shape(16, 32), workspace=224), "0.6.0", b"code")
    store.save(tmp_path, asked, (9, 0), built)
    assert store.load(tmp_path, asked, (9, 0)) == built
    assert store.load(tmp_path, asked, (8, 0)) is None
    assert store.load(tmp_path, asked._replace(shape=shapes.Shape(2, 32)), (9, 0)) is None
    (edited := tmp_path / shapes.SOURCE.name).write_text("// another kernel")
    monkeypatch.setattr(shapes, "SOURCE", edited)
    assert store.load(tmp_path, asked, (9, 0)) is None


def test_the_suite_is_left_out_without_its_kernels(tmp_path, capsys, device):
    assert bench.main(["--only", "cusolverdx", "--cusolverdx", str(tmp_path)]) == 0
    printed = capsys.readouterr()
    assert f"cusolverdx is left out: {tmp_path} lacks current kernels" in printed.err
    assert "|" not in printed.out


def test_a_kernel_builds_without_a_gpu(tmp_path):
    if not any(importlib.metadata.distributions(name="nvidia-libmathdx-cu13")):
        pytest.skip("needs the extra `cusolverdx`")
    building.build(asked := shapes.KERNELS["eigvalsh", "", 8], H100, tmp_path)
    kernel, _, cubin = store.load(tmp_path, asked, H100.capability)
    assert cubin.startswith(b"\x7fELF")
    assert min(kernel.shape.matrices, kernel.shape.threads, kernel.workspace) > 0
