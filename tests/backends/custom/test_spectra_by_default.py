"""Past the chip, eigenvalues, singular values and all that is built on them take the blocked route by default."""

import itertools
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.backends.custom.blocked import spectra
from linalg_dispatch.cuda import devices
from linalg_dispatch.tables import folders
from tests.conformance.harness import HAS_GPU
from tests.conformance.test_spectra import DECOMPOSITIONS
from tests.kernels.references import on_references
from tests.oracle import DTYPES, check_values, inputs, run
from tests.replaying.harness import replays
from tests.tables.fixtures import roots, write_table  # noqa: F401

N = 260 if HAS_GPU else 36


@pytest.fixture
def in_blocks(device, roots, write_table):  # noqa: F811
    """The emulator is too slow for a matrix past the chip, so there tables send a small one the same way."""
    folder = roots["user"] / folders.folder_name(devices.gpu_of(device))
    for op in () if HAS_GPU else ("eigh", "svd", "pinv", "polar", "matrix_logh"):
        write_table(folder, "{use: [custom:blocked, composite]}", op=op)
    with on_references(), mock.patch.object(spectra, "plan", wraps=spectra.plan) as planned:
        yield
    assert planned.called


@pytest.mark.parametrize("gpu", ["H100", "H200", "A100", "T4"])
@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_no_route_that_waits_is_picked(op, gpu):
    for batch, n, dtype in itertools.product((1, 300), (130, 257, 1024 if gpu == "T4" else 2048), DTYPES):
        assert ld.explain((batch, n, n), op, dtype=dtype, device=gpu).backend == "custom"


@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_nor_by_a_table_that_was_swept_without_the_blocked_route(op, roots, write_table):  # noqa: F811
    folder = roots["user"] / folders.folder_name(devices.gpu_named("A100"))
    write_table(folder, "{use: [cusolver_looped, torch]}", op=op)
    assert ld.explain((2, 512, 512), op, device="A100").backend == "custom"
    assert ld.explain((2, 2049, 2049), op, device="A100").backend == "cusolver_looped"


@pytest.mark.usefixtures("in_blocks")
@pytest.mark.parametrize(("op", "more"), [("svd", 10), ("svd", -2), ("pinv", 0), ("polar", 10), ("matrix_logh", 0)])
def test_a_decomposition_reaches_it(op, more, device):
    operands = inputs(op, 1, N, torch.float32, device, rows=N + more)
    check_values(op, operands, run(op, operands))


@pytest.mark.usefixtures("in_blocks")
def test_a_step_of_shampoo_replays(device):
    def precondition(gradient):
        w, v = torch.linalg.eigh(gradient @ gradient.mT + torch.eye(N, device=gradient.device))
        return v * w.pow(-0.25) @ v.mT @ gradient

    fast = ld.replay(precondition)
    for gradient in inputs("inv", 5, N, torch.float32, device)[0]:
        torch.testing.assert_close(fast(gradient).cpu(), precondition(gradient.cpu()), rtol=1e-4, atol=1e-4)
    assert replays(fast) > 0
