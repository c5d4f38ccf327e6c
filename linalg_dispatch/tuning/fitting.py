"""Fit a short list of rules to one op's measurements. It needs no GPU.

curves.py spreads each line of measurements over the batches, and surface.py fills the cells between the lines.
pricing.py and scoring.py say what a ranking would cost in each cell, and covering.py picks the boxes of cells that
become rules. They are few, and go from small matrices to large ones: see stacking.py.

Here our kernel is fast on small matrices, and on large ones wins only on a batch:

>>> from linalg_dispatch.tables.writing import format_rule
>>> ours, torch = Candidate("custom", "blocked"), Candidate("torch")
>>> times = {  # (n, batch): microseconds for ours and for torch
...     (256, 1): (300, 600), (256, 4): (330, 2200),
...     (1024, 1): (3900, 2600), (1024, 4): (4100, 9000),
... }
>>> found = [
...     Measurement(OPS["inv"].problem(batch, n, n, "float32"), candidate, TIMED, us)
...     for (n, batch), pair in times.items()
...     for candidate, us in zip((ours, torch), pair)
... ]
>>> for rule in fit(found):
...     print(format_rule(rule))
{dtype: float32, n: 513..1024, batch: 1, use: [torch, custom:blocked]}
{dtype: float32, n: 209..1024, batch: 1..4, use: [custom:blocked, torch]}

The exception comes first. The lines cross near n = 600, but torch takes over earlier, since nothing was measured in
between. No rule reaches past n = 1024 or 4 matrices, or to another dtype: there the next table answers.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..core.op import OPS
from ..core.problem import TORCH, Candidate, Problem
from ..tables.measurements import FAILED, TIMED, Measurement
from ..tables.schema import LOOPED, Range, Rule, choices_of
from .cells import Cell
from .covering import cover
from .curves import ranking_times
from .scoring import Ranked, Scorer
from .stacking import Box
from .surface import Surface, build_surface

MOST_RULES = 40  # for the grid: a person can still read as many


def fit(found: list[Measurement]) -> tuple[Rule, ...]:
    """Narrow rules for traced shapes, then the rules for the grid."""
    rules = _traced_rules([m for m in found if m.traced])
    if on_grid := [m for m in found if not m.traced]:
        surface = build_surface(on_grid)
        scorer = Scorer(surface)
        for box, ranked, _ in cover(scorer, MOST_RULES):
            rules.append(_rule(surface, box, scorer.with_understudy(box, ranked)))
    return tuple(rules)


def _rule(surface: Surface, box: Box, ranked: Ranked) -> Rule:
    conditions: dict[str, Any] = {}
    choices = choices_of(surface.op)
    for (key, values), span in zip(surface.axes.items(), box, strict=True):
        chosen = values[span]
        first, last = chosen[0], chosen[-1]
        if isinstance(first, Cell) and isinstance(last, Cell):
            conditions[key] = Range(first.span.low, last.span.high)
        elif chosen != choices[key]:
            conditions[key] = chosen
    return Rule(tuple(surface.candidates[c] for c in ranked), **conditions)


def _traced_rules(found: list[Measurement]) -> list[Rule]:
    """One rule a shape, for the batches between the powers of two around it."""
    points: dict[Problem, list[Measurement]] = defaultdict(list)
    for m in found:
        points[m.problem].append(m)
    rules = []
    for p, point in sorted(points.items()):
        use = _by_time(point)
        peers = [other.batch for other in points if other.at_batch(0) == p.at_batch(0)]
        top = 1 << (p.batch - 1).bit_length()
        low = max([top // 2, *(batch for batch in peers if batch < p.batch)]) + 1
        exact = any(c.backend in LOOPED for c in use) or any(p.batch < batch <= top for batch in peers)
        sizes: dict[str, Any] = {
            key: Range(getattr(p, key), getattr(p, key)) for key in ("n", "rows", "nrhs") if getattr(p, key)
        }
        choices: dict[str, Any] = {key: (getattr(p, key),) for key in choices_of(OPS[p.op])}
        if use:
            rules.append(Rule(use, batch=Range(low, p.batch if exact else top), **sizes, **choices))
    return rules


def _by_time(point: list[Measurement]) -> tuple[Candidate, ...]:
    times = ranking_times(point)
    fit_to_rank = [m.candidate for m in point if m.status == TIMED or (m.candidate == TORCH and m.status != FAILED)]
    ranked = sorted(fit_to_rank, key=times.__getitem__)
    return tuple(ranked[: ranked.index(TORCH) + 1] if TORCH in ranked else ranked)
