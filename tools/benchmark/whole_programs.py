"""Time whole programs and the steps of other libraries: start their processes, compile ahead, and race them."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence

import torch

from linalg_dispatch.cuda import background
from linalg_dispatch.frontend.acceleration import Acceleration

from . import compiling, later_torch
from .programs import CATALOGUE, hosting, program_named
from .programs.hosting import Way
from .programs.parts import Series, Supply, is_missing
from .results import FIRST_RUNS, LIBRARIES, PROGRAMS, Log
from .turns import Race
from .workers import Worker, newcomer

_CALLS_UNTIL_REPLAYED = 6


def warm(names: Sequence[str], device: torch.device, log: Log) -> None:
    names = _installed(names, log)
    groups = [[name for name in names if CATALOGUE[name].matmul == matmul] for matmul in (False, True)]
    rehearsals = [functools.partial(compile_for, group, device) for group in groups if group]
    _race_all(PROGRAMS, names, [Way.ACCELERATED], rehearsals, device, log)


def of_libraries(names: Sequence[str], device: torch.device, log: Log) -> None:
    names = _installed(names, log)
    rehearsals = [functools.partial(rehearse, name, device) for name in names]
    _race_all(LIBRARIES, names, [Way.ACCELERATED, Way.REPLAYED], rehearsals, device, log)


def cold(names: Sequence[str], device: torch.device, log: Log) -> None:
    """The first step in a new process with empty caches, the library's import included.

    Processes start many at once, which is most of the wait. Their first steps are then timed one at a time.
    """
    names, at_once, ways = _installed(names, log), background.cores(), (Way.STOCK, Way.ACCELERATED)
    for start in range(0, len(names), at_once):
        with contextlib.ExitStack() as stack:
            chosen = names[start : start + at_once]
            races = [Race(name, {way: stack.enter_context(newcomer()) for way in ways}, device) for name in chosen]
            for race in races:
                race.ready()
            for race in races:
                race.first_steps()
                log.add(*race.rows(FIRST_RUNS))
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


def rehearse(name: str, device: torch.device) -> None:
    """Recording needs the kernels of accelerate(), and the graph those of its products too."""
    hosting.set_up(name, Way.REPLAYED, device)
    hosting.take_steps(_CALLS_UNTIL_REPLAYED)


def _race_all(
    part: str,
    names: Sequence[str],
    ours: Sequence[Way],
    rehearsals: Sequence[Callable[[], None]],
    device: torch.device,
    log: Log,
) -> None:
    ways = [Way.STOCK, *[Way.LATER] * later_torch.runs_on(device), *ours]

    def key(name: str, way: Way) -> tuple[Way, bool]:
        """The overrides of products stay once they are installed, and would slow a program that did not ask."""
        return way, way is Way.ACCELERATED and program_named(name).matmul

    with contextlib.ExitStack() as stack:
        keys = dict.fromkeys(key(name, way) for name in names for way in ways)
        workers = {each: stack.enter_context(contextlib.closing(Worker())) for each in keys}
        if device.type == "cuda":
            _compile_ahead(rehearsals, log)
        for name in names:
            race = Race(name, {way: workers[key(name, way)] for way in ways}, device)
            race.ready()
            race.warm_steps()
            log.add(*race.rows(part))
    log.finish(part)


def _compile_ahead(rehearsals: Sequence[Callable[[], None]], log: Log) -> None:
    """In workers of their own, since threads may jumble gpytorch's global settings."""
    with contextlib.ExitStack() as stack:
        workers = [stack.enter_context(contextlib.closing(Worker())) for _ in rehearsals]
        for worker, rehearsal in zip(workers, rehearsals, strict=True):
            worker.send(rehearsal)
        for worker in workers:
            with log.surviving("compiling ahead"):
                worker.receive(compiling.PATIENCE_SECONDS)
    log.say("compiled")


def _installed(names: Sequence[str], log: Log) -> list[str]:
    return [name for name in names if not is_missing(program_named(name).needs, name, log.say)]
