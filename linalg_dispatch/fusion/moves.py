"""torch's operators that move, pick or order elements, in terms of copies between views, `take` and `put`.

Indices are worked out by ordinary arithmetic. Where they are constants, so is that, and no trace of it is left.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from . import primitives

Indices = Sequence[Tensor | None]


def _iota(a: Tensor, dim: int) -> Tensor:
    """The index along that dimension, in a shape that broadcasts to the tensor's."""
    return torch.arange(a.shape[dim], device=a.device).reshape(-1, *[1] * (a.ndim - 1 - dim % a.ndim))


def _take(a: Tensor, places: Tensor) -> Tensor:
    return primitives.operator("take", [a.contiguous().view(-1), places], [])[0]


def _put(a: Tensor, places: Tensor, values: Tensor, adds: bool) -> Tensor:
    flat = a.contiguous().view(-1)
    return primitives.operator("put", [flat, places, values.to(a.dtype).expand(places.shape)], [adds])[0].view(a.shape)


def _offsets(a: Tensor, dim: int, index: Tensor, wraps: bool) -> Tensor:
    """Among the elements in row-major order. An index out of range gives one that is, whatever is added to it."""
    size, index = a.shape[dim], index.long()
    index = torch.where(index < 0, index + size, index) if wraps else index
    return torch.where((index >= 0) & (index < size), index * math.prod(a.shape[dim % a.ndim + 1 :]), a.numel())


def _all_places(a: Tensor) -> Tensor:
    return torch.arange(a.numel(), device=a.device).view(a.shape)


def _indexed(a: Tensor, indices: Indices) -> Tensor:
    """The places that advanced indexing picks."""
    given = {dim: index.to(a.device) for dim, index in enumerate(indices) if index is not None}
    picked = sum(_offsets(a, dim, index, wraps=True) for dim, index in given.items())
    assert isinstance(picked, Tensor)
    rest = _all_places(a)[tuple([0 if dim in given else slice(None) for dim in range(a.ndim)])]
    places = picked.reshape((*picked.shape, *[1] * rest.ndim)) + rest
    first = min(given) if max(given) - min(given) + 1 == len(given) else 0
    return places.movedim(tuple(range(picked.ndim)), tuple(range(first, first + picked.ndim)))


def _gathered(a: Tensor, dim: int, index: Tensor) -> Tensor:
    """The places of `gather` and `scatter`."""
    if not a.ndim:
        return index * 0
    part = tuple([slice(1 if at == dim % a.ndim else size) for at, size in enumerate(torch.atleast_1d(index).shape)])
    return (_all_places(a)[part] + _offsets(a, dim, index, wraps=False)).view(index.shape)


def _along(a: Tensor, dim: int, index: Tensor) -> Tensor:
    return _indexed(torch.atleast_1d(a), [*[None] * (dim % max(a.ndim, 1)), index.reshape(-1)])


def _unless_masked(rule: Callable[..., Tensor]) -> Callable[..., Any]:
    """The recorder has its own ways with a mask."""

    def rewrite(a: Tensor, indices: Indices, *others: Any) -> Any:
        is_masked = any(index is not None and index.dtype in (torch.bool, torch.uint8) for index in indices)
        return NotImplemented if is_masked else rule(a, indices, *others)

    return rewrite


def _index_put(a: Tensor, indices: Indices, values: Tensor, accumulate: bool = False, *_: Any) -> Tensor:
    return _put(a, _indexed(a, indices), values.to(a.device), accumulate)


def _scatter(a: Tensor, dim: int, index: Tensor, source: Any, adds: bool = False, reduce: str | None = None) -> Any:
    if reduce is not None:
        return NotImplemented
    values = source[tuple(map(slice, index.shape))] if isinstance(source, Tensor) else a.new_full((), source)
    return _put(a, _gathered(a, dim, index), values, adds)


def _cat(parts: Sequence[Tensor], dim: int = 0) -> Tensor:
    """As copies, so that a long one is a loop."""
    dtype, start = parts[0].dtype, 0
    for part in parts:
        dtype = torch.promote_types(dtype, part.dtype)
    parts = [part for part in parts if part.shape != (0,)] or parts[:1]
    shape = [*parts[0].shape]
    shape[dim] = sum(part.shape[dim] for part in parts)
    whole = parts[0].new_empty(shape, dtype=dtype)
    for part in parts:
        target = whole.narrow(dim, start, part.shape[dim])
        if target.shape != part.shape:
            raise RuntimeError("the parts do not go together")  # vmap will say it in torch's words
        target.copy_(part)
        start += part.shape[dim]
    return whole


def _into(view: Callable[..., Tensor], zeros: bool) -> Callable[..., Tensor]:
    """A copy into a view of a tensor's clone, or of zeros of given sizes."""

    def rewrite(first: Tensor, second: Any, *where: Any) -> Tensor:
        whole, part = (first.new_zeros(second), first) if zeros else (first.clone(), second)
        view(whole, *where).copy_(part)
        return whole

    return rewrite


def _triangle(a: Tensor, keeps: Callable[[Tensor], Tensor]) -> Tensor:
    return torch.where(keeps(_iota(a, -1) - _iota(a, -2)), a, a.new_zeros(()))


def _flip(a: Tensor, dims: Sequence[int]) -> Tensor:
    return _take(a, _all_places(a).flip([*dims]))


def _repeat(a: Tensor, repeats: Sequence[int]) -> Tensor:
    return _take(a, _all_places(a).repeat(repeats))


def _running(combine: Callable[[Tensor, Tensor], Tensor]) -> Callable[..., Tensor]:
    def rewrite(a: Tensor, dim: int, *, dtype: torch.dtype | None = None) -> Tensor:
        whole = a.to(dtype or (a.dtype if a.is_floating_point() or a.is_complex() else torch.int64), copy=True)
        lines = whole.unbind(dim) if a.ndim else ()
        for last, line in itertools.pairwise(lines):
            line.copy_(combine(last, line))
        return whole

    return rewrite


