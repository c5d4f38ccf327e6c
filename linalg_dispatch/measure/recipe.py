"""All that measuring needs to know of one op. The recipes themselves are in families/."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from torch import Tensor

from ..core.problem import Problem
from ..core.request import Tensors
from .drawing import Draw


class Recipe(NamedTuple):
    """The call is the one that tables see: any option that they do not rank by keeps its default.

    `call` takes the problem and a library, `linalg_dispatch` or stock torch, and returns a function of the operands:
    the form that does not wait for the device, where the op has one. `errors` takes the problem, the operands and the
    call's results, all in double precision, and returns each matrix's backward error.
    """

    operands: Callable[[Draw], Tensors]
    call: Callable[[Problem, Any], Callable[..., Any]]
    errors: Callable[[Problem, Tensors, Tensors], Tensor]

    # The leading terms of LAPACK's counts, for real numbers.
    flops_a_matrix: Callable[[Problem], float] = lambda _: 0
    flops_a_column: Callable[[Problem], float] = lambda _: 0  # of the right-hand side
    slowness: float = 1  # how many times longer the vendors take over one of them than in a factorisation

    # What must cross the memory bus, beside a right-hand side and its solution.
    reads_a_triangle: bool = False
    writes: Callable[[Problem], tuple[int, ...]] = lambda _: ()  # the elements of each matrix among the results


def one_like_the_input(problem: Problem) -> tuple[int, ...]:
    return (problem.rows * problem.n,)
