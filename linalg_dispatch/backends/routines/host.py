"""The last resort for the few matrices of a batch that a vendor's routine got wrong."""

from __future__ import annotations

from collections.abc import Callable

from torch import Tensor

from ...core.request import Tensors
from ...cuda.deferral import any_of


def redo_on_the_host(is_suspect: Tensor, function: Callable[[Tensor], Tensors], a: Tensor, results: Tensors) -> None:
    """Replace some matrices' results by LAPACK's, which for small ones beats a loop on the device. It waits."""
    if any_of(is_suspect):
        for result, right in zip(results, function(a[is_suspect].cpu()), strict=True):
            if result.numel():
                result[is_suspect] = right.to(result.device)
