"""Fit a short list of rules to one op's measurements. It needs no GPU.

The lattice is cut in two, again and again, until one ranking is close to the best in every cell of a box. A cut is
made only where it gains more than the tolerance, which keeps noise out of the table.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from ..problem import Candidate, Problem
from ..tables.measurements import FAILED, TIMED, TORCH, Measurement
from ..tables.schema import LOOPED, Range, Rule
from .surface import Cell, Surface, build_surface, ranking_times

_TOLERANCES = (0.08, 0.12, 0.18, 0.3)  # the most that a cell may lose; the later ones only to keep a table short
_SHORT = 200  # rules
_RUNNERS_UP = 2
_WORST = 3.0  # losses are logarithms, and count up to this

Box = tuple[tuple[int, int], ...]  # for each axis, its first cell and the one after its last
Ranked = tuple[int, ...]


def fit(found: list[Measurement]) -> tuple[Rule, ...]:
    """Narrow rules for traced shapes, then the rules for the grid."""
    traced = _traced_rules([m for m in found if m.traced])
    on_grid = [m for m in found if not m.traced]
    if not on_grid:
        return tuple(traced)
    surface = build_surface(on_grid)
    whole = tuple((0, len(values)) for values in surface.axes.values())
    for tolerance in _TOLERANCES:
        boxes = _joined(dict(_Cutter(surface, tolerance).boxes(whole)))
        if len(boxes) <= _SHORT:
            break
    in_order = sorted(boxes, key=lambda box: (*box[1:], box[0]))  # by size before dtype, which reads better
    return (*traced, *(_rule(surface, box, boxes[box]) for box in in_order))


class _Cutter:
    def __init__(self, surface: Surface, tolerance: float) -> None:
        times = surface.times
        best = times.nan_to_num(math.inf, math.inf).amin(-1, keepdim=True)
        loss = (times / best).log()
        self._torch = surface.candidates.index(TORCH) if TORCH in surface.candidates else None
        if self._torch is not None:  # to be slower than torch is never within the tolerance
            loss = loss + tolerance * (times > times[..., self._torch, None])
        self._tolerance = tolerance
        self._variants = [c for c, candidate in enumerate(surface.candidates) if candidate.variant]
        self._barred = times.isinf()
        self._covered = best[..., 0, 0].isfinite()
        self._runs = ~times.isnan() & best.isfinite()
        self._loss = loss.clamp(max=_WORST).nan_to_num(0.0) * self._runs
        self._needs = best.isfinite().squeeze(-1)

    def boxes(self, box: Box) -> Iterator[tuple[Box, Ranked]]:
        at = tuple(slice(*ends) for ends in box)
        covered = self._covered[at]
        if not covered.any():
            return
        if covered.all():
            ranked, loss = self._rank(at)
            close = loss.max() <= self._tolerance and loss.mean() <= self._tolerance / 3
            if close or covered.numel() == 1:
                yield box, ranked
                return
            gains = ((loss[..., None] - self._loss[at]) * self._runs[at]).sum(-2)
            gains = gains - _WORST * covered.numel() * self._barred[at].any(-2)
            axis, cut = _best_cut(gains, loss.amax(-1))
        else:
            mixed = covered.float() - covered.float().mean()
            axis, cut = _best_cut(torch.stack((mixed, -mixed), -1), (~covered).float())
        start, stop = box[axis]
        for ends in ((start, start + cut), (start + cut, stop)):
            yield from self.boxes((*box[:axis], ends, *box[axis + 1 :]))

    def _rank(self, at: tuple[slice, ...]) -> tuple[Ranked, Tensor]:
        """The ranking for a box, and what it loses in each cell, where the first candidate not vetoed runs."""
        shape = self._needs[at].shape
        loss, runs = self._loss[at].flatten(0, -2), self._runs[at].flatten(0, -2)
        allowed = runs.any(0) & ~self._barred[at].flatten(0, -2).any(0)
        overall = (loss.sum(0) / runs.sum(0)).tolist()
        waiting = self._needs[at].flatten()
        lost = _WORST * waiting
        ranked: list[int] = []
        while (counts := waiting.float() @ runs.float() * allowed).any():
            pick = int(torch.where(counts > 0, waiting.float() @ loss / counts, math.inf).argmin())
            # A variant that does no harm here goes ahead, in case its sibling meets its limit before it does.
            idle = (c for c in self._variants if allowed[c] and counts[c] == 0 and c not in ranked)
            ranked += [*sorted((c for c in idle if overall[c] < overall[pick]), key=overall.__getitem__), pick]
            lost = torch.where(waiting & runs[:, pick], loss[:, pick], lost)
            waiting = waiting & ~runs[:, pick]
        # Runners-up serve where the winners are missing, or vetoed for what the sweep does not vary.
        rest = sorted((c for c in allowed.nonzero().flatten().tolist() if c not in ranked), key=overall.__getitem__)
        if self._torch not in ranked:
            ranked += list(itertools.takewhile(lambda c: c != self._torch, rest))[:_RUNNERS_UP]
            ranked += [c for c in rest if c == self._torch]
        return tuple(ranked), lost.view(shape)


def _best_cut(gains: Tensor, trouble: Tensor) -> tuple[int, int]:
    """The axis and place at which the two sides gain most by each putting one candidate first.

    If no single cut gains, it cuts where that best sets the troubled cells apart from the rest.
    """
    options = []
    for axis, size in enumerate(trouble.shape):
        if size > 1:
            slabs = gains.movedim(axis, 0).reshape(size, -1, gains.shape[-1]).sum(1)
            sides = (slabs.cumsum(0)[:-1], slabs.flip(0).cumsum(0).flip(0)[1:])
            gain = sum(side.amax(-1).clamp(min=0) for side in sides)
            apart = (trouble - trouble.mean()).movedim(axis, 0).reshape(size, -1).sum(1).cumsum(0)[:-1].abs()
            score = gain + 0.5 * apart
            options.append((float(score.max()), -axis, int(score.argmax()) + 1))
    _, axis, cut = max(options)
    return -axis, cut


def _joined(boxes: dict[Box, Ranked]) -> dict[Box, Ranked]:
    """Join neighbours that have the same ranking, which cuts higher up may have parted."""
    count = math.inf
    while boxes and len(boxes) < count:
        count = len(boxes)
        for axis in range(len(next(iter(boxes)))):
            rows: dict[tuple[Box, Box, Ranked], list[tuple[int, int]]] = defaultdict(list)
            for box, ranked in sorted(boxes.items()):
                spans = rows[box[:axis], box[axis + 1 :], ranked]
                start, stop = box[axis]
                spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, stop))
            boxes = {
                (*before, span, *after): ranked for (before, after, ranked), spans in rows.items() for span in spans
            }
    return boxes


def _rule(surface: Surface, box: Box, ranked: Ranked) -> Rule:
    conditions: dict[str, Any] = {}
    for (key, values), (start, stop) in zip(surface.axes.items(), box, strict=True):
        first, last = values[start], values[stop - 1]
        if isinstance(first, Cell) and isinstance(last, Cell):
            conditions[key] = Range(first.span.low, last.span.high)
        elif stop - start < len(values):
            conditions[key] = values[start:stop]
    return Rule(tuple(surface.candidates[c] for c in ranked) or (TORCH,), **conditions)


def _traced_rules(found: list[Measurement]) -> list[Rule]:
    """One rule a shape, for the batches between the powers of two around it."""
    points: dict[Problem, list[Measurement]] = defaultdict(list)
    for m in found:
        points[m.problem].append(m)
    rules = []
    for p, point in sorted(points.items()):
        use = _by_time(point)
        peers = [other.batch for other in points if other[2:] == p[2:]]
        top = 1 << (p.batch - 1).bit_length()
        low = max([top // 2, *(batch for batch in peers if batch < p.batch)]) + 1
        exact = any(c.backend in LOOPED for c in use) or any(p.batch < batch <= top for batch in peers)
        sizes = {key: Range(getattr(p, key), getattr(p, key)) for key in ("n", "rows", "nrhs") if getattr(p, key)}
        conditions: dict[str, Any] = {"dtype": (p.dtype,), "batch": Range(low, p.batch if exact else top), **sizes}
        conditions |= {"mode": (p.mode,)} if p.mode else {}
        conditions |= {"shared": (p.shared,)} if p.nrhs else {}
        conditions |= {"adjoint": (p.adjoint,)} if p.op == "lu_solve" else {}
        if use:
            rules.append(Rule(use, **conditions))
    return rules


def _by_time(point: list[Measurement]) -> tuple[Candidate, ...]:
    times = ranking_times(point)
    fit_to_rank = [m.candidate for m in point if m.status == TIMED or (m.candidate == TORCH and m.status != FAILED)]
    ranked = sorted(fit_to_rank, key=times.__getitem__)
    return tuple(ranked[: ranked.index(TORCH) + 1] if TORCH in ranked else ranked)
