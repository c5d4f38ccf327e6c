"""The steps of a fused function that are not elementwise: a record for each function of kernels/fusion/calling.cuh.

While a function is recorded they are one operator, which only makes results of the right shapes. Every operand and
result is a batch of matrices, and the batches are alike.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..core.problem import Problem
from ..core.request import DTYPE_NAMES
from ..kernels.host.teams import ceil_div, tile_elements
from ..kernels.schur.specs import matrix_bytes as schur_bytes
from ..kernels.spectral.crews import decomposition_bytes
from ..recording.refusal import Refusal, users_line
from .program import Op

LARGEST_ORDER = 32
LONGEST_SIDE = 256


class Sizes(NamedTuple):
    """Of a call: the rows and columns of its first operand, the columns of its last, and its options."""

    m: int
    n: int
    k: int
    dtype: torch.dtype
    options: tuple[int, ...]

    @classmethod
    def of(cls, op: Op) -> Sizes:
        first, last = op.views[len(op.results)], op.views[-1]
        return cls(first.shape[-2], first.shape[-1], last.shape[-1], first.dtype, op.detail[1])

    @property
    def steps(self) -> int:
        return min(self.m, self.n)

    @property
    def words(self) -> int:
        return self.m * self.n * self.dtype.itemsize // 4

    def problem(self) -> Problem:
        return Problem("", 1, self.n, self.m, DTYPE_NAMES[self.dtype])


Result = tuple[int, int, torch.dtype]


class Primitive(NamedTuple):
    name: str
    header: str
    results: Callable[[Sizes], Sequence[Result]]
    suits_one_thread: Callable[[Sizes], bool]
    scratch_bytes: Callable[[Sizes, int], int] = lambda sizes, team: 0  # for a team of that many threads
    least_team: Callable[[Sizes], int] = lambda sizes: 1
    passes: int = 3  # over its matrix, for each step
    vectors: tuple[int, ...] = ()  # the results that it leaves out if its first option is 0

    def work(self, op: Op) -> int:
        sizes, count = Sizes.of(op), math.prod(op.results[0].shape[:-2])
        steps = sizes.k if self.name in ("multiply", "substitute", "reflect") else sizes.steps if self.passes else 1
        return count * max(self.passes, 1) * sizes.m * sizes.n * steps * (4 if sizes.dtype.is_complex else 1)


def _info(sizes: Sizes) -> Result:
    return 1, 1, torch.int32


def _with_a_tile(sizes: Sizes, team: int) -> int:
    """A bound on a tile, and on the mailboxes and vectors beside it."""
    return (
        (tile_elements(sizes.m, sizes.n) + 4 * (sizes.m + sizes.n) + 64) * sizes.dtype.itemsize
        + 8 * sizes.m
        + 48 * team
    )


def _svd_results(s: Sizes) -> list[Result]:
    u, v = (s.m, s.n) if s.options[1] else (s.steps, s.steps)
    return [(s.m, u, s.dtype), (s.steps, 1, s.dtype.to_real()), (s.n, v, s.dtype), _info(s)]


def _svd_bytes(s: Sizes, team: int) -> int:
    longer = max(s.m, s.n)
    return decomposition_bytes(s.problem(), [(longer, longer if s.options[1] else s.steps), (s.steps, s.steps)])


def _exponential(name: str, entries: int) -> Primitive:
    """The derivative's entries are pairs. A thread holds about six patches, as in exponentials.cuh."""

    def scratch_bytes(s: Sizes, team: int) -> int:
        edge = ceil_div(s.n, 5 if team == 32 else 4 if team == 16 else 2)
        return team * (2 * ceil_div(edge**2 * entries * s.dtype.itemsize, 16) * 16 + 16)

    def least_team(s: Sizes) -> int:
        return 4 if s.words * entries <= 128 else 16 if s.words * entries <= 512 else 32

    return Primitive(
        name,
        "exponentials",
        lambda s: [(s.n, s.n, s.dtype)],
        lambda s: s.words * entries <= 32,
        scratch_bytes,
        least_team,
        10 * entries,
    )


def _fits(words: int) -> Callable[[Sizes], bool]:
    return lambda sizes: sizes.words <= words


