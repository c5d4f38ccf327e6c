"""Which slot of a tape each tensor lies in."""

from __future__ import annotations

import collections
import weakref
from collections.abc import Sequence

import torch
from torch import Tensor

from ..cuda import devices
from .refusal import users_line
from .tape import Origin, Ref, Slot, span_of


def is_on_host(tensor: Tensor) -> bool:
    return devices.gpu_of(tensor.device) is None


class Memory:
    """What a step made is known by its storage, and is not kept alive.

    An outside tensor is known as itself, and its views by their descent from it. Its storage would not do: an argument
    may be a slice of a tensor that the function also names, and the next call's argument another slice.
    """

    def __init__(self, inputs: Sequence[Tensor], watched: Sequence[Tensor]) -> None:
        self.slots: list[Slot] = []
        self.writes: collections.Counter[int] = collections.Counter()  # by slot
        self.strangers: list[Tensor] = []
        self._made: dict[int, tuple[weakref.ref[torch.UntypedStorage], int]] = {}
        self._outside: dict[int, tuple[Tensor, torch.UntypedStorage, int]] = {}  # kept alive, so that ids stay theirs
        self._known = {id(tensor): (Origin.WATCHED, at) for at, tensor in enumerate(watched)}
        self._also_watched = {id(tensor) for tensor in inputs if id(tensor) in self._known}
        self._known |= {id(tensor): (Origin.INPUT, at) for at, tensor in enumerate(inputs)}
        self._candidates: dict[int, list[Tensor]] = {}  # by storage: what an unknown tensor may be a view of
        for tensor in {id(tensor): tensor for tensor in (*watched, *inputs)}.values():
            if has_memory(tensor):
                self._candidates.setdefault(id(tensor.untyped_storage()), []).append(tensor)

    def ref(self, tensor: Tensor) -> Ref:
        return self._ref(tensor, self.slot_of(tensor))

    def slot_of(self, tensor: Tensor) -> int:
        storage = tensor.untyped_storage()
        if (made := self._made.get(id(storage))) and made[0]() is storage:
            slot = self.slots[made[1]]
            slot.size = max(slot.size, storage.nbytes())  # an op with `out` may have enlarged it
            return made[1]
        if (outside := self._outside.get(id(tensor))) and outside[1] is storage:
            return outside[2]
        found = self._outside_slot(tensor, storage) if id(tensor) in self._known else self._guess(tensor, storage)
        self._outside[id(tensor)] = tensor, storage, found
        return found

    def state_of(self, tensor: Tensor) -> object:
        """Equal only while the tensor has the same values. Any write counts for outside tensors, which may overlap."""
        ref = self.ref(tensor)
        return ref, self.writes[ref.slot] if self.is_made(tensor) else self.writes.total()

    def is_made(self, tensor: Tensor) -> bool:
        made = self._made.get(id(storage := tensor.untyped_storage()))
        return made is not None and made[0]() is storage

    def make(self, tensor: Tensor, on_host: bool) -> Ref:
        storage = tensor.untyped_storage()
        if not self.is_made(tensor):  # an op may return several views of one new storage
            self._made[id(storage)] = weakref.ref(storage), len(self.slots)
            self.slots.append(Slot(Origin.MADE, tensor.device, on_host, storage.nbytes()))
        return self.ref(tensor)

    def same_as(self, storage: torch.UntypedStorage, made: Tensor) -> None:
        """The storage holds what that of `made` does, and lies in the same slot from now on."""
        self._made[id(storage)] = weakref.ref(storage), self.slot_of(made)

    def descends(self, view: Tensor, base: Tensor) -> None:
        if view is not base and not self.is_made(base):
            self._outside[id(view)] = view, view.untyped_storage(), self.slot_of(base)

    def _ref(self, tensor: Tensor, at: int) -> Ref:
        slot = self.slots[at]
        offset = int(tensor.storage_offset()) * tensor.itemsize - slot.start
        ref = Ref(at, offset, tuple(tensor.shape), tensor.stride(), tensor.dtype, tensor.is_conj(), tensor.is_neg())
        if slot.origin is not Origin.MADE and ref.span and not 0 <= offset <= slot.size - ref.span:
            slot.is_tied = True  # `as_strided` has reached past it
        return ref

    def _outside_slot(self, tensor: Tensor, storage: torch.UntypedStorage) -> int:
        origin, place = self._known.get(id(tensor), (Origin.STRANGER, -1))
        start, end = _extent(tensor)
        slot = Slot(origin, tensor.device, is_on_host(tensor), end - start, weakref.ref(storage), start)
        slot.address, slot.place, slot.is_tied = storage.data_ptr() + start, place, id(tensor) in self._also_watched
        self.slots.append(slot)
        slot.whole = self._ref(tensor, len(self.slots) - 1)
        if origin is Origin.STRANGER:
            slot.line = users_line()
            self.strangers.append(tensor)
            self._candidates.setdefault(id(storage), []).append(tensor)
        return len(self.slots) - 1

    def _guess(self, tensor: Tensor, storage: torch.UntypedStorage) -> int:
        """torch makes some aliases without an operator, as when it saves a tensor for the backward pass."""
        start, end = _extent(tensor)
        around = [t for t in self._candidates.get(id(storage), ()) if _extent(t)[0] <= start and end <= _extent(t)[1]]
        if not around or (tensor.requires_grad and tensor.is_leaf):
            found = self._outside_slot(tensor, storage)
        else:
            found = self.slot_of(around[0])
        for other in around if len(around) > 1 or self.slots[found].origin is Origin.STRANGER else ():
            self.slots[self.slot_of(other)].is_tied = True
        return found


def has_memory(tensor: Tensor) -> bool:
    """Whether its values lie, strided, in a storage of its own."""
    is_plain = tensor.layout == torch.strided and not (tensor.is_nested or tensor.is_quantized or tensor.is_meta)
    return is_plain and not is_wrapper(tensor)


def is_wrapper(tensor: Tensor) -> bool:
    """Whether its class runs operators itself, mostly on other tensors that it holds."""
    return type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__


def _extent(tensor: Tensor) -> tuple[int, int]:
    start = int(tensor.storage_offset()) * tensor.itemsize
    return start, start + span_of(tensor.shape, tensor.stride()) * tensor.itemsize
