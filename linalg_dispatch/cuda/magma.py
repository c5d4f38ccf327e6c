"""MAGMA's batched LU solve, from the copy inside torch or from a libmagma on the system."""

from __future__ import annotations

import ctypes
import ctypes.util
import functools
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ..errors import BackendUnavailable
from . import handles, libraries

NO_TRANSPOSE, TRANSPOSE, ADJOINT = 111, 112, 113

_PROBE = "magma_sgetrs_batched"
_starting = threading.Lock()

# By cuBLAS handle and stream. torch lends a handle to one thread at a time, and so a queue has one user too.
_queues: dict[tuple[int, int], int] = {}


@functools.cache
def library() -> ctypes.CDLL:
    inside_torch = libraries.torch_library()
    if hasattr(inside_torch, _PROBE):
        return inside_torch
    in_conda = Path(sys.prefix, "lib", "libmagma.so")
    path = str(in_conda) if in_conda.exists() else ctypes.util.find_library("magma")
    if path is None:
        raise BackendUnavailable(f"this torch does not export {_PROBE}, and no libmagma was found")
    try:
        found = ctypes.CDLL(path)
        theirs, ours = (ctypes.cast(each.cublasCreate_v2, ctypes.c_void_p).value for each in (found, inside_torch))
    except (OSError, AttributeError) as error:
        raise BackendUnavailable(f"{path} did not load: {error}") from error
    if theirs != ours:  # it is to be given torch's handle
        raise BackendUnavailable(f"{path} is built for another cuBLAS than torch's")
    return found


@functools.cache
def getrs_batched(dtype: torch.dtype) -> Callable[..., Any]:
    """(operation, n, nrhs, LU pointers, lda, pivot pointers, B pointers, ldb, batch, queue).

    The raw routine: its answer is wrong for every operation but NO_TRANSPOSE.
    """
    return libraries.bind(library(), f"magma_{libraries.LETTERS[dtype].lower()}getrs_batched", "iiipippiip")


def queue(device: torch.device) -> int:
    """This thread's queue on torch's current stream."""
    blas, stream = handles.blas(device), handles.current_stream(device)
    if (blas, stream) not in _queues:
        with _starting:
            _initialise()
        created = ctypes.c_void_p()
        create = libraries.bind(library(), "magma_queue_create_from_cuda_internal", "ippppppi", returns_status=False)
        create(device.index, stream, blas, None, ctypes.byref(created), b"queue", b"magma.py", 0)
        _queues[blas, stream] = created.value or 0
    return _queues[blas, stream]


@functools.cache
def _initialise() -> None:
    libraries.bind(library(), "magma_init", "")()
