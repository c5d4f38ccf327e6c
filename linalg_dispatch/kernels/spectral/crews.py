"""The launch shapes of this family, and the shared memory of its decompositions."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Problem
from ..host.arguments import View
from ..host.spec import Constants, KernelSpec, source_file
from ..host.teams import ceil_div

PACKET_BYTES = 16
MOST_WORKERS = 256  # of a block
LONGEST_SIDE = 1024  # one thread sums a column, and its rounding error grows with the length
# Of the kernels in which a thread holds a matrix.
THREAD_CAPACITIES = {"eigh": (4, 6), "hermitian_function": (4, 6), "svd": (4,), "polar": (4,)}

_USUAL_WORKERS = 32  # a small block waits little at its barriers
_TINY_BLOCK = 64


def real_bytes(p: Problem) -> int:
    return ITEMSIZE[p.dtype] // (1 + p.is_complex)


def column_bytes(rows: int, itemsize: int) -> int:
    return (ceil_div(rows * itemsize, PACKET_BYTES) | 1) * PACKET_BYTES


def in_odd_packets(size: int) -> int:
    """An odd number of packets puts the same entry of neighbouring matrices in different banks."""
    return (ceil_div(size, PACKET_BYTES) | 1) * PACKET_BYTES


def decomposition_bytes(p: Problem, slabs: list[tuple[int, int]]) -> int:
    """As `packets` of `Eigh` and `Svd`. `slabs` has rows and columns, for one side of the matrix or for both."""
    n, itemsize, real = min(p.rows, p.n), ITEMSIZE[p.dtype], real_bytes(p)
    in_slabs = sum(column_bytes(rows, itemsize) * columns for rows, columns in slabs)
    band = ceil_div(2 * n * real, PACKET_BYTES) * PACKET_BYTES
    reducing = len(slabs) * (2 * n + 1) * itemsize + (len(slabs) - 1) * column_bytes(slabs[0][0], itemsize)
    return in_odd_packets(in_slabs + band + max(reducing, 8 * n * real))


def crew_size(p: Problem) -> int:
    """A worker for each column, or for a tall matrix one for every few rows."""
    return min(max(min(p.rows, p.n), max(p.rows, p.n) // 4), MOST_WORKERS)


def matrices_a_block(team: int) -> int:
    """Small crews share warps."""
    usual = _USUAL_WORKERS if team > 32 or 32 % team < 8 else 2 * _USUAL_WORKERS
    return max(1, usual // team)


def in_a_crew(
    name: str, constants: Constants, views: tuple[View, ...], settings: Constants, team: int, matrix_bytes: int
) -> KernelSpec:
    matrices = matrices_a_block(team)
    return KernelSpec(
        source_file(f"spectral/{name}.cu"),
        (*constants.items(), ("THREADS", MOST_WORKERS)),
        views,
        threads=32 * ceil_div(team * matrices, 32),
        matrices=matrices,
        chunk=1,
        shared_bytes=matrices * matrix_bytes,
        settings=tuple((settings | {"TEAM": team, "MATRICES": matrices, "MATRIX_BYTES": matrix_bytes}).items()),
    )


def in_a_thread(name: str, p: Problem, vectors: bool, views: tuple[View, ...], settings: Constants) -> KernelSpec | str:
    capacities = [each for each in THREAD_CAPACITIES.get(name, ()) if each >= max(p.rows, p.n)]
    if not capacities:
        return f"it has no packed kernel for {p.op} of a {p.rows} x {p.n} matrix"
    constants = (("VECTORS", vectors), ("N", capacities[0]), ("THREADS", _TINY_BLOCK), ("MIN_BLOCKS", 1))
    source = source_file(f"spectral/{name}_tiny.cu")
    return KernelSpec(source, constants, views, _TINY_BLOCK, _TINY_BLOCK, 1, 0, settings=tuple(settings.items()))
