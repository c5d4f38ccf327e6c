"""Another kernel can call eigh, svd and pinv, at several sizes, and gets the bits that their own kernels give."""

from pathlib import Path

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.request import row_major
from linalg_dispatch.cuda import devices, launch, nvrtc
from linalg_dispatch.cuda.program import Program
from linalg_dispatch.kernels.host import choice
from linalg_dispatch.kernels.host.spec import FOLDER
from tests.emulator import H100
from tools.hard_matrices import KINDS, draw_batch

SOURCE = Path(__file__).with_name("callers.cu")
THREADS, SHARED_BYTES, BLOCKS, ROOM = 64, 2**15, len(KINDS), 1024  # the last is for the results of one matrix
CALLS = ((torch.float32, 3, 4, 1, True), (torch.complex64, 5, 9, 8, True), (torch.float64, 21, 13, 64, False))


def matrix_bytes(op, dtype, rows, n, option):
    request = OPS[op].request([row_major((1, rows, n), dtype)], (option,))
    return dict(choice.spec_for(request.problem, "spread", H100).settings)["MATRIX_BYTES"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """A source finds headers from the folder above its own, so it gets a place beside the families."""
    root = tmp_path_factory.mktemp("kernels")
    for folder in (FOLDER / "include", FOLDER / "spectral"):
        (root / folder.name).symlink_to(folder)
    (root / "tests").symlink_to(SOURCE.parent)
    constants = {
        "THREADS": THREADS,
        "SHARED_BYTES": SHARED_BYTES,
        "ROOM": ROOM,
        "EIGH_BYTES": matrix_bytes("eigh", torch.float64, 13, 13, "L"),
        "SVD_BYTES": matrix_bytes("svd", torch.complex64, 5, 9, True),
    }
    return Program(root / "tests" / SOURCE.name, "float32", tuple(constants.items()))


def by_their_own_kernels(a, team, full):
    """A row for each matrix, in the order in which the source puts its results."""
    square = a[:, : min(a.shape[1:]), : min(a.shape[1:])]
    with ld.use_backend("custom:packed" if team == 1 else "custom:spread"):
        results = [*ld.eigvalsh_ex(square), *ld.eigh_ex(square), *ld.svdvals_ex(a), *ld.svd_ex(a, full_matrices=full)]
        results += ld.pinv_ex(a, rtol=1e-3) if team > 1 else ()
    assert results[-1].nonzero().tolist() == [[1]]
    return torch.cat([each.reshape(len(a), -1).to(a.dtype) for each in results], dim=1)


def test_one_kernel_calls_each_at_three_sizes(program, device):
    generator = torch.Generator(device).manual_seed(0)
    matrices = [draw_batch(generator, THREADS // team, rows, n, dtype, False) for dtype, rows, n, team, _ in CALLS]
    for a in matrices:
        a[1, 2, 0] = torch.nan  # in a warp with others, which it must not spoil
    expected = [by_their_own_kernels(a, *call[-2:]) for a, call in zip(matrices, CALLS, strict=True)]
    kernel = launch.load(program, device, devices.gpu_of(device))
    run = kernel.launcher((BLOCKS, 1), (THREADS, 1), SHARED_BYTES, 2 * len(CALLS), b"")
    for _ in range(2):  # the emulator runs its threads in each order in turn
        results = [a.new_zeros(len(a), ROOM) for a in matrices]
        run(*(each.data_ptr() for each in matrices + results))
        for found, right in zip(results, expected, strict=True):
            torch.testing.assert_close(found[:, : right.shape[1]], right, rtol=0, atol=0, equal_nan=True)


def test_that_kernel_compiles_and_keeps_nothing_in_local_memory(program):
    assert " 0 bytes stack frame" in nvrtc.compile_program(program, (9, 0)).report
