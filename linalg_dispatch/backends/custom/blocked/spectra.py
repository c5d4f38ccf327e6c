"""Eigenvalues and singular values of square matrices past the chip, on our own kernels and cuBLAS's products.

A matrix is reduced to a real band. Bisection finds the values, and divide and conquer the band's vectors, which the
reflectors then take back. Nothing waits for the device, and no result needs a check.

The reflectors are kept in the outputs until the vectors take their place. So the reduction, which gains most from a
large batch, needs little memory, and only the vectors go in smaller chunks.
"""

from __future__ import annotations

import torch
from torch import Tensor

from ....core import torch_private
from ....core.problem import ITEMSIZE, Gpu, Problem
from ....core.request import Plan, Request, Tensors, row_major
from ....kernels.host.teams import ceil_div
from ....kernels.large_spectral import shapes
from ....kernels.large_spectral.shapes import Shape
from ...routines import chunks
from ..steps import Schedules, Steps, widest
from . import spectral_schedules as schedules

OPS = ("eigh", "eigvalsh", "svd", "svdvals")

_MOST_MATRICES = 1024  # of a chunk: enough to fill any GPU, and few enough for cuBLAS to count their pieces
_LARGEST_IN_NARROW_BLOCKS = 512  # Wider blocks of reflectors make better products, but their triangles cost more.


def misfit(problem: Problem, gpu: Gpu) -> str | None:
    if problem.rows != problem.n:
        return "in blocks it takes only a square matrix"
    if problem.n > shapes.LARGEST:
        return f"in blocks it takes an order of up to {shapes.LARGEST}"
    needed = shapes.reduction_bytes(_shape_of(problem))
    if needed > gpu.shared_memory:
        return f"it needs {needed // 1024} KiB of shared memory, and the GPU has {gpu.shared_memory // 1024}"
    return None


def _shape_of(problem: Problem) -> Shape:
    return Shape(problem.n, problem.dtype, problem.op in ("eigh", "eigvalsh"))


def plan(request: Request, steps: Steps) -> Plan:
    problem, route = request.problem, _Route(request, steps)
    allocate = torch_private.allocator_for(steps.device)

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        outputs = tuple([allocate(*layout[:3]) for layout in request.outputs])
        values, *matrices = (outputs[1], outputs[0], outputs[2].mT) if problem.op == "svd" else outputs[:-1]
        for index in chunks.pieces(request.batch_shape, route.most_matrices):
            stacks = [matrix[index].view(-1, problem.n, problem.n) for matrix in matrices]
            route.decompose(operands[0][index], values[index].view(-1, problem.n), stacks, outputs[-1][index].view(-1))
        return outputs

    return run


class _Route:
    def __init__(self, request: Request, steps: Steps) -> None:
        problem = request.problem
        self._shape = shape = _shape_of(problem)
        self._upper = shape.hermitian and problem.option("UPLO") == "U"
        self._dtype, self._allocate = request.operands[0].dtype, torch_private.allocator_for(steps.device)
        self._run = Schedules(steps).run
        most_width = 64 if shape.n <= _LARGEST_IN_NARROW_BLOCKS else 128
        self._width = min(widest("solve_triangular", shape.dtype, steps.gpu), most_width)
        self._columns = ceil_div(shape.n, self._width) * self._width  # of the reflectors, in whole blocks
        schedules.compile_together(steps, shape, problem.op in ("eigh", "svd"), self._width)

        itemsize, room = ITEMSIZE[shape.dtype], chunks.room_for(request)
        kept = shape.sides * shape.n * itemsize + 2 * shape.padded * shape.real_bytes + 8  # taus, band and outcome
        self.most_matrices = max(1, min(room // (shape.tile_elements * itemsize + kept), _MOST_MATRICES))
        squares = shape.sides * shape.padded**2 * shape.real_bytes
        merging = squares * 3 // 2 + shape.merge_bytes
        going_back = (2 * shape.n + self._width) * self._columns * itemsize
        for_vectors = squares + shape.padded * shape.real_bytes + max(merging, going_back)
        self._most_vectors = (room - self.most_matrices * kept) // for_vectors

    def decompose(self, a: Tensor, values: Tensor, matrices: list[Tensor], info: Tensor) -> None:
        """`a` has any batch shape and strides. `matrices` has the stacks of V, or of U and V's conjugate, or none."""
        shape, count = self._shape, len(values)
        band, outcome = self._new(values.dtype, count, 2 * shape.padded).zero_(), self._new(torch.int32, count, 2)
        tiles, taus = self._new(a.dtype, count, shape.tile_elements), self._new(a.dtype, count, shape.sides * shape.n)
        batched = [each.view(*a.shape[:-2], -1) for each in (tiles, outcome)]
        self._run(schedules.load, (a, *batched), shape, self._upper, count)
        reflectors = matrices or [taus.unsqueeze(-1)]  # which is then not written
        self._run(schedules.reduce, (reflectors[0], reflectors[-1], taus, tiles, band), shape, bool(matrices))
        del tiles, batched
        for index in chunks.pieces((count,), self._most_vectors) if matrices else ():
            self._find_vectors(band[index], outcome[index], taus[index], [matrix[index] for matrix in matrices])
        self._run(schedules.find_values, (band, outcome, values, info), shape)

    def _find_vectors(self, band: Tensor, outcome: Tensor, taus: Tensor, matrices: list[Tensor]) -> None:
        shape, count = self._shape, len(band)
        vectors, values = self._conquer(band, outcome)
        v, y = (self._new(self._dtype, count, self._columns, shape.n).mT for _ in range(2))
        work = self._new(self._dtype, count, self._columns, self._width).mT
        v[..., shape.n :].zero_()
        y[..., shape.n :].zero_()
        # The band's V comes before its U.
        for side, (z, own) in enumerate(zip(matrices, reversed(vectors.unbind(1)), strict=True)):
            reflectors, tau = v[..., : shape.n], taus[:, None, side * shape.n : (side + 1) * shape.n]
            reflectors.copy_(z.conj() if side else z)
            torch.mul(reflectors, tau.conj() if side else tau, out=y[..., : shape.n])
            self._run(schedules.transform_back, (z, own, values, outcome, v, y, work), shape)

    def _conquer(self, band: Tensor, outcome: Tensor) -> Tensors:
        """The band's vectors, and the values that give their order."""
        shape, count, real = self._shape, len(band), band.dtype
        size = shape.sides * shape.padded**2
        vectors, spare, mixes = (self._new(real, count, elements) for elements in (size, size // 2, size))
        values, room = self._new(real, count, shape.padded), self._new(torch.uint8, count, shape.merge_bytes)
        self._run(schedules.conquer, (vectors, spare, mixes, band, values, room, outcome), shape)
        return vectors.view(count, shape.sides, -1), values

    def _new(self, dtype: torch.dtype, *shape: int) -> Tensor:
        tensor: Tensor = self._allocate(*row_major(shape, dtype)[:3])
        return tensor
