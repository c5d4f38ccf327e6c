"""The pseudo-inverse. In the derivatives it is X, and the rank counts as constant."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import Aten, Decomposition, Derivative, Op, Option, Output, Shapes, register
from ..core.request import Layout, Request, Tensors, row_major
from ..core.stock import stock
from ..core.tolerances import Tolerance, above_cutoff, are_tolerances
from ..frontend import routing
from ..frontend.autocast import without_autocast
from ..frontend.calling import apply, decline, or_else
from ..frontend.forward_call import ForwardCall
from . import parts, spectral, work_space
from .parts import INFO, MATRIX
from .product import multiply, product
from .spectral import EIGH, SVD


class PinvEx(NamedTuple):
    inverse: Tensor
    info: Tensor


@or_else(without_autocast(stock.pinv))
def pinv(
    input: Tensor,
    rcond: Tolerance = None,
    hermitian: bool = False,
    *,
    atol: Tolerance = None,
    rtol: Tolerance = None,
    out: Tensor | None = None,
) -> Tensor | None:
    """The Moore-Penrose pseudo-inverse. To multiply by it, `lstsq` is faster and more accurate.

    `input` is (*, m, n), and the result (*, n, m). Singular values up to max(`atol`, `rtol` times the largest) count as
    zero. A tolerance is a number, or a tensor that broadcasts with the batch. `rtol`, also called `rcond`, defaults to
    eps * max(m, n), or to 0 beside a positive `atol`. With `hermitian`, only the lower triangle is read.

    It waits for the device and raises `LinAlgError` where `svd` does, or with `hermitian` where `eigh` does; see
    `pinv_ex`. Unlike `torch.linalg.pinv`, it keeps its dtype and accuracy under autocast.

    >>> import torch, linalg_dispatch as ld
    >>> ld.pinv(torch.tensor([[1.0, 1.0]])).round(decimals=4).tolist()
    [[0.5], [0.5]]
    """
    if rcond is not None:
        if atol is not None or rtol is not None:
            return parts.first(decline("pinv", "`rcond` comes with another tolerance", input))
        rtol = rcond
    name = EIGH if hermitian is True else SVD
    if not (isinstance(atol, Tensor) or isinstance(rtol, Tensor)):
        return parts.first(spectral.call("pinv", input, (atol, rtol, hermitian), None if out is None else (out,), name))
    if out is not None or type(hermitian) is not bool or not _can_run_in_steps(input, atol, rtol):
        return parts.first(
            decline("pinv", "a tolerance that is a tensor is served on a GPU, without `out` or a derivative", input)
        )
    return _in_steps(apply, input, atol, rtol, hermitian, spectral.error_prefix(input, name))[0]


def pinv_ex(
    input: Tensor,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    hermitian: bool = False,
    check_errors: bool = False,
) -> PinvEx:
    """`pinv` that reports a failure instead of raising. torch has no such function.

    `input` is (*, m, n), and the tolerances are numbers. Returns `(inverse, info)`, of which the first is (*, n, m).
    `info` (*) is int32: 0, or 1 where `pinv` fails, and then that matrix's results are NaN. With `check_errors` it
    waits, and raises `LinAlgError` at any size.

    It does not wait for the device up to a shorter side of 2048. Beyond that cuSOLVER does.

    >>> import torch, linalg_dispatch as ld
    >>> ld.pinv_ex(torch.stack([torch.ones(2, 3), torch.full((2, 3), torch.nan)])).info.tolist()
    [0, 1]
    """
    return PinvEx(*spectral.call_ex("pinv", input, (atol, rtol, hermitian), check_errors, EIGH if hermitian else SVD))


def _can_run_in_steps(a: Tensor, atol: Tolerance, rtol: Tolerance) -> bool:
    """A derivative through the singular vectors would fail at repeated values, where the pseudo-inverse's does not."""
    is_served = spectral.is_matrix(a) and parts.is_on_gpu(a) and are_tolerances(a, atol, rtol)
    return is_served and not spectral.is_recorded(a) and not torch_private.is_transformed()


