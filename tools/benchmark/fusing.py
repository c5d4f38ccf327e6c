"""Time functions of one problem under `fuse`, beside `vmap` on stock torch and under accelerate(matmul=True)."""

from __future__ import annotations

import functools
import statistics
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor

import linalg_dispatch as ld
from linalg_dispatch.frontend.acceleration import Acceleration
from linalg_dispatch.measure.timing import Timer

from . import compiling
from .cases import OURS
from .programs.mapped import MAPPED, Mapped
from .programs.parts import Step, Supply, difference
from .results import ACCELERATED, FUSED, Log, Row
from .switching import switched_to, with_later_torch
from .workers import Failure, runner_for

_TOLERANCE = 1e-3
_BLOCK_US, _BLOCKS = 20_000, 5


def run(names: Sequence[str], device: torch.device, log: Log) -> None:
    with runner_for(device) as runner:
        if device.type == "cuda":
            with log.surviving("compiling ahead"):
                runner.call(compile_for, names, device, patience=compiling.PATIENCE_SECONDS)
        for name in names:
            try:
                rows = runner.call(race, name, device)
            except Failure as failure:
                rows = [Row.failed(FUSED, name, OURS, failure)]
            log.add(*rows)
    log.finish(FUSED)


def compile_for(names: Sequence[str], device: torch.device) -> None:
    """The kernels of the accelerated peer."""
    jobs = [compiling.Job(_steps(MAPPED[name](Supply(device)))[ACCELERATED]) for name in names]
    with Acceleration(device.type, True):
        compiling.side_by_side(jobs, device)


def race(name: str, device: torch.device) -> list[Row]:
    torch.manual_seed(0)
    timer, results, times = Timer(device), {}, {}
    for way, step in with_later_torch(_steps(MAPPED[name](Supply(device))), "torch", device).items():
        with switched_to(way, device), Acceleration(device.type, True) if way == ACCELERATED else nullcontext():
            results[way] = step()
            calls = max(1, min(100, int(_BLOCK_US / timer.over_one_block(step, 2)))) if device.type == "cuda" else 1
            times[way] = statistics.median(timer.over_one_block(step, calls) for _ in range(_BLOCKS))
    rows = []
    for way, time_us in times.items():
        apart = difference(results[way], results["torch"])
        row = Row(FUSED, name, way, time_us, times["torch"] / time_us, note=f"differ by {apart:.0e}")
        rows.append(row if apart <= _TOLERANCE else Row.failed(FUSED, name, way, row.note))
    return rows


def _steps(mapped: Mapped) -> dict[str, Step]:
    function, in_dims = mapped.function, mapped.in_dims
    ways: dict[str, Callable[..., Tensor]] = {
        "torch": torch.vmap(function, in_dims, chunk_size=mapped.chunk),
        ACCELERATED: torch.vmap(function, in_dims),
        OURS: ld.fuse(function, in_dims),
    }
    arguments = [argument.detach().requires_grad_(mapped.trains) for argument in mapped.arguments]

    def step(batched: Callable[..., Tensor]) -> Sequence[Tensor]:
        result = batched(*arguments)
        return torch.autograd.grad(result.sum(), arguments) if mapped.trains else [result]

    return {way: functools.partial(step, batched) for way, batched in ways.items()}
