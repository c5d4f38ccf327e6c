"""The schedules for eigenvalues and singular values past the chip. kernels/large_spectral/ describes the arrays."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.problem import Problem
from ....core.request import column_major, row_major
from ....cuda import launch
from ....kernels.host import choice
from ....kernels.host.launching import Repeated, program_for_any_layout
from ....kernels.host.spec import KernelSpec
from ....kernels.host.teams import ceil_div
from ....kernels.large_spectral import shapes
from ....kernels.large_spectral.shapes import Shape
from ..schedule import Part, Step
from ..steps import Steps, blocks

# A matrix of equal entries has reflectors of nearly equal entries. In one long sum of their products all rounding
# errors would have the same sign, and cost the vectors hundreds of eps in orthogonality. So it is taken in parts.
_LEAST_ROWS_A_SUM, _MOST_SUMS = 64, 8


def compile_together(steps: Steps, shape: Shape, vectors: bool, width: int) -> None:
    """The schedules are made one after the other, and a first call would wait for the kernels of each in turn."""
    gpu, real = steps.gpu, f"float{8 * shape.real_bytes}"
    specs = [(shapes.load_tiles(shape, False, 1), shape.dtype), (shapes.band_values(shape, 1, gpu)[0], real)]
    specs.append((shapes.reduce_to_band(shape, vectors, range(1), 1, gpu), shape.dtype))
    if vectors:
        solve = Problem("solve_triangular", 1, width, width, shape.dtype, shape.n, unitriangular=True)
        substitute = choice.spec_for(solve, "", gpu)
        assert isinstance(substitute, KernelSpec), substitute
        specs += [(shapes.solve_leaves(shape), real), (shapes.merge_pieces(shape, 1), real)]
        specs += [(shapes.place_vectors(shape), shape.dtype), (substitute.reference or substitute, shape.dtype)]
    launch.load_side_by_side([program_for_any_layout(*each, gpu) for each in specs], (), steps.device, gpu)


def load(steps: Steps, a: Part, tiles: Part, outcome: Part, shape: Shape, upper: bool, count: int) -> Iterator[Step]:
    """The parts have the user's batch shape, of `count` matrices."""
    n, parts = shape.n, (a, tiles, outcome)
    if count >= steps.gpu.multiprocessors:
        yield steps.kernel(shapes.load_tiles(shape, upper, 2), parts, (n, n, 0))
    else:
        yield steps.kernel(shapes.load_tiles(shape, upper, 1), parts, (n, n, 2), shapes.MOST_BLOCKS, Repeated)


def reduce(
    steps: Steps, left: Part, right: Part, taus: Part, tiles: Part, band: Part, shape: Shape, vectors: bool
) -> Iterator[Step]:
    n, count, parts = shape.n, band.layout.shape[0], (left, right, taus, tiles, band)
    sharing, shared = shapes.shared_steps(shape, count, steps.gpu)
    for stretch, blocks_a_matrix in ((range(shared), sharing), (range(shared, n * shape.sides), 1)):
        if stretch:
            spec = shapes.reduce_to_band(shape, vectors, stretch, count, steps.gpu)
            yield steps.kernel(spec, parts, (n, n, stretch.start), blocks_a_matrix)


def conquer(
    steps: Steps,
    vectors: Part,
    spare: Part,
    mixes: Part,
    band: Part,
    values: Part,
    room: Part,
    outcome: Part,
    shape: Shape,
) -> Iterator[Step]:
    """The band's vectors. Levels write to `vectors` and to `spare`, which has half its size, in turn."""
    count, padded, half = band.layout.shape[0], shape.padded, shape.leaf

    def arrays(part: Part, columns: int) -> Part:
        return part._replace(layout=row_major((count, shape.sides * padded * columns), part.layout.dtype))

    def stack(part: Part, columns: int) -> Part:
        """What belongs to each piece."""
        return part._replace(layout=row_major((count * shape.sides * padded // half, half, columns), part.layout.dtype))

    pieces, pairs = (vectors, spare) if shape.leaves.bit_length() % 2 else (spare, vectors)
    parts = (arrays(pieces, half), band, values, outcome)
    yield steps.kernel(shapes.solve_leaves(shape), parts, (padded, shape.n, 0), shape.leaves)
    while half < padded:
        shares = shapes.merge_shares(shape, half, count, steps.gpu)
        spec, tasks = shapes.merge_pieces(shape, shares), shares * padded // (2 * half)
        merged = (arrays(pieces, half), arrays(mixes, 2 * half), band, values, room, outcome)
        yield steps.kernel(spec, merged, (padded, half, 1 if shares == 1 else shapes.PHASES), tasks, Repeated)
        yield steps.multiply(stack(pairs, 2 * half), stack(pieces, half), stack(mixes, 2 * half))
        pieces, pairs, half = pairs, pieces, 2 * half


def transform_back(
    steps: Steps, z: Part, vectors: Part, values: Part, outcome: Part, v: Part, y: Part, work: Part, shape: Shape
) -> Iterator[Step]:
    """Z becomes the product of the reflectors V and the band's vectors. Y is V times tau, and is overwritten.

    A block of reflectors is I - Y (I + U)^-1 V^H, where U is the part of V^H Y above its diagonal: Joffrain and others,
    "Accumulating Householder transformations, revisited" (2006). Written so, a tau of zero needs no case of its own.
    All blocks' triangles are found and solved with together, which leaves two products for each block.
    """
    (count, n, columns), width, dtype = v.layout.shape, work.layout.shape[1], v.layout.dtype
    yield steps.kernel(
        shapes.place_vectors(shape), (z, vectors, values, outcome), (shape.padded, n, 0), ceil_div(n, 32)
    )

    all_v, all_y = (part._replace(layout=column_major((count * columns // width, n, width), dtype)) for part in (v, y))
    triangles = work._replace(layout=column_major((count * columns // width, width, width), dtype))
    for rows in blocks(n, _LEAST_ROWS_A_SUM * ceil_div(n, _LEAST_ROWS_A_SUM * _MOST_SUMS)):
        factors = all_v.cut(rows, (0, width)).transposed().conj(), all_y.cut(rows, (0, width))
        yield (steps.add if rows[0] else steps.multiply)(triangles, *factors)
    yield steps.substitute(triangles.transposed(), all_y.transposed(), all_y.transposed(), upper=False, unit=True)

    images = work.cut((0, width), (0, n))
    for start, end in reversed(list(blocks(columns, width))):
        live = z.cut((start, n), (0, n))
        yield steps.multiply(images, v.cut((start, n), (start, end)).transposed().conj(), live)
        yield steps.subtract(live, y.cut((start, n), (start, end)), images)


def find_values(steps: Steps, band: Part, outcome: Part, values: Part, info: Part, shape: Shape) -> Iterator[Step]:
    spec, sharing = shapes.band_values(shape, band.layout.shape[0], steps.gpu)
    yield steps.kernel(spec, (band, outcome, values, info), (shape.n, shape.n, 0), sharing)
