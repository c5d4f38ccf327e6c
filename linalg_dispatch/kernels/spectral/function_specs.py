"""The kernels of the Hermitian functions, their derivative and the polar decomposition."""

from __future__ import annotations

import struct

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..host.arguments import MATRIX
from ..host.spec import Constants, KernelSpec, OpKernels
from ..host.teams import ceil_div
from . import crews
from .crews import LONGEST_SIDE, MOST_WORKERS, column_bytes

_KINDS = ("matrix_sqrth", "matrix_logh", "matrix_powerh", "polar")  # as `Function::Kind`
_PATCH_COLUMNS = 4
_TOO_LARGE = f"its kernel takes up to {LONGEST_SIDE} rows and {MOST_WORKERS} columns"


def _is_tiny(p: Problem) -> bool:
    return p.rows <= crews.THREAD_CAPACITIES["polar" if p.op == "polar" else "hermitian_function"][-1]


def _iterating_team(p: Problem) -> int:
    """A worker for each patch of a product, and at least those that a decomposition needs."""
    patches = ceil_div(p.rows * ITEMSIZE[p.dtype], crews.PACKET_BYTES) * ceil_div(p.n, _PATCH_COLUMNS)
    return max(crews.crew_size(p), min(patches, MOST_WORKERS))


def _iterating_bytes(p: Problem) -> int:
    """As `packets` of `NewtonSchulz`."""
    in_slabs = (3 * column_bytes(p.rows, ITEMSIZE[p.dtype]) + column_bytes(p.n, ITEMSIZE[p.dtype])) * p.n
    return crews.in_odd_packets(in_slabs + p.n * crews.real_bytes(p))


def _spec(
    name: str, p: Problem, results: int, slabs: list[tuple[int, int]], settings: Constants, variant: str
) -> KernelSpec | str:
    """The variant "packed" gives a tiny matrix one thread. For a larger one it tries Newton and Schulz's iteration."""
    views, iterates = (MATRIX,) * (1 + results), variant == "packed"
    if iterates and (_is_tiny(p) or p.op not in ("matrix_sqrth", "polar")):
        return crews.in_a_thread(name, p, True, views, settings)
    if p.n > MOST_WORKERS or p.rows > LONGEST_SIDE:
        return _TOO_LARGE
    team = _iterating_team(p) if iterates else crews.crew_size(p)
    matrix_bytes = max(crews.decomposition_bytes(p, slabs), _iterating_bytes(p) * iterates)
    return crews.in_a_crew(name, {"ITERATES": iterates, "MIN_BLOCKS": 2}, views, settings, team, matrix_bytes)


def _function_settings(op: str, exponent: float) -> Constants:
    low, high = struct.unpack("<2i", struct.pack("<d", exponent))
    return {"KIND": _KINDS.index(op), "EXPONENT_LOW": low, "EXPONENT_HIGH": high}


def _hermitian_function(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    settings = _function_settings(p.op, p.option("p") if p.op == "matrix_powerh" else 0)
    return _spec("hermitian_function", p, 1, [(p.n, p.n + 2)], settings, variant)


def _polar(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    settings = {"UNUSED": 0}  # a kernel for any layout is known by having settings
    return _spec("polar", p, 2, [(p.rows, p.n), (p.n, p.n)], settings, variant)


def _derivative(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    if p.n > MOST_WORKERS:
        return _TOO_LARGE
    own_bytes = 2 * p.n * (column_bytes(p.n, ITEMSIZE[p.dtype]) + crews.real_bytes(p))
    matrix_bytes = crews.in_odd_packets(crews.decomposition_bytes(p, [(p.n, p.n + 2)]) + own_bytes)
    settings = _function_settings(p.option("function"), p.option("p"))
    return crews.in_a_crew("hermitian_derivative", {"MIN_BLOCKS": 2}, (MATRIX,) * 3, settings, p.n, matrix_bytes)


def _iterating_in_float32(p: Problem, columns: int, crowded: bool) -> tuple[str, ...]:
    """The iteration takes more arithmetic than a decomposition, which costs several times as much in other dtypes."""
    return ("packed", "spread") if _is_tiny(p) or p.dtype == "float32" else ("spread",)


KERNELS = {
    **dict.fromkeys(_KINDS[:-1], OpKernels(_hermitian_function, preference=_iterating_in_float32)),
    "polar": OpKernels(_polar, preference=_iterating_in_float32),
    "hermitian_derivative": OpKernels(_derivative, ("spread",), lambda *_: ("spread",), columns=lambda _: 1),
}
