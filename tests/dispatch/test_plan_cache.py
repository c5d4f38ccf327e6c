"""A signature is planned once, holds all that its plan assumes, and the cache stays bounded."""

import math
import weakref
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.dispatch import cache
from linalg_dispatch.frontend import routing
from tests.conformance.harness import sample
from tests.oracle import check, run
from tests.records import ON_OUR_KERNELS, OPS_WITH_RHS


@pytest.fixture
def make_plan(device):
    """Counts the calls that had to be planned from their description."""
    cache.entries.clear()
    with mock.patch.object(routing, "describe", wraps=routing.describe) as spy:
        yield spy


def test_new_values_reuse_the_plan(make_plan, device):
    for seed in range(3):
        operands = sample("solve", device, seed=seed)
        check("solve", operands, run("solve", operands))
    assert make_plan.call_count == 1


@pytest.mark.parametrize(
    "change",
    [torch.conj, torch._neg_view, lambda t: t.mT.contiguous().mT, lambda t: t[:1], lambda t: t.to(torch.complex128)],
    ids=["conjugate", "negation", "strides", "batch", "dtype"],
)
def test_a_change_of_metadata_gets_its_own_plan(change, make_plan, device):
    (a,) = sample("inv", device)
    for operand in (a, change(a), a):
        check("inv", (operand,), run("inv", (operand,)))
    assert make_plan.call_count == 2


def test_a_change_of_option_gets_its_own_plan(make_plan, device):
    operands = sample("lu_solve", device)
    for adjoint in (False, True, False):
        check("lu_solve", operands, run("lu_solve", operands, adjoint=adjoint), adjoint=adjoint)
    assert make_plan.call_count == 2


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("inner", [(), (2,)])
@pytest.mark.parametrize("op", ON_OUR_KERNELS)
def test_a_new_batch_size_adapts_the_plan(op, inner, shared, make_plan, device):
    operands = sample(op, device, (9, *inner), shared=shared and op in OPS_WITH_RHS)
    with ld.use_backend("custom"), ld.trace() as calls:
        for size in (3, 9, 2, 5):
            some = [operand[:size] for operand in operands]
            check(op, some, run(op, some))
    assert make_plan.call_count == 2  # the second size shows that it pays to adapt
    assert [call.problem.batch for call in calls] == [size * math.prod(inner) for size in (3, 9, 2, 5)]


def test_batch_sizes_that_broadcast_or_clash_are_not_taken_for_a_new_size(make_plan, device):
    a, b = sample("solve", device, 6)
    ld.solve_ex(a[:4], b[:4])
    for operands in [(a[:1], b), (a, b[:1])]:
        check("solve", operands, run("solve", operands))
    with pytest.raises(RuntimeError, match="must match"):
        ld.solve_ex(a[:5], b)


def test_one_tensor_in_two_places_reuses_its_plan(make_plan, device):
    (a,) = sample("inv", device)
    for _ in range(3):
        check("solve", (a, a), ld.solve_ex(a, a))
    assert make_plan.call_count == 1


def test_the_cache_is_bounded(make_plan, device, monkeypatch):
    monkeypatch.setattr(cache, "MAX_KEYS", 4)
    (a,) = sample("inv", device, 10)
    for batch in range(1, 11):
        check("inv", (a[:batch],), ld.inv_ex(a[:batch]))
        assert 0 < len(cache.entries) <= 4


def test_a_plan_keeps_no_tensor_alive_and_shares_no_output(device):
    (a,) = sample("inv", device)
    first, second = ld.inv_ex(a), ld.inv_ex(a)
    assert all(one.data_ptr() != other.data_ptr() for one, other in zip(first, second, strict=True))
    references = [weakref.ref(tensor) for tensor in (a, *first, *second)]
    del a, first, second
    assert not any(reference() is not None for reference in references)
