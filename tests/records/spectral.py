"""Eigenvalues, singular values and the pseudo-inverse. Vectors are unique only up to a phase, so cases square them."""

import numpy as np
import torch

from tests.grading import ratio
from tests.records.record import SQUARES, Case, N, OpTests
from tests.samples import adjoint, unread

RECTANGLES = {f"{rows}x{n}": (2, rows, n) for rows, n in ((N, N), (N + 1, 2), (2, N + 1))}
EVERY_ROUTE = ("custom", "torch", "cusolver_batched", "cusolver_looped", "cupy")
_BIDIAGONAL_CUTOFF = {torch.float32: 5, torch.float64: 50}  # of bdsqr: 10 and 100 units of rounding, each half an eps


def frobenius(matrix):
    """Frobenius's, which a unitary factor keeps. The graders scale their matrices first."""
    return np.linalg.norm(matrix, axis=(-2, -1))


def scaled(a):
    scale = np.maximum(abs(a).max((-2, -1), keepdims=True), np.finfo(float).tiny)
    return a / scale, scale[..., 0]


def skew(q):
    return frobenius(adjoint(q) @ q - np.eye(q.shape[-1])) / np.sqrt(q.shape[-1])


def as_hermitian(a, UPLO):
    below = np.tril(adjoint(a) if UPLO == "U" else a, -1)
    return below + adjoint(below) + np.eye(a.shape[-1]) * np.diagonal(a, 0, -2, -1).real[..., None]


def _eigvalsh(a, result, tolerance, UPLO="L"):
    a, scale = scaled(as_hermitian(a, UPLO))
    yield "the eigenvalues do not ascend", (np.diff(result[0]) < 0).any(-1)
    yield (
        "the eigenvalues' error",
        ratio(np.linalg.norm(result[0] / scale - np.linalg.eigvalsh(a), axis=-1), frobenius(a)),
    )


def _eigh(a, result, tolerance, UPLO="L"):
    yield from _eigvalsh(a, result, tolerance, UPLO)
    (a, scale), v = scaled(as_hermitian(a, UPLO)), result[1]
    yield "|AV - VW|", ratio(frobenius(a @ v - v * (result[0] / scale)[..., None, :]), frobenius(a))
    yield "|V'V - I|", skew(v)


def singular_values(a):
    """To 3 eps or so, as the eigenvalues of [0 A^H; A 0]. NumPy's own have the cutoff of bdsqr, at 50 eps."""
    a = a if a.shape[-2] >= a.shape[-1] else adjoint(a)
    n = a.shape[-1]
    square = a if a.shape[-2] == n else np.linalg.qr(a, "r")
    if n > 32:  # the rounding errors of equal entries add up, to 30 eps at n = 240, so they are made unequal
        v = np.random.default_rng(0).standard_normal((n, 1))
        v *= np.sqrt(2 / (v.T @ v))
        square = square - v @ (v.T @ square)
        square = square - (square @ v) @ v.T
    both_signs = np.linalg.eigvalsh(np.pad(square, [(0, 0)] * (a.ndim - 2) + [(n, 0), (0, n)]))
    return (both_signs[..., : n - 1 : -1] - both_signs[..., :n]) / 2


def _runs_bidiagonal_qr(call, matrix):
    """On a GPU torch calls gesvdj, but for a large matrix, where the backend names gesvd."""
    if call.backend != "torch":
        return call.op in ("svd", "svdvals") and call.backend in ("cusolver_looped", "cupy")
    if not matrix.is_cuda:
        is_hermitian = call.op == "pinv" and call.problem and call.problem.option("hermitian")
        return call.op in ("svd", "svdvals", "pinv", "polar") and not is_hermitian
    return call.op in ("svd", "svdvals") and bool(call.problem) and max(call.problem.rows, call.problem.n) > 32


def _is_checked_as_jacobis(call, matrix):
    """gesvdj's results, and on the emulator those of the LAPACK that stands in for it."""
    is_theirs = call.backend in ("torch", "cusolver_batched") and call.op in ("svd", "svdvals", "polar")
    return is_theirs and (max(matrix.shape[-2:]) <= 32 if matrix.is_cuda else call.note == "it is pinned")


