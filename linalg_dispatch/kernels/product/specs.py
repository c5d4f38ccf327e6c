"""A rows x n matrix times an n x nrhs one: `matmul`, and the internal `product`, which also scales and masks."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, SMALL_SIDE, Gpu, Problem, is_small_product
from ..host.arguments import MATRIX, MAX_COUNT, View
from ..host.reference import Room, matrix_bytes, with_reference
from ..host.spec import Constants, KernelSpec, OpKernels, source_file, team_constants
from ..host.teams import Team, block_of, ceil_div, power_of_two, tile_elements

_LARGEST_SCALE = 2**20  # twice the scale is a constant of type int, which float32 must hold exactly
_TILE, _PACKET_BYTES = 4, 16  # as in product_streamed.cu
_STREAMING_THREADS, _MOST_STREAMING_THREADS, _STREAMED_BYTES = 128, 256, 2**14

# The lowest and the highest diagonal that each part keeps.
DIAGONALS = {
    "whole": (-MAX_COUNT, MAX_COUNT),
    "lower": (-MAX_COUNT, 0),
    "upper": (0, MAX_COUNT),
    "strictly_lower": (-MAX_COUNT, -1),
    "strictly_upper": (1, MAX_COUNT),
    "hermitian": (-MAX_COUNT, 0),
}


def _product(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    options = dict(p.others)
    scale, part = options.get("scale", 1), options.get("part", "whole")
    if not abs(scale) <= _LARGEST_SCALE or 2 * scale % 1:
        return f"it scales by multiples of one half, up to {_LARGEST_SCALE}"
    if part == "hermitian" and p.rows != p.nrhs:
        return "only a square result can be Hermitian"
    constants = {"M": p.rows, "N": p.nrhs, "INNER": p.n, "MIRRORED": part == "hermitian"}
    constants["LOWEST_DIAGONAL"], constants["HIGHEST_DIAGONAL"] = DIAGONALS[part]
    constants["TWICE_THE_SCALE"] = int(2 * scale)
    adjoints = options.get("adjoint_first", False), options.get("adjoint_second", False)
    views = (*(View(2, transposed=adjoint, conjugated=adjoint) for adjoint in adjoints), MATRIX)
    return (_streamed if variant == "streamed" else _on_chip)(p, constants, views, gpu)


def team_for(m: int, n: int, itemsize: int) -> Team:
    return Team(power_of_two(m / 4), power_of_two(n * itemsize / 32))


def _on_chip(p: Problem, shared: Constants, views: tuple[View, ...], gpu: Gpu) -> KernelSpec | str:
    """A team makes its whole result at once, so there is one chunk."""
    m, inner, n, itemsize = p.rows, p.n, p.nrhs, ITEMSIZE[p.dtype]
    if max(m, inner, n) > SMALL_SIDE:
        return f"it multiplies matrices of up to {SMALL_SIDE} a side"
    team = team_for(m, n, itemsize)
    first, second = tile_elements(m, inner), tile_elements(inner, n)
    block = block_of(team, max(first + second, tile_elements(m, n)), itemsize, 0)
    constants = tuple((team_constants(team, block, registers=80) | shared | {"SECOND_TILE": first}).items())
    source = source_file("product/product.cu")
    spec = KernelSpec(source, constants, views, block.threads, block.matrices, SMALL_SIDE, block.shared_bytes)
    operand_bytes = sum(matrix_bytes(_TILE * ceil_div(side, _TILE), inner, itemsize) for side in (m, n))
    tiled = min(m, n) >= 16 and operand_bytes <= gpu.shared_memory
    room = Room(max(m * n, 32 * 16), operand_bytes) if tiled else Room(6 * m * n)
    return with_reference(spec, shared, room, gpu, further={"TILED": tiled})


def _streamed(p: Problem, shared: Constants, views: tuple[View, ...], gpu: Gpu) -> KernelSpec | str:
    if not is_small_product(p.rows, p.n, p.nrhs) or max(p.rows, p.n, p.nrhs) > MAX_COUNT:
        return f"only one of the three sizes may be over {SMALL_SIDE}, and it is counted in 32 bits"
    if shared["MIRRORED"]:
        return "it mirrors no triangle"
    itemsize, packet = ITEMSIZE[p.dtype], _PACKET_BYTES // ITEMSIZE[p.dtype]
    short, long = (ceil_div(side, _TILE) for side in sorted((p.rows, p.nrhs)))  # in tiles
    fitting = _STREAMED_BYTES // (_TILE * min(p.n, SMALL_SIDE) * itemsize)
    long = min(long, max(SMALL_SIDE // _TILE, min(_STREAMING_THREADS // short, fitting)))
    height, width = (_TILE * tiles for tiles in ((long, short) if p.rows >= p.nrhs else (short, long)))
    packets = min(ceil_div(p.n, packet), max(SMALL_SIDE // 4, _STREAMED_BYTES // (_PACKET_BYTES * (height + width))))
    slices = min(power_of_two(packets / 4), max(1, _STREAMING_THREADS // power_of_two(short * long)))
    threads = max(32, power_of_two(short * long * slices))
    room = max((height + width) * (packets | 1) * _PACKET_BYTES, (height | 1) * width * slices * itemsize)
    settings = shared | {"PANEL_ROWS": height, "PANEL_COLUMNS": width, "SLICES": slices, "DEPTH": packets * packet}
    constants = (("THREADS", _MOST_STREAMING_THREADS), ("MIN_BLOCKS", 4 if itemsize == 4 else 2))
    source, chunk = source_file("product/product_streamed.cu"), max(height, width)
    return KernelSpec(source, constants, views, threads, 1, chunk, room, settings=tuple(settings.items()))


_KERNELS = OpKernels(
    _product,
    variants=("packed", "streamed"),
    preference=lambda *_: ("packed", "streamed"),
    columns=lambda p: max(p.rows, p.nrhs),  # blocks share out the longer side of the result
    compiled_for_nrhs=True,
)
KERNELS = {"product": _KERNELS, "matmul": _KERNELS}
