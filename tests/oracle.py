"""Run any op, and grade its result in double precision against LAPACK.

    operands = inputs("lu_solve", 3, 8, torch.float32, device, nrhs=2, adjoint=True)
    check("lu_solve", operands, run("lu_solve", operands, adjoint=True), adjoint=True)

Each grader states the op's identity and yields its residuals, scaled so that a stable routine leaves a few eps.
"""

import math

import numpy as np
import torch
from scipy.linalg import get_lapack_funcs

import linalg_dispatch
from tests.samples import DTYPES, adjoint, inputs, unread

__all__ = ["DTYPES", "HAS_EX_FORM", "check", "check_values", "inputs", "run"]

HAS_EX_FORM = ("lu_factor", "solve", "inv", "cholesky")

# Stock torch loops over large batches, and fails on very wide ones, so it is asked for layouts only below this size.
_STOCK_MAX_ELEMENTS = 2**18
_STOCK_MAX_BATCH = 300

# While true, LU is held to what getrfBatched does: complex pivots by modulus, and no step beyond a zero pivot.
lu_as_cublas = False


def run(op, operands, *, linalg=linalg_dispatch, checked=False, **options):
    """The outputs, as a tuple, of the op's `_ex` form where it has one. `linalg` may also be `torch.linalg`."""
    name = f"{op}_ex" if op in HAS_EX_FORM and not checked else op
    function = getattr(linalg, name, None) or getattr(torch, name)
    defaults = {"solve_triangular": {"upper": False}, "lstsq": {"driver": "gels"}}.get(op, {})
    result = function(*(operands[::-1] if op == "cholesky_solve" else operands), **{**defaults, **options})
    return (result,) if isinstance(result, torch.Tensor) else result


def check(op, operands, result, **options):
    """Assert that `result`, from `run` with the same options, is laid out as torch's and as accurate as LAPACK's.

    A matrix on which LAPACK fails must have LAPACK's `info`, and its other outputs may hold anything.
    """
    batch = math.prod(operands[0].shape[:-2])
    if batch <= _STOCK_MAX_BATCH and max(operand.numel() for operand in operands) <= _STOCK_MAX_ELEMENTS:
        # On the CPU torch cannot do without pivoting, which changes no layout.
        stock_options = {name: value for name, value in options.items() if name != "pivot"}
        expected = run(op, operands, linalg=torch.linalg, **stock_options)
        assert_same_layout(result, expected, _label(op, operands, options))
    if all(operand.numel() for operand in operands):
        check_values(op, operands, result, **options)


def check_values(op, operands, result, checked=False, check_errors=False, **options):
    """`check` without the layout, for slices of a result or where stock torch cannot be asked."""
    matrix, label = operands[0], _label(op, operands, options)
    eps = torch.finfo(matrix.dtype).eps
    limit = 10 + max(matrix.shape[-2:]) / 4
    with np.errstate(all="ignore"):
        grades = list(_GRADERS[op](*map(_wide, operands), [_wide(t) for t in result], limit * eps, **options))
    for what, errors in grades:
        errors = np.ravel(errors)
        at = np.argmax(errors)  # the first NaN, if there is one
        if errors.dtype == bool:
            assert not errors[at], f"{label}: {what} in matrix {at}"
        else:
            assert errors[at] <= limit * eps, f"{label}: {what} of matrix {at} is {errors[at] / eps:.3g} eps > {limit}"


def assert_same_layout(result, expected, label=""):
    """Types, shapes, dtypes, devices and strides. The stride of a dimension that is never stepped along is free."""

    def describe(tensor):
        pairs = zip(tensor.shape, tensor.stride(), strict=True)
        strides = tuple(stride if size > 1 and tensor.numel() else 0 for size, stride in pairs)
        return tuple(tensor.shape), strides, tensor.dtype, tensor.device

    assert type(result) is type(expected), f"{label}: returns {type(result)}, torch {type(expected)}"
    for at, (ours, theirs) in enumerate(zip(result, expected, strict=True)):
        assert describe(ours) == describe(theirs), f"{label}: output {at} is {describe(ours)}, torch {describe(theirs)}"


def _label(op, operands, options):
    return f"{op} {[tuple(operand.shape) for operand in operands]} {operands[0].dtype} {options}"


def _wide(tensor):
    array = tensor.detach().cpu().resolve_conj().resolve_neg().numpy()
    return array.astype(np.promote_types(array.dtype, np.float64)) if array.dtype.kind in "fc" else array


def _norm(matrix):
    """The 1-norm. It squares nothing, so it survives extreme entries."""
    return abs(matrix).sum(-2).max(-1)


def _ratio(residual, scale):
    return np.where(residual == 0, 0.0, residual / scale)


def _abs1(array):
    return abs(array.real) + abs(array.imag)


def _diagonal(matrix):
    return np.diagonal(matrix, 0, -2, -1)