def _cutoff(calls, matrix):
    """What the route may add to the usual limit. vendor/jacobi.py lets errors stand up to (16 + 2n) eps."""
    of_qr = any(_runs_bidiagonal_qr(call, matrix) for call in calls) * _BIDIAGONAL_CUTOFF[matrix.dtype.to_real()]
    return max(of_qr, any(_is_checked_as_jacobis(call, matrix) for call in calls) * (6 + 2 * min(matrix.shape[-2:])))


def _svdvals(a, result, tolerance):
    (a, scale), s = scaled(a), result[0]
    yield "the values do not descend to zero or more", (np.diff(s) > 0).any(-1) | (s[..., -1] < 0)
    yield "the singular values' error", ratio(np.linalg.norm(s / scale - singular_values(a), axis=-1), frobenius(a))


def _svd(a, result, tolerance, full_matrices=True):
    u, s, vh = result[:3]
    yield from _svdvals(a, [s], tolerance)
    (a, scale), rank = scaled(a), s.shape[-1]
    yield (
        "|USV' - A|",
        ratio(frobenius(u[..., :rank] * (s / scale)[..., None, :] @ vh[..., :rank, :] - a), frobenius(a)),
    )
    yield "|U'U - I|", skew(u)
    yield "|V'V - I|", skew(adjoint(vh))


def _pinv(a, result, tolerance, atol=None, rtol=None, hermitian=False):
    """Penrose's conditions. Without tolerances they hold at any rank, since what the cutoff drops is rounding."""
    assert atol is rtol is None
    a, scale = scaled(as_hermitian(a, "L") if hermitian else a)
    x = result[0] * scale[..., None]
    condition = frobenius(a) * frobenius(x)
    yield "|AXA - A|", ratio(frobenius(a @ x @ a - a), condition * frobenius(a))
    yield "|XAX - X|", ratio(frobenius(x @ a @ x - x), condition * frobenius(x))
    for name, projector in (("AX", a @ x), ("XA", x @ a)):
        yield f"|{name} - ({name})'|", ratio(frobenius(projector - adjoint(projector)), 2 * condition)


def spaced(a):
    """A case's matrix is near 3 I. This draws its eigenvalues and singular values apart."""
    return a + torch.eye(*a.shape[-2:], device=a.device) * 3 * torch.arange(a.shape[-1], device=a.device)


def _symmetrized(a):
    return a + a.conj_physical().mT  # `mH` trips torch's own check of batched tangents


def _squared(vectors):
    return vectors * vectors.conj_physical()


def _eigh_case(la, a, UPLO="L"):
    w, v = la.eigh(spaced(_symmetrized(a)), UPLO)
    return w, _squared(v)


def _svd_case(la, a, full_matrices=False):
    u, s, vh = la.svd(spaced(a), full_matrices)
    u, vh = u[..., : s.shape[-1]], vh[..., : s.shape[-1], :]
    return _squared(u), s, _squared(vh)


def _polar_factor(la, a):
    """It also depends on how the phases of U and V go together."""
    u, _, vh = la.svd(spaced(a), False)
    return u @ vh


def _eigh_invariants(result):
    w, v = result
    return w, v * w.unsqueeze(-2) @ v.mH, v.mH @ v


def _svd_invariants(result):
    u, s, vh = result
    return s, u[..., : s.shape[-1]] * s.unsqueeze(-2) @ vh[..., : s.shape[-1], :], u.mH @ u, vh @ vh.mH


def needs_the_host(route, n):
    """cuSOLVER's routines iterate there, and they take over where our kernels end."""
    return n > 2048 or route not in ("auto", "custom", "composite")


