"""Turn a request into a plan: select a backend, and add tracing, error checks and fall-backs to what it builds."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable

import torch

from .. import tables
from ..backends import get_backend
from ..backends.base import Resizable, Target, WaitingPlan
from ..core import torch_private
from ..core.op import DOUBTFUL, RECORDS, Op
from ..core.problem import TORCH, Candidate, Problem
from ..core.request import Plan, Request, Tensors
from ..cuda import compile_mode, deferral, devices, promotion
from ..errors import BackendUnavailable, NoBackendError, warn_once, warn_the_caller
from .scopes import Call, record, traces
from .selection import candidates, governing, noted, torch_can_stand_in, veto

Reasons = dict[Candidate, str]

USUAL_SIZES = 8  # of an op, in a program that repeats them
_MOST_ENTRIES_FOR_ONCE = (
    2**23
)  # a larger call gains more from a tuned kernel in the cache than it costs to look for one
_sizes_met: collections.Counter[str] = collections.Counter()
tables.on_reload(_sizes_met.clear)


class PinDeclined(NoBackendError):
    """The pinned backend implements the op, but not for this call."""


def make_plan(
    request: Request, device: torch.device, pin: Candidate | None, error_prefix: str, once: bool = False
) -> Plan:
    """With an `error_prefix` the plan raises for a failed matrix, under that name. With "" it reports `info`."""
    target = Target(device, devices.gpu_of(device), False, False, once)
    if device.type != "cuda" or not _has_several_gpus():
        return _select(request, target, pin, error_prefix)
    with torch.cuda.device(device):
        return _on_device(_select(request, target, pin, error_prefix), device)


def may_be_the_only_one(request: Request, device: torch.device) -> bool:
    """For a call at sizes that are new: whether to plan it for once, and leave the rest until they come again.

    That is for a program that has met many sizes already. It would spend longer on its plans than on its kernels.
    """
    problem = request.problem
    _sizes_met[problem.op] += 1
    if _sizes_met[problem.op] <= USUAL_SIZES or compile_mode.waits() or promotion.is_capturing(device):
        return False
    return problem.batch * problem.n * (problem.rows + problem.nrhs) <= _MOST_ENTRIES_FOR_ONCE


def make_resizer(request: Request, device: torch.device, pin: Candidate | None, error_prefix: str) -> Resizer | None:
    """None unless the first candidate serves the request, and can do so at other batch sizes without planning anew."""
    target = Target(device, devices.gpu_of(device))
    first = candidates(request.problem, target, pin)[0]
    if request.batch_shape[:1] <= (1,) or veto(first, request.problem, target, first == pin):
        return None
    try:
        with torch.cuda.device(device if device.type == "cuda" else -1):
            resizable = get_backend(first.backend).resizable(request, target, first.variant)
    except BackendUnavailable:
        return None  # make_plan meets it too, and falls back
    return resizable and Resizer(resizable, request, target, first, pin, error_prefix)


def why_not_ours(problem: Problem, device: torch.device, pin: Candidate | None) -> str | None:
    """For an op that is optional: why torch is to have the call, or None."""
    target = Target(device, devices.gpu_of(device))
    reasons: Reasons = {}
    for candidate in candidates(problem, target, pin):
        if not (reason := veto(candidate, problem, target, candidate == pin)):
            return _why_torch(pin, reasons) if candidate == TORCH else None
        reasons[candidate] = reason
    return _why_torch(None, reasons)


class Resizer:
    """Plans for operands that differ from a request's in their first batch dimension alone, as most misses do."""

    def __init__(
        self,
        resizable: Resizable,
        request: Request,
        target: Target,
        chosen: Candidate,
        pin: Candidate | None,
        error_prefix: str,
    ) -> None:
        self.batched, self._plans_for = resizable
        self._problem, self._target, self._chosen, self._pin, self._error_prefix = (
            request.problem,
            target,
            chosen,
            pin,
            error_prefix,
        )
        self._inner_batch = request.problem.batch // request.batch_shape[0]

    def __call__(self, operands: Tensors) -> Plan | None:
        """None where the new size needs more thought: it does not broadcast, or the table picks another candidate."""
        size = operands[-1].shape[0]
        for at in self.batched[:-1]:
            if operands[at].shape[0] != size:
                return None
        problem = self._problem.at_batch(size * self._inner_batch)
        if size < 2 or candidates(problem, self._target, self._pin)[0] != self._chosen:
            return None
        if (plans := self._plans_for(problem, size)) is None:
            return None
        full_plan, waiting = plans
        plan = _checked(waiting, lambda: full_plan, problem, self._error_prefix) if self._error_prefix else full_plan
        chosen, pin, device = self._chosen, self._pin, operands[0].device

        def run(operands: Tensors, out: Tensors | None) -> Tensors:
            if traces:
                record(Call(problem.op, *chosen, noted("", pin, problem.op), problem))
            return plan(operands, out)

        return _on_device(run, device) if _has_several_gpus() and device.type == "cuda" else run


