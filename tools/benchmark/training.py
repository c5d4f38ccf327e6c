"""Forward plus backward of single ops, the examples and two small models: by `ld.*`, and under accelerate().

Short steps depend on the host: autograd hands a backward pass to another thread, which can cost 80 us for even one
multiplication. Under accelerate(), torch's own products, negations and masks also remain.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.frontend.acceleration import Acceleration
from linalg_dispatch.measure.timing import Timer

from . import compiling
from .cases import OURS
from .programs.parts import Step, difference, example, is_missing
from .results import LINEAR_ALGEBRA, Log, Row
from .switching import remove_overrides, switched_to, with_later_torch
from .workers import Failure, runner_for

_TOLERANCE = 1e-2
_DRY_BATCH = 16
_WAYS = ("direct", "accelerate", "matmul too")


class Workload(NamedTuple):
    build: Callable[[int, str], tuple[Step, Step | None]]  # from the batch and the device: by torch, and by `ld.*`
    rounds: int
    repeats: int
    ways: tuple[str, ...]
    needs: str = "torch"
    batch: int = 16_384  # on a GPU, unless another is asked for


class Lap(NamedTuple):
    time_us: float
    gain: float
    difference: float


class Race(NamedTuple):
    stock_us: float
    linear_algebra_us: float
    laps: dict[str, Lap]


def run(part: str, names: Sequence[str], device: torch.device, log: Log) -> None:
    names = [name for name in names if not is_missing(WORKLOADS[name].needs, name, log.say)]
    if device.type == "cuda":
        with runner_for(device) as runner, log.surviving("compiling ahead"):
            runner.call(compile_for, names, device, patience=compiling.PATIENCE_SECONDS)
    with runner_for(device) as runner:  # another, since threads may have jumbled gpytorch's global settings
        for name in names:
            try:
                found = runner.call(race, name, device)
            except Failure as failure:
                log.add(Row.failed(part, name, OURS, failure))
                continue
            rows = [Row(part, name, "torch", found.stock_us, 1.0)]
            rows.append(Row(part, name, LINEAR_ALGEBRA, found.linear_algebra_us))
            for way, lap in found.laps.items():
                row = Row(part, name, way, lap.time_us, lap.gain, note=f"differ by {lap.difference:.0e}")
                rows.append(row if lap.difference <= _TOLERANCE else Row.failed(part, name, way, row.note))
            log.add(*rows)
    log.finish(part)


def compile_for(names: Sequence[str], device: torch.device) -> None:
    """One way at a time, since accelerate() holds for all threads."""
    built = []
    for name in names:
        with contextlib.suppress(Exception):  # the race meets the same error, and reports it
            built.append(_steps(name, device))
    for way in _WAYS:
        compiling.side_by_side([compiling.Job(steps[way]) for steps in built if way in steps], device)


def race(name: str, device: torch.device, batch: int | None = None) -> Race:
    """Each way takes turns with stock torch, so that drift in the machine's speed cancels."""
    workload, timer, results = WORKLOADS[name], Timer(device), {}
    steps = with_later_torch(_steps(name, device, batch), "stock", device)
    for way, step in steps.items():
        with switched_to(way, device):
            results[way] = step()
    times: dict[str, list[float]] = {way: [] for way in steps}
    for turn in range(workload.rounds):
        for way in list(steps)[:: 1 if turn % 2 else -1]:
            with switched_to(way, device):
                steps[way]()
                times[way].append(timer.over_one_block(steps[way], workload.repeats))
    remove_overrides(device)
    laps = {}
    for way in (way for way in steps if way != "stock"):
        gain = statistics.median(theirs / ours for theirs, ours in zip(times["stock"], times[way], strict=True))
        laps[way] = Lap(statistics.median(times[way]), gain, difference(results[way], results["stock"]))
    return Race(statistics.median(times["stock"]), _linear_algebra_us(steps["stock"], timer), laps)


