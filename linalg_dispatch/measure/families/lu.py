"""LU factorisation, and the solves and inverses by it."""

from __future__ import annotations

import torch
from torch import Tensor

from ...core.problem import Problem
from ...core.request import Tensors
from ..drawing import Draw, column_major, make_dominant
from ..probing import Operator, inverse_error, norm, probes, product_error, solution_error
from ..recipe import Recipe, one_like_the_input


def elimination_flops(problem: Problem) -> float:
    short, long = sorted((problem.rows, problem.n))
    return long * short**2 - short**3 / 3


def _factored_system(draw: Draw) -> Tensors:
    a = make_dominant(draw.matrices())
    lu = a.tril(-1) + draw.grades() * a.triu() if draw.hard else a
    return column_major(lu), draw.pivots(), draw.right_hand_sides()


def _lu_solve_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    lu, pivots, b = operands
    a = _product(lu, pivots, problem.adjoint)
    return solution_error(a, norm(a(probes(lu))), results[0], b)


def _lu_errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    (a,), (p, lower, upper) = operands, results
    off_the_ones = (lower.diagonal(0, -2, -1) - 1).abs().amax(-1)
    misshapen = norm(p * (p - 1)) + norm(lower.triu(1)) + off_the_ones + norm(upper.tril(-1)) / norm(a)
    return misshapen + product_error(lambda v: p @ (lower @ (upper @ v)), a)


def _product(lu: Tensor, pivots: Tensor, adjoint: bool = False) -> Operator:
    """P L U, or its adjoint. `lu_unpack` would form P, which for a tall matrix is far larger than the factors."""
    steps = min(lu.shape[-2:])
    lower, upper = lu[..., :steps].tril(-1), lu[..., :steps, :].triu()
    lower.diagonal(0, -2, -1).fill_(1)
    order = row_order(pivots, lu.shape[-2])[..., None]
    lower = lower.take_along_dim(order.argsort(-2), -2)
    return lambda v: upper.mH @ (lower.mH @ v) if adjoint else lower @ (upper @ v)


def row_order(pivots: Tensor, rows: int) -> Tensor:
    """The rows of A as L U has them. The swaps are composed in pairs, so that there is no loop over the pivots."""
    if pivots.min() < 1 or pivots.max() > rows:  # indexing by these would trip an assertion on the device
        raise ValueError("a pivot is out of range")
    places = torch.arange(rows, device=pivots.device)
    step, pivot = places[: pivots.shape[-1], None], pivots[..., None].long() - 1
    orders = torch.where(places == step, pivot, torch.where(places == pivot, step, places))
    while paired := orders.shape[-2] // 2 * 2:
        composed = orders[..., 0:paired:2, :].gather(-1, orders[..., 1:paired:2, :])
        orders = torch.cat([composed, orders[..., paired:, :]], -2)
    return orders[..., 0, :]


RECIPES = {
    "lu_factor": Recipe(
        operands=lambda draw: (draw.general(),),
        call=lambda _, library: library.lu_factor_ex,
        errors=lambda _, given, found: product_error(_product(found[0], found[1]), given[0]),
        flops_a_matrix=elimination_flops,
        writes=one_like_the_input,
    ),
    "lu": Recipe(
        operands=lambda draw: (draw.general(),),
        call=lambda _, library: library.lu,
        errors=_lu_errors,
        flops_a_matrix=elimination_flops,
        writes=lambda p: (p.rows**2, p.rows * min(p.rows, p.n), min(p.rows, p.n) * p.n),
    ),
    "lu_solve": Recipe(
        operands=_factored_system,
        call=lambda p, library: lambda lu, pivots, b: library.lu_solve(lu, pivots, b, adjoint=p.adjoint),
        errors=_lu_solve_errors,
        flops_a_column=lambda p: 2 * p.n**2,
    ),
    "solve": Recipe(
        operands=lambda draw: (draw.general(), draw.right_hand_sides()),
        call=lambda _, library: library.solve_ex,
        errors=lambda _, given, found: solution_error(given[0].matmul, norm(given[0]), found[0], given[1]),
        flops_a_matrix=elimination_flops,
        flops_a_column=lambda p: 2 * p.n**2,
    ),
    "inv": Recipe(
        operands=lambda draw: (draw.general(),),
        call=lambda _, library: library.inv_ex,
        errors=lambda _, given, found: inverse_error(given[0].matmul, norm(given[0]), found[0]),
        flops_a_matrix=lambda p: 2 * p.n**3,
        writes=one_like_the_input,
    ),
}
