"""Eigenvalues and eigenvectors of a general matrix. In the derivatives, A V = V diag(w), and V has unit columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..backends.routines import general_eigenproblems
from ..core.op import Aten, Derivative, Op, Output, Shapes, register
from ..core.request import Layout, Tensors, row_major
from ..core.stock import stock
from ..frontend import routing
from ..frontend.calling import dispatch, or_else
from ..frontend.displaced import WAYS_ROUND
from ..frontend.forward_call import ForwardCall
from . import parts, spectral, ties
from .parts import INFO, MATRIX, return_types
from .product import product
from .results import Eig
from .ties import gaps, with_diagonal

_EIG, _EIGVALS = "torch.linalg.eig", "torch.linalg.eigvals"
_COMPLEX = {torch.float32: torch.complex64, torch.float64: torch.complex128}


class EigEx(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor
    info: Tensor


class EigvalsEx(NamedTuple):
    eigenvalues: Tensor
    info: Tensor


@or_else(stock.eig)
def eig(input: Tensor, *, out: Sequence[Tensor] | None = None) -> Eig | None:
    """The eigenvalues and right eigenvectors of a square matrix: A V = V diag(w).

    `input` is (*, n, n). Returns `(eigenvalues, eigenvectors)`, both complex: w (*, n), in no order, and V (*, n, n), a
    unit vector a column. Those of a real matrix are exactly real, or come in exactly conjugate pairs. It waits for the
    device, and raises `LinAlgError` for a matrix that is not finite, or on which the iteration gives up; see `eig_ex`.

    The order of the values, and a vector's sign or phase, may differ from those of `torch.linalg.eig`.

    >>> import torch, linalg_dispatch as ld
    >>> A = torch.tensor([[0.0, -1.0], [1.0, 0.0]])
    >>> w, V = ld.eig(A)
    >>> w.imag.tolist(), torch.allclose(A.to(V.dtype) @ V, V * w)
    ([1.0, -1.0], True)
    """
    outputs = _call("eig", input, out, _EIG)
    return None if outputs is None else return_types.linalg_eig(outputs[:2])


def eig_ex(input: Tensor, *, check_errors: bool = False) -> EigEx:
    """`eig` that reports a failure instead of raising. torch has no such function.

    `input` is (*, n, n). Returns `(eigenvalues, eigenvectors, info)`, of which the first two are (*, n) and (*, n, n).
    `info` (*) is int32: 0, or 1 where `eig` fails, and then that matrix's results are NaN. With `check_errors` it waits
    and raises as `eig` does.

    It does not wait for the device at the sizes of our kernels. Beyond them it does.

    >>> import torch, linalg_dispatch as ld
    >>> ld.eig_ex(torch.stack([torch.eye(2), torch.full((2, 2), torch.nan)])).info.tolist()
    [0, 1]
    """
    return EigEx(*spectral.call_ex("eig", input, (), check_errors, _EIG))


@or_else(stock.eigvals)
def eigvals(input: Tensor, *, out: Tensor | None = None) -> Tensor | None:
    """The eigenvalues of a square matrix, as `torch.linalg.eigvals`.

    `input` is (*, n, n). Returns (*, n), complex and in no order. It waits for the device and raises `LinAlgError`
    where `eig` does; see `eigvals_ex`. If a gradient is needed, it costs as much as `eig`.

    >>> import torch, linalg_dispatch as ld
    >>> ld.eigvals(torch.tensor([[2.0, 5.0], [0.0, 3.0]])).tolist()
    [(2+0j), (3+0j)]
    """
    op = _for_values(input) if out is None else "eigvals"
    return parts.first(_call(op, input, None if out is None else (out,), _EIGVALS))


def eigvals_ex(input: Tensor, *, check_errors: bool = False) -> EigvalsEx:
    """`eigvals` that reports a failure instead of raising. torch has no such function.

    `input` is (*, n, n). Returns `(eigenvalues, info)`, of which the first is (*, n). `info` (*) is int32: 0, or 1
    where `eigvals` fails, and then that matrix's results are NaN. With `check_errors` it waits and raises as `eigvals`
    does.

    It does not wait for the device at the sizes of our kernels. Beyond them it does.

    >>> import torch, linalg_dispatch as ld
    >>> w, info = ld.eigvals_ex(torch.stack([torch.eye(2), torch.full((2, 2), torch.inf)]))
    >>> w.real.tolist(), info.tolist()
    ([[1.0, 1.0], [nan, nan]], [0, 1])
    """
    outputs = spectral.call_ex(_for_values(input), input, (), check_errors, _EIGVALS)
    return EigvalsEx(outputs[0], outputs[-1])


def _error_prefix(a: Any, name: str) -> str:
    """Nothing can raise while a graph is being captured."""
    return "" if isinstance(a, Tensor) and parts.goes_unchecked(a) else name


def _call(op: str, a: Tensor, out: Any, name: str) -> Tensors | None:
    prefix = _error_prefix(a, name)
    if not prefix and isinstance(out, (tuple, list)):
        out = (*out, a.new_empty(a.shape[:-2], dtype=torch.int32))
    return dispatch(op, (a,), (), out, prefix)


def _for_values(a: Tensor) -> str:
    """A backward pass needs the vectors, and finding them now costs less than starting again."""
    return "eig" if spectral.is_recorded(a) else "eigvals"


def _eig_in_aten(a: Tensor) -> Tensors | None:
    outputs = routing.run("eig", (a,), (), _error_prefix(a, _EIG))
    return outputs and outputs[:2]


def _eigvals_in_aten(a: Tensor) -> Tensor | None:
    return parts.first(routing.run("eigvals", (a,), (), _error_prefix(a, _EIGVALS)))


def _empty_result(a: Tensor) -> Tensor:
    return a.new_empty(0, dtype=_COMPLEX.get(a.dtype, a.dtype))


WAYS_ROUND["linalg_eig"] = lambda a: torch.ops.aten.linalg_eig.out(
    a, eigenvalues=_empty_result(a), eigenvectors=_empty_result(a)
)
WAYS_ROUND["_linalg_eigvals"] = lambda a: torch.ops.aten.linalg_eigvals.out(a, out=_empty_result(a))


def _by_torch(a: Tensor, vectors: bool) -> Tensors:
    if not spectral.is_matrix(a):
        return *general_eigenproblems.by_stock(a, vectors), a.new_zeros(a.shape[:-2], dtype=torch.int32)
    return general_eigenproblems.sparing(a, vectors)


def _shapes(a: Layout, vectors: bool) -> Shapes:
    """On a GPU, torch's vectors are row-major."""
    dtype = _COMPLEX.get(a.dtype, a.dtype)
    return Shapes((row_major(a.shape[:-1], dtype), *[row_major(a.shape, dtype)] * vectors, parts.info_layout(a)))


