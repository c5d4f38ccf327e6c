"""Compile the kernels of a backward pass beside that of the forward pass, so that a first step waits only once."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import torch

from ..core import torch_private
from ..core.op import RECORDS, Op
from ..core.request import Request, row_major
from ..cuda import devices, promotion
from ..dispatch import planning

_met: set[tuple[str, torch.dtype, torch.device]] = set()


@contextlib.contextmanager
def planning_steps(op: Op, matrix: torch.Tensor) -> Iterator[None]:
    """Around the planning of a call that needs a derivative. Only the first of its op and dtype does anything."""
    steps, key = op.derivative.slow_to_compile if op.derivative else (), (op.name, matrix.dtype, matrix.device)
    is_new = steps and key not in _met and not torch_private.is_recording()  # which sees no other thread
    if not is_new or devices.gpu_of(matrix.device) is None or promotion.is_capturing(matrix.device):
        yield
        return
    _met.add(key)
    with ThreadPoolExecutor(len(steps)) as threads:
        # Their outcomes are not read: a step that cannot be planned meets the same error when it is called.
        threads.map(functools.partial(_plan, matrix=matrix), steps)
        yield


def _plan(step: str, matrix: torch.Tensor) -> None:
    record, square = RECORDS[step], row_major((*matrix.shape[:-2], matrix.shape[-1], matrix.shape[-1]), matrix.dtype)
    request = record.request([square] * len(record.operands), tuple([option.default for option in record.options]))
    if isinstance(request, Request):
        with torch.cuda.device(matrix.device if matrix.is_cuda else -1):
            planning.make_plan(request, matrix.device, None, "")
