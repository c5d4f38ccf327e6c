"""Typed ctypes access to the very cuBLAS, cuSOLVER and CUDA runtime that torch uses.

A symbol looked up in a library is also sought in those it links to. Going through torch's own therefore finds the
copies that torch's handles belong to, however many CUDA versions are installed.
"""

from __future__ import annotations

import ctypes
import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ..errors import BackendUnavailable
from . import devices

# cublasOperation_t
NO_TRANSPOSE, TRANSPOSE, ADJOINT = 0, 1, 2

LETTERS = {torch.float32: "S", torch.float64: "D", torch.complex64: "C", torch.complex128: "Z"}

# One character an argument: p for a pointer or handle, i for an int or enum, l for a long long.
# A ? stands for the dtype's letter.
SIGNATURES = {
    "cudaStreamCreateWithFlags": "pi",
    "cudaStreamWaitEvent": "ppi",
    "cudaEventCreateWithFlags": "pi",
    "cudaEventRecord": "pp",
    "cublasSetMathMode": "pi",
    "cublas?getrfBatched": "pipippi",
    "cublas?getrsBatched": "piiipippipi",
    "cublas?getriBatched": "pipippipi",
    "cublas?matinvBatched": "pipipipi",
    "cublas?gemmStridedBatched": "piiiiippilpilppili",
    "cublas?trsm_v2": "piiiiiippipi",
    "cublas?trsmBatched": "piiiiiippipii",
    "cublas?geqrfBatched": "piipippi",
    "cublas?gelsBatched": "piiiipipippi",
    "cusolverDnCreate": "p",
    "cusolverDnSetStream": "pp",
    "cusolverDn?getrf_bufferSize": "piipip",
    "cusolverDn?getrf": "piipippp",
    "cusolverDn?getrs": "piiipippip",
    "cusolverDn?potrf_bufferSize": "piipip",
    "cusolverDn?potrf": "piipipip",
    "cusolverDn?potrs": "piiipipip",
    "cusolverDn?potrfBatched": "piipipi",
    "cusolverDn?geqrf_bufferSize": "piipip",
    "cusolverDn?geqrf": "piipippip",
    "cusolverDn?orgqr_bufferSize": "piiipipp",
    "cusolverDn?orgqr": "piiipippip",
    "cusolverDn?ormqr_bufferSize": "piiiiipippip",
    "cusolverDn?ormqr": "piiiiipippipip",
    "cusolverDn?syevd_bufferSize": "piiipipp",
    "cusolverDn?syevd": "piiipippip",
    "cusolverDn?gesvd_bufferSize": "piip",
    "cusolverDn?gesvd": "piiiipippipipipp",
    "cusolverDnCreateParams": "p",
    "cusolverDnDestroyParams": "p",
    "cusolverDnXsyevBatched_bufferSize": "ppiiliplipippl",
    "cusolverDnXsyevBatched": "ppiiliplipiplplpl",
    "cusolverDnCreateGesvdjInfo": "p",
    "cusolverDnDestroyGesvdjInfo": "p",
    "cusolverDn?gesvdjBatched_bufferSize": "piiipippipippi",
    "cusolverDn?gesvdjBatched": "piiipippipipippi",
}

_C_TYPES: dict[str, Any] = {"p": ctypes.c_void_p, "i": ctypes.c_int, "l": ctypes.c_longlong}
_loading = threading.Lock()


@functools.cache
def torch_library() -> ctypes.CDLL:
    """torch's CUDA linear algebra library, which torch itself loads only at its first linalg call."""
    if reason := devices.unsupported_system():
        raise BackendUnavailable(reason)
    if torch.version.cuda is None:
        raise BackendUnavailable("this build of torch has no CUDA")
    folder = Path(torch.__file__).parent / "lib"
    path = folder / "libtorch_cuda_linalg.so"
    with _loading:
        try:
            return ctypes.CDLL(str(path if path.exists() else folder / "libtorch_cuda.so"))
        except OSError as error:
            raise BackendUnavailable(f"torch's CUDA libraries did not load: {error}") from error


@functools.cache
def missing() -> str | None:
    """Why the routines above cannot all be called, or None."""
    try:
        for name in SIGNATURES:
            for dtype in LETTERS:
                routine(name, dtype)
    except BackendUnavailable as error:
        return str(error)
    return None


def spelled(name: str, dtype: torch.dtype) -> str:
    """LAPACK's name for the dtype: a complex matrix is unitary or Hermitian, not orthogonal or symmetric."""
    if dtype.is_complex:
        name = name.replace("?or", "?un").replace("?sy", "?he")
    return name.replace("?", LETTERS[dtype])


def bind(library: ctypes.CDLL, symbol: str, signature: str, returns_status: bool = True) -> Callable[..., Any]:
    """The C function, which raises unless its status is zero."""
    try:
        function = library[symbol]
    except AttributeError as error:
        raise BackendUnavailable(f"{Path(library._name).name} does not provide {symbol}") from error

    def check(status: Any, *_: Any) -> Any:
        if status:
            raise RuntimeError(f"{symbol} failed with status {status}")

    function.argtypes = [_C_TYPES[code] for code in signature]
    function.restype = ctypes.c_int if returns_status else None
    function.errcheck = check
    return function


@functools.cache
def routine(name: str, dtype: torch.dtype = torch.float32) -> Callable[..., Any]:
    """An entry of SIGNATURES. Call it as `libraries.routine`: the tests put a stand-in here."""
    return bind(torch_library(), spelled(name, dtype), SIGNATURES[name])
