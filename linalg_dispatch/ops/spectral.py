"""What the ops on eigenvalues and singular values share: when they raise, their `_ex` twins, and torch's versions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..backends.routines import scaling
from ..core import torch_private
from ..core.request import DTYPE_NAMES, Layout, Options, Tensors, row_major
from ..cuda.deferral import any_of
from ..frontend import routing
from ..frontend.calling import dispatch, dispatch_ex
from . import parts

# The names under which torch's messages report a failure, whichever function was called.
EIGH, SVD = "linalg.eigh", "linalg.svd"
_LARGEST_QUIET_SVD = 32  # up to this side, torch on a GPU gives NaN for a matrix that is not finite
_PHASE_TOLERANCE = 1e-2


def is_matrix(a: Any) -> bool:
    """Whether it is a batch of matrices that an op could serve. Anything else is for torch to judge."""
    is_plain = isinstance(a, Tensor) and a.layout == torch.strided and not a.is_nested
    return is_plain and a.ndim >= 2 and a.dtype in DTYPE_NAMES and a.numel() > 0


def error_prefix(a: Any, name: str) -> str:
    """The name to raise under, or "" where torch does not raise either, or a graph is being captured."""
    if not isinstance(a, Tensor) or a.ndim < 2 or a.is_nested:
        return name
    largest_quiet = 1 if name == EIGH else _LARGEST_QUIET_SVD if parts.is_on_gpu(a) else 0
    rows, n = a.shape[-2:]
    return "" if (rows <= largest_quiet and n <= largest_quiet) or parts.goes_unchecked(a) else name


def call(op: str, a: Tensor, options: Options, out: Any, name: str) -> Tensors | None:
    """`dispatch` for the form that has torch's name. `info` may follow the results."""
    prefix = error_prefix(a, name)
    if not prefix and isinstance(out, (tuple, list)):
        out = (*out, a.new_empty(a.shape[:-2], dtype=torch.int32))
    return dispatch(op, (a,), options, out, prefix)


def call_ex(op: str, a: Tensor, options: Options, check_errors: bool, name: str) -> Tensors:
    """For an `_ex` twin, which has no function of torch's to hand its arguments to."""
    outputs = dispatch_ex(op, (a,), options, None, check_errors, name)
    return outputs or routing.by_torch(op, (a,), options, name if check_errors else "")


def in_aten(op: str, a: Tensor, options: Options, name: str) -> Tensors | None:
    return routing.run(op, (a,), options, error_prefix(a, name))


def unless_failed(outputs: Tensors | None, name: str) -> Tensors | None:
    """For the aten operator of an op that gives NaN for a failure. Where torch would raise, it then gets the call."""
    return None if outputs and error_prefix(outputs[0], name) and any_of(outputs[0][..., 0, 0].isnan()) else outputs


def is_recorded(a: Any) -> bool:
    return isinstance(a, Tensor) and a.requires_grad and torch.is_grad_enabled()


def values_layout(a: Layout) -> Layout:
    return row_major((*a.shape[:-2], min(a.shape[-2:])), a.dtype.to_real())


def with_info(function: Callable[[Tensor], Any], a: Tensor, read: Callable[[Tensor], Tensor] | None = None) -> Tensors:
    """The results of one of torch's functions, and `info`. It reads only the part of `a` that `read` keeps."""

    def decompose(matrix: Tensor) -> Tensors:
        results = function(matrix)
        return (results,) if isinstance(results, Tensor) else tuple(results)

    if not is_matrix(a):
        return *decompose(a), a.new_zeros(a.shape[:-2], dtype=torch.int32)
    return scaling.within_range(decompose, read(a) if read else a)


# For derivatives.


def require_no_phase(turn: Tensor, what: str) -> None:
    """Raise as torch does if the loss depends on the phase of a complex vector. `turn` is the gradient in their basis.

    That waits for the device, so like torch's check it is left out of transforms and graphs.
    """
    if not turn.is_complex() or type(turn) is not Tensor or not torch_private.is_dense(turn):
        return
    if torch.compiler.is_compiling() or parts.goes_unchecked(turn):
        return
    turn = turn.detach()
    dependence, size = turn.diagonal(0, -2, -1).imag.abs().amax(-1), turn.abs().amax((-2, -1))
    if any_of(dependence > _PHASE_TOLERANCE * (1 + size)):
        raise RuntimeError(
            f"The {what} in the complex case are specified up to multiplication by e^{{i phi}}. "
            "The specified loss function depends on this phase term, so it is ill-defined."
        )
