"""Run the steps of a tape again, on memory of their own."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core.op import OPS
from ..frontend.routing import with_pin
from .tape import Pseudo, Ref, Slot, Step, from_bytes, tensors_in

Block = tuple[torch.UntypedStorage, int]  # a storage, and the byte at which a slot starts in it


class Player:
    """Use it without autograd, autocast or torch's overrides, which all came before the tape."""

    def __init__(self, slots: list[Slot], blocks: dict[int, Block]) -> None:
        self.slots, self.blocks = slots, blocks
        self.current: Step | None = None

    def tensor(self, ref: Ref) -> Tensor:
        return ref.on(*self.blocks[ref.slot])

    def play_all(
        self, steps: Sequence[Step], kept: Collection[int], play: Callable[[Step], None] | None = None
    ) -> None:
        """Each slot is let go after its last use, unless it is among those `kept`."""
        last_use = {slot: at for at, step in enumerate(steps) for slot in slots_used_by(step)}
        for at, step in enumerate(steps):
            self.current = step
            (play or self.play)(step)
            for slot in slots_used_by(step):
                if last_use[slot] == at and slot not in kept:
                    self.blocks.pop(slot, None)
        self.current = None

    def play(self, step: Step, arguments: tuple[tuple[Any, ...], dict[str, Any]] | None = None) -> None:
        if step.op is Pseudo.CONSTANT:
            (slot,) = step.made_slots()
            self._adopt(slot, from_bytes(step.data, self.slots[slot].device).untyped_storage(), 0)
            return
        args, kwargs = arguments or step.arguments(self.tensor)
        result = with_pin(step.pin, _call, step.op, args, kwargs)
        made = [(ref, tensor) for ref, tensor in zip(step.made, tensors_in([result]), strict=True) if ref is not None]
        for slot in dict.fromkeys(ref.slot for ref, _ in made):
            self._lay_out(slot, [pair for pair in made if pair[0].slot == slot])

    def _lay_out(self, slot: int, made: list[tuple[Ref, Tensor]]) -> None:
        """Later steps view the slot as it was recorded, but in a graph another route may have served the op."""
        blocks = {_block_if_alike(ref, tensor) for ref, tensor in made}
        if len(blocks) == 1 and (block := blocks.pop()) is not None:
            self._adopt(slot, *block)
            return
        self._adopt(slot, torch.empty(0, device=made[0][1].device).untyped_storage(), 0)
        for ref, tensor in made:
            self.tensor(ref).copy_(tensor)

    def _adopt(self, slot: int, storage: torch.UntypedStorage, start: int) -> None:
        if storage.nbytes() < start + self.slots[slot].size:  # the step enlarged it later
            larger = torch.empty(start + self.slots[slot].size, dtype=torch.uint8, device=storage.device)
            if storage.nbytes():
                larger[: storage.nbytes()].copy_(larger.new_empty(0).set_(storage))
            storage = larger.untyped_storage()
        self.blocks[slot] = storage, start


def slots_used_by(step: Step) -> Iterable[int]:
    return *(ref.slot for ref in step.refs()), *step.made_slots()


def _block_if_alike(ref: Ref, tensor: Tensor) -> Block | None:
    start = int(tensor.storage_offset()) * tensor.itemsize - ref.offset
    if (tuple(tensor.shape), tensor.dtype) != (ref.shape, ref.dtype) and (ref.span or tensor.numel()):
        raise RuntimeError(f"its result has the shape {tuple(tensor.shape)} in a graph, and {ref.shape} outside")
    strides = zip(ref.shape, ref.strides, tensor.stride(), strict=False)
    is_alike = not ref.span or all(ours == theirs for size, ours, theirs in strides if size > 1)
    is_alike &= (tensor.is_conj(), tensor.is_neg()) == (ref.conj, ref.neg)
    return (tensor.untyped_storage(), start) if is_alike and start >= 0 else None


def _call(operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    serve = _optional_ops().get(operator.name())
    result = serve(*args, **kwargs) if serve else None
    return operator(*args, **kwargs) if result is None else result


@functools.cache
def _optional_ops() -> dict[str, Callable[..., Any]]:
    """In a graph the host costs nothing, so the products come to us too, without `accelerate(matmul=True)`."""
    atens = [op.aten for op in OPS.values() if op.is_optional and op.aten]
    return {f"aten::{name}": serve for aten in atens for name, serve in (aten[:2], *aten.further)}
