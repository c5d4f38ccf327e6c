"""Turn a request into the plan that later calls with the same signature run, and keep it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any

import torch

from .. import tables, torch_private
from ..backends import get_backend
from ..backends.base import Target, WaitingPlan
from ..cuda import devices
from ..errors import BackendUnavailable, NoBackendError, warn_once
from ..problem import Candidate
from ..request import INFO_AT, Plan, Request, Tensors
from .scopes import Call, record, traces
from .selection import candidates, veto

MAX_PLANS = 4096

# Call signature -> what to run. Only whole-dict operations touch it, so threads need no lock.
plans: dict[Hashable, Callable[..., Any]] = {}
tables.on_reload(plans.clear)


def remember(signature: Hashable, plan: Callable[..., Any]) -> None:
    if len(plans) >= MAX_PLANS:
        plans.clear()  # a miss costs tens of microseconds: less, over time, than tracking recency on every hit
    plans[signature] = plan


def make_plan(request: Request, device: torch.device, pin: Candidate | None, checked_as: str) -> Plan:
    """`checked_as` is the name under which a failed matrix raises, or "" for a call that only reports `info`."""
    target = Target(device, devices.gpu_of(device))
    if device.type != "cuda" or not _has_several_gpus():
        return _select(request, target, pin, checked_as)
    with torch.cuda.device(device):
        return _on_device(_select(request, target, pin, checked_as), device)


def raise_on_failure(info: torch.Tensor, api_name: str) -> None:
    try:
        torch_private.check_info(info, api_name)
    except RuntimeError as error:
        if "is zero and using it" not in str(error):
            raise
        # lu_factor alone raises a bare RuntimeError in torch. LinAlgError is one too, so both kinds of handler work.
        raise torch.linalg.LinAlgError(str(error)) from None


def _select(request: Request, target: Target, pin: Candidate | None, checked_as: str) -> Plan:
    problem = request.problem
    reasons: dict[Candidate, str] = {}
    for candidate in candidates(problem, target, pin):
        reason = veto(candidate, problem, target)
        if reason is None:
            try:
                plan = _build(candidate, request, target, checked_as)
            except BackendUnavailable as error:
                reason = str(error)
                if pin is None:
                    warn_once(f"backend {candidate.backend} failed, so the next runs: {error}", candidate.backend)
            else:
                return _safe_under_capture(plan, candidate, request, target, pin, checked_as)
        reasons[candidate] = reason
    who = "no backend can" if pin is None else "the pinned backend cannot"
    shape = f"{problem.batch} x {problem.rows} x {problem.n} {problem.dtype}"
    listed = "".join(f"\n  {candidate}: {reason}" for candidate, reason in reasons.items())
    raise NoBackendError(f"{who} run {problem.op} on {shape} on {target.device}:{listed}")


def _build(candidate: Candidate, request: Request, target: Target, checked_as: str) -> Plan:
    name, variant = candidate
    backend = get_backend(name)
    call = Call(request.problem.op, name, variant, backend.note(request.problem), request.problem)
    if checked_as:
        full_plan = functools.partial(backend.plan, request, target, variant)
        plan = _checked(backend.waiting_plan(request, target, variant), full_plan, INFO_AT[call.op], checked_as)
    else:
        plan = backend.plan(request, target, variant)

    def traced(operands: Tensors, out: Tensors | None) -> Tensors:
        if traces:
            record(call)
        return plan(operands, out)

    return traced


def _checked(waiting: WaitingPlan | None, make_full_plan: Callable[[], Plan], info_at: int, api_name: str) -> Plan:
    """Raise for a failed matrix. A waiting plan knows only that one failed, so the full plan then runs to say which."""
    full_plan = None if waiting else make_full_plan()

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        outputs = waiting(operands, out) if waiting else None
        if outputs is None:
            outputs = (full_plan or make_full_plan())(operands, None)
            raise_on_failure(outputs[info_at], api_name)
        return outputs

    return run


def _safe_under_capture(
    plan: Plan, candidate: Candidate, request: Request, target: Target, pin: Candidate | None, checked_as: str
) -> Plan:
    """Asking whether a graph is being captured costs a microsecond, so only plans that cannot be captured ask."""
    if target.capturing or target.device is None or target.device.type != "cuda":
        return plan
    capturing = Target(target.device, target.gpu, True)
    if get_backend(candidate.backend).declines(request.problem, capturing, candidate.variant) is None:
        return plan
    plan_for_capture = functools.cache(lambda: _select(request, capturing, pin, checked_as))

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        return (plan_for_capture() if torch.cuda.is_current_stream_capturing() else plan)(operands, out)

    return run


@functools.cache
def _has_several_gpus() -> bool:
    return torch.cuda.device_count() > 1


def _on_device(plan: Plan, device: torch.device) -> Plan:
    current_device = torch_private.current_device_getter()
    index = device.index

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        if current_device() == index:
            return plan(operands, out)
        with torch.cuda.device(index):
            return plan(operands, out)

    return run
