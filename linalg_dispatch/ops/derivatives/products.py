"""Matrix products for derivatives: at full precision, and in as few passes over memory as torch's ops allow."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ..describe import Shape, broadcast

_WIDER = {torch.float32: torch.float64, torch.complex64: torch.complex128}


def product(a: Tensor, b: Tensor, scale: float = 1, by_columns: bool = False) -> Tensor:
    """`scale * a @ b`, whatever the TF32 and autocast settings, in row-major order unless `by_columns`."""
    if by_columns:
        return product(b.mT, a.mT, scale).mT
    if a.shape[-1] == 1:  # a batched GEMM is several times slower at this than a broadcast
        return (a if scale == 1 else a * scale) * b
    device_type = a.device.type
    if torch.is_autocast_enabled(device_type):
        with torch.autocast(device_type, enabled=False):
            return product(a, b, scale)
    if a.dtype in _WIDER and a.is_cuda and torch.backends.cuda.matmul.fp32_precision == "tf32":
        # The setting belongs to the whole process, so it cannot be switched off for a moment.
        return product(a.to(_WIDER[a.dtype]), b.to(_WIDER[a.dtype]), scale).to(a.dtype)
    if scale == 1:
        return a @ b
    if a.ndim < 3 or a.shape[:-2] != b.shape[:-2]:
        return (a @ b) * scale
    stacks = a.reshape(-1, *a.shape[-2:]), b.reshape(-1, *b.shape[-2:])
    return torch.baddbmm(a.new_zeros(()), *stacks, beta=0, alpha=scale).reshape(*a.shape[:-1], b.shape[-1])


def summed_product(a: Tensor, b: Tensor, batch_shape: Shape, scale: float = 1, by_columns: bool = False) -> Tensor:
    """`product`, summed over the batch dimensions that `batch_shape` broadcasts along.

    They join the inner dimension, so the gradient of a matrix shared by a batch is never expanded to the batch.
    """
    batch = broadcast(tuple(a.shape[:-2]), tuple(b.shape[:-2]))
    assert batch is not None
    if batch == batch_shape:
        return product(a, b, scale, by_columns)
    rank = len(batch)
    padded = (1,) * (rank - len(batch_shape)) + batch_shape
    summed = [dim for dim in range(rank) if padded[dim] == 1]
    kept = [dim for dim in range(rank) if dim not in summed]
    inner = math.prod(batch[dim] for dim in summed) * a.shape[-1]
    a = a.expand(*batch, *a.shape[-2:]).permute(*kept, rank, *summed, rank + 1).reshape(*batch_shape, -1, inner)
    b = b.expand(*batch, *b.shape[-2:]).permute(*kept, *summed, rank, rank + 1).reshape(*batch_shape, inner, -1)
    return product(a, b, scale, by_columns)


def triangle(matrix: Tensor, upper: bool, strict: bool = False) -> Tensor:
    return matrix.triu(int(strict)) if upper else matrix.tril(-int(strict))


def identity_like(matrix: Tensor) -> Tensor:
    """One identity, as wide as the matrix, for broadcasting."""
    return torch.eye(matrix.shape[-1], dtype=matrix.dtype, device=matrix.device)


def is_by_columns(matrix: Tensor) -> bool:
    return bool(matrix.stride(-2) == 1 and matrix.stride(-1) != 1)