def _solve(call: ForwardCall, a: Tensor, b: Tensor) -> Tensor:
    """A defective matrix's V is singular, or nearly, and it has no derivative. That shows in the numbers."""
    return call.run("solve", (a, b), (True, False))[0]


def _vjp(call: ForwardCall, w: Tensor, v: Tensor, gw: Tensor | None, gv: Tensor | None) -> Tensors:
    if gv is None:
        assert gw is not None
        moved = gw.unsqueeze(-1) * v.mH
    else:
        turn = product(call, v.mH, gv)
        spectral.require_no_phase(turn, "eigenvectors")
        turn = turn - product(call, v.mH, v * turn.diagonal(0, -2, -1).real.unsqueeze(-2))  # no length can change
        idle = ~ties.is_read(gv).unsqueeze(-2) & (w.unsqueeze(-2) == w.unsqueeze(-1))
        middle = with_diagonal(call, (turn / gaps(call, w).conj()).masked_fill(idle, 0), gw)
        moved = product(call, middle, v.mH)
    ga = _solve(call, v.mH, moved)
    return (ga if call.is_complex else ga.real,)


def _moved(call: ForwardCall, v: Tensor, da: Tensor) -> Tensor:
    return _solve(call, v, product(call, da.to(v.dtype), v))


def _jvp(call: ForwardCall, w: Tensor, v: Tensor, da: Tensor) -> Tensors:
    moved = _moved(call, v, da)
    dw = moved.diagonal(0, -2, -1).contiguous()
    dv = product(call, v, with_diagonal(call, moved / gaps(call, w), None))
    return dw, dv - v * (v.conj() * dv).real.sum(-2, keepdim=True)


def _values_vjp(call: ForwardCall, a: Tensor, gw: Tensor) -> Tensors:
    w, v, _ = call.run("eig", (a,), ())
    return _vjp(call, w, v, gw, None)


def _values_jvp(call: ForwardCall, a: Tensor, da: Tensor) -> Tensors:
    return (_moved(call, call.run("eig", (a,), ())[1], da).diagonal(0, -2, -1).contiguous(),)


_VALUES = Output("eigenvalues", rank=1)
_FAILURE = "The input tensor should not contain infs or NaNs. If it has none, the algorithm failed to converge."

register(
    Op(
        "eig",
        operands=(MATRIX,),
        outputs=(_VALUES, Output("eigenvectors"), INFO),
        shape_rule=lambda a: _shapes(a, True),
        by_torch=lambda a: _by_torch(a, True),
        derivative=Derivative(_vjp, _jvp, saved=("eigenvalues", "eigenvectors")),
        aten=Aten("linalg_eig", _eig_in_aten, takes_our_derivative=lambda a: True),
        failure=_FAILURE,
    )
)
register(
    Op(
        "eigvals",
        operands=(MATRIX,),
        outputs=(_VALUES, INFO),
        shape_rule=lambda a: _shapes(a, False),
        by_torch=lambda a: _by_torch(a, False),
        derivative=Derivative(_values_vjp, _values_jvp, saved=("A",)),
        aten=Aten("_linalg_eigvals", _eigvals_in_aten),
        failure=_FAILURE,
    )
)
