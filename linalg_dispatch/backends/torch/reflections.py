"""The repairs of torch's QR factorisation and least squares.

For a batch torch may call cuBLAS's geqrf or gels, which square the entries as they are. Scaling the columns keeps the
first squares in range, but what is left of a matrix of low rank can shrink without end.
"""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from ...core.problem import Problem
from ...core.request import Plan, Request, Tensors
from ...core.stock import stock
from ...cuda.deferral import can_check
from ..base import Target, WaitingPlan
from ..routines import plans, rank, scaling
from ..routines.host import redo_on_the_host
from ..routines.stock_routines import StockRoutines
from ..vendor import limits
from .repair import Repair, StockCall, as_it_is


class _AroundCublas(StockRoutines):
    def geqrf(self, a: Tensor, tau: Tensor) -> None:
        scale = scaling.for_squaring(a)
        packed, found_tau = found = stock.geqrf(a.mul_(scale))
        if can_check(a):
            redo_on_the_host(_has_underflowed(packed), stock.geqrf, a, found)
        tau.copy_(found_tau)
        scaling.scale_upper_triangle(a.copy_(packed), scale.reciprocal_())


def _has_underflowed(r: Tensor) -> Tensor:
    """R's diagonal has the norms that the reflections were made from."""
    finfo = torch.finfo(r.dtype)
    return ~(r.diagonal(0, -2, -1).abs().amin(-1) > math.sqrt(finfo.tiny / finfo.eps))


def _squares_its_entries(problem: Problem) -> bool:
    return problem.batch > 1 and not problem.shared


def _qr(request: Request, target: Target, call: StockCall) -> Plan:
    is_checked = limits.torch_must_be_mended(request.problem, target) is not None

    def scaled(operands: Tensors, out: Tensors | None) -> Tensors:
        scale = scaling.for_squaring(operands[0])
        q, r = call(a := operands[0] * scale)
        if is_checked and can_check(a):
            redo_on_the_host(_has_underflowed(r), call, a, (q, r))
        return q, r.mul_(scale.reciprocal_())

    return scaled if _squares_its_entries(request.problem) else as_it_is(request, target, call)


def _geqrf(request: Request, target: Target, call: StockCall) -> Plan:
    if limits.torch_must_be_mended(request.problem, target) is None:
        return as_it_is(request, target, call)
    assert target.device is not None
    return plans.plan(request, target.device, _AroundCublas())


def _lstsq_if_sound(request: Request, target: Target, call: StockCall) -> WaitingPlan:
    """For a loss of rank torch raises at some batch sizes, and at others says nothing. Nor does it return R, so a few
    more right-hand sides probe the rank.
    """
    problem, residuals_shape = request.problem, request.outputs[1].shape
    is_scaled, wide, nrhs = _squares_its_entries(problem), problem.rows < problem.n, problem.nrhs

    def gels(a: Tensor, b: Tensor) -> Tensors:
        """Also returns whether all went well. Unlike `call`, it spends no launch on `info`."""
        sides = [each.expand(*request.batch_shape, problem.rows, -1) for each in (b, rank.probes_for(a))]
        both, residuals = stock.lstsq(a, torch.cat(sides, -1), driver="gels")[:2]
        x = both[..., :nrhs]
        return x, residuals[..., :nrhs], rank.is_surely_full(a, both[..., nrhs:]) & x.sum().isfinite()

    def scaled(a: Tensor, b: Tensor) -> Tensors:
        scale = scaling.for_squaring(a.mT if wide else a).mT
        if wide:  # scaling the columns would change which solution has the least norm
            return gels(a * scale, b * scale)
        x, *rest = gels(a * scale.mT, b)
        return x.mul_(scale), *rest

    def run(operands: Tensors, out: Tensors | None) -> Any:
        a, b = operands
        try:
            x, residuals, is_sound = (scaled if is_scaled else gels)(a, b.unsqueeze(-1) if request.vector else b)
        except RuntimeError:
            return None
        outputs = x.squeeze(-1) if request.vector else x, residuals.reshape(residuals_shape), None
        return outputs if is_sound else None  # lstsq waits in any case

    return run


def _lstsq(request: Request, target: Target, call: StockCall) -> Plan:
    """A call that goes wrong in any way is done again in steps, which give `info`."""
    attempt = _lstsq_if_sound(request, target, call)

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        if outputs := attempt(operands, out):
            return *outputs[:2], outputs[0].new_zeros(request.outputs[2].shape, dtype=torch.int32)
        return plans.plan(request, operands[0].device, _AroundCublas())(operands, None)

    return run


REPAIRS: dict[str, Repair] = {"qr": _qr, "geqrf": _geqrf, "lstsq": _lstsq}
WAITING: dict[str, Repair] = {"lstsq": _lstsq_if_sound}
