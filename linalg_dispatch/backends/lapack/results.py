"""What the ops read off a factor's diagonal, without waiting for the device."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ...request import Tensors


def determinant(op: str, lu: Tensor, pivots: Tensor, info: Tensor) -> Tensors:
    """(det,) or (sign, logabsdet). `info` decides what is singular: past a zero pivot, LU may hold Inf and NaN."""
    diagonal, singular = lu.diagonal(0, -2, -1), info > 0
    unswapped = torch.arange(1, lu.shape[-1] + 1, dtype=pivots.dtype, device=pivots.device)
    signed = torch.where(pivots == unswapped, diagonal, -diagonal)
    if op == "det":
        return (signed.prod(-1).masked_fill_(singular, 0),)
    size = diagonal.abs()
    if lu.is_complex():  # by parts, since a complex division takes the reciprocal, and a subnormal's overflows
        signs = torch.complex(signed.real / size, signed.imag / size)
    else:
        signs = signed.sign()
    return signs.prod(-1).masked_fill_(singular, 0), size.log_().sum(-1).masked_fill_(singular, -math.inf)


def report_nan(factor: Tensor, info: Tensor) -> None:
    """LAPACK's Cholesky fails at the first NaN on the diagonal; cuSOLVER's carries on and reports success."""
    torch.where(info == 0, _first_true(factor.diagonal(0, -2, -1).isnan()), info, out=info)


def rank_loss(r: Tensor) -> Tensor:
    """The `info` of least squares: the first zero on R's diagonal."""
    return _first_true(r.diagonal(0, -2, -1) == 0)


def _first_true(flags: Tensor) -> Tensor:
    """In the manner of `info`: the position along the last dimension counted from 1, or 0 if there is none."""
    found, position = flags.max(-1)
    return position.int().add_(1).mul_(found)
