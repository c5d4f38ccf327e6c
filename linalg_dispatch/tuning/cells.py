"""The ranges that a fit divides each size into. A fitted rule begins and ends at their edges."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from ..tables.schema import UNBOUNDED, Range


class Cell(NamedTuple):
    span: Range
    typical: float  # the size at which it is judged


Cells = tuple[Cell, ...]


def _cells(highs: Iterable[int], typical: Iterable[float]) -> Cells:
    pairs = zip(itertools.pairwise((0, *highs)), typical, strict=True)
    return tuple(Cell(Range(a + 1, b), at) for (a, b), at in pairs)


# Small kernels cost about as much as at the next round size, so those cells are judged there. Every power of two is
# an edge, because our panels and tiles halve just above one.
_SMALL = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 160, 208, 256)
_LARGE = (352, 512, 704, 1024, 1408, 2048, 2816, 4096, 5632, *(2**k for k in range(13, 21)))
SIZES = _cells((*_SMALL, *_LARGE), (*_SMALL, *(math.sqrt(a * b) for a, b in itertools.pairwise((256, *_LARGE)))))

# The vendors gain on us as columns are added, so a cell is judged at its most.
_COLUMNS = (*(2**k for k in range(13)), 2**14, 2**17)
COLUMNS = _cells(_COLUMNS, _COLUMNS)
COLUMNS_OF_RECTANGLES = _cells((1, 4, 16, 1024), (1, 4, 16, 256))  # fewer, since the fit has rows to go through too
COLUMNS_OF_PRODUCTS = _cells((1, 4, 8, 16, 32, 64, 1024), (1, 4, 8, 16, 32, 64, 512))

BATCHES = _cells((*(2**k for k in range(20)), UNBOUNDED), (1, 2, 4, *(0.8 * 2**k for k in range(3, 21))))
ANY = (Cell(Range(), 1),)  # for a size that an op does not have


def up_to(cells: Cells, size: int) -> Cells:
    return tuple(cell for cell in cells if cell.span.low <= size)


def place_of(cells: Cells, size: float) -> int:
    """The number of cells, for a size beyond them all."""
    return next((at for at, cell in enumerate(cells) if size <= cell.span.high), len(cells))
