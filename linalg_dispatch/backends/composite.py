"""An op as the other ops that its record decomposes it into. Each of those is dispatched like any call."""

from __future__ import annotations

import torch

from ..core.op import RECORDS, Decomposition
from ..core.problem import Problem
from ..core.request import Plan, Request, Tensors
from .base import Backend, Target, WaitingPlan
from .routines import chunks
from .routines.stacks import Staging


class Composite(Backend):
    @property
    def ops(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset(name for name, record in RECORDS.items() if record.decomposition)

    def declines(self, problem: Problem, target: Target, variant: str = "") -> str | None:
        return _decomposition(problem).declines(problem)

    def gives_way(self, problem: Problem) -> bool:
        """For a square matrix it looks for tiny values, and finds some with fewer digits than our kernels do."""
        return problem.op in ("svd", "svdvals") and problem.rows == problem.n

    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        return _plan(request, target, "")

    def waiting_plan(self, request: Request, target: Target, variant: str = "") -> WaitingPlan | None:
        """A step's own check is cheaper than `info`, though its message would not name the user's matrix."""
        raising = _plan(request, target, "linalg.svd")  # any name that torch has a message for

        def run(operands: Tensors, out: Tensors | None) -> Tensors | None:
            try:
                return raising(operands, out)
            except torch.linalg.LinAlgError:
                return None

        return run


def _plan(request: Request, target: Target, error_prefix: str) -> Plan:
    assert target.device is not None
    decomposition, staging = _decomposition(request.problem), Staging(request, target.device)
    work_bytes = decomposition.work_bytes(request.problem, target.gpu)
    steps = chunks.in_chunks(staging, work_bytes, decomposition.plan(request, error_prefix))
    return lambda operands, out: staging.conform_all(steps(*operands))


def _decomposition(problem: Problem) -> Decomposition:
    found = RECORDS[problem.op].decomposition
    assert found is not None
    return found


BACKEND = Composite()
