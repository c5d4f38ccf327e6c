"""The ops that this family serves. Sizes and layouts are settings, so three kernels serve an op and dtype."""

from __future__ import annotations

from ...core.problem import ITEMSIZE, Gpu, Problem
from ..host.arguments import MATRIX, SCALAR, VECTOR
from ..host.spec import KernelSpec, OpKernels, source_file
from ..host.teams import ceil_div

_WARP, _MOST_WORKERS = 32, 256
_LARGEST_IN_A_THREAD = 4


def matrix_bytes(p: Problem, vectors: bool) -> int:
    """As `Form` takes them. An odd number of elements puts the same entry of neighbouring matrices in other banks."""
    reals = ceil_div(3 * p.n, 2 if p.is_complex else 1)
    return (((1 + vectors) * (p.n | 1) * p.n + reals) | 1) * ITEMSIZE[p.dtype]


def _eig(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    """The variant "packed" gives a matrix one thread, and "spread" one for each column."""
    vectors, is_solo = p.op == "eig", variant == "packed"
    if is_solo and p.n > _LARGEST_IN_A_THREAD:
        return f"it has no packed kernel for {p.op} of a {p.n} x {p.n} matrix"
    if p.n > _MOST_WORKERS:
        return f"its kernel takes an order of up to {_MOST_WORKERS}"
    # Up to a warp's width a block is one warp, which then waits for no other's matrices.
    matrices, is_wide = _WARP if is_solo else max(1, _WARP // p.n), p.n > _WARP
    constants = {
        "VECTORS": vectors,
        "SOLO": _LARGEST_IN_A_THREAD * is_solo,
        "THREADS": _MOST_WORKERS if is_wide else _WARP,
        "MIN_BLOCKS": 2 if is_wide else 16,  # 128 registers
    }
    return KernelSpec(
        source_file("schur/eig.cu"),
        tuple(constants.items()),
        (MATRIX, VECTOR, *[MATRIX] * vectors, SCALAR),
        threads=_WARP * ceil_div(p.n, _WARP),
        matrices=matrices,
        chunk=1,
        shared_bytes=matrices * matrix_bytes(p, vectors) + is_wide * _MOST_WORKERS // 8,
        settings=(("MATRICES", matrices), ("MATRIX_BYTES", matrix_bytes(p, vectors))),
    )


KERNELS = dict.fromkeys(("eig", "eigvals"), OpKernels(_eig, preference=lambda *_: ("packed", "spread")))
