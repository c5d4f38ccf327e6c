"""Least squares."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..core.op import Aten, Op, Output, Shapes, register
from ..core.request import DTYPE_NAMES, Layout, Tensors, column_major, row_major
from ..core.shapes import broadcast, is_vector
from ..core.stock import stock
from ..core.torch_private import empty_beside
from ..frontend.calling import decline, dispatch, or_else
from ..frontend.out_argument import copy_into
from ..frontend.routing import run
from . import parts
from .parts import INFO, MATRIX, RIGHT_HAND_SIDE, return_types
from .tall_lstsq import BY_CHUNKS

_OTHER_DRIVER = 'only the driver "gels" is served'


@or_else(stock.lstsq)
def lstsq(input: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None, out: Any = None) -> Any:
    """`torch.linalg.lstsq` as on CUDA, where the only driver is "gels": A must have full rank.

    Waits for the device, and raises if R has a zero on its diagonal. Under graph capture it cannot wait, and the
    solution for such a matrix is not finite.
    """
    if not _is_gels(input, driver):
        return decline("lstsq", _OTHER_DRIVER)
    if not (isinstance(rcond, (float, int, type(None))) and _can_copy_into(out, input)):
        return decline("lstsq", "this `rcond` or `out` is not served")
    if (outputs := dispatch("lstsq", (input, b), (), None, _error_prefix(input))) is None:
        return None
    results = _results(outputs)
    return return_types.linalg_lstsq(results if out is None else copy_into(out, results))


def _in_aten(a: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Tensors | None:
    outputs = run("lstsq", (a, b), (), _error_prefix(a)) if _is_gels(a, driver) else decline("lstsq", _OTHER_DRIVER)
    return outputs and _results(outputs)


def _results(outputs: Tensors) -> Tensors:
    """With the rank and the singular values, which "gels" leaves empty."""
    solution, residuals = outputs[:2]
    return solution, residuals, empty_beside(solution, torch.int64), empty_beside(solution, residuals.dtype)


def _is_gels(a: Tensor, driver: str | None) -> bool:
    """On the CPU torch's default driver is "gelsy", which reveals rank: a different function."""
    if not isinstance(a, Tensor) or driver is not None:
        return isinstance(a, Tensor) and driver == "gels"
    return parts.is_on_gpu(a)


def _can_copy_into(out: Any, a: Tensor) -> bool:
    """Any other `out` is for torch to judge: it casts some dtypes, and refuses the rest."""
    if out is None:
        return True
    if torch.compiler.is_compiling() or a.dtype not in DTYPE_NAMES:
        return False
    if not isinstance(out, (tuple, list)) or any(type(target) is not Tensor or target.requires_grad for target in out):
        return False
    real = a.dtype.to_real()
    return [(t.dtype, t.device) for t in out] == [(dtype, a.device) for dtype in (a.dtype, real, torch.int64, real)]


def _error_prefix(a: Tensor) -> str:
    return "" if parts.is_capturing(a) else "torch.linalg.lstsq"


def _shapes(a: Layout, b: Layout) -> Shapes | None:
    vector = is_vector(a.shape, b.shape)
    b_shape = (*b.shape, 1) if vector else b.shape
    rows, n = a.shape[-2:]
    if a.dtype != b.dtype or not 0 <= len(a.shape) - len(b.shape) <= 1 or b_shape[-2] != rows:
        return None
    if (batch := broadcast(a.shape[:-2], b_shape[:-2])) is None:
        return None
    nrhs = b_shape[-1]
    # torch returns the top of LAPACK's work array, which is as long as A's longer side.
    strides = column_major((*batch, max(rows, n), nrhs), a.dtype).strides
    x = Layout((*batch, n), strides[:-1], a.dtype) if vector else Layout((*batch, n, nrhs), strides, a.dtype)
    residuals = row_major((*batch, nrhs) if rows > n else (0,), a.dtype.to_real())
    return Shapes((x, residuals, parts.info_layout(a)), batch, nrhs, vector, parts.is_shared(a, batch))


def _by_torch(a: Tensor, b: Tensor) -> Tensors:
    """torch has no `info` here: it raises, or says nothing."""
    solution, residuals, _, _ = stock.lstsq(a, b, driver="gels")
    return solution, residuals, solution.new_zeros(a.shape[:-2], dtype=torch.int32)


register(
    Op(
        "lstsq",
        operands=(MATRIX, RIGHT_HAND_SIDE._replace(may_be_vector=True)),
        outputs=(Output("X"), Output("residuals", rank=1), INFO),
        shape_rule=_shapes,
        by_torch=_by_torch,
        derivative=None,
        aten=Aten("linalg_lstsq", _in_aten),
        decomposition=BY_CHUNKS,
        rectangular=True,
    )
)
