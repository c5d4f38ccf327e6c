"""The kernel that the blocked routes of this family add to those for one launch."""

from __future__ import annotations

from ...core.problem import ITEMSIZE
from ..host.arguments import MATRIX
from ..host.spec import KernelSpec, source_file
from ..host.teams import ceil_div

_TILE, _THREADS = 32, 64


def triangle_product(dtype: str) -> KernelSpec:
    constants = (("TILE", _TILE), ("THREADS", _THREADS), ("MIN_BLOCKS", 4))
    source, shared_bytes = source_file("cholesky/triangle_product.cu"), 2 * _TILE * (_TILE + 1) * ITEMSIZE[dtype]
    return KernelSpec(source, constants, (MATRIX, MATRIX), _THREADS, 1, 1, shared_bytes)


def tiles(n: int) -> int:
    """The blocks of `triangle_product` share these out, as other kernels' do columns."""
    return ceil_div(n, _TILE) ** 2
