"""The SVD of a matrix that does not fit on chip, from other ops. A wide matrix is decomposed as its adjoint.

In single precision, V comes from the Gram matrix A^H A in double precision, which has twice the digits and so can
afford the squaring. The columns of A V are then orthogonal to single precision, so their QR factorisation has a
diagonal R. Its Q is orthonormal whatever the rank.

Double precision has no wider type. There a tall matrix gives way to its R factor, which may fit on chip.
"""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from ..core.op import Decomposition
from ..core.problem import Problem
from ..core.request import Request, Tensors
from ..frontend.routing import run_step
from .product import WIDER, multiply


def _declines(problem: Problem) -> str | None:
    if problem.dtype in ("float64", "complex128") and problem.rows == problem.n:
        return "in double precision it only shortens a rectangular matrix"
    return None


def _plan(request: Request, error_prefix: str) -> Callable[..., Tensors]:
    problem, is_single = request.problem, request.operands[0].dtype in WIDER
    is_wide = problem.rows < problem.n

    def values(a: Tensor) -> Tensors:
        tall = a.mT if is_wide else a
        if not is_single:
            return run_step("svdvals", (run_step("qr", (tall,), ("r",))[1],), (), error_prefix)
        squares, info = run_step("eigvalsh", (_gram(tall.to(WIDER[a.dtype])),), ("L",), error_prefix)
        return squares.flip(-1).clamp_min_(0).sqrt_().float(), info

    def factors(a: Tensor) -> Tensors:
        mode = "complete" if problem.option("full_matrices") else "reduced"
        u, s, vh, info = (_by_gram if is_single else _by_qr)(a.mT if is_wide else a, mode, error_prefix)
        return (vh.mT, s, u.mT, info) if is_wide else (u, s, vh, info)

    return values if problem.op == "svdvals" else factors


def _gram(a: Tensor) -> Tensor:
    return multiply(run_step, a.mH, a)


def _by_gram(a: Tensor, mode: str, error_prefix: str) -> Tensors:
    wide = a.to(WIDER[a.dtype])
    _, ascending, info = run_step("eigh", (_gram(wide),), ("L",), error_prefix)
    v = ascending.flip(-1)
    q, r = run_step("qr", (multiply(run_step, wide, v).to(a.dtype),), (mode,))
    signed = r.diagonal(0, -2, -1).real
    s = signed.abs().cummin(-1).values  # rounding may have disturbed the order of equal ones
    v = v.to(a.dtype)
    return _spoilt_like(q, s), s, torch.where(signed.unsqueeze(-2) < 0, -v, v).mH, info


def _by_qr(a: Tensor, mode: str, error_prefix: str) -> Tensors:
    n = a.shape[-1]
    q, r = run_step("qr", (a,), (mode,))
    u, s, vh, info = run_step("svd", (r[..., :n, :],), (False,), error_prefix)
    q[..., :n] = multiply(run_step, q[..., :n], u)
    return _spoilt_like(q, s), s, vh, info


def _spoilt_like(q: Tensor, s: Tensor) -> Tensor:
    """Some of Q can stay finite for a matrix that is not."""
    return q.masked_fill_(s[..., :1, None].isnan(), torch.nan)


BY_SMALLER_PROBLEMS = Decomposition(_declines, _plan)
