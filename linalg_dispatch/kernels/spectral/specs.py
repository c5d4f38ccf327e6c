"""The ops that this family serves. Sizes, layouts, options and the team are settings, and compile nothing."""

from __future__ import annotations

import struct

from ...core.problem import Gpu, Problem
from ...core.request import DTYPES
from ...core.tolerances import with_defaults
from ..host.arguments import MATRIX, SCALAR, VECTOR, View
from ..host.spec import Constants, KernelSpec, OpKernels
from ..serial_spectral.shapes import in_a_lane
from . import crews, function_specs
from .crews import LONGEST_SIDE, MOST_WORKERS

_VARIANTS = ("packed", "spread", "serial")


def _spec(
    name: str, p: Problem, outputs: tuple[View, ...], slabs: list[tuple[int, int]], settings: Constants, variant: str
) -> KernelSpec | str:
    """The variants "packed" and "serial" iterate on a matrix in one thread, and "spread" in a team."""
    vectors, views = MATRIX in outputs, (MATRIX, *outputs, SCALAR)
    if variant == "packed":
        return crews.in_a_thread(name, p, vectors, views, settings)
    if variant == "serial":
        return in_a_lane(name, p, vectors, views, settings)
    if min(p.rows, p.n) > MOST_WORKERS:
        return f"its kernel takes a shorter side of up to {MOST_WORKERS}"
    constants = {"VECTORS": vectors, "MIN_BLOCKS": 2 if vectors else 3}  # 128 registers, or 80
    return crews.in_a_crew(name, constants, views, settings, crews.crew_size(p), crews.decomposition_bytes(p, slabs))


def _preference(p: Problem, columns: int, crowded: bool) -> tuple[str, ...]:
    """The variant "serial" wins only from thousands of matrices on, so it is left to the tables."""
    return "packed", "spread"


def _eigh(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    vectors, settings = p.op == "eigh", {"UPPER": p.option("UPLO") == "U"}
    outputs = (VECTOR, MATRIX) if vectors else (VECTOR,)
    return _spec("eigh", p, outputs, [(p.n, p.n + 2)], settings, variant)


def _by_singular_values(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    n, m = sorted((p.rows, p.n))
    if m > LONGEST_SIDE:
        return f"its kernel takes a side of up to {LONGEST_SIDE}"
    vectors, full = p.op != "svdvals", p.op == "svd" and p.option("full_matrices")
    slabs = [(m, m if full else n), (n, n if vectors else 1)]
    if p.op == "pinv":
        tolerances = with_defaults(p.option("atol"), p.option("rtol"), DTYPES[p.dtype], m)
        words = struct.unpack("<4i", struct.pack("<2d", *tolerances))
        settings = dict(zip(("ATOL_LOW", "ATOL_HIGH", "RTOL_LOW", "RTOL_HIGH"), words, strict=True))
        settings["HERMITIAN"] = bool(p.option("hermitian"))
        return _spec("pinv", p, (MATRIX,), slabs, settings, variant)
    outputs = (MATRIX, VECTOR, MATRIX) if vectors else (VECTOR,)
    return _spec("svd", p, outputs, slabs, {"FULL": full}, variant)


KERNELS = {
    **dict.fromkeys(("eigh", "eigvalsh"), OpKernels(_eigh, _VARIANTS, _preference)),
    **dict.fromkeys(("svd", "svdvals"), OpKernels(_by_singular_values, _VARIANTS, _preference)),
    "pinv": OpKernels(_by_singular_values, preference=_preference),
    **function_specs.KERNELS,
}
