"""The same input takes the same route and gives the same bits."""

import torch

from linalg_dispatch.dispatch import cache
from tests.conformance.harness import MEDIUM, assert_same_bits, crossed, on_route, sample
from tests.oracle import run


@crossed()
def test_same_input_same_route_same_bits(route, op, device):
    operands = sample(op, device, 4, MEDIUM, torch.float32)
    with on_route(route) as calls:
        first = run(op, operands)
        assert_same_bits(run(op, operands), first)
        cache.entries.clear()
        assert_same_bits(run(op, [operand.clone() for operand in operands]), first)
    assert calls == calls[: len(calls) // 3] * 3
