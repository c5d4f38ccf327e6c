"""The exponential and its Frechet derivative from cuBLAS's products, for matrices that do not fit on the chip.

The method is that of kernels/exponential/exponential.cuh. The host must know how often to square, so it waits for the
matrices' norms. Where that may save more than a second wait costs, it also looks at the norms of their powers. Most
calls are bound by the host, so it works in NumPy, whose calls cost a fraction of torch's.

A *jet* is a tuple of stacks. The first has the matrices, and a second one their tangents.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..core.problem import ITEMSIZE, Gpu, Problem
from ..core.request import Tensors
from ..core.stock import stock
from ..cuda import precision
from ..frontend.routing import run_step
from .product import multiply

Weights = tuple[float, ...]
Numbers = NDArray[np.float64]  # one for each matrix


class Scheme(NamedTuple):
    """Taylor's polynomial of e^A - I as (U + W) (V + W) + k W + C, with W = L R: see kernels/exponential/taylor.cuh.

    The weights are those of A, A^2, A^3 and A^6, as far as they go. A low degree lacks W, or both products.
    """

    degree: int
    c: Weights
    uv: tuple[Weights, ...] = ()
    lr: tuple[Weights, ...] = ()  # just L, if R is the same
    k: float = 0.0

    def reach(self, dtype: torch.dtype, parts: int) -> float:
        """The norm up to which the remainder is a backward error below the unit roundoff, for a jet of those parts."""
        first_omitted = math.factorial(self.degree + 2 - parts)
        return float(0.89 * (torch.finfo(dtype).eps / 2 * first_omitted) ** (1 / self.degree))


SCHEMES = (
    Scheme(1, (1.0,)),
    Scheme(2, (1.0, 1 / 2)),
    Scheme(4, (1.0, 1 / 2), uv=((0.0, 1.0), (1 / 6, 1 / 24))),
    Scheme(
        8,
        (1.0, 1 / 2),
        uv=((0.8765009801785554, 0.07665265321119147), (0.0, 0.12255211501120747)),
        lr=((0.019920476822239894, 0.004980119205559973), (0.0, 1.0)),
        k=2.9743072048476265,
    ),
    Scheme(
        12,
        (1.0, 0.33229832862197456, -0.009536296330841751),
        uv=(
            (1.254295888570519, 0.10530887011530105, 0.017195450574176797),
            (0.055027984399421144, 0.09351590770535415, 0.006107005288981688),
        ),
        lr=((0.13181061013830184, 0.02027855540589259, 0.006759518468630863),),
        k=5.679756357242537,
    ),
    Scheme(
        18,
        (1.0, 0.6090714250489465, 0.16942415471701652, -0.0004857622786055241),
        uv=(
            (1.6125176868819238, 0.12477411482493252, 0.02257315581805103, 1.9579475957000978e-05),
            (-0.06764045190713819, 0.06759613017704597, 0.029555257042931552, -1.391802575160607e-05),
        ),
        lr=(
            (0.10036558103014462, 0.00802924648241157, 0.00089213849804573, 0.0),
            (0.0, 0.09233646193671186, 0.016936493900208172, 1.400867981820361e-05),
        ),
        k=-11.148502971774368,
    ),
)

_POWERS = (1, 2, 3, 6)
_SAFE_EXPONENT = 20  # of a norm whose cube is finite in float32, also times a tangent
_SAFE_NORM = 64  # up to which a derivative in a direction of size 1 is finite in float32
# Up to this many multiply-adds, a product takes an H100 about as long as its launch. Such a batch is halved alike, by
# its largest norm, if that comes to few halvings: needless ones do next to no harm.
_LIGHT_WORK, _FEW_HALVINGS = 2**30, 5
_COPIES = 10  # of a jet that are alive at the peak


def work_bytes(problem: Problem, gpu: Gpu | None) -> int:
    parts = 1 + (problem.op == "matrix_exp_frechet")
    return _COPIES * parts * problem.n**2 * ITEMSIZE[problem.dtype]


def compute(*operands: Tensor) -> Tensors:
    """e^A, or given a direction too, the derivative. No gradient is recorded."""
    a = operands[0]
    if a.shape[-1] == 1:
        return (a.exp() * operands[1] if operands[1:] else a.exp(),)
    with torch.no_grad(), np.errstate(all="ignore"):
        return ((precision.without_tf32(_compute) or _compute)(*operands),)


def _compute(*operands: Tensor) -> Tensor:
    """Every product is given `out`, which keeps autocast from it."""
    shape, dtype, parts = operands[0].shape, operands[0].dtype, len(operands)
    count, n, reaches = math.prod(shape[:-2]), shape[-1], _reaches(dtype, parts)

    # The terms of the sums lie smallest first, which is the order to add them in: W, A^6, A^3, A^2, A.
    terms = operands[0].new_empty((parts * (len(SCHEMES[len(reaches) - 1].c) + 1), count, n, n))
    jets = _in_jets(terms.unbind(), parts)
    for part, operand in zip(jets[-1], operands, strict=True):
        part.view(shape).copy_(operand)
    survey = _survey(jets[-1][0])
    largest = float(survey.norms.max())
    chosen = next((at for at, reach in enumerate(reaches) if largest <= reach), len(reaches) - 1)
    scheme, reach = SCHEMES[chosen], reaches[chosen]

    # The direction is brought near 1 first, or it could underflow as a huge matrix is halved to keep its powers finite.
    if parts == 2:
        direction_scale = _powers_of_two(_exponents(_norms(jets[-1][1]), dtype), terms)
        jets[-1][1].mul_(direction_scale.reciprocal())
    early: Numbers | int = 0
    if not largest < 2**_SAFE_EXPONENT:
        early = np.maximum(_exponents(survey.norms, dtype) - _SAFE_EXPONENT, 0)
        terms[-parts:].mul_(_powers_of_two(-early, terms))

    for power in range(2, min(len(scheme.c), 3) + 1):
        _multiply(jets[1 - power], jets[-1], jets[-power])
    if largest <= reach * 2 ** (_FEW_HALVINGS * (parts * count * n**3 <= _LIGHT_WORK)):
        halvings = np.full(count, float(math.ceil(math.log2(max(largest / reach, 1)))))
    else:
        halvings = _halvings_for(_norms(terms[-3 * parts : -parts : parts]), scheme, reach, parts)
    x = _exp_minus_identity(terms, jets, scheme, halvings)
    del terms, jets, part

    squarings = np.fmax(early + halvings, 0)
    if parts == 2 and not largest < _SAFE_NORM:
        return _derivative_of_large(x, squarings, survey, direction_scale).view(shape)
    x = _square(x, squarings, survey)
    return (x[0] if parts == 1 else x[1] * direction_scale).view(shape)


@functools.cache
def _reaches(dtype: torch.dtype, parts: int) -> tuple[float, ...]:
    """Of the schemes that are of use: single precision does without the last."""
    return tuple(each.reach(dtype, parts) for each in SCHEMES[: None if dtype.to_real() == torch.float64 else -1])


def _in_jets(stacks: Tensors, parts: int) -> list[Tensors]:
    return [stacks[at : at + parts] for at in range(0, len(stacks), parts)]


class _Survey(NamedTuple):
    norms: Numbers
    diagonals: NDArray[np.inexact]
    is_triangular: NDArray[np.bool_] | None  # None if no matrix is


def _norms(matrices: Tensor) -> Numbers:
    return np.asarray(stock.vector_norm(matrices, 1, -2).amax(-1).cpu().numpy(), np.float64)


def _survey(a: Tensor) -> _Survey:
    """Two corners show that most matrices are not triangular, which spares several passes over them."""
    places = _diagonal_and_corners(a.shape[-1], a.device)
    entries, norms, is_triangular = a.flatten(1).index_select(1, places), _norms(a), None
    found = entries.cpu().numpy()
    if not found[:, -2:].all():
        is_filled = a != 0
        is_triangular = ~(is_filled.tril(-1).any((1, 2)) & is_filled.triu_(1).any((1, 2))).cpu().numpy()
    return _Survey(norms, found[:, :-2], is_triangular)


@functools.lru_cache(maxsize=64)
def _diagonal_and_corners(n: int, device: torch.device) -> Tensor:
    return torch.from_numpy(np.r_[: n * n : n + 1, n - 1, n * (n - 1)]).to(device)


def _exponents(norms: Numbers, dtype: torch.dtype) -> Numbers:
    """Each gives a power of two that is finite, and whose inverse is too. A norm may have overflowed, or be NaN."""
    limit = math.floor(-math.log2(torch.finfo(dtype).tiny))
    return np.floor(np.fmin(np.fmax(np.log2(norms), -limit), limit))


def _powers_of_two(exponents: Numbers, like: Tensor) -> Tensor:
    """On the device, and shaped to multiply matrices."""
    return torch.from_numpy(np.exp2(exponents)[:, None, None]).to(like.device, like.dtype.to_real())


def _multiply(a: Tensors, b: Tensors, out: Tensors | None = None, plus: Tensors = (), times: int = 1) -> Tensors:
    """out = a b + times plus, for jets."""
    out = out or tuple([part.new_empty(part.shape) for part in a])
    for part, left, start in zip(out, a, plus or out, strict=True):
        torch.baddbmm(start, left, b[0], beta=times if plus else 0, out=part)
    if len(out) == 2:
        torch.baddbmm(out[1], a[0], b[1], out=out[1])
    return out


def _halvings_for(norms: Numbers, scheme: Scheme, reach: float, parts: int) -> Numbers:
    """From the norms of the cubes and the squares: those that bring each matrix within reach, or NaN if none do."""
    logs = np.log2(np.maximum(norms, 1e-300))
    by_cube, by_square = logs[0] / 3, logs[1] / 2
    share_of_squares = 1.0 if parts == 2 else 4 / (scheme.degree + 1)
    size = by_cube + share_of_squares * np.maximum(by_square - by_cube, 0)
    return np.where(size < math.inf, np.maximum(np.ceil(size - math.log2(reach)), 0), math.nan)


def _weights(rows: tuple[Weights, ...], powers: tuple[int, ...], halvings: Numbers, like: Tensor) -> Tensor:
    """For each matrix, or for all alike, in the order of the terms. The powers stay as they are: these are halved."""
    if (halvings == halvings[0]).all():
        return _shared_weights(rows, powers, halvings[0], like.dtype, like.device)
    return torch.from_numpy(_halved(rows, powers, halvings)).to(like)


@functools.lru_cache(maxsize=256)
def _shared_weights(
    rows: tuple[Weights, ...], powers: tuple[int, ...], halvings: float, dtype: torch.dtype, device: torch.device
) -> Tensor:
    return torch.from_numpy(_halved(rows, powers, np.array([halvings]))).to(device, dtype)


def _halved(rows: tuple[Weights, ...], powers: tuple[int, ...], halvings: Numbers) -> Numbers:
    weights: Numbers = np.exp2(-halvings[:, None, None] * powers[::-1]) * [row[::-1] for row in rows]
    return weights


def _exp_minus_identity(terms: Tensor, jets: list[Tensors], scheme: Scheme, halvings: Numbers) -> Tensors:
    """Of A / 2^halvings. `jets` are views of `terms`."""
    powers, parts = _POWERS[: len(scheme.c)], len(jets[0])
    if len(powers) == 4:
        _multiply(jets[-3], jets[-3], jets[-4])
    reals = terms.view(terms.dtype.to_real()).view(len(jets), parts, len(halvings), -1).permute(1, 2, 0, 3)

    def sums(rows: tuple[Weights, ...], powers: tuple[int, ...]) -> list[Tensors]:
        """One product with a long side makes them all, in one pass over the terms."""
        found = multiply(run_step, _weights(rows, powers, halvings, reals), reals.narrow(2, -len(powers), len(powers)))
        stacks = found.view(terms.dtype).view(parts, -1, len(rows), *terms.shape[2:])
        return list(zip(*[part.unbind(1) for part in stacks.unbind()], strict=True))

    rows = scheme.c, *scheme.uv
    if scheme.lr:
        factors = sums(scheme.lr, powers)
        _multiply(factors[0], factors[-1], jets[-len(powers) - 1])
        rows, powers = ((*scheme.c, scheme.k), *[(*row, 1.0) for row in scheme.uv]), (*powers, 0)
        del factors
    rest, *uv = sums(rows, powers)
    return _multiply(uv[0], uv[1], plus=rest) if uv else rest


def _square(f: Tensors, halvings: Numbers, survey: _Survey) -> Tensors:
    """From F = e^(A / 2^halvings) - I to e^A.

    F is kept apart from I until a diagonal entry may have decayed. That takes no more launches than a plain square,
    where the kernel's choice for each entry would take seven. A triangular matrix has its exact diagonal instead.
    """
    exact = 0 if survey.is_triangular is None else halvings * survey.is_triangular
    plain = np.minimum(np.fmax(np.floor(np.log2(-survey.diagonals.real.min(1))), 0), halvings - exact)
    f = _repeated(lambda *x: _multiply(x, x, plus=x, times=2), halvings - exact - plain, f)
    f[0].diagonal(0, 1, 2).add_(1)
    x = _repeated(lambda *x: _multiply(x, x), plain, f)
    if isinstance(exact, int):
        return x
    logarithms = torch.from_numpy(survey.diagonals * np.exp2(-exact)[:, None]).to(x[0])
    return _repeated(_square_triangle, exact, (*x, logarithms))[:-1]


def _derivative_of_large(f: Tensors, halvings: Numbers, survey: _Survey, direction_scale: Tensor) -> Tensor:
    """A small direction gets its size back before the last squaring, in which one of size 1 might overflow."""
    last = np.minimum(halvings, 1)
    x, tangent = _square(f, halvings - last, survey._replace(diagonals=survey.diagonals * np.exp2(-last)[:, None]))
    tangent.mul_(direction_scale.clamp(max=1))
    return _repeated(lambda *jet: _multiply(jet, jet), last, (x, tangent))[1] * direction_scale.clamp(min=1)


def _square_triangle(*stacks: Tensor) -> Tensors:
    """Of a jet, after which come the logarithms of its diagonals."""
    x, logarithms = _multiply(stacks[:-1], stacks[:-1]), stacks[-1] * 2
    torch.exp(logarithms, out=x[0].diagonal(0, 1, 2))
    return *x, logarithms


def _repeated(step: Callable[..., Tensors], counts: Numbers, stacks: Tensors) -> Tensors:
    """Each matrix goes through the step as often as its count says."""
    if not (most := counts.max()):
        return stacks
    for _ in range(done := int(counts.min())):
        stacks = step(*stacks)
    if done == most:
        return stacks

    # In the order of their counts, those that go on are always the last few.
    sizes = np.bincount(counts.astype(int)).tolist()
    order = torch.from_numpy(counts.argsort(kind="stable")[sizes[done] :]).to(stacks[0].device)
    going_on = tuple([each.index_select(0, order) for each in stacks])
    for size in sizes[done + 1 :]:
        going_on = step(*going_on)
        if size:
            for whole, some in zip(stacks, going_on, strict=True):
                whole.index_copy_(0, order[:size], some[:size])
            order, going_on = order[size:], tuple([each[size:] for each in going_on])
    return stacks
