"""The derivatives of A = U diag(s) V^H.

The usual formulas divide by s_j^2 - s_i^2, which leaves the range of float32 for entries beyond 1e19 or below 1e-19.
These split that quotient into one over s_j - s_i and one over s_j + s_i. As in torch, the columns that only
`full_matrices` adds have no derivative.

A singular value of zero ties with its own negative, so ties.py applies to it too. A smooth function of the values alone
gives it no weight. If it has one, the loss counts as reading its vectors, as U diag(s) V^H does.
"""

from __future__ import annotations

import functools

import torch
from torch import Tensor

from ..core.request import Tensors
from ..frontend.forward_call import ForwardCall
from . import middle_factor, ties
from .middle_factor import Side
from .product import fused_product, product
from .spectral import require_no_phase
from .ties import gaps, sums, with_diagonal


def vjp(
    call: ForwardCall, s: Tensor, u: Tensor, vh: Tensor, gu: Tensor | None, gs: Tensor | None, gvh: Tensor | None
) -> Tensors:
    rank = s.shape[-1]
    u, vh = _leading(u, rank), _leading(vh, rank, -2)
    if gu is None and gvh is None:
        assert gs is not None
        return (product(call, u * _guarded(call, u, s, vh, gs).unsqueeze(-2), vh, by_columns=call.by_columns),)

    left = right = None
    if gu is not None:
        gu = _leading(gu, rank)
        left = Side(fused_product(call, u, gu, (True, False)), ties.is_read(gu))
    if gvh is not None:
        gvh = _leading(gvh, rank, -2)
        right = Side(fused_product(call, vh, gvh, (False, True)), ties.is_read(gvh, -1))
    if u.is_complex():
        require_no_phase(functools.reduce(torch.add, [side.turn for side in (left, right) if side]), "singular vectors")
    middle = middle_factor.of_svd(call, s, gs, left, right)

    def over_values(outside: Tensor, side: Side, along: int) -> Tensor:
        return ties.over(call, outside, s, side.read if gs is None else side.read.logical_or(gs), along)

    # The longer side's vectors can also leave their own span.
    if right and gvh is not None and vh.shape[-1] > rank:
        outside = over_values(gvh - fused_product(call, right.turn, vh, (True, False)), right, -1)
        return (product(call, u, product(call, middle, vh) + outside, by_columns=call.by_columns),)
    first = product(call, u, middle)
    if left and gu is not None and u.shape[-2] > rank:
        first = first + over_values(gu - product(call, u, left.turn), left, -2)
    return (product(call, first, vh, by_columns=call.by_columns),)


def jvp(call: ForwardCall, s: Tensor, whole_u: Tensor, whole_vh: Tensor, da: Tensor) -> Tensors:
    rank = s.shape[-1]
    u, v = _leading(whole_u, rank), _leading(whole_vh.mH, rank)
    image = product(call, da, v)
    moved = product(call, u.mH, image)
    together = with_diagonal(call, (moved + moved.mH) / gaps(call, 2 * s), None)
    apart = (moved - moved.mH) / sums(call, 2 * s)  # its diagonal is zero if real, and else replaced
    turn_u, turn_v = together + apart, together - apart
    if u.is_complex():
        phase = (moved - moved.mH).diagonal(0, -2, -1) / (4 * s)
        # At a zero that has no derivative. The longer side's vector takes all of it, so a null vector keeps its own.
        spared = torch.where(s == 0, 0, phase)
        of_u, of_v = (phase, spared) if u.shape[-2] >= v.shape[-2] else (spared, phase)
        turn_u, turn_v = with_diagonal(call, turn_u, of_u), with_diagonal(call, turn_v, -of_v)
    du, dv = product(call, u, turn_u), product(call, v, turn_v)
    if u.shape[-2] > rank:
        du = du + (image - product(call, u, moved)) / s.unsqueeze(-2)
    if v.shape[-2] > rank:
        dv = dv + (product(call, da.mH, u) - product(call, v, moved.mH)) / s.unsqueeze(-2)
    ds = _guarded(call, u, s, whole_vh, moved.diagonal(0, -2, -1).real).contiguous()
    return _padded(du, whole_u.shape[-1]), ds, _padded(dv, whole_vh.shape[-2]).mH.resolve_conj()


def values_vjp(call: ForwardCall, a: Tensor, gs: Tensor) -> Tensors:
    u, s, vh, _ = call.run("svd", (a,), (False,))
    return vjp(call, s, u, vh, None, gs, None)


def values_jvp(call: ForwardCall, a: Tensor, da: Tensor) -> Tensors:
    u, s, vh, _ = call.run("svd", (a,), (False,))
    return (_guarded(call, u, s, vh, (u.conj() * product(call, da, vh.mH)).real.sum(-2)),)


def _guarded(call: ForwardCall, u: Tensor, s: Tensor, vh: Tensor, derivative: Tensor) -> Tensor:
    """Only the formulas for a real square matrix never divide by a value."""
    return ties.guarded(call, s, derivative, zero_is_tied=u.is_complex() or u.shape[-2] != vh.shape[-1])


def _leading(matrix: Tensor, count: int, dim: int = -1) -> Tensor:
    return matrix if matrix.shape[dim] == count else matrix.narrow(dim, 0, count)


def _padded(matrix: Tensor, columns: int) -> Tensor:
    missing = columns - matrix.shape[-1]
    return torch.nn.functional.pad(matrix, (0, missing)) if missing else matrix
