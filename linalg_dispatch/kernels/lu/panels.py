"""The kernels of blocked LU."""

from __future__ import annotations

import functools

from ...core.problem import ITEMSIZE
from ..host.arguments import MATRIX, PIVOTS, SCALAR
from ..host.panels import NARROWEST, PANEL_BYTES, height_class
from ..host.spec import KernelSpec, source_file
from ..host.teams import ceil_div, mailbox_bytes

WIDEST_PANEL = 128
TALL_WIDTH = 16  # a tall panel's traffic grows with the square of its width
_PANEL_VIEWS = (MATRIX, PIVOTS, SCALAR, PIVOTS)
_HEIGHTS = (1024, 2048, 4096)  # up to each, one kernel serves
_STRIPS = 4  # to a panel. Each catches up with all those before it, on one multiprocessor.
_SWAP_THREADS, _SWAP_BYTES_A_THREAD = 256, 128
_THREADS = 512  # at most, on a panel
_TALL_BYTES_A_THREAD = 32  # of a column, in flight at once


def is_tall(rows: int, dtype: str) -> bool:
    """Whether the narrowest strip is too much for the registers, so that panels stay in global memory."""
    return height_class(rows) * NARROWEST * ITEMSIZE[dtype] > PANEL_BYTES


def panel_width(rows: int, dtype: str) -> int:
    return min(WIDEST_PANEL, _STRIPS * _strip_width(rows, dtype))


def panel(matrix_rows: int, panel_rows: int, dtype: str, pivoting: bool) -> KernelSpec:
    """One compiled kernel serves all the panels of a matrix, with fewer threads as they shrink."""
    if is_tall(matrix_rows, dtype):
        return _tall_panel(panel_rows, ITEMSIZE[dtype], pivoting)
    return _panel(matrix_rows, panel_rows, dtype, pivoting)._replace(relatives=_for_every_height(dtype, pivoting))


@functools.cache
def _for_every_height(dtype: str, pivoting: bool) -> tuple[KernelSpec, ...]:
    return tuple(_panel(rows, rows, dtype, pivoting) for rows in _HEIGHTS if not is_tall(rows, dtype))


def _panel(matrix_rows: int, panel_rows: int, dtype: str, pivoting: bool) -> KernelSpec:
    rows_a_thread, strip, itemsize = _rows_a_thread(matrix_rows), _strip_width(matrix_rows, dtype), ITEMSIZE[dtype]
    shared_bytes = (strip + WIDEST_PANEL) * mailbox_bytes(strip, itemsize) + _THREADS // 32 * 16 + 8 * WIDEST_PANEL
    constants = {"ROWS_A_THREAD": rows_a_thread, "STRIP": strip, "WIDTH": WIDEST_PANEL, "PIVOTING": pivoting}
    constants |= {"SHARED_BYTES": shared_bytes, "THREADS": _THREADS, "MIN_BLOCKS": 1}
    threads = 32 * ceil_div(panel_rows, 32 * rows_a_thread)
    return KernelSpec(
        source_file("lu/lu_panel.cu"), tuple(constants.items()), _PANEL_VIEWS, threads, 1, 1, shared_bytes
    )


def swaps(rows: int, panels: int, dtype: str) -> KernelSpec:
    column_bytes, threads = rows * ITEMSIZE[dtype], min(_SWAP_THREADS, 32 * ceil_div(rows, 32))
    chunk = max(1, threads * _SWAP_BYTES_A_THREAD // column_bytes)
    constants, settings = (("THREADS", _SWAP_THREADS), ("MIN_BLOCKS", 4)), (("PANELS", panels), ("CHUNK", chunk))
    source, shared_bytes = source_file("lu/lu_swap_rows.cu"), chunk * column_bytes + 4 * rows
    return KernelSpec(source, constants, (MATRIX, MATRIX), threads, 1, chunk, shared_bytes, settings=settings)


def row_block() -> KernelSpec:
    threads, columns_a_warp = 256, 4
    constants = {"WIDTH": TALL_WIDTH, "RHS_TILE": columns_a_warp, "THREADS": threads, "MIN_BLOCKS": 2}
    chunk = threads // 32 * columns_a_warp
    return KernelSpec(
        source_file("lu/lu_row_block.cu"), tuple(constants.items()), (MATRIX, PIVOTS), threads, 1, chunk, 0
    )


def determinant(logarithm: bool) -> KernelSpec:
    constants = (("LOGARITHM", logarithm), ("THREADS", 32), ("MIN_BLOCKS", 1))
    views = (MATRIX, PIVOTS, *(SCALAR,) * (2 + logarithm))
    return KernelSpec(source_file("lu/lu_determinant.cu"), constants, views, 32, 1, 1, 0)


def _rows_a_thread(rows: int) -> int:
    return max(2, height_class(rows) // _THREADS)


def _strip_width(rows: int, dtype: str) -> int:
    return PANEL_BYTES // (_THREADS * _rows_a_thread(rows) * ITEMSIZE[dtype])


def _tall_panel(rows: int, itemsize: int, pivoting: bool) -> KernelSpec:
    rows_a_thread = max(3, _TALL_BYTES_A_THREAD // itemsize)
    # Each round over the rows waits for memory, so take the fewest rounds, and then no more threads than they need.
    rounds = ceil_div(rows, _THREADS * rows_a_thread)
    threads = 32 * ceil_div(rows, 32 * rows_a_thread * rounds)
    shared_bytes = TALL_WIDTH * (itemsize + 4) + _THREADS // 32 * 16
    constants = {"ROWS_A_THREAD": rows_a_thread, "WIDTH": TALL_WIDTH, "PIVOTING": pivoting}
    constants |= {"SHARED_BYTES": shared_bytes, "THREADS": _THREADS, "MIN_BLOCKS": 2}
    source = source_file("lu/lu_tall_panel.cu")
    return KernelSpec(source, tuple(constants.items()), _PANEL_VIEWS, threads, 1, 1, shared_bytes)
