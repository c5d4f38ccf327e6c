"""Check one contender's result for one case, then time it. On a GPU this runs in a worker.

A time is the median of three or five blocks of calls, each of which ends when the device has finished. A call of over
12 ms is timed twice, and the lower time kept.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

import linalg_dispatch as ld
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.core.request import DTYPES, Tensors
from linalg_dispatch.errors import NoBackendError
from linalg_dispatch.measure import inputs, residuals
from linalg_dispatch.measure.timing import Timer

from . import compiling
from .cases import OURS, PEERS, PINNED, Case
from .contenders import entry, setting_of
from .cusolverdx.store import USUAL_FOLDER

EFFORT = 3  # blocks of calls last 2.4 ms
_BEYOND_L2_BYTES = 2**27
_SLOW_US = 50_000
_USABLE_ERROR = 1e-2  # a peer's Jacobi iterations can miss LAPACK's accuracy, but a user would still take the result

_held: dict[Problem, list[Tensors]] = {}  # the operands of the case in hand


class Outcome(NamedTuple):
    time_us: float | None  # None if the contender is left out
    note: str = ""


def as_run(case: Case, device: torch.device) -> Case:
    """A dry run keeps a case's form, and whether it is square, tall or wide, at a tiny size."""
    if device.type == "cuda":
        return case
    p = case.problem
    rows, n = min(p.rows, 16 + 8 * (p.rows > p.n)), min(p.n, 16 + 8 * (p.n > p.rows))
    return case._replace(problem=p._replace(batch=min(p.batch, 4), rows=rows, n=n, nrhs=min(p.nrhs, 16)))


def compile_for(entrants: Sequence[tuple[str, Case]], device: torch.device) -> None:
    """Our kernels go to the cache on disk, and JAX's programs stay in this process."""

    def call_once(name: str, case: Case) -> None:
        operands = inputs.operands(case.problem, device)
        with setting_of(name, device):
            if found := entry(name, case, operands):
                found.call(*map(found.to_array, operands))
                if found.wait:
                    found.wait()

    def jobs(chosen: list[tuple[str, Case]]) -> list[compiling.Job]:
        return [compiling.Job(functools.partial(call_once, *e), inputs.bytes_needed(e[1].problem)) for e in chosen]

    ours = [(name, case) for name, case in entrants if name in (OURS, "custom")]
    ours.sort(key=lambda entrant: -entrant[1].problem.n)  # the slowest first, so that all end together
    # JAX picks a product's kernel by timing several, which other work on the GPU would upset.
    in_jax = [(name, case) for name, case in entrants if name == "JAX" and case.problem.op != "matmul"]
    compiling.side_by_side(jobs(in_jax[:1]), device)  # it must start up on one thread
    compiling.side_by_side(jobs(ours + in_jax[1:]), device)


def measure(name: str, case: Case, preallocated: bool, device: torch.device, cubins: Path = USUAL_FOLDER) -> Outcome:
    """Raises if the call does, or if its result is wrong. The note has the dispatcher's route, or a peer's error."""
    sets = _operand_sets(case.problem, device)
    try:
        return _check_and_time(name, case, sets, preallocated, cubins)
    except (ImportError, NoBackendError) as reason:
        if name not in (PEERS if isinstance(reason, ImportError) else PINNED):
            raise
        return Outcome(None, " ".join(str(reason).split())[:200])


def peer_versions() -> list[str]:
    return [f"{name} {module.__version__}" for name in ("CuPy", "JAX") if (module := sys.modules.get(name.lower()))]


def _operand_sets(problem: Problem, device: torch.device) -> list[Tensors]:
    """Up to five copies take turns, so only operands under about 10 MB rest in an H100's L2 cache."""
    if problem not in _held:
        _held.clear()
        _share_memory(device)
        operands = inputs.operands(problem, device)
        copies = min(4, _BEYOND_L2_BYTES // sum(operand.nbytes for operand in operands))
        _held[problem] = [operands, *(tuple(operand.clone() for operand in operands) for _ in range(copies))]
    return _held[problem]


def _share_memory(device: torch.device) -> None:
    """Each library hoards what it has freed, and none can take from another's hoard."""
    if device.type == "cuda":
        free, total = torch.cuda.mem_get_info(device)
        if 2 * free < total:
            torch.cuda.empty_cache()
            if cupy := sys.modules.get("cupy"):
                cupy.get_default_memory_pool().free_all_blocks()


def _check_and_time(name: str, case: Case, sets: list[Tensors], preallocated: bool, cubins: Path) -> Outcome:
    found, device = entry(name, case, sets[0], preallocated, cubins), sets[0][0].device
    if found is None:
        return Outcome(None)
    arrays = [tuple(map(found.to_array, operands)) for operands in sets]
    timer, results = Timer(device, EFFORT, found.wait), []
    with setting_of(name, device), ld.trace() as calls:
        first_us = timer.over_one_block(lambda: results.append(found.call(*arrays[0])), 1)
    remark = _grade(case.problem, sets[0], found.to_torch(results.pop()), is_peer=name in PEERS)
    note = calls[0].backend if calls and name == OURS else remark

    with setting_of(name, device):
        # The first call may have been slow only because it compiled. If a second is slow too, those two are enough.
        if first_us > _SLOW_US and (second_us := timer.over_one_block(lambda: found.call(*arrays[-1]), 1)) > _SLOW_US:
            return Outcome(min(first_us, second_us), note)
        return Outcome(timer.wall_us(found.call, arrays), note)


def _grade(problem: Problem, operands: Tensors, result: Any, is_peer: bool) -> str:
    if not problem.left:  # X A = B is the transpose of what the grader knows
        operands, result = tuple(operand.mT for operand in operands), result.mT
    fault = residuals.fault(problem, operands, result)
    if fault is None:
        return ""
    eps = torch.finfo(DTYPES[problem.dtype]).eps
    if is_peer and residuals.error_in_eps(problem, operands, result) * eps < _USABLE_ERROR:
        return f"inexact: {fault}"
    raise ArithmeticError(fault)
