"""Tables rank, code vetoes. Real calls and `explain` both select through this module."""

from __future__ import annotations

from .. import tables
from ..backends import get_backend
from ..backends.base import Backend, Target
from ..backends.vendor import limits
from ..core.op import RECORDS
from ..core.problem import BACKENDS, TORCH, Candidate, Problem

_EVERY_BACKEND = tuple(Candidate(name) for name in BACKENDS)
_CUSTOM = Candidate("custom")
_OURS_FIRST = (_CUSTOM, Candidate("composite"), TORCH)


def governing(pin: Candidate | None, op: str) -> Candidate | None:
    """The pin, if its backend implements the op. Any other op is routed as if nothing were pinned."""
    return pin if pin is not None and op in get_backend(pin.backend).ops else None


def noted(note: str, pin: Candidate | None, op: str) -> str:
    """A route's note, after the reason why the pin had no say, if it had none."""
    if pin is None or governing(pin, op):
        return note
    return f"the pinned {pin.backend} has no {op}" + (f"; {note}" if note else "")


def candidates(problem: Problem, target: Target, pin: Candidate | None) -> tuple[Candidate, ...]:
    """The order in which to try backends: the table's, then all of them, so that no table can strand a call."""
    record = RECORDS[problem.op]
    if only := governing(pin, problem.op):
        return (only,)
    if target.gpu is None:
        return (TORCH,)
    if not record.internal:
        return tables.lookup(target.gpu, problem).candidates + _EVERY_BACKEND
    # An internal op borrows a table, if its record names one. Else our own routes go first.
    return tables.lookup(target.gpu, problem._replace(op=record.measured_as, others=())).candidates + _OURS_FIRST


def torch_can_stand_in(problem: Problem, target: Target, pin: Candidate | None) -> bool:
    """When code fails to load, or no other backend is left, torch serves a call as it would without this library."""
    return not governing(pin, problem.op) and limits.torch_cannot(problem, target) is None


def veto(candidate: Candidate, problem: Problem, target: Target, is_pinned: bool = False) -> str | None:
    """Why the candidate must not run the problem, or None."""
    backend = get_backend(candidate.backend)
    if problem.op not in backend.ops:
        return f"it has no {problem.op}"
    return (
        backend.declines(problem, target, candidate.variant)
        or (None if is_pinned else backend.only_if_pinned(problem, target) or _waits_in_vain(backend, problem, target))
        or (None if target.device is None else backend.missing())
    )


def _waits_in_vain(backend: Backend, problem: Problem, target: Target) -> str | None:
    if backend.gives_way(problem) and veto(_CUSTOM, problem, target) is None:
        return "it waits for the device, and our kernels take this matrix without"
    return None
