"""The internal op `middle_factor`. One kernel serves every size."""

from __future__ import annotations

from ...core.problem import Gpu, Problem
from ..host.arguments import MATRIX, VECTOR
from ..host.spec import KernelSpec, OpKernels, source_file
from ..host.teams import ceil_div, power_of_two

_THREADS, _ENTRIES_A_THREAD = 256, 2


def _middle_factor(p: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec:
    options = dict(p.others)
    threads_a_matrix = min(_THREADS, power_of_two(p.n**2 / _ENTRIES_A_THREAD))
    band = ceil_div(threads_a_matrix * _ENTRIES_A_THREAD, p.n)
    settings = {
        "IS_HERMITIAN": options["sides"] == "hermitian",
        "HAS_LEFT": options["sides"] != "right",
        "HAS_RIGHT": options["sides"] in ("right", "both"),
        "HAS_WEIGHTS": options["has_weights"],
        "BAND": band,
    }
    return KernelSpec(
        source_file("middle/middle_factor.cu"),
        constants=(("THREADS", _THREADS), ("MIN_BLOCKS", 4)),
        views=(MATRIX, MATRIX, *(VECTOR,) * 4, MATRIX),
        threads=_THREADS,
        matrices=_THREADS // threads_a_matrix,
        chunk=band,
        shared_bytes=0,
        settings=tuple(settings.items()),
        stacked=True,
    )


KERNELS = {"middle_factor": OpKernels(_middle_factor, columns=lambda p: p.n)}  # blocks share out a matrix's rows
