"""Write a program as the CUDA of program.h, which fusion/fused.cu includes.

Only numbers and names of our own making go into it. Nothing does that the user has named.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from ..kernels.host.teams import ceil_div
from .primitives import Sizes
from .program import C_TYPES, Array, Kind, Literal, Loop, Op, Program, Role, View
from .scheduling import LONGEST_UNROLLED, Schedule, Space, is_unrolled, pitch_of

_SHORT = 100  # ops. A team's loops in a longer program are not unrolled, for the compiler's sake.
_PREFIXES = {
    Role.TEMPORARY: "t",
    Role.CONSTANT: "k",
    Role.MAPPED: "x",
    Role.SHARED: "w",
    Role.RESULT: "y",
    Role.SUM: "s",
}


class Layout(NamedTuple):
    """What a kernel is compiled to know of an operand's strides. It reads them at run time."""

    order: tuple[int, ...] | None = None  # its dimensions from the slowest, with -1 for the batch; None if contiguous
    conj: bool = False
    neg: bool = False


def emit(program: Program, schedule: Schedule, layouts: Sequence[Layout]) -> str:
    return "\n".join(_Emitter(program, schedule, layouts).lines()) + "\n"


def stride_count(array: Array) -> int:
    """In the argument, an operand has one for the batch and one for each of its dimensions."""
    return 1 + len(array.shape)


