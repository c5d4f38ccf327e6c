"""The ops that this family serves in one launch."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..host.arguments import MATRIX, PIVOTS, SCALAR, UNUSED, View, rhs
from ..host.reference import TEAM, Room, matrix_bytes, with_reference
from ..host.spec import Constants, KernelSpec, OpKernels, on_chip, source_file
from ..host.team_choice import TeamRule, Work
from ..host.teams import ceil_div
from .teams import INVERSE, INVERSE_IN_PANELS, LU, LU_IN_PANELS, elimination_bytes

_SWEEP = ("IN_PANELS", *TEAM)
_MOST_ROWS_OF_P = 256  # that the team which factors a matrix writes. A larger P wants many blocks.
_BAND, _TILE_WIDTH = 32, 64  # of lu_unpack.cu's pieces


def _lu_factor(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    views = (MATRIX, MATRIX, PIVOTS, SCALAR)
    spec = _eliminating("lu_factor", p, variant, gpu, views, {"PIVOTING": p.pivot})
    return with_reference(spec, ("M", "N", "PIVOTING", *_SWEEP), _room(p), gpu)


def _lu(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str | None:
    if p.pivot and p.rows > _MOST_ROWS_OF_P:
        return f"one block is too slow at writing a P of over {_MOST_ROWS_OF_P} rows"
    views = (MATRIX, MATRIX if p.pivot else UNUSED, MATRIX, MATRIX)
    spec = _eliminating("lu", p, variant, gpu, views, {"PIVOTING": p.pivot})
    return with_reference(spec, ("M", "N", "PIVOTING", *_SWEEP), _room(p), gpu)


def _lu_unpack(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec:
    threads, shared_bytes = 256, matrix_bytes(_BAND, _TILE_WIDTH, ITEMSIZE[p.dtype])
    constants = (("TILE_WIDTH", _TILE_WIDTH), ("THREADS", threads), ("MIN_BLOCKS", 4))
    source, views = source_file("lu/lu_unpack.cu"), (MATRIX, PIVOTS, MATRIX if p.pivot else UNUSED, MATRIX, MATRIX)
    return KernelSpec(source, constants, views, threads, 1, 1, shared_bytes, settings=(("PIVOTING", p.pivot),))


def _pieces(p: Problem) -> int:
    """The blocks of lu_unpack.cu share these out, as other kernels' do columns."""
    return ceil_div(p.rows, _BAND) * (p.pivot + ceil_div(p.n, _TILE_WIDTH))


def _solve(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    views = (MATRIX, rhs(not p.left), rhs(not p.left), SCALAR, *(MATRIX, PIVOTS) * p.keep_factors)
    constants: Constants = {"LEFT": p.left, "KEEP_FACTORS": p.keep_factors}
    spec = _eliminating("solve", p, variant, gpu, views, constants, columns)
    return with_reference(spec, ("N", "LEFT", *_SWEEP), _room(p, columns), gpu, compiled=["KEEP_FACTORS"])


def _inv(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    spec = _eliminating("inv", p, variant, gpu, (MATRIX, MATRIX, SCALAR), {})
    return with_reference(spec, ["N"], _room(p), gpu)


def _det(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    logarithm = p.op == "slogdet"
    views = (MATRIX, *(SCALAR,) * (1 + logarithm), *(MATRIX, PIVOTS) * p.keep_factors)
    constants: Constants = {"LOGARITHM": logarithm, "KEEP_FACTORS": p.keep_factors}
    spec = _eliminating("det", p, variant, gpu, views, constants)
    return with_reference(spec, ("N", *_SWEEP), _room(p), gpu, compiled=constants)


def _eliminating(
    name: str, p: Problem, variant: str, gpu: Gpu, views: tuple[View, ...], constants: Constants, columns: int = 0
) -> KernelSpec | None:
    """In panels where they pay and fit, and else in single steps."""

    def spec_for(rule: TeamRule, in_panels: bool) -> KernelSpec | None:
        return on_chip(f"lu/{name}.cu", rule, Work.of(p), variant, views, constants | {"IN_PANELS": in_panels}, columns)

    in_steps, in_panels = (INVERSE, INVERSE_IN_PANELS) if name == "inv" else (LU, LU_IN_PANELS)
    spec = spec_for(in_panels, True) if variant == "packed" and _gains_from_panels(p, columns) else None
    return spec if spec and spec.shared_bytes <= gpu.shared_memory else spec_for(in_steps, False)


def _gains_from_panels(p: Problem, columns: int) -> bool:
    """As timed on an H100. Panels take whole warps of rows, and pay to collect the factors, unless none are wanted."""
    is_determinant = p.op in ("det", "slogdet") and not p.keep_factors
    if p.rows != p.n or not 28 < p.n <= 128 or columns > 8:  # many right-hand sides want a wider team
        return False
    if p.n <= 32:
        return is_determinant or p.op == "inv" or p.dtype != "float32"
    return p.dtype in ("float32", "float64") and (is_determinant or 48 < p.n <= 64 or p.n > 112)


def _room(p: Problem, columns: int = 0) -> Room:
    m, n, itemsize = Work.of(p)
    fixed_bytes = matrix_bytes(m, n, itemsize) + elimination_bytes(m, n, itemsize)
    return Room(m * max(n, columns), fixed_bytes, columns, matrix_bytes(n, 1, itemsize))


KERNELS = {
    "lu_factor": OpKernels(_lu_factor),
    "lu": OpKernels(_lu),
    "lu_unpack": OpKernels(_lu_unpack, columns=_pieces),
    "solve": OpKernels(_solve),
    "inv": OpKernels(_inv),
    "det": OpKernels(_det),
    "slogdet": OpKernels(_det),
}
