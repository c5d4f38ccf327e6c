"""A take, made ready to replay: its programs, and how a call's tensors go in and its results come out."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..recording.refusal import Refusal
from ..recording.session import Call
from ..recording.take import Take, is_same_memory
from ..recording.tape import Origin, Ref, Slot
from . import derivative
from .program import Miss, Program
from .transfers import Results, aligned, covering

_LARGE = 2**22  # bytes of an input, from which it is read where it lies if it has lain there twice
# A graph saves the host this much a launch, and a GPU copies this much meanwhile: about 4 us, at 1 TB/s.
_BYTES_A_LAUNCH, _BYTES_FOR_FREE = 2**22, 2**25


class Recording:
    def __init__(self, take: Take, witness: Take, lock: threading.RLock) -> None:
        """`witness` is the earlier take that did the same. Raises Refusal."""
        self.take, self.lock = take, lock
        self.device = _device_of(take)
        inputs = {at: slot for at, slot in enumerate(take.slots) if slot.origin is Origin.INPUT}
        written = {slot for step in take.steps for slot in step.written}
        stays = {at for at, slot in inputs.items() if slot.is_tied or _stays(at, take.slots, witness.slots, written)}
        self._staying = [(inputs[at].place, inputs[at].address) for at in stays]
        fed = [slot for at, slot in inputs.items() if at not in stays]
        self._fed = [slot.place for slot in fed]
        self._plan_results({at for at in inputs if at not in stays})
        self.program = Program(
            take.steps,
            take.slots,
            [slot.whole for slot in fed if slot.whole],
            self._results.exported + self.saved,
            self.device,
        )
        if self.program.bytes_copied > _BYTES_FOR_FREE + _BYTES_A_LAUNCH * self.program.launches:
            raise Refusal("copying its tensors in and out of a graph would cost more than its few launches do")
        self.backward = derivative.BackwardPrograms(take, self.saved, self.device)
        outside = [
            (at, slot) for at, slot in enumerate(take.slots) if slot.storage and (at not in inputs or at in stays)
        ]
        self._extents = [(slot.address, slot.address + slot.size, at in written, False) for at, slot in outside]
        self._fed_extents = [(slot.place, slot.size, at in written) for at, slot in inputs.items() if at not in stays]
        self._writes = any(take.slots[slot].origin is not Origin.MADE for slot in written)

    def _plan_results(self, fed: set[int]) -> None:
        slots, take = self.take.slots, self.take
        refs = [each for each in take.tensors if type(each) is Ref]
        self._results = Results([ref for ref in refs if slots[ref.slot].origin is Origin.MADE])
        self._viewed = [slots[ref.slot] for ref in refs if slots[ref.slot].origin is not Origin.MADE]
        read = [ref for each in take.backward.values() for ref in derivative.refs_from_the_forward_pass(each)]
        self.saved = [
            aligned(ref) for at, ref in covering(read).items() if at in fed or slots[at].origin is Origin.MADE
        ]
        # Autograd is to complain if one of these is overwritten before the backward pass, as it would have.
        lasting = [slots[at] for at in {ref.slot for ref in read} - fed if slots[at].place >= 0]
        self._checked = [slot.place + take.count * (slot.origin is Origin.WATCHED) for slot in lasting]

    @property
    def bytes(self) -> int:
        return self.program.bytes + self.backward.bytes

    def is_intact(self) -> bool:
        return self.program.is_intact() and all(
            slot.storage and slot.storage() is not None for slot in self._viewed if slot.origin is not Origin.INPUT
        )

    def fits(self, arguments: list[Tensor]) -> tuple[list[Tensor], list[Tensor]] | None:
        found = self.take.fits(arguments)
        if found is None or any(found[0][place].data_ptr() != address for place, address in self._staying):
            return None
        return found if self.is_intact() else None

    def replay(self, call: Call, inputs: list[Tensor], leaves: list[Tensor], again: Callable[..., Any]) -> Any:
        """The step's result, or a Miss. Call it with torch's overrides off. `again` is the step."""
        take = self.take
        if self._writes and self._any_overlap(inputs):
            return Miss("it writes to memory that two of its tensors share")
        drawn_from = (
            [(generator, generator.get_state()) for generator in self.program.generators] if take.backward else []
        )
        with torch.no_grad() if torch.is_grad_enabled() else contextlib.nullcontext():
            copies = self.program.run([inputs[place] for place in self._fed])
            if isinstance(copies, Miss):
                return copies
            made = self._made(copies, inputs)
        outside = [*inputs, *take.surroundings.tensors] if take.overwritten or take.backward else []
        if take.overwritten:
            torch.autograd.graph.increment_version([outside[at] for at in take.overwritten])
        for at in take.new_leaves:
            made[at].requires_grad_()
        if take.backward:
            saved = [*copies[len(self._results.exported) :], *[outside[at] for at in self._checked]]
            job = derivative.Job(
                self.backward, self.lock, derivative.Rerun(again, call, take, drawn_from, self._writes)
            )
            found = derivative.attach(
                job, [made[at] for at in take.differentiable], saved, [outside[at] for at in take.sources]
            )
            for at, tensor in zip(take.differentiable, found, strict=True):
                made[at] = tensor
        return take.finish(inputs, leaves, made)

    def _made(self, copies: list[Tensor], inputs: list[Tensor]) -> list[Tensor]:
        """A result that is a view of an outside tensor is one again."""
        own, slots = iter(self._results.among(copies)), self.take.slots
        found: list[Tensor] = []
        for each in self.take.tensors:
            if isinstance(each, Tensor):
                found.append(each)
            elif (slot := slots[each.slot]).origin is Origin.MADE:
                found.append(next(own))
            elif slot.origin is Origin.INPUT:
                base = inputs[slot.place]
                found.append(each.on(base.untyped_storage(), int(base.storage_offset()) * base.itemsize))
            else:
                found.append(each.on(*slot.block))
        return found

    def _any_overlap(self, inputs: Sequence[Tensor]) -> bool:
        """Whether an input that the graph copies shares memory with another tensor, and either is written."""
        if not self._fed_extents:
            return False
        extents = [
            (start := inputs[place].data_ptr(), start + size, written, True)
            for place, size, written in self._fed_extents
        ]
        return _any_clash(extents + self._extents)


def _any_clash(extents: list[tuple[int, int, bool, bool]]) -> bool:
    """Each has its first byte and its end, whether it is written, and whether it is copied."""
    open_ones: list[tuple[int, int, bool, bool]] = []
    for extent in sorted(extents):
        open_ones = [other for other in open_ones if other[1] > extent[0]]
        if any((extent[2] or other[2]) and (extent[3] or other[3]) for other in open_ones) and extent[0] < extent[1]:
            return True
        open_ones.append(extent)
    return False


def _stays(at: int, slots: list[Slot], earlier: list[Slot], written: set[int]) -> bool:
    """Whether an input is better read where it lies, at the price of a new recording if it moves."""
    slot = slots[at]
    if at >= len(earlier) or not is_same_memory(slot, earlier[at]):
        return False
    others = [(other, place in written) for place, other in enumerate(slots) if other.storage and other is not slot]
    return slot.size >= _LARGE or any(
        (is_written or at in written)
        and other.address < slot.address + slot.size
        and slot.address < other.address + other.size
        for other, is_written in others
    )


def _device_of(take: Take) -> torch.device:
    steps = itertools.chain(take.steps, *[each.steps for each in take.backward.values()])
    slots = [take.slots[slot] for step in steps for slot in (*step.made_slots(), *step.written)]
    found = {slot.device for slot in slots if not slot.on_host}
    found = {device for device in found if device.type != "cpu"} or found  # see Recorder._is_hosts
    if len(found) != 1:
        raise Refusal("it runs on several GPUs" if found else "it runs nothing on an NVIDIA GPU")
    return found.pop()