def judge(record: Op, info: torch.Tensor, error_prefix: str) -> None:
    """Raise for a matrix that failed, and warn of one that is in doubt."""
    if deferral.defers(info):
        return
    info = info.cpu()  # a copy and a wait, where torch would launch a reduction
    if record.caution and (doubted := info == DOUBTFUL).any():
        _raise_on_failure(record, info.clamp(min=0), error_prefix)
        warn_the_caller(f"{error_prefix}: {_first_of(doubted)}{record.caution}")
    else:
        _raise_on_failure(record, info, error_prefix)


def _raise_on_failure(record: Op, info: torch.Tensor, error_prefix: str) -> None:
    if record.failure:
        if info.any():
            raise torch.linalg.LinAlgError(f"{error_prefix}: {_first_of(info)}{record.failure}")
        return
    try:
        torch_private.check_info(info, error_prefix)
    except RuntimeError as error:
        if "is zero and using it" not in str(error):
            raise
        # lu_factor alone raises a bare RuntimeError in torch. LinAlgError is one too, so both kinds of handler work.
        raise torch.linalg.LinAlgError(str(error)) from None


def _first_of(marks: torch.Tensor) -> str:
    return f"(Batch element {marks.reshape(-1).nonzero()[0].item()}): " if marks.ndim else ""


def _select(
    request: Request, target: Target, pin: Candidate | None, error_prefix: str, failed: Reasons | None = None
) -> Plan:
    """`failed` holds the candidates whose code did not load."""
    problem, reasons = request.problem, dict(failed or {})
    stand_in = torch_can_stand_in(problem, target, pin)
    # A ranking's runners-up are there for the winner's vetoes. If the winner is broken, they may be far behind torch.
    for candidate in () if failed and stand_in else candidates(problem, target, pin):
        if reason := reasons.get(candidate) or veto(candidate, problem, target, candidate == pin):
            reasons[candidate] = reason
        else:
            return _with_fallback(candidate, request, target, pin, error_prefix, reasons)
    if stand_in:
        return _with_fallback(TORCH, request, target._replace(stands_in=True), pin, error_prefix, reasons)
    listed = "".join(f"\n  {candidate}: {reason}" for candidate, reason in reasons.items())
    if governing(pin, problem.op):
        raise PinDeclined(f"the pinned backend cannot run {problem} on {target.device}:{listed}")
    raise NoBackendError(f"no backend can run {problem} on {target.device}:{listed}")


def _with_fallback(
    candidate: Candidate, request: Request, target: Target, pin: Candidate | None, error_prefix: str, reasons: Reasons
) -> Plan:
    """The candidate's plan, traced. If its code fails to load, now or at the first run, the next candidate's."""
    (name, variant), problem = candidate, request.problem
    backend = get_backend(name)

    def next_plan(error: BackendUnavailable) -> Plan:
        if candidate != pin:
            warn_once(f"backend {name} failed, so its calls go to torch: {error}", topic=name)
        return _select(request, target, pin, error_prefix, {candidate: str(error), **reasons})

    try:
        if error_prefix:
            full_plan = functools.partial(backend.plan, request, target, variant)
            plan = _checked(backend.waiting_plan(request, target, variant), full_plan, problem, error_prefix)
        else:
            plan = backend.plan(request, target, variant)
    except BackendUnavailable as error:
        return next_plan(error)
    successor: Plan | None = None

    def entry() -> Call:
        note = _why_torch(pin, reasons) if candidate == TORCH else backend.note(problem)
        return Call(problem.op, name, variant, noted(note, pin, problem.op), problem)

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        nonlocal successor
        if successor is None:
            if traces:
                record(entry())
            try:
                return plan(operands, out)
            except BackendUnavailable as error:
                successor = next_plan(error)
        return successor(operands, out)

    return _safe_under_capture(run, candidate, request, target, pin, error_prefix)


def _why_torch(pin: Candidate | None, reasons: Reasons) -> str:
    if pin == TORCH:
        return "it is pinned"
    return next((f"{candidate}: {reason}" for candidate, reason in reasons.items()), "the table ranks it first")


def _checked(
    waiting: WaitingPlan | None, make_full_plan: Callable[[], Plan], problem: Problem, error_prefix: str
) -> Plan:
    """Raise for a failed matrix. A waiting plan knows only that one failed, so the full plan then runs to say which."""
    full_plan, op = None if waiting else make_full_plan(), RECORDS[problem.op]
    info_at, collector = op.info_at, deferral.collector.get
    assert info_at is not None

    def run(operands: Tensors, out: Tensors | None) -> Tensors:
        outputs = waiting(operands, out) if waiting and collector() is None else None
        if outputs is None:
            outputs = (full_plan or make_full_plan())(operands, None)
            judge(op, outputs[info_at], error_prefix)
        return outputs

    return run


def _safe_under_capture(
    plan: Plan, candidate: Candidate, request: Request, target: Target, pin: Candidate | None, error_prefix: str
) -> Plan:
    """Asking whether a graph is being captured costs a microsecond, so only plans that cannot be captured ask."""
    if target.once or target.capturing or target.device is None or target.device.type != "cuda":
        return plan
    capturing = Target(target.device, target.gpu, True)
    if get_backend(candidate.backend).declines(request.problem, capturing, candidate.variant) is None:
        return plan
    plan_for_capture = functools.cache(lambda: _select(request, capturing, pin, error_prefix))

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
