"""Time whole programs in two processes: one on stock torch, and one under accelerate()."""

from __future__ import annotations

import contextlib
import functools
import statistics
from collections.abc import Sequence

import torch

from linalg_dispatch.cuda import background
from linalg_dispatch.frontend.acceleration import Acceleration
from linalg_dispatch.measure.timing import Timer

from . import compiling
from .cases import OURS
from .programs import CATALOGUE, hosting
from .programs.parts import Series, Supply, difference, is_missing
from .results import FIRST_RUNS, PROGRAMS, Log, Row
from .workers import Failure, Worker, newcomer

_TURNS = 7
_TURN_US = 40_000  # a message to a worker and back is timed too, and is under 1% of this
_DRY_TURN_US = 1000
_PATIENCE_SECONDS = 300  # a first step compiles, one by one, whatever compiling ahead has missed


def warm(names: Sequence[str], device: torch.device, log: Log) -> None:
    names = _installed(names, log)
    settings = {CATALOGUE[name].matmul for name in names}
    with contextlib.ExitStack() as stack:
        # The overrides of products stay once they are installed, and would slow a program that did not ask for them.
        workers = {key: stack.enter_context(contextlib.closing(Worker())) for key in ("stock", *settings) if names}
        if device.type == "cuda":
            _compile_ahead(names, device, log)
        for name in names:
            pair = workers["stock"], workers[CATALOGUE[name].matmul]
            try:
                for worker in pair:
                    worker.call(hosting.set_up, name, device)
                _record(PROGRAMS, name, pair, _take_turns(pair, device), log)
            except Failure as failure:
                log.add(Row.failed(PROGRAMS, CATALOGUE[name].label, OURS, failure))
    log.finish(PROGRAMS)


def cold(names: Sequence[str], device: torch.device, log: Log) -> None:
    """Processes start many at once, which is most of the wait. Their first steps are then timed one at a time."""
    names, at_once = _installed(names, log), background.cores()
    for start in range(0, len(names), at_once):
        with contextlib.ExitStack() as stack:
            chosen = names[start : start + at_once]
            pairs = {name: [stack.enter_context(newcomer()) for _ in range(2)] for name in chosen}
            failures = _set_up_all(pairs, device)
            for name, (stock, ours) in pairs.items():
                try:
                    if name in failures:
                        raise failures[name]
                    _record(FIRST_RUNS, name, (stock, ours), [(_step_us(stock, False), _step_us(ours, True))], log)
                except Failure as failure:
                    log.add(Row.failed(FIRST_RUNS, CATALOGUE[name].label, OURS, failure))
    log.finish(FIRST_RUNS)


def compile_for(names: Sequence[str], device: torch.device) -> None:
    """The programs must agree on `matmul`, since accelerate() holds for all threads."""
    jobs = []
    for name in names:
        with contextlib.suppress(Exception):  # the timed run meets the same error, and reports it
            step = CATALOGUE[name].build(Supply(device))
            jobs += [compiling.Job(part) for part in (step.parts if isinstance(step, Series) else [step])]
    with Acceleration(device.type, CATALOGUE[names[0]].matmul):
        compiling.side_by_side(jobs, device)


def _compile_ahead(names: Sequence[str], device: torch.device, log: Log) -> None:
    """In workers of their own, since threads may jumble gpytorch's global settings."""
    groups = [[name for name in names if CATALOGUE[name].matmul == matmul] for matmul in (False, True)]
    with contextlib.ExitStack() as stack:
        workers = []
        for group in filter(None, groups):
            workers.append(stack.enter_context(contextlib.closing(Worker())))
            workers[-1].send(compile_for, group, device)
        for worker in workers:
            with log.surviving("compiling ahead"):
                worker.receive(compiling.PATIENCE_SECONDS)
    log.say("compiled")


def _installed(names: Sequence[str], log: Log) -> list[str]:
    return [name for name in names if not is_missing(CATALOGUE[name].needs, name, log.say)]


def _set_up_all(pairs: dict[str, list[Worker]], device: torch.device) -> dict[str, Failure]:
    workers, failures = [(name, worker) for name, pair in pairs.items() for worker in pair], {}
    for name, worker in workers:
        worker.send(hosting.set_up, name, device)
    for name, worker in workers:
        try:
            worker.receive()
        except Failure as failure:
            failures[name] = failure
    return failures


def _step_us(worker: Worker, accelerated: bool, steps: int = 1) -> float:
    """The clock is here, because the timer is the library's. The worker answers when its device has finished."""
    turn = functools.partial(worker.call, hosting.take_steps, steps, accelerated, patience=_PATIENCE_SECONDS)
    return Timer(torch.device("cpu")).over_one_block(turn, 1) / steps


def _take_turns(pair: Sequence[Worker], device: torch.device) -> list[tuple[float, float]]:
    """Stock torch's time a step, and ours, in each turn."""
    turn_us, sides = _TURN_US if device.type == "cuda" else _DRY_TURN_US, []
    for worker, accelerated in zip(pair, (False, True), strict=True):
        steps = 1
        for _ in range(3):  # the first step is slow, and the second shares no message with others
            steps = max(1, round(turn_us / _step_us(worker, accelerated, steps)))
        sides.append(functools.partial(_step_us, worker, accelerated, steps))
    return [(sides[0](), sides[1]()) for _ in range(_TURNS)]


def _record(part: str, name: str, pair: Sequence[Worker], turns: Sequence[tuple[float, float]], log: Log) -> None:
    program = CATALOGUE[name]
    references, results = (worker.call(hosting.hand_over) for worker in pair)
    stock_us, our_us = map(statistics.median, zip(*turns, strict=True))
    gain = statistics.median(theirs / ours for theirs, ours in turns)
    log.add(Row(part, program.label, "torch", stock_us, 1.0))
    apart = difference(results, references)
    if apart <= program.tolerance:
        log.add(Row(part, program.label, OURS, our_us, gain, note=f"differ by {apart:.0e}"))
    else:
        log.add(Row.failed(part, program.label, OURS, f"differ by {apart:.0e}, and the limit is {program.tolerance}"))
