"""The singular values of a square matrix that are too small for an eigenproblem to resolve.

Mostly they are rounding noise, in LAPACK too. But where the scales of the rows or columns make them small, LAPACK's
bidiagonalisation keeps their digits, and `cond` shows it. Such a matrix has more independent columns, once those scales
are taken out, than it has resolved values. It is decomposed again: in double precision, or if it was, by gesvd.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ..backends.routines import chunks
from ..core.request import DTYPE_NAMES, Tensors
from ..core.stock import stock
from ..cuda import deferral
from ..frontend.routing import run_step
from . import parts, spectral, work_space

# Above this part of the largest, a value has about four digits or more.
_RESOLVED = {torch.float32: 2.0**-19, torch.float64: 2.0**-38}
# A scaled column that is so far from the span of those before it counts. The margin is for the lack of pivoting.
_INDEPENDENT = {torch.float32: 2.0**-10, torch.float64: 2.0**-26}


def resolve(op: str, a: Tensor, results: Tensors) -> Tensors:
    """Mends the results of `svd` or `svdvals` for the stack `a`. It waits for the device, so a graph goes without."""
    values = results[op == "svd"]
    least = values[:, :1] * _RESOLVED[values.dtype]
    if parts.goes_unchecked(a) or deferral.defers(unresolved := values[:, -1:] < least):
        return results
    if not (places := unresolved.nonzero()[:, 0]).numel():
        return results
    places = places[_independent_columns(a[places]) > (values >= least).sum(-1)[places]]
    wide = torch.promote_types(a.dtype, torch.float64)
    most = max(1, chunks.LEAST_ROOM // 2 // work_space.of_square_svd(a.shape[-1], DTYPE_NAMES[wide]))
    for first in range(0, len(places), most):
        some = places[first : first + most]
        again = (
            _by_gesvd(op, a[some]) if a.dtype == wide else run_step(op, (a[some].to(wide),), (False,) * (op == "svd"))
        )
        for result, better in zip(results, again, strict=True):
            if result is not None:
                result[some] = better.to(result.dtype)
    return results


def _independent_columns(a: Tensor) -> Tensor:
    """It overwrites `a`."""
    tiny = torch.finfo(a.dtype).tiny
    for dim, order in ((-1, math.inf), (-2, math.inf), (-2, 2)):  # the last has no squares that could underflow
        a.div_(stock.vector_norm(a, order, dim, keepdim=True).clamp_min_(tiny))
    distances = run_step("qr", (a,), ("r",))[1].diagonal(0, -2, -1).abs()
    return (distances > _INDEPENDENT[distances.dtype]).sum(-1)


def _by_gesvd(op: str, a: Tensor) -> Tensors:
    driver = "gesvd" if a.is_cuda else None
    return spectral.with_info(lambda matrix: getattr(stock, op)(matrix, driver=driver), a)
