"""Norms of residuals in a few passes over the matrices, where forming a residual would cost more than the op.

A product such as L U is never formed. It is applied, factor by factor, to a few random columns V. Their scale makes
|E V| an estimate of |E|, in Frobenius's norm, that misses by a factor of 10 about once in 10^7 draws.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor

Operator = Callable[[Tensor], Tensor]  # multiplies by a matrix, from the left

EXACT_COLUMNS = 128
_PROBES = 8


def probes(matrices: Tensor) -> Tensor:
    """The V that they can be multiplied by. For few columns it is the identity, and every norm is exact."""
    columns, dtype, device = matrices.shape[-1], matrices.dtype, matrices.device
    if columns <= EXACT_COLUMNS:
        return torch.eye(columns, dtype=dtype, device=device)
    generator = torch.Generator(device).manual_seed(0)  # a Draw never has this seed
    return torch.randn(columns, _PROBES, dtype=dtype, device=device, generator=generator) / math.sqrt(_PROBES)


def norm(matrices: Tensor) -> Tensor:
    return torch.linalg.vector_norm(matrices, dim=(-2, -1))


def product_error(product: Operator, a: Tensor) -> Tensor:
    """Of factors whose product is to be A."""
    v = probes(a)
    return norm(product(v) - a @ v) / norm(a)


def solution_error(a: Operator, size: Tensor, x: Tensor, b: Tensor) -> Tensor:
    """Of A X = B, where `size` is A's norm.

    With few rows the residual is cheap to form, and probes that sum over many columns would round more than the op.
    """
    if b.shape[-2] <= EXACT_COLUMNS:
        return norm(a(x) - b) / (size * norm(x))
    v = probes(b)
    return norm(a(x @ v) - b @ v) / (size * norm(x))


def inverse_error(a: Operator, size: Tensor, x: Tensor) -> Tensor:
    """A stable inverse is promised a small residual on one side only."""
    v = probes(x)
    return torch.minimum(norm(a(x @ v) - v), norm(x @ a(v) - v)) / (size * norm(x))
