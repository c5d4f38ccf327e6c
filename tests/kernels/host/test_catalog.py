"""The families say what `custom` serves, and it claims nothing else."""

import doctest
import math
from unittest import mock

import pytest
import torch

from linalg_dispatch.backends import get_backend
from linalg_dispatch.backends.base import Target
from linalg_dispatch.backends.custom.blocked import route as blocked
from linalg_dispatch.core.problem import BACKENDS, Candidate, Problem
from linalg_dispatch.core.request import Request, layout_of, row_major
from linalg_dispatch.cuda import devices
from linalg_dispatch.dispatch.selection import veto
from linalg_dispatch.kernels.host import arguments, choice
from linalg_dispatch.kernels.host.catalog import KERNELS
from linalg_dispatch.kernels.host.spec import OpKernels
from tests.emulator import H100

CUSTOM, TARGET = get_backend("custom"), Target(None, H100)
VARIANTS = ("", *BACKENDS["custom"])


def product_problem(batch, m, inner, n, dtype, **options):
    usual = {"adjoint_first": False, "adjoint_second": False, "scale": 1.0, "part": "whole", "by_columns": False}
    return Problem.of("product", batch=batch, n=inner, rows=m, dtype=dtype, nrhs=n, options=usual | options)


def test_the_worked_example_of_arguments_holds():
    failed, attempted = doctest.testmod(arguments)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_variant_claims_an_op_that_no_family_lists(variant):
    problem = Problem(op="unheard_of", batch=3, n=100, rows=100, dtype="float32")
    assert veto(Candidate("custom", variant), problem, TARGET) == "it has no unheard_of"


def test_an_op_with_a_kernel_is_neither_streamed_nor_blocked_unless_it_says_so():
    problem = Problem(op="newcomer", batch=3, n=100, rows=100, dtype="float32")
    with mock.patch.dict(KERNELS, newcomer=OpKernels(lambda *_: "too large")):
        reasons = {variant: CUSTOM.declines(problem, TARGET, variant) for variant in VARIANTS}
    assert reasons == dict.fromkeys(("", "packed", "spread"), "too large") | {
        variant: f"it has no {variant} kernel for newcomer" for variant in ("serial", "streamed", "blocked", "tree")
    }


def test_every_blocked_op_is_listed_by_a_family():
    assert set(blocked.OPS) <= CUSTOM.ops


@pytest.mark.parametrize(("sides", "kernel"), [((64, 64, 64), "product"), ((2, 65, 2), "product_streamed")])
def test_a_product_is_streamed_once_a_side_is_long(sides, kernel):
    assert choice.spec_for(product_problem(9, *sides, "float32"), "", H100).source.stem == kernel


@pytest.mark.parametrize(
    ("sides", "options", "reason"),
    [
        *[(sides, {}, "only one of the three") for sides in [(65, 65, 2), (2, 65, 65), (65, 2, 65)]],
        *[((2, 2, 2), {"scale": scale}, "one half") for scale in (0.3, 2.0**40, math.inf, math.nan)],
        ((2, 2, 3), {"part": "hermitian"}, "square"),
        ((2, 65, 2), {"part": "hermitian"}, "mirrors"),
    ],
)
def test_what_the_product_declines(sides, options, reason):
    assert reason in CUSTOM.declines(product_problem(9, *sides, "float32", **options), TARGET)


@pytest.mark.parametrize(("first", "second"), [((None, 2), (None, 2)), ((), (None, 2)), ((None, 1), (None, 2))])
def test_a_resized_product_of_operands_that_broadcast(first, second, device):
    def operands(size):
        shapes = [(*(dim or size for dim in batch), *core) for batch, core in [(first, (3, 4)), (second, (4, 5))]]
        return tuple((torch.arange(math.prod(shape), device=device) % 7.0).view(shape) for shape in shapes)

    problem, result = product_problem(6, 3, 4, 5, "float32", scale=-0.5), row_major((3, 2, 3, 5), torch.float32)
    request = Request(problem, (3, 2), tuple(map(layout_of, operands(3))), (result,))
    resizable = CUSTOM.resizable(request, Target(device, devices.gpu_of(device)))
    for size in (2, 70):
        a, b = operands(size)
        (found,) = resizable.plans_for(problem.at_batch(2 * size), size)[0]((a, b), None)
        assert torch.equal(found.cpu(), -0.5 * a.cpu() @ b.cpu())