def _extreme(reduce: Callable[..., Tensor]) -> Callable[..., Any]:
    """`max` and `min`. Along a dimension they also give the first place of the value, or of a NaN."""

    def rewrite(a: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
        if dim is None:
            return reduce(a)
        lines = torch.atleast_1d(a)
        value = reduce(lines, dim, True)
        place = torch.where((lines == value) | (lines != lines), _iota(lines, dim), lines.shape[dim]).amin(dim, True)
        return (value, place) if keepdim and a.ndim else (value.squeeze(dim), place.squeeze(dim))

    return rewrite


def _place_of(reduce: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def rewrite(a: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        if dim is None:
            return _extreme(reduce)(a.reshape(-1), 0)[1].reshape([1] * a.ndim * keepdim)
        return _extreme(reduce)(a, dim, keepdim)[1]

    return rewrite


def _sort(a: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None) -> Any:
    """Each element counts those that go before it. NaN is the largest."""
    if not a.ndim:
        return a.clone(), torch.zeros_like(a, dtype=torch.int64)
    lines = a.movedim(dim, -1)
    own, other, index = lines.unsqueeze(-1), lines.unsqueeze(-2), _iota(lines, -1)

    def is_less(x: Tensor, y: Tensor) -> Tensor:
        return (y < x) | ((x != x) & (y == y)) if descending else (x < y) | ((y != y) & (x == x))

    ranks = (is_less(other, own) | (~is_less(own, other) & (index < index[:, None]))).sum(-1)
    order = torch.where(ranks.unsqueeze(-2) == index[:, None], index, 0).sum(-1)
    return lines.gather(-1, order).movedim(-1, dim), order.movedim(-1, dim)


def _topk(a: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    return tuple([each.narrow(dim, 0, k) if a.ndim else each for each in _sort(a, dim, largest)])


def _kthvalue(a: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    found = [each.narrow(dim, k - 1, 1) for each in _sort(torch.atleast_1d(a), dim)]
    return tuple([each if keepdim and a.ndim else each.squeeze(dim) for each in found])


def _searchsorted(
    lines: Tensor, values: Any, *, out_int32: bool = False, right: bool = False, side: Any = None, sorter: Any = None
) -> Any:
    """It counts the entries that go before each value."""
    if sorter is not None or not isinstance(values, Tensor):
        return NotImplemented
    entries, values = lines.unsqueeze(-2) if lines.ndim > 1 else lines, values.unsqueeze(-1)
    goes_after = entries > values if right or side == "right" else entries >= values
    return (~goes_after).sum(-1, dtype=torch.int32 if out_int32 else torch.int64)


def _cross(a: Tensor, b: Tensor, *, dim: int = -1) -> Tensor:
    x, y = (each.unbind(dim) for each in torch.broadcast_tensors(a, b))
    return torch.stack([x[i] * y[j] - x[j] * y[i] for i, j in ((1, 2), (2, 0), (0, 1))], dim)


aten = torch.ops.aten

MOVES: dict[str, Callable[..., Any]] = {
    "cat": _cat,
    "stack": lambda parts, dim=0: _cat([part.unsqueeze(dim) for part in parts], dim),
    "select_backward": _into(aten.select.int, zeros=True),
    "slice_backward": _into(aten.slice.Tensor, zeros=True),
    "diagonal_backward": _into(aten.diagonal.default, zeros=True),
    "select_scatter": _into(aten.select.int, zeros=False),
    "slice_scatter": _into(aten.slice.Tensor, zeros=False),
    "diagonal_scatter": _into(aten.diagonal.default, zeros=False),
    "tril": lambda a, diagonal=0: _triangle(a, lambda offset: offset <= diagonal),
    "triu": lambda a, diagonal=0: _triangle(a, lambda offset: offset >= diagonal),
    "flip": _flip,
    "repeat": _repeat,
    "roll": lambda a, *how: _take(a, _all_places(a).roll(*how)),
    "take": lambda a, index: _take(a, _offsets(a.reshape(-1), 0, index, wraps=True)),
    "put": lambda a, index, source, accumulate=False: _put(
        a, _offsets(a.reshape(-1), 0, index, wraps=True), source.reshape(index.shape), accumulate
    ),
    "index": _unless_masked(lambda a, indices: _take(a, _indexed(a, indices))),
    "index_put": _unless_masked(_index_put),
    "_index_put_impl": _unless_masked(_index_put),
    "index_select": lambda a, dim, index: _take(a, _along(a, dim, index)).view(
        a.shape if not a.ndim else _along(a, dim, index).shape
    ),
    "index_add": lambda a, dim, index, source, *, alpha=1: _put(a, _along(a, dim, index), source * alpha, True),
    "index_copy": lambda a, dim, index, source: _put(a, _along(a, dim, index), source, False),
    "embedding": lambda weight, index, *_: _take(weight, _indexed(weight, [index])),
    "gather": lambda a, dim, index, *, sparse_grad=False: _take(a, _gathered(a, dim, index)),
    "scatter": _scatter,
    "scatter_add": lambda *given: _scatter(*given, adds=True),  # type: ignore[misc]
    "cumsum": _running(torch.add),
    "cumprod": _running(torch.mul),
    "max": _extreme(torch.amax),
    "min": _extreme(torch.amin),
    "argmax": _place_of(torch.amax),
    "argmin": _place_of(torch.amin),
    "sort": _sort,
    "topk": _topk,
    "kthvalue": _kthvalue,
    "searchsorted": _searchsorted,
    "linalg_cross": _cross,
}
