"""Householder reflectors in LAPACK's packed form."""

import itertools

import numpy as np
import torch

from tests.grading import diagonal, first_difference_is_clear, lapack, norm, ratio
from tests.records.record import Bad, Case, N, OpTests
from tests.samples import adjoint


def _times_q(a, tau, x, transpose=False):
    """A reflector at a time, from the definition."""
    x = np.array(np.broadcast_to(x, (*a.shape[:-2], *x.shape[-2:])), dtype=a.dtype)
    for k in range(tau.shape[-1])[:: 1 if transpose else -1]:
        v = a[..., k:, k, None].copy()
        v[..., 0, :] = 1
        x[..., k:, :] -= (tau.conj() if transpose else tau)[..., k, None, None] * v * (adjoint(v) @ x[..., k:, :])
    return x


def _geqrf(a, result, tolerance):
    packed, tau = result
    scale = np.maximum(abs(a).max((-2, -1), keepdims=True), np.finfo(float).tiny)
    a, r, rank = a / scale, np.triu(packed) / scale, tau.shape[-1]
    q = _times_q(packed, tau, np.eye(a.shape[-2], rank))
    yield "|QR - A|", ratio(norm(q @ r[..., :rank, :] - a), norm(a))
    yield "|Q'Q - I|", norm(adjoint(q) @ q - np.eye(rank)) / np.sqrt(rank)
    reference, their_tau = lapack("geqrf", a)[:2]
    ours, theirs = diagonal(r), diagonal(reference).real
    margin = abs((their_tau.real - 1) * theirs)
    yield "R's diagonal is not real", (ours.imag != 0).any(-1)
    yield "R's signs are not LAPACK's", first_difference_is_clear(ours.real * theirs < 0, margin, 30 * tolerance)


def _householder_product(a, tau, result, tolerance):
    right = _times_q(a, tau, np.eye(*a.shape[-2:]))
    yield "|Q - H...H|", ratio(norm(result[0] - right), norm(right))


def _ormqr(a, tau, c, result, tolerance, left=True, transpose=False):
    right = _times_q(a, tau, c, transpose) if left else adjoint(_times_q(a, tau, adjoint(c), not transpose))
    yield "|X - QC|", ratio(norm(result[0] - right), norm(right))


def _factored(draw, **_):
    return torch.geqrf(torch.from_numpy(draw.conditioned()))


# In torch's own ops, which have derivatives in both modes and to any order.


def _reflected(v, tau, x):
    return x - tau[..., None, None] * v * (v.conj() * x).sum(-2, keepdim=True)


def _identity(a, columns):
    return torch.eye(a.shape[-2], columns, dtype=a.dtype, device=a.device)


def _ormqr_in_steps(a, tau, c, left=True, transpose=False):
    if not left:
        return _ormqr_in_steps(a, tau, c.mH, True, not transpose).mH
    vectors = a.tril(-1) + _identity(a, a.shape[-1])
    for k in range(tau.shape[-1])[:: 1 if transpose else -1]:
        c = _reflected(vectors[..., k, None], (tau.conj() if transpose else tau)[..., k], c)
    return c


def _product_in_steps(a, tau):
    return _ormqr_in_steps(a, tau, _identity(a, a.shape[-1]))


def _geqrf_in_steps(a):
    rows, n = a.shape[-2:]
    below, taus, places = 0, [], torch.arange(rows, device=a.device)[:, None]
    for k in range(min(rows, n)):
        head, tail, unit = a[..., k, k], a[..., k, None] * (places > k), _identity(a, n)[:, k, None]
        if k == rows - 1 and not a.is_complex():
            taus.append(0 * head)
            continue
        beta = -head.real.sign() * (head * head.conj() + (tail * tail.conj()).sum((-2, -1))).real.sqrt()
        tail = tail / (head - beta)[..., None, None]
        taus.append((beta - head) / beta)
        a = _reflected(tail + unit, taus[-1].conj(), a)
        below = below + tail * (torch.arange(n, device=a.device) == k)
    return a.triu() + below, torch.stack(taus, -1)


def _ormqr_case(left, transpose):
    rows, n = (N, 2) if left else (N, N + transpose)
    return Case(
        f"ormqr-left{left:d}-transpose{transpose:d}",
        lambda la, a, tau, c: la.ormqr(a, tau, c, left, transpose),
        ((2, rows, n), (2, min(rows, n)), (2, rows, 2) if left else (2, 2, rows)),
    )


def _on_or_above_the_diagonal(n, **_):
    return np.tri(n, dtype=bool).T


def _twos(batch, n):
    return (torch.full((batch, n), 2, dtype=torch.complex64),)


_BACKENDS = ("custom", "torch", "cusolver_looped")
_BAD_TAU = {
    "too many tau": lambda a, tau, *c: (a, torch.cat((tau, tau), -1), *c),
    "tau of another batch": lambda a, tau, *c: (a, tau[:1], *c),
    "tau in another dtype": lambda a, tau, *c: (a, tau.double(), *c),
}

RECORDS = [
    OpTests(
        "geqrf",
        grade=_geqrf,
        cases=[
            Case(f"geqrf-{rows}x{n}", lambda la, a: tuple(la.geqrf(a)), ((2, rows, n),))
            for rows, n in ((N, N), (N + 1, 2), (2, N + 1))
        ],
        served_by=_BACKENDS,
        reference=_geqrf_in_steps,
        torch_differentiates=False,
        telling_entry=(0, 1),
        if_spoilt=Bad.STANDS,
        waits=lambda route, batch, n: route == "torch" and batch > 1 and n <= 256,
    ),
    OpTests(
        "householder_product",
        matrices=_factored,
        grade=_householder_product,
        cases=[
            Case(f"householder_product-{rows}x{n}-{k}", lambda la, a, tau: la.householder_product(a, tau), shapes)
            for rows, n, k in ((N, N, N), (N + 1, N, 2))
            for shapes in [((2, rows, n), (2, k))]
        ],
        served_by=_BACKENDS,
        unread=_on_or_above_the_diagonal,
        bad_operands=_BAD_TAU,
        reference=_product_in_steps,
        torchs_gradient_is_inexact=True,  # by thousands of eps, since it inverts the reflectors
        condition=lambda matrix: 1 + matrix.tril(-1).abs().square().sum(-2).amax(-1),  # its samples are not unitary
        scaled=None,
        beside_the_identity=_twos,
    ),
    OpTests(
        "ormqr",
        matrices=_factored,
        grade=_ormqr,
        cases=[_ormqr_case(*flags) for flags in itertools.product((True, False), (False, True))],
        served_by=_BACKENDS,
        unread=_on_or_above_the_diagonal,
        transposed_form={"left": False},
        bad_options=[{"transpose": 1}],
        bad_operands=_BAD_TAU,
        reference=_ormqr_in_steps,
        # cuSOLVER makes several launches for each reflector, which fill the stream's queue.
        waits=lambda route, batch, n: route in ("torch", "cusolver_looped") and batch * n > 300,
        scaled=lambda a, scale: a,
        beside_the_identity=_twos,
    ),
]
