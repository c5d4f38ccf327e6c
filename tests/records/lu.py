"""LU factorisation, and the solve that takes its factors."""

import itertools

import numpy as np
import torch

from tests import grading
from tests.grading import (
    abs1,
    backward_error,
    diagonal,
    first_difference_is_clear,
    info_faults,
    lapack,
    norm,
    ratio,
)
from tests.records.record import SQUARES, Bad, Case, N, OpTests, rhs
from tests.samples import adjoint


def _lu_product(lu, pivots):
    rows, n = lu.shape[-2:]
    rank = min(rows, n)
    product = (np.tril(lu, -1)[..., :rank] + np.eye(rows, rank)) @ np.triu(lu)[..., :rank, :]
    flat, swaps = product.reshape(-1, rows, n), pivots.reshape(-1, rank) - 1
    each = np.arange(len(flat))
    for k in reversed(range(rank)):
        flat[each, k], flat[each, swaps[:, k]] = flat[each, swaps[:, k]], flat[each, k]
    return flat.reshape(lu.shape)


def _lu_factor(a, result, tolerance, pivot=True):
    lu, pivots = result[:2]
    rank = min(a.shape[-2:])
    steps = np.arange(1, rank + 1)
    impossible = ((pivots < steps) | (pivots > (a.shape[-2] if pivot else steps))).any(-1)
    yield "a pivot is out of range", impossible
    if impossible.any():
        return
    if pivot:
        reference, swaps, info = lapack("getrf", a)
        runner_up = abs1(np.tril(reference, -1)[..., :rank] * diagonal(reference)[..., None, :]).max(-2)
        margin = abs1(diagonal(reference)) - runner_up
        noise = 10 * tolerance * abs(np.triu(reference)).max((-2, -1))
        graded = info == 0 if grading.lu_as_cublas else True
        if grading.lu_as_cublas and np.iscomplexobj(a):  # a multiplier is a candidate over the pivot that beat it
            too_large = (abs(np.tril(lu, -1)) > 1 + tolerance).any((-2, -1))
            yield "a pivot is not the largest in modulus", graded & too_large
        else:
            yield "pivots are not LAPACK's", graded & first_difference_is_clear(pivots != swaps + 1, margin, noise)
    else:
        zero = diagonal(lu) == 0
        info = np.where(zero.any(-1), zero.argmax(-1) + 1, 0)
        graded = info == 0
        yield "a zero pivot where no leading minor is singular", _minor_is_regular(a, info)
    yield from info_faults(result[2:], info)
    yield "|PLU - A|", np.where(graded, ratio(norm(_lu_product(lu, pivots) - a), norm(a)), 0)


def _lu(a, result, tolerance, pivot=True):
    """As `lu_factor`, once the factors are packed again."""
    p, lower, upper = result
    rows, rank = lower.shape[-2:]
    yield "L is not a unit lower triangle", (np.triu(lower) != np.eye(rows, rank)).any((-2, -1))
    yield "U is not an upper triangle", np.tril(upper, -1).any((-2, -1))
    p = p if pivot else np.broadcast_to(np.eye(rows), (*a.shape[:-1], rows))
    is_permutation = np.isin(p, (0, 1)).all((-2, -1)) & (p.sum(-1) == 1).all(-1) & (p.sum(-2) == 1).all(-1)
    yield "P is no permutation", ~is_permutation
    packed = np.zeros_like(a)
    packed[..., :rank] += np.tril(lower, -1)
    packed[..., :rank, :] += upper
    pivots = np.array([_pivots_of(each.real.argmax(0), rank) for each in p.reshape(-1, rows, rows)])
    yield from _lu_factor(a, (packed, pivots.reshape(*a.shape[:-2], rank)), tolerance, pivot)
    if pivot:
        yield "|PLU - A| as given", ratio(norm(p @ lower @ upper - a), norm(a))


def _pivots_of(origins, count):
    """The swaps that bring those rows to the top."""
    order, pivots = list(range(len(origins))), []
    for k in range(count):
        at = order.index(origins[k])
        order[k], order[at] = order[at], order[k]
        pivots.append(at + 1)
    return pivots


def _ask_for_lu(call, operands, pivot=True):
    """On the CPU torch cannot do without pivoting, which only leaves P empty."""
    result = call(operands)
    return result if pivot else type(result)((result.P.new_empty(0), *result[1:]))


