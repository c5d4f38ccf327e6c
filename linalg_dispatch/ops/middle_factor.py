"""The factor M in the gradients V M V^H of eigh and U M V^H of svd, and the internal op `middle_factor` that makes it.

A *turn* is the gradient of one side's vectors in their own basis, such as U^H gU. The *weights* are the gradient of
the values. Off its diagonal M holds turns over the gaps and sums of values, and on it the weights.

In torch's ops that takes dozens of calls, most of them for the ties, and the host would take longer over a small
gradient than torch's own formula does. The op is one launch.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from ..core.op import Op, Operand, Option, Output, Shapes, register
from ..core.request import Layout, Tensors, row_major
from ..frontend import routing
from ..frontend.forward_call import ForwardCall
from . import ties
from .ties import gaps, sums, with_diagonal

_FINAL = ForwardCall(routing.by_torch, (), (), by_columns=False, vector=False, final=True)


class Side(NamedTuple):
    turn: Tensor
    read: Tensor  # for each vector, as `ties.is_read` has it


def of_eigh(call: ForwardCall, w: Tensor, gw: Tensor | None, side: Side) -> Tensor:
    if not _may_be_an_op(call, w):
        return _for_eigh(call, w, gw, side)
    return _in_one_launch(call, w, gw, side, side, "hermitian")


def of_svd(call: ForwardCall, s: Tensor, gs: Tensor | None, left: Side | None, right: Side | None) -> Tensor:
    """None stands for a side without a gradient. At least one has one."""
    if not _may_be_an_op(call, s):
        return _for_svd(call, s, gs, left, right)
    given = [side for side in (left, right) if side]
    return _in_one_launch(call, s, gs, given[0], given[-1], "both" if left and right else "left" if left else "right")


def _may_be_an_op(call: ForwardCall, values: Tensor) -> bool:
    """Not where torch is to differentiate, vmap or compile the formula."""
    return call.final and type(values) is Tensor


def _in_one_launch(
    call: ForwardCall, values: Tensor, weights: Tensor | None, left: Side, right: Side, sides: str
) -> Tensor:
    """An operand that the options leave unread is stood in for by its neighbour."""
    operands = left.turn, right.turn, values, values if weights is None else weights, left.read, right.read
    return call.run("middle_factor", operands, (sides, weights is not None))[0]


def _for_eigh(call: ForwardCall, w: Tensor, gw: Tensor | None, side: Side) -> Tensor:
    quotients = (side.turn - side.turn.mH) / (2 * gaps(call, w))
    return with_diagonal(call, quotients.masked_fill(ties.idle_pairs(call, w, gw, side.read), 0), gw)


def _for_svd(call: ForwardCall, s: Tensor, gs: Tensor | None, left: Side | None, right: Side | None) -> Tensor:
    turn_u, turn_v = (side.turn if side else s.new_zeros(()) for side in (left, right))
    together, apart, twice = turn_u + turn_v, turn_u - turn_v, s + s
    weighs_a_zero = s.new_zeros((), dtype=torch.bool) if gs is None else (s == 0).logical_and(gs)
    reads_u, reads_v = (side.read | weighs_a_zero if side else weighs_a_zero for side in (left, right))
    middle = (together - together.mH) / gaps(call, twice) + (apart - apart.mH) / sums(call, twice)
    middle = middle.masked_fill(ties.idle_pairs(call, s, gs, reads_u | reads_v), 0)
    if middle.is_complex():  # only the phase between u and v counts, and it takes both to read that
        phase = (apart.diagonal(0, -2, -1).imag / twice).masked_fill((s == 0) & ~(reads_u & reads_v), 0) * 1j
        gs = phase if gs is None else gs + phase
    return with_diagonal(call, middle, gs)


def _by_torch(
    turn_u: Tensor,
    turn_v: Tensor,
    values: Tensor,
    weights: Tensor,
    read_u: Tensor,
    read_v: Tensor,
    sides: str,
    has_weights: bool,
) -> Tensors:
    left, right, given = Side(turn_u, read_u), Side(turn_v, read_v), weights if has_weights else None
    if sides == "hermitian":
        return (_for_eigh(_FINAL, values, given, left),)
    return (_for_svd(_FINAL, values, given, None if sides == "right" else left, None if sides == "left" else right),)


def _shapes(turn: Layout, *_: object) -> Shapes:
    return Shapes((row_major(turn.shape, turn.dtype),))


register(
    Op(
        "middle_factor",
        operands=(
            Operand("left turn"),
            Operand("right turn"),
            *(Operand(name, rank=1) for name in ("values", "weights", "left read", "right read")),
        ),
        options=(
            Option("sides", "hermitian", (str,), ("hermitian", "left", "right", "both")),
            Option("has_weights", False),
        ),
        outputs=(Output("M"),),
        shape_rule=_shapes,
        by_torch=_by_torch,
        derivative=None,
        internal=True,
    )
)
