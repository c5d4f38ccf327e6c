"""torch's rule for which singular values count: those above both `atol` and `rtol` times the largest."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

Tolerance = float | Tensor | None  # a tensor has one for each matrix, or broadcasts to that


def with_defaults(atol: Any, rtol: Any, dtype: torch.dtype, longer_side: int) -> tuple[Any, Any]:
    """`rtol` is eps times the longer side, unless it is given or `atol` is positive."""
    atol = 0.0 if atol is None else atol
    if rtol is None:
        is_relative = (atol <= 0).double() if isinstance(atol, Tensor) else float(atol <= 0)
        rtol = is_relative * (torch.finfo(dtype).eps * longer_side)
    return atol, rtol


def are_tolerances(a: Tensor, *given: Any) -> bool:
    """Whether they are all numbers, or all real tensors beside `a`. Anything else is for torch to judge."""
    present = [each for each in given if each is not None]
    return all(type(each) in (float, int) for each in present) or all(
        type(each) is Tensor and each.is_floating_point() and each.device == a.device for each in present
    )


def above_cutoff(values: Tensor, a: Tensor, atol: Tolerance, rtol: Tolerance) -> Tensor:
    """For the singular values of `a`, in any order. As in torch, the cutoff is found in double precision."""
    absolute, relative = (
        each.unsqueeze(-1) if isinstance(each, Tensor) else each
        for each in with_defaults(atol, rtol, a.dtype, max(a.shape[-2:]))
    )
    return values > (values.amax(-1, keepdim=True).double() * relative).clamp_min(absolute)
