"""A guess at how often programs ask for each cell of a surface. It decides which losses are worth a rule."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from ..core.problem import SMALL_SIDE
from .cells import Cell
from .forms import multiplies, usual_rows
from .surface import SHARED, Surface

_USUAL, _TALL, _WIDE = 0.5, 0.35, 0.15  # shares of the matrices with one short side
_ONE_COLUMN, _N_COLUMNS = 0.4, 0.15  # the rest is spread over all counts
_OTHER_OPTION = 0.5  # as often as the default
_SHARED = 0.12  # as often as a matrix of its own
_GUESSED = 0.1
_COMMON_ELEMENTS, _MOST_ELEMENTS = 2**26, 2**31


def usage_of(surface: Surface) -> Tensor:
    """For each case of each cell. The shares of the cells that are known add up to 1, but for shared matrices.

    Each octave of the short side is as common as the next, and so is each of the batch, until the operands grow large.
    """
    op, known = surface.op, surface.times.isfinite().flatten(-2).any(-1)
    n, nrhs, batch = (_sizes(surface, key) for key in ("n", "nrhs", "batch"))
    rows = _sizes(surface, "rows") if op.rectangular else n
    elements = rows * batch * (n + nrhs * op.has_rhs)
    room = (_COMMON_ELEMENTS / elements).clamp(max=1) * torch.where(elements < _MOST_ELEMENTS, 1.0, 0.01)
    usage = room / room.sum(-1, keepdim=True).clamp(min=1)
    is_about_n = (nrhs < n + 1) & (n < 2 * nrhs)
    usage = usage * (
        (1 - _ONE_COLUMN - _N_COLUMNS) / nrhs.numel() + _ONE_COLUMN * (nrhs == 1) + _N_COLUMNS * is_about_n
    )
    usage = usage * _of_shapes(surface, n, rows, (known & ~surface.guessed).flatten(-2).any(-1))
    for option in op.ranked_options:
        values = surface.axes[option.name]
        usage = usage * _along(surface, option.name, [1.0 if v == option.default else _OTHER_OPTION for v in values])
    usage = usage * known * torch.where(surface.guessed, _GUESSED, 1.0)
    usage = usage / usage.sum().clamp(min=1e-30)
    cases = torch.zeros(surface.times.shape[:-1])
    cases[..., :SHARED] = usage[..., None] / SHARED
    cases[..., 0, SHARED:] = _SHARED * usage.sum(-1).mean(-1)[..., None, None]
    return cases


def _of_shapes(surface: Surface, n: Tensor, rows: Tensor, measured: Tensor) -> Tensor:
    """For each short side, the usual shapes divide one share among them, the tall ones another, the wide a third."""
    op = surface.op
    if not op.rectangular:
        return _octaves(surface, "n")
    is_usual = (rows >= n) & (rows <= usual_rows(op, 1) * n)
    if multiplies(op):
        is_usual = torch.maximum(rows, n) <= SMALL_SIDE
    measured = measured.flatten(0, -3).any(0)[..., None, None]
    usage = torch.zeros(is_usual.shape)
    for share, kind, short, long_axis in (
        (_USUAL, is_usual, "n", -3),
        (_TALL, ~is_usual & (rows > n), "n", -3),
        (_WIDE, ~is_usual & (rows < n), "rows", -4),
    ):
        usage += share * kind * _octaves(surface, short) / (kind & measured).sum(long_axis, keepdim=True).clamp(min=1)
    return usage


def _along(surface: Surface, key: str, values: list[Any]) -> Tensor:
    return torch.tensor(values).view([-1 if name == key else 1 for name in surface.axes])


def _cells(surface: Surface, key: str) -> list[Cell]:
    return [cell for cell in surface.axes[key] if isinstance(cell, Cell)]


def _sizes(surface: Surface, key: str) -> Tensor:
    return _along(surface, key, [float(cell.span.low) for cell in _cells(surface, key)])


def _octaves(surface: Surface, key: str) -> Tensor:
    """How many each cell spans. An order of 1 is rare."""
    spans = (cell.span for cell in _cells(surface, key))
    return _along(surface, key, [math.log2((span.high + 1) / max(span.low, 2)) for span in spans])
