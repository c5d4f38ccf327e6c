"""The kernels of this family, the sizes of their work arrays, and how many blocks share a matrix.

The limits were timed on an H200, from n = 256 to 2048, on single matrices and full batches.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ...core.problem import ITEMSIZE, Gpu
from ..host.arguments import MATRIX, SCALAR, VECTOR, View
from ..host.spec import Constants, KernelSpec, source_file
from ..host.teams import ceil_div, power_of_two
from ..spectral.crews import PACKET_BYTES, column_bytes

LARGEST = 2048  # band_values.cu's bound on the values rests on it, as does the range of the sums of squares
PHASES = 5  # of a merge
TILE = 32
MOST_BLOCKS = 128  # on a matrix in tiles

_MOST_BYTES_OF_SHARES = 2**16  # that each block adds up for itself
_BYTES_WORTH_A_MEETING = 2**16  # a multiprocessor sweeps that much in the time that blocks take to meet
_PERIOD = 4  # of the steps that write the tiles. Each update that is owed costs arithmetic, so 8 is slower.
_LARGEST_IN_HALF_BLOCKS, _LARGEST_IN_QUARTER_BLOCKS = 448, 192
_LEAF_BYTES = 256  # of a column: U and V of a leaf then take under 48 KiB
_MERGE_THREADS, _VALUE_THREADS, _COPY_THREADS = 128, 128, 256
_MOST_LANES = 32
_FAST_IN_DOUBLE = ((8, 0), (9, 0), (10, 0))


class Shape(NamedTuple):
    """One square matrix. If it is not Hermitian, its band is bidiagonal, and it has reflectors on two sides."""

    n: int
    dtype: str
    hermitian: bool

    @property
    def sides(self) -> int:
        return 1 if self.hermitian else 2

    @property
    def real_bytes(self) -> int:
        return ITEMSIZE[self.dtype] // (2 if self.dtype.startswith("complex") else 1)

    @property
    def length(self) -> int:
        """Of the reduction's vectors."""
        return ceil_div(self.n, TILE) * TILE

    @property
    def tile_elements(self) -> int:
        """The tiles, both handovers, the progress and the updates that are owed, as in tiles.cuh."""
        handover = (self.length // TILE + 2) * self.length + TILE
        return self.tiles_from(0) * TILE**2 + 2 * handover + TILE + 2 * (_PERIOD - 1) * self.length

    def tiles_from(self, first: int) -> int:
        """How many cover the stored matrix from row and column `first` on."""
        across = ceil_div(self.n, TILE) - first // TILE
        return across * (across + 1) // 2 if self.hermitian else across**2

    @property
    def leaves(self) -> int:
        return power_of_two(ceil_div(self.n, _LEAF_BYTES // self.real_bytes))

    @property
    def leaf(self) -> int:
        """All are equal, so that a level is one batched product, and whole packets, so that its rows are aligned."""
        packet = PACKET_BYTES // self.real_bytes
        return ceil_div(self.n, self.leaves * packet) * packet

    @property
    def padded(self) -> int:
        """The rows of the band."""
        return self.leaves * self.leaf

    @property
    def merge_bytes(self) -> int:
        """As `WideRoom`: a pole, a member, a key and an offset for each column."""
        return self.padded * (4 * self.real_bytes + 32 + 2 * self.real_bytes)


def _spec(
    name: str, constants: Constants, views: tuple[View, ...], threads: int, shared_bytes: int, **settings: int
) -> KernelSpec:
    constants = {"THREADS": threads, "MIN_BLOCKS": 1} | constants
    source = source_file(f"large_spectral/{name}.cu")
    return KernelSpec(
        source, tuple(constants.items()), views, threads, 1, 1, shared_bytes, settings=tuple(settings.items())
    )


def load_tiles(shape: Shape, upper: bool, steps: int) -> KernelSpec:
    constants, views = {"HERMITIAN": shape.hermitian, "MIN_BLOCKS": 2}, (MATRIX, VECTOR, VECTOR)
    return _spec("load_tiles", constants, views, _COPY_THREADS, 8 * 32, UPPER=upper, STEPS=steps)


def reduction_bytes(shape: Shape, period: int = 1) -> int:
    """Of shared memory."""
    return ((2 * period + 1) * shape.length + 33) * ITEMSIZE[shape.dtype] + 8 * 32 + 4


def _blocks_a_multiprocessor(shape: Shape, count: int, gpu: Gpu) -> int:
    """With several, one sweeps while another finds a reflector. With one, large matrices stay longer in the cache."""
    if shape.n <= _LARGEST_IN_QUARTER_BLOCKS and count > 2 * gpu.multiprocessors:
        return 4
    return 2 if shape.n <= _LARGEST_IN_HALF_BLOCKS else 1


def reduce_to_band(shape: Shape, vectors: bool, steps: range, count: int, gpu: Gpu) -> KernelSpec:
    """The threads take all of a multiprocessor's registers, which puts 32 to 64 KiB of loads in flight."""
    views, threads = (MATRIX, MATRIX, VECTOR, VECTOR, VECTOR), {4: 512, 8: 384, 16: 256}[ITEMSIZE[shape.dtype]]
    period = _PERIOD
    while period > 1 and reduction_bytes(shape, period) > gpu.shared_memory:
        period //= 2
    unsummed = math.isqrt(_MOST_BYTES_OF_SHARES * TILE // ITEMSIZE[shape.dtype])
    summed = range(steps.start, min(steps.stop, (shape.n - unsummed) * shape.sides))
    settings = {"VECTORS": vectors, "STEPS": len(steps), "SUMMED": len(summed), "PERIOD": period}
    constants = {"HERMITIAN": shape.hermitian, "THREADS": threads}
    own = threads // _blocks_a_multiprocessor(shape, count, gpu)
    return _spec("reduce_to_band", constants, views, own, reduction_bytes(shape, period), **settings)


def shared_steps(shape: Shape, count: int, gpu: Gpu) -> tuple[int, int]:
    """How many blocks share each of `count` matrices, and for how many steps. One block takes the rest."""
    blocks = min(_blocks_a_multiprocessor(shape, count, gpu) * gpu.multiprocessors // count, MOST_BLOCKS)
    tile_bytes = TILE**2 * ITEMSIZE[shape.dtype]
    for line in range(0, shape.n if blocks > 1 else 0, TILE):
        if shape.tiles_from(line) * tile_bytes * (1 - 1 / blocks) <= _BYTES_WORTH_A_MEETING:
            return blocks, line * shape.sides
    return 1, 0


def solve_leaves(shape: Shape) -> KernelSpec:
    leaf, real = shape.leaf, shape.real_bytes
    shared_bytes = shape.sides * column_bytes(leaf, real) * leaf + (2 + 8) * leaf * real
    constants, threads = {"SINGULAR": not shape.hermitian, "MIN_BLOCKS": 4}, _LEAF_BYTES // real
    return _spec("solve_leaves", constants, (VECTOR,) * 4, threads, shared_bytes, LEAF=leaf)


def merge_shares(shape: Shape, half: int, count: int, gpu: Gpu) -> int:
    """The blocks for a pair of pieces. Several take a launch a phase, so they come in only where the GPU has room."""
    shares, pairs = ceil_div(2 * half, _MERGE_THREADS), count * shape.padded // (2 * half)
    return shares if pairs < 8 * gpu.multiprocessors else 1


def merge_pieces(shape: Shape, shares: int) -> KernelSpec:
    constants, steps = {"SINGULAR": not shape.hermitian, "MIN_BLOCKS": 4}, PHASES if shares == 1 else 1
    return _spec("merge_pieces", constants, (VECTOR,) * 6, _MERGE_THREADS, 0, SHARES=shares, STEPS=steps)


def place_vectors(shape: Shape) -> KernelSpec:
    views, shared_bytes = (MATRIX, VECTOR, VECTOR, VECTOR), 32 * 33 * shape.real_bytes + 32 * 4
    return _spec("place_vectors", {"MIN_BLOCKS": 4}, views, _COPY_THREADS, shared_bytes, DESCENDING=not shape.hermitian)


def band_values(shape: Shape, count: int, gpu: Gpu) -> tuple[KernelSpec, int]:
    """With the blocks for a matrix. A count is a chain of divisions, so idle threads try further points."""
    is_slow = shape.real_bytes == 8 and gpu.capability not in _FAST_IN_DOUBLE  # where one warp keeps the unit busy
    spare = (32 if is_slow else 512) * gpu.multiprocessors // (count * shape.n)
    lanes = min(power_of_two(spare + 1) // 2, _MOST_LANES) or 1
    constants, views = {"SINGULAR": not shape.hermitian, "MIN_BLOCKS": 4}, (VECTOR, VECTOR, VECTOR, SCALAR)
    shared_bytes = column_bytes(2 * shape.n, shape.real_bytes)  # the compiler reads the band in whole packets
    spec = _spec("band_values", constants, views, _VALUE_THREADS, shared_bytes, LANES=lanes)
    return spec, ceil_div(shape.n * lanes, _VALUE_THREADS)
