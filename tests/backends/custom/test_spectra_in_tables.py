"""Once a table names the blocked route for eigenvalues and singular values, all that is built on them takes it."""

from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.backends.custom.blocked import spectra
from linalg_dispatch.cuda import devices
from linalg_dispatch.tables import folders
from tests.kernels.references import on_references
from tests.oracle import check_values, inputs, run
from tests.replaying.harness import replays
from tests.tables.fixtures import roots, write_table  # noqa: F401


@pytest.fixture(autouse=True)
def named(device, roots, write_table):  # noqa: F811
    folder = roots["user"] / folders.folder_name(devices.gpu_of(device))
    for op in ("eigh", "svd"):
        write_table(folder, "{use: [custom:blocked, composite]}", op=op)
    for op in ("pinv", "polar", "matrix_logh"):
        write_table(folder, "{use: [composite]}", op=op)
    with on_references(), mock.patch.object(spectra, "plan", wraps=spectra.plan) as planned:
        yield
    assert planned.called


@pytest.mark.parametrize(("op", "rows"), [("svd", 50), ("svd", 35), ("pinv", 40), ("polar", 50), ("matrix_logh", 40)])
def test_a_decomposition_reaches_it(op, rows, device):
    operands = inputs(op, 1, 40, torch.float32, device, rows=rows)
    check_values(op, operands, run(op, operands))


def test_a_step_of_shampoo_replays(device):
    def precondition(gradient):
        w, v = torch.linalg.eigh(gradient @ gradient.mT + torch.eye(36, device=gradient.device))
        return v * w.pow(-0.25) @ v.mT @ gradient

    fast = ld.replay(precondition)
    for gradient in inputs("inv", 5, 36, torch.float32, device)[0]:
        torch.testing.assert_close(fast(gradient).cpu(), precondition(gradient.cpu()), rtol=1e-4, atol=1e-4)
    assert replays(fast) > 0