class _Emitter:
    def __init__(self, program: Program, schedule: Schedule, layouts: Sequence[Layout]) -> None:
        self.program, self.schedule, self.is_alone = program, schedule, schedule.team == 1
        self.is_short = sum(1 for _ in program.ops()) <= _SHORT
        self.layouts = dict(zip(program.operands, layouts, strict=True))
        self.slots = {array: at for at, array in enumerate([*program.operands, *program.results])}
        self.tables = [
            *dict.fromkeys(v.shift for op, _ in program.ops() for v in op.views if isinstance(v.shift, Array))
        ]
        self.names = {array: f"{_PREFIXES[array.role]}{at}" for at, array in enumerate([*schedule.lives, *self.tables])}
        self.first_strides, count = {}, 0
        for array in program.operands:
            self.first_strides[array], count = count, count + stride_count(array)

    def lines(self) -> Iterator[str]:
        headers = {op.detail[0].header for op, _ in self.program.ops() if op.kind is Kind.CALL}
        yield from [f'#include "fusion/{header}.cuh"' for header in sorted(headers)]
        yield "using namespace ld::fusion;"
        yield from map(self._constant, [array for array in self.names if array.role is Role.CONSTANT])
        for name, body in (
            ("load_shared", self._load_shared()),
            ("solve_round", self._round()),
            ("finish_sums", self._sums()),
        ):
            yield from ("", f"INLINE void {name}(const Frame& frame) {{", *_indented(body), "}")

    def _in(self, space: Space, *roles: Role) -> list[Array]:
        return [
            a for a, place in self.schedule.places.items() if place.space is space and (not roles or a.role in roles)
        ]

    # Transfers.

    def _constant(self, array: Array) -> str:
        size = array.dtype.to_real().itemsize
        words = struct.unpack(f"{len(array.data) // size}{ {1: 'B', 4: 'i', 8: 'q'}[size] }", array.data)
        kind = {1: "Byte", 4: "int", 8: "Long"}[size]
        return f"static __device__ const {kind} {self.names[array]}[] = {{{', '.join(map(_integer, words))}}};"

    def _address(self, array: Array, index: str, problem: str) -> str:
        """Of the element with that place in row-major order."""
        strides = [f"frame.arguments.strides[{self.first_strides[array] + at}]" for at in range(stride_count(array))]
        terms = [f"{problem} * {strides[0]}"] * (array.role is Role.MAPPED)
        if self.layouts[array].order is None:
            terms.append(index)
        else:
            terms += [
                f"{_digit(index, array.shape, d)} * {strides[1 + d]}" for d, size in enumerate(array.shape) if size > 1
            ]
        return f"frame.tensor<{C_TYPES[array.dtype]}>({self.slots[array]}) + {' + '.join(terms) or 0}"

    def _load_shared(self) -> Iterator[str]:
        for array in self._in(Space.BLOCK):
            yield f"for (int at = threadIdx.x; at < {array.size}; at += config::THREADS) {{"
            yield f"  start_load({self._in_the_block(array)} + at, {self._address(array, 'at', '')});"
            yield "}"
        if self._in(Space.BLOCK):
            yield from ("finish_copies();", "__syncthreads();")

    def _in_the_block(self, array: Array) -> str:
        return f"reinterpret_cast<{C_TYPES[array.dtype]}*>(shared_memory() + {self.schedule.places[array].offset})"

    def _rows(self, array: Array) -> str:
        return f"frame.rows<{C_TYPES[array.dtype]}>({self.schedule.places[array].offset})"

    def _load(self, array: Array) -> Iterator[str]:
        """In the order in which the elements lie in memory."""
        if (order := self.layouts[array].order) is None:
            where = self.slots[array], self.first_strides[array], self.schedule.places[array].offset
            yield f"frame.load<{C_TYPES[array.dtype]}, {array.size}>({', '.join(map(str, where))});"
            return
        sizes = [self.schedule.seats if dim < 0 else array.shape[dim] for dim in order]
        terms = [
            f"{_digit('at', sizes, at)} * {math.prod(array.shape[dim + 1 :])}"
            for at, dim in enumerate(order)
            if dim >= 0
        ]
        index = " + ".join(terms) or "0"
        yield f"frame.for_each_element<{array.size}>([&](unsigned at) {{"
        yield f"  const unsigned place = {_digit('at', sizes, order.index(-1))}, index = {index};"
        source = self._address(array, "index", "frame.problem_at(place)")
        yield f"  start_load({self._rows(array)} + place * {pitch_of(array)} + index, {source});"
        yield "});"

    def _declaration(self, array: Array) -> Iterator[str]:
        (space, offset), name, kind = self.schedule.places[array], self.names[array], C_TYPES[array.dtype]
        if space is Space.REGISTERS:
            yield f"{kind} {name}[{max(array.size, 1)}];"
        elif space is Space.WARP:
            yield f"{kind}* const {name} = {self._rows(array)} + frame.seat * {pitch_of(array)};"
        elif space is Space.BLOCK:
            yield f"const {kind}* const {name} = {self._in_the_block(array)};"
        elif space is Space.WORKSPACE:
            yield f"const auto {name} = frame.in_workspace<{kind}, {array.size}>({offset});"
        elif space is Space.TENSOR and array.role is Role.RESULT:  # seats past the batch write what its last one does
            yield f"{kind}* const {name} = frame.tensor<{kind}>({self.slots[array]}) + frame.problem() * {array.size};"
        elif space is Space.TENSOR:
            source = self._address(array, "index", "frame.problem()")
            yield f"const auto {name} = read_by([&](int index) {{ return *({source}); }});"

    def _round(self) -> Iterator[str]:
        for array in self.schedule.lives:
            yield from self._declaration(array)
        yield "int failure = 0;"
        yield "__syncwarp();  // the last round's results have left"
        for array in self._in(Space.WARP, Role.MAPPED):
            yield from self._load(array)
        yield from ("finish_copies();", "__syncwarp();")
        for item in self.program.items:
            if isinstance(item, Loop):
                yield from ("#pragma unroll 1", f"for (int turn = 0; turn < {item.turns}; ++turn) {{")
                yield from (*_indented(line for op in item.body for line in self._op(op)), "}")
            else:
                yield from self._op(item)
        yield "__syncwarp();"
        yield from self._store()

    def _store(self) -> Iterator[str]:
        for array in filter(lambda array: array.size, self.program.results):
            (space, offset), sizes = self.schedule.places[array], f"{C_TYPES[array.dtype]}, {array.size}"
            if array.role is Role.SUM:
                whole = (
                    self._rows(array)
                    if space is Space.WARP
                    else f"reinterpret_cast<{C_TYPES[array.dtype]}*>(frame.workspace + {offset})"
                )
                pitch = pitch_of(array) if space is Space.WARP else array.size
                index = "i * 32 + place" if space is Space.WORKSPACE and self.is_alone else f"place * {pitch} + i"
                entry = f"[&](int place, int i) {{ return {whole}[{index}]; }}"
                yield f"frame.add_up<{sizes}>({self.schedule.sums[array]}, {entry});"
            elif space is Space.WARP:
                yield f"frame.store<{sizes}>({self.slots[array]}, {offset});"
        yield from ["frame.report(failure);"] * bool(self.program.checks)

    def _sums(self) -> Iterator[str]:
        sums = [(f"{C_TYPES[a.dtype]}, {a.size}", self.slots[a], offset) for a, offset in self.schedule.sums.items()]
        if sums:
            yield "__syncthreads();"
            yield from [f"add_warps<{sizes}>(frame, {offset});" for sizes, _, offset in sums]
            yield "if (!is_last_block(frame)) return;"
            yield from [f"add_blocks<{sizes}>(frame, {slot}, {offset});" for sizes, slot, offset in sums]

    # Elements.

    def _index(self, view: View, terms: Sequence[str]) -> str:
        shift = f"{self.names[view.shift]}[turn]" if isinstance(view.shift, Array) else f"turn * {view.shift}"
        return " + ".join([*[str(view.offset)] * bool(view.offset), *[shift] * bool(view.shift), *terms]) or "0"

    def _read(self, operand: View | Literal, terms: Sequence[str] = ()) -> str:
        if isinstance(operand, Literal):
            return _literal(operand)
        array, index = operand.array, self._index(operand, terms)
        name, stored = self.names[array], array.dtype
        element = f"{name}[{{}}]"
        if array.role is Role.CONSTANT:
            stored = stored.to_real()
            element = (
                f"from_bits({element})"
                if stored.is_floating_point
                else f"({element} != 0)"
                if stored == torch.bool
                else element
            )
        if operand.dtype == stored:
            value = element.format(index)
        elif stored.is_complex:
            value = f"part_at({name}, {index})"
        else:
            value = f"from_parts({element.format(f'2 * ({index})')}, {element.format(f'2 * ({index}) + 1')})"
        given = self.layouts.get(array, Layout())
        if given.conj and not operand.dtype.is_complex:  # the parts of a tensor that is lazily conjugated
            value = f"(({index}) % 2 ? -{value} : {value})"
        value = f"conj({value})" if operand.conj != (given.conj and operand.dtype.is_complex) else value
        return f"(-{value})" if operand.neg != given.neg else value

    def _write(self, view: View, terms: Sequence[str], value: str) -> str:
        name, index = self.names[view.array], self._index(view, terms)
        value = f"convert<{C_TYPES[view.dtype]}>({value})"
        value = "-" * view.neg + (f"conj({value})" if view.conj else value)
        if view.dtype == view.array.dtype:
            return f"{name}[{index}] = {value};"
        return f"{'set_parts' if view.dtype.is_complex else 'set_part'}({name}, {index}, {value});"

    # Ops.

    def _op(self, op: Op) -> Iterator[str]:
        emit = {Kind.MAP: self._map, Kind.REDUCE: self._reduce, Kind.CALL: self._call}.get(op.kind, self._indexed)
        # Rows of different arrays overlap across seats, so a thread may not reuse shared memory before the others.
        spaces = {self.schedule.places[view.array].space for view in op.results}
        yield from ["__syncwarp();"] * (self.is_alone and not spaces <= {Space.REGISTERS, Space.TENSOR})
        yield from emit(op)
        yield from ["__syncwarp();"] * (not self.is_alone)

    def _each(
        self, name: str, count: int, body: Sequence[str], shared: bool = True, unrolled: bool = True
    ) -> list[str]:
        """A loop that the team shares out, or that each thread runs whole."""
        team = self.schedule.team if shared else 1
        if team == 1:
            pragma = (
                "#pragma unroll"
                if unrolled and count <= (LONGEST_UNROLLED if self.is_alone else 16)
                else "#pragma unroll 4"
            )
            return [pragma, f"for (unsigned {name} = 0; {name} < {count}; ++{name}) {{", *_indented(body), "}"]
        if count <= team:
            return [f"if (const unsigned {name} = frame.rank; {name} < {count}) {{", *_indented(body), "}"]
        head = f"for (unsigned round = 0; round < {ceil_div(count, team)}; ++round) {{"
        exists = f"{name} < {count}" if count % team else "true"
        inside = f"  if (const unsigned {name} = round * {team} + frame.rank; {exists}) {{"
        return [f"#pragma unroll {4 if self.is_short else 1}", head, inside, *_indented(_indented(body)), "  }", "}"]

    def _map(self, op: Op) -> Iterator[str]:
        (result,) = op.results
        terms = _terms("e", result.shape, op.views)
        values = [self._read(each, terms.get(each, ()) if isinstance(each, View) else ()) for each in op.operands]
        yield from self._each("e", result.size, [self._write(result, terms[result], op.detail.format(*values))])

    def _reduce(self, op: Op) -> Iterator[str]:
        result, source = op.views
        inner = tuple([size if kept == 1 else 1 for size, kept in zip(source.shape, result.shape, strict=True)])
        outer, along = _terms("e", result.shape, op.views), _terms("k", inner, [source])[source]
        kind, count, team = C_TYPES[result.dtype], math.prod(inner), self.schedule.team
        value = self._read(source, [*outer[source], *along])
        element = f"const auto element = [&](unsigned k) {{ return convert<{kind}>({value}); }};"
        combine = f"const auto combine = []({kind} a, {kind} b) -> {kind} {{ return {op.detail.format('a', 'b')}; }};"
        write = self._write(result, outer[result], "total")
        if self.is_alone or result.size * 4 > team or count < 2 * team:
            steps = self._each("k", count - 1, ["total = combine(total, element(k + 1));"], False, is_unrolled(op))
            body = [element, combine, f"{kind} total = element(0);", *steps, write]
            yield from self._each("e", result.size, body, unrolled=is_unrolled(op))
        else:  # few results of many elements: the team takes them one after the other
            steps = [
                f"for (unsigned k = frame.rank + TEAM; k < {count}; k += TEAM) total = combine(total, element(k));"
            ]
            body = [
                element,
                combine,
                f"{kind} total = element(frame.rank);",
                *steps,
                "total = over_lanes(total, TEAM, combine);",
            ]
            yield from self._each("e", result.size, [*body, f"if (frame.rank == 0) {write}"], shared=False)

    def _indexed(self, op: Op) -> Iterator[str]:
        if op.kind is Kind.CHECK:
            (info,) = op.views
            check = f"Frame::check(failure, {op.detail}, {self._read(info, _terms('e', info.shape, [info])[info])});"
            yield from self._each("e", info.size, [check], shared=False)
            return
        flat, places, other = op.views[1:] + op.views[:1] if op.kind is Kind.TAKE else op.views
        terms, within = _terms("e", places.shape, [places, other]), [f"place * {flat.strides[0]}"]
        place = f"const int place = checked({self._read(places, terms[places])}, {flat.size});"
        if op.kind is Kind.TAKE:
            yield from self._each("e", places.size, [place, self._write(other, terms[other], self._read(flat, within))])
            return
        value = self._read(other, terms[other]) + f" + {self._read(flat, within)}" * op.detail
        loop = self._each("e", places.size, [place, self._write(flat, within, value)], shared=False)
        yield from (
            loop if self.is_alone else ["if (frame.rank == 0) {  // a place may come twice", *_indented(loop), "}"]
        )

    def _call(self, op: Op) -> Iterator[str]:
        (primitive, options), sizes, batch = op.detail, Sizes.of(op), op.results[0].shape[:-2]
        outer = _terms("e", batch, op.views)

        def terms(view: View) -> list[str]:
            pairs = zip("ij", view.shape[-2:], view.strides[-2:], strict=True)
            return [*outer[view], *[f"{index} * {stride}" for index, size, stride in pairs if size > 1 and stride]]

        readers = [
            f"[&](int i, int j) {{ return {self._read(view, terms(view))}; }}" for view in op.views[len(op.results) :]
        ]
        writers = [f"[&](int i, int j, auto x) {{ {self._write(view, terms(view), 'x')} }}" for view in op.results]
        rows, columns = _team_shape(self.schedule.team, primitive.name, sizes)
        scratch = f"frame.scratch<{self.schedule.scratch_bytes}>({self.schedule.scratch_offset})"
        arguments = ", ".join(map(str, (C_TYPES[sizes.dtype], *sizes[:3], *options)))
        call = [f"ld::fusion::{primitive.name}<{arguments}>(", f"    Team<{rows}, {columns}>{{}}, {scratch},"]
        call += [f"    {each}," for each in (*readers, *writers)]
        call[-1] = call[-1].removesuffix(",") + ");"
        if self.is_alone:
            yield from self._each("e", math.prod(batch), call, shared=False) if math.prod(batch) > 1 else call
        else:
            yield from (
                "#pragma unroll 1",
                f"for (unsigned e = 0; e < {math.prod(batch)}; ++e) {{",
                *_indented([*call, "__syncwarp();"]),
                "}",
            )


