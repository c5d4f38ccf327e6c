"""Launch a stored kernel on tensors, by the launcher of our own kernels."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor

from linalg_dispatch.core.problem import Problem
from linalg_dispatch.core.request import Tensors
from linalg_dispatch.cuda import cache, devices, launch

from . import store
from .shapes import KERNELS


def stored(problem: Problem, device: torch.device, folder: Path) -> store.Built:
    """Raises ImportError, as any peer does that is not installed."""
    if (gpu := devices.gpu_of(device)) is None:
        raise ImportError("it needs a GPU")
    if (built := store.load(folder, KERNELS[problem.op, problem.mode, problem.n], gpu.capability)) is None:
        raise ImportError(f"{folder} lacks current kernels for this GPU: run `python -m tools.benchmark.cusolverdx`")
    return built


class Solver:
    """It is spared what a user would add: its operands come in its best layout, and its outputs are made once."""

    def __init__(self, problem: Problem, device: torch.device, folder: Path) -> None:
        (kernel, _, cubin), gpu = stored(problem, device, folder), devices.gpu_of(device)
        assert gpu is not None
        batch, n, shape = problem.batch, problem.n, kernel.shape
        if batch % shape.matrices:
            raise ValueError(f"{kernel.name} takes a multiple of {shape.matrices} matrices, not {batch}")
        self._problem, self._by_rows = problem, shape.by_rows
        self._matrices = torch.full((2, batch, n, n), torch.nan, device=device)
        self._vector = torch.full((batch, n), torch.nan, device=device)
        self._info = torch.zeros(batch, dtype=torch.int32, device=device)
        self._outputs = [output.data_ptr() for output in (*self._matrices, self._vector, self._info)]

        cache.in_memory[cache.path_of(kernel.program, gpu.capability)] = cubin  # so the launcher compiles nothing
        geometry = (batch // shape.matrices, 1), (shape.threads, 1), kernel.shared_bytes
        self._launch = launch.load(kernel.program, device, gpu).launcher(*geometry, 2 + len(self._outputs), b"")

    def laid_out(self, operand: Tensor) -> Tensor:
        return (operand if self._by_rows else operand.mT).contiguous()

    def __call__(self, a: Tensor, b: Tensor | None = None) -> None:
        self._launch(a.data_ptr(), 0 if b is None else b.data_ptr(), *self._outputs)

    def results(self) -> Tensors:
        """Of the latest call, as torch would return them."""
        if self._info.any():
            raise ArithmeticError("it reports a failure for a sound matrix")
        (first, second), vector = self._matrices if self._by_rows else self._matrices.mT, self._vector
        return {
            "cholesky": (first,),
            "lu_factor": (first, vector.view(torch.int32)),
            "solve": (vector.unsqueeze(-1),),
            "qr": (first if self._problem.mode == "reduced" else vector[:0], second),
            "eigh": (vector, first),
            "eigvalsh": (vector,),
            "svd": (first, vector, second),
            "svdvals": (vector,),
        }[self._problem.op]
