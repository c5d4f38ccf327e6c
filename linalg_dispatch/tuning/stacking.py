"""Boxes of cells with a ranking each, in the order of a table, and what each cell costs under them.

The first box that holds a cell decides it. Boxes go by the order n at which they end, so a table reads from small
matrices to large ones. Among those that end together, exceptions come before the general rule.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from .scoring import Ranked, Scorer

Box = tuple[slice, ...]

N = -4  # the axis of the order
TURNS = 2**16
_LAST = 2**30


class Patch(NamedTuple):
    box: Box
    ranked: Ranked
    turn: int  # among the patches that end at the same order: under TURNS, and no other patch's

    @property
    def place(self) -> int:
        return self.box[N].stop * TURNS + self.turn

    def along(self, axis: int, span: slice) -> Patch:
        box = list(self.box)
        box[axis] = span
        return self._replace(box=tuple(box))


class Stack:
    def __init__(self, scorer: Scorer, patches: Iterable[Patch] = ()) -> None:
        self.scorer = scorer
        self.patches: list[Patch] = []
        self.cost = scorer.cost(()).clone()
        self._places = torch.full(self.cost.shape, _LAST, dtype=torch.int32)  # of the patch that decides each cell
        for patch in patches:
            self.add(patch)

    def add(self, patch: Patch) -> None:
        won = self.decided_by(patch)
        self.cost[patch.box] = torch.where(won, self.scorer.cost(patch.ranked)[patch.box], self.cost[patch.box])
        self._places[patch.box].masked_fill_(won, patch.place)
        self.patches = sorted([*self.patches, patch], key=lambda each: each.place)

    def remove(self, patch: Patch) -> None:
        self.patches = [other for other in self.patches if other != patch]
        self.cost[patch.box], self._places[patch.box] = self.scorer.cost(())[patch.box], _LAST
        for other in reversed(self.patches):
            spans = zip(patch.box, other.box, strict=True)
            both = tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in spans)
            if all(span.start < span.stop for span in both):
                self.cost[both], self._places[both] = self.scorer.cost(other.ranked)[both], other.place

    def decided_by(self, patch: Patch) -> Tensor:
        """A mask over the box of a patch, whether it is in the stack or would be added."""
        return self._places[patch.box] >= patch.place

    def worth(self, patch: Patch) -> float:
        """What one that is in the stack saves, given all the others."""
        self.remove(patch)
        saved = float(self.saved_by(patch).sum())
        self.add(patch)
        return saved

    def saved_by(self, patch: Patch) -> Tensor:
        """In each cell of its box, if it were added."""
        return (self.cost[patch.box] - self.scorer.cost(patch.ranked)[patch.box]) * self.decided_by(patch)

    def saved_by_each_end(self, patch: Patch) -> Tensor:
        """What it would save at each order, for each order that it might end at. The axes are (end, order)."""
        slab, count = patch.along(N, slice(None)).box, self.cost.shape[N]
        saved = (self.cost[slab] - self.scorer.cost(patch.ranked)[slab]).movedim(N, 0).flatten(1)
        # A cell is won by every end up to the latest that still comes before the patch that has it now.
        latest = ((self._places[slab] - patch.turn) // TURNS).clamp(max=count).movedim(N, 0).flatten(1)
        by_latest = torch.zeros(count, count + 1).scatter_add_(1, latest.long(), saved)
        return by_latest.flip(1).cumsum(1).flip(1).T[1:]

    def trimmed(self) -> list[Patch]:
        """The patches, each without the lowest orders at which earlier ones decide everything."""
        found = []
        for patch in self.patches:
            span, decides = patch.box[N], self.decided_by(patch).movedim(N, 0).flatten(1).any(1).tolist()
            if any(decides):
                found.append(patch.along(N, slice(span.start + decides.index(True), span.stop)))
        return found