def _lapack(name, a, **arguments):
    """Each output of a LAPACK routine, stacked over the batch."""
    routine = get_lapack_funcs(name, (a,))
    outputs = zip(*(routine(matrix, **arguments) for matrix in a.reshape(-1, *a.shape[-2:])), strict=True)
    return [np.reshape(output, a.shape[:-2] + np.shape(output[0])) for output in outputs]


def _first_difference_is_clear(differs, margin, noise):
    """After a choice that rounding could have tipped, two correct routines may part ways."""
    first = differs.argmax(-1)[..., None]
    return differs.any(-1) & (np.take_along_axis(margin, first, -1)[..., 0] > noise)


def _lu_product(lu, pivots):
    rows, n = lu.shape[-2:]
    rank = min(rows, n)
    product = (np.tril(lu, -1)[..., :rank] + np.eye(rows, rank)) @ np.triu(lu)[..., :rank, :]
    flat, swaps = product.reshape(-1, rows, n), pivots.reshape(-1, rank) - 1
    each = np.arange(len(flat))
    for k in reversed(range(rank)):
        flat[each, k], flat[each, swaps[:, k]] = flat[each, swaps[:, k]], flat[each, k]
    return flat.reshape(lu.shape)


def _named_triangle(a, upper, unitriangular=False):
    n = a.shape[-1]
    return np.where(unread(n, upper, unitriangular), np.eye(n), a)


def _from_cholesky(factor, upper):
    factor = _named_triangle(factor, upper)
    return adjoint(factor) @ factor if upper else factor @ adjoint(factor)


def _as_columns(a, b, x):
    is_vector = b.ndim == 1 or b.shape == a.shape[:-1]
    return (b[..., None], x[..., None]) if is_vector else (b, x)


def _backward_error(a, x, b, left=True):
    if not left:
        a, x, b = (matrix.swapaxes(-1, -2) for matrix in (a, x, b))
    return _ratio(abs(a @ x - b).sum(-2), _norm(a)[..., None] * abs(x).sum(-2)).max(-1)


def _inverse_error(a, x):
    """A stable inverse has one small residual, and which one depends on the method."""
    eye = np.eye(a.shape[-1])
    return np.minimum(_norm(a @ x - eye), _norm(x @ a - eye)) / (_norm(a) * _norm(x))


def _info(outputs, expected):
    for info in outputs:  # none, for a checked form
        yield f"info {info.ravel()[:8]} is not LAPACK's {expected.ravel()[:8]}", info != expected


def _lu_factor(a, result, tolerance, pivot=True):
    lu, pivots = result[:2]
    rank = min(a.shape[-2:])
    steps = np.arange(1, rank + 1)
    impossible = ((pivots < steps) | (pivots > (a.shape[-2] if pivot else steps))).any(-1)
    yield "a pivot is out of range", impossible
    if impossible.any():
        return
    if pivot:
        reference, swaps, info = _lapack("getrf", a)
        runner_up = _abs1(np.tril(reference, -1)[..., :rank] * _diagonal(reference)[..., None, :]).max(-2)
        margin = _abs1(_diagonal(reference)) - runner_up
        noise = 10 * tolerance * abs(np.triu(reference)).max((-2, -1))
        graded = info == 0 if lu_as_cublas else True
        if lu_as_cublas and np.iscomplexobj(a):  # a multiplier is a candidate over the pivot that beat it
            too_large = (abs(np.tril(lu, -1)) > 1 + tolerance).any((-2, -1))
            yield "a pivot is not the largest in modulus", graded & too_large
        else:
            yield "pivots are not LAPACK's", graded & _first_difference_is_clear(pivots != swaps + 1, margin, noise)
    else:
        zero = _diagonal(lu) == 0
        info = np.where(zero.any(-1), zero.argmax(-1) + 1, 0)
        graded = info == 0
        yield "a zero pivot where no leading minor is singular", _minor_is_regular(a, info)
    yield from _info(result[2:], info)
    yield "|PLU - A|", np.where(graded, _ratio(_norm(_lu_product(lu, pivots) - a), _norm(a)), 0)


def _minor_is_regular(a, orders):
    pairs = zip(a.reshape(-1, *a.shape[-2:]), orders.ravel(), strict=True)
    return np.array([k > 0 and np.linalg.matrix_rank(matrix[:k, :k]) == k for matrix, k in pairs])


def _lu_solve(lu, pivots, b, result, tolerance, left=True, **options):
    a = _lu_product(lu, pivots)
    yield "|AX - B|", _backward_error(adjoint(a) if options.get("adjoint") else a, result[0], b, left)


def _solve(a, b, result, tolerance, left=True):
    b, x = _as_columns(a, b, result[0])
    info = _lapack("getrf", a)[2]
    yield from _info(result[1:], info)
    yield "|AX - B|", np.where(info == 0, _backward_error(a, x, b, left), 0)


def _inv(a, result, tolerance):
    info = _lapack("getrf", a)[2]
    yield from _info(result[1:], info)
    yield "|AX - I|", np.where(info == 0, _inverse_error(a, result[0]), 0)


