"""Functions of a Hermitian positive definite matrix, and the polar decomposition."""

import numpy as np
import torch

from tests.grading import ratio
from tests.records.record import SQUARES, Bad, Case, N, OpTests
from tests.records.spectral import BY_SINGULAR_VALUES, as_hermitian, frobenius, needs_the_host, scaled, skew, spaced
from tests.samples import adjoint, unread

POWER = -0.25


def _asymmetry(x):
    x = scaled(x)[0]
    return ratio(frobenius(x - adjoint(x)), 2 * frobenius(x))


def _root(a, result, tolerance):
    """From LAPACK's `eigh`, the square errs by that residual and by twice the vectors' skew."""
    yield "|X - X'|", _asymmetry(result[0])
    a, scale = scaled(as_hermitian(a, "L"))
    x = result[0] / np.sqrt(scale)[..., None]
    yield "|XX - A|", ratio(frobenius(x @ x - a), 3 * frobenius(a))
    yield "X is indefinite", ratio(-np.linalg.eigvalsh(np.nan_to_num(x))[..., 0], frobenius(x))


def _by_its_condition(a, x, function, slope):
    """The error beside what rounding A and X would cause. The slope is steepest at one end of the spectrum."""
    yield "|X - X'|", _asymmetry(x)
    w, v = np.linalg.eigh(as_hermitian(a, "L"))
    right = v * function(w)[..., None, :] @ adjoint(v)
    size = np.maximum(abs(right).max((-2, -1)), 1e-300)
    moved = np.sqrt(a.shape[-1]) * abs(slope(w) * (w[..., -1:] / w)).max(-1) / size
    error = frobenius((x - right) / size[..., None, None])
    yield "|X - f(A)|", ratio(error, moved + frobenius(right / size[..., None, None]))


def _logarithm(a, result, tolerance):
    yield from _by_its_condition(a, result[0], np.log, np.ones_like)


def _power(a, result, tolerance, p):
    yield from _by_its_condition(a, result[0], lambda w: w**p, lambda w: p * w**p)


def _polar(a, result, tolerance):
    u, h = result
    yield "|H - H'|", _asymmetry(h)
    a, scale = scaled(a)
    h = h / scale[..., None]
    yield "|UH - A|", ratio(frobenius(u @ h - a), frobenius(a))
    yield "|U'U - I|", skew(u)
    yield "H is indefinite", ratio(-np.linalg.eigvalsh(np.nan_to_num(h))[..., 0], frobenius(h))


def _by_eigh(a, function):
    w, v = torch.linalg.eigh(a)
    return v * function(w).unsqueeze(-2) @ v.mH


def _polar_by_svd(a):
    w, s, vh = torch.linalg.svd(a, False)
    return w @ vh, vh.mH * s.unsqueeze(-2) @ vh


def _definite(a):
    """Its eigenvalues lie apart, for the sake of the references' derivatives."""
    return spaced(a + a.conj_physical().mT)


def _make_indefinite(matrix):
    matrix[2, 2] = -abs(matrix).max()


def _hermitian_function(op, grade, reference, *options, **fields):
    return OpTests(
        op,
        grade=grade,
        cases=[Case(op, lambda la, a: getattr(la, op)(_definite(a), *options), (SQUARES,))],
        served_by=("custom", "composite", "torch"),
        matrices=lambda draw, **_: (draw.conditioned(hermitian=True),),
        reference=reference,
        unread=lambda n, **_: unread(n),
        telling_entry=(-1, -1),
        spoil=_make_indefinite,
        if_spoilt=Bad.NOT_FINITE,
        kernel_classes=3,
        inner_calls=lambda **_: 1,
        compiled_as=("", "tiny") if op == "matrix_sqrth" else ("spread",),  # the three share their kernels
        needs_the_host=needs_the_host,
        products_in_torch=1,
        **fields,
    )


RECORDS = [
    _hermitian_function("matrix_sqrth", _root, lambda a: _by_eigh(a, torch.sqrt)),
    _hermitian_function("matrix_logh", _logarithm, lambda a: _by_eigh(a, torch.log), cost_of_check=16),
    _hermitian_function(
        "matrix_powerh",
        _power,
        lambda a, p: _by_eigh(a, lambda w: w**p),
        POWER,
        keywords={"p": POWER},
        bad_options=[{"p": "half"}, {"p": 1j}],
    ),
    OpTests(
        "polar",
        grade=_polar,
        cases=[
            Case(f"polar-{rows}x{n}{name}", lambda la, a, pick=pick: tuple(la.polar(spaced(a)))[pick], ((2, rows, n),))
            for rows, n in ((N, N), (N + 1, 2))
            for name, pick in (("", slice(None)), ("-only-u", 0), ("-only-h", 1))
        ],
        served_by=("custom", "composite", "torch"),
        reference=_polar_by_svd,
        telling_entry=(-1, -1),
        telling_output=1,
        if_spoilt=Bad.STANDS,
        kernel_classes=2,
        inner_calls=lambda **_: 1,
        compiled_as=("", "tiny"),
        largest_on_chip={"float32": 128, "float64": 112, "complex64": 112, "complex128": 64}.get,
        products_in_torch=2,
        **BY_SINGULAR_VALUES,
    ),
]
