"""cuBLAS's batched matrix product, at full precision whatever torch's TF32 setting."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import torch

from ..core.request import Layout
from . import handles, libraries
from .libraries import ADJOINT, NO_TRANSPOSE, TRANSPOSE


def product(c: Layout, a: Layout, b: Layout, device: torch.device, sign: int = 0) -> Callable[..., None]:
    """A function of the addresses of C, A and B that does C = A B, or with a `sign` of 1 or -1 adds or subtracts A B.

    Each is a stack in either order, and a factor in the other order than C's may be lazily conjugated. Call it as
    `gemm.product`: the tests put a stand-in here.
    """
    (count, rows, columns), inner = c.shape, a.shape[2]
    gemm = libraries.routine("cublas?gemmStridedBatched", c.dtype)
    alpha, beta = _scalar(sign or 1, c.dtype), _scalar(abs(sign), c.dtype)
    # cuBLAS sees row-major matrices as their transposes, and C^T = B^T A^T.
    turned = _by_rows(c)
    left, right = (b, a) if turned else (a, b)
    sizes = (columns, rows, inner) if turned else (rows, columns, inner)
    head = (operation(left, c), operation(right, c), *sizes, alpha)
    left_strides, right_strides, c_strides = map(_pitch_and_step, (left, right, c))

    def run(c_at: int, first: int, second: int, _alarm: int) -> None:
        if turned:
            first, second = second, first
        gemm(handles.blas(device), *head, first, *left_strides, second, *right_strides, beta, c_at, *c_strides, count)

    return run


def operation(factor: Layout, c: Layout) -> int:
    """What cuBLAS is to do to a factor of C. It conjugates only what it transposes."""
    conjugated = factor.conj and factor.dtype.is_complex
    if _by_rows(factor) != _by_rows(c):
        return ADJOINT if conjugated else TRANSPOSE
    assert not conjugated
    return NO_TRANSPOSE


def _by_rows(stack: Layout) -> bool:
    return stack.strides[1] != 1


def _pitch_and_step(stack: Layout) -> tuple[int, int]:
    """torch leaves the stride of a single column arbitrary."""
    (_, rows, columns), (step, down, across) = stack.shape, stack.strides
    return max(down, columns) if _by_rows(stack) else max(across, rows), step


def times_adjoint(c: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> None:
    """C = A B^H, for stacks of column-major matrices without lazy bits. On the CPU, torch does it."""
    if c.is_cuda:
        _times_adjoint_by_cublas(c, a, b)
    else:
        torch.bmm(a, b.mH, out=c)


def _times_adjoint_by_cublas(c: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> None:
    def place(stack: torch.Tensor) -> tuple[int, int, int]:
        return stack.data_ptr(), max(stack.stride(2), stack.shape[1]), stack.stride(0)

    (count, rows, columns), one, zero = c.shape, _scalar(1, c.dtype), _scalar(0, c.dtype)
    head = handles.blas(c.device), NO_TRANSPOSE, ADJOINT, rows, columns, a.shape[2]
    libraries.routine("cublas?gemmStridedBatched", c.dtype)(*head, one, *place(a), *place(b), zero, *place(c), count)


def _scalar(value: float, dtype: torch.dtype) -> Any:
    """A complex number, whose first half is a real one."""
    return ((ctypes.c_float if dtype.to_real() == torch.float32 else ctypes.c_double) * 2)(value, 0)
