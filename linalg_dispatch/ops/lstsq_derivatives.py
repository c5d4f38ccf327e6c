"""The derivatives of X = A^+ B and of the squared residuals, by Golub and Pereyra. The rank counts as constant."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ..core.op import Derivative
from ..core.request import Tensors
from ..frontend.forward_call import ForwardCall
from .formulas import Gradients, matrix_gradient, triangular_solve
from .product import product


class Inverse(NamedTuple):
    """How to multiply by A^+, and what is known of A's rank."""

    times: Callable[[Tensor], Tensor]
    adjoint_times: Callable[[Tensor], Tensor]
    fits_all: bool = False  # A A^+ = I, so there is no residual
    is_unique: bool = False  # A^+ A = I, so there is no null space


def by_qr(call: ForwardCall, a: Tensor) -> Inverse:
    """For full rank."""
    rows, n = a.shape[-2:]
    q, r = call.run("qr", (a if rows >= n else a.mH,), ("reduced",))

    def shorten(b: Tensor) -> Tensor:
        return triangular_solve(call, r, product(call, q.mH, b), upper=True)

    def lengthen(b: Tensor) -> Tensor:
        return product(call, q, triangular_solve(call, r.mH, b, upper=False))

    return Inverse(*((shorten, lengthen) if rows >= n else (lengthen, shorten)), rows <= n, rows >= n)


def by_pinv(call: ForwardCall, a: Tensor) -> Inverse:
    """For any rank. The first option is the cutoff."""
    inverse = call.run("pinv", (a,), (0.0, call.options[0], False))[0]
    return Inverse(functools.partial(product, call, inverse), functools.partial(product, call, inverse.mH))


def derivative(invert: Callable[[ForwardCall, Tensor], Inverse]) -> Derivative:
    return Derivative(functools.partial(_vjp, invert), functools.partial(_jvp, invert), saved=("A", "B", "X"))


def _vjp(
    invert: Callable[[ForwardCall, Tensor], Inverse],
    call: ForwardCall,
    a: Tensor,
    b: Tensor,
    x: Tensor,
    gx: Tensor | None,
    g_residuals: Tensor | None,
) -> Gradients:
    gx = torch.zeros_like(x) if gx is None else gx
    b, x, gx = _as_columns(call, b, x, gx)
    inverse = invert(call, a)
    gb = of_x = inverse.adjoint_times(gx)
    has_residuals = g_residuals is not None and a.shape[-2] > a.shape[-1]
    needs_left_over = has_residuals or (call.needs_matrix and not inverse.fits_all)
    left_over = b - product(call, a, x) if needs_left_over else b
    if g_residuals is not None and has_residuals:
        gb = gb + left_over * (2 * g_residuals.unsqueeze(-2))
    ga = None
    if call.needs_matrix:
        # All terms go into one product, -P Q^H, which is summed over a shared matrix's batch as it is formed.
        terms = [(gb, x)]
        if not inverse.fits_all:
            terms.append((left_over, -inverse.times(of_x)))
        if not inverse.is_unique:
            terms.append((inverse.adjoint_times(x), product(call, a.mH, of_x) - gx))
        first, second = (torch.cat(side, -1) for side in zip(*terms, strict=True))
        ga = matrix_gradient(call, first, second, left=True)
    return ga, gb.squeeze(-1) if call.vector else gb


def _jvp(
    invert: Callable[[ForwardCall, Tensor], Inverse],
    call: ForwardCall,
    a: Tensor,
    b: Tensor,
    x: Tensor,
    da: Tensor | None,
    db: Tensor | None,
) -> Tensors:
    b, x, moved = _as_columns(call, b, x, torch.zeros_like(b) if db is None else db)
    inverse, left_over = invert(call, a), b - product(call, a, x)
    moved = moved.expand(left_over.shape) if da is None else moved - product(call, da, x)
    fitted, free = moved, None
    if da is not None and not inverse.fits_all:
        fitted = fitted + inverse.adjoint_times(product(call, da.mH, left_over))
    if da is not None and not inverse.is_unique:
        free = product(call, da.mH, inverse.adjoint_times(x))
        fitted = fitted - product(call, a, free)
    dx = inverse.times(fitted) if free is None else inverse.times(fitted) + free
    d_residuals = 2 * (left_over.conj() * moved).real.sum(-2)
    return dx.squeeze(-1) if call.vector else dx, d_residuals if a.shape[-2] > a.shape[-1] else d_residuals.new_zeros(0)


def _as_columns(call: ForwardCall, *tensors: Tensor) -> Tensors:
    return tuple([tensor.unsqueeze(-1) for tensor in tensors]) if call.vector else tensors
