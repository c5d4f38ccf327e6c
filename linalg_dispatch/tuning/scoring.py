"""What a ranking costs in each cell of a surface, and the best ranking for a set of cells."""

from __future__ import annotations

import functools
import itertools
import math

import torch
from torch import Tensor

from ..core.problem import TORCH
from ..tables.schema import OURS
from .pricing import prices_of
from .surface import SHARED, Surface

Ranked = tuple[int, ...]  # places in the surface's candidates, best first

_RUNNERS_UP = 2
_NEVER = 1e9


class Scorer:
    def __init__(self, surface: Surface) -> None:
        self._torch = surface.candidates.index(TORCH) if TORCH in surface.candidates else None
        self._ours = [c for c, candidate in enumerate(surface.candidates) if candidate.backend in OURS]
        self._barred = surface.times.isinf().any(-2)
        self._barred_cells = self._barred.movedim(-1, 0).contiguous()
        times = surface.times.masked_fill(self._barred[..., None, :], math.nan)
        self._runs = ~times.isnan()
        self.covered = self._runs[..., 0, :].any(-1)
        self._cost, self._fine_cost, self._unserved, self._torch_unmeasured = prices_of(surface, times)
        self.winners = self._fine_cost[..., 0, :].masked_fill(~self._runs[..., 0, :], math.inf).argmin(-1)
        self.cost = functools.cache(self._cost_of)
        self._forbidden = functools.cache(self._forbidden_to)

    def _cost_of(self, ranked: Ranked) -> Tensor:
        """In each cell, the first candidate that is not vetoed runs."""
        cost = self._unserved
        for c in reversed(ranked):
            if c == self._torch and c != ranked[-1]:
                cost = cost + self._torch_unmeasured
            cost = torch.where(self._runs[..., c], self._cost[..., c], cost)
        return cost.sum(-1)

    def forbidden(self, ranked: Ranked) -> Tensor:
        """A prohibitive cost in the cells that a rule with this ranking must stay out of, and none elsewhere."""
        return self._forbidden(frozenset(ranked))

    def _forbidden_to(self, ranked: frozenset[int]) -> Tensor:
        return _NEVER * functools.reduce(torch.logical_or, (self._barred_cells[c] for c in ranked), ~self.covered)

    def rank(self, box: tuple[slice, ...], cells: Tensor) -> Ranked:
        """The ranking of a rule for the box, which decides where `cells`, a mask over the box, is set."""
        cost, runs = self._fine_cost[box][cells].flatten(0, 1), self._runs[box][cells].flatten(0, 1)
        allowed = runs.any(0) & ~self._barred[box].flatten(0, -2).any(0)
        overall = (cost.sum(0) / runs.sum(0)).tolist()

        def beats(c: int, other: int) -> bool:
            both = runs[:, c] & runs[:, other]
            return bool(cost[both, c].sum() < cost[both, other].sum()) if both.any() else overall[c] < overall[other]

        waiting = runs.any(-1)
        ranked: list[int] = []
        while (counts := waiting.float() @ runs.float() * allowed).any():
            pick = int(torch.where(counts > 0, waiting.float() @ cost / counts, math.inf).argmin())
            # One of ours that does no harm here goes ahead, in case its sibling meets its limit before it does.
            idle = (c for c in self._ours if allowed[c] and counts[c] == 0 and c not in ranked)
            ranked += [*sorted((c for c in idle if beats(c, pick)), key=overall.__getitem__), pick]
            waiting = waiting & ~runs[:, pick]
        # Runners-up serve where the winners are missing, or vetoed for what the sweep does not vary.
        rest = sorted((c for c in allowed.nonzero().flatten().tolist() if c not in ranked), key=overall.__getitem__)
        if self._torch not in ranked:
            ranked += list(itertools.takewhile(lambda c: c != self._torch, rest))[:_RUNNERS_UP]
            ranked += [c for c in rest if c == self._torch]
        return tuple(ranked)

    def with_understudy(self, box: tuple[slice, ...], ranked: Ranked) -> Ranked:
        """Where torch wins, the best of the rest follows it: torch is vetoed for much that the sweep does not vary."""
        if self._torch not in ranked:
            return ranked
        cells = (self.winners[box] == self._torch) & self.covered[box]
        cost, runs = (each[box][cells][:, :SHARED].flatten(0, 1) for each in (self._fine_cost, self._runs))
        allowed = (2 * runs.sum(0) > len(runs)) & ~self._barred[box].flatten(0, -2).any(0)
        allowed[self._torch] = False
        best = int(torch.where(allowed, cost.sum(0) / runs.sum(0), math.inf).argmin())
        return (*ranked, best) if allowed.any() and best not in ranked else ranked
