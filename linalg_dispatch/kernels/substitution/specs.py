"""The ops that this family serves in one launch, with the factor in shared memory or streamed past."""

from __future__ import annotations

import enum

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..host.arguments import MATRIX, PIVOTS, View, rhs
from ..host.reference import Room, matrix_bytes, with_reference
from ..host.spec import Constants, KernelSpec, OpKernels, by_crowding, on_chip, source_file
from ..host.team_choice import Work
from ..host.teams import ceil_div, power_of_two
from .teams import SUBSTITUTION

_LEAST_TILES = 2  # that the streamed kernel leaves room for before it takes several columns at once


class System(enum.IntEnum):
    """As in systems.cuh."""

    LOWER = 0
    UPPER = 1
    LU = 2
    LU_TRANSPOSED = 3
    CHOLESKY = 4


def _spec(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    streamed = variant == "streamed"
    spec = _streamed(p, columns, gpu) if streamed else _in_shared_memory(p, columns, variant)
    column_bytes = matrix_bytes(p.n, 1, ITEMSIZE[p.dtype])
    staged = (p.n + min(columns, 16)) * column_bytes + 4 * p.n <= gpu.shared_memory
    entries = p.n * max(4 * columns if p.n > 16 else columns, p.n if staged else 16)
    room = Room(entries, 4 * p.n + staged * p.n * column_bytes, columns, column_bytes)
    further: Constants = {"STREAMED": streamed, "STAGED": staged}
    return with_reference(spec, ("SYSTEM", "UNIT_DIAGONAL"), room, gpu, name="substitute", further=further)


def _in_shared_memory(p: Problem, columns: int, variant: str) -> KernelSpec | None:
    # Here the team holds right-hand sides, and the matrix stays in shared memory.
    work = Work(p.n, columns, ITEMSIZE[p.dtype])
    views, constants = _system(p)
    return on_chip("substitution/substitute.cu", SUBSTITUTION, work, variant, views, constants, columns, (p.n, p.n))


def _streamed(p: Problem, columns: int, gpu: Gpu) -> KernelSpec:
    itemsize = ITEMSIZE[p.dtype]
    padded, tile_bytes = 32 * ceil_div(p.n, 32), 32 * 33 * itemsize
    room = min(2**16, gpu.shared_memory - 4 * padded - _LEAST_TILES * tile_bytes)  # for the unknowns
    chunk = min(power_of_two(columns), 32 // itemsize)
    while chunk > 1 and padded * chunk * itemsize > room:
        chunk //= 2
    threads = 512 if itemsize == 4 else 256  # a lane keeps 32 elements of a tile in registers
    views, constants = _system(p)
    constants |= {"RHS_TILE": chunk, "THREADS": threads, "MIN_BLOCKS": 2 if chunk * itemsize == 4 else 1}
    source, shared_bytes = source_file("substitution/substitute_streamed.cu"), padded * (chunk * itemsize + 4)
    return KernelSpec(source, tuple(constants.items()), views, threads, 1, chunk, shared_bytes, tile_bytes)


def _system(p: Problem) -> tuple[tuple[View, ...], Constants]:
    """Transposes and conjugates the operands until the op is one of the systems in systems.cuh."""
    sides: tuple[View, ...] = (rhs(not p.left),) * 2
    if p.op == "lu_solve":
        transposed = p.adjoint == p.left
        system = System.LU_TRANSPOSED if transposed else System.LU
        views = (MATRIX._replace(transposed=transposed, conjugated=p.adjoint), PIVOTS, *sides)
    elif p.op == "solve_triangular":
        system = System.UPPER if p.upper == p.left else System.LOWER
        views = (MATRIX._replace(transposed=not p.left), *sides)
    else:
        system = System.CHOLESKY
        views = (MATRIX._replace(transposed=p.upper, conjugated=p.upper), *sides)
    return views, {"SYSTEM": system, "UNIT_DIAGONAL": p.unitriangular}


def _preference(p: Problem, columns: int, crowded: bool) -> tuple[str, ...]:
    in_shared_memory = by_crowding(p, columns, crowded)
    return ("streamed", *in_shared_memory) if p.n > 64 and columns <= 8 else (*in_shared_memory, "streamed")


_SOLVE = OpKernels(_spec, ("packed", "spread", "streamed"), _preference, serves_smaller_orders=True)

KERNELS = {
    "lu_solve": _SOLVE,
    "cholesky_solve": _SOLVE,
    "solve_triangular": _SOLVE,
}
