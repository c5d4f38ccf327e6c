"""The kernel for the middle factor of a gradient of eigh or svd, against the formula in torch's ops."""

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

import linalg_dispatch as ld
from linalg_dispatch.frontend import routing
from tests.oracle import DTYPES

SIDES = ("hermitian", "left", "right", "both")


def operands_for(batch, n, dtype, seed):
    """Values and weights come from a few numbers, so that ties, zeros and equal weights all meet."""
    generator = torch.Generator().manual_seed(seed)

    def from_a_few(count):
        return torch.randint(count, (*batch, n), generator=generator)

    reads = [from_a_few(4) == 0 for _ in range(2)]
    turns = [torch.randn(*batch, n, n, dtype=dtype, generator=generator) * read[..., None, :] for read in reads]
    values, weights = from_a_few(n + 1).sort().values, from_a_few(2)
    return *turns, values.to(dtype.to_real()), weights.to(dtype.to_real()), *reads


def compare(operands, options):
    with ld.trace() as calls:
        (found,) = routing.run("middle_factor", tuple(operands), options)
    assert [call.backend for call in calls] == ["custom"]
    (expected,) = routing.by_torch("middle_factor", tuple(operand.cpu() for operand in operands), options)
    found, is_finite = found.cpu(), expected.isfinite()
    assert torch.equal(found.isfinite(), is_finite)
    assert_close(found[is_finite], expected[is_finite])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 9), st.integers(1, 70), st.sampled_from(SIDES), st.booleans(), st.integers(0, 2**16))
def test_it_is_finite_just_where_the_formula_is_and_agrees_there(dtype, device, n, batch, sides, has_weights, seed):
    compare([operand.to(device) for operand in operands_for((batch,), n, dtype, seed)], (sides, has_weights))


@pytest.mark.parametrize(("batch", "n"), [((), 33), ((2, 3), 17), ((2,), 130), ((), 600)])
def test_blocks_share_out_a_large_matrix(batch, n, device):
    compare([operand.to(device) for operand in operands_for(batch, n, torch.complex64, n)], ("both", True))


def test_operands_are_read_as_they_lie(device):
    left, right, values, weights, *reads = (each.to(device) for each in operands_for((5,), 6, torch.complex128, 0))
    by_columns, conjugated = left.mT.contiguous().mT, right.conj()
    for lazy_weights in ((weights * 1j).conj().imag, weights[:1, :1].expand_as(weights)):
        compare([by_columns, conjugated, values, lazy_weights, *reads], ("both", True))


def test_a_subnormal_gap_divides_as_any_other(device):
    turn, values = torch.tensor([[0, 2.0**-140], [0, 0]], device=device), torch.tensor([0, 2.0**-142], device=device)
    read = torch.ones(2, dtype=torch.bool, device=device)
    (found,) = routing.run("middle_factor", (turn, turn, values, values, read, read), ("hermitian", False))
    assert found.tolist() == [[0, 2], [2, 0]]


@pytest.mark.parametrize(("op", "products"), [("eigh", 3), ("svd", 4)])
def test_a_backward_pass_is_that_and_its_products(op, products, device):
    a = torch.randn(3, 4, 4, device=device, requires_grad=True)
    loss = sum(result.pow(4).sum() for result in getattr(ld, op)(a))
    with ld.trace() as calls:
        loss.backward()
    assert sorted(call.op for call in calls) == ["middle_factor", *["product"] * products]
    assert {call.backend for call in calls} == {"custom"}
