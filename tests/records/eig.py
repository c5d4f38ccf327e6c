"""Eigenvalues and eigenvectors of general matrices. They come in no order, so cases sort them."""

import numpy as np
import torch

from tests.grading import ratio
from tests.records.record import SQUARES, Bad, Case, N, OpTests
from tests.records.spectral import frobenius


def _scaled(a, w):
    scale = np.maximum(abs(a).max((-2, -1), keepdims=True), np.finfo(float).tiny)
    return a / scale, w / scale[..., 0]


def _unpaired(a, rows):
    """For a real matrix: whether a column with a complex value lacks its exact conjugate, or a real one is not real."""
    if np.iscomplexobj(a):
        return np.zeros(a.shape[:-2], bool)
    side = np.sign(rows[..., :1, :].imag)
    partner = np.clip(np.arange(a.shape[-1]) + np.nan_to_num(side).astype(int), 0, a.shape[-1] - 1)
    return (np.take_along_axis(rows, partner, -1) != rows.conj()).any((-2, -1))


def _traces(a, w):
    """They show a value that came twice in the place of another."""
    size = np.sqrt(a.shape[-1]) * frobenius(a)
    yield "the values' sum", ratio(abs(w.sum(-1) - np.trace(a, 0, -2, -1)), size)
    yield "their squares' sum", ratio(abs((w * w).sum(-1) - np.trace(a @ a, 0, -2, -1)), 2 * size * frobenius(a))


def _eigvals(a, result, tolerance):
    yield "the values are not in conjugate pairs", _unpaired(a, result[0][..., None, :])
    a, w = _scaled(a, result[0])
    yield from _traces(a, w)
    # The least change to A that gives it that eigenvalue. Each takes an SVD, so a large matrix has only a few checked.
    some = np.nan_to_num(w[..., :: max(1, a.shape[-1] ** 2 // 600)])
    least = np.linalg.svd(a[..., None, :, :] - some[..., None, None] * np.eye(a.shape[-1]), compute_uv=False)[..., -1]
    yield "a value's backward error", ratio(least.max(-1), frobenius(a))


def _eig(a, result, tolerance):
    w, v = result[:2]
    yield "the results are not in conjugate pairs", _unpaired(a, np.concatenate([w[..., None, :], v], -2))
    a, w = _scaled(a, w)
    yield from _traces(a, w)
    yield "|Av - wv|", ratio(np.linalg.norm(a @ v - v * w[..., None, :], axis=-2).max(-1), frobenius(a))
    yield "a vector's length", abs(np.linalg.norm(v, axis=-2) - 1).max(-1)


def _spaced(a):
    """A case's matrix is near 3 I. This draws its eigenvalues apart, and makes a complex pair of the first two."""
    n = a.shape[-1]
    i, j = torch.arange(n, device=a.device)[:, None], torch.arange(n, device=a.device)
    return a + 3 * i * (i == j) + 8 * (i - j) * (i + j == 1)


def _order(w):
    """Along a line that no two values of a sample are level on."""
    return (w.detach().real + 0.7 * w.detach().imag).argsort(-1)


def _sorted(w):
    return w.gather(-1, _order(w))


def _without_phase(w, v):
    v = v.gather(-1, _order(w).unsqueeze(-2).expand(v.shape))
    return _sorted(w), v * v.sum(-2, keepdim=True).conj_physical()


def _eig_case(la, a):
    return _without_phase(*la.eig(_spaced(a)))


def _power_sums(w):
    """They determine the values, whatever their order, and stay accurate where values cluster."""
    size = w.detach().abs().amax(-1, keepdim=True).clamp_min(1e-30) if w.numel() else 1
    return (w.sum(-1), *(((w / size) ** k).sum(-1) for k in (2, 3)))


_SHARED = {
    "served_by": ("custom", "host", "torch"),
    "looped_by": ("torch",),
    "if_spoilt": Bad.STANDS,
    "casts": True,
    # On a GPU, torch 2.11 writes over a matrix that is column-major.
    "ask_torch": lambda call, operands: call([operand.clone() for operand in operands]),
    "fills_an_operand": False,
    "telling_entry": (-1, -1),
    "kernel_classes": 3,
    "needs_the_host": lambda route, n: n > 128 or route not in ("auto", "custom"),
}

RECORDS = [
    OpTests(
        "eig",
        grade=_eig,
        cases=[
            Case("eig", _eig_case, (SQUARES,)),
            Case("eig-only-values", lambda la, a: _eig_case(la, a)[0], ((N, N),)),
            Case("eig-only-vectors", lambda la, a: _eig_case(la, a)[1], ((N, N),)),
        ],
        invariants=lambda result: (*_power_sums(result[0]), result[1].norm(dim=-2)),
        unique=lambda result: _without_phase(*result[:2])[1],
        as_on_a_gpu=lambda result: type(result)((result.eigenvalues, result.eigenvectors.contiguous())),
        largest_on_chip={"float32": 128, "float64": 119, "complex64": 119, "complex128": 83}.get,
        **_SHARED,
    ),
    OpTests(
        "eigvals",
        grade=_eigvals,
        cases=[Case("eigvals", lambda la, a: _sorted(la.eigvals(_spaced(a))), (SQUARES,))],
        invariants=lambda result: _power_sums(result if isinstance(result, torch.Tensor) else result[0]),
        recorded_as="eig",
        largest_on_chip=lambda dtype: 119 if dtype == "complex128" else 128,
        **_SHARED,
    ),
]
