"""From scattered measurements to each candidate's time in every cell of a lattice of problems.

Times have an axis for each choice that the op's rules can make, such as dtype, and then the axes (n, rows, nrhs,
batch, case, candidate). A sheet is the part for one set of choices. interpolation.py says what the values mean.

A table serves a shared matrix by its rules for one matrix with all the columns. So an op that can share has a third
case, in the cells of one matrix: the second, without the candidates that a shared matrix is not given to.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core.op import OPS, Op
from ..core.problem import TORCH, Candidate, Problem
from ..tables.measurements import Measurement
from ..tables.schema import LOOPED, OURS, RANGE_KEYS, choices_of, shares_as_columns
from . import cells
from .curves import curves_of
from .forms import FEW_COLUMNS, is_usual, iterates, multiplies, usual_problem, usual_rows
from .interpolation import as_a_power, between, blend, by_columns, cautiously, is_known, or_else

_OFF_THE_GRID = 1.05  # torch's head start: a cell is judged at one problem, and stands for many
_WIDEST_GAP, _WIDEST_GAP_OF_SHORT_SIDES = 4, 8

SHARED = 2  # the place of that case

Shapes = dict[tuple[int, int], Tensor]  # (rows, n) -> times with the axes (nrhs, batch, case, candidate)


class Surface(NamedTuple):
    op: Op
    candidates: list[Candidate]
    axes: dict[str, tuple[object, ...]]  # by the key of a rule: choices, or cells
    times: Tensor
    guessed: Tensor  # cells of rectangular matrices that lie between measured square ones, and near no other
    measured: Tensor  # like the times, but at the very sizes of a measured problem in the cell, if it holds one
    usual: Tensor  # cells in which that problem is the usual call


def build_surface(found: list[Measurement]) -> Surface:
    """`found` holds one op's measurements. An option that was not measured borrows from the usual call."""
    op = OPS[found[0].problem.op]
    sheets = _Sheets(op, found)
    choices = choices_of(op) | ({"shared": (False,)} if op.broadcasts else {})
    parts = []
    for values in itertools.product(*choices.values()):
        chosen: dict[str, Any] = dict(zip(choices, values, strict=True))
        usual = usual_problem(op, chosen["dtype"], 1)
        parts.append(or_else(sheets.of(usual._replace(**chosen)), sheets.of(usual)))
    times = torch.stack(parts).unflatten(0, [len(values) for values in choices.values()])
    known = is_known(times)[..., 0, 0]
    if op.rectangular:
        _guess_from_squares(times)
    guessed, axes = is_known(times)[..., 0, 0] & ~known, {**choices, **sheets.axes}
    if shares_as_columns(op):
        times = torch.cat([times, torch.full_like(times[..., :1, :], math.nan)], -2)
    measured, usual_cells = torch.full_like(times, math.nan), torch.zeros_like(guessed)
    for problem in _as_good_as_measured(found):
        if cell := _cell_of(problem.as_one_matrix() if problem.shared else problem, axes):
            cases = slice(SHARED, None) if problem.shared else slice(SHARED)
            measured[cell][cases] = sheets.curves[problem.at_batch(0)][cells.place_of(cells.BATCHES, problem.batch), 0]
            usual_cells[cell] |= is_usual(problem)
    if shares_as_columns(op):
        serving = [c for c, each in enumerate(sheets.candidates) if each != TORCH and each.backend not in LOOPED]
        failed = measured[..., 0, SHARED, serving].isinf()
        times[..., 0, SHARED, serving] = times[..., 0, 1, serving].masked_fill(failed, math.inf)
    if TORCH in sheets.candidates:
        times[..., sheets.candidates.index(TORCH)] /= _OFF_THE_GRID
    return Surface(op, sheets.candidates, axes, times, guessed, measured, usual_cells)


def _as_good_as_measured(found: list[Measurement]) -> list[Problem]:
    """The grid steps from one large matrix to four. The lead often changes at two, and its times follow from theirs."""
    problems = {m.problem for m in found}
    return sorted(problems | {p.at_batch(2) for p in problems if p.batch == 1 and p.at_batch(4) in problems})


def _cell_of(problem: Problem, axes: dict[str, tuple[Any, ...]]) -> tuple[int, ...] | None:
    """None for a problem beyond the lattice."""
    cell = tuple(
        cells.place_of(values, getattr(problem, key)) if key in RANGE_KEYS else values.index(getattr(problem, key))
        for key, values in axes.items()
    )
    return cell if all(at < len(values) for at, values in zip(cell, axes.values(), strict=True)) else None


