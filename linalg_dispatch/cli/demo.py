"""Solve a few batches, check the answers, and print the backend and the time beside torch's."""

from __future__ import annotations

import argparse

import torch

import linalg_dispatch as ld

from ..core.op import OPS
from ..core.problem import Problem
from ..core.stock import stock
from ..cuda import compile_mode, devices
from ..measure import inputs, residuals
from ..measure.timing import Timer

_LIMIT_EPS = 30  # on the backward error; a stable routine leaves about 1
_ROW = "{:<49}{:<18}{:>9}{:>11}{:>10}{:>9}  {}"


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
    last = "" if on_gpu else "an H100 would pick"
    print("\n" + _ROW.format("call", "backend", "time", "torch", "speed-up", "error", last).rstrip())

    timer, errors = Timer(device, effort=3), []
    for problem in _problems(4096 if on_gpu else 256):
        operands = inputs.operands(problem, device)
        with ld.trace() as calls:
            result = inputs.call_for(problem)(*operands)
        errors.append(residuals.error_in_eps(problem, operands, result))
        ours, torchs = (timer.wall_us(inputs.call_for(problem, library), [operands]) for library in (ld, stock))
        shape, dtype = operands[0].shape, operands[0].dtype
        pick = None if on_gpu else ld.explain(shape, problem.op, dtype=dtype, adjoint=problem.adjoint, device="H100")
        row = _ROW.format(
            str(problem),
            calls[0].backend,
            f"{ours:.0f} us",
            f"{torchs:.0f} us",
            f"{torchs / ours:.1f}x" if on_gpu else "-",
            f"{errors[-1]:.1f} eps",
            pick.backend if pick else "",
        )
        print(row.rstrip(), flush=True)

    right = all(error <= _LIMIT_EPS for error in errors)
    print("\nEvery answer checks out in double precision." if right else f"\nWRONG: an error is over {_LIMIT_EPS} eps.")
    return 0 if right else 1


def _problems(batch: int) -> list[Problem]:
    return [
        OPS["lu_solve"].problem(batch, 32, 32, "float32", nrhs=1, adjoint=True),
        OPS["solve"].problem(batch, 32, 32, "float32", nrhs=1),
        OPS["inv"].problem(4 * batch, 8, 8, "complex64"),
        OPS["cholesky"].problem(batch, 32, 32, "float32"),
    ]
