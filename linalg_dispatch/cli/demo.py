"""Solve a few batches, check the answers, and print the backend and the time beside torch's."""

from __future__ import annotations

import argparse
import functools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch

import linalg_dispatch as ld

from ..cuda import devices

_LIMIT_EPS = 30  # on the backward error; a stable routine leaves about 1
_ROW = "{:<22}{:<24}{:<18}{:>11}{:>11}{:>10}{:>9}  {}"


class Example(NamedTuple):
    op: str
    adjoint: bool
    matrix: torch.Tensor
    call: Callable[[Any], torch.Tensor]  # takes torch.linalg or this library
    sides: Callable[[torch.Tensor], tuple[torch.Tensor, torch.Tensor, torch.Tensor]]  # result -> (P, Q, R) with P Q = R


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    on_gpu = torch.cuda.is_available() and devices.gpu_of(torch.device("cuda")) is not None
    device = torch.device("cuda" if on_gpu else "cpu")
    if on_gpu:
        print(f"On {torch.cuda.get_device_name()}, with torch {torch.__version__}. First calls compile their kernels.")
    else:
        print(f"torch {torch.__version__} finds no NVIDIA GPU, so this solves on the CPU, where calls go to torch.")
    last = "" if on_gpu else "an H100 would pick"
    print("\n" + _ROW.format("op", "matrices", "backend", "time", "torch", "speed-up", "error", last).rstrip())

    errors = []
    for example in _examples(device, 4096 if on_gpu else 256):
        with ld.trace() as calls:
            errors.append(_error_in_eps(*example.sides(example.call(ld))))
        ours, torchs = (_seconds(functools.partial(example.call, linalg), device) for linalg in (ld, torch.linalg))
        shape, dtype = example.matrix.shape, example.matrix.dtype
        pick = None if on_gpu else ld.explain(shape, example.op, dtype=dtype, adjoint=example.adjoint, device="H100")
        row = _ROW.format(
            example.op + (", adjoint" if example.adjoint else ""),
            f"{'x'.join(map(str, shape))} {str(dtype).removeprefix('torch.')}",
            calls[0].backend,
            f"{ours * 1e6:.0f} us",
            f"{torchs * 1e6:.0f} us",
            f"{torchs / ours:.1f}x" if on_gpu else "-",
            f"{errors[-1]:.1f} eps",
            pick.backend if pick else "",
        )
        print(row.rstrip(), flush=True)

    right = all(error <= _LIMIT_EPS for error in errors)
    print("\nEvery answer checks out in double precision." if right else f"\nWRONG: an error is over {_LIMIT_EPS} eps.")
    return 0 if right else 1


def _examples(device: torch.device, batch: int) -> Iterator[Example]:
    generator = torch.Generator(device).manual_seed(0)

    def normal(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        return torch.randn(shape, dtype=dtype, device=device, generator=generator)

    a, b = normal(batch, 32, 32), normal(batch, 32, 1)
    lu, pivots, _ = torch.linalg.lu_factor_ex(a)
    yield Example("lu_solve", True, lu, lambda la: la.lu_solve(lu, pivots, b, adjoint=True), lambda x: (a.mH, x, b))
    yield Example("solve", False, a, lambda la: la.solve_ex(a, b).result, lambda x: (a, x, b))

    small, eye = normal(4 * batch, 8, 8, dtype=torch.complex64), torch.eye(8, device=device)
    yield Example("inv", False, small, lambda la: la.inv_ex(small).inverse, lambda x: (small, x, eye))

    gram = a @ a.mH + torch.eye(32, device=device)
    yield Example("cholesky", False, gram, lambda la: la.cholesky_ex(gram).L, lambda low: (low, low.mH, gram))


def _error_in_eps(first: torch.Tensor, second: torch.Tensor, product: torch.Tensor) -> float:
    """The batch's largest |P Q - R| / (|P| |Q|)."""
    p, q, r = (tensor.to(torch.complex128) for tensor in (first, second, product))
    norm = torch.linalg.matrix_norm
    return (norm(p @ q - r) / (norm(p) * norm(q))).max().item() / torch.finfo(first.dtype).eps


def _seconds(call: Callable[[], object], device: torch.device, repeats: int = 10) -> float:
    def block() -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        if device.type == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / repeats

    block()
    return statistics.median(block() for _ in range(3))
