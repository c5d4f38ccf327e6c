"""Time training beside stock torch: forward plus backward of four ops, the examples, and small GP programs."""

from __future__ import annotations

import argparse
import functools
import importlib
import statistics
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.cuda import compile_mode
from linalg_dispatch.frontend.acceleration import OPTIONAL_SWITCHES, SWITCHES, Acceleration
from linalg_dispatch.measure.timing import Timer

Program = Callable[[], Sequence[torch.Tensor]]

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TIMED_OPS = ("solve", "inv", "cholesky", "solve_triangular")
EXAMPLES = ("gaussian_process", "kalman_filter", "mvdr_beamformer", "shampoo", "point_cloud_alignment")


def race(name: str, stock: Program, rivals: dict[str, Program], rounds: int, repeats: int) -> None:
    """Print a row for each rival. They take turns with stock torch, so that drift in the machine's speed cancels."""
    timer = Timer(torch.device(DEVICE))
    programs = {"stock": stock, **rivals}
    results = {way: program() for way, program in programs.items()}
    times: dict[str, list[float]] = {way: [] for way in programs}
    for turn in range(rounds):
        for way in list(programs)[:: 1 if turn % 2 else -1]:
            remove_overrides()
            programs[way]()
            times[way].append(timer.over_one_block(programs[way], repeats))
    remove_overrides()
    stock_time = statistics.median(times["stock"])
    share = linear_algebra_us(stock, timer) / stock_time
    for way in rivals:
        gain = statistics.median(theirs / ours for theirs, ours in zip(times["stock"], times[way], strict=True))
        pairs = zip(results[way], results["stock"], strict=True)
        difference = max(((ours - theirs).norm() / theirs.norm()).item() for ours, theirs in pairs)
        milliseconds = f"{stock_time / 1e3:9.3f}{statistics.median(times[way]) / 1e3:9.3f}"
        print(f"{name:18}{way:11}{milliseconds}{gain:7.2f}x{share:8.0%}{difference:12.1e}", flush=True)


def remove_overrides() -> None:
    """Even switched off, they would slow the baseline a little."""
    for switches in (SWITCHES, OPTIONAL_SWITCHES):
        switches[DEVICE].uninstall()


def linear_algebra_us(program: Program, timer: Timer) -> float:
    """The time that stock torch takes to repeat just the program's calls to the ops that we serve."""
    calls, served = [], {op.aten.name for op in OPS.values() if op.aten}

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            call = functools.partial(op, *args, **(kwargs or {}))
            if op.name().removeprefix("aten::") in served:
                calls.append(call)
            return call()

    with Recorder():
        program()
    with torch.no_grad():
        return min(timer.over_one_block(lambda: [call() for call in calls], 2) for _ in range(3))


def accelerated(program: Program, matmul: bool = False) -> Program:
    def run() -> Sequence[torch.Tensor]:
        with Acceleration(DEVICE, matmul):
            return program()

    return run


def one_op(name: str, batch: int) -> None:
    root = torch.randn(batch, 32, 32, device=DEVICE)
    operands = [root @ root.mT / 32 + torch.eye(32, device=DEVICE)]
    if name.startswith("solve"):
        operands.append(torch.randn(batch, 32, 1, device=DEVICE))
    flags = {"upper": False} if name == "solve_triangular" else {}
    gradient = torch.randn_like(operands[-1].requires_grad_())
    operands[0].requires_grad_()

    def step(module: Any) -> Sequence[torch.Tensor]:
        for operand in operands:
            operand.grad = None
        getattr(module, name)(*operands, **flags).backward(gradient)
        return [operand.grad for operand in operands if operand.grad is not None]

    stock = functools.partial(step, torch.linalg)
    race(name, stock, {"direct": functools.partial(step, ld), "accelerate": accelerated(stock)}, rounds=7, repeats=10)


def example(name: str, batch: int) -> None:
    stock, ours = importlib.import_module(name).build(batch, DEVICE)
    rivals = {} if name == "gaussian_process" else {"direct": ours}
    rivals |= {"accelerate": accelerated(stock), "matmul too": accelerated(stock, matmul=True)}
    race(name, stock, rivals, rounds=5, repeats=2)


def small_gpytorch() -> None:
    stock, _ = importlib.import_module("gaussian_process").build(1, DEVICE)
    race("small gpytorch", stock, {"accelerate": accelerated(stock)}, rounds=30, repeats=5)


def small_botorch() -> None:
    """The inner loop of Bayesian optimisation: an acquisition function and its gradient."""
    botorch = importlib.import_module("botorch")
    x = torch.rand(20, 3, dtype=torch.float64, device=DEVICE)
    y = torch.sin(6 * x).sum(-1, keepdim=True)
    acquisition = botorch.acquisition.qLogExpectedImprovement(botorch.models.SingleTaskGP(x, y), y.max())
    candidates = torch.rand(16, 2, 3, dtype=torch.float64, device=DEVICE, requires_grad=True)

    def stock() -> Sequence[torch.Tensor]:
        values = acquisition(candidates)
        return values.detach(), *torch.autograd.grad(values.sum(), candidates)

    race("small botorch", stock, {"accelerate": accelerated(stock)}, rounds=30, repeats=3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=16384 if DEVICE == "cuda" else 16, help="for ops and examples")
    parser.add_argument("--only", choices=("ops", "examples", "small"), help="run one part")
    args = parser.parse_args()
    compile_mode.always_wait()
    sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
    parts: dict[str, list[Callable[[], None]]] = {
        "ops": [functools.partial(one_op, name, args.batch) for name in TIMED_OPS],
        "examples": [functools.partial(example, name, args.batch) for name in EXAMPLES],
        "small": [small_gpytorch, small_botorch],
    }
    where = torch.cuda.get_device_name() if DEVICE == "cuda" else "no GPU, so every way runs torch's CPU routines"
    print(f"{where}; torch {torch.__version__}; batch {args.batch}; linalg is its share of the stock time")
    print(f"{'program':18}{'way':11}{'stock ms':>9}{'ours ms':>9}{'gain':>8}{'linalg':>8}{'difference':>12}")
    status = 0
    for part in [args.only] if args.only else parts:
        for measure in parts[part]:
            torch.manual_seed(0)
            try:
                measure()
            except Exception:  # a missing library, say: the other rows are still worth having
                traceback.print_exc(limit=-3)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
