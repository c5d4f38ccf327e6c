"""QR factorisation, and least squares by it."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from .. import stock
from ..cuda import devices
from .calling import call
from .out_argument import copy_into

_types: Any = torch.return_types  # torch's stubs omit these classes


def qr(A: Tensor, mode: str = "reduced", *, out: Any = None) -> Any:
    """`torch.linalg.qr`: (Q, R), by Householder reflections with LAPACK's signs."""
    outputs = call("qr", (A,), (mode,), out)
    if outputs is None:
        return stock.qr(A, mode, out=out)
    return _types.linalg_qr(outputs)


def lstsq(input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None, out: Any = None) -> Any:
    """`torch.linalg.lstsq` as on CUDA, where the only driver is "gels": A must have full rank.

    Waits for the device, and raises if R has a zero on its diagonal. Under graph capture it cannot wait, and the
    solution for such a matrix is not finite.
    """
    is_gels = driver == "gels" or (driver is None and _defaults_to_gels(input))
    outputs = call("lstsq", (input, b), (), None, _name_if_it_can_wait(input)) if is_gels else None
    if outputs is None:
        return stock.lstsq(input, b, rcond, driver=driver, out=out)
    solution, residuals = outputs[:2]
    results = (solution, residuals, solution.new_empty(0, dtype=torch.int64), residuals.new_empty(0))
    return _types.linalg_lstsq(results if out is None else copy_into(out, results))


def _defaults_to_gels(a: Tensor) -> bool:
    """On the CPU torch's default driver is "gelsy", which reveals rank: a different function."""
    return isinstance(a, Tensor) and (a.is_cuda or (not torch.compiler.is_compiling() and bool(devices.gpu_of(a.device))))


def _name_if_it_can_wait(a: Tensor) -> str:
    capturing = not torch.compiler.is_compiling() and a.is_cuda and torch.cuda.is_current_stream_capturing()
    return "" if capturing else "torch.linalg.lstsq"
