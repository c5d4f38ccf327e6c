"""Eigenvalues, singular values and the pseudo-inverse."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from torch import Tensor

from ...core.problem import Problem
from ...core.request import Tensors
from ...core.stock import stock
from ..drawing import Draw
from ..probing import EXACT_COLUMNS, norm, probes, product_error
from ..recipe import Recipe, one_like_the_input

SLOWNESS = 30  # on an H100, torch's svd of order 1024 takes three times as long as its inv of order 4096


def _hermitian(draw: Draw) -> Tensors:
    a = draw.general()
    return (a + a.mH,)


def _with_spread_values(draw: Draw) -> Tensors:
    """An iteration's time depends on the spectrum, and a dominant diagonal would crowd the values together."""
    return (draw.general() if draw.hard else draw.matrices(),)


def _with_checkable_values(draw: Draw) -> Tensors:
    """A large matrix has only its norm checked, and an error in a small value would hide in that."""
    return _with_spread_values(draw) if draw.problem.n <= EXACT_COLUMNS else (draw.general(),)


def _call(name: str, *options: Any) -> Callable[[Problem, Any], Callable[..., Any]]:
    """torch has no `_ex` form of these, so both sides get the form that programs call."""
    return lambda _, library: lambda a: getattr(library, name)(a, *options)


def skew(q: Tensor) -> Tensor:
    v = probes(q)
    return norm(q.mH @ (q @ v) - v) / math.sqrt(q.shape[-1])


def _disorder(ascending: Tensor) -> Tensor:
    return (ascending.diff() < 0).any(-1)


def _eigh_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    w, v = results
    return product_error(lambda x: v @ (w.unsqueeze(-1) * (v.mH @ x)), operands[0]) + skew(v) + _disorder(w)


def _svd_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    u, s, vh = results
    residual = product_error(lambda x: u @ (s.unsqueeze(-1) * (vh @ x)), operands[0])
    return residual + skew(u) + skew(vh.mH) + _disorder(-s)


def _norm_errors(a: Tensor, values: Tensor) -> Tensor:
    """Values alone have no residual. But they have the norm of A, and lose some of it if an iteration stops early."""
    return (values.square().sum(-1).sqrt() / norm(a) - 1).abs()


def _eigvalsh_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    (a,), (w,) = operands, results
    trace_error = (w.sum(-1) - a.diagonal(0, -2, -1).sum(-1)).abs() / (norm(a) * math.sqrt(problem.n))
    return _norm_errors(a, w) + trace_error + _disorder(w)


def _svdvals_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    """The determinant and the other values imply the least."""
    (a,), (s,) = operands, results
    errors = _norm_errors(a, s) + _disorder(-s)
    if problem.rows == problem.n <= EXACT_COLUMNS:
        least = (stock.slogdet(a)[1] - s[..., :-1].log().sum(-1)).exp()
        errors += (least - s[..., -1]).abs() / norm(a)
    return errors


def _pinv_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    """The default cutoff may drop some of a hard matrix's values, and so much of A is not restored."""
    (a,), (x,) = operands, results
    v = probes(a)
    return norm(a @ (x @ (a @ v)) - a @ v) / (norm(a) ** 2 * norm(x))


def _sides(problem: Problem) -> tuple[int, int]:
    return max(problem.rows, problem.n), min(problem.rows, problem.n)


def _svd_flops(problem: Problem, of_long: float, of_short: float) -> float:
    long, short = _sides(problem)
    return of_long * long * short**2 + of_short * short**3


RECIPES = {
    "eigh": Recipe(
        operands=_hermitian,
        call=_call("eigh"),
        errors=_eigh_errors,
        flops_a_matrix=lambda p: 9 * p.n**3,
        slowness=SLOWNESS,
        reads_a_triangle=True,
        writes=one_like_the_input,
    ),
    "eigvalsh": Recipe(
        operands=_hermitian,
        call=_call("eigvalsh"),
        errors=_eigvalsh_errors,
        flops_a_matrix=lambda p: 4 * p.n**3 / 3,
        slowness=SLOWNESS,
        reads_a_triangle=True,
    ),
    "svd": Recipe(
        operands=_with_spread_values,
        call=_call("svd", False),
        errors=_svd_errors,
        flops_a_matrix=lambda p: _svd_flops(p, 14, 8),
        slowness=SLOWNESS,
        writes=lambda p: (p.rows * p.n, _sides(p)[1] ** 2),
    ),
    "svdvals": Recipe(
        operands=_with_checkable_values,
        call=_call("svdvals"),
        errors=_svdvals_errors,
        flops_a_matrix=lambda p: _svd_flops(p, 4, -4 / 3),
        slowness=SLOWNESS,
    ),
    "pinv": Recipe(
        operands=lambda draw: (draw.general(),),
        call=_call("pinv"),
        errors=_pinv_errors,
        flops_a_matrix=lambda p: _svd_flops(p, 16, 8),
        slowness=SLOWNESS,
        writes=one_like_the_input,
    ),
}
