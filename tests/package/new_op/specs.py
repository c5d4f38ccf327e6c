"""The op `shifted`. One kernel serves every size, layout and shift."""

from __future__ import annotations

import struct

from ...core.problem import Gpu, Problem
from ..host.arguments import MATRIX
from ..host.spec import KernelSpec, OpKernels, source_file

_THREADS = 32


def _shifted(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec:
    settings = zip(("SHIFT_LOW", "SHIFT_HIGH"), struct.unpack("<2i", struct.pack("<d", p.option("s"))), strict=True)
    constants = (("THREADS", _THREADS), ("MIN_BLOCKS", 1))
    return KernelSpec(
        source_file("shifted/shifted.cu"), constants, (MATRIX, MATRIX), _THREADS, 1, 1, 0, settings=tuple(settings)
    )


KERNELS = {"shifted": OpKernels(_shifted)}
