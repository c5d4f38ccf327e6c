"""The kernels of blocked QR."""

from __future__ import annotations

import functools

from ...core.problem import ITEMSIZE, Gpu
from ..host.arguments import MATRIX, PIVOTS, SCALAR
from ..host.panels import NARROWEST, PANEL_BYTES, WIDEST, height_class
from ..host.reference import Room, matrix_bytes, with_reference
from ..host.spec import KernelSpec, source_file, team_constants
from ..host.team_choice import Work
from ..host.teams import Team, block_of, ceil_div, tile_elements
from .teams import HOUSEHOLDER

_TEAM = Team(32, 8)  # a warp holds whole columns, and may have 255 registers a thread


def panel_width(rows: int, dtype: str, gpu: Gpu) -> int | None:
    """None if the matrix is too tall: a thread also holds its rows of a reflector, and shared memory the panel."""
    column_bytes = height_class(rows) * ITEMSIZE[dtype]
    width = min(WIDEST, PANEL_BYTES // column_bytes)
    if column_bytes > 8192:
        return None
    while width >= NARROWEST and panel(rows, width, dtype, gpu).least_shared_bytes > gpu.shared_memory:
        width //= 2
    return width if width >= NARROWEST else None


@functools.lru_cache(maxsize=1024)
def panel(rows: int, width: int, dtype: str, gpu: Gpu) -> KernelSpec:
    height, itemsize = height_class(rows), ITEMSIZE[dtype]
    spec = _reflecting("qr_panel", height, width, dtype, False)._replace(views=(MATRIX, PIVOTS))
    room = Room(height * width, matrix_bytes(height, width, itemsize) + width * itemsize)
    return with_reference(spec, ("M", "TEAM_ROWS"), room, gpu)


@functools.lru_cache(maxsize=1024)
def apply(rows: int, width: int, dtype: str, adjoint: bool, gpu: Gpu) -> KernelSpec:
    height = height_class(rows)
    spec = _reflecting("qr_apply", height, width, dtype, adjoint)
    room = Room(height * _TEAM.columns, 0, _TEAM.columns, matrix_bytes(height, 1, ITEMSIZE[dtype]))
    return with_reference(spec, ("M", "N", "ADJOINT", "TEAM_ROWS"), room, gpu)


def rank_loss(n: int) -> KernelSpec:
    """It takes R, the solution of R y = 1 and `info`."""
    warps, constants = min(ceil_div(n, 4), 32), (("THREADS", 1024), ("MIN_BLOCKS", 1))
    source, views = source_file("householder/rank_loss.cu"), (MATRIX, MATRIX, SCALAR)
    return KernelSpec(source, constants, views, 32 * warps, 1, 1, 12 * warps, settings=(("N", n),))


def _reflecting(name: str, height: int, width: int, dtype: str, adjoint: bool) -> KernelSpec:
    needs = HOUSEHOLDER.needs(Work(height, width, ITEMSIZE[dtype]), _TEAM)
    block = block_of(_TEAM, tile_elements(height, width), ITEMSIZE[dtype], needs.scratch_bytes)
    constants = team_constants(_TEAM, block, needs.registers) | {"M": height, "N": width, "ADJOINT": adjoint}
    source, views = source_file(f"householder/{name}.cu"), (MATRIX, PIVOTS, MATRIX)
    return KernelSpec(source, tuple(constants.items()), views, block.threads, 1, width, block.shared_bytes)
