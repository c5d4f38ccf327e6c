"""The launches that factor a request's matrices by a Householder tree, and multiply by their Q."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from torch import Tensor

from ....core.problem import Gpu, Problem
from ....core.request import Request, Tensors, column_major, row_major
from ....kernels.host.arguments import address
from ....kernels.host.launching import Launcher
from ....kernels.host.spec import KernelSpec
from ....kernels.householder.tree import Columns, Level, Tree
from ...base import Target
from ...routines.stacks import Staging, as_stack, transposed
from ..schedule import Part, Schedule, Step

_PACKED, _TAU, _GIVEN, FIRST_FREE_STACK = range(4)


class RightHandSides(NamedTuple):
    """On their way to Q^H B. Only its first n rows are kept."""

    x: Part
    given: Part | None  # B, unless X holds it
    sums: tuple[Part, Part] | None  # for the squares of the other rows: a row for each chunk, and one for the whole
    info: Part


def tree_for(problem: Problem, gpu: Gpu) -> Tree:
    return Tree.of(max(problem.rows, problem.n), min(problem.rows, problem.n), problem.dtype, gpu)


class TreeSteps:
    """A wide matrix is factored as its adjoint."""

    def __init__(self, request: Request, target: Target) -> None:
        assert target.device is not None
        assert target.gpu is not None
        self.device, self.gpu, self.staging = target.device, target.gpu, Staging(request, target.device)
        self.tree, self._is_wide = tree_for(request.problem, target.gpu), request.problem.rows < request.problem.n
        self._levels, self._distinct = list(self.tree.levels()), self.staging.distinct(request.operands[0])
        self.chunks = self._levels[-1].first_chunk + 1  # of a matrix

        count, a = self.staging.count, request.operands[0]
        self.packed = Part(_PACKED, column_major((count, self.tree.rows, self.tree.n), a.dtype))
        self.packed_layout = column_major((*self.staging.batch, self.tree.rows, self.tree.n), a.dtype)
        self._tau = Part(_TAU, row_major((count, self.chunks * self.tree.width), a.dtype))
        a = a._replace(shape=self.staging.batch + a.shape[-2:])
        given = as_stack(transposed(a)._replace(conj=a.conj != a.dtype.is_complex) if self._is_wide else a)
        self._given = given and Part(_GIVEN, given)

    def schedules(self, *stages: Iterable[Step]) -> list[Schedule]:
        return Schedule.several(stages, self.device, self.gpu)

    def stacks_for(self, a: Tensor) -> Tensors:
        """Those before FIRST_FREE_STACK. A is copied only if the kernels cannot read it."""
        packed = self.staging.allocate(*self.packed_layout[:3])
        if not self._given:
            packed.copy_(self._distinct(a).mH if self._is_wide else self._distinct(a))
        return packed, self.staging.allocate(*self._tau.layout[:3]), a

    def solves_at_the_root(self, sides: RightHandSides) -> bool:
        """Whether `factoring` leaves the solution in X, and `info`."""
        return sides.x.layout.shape[2] <= self.tree.most_carried and self.tree.n <= self.tree.width

    def factoring(self, keeps_q: bool, sides: RightHandSides | None = None) -> Iterator[Step]:
        """A right-hand side or two are carried by the kernel that factors. More have launches of their own."""
        tree = self.tree
        for level in self._levels:
            given, end = self._given if level.start == 0 else None, level.start + tree.width
            columns, parts = self._going_up(level, sides) if sides else (Columns(), ())
            if sides and columns.end_column <= tree.most_carried:
                columns = columns._replace(solves=level.head > 0 and self.solves_at_the_root(sides))
                spec = tree.factoring(level, bool(given), keeps_q or end < tree.n, columns)
                yield self._launch(spec, level, (given or self.packed, *parts, sides.info), 1)
            else:
                spec = tree.factoring(level, bool(given), keeps_q or end < tree.n or bool(sides), None)
                yield self._launch(spec, level, (given or self.packed,), 1)
                if sides:
                    yield self._launch(tree.going_up(level, columns), level, parts, columns.end_column)
            if end < tree.n:
                trailing = Columns(end, tree.n, column_source_rows=level.untouched if given else 0)
                parts = (self.packed, given or self.packed, self.packed, self.packed)
                yield self._launch(tree.going_up(level, trailing), level, parts, tree.n - end)

    def times_q(self, x: Part) -> Iterator[Step]:
        """In place, where only the first n rows of X are given, and the rest count as zeros."""
        count = x.layout.shape[2]
        for level in reversed(self._levels):
            fresh_end = count if level.start == self._levels[-1].start else 0
            from_above = self.tree.n - level.start if level.head else self.tree.width
            columns = Columns(0, count, fresh_columns_end=fresh_end, rows_from_above=from_above)
            yield self._launch(self.tree.going_down(level, columns), level, (x,), count)

    def forming_q(self, q: Part, holds_identity: bool) -> Iterator[Step]:
        """A panel leaves the identity's columns before its own alone."""
        count, width = q.layout.shape[2], self.tree.width
        for level in reversed(self._levels):
            columns = Columns(level.start, count)
            if not holds_identity:
                from_above, is_root = 0 if level.head else width, level.head > 0
                columns = columns._replace(
                    fresh_columns_end=level.start + width, rows_from_above=from_above, makes_identity=is_root
                )
            yield self._launch(self.tree.going_down(level, columns), level, (q,), count - level.start)

    def _going_up(self, level: Level, sides: RightHandSides) -> tuple[Columns, tuple[Part, ...]]:
        x, given, count = sides.x, sides.given if level.start == 0 else None, sides.x.layout.shape[2]
        columns = Columns(0, count, column_source_rows=level.untouched if given else 0)
        if sides.sums is None or level.start + self.tree.width < self.tree.n:
            return columns, (x, given or x, x, x)
        (of_chunks, whole), first = sides.sums, level.first_chunk
        below = of_chunks.cut((first - level.chunks_below, first + 1), (0, count))
        own = whole if level.head else of_chunks.cut((first, first + level.chunks), (0, count))
        kept = self.tree.n - level.start if level.head else self.tree.width
        return columns._replace(kept_rows=kept), (x, given or x, below, own)

    def _launch(self, spec: KernelSpec, level: Level, further: tuple[Part, ...], columns: int) -> Step:
        count, tree, parts = self.staging.count, self.tree, (self.packed, self._tau, *further)
        panel = (tree.rows, min(tree.width, tree.n - level.start), level.start)
        addressing = address([part.layout for part in parts], spec.views, (count,), panel, columns, any_layout=True)
        return Launcher(
            spec, tree.dtype, addressing._replace(matrices=count * level.chunks), self.device, self.gpu
        ), parts
