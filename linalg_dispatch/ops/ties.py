"""The derivatives of eigenvectors and singular vectors where values repeat.

Their formulas divide by the gap between each pair of values. At a tie, a pair is idle if the loss reads neither of its
vectors and weighs both values alike. An idle pair adds nothing. Any other keeps its division by zero, since the loss
then has no gradient, or one that its own first derivatives do not determine: that of V f(w) V^H needs f' at the tie.

A vector counts as read unless its gradient is exactly zero. So V f(w) V^H passes for idle where f is zero at the tie
and the weights happen to be equal too: nothing that a formula is given tells it from a sum of values. A derivative
of the gradient would need more to know an idle pair, so there each division by zero remains, and gives NaN.
"""

from __future__ import annotations

import torch
from torch import Tensor

from ..frontend.forward_call import ForwardCall


def is_read(g_vectors: Tensor, along: int = -2) -> Tensor:
    """For each vector, by default a column."""
    return g_vectors.any(along)


def idle_pairs(call: ForwardCall, values: Tensor, g_values: Tensor | None, read: Tensor) -> Tensor:
    """In a final formula that includes pairs without a tie, which add nothing either."""
    if g_values is not None:  # where all values are one, V f(w) V^H with f(w) = 0 looks like a sum of the values
        read = read | ((values.narrow(-1, 0, 1) == values.narrow(-1, -1, 1)).logical_and(g_values))
    weights = torch.where(read, torch.nan, 0 if g_values is None else g_values)  # NaN equals nothing
    idle = _are_equal(weights)
    return idle if call.final else idle & _are_equal(values)


def over(call: ForwardCall, vectors: Tensor, divisors: Tensor, read: Tensor, along: int = -2) -> Tensor:
    """Each vector over its divisor. One that is not read is zero, and stays so where that is zero too."""
    if call.final:
        return vectors / torch.where(read, divisors, 1).unsqueeze(along)
    return torch.where((read | (divisors != 0)).unsqueeze(along), vectors / divisors.unsqueeze(along), 0)


def guarded(call: ForwardCall, values: Tensor, derivative: Tensor, zero_is_tied: bool = False) -> Tensor:
    """The values' gradient or tangent as it is, but with NaN for its own derivative at a tie.

    That derivative can lack a term and yet leave the pair idle. A loss that reads no tied value never meets the NaN.
    """
    if call.final:
        return derivative
    is_tied = _are_equal(values).sum(-1) > 1
    zero_or_one = torch.where(is_tied | (values == 0) if zero_is_tied else is_tied, derivative - derivative, 1)
    return derivative + (zero_or_one.sqrt() - zero_or_one)  # the root's slope at zero is infinite


def gaps(call: ForwardCall, values: Tensor) -> Tensor:
    """Entry (i, j) is value j less value i."""
    return _as_divisor(call, values.unsqueeze(-2) - values.unsqueeze(-1))


def sums(call: ForwardCall, values: Tensor) -> Tensor:
    return _as_divisor(call, values.unsqueeze(-2) + values.unsqueeze(-1))


def with_diagonal(call: ForwardCall, temporary: Tensor, diagonal: Tensor | None) -> Tensor:
    """None stands for zeros. Without the cast, `where` would hand a real input a complex gradient."""
    if not call.final:
        entries = 0 if diagonal is None else diagonal.unsqueeze(-2).to(temporary.dtype)
        return torch.where(_is_diagonal(temporary), entries, temporary)
    if diagonal is None:
        temporary.diagonal(0, -2, -1).zero_()
    else:
        temporary.diagonal(0, -2, -1).copy_(diagonal)
    return temporary


def _as_divisor(call: ForwardCall, matrix: Tensor) -> Tensor:
    """The quotient's diagonal is always replaced. But a NaN there would reach a derivative of the formula."""
    return matrix if call.final else torch.where(_is_diagonal(matrix), 1, matrix)


def _is_diagonal(matrix: Tensor) -> Tensor:
    return torch.eye(matrix.shape[-1], dtype=torch.bool, device=matrix.device)


def _are_equal(values: Tensor) -> Tensor:
    return values.unsqueeze(-2) == values.unsqueeze(-1)
