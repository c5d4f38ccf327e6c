"""The functions of torch.linalg that only read singular values. Their other forms, and CPU tensors, are torch's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core.stock import stock
from ..core.tolerances import Tolerance, above_cutoff, are_tolerances
from ..frontend import half, subclasses
from ..frontend.calling import or_else
from . import parts, spectral
from .eigh import eigvalsh
from .inverse import inv_ex
from .svd import svdvals


@or_else(stock.matrix_rank)
def matrix_rank(
    input: Tensor,
    tol: Tolerance = None,
    hermitian: bool = False,
    *,
    atol: Tolerance = None,
    rtol: Tolerance = None,
    out: Tensor | None = None,
) -> Tensor | None:
    """The number of singular values above a tolerance, as `torch.linalg.matrix_rank`.

    `input` is (*, m, n), and the result (*), of int64. `atol`, `rtol` and `hermitian` are those of `pinv`, and `tol` is
    an absolute tolerance. It calls `svdvals`, or with `hermitian` `eigvalsh`, and waits for the device and raises where
    they do.

    >>> import torch, linalg_dispatch as ld
    >>> ld.matrix_rank(torch.stack([torch.eye(3), torch.ones(3, 3)])).tolist()
    [3, 1]
    """
    if not _is_served(input, out) or type(hermitian) is not bool or not are_tolerances(input, tol, atol, rtol):
        return None
    if tol is not None:
        if atol is not None or rtol is not None:
            return None
        atol, rtol = tol, 0.0
    if hermitian and input.shape[-2] != input.shape[-1]:
        return None
    values = eigvalsh(input.detach()).abs() if hermitian else svdvals(input.detach())
    return above_cutoff(values, input, atol, rtol).sum(-1)


@or_else(stock.cond)
def cond(input: Tensor, p: float | str | None = None, *, out: Tensor | None = None) -> Tensor | None:
    """The condition number |A| |A^-1| in the norm `p`, as `torch.linalg.cond`.

    `input` is (*, m, n), and the result (*), real. For None or 2 it is the largest singular value over the smallest,
    and for -2 the inverse of that. Any other order of `matrix_norm` needs a square matrix.

    None, 2, -2 and "nuc" call `svdvals`, and wait for the device and raise where it does. The other orders go to torch.

    >>> import torch, linalg_dispatch as ld
    >>> round(ld.cond(torch.tensor([[8.0, 0.0], [0.0, 2.0]])).item(), 4)
    4.0
    """
    if not (p is None or _reads_singular_values(p)) or not _is_served(input, out):
        return None
    if p != "nuc":
        values = svdvals(input)
        return values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    if input.shape[-2] != input.shape[-1]:
        return None
    inverse, info = inv_ex(input)
    is_singular = info > 0
    product = svdvals(input).sum(-1) * svdvals(inverse.masked_fill(is_singular[..., None, None], 0)).sum(-1)
    return product.masked_fill(is_singular, torch.inf)


def _widens_for(default_dim: Any) -> Callable[..., bool]:
    """torch's other norms sum half precision in float32 without a copy, and on a GPU autocast has them return that."""

    def widens(a: Tensor, /, ord: Any = None, dim: Any = default_dim, *args: Any, **kwargs: Any) -> bool:
        dim = kwargs.get("axis", dim)
        is_of_matrices = a.ndim == 2 if dim is None else isinstance(dim, (tuple, list)) and len(dim) == 2
        if is_of_matrices and _reads_singular_values(ord):
            return True
        return not a.is_cuda and kwargs.get("dtype") is None and half.is_autocast(a)

    return widens


@or_else(stock.matrix_norm, _widens_for((-2, -1)))
def matrix_norm(
    input: Tensor,
    ord: float | str = "fro",
    dim: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor | None:
    """A norm of each matrix, as `torch.linalg.matrix_norm`.

    `input` is (*, m, n), or has its matrices along the two dimensions `dim`. The result is (*), real; `keepdim` leaves
    those dimensions with size 1. `dtype` widens the input first.

    The orders 2, -2 and "nuc" are the largest singular value, the smallest, and their sum. They call `svdvals`, and
    wait for the device and raise where it does. "fro", 1, -1, inf and -inf go to torch, and do not wait.

    >>> import torch, linalg_dispatch as ld
    >>> round(ld.matrix_norm(torch.tensor([[0.0, 2.0], [3.0, 0.0]]), "nuc").item(), 4)
    5.0
    """
    return _norm(input, ord, dim, keepdim, dtype, out)


@or_else(stock.norm, _widens_for(None))
def norm(
    input: Tensor,
    ord: float | str | None = None,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor | None:
    """A norm of vectors or of matrices, as `torch.linalg.norm`.

    One `dim` gives a vector norm, and two give `matrix_norm`. Without `dim`, an `ord` needs `input` to be one vector or
    one matrix, and no `ord` gives the 2-norm of all entries. The result is real, and lacks the dimensions that were
    reduced unless `keepdim`.

    The matrix norms 2, -2 and "nuc" call `svdvals`, and wait for the device and raise where it does. All else goes to
    torch, and does not wait.

    >>> import torch, linalg_dispatch as ld
    >>> A = torch.tensor([[0.0, 4.0], [3.0, 0.0]])
    >>> ld.norm(A).item(), round(ld.norm(A, 2).item(), 4)
    (5.0, 4.0)
    """
    is_whole_matrix = dim is None and isinstance(input, Tensor) and input.ndim == 2
    return _norm(input, ord, (0, 1) if is_whole_matrix else dim, keepdim, dtype, out)


def _norm(a: Tensor, order: Any, dim: Any, keepdim: Any, dtype: torch.dtype | None, out: Any) -> Tensor | None:
    if not _reads_singular_values(order) or not _is_served(a, out) or type(keepdim) is not bool:
        return None
    if not isinstance(dim, (tuple, list)) or len(dim) != 2:
        return None
    if any(type(each) is not int or not -a.ndim <= each < a.ndim for each in dim):
        return None
    first, second = dim[0] % a.ndim, dim[1] % a.ndim
    if first == second or dtype not in (None, a.dtype, torch.promote_types(a.dtype, torch.float64)):
        return None
    values = svdvals(a.to(dtype or a.dtype).movedim((first, second), (-2, -1)))
    # Of equal values, `amax` and `amin` give each a share of the gradient, as torch's norms do.
    found = values.sum(-1) if order == "nuc" else values.amax(-1) if order == 2 else values.amin(-1)
    return found.unsqueeze(min(first, second)).unsqueeze(max(first, second)) if keepdim else found


def _reads_singular_values(order: Any) -> bool:
    return type(order) in (int, float, str) and order in (2, -2, "nuc")


def _is_served(a: Any, out: Any) -> bool:
    return out is None and subclasses.is_served(a) and spectral.is_matrix(a) and parts.is_on_gpu(a)
