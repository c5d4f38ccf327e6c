"""From tensor layouts to a kernel's argument, as arguments.cuh declares it. No tensor is ever copied or expanded.

For example, a solve with five 3 x 3 matrices, each of which serves four right-hand sides of two columns:

    >>> import torch
    >>> from linalg_dispatch.core.request import column_major, row_major
    >>> a, b = row_major((5, 1, 3, 3), torch.float32), row_major((5, 4, 3, 2), torch.float32)
    >>> x = column_major((5, 4, 3, 2), torch.float32)
    >>> found = address((a, b, x), (MATRIX, rhs(False), rhs(False)), batch_shape=(5, 4), panel=(3, 3, 0), columns=2)

A is the same along the second batch dimension, so that becomes a further dimension of columns:

    >>> found.matrices, found.columns
    (5, 8)

The kernel is compiled for the traits. The last four have a bit for each tensor: here A is row-major, without gaps.

    >>> dict(zip(TRAITS, found.traits))
    {'TENSORS': 3, 'BATCH_DIMS': 1, 'COLUMN_DIMS': 2, 'ROW_MAJOR': 1, 'DENSE': 1, 'CONJUGATED': 0, 'NEGATED': 0}

It reads the rest at run time: the sizes of the batch and the columns, then each tensor's strides along the batch, the
rows and the columns. So column 5, which is (1, 2) in sizes (2, 4), starts at element 1 * 1 + 2 * 6 of a matrix's B.

    >>> words = found.strides
    >>> words[:3], words[3:7], words[7:11], words[11:]
    ([5, 2, 4], [9, 3, 1, 1], [24, 2, 1, 6], [24, 1, 3, 6])
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...core.request import Layout

MAX_COUNT = 2**31 - 2**16  # kernels count matrices and columns in 32 bits, with room to overshoot by a block
_REFERENCE_DIMS = 3  # of the batch and of the columns. A call with more, after merging, compiles another.


class View(NamedTuple):
    """How a kernel sees a tensor."""

    dims: int  # after the batch dimensions; -1 for a tensor that it does not touch
    transposed: bool = False
    conjugated: bool = False
    per_column: bool = False  # it has an entry for each right-hand side, not just for each matrix


MATRIX = View(2)
VECTOR = PIVOTS = View(1)
SCALAR = View(0)
COLUMN_VALUES = View(1, transposed=True, per_column=True)
UNUSED = View(-1, per_column=True)


def rhs(transposed: bool) -> View:
    return View(2, transposed, per_column=True)


Panel = tuple[int, int, int]  # rows, width, and place on the diagonal


class Addressing(NamedTuple):
    panel: Panel
    matrices: int
    columns: int
    traits: tuple[int, ...]  # what the kernel is compiled for, named by TRAITS
    strides: list[int]  # the end of the argument. The kernel never reads the size of the slowest dimension from it.
    has_first_dimension: list[bool]  # of the batch, for each tensor
    first_is_columns: bool  # its entries share a matrix


TRAITS = ("TENSORS", "BATCH_DIMS", "COLUMN_DIMS", "ROW_MAJOR", "DENSE", "CONJUGATED", "NEGATED")

# A dimension of the batch or of the columns: its size, and each tensor's stride along it.
Dimension = tuple[int, list[int]]


def address(
    layouts: Sequence[Layout],
    views: Sequence[View],
    batch_shape: tuple[int, ...],
    panel: Panel,
    columns: int,
    vector: bool = False,
    any_layout: bool = False,
) -> Addressing:
    """`columns` is the number of right-hand sides a matrix, and `vector` says that they lack their last dimension.

    A kernel for `any_layout` has no use for ROW_MAJOR and DENSE.
    """
    cores, column_strides, has_first = [], [], []
    rank, conjugated, negated, bit = len(batch_shape), 0, 0, 1
    steps_along: list[list[int]] = [[] for _ in batch_shape]  # each tensor's stride along each dimension of the batch
    for (shape, strides, dtype, conj, neg), (dims, transposed, conjugates, per_column) in zip(
        layouts, views, strict=True
    ):
        if dims == 2 and not (vector and per_column):
            core = (shape[-2], strides[-2], shape[-1], strides[-1])
        elif dims > 0:
            core, dims = (shape[-1], strides[-1], 1, 0), 1
        else:
            core = (1, 0, 1, 0)
        cores.append(core := core[2:] + core[:2] if transposed else core)
        column_strides.append(core[3] if per_column else 0)
        at = len(shape) - dims - rank if dims >= 0 else -rank  # of the batch's first dimension in its shape
        has_first.append(rank > 0 and at == 0 and shape[0] > 1)
        for steps in steps_along:
            steps.append(strides[at] if at >= 0 and shape[at] > 1 else 0)
            at += 1
        conjugated |= bit if conj != conjugates and dtype.is_complex else 0
        negated |= bit if neg else 0
        bit <<= 1

    batch: list[Dimension] = []
    folded: list[Dimension] = [(columns, column_strides)] if columns > 1 else []
    matrices, as_columns = 1, False
    for size, steps in zip(batch_shape[::-1], steps_along[::-1], strict=True):
        if size == 1:
            continue
        shares_matrix = not steps[0] and all(v.per_column or not step for v, step in zip(views, steps, strict=True))
        as_columns = shares_matrix and columns * size <= MAX_COUNT
        if as_columns:
            _append(folded, size, steps)
            columns *= size
        else:
            _append(batch, size, steps)
            matrices *= size
    batch_sizes, batch_steps = zip(*batch, strict=True) if batch else ((1,), ([0] * len(views),))
    column_sizes, column_steps = zip(*folded, strict=True) if folded else ((1,), (column_strides,))

    words = [*batch_sizes, *column_sizes]
    row_major = dense = 0
    by_tensor = zip(cores, views, zip(*batch_steps, strict=True), zip(*column_steps, strict=True), strict=True)
    for slot, ((rows, row_stride, cols, column_stride), view, own_batch, own_columns) in enumerate(by_tensor):
        words += (*own_batch, row_stride, *(own_columns if view.per_column else (column_stride,) * len(own_columns)))
        if view.per_column or any_layout:
            continue
        if cols > 1 and (rows == 1 or column_stride < row_stride):
            row_major |= 1 << slot
            gapless = column_stride == 1 and (rows == 1 or row_stride == cols)
        else:
            gapless = (rows == 1 or row_stride == 1) and (cols == 1 or column_stride == rows)
        if gapless and (matrices == 1 or own_batch == (rows * cols,)):
            dense |= 1 << slot
    traits = (len(views), len(batch_sizes), len(column_sizes), row_major, dense, conjugated, negated)
    return Addressing(panel, matrices, columns, traits, words, has_first, as_columns)


def traits_for_any_layout(counts: tuple[int, ...]) -> tuple[int, ...]:
    """Those of a kernel with settings, from the first three. They seldom change: it reads the last two at run time."""
    return _padding(*counts)[0]


def strides_for_any_layout(addressing: Addressing) -> Sequence[int]:
    return _padding(*addressing.traits[:3])[1]([*addressing.strides, 1])


@functools.cache
def _padding(tensors: int, batch_dims: int, column_dims: int) -> tuple[tuple[int, ...], Callable[..., Sequence[int]]]:
    """Dimensions of size 1 are added as the fastest, since the size of the slowest may change."""
    places, one = itertools.count(), -1

    def padded(dims: int, filler: int | None = None) -> list[int]:
        given = [next(places) for _ in range(dims)]
        return [given[0] if filler is None else filler] * (_REFERENCE_DIMS - dims) + given

    general = padded(batch_dims, one) + padded(column_dims, one)
    for _ in range(tensors):
        general += [*padded(batch_dims), next(places), *padded(column_dims)]
    traits = (tensors, max(batch_dims, _REFERENCE_DIMS), max(column_dims, _REFERENCE_DIMS), 0, 0, 0, 0)
    return traits, operator.itemgetter(*general)


def _append(dimensions: list[Dimension], size: int, steps: list[int]) -> None:
    """Merges with the dimension before where every tensor allows, since each further one costs a division."""
    if dimensions:
        inner, inner_steps = dimensions[-1]
        if steps == [inner * step for step in inner_steps]:
            dimensions[-1] = (inner * size, inner_steps)
            return
    dimensions.append((size, steps))