def _steps(name: str, device: torch.device, batch: int | None = None) -> dict[str, Step]:
    if batch is None:
        batch = WORKLOADS[name].batch if device.type == "cuda" else _DRY_BATCH
    torch.manual_seed(0)
    stock, direct = WORKLOADS[name].build(batch, device.type)

    def accelerated(matmul: bool) -> Sequence[torch.Tensor]:
        with Acceleration(device.type, matmul):
            return stock()

    ways = dict(zip(_WAYS, (direct or stock, lambda: accelerated(False), lambda: accelerated(True)), strict=True))
    return {"stock": stock, **{way: ways[way] for way in WORKLOADS[name].ways}}


def _linear_algebra_us(step: Step, timer: Timer) -> float:
    """The time that stock torch takes to repeat just the step's calls to the ops that we serve."""
    calls, served = [], {op.aten.name for op in OPS.values() if op.aten}

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            call = functools.partial(op, *args, **(kwargs or {}))
            if op.name().removeprefix("aten::") in served:
                calls.append(call)
            return call()

    with Recorder():
        step()
    with torch.no_grad():
        return min(timer.over_one_block(lambda: [call() for call in calls], 2) for _ in range(3))


def _one_op(name: str, batch: int, device: str) -> tuple[Step, Step]:
    root = torch.randn(batch, 32, 32, device=device)
    operands = [root @ root.mT / 32 + torch.eye(32, device=device)]
    if name.startswith("solve"):
        operands.append(torch.randn(batch, 32, 1, device=device))
    flags = {"upper": False} if name == "solve_triangular" else {}
    gradient = torch.randn_like(operands[-1].requires_grad_())
    operands[0].requires_grad_()

    def step(module: Any) -> Sequence[torch.Tensor]:
        for operand in operands:
            operand.grad = None
        getattr(module, name)(*operands, **flags).backward(gradient)
        return [operand.grad for operand in operands if operand.grad is not None]

    return functools.partial(step, torch.linalg), functools.partial(step, ld)


def _example(name: str, batch: int, device: str) -> tuple[Step, Step]:
    return example(name).build(batch, device)


def _small_botorch(batch: int, device: str) -> tuple[Step, None]:
    """The inner loop of Bayesian optimisation: an acquisition function and its gradient."""
    botorch = importlib.import_module("botorch")
    x = torch.rand(20, 3, dtype=torch.float64, device=device)
    y = torch.sin(6 * x).sum(-1, keepdim=True)
    acquisition = botorch.acquisition.qLogExpectedImprovement(botorch.models.SingleTaskGP(x, y), y.max())
    candidates = torch.rand(16, 2, 3, dtype=torch.float64, device=device, requires_grad=True)

    def stock() -> Sequence[torch.Tensor]:
        values = acquisition(candidates)
        return values.detach(), *torch.autograd.grad(values.sum(), candidates)

    return stock, None


SINGLE_OPS = {
    name: Workload(functools.partial(_one_op, name), 7, 10, _WAYS[:2])
    for name in ("solve", "inv", "cholesky", "solve_triangular")
}
EXAMPLES = {
    "gaussian_process": Workload(functools.partial(_example, "gaussian_process"), 5, 2, _WAYS[1:], "gpytorch"),
    **{
        name: Workload(functools.partial(_example, name), 5, 2, _WAYS)
        for name in ("kalman_filter", "mvdr_beamformer", "point_cloud_alignment")
    },
    # torch 2.11 takes its matrices one at a time, for about a millisecond each.
    "shampoo": Workload(functools.partial(_example, "shampoo"), 5, 2, _WAYS, batch=256),
}
SMALL_MODELS = {
    "small gpytorch": Workload(
        lambda _, device: _example("gaussian_process", 1, device), 30, 5, _WAYS[1:2], "gpytorch"
    ),
    "small botorch": Workload(_small_botorch, 30, 3, _WAYS[1:2], "botorch"),
}
WORKLOADS = SINGLE_OPS | EXAMPLES | SMALL_MODELS