def _in_aten(a: Tensor, *, atol: Tensor | None = None, rtol: Tensor | None = None, hermitian: bool = False) -> Any:
    """torch has made tensors of any tolerances by now. Its own kernel then calls `svd` or `eigh`, which come here."""
    if atol is not None or rtol is not None:
        return None
    return parts.first(spectral.in_aten("pinv", a, (None, None, hermitian), EIGH if hermitian else SVD))


def _shapes(a: Layout, atol: float | None, rtol: float | None, hermitian: bool) -> Shapes | None:
    rows, n = a.shape[-2:]
    if hermitian and rows != n:
        return None
    return Shapes((row_major((*a.shape[:-2], n, rows), a.dtype), parts.info_layout(a)))


def _in_steps(
    run: Callable[..., Tensors], a: Tensor, atol: Tolerance, rtol: Tolerance, hermitian: bool, error_prefix: str = ""
) -> Tensors:
    if hermitian:
        values, u, *info = run("eigh", (a,), ("L",), error_prefix)
        v = u
    else:
        u, values, vh, *info = run("svd", (a,), (False,), error_prefix)
        v = vh.mH
    weights = torch.where(above_cutoff(values.abs(), a, atol, rtol), values.reciprocal(), 0)
    return multiply(run, v * weights.unsqueeze(-2), u.mH), *info


def _by_torch(
    a: Tensor, atol: Tolerance, rtol: Tolerance, hermitian: bool, run: Callable[..., Tensors] = routing.by_torch
) -> Tensors:
    """torch's own has no `info`, and takes the same steps."""
    if spectral.is_matrix(a):
        return _in_steps(run, a, atol, rtol, hermitian)
    return spectral.with_info(functools.partial(stock.pinv, atol=atol, rtol=rtol, hermitian=hermitian), a)


def _plan(request: Request, error_prefix: str) -> Callable[..., Tensors]:
    options = dict(request.problem.others)
    return functools.partial(_in_steps, routing.run_step, **options, error_prefix=error_prefix)


# The formulas of Golub and Pereyra, for a matrix that is not wide: no product is as large as its rows squared.


def _times_gram(call: ForwardCall, b: Tensor, x: Tensor) -> Tensor:
    """B X X^H. The scale moves from one X to B, or X X^H would leave the range long before the result does."""
    size = x.detach().abs().amax((-2, -1), keepdim=True).clamp_min(torch.finfo(x.dtype).tiny)
    return product(call, b * size, product(call, x / size, x.mH))


def _vjp(call: ForwardCall, a: Tensor, x: Tensor, g: Tensor) -> Tensors:
    if a.shape[-2] < a.shape[-1]:
        return (_vjp(call, a.mH, x.mH, g.mH)[0].mH,)
    turn = product(call, x, g.mH)
    in_range = turn - turn.mH - product(call, turn, product(call, x, a))
    return (product(call, x.mH, in_range) + _times_gram(call, g.mH - product(call, a, turn), x),)


def _jvp(call: ForwardCall, a: Tensor, x: Tensor, da: Tensor) -> Tensors:
    if a.shape[-2] < a.shape[-1]:
        return (_jvp(call, a.mH, x.mH, da.mH)[0].mH.resolve_conj(),)
    turn = product(call, x, da)
    in_range = turn.mH - turn - product(call, product(call, x, a), turn.mH)
    return (product(call, in_range, x) + _times_gram(call, da - product(call, a, turn), x).mH,)


_NUMBER = (float, int, type(None))

register(
    Op(
        "pinv",
        operands=(MATRIX,),
        options=(Option("atol", None, _NUMBER), Option("rtol", None, _NUMBER), Option("hermitian", False)),
        outputs=(Output("X"), INFO),
        shape_rule=_shapes,
        by_torch=_by_torch,
        derivative=Derivative(_vjp, _jvp, saved=("A", "X")),
        aten=Aten("linalg_pinv.atol_rtol_tensor", _in_aten, callers=(("linalg_pinv.atol_rtol_float", parts.always),)),
        decomposition=Decomposition(lambda problem: None, _plan, work_space.of_least_norm),
        rectangular=True,
    )
)
