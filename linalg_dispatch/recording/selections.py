"""`y[mask] = f(x[mask])` for any number of entries set, where `f` works entry by entry.

The function gets the real selection, whose first size is that number. The tape gets a twin with a row for every entry
of the mask, and at the end a `where`. If anything else is done with a selection, or Python asks for its size, it is
*settled*: the tape takes the selected rows of its twin, and from there on holds only for that number of them.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .memory import Memory
from .operators import Traits
from .tape import replaced

aten = torch.ops.aten

_MOST_ELEMENTS = 2**22  # beyond that, work on the rows that are not selected could cost more than a replay gains
_ENTRYWISE = ("zeros_like", "ones_like", "full_like", "clone", "_to_copy")
_TAKE_ONLY_THE_KIND = ("new_zeros", "new_ones", "new_full", "new_empty")
_PUTS = (aten.index_put_.default, aten._index_put_impl_.default)


class _Mask(NamedTuple):
    flat: Tensor  # a copy
    origin: Any  # equal for masks that are certain to have the same values


class _Selection(NamedTuple):
    storage: weakref.ref[torch.UntypedStorage]
    layout: tuple[Any, ...]
    mask: _Mask
    twin: Tensor


class Selections:
    def __init__(self, memory: Memory, recorded: Callable[[], AbstractContextManager[None]]) -> None:
        """Its methods are called beneath the recorder. What runs within `recorded()` goes on the tape."""
        self._memory, self._recorded = memory, recorded
        self._open: dict[int, _Selection] = {}  # by storage
        self.is_on = True

    def __bool__(self) -> bool:
        return bool(self._open)

    def serve(self, operator: Any, traits: Traits, args: Any, kwargs: dict[str, Any], operands: list[Tensor]) -> Any:
        """The result, or NotImplemented once all the operands are settled."""
        selected = [tensor for tensor in operands if self._of(tensor)]
        result = NotImplemented
        if not selected:
            return self._select(*args) if operator is aten.index.Tensor and self.is_on else NotImplemented
        if all(_layout(tensor) == self._open[id(tensor.untyped_storage())].layout for tensor in selected):
            if operator in (aten.detach.default, aten.alias.default):
                return operator(*args)
            if operator in (*_PUTS, aten.index_put.default) and len(selected) == 1 and selected[0] is args[2]:
                result = self._put(operator, *args[:4])
            elif traits.name in _TAKE_ONLY_THE_KIND:
                with self._recorded():
                    return operator(self._open[id(args[0].untyped_storage())].twin, *args[1:], **kwargs)
            elif _is_entrywise(traits, writes_a_selection=selected[0] is args[0]):
                result = self._entrywise(operator, args, kwargs, operands, selected)
        if result is NotImplemented:
            self.settle(selected)
        return result

    def settle(self, tensors: Iterable[Tensor] | None = None) -> None:
        """Those that are selections, or else all that are still alive."""
        for key in [*self._open] if tensors is None else [id(t.untyped_storage()) for t in tensors if self._of(t)]:
            if (found := self._open.pop(key, None)) and (storage := found.storage()) is not None:
                shape, strides, _, _ = found.layout
                with self._recorded():
                    rows = aten.index.Tensor(found.twin, [found.mask.flat.nonzero()[:, 0]])
                    self._memory.same_as(storage, rows.new_empty_strided(shape, strides).copy_(rows))

    def _of(self, tensor: Tensor) -> _Selection | None:
        found = self._open.get(id(storage := tensor.untyped_storage())) if self._open else None
        return found if found and found.storage() is storage else None

    def _open_one(self, real: Tensor, mask: _Mask, twin: Tensor) -> Tensor:
        storage = real.untyped_storage()
        self._open[id(storage)] = _Selection(weakref.ref(storage), _layout(real), mask, twin)
        return real

    def _select(self, a: Tensor, indices: list[Tensor | None]) -> Any:
        if (mask := _leading_mask(a, indices)) is None or not 0 < a.numel() <= _MOST_ELEMENTS:
            return NotImplemented
        real = aten.index.Tensor(a, [mask])
        if len(real) < 2:  # torch's own code treats these sizes apart
            return NotImplemented
        with self._recorded():
            flat = [each.clone(memory_format=torch.contiguous_format).flatten(0, mask.ndim - 1) for each in (mask, a)]
        return self._open_one(real, _Mask(flat[0], self._memory.state_of(mask)), flat[1])

    def _entrywise(
        self, operator: Any, args: Any, kwargs: dict[str, Any], operands: list[Tensor], selected: list[Tensor]
    ) -> Any:
        found = [self._open[id(tensor.untyped_storage())] for tensor in selected]
        ndim, device = selected[0].ndim, selected[0].device
        others = [tensor for tensor in operands if not self._of(tensor)]
        if any(tensor.ndim != ndim for tensor in selected) or any(t.ndim >= ndim and t.shape[0] != 1 for t in others):
            return NotImplemented
        # An integer may be divided by zero in a row that was not selected.
        is_exact = not any(t.is_floating_point() or t.is_complex() or t.dtype == torch.bool for t in selected)
        if is_exact or any(t.ndim > ndim for t in others) or kwargs.get("device", device) not in (None, device):
            return NotImplemented
        if not all(self._are_equal(found[0].mask, other.mask) for other in found[1:]):
            return NotImplemented
        real = operator(*args, **kwargs)
        if not isinstance(real, Tensor):
            return NotImplemented
        twins = replaced(args, kwargs, lambda v: s.twin if isinstance(v, Tensor) and (s := self._of(v)) else v)
        with self._recorded():
            twin = operator(*twins[0], **twins[1])
        return self._open_one(real, found[0].mask, twin)

    def _put(self, operator: Any, a: Tensor, indices: list[Any], values: Tensor, accumulate: bool = False) -> Any:
        found, mask = self._open[id(values.untyped_storage())], _leading_mask(a, indices)
        if mask is None or (values.shape[1:], values.dtype, values.device) != (a.shape[mask.ndim :], a.dtype, a.device):
            return NotImplemented
        if not self._are_equal(found.mask, _Mask(mask, self._memory.state_of(mask))):
            return NotImplemented
        with self._recorded():
            rows = found.twin.reshape(a.shape)
            mask = mask.reshape(*mask.shape, *[1] * (a.ndim - mask.ndim))
            merged = torch.where(mask, a + rows if accumulate else rows, a)
            return a.copy_(merged) if operator in _PUTS else merged

    def _are_equal(self, ours: _Mask, theirs: _Mask) -> bool:
        """The answer becomes a guard."""
        with self._recorded():
            return ours.origin == theirs.origin or torch.equal(ours.flat, theirs.flat.reshape(-1))


def _is_entrywise(traits: Traits, writes_a_selection: bool) -> bool:
    writes_nothing_else = not traits.written or (traits.written == ((0, "self"),) and writes_a_selection)
    return (traits.is_pointwise or traits.name in _ENTRYWISE) and not traits.is_random and writes_nothing_else


def _leading_mask(a: Tensor, indices: list[Tensor | None]) -> Tensor | None:
    mask = indices[0] if len(indices) == 1 else None
    fits = mask is not None and mask.dtype == torch.bool and mask.ndim and mask.shape == a.shape[: mask.ndim]
    return mask if fits and mask is not None and mask.device == a.device else None


def _layout(tensor: Tensor) -> tuple[Any, ...]:
    return tensor.shape, tensor.stride(), tensor.storage_offset(), (tensor.dtype, tensor.is_conj(), tensor.is_neg())
