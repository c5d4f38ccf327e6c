"""The SVD of a matrix that our kernels do not take, from other ops. A wide matrix is decomposed as its transpose.

A tall matrix gives way to its R factor, which they may. A square one becomes a Hermitian eigenproblem.

In single precision, V comes from the Gram matrix A^H A in double precision, which has twice the digits and so can
afford the squaring. The columns of A V are then orthogonal to single precision, so their QR factorisation has a
diagonal R. Its Q is orthonormal whatever the rank.

Double precision has no wider type, and takes [0 A^H; A 0]. Its eigenvalues are the singular values with either sign,
and its eigenvectors hold V above U. For a small value those halves lose their orthogonality, by eps times the largest
over that value. A QR factorisation restores it, the largest values first, and so changes U S V^H by eps alone.

Both find a value to eps times the largest. small_values.py sees to the matrices for which LAPACK does better.
"""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from ..core.op import Decomposition
from ..core.request import Request, Tensors
from ..frontend.routing import run_step
from . import small_values, work_space
from .product import WIDER, multiply


def _plan(request: Request, error_prefix: str) -> Callable[..., Tensors]:
    problem, is_single = request.problem, request.operands[0].dtype in WIDER
    is_wide, has_vectors = problem.rows < problem.n, problem.op == "svd"
    by_eigenproblem = _values if not has_vectors else _by_gram if is_single else _by_joining

    def square(a: Tensor) -> Tensors:
        stack = a.reshape(-1, problem.n, problem.n)
        results = small_values.resolve(problem.op, stack, by_eigenproblem(stack, error_prefix))
        return tuple([each if each is None else each.view(a.shape[:-2] + each.shape[1:]) for each in results])

    def rectangular(a: Tensor) -> Tensors:
        tall = a.mT if is_wide else a
        if not has_vectors:
            return run_step("svdvals", (run_step("qr", (tall,), ("r",))[1],), (), error_prefix)
        u, s, vh, info = _by_qr(tall, problem.option("full_matrices"), error_prefix)
        return (vh.mT, s, u.mT, info) if is_wide else (u, s, vh, info)

    return square if problem.rows == problem.n else rectangular


def _by_qr(a: Tensor, is_full: bool, error_prefix: str) -> Tensors:
    n = a.shape[-1]
    q, r = run_step("qr", (a,), ("complete" if is_full else "reduced",))
    u, s, vh, info = run_step("svd", (r[..., :n, :] if is_full else r,), (False,), error_prefix)
    if not is_full:
        return multiply(run_step, q, u, by_columns=True), s, vh, info
    q[..., :n] = multiply(run_step, q[..., :n], u, by_columns=True)
    return _spoilt_like(q, s), s, vh, info


def _values(a: Tensor, error_prefix: str) -> Tensors:
    is_single = a.dtype in WIDER
    ascending, info = run_step("eigvalsh", (_gram(a) if is_single else _joined(a),), ("L",), error_prefix)
    largest = _descending_sizes(ascending[:, -a.shape[-1] :])
    return largest.sqrt_().float() if is_single else largest, info


def _gram(a: Tensor) -> Tensor:
    wide = a.to(WIDER[a.dtype])
    return multiply(run_step, wide.mH, wide)


def _by_gram(a: Tensor, error_prefix: str) -> Tensors:
    _, v, info = run_step("eigh", (_gram(a),), ("L",), error_prefix)
    v = v.flip(-1)
    q, r = run_step("qr", (multiply(run_step, a.to(v.dtype), v).to(a.dtype),), ("reduced",))
    s = _descending_sizes(r.diagonal(0, -2, -1).real)
    return _spoilt_like(q, s), s, _with_signs_of(v.to(a.dtype), r).mH, info


def _joined(a: Tensor) -> Tensor:
    """The lower triangle of [0 A^H; A 0]."""
    n = a.shape[-1]
    return torch.nn.functional.pad(a, (0, n, n, 0))


def _by_joining(a: Tensor, error_prefix: str) -> Tensors:
    n = a.shape[-1]
    ascending, vectors, info = run_step("eigh", (_joined(a),), ("L",), error_prefix)
    s, halves = _descending_sizes(ascending[..., n:]), vectors[..., n:].flip(-1).unflatten(-2, (2, n))
    v, u = _with_signs_of(*run_step("qr", (halves,), ("reduced",))).unbind(-3)
    return _spoilt_like(u, s), s, _spoilt_like(v, s).mH, info


def _descending_sizes(values: Tensor) -> Tensor:
    """Only rounding makes one negative, or disturbs their order, so the vectors need not follow.

    Noise that became zeros or ties would give an infinite `cond`, and a gradient of NaN, where LAPACK's gives neither.
    """
    return values.abs().sort(descending=True).values


def _with_signs_of(vectors: Tensor, r: Tensor) -> Tensor:
    return torch.where(r.diagonal(0, -2, -1).real.unsqueeze(-2) < 0, -vectors, vectors)


def _spoilt_like(q: Tensor, s: Tensor) -> Tensor:
    """Some of Q can stay finite for a matrix that is not."""
    return q.masked_fill_(s[..., :1, None].isnan(), torch.nan)


BY_SMALLER_PROBLEMS = Decomposition(lambda problem: None, _plan, work_space.of_svd)