def _team_shape(size: int, name: str, sizes: Sizes) -> tuple[int, int]:
    """The one that leaves a thread least to hold and to read."""
    m, n = (sizes.m, sizes.k) if name in ("multiply", "substitute", "reflect") else (sizes.m, sizes.n)

    def cost(rows: int) -> int:
        down, across = ceil_div(m, rows), ceil_div(n, size // rows)
        return down * across + 2 * (down + across)

    rows = min([2**power for power in range(size.bit_length())][::-1], key=cost)
    return rows, size // rows


def _terms(index: str, shape: Sequence[int], views: Sequence[View]) -> dict[View, list[str]]:
    """For each view, its offset at a place in the row-major order of a shape. Dimensions merge where they can."""
    found: dict[View, list[str]] = {}
    for view in views:
        merged: list[tuple[int, int]] = []
        for size, stride in zip(shape, view.strides, strict=False):
            if size > 1 and merged and merged[-1][1] == size * stride:
                merged[-1] = merged[-1][0] * size, stride
            elif size > 1:
                merged.append((size, stride))
        sizes = [size for size, _ in merged]
        found[view] = [
            _digit(index, sizes, at) + f" * {stride}" * (stride > 1) for at, (_, stride) in enumerate(merged) if stride
        ]
        found[view] = found[view] if view.strides else []
    return found


def _digit(index: str, sizes: Sequence[int], at: int) -> str:
    below = math.prod(sizes[at + 1 :])
    return (
        index + f" / {below}" * (below > 1) + f" % {sizes[at]}" * (math.prod(sizes[:at]) > 1) if sizes[at] > 1 else "0"
    )


def _integer(value: int) -> str:
    """The least of each type has no literal."""
    return f"({value + 1} - 1)" if value in (-(2**31), -(2**63)) else str(value)


def _literal(literal: Literal) -> str:
    value, dtype = literal
    if dtype.is_complex:
        parts = [_literal(Literal(part, dtype.to_real())) for part in (complex(value).real, complex(value).imag)]
        return f"from_parts({', '.join(parts)})"
    if not dtype.is_floating_point:
        return f"static_cast<{C_TYPES[dtype]}>({_integer(int(bool(value) if dtype == torch.bool else value.real))})"
    number = torch.tensor(value.real, dtype=dtype, device="cpu")
    if math.isfinite(exact := number.item()):
        return f"({exact!r}{'f' * (dtype == torch.float32)})"
    bits = number.view(torch.int32 if dtype == torch.float32 else torch.int64).item()
    return f"from_bits({bits}{'LL' * (dtype == torch.float64)})"


def _indented(lines: Iterator[str] | Sequence[str]) -> list[str]:
    return [line if line.startswith("#") else f"  {line}" for line in lines]
