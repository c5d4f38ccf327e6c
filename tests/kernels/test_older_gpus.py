"""Kernels built as PTX for a T4 and an A10, within their shared memory, run on whichever later GPU is here.

The driver compiles PTX for any later GPU. So this runs the code of those architectures, without asynchronous copies or
the warp's own reductions for the first, and the plans that their smaller memory makes. It cannot show their speed.
"""

import bisect

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.backends.base import Target
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import BACKENDS
from linalg_dispatch.cuda import cache as kernel_cache
from linalg_dispatch.cuda import devices, nvrtc
from linalg_dispatch.dispatch import cache
from tests.fusion.harness import kernel_calls
from tests.kernels.host.dry_run import CUSTOM, request_for
from tests.kernels.references import assert_equal_bits, on_references
from tests.oracle import DTYPES, check_values, inputs, run
from tests.records import ON_OUR_KERNELS

pytestmark = pytest.mark.gpu

NRHS = 33
# The orders to try each variant at: the least that it could take, and the most that is quick to check.
ORDERS = {"blocked": (65, 300), "tree": (5, 40), "streamed": (5, 300)}
ON_CHIP = (1, 256)


@pytest.fixture(params=["T4", "A10"])
def gpu(request, device, monkeypatch):
    """The cache is a folder apart, since its keys do not tell PTX from machine code."""
    older = devices.gpu_named(request.param)
    own = devices.gpu_of(device)
    if own.capability < older.capability or own.shared_memory < older.shared_memory:
        pytest.skip(f"this GPU cannot stand in for the {older.name}")
    monkeypatch.setenv("LINALG_DISPATCH_CACHE", str(kernel_cache.folder() / "ptx"))
    monkeypatch.setattr(devices, "gpu_of", lambda place: older if place.type == device.type else None)
    monkeypatch.setattr(nvrtc, "architecture_for", lambda capability, _=None: "compute_{}{}".format(*capability))
    cache.entries.clear()
    yield older
    cache.entries.clear()


def rows_for(variant, n):
    return 1000 if variant == "tree" else n


def largest_order(op, variant, dtype, gpu):
    """At which the variant takes the op, and so comes nearest to the end of shared memory; or 0."""
    least, most = ORDERS.get(variant, ON_CHIP)

    def declines(n):
        request = request_for(op, rows_for(variant, n), n, dtype, NRHS)
        return isinstance(request, str) or CUSTOM.declines(request.problem, Target(None, gpu), variant) is not None

    return 0 if declines(least) else bisect.bisect(range(most + 1), False, least, key=declines) - 1


@pytest.mark.parametrize("op", ON_OUR_KERNELS)
def test_each_variant_at_its_largest_order(op, gpu, device):
    """The dtypes take turns, since each kernel is compiled twice: by NVRTC, and by the driver."""
    tried = 0
    for turn, variant in enumerate(BACKENDS["custom"], ON_OUR_KERNELS.index(op) + gpu.capability[0]):
        dtype = DTYPES[turn % len(DTYPES)]
        if (variant != "tree" or OPS[op].rectangular) and (n := largest_order(op, variant, dtype, gpu)):
            operands, tried = inputs(op, 3, n, dtype, device, rows=rows_for(variant, n), nrhs=NRHS), tried + 1
            with ld.use_backend(f"custom:{variant}"):
                check_values(op, operands, tuned := run(op, operands))
                with on_references():
                    assert_equal_bits(run(op, operands), tuned)
    assert tried


def test_a_fused_function(gpu, device):
    def fit(a, b):
        return torch.linalg.eigvalsh(a @ a.mT) + torch.linalg.solve(a, b)

    a, b = inputs("solve", 100, 6, torch.float64, device, nrhs=1)
    fast = ld.fuse(fit)
    torch.testing.assert_close(fast(a, b[..., 0]).cpu(), torch.vmap(fit)(a.cpu(), b[..., 0].cpu()))
    assert kernel_calls(fast) == 1
