"""One kernel serves every size and layout. It is a step of other ops, and no op of its own."""

from __future__ import annotations

import enum

from ...core.problem import ITEMSIZE
from ..host.arguments import MATRIX, PIVOTS
from ..host.spec import KernelSpec, OpKernels, source_file
from ..host.teams import ceil_div


class Mode(enum.IntEnum):
    """As in copy_matrices.cu."""

    WHOLE = 0
    LOWER_TRIANGLE = 1
    SWAPPING_COLUMNS = 2
    UNSWAPPING_COLUMNS = 3


def copy(dtype: str, mode: Mode) -> KernelSpec:
    """It takes the destination, the source and the pivots. Where none are read, any tensor can hold their place."""
    tile = _tile(dtype)
    threads, shared_bytes = 4 * tile, tile * (tile + 1) * ITEMSIZE[dtype] + 8 * tile
    constants = (("TILE", tile), ("THREADS", threads), ("MIN_BLOCKS", 4))
    source, views = source_file("copying/copy_matrices.cu"), (MATRIX, MATRIX, PIVOTS)
    return KernelSpec(source, constants, views, threads, 1, 1, shared_bytes, settings=(("MODE", mode),))


def tiles(rows: int, columns: int, dtype: str) -> int:
    """The blocks share these out, as other kernels' do columns."""
    return ceil_div(rows, _tile(dtype)) * ceil_div(columns, _tile(dtype))


def _tile(dtype: str) -> int:
    """Each thread has 64 bytes or more in flight."""
    return 64 if ITEMSIZE[dtype] == 4 else 32


KERNELS: dict[str, OpKernels] = {}
