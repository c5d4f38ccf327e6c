"""Run accelerate(), replay, fuse and a few single calls, check the answers, and print the times beside torch's."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

import linalg_dispatch as ld

from ..core.op import OPS
from ..core.problem import Problem
from ..core.stock import stock
from ..cuda import compile_mode, devices
from ..measure import inputs, residuals
from ..measure.timing import Timer

_LIMIT_EPS = 30  # a stable routine leaves about 1, and so does a short program on well-conditioned matrices
_WARM_CALLS = 300  # replay and fuse record the first few, and later ones ever more rarely, to compare
_ROW = "{:<49}{:<18}{:>9}{:>11}{:>10}{:>9}  {}"

_Program = Callable[[Tensor, Tensor], Tensor]


class _WayIn(NamedTuple):
    """A program in plain torch, which takes a batch of matrices and one of vectors."""

    name: str
    task: str
    shape: tuple[int, int, int]
    plain: _Program
    ours: _Program
    within: Callable[[], contextlib.AbstractContextManager[object]] = contextlib.nullcontext


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    compile_mode.always_wait()
    on_gpu = torch.cuda.is_available() and devices.gpu_of(torch.device("cuda")) is not None
    device = torch.device("cuda" if on_gpu else "cpu")
    if on_gpu:
        print(f"On {torch.cuda.get_device_name()}, with torch {torch.__version__}. First calls compile their kernels.")
    else:
        print(f"torch {torch.__version__} finds no NVIDIA GPU, so this solves on the CPU, where calls go to torch.")

    timer = Timer(device, effort=3)
    # Single calls come first, since accelerate() leaves a few microseconds on each of torch's.
    errors = _single_calls(device, timer) + _ways_in(device, timer)
    right = all(error <= _LIMIT_EPS for error in errors)
    print("\nEvery answer checks out in double precision." if right else f"\nWRONG: an error is over {_LIMIT_EPS} eps.")
    return 0 if right else 1


def _single_calls(device: torch.device, timer: Timer) -> list[float]:
    """Prints a row for each, and what `explain` says of the first. Returns their backward errors."""
    on_gpu, errors, explanations = device.type == "cuda", [], []
    _print_heading("call", "backend", "" if on_gpu else "an H100 would pick")
    for problem in _problems(4096 if on_gpu else 256):
        operands = inputs.operands(problem, device)
        with ld.trace() as calls:
            result = inputs.call_for(problem)(*operands)
        errors.append(residuals.error_in_eps(problem, operands, result))
        ours, torchs = (timer.wall_us(inputs.call_for(problem, library), [operands]) for library in (ld, stock))
        shape, dtype = operands[0].shape, operands[0].dtype
        why = ld.explain(shape, problem.op, dtype=dtype, adjoint=problem.adjoint, device=device if on_gpu else "H100")
        explanations.append(why)
        figures = _figures(ours, torchs, errors[-1], on_gpu)
        _print_row(str(problem), calls[0].backend, *figures, "" if on_gpu else str(why.backend))
    print(f"\nexplain() gives the reasons for the first:\n{explanations[0]}")
    return errors


def _problems(batch: int) -> list[Problem]:
    return [
        OPS["lu_solve"].problem(batch, 32, 32, "float32", nrhs=1, adjoint=True),
        OPS["solve"].problem(batch, 32, 32, "float32", nrhs=1),
        OPS["inv"].problem(4 * batch, 8, 8, "complex64"),
        OPS["cholesky"].problem(batch, 32, 32, "float32"),
    ]


def _ways_in(device: torch.device, timer: Timer) -> list[float]:
    """Prints a row for each, and what became of the wrapped ones. Returns their errors against torch on the CPU."""
    on_gpu, errors = device.type == "cuda", []
    batch = 4096 if on_gpu else 16
    replayed, fused = ld.replay(_log_likelihood), ld.fuse(_surprise)
    ways = [
        _WayIn("accelerate()", "inverse kinematics", (batch, 6, 7), _least_motion, _least_motion, ld.accelerate),
        _WayIn("replay", "torch.distributions", (batch // 16, 8, 8), _log_likelihood, replayed),
        _WayIn("fuse", "Gaussian densities", (16 * batch, 3, 3), torch.vmap(_surprise), fused),
    ]
    _print_heading("program in plain torch", "through", "")
    timed = [_drawn(way.shape, device) for way in ways]
    times_in_torch = [timer.wall_us(way.plain, [operands]) for way, operands in zip(ways, timed, strict=True)]
    for way, operands, torchs in zip(ways, timed, times_in_torch, strict=True):
        fresh = _drawn(way.shape, device)  # so that a result kept from an earlier call would show
        with way.within():
            for _ in range(_WARM_CALLS if on_gpu else 5):
                way.ours(*operands)
            ours, result = timer.wall_us(way.ours, [operands]), way.ours(*fresh)
        exact = way.plain(*[operand.cpu().double() for operand in fresh])
        errors.append(float((result.cpu() - exact).norm() / exact.norm()) / torch.finfo(result.dtype).eps)
        name = f"{way.task} {'x'.join(map(str, way.shape))}"
        _print_row(name, way.name, *_figures(ours, torchs, errors[-1], on_gpu), "")
    print("", *[wrapped.explain().splitlines()[0] for wrapped in (replayed, fused)], sep="\n")
    return errors


def _least_motion(jacobians: Tensor, twists: Tensor) -> Tensor:
    return torch.linalg.pinv(jacobians) @ twists.unsqueeze(-1)


def _log_likelihood(roots: Tensor, points: Tensor) -> Tensor:
    return torch.distributions.MultivariateNormal(torch.zeros_like(points), roots @ roots.mT).log_prob(points)


def _surprise(root: Tensor, point: Tensor) -> Tensor:
    """For one problem."""
    covariance = root @ root.T
    return point @ torch.linalg.solve_ex(covariance, point).result + covariance.slogdet().logabsdet


def _drawn(shape: tuple[int, int, int], device: torch.device) -> tuple[Tensor, Tensor]:
    """Matrices near a multiple of the identity, and so well conditioned, with a vector each."""
    matrices = torch.rand(shape, device=device) - 0.5 + 4 * torch.eye(*shape[1:], device=device)
    return matrices, torch.randn(shape[:2], device=device)


def _figures(ours_us: float, torchs_us: float, error: float, on_gpu: bool) -> tuple[str, str, str, str]:
    return (
        f"{ours_us:.0f} us",
        f"{torchs_us:.0f} us",
        f"{torchs_us / ours_us:.1f}x" if on_gpu else "-",
        f"{error:.1f} eps",
    )


def _print_heading(first: str, second: str, last: str) -> None:
    print()
    _print_row(first, second, "time", "torch", "speed-up", "error", last)


def _print_row(*cells: str) -> None:
    print(_ROW.format(*cells).rstrip(), flush=True)
