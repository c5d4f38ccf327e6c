"""What a ranking costs in each cell of a surface, and the best ranking for a set of cells.

A cost is in rules: what costs more than 1 is worth another line in the table.
"""

from __future__ import annotations

import functools
import itertools
import math

import torch
from torch import Tensor

from ..tables.measurements import TORCH
from .surface import Cell, Surface

Ranked = tuple[int, ...]  # places in the surface's candidates, best first

_INTOLERABLE = 4.0  # a single such cell is worth a rule

# Losses are logarithms of a time over the best.
_NOISE = 0.03  # is free, so that no rule is made of it
_RULE_WORTH = 1e-4  # of the mean loss
_MOST_LOSS = math.log(1.5)  # is intolerable, however rare the problem
_WORST = 3.0
_RUNNERS_UP = 2


class Scorer:
    def __init__(self, surface: Surface) -> None:
        self._torch = surface.candidates.index(TORCH) if TORCH in surface.candidates else None
        self._variants = [c for c, candidate in enumerate(surface.candidates) if candidate.variant]
        self._barred = surface.times.isinf().any(-2)
        times = surface.times.masked_fill(self._barred[..., None, :], math.nan)
        best = times.nan_to_num(math.inf).amin(-1, keepdim=True)
        self._runs = ~times.isnan()
        needs = self._runs.any(-1)
        self.covered = needs[..., 0]

        loss = (times / best).log().clamp(max=_WORST).nan_to_num(0.0)
        usage, fits = _usage(surface)
        share = usage / (usage * self.covered).sum()
        intolerable = (loss > _MOST_LOSS) & fits[..., None, None]
        if self._torch is not None:
            intolerable |= times > times[..., self._torch, None]
        scale = share[..., None, None] / (2 * _RULE_WORTH)  # each of the two cases has half
        self._cost = scale * (loss - _NOISE).clamp(min=0) + _INTOLERABLE * intolerable
        self._fine_cost = self._cost + 0.1 * scale * loss  # once a rule exists, the small gains are free too
        self._unserved = (scale[..., 0] * _WORST + 2 * _INTOLERABLE) * needs
        self.winners = self._fine_cost[..., 0, :].masked_fill(~self._runs[..., 0, :], math.inf).argmin(-1)
        self.cost = functools.cache(self._cost_of)

    def _cost_of(self, ranked: Ranked) -> Tensor:
        """In each cell, the first candidate that is not vetoed runs."""
        cost = self._unserved
        for c in reversed(ranked):
            cost = torch.where(self._runs[..., c], self._cost[..., c], cost)
        return cost.sum(-1)

    def forbidden(self, ranked: Ranked) -> Tensor:
        """The cells that a rule with this ranking must stay out of."""
        return ~self.covered | self._barred[..., list(ranked)].any(-1)

    def rank(self, box: tuple[slice, ...], cells: Tensor) -> Ranked:
        """The ranking of a rule for the box, which decides where `cells`, a mask over the box, is set."""
        cost, runs = self._fine_cost[box][cells].flatten(0, 1), self._runs[box][cells].flatten(0, 1)
        allowed = runs.any(0) & ~self._barred[box].flatten(0, -2).any(0)
        overall = (cost.sum(0) / runs.sum(0)).tolist()
        waiting = runs.any(-1)
        ranked: list[int] = []
        while (counts := waiting.float() @ runs.float() * allowed).any():
            pick = int(torch.where(counts > 0, waiting.float() @ cost / counts, math.inf).argmin())
            # A variant that does no harm here goes ahead, in case its sibling meets its limit before it does.
            idle = (c for c in self._variants if allowed[c] and counts[c] == 0 and c not in ranked)
            ranked += [*sorted((c for c in idle if overall[c] < overall[pick]), key=overall.__getitem__), pick]
            waiting = waiting & ~runs[:, pick]
        # Runners-up serve where the winners are missing, or vetoed for what the sweep does not vary.
        rest = sorted((c for c in allowed.nonzero().flatten().tolist() if c not in ranked), key=overall.__getitem__)
        if self._torch not in ranked:
            ranked += list(itertools.takewhile(lambda c: c != self._torch, rest))[:_RUNNERS_UP]
            ranked += [c for c in rest if c == self._torch]
        return tuple(ranked)


def _usage(surface: Surface) -> tuple[Tensor, Tensor]:
    """A guess at how often programs ask for each cell, and whether its problem fits on a GPU at all."""

    def along(key: str, values: list[float]) -> Tensor:
        return torch.tensor(values).view([-1 if name == key else 1 for name in surface.axes])

    def sizes(key: str) -> Tensor:
        return along(key, [cell.span.low for cell in surface.axes[key] if isinstance(cell, Cell)])

    n, nrhs, batch = sizes("n"), sizes("nrhs"), sizes("batch")
    shared = along("shared", [bool(value) for value in surface.axes["shared"]])
    adjoint = along("adjoint", [bool(value) for value in surface.axes["adjoint"]])
    elements = n * (batch * nrhs + n * torch.where(shared, 1, batch))
    usage = torch.where(nrhs == 1, 6.0, 1.0) * torch.where(shared, 0.25, 1.0) * torch.where(adjoint, 0.5, 1.0)
    usage = usage * (2**26 / elements).clamp(1e-3, 1)
    shape = surface.times.shape[:-2]
    return usage.expand(shape), (elements < 2**31).expand(shape)
