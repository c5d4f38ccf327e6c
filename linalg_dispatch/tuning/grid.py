"""Which problems a sweep measures, the most useful first, so that it can stop anywhere.

A line is one problem at several batch sizes. Its points share inputs, compiled kernels and the accuracy check, so
lines are what a sweep pays for, and there are few sizes: the fit interpolates between them.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..core.op import OPS, Op
from ..core.problem import ITEMSIZE, SMALL_SIDE, Problem
from ..measure.work import bytes_moved, effort
from ..tables.schema import UNBOUNDED, Range, shares_as_columns
from .forms import (
    FEW_COLUMNS,
    factors_or_solves,
    iterates,
    multiplies,
    only_substitutes,
    top_batch,
    usual_problem,
    with_other_options,
)

COARSE = (8, 32, 128, 256, 1024)
FINE = (4, 16, 64, 512, 2048)
BETWEEN = (48, 96, 160)  # where the variants of our kernels differ most, and meet their limits
GIANT = (4096, 8192)
PAST_CLIFFS = (544, 1088, 2176)  # our panels and tiles halve in width just above a power of two
SIZES = frozenset((*COARSE, *FINE, *BETWEEN, 208, *GIANT, *PAST_CLIFFS))
MAX_STEP = 8  # between neighbouring batches: predictions reach no further

_FEW_MATRICES = Range(1, 4)
_MOST_COLUMNS = 2**17
_LONG_SIDES = (256, 2048, 2**14, 2**17, 2**20)
_MOST_ELEMENTS = 2**24  # of a rectangular matrix
_MOST_EFFORT = 3e12  # of one matrix, unless a filter names its size: about a tenth of a second


class Line(NamedTuple):
    problem: Problem  # at a batch of 0
    batches: tuple[int, ...]  # ascending
    traced: bool = False


class Stage(NamedTuple):
    """Lines whose kernels are compiled together."""

    title: str
    lines: list[Line]


class Filters(NamedTuple):
    ops: tuple[str, ...] = tuple(OPS)
    dtypes: tuple[str, ...] = tuple(ITEMSIZE)
    n: Range = Range()
    batch: Range = Range()

    @property
    def measured_ops(self) -> list[str]:
        return list(dict.fromkeys(OPS[op].measured_as for op in self.ops))

    def hold(self, problem: Problem) -> bool:
        """Whatever its op."""
        return problem.dtype in self.dtypes and self.n.holds(problem.n) and self.batch.holds(problem.batch)


# A form takes an op and its usual problem at some size, and gives the problems of that form, if the op has any.
Form = Callable[[Op, Problem], Iterable[Problem]]


def _usual(op: Op, usual: Problem) -> list[Problem]:
    return [usual]


def _square_rhs(op: Op, usual: Problem) -> list[Problem]:
    """From 256 on it is twice as wide, so that n columns of any n between two sizes lie among measured ones."""
    columns = max(usual.n, 8) if usual.n < 256 else min(2 * usual.n, max(usual.n, GIANT[0]))
    return [usual._replace(nrhs=columns)] if op.has_rhs and not op.rectangular else []


def _one_column(op: Op, usual: Problem) -> list[Problem]:
    return [usual] if only_substitutes(op) else []


def _few_columns(op: Op, usual: Problem) -> list[Problem]:
    counts = [8] * (usual.n >= 32) + [64] * (usual.n >= 256)
    return [usual._replace(nrhs=nrhs) for nrhs in counts] if only_substitutes(op) else []


def _more_columns(op: Op, usual: Problem) -> list[Problem]:
    """For a size at which n columns would take too long."""
    return [usual._replace(nrhs=256)] if only_substitutes(op) else []


def _many_columns(op: Op, usual: Problem) -> list[Problem]:
    return [usual._replace(nrhs=1024)] if op.has_rhs and usual.n <= 128 else []


def _most_columns(op: Op, usual: Problem) -> list[Problem]:
    return [usual._replace(nrhs=_MOST_COLUMNS)] if op.has_rhs and not op.rectangular else []


def _shared(op: Op, usual: Problem) -> list[Problem]:
    return [usual._replace(nrhs=4, shared=True)] if shares_as_columns(op) else []


def _columns_of_a_batch(op: Op, usual: Problem) -> list[Problem]:
    """A shared matrix is looked up as one with all the columns."""
    return [usual._replace(nrhs=4096)] if shares_as_columns(op) else []


def _options(op: Op, usual: Problem) -> Iterable[Problem]:
    return with_other_options(usual) if 32 <= usual.n <= 1024 else []


def _tall(op: Op, usual: Problem) -> list[Problem]:
    sides = [side for side in _LONG_SIDES if 4 * usual.n <= side <= _MOST_ELEMENTS // usual.n]
    return [usual._replace(rows=side) for side in sides] if op.rectangular else []


def _tall_with_columns(op: Op, usual: Problem) -> list[Problem]:
    return [tall._replace(nrhs=FEW_COLUMNS) for tall in _tall(op, usual) if op.has_rhs and tall.rows <= 2**17]


def _tall_with_options(op: Op, usual: Problem) -> list[Problem]:
    """An option that asks for less can have a route of its own, which the usual call says nothing of."""
    talls = [tall.at_batch(1) for tall in _tall(op, usual) if tall.rows <= 2**17]
    others = [(other, tall) for tall in talls for other in with_other_options(tall)]
    return [other.at_batch(0) for other, tall in others if bytes_moved(other) < bytes_moved(tall)]


def _wide(op: Op, usual: Problem) -> list[Problem]:
    talls = [] if op.never_wide else _tall(op, usual)
    return [tall._replace(n=tall.rows, rows=tall.n) for tall in talls if tall.rows <= 2**14]


def _slightly_tall(op: Op, usual: Problem) -> list[Problem]:
    """An iteration on the whole matrix soon loses to one on its R, and a square matrix says nothing of where."""
    return [usual._replace(rows=side) for side in (16, 64) if op.rectangular and side >= 2 * usual.n]


def _somewhat_tall(op: Op, usual: Problem) -> list[Problem]:
    """For an op that gives a longer side to a factorisation, whatever its length."""
    return [tall for tall in _tall(op, usual) if tall.rows <= 2048]


def _somewhat_wide(op: Op, usual: Problem) -> list[Problem]:
    return [wide for wide in _wide(op, usual) if wide.n <= 2048]


def _square_products(op: Op, usual: Problem) -> list[Problem]:
    return [usual._replace(nrhs=nrhs) for nrhs in (1, usual.n, SMALL_SIDE)]


def _long_products(op: Op, usual: Problem) -> list[Problem]:
    """With each of the three sizes long in turn."""
    narrow = [usual._replace(nrhs=nrhs) for nrhs in (1, usual.n)]
    long = [
        p._replace(rows=rows, n=n) for p in narrow for side in _LONG_SIDES[:3] for rows, n in ((side, p.n), (p.n, side))
    ]
    return [*long, usual._replace(nrhs=1024)]


class _Part(NamedTuple):
    """Each of the forms at each of the sizes. The size of a wide matrix is its number of rows."""

    dtypes: tuple[str, ...]
    sizes: tuple[int, ...]
    forms: tuple[Form, ...]
    batch: Range = Range()
    is_for: Callable[[Op], bool] = factors_or_solves


_F32, _F64, _COMPLEX = ("float32",), ("float64",), ("complex64", "complex128")
_BASIC = (_usual, _square_rhs)
_SHORT_SIDES = (4, 16, 64, 256, 1024)

_QUICK = {
    "float32": [_Part(_F32, COARSE, (*_BASIC, _shared))],
    "the other dtypes": [
        _Part(_F64 + _COMPLEX, COARSE[:4], (_usual,)),
        _Part(_F64 + _COMPLEX, COARSE[4:], (_usual,), Range(1, 16)),
    ],
    "iterations and products": [
        _Part(_F32, (4, *COARSE[:4]), (_usual,), is_for=iterates),
        _Part(_F64 + _COMPLEX, (4, *COARSE[:3]), (_usual,), Range(1, 4096), iterates),
        _Part(_F32 + _F64 + _COMPLEX, COARSE[:2], (_square_products,), is_for=multiplies),
    ],
}
_FULL = {
    "float32, coarsely": [_Part(_F32, COARSE, (*_BASIC, _few_columns, _many_columns, _shared, _options))],
    "float32, finely": [
        _Part(_F32, FINE, (*_BASIC, _few_columns)),
        _Part(_F32, BETWEEN, _BASIC),
        _Part(_F32, BETWEEN[2:], (_few_columns,)),
        _Part(_F32, (208,), (_usual,)),
        _Part(_F32, PAST_CLIFFS, _BASIC, _FEW_MATRICES),
        _Part(_F32, GIANT, (*_BASIC, _few_columns)),
    ],
    "float32, rectangles and very many columns": [
        _Part(_F32, _SHORT_SIDES, (_tall,)),
        _Part(_F32, _SHORT_SIDES[:3], (_tall_with_columns, _tall_with_options)),
        _Part(_F32, (4, 32, 256), (_wide,)),
        _Part(_F32, COARSE, (_most_columns,)),
    ],
    "products": [
        _Part(_F32 + _F64 + _COMPLEX, (8, 24, 32, 48), (_square_products,), is_for=multiplies),
        _Part(_F32 + _F64 + _COMPLEX, _SHORT_SIDES[:3], (_square_products, _long_products), is_for=multiplies),
    ],
    "iterations": [
        _Part(_F32, (4, 6, 8, 12, 16, 24, 32, 64, 96, 128, 160, 208, 256, 512, 1024), (_usual,), is_for=iterates),
        _Part(_F64, (4, 8, 16, 32, 64, 96, 128, 160, 256, 512), (_usual,), is_for=iterates),
        _Part(_COMPLEX, (4, 8, 16, 32, 64, 96, 128, 256), (_usual,), is_for=iterates),
        _Part(_F32, (2048,), (_usual,), _FEW_MATRICES, iterates),
        _Part(_F64, (1024,), (_usual,), _FEW_MATRICES, iterates),
        _Part(_COMPLEX, (512,), (_usual,), _FEW_MATRICES, iterates),
        _Part(_F32, _SHORT_SIDES[:4], (_somewhat_tall,), is_for=iterates),
        _Part(_F32, (4, 32), (_somewhat_wide,), is_for=iterates),
        _Part(_F64 + _COMPLEX, (4, 32), (_somewhat_tall,), is_for=iterates),
        _Part(_F32 + _F64 + _COMPLEX, (4, 8, 16, 32), (_slightly_tall,), is_for=iterates),
    ],
    "float64": [
        _Part(_F64, COARSE, (*_BASIC, _few_columns, _many_columns, _shared)),
        _Part(_F64, FINE, _BASIC),
        _Part(_F64, PAST_CLIFFS[:2], _BASIC, _FEW_MATRICES),
    ],
    "complex": [
        _Part(_COMPLEX, COARSE, (*_BASIC, _many_columns)),
        _Part(_COMPLEX, (64, 512), _BASIC),
        _Part(_COMPLEX, (2048,), (_usual,)),
        _Part(_COMPLEX, PAST_CLIFFS[:2], (_usual,), _FEW_MATRICES),
    ],
    "the other dtypes, finely": [
        _Part(_F64, _SHORT_SIDES[:4], (_tall,)),
        _Part(_F64, BETWEEN, _BASIC),
        _Part(_F64, BETWEEN[2:], (_few_columns,)),
        _Part(_COMPLEX, BETWEEN[:2], _BASIC),
    ],
    "the other dtypes, large and rectangular": [
        _Part(_F64 + _COMPLEX, (256, 1024, 2048, 4096), (_one_column, _few_columns)),
        _Part(_COMPLEX, COARSE[3:], (_shared,)),
        _Part(_F64 + _COMPLEX, (1024, 2048), (_columns_of_a_batch,), _FEW_MATRICES),
        _Part(_F64 + _COMPLEX, GIANT[:1], (_more_columns,), _FEW_MATRICES),
        _Part(_COMPLEX, (4, 32, 256), (_tall,)),
        _Part(_F64 + _COMPLEX, (4, 32), (_tall_with_options,)),
        _Part(_F64, (4, 32, 256), (_wide,)),
        _Part(_F64, COARSE[:4], (_most_columns,)),
    ],
}


def grid_stages(filters: Filters, quick: bool) -> list[Stage]:
    stages = []
    seen: set[Problem] = set()
    for title, parts in (_QUICK if quick else _FULL).items():
        lines = []
        for line in (line for part in parts for line in _lines(part, filters)):
            if line.batches and line.problem not in seen:
                seen.add(line.problem)
                lines.append(line)
        if lines:
            stages.append(Stage(title, lines))
    return stages


def traced_stages(problems: Iterable[Problem], filters: Filters) -> list[Stage]:
    """Of batches between the same two powers of two, the largest stands for all."""
    batches: dict[Problem, dict[int, int]] = defaultdict(dict)
    for p in problems:
        if p.op in filters.ops and filters.hold(p):
            key = p.as_ranked()._replace(op=OPS[p.op].measured_as, batch=0)
            octave = (p.batch - 1).bit_length()
            batches[key][octave] = max(p.batch, batches[key].get(octave, 0))
    lines = [Line(key, tuple(sorted(found.values())), traced=True) for key, found in batches.items()]
    return [Stage("traced shapes", lines[at : at + 64]) for at in range(0, len(lines), 64)]


def _lines(part: _Part, filters: Filters) -> Iterator[Line]:
    """The ends of a filter's range are measured too, in the forms that a table needs to cover them."""
    sizes = _within(part.sizes, filters.n) if _usual in part.forms and part.batch == Range() else part.sizes
    dtypes = [dtype for dtype in part.dtypes if dtype in filters.dtypes]
    names = [name for name in filters.measured_ops if part.is_for(OPS[name])]
    for dtype, n, name, form in itertools.product(dtypes, sizes, names, part.forms):
        for problem in form(OPS[name], usual_problem(OPS[name], dtype, n)):
            is_named = problem.n in (filters.n.low, filters.n.high)
            if filters.n.holds(problem.n) and (is_named or effort(problem.at_batch(1)) <= _MOST_EFFORT):
                yield Line(problem, tuple(filter(part.batch.holds, _batches(problem, filters.batch))))


def _batches(problem: Problem, wanted: Range) -> tuple[int, ...]:
    top = top_batch(problem)
    step = MAX_STEP if problem.n < 256 else 4  # looped and batched routes cross at a few large matrices
    ladder = [1]
    while top > MAX_STEP * ladder[-1] or ladder[-1] == 1 < step < top:
        ladder.append(step * ladder[-1])
    lowest = 2 if problem.shared else 1  # one matrix is shared with nothing
    return tuple(sorted({max(batch, lowest) for batch in _within([*ladder, top], wanted)}))


def _within(values: Iterable[int], wanted: Range) -> tuple[int, ...]:
    """With the range's own ends, so that the table covers all that was asked for."""
    ends = {end for end in wanted if 1 < end < UNBOUNDED or end == wanted.high == 1}
    return tuple(sorted({value for value in values if wanted.holds(value)} | ends))
