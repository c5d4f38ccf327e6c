"""Least squares at any rank, from the singular value decomposition: `lstsq` with "gelsd", "gelss" or "gelsy"."""

from __future__ import annotations

import functools
from collections.abc import Callable

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import Batch, Decomposition, Op, Option, Output, Role, Shapes, register
from ..core.request import Layout, Request, Tensors, row_major
from ..core.shapes import broadcast, is_vector
from ..core.tolerances import above_cutoff
from ..cuda.deferral import any_of
from ..frontend import routing
from . import lstsq_derivatives, parts, work_space
from .parts import INFO, MATRIX, RIGHT_HAND_SIDE
from .product import multiply

DRIVERS = ("gelsd", "gelss", "gelsy")


def cutoff(a: Tensor, rcond: float | None, driver: str) -> float:
    """Relative to the largest singular value. LAPACK's drivers each read an `rcond` out of range in their own way."""
    eps = torch.finfo(a.dtype).eps
    if rcond is None:
        return eps * max(a.shape[-2:])
    if driver == "gelsd" and not 0 < rcond < 1:
        return eps / 2
    return float(rcond) if rcond >= 0 else eps if driver == "gelss" else 0.0


def results(outputs: Tensors, a: Tensor, driver: str) -> Tensors:
    """As on the CPU: "gelsy" gives neither residuals nor singular values, and the others no residuals if any matrix
    lacks full rank. Where the ranks cannot be read back, the residuals stay.
    """
    x, residuals, rank, values = outputs[:4]
    if driver == "gelsy":
        return x, residuals.new_empty(0), rank, values.new_empty(0)
    can_read = not (torch.compiler.is_compiling() or torch_private.transforms_active() or parts.goes_unchecked(a))
    if can_read and type(rank) is Tensor and residuals.numel() and any_of(rank < a.shape[-1]):
        residuals = residuals.new_empty(0)
    return x, residuals, rank, values


def _shapes(a: Layout, b: Layout, rcond: float) -> Shapes | None:
    if (found := parts.least_squares(a, b)) is None:
        return None
    (x, residuals, info), batch = found.outputs, a.shape[:-2]
    rank, values = row_major(batch, torch.int64), row_major((*batch, min(a.shape[-2:])), residuals.dtype)
    return found._replace(outputs=(x, residuals, rank, values, info), shared=False)  # neither route expands A


def _in_steps(run: Callable[..., Tensors], a: Tensor, b: Tensor, rcond: float, error_prefix: str = "") -> Tensors:
    vector = is_vector(a.shape, b.shape)
    b = b.unsqueeze(-1) if vector else b
    batch, (rows, n) = broadcast(tuple(a.shape[:-2]), tuple(b.shape[:-2])) or (), a.shape[-2:]
    u, s, vh, info = run(
        "svd", (a[tuple([slice(None if step else 1) for step in a.stride()[:-2]])],), (False,), error_prefix
    )
    counts = above_cutoff(s, a, 0.0, rcond)
    x = multiply(run, vh.mH, multiply(run, u.mH, b) / torch.where(counts, s, torch.inf).unsqueeze(-1))
    x = x.expand(*batch, n, -1)
    residuals = (b - multiply(run, a, x)).abs().square().sum(-2) if rows > n else s.new_empty(0)
    rank, values = counts.sum(-1).expand(a.shape[:-2]), s.expand(*a.shape[:-2], -1)
    return x.squeeze(-1) if vector else x, residuals, rank, values, info if info is None else info.expand(a.shape[:-2])


def _by_torch(a: Tensor, b: Tensor, rcond: float, run: Callable[..., Tensors] = routing.by_torch) -> Tensors:
    return _in_steps(run, a, b, rcond)


def _plan(request: Request, error_prefix: str) -> Callable[..., Tensors]:
    return functools.partial(
        _in_steps, routing.run_step, rcond=request.problem.option("rcond"), error_prefix=error_prefix
    )


register(
    Op(
        "least_norm",
        operands=(MATRIX, RIGHT_HAND_SIDE._replace(may_be_vector=True)),
        options=(Option("rcond", 0.0, (float,)),),
        outputs=(
            Output("X"),
            Output("residuals", rank=1),
            Output("rank", Role.CONSTANT, rank=0, batch=Batch.MATRIX),
            Output("singular_values", Role.CONSTANT, rank=1, batch=Batch.MATRIX),
            INFO,
        ),
        shape_rule=_shapes,
        by_torch=_by_torch,
        derivative=lstsq_derivatives.derivative(lstsq_derivatives.by_pinv),
        aten=None,
        decomposition=Decomposition(lambda problem: None, _plan, work_space.of_least_norm),
        rectangular=True,
        internal=True,
    )
)
