"""The ops that this family serves. Sizes, layouts, options and the team are settings: an op has one kernel a dtype."""

from __future__ import annotations

import struct
from typing import NamedTuple

from ...core.problem import ITEMSIZE, Gpu, Problem
from ...core.request import DTYPES
from ...core.tolerances import with_defaults
from ..arguments import MATRIX, SCALAR, View
from ..spec import FOLDER, Constants, KernelSpec, OpKernels
from ..teams import ceil_div, power_of_two

_WHOLE, _LOWER, _UPPER = range(3)  # `Stored` in transfer.cuh
_VALUES = View(1)
_PACKET_BYTES = 16
_CHASERS, _MOST_WORKERS = 32, 256
_BLOCKS_A_MULTIPROCESSOR = 3  # so that one block's reduction overlaps another's iteration
_LONGEST_SIDE = 1024  # one thread sums a column, and its rounding error grows with the length


class _Needs(NamedTuple):
    """Of one matrix."""

    shared_bytes: int
    dividing_bytes: int
    columns: int  # each is a worker's task in the reduction
    packets: int  # of rows; each is a task in the iteration


def _packets(rows: int, itemsize: int) -> int:
    return ceil_div(rows * itemsize, _PACKET_BYTES)


def _needs(p: Problem, slabs: list[tuple[int, int]], vectors: bool) -> _Needs:
    """What `Crew` hands out. `slabs` has rows and columns, for one side of the matrix or for both."""
    n, itemsize = min(p.rows, p.n), ITEMSIZE[p.dtype]
    real = itemsize // 2 if p.is_complex else itemsize
    packets = [_packets(rows, itemsize) for rows, _ in slabs]
    in_slabs = sum((each | 1) * (columns + 1) | 1 for each, (_, columns) in zip(packets, slabs, strict=True))
    a_side = n * itemsize + vectors * 2 * n * 2 * real  # the reflectors' factors, and two logs of rotations
    band, scratch, spans_and_order = (n + 1) * 2 * real, n * real, 16 + 4 * n
    total = in_slabs * _PACKET_BYTES + len(slabs) * a_side + band + scratch + spans_and_order
    return _Needs(total, total - len(slabs) * vectors * 4 * n * real + 8 * n * real, n, sum(packets))


def team_and_matrices(needs: _Needs, variant: str, gpu: Gpu) -> tuple[int, int]:
    """A spread team has a worker for each task. A packed one has fewer, and its block more matrices for the chasers."""
    if variant == "spread":
        team = min(max(needs.columns, needs.packets // 2), _MOST_WORKERS)
        return team, max(1, min(64 // team, gpu.shared_memory // _BLOCKS_A_MULTIPROCESSOR // needs.shared_bytes))
    tasks = max(needs.columns / 2, needs.packets)
    team = min(power_of_two(tasks), _MOST_WORKERS)
    workers = max(team, 32) if variant == "spread" else _MOST_WORKERS
    fitting = gpu.shared_memory // _BLOCKS_A_MULTIPROCESSOR // needs.shared_bytes
    return team, max(1, min(workers // team, fitting, _CHASERS))


def _spec(
    name: str, outputs: tuple[View, ...], needs: _Needs, vectors: bool, settings: Constants, variant: str, gpu: Gpu
) -> KernelSpec:
    divides = variant == "spread"
    if divides:
        needs = needs._replace(shared_bytes=needs.dividing_bytes)
    chasers = 0 if divides else _CHASERS
    team, matrices = team_and_matrices(needs, variant, gpu)
    constants = {"VECTORS": vectors, "DIVIDES": divides, "THREADS": chasers + _MOST_WORKERS}
    constants["MIN_BLOCKS"] = _BLOCKS_A_MULTIPROCESSOR
    return KernelSpec(
        FOLDER / f"spectral/{name}.cu",
        tuple(constants.items()),
        (MATRIX, *outputs, SCALAR),
        threads=chasers + 32 * ceil_div(team * matrices, 32),
        matrices=matrices,
        chunk=1,
        shared_bytes=matrices * needs.shared_bytes,
        settings=tuple((settings | {"TEAM": team, "MATRICES": matrices}).items()),
    )


def _eigh(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec:
    vectors, settings = p.op == "eigh", {"STORED": _UPPER if p.option("UPLO") == "U" else _LOWER}
    outputs = (_VALUES, MATRIX) if vectors else (_VALUES,)
    return _spec("eigh", outputs, _needs(p, [(p.n, p.n + 1)], vectors), vectors, settings, variant, gpu)


def _by_singular_values(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    n, m = sorted((p.rows, p.n))
    if m > _LONGEST_SIDE:
        return f"its kernel takes a side of up to {_LONGEST_SIDE}"
    vectors, full = p.op != "svdvals", p.op == "svd" and p.option("full_matrices")
    needs = _needs(p, [(m, m if full else n), (n, n if vectors else 1)], vectors)
    if p.op == "pinv":
        tolerances = with_defaults(p.option("atol"), p.option("rtol"), DTYPES[p.dtype], m)
        words = struct.unpack("<4i", struct.pack("<2d", *tolerances))
        settings = dict(zip(("ATOL_LOW", "ATOL_HIGH", "RTOL_LOW", "RTOL_HIGH"), words, strict=True))
        settings["STORED"] = _LOWER if p.option("hermitian") else _WHOLE
        return _spec("pinv", (MATRIX,), needs, vectors, settings, variant, gpu)
    outputs = (MATRIX, _VALUES, MATRIX) if vectors else (_VALUES,)
    return _spec("svd", outputs, needs, vectors, {"STORED": _WHOLE, "FULL": full}, variant, gpu)


KERNELS = {
    **dict.fromkeys(("eigh", "eigvalsh"), OpKernels(_eigh)),
    **dict.fromkeys(("svd", "svdvals", "pinv"), OpKernels(_by_singular_values)),
}