PRIMITIVES = {
    each.name: each
    for each in (
        Primitive("multiply", "products", lambda s: [(s.m, s.k, s.dtype)], lambda s: s.m * s.n * s.k <= 1024, passes=1),
        Primitive("substitute", "products", lambda s: [(s.n, s.k, s.dtype)], _fits(128), passes=1),
        Primitive(
            "factor_lu",
            "elimination",
            lambda s: [(s.m, s.n, s.dtype), (s.steps, 1, torch.int32), _info(s)],
            lambda s: max(s.m, s.n) <= 6,
            _with_a_tile,
        ),
        Primitive("swap_rows", "elimination", lambda s: [(s.m, s.n, s.dtype)], lambda s: s.m <= 8, passes=1),
        Primitive(
            "determinant",
            "elimination",
            lambda s: [(1, 1, s.dtype), (1, 1, s.dtype), (1, 1, s.dtype.to_real())],
            lambda s: True,
            passes=0,
        ),
        Primitive(
            "factor_cholesky",
            "elimination",
            lambda s: [(s.n, s.n, s.dtype), _info(s)],
            _fits(128),
            _with_a_tile,
            passes=1,
        ),
        Primitive(
            "factor_qr",
            "reflections",
            lambda s: [(s.m, s.n, s.dtype), (s.steps, 1, s.dtype), _info(s)],
            _fits(72),
            _with_a_tile,
        ),
        Primitive("reflect", "reflections", lambda s: [(s.m, s.k, s.dtype)], _fits(72), _with_a_tile),
        Primitive(
            "eigh",
            "spectra",
            lambda s: [(s.n, 1, s.dtype.to_real()), (s.n, s.n, s.dtype), _info(s)],
            lambda s: s.n <= 6 and s.words <= 72,
            lambda s, team: decomposition_bytes(s.problem(), [(s.n, s.n + 2)]),
            lambda s: s.n,
            passes=10,
            vectors=(1,),
        ),
        Primitive(
            "svd",
            "spectra",
            _svd_results,
            lambda s: max(s.m, s.n) <= 4,
            _svd_bytes,
            lambda s: s.steps,
            passes=15,
            vectors=(0, 2),
        ),
        Primitive(
            "eig",
            "general_spectra",
            lambda s: [(s.n, 1, s.dtype.to_complex()), (s.n, s.n, s.dtype.to_complex()), _info(s)],
            lambda s: False,
            lambda s, team: schur_bytes(s.problem(), True),
            lambda s: s.n,
            passes=20,
            vectors=(1,),
        ),
        _exponential("matrix_exp", 1),
        _exponential("matrix_exp_frechet", 2),
    )
}


def batch_of(operands: Sequence[Tensor]) -> tuple[int, ...]:
    """Not by `torch.broadcast_shapes`, whose first call takes two seconds to import SymPy."""
    return np.broadcast_shapes(*[operand.shape[:-2] for operand in operands])


def call(name: str, operands: Sequence[Tensor], *options: int) -> list[Tensor]:
    """The operands' batches broadcast."""
    if (dtype := operands[0].dtype) not in DTYPE_NAMES:
        raise Refusal(f"it has linear algebra in {dtype}", users_line())
    sides = sorted((*operands[0].shape[-2:], operands[-1].shape[-1]) if name == "multiply" else operands[0].shape[-2:])
    largest = 2 * LARGEST_ORDER if name in ("multiply", "swap_rows") else LARGEST_ORDER
    if sides[-2] > largest or max(sides[-1], operands[-1].shape[-1]) > LONGEST_SIDE or not sides[0]:
        shape = " x ".join(map(str, operands[0].shape[-2:]))
        raise Refusal(f"it has a {shape} matrix, and the limit is {largest} x {LONGEST_SIDE}", users_line())
    batch = batch_of(operands)
    return operator(name, [operand.expand(*batch, *operand.shape[-2:]) for operand in operands], [*map(int, options)])


def _placeholders(name: str, operands: list[Tensor], options: list[int]) -> list[Tensor]:
    """`take` and `put` have flat operands, and a check has no results: see lowering.py."""
    first = operands[0]
    if name not in PRIMITIVES:
        return [first.new_zeros(operands[name == "take"].shape)] if name in ("take", "put") else []
    sizes = Sizes(first.shape[-2], first.shape[-1], operands[-1].shape[-1], first.dtype, tuple(options))
    return [first.new_zeros((*first.shape[:-2], m, n), dtype=dtype) for m, n, dtype in PRIMITIVES[name].results(sizes)]


_library = torch.library.Library("linalg_dispatch", "FRAGMENT")
_library.define("primitive(str name, Tensor[] operands, int[] options) -> Tensor[]")
_library.impl("primitive", _placeholders, "CompositeExplicitAutograd")
operator = torch.ops.linalg_dispatch.primitive.default
