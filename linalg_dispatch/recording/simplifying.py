"""Shorten a tape without changing any value: drop what is repeated or never read, and set apart what is constant."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import torch

from .operators import draws, traits_of
from .tape import Origin, Pseudo, Ref, Slot, Step

aten = torch.ops.aten

_LARGEST_CONSTANT = 2**24  # bytes. It is kept for good, whereas the graph reuses the memory of what it computes.
_OUTSIDE = -1  # stands for all outside slots at once, since they may overlap


class Simplified(NamedTuple):
    once: list[Step]  # their results are the same at every call
    each_time: list[Step]
    slots: list[Slot]
    renamed: dict[int, int]  # the slots that are no longer made, and those that have the same values


def simplify(steps: list[Step], slots: list[Slot], wanted: Collection[int], opaque: Any = None) -> Simplified:
    """`wanted` are the slots that are read afterwards. Writes to outside slots always count.

    The operator `opaque` cannot be played, so nothing that it makes is a constant.
    """
    slots = [*slots]
    steps, renamed = _without_repeats(_with_constants_unwritten(steps, slots), slots)
    steps = _without_dead(steps, slots, {renamed.get(slot, slot) for slot in wanted})
    varying = _varying_slots(steps, slots, opaque)
    once: list[Step] = []
    each_time: list[Step] = []
    for step in steps:
        if not varying.isdisjoint(_slots_of(step)) or _has_an_effect(step) or step.op is opaque:
            each_time.append(step)
        elif step.op is not Pseudo.READ:
            once.append(step)
    return Simplified(once, each_time, slots, renamed)


def is_upload(step: Step, slots: list[Slot]) -> bool:
    return (
        step.op is aten._to_copy.default
        and slots[step.args[0].slot].on_host
        and not slots[step.made_slots()[0]].on_host
    )


def whole(slot: int, size: int, start: int = 0) -> Ref:
    return Ref(slot, start, (size,), (1,), torch.uint8)


def _slots_of(step: Step) -> list[int]:
    return [*(ref.slot for ref in step.refs()), *step.made_slots()]


def _has_an_effect(step: Step) -> bool:
    """Beyond its results: on a generator, or on who knows what."""
    return not isinstance(step.op, Pseudo) and (draws(*step[:3]) or traits_of(step.op).is_foreign)


def _with_constants_unwritten(steps: list[Step], slots: list[Slot]) -> list[Step]:
    """What comes from the host and is then written becomes a copy, so that it need only come once."""
    written, found = {slot for step in steps for slot in step.written}, []
    for step in steps:
        if (step.op is Pseudo.CONSTANT or is_upload(step, slots)) and (ref := step.made[0]) and ref.slot in written:
            slots.append(dataclasses.replace(slots[ref.slot]))
            size = len(step.data) or ref.offset + ref.span
            found.append(step._replace(made=(ref._replace(slot=len(slots) - 1),)))
            found.append(Step(aten.clone.default, (whole(len(slots) - 1, size),), {}, (whole(ref.slot, size),)))
        else:
            found.append(step)
    return found


def _without_repeats(steps: list[Step], slots: list[Slot]) -> tuple[list[Step], dict[int, int]]:
    written = {slot for step in steps for slot in step.written}
    versions: collections.Counter[int] = collections.Counter()
    earlier: dict[Any, Step] = {}
    renamed: dict[int, int] = {}
    found = []

    def family(slot: int) -> int:
        return slot if slots[slot].origin is Origin.MADE else _OUTSIDE

    for step in steps:
        if any(ref.slot in renamed for ref in step.refs()):
            args, kwargs = step.arguments(lambda ref: ref._replace(slot=renamed.get(ref.slot, ref.slot)))
            step = step._replace(args=args, kwargs=kwargs)
        versions.update(map(family, step.written))
        if _is_a_needless_copy(step, slots, written):
            renamed[step.made_slots()[0]] = step.args[0].slot
            continue
        if not (step.written or _has_an_effect(step)) and written.isdisjoint(step.made_slots()):
            layouts = tuple([ref and (ref[1:], slots[ref.slot].device) for ref in step.made])
            key = step.op, step.text(), step.data, layouts, *[versions[family(ref.slot)] for ref in step.refs()]
            if (first := earlier.setdefault(key, step)) is not step:
                renamed.update(zip(step.made_slots(), first.made_slots(), strict=True))
                continue
        found.append(step)
    return found, renamed


def _is_a_needless_copy(step: Step, slots: list[Slot], written: set[int]) -> bool:
    """Autograd makes many, and multiplies by one, where neither the copy nor its source changes afterwards."""
    is_times_one = (
        step.op in (aten.mul.Tensor, aten.mul.Scalar) and type(step.args[1]) in (int, float) and step.args[1] == 1
    )
    if not (is_times_one or step.op is aten.clone.default) or type(source := step.args[0]) is not Ref:
        return False
    if (copy := step.made[0]) is None or copy[1:] != source[1:] or (is_times_one and source.dtype.is_complex):
        return False
    return slots[source.slot].origin is Origin.MADE and written.isdisjoint((source.slot, copy.slot))


def _without_dead(steps: list[Step], slots: list[Slot], needed: set[int]) -> list[Step]:
    found = []
    for step in reversed(steps):
        touched = [*step.made_slots(), *step.written]
        if not touched or _has_an_effect(step) or _may_raise(step) or _any_counts(touched, slots, needed):
            found.append(_without_unused_vectors(step, needed))
            needed.update(ref.slot for ref in step.refs())
    return found[::-1]


def _any_counts(touched: Iterable[int], slots: list[Slot], needed: set[int]) -> bool:
    return any(slot in needed or slots[slot].origin is not Origin.MADE for slot in touched)


def _may_raise(step: Step) -> bool:
    name = "" if isinstance(step.op, Pseudo) else step.op.name()
    return "linalg" in name and not any(word in name for word in ("norm", "cross", "primitive"))


def _without_unused_vectors(step: Step, needed: set[int]) -> Step:
    """Under any dispatch mode, torch's `eigvalsh` and `svdvals` compute the vectors too."""
    if step.op not in (aten._linalg_eigh.default, aten._linalg_svd.default):
        return step
    values_at = 0 if step.op is aten._linalg_eigh.default else 1
    if any(ref and ref.slot in needed for at, ref in enumerate(step.made) if at != values_at):
        return step
    second = step.args[1] if len(step.args) > 1 else ("L", False)[values_at]
    made = tuple([ref if at == values_at else None for at, ref in enumerate(step.made)])
    return step._replace(args=(step.args[0], second, False), made=made)


def _varying_slots(steps: list[Step], slots: list[Slot], opaque: Any) -> set[int]:
    """A slot is constant if constant steps make it and write it, and finish before any other step reads it."""
    made = {slot for step in steps for slot in step.made_slots()}
    comes_from_the_host = {
        s for step in steps if step.op is Pseudo.CONSTANT or is_upload(step, slots) for s in step.made_slots()
    }
    varying = {at for at, slot in enumerate(slots) if at not in made or slot.size > _LARGEST_CONSTANT}
    varying -= comes_from_the_host
    varying.update(slot for step in steps if step.op is opaque for slot in step.made_slots())
    listed = [
        (_slots_of(step), [*step.made_slots(), *step.written], step.written, _has_an_effect(step)) for step in steps
    ]
    count = -1
    while count != len(varying):
        count, was_read = len(varying), set()
        for used, changed, written, has_an_effect in listed:
            varying.update(slot for slot in written if slot in was_read)
            if has_an_effect or not varying.isdisjoint(used):
                varying.update(changed)
                was_read.update(used)
    return varying
