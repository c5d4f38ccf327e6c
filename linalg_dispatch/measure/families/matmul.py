"""Products."""

from __future__ import annotations

from ..probing import norm
from ..recipe import Recipe

RECIPES = {
    "matmul": Recipe(
        operands=lambda draw: (draw.general(), draw.normal(draw.problem.batch, draw.problem.n, draw.problem.nrhs)),
        call=lambda _, library: library.matmul,
        errors=lambda _, given, found: norm(given[0] @ given[1] - found[0]) / (norm(given[0]) * norm(given[1])),
        flops_a_column=lambda p: 2 * p.rows * p.n,
    ),
}
