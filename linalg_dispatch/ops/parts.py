"""What the records of several ops have in common: operands, outputs, and pieces of shape rules and aten operators."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import KEEP_FACTORS, Batch, Operand, Option, Output, Role, Shapes
from ..core.request import Layout, Tensors, column_major, row_major
from ..core.shapes import Shape, broadcast, is_vector
from ..cuda import deferral, devices

return_types: Any = torch.return_types  # for constructing the classes that results.py describes

MATRIX = Operand("A")
RIGHT_HAND_SIDE = Operand("B", batch=Batch.BROADCAST)
LEFT = Option("left", True)
UPPER = Option("upper", False)
INFO = Output("info", Role.INFO, rank=0, batch=Batch.MATRIX)

# For an op whose backward pass solves with A's LU factors.
KEEP_LU = Option(KEEP_FACTORS, False)
KEPT_LU = (Output("LU", Role.KEPT, batch=Batch.MATRIX), Output("pivots", Role.KEPT, rank=1, batch=Batch.MATRIX))


def info_layout(a: Layout) -> Layout:
    return row_major(a.shape[:-2], torch.int32)


def lu_layouts(a: Layout) -> tuple[Layout, Layout]:
    return column_major(a.shape, a.dtype), row_major((*a.shape[:-2], min(a.shape[-2:])), torch.int32)


def system(a: Layout, b: Layout, left: bool, by_rows: bool = False, vector: bool = False) -> Shapes | None:
    """Of A X = B, or of X A = B, for a square A. The one output is X, which is column-major unless `by_rows`."""
    shape = (*b.shape, 1) if vector else b.shape
    if a.dtype != b.dtype or len(shape) < 2 or a.shape[-1] != shape[-2 if left else -1]:
        return None
    if (batch := broadcast(a.shape[:-2], shape[:-2])) is None:
        return None
    # For a batch of vectors too, torch swaps the strides of the last two dimensions.
    x = (row_major if by_rows else column_major)(batch + b.shape[-1 if vector else -2 :], b.dtype)
    return Shapes((x,), batch, shape[-1 if left else -2], vector, is_shared(a, batch))


def least_squares(a: Layout, b: Layout) -> Shapes | None:
    """The outputs are X, the residuals and `info`."""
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
    return Shapes((x, residuals, info_layout(a)), batch, nrhs, vector, is_shared(a, batch))


def in_a_direction(a: Layout, direction: Layout) -> Shapes | None:
    """Of the derivative of a function of A."""
    is_alike = (a.shape, a.dtype) == (direction.shape, direction.dtype)
    return Shapes((row_major(a.shape, a.dtype),)) if is_alike else None


def is_shared(a: Layout, batch: Shape) -> bool:
    """Whether some matrix of A serves several entries of the batch."""
    if a.shape[:-2] == batch and 0 not in a.strides:
        return False
    return math.prod(size for size, stride in zip(a.shape[:-2], a.strides, strict=False) if stride) < math.prod(batch)


def is_on_gpu(a: Tensor) -> bool:
    """The tests' emulator presents the CPU as one."""
    return a.is_cuda or (not torch.compiler.is_compiling() and devices.gpu_of(a.device) is not None)


def is_capturing(a: Tensor) -> bool:
    return a.is_cuda and not torch.compiler.is_compiling() and torch.cuda.is_current_stream_capturing()


def goes_unchecked(a: Tensor) -> bool:
    """Whether a call is in a graph of the user's, in which nothing can wait or raise. See cuda/deferral.py."""
    return is_capturing(a) and not deferral.can_check(a)


def always(*args: Any, **kwargs: Any) -> bool:
    """For one of an operator's `callers` that refuses half precision whatever its other arguments."""
    return True


def first(outputs: Tensors | None) -> Tensor | None:
    return None if outputs is None else outputs[0]


def checked(outputs: Tensors | None, check_errors: bool, name: str) -> Tensors | None:
    """For an aten `_ex` operator, whose last output is `info`. torch's raising forms check that themselves."""
    if check_errors and outputs is not None and not deferral.defers(outputs[-1]):
        torch_private.check_info(outputs[-1], name)
    return outputs
