"""The copies around a graph, whose own memory is fixed: of inputs in, and of results out to memory of the caller's."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from ..core import torch_recording
from ..recording.simplifying import whole
from ..recording.tape import Ref

ALIGNMENT = 16
_FEW = 3  # copies, which are quicker one by one


class Copies:
    """Copies between two lists of tensors that are laid out as the refs say, in as few launches as can be."""

    def __init__(self, refs: Sequence[Ref]) -> None:
        groups = collections.defaultdict(list)
        for at, ref in enumerate(refs):
            groups[ref.dtype if ref.is_dense else None].append(at)
        self._together = [group for dtype, group in groups.items() if dtype and len(group) >= _FEW]
        grouped = set(itertools.chain(*self._together))
        self._alone = [(at, _distinct(ref)) for at, ref in enumerate(refs) if at not in grouped and ref.span]

    def run(self, targets: Sequence[Tensor], sources: Sequence[Tensor]) -> None:
        for group in self._together:
            torch_recording.copy_each([targets[at] for at in group], [sources[at] for at in group])
        for at, part in self._alone:
            if part is None:
                targets[at].copy_(sources[at])
            else:
                targets[at][part].copy_(sources[at][part])


def _distinct(ref: Ref) -> tuple[slice, ...] | None:
    """The index that drops an expanded tensor's repeats, or None if it has none."""
    is_expanded = [size > 1 and not stride for size, stride in zip(ref.shape, ref.strides, strict=True)]
    return tuple([slice(1 if flag else None) for flag in is_expanded]) if any(is_expanded) else None


def covering(refs: Iterable[Ref]) -> dict[int, Ref]:
    """For each slot, the bytes that hold all those views of it."""
    bounds: dict[int, tuple[int, int]] = {}
    for ref in refs:
        low, high = bounds.get(ref.slot, (ref.offset, ref.offset))
        bounds[ref.slot] = min(low, ref.offset), max(high, ref.offset + ref.span)
    return {slot: whole(slot, high - low, low) for slot, (low, high) in bounds.items()}


def aligned(ref: Ref) -> Ref:
    """Bytes from a start at which an element of any dtype may lie."""
    low = ref.offset // ALIGNMENT * ALIGNMENT
    return whole(ref.slot, ref.offset + ref.span - low, low)


class Results:
    """Tensors that a program's caller is to own. Those that share memory on the tape share it again."""

    def __init__(self, refs: Sequence[Ref]) -> None:
        counts = collections.Counter(ref.slot for ref in refs)
        alone = {ref.slot: ref for ref in refs if counts[ref.slot] == 1 and ref.is_dense}
        blocks = {slot: alone.get(slot) or aligned(block) for slot, block in covering(refs).items()}
        places = {slot: at for at, slot in enumerate(blocks)}
        self.exported = [*blocks.values()]
        self._views = [(places[ref.slot], None if ref.slot in alone else ref, -blocks[ref.slot].offset) for ref in refs]

    def among(self, copies: Sequence[Tensor]) -> list[Tensor]:
        return [
            copies[at] if ref is None else ref.on(copies[at].untyped_storage(), start) for at, ref, start in self._views
        ]


def new_block(ref: Ref, device: torch.device) -> tuple[torch.UntypedStorage, int]:
    """Memory for a slot of which only that view is used."""
    block = aligned(ref)
    return torch.empty(block.span, dtype=torch.uint8, device=device).untyped_storage(), -block.offset
