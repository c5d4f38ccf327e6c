"""The launch shape of the variant "serial". Its ops are entered in spectral/specs.py."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Problem
from ..host.arguments import View
from ..host.spec import Constants, KernelSpec, source_file
from ..spectral.crews import real_bytes

CAPACITIES = (8, 12, 16)  # beyond them, too few matrices fit in shared memory to keep a multiprocessor busy

_PITCH = 33
_LONGEST_LINE_BYTES = 192  # a reflection has three lines in registers


def in_a_lane(name: str, p: Problem, vectors: bool, views: tuple[View, ...], settings: Constants) -> KernelSpec | str:
    itemsize = ITEMSIZE[p.dtype]
    capacities = [each for each in CAPACITIES if max(p.rows, p.n) <= each <= _LONGEST_LINE_BYTES // itemsize]
    if not capacities:
        return f"it has no serial kernel for {p.op} of a {p.rows} x {p.n} {p.dtype} matrix"
    side, sheets = capacities[0], 2 if vectors and name == "svd" else 1
    taus = sheets * side * _PITCH if vectors else 1
    shared_bytes = (sheets * side * itemsize + 2 * real_bytes(p)) * side * _PITCH + taus * itemsize
    constants = (("VECTORS", vectors), ("N", side), ("THREADS", 32), ("MIN_BLOCKS", 1))
    source = source_file(f"serial_spectral/{name}_serial.cu")
    return KernelSpec(source, constants, views, 32, 32, 1, shared_bytes, settings=tuple(settings.items()))
