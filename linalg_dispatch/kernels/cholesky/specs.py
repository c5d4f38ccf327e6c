"""The ops that this family serves in one launch."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..host.arguments import MATRIX, SCALAR
from ..host.reference import TEAM, Room, matrix_bytes, with_reference
from ..host.spec import KernelSpec, OpKernels, on_chip
from ..host.team_choice import Work
from ..substitution.teams import SUBSTITUTION
from .teams import CHOLESKY


def _cholesky(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    # The lower factor of A^T is the transpose of A's upper factor.
    view = MATRIX._replace(transposed=p.upper)
    spec = on_chip("cholesky/cholesky.cu", CHOLESKY, Work.of(p), variant, (view, view, SCALAR), {})
    return with_reference(
        spec, (), Room(p.n**2 * (1 if p.n < 32 else 2), matrix_bytes(p.n, p.n + 1, ITEMSIZE[p.dtype])), gpu
    )


def _cholesky_inverse(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    factor = MATRIX._replace(transposed=p.upper, conjugated=p.upper)
    spec = on_chip("cholesky/cholesky_inverse.cu", SUBSTITUTION, Work.of(p), variant, (factor, MATRIX), {})
    square = matrix_bytes(*Work.of(p))
    staged = 2 * square <= gpu.shared_memory
    return with_reference(spec, ("N", *TEAM), Room(2 * p.n**2, (1 + staged) * square), gpu, further={"STAGED": staged})


KERNELS = {
    "cholesky": OpKernels(_cholesky, serves_smaller_orders=True),
    "cholesky_inverse": OpKernels(_cholesky_inverse),
}
