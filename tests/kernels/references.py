"""Run a call on the reference kernels, and hold it to the bits of the tuned ones."""

import contextlib
from unittest import mock

import torch

from linalg_dispatch.cuda import promotion
from linalg_dispatch.dispatch import cache


@contextlib.contextmanager
def on_references():
    """Inside, no tuned kernel ever arrives. The mock that it yields is called at each launch of a reference kernel."""
    never = mock.Mock(**{"for_a_launch.return_value": None})
    cache.entries.clear()
    try:
        with mock.patch.object(promotion, "awaited", return_value=never):
            yield never.for_a_launch
    finally:
        cache.entries.clear()


def assert_references_match(call):
    tuned = call()
    with on_references() as launched:
        reference = call()
    assert launched.called
    assert_equal_bits(tuned, reference)


def assert_equal_bits(outputs, others):
    for at, (one, other) in enumerate(zip(outputs, others, strict=True)):
        differ = (_bits(one) != _bits(other)).nonzero()
        assert not len(differ), f"output {at} differs in {len(differ)} places, from {differ[0].tolist()}"


def _bits(tensor):
    """The sign of a zero counts. That of a NaN does not, nor its payload."""
    tensor = tensor.detach().cpu().resolve_conj().resolve_neg()
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor)
    if not tensor.is_floating_point():
        return tensor
    return tensor.masked_fill(tensor.isnan(), torch.nan).view({4: torch.int32, 8: torch.int64}[tensor.itemsize])
