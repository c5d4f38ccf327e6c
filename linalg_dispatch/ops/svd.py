"""The singular value decomposition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from ..core.op import Aten, Derivative, Op, Option, Output, Shapes, register
from ..core.request import Layout, Tensors, column_major, row_major
from ..core.stock import stock
from ..frontend.calling import decline, or_else
from . import parts, spectral, svd_derivatives
from .large_svd import BY_SMALLER_PROBLEMS
from .parts import INFO, MATRIX, return_types
from .results import Svd
from .spectral import SVD

_NAMED_DRIVER = "a named driver is torch's"


class SvdEx(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor
    info: Tensor


class SvdvalsEx(NamedTuple):
    S: Tensor
    info: Tensor


@or_else(stock.svd)
def svd(
    A: Tensor, full_matrices: bool = True, *, driver: str | None = None, out: Sequence[Tensor] | None = None
) -> Svd | None:
    """The singular value decomposition: A = U diag(S) V^H.

    `A` is (*, m, n). Returns `(U, S, Vh)`. With k = min(m, n), S is (*, k), real and descending. U is (*, m, m) and Vh
    (*, n, n), or without `full_matrices` (*, m, k) and (*, k, n). A named `driver` sends the call to torch.

    If a side is over 32, it waits for the device, and raises `LinAlgError` for a matrix that is not finite, or that no
    solver gets right; see `svd_ex`. Up to 32, on a GPU, it does not wait, and such a matrix gives NaN.

    A vector's sign or phase may differ from that of `torch.linalg.svd`. At a repeated or zero value the gradient is
    finite if the loss reads none of that value's vectors, where torch's is NaN.

    >>> import torch, linalg_dispatch as ld
    >>> U, S, Vh = ld.svd(torch.tensor([[0.0, 2.0], [3.0, 0.0], [0.0, 0.0]]), full_matrices=False)
    >>> U.shape, S.round(decimals=4).tolist(), Vh.shape
    (torch.Size([3, 2]), [3.0, 2.0], torch.Size([2, 2]))
    """
    if driver is not None:
        decline("svd", _NAMED_DRIVER, A)
        return None
    outputs = spectral.call("svd", A, (full_matrices,), out, SVD)
    return None if outputs is None else return_types.linalg_svd(outputs[:3])


def svd_ex(A: Tensor, full_matrices: bool = True, *, check_errors: bool = False) -> SvdEx:
    """`svd` that reports a failure instead of raising. torch has no such function.

    `A` is (*, m, n). Returns `(U, S, Vh, info)`, of which the first three are `svd`'s. `info` (*) is int32: 0, or 1
    where `svd` fails, and then that matrix's results are NaN. With `check_errors` it waits, and raises `LinAlgError` at
    any size.

    It does not wait for the device up to a shorter side of 2048. Beyond that cuSOLVER does.

    >>> import torch, linalg_dispatch as ld
    >>> ld.svd_ex(torch.stack([torch.eye(2), torch.full((2, 2), torch.nan)])).info.tolist()
    [0, 1]
    """
    return SvdEx(*spectral.call_ex("svd", A, (full_matrices,), check_errors, SVD))


@or_else(stock.svdvals)
def svdvals(A: Tensor, *, driver: str | None = None, out: Tensor | None = None) -> Tensor | None:
    """The singular values, as `torch.linalg.svdvals`.

    `A` is (*, m, n). Returns (*, min(m, n)), real and descending. It waits for the device and raises `LinAlgError`
    where `svd` does; see `svdvals_ex`. If a gradient is needed, it costs as much as `svd`. A named `driver` sends the
    call to torch.

    >>> import torch, linalg_dispatch as ld
    >>> ld.svdvals(torch.tensor([[0.0, 2.0], [3.0, 0.0]])).round(decimals=4).tolist()
    [3.0, 2.0]
    """
    if driver is not None:
        return parts.first(decline("svdvals", _NAMED_DRIVER, A))
    if out is None and spectral.is_recorded(A):  # a backward pass needs the vectors
        outputs = spectral.call("svd", A, (False,), None, SVD)
        return None if outputs is None else outputs[1]
    return parts.first(spectral.call("svdvals", A, (), None if out is None else (out,), SVD))


def svdvals_ex(A: Tensor, *, check_errors: bool = False) -> SvdvalsEx:
    """`svdvals` that reports a failure instead of raising. torch has no such function.

    `A` is (*, m, n). Returns `(S, info)`, of which the first is (*, min(m, n)). `info` (*) is int32: 0, or 1 where
    `svdvals` fails, and then that matrix's results are NaN. With `check_errors` it waits, and raises `LinAlgError` at
    any size.

    It does not wait for the device up to a shorter side of 2048. Beyond that cuSOLVER does.

    >>> import torch, linalg_dispatch as ld
    >>> S, info = ld.svdvals_ex(torch.stack([torch.eye(2), torch.full((2, 2), torch.nan)]))
    >>> S.tolist(), info.tolist()
    ([[1.0, 1.0], [nan, nan]], [0, 1])
    """
    if spectral.is_recorded(A):
        _, values, _, info = svd_ex(A, False, check_errors=check_errors)
        return SvdvalsEx(values, info)
    return SvdvalsEx(*spectral.call_ex("svdvals", A, (), check_errors, SVD))


def _in_aten(
    a: Tensor, full_matrices: bool = False, compute_uv: bool = True, *, driver: str | None = None
) -> Tensors | None:
    if driver is not None:
        return decline("svd" if compute_uv else "svdvals", _NAMED_DRIVER)
    if compute_uv:
        outputs = spectral.in_aten("svd", a, (full_matrices,), SVD)
        return outputs and outputs[:3]
    outputs = spectral.in_aten("svdvals", a, (), SVD)
    return outputs and (a.new_empty(0), outputs[0], a.new_empty(0))


def _shapes(a: Layout, full_matrices: bool) -> Shapes:
    """On a GPU torch's Vh is row-major, as the adjoint of cuSOLVER's V."""
    batch, (rows, n) = a.shape[:-2], a.shape[-2:]
    u_columns, v_columns = (rows, n) if full_matrices else (min(rows, n),) * 2
    u, vh = column_major((*batch, rows, u_columns), a.dtype), row_major((*batch, v_columns, n), a.dtype)
    return Shapes((u, spectral.values_layout(a), vh, parts.info_layout(a)))


_VALUES = Output("S", rank=1)
_ATEN = Aten("_linalg_svd", _in_aten)
_READERS = (
    ("linalg_matrix_rank.atol_rtol_tensor", parts.always),
    ("linalg_matrix_rank.atol_rtol_float", parts.always),
    ("linalg_matrix_norm", lambda a, order, *args, **kwargs: order in (2, -2)),
    ("linalg_matrix_norm.str_ord", lambda a, order="fro", *args, **kwargs: order == "nuc"),
)

register(
    Op(
        "svd",
        operands=(MATRIX,),
        options=(Option("full_matrices", False),),  # aten's default, and the form that tables are measured on
        outputs=(Output("U"), _VALUES, Output("Vh"), INFO),
        shape_rule=_shapes,
        by_torch=lambda a, full_matrices: spectral.with_info(lambda matrix: stock.svd(matrix, full_matrices), a),
        derivative=Derivative(svd_derivatives.vjp, svd_derivatives.jvp, saved=("S", "U", "Vh")),  # in torch's order
        aten=_ATEN._replace(takes_our_derivative=lambda a, full_matrices=False, compute_uv=True, **_: compute_uv),
        decomposition=BY_SMALLER_PROBLEMS,
        rectangular=True,
    )
)
register(
    Op(
        "svdvals",
        operands=(MATRIX,),
        outputs=(_VALUES, INFO),
        shape_rule=lambda a: Shapes((spectral.values_layout(a), parts.info_layout(a))),
        by_torch=lambda a: spectral.with_info(stock.svdvals, a),
        derivative=Derivative(svd_derivatives.values_vjp, svd_derivatives.values_jvp, saved=("A",)),
        aten=_ATEN._replace(callers=_READERS),
        read_by=("matrix_rank", "cond", "matrix_norm", "norm"),
        decomposition=BY_SMALLER_PROBLEMS,
        rectangular=True,
    )
)
