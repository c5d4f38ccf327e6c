"""The stock call, as each op's record gives it, wherever it keeps the contract or a cheap repair makes it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ...core.op import RECORDS
from ...core.problem import Problem
from ...core.request import Plan, Request, Tensors
from ...cuda import driver, precision
from ..base import Backend, Target, WaitingPlan
from ..routines import chunks
from ..routines.stacks import Staging
from ..vendor import limits
from . import factorisations, reflections, spectra
from .repair import Repair, as_it_is

_REPAIRS = factorisations.REPAIRS | reflections.REPAIRS | spectra.REPAIRS
# A repair of these may scale the operands into a copy, which torch copies again, beside the results of a chunk.
_COPIES = dict.fromkeys(("lu_factor", "solve", "inv", "det", "slogdet", "qr", "lstsq"), 4)


class Torch(Backend):
    @property
    def ops(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset(RECORDS)  # a record is incomplete without torch's version

    def declines(self, problem: Problem, target: Target, variant: str = "") -> str | None:
        return limits.torch(problem, target)

    def only_if_pinned(self, problem: Problem, target: Target) -> str | None:
        return limits.torch_must_be_mended(problem, target)

    def gives_way(self, problem: Problem) -> bool:
        return problem.op in limits.SPECTRA

    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        assert target.device is not None
        repair, copies = _REPAIRS.get(request.problem.op, as_it_is), _COPIES.get(request.problem.op, 0)
        return chunks.planned_in_chunks(request, target.device, copies, lambda chunk: _plan(chunk, target, repair))

    def waiting_plan(self, request: Request, target: Target, variant: str = "") -> WaitingPlan | None:
        repair = reflections.WAITING.get(request.problem.op)
        fits = repair and chunks.fits(request, _COPIES[request.problem.op])
        return _plan(request, target, repair) if repair and fits else None


def _plan(request: Request, target: Target, repair: Repair) -> Callable[..., Any]:
    assert target.device is not None
    record = RECORDS[request.problem.op]
    by_torch, options = record.by_torch, record.options_of(request.problem)
    call = repair(request, target, lambda *operands, **out: by_torch(*operands, *options, **out))
    conform = Staging(request, target.device).conform_all

    def run(operands: Tensors, out: Tensors | None) -> Tensors | None:
        outputs = call(operands, out)
        return outputs and conform(outputs)

    if not limits.is_gpu(target):
        return run
    guarded = precision.without_tf32(run) or run

    def run_on_gpu(operands: Tensors, out: Tensors | None) -> Tensors | None:
        if not torch.cuda.is_current_stream_capturing():
            return guarded(operands, out)
        with driver.relaxed_capture():  # torch creates a thread's handles at its first call
            return guarded(operands, out)

    return run_on_gpu


BACKEND = Torch()
