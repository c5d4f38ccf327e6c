"""The routines on our own kernels, for matrices too large for one: a panel at a time, with cuBLAS's products."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ...core.problem import Gpu, Problem
from ...core.request import DTYPE_NAMES, Plan, Request, layout_of
from ...cuda import gemm
from ...kernels import choice
from ...kernels.arguments import MAX_COUNT, Panel, address
from ...kernels.cholesky import panels as cholesky_panels
from ...kernels.householder import panels as qr_panels
from ...kernels.launching import Launcher
from ...kernels.lu import panels as lu_panels
from ...kernels.spec import KernelSpec
from ..base import Target
from . import plans
from .routines import Routines, set_identity
from .schedule import Part, Schedule, Step

_SMALLEST = 32
_MOST_TALL_STEPS = 1024
_ON_LU = ("lu_factor", "solve", "inv", "det", "slogdet")
_CHOLESKY_WIDTHS = (128, 64, 32)


def declines(problem: Problem, gpu: Gpu) -> str | None:
    """For an op in `OPS`."""
    if max(problem.rows, problem.n) <= _SMALLEST:
        return f"up to {_SMALLEST} rows and columns, one kernel is faster"
    return OPS[problem.op](problem, gpu)


def only_if_pinned(problem: Problem) -> str | None:
    """Panels in global memory are for tall matrices. A large square one has work for the whole GPU in every step."""
    is_long = problem.op in _ON_LU and min(problem.rows, problem.n) > _MOST_TALL_STEPS
    if is_long and lu_panels.width_in_registers(problem.rows, problem.dtype) is None:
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
    "solve": _substitution_misfit,
    "inv": _substitution_misfit,
    "det": _lu_misfit,
    "slogdet": _lu_misfit,
    "cholesky": _cholesky_misfit,
    "cholesky_inverse": _substitution_misfit,
    "qr": _qr_misfit,
    "lstsq": _lstsq_misfit,
}


def plan(request: Request, target: Target) -> Plan:
    """A schedule is made on its first run, which is also when its kernels are compiled."""
    assert target.device is not None
    assert target.gpu is not None
    return plans.plan(request, target.device, Blocked(target.device, target.gpu))


class Blocked(Routines):
    exact = True

    def __init__(self, device: torch.device, gpu: Gpu) -> None:
        self.device, self.gpu = device, gpu
        self._schedule = functools.cache(lambda make, parts, options: Schedule(make(*parts, *options), device, gpu))

    def getrf(self, a: Tensor, pivots: Tensor | None, info: Tensor) -> None:
        count, rows, n = a.shape
        swaps = info.new_empty((count, min(rows, n))) if pivots is None else pivots
        self._run(self._getrf, (a, swaps, info, info.new_empty((count, 64))), pivots is not None)

    def det(self, lu: Tensor, pivots: Tensor, info: Tensor, *values: Tensor) -> None:
        self._run(self._det, (lu, pivots, info, *values))

    def potrf(self, a: Tensor, upper: bool, info: Tensor) -> None:
        self._run(self._potrf, (a.mT if upper else a, info))

    def potri(self, factor: Tensor, inverse: Tensor, upper: bool) -> None:
        identity = torch.eye(factor.shape[1], dtype=factor.dtype, device=self.device)
        self._run(self._potri, (factor, identity, torch.empty_like(inverse), inverse), upper)

    def geqrf(self, a: Tensor, tau: Tensor) -> None:
        self._run(self._geqrf, (a, tau))

    def orgqr(self, q: Tensor, tau: Tensor) -> None:
        reflectors = q[:, :, : tau.shape[1]].mT.clone(memory_format=torch.contiguous_format).mT
        self._run(self._ormqr, (reflectors, tau, set_identity(q)), False, True)

    def ormqr(self, a: Tensor, tau: Tensor, b: Tensor, adjoint: bool) -> None:
        self._run(self._ormqr, (a, tau, b), adjoint, False)

    def trsm(self, a: Tensor, b: Tensor, upper: bool, unit: bool = False) -> None:
        self._run(self.substituting, (a, b), upper, unit)

    def getrs(self, lu: Tensor, pivots: Tensor, b: Tensor, transpose: bool) -> None:
        self._run(self._getrs, (lu.conj() if transpose else lu, pivots, b), transpose)

    def rank_loss(self, r: Tensor) -> Tensor:
        info = r.new_empty(r.shape[0], dtype=torch.int32)
        self._run(self.judging, (r, r.new_ones((*r.shape[:2], 1)), info))
        return info

    def _run(self, make: Callable[..., Iterator[Step]], stacks: tuple[Tensor, ...], *options: bool) -> None:
        parts = tuple(Part(at, layout_of(stack)) for at, stack in enumerate(stacks))
        self._schedule(make, parts, options).run(stacks)

    # The schedules.

    def _getrf(self, a: Part, pivots: Part, info: Part, moves: Part, pivoting: bool) -> Iterator[Step]:
        """Right-looking: factor a panel, swap and solve along its rows, update all that is below and to the right."""
        (_, rows, n), dtype = a.layout.shape, DTYPE_NAMES[a.layout.dtype]
        width = lu_panels.panel_width(rows, dtype)
        for start in range(0, min(rows, n), width):
            end = min(start + width, n)
            panel = (rows - start, end - start, start)
            parts = (a.cut((start, rows), (start, end)), pivots.cut((start, min(end, rows))), info, moves)
            yield self._kernel(lu_panels.panel(rows, rows - start, dtype, pivoting, self.gpu), parts, panel)
            if others := n - (end - start):
                yield self._kernel(lu_panels.row_block(width), (a.cut((start, rows), (0, n)), moves), panel, others)
            if end < min(rows, n):
                left, top = a.cut((end, rows), (start, end)), a.cut((start, end), (end, n))
                yield self._subtract(a.cut((end, rows), (end, n)), left, top, adjoint=False)

    def _det(self, *parts: Part) -> Iterator[Step]:
        n = parts[0].layout.shape[1]
        yield self._kernel(lu_panels.determinant(logarithm=len(parts) == 5), parts, (n, n, 0))

    def _potrf(self, a: Part, info: Part) -> Iterator[Step]:
        """Left-looking, so that the products stay within the lower triangle."""
        count, n, _ = a.layout.shape
        whole = Problem(op="cholesky", batch=count, n=n, rows=n, dtype=DTYPE_NAMES[a.layout.dtype])
        fitting = (w for w in _CHOLESKY_WIDTHS if isinstance(self._spec(whole._replace(n=w, rows=w)), KernelSpec))
        width = next(fitting)
        for start in range(0, n, width):
            end = min(start + width, n)
            if start:
                done, top = a.cut((start, n), (0, start)), a.cut((start, end), (0, start))
                yield self._subtract(a.cut((start, n), (start, end)), done, top, adjoint=True)
            corner = a.cut((start, end), (start, end))
            yield self._op("cholesky", (corner,), (corner, info), start=start)
            if end < n:  # X L^H = B is conj(L) X^T = B^T
                below = a.cut((end, n), (start, end))
                turned = below.transposed()
                yield self._op("solve_triangular", (corner.conj(), turned), (turned,), nrhs=n - end)

    def _potri(self, factor: Part, identity: Part, z: Part, inverse: Part, upper: bool) -> Iterator[Step]:
        """Z = L^-H, then Z Z^H."""
        _, n, _ = shape = z.layout.shape
        triangle = factor if upper else factor.transposed().conj()
        identities = identity._replace(layout=identity.layout._replace(shape=shape, strides=(0, 1, n)))
        yield self._op("solve_triangular", (triangle, identities), (z,), nrhs=n, upper=True)
        spec = cholesky_panels.triangle_product(DTYPE_NAMES[z.layout.dtype])
        yield self._kernel(spec, (z, inverse), (n, n, 0), cholesky_panels.tiles(n))

    def _geqrf(self, a: Part, tau: Part) -> Iterator[Step]:
        (_, rows, n), dtype, width = a.layout.shape, DTYPE_NAMES[a.layout.dtype], self._qr_width(a)
        for start in range(0, min(rows, n), width):
            end = min(start + width, n)
            parts = (a.cut((start, rows), (start, end)), tau.cut((start, min(end, rows))))
            spec = qr_panels.panel(rows - start, width, dtype, self.gpu)
            yield self._kernel(spec, parts, (rows - start, end - start, start))
            if end < n:
                yield self._reflect(a, tau, start, a.cut((start, rows), (end, n)), adjoint=True)

    def _ormqr(self, a: Part, tau: Part, b: Part, adjoint: bool, from_identity: bool) -> Iterator[Step]:
        _, rows, columns = b.layout.shape
        starts = range(0, tau.layout.shape[1], self._qr_width(a))
        for start in starts if adjoint else reversed(starts):
            yield self._reflect(a, tau, start, b.cut((start, rows), (start if from_identity else 0, columns)), adjoint)

    def substituting(self, a: Part, b: Part, upper: bool, unit: bool) -> Iterator[Step]:
        yield self._op("solve_triangular", (a, b), (b,), nrhs=b.layout.shape[2], upper=upper, unitriangular=unit)

    def judging(self, r: Part, ones: Part, info: Part) -> Iterator[Step]:
        n = r.layout.shape[1]
        yield from self.substituting(r, ones, True, False)
        yield self._kernel(qr_panels.rank_loss(n), (r, ones, info), (n, n, 0))

    def _getrs(self, lu: Part, pivots: Part, b: Part, adjoint: bool) -> Iterator[Step]:
        yield self._op("lu_solve", (lu, pivots, b), (b,), nrhs=b.layout.shape[2], adjoint=adjoint)

    # Their steps.

    def _qr_width(self, a: Part) -> int:
        width = qr_panels.panel_width(a.layout.shape[1], DTYPE_NAMES[a.layout.dtype], self.gpu)
        assert width is not None
        return width

    def _reflect(self, a: Part, tau: Part, start: int, x: Part, adjoint: bool) -> Step:
        (_, rows, columns), width = x.layout.shape, self._qr_width(a)
        end = min(start + width, tau.layout.shape[1])
        parts = (a.cut((start, start + rows), (start, end)), tau.cut((start, end)), x)
        spec = qr_panels.apply(rows, width, DTYPE_NAMES[a.layout.dtype], adjoint, self.gpu)
        return self._kernel(spec, parts, (rows, end - start, start), columns)

    def _kernel(self, spec: KernelSpec, parts: Sequence[Part], panel: Panel, columns: int = 1) -> Step:
        first = parts[0].layout
        addressing = address([part.layout for part in parts], spec.views, first.shape[:1], panel, columns)
        # These kernels take column-major work arrays alone, so one compiled form serves every panel.
        addressing = addressing._replace(traits=(*addressing.traits[:3], 0, 0, 0, 0))
        return Launcher(spec, DTYPE_NAMES[first.dtype], addressing, self.device, self.gpu), parts

    def _op(self, op: str, operands: Sequence[Part], outputs: Sequence[Part], start: int = 0, **fields: Any) -> Step:
        """A whole op on one kernel. All of them can work in place."""
        (count, n, _), _, dtype = operands[0].layout[:3]
        problem = Problem(op=op, batch=count, n=n, rows=n, dtype=DTYPE_NAMES[dtype], **fields)
        spec = self._spec(problem)
        assert isinstance(spec, KernelSpec), spec
        request = Request(problem, (count,), tuple(p.layout for p in operands), tuple(p.layout for p in outputs))
        return choice.launcher(request, spec, "", self.device, self.gpu, start), (*operands, *outputs)

    def _spec(self, problem: Problem) -> KernelSpec | str:
        return choice.spec_for(problem, "", self.gpu)

    def _subtract(self, c: Part, a: Part, b: Part, adjoint: bool) -> Step:
        return gemm.subtraction(c.layout, a.layout, b.layout, adjoint, self.device), (c, a, b)
