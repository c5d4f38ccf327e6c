"""Least squares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import Aten, Op, Output, register
from ..core.request import DTYPE_NAMES, Tensors
from ..core.shapes import is_vector
from ..core.stock import stock
from ..core.torch_private import empty_beside
from ..frontend import routing
from ..frontend.calling import decline, dispatch, or_else
from ..frontend.out_argument import copy_into
from . import least_norm, lstsq_derivatives, parts, spectral
from .parts import INFO, MATRIX, RIGHT_HAND_SIDE, return_types
from .product import multiply
from .results import Lstsq

_RANK_LOSS = (
    'the matrix does not have full rank to working precision, so the solution of the driver "gels" is unreliable. '
    'Pass driver="gelsd" for the solution of least norm.'
)


@or_else(stock.lstsq)
def lstsq(
    input: Tensor,
    b: Tensor,
    rcond: float | None = None,
    *,
    driver: str | None = None,
    out: Sequence[Tensor] | None = None,
) -> Lstsq | None:
    """The X that minimises |A X - B|, and of several the one of least norm.

    `input` is A (*, m, n). `b` is (*, m, k), or vectors (*, m). Returns `(solution, residuals, rank, singular_values)`:
    X (*, n, k); each column's squared residual (*, k) if m > n; and A's rank (*) and singular values (*, min(m, n)).
    What a driver does not give is empty. Every driver waits for the device. On a GPU:

    - None or "gels" uses QR, and needs full rank. It raises `LinAlgError` if R has a zero on its diagonal, and warns if
      R is singular to working precision. `torch.linalg.lstsq` may say nothing.
    - "gelsd", "gelss" and "gelsy", which torch refuses there, use the SVD and take any rank. Singular values up to
      `rcond` times the largest count as zero; the default is eps * max(m, n). They raise as `svd` does.

    >>> import torch, linalg_dispatch as ld
    >>> fit = ld.lstsq(torch.ones(3, 2), torch.tensor([1.0, 2.0, 3.0]), driver="gelsd")
    >>> fit.solution.round(decimals=4).tolist(), fit.rank.item()
    ([1.0, 1.0], 1)
    """
    if not (isinstance(rcond, (float, int, type(None))) and _can_copy_into(out, input, b)):
        decline("lstsq", "this `rcond` or `out` is not served", input, b)
        return None
    if (results := _solve(_dispatch, input, b, rcond, driver)) is None:
        return None
    return return_types.linalg_lstsq(results if out is None else copy_into(tuple(out), results))


def _dispatch(op: str, operands: Tensors, options: tuple[Any, ...], error_prefix: str) -> Tensors | None:
    outputs = dispatch(op, operands, options, None, error_prefix)
    if outputs is None and op == "least_norm" and _is_valid(op, operands, options):
        return routing.by_torch(op, operands, options, error_prefix)  # on a GPU, torch's own has no such driver
    return outputs


def _is_valid(op: str, operands: Tensors, options: tuple[Any, ...]) -> bool:
    return routing.are_dense(operands) and not isinstance(routing.describe(op, operands, options), str)


def _in_aten(a: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Tensors | None:
    return _solve(routing.run, a, b, rcond, driver)


def _solve(
    run: Callable[..., Tensors | None], a: Tensor, b: Tensor, rcond: float | None, driver: Any
) -> Tensors | None:
    """On the CPU torch has all the drivers, and its default is "gelsy": a different function."""
    if not isinstance(a, Tensor) or not (driver == "gels" or parts.is_on_gpu(a)):
        return decline("lstsq", 'off a GPU, only the driver "gels" is served', a, b)
    driver = driver.lower() if isinstance(driver, str) else driver
    if driver is None or driver == "gels":
        if (outputs := run("lstsq", (a, b), (), "" if parts.goes_unchecked(a) else "torch.linalg.lstsq")) is None:
            return None
        solution, residuals = outputs[:2]
        return solution, residuals, empty_beside(solution, torch.int64), empty_beside(solution, residuals.dtype)
    if driver not in least_norm.DRIVERS or not spectral.is_matrix(a):
        return decline("lstsq", "this driver or matrix is not served", a, b)
    options = (least_norm.cutoff(a, rcond, driver),)
    outputs = run("least_norm", (a, b), options, "" if parts.goes_unchecked(a) else spectral.SVD)
    return outputs and least_norm.results(outputs, a, driver)


def _can_copy_into(out: Any, a: Tensor, b: Tensor) -> bool:
    """Any other `out` is for torch to judge: it casts some dtypes, and refuses the rest."""
    if out is None:
        return True
    if torch.compiler.is_compiling() or not isinstance(a, Tensor) or a.dtype not in DTYPE_NAMES:
        return False
    if spectral.is_recorded(a) or spectral.is_recorded(b) or torch_private.is_transformed():
        return False
    if not isinstance(out, (tuple, list)) or any(type(target) is not Tensor or target.requires_grad for target in out):
        return False
    real = a.dtype.to_real()
    return [(t.dtype, t.device) for t in out] == [(dtype, a.device) for dtype in (a.dtype, real, torch.int64, real)]


def _by_torch(a: Tensor, b: Tensor) -> Tensors:
    """torch has no `info` here: it raises, or says nothing."""
    solution, residuals, _, _ = stock.lstsq(a, b, driver="gels")
    if a.is_complex() and residuals.numel():  # under a dispatch mode, torch squares them without the conjugate
        x, columns = (each.unsqueeze(-1) if is_vector(a.shape, b.shape) else each for each in (solution, b))
        residuals = (columns - multiply(routing.by_torch, a, x)).abs().square().sum(-2)
    return solution, residuals, solution.new_zeros(a.shape[:-2], dtype=torch.int32)


register(
    Op(
        "lstsq",
        operands=(MATRIX, RIGHT_HAND_SIDE._replace(may_be_vector=True)),
        outputs=(Output("X"), Output("residuals", rank=1), INFO),
        shape_rule=parts.least_squares,
        by_torch=_by_torch,
        derivative=lstsq_derivatives.derivative(lstsq_derivatives.by_qr),
        aten=Aten("linalg_lstsq", _in_aten),
        rectangular=True,
        caution=_RANK_LOSS,
    )
)
