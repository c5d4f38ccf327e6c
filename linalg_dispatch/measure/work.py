"""How much work a problem is, for rates. A shared matrix is read and factored once."""

from __future__ import annotations

from ..core.problem import ITEMSIZE, Problem
from .families import recipe_for
from .inputs import matrices_in


def flops(problem: Problem) -> float:
    """A complex multiply-add is four real ones."""
    recipe, columns = recipe_for(problem.op), problem.batch * problem.nrhs
    real = matrices_in(problem) * recipe.flops_a_matrix(problem) + columns * recipe.flops_a_column(problem)
    return real * (4 if problem.is_complex else 1)


def effort(problem: Problem) -> float:
    """The flops of a factorisation that would take about as long, for keeping a measurement short."""
    return flops(problem) * recipe_for(problem.op).slowness


def bytes_moved(problem: Problem) -> float:
    """Each matrix that the op must read or write, once. Of a triangular input, only the triangle counts."""
    recipe, rows, n = recipe_for(problem.op), problem.rows, problem.n
    a_matrix = (n * (n + 1) / 2 if recipe.reads_a_triangle else rows * n) + sum(recipe.writes(problem))
    return (matrices_in(problem) * a_matrix + problem.batch * problem.nrhs * (rows + n)) * ITEMSIZE[problem.dtype]
