"""Tensor subclasses under accelerate()."""

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.frontend.acceleration import Acceleration
from tests.conformance.harness import sample
from tests.conformance.test_never_silent import Overriding, Silent, Tagged


@pytest.mark.parametrize("kind", [Tagged, Silent, Overriding])
def test_accelerate_serves_any_subclass_with_plain_storage_in_both_passes(kind, device):
    (a,) = sample("inv", device, dtype=torch.float64)
    with Acceleration(device.type), ld.trace() as usual:
        (expected,) = torch.autograd.grad(torch.linalg.solve(a.requires_grad_(), a.mT).sum(), a)
    b = a.detach().as_subclass(kind).requires_grad_()
    with Acceleration(device.type), ld.trace() as calls:
        (found,) = torch.autograd.grad((result := torch.linalg.solve(b, b.mT)).sum(), b)
    assert calls == usual
    assert type(result) is (torch.Tensor if kind is Silent else kind)
    assert torch.equal(found, expected)
