"""Find the function's loops in its unrolled ops, so that the compiler's time does not grow with their turns.

A stretch of ops that repeats is a loop, whatever memory its turns use. What one operand of the body is in turn after
turn is a *column*, and is one of these:

- the same array, at offsets that step evenly or come from a table;
- an array that the turn has made. All turns then share the first one's.
- one that the turn before has made, which is carried over by a copy at the end of the body;
- anything else, as when a backward pass reads what the forward pass left. Those arrays are copied to one pool.
"""

from __future__ import annotations

import collections
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from .program import Array, Literal, Loop, Op, Program, Role, View, constant, copy

_SMALL_WORK = 3000  # a program that is quick to compile as it is
_LEAST_SAVING = 1000  # in work, counting each op as this much more:
_WORK_AN_OP = 10
_PERIODS_TRIED = 24


class _Stretch(NamedTuple):
    start: int
    period: int
    turns: int

    @property
    def end(self) -> int:
        return self.start + self.period * self.turns


def rolled(program: Program) -> Program:
    ops = [op for op, _ in program.ops()]
    costs = np.array([0, *[op.work + _WORK_AN_OP for op in ops]]).cumsum()
    if costs[-1] <= _SMALL_WORK:
        return program
    numbers: dict[Hashable, int] = {}
    kinds = np.array([numbers.setdefault(_kind_of(op), len(numbers)) for op in ops])
    roller = _Roller(ops)
    stretches = sorted(_stretches(kinds, costs, 0, len(ops), roller))
    return Program(program.operands, program.results, roller.items(stretches), program.checks)


def _kind_of(op: Op) -> Hashable:
    """All but its arrays, offsets and the values of its literals."""
    parts = [
        (each.array.dtype, *each[2:7]) if isinstance(each, View) else each.dtype for each in (*op.results, *op.operands)
    ]
    return op.kind, op.detail, *parts


