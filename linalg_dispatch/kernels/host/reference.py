"""The specs of reference kernels, which stand in for tuned ones that are not compiled yet. See reference.cuh."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...core.problem import Gpu
from .spec import Constants, KernelSpec
from .teams import ceil_div, power_of_two

TEAM = ("TEAM_ROWS", "TEAM_COLUMNS")
_MOST_THREADS = 512
_ENTRIES_A_THREAD = 16
_STACKED_THREADS, _ENTRIES_A_STACKED_THREAD = 128, 12  # where a block takes several matrices
_CHUNK_BYTES = 2**15  # with more, few blocks fit on a multiprocessor

_Spec = TypeVar("_Spec", KernelSpec, "KernelSpec | None")


class Room(NamedTuple):
    """What a block takes from its `Arena`."""

    entries: int  # of the matrix that it works on, to size the block by
    fixed_bytes: int = 0
    columns: int = 0  # right-hand sides, of which it holds as many at once as fit
    column_bytes: int = 0


def matrix_bytes(rows: int, columns: int, itemsize: int) -> int:
    return (rows | 1) * columns * itemsize


def with_reference(
    spec: _Spec,
    settings: Iterable[str],
    room: Room,
    gpu: Gpu,
    compiled: Iterable[str] = (),
    name: str = "",
    further: Constants | None = None,
) -> _Spec:
    """The spec, with `NAME_reference.cu` from its folder to stand in for it.

    That reads the constants named in `settings`, and any `further` ones, at run time. It is compiled for those named in
    `compiled`, which must not depend on a size.
    """
    if spec is None:
        return None
    tuned: Constants = dict(spec.constants)
    spare = min(_CHUNK_BYTES, gpu.shared_memory - room.fixed_bytes)
    chunk = max(1, min(room.columns, spare // room.column_bytes)) if room.columns else 0
    own_bytes = room.fixed_bytes + chunk * room.column_bytes
    threads, matrices = min(_MOST_THREADS, max(32, power_of_two(room.entries / _ENTRIES_A_THREAD))), 1
    if room.entries <= 32 * _ENTRIES_A_STACKED_THREAD:
        # Sums down a column need as many lanes as in the tuned kernel.
        threads = max(power_of_two(room.entries / _ENTRIES_A_STACKED_THREAD), tuned.get("TEAM_ROWS", 1))
        own_bytes = (ceil_div(own_bytes, 16) | 1) * 16  # an odd multiple spreads the matrices over the banks
        matrices = max(32 // threads, min(_STACKED_THREADS // threads, power_of_two(_CHUNK_BYTES / own_bytes) // 2))
    constants = (*[(key, tuned[key]) for key in compiled], ("THREADS", _MOST_THREADS), ("MIN_BLOCKS", 2))
    values = (
        *[(key, tuned[key]) for key in settings],
        *(further or {}).items(),
        ("CHUNK", chunk),
        ("OWN_BYTES", own_bytes),
    )
    source, shared_bytes = _reference_source(spec.source, name), matrices * own_bytes
    reference = KernelSpec(
        source, constants, spec.views, threads * matrices, matrices, chunk or 1, shared_bytes, 0, None, values, (), True
    )
    return KernelSpec(*spec[:8], reference, *spec[9:])


@functools.cache
def _reference_source(tuned: Path, name: str) -> Path:
    return tuned.with_name(f"{name or tuned.stem}_reference.cu")
