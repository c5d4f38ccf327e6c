"""Scaling by powers of two, which is exact, for routines that overflow or underflow where LAPACK's do not."""

from __future__ import annotations

import torch
from torch import Tensor

_SAFE = 2.0**20


def for_squaring(a: Tensor) -> Tensor:
    """A factor for each column, after which its sum of squares is far from the ends of the range. Usually it is 1."""
    largest = a.abs().amax(-2, keepdim=True)
    largest.clamp_min_(torch.finfo(largest.dtype).tiny)
    power = largest.div_(largest.frexp().mantissa.mul_(2))
    return power.clamp(1 / _SAFE, _SAFE).div_(power)


def scale_upper_triangle(packed: Tensor, factors: Tensor) -> Tensor:
    """In place. Scaling A's columns scales those of U or R, and leaves the multipliers or reflectors below alone."""
    return torch.add(packed.tril(-1), packed.triu().mul_(factors), out=packed)