def _guess_from_squares(times: Tensor) -> None:
    """Fill the gaps off the diagonal, in place. Else no box could hold more than one size of square matrix."""
    grid = times.movedim((-6, -5), (0, 1))
    size = min(grid.shape[:2])
    squares = grid[range(size), range(size)]
    for at in range(size):
        guess = blend(squares[at], squares[at:], 0.5)
        grid[at, at:size], grid[at:size, at] = or_else(grid[at, at:size], guess), or_else(grid[at:size, at], guess)


class _Sheets:
    def __init__(self, op: Op, found: list[Measurement]) -> None:
        self.candidates = sorted({m.candidate for m in found})
        self._op, self.curves = op, curves_of(found, self.candidates)
        self._cautiously = cautiously(torch.tensor([candidate.backend in OURS for candidate in self.candidates]))
        self._by_columns = by_columns(torch.tensor([c.variant in ("streamed", "blocked") for c in self.candidates]))
        n, rows, nrhs = (max(getattr(p, key) for p in self.curves) for key in ("n", "rows", "nrhs"))
        columns = cells.COLUMNS_OF_RECTANGLES if op.rectangular else cells.up_to(cells.COLUMNS, nrhs)
        columns = cells.COLUMNS_OF_PRODUCTS if multiplies(op) else columns
        self.axes = {
            "n": cells.up_to(cells.SIZES, n),
            "rows": cells.up_to(cells.SIZES, rows) if op.rectangular else cells.ANY,
            "nrhs": columns if op.has_rhs else cells.ANY,
            "batch": cells.BATCHES,
        }
        self._empty = torch.full((*map(len, self.axes.values()), 2, len(self.candidates)), math.nan)
        self.of = functools.cache(self._sheet)

    def _sheet(self, kind: Problem) -> Tensor:
        """For the problems that differ from `kind` in their sizes alone."""
        lines: dict[tuple[int, int], dict[float, Tensor]] = defaultdict(dict)
        for p, curve in self.curves.items():
            if p._replace(n=kind.n, rows=kind.rows, nrhs=kind.nrhs) == kind:
                lines[p.rows, p.n][p.nrhs or 1] = curve
        for (rows, n), knots in lines.items():
            # A few columns add little to the factoring of a large matrix.
            if self._op.rectangular and min(rows, n) >= 8 * FEW_COLUMNS:
                knots.setdefault(FEW_COLUMNS, knots[min(knots)])
        shapes = {shape: between(knots, self.axes["nrhs"], self._by_columns) for shape, knots in lines.items()}
        usual: dict[float, Tensor] = {n: t for (rows, n), t in shapes.items() if rows == usual_rows(self._op, n)}
        if not shapes:
            return self._empty
        sizes = max(self.axes["n"], self.axes["rows"], key=len)
        diagonal = between(usual or {1: self._empty[0, 0]}, sizes, self._cautiously, _WIDEST_GAP)
        if not self._op.rectangular:
            return diagonal[:, None]
        sheet = self._empty.clone()
        tall = {shape: t for shape, t in shapes.items() if shape[0] >= shape[1]}
        self._fill(sheet, diagonal, tall)
        wide = {(max(s), min(s)): t for s, t in shapes.items() if s[0] <= usual_rows(self._op, s[1])}
        if iterates(self._op) and not self._op.never_wide:  # it takes a wide matrix as its adjoint
            wide = tall | wide
        self._fill(sheet.transpose(0, 1), diagonal, wide)
        return sheet

    def _fill(self, half: Tensor, diagonal: Tensor, shapes: Shapes) -> None:
        """The cells of tall matrices, or of wide ones. The axes of `half` begin (short side, long side).

        Shapes with one long side are interpolated first, and then each short side from its usual shape outwards.
        """
        shorts, longs = cells.SIZES[: len(half)], cells.SIZES[: half.shape[1]]
        aspect = usual_rows(self._op, 1)
        ribs = {
            side: between(
                {s: t for (long, s), t in shapes.items() if long == side},
                shorts,
                as_a_power,
                _WIDEST_GAP_OF_SHORT_SIDES,
            )
            for side in {long for long, short in shapes if long > aspect * short}
        }
        for at, short in enumerate(shorts[: len(longs)]):
            start = aspect * short.typical
            knots = {start: diagonal[at]} | {side: rib[at] for side, rib in ribs.items() if side > start}
            half[at, at:] = between(knots, longs[at:], self._cautiously)
            near = slice(at, cells.place_of(longs, start) + 1)
            half[at, near] = or_else(diagonal[at], half[at, near])
