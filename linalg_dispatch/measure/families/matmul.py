"""Products."""

from __future__ import annotations

from torch import Tensor

from ...core.problem import Problem
from ...core.request import Tensors
from ..probing import norm, probes
from ..recipe import Recipe


def _errors(problem: Problem, operands: Tensors, results: Tensors) -> Tensor:
    (a, b), v = operands, probes(operands[1])
    return norm(a @ (b @ v) - results[0] @ v) / (norm(a) * norm(b))


RECIPES = {
    "matmul": Recipe(
        operands=lambda draw: (draw.general(), draw.normal(draw.problem.batch, draw.problem.n, draw.problem.nrhs)),
        call=lambda _, library: library.matmul,
        errors=_errors,
        flops_a_column=lambda p: 2 * p.rows * p.n,
    ),
}
