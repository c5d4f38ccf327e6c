"""Cover a surface with few boxes, each with a ranking.

The box that saves most is added, again and again, until none is worth a rule or there are too many. Then each box is
reshaped given all the others, and those that would be missed least are dropped. Later rounds trade weak boxes for
better ones. A full table gets stuck that way, so its boxes are then rebuilt a few at a time.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import torch

from .scoring import Scorer
from .stacking import TURNS, N, Patch, Stack

_OPEN_END = 0.1  # of a rule's worth: where it makes little difference, a range has no end
_WIDER = 1e-6  # for each step along an axis: where it makes none, the range goes on
_ROUNDS = 4
_SPARE = 10  # boxes that a round may try beyond the limit
_REBUILT = 8  # neighbours in a full table that are taken out together
_SPREAD_SEEDS = 4


def cover(scorer: Scorer, most: int) -> list[Patch]:
    """Among the boxes that end at the same order, one round adds its own on top and the next beneath."""
    turns = itertools.count(TURNS // 2, -1), itertools.count(TURNS // 2 + 1)
    sides, best = itertools.cycle(turns), Stack(scorer)
    for _ in range(_ROUNDS):
        best = _better_of(best, best.patches, next(sides), most)
    if len(best.patches) == most:
        for start in range(0, most, _REBUILT // 2):
            best = _better_of(best, best.patches[:start] + best.patches[start + _REBUILT :], next(sides), most)
    return best.trimmed()


def _better_of(best: Stack, kept: list[Patch], turns: Iterator[int], most: int) -> Stack:
    """`best`, or what a round makes of the kept patches."""
    stack = Stack(best.scorer, kept)
    _extend(stack, turns, most + _SPARE)
    _revise(stack)
    while (excess := len(stack.patches) - most) > 0:
        for _ in range(math.ceil(excess / 2)):
            stack.remove(min(stack.patches, key=stack.worth))
        _revise(stack)
    return min(stack, best, key=lambda each: float(each.cost.sum()) + len(each.patches))


def _extend(stack: Stack, turns: Iterator[int], most: int) -> None:
    while len(stack.patches) < most:
        found = [_reshaped(stack, seed, rounds=1) for seed in _seeds(stack, next(turns))]
        if not found:
            return
        gain, patch = _reshaped(stack, max(found, key=lambda pair: pair[0])[1])
        if gain <= 1:
            return
        stack.add(patch)


def _seeds(stack: Stack, turn: int) -> Iterator[Patch]:
    """For each candidate, the dearest cell in which it should have won. And a few cells spread evenly over the cost."""
    scorer, shape = stack.scorer, stack.cost.shape
    (dear,) = stack.cost.flatten().nonzero().unbind(1)
    if not len(dear):
        return
    costs, winners = stack.cost.flatten()[dear], scorer.winners.flatten()[dear]
    places = [int((costs * (winners == candidate)).argmax()) for candidate in winners.unique()]
    running = costs.double().cumsum(0)
    places += torch.searchsorted(running, running[-1] * (torch.arange(_SPREAD_SEEDS) + 0.5) / _SPREAD_SEEDS).tolist()
    for flat in dear[places].unique().tolist():
        cell = (flat // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape))
        box = tuple(slice(at, at + 1) for at in cell)
        yield Patch(box, scorer.rank(box, scorer.covered[box]), turn)


def _revise(stack: Stack) -> None:
    for patch in stack.patches[::-1]:
        stack.remove(patch)
        gain, reshaped = _reshaped(stack, patch)
        if gain > 1:
            stack.add(reshaped)


def _reshaped(stack: Stack, patch: Patch, rounds: int = 3) -> tuple[float, Patch]:
    """Fit the box to the ranking and the ranking to the box in turn. Returns what adding the patch would save."""
    best = (-math.inf, patch)
    for again in range(rounds):
        if again:
            if (ranked := stack.scorer.rank(patch.box, stack.decided_by(patch))) == patch.ranked:
                break
            patch = patch._replace(ranked=ranked)
        patch = _climbed(stack, patch)
        if (gain := float(stack.saved_by(patch).sum())) < best[0] - _OPEN_END:
            break
        best = (gain, patch)
    return best


def _climbed(stack: Stack, patch: Patch) -> Patch:
    """Move the ends of the box along one axis at a time, until no move saves more."""
    shape = stack.cost.shape
    axes, settled = [axis for axis in range(-1, -len(shape) - 1, -1) if shape[axis] > 1], 0
    for axis in axes * 10:
        span = _best_span(stack, patch, axis)
        settled = settled + 1 if span == patch.box[axis] else 1
        patch = patch.along(axis, span)
        if settled == len(axes):
            break
    return patch


def _best_span(stack: Stack, patch: Patch, axis: int) -> slice:
    count = stack.cost.shape[axis]
    slab, others = patch.along(axis, slice(0, count)), [other for other in range(-len(patch.box), 0) if other != axis]
    bonus = _WIDER - stack.scorer.forbidden(patch.ranked)[slab.box].sum(others).double()
    bonus[[0, -1]] += _OPEN_END
    if axis == N:  # where a box ends also says which boxes come before it
        by_end = enumerate((stack.saved_by_each_end(patch) + bonus).tolist(), 1)
        runs = [list(_runs(saved[:end]))[-1] for end, saved in by_end]
    else:
        runs = list(_runs((stack.saved_by(slab).sum(others) + bonus).tolist()))
    return max(runs, key=lambda run: run[0])[1]


def _runs(values: list[float]) -> Iterator[tuple[float, slice]]:
    """For each end, the neighbours with the largest sum."""
    start, total = 0, 0.0
    for at, value in enumerate(values):
        if total < 0:
            start, total = at, 0.0
        total += value
        yield total, slice(start, at + 1)
