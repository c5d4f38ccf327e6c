"""Repeat a call from an empty kernel cache, until it has moved from its reference kernels to the tuned ones."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence

import torch

from linalg_dispatch.cuda import promotion
from linalg_dispatch.measure import inputs
from linalg_dispatch.measure.timing import Timer

from .cases import OURS, Case
from .contenders import entry
from .measuring import EFFORT, as_run
from .results import REFERENCE, TUNED_FROM, WARM_UP, Log, Row
from .workers import Failure, newcomer

_LONGEST_SECONDS = 45


def run(cases: Sequence[Case], device: torch.device, log: Log) -> None:
    with contextlib.ExitStack() as stack:
        workers = [stack.enter_context(newcomer()) for _ in cases]
        for worker in workers:  # none may still be starting while another is timed
            with log.surviving("starting a process"):
                worker.call(int)
        for case, worker in zip(cases, workers, strict=True):
            try:
                times = worker.call(follow, as_run(case, device), device)
            except Failure as failure:
                log.add(Row.failed(WARM_UP, str(case), OURS, failure))
            else:
                log.add(*(Row(WARM_UP, str(case), name, time_us) for name, time_us in times.items()))
            worker.close()
    log.finish(WARM_UP)


def follow(case: Case, device: torch.device) -> dict[str, float]:
    operands, timer = inputs.operands(case.problem, device), Timer(device, EFFORT)
    stock, ours = entry("torch", case, operands), entry(OURS, case, operands)
    assert stock is not None
    assert ours is not None
    stock_us = timer.wall_us(stock.call, [operands])

    start = time.perf_counter()
    reference_us = timer.wall_us(ours.call, [operands])
    launches = 0
    while launches < _reference_launches():
        launches = _reference_launches()
        if time.perf_counter() - start > _LONGEST_SECONDS:
            raise TimeoutError(f"no tuned kernel took over in {_LONGEST_SECONDS} s")
        timer.over_one_block(lambda: ours.call(*operands), 1)
    from_us = 1e6 * (time.perf_counter() - start)
    tuned_us = timer.wall_us(ours.call, [operands])
    return {"torch": stock_us, REFERENCE: reference_us, OURS: tuned_us, TUNED_FROM: from_us}


def _reference_launches() -> int:
    return sum(tuned.launches_without for tuned in promotion.known.values())
