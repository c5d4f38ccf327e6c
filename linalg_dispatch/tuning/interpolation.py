"""Times between measured sizes. Nothing here reaches past a measurement by more than the cell that holds it.

The last two axes of all times are (case, candidate). NaN marks a candidate that is vetoed, and infinity one that must
not be ranked. Where none has a finite time, nothing is known.

Between a size where a candidate ran and one where it is vetoed, its limit could lie anywhere. Hence the two cases: in
the first, whatever ran at either size runs; in the second, only what ran at the larger, or between two counts of
columns what ran at both. A good ranking serves both cases.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor

from .cells import Cells

Mix = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]  # of (low times, high times, low, wanted, high size)

_TINY = 8  # a size up to this speaks for all below it
_DOUBT = 0.4  # of the way between two sizes
_MOST_DOUBT = math.log(1.2)
_FIRST_CASE = torch.tensor([[True], [False]])


def is_known(times: Tensor) -> Tensor:
    return times.isfinite().flatten(-2).any(-1)[..., None, None]


def or_else(times: Tensor, stand_in: Tensor) -> Tensor:
    return torch.where(is_known(times), times, stand_in)


def between(knots: dict[float, Tensor], cells: Cells, mix: Mix, widest_gap: float = math.inf) -> Tensor:
    """The times in each cell, along a new first axis, from the nearest knots that know them on either side.

    Even a cell that was itself measured looks below: a candidate from there may meet its limit inside it.
    """
    ordered = sorted(knots)
    shape = knots[ordered[0]].shape
    stack = torch.stack([*(knots[size] for size in ordered), torch.full(shape, math.nan)])
    stack = stack.view(len(stack), -1, *shape[-2:])
    sizes, known = torch.tensor([*ordered, math.nan]), is_known(stack)[..., 0, 0]
    typical, first, last = (
        torch.tensor(column)[:, None] for column in zip(*((c.typical, *map(float, c.span)) for c in cells), strict=True)
    )

    places, each = torch.arange(len(stack))[:, None], torch.arange(stack.shape[1])
    is_below = (sizes < typical)[..., None]
    below = torch.where(known & is_below, places, -1).amax(1)  # either default is the place of the last, empty knot
    above = torch.where(known & ~is_below, places, len(ordered)).amin(1)
    low, high = stack[below, each], stack[above, each]
    low_size, high_size, typical, first, last = (
        t[..., None, None] for t in (sizes[below], sizes[above], typical, first, last)
    )

    alone = torch.where(high_size <= last.clamp(min=_TINY), high, low.masked_fill(~(low_size >= first), math.nan))
    mixed = mix(low, high, low_size, typical, high_size).masked_fill(~(high_size <= widest_gap * low_size), math.nan)
    return or_else(mixed, alone).view(len(cells), *shape)


def by_columns(side_by_side: Tensor) -> Mix:
    """Time grows in proportion to the columns. Fewer take no longer, though a prediction may claim it.

    `side_by_side` marks the candidates that give a few columns to each block. Their columns are all but free until they
    fill the GPU, which a sum of squares follows. For `streamed`, at counts left out of the shipped sweeps, it is 3% too
    high in the mean, and a plain sum 18%.
    """
    power = torch.where(side_by_side, 2.0, 1.0)

    def mix(low: Tensor, high: Tensor, low_size: Tensor, size: Tensor, high_size: Tensor) -> Tensor:
        too_few = low.isnan() & ~_FIRST_CASE
        low, high = _completed(torch.where(low.isfinite() & (low > high), high, low), high)
        weight = (size**power - low_size**power) / (high_size**power - low_size**power)
        mixed = ((1 - weight) * low**power + weight * high**power) ** (1 / power)
        return torch.where(size == high_size, high, mixed).masked_fill(too_few, math.nan)

    return mix


def as_a_power(low: Tensor, high: Tensor, low_size: Tensor, size: Tensor, high_size: Tensor) -> Tensor:
    """For the sides of a matrix."""
    return blend(low, high, (size / low_size).log() / (high_size / low_size).log())


def blend(low: Tensor, high: Tensor, weight: Tensor | float) -> Tensor:
    low, high = _completed(low, high)
    return low ** (1 - weight) * high**weight


def cautiously(ours: Tensor) -> Mix:
    """As a power, but the other candidates get the benefit of the doubt. `ours` is a mask over the candidates.

    Our lead may change in one step between two sizes, and it is an error in our favour that users notice. So the lead
    is taken from nearer the size at which it is smaller.
    """

    def lead(times: Tensor) -> Tensor:
        best = [times.masked_fill(times.isnan() | out, math.inf).amin(-1, keepdim=True) for out in (ours, ~ours)]
        return (best[0] / best[1]).log()

    def mix(low: Tensor, high: Tensor, low_size: Tensor, size: Tensor, high_size: Tensor) -> Tensor:
        weight = (size / low_size).log() / (high_size / low_size).log()
        gain = (lead(high) - lead(low)).nan_to_num(0.0, 0.0, 0.0)
        doubt = gain.abs() * torch.where(gain < 0, 1 - weight, weight).clamp(max=_DOUBT)
        return blend(low, high, weight) / torch.where(ours, 1.0, doubt.clamp(max=_MOST_DOUBT).exp())

    return mix


def _completed(low: Tensor, high: Tensor) -> tuple[Tensor, Tensor]:
    """A candidate that one side lacks keeps its ratio to the best of those that both have."""
    apart = ~(low.isfinite() & high.isfinite())
    best_low, best_high = (side.masked_fill(apart, math.inf).amin(-1, keepdim=True) for side in (low, high))
    growth = best_high / best_low
    return torch.where(low.isnan(), high / growth, low), torch.where(high.isnan() & _FIRST_CASE, low * growth, high)
