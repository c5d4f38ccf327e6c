"""What it costs to pick each candidate in each case of each cell of a surface.

A cost is in rules: what costs more than 1 is worth another line in the table. A loss is the logarithm of a time over
the best.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from torch import Tensor

from ..core.problem import TORCH
from .surface import SHARED, Surface
from .usage import usage_of

_NOISE = 0.03  # is free, so that no rule is made of it
_RULE_WORTH = 3e-4  # of the mean loss
_WORST = 3.0

# Some program makes no call but a rare one. So a grave loss counts again, almost regardless of usage.
_BEARABLE = math.log(1.3)
_GRAVE = 200.0  # times the cube of a loss beyond that
_BEHIND_TORCH = 15.0  # times a loss to torch, beyond the head start that the times give it
_HEAD_START = 0.08
_EVENNESS = 0.25  # the power of the usage that is left
_MEASURED = 2.0  # the weight of a case that was measured: about 1.5 times the best is then worth a rule

# No pick should take twice the time of the best. Near that, the rarest cell counts as much as any.
_LIMIT, _BREACH = math.log(1.8), 4.0

# The usual call is what users compare, so where it was measured a lesser loss counts too.
_BEARABLE_IF_USUAL, _USUAL = math.log(1.06), 12.0

_UNSERVED = math.log(2)  # what the next table is taken to lose
_UNSERVED_MEASUREMENT = 40.0  # a table gives up almost anything before it leaves one out
_UNMEASURED = 0.3  # torch ahead of the pick where it is vetoed, for another release of it may run there


class Prices(NamedTuple):
    of_picks: Tensor
    fine: Tensor  # for ranking within a rule that exists anyway, where the small gains are free too
    unserved: Tensor  # of a case in which no ranked candidate runs
    torch_unmeasured: Tensor


def prices_of(surface: Surface, times: Tensor) -> Prices:
    """`times` are the surface's, with NaN for every candidate that cannot be picked."""
    runs, loss = ~times.isnan(), _losses(times)
    needs = runs.any(-1)
    scale = usage_of(surface)[..., None] / _RULE_WORTH
    even = scale**_EVENNESS * ~surface.guessed[..., None, None]
    even *= scale.sum() / even.sum()
    picks = scale * (loss - _NOISE).clamp(min=0) + even * _gravity(surface, times)

    picks += _BREACH * (loss - _LIMIT).clamp(min=0) * (even > 0)

    is_measured = surface.measured.isfinite().any(-1) & needs
    measured = surface.measured[is_measured].masked_fill(~runs[is_measured], math.nan)
    is_usual = surface.usual[..., None].expand_as(needs)[is_measured][:, None]
    picks[is_measured] += _MEASURED * _gravity(surface, measured)
    picks[is_measured] += _USUAL * is_usual * (_losses(measured) - _BEARABLE_IF_USUAL).clamp(min=0)

    unserved = (scale * _UNSERVED + even * _GRAVE * (_UNSERVED - _BEARABLE) ** 3)[..., 0] * needs
    unserved += _UNSERVED_MEASUREMENT * is_measured
    unserved[surface.guessed] = 0  # a rule may take them in, but the next table does as well
    torch_unmeasured = scale[..., 0] * _UNMEASURED * needs
    torch_unmeasured[..., SHARED:] = 0  # it is never given a shared matrix
    return Prices(picks, picks + 0.1 * scale * loss, unserved, torch_unmeasured)


def _gravity(surface: Surface, times: Tensor) -> Tensor:
    gravity = _GRAVE * (_losses(times) - _BEARABLE).clamp(min=0) ** 3
    if TORCH in surface.candidates:
        behind = (times / times[..., surface.candidates.index(TORCH), None]).log().nan_to_num(0.0) - _HEAD_START
        gravity += _BEHIND_TORCH * behind.clamp(0, _WORST)
    return gravity


def _losses(times: Tensor) -> Tensor:
    best = times.nan_to_num(math.inf).amin(-1, keepdim=True)
    return (times / best).log().clamp(max=_WORST).nan_to_num(0.0)
