"""The internal op `cofactors`. One kernel serves every size."""

from __future__ import annotations

from ...core.problem import Gpu, Problem
from ..host.arguments import MATRIX, PIVOTS, SCALAR
from ..host.spec import KernelSpec, OpKernels, source_file
from ..host.teams import power_of_two

_MOST_THREADS, _ENTRIES_A_THREAD = 512, 16
_BYTES_A_WARP = 64  # for `over_block`


def _cofactors(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec:
    threads = min(_MOST_THREADS, max(32, power_of_two(p.n**2 / _ENTRIES_A_THREAD)))
    constants = (("THREADS", _MOST_THREADS), ("MIN_BLOCKS", 1))
    views = (MATRIX, MATRIX, PIVOTS, MATRIX, MATRIX, SCALAR, MATRIX, MATRIX, MATRIX)
    return KernelSpec(
        source_file("cofactors/cofactors.cu"), constants, views, threads, 1, 1, threads // 32 * _BYTES_A_WARP
    )


KERNELS = {"cofactors": OpKernels(_cofactors)}
