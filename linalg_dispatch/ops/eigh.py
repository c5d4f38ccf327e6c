"""Eigenvalues and eigenvectors of a Hermitian matrix. In the derivatives, A = V diag(w) V^H."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core.op import Aten, Derivative, Op, Option, Output, Shapes, register
from ..core.request import Tensors, column_major
from ..core.stock import stock
from ..frontend.calling import or_else
from ..frontend.forward_call import ForwardCall
from . import middle_factor, parts, spectral, ties
from .parts import INFO, MATRIX, return_types
from .product import fused_product, product
from .results import Eigh
from .spectral import EIGH
from .ties import gaps, with_diagonal


class EighEx(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor
    info: Tensor


class EigvalshEx(NamedTuple):
    eigenvalues: Tensor
    info: Tensor


@or_else(stock.eigh)
def eigh(input: Tensor, UPLO: str = "L", *, out: Sequence[Tensor] | None = None) -> Eigh | None:
    """The eigenvalues and eigenvectors of a Hermitian matrix: A = V diag(w) V^H.

    `input` is (*, n, n), of which only the triangle that `UPLO` names is read: "L" or "U". Returns
    `(eigenvalues, eigenvectors)`: w (*, n), real and ascending, and V (*, n, n), a vector a column. From n = 2 it waits
    for the device, and raises `LinAlgError` for a matrix that is not finite, or that no solver gets right; see
    `eigh_ex`.

    A vector's sign or phase may differ from that of `torch.linalg.eigh`. At a repeated eigenvalue the gradient is
    finite if the loss reads none of that value's vectors, where torch's is NaN.

    >>> import torch, linalg_dispatch as ld
    >>> w, V = ld.eigh(torch.tensor([[2.0, 1.0], [1.0, 2.0]]))
    >>> w.round(decimals=4).tolist(), (V * w @ V.mH).round(decimals=4).tolist()
    ([1.0, 3.0], [[2.0, 1.0], [1.0, 2.0]])
    """
    outputs = spectral.call("eigh", input, (UPLO,), out, EIGH)
    return None if outputs is None else return_types.linalg_eigh(outputs[:2])


def eigh_ex(input: Tensor, UPLO: str = "L", *, check_errors: bool = False) -> EighEx:
    """`eigh` that reports a failure instead of raising. torch has no such function.

    `input` is (*, n, n). Returns `(eigenvalues, eigenvectors, info)`, of which the first two are (*, n) and (*, n, n).
    `info` (*) is int32: 0, or 1 where `eigh` fails, and then that matrix's results are NaN. With `check_errors` it
    waits and raises as `eigh` does.

    It does not wait for the device up to n = 2048. Beyond that cuSOLVER does.

    >>> import torch, linalg_dispatch as ld
    >>> ld.eigh_ex(torch.stack([torch.eye(2), torch.full((2, 2), torch.nan)])).info.tolist()
    [0, 1]
    """
    return EighEx(*spectral.call_ex("eigh", input, (UPLO,), check_errors, EIGH))


@or_else(stock.eigvalsh)
def eigvalsh(input: Tensor, UPLO: str = "L", *, out: Tensor | None = None) -> Tensor | None:
    """The eigenvalues of a Hermitian matrix, as `torch.linalg.eigvalsh`.

    `input` is (*, n, n), of which only the triangle that `UPLO` names is read: "L" or "U". Returns (*, n), real and
    ascending. It waits for the device and raises `LinAlgError` where `eigh` does; see `eigvalsh_ex`. If a gradient is
    needed, it costs as much as `eigh`.

    >>> import torch, linalg_dispatch as ld
    >>> ld.eigvalsh(torch.tensor([[2.0, 1.0], [1.0, 2.0]])).round(decimals=4).tolist()
    [1.0, 3.0]
    """
    op = _for_values(input) if out is None else "eigvalsh"
    return parts.first(spectral.call(op, input, (UPLO,), None if out is None else (out,), EIGH))


def eigvalsh_ex(input: Tensor, UPLO: str = "L", *, check_errors: bool = False) -> EigvalshEx:
    """`eigvalsh` that reports a failure instead of raising. torch has no such function.

    `input` is (*, n, n). Returns `(eigenvalues, info)`, of which the first is (*, n). `info` (*) is int32: 0, or 1
    where `eigvalsh` fails, and then that matrix's results are NaN. With `check_errors` it waits and raises as
    `eigvalsh` does.

    It does not wait for the device up to n = 2048. Beyond that cuSOLVER does.

    >>> import torch, linalg_dispatch as ld
    >>> w, info = ld.eigvalsh_ex(torch.stack([torch.eye(2), torch.full((2, 2), torch.inf)]))
    >>> w.tolist(), info.tolist()
    ([[1.0, 1.0], [nan, nan]], [0, 1])
    """
    outputs = spectral.call_ex(_for_values(input), input, (UPLO,), check_errors, EIGH)
    return EigvalshEx(outputs[0], outputs[-1])


def _for_values(a: Tensor) -> str:
    """A backward pass needs the vectors, and finding them now costs less than starting again."""
    return "eigh" if spectral.is_recorded(a) else "eigvalsh"


def _in_aten(a: Tensor, UPLO: str = "L", compute_v: bool = True) -> Tensors | None:
    outputs = spectral.in_aten("eigh" if compute_v else "eigvalsh", a, (UPLO,), EIGH)
    return outputs and (outputs[0], outputs[1] if compute_v else a.new_empty(0))


def _by_torch(function: Any) -> Any:
    return lambda a, UPLO: spectral.with_info(
        lambda matrix: function(matrix, UPLO), a, torch.triu if UPLO in ("U", "u") else torch.tril
    )


def _vjp(call: ForwardCall, w: Tensor, v: Tensor, gw: Tensor | None, gv: Tensor | None) -> Tensors:
    if gv is None:
        assert gw is not None
        return (fused_product(call, v * ties.guarded(call, w, gw).unsqueeze(-2), v, (False, True)),)
    turn = fused_product(call, v, gv, (True, False))
    spectral.require_no_phase(turn, "eigenvectors")
    middle = middle_factor.of_eigh(call, w, gw, middle_factor.Side(turn, ties.is_read(gv)))
    return (fused_product(call, product(call, v, middle), v, (False, True)),)


def _jvp(call: ForwardCall, w: Tensor, v: Tensor, da: Tensor) -> Tensors:
    moved = product(call, v.mH, product(call, da, v))
    dv = product(call, v, with_diagonal(call, moved / gaps(call, w), None), by_columns=True)
    return ties.guarded(call, w, moved.diagonal(0, -2, -1).real).contiguous(), dv


def _values_vjp(call: ForwardCall, a: Tensor, gw: Tensor) -> Tensors:
    w, v, _ = call.run("eigh", (a,), call.options)
    return _vjp(call, w, v, gw, None)


def _values_jvp(call: ForwardCall, a: Tensor, da: Tensor) -> Tensors:
    w, v, _ = call.run("eigh", (a,), call.options)
    return (ties.guarded(call, w, (v.conj() * product(call, da, v)).real.sum(-2)),)


_UPLO = Option("UPLO", "L", (str,), ("L", "U"))
_VALUES = Output("eigenvalues", rank=1)
_ATEN = Aten("_linalg_eigh", _in_aten)

register(
    Op(
        "eigh",
        operands=(MATRIX,),
        options=(_UPLO,),
        outputs=(_VALUES, Output("eigenvectors"), INFO),
        shape_rule=lambda a, _: Shapes(
            (spectral.values_layout(a), column_major(a.shape, a.dtype), parts.info_layout(a))
        ),
        by_torch=_by_torch(stock.eigh),
        derivative=Derivative(_vjp, _jvp, saved=("eigenvalues", "eigenvectors")),
        aten=_ATEN._replace(takes_our_derivative=lambda a, UPLO="L", compute_v=True: compute_v),
    )
)
register(
    Op(
        "eigvalsh",
        operands=(MATRIX,),
        options=(_UPLO,),
        outputs=(_VALUES, INFO),
        shape_rule=lambda a, _: Shapes((spectral.values_layout(a), parts.info_layout(a))),
        by_torch=_by_torch(stock.eigvalsh),
        derivative=Derivative(_values_vjp, _values_jvp, saved=("A",)),
        aten=_ATEN,
    )
)
