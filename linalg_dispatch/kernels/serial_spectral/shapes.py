"""The launch shapes of the variant "serial". Its ops are entered in spectral/specs.py."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Problem
from ..host.arguments import View
from ..host.spec import Constants, KernelSpec, source_file
from ..spectral.crews import real_bytes

# Beyond these, too few matrices fit in shared memory to keep a multiprocessor busy.
CAPACITIES = (8, 12, 16)
# Beyond these, one thread's iteration takes longer than a crew's divide and conquer.
CAPACITIES_FOR_VALUES = (8, 16, 32)

_PITCH = 33
_LONGEST_LINE_BYTES = 192  # a reflection has three lines in registers
_MOST_MATRIX_BYTES = 32 * 256  # in the registers of a warp


def in_a_lane(name: str, p: Problem, vectors: bool, views: tuple[View, ...], settings: Constants) -> KernelSpec | str:
    itemsize = ITEMSIZE[p.dtype]
    if vectors:
        capacities = [side for side in CAPACITIES if side * itemsize <= _LONGEST_LINE_BYTES]
    else:
        capacities = [side for side in CAPACITIES_FOR_VALUES if side**2 * itemsize <= _MOST_MATRIX_BYTES]
    side = next((side for side in capacities if side >= max(p.rows, p.n)), 0)
    if not side:
        return f"it has no serial kernel for {p.op} of a {p.rows} x {p.n} {p.dtype} matrix"
    if vectors:
        constants, shared_bytes = _in_sheets(p, side, sheets=2 if name == "svd" else 1)
    else:
        constants, shared_bytes = _in_registers(p, side, singular=name == "svd")
        name, settings = "values", {"UPPER": settings.get("UPPER", False)}
    constants |= {"N": side, "THREADS": 32, "MIN_BLOCKS": 1}
    source, matrices = source_file(f"serial_spectral/{name}_serial.cu"), constants["MATRICES"]
    return KernelSpec(
        source, tuple(constants.items()), views, 32, matrices, 1, shared_bytes, settings=tuple(settings.items())
    )


def _in_sheets(p: Problem, side: int, sheets: int) -> tuple[Constants, int]:
    return {"MATRICES": 32}, sheets * side**2 * _PITCH * ITEMSIZE[p.dtype] + _band_bytes(p, side, 32)


def _in_registers(p: Problem, side: int, singular: bool) -> tuple[Constants, int]:
    """A lane holds 256 bytes of the matrix. At the largest side a batch gives few warps, so each takes half as many
    matrices, and in float32 twice the registers."""
    itemsize, is_largest = ITEMSIZE[p.dtype], side == CAPACITIES_FOR_VALUES[-1]
    team = side**2 * itemsize // (512 if is_largest and itemsize == 4 else 256)
    matrices = 16 if is_largest else 32
    staged = (side * (side + 1) // team | 1) * 32 * itemsize
    return {"SINGULAR": singular, "TEAM": team, "MATRICES": matrices}, staged + _band_bytes(p, side, matrices)


def _band_bytes(p: Problem, side: int, matrices: int) -> int:
    return 2 * side * matrices * real_bytes(p)
