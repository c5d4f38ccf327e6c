"""Our ops in terms of the primitives, and torch's operators in terms of our ops.

Each takes the operands and the options of the op's record, and returns its outputs.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..core.op import RECORDS
from ..core.request import Options, Tensors
from ..core.shapes import is_vector
from ..frontend import compiling
from ..ops import hermitian_steps, spectral
from ..ops.product import part_of
from ..recording.refusal import Refusal, users_line
from . import primitives
from .primitives import call

_LARGEST_WITH_MINORS = 8


def run(op: str, operands: Tensors, options: Options, error_prefix: str = "") -> Tensors:
    if op not in _OURS:
        raise Refusal(f"it has `{op}`, which is not fused", users_line())
    outputs = tuple(_OURS[op](*operands, *options))
    if error_prefix:
        check(outputs[RECORDS[op].info_at or 0], error_prefix, op)
    return outputs


def check(info: Tensor, name: str, op: str = "") -> None:
    primitives.operator(f"check {op} {name}", [info], [])


def multiply(a: Tensor, b: Tensor) -> Tensor:
    if a.dtype != b.dtype or a.shape[-1] != b.shape[-2]:
        raise RuntimeError("the factors of a product do not go together")  # vmap will say it in torch's words
    if not (a.numel() and b.numel()):
        return a.new_zeros((*primitives.batch_of((a, b)), a.shape[-2], b.shape[-1]))
    return call("multiply", (a, b))[0]


def _eye(a: Tensor, rows: int, columns: int) -> Tensor:
    return torch.eye(rows, columns, dtype=a.dtype, device=a.device)


def _number(matrix: Tensor) -> Tensor:
    return matrix[..., 0, 0]


def _product(a: Tensor, b: Tensor, turns_a: bool, turns_b: bool, scale: float, part: str, _: bool) -> Tensors:
    whole = multiply(a.mH if turns_a else a, b.mH if turns_b else b)
    return (part_of(whole if scale == 1 else whole * scale, part),)


# Elimination.


def _solve_triangular(a: Tensor, b: Tensor, upper: bool, left: bool = True, unit: bool = False) -> Tensors:
    if not left:
        return (_solve_triangular(a.mT, b.mT, not upper, True, unit)[0].mT,)
    return tuple(call("substitute", (a, b), upper, unit))


def _lu_factor(a: Tensor, pivot: bool = True) -> Tensors:
    lu, pivots, info = call("factor_lu", (a,), pivot)
    return lu, pivots[..., 0], _number(info)


def _swapped(b: Tensor, pivots: Tensor, undo: bool) -> Tensor:
    return call("swap_rows", (b, pivots.unsqueeze(-1)), pivots.shape[-1], undo)[0]


def _lu_solve(lu: Tensor, pivots: Tensor, b: Tensor, left: bool = True, adjoint: bool = False) -> Tensors:
    if not left:
        return (_lu_solve(lu, pivots, b.mH, True, not adjoint)[0].mH.resolve_conj(),)
    if adjoint:
        (half,) = _solve_triangular(lu.mH, b, upper=False)
        return (_swapped(_solve_triangular(lu.mH, half, upper=True, unit=True)[0], pivots, undo=True),)
    (half,) = _solve_triangular(lu, _swapped(b, pivots, undo=False), upper=False, unit=True)
    return _solve_triangular(lu, half, upper=True)


def _solve(a: Tensor, b: Tensor, left: bool = True, keep_factors: bool = False) -> Tensors:
    lu, pivots, info = _lu_factor(a)
    vector = is_vector(tuple(a.shape), tuple(b.shape))
    (x,) = _lu_solve(lu, pivots, b.unsqueeze(-1) if vector else b, left)
    return x.squeeze(-1) if vector else x, info, *(lu, pivots) * keep_factors


def _inv(a: Tensor) -> Tensors:
    lu, pivots, info = _lu_factor(a)
    return *_lu_solve(lu, pivots, _eye(a, *a.shape[-2:])), info


def _determinant(a: Tensor, keep_factors: bool, wanted: slice) -> Tensors:
    lu, pivots, _ = _lu_factor(a)
    found = call("determinant", (lu, pivots.unsqueeze(-1)))
    return *map(_number, found[wanted]), *(lu, pivots) * keep_factors


def _cofactors(a: Tensor, *others: Tensor) -> Tensors:
    """As the determinants of the minors, which is right at any rank and scale."""
    n, weight = a.shape[-1], others[-1][..., None, None]
    if n > _LARGEST_WITH_MINORS:
        raise Refusal(f"it has the gradient of `ld.det` past order {_LARGEST_WITH_MINORS}: use `slogdet`", users_line())
    found = torch.ones_like(a)
    if n > 1:
        index = torch.arange(n, device=a.device)
        without = index[:-1] + (index[:-1] >= index[:, None])
        minors = a[..., without[:, None, :, None], without[None, :, None, :]]
        found = _determinant(minors, False, slice(1))[0] * (1 - (index + index[:, None]) % 2 * 2)
    found = torch.where(found.isinf() & (weight == 0), 0, found) * weight
    return found, found, found  # the other two are the kernel's room to work in


def _lu_unpack(lu: Tensor, pivots: Tensor, pivot: bool = True) -> Tensors:
    (rows, n), steps = lu.shape[-2:], min(lu.shape[-2:])
    p = _swapped(_eye(lu, rows, rows), pivots, undo=True) if pivot else lu.new_empty(0)
    return p, lu[..., :steps].tril(-1) + _eye(lu, rows, steps), lu[..., :steps, :n].triu()


def _lu(a: Tensor, pivot: bool = True) -> Tensors:
    lu, pivots, _ = _lu_factor(a, pivot)
    return _lu_unpack(lu, pivots, pivot)


def _cholesky(a: Tensor, upper: bool = False) -> Tensors:
    factor, info = call("factor_cholesky", (a.mT if upper else a,))
    return factor.mT if upper else factor, _number(info)


def _cholesky_solve(factor: Tensor, b: Tensor, upper: bool = False) -> Tensors:
    lower = factor.mH if upper else factor
    return _solve_triangular(lower.mH, _solve_triangular(lower, b, upper=False)[0], upper=True)


def _cholesky_inverse(factor: Tensor, upper: bool = False) -> Tensors:
    (z,) = _solve_triangular(factor if upper else factor.mH, _eye(factor, *factor.shape[-2:]), upper=True)
    return (hermitian_steps.hermitian_part(multiply(z, z.mH)),)


# Reflections.


def _geqrf(a: Tensor) -> Tensors:
    packed, tau, _ = call("factor_qr", (a,))
    return packed, tau[..., 0]


def _ormqr(packed: Tensor, tau: Tensor, c: Tensor, left: bool = True, transpose: bool = False) -> Tensors:
    if not left:
        return (_ormqr(packed, tau, c.mH, True, not transpose)[0].mH.resolve_conj(),)
    return tuple(call("reflect", (packed[..., : tau.shape[-1]], tau.unsqueeze(-1), c), transpose))


def _qr(a: Tensor, mode: str = "reduced") -> Tensors:
    packed, tau = _geqrf(a)
    inner = a.shape[-2] if mode == "complete" else min(a.shape[-2:])
    q = a.new_empty(0) if mode == "r" else _ormqr(packed, tau, _eye(a, a.shape[-2], inner))[0]
    return q, packed[..., :inner, :].triu()


def _lstsq(a: Tensor, b: Tensor) -> Tensors:
    (rows, n), vector = a.shape[-2:], is_vector(tuple(a.shape), tuple(b.shape))
    b, residuals = b.unsqueeze(-1) if vector else b, a.real.new_empty(0)
    packed, tau, info = call("factor_qr", (a if rows >= n else a.mH,))
    if rows >= n:
        (turned,) = _ormqr(packed, tau[..., 0], b, transpose=True)
        (x,) = _solve_triangular(packed[..., :n, :], turned[..., :n, :], upper=True)
        residuals = (turned[..., n:, :] * turned[..., n:, :].conj()).real.sum(-2) if rows > n else residuals
    else:
        (top,) = _solve_triangular(packed[..., :rows, :].mH, b, upper=False)
        (x,) = _ormqr(packed, tau[..., 0], torch.nn.functional.pad(top, (0, 0, 0, n - rows)))
    return x.squeeze(-1) if vector else x, residuals, _number(info)


# Spectra. The compiler leaves out the vectors that nothing reads.


def _eigh(a: Tensor, triangle: str = "L") -> Tensors:
    values, vectors, info = call("eigh", (a.mH if triangle.upper() == "U" else a,), True)
    return values[..., 0], vectors, _number(info)


def _svd(a: Tensor, full_matrices: bool = False) -> Tensors:
    u, values, v, info = call("svd", (a,), True, full_matrices)
    return u, values[..., 0], v.mH.resolve_conj(), _number(info)


def _eig(a: Tensor) -> Tensors:
    values, vectors, info = call("eig", (a,), True)
    return values[..., 0], vectors, _number(info)


def _in_steps(op: str) -> Callable[..., Tensors]:
    """For an op whose record has it in terms of other ops."""
    return lambda *given: RECORDS[op].by_torch(*given, run=run)


def _function(name: str) -> Callable[..., Tensors]:
    return lambda a, p=0.0: hermitian_steps.function_of(run, a, name, p)


_OURS: dict[str, Callable[..., Any]] = {
    "matmul": lambda a, b: (multiply(a, b),),
    "product": _product,
    "solve_triangular": _solve_triangular,
    "lu_factor": _lu_factor,
    "lu_solve": _lu_solve,
    "lu": _lu,
    "lu_unpack": _lu_unpack,
    "solve": _solve,
    "inv": _inv,
    "det": functools.partial(_determinant, wanted=slice(1)),
    "slogdet": functools.partial(_determinant, wanted=slice(1, 3)),
    "cofactors": _cofactors,
    "middle_factor": RECORDS["middle_factor"].by_torch,
    "cholesky": _cholesky,
    "cholesky_solve": _cholesky_solve,
    "cholesky_inverse": _cholesky_inverse,
    "geqrf": _geqrf,
    "ormqr": _ormqr,
    "householder_product": lambda a, tau: _ormqr(a, tau, _eye(a, *a.shape[-2:])),
    "qr": _qr,
    "lstsq": _lstsq,
    "eigh": _eigh,
    "eigvalsh": lambda a, triangle: _eigh(a, triangle)[::2],
    "svd": _svd,
    "svdvals": lambda a: _svd(a)[1::2],
    "eig": _eig,
    "eigvals": lambda a: _eig(a)[::2],
    "matrix_exp": lambda a: call("matrix_exp", (a,)),
    "matrix_exp_frechet": lambda a, e: call("matrix_exp_frechet", (a, e)),
    **{op: _function(op) for op in ("matrix_sqrth", "matrix_logh", "matrix_powerh")},
    **{op: _in_steps(op) for op in ("pinv", "polar", "least_norm", "hermitian_derivative")},
}


# torch's operators. Their derivatives have rules of their own for the layouts and factors that they are given.


def _node(operands: list[Tensor], op: str, words: str, error_prefix: str) -> list[Tensor]:
    """A call by our own name."""
    return compiling.without_info(op, run(op, tuple(operands), compiling.parse(op, words), error_prefix), error_prefix)


def _ex(op: str, operands: Tensors, options: Options, check_errors: bool) -> Tensors:
    return run(op, operands, options, f"linalg.{op}_ex" if check_errors else "")


def _solve_ex(a: Tensor, b: Tensor, *, left: bool = True, check_errors: bool = False) -> Tensors:
    x, info, lu, pivots = _ex("solve", (a, b), (left, True), check_errors)
    return x, lu, pivots, info


def _torchs_determinant(op: str, a: Tensor) -> Tensors:
    """As in ops/determinant.py, the factors of a real contiguous matrix are those of its transpose."""
    return run(op, (a.mT if a.is_contiguous() and not a.is_complex() else a,), (True,))


def _torchs_svd(
    a: Tensor, full_matrices: bool = False, compute_uv: bool = True, *, driver: str | None = None
) -> Tensors:
    u, values, vh, _ = run("svd", (a,), (full_matrices and compute_uv,), spectral.error_prefix(a, spectral.SVD))
    return (u, values, vh) if compute_uv else (a.new_empty(0), values, a.new_empty(0))


def _torchs_eigh(a: Tensor, triangle: str = "L", compute_v: bool = True) -> Tensors:
    values, vectors, _ = run("eigh", (a,), (triangle,), spectral.error_prefix(a, spectral.EIGH))
    return values, vectors if compute_v else a.new_empty(0)


def _torchs_lstsq(a: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Any:
    if driver not in (None, "gels"):
        return NotImplemented
    x, residuals, _ = run("lstsq", (a, b), (), "torch.linalg.lstsq")
    return x, residuals, a.new_empty(0, dtype=torch.int64), residuals.new_empty(0)


def _torchs_pinv(a: Tensor, *, atol: Any = None, rtol: Any = None, hermitian: bool = False) -> Tensor:
    name = spectral.error_prefix(a, spectral.EIGH if hermitian else spectral.SVD)
    return run("pinv", (a,), (atol, rtol, hermitian), name)[0]


def _lu_unpack_some(lu: Tensor, pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True) -> Tensors:
    p, *triangles = _lu_unpack(lu, pivots, unpack_pivots)
    return p, *[triangle if unpack_data else lu.new_empty(0) for triangle in triangles]


def _added(c: Tensor, product: Tensor, beta: Any, alpha: Any) -> Tensor:
    """A factor of zero means that its term is not read."""
    product = product if alpha == 1 else product * alpha
    return product if beta == 0 else torch.add(product, c, alpha=beta)


def _times_vector(a: Tensor, x: Tensor) -> Tensor:
    return multiply(a, x[:, None])[:, 0]


TORCHS: dict[str, Callable[..., Any]] = {
    "run": _node,
    "run_checked": _node,
    "mm": multiply,
    "bmm": multiply,
    "mv": _times_vector,
    "dot": lambda x, y: _times_vector(x[None], y)[0],
    "vdot": lambda x, y: _times_vector(x[None].conj(), y)[0],
    "addmm": lambda c, a, b, *, beta=1, alpha=1: _added(c, multiply(a, b), beta, alpha),
    "baddbmm": lambda c, a, b, *, beta=1, alpha=1: _added(c, multiply(a, b), beta, alpha),
    "addmv": lambda c, a, x, *, beta=1, alpha=1: _added(c, _times_vector(a, x), beta, alpha),
    "_linalg_check_errors": lambda info, name, *, is_matrix: check(info, name),
    "linalg_solve_triangular": lambda a, b, *, upper, left=True, unitriangular=False: _solve_triangular(
        a, b, upper, left, unitriangular
    )[0],
    "linalg_lu_factor_ex": lambda a, *, pivot=True, check_errors=False: _ex("lu_factor", (a,), (pivot,), check_errors),
    "linalg_lu_solve": lambda *operands, **options: _lu_solve(*operands, **options)[0],
    "linalg_lu": _lu,
    "lu_unpack": _lu_unpack_some,
    "_linalg_solve_ex": _solve_ex,
    "linalg_inv_ex": lambda a, *, check_errors=False: _ex("inv", (a,), (), check_errors),
    "_linalg_det": functools.partial(_torchs_determinant, "det"),
    "_linalg_slogdet": functools.partial(_torchs_determinant, "slogdet"),
    "linalg_cholesky_ex": lambda a, *, upper=False, check_errors=False: _ex("cholesky", (a,), (upper,), check_errors),
    "cholesky_solve": lambda b, factor, upper=False: _cholesky_solve(factor, b, upper)[0],
    "cholesky_inverse": lambda *given: _cholesky_inverse(*given)[0],
    "geqrf": _geqrf,
    "ormqr": lambda *given: _ormqr(*given)[0],
    "linalg_householder_product": lambda *given: _OURS["householder_product"](*given)[0],
    "linalg_qr": _qr,
    "linalg_lstsq": _torchs_lstsq,
    "_linalg_eigh": _torchs_eigh,
    "_linalg_svd": _torchs_svd,
    "linalg_eig": lambda a: run("eig", (a,), (), "linalg.eig")[:2],
    "_linalg_eigvals": lambda a: run("eigvals", (a,), (), "linalg.eigvals")[0],
    "linalg_pinv": _torchs_pinv,
    "linalg_matrix_exp": lambda a: run("matrix_exp", (a,), ())[0],
}
