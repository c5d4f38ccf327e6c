"""Operators in which the host reads a tensor unseen, spelled so that it reads as little as can be, and in the open.

A boolean mask, say, becomes a count that the host reads and indices that stay on the device. So a recording holds for
every mask with as many entries set. Each rewrite runs under the recorder, and returns NotImplemented to decline.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core import torch_recording

aten = torch.ops.aten
_MASKS = (torch.bool, torch.uint8)


def _equal(a: Tensor, b: Tensor) -> Any:
    if a.device != b.device:
        return NotImplemented
    return a.shape == b.shape and (a == b).all().item()


def _allclose(a: Tensor, b: Tensor, *tolerances: Any, **keywords: Any) -> Any:
    return torch.isclose(a, b, *tolerances, **keywords).all().item()


def _nonzero(a: Tensor) -> Any:
    if a.ndim == 0 or a.numel() == 0:
        return a.new_empty((int(a.ndim == 0 and (a != 0).item()), a.ndim), dtype=torch.int64)
    count = int((a if a.dtype == torch.bool else a != 0).sum().item())
    if not count:
        return a.new_empty((0, a.ndim), dtype=torch.int64)
    return torch.nonzero_static(a, size=count, fill_value=0)  # an index in range, should fewer be set in a replay


def _masked_select(a: Tensor, mask: Tensor) -> Any:
    if mask.dtype != torch.bool or mask.device != a.device:
        return NotImplemented
    a, mask = torch.broadcast_tensors(torch.atleast_1d(a), mask)
    return aten.index.Tensor(a, [mask])


def _without_masks(a: Tensor, indices: Sequence[Tensor | None]) -> list[Tensor | None] | None:
    """None if there is no mask, or one that does not fit, which is torch's to refuse."""
    if not any(index is not None and index.dtype in _MASKS for index in indices):
        return None
    found: list[Tensor | None] = []
    for index in indices:
        if index is None or index.dtype not in _MASKS:
            found.append(index)
        elif index.ndim and index.shape == a.shape[len(found) : len(found) + index.ndim]:
            found += index.nonzero().unbind(1)
        else:
            return None
    return found


def _index(a: Tensor, indices: Sequence[Tensor | None]) -> Any:
    found = _without_masks(a, indices)
    return NotImplemented if found is None else aten.index.Tensor(a, found)


def _put_in_place(
    a: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: bool = False, *_: Any
) -> Any:
    """One value under one mask needs no count."""
    given = [(at, index) for at, index in enumerate(indices) if index is not None]
    if len(given) == 1 and values.ndim == 0 and values.dtype == a.dtype and not accumulate:
        at, mask = given[0]
        if mask.dtype == torch.bool and mask.ndim and mask.shape == a.shape[at : at + mask.ndim]:
            mask = mask.to(a.device).reshape(*mask.shape, *[1] * (a.ndim - at - mask.ndim))
            return a.copy_(torch.where(mask, values.to(a.device), a))
    found = _without_masks(a, indices)
    return NotImplemented if found is None else aten.index_put_.default(a, found, values, accumulate)


def _put(a: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: bool = False) -> Any:
    if not any(index is not None and index.dtype in _MASKS for index in indices):
        return NotImplemented
    return aten.index_put_.default(a.clone(), indices, values, accumulate)


def _masked_fill(a: Tensor, mask: Tensor, value: Tensor) -> Any:
    """torch would read a value that lies on the device."""
    if value.ndim or value.dtype != a.dtype or mask.dtype != torch.bool or not a.device == mask.device == value.device:
        return NotImplemented
    return torch.where(mask, value, a)


def _masked_fill_in_place(a: Tensor, mask: Tensor, value: Tensor) -> Any:
    filled = _masked_fill(a, mask, value)
    return filled if filled is NotImplemented else a.copy_(filled)


def _repeat_interleave(repeats: Tensor, *, output_size: int | None = None) -> Any:
    if output_size is not None or repeats.ndim != 1 or not repeats.numel() or (repeats < 0).any().item():
        return NotImplemented
    ends = repeats.cumsum(0)
    places = torch.searchsorted(ends, torch.arange(int(ends[-1].item()), device=repeats.device), right=True)
    return places.to(repeats.dtype)


def _zeros(size: Sequence[int], **options: Any) -> Any:
    """The derivative of `index_put` puts as many zeros as there were values, where one would do for any mask."""
    is_for_a_put = size and type(torch_recording.running_node()).__name__ == "IndexPutBackward0"
    return aten.zeros.default([], **options) if is_for_a_put else NotImplemented


REWRITES: dict[Any, Callable[..., Any]] = {
    aten.zeros.default: _zeros,
    aten.equal.default: _equal,
    aten.allclose.default: _allclose,
    aten.nonzero.default: _nonzero,
    aten.masked_select.default: _masked_select,
    aten.index.Tensor: _index,
    aten.index_put.default: _put,
    aten.index_put_.default: _put_in_place,
    aten._index_put_impl_.default: _put_in_place,
    aten.masked_fill.Tensor: _masked_fill,
    aten.masked_fill_.Tensor: _masked_fill_in_place,
    aten.repeat_interleave.Tensor: _repeat_interleave,
}
