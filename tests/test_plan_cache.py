"""A signature is planned once, holds all that its plan assumes, and the cache stays bounded."""

import weakref
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.dispatch import planning
from tests.conformance.harness import sample
from tests.oracle import check, run


@pytest.fixture
def make_plan(device):
    planning.plans.clear()
    with mock.patch.object(planning, "make_plan", wraps=planning.make_plan) as spy:
        yield spy


def test_new_values_reuse_the_plan(make_plan, device):
    for seed in range(3):
        operands = sample("solve", device, seed=seed)
        check("solve", operands, run("solve", operands))
    assert make_plan.call_count == 1


@pytest.mark.parametrize(
    "change",
    [torch.conj, torch._neg_view, lambda t: t.mT.contiguous().mT, lambda t: t[:2], lambda t: t.to(torch.complex128)],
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


def test_the_cache_is_bounded(make_plan, device, monkeypatch):
    monkeypatch.setattr(planning, "MAX_PLANS", 4)
    (a,) = sample("inv", device, 10)
    for batch in range(1, 11):
        check("inv", (a[:batch],), ld.inv_ex(a[:batch]))
        assert 0 < len(planning.plans) <= 4


def test_a_plan_keeps_no_tensor_alive_and_shares_no_output(make_plan, device):
    (a,) = sample("inv", device)
    first, second = ld.inv_ex(a), ld.inv_ex(a)
    assert all(one.data_ptr() != other.data_ptr() for one, other in zip(first, second, strict=True))
    references = [weakref.ref(tensor) for tensor in (a, *first, *second)]
    del a, first, second
    assert not any(reference() is not None for reference in references)
