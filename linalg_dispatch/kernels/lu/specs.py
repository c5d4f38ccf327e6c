"""The ops that this family serves in one launch."""

from __future__ import annotations

from ...core.problem import Gpu, Problem
from ..arguments import MATRIX, PIVOTS, SCALAR, rhs
from ..reference import TEAM, Room, matrix_bytes, with_reference
from ..spec import Constants, KernelSpec, OpKernels, on_chip
from ..team_choice import Work
from .teams import INVERSE, LU, elimination_bytes


def _lu_factor(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    views = (MATRIX, MATRIX, PIVOTS, SCALAR)
    spec = on_chip("lu/lu_factor.cu", LU, Work.of(p), variant, views, {"PIVOTING": p.pivot})
    return with_reference(spec, ("M", "N", "PIVOTING", *TEAM), _room(p), gpu)


def _solve(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    views = (MATRIX, rhs(not p.left), rhs(not p.left), SCALAR, *(MATRIX, PIVOTS) * p.keep_factors)
    constants: Constants = {"LEFT": p.left, "KEEP_FACTORS": p.keep_factors}
    spec = on_chip("lu/solve.cu", LU, Work.of(p), variant, views, constants, columns)
    return with_reference(spec, ("N", "LEFT", *TEAM), _room(p, columns), gpu, compiled=["KEEP_FACTORS"])


def _inv(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    spec = on_chip("lu/inv.cu", INVERSE, Work.of(p), variant, (MATRIX, MATRIX, SCALAR), {})
    return with_reference(spec, ["N"], _room(p), gpu)


def _det(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    logarithm = p.op == "slogdet"
    views = (MATRIX, *(SCALAR,) * (1 + logarithm), *(MATRIX, PIVOTS) * p.keep_factors)
    constants: Constants = {"LOGARITHM": logarithm, "KEEP_FACTORS": p.keep_factors}
    spec = on_chip("lu/det.cu", LU, Work.of(p), variant, views, constants)
    return with_reference(spec, ("N", *TEAM), _room(p), gpu, compiled=constants)


def _room(p: Problem, columns: int = 0) -> Room:
    m, n, itemsize = Work.of(p)
    fixed_bytes = matrix_bytes(m, n, itemsize) + elimination_bytes(m, n, itemsize)
    return Room(m * max(n, columns), fixed_bytes, columns, matrix_bytes(n, 1, itemsize))


KERNELS = {
    "lu_factor": OpKernels(_lu_factor),
    "solve": OpKernels(_solve),
    "inv": OpKernels(_inv),
    "det": OpKernels(_det),
    "slogdet": OpKernels(_det),
}
