"""The derivatives of A = U diag(s) V^H.

The usual formulas divide by s_j^2 - s_i^2, which leaves the range of float32 for entries beyond 1e19 or below 1e-19.
These split that quotient into one over s_j - s_i and one over s_j + s_i. As in torch, the columns that only
`full_matrices` adds have no derivative.
"""

from __future__ import annotations

import torch
from torch import Tensor

from ..core.request import Tensors
from ..frontend.forward_call import ForwardCall
from .product import product
from .spectral import gaps, is_diagonal, require_no_phase, with_diagonal


def vjp(
    call: ForwardCall, u: Tensor, s: Tensor, vh: Tensor, gu: Tensor | None, gs: Tensor | None, gvh: Tensor | None
) -> Tensors:
    rank = s.shape[-1]
    u, v = u.narrow(-1, 0, rank), vh.mH.narrow(-1, 0, rank)
    gu = gu if gu is None else gu.narrow(-1, 0, rank)
    gv = gvh if gvh is None else gvh.mH.narrow(-1, 0, rank)
    if gu is None and gv is None:
        assert gs is not None
        return (product(call, u * gs.unsqueeze(-2), v.mH, by_columns=call.by_columns),)

    turn_u = u.new_zeros(()) if gu is None else product(call, u.mH, gu)
    turn_v = v.new_zeros(()) if gv is None else product(call, v.mH, gv)
    together, apart = turn_u + turn_v, turn_u - turn_v
    require_no_phase(together, "singular vectors")
    middle = _over_gaps(together - together.mH, s, gs) + _over_sums(apart - apart.mH, s)

    # The longer side's vectors can also leave their own span.
    if gv is not None and v.shape[-2] > rank:
        outside = (gv - product(call, v, turn_v)) / s.unsqueeze(-2)
        return (product(call, u, product(call, middle, v.mH) + outside.mH, by_columns=call.by_columns),)
    left = product(call, u, middle)
    if gu is not None and u.shape[-2] > rank:
        left = left + (gu - product(call, u, turn_u)) / s.unsqueeze(-2)
    return (product(call, left, v.mH, by_columns=call.by_columns),)


def jvp(call: ForwardCall, whole_u: Tensor, s: Tensor, whole_vh: Tensor, da: Tensor) -> Tensors:
    rank = s.shape[-1]
    u, v = whole_u.narrow(-1, 0, rank), whole_vh.mH.narrow(-1, 0, rank)
    image = product(call, da, v)
    moved = product(call, u.mH, image)
    together, apart = _over_gaps(moved + moved.mH, s), _over_sums(moved - moved.mH, s)
    du, dv = product(call, u, together + apart), product(call, v, together - apart)
    if u.shape[-2] > rank:
        du = du + (image - product(call, u, moved)) / s.unsqueeze(-2)
    if v.shape[-2] > rank:
        dv = dv + (product(call, da.mH, u) - product(call, v, moved.mH)) / s.unsqueeze(-2)
    ds = moved.diagonal(0, -2, -1).real.clone(memory_format=torch.contiguous_format)
    return _padded(du, whole_u.shape[-1]), ds, _padded(dv, whole_vh.shape[-2]).mH.resolve_conj()


def values_vjp(call: ForwardCall, a: Tensor, gs: Tensor) -> Tensors:
    u, s, vh, _ = call.run("svd", (a,), (False,))
    return vjp(call, u, s, vh, None, gs, None)


def values_jvp(call: ForwardCall, a: Tensor, da: Tensor) -> Tensors:
    u, _, vh, _ = call.run("svd", (a,), (False,))
    return ((u.conj() * product(call, da, vh.mH)).real.sum(-2),)


def _over_gaps(matrix: Tensor, s: Tensor, diagonal: Tensor | None = None) -> Tensor:
    return with_diagonal(matrix / (2 * gaps(s)), diagonal)


def _over_sums(skew: Tensor, s: Tensor) -> Tensor:
    """A real skew matrix has zeros on its diagonal, which must stay so at a singular value of zero."""
    sums = 2 * (s.unsqueeze(-2) + s.unsqueeze(-1))
    return skew / (sums if skew.is_complex() else torch.where(is_diagonal(s), 1, sums))


def _padded(matrix: Tensor, columns: int) -> Tensor:
    missing = columns - matrix.shape[-1]
    return torch.nn.functional.pad(matrix, (0, missing)) if missing else matrix
