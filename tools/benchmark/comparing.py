"""Take the comparisons case by case, and go on whatever a contender does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch

from linalg_dispatch.measure import work

from . import compiling, floor, measuring
from .cases import DX, Case, Comparison
from .contenders import enters
from .cusolverdx.calling import stored
from .results import FLOOR, Log, Row
from .workers import Crash, Failure, Runner, runner_for


def run(cubins: Path, comparisons: Mapping[str, Comparison], device: torch.device, log: Log) -> None:
    comparisons = {name: found for name, found in comparisons.items() if _can_run(name, found, cubins, device, log)}
    if not comparisons:
        return
    with runner_for(device) as runner:
        hardware = None
        with log.surviving("the floor"):
            hardware = runner.call(floor.measure, device)
            log.mention(str(hardware))
        if device.type == "cuda":
            entrants = [(n, case) for c in comparisons.values() for case in c.cases for n in _entrants(c, case)]
            with log.surviving("compiling ahead"):
                runner.call(measuring.compile_for, entrants, device, patience=compiling.PATIENCE_SECONDS)
            log.finish("compiled")
        for name, comparison in comparisons.items():
            crashed: set[tuple[str, str]] = set()  # a new worker takes seconds, so a contender gets one crash an op
            for case in comparison.cases:
                problem = measuring.as_run(case, device).problem
                floors = [Row(name, str(case), FLOOR, hardware.floor_us(problem))] if hardware else []
                log.add(*floors, *_rows(name, comparison, case, crashed, runner, cubins, device, log))
            with log.surviving("naming the peers' versions"):
                log.mention(*runner.call(measuring.peer_versions))
            log.finish(name)


def _can_run(name: str, comparison: Comparison, cubins: Path, device: torch.device, log: Log) -> bool:
    """cuSolverDx is its suite's only peer, so without it there is nothing to compare."""
    if DX in comparison.contenders:
        try:
            log.mention(*{f"{DX} {stored(case.problem, device, cubins).version}" for case in comparison.cases})
        except ImportError as reason:
            log.say(f"{name} is left out: {reason}")
            return False
    return True


def _entrants(comparison: Comparison, case: Case) -> list[str]:
    return [name for name in comparison.contenders if enters(name, case)]


def _rows(
    name: str,
    comparison: Comparison,
    named: Case,
    crashed: set[tuple[str, str]],
    runner: Runner,
    cubins: Path,
    device: torch.device,
    log: Log,
) -> Iterator[Row]:
    label, case, stock_us = str(named), measuring.as_run(named, device), None
    for contender in _entrants(comparison, named):
        if (contender, case.problem.op) in crashed:
            yield Row.failed(name, label, contender, "not tried, since it crashed on this op")
            continue
        try:
            time_us, note = runner.call(measuring.measure, contender, case, comparison.preallocated, device, cubins)
        except Failure as failure:
            if isinstance(failure, Crash):
                crashed.add((contender, case.problem.op))
            yield Row.failed(name, label, contender, failure)
            continue
        if time_us is None:
            if note:
                log.say_once(contender, f"{contender} is left out of {label}: {note}")
            continue
        stock_us = time_us if contender == "torch" else stock_us
        rates = work.flops(case.problem) / time_us / 1e6, work.bytes_moved(case.problem) / time_us / 1e3
        yield Row(name, label, contender, time_us, stock_us and stock_us / time_us, *rates, note)
