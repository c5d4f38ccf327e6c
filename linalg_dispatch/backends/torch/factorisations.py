"""The repairs of torch's LU and Cholesky factorisations, and of the ops built on them."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ...core.op import RECORDS
from ...core.problem import Problem
from ...core.request import Plan, Request, Tensors
from ...core.stock import stock
from ...cuda.deferral import can_check
from ..base import Target, WaitingPlan
from ..routines import plans, results, scaling
from ..routines.host import redo_on_the_host
from ..routines.stock_routines import StockRoutines
from ..vendor import limits, torch_routes
from .repair import Repair, StockCall, as_it_is


class _AroundCublas(StockRoutines):
    """For a batch that torch gives to getrfBatched, which squares complex entries and stops at a zero pivot."""

    def __init__(self, finishes: bool) -> None:
        self._finishes = finishes

    def getrf(self, a: Tensor, pivots: Tensor | None, info: Tensor) -> None:
        with scaling.for_pivoting_by_squares(a):
            lu, swaps, status = found = stock.lu_factor_ex(a, pivot=pivots is not None)
            if self._finishes and pivots is not None and can_check(a):
                redo_on_the_host(status > 0, stock.lu_factor_ex, a, found)
            elif self._finishes and pivots is not None:
                lu.masked_fill_((status > 0).view(-1, 1, 1), math.nan)
            a.copy_(lu)
        info.copy_(status)
        if pivots is not None:
            pivots.copy_(swaps)

    def getrs(self, lu: Tensor, pivots: Tensor, b: Tensor, transpose: bool) -> None:
        b = b.mT if transpose else b
        b.copy_(stock.lu_solve(lu, pivots, b, left=not transpose))


def _is_by_cublas(problem: Problem, target: Target) -> bool:
    return limits.is_gpu(target) and torch_routes.lu_library(problem) is torch_routes.Library.CUBLAS


def _by_lu(otherwise: Repair) -> Repair:
    def repair(request: Request, target: Target, call: StockCall) -> WaitingPlan:
        problem = request.problem
        finishes = limits.needs_singular_factors(problem)  # only as a stand-in, which may wait
        if _is_by_cublas(problem, target) and (finishes or problem.is_complex):
            assert target.device is not None
            return plans.plan(request, target.device, _AroundCublas(finishes))
        return otherwise(request, target, call)

    return repair


def _lu(request: Request, target: Target, call: StockCall) -> Plan:
    """Where `lu_factor` needs its repair, that and then the unpacking."""
    if not _is_by_cublas(request.problem, target):
        return as_it_is(request, target, call)
    pivot = request.problem.pivot
    packed = RECORDS["lu_factor"].request(request.operands, (pivot,))
    assert isinstance(packed, Request)
    assert target.device is not None
    factor = plans.plan(packed, target.device, _AroundCublas(finishes=True))
    return lambda operands, out: stock.lu_unpack(*factor(operands, None)[:2], unpack_pivots=pivot)


def _lu_solve(request: Request, target: Target, call: StockCall) -> Plan:
    """On a GPU, torch would follow a pivot anywhere."""
    return lambda operands, out: call(operands[0], operands[1].clamp(1, request.problem.n), operands[2])


def _determinant(request: Request, target: Target, call: StockCall) -> Plan:
    """torch's own can give NaN if A is singular."""
    return lambda operands, out: results.determinant(request.problem, operands[0], _lu_of_quotient)


def _lu_of_quotient(a: Tensor, divisor: Tensor) -> Tensors:
    return stock.lu_factor_ex(a / divisor)


def _cholesky(request: Request, target: Target, call: StockCall) -> Plan:
    """It reports NaN, and works in the user's `out`."""

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        (a,) = operands
        if out is not None and len(out) == 1:
            out = (*out, a.new_empty(a.shape[:-2], dtype=torch.int32))
        factor, info = call(a, out=out)
        results.report_nan(factor, info)
        return factor, info

    return run


REPAIRS: dict[str, Repair] = {
    **dict.fromkeys(("lu_factor", "solve", "inv"), _by_lu(as_it_is)),
    **dict.fromkeys(("det", "slogdet"), _by_lu(_determinant)),
    "lu": _lu,
    "lu_solve": _lu_solve,
    "cholesky": _cholesky,
}
