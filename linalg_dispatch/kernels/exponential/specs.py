"""`matrix_exp`, and the internal `matrix_exp_frechet`. Up to four kernels of each serve every order and layout."""

from __future__ import annotations

from typing import NamedTuple

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..host.arguments import MATRIX
from ..host.spec import KernelSpec, OpKernels, source_file
from ..host.teams import ceil_div


class _Patches(NamedTuple):
    """A thread holds about six patches at once, which bounds both their size and the threads of a block."""

    edge: int
    most_threads: int


# By the bytes of an entry, which has twice its dtype's for a derivative.
_PATCHES = {4: _Patches(4, 512), 8: _Patches(4, 256), 16: _Patches(3, 256), 32: _Patches(2, 256)}
_LONE_THREADS = 64  # of a block
_NOTE_BYTES = 16  # as in `Scratch` of grid.cuh


def threads_for(team: int, most: int) -> int:
    """The smallest block that whole teams nearly fill. Its teams wait for each other, so few are best."""
    blocks = range(32 * ceil_div(team, 32), max(128, 32 * ceil_div(team, 32)) + 1, 32)
    return max((threads for threads in blocks if threads <= most), key=lambda t: min(t // team * team / t, 0.8))


def _exponential(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | None:
    is_derivative = p.op == "matrix_exp_frechet"
    entry_bytes = ITEMSIZE[p.dtype] * (1 + is_derivative)
    edge, most_threads = _PATCHES[entry_bytes]
    side = ceil_div(p.n, edge)
    if side**2 > most_threads:
        return None
    if side == 1:
        edge = min(each for each in (1, edge - 1, edge) if each >= p.n)
        threads, shared_bytes = _LONE_THREADS, 0
    else:
        threads = threads_for(side**2, most_threads)
        shared_bytes = threads // side**2 * side**2 * (2 * edge**2 * entry_bytes + _NOTE_BYTES)
    matrices = threads // side**2
    constants = {
        "DERIVATIVE": is_derivative,
        "ALONE": side == 1,
        "EDGE": edge,
        "THREADS": most_threads,
        "MIN_BLOCKS": 1,
    }
    return KernelSpec(
        source_file("exponential/matrix_exp.cu"),
        tuple(constants.items()),
        (MATRIX,) * (2 + is_derivative),
        threads,
        matrices,
        chunk=1,
        shared_bytes=shared_bytes,
        settings=(("SIDE", side), ("MATRICES", matrices)),
    )


_KERNELS = OpKernels(_exponential, variants=("packed",), preference=lambda *_: ("packed",), columns=lambda _: 1)
KERNELS = {"matrix_exp": _KERNELS, "matrix_exp_frechet": _KERNELS}