def _reference_determinant(a):
    """Singular or not, the sign, the logarithm, and how many eps of relative error a stable routine may leave."""
    lu, swaps, info = _lapack("getrf", a)
    u = _diagonal(lu)
    sign = (u / abs(u)).prod(-1) * (-1) ** (swaps != np.arange(a.shape[-1])).sum(-1)
    return info > 0, sign, np.log(abs(u)).sum(-1), np.linalg.cond(a)


def _det(a, result, tolerance):
    singular, sign, log, condition = _reference_determinant(a)
    yield "det of a singular matrix is not 0", singular & (result[0] != 0)
    yield "det's relative error", np.where(singular, 0, abs(result[0] / np.exp(log) - sign) / (condition + abs(log)))


def _slogdet(a, result, tolerance):
    singular, sign, log, condition = _reference_determinant(a)
    yield "a singular matrix does not give (0, -inf)", singular & ((result[0] != 0) | (result[1] != -np.inf))
    yield "the sign's error", np.where(singular, 0, abs(result[0] - sign) / condition)
    yield "the logarithm's error", np.where(singular, 0, abs(result[1] - log) / (condition + abs(log)))


def _cholesky(a, result, tolerance, upper=False):
    factor, outside = result[0], unread(a.shape[-1], upper)
    a = np.where(outside, adjoint(a), a)
    info = _lapack("potrf", a, lower=not upper)[1]
    good = info == 0
    yield from _info(result[1:], info)
    yield "the other triangle is not zero", good & (outside & (factor != 0)).any((-2, -1))
    yield "the diagonal is not positive", good & (_diagonal(factor) != abs(_diagonal(factor).real)).any(-1)
    yield "|LL' - A|", np.where(good, _norm(_from_cholesky(factor, upper) - a) / _norm(a), 0)


def _cholesky_solve(factor, b, result, tolerance, upper=False):
    yield "|AX - B|", _backward_error(_from_cholesky(factor, upper), result[0], b)


def _cholesky_inverse(factor, result, tolerance, upper=False):
    yield "|AX - I|", _inverse_error(_from_cholesky(factor, upper), result[0])


def _solve_triangular(a, b, result, tolerance, upper=False, left=True, unitriangular=False):
    yield "|AX - B|", _backward_error(_named_triangle(a, upper, unitriangular), result[0], b, left)


def _qr(a, result, tolerance, mode="reduced"):
    scale = np.maximum(abs(a).max((-2, -1), keepdims=True), np.finfo(float).tiny)
    a, q, r = a / scale, result[0], result[1] / scale
    yield "R is not upper triangular", np.tril(r, -1).any((-2, -1))
    if mode == "r":
        yield "|R'R - A'A|", _ratio(_norm(adjoint(r) @ r - adjoint(a) @ a), _norm(a) * _norm(adjoint(a)))
    else:
        yield "|QR - A|", _ratio(_norm(q @ r - a), _norm(a))
        yield "|Q'Q - I|", _norm(adjoint(q) @ q - np.eye(q.shape[-1])) / np.sqrt(q.shape[-1])
    # R's diagonal takes the sign opposite to the entry that a reflector meets, whose size is |(Re tau - 1) r|.
    reference, tau = _lapack("geqrf", a)[:2]
    ours, theirs = _diagonal(r), _diagonal(reference).real
    margin = abs((tau.real - 1) * theirs)
    yield "R's diagonal is not real", (ours.imag != 0).any(-1)
    yield "R's signs are not LAPACK's", _first_difference_is_clear(ours.real * theirs < 0, margin, 30 * tolerance)


def _lstsq(a, b, result, tolerance, **_):
    b, x = _as_columns(a, b, result[0])
    rows, n = a.shape[-2:]
    scale = abs(a).max((-2, -1), keepdims=True)
    a, x = a / scale, x * scale
    left_over, size = a @ x - b, _norm(a) * _norm(x) + _norm(b)
    if rows > n:
        yield "|A'(AX - B)|", _ratio(_norm(adjoint(a) @ left_over), _norm(adjoint(a)) * size)
        reported = np.sqrt(result[1].reshape(left_over[..., 0, :].shape))
        yield "the residuals' error", _ratio(abs(reported - np.linalg.norm(left_over, axis=-2)).max(-1), size)
    else:
        yield "|AX - B|", _ratio(_norm(left_over), size)
        yield "X's part in the null space", _ratio(_norm(x - np.linalg.pinv(a) @ (a @ x)), np.linalg.cond(a) * _norm(x))


_GRADERS = {
    "lu_factor": _lu_factor,
    "lu_solve": _lu_solve,
    "solve": _solve,
    "inv": _inv,
    "det": _det,
    "slogdet": _slogdet,
    "cholesky": _cholesky,
    "cholesky_solve": _cholesky_solve,
    "cholesky_inverse": _cholesky_inverse,
    "solve_triangular": _solve_triangular,
    "qr": _qr,
    "lstsq": _lstsq,
}
