"""The kernels of blocked LU."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Gpu
from ..arguments import MATRIX, PIVOTS, SCALAR
from ..panels import NARROWEST, PANEL_BYTES, WIDEST, height_class
from ..reference import Room, with_reference
from ..spec import FOLDER, KernelSpec
from ..teams import ceil_div, mailbox_bytes
from .teams import elimination_bytes

_PANEL_VIEWS = (MATRIX, PIVOTS, SCALAR, PIVOTS)
_TALL_WIDTH = 16  # a tall panel's traffic grows with the square of its width
_TALL_THREADS = 512
_TALL_BYTES_A_THREAD = 32  # of a column, in flight at once


def panel_width(rows: int, dtype: str) -> int:
    """Of the panels of a matrix."""
    return width_in_registers(rows, dtype) or _TALL_WIDTH


def panel(matrix_rows: int, panel_rows: int, dtype: str, pivoting: bool, gpu: Gpu) -> KernelSpec:
    """One compiled kernel serves all the panels of a matrix, with fewer threads as they shrink."""
    itemsize, height, width = ITEMSIZE[dtype], height_class(matrix_rows), width_in_registers(matrix_rows, dtype)
    if width is None:
        return _tall_panel(panel_rows, itemsize, pivoting)
    rows_a_thread = max(2, height // 512)
    most_threads = height // rows_a_thread
    shared_bytes = 2 * most_threads // 32 * (mailbox_bytes(width, itemsize) + itemsize + 4)
    constants = {"ROWS_A_THREAD": rows_a_thread, "WIDTH": width, "PIVOTING": pivoting, "SHARED_BYTES": shared_bytes}
    constants |= {"THREADS": most_threads, "MIN_BLOCKS": 1}
    threads = 32 * ceil_div(panel_rows, 32 * rows_a_thread)
    spec = KernelSpec(FOLDER / "lu/lu_panel.cu", tuple(constants.items()), _PANEL_VIEWS, threads, 1, 1, shared_bytes)
    room = Room(panel_rows * width, elimination_bytes(panel_rows, width, itemsize))
    return with_reference(spec, ("WIDTH", "PIVOTING"), room, gpu)


def row_block(width: int) -> KernelSpec:
    threads, columns_a_warp = 256, 4
    constants = {"WIDTH": width, "RHS_TILE": columns_a_warp, "THREADS": threads, "MIN_BLOCKS": 2}
    chunk = threads // 32 * columns_a_warp
    return KernelSpec(FOLDER / "lu/lu_row_block.cu", tuple(constants.items()), (MATRIX, PIVOTS), threads, 1, chunk, 0)


def determinant(logarithm: bool) -> KernelSpec:
    constants = (("LOGARITHM", logarithm), ("THREADS", 32), ("MIN_BLOCKS", 1))
    views = (MATRIX, PIVOTS, *(SCALAR,) * (2 + logarithm))
    return KernelSpec(FOLDER / "lu/lu_determinant.cu", constants, views, 32, 1, 1, 0)


def width_in_registers(rows: int, dtype: str) -> int | None:
    """None if the matrix is too tall, so that its panels stay in global memory."""
    width = min(WIDEST, 256 // ITEMSIZE[dtype], PANEL_BYTES // (height_class(rows) * ITEMSIZE[dtype]))
    return width if width >= NARROWEST else None


def _tall_panel(rows: int, itemsize: int, pivoting: bool) -> KernelSpec:
    rows_a_thread = max(3, _TALL_BYTES_A_THREAD // itemsize)
    # Each round over the rows waits for memory, so take the fewest rounds, and then no more threads than they need.
    rounds = ceil_div(rows, _TALL_THREADS * rows_a_thread)
    threads = 32 * ceil_div(rows, 32 * rows_a_thread * rounds)
    shared_bytes = _TALL_WIDTH * (itemsize + 4) + _TALL_THREADS // 32 * 16
    constants = {"ROWS_A_THREAD": rows_a_thread, "WIDTH": _TALL_WIDTH, "PIVOTING": pivoting}
    constants |= {"SHARED_BYTES": shared_bytes, "THREADS": _TALL_THREADS, "MIN_BLOCKS": 2}
    source = FOLDER / "lu/lu_tall_panel.cu"
    return KernelSpec(source, tuple(constants.items()), _PANEL_VIEWS, threads, 1, 1, shared_bytes)
