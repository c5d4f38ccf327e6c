"""The internal op `product`: an m x inner matrix times an inner x nrhs one, scaled, and cut to a part."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..arguments import MATRIX, View
from ..reference import Room, with_reference
from ..spec import FOLDER, KernelSpec, OpKernels, team_constants
from ..teams import Team, block_of, power_of_two, tile_elements

LARGEST_SIDE = 64  # beyond it, cuBLAS's products are faster
_LARGEST_SCALE = 2**20  # twice the scale is a constant of type int, which float32 must hold exactly

# The lowest and the highest diagonal that each part keeps.
DIAGONALS = {
    "whole": (-LARGEST_SIDE, LARGEST_SIDE),
    "lower": (-LARGEST_SIDE, 0),
    "upper": (0, LARGEST_SIDE),
    "strictly_lower": (-LARGEST_SIDE, -1),
    "strictly_upper": (1, LARGEST_SIDE),
    "hermitian": (-LARGEST_SIDE, 0),
}


def _product(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    m, inner, n, itemsize = p.rows, p.n, p.nrhs, ITEMSIZE[p.dtype]
    scale, part = p.option("scale"), p.option("part")
    if max(m, inner, n) > LARGEST_SIDE:
        return f"it multiplies matrices of up to {LARGEST_SIDE} a side"
    if not abs(scale) <= _LARGEST_SCALE or 2 * scale % 1:
        return f"it scales by multiples of one half, up to {_LARGEST_SCALE}"
    if part == "hermitian" and m != n:
        return "only a square result can be Hermitian"
    team = Team(power_of_two(m / 4), power_of_two(n * itemsize / 32))
    first, second = tile_elements(m, inner), tile_elements(inner, n)
    block = block_of(team, max(first + second, tile_elements(m, n)), itemsize, 0)
    constants = team_constants(team, block, registers=80) | {"M": m, "N": n, "INNER": inner, "SECOND_TILE": first}
    constants["LOWEST_DIAGONAL"], constants["HIGHEST_DIAGONAL"] = DIAGONALS[part]
    constants |= {"MIRRORED": part == "hermitian", "TWICE_THE_SCALE": int(2 * scale)}
    adjoints = p.option("adjoint_first"), p.option("adjoint_second")
    views = (*(View(2, transposed=adjoint, conjugated=adjoint) for adjoint in adjoints), MATRIX)
    source = FOLDER / "product/product.cu"
    spec = KernelSpec(source, tuple(constants.items()), views, block.threads, block.matrices, 1, block.shared_bytes)
    settings = ("M", "N", "INNER", "LOWEST_DIAGONAL", "HIGHEST_DIAGONAL", "MIRRORED", "TWICE_THE_SCALE")
    return with_reference(spec, settings, Room(4 * m * n), gpu)


# A team makes its whole result at once, so there are no chunks of columns for blocks to share.
KERNELS = {"product": OpKernels(_product, columns=lambda p: 1, compiled_for_nrhs=True)}