def _minor_is_regular(a, orders):
    pairs = zip(a.reshape(-1, *a.shape[-2:]), orders.ravel(), strict=True)
    return np.array([k > 0 and np.linalg.matrix_rank(matrix[:k, :k]) == k for matrix, k in pairs])


def _lu_solve(lu, pivots, b, result, tolerance, left=True, **options):
    a = _lu_product(lu, pivots)
    yield "|AX - B|", backward_error(adjoint(a) if options.get("adjoint") else a, result[0], b, left)


def _to_factor(draw, pivot=True):
    if pivot:
        return (draw.conditioned(),)
    # Safe without pivoting, yet the rows' scales would make a pivoting routine swap them.
    rows, n = draw.shape[-2:]
    dominant = np.eye(rows, n) + draw.normal(*draw.shape) / (8 * np.sqrt(max(rows, n)))
    return (dominant * np.geomspace(1, 1000, rows)[:, None] ** (np.arange(rows)[:, None] % 2),)


def _factors(draw, **_):
    return torch.linalg.lu_factor_ex(torch.from_numpy(draw.conditioned()))[:2]


def _solve_case(left, adjoint):
    def function(la, lu, b):
        pivots = torch.tensor([3, 3, 3], dtype=torch.int32, device=lu.device).expand(lu.shape[:-1]).contiguous()
        return la.lu_solve(lu, pivots, b, left=left, adjoint=adjoint)

    return Case(
        f"lu_solve-left{left:d}-adjoint{adjoint:d}", function, (SQUARES if left == adjoint else (N, N), rhs(left))
    )


RECORDS = [
    OpTests(
        "lu_factor",
        matrices=_to_factor,
        grade=_lu_factor,
        cases=[
            *(
                Case(
                    f"lu_factor-{rows}x{n}",
                    lambda la, a: la.lu_factor(a).LU,
                    ((2, rows, n),),
                    swaps_rows=True,
                    is_compiled=n > rows,
                )
                for rows, n in ((N, N), (N + 1, 2), (2, N + 1))
            ),
            Case("lu_factor_ex", lambda la, a: la.lu_factor_ex(a.mT).LU, ((N, N),), swaps_rows=True),
        ],
        served_by=("custom", "torch", "cusolver_looped", "cublas_batched", "cupy"),
        bad_options=[{"pivot": 1}],
        # On the CPU torch cannot do without pivoting, which changes no layout.
        ask_torch=lambda call, operands, pivot=True, **options: call(operands, **options),
        if_spoilt=Bad.FAILS,
        served_singly_by=("torch",),  # of a complex batch, its pivots are not LAPACK's
    ),
    OpTests(
        "lu",
        matrices=_to_factor,
        grade=_lu,
        cases=[
            Case(f"lu-{rows}x{n}", lambda la, a: tuple(la.lu(a)[1:]), ((2, rows, n),), swaps_rows=True)
            for rows, n in ((N, N), (N + 1, 2), (2, N + 1))
        ],
        served_by=("custom", "composite", "torch"),
        bad_options=[{"pivot": 1}],
        ask_torch=_ask_for_lu,
        telling_output=1,
        if_spoilt=Bad.STANDS,
        served_singly_by=("torch",),
        fills_an_operand=False,  # P is square
    ),
    OpTests(
        "lu_solve",
        matrices=_factors,
        grade=_lu_solve,
        cases=[_solve_case(left, adjoint) for left, adjoint in itertools.product((True, False), repeat=2)],
        served_by=("custom", "torch", "cusolver_looped", "cublas_batched", "cupy", "triangular", "magma"),
        bad_options=[{"adjoint": None}],
        bad_operands={
            "64-bit pivots": lambda lu, pivots, b: (lu, pivots.long(), b),
            "too few pivots": lambda lu, pivots, b: (lu, pivots[:, :-1], b),
            "pivots of another batch": lambda lu, pivots, b: (lu, pivots[:1], b),
        },
        transposed_form={"adjoint": True},
        scaled=lambda lu, scale: lu.tril(-1) + lu.triu() * scale,
        beside_the_identity=lambda batch, n: (torch.arange(1, n + 1, dtype=torch.int32).repeat(batch, 1),),
        if_spoilt=Bad.NOT_FINITE,
        opinfo_parts=6,
    ),
]