BY_SINGULAR_VALUES = {
    "cutoff": _cutoff,
    "waits": lambda route, batch, n: route == "composite",
    "needs_the_host": needs_the_host,
}
_U_AND_V_ON_CHIP = {"float32": 128, "float64": 112, "complex64": 112, "complex128": 64}
_HERMITIAN = {
    "kernel_classes": 3,  # the smallest fit in one thread
    "needs_the_host": needs_the_host,
    "matrices": lambda draw, **_: (draw.conditioned(hermitian=True) - np.eye(draw.shape[-1]),),
    "served_by": EVERY_ROUTE,
    "bad_options": [{"UPLO": "X"}, {"UPLO": True}],
    "unread": lambda n, UPLO="L": unread(n, UPLO == "U"),
    "telling_entry": (-1, -1),
}

RECORDS = [
    OpTests(
        "eigh",
        grade=_eigh,
        cases=[
            Case("eigh", _eigh_case, (SQUARES,)),
            Case("eigh-upper", lambda la, a: _eigh_case(la, a, "U")[1], ((N, N),)),
            Case("eigh-only-values", lambda la, a: _eigh_case(la, a)[0], ((N, N),)),
        ],
        invariants=_eigh_invariants,
        **_HERMITIAN,
    ),
    OpTests(
        "eigvalsh",
        grade=_eigvalsh,
        cases=[Case("eigvalsh", lambda la, a: la.eigvalsh(spaced(_symmetrized(a))), (SQUARES,))],
        recorded_as="eigh",
        **_HERMITIAN,
    ),
    OpTests(
        "svd",
        grade=_svd,
        cases=[
            *(Case(f"svd-{name}", _svd_case, (shape,)) for name, shape in RECTANGLES.items()),
            *(Case(f"svd-polar-{name}", _polar_factor, (shape,)) for name, shape in RECTANGLES.items()),
            Case("svd-full", lambda la, a: _svd_case(la, a, True), ((N + 1, 2),)),
            Case("svd-full-wide", lambda la, a: _svd_case(la, a, True), ((2, N),)),
            Case("svd-only-u", lambda la, a: _svd_case(la, a)[0], ((2, N),)),
            Case("svd-only-vh", lambda la, a: _svd_case(la, a)[2], ((N, 2),)),
        ],
        served_by=EVERY_ROUTE,
        bad_options=[{"full_matrices": 1}, {"driver": "magic"}],
        invariants=_svd_invariants,
        as_on_a_gpu=lambda result: type(result)((result.U, result.S, result.Vh.contiguous())),
        telling_entry=(-1, -1),
        telling_output=1,
        kernel_classes=2,
        largest_on_chip=_U_AND_V_ON_CHIP.get,
        **BY_SINGULAR_VALUES,
    ),
    OpTests(
        "svdvals",
        grade=_svdvals,
        cases=[Case(f"svdvals-{name}", lambda la, a: la.svdvals(spaced(a)), (s,)) for name, s in RECTANGLES.items()],
        served_by=EVERY_ROUTE,
        bad_options=[{"driver": "magic"}],
        recorded_as="svd",
        kernel_classes=2,
        telling_entry=(-1, -1),
        **BY_SINGULAR_VALUES,
    ),
    OpTests(
        "pinv",
        grade=_pinv,
        cases=[
            *(Case(f"pinv-{name}", lambda la, a: la.pinv(a), (shape,)) for name, shape in RECTANGLES.items()),
            Case("pinv-hermitian", lambda la, a: la.pinv(_symmetrized(a), hermitian=True), ((N, N),)),
            Case("pinv-tolerances", lambda la, a: la.pinv(a, atol=1e-3, rtol=1e-5), ((N, 2),)),
        ],
        served_by=("custom", "torch", "composite"),
        bad_options=[{"hermitian": 1}, {"atol": "small"}, {"rcond": 0.1, "rtol": 0.1}],
        unread=lambda n, hermitian=False, **_: unread(n) & hermitian,
        telling_entry=None,
        needs_square=lambda hermitian=False: hermitian,
        largest_on_chip=_U_AND_V_ON_CHIP.get,
        products_in_torch=1,
        inner_calls=lambda rtol=None, **_: int(rtol is None),
        **BY_SINGULAR_VALUES,
    ),
]
