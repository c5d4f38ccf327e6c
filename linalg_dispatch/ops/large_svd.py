"""The SVD of a matrix that does not fit on chip, from other ops. A wide matrix is decomposed as its transpose.

A tall matrix gives way to its R factor, which may fit. A square one becomes a Hermitian eigenproblem.

In single precision, V comes from the Gram matrix A^H A in double precision, which has twice the digits and so can
afford the squaring. The columns of A V are then orthogonal to single precision, so their QR factorisation has a
diagonal R. Its Q is orthonormal whatever the rank.

Double precision has no wider type, and takes [0 A^H; A 0]. Its eigenvalues are the singular values with either sign,
and its eigenvectors hold V above U. For a small value those halves lose their orthogonality, by eps times the largest
over that value. A QR factorisation restores it, the largest values first, and so changes U S V^H by eps alone.
"""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from ..core.op import Decomposition
from ..core.request import Request, Tensors
from ..frontend.routing import run_step
from .product import WIDER, multiply


def _plan(request: Request, error_prefix: str) -> Callable[..., Tensors]:
    problem, is_single = request.problem, request.operands[0].dtype in WIDER
    is_wide = problem.rows < problem.n

    def values(a: Tensor) -> Tensors:
        if problem.rows != problem.n:
            return run_step("svdvals", (run_step("qr", (a.mT if is_wide else a,), ("r",))[1],), (), error_prefix)
        hermitian = _gram(a.to(WIDER[a.dtype])) if is_single else _joined(a)
        ascending, info = run_step("eigvalsh", (hermitian,), ("L",), error_prefix)
        largest = ascending[..., -problem.n :].flip(-1).clamp_min_(0)
        return largest.sqrt_().float() if is_single else largest, info

    def factors(a: Tensor) -> Tensors:
        if problem.rows == problem.n:
            return (_by_gram if is_single else _by_joining)(a, error_prefix)
        u, s, vh, info = _by_qr(a.mT if is_wide else a, problem.option("full_matrices"), error_prefix)
        return (vh.mT, s, u.mT, info) if is_wide else (u, s, vh, info)

    return values if problem.op == "svdvals" else factors


def _by_qr(a: Tensor, is_full: bool, error_prefix: str) -> Tensors:
    n = a.shape[-1]
    q, r = run_step("qr", (a,), ("complete" if is_full else "reduced",))
    u, s, vh, info = run_step("svd", (r[..., :n, :] if is_full else r,), (False,), error_prefix)
    if not is_full:
        return multiply(run_step, q, u, by_columns=True), s, vh, info
    q[..., :n] = multiply(run_step, q[..., :n], u, by_columns=True)
    return _spoilt_like(q, s), s, vh, info


def _gram(a: Tensor) -> Tensor:
    return multiply(run_step, a.mH, a)


def _by_gram(a: Tensor, error_prefix: str) -> Tensors:
    wide = a.to(WIDER[a.dtype])
    _, ascending, info = run_step("eigh", (_gram(wide),), ("L",), error_prefix)
    v = ascending.flip(-1)
    q, r = run_step("qr", (multiply(run_step, wide, v).to(a.dtype),), ("reduced",))
    s = r.diagonal(0, -2, -1).real.abs().cummin(-1).values  # rounding may have disturbed the order of equal ones
    return _spoilt_like(q, s), s, _with_signs_of(v.to(a.dtype), r).mH, info


def _joined(a: Tensor) -> Tensor:
    """The lower triangle of [0 A^H; A 0]."""
    n = a.shape[-1]
    return torch.nn.functional.pad(a, (0, n, n, 0))


def _by_joining(a: Tensor, error_prefix: str) -> Tensors:
    n = a.shape[-1]
    ascending, vectors, info = run_step("eigh", (_joined(a),), ("L",), error_prefix)
    s, halves = ascending[..., n:].flip(-1).clamp_min_(0), vectors[..., n:].flip(-1).unflatten(-2, (2, n))
    v, u = _with_signs_of(*run_step("qr", (halves,), ("reduced",))).unbind(-3)
    return _spoilt_like(u, s), s, _spoilt_like(v, s).mH, info


def _with_signs_of(vectors: Tensor, r: Tensor) -> Tensor:
    return torch.where(r.diagonal(0, -2, -1).real.unsqueeze(-2) < 0, -vectors, vectors)


def _spoilt_like(q: Tensor, s: Tensor) -> Tensor:
    """Some of Q can stay finite for a matrix that is not."""
    return q.masked_fill_(s[..., :1, None].isnan(), torch.nan)


BY_SMALLER_PROBLEMS = Decomposition(lambda problem: None, _plan)