def _stretches(kinds: np.ndarray, costs: np.ndarray, start: int, end: int, roller: _Roller) -> Iterator[_Stretch]:
    """The stretch that saves most, and then likewise on either side of it."""
    waiting = [(start, end)]
    while waiting:
        start, end = waiting.pop()
        found = []
        for period in _likely_periods(kinds[start:end]):
            repeats = np.concatenate([[0], kinds[start + period : end] == kinds[start : end - period], [0]])
            for first, last in np.flatnonzero(np.diff(repeats)).reshape(-1, 2).tolist():
                if last - first >= period:
                    stretch = _Stretch(start + first, period, (last - first) // period + 1)
                    found.append((costs[stretch.end] - costs[stretch.start + period], -period, stretch))
        ranked = (stretch for saving, _, stretch in sorted(found, reverse=True) if saving >= _LEAST_SAVING)
        if best := next(filter(None, map(roller.best_alignment, ranked)), None):
            yield best
            waiting += [(start, best.start), (best.end, end)]


def _likely_periods(kinds: np.ndarray) -> list[int]:
    """The commonest distances between equal runs of ops, of several lengths."""
    gaps: collections.Counter[int] = collections.Counter()
    runs = kinds
    for length in (1, 2, 4, 8, 16, 32, 64, 128, 256):
        if len(runs) < 2:
            break
        order = np.argsort(runs, kind="stable")
        gaps.update(np.diff(order)[np.diff(runs[order]) == 0].tolist())
        runs = np.unique(runs[:-length] * len(kinds) * 2 + runs[length:], return_inverse=True)[1]
    return [gap for gap, _ in gaps.most_common(_PERIODS_TRIED)]


class _Roller:
    def __init__(self, ops: list[Op]) -> None:
        self._ops = ops
        self._writes: dict[Array, list[int]] = collections.defaultdict(list)
        for at, op in enumerate(ops):
            for view in op.results:
                self._writes[view.array].append(at)
        self._stands_for: dict[Array, View] = {}  # after a loop: where its arrays' values are
        self._families: dict[Array, tuple[list[Array], list[Op]]] = {}  # each array of a loop: its kin, and the body
        self._pools: dict[torch.dtype, Array] = {}

    def _columns(self, stretch: _Stretch, at: int) -> Iterator[Sequence[View | Literal]]:
        ops = self._ops[stretch.start + at : stretch.end : stretch.period]
        return zip(*[(*op.results, *op.operands) for op in ops], strict=True)

    def _is_made_in(self, array: Array, stretch: _Stretch, turn: int) -> bool:
        """And written nowhere else."""
        writes, start = self._writes.get(array, [-1]), stretch.start + turn * stretch.period
        return array.role is Role.TEMPORARY and start <= writes[0] <= writes[-1] < start + stretch.period

    def best_alignment(self, stretch: _Stretch) -> _Stretch | None:
        """A turn may have to start a few ops later, so that it makes the whole of an array."""
        later = [
            _Stretch(stretch.start + shift, stretch.period, stretch.turns - 1)
            for shift in range(1, min(stretch.period, 24) + 1)
        ]
        return next((each for each in (stretch, *later) if each.turns > 1 and self._can_roll(each)), None)

    def _can_roll(self, stretch: _Stretch) -> bool:
        families: dict[Array, Sequence[Array]] = {}
        for at in range(stretch.period):
            count = len(self._ops[stretch.start + at].results)
            for column in itertools.islice(self._columns(stretch, at), count):
                arrays = [view.array for view in column]  # type: ignore[union-attr]
                if len(set(arrays)) == 1:
                    continue
                is_regular = len({(view.offset, view.array.size) for view in column}) == 1  # type: ignore[union-attr]
                is_own = all(self._is_made_in(array, stretch, turn) for turn, array in enumerate(arrays))
                if not (is_regular and is_own) or families.setdefault(arrays[0], arrays) != arrays:
                    return False
        made = {array for arrays in families.values() for array in arrays}
        for at in range(stretch.period):
            for column in self._columns(stretch, at):
                views = [view for view in column if isinstance(view, View)]
                arrays = [view.array for view in views]
                if len(set(arrays)) > 1 and any(self._is_written_in(a, stretch) for a in set(arrays) - made):
                    return False
                if made.intersection(arrays) and self._origin(views, families) is None:
                    return False
        return True

    def _is_written_in(self, array: Array, stretch: _Stretch) -> bool:
        return any(stretch.start <= at < stretch.end for at in self._writes.get(array, ()))

    @staticmethod
    def _origin(views: list[View], families: dict[Array, Sequence[Array]]) -> tuple[Array, bool] | None:
        """If the column is made by its own turn or by the one before: the first turn's array, and which of the two."""
        arrays = [view.array for view in views]
        if families.get(arrays[0]) == arrays:
            return arrays[0], False
        is_carried = [*families.get(arrays[1], ())][:-1] == arrays[1:] and len({view.offset for view in views[1:]}) == 1
        return (arrays[1], True) if is_carried and arrays[0] not in families else None

    def items(self, stretches: list[_Stretch]) -> list[Op | Loop]:
        items: list[Op | Loop] = []
        done = 0
        for stretch in [*stretches, _Stretch(len(self._ops), 0, 0)]:
            for op in self._ops[done : stretch.start]:
                items.append(op._replace(operands=tuple([self._after_loops(each) for each in op.operands])))
            if stretch.turns:
                items.append(self._loop(stretch, items))
            done = stretch.end
        return items

    def _after_loops(self, operand: View | Literal) -> View | Literal:
        if isinstance(operand, Literal) or operand.array not in self._families:
            return operand
        kin, _ = self._families[operand.array]
        return operand._replace(array=kin[0]) if operand.array is kin[-1] else self._pooled(operand, [])

    def _loop(self, stretch: _Stretch, before: list[Op | Loop]) -> Loop:
        body: list[Op] = []
        families: dict[Array, Sequence[Array]] = {}
        carried: dict[tuple[View, View], Array] = {}  # by what it takes at first, and at the end of each turn
        for array in [*self._stands_for]:
            if len(self._writes.get(array, ())) > 1 and array not in self._families:  # its copy may be out of date
                del self._stands_for[array]
        for at in range(stretch.period):
            for column in itertools.islice(self._columns(stretch, at), len(self._ops[stretch.start + at].results)):
                if len(set(arrays := [view.array for view in column])) > 1:  # type: ignore[union-attr]
                    families[arrays[0]] = arrays
        for at, op in enumerate(self._ops[stretch.start : stretch.start + stretch.period]):
            parts = [self._in_the_body(column, families, carried, before) for column in self._columns(stretch, at)]
            body.append(op._replace(results=tuple(parts[: len(op.results)]), operands=tuple(parts[len(op.results) :])))  # type: ignore[arg-type]
        for (first, later), array in carried.items():
            before.append(copy(array.whole(), self._after_loops(first)))
            body.append(copy(array.whole(), later))
        for kin in families.values():
            self._families |= dict.fromkeys(kin, ([*kin], body))
            kin[0].is_indexed |= any(array.is_indexed for array in kin)
        return Loop(stretch.turns, body)

    def _in_the_body(
        self,
        column: Sequence[View | Literal],
        families: dict[Array, Sequence[Array]],
        carried: dict[tuple[View, View], Array],
        before: list[Op | Loop],
    ) -> View | Literal:
        first = column[0]
        if isinstance(first, Literal):
            values = [each.value for each in column]  # type: ignore[union-attr]
            if len(set(map(repr, values))) == 1:
                return first
            return View(constant(values, first.dtype), 0, (), (), first.dtype, shift=1)
        views = [view for view in column if isinstance(view, View)]
        if origin := self._origin(views, families):
            if not origin[1]:
                return _stepping([view._replace(array=origin[0]) for view in views])
            key = first.flat(), views[1].flat()
            array = carried.setdefault(key, Array(Role.TEMPORARY, first.dtype, key[0].shape))
            return first._replace(array=array, offset=0)
        if len({view.array for view in views}) > 1 and all(view.array.role is Role.CONSTANT for view in views):
            return _stepping(_in_one_constant(views))
        if len({view.array for view in views}) > 1:
            return _stepping([self._pooled(view, before) for view in views])
        if first.array in self._families:
            return _stepping([self._after_loops(view) for view in views])  # type: ignore[misc]
        return _stepping(views)

    def _pooled(self, view: View, before: list[Op | Loop]) -> View:
        """The same values in the pool. A loop's arrays go there at the end of each turn, and any other goes now."""
        array = view.array
        if array not in self._stands_for:
            kin, body = self._families.get(array, ([array], None))
            pool = self._pools.setdefault(array.dtype, Array(Role.TEMPORARY, array.dtype, (0,), is_indexed=True))
            start, pitch = pool.size, array.size + array.size % 2  # a complex view of it starts at an even place
            pool.shape = (start + pitch * len(kin),)
            for turn, each in enumerate(kin):
                self._stands_for[each] = array.whole()._replace(array=pool, offset=start + turn * pitch)
            first = self._stands_for[kin[0]]
            if body is None:
                before.append(copy(first, array.whole()))
            else:
                body.append(copy(first._replace(shift=pitch), kin[0].whole()))
        place = self._stands_for[array]
        return view._replace(
            array=place.array, offset=view.offset + place.offset * array.dtype.itemsize // view.dtype.itemsize
        )


def _in_one_constant(views: list[View]) -> list[View]:
    arrays = [*dict.fromkeys(view.array for view in views)]
    starts = dict(zip(arrays, itertools.accumulate([0, *[array.size for array in arrays]]), strict=False))
    whole = Array(Role.CONSTANT, arrays[0].dtype, (sum(a.size for a in arrays),), b"".join(a.data for a in arrays))
    return [view._replace(array=whole, offset=view.offset + starts[view.array]) for view in views]


def _stepping(views: list[View]) -> View:
    """One view for a column in one array.

    No shift is negative. NVRTC 13.0 takes the constant out of an unsigned index even where what is left wraps around.
    """
    lowest = min(views, key=lambda view: view.offset)
    offsets = [view.offset - lowest.offset for view in views]
    lowest.array.is_indexed |= any(offsets)
    is_even = offsets == [turn * offsets[1] for turn in range(len(views))]
    return lowest._replace(shift=offsets[1] if is_even else constant(offsets, torch.int32))
