"""The routines on our own kernels, for matrices too large for one: a panel at a time, with cuBLAS's products."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from ....core.problem import Gpu, Problem
from ....core.request import Plan, Request
from ....kernels.copying.specs import Mode
from ....kernels.host import choice
from ....kernels.host.arguments import MAX_COUNT
from ....kernels.householder import panels as qr_panels
from ....kernels.lu import panels as lu_panels
from ...base import Target
from ...routines import plans
from ...routines.interface import Routines, set_identity
from ...routines.stacks import MAX_ELEMENTS, by_rows, conjugated
from ..steps import Schedules, Steps
from . import lu_schedules, schedules, spectra

_SMALLEST = 32
_MOST_TALL_STEPS = 1024
_ON_LU = ("lu_factor", "solve", "inv", "det", "slogdet")
_SOLVES = ("lu_solve", "cholesky_solve", "solve_triangular")
# The streamed kernel solves in one launch. Products take two a block, which pay from this size of right-hand side.
_COLUMNS_FOR_PRODUCTS, _BYTES_FOR_PRODUCTS = 32, 2**23
_ENTRIES_FOR_OUR_COPY = 2**22  # for fewer, torch's slower kernel makes up for it on the host


def declines(problem: Problem, gpu: Gpu) -> str | None:
    """For an op in `OPS`."""
    if max(problem.rows, problem.n) <= _SMALLEST:
        return f"up to {_SMALLEST} rows and columns, one kernel is faster"
    return OPS[problem.op](problem, gpu)


def only_if_pinned(problem: Problem) -> str | None:
    """Panels in global memory are for tall matrices. A large square one has work for the whole GPU in every step."""
    is_long = problem.op in _ON_LU and min(problem.rows, problem.n) > _MOST_TALL_STEPS
    if is_long and lu_panels.is_tall(problem.rows, problem.dtype):
        return f"one block would take over {_MOST_TALL_STEPS} steps through panels in global memory"
    return None


def _lu_misfit(problem: Problem, gpu: Gpu) -> str | None:
    return "it counts rows and columns in 32 bits" if max(problem.rows, problem.n) > MAX_COUNT else None


def _substitution_misfit(problem: Problem, gpu: Gpu) -> str | None:
    """The streamed kernel takes any number of columns if it takes one, and serves where no other does."""
    order = min(problem.rows, problem.n)
    solve = Problem(op="solve_triangular", batch=1, n=order, rows=order, dtype=problem.dtype, nrhs=1)
    spec = choice.spec_for(solve, "streamed", gpu)
    return spec if isinstance(spec, str) else None


def _products_misfit(problem: Problem, gpu: Gpu) -> str | None:
    """Their kernels fit any GPU, in blocks that are narrow enough."""
    return "cuBLAS counts a matrix's entries in 32 bits" if problem.n * _columns(problem) > MAX_ELEMENTS else None


def _solve_misfit(problem: Problem, gpu: Gpu) -> str | None:
    if problem.n <= 2 * _SMALLEST or _columns(problem) < _COLUMNS_FOR_PRODUCTS:
        return f"up to order {2 * _SMALLEST}, or below {_COLUMNS_FOR_PRODUCTS} columns, one kernel is faster"
    return _products_misfit(problem, gpu)


def _columns(problem: Problem) -> int:
    """For each distinct matrix, at most. An inverse has its own."""
    return (problem.nrhs or problem.n) * (problem.batch if problem.shared else 1)


def _cholesky_misfit(problem: Problem, gpu: Gpu) -> str | None:
    return None if problem.rows <= 4096 else _too_tall(problem)


def _qr_misfit(problem: Problem, gpu: Gpu) -> str | None:
    return None if qr_panels.panel_width(problem.rows, problem.dtype, gpu) else _too_tall(problem)


def _lstsq_misfit(problem: Problem, gpu: Gpu) -> str | None:
    """A wide matrix is factored as its adjoint."""
    return _qr_misfit(problem._replace(rows=max(problem.rows, problem.n)), gpu) or _substitution_misfit(problem, gpu)


def _too_tall(problem: Problem) -> str:
    return f"a {problem.dtype} panel of {problem.rows} rows does not fit on one multiprocessor"


# The ops that work in blocks, and why a kernel of their plan would not fit a GPU. LU's own fit any.
OPS: dict[str, Callable[[Problem, Gpu], str | None]] = {
    "lu_factor": _lu_misfit,
    **dict.fromkeys(_SOLVES, _solve_misfit),
    "solve": _substitution_misfit,
    "inv": _products_misfit,
    "det": _lu_misfit,
    "slogdet": _lu_misfit,
    "cholesky": _cholesky_misfit,
    "cholesky_inverse": _products_misfit,
    **dict.fromkeys(("qr", "geqrf", "householder_product", "ormqr"), _qr_misfit),
    "lstsq": _lstsq_misfit,
    **dict.fromkeys(spectra.OPS, spectra.misfit),
}


def plan(request: Request, target: Target) -> Plan:
    """A schedule is made on its first run, which is also when its kernels are compiled."""
    assert target.device is not None
    assert target.gpu is not None
    if request.problem.op in spectra.OPS:
        return spectra.plan(request, Steps(target.device, target.gpu, target.once))
    routines = Blocked(target.device, target.gpu, request.problem.op in _SOLVES, target.once)
    return plans.plan(request, target.device, routines)


class Blocked(Routines):
    exact = inverts_in_place = True

    def __init__(self, device: torch.device, gpu: Gpu, always_products: bool = False, once: bool = False) -> None:
        self._run, self._always_products = Schedules(Steps(device, gpu, once)).run, always_products

    def copy(self, to: Tensor, source: Tensor) -> None:
        is_large = to.numel() >= _ENTRIES_FOR_OUR_COPY and to.shape == source.shape and to.ndim > 1
        if is_large and min(to.shape[-2:]) >= _SMALLEST and by_rows(to) != by_rows(source):
            self._run(schedules.copy, (to, source), Mode.WHOLE)
        else:
            to.copy_(source)

    def copy_triangle(self, to: Tensor, source: Tensor, upper: bool) -> None:
        self._run(schedules.copy, (to.mT, source.mT) if upper else (to, source), Mode.LOWER_TRIANGLE)

    def getrf(self, a: Tensor, pivots: Tensor | None, info: Tensor) -> None:
        count, rows, n = a.shape
        swaps = info.new_empty((count, min(rows, n))) if pivots is None else pivots
        self._run(lu_schedules.getrf, (a, swaps, info, _room_for_moves(a)), pivots is not None)

    def getrs(self, lu: Tensor, pivots: Tensor, b: Tensor, transpose: bool) -> None:
        if not self._takes_products(b):
            self._run(lu_schedules.lu_solve, (lu.conj() if transpose else lu, pivots, b), transpose)
            return
        turned = lu.is_conj() and not transpose
        with conjugated(b, turned):
            self._run(lu_schedules.getrs, (lu.conj() if turned else lu, pivots, b, torch.empty_like(b)), transpose)

    def invert(self, a: Tensor, inverse: Tensor, info: Tensor) -> None:
        pivots = info.new_empty(a.shape[:2])
        self._run(lu_schedules.invert, (inverse, pivots, info, _room_for_moves(a), set_identity(a)))

    def det(self, lu: Tensor, pivots: Tensor, info: Tensor, *values: Tensor) -> None:
        self._run(lu_schedules.det, (lu, pivots, info, *values))

    def potrf(self, a: Tensor, upper: bool, info: Tensor) -> None:
        self._run(schedules.potrf, (a.mT if upper else a, info))

    def potri(self, factor: Tensor, inverse: Tensor, upper: bool) -> None:
        triangle = factor if upper else factor.mH
        if self._takes_products(inverse):
            # cuBLAS conjugates only what it transposes.
            triangle, z = triangle if by_rows(triangle) else triangle.resolve_conj(), torch.empty_like(inverse)
            self._run(schedules.potri_by_products, (triangle, set_identity(z), inverse))
        else:
            identity = torch.eye(inverse.shape[1], dtype=inverse.dtype, device=inverse.device)
            self._run(schedules.potri, (triangle, identity, torch.empty_like(inverse), inverse))

    def trsm(self, a: Tensor, b: Tensor, upper: bool, unit: bool = False) -> None:
        if not self._takes_products(b):
            self._run(schedules.substitute, (a, b), upper, unit)
            return
        turned = a.is_conj() and by_rows(a) == by_rows(b)
        with conjugated(b, turned):
            self._run(schedules.trsm, (a.conj() if turned else a, b, b), upper, unit)

    def geqrf(self, a: Tensor, tau: Tensor) -> None:
        self._run(schedules.geqrf, (a, tau))

    def orgqr(self, q: Tensor, tau: Tensor) -> None:
        reflectors = q[:, :, : tau.shape[1]].mT.clone(memory_format=torch.contiguous_format).mT
        self._run(schedules.ormqr, (reflectors, tau, set_identity(q)), False, True)

    def ormqr(self, a: Tensor, tau: Tensor, b: Tensor, adjoint: bool) -> None:
        self._run(schedules.ormqr, (a, tau, b), adjoint, False)

    def rank_loss(self, r: Tensor) -> Tensor:
        info = r.new_empty(r.shape[0], dtype=torch.int32)
        self._run(schedules.rank_loss, (r, r.new_ones((*r.shape[:2], 1)), info))
        return info

    def _takes_products(self, b: Tensor) -> bool:
        _, n, columns = b.shape
        is_wide = columns >= _COLUMNS_FOR_PRODUCTS and b.nbytes >= _BYTES_FOR_PRODUCTS
        return self._always_products or (is_wide and n * columns <= MAX_ELEMENTS)


def _room_for_moves(a: Tensor) -> Tensor:
    return a.new_empty_strided(*lu_schedules.moves_layout(a.shape, a.dtype), dtype=torch.int32)
