"""Do without arrays that torch makes only because each of its ops stands alone."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from typing import Any

from .program import C_TYPES, Array, Kind, Literal, Loop, Op, Program, Role, View, copy

_SUM = "{0} + {1}"
_MOST_OPERANDS, _LONGEST_EXPRESSION = 8, 600
_LEAST_PADDING = 4  # a whole over its part


def in_place(program: Program) -> Program:
    """For a program without loops."""
    ops = [*_without_padding([op for op, _ in program.ops()])]
    return Program(program.operands, program.results, [*_without_clones(ops)], program.checks)


def _is_whole(view: View | Literal) -> bool:
    """Of a temporary, each element once and as it is stored."""
    if isinstance(view, Literal) or view.array.role is not Role.TEMPORARY:
        return False
    step = 1
    for stride, size in sorted(zip(view.strides, view.shape, strict=True)):
        if size > 1 and stride != step:
            return False
        step *= size
    return step == view.array.size and view.dtype == view.array.dtype and not (view.conj or view.neg)


def _is_a_copy(op: Op) -> bool:
    return op.kind is Kind.MAP and op.detail == "{0}"


def _without_padding(ops: list[Op]) -> Iterator[Op]:
    """Zeros, a part copied into them, and their sum with an array: that is a clone of it, and a sum over the part.

    It is the gradient of `x[t]`. In a loop, as torch spells it, its work grows with the square of the turns and no two
    turns are alike. The zeros that are no longer added could only have turned -0 into 0.
    """
    uses, at = collections.Counter(view.array for op in ops for view in op.views), 0
    while at < len(ops):
        if at + 3 <= len(ops) and uses[ops[at].views[0].array] == 3 and (found := _as_an_update(*ops[at : at + 3])):
            yield from found
            at += 3
        else:
            yield ops[at]
            at += 1


def _as_an_update(clearing: Op, filling: Op, adding: Op) -> tuple[Op, Op] | None:
    if not (_is_a_copy(clearing) and _is_a_copy(filling) and adding.kind is Kind.MAP and adding.detail == _SUM):
        return None
    (padded,), (part,), (total,), (values,) = clearing.results, filling.results, adding.results, filling.operands
    is_padded = clearing.operands == (Literal(0, padded.dtype),) and _is_whole(padded) and part.array is padded.array
    if not is_padded or padded not in adding.operands or part.size * _LEAST_PADDING > padded.size:
        return None
    other = adding.operands[adding.operands[0] == padded]
    is_apart = all(isinstance(each, Literal) or each.array is not total.array for each in (other, values))
    if not (is_apart and _is_whole(total) and total[1:] == padded[1:] and values.dtype == part.dtype):
        return None
    part = part._replace(array=total.array)
    return copy(total, other), Op(Kind.MAP, _SUM, (part,), (part, values))


def _without_clones(ops: list[Op]) -> Iterator[Op]:
    """A clone that is written again takes the place of its original, if nothing reads that any more."""
    last_use = {view.array: at for at, op in enumerate(ops) for view in op.views}
    first_use = {view.array: at for at, op in reversed([*enumerate(ops)]) for view in op.views}
    writes = collections.Counter(view.array for op in ops for view in op.results)
    renamed: dict[Array, Array] = {}

    def now(view: View) -> View:
        return view._replace(array=renamed[view.array]) if view.array in renamed else view

    for at, op in enumerate(ops):
        if _is_a_copy(op) and isinstance(original := op.operands[0], View):
            (clone,) = op.results
            is_alike = clone[1:] == original[1:] and _is_whole(clone) and _is_whole(original)
            if is_alike and first_use[clone.array] == at == last_use[original.array] and writes[clone.array] > 1:
                renamed[clone.array] = now(original).array
                renamed[clone.array].is_indexed |= clone.array.is_indexed
                continue
        operands = tuple([now(each) if isinstance(each, View) else each for each in op.operands])
        yield op._replace(results=tuple(map(now, op.results)), operands=operands)


def chained(program: Program) -> Program:
    """An elementwise op that only the next one reads becomes part of its expression, and so stays in registers."""
    uses = collections.Counter(view.array for op, _ in program.ops() for view in op.views)

    def chain(items: Sequence[Op | Loop]) -> list[Any]:
        found: list[Op | Loop] = []
        for item in items:
            latest = Loop(item.turns, chain(item.body)) if isinstance(item, Loop) else item
            while found and (both := _composed(found[-1], latest, uses)):
                found.pop()
                latest = both
            found.append(latest)
        return found

    return Program(program.operands, program.results, chain(program.items), program.checks)


def _composed(inner: Op | Loop, outer: Op | Loop, uses: collections.Counter[Array]) -> Op | None:
    if isinstance(inner, Loop) or isinstance(outer, Loop) or not inner.kind is outer.kind is Kind.MAP:
        return None
    if not (_is_whole(link := inner.results[0]) and uses[link.array] == 2 and link in outer.operands):
        return None
    at, count = outer.operands.index(link), len(inner.operands)
    is_small = count + len(outer.operands) <= _MOST_OPERANDS and len(inner.detail) <= _LONGEST_EXPRESSION
    if not is_small or any(view.array is outer.results[0].array for view in inner.views):
        return None
    names = [f"{{{k + (count - 1) * (k > at)}}}" for k in range(len(outer.operands))]
    names[at] = f"convert<{C_TYPES[link.dtype]}>({inner.detail.format(*[f'{{{at + k}}}' for k in range(count)])})"
    operands = *outer.operands[:at], *inner.operands, *outer.operands[at + 1 :]
    return outer._replace(detail=outer.detail.format(*names), operands=operands)
