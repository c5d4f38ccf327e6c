"""A valid call, described by metadata alone: what a backend is given to plan.

Operands and outputs are in the order of the op's record. Operands come as the user passed them, not broadcast, and
none is empty.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from .problem import Problem
from .shapes import Shape

Tensors = tuple[torch.Tensor, ...]
Options = tuple[Any, ...]  # the values of an op's options, in the order of its record

# A plan takes the operands and, optionally, tensors for its leading outputs, laid out as the request says. It may fill
# and return those, or return tensors of its own. Plans are shared by threads, so they keep no state.
Plan = Callable[[Tensors, Tensors | None], Tensors]

DTYPE_NAMES = {
    torch.float32: "float32",
    torch.float64: "float64",
    torch.complex64: "complex64",
    torch.complex128: "complex128",
}
DTYPES = {name: dtype for dtype, name in DTYPE_NAMES.items()}
HALF_NAMES = {torch.float16: "float16", torch.bfloat16: "bfloat16"}  # no backend sees these: they run as float32


class Layout(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype
    conj: bool = False  # torch's lazy bits; never set on an output
    neg: bool = False


class Request(NamedTuple):
    problem: Problem
    batch_shape: tuple[int, ...]
    operands: tuple[Layout, ...]
    outputs: tuple[Layout, ...]
    vector: bool = False  # B and X lack their last dimension


def layout_of(tensor: torch.Tensor) -> Layout:
    parts = tuple(tensor.shape), tensor.stride(), tensor.dtype, tensor.is_conj(), tensor.is_neg()
    return tuple.__new__(Layout, parts)  # in half the time of its own constructor


def row_major(shape: Shape, dtype: torch.dtype) -> Layout:
    strides: tuple[int, ...] = ()
    step = 1
    for size in reversed(shape):
        strides = (step, *strides)
        step *= size or 1
    return Layout(shape, strides, dtype)


def column_major(shape: Shape, dtype: torch.dtype) -> Layout:
    """Contiguous but for the last two dimensions, which are in LAPACK's order."""
    if len(shape) < 2:
        return row_major(shape, dtype)
    strides = (1, shape[-2])
    step = shape[-2] * shape[-1]
    for size in shape[-3::-1]:
        strides = (step, *strides)  # type: ignore[assignment]
        step *= size
    return Layout(shape, strides, dtype)
