"""The CUDA driver: its library, its errors, and the state that it keeps for each thread."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import sys
from collections.abc import Iterator
from typing import Any

_RELAXED_CAPTURE = 2  # CU_STREAM_CAPTURE_MODE_RELAXED


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def check(status: int, doing: str) -> None:
    if status:
        text = ctypes.c_char_p()
        library().cuGetErrorString(status, ctypes.byref(text))
        raise RuntimeError(f"CUDA error: {(text.value or b'unknown').decode()} ({status}), while {doing}")


def result(returned: tuple[Any, ...]) -> Any:
    """The value from a call through cuda.bindings, which returns a status first."""
    check(int(returned[0]), "calling the driver")
    return returned[-1]


def make_context_current(index: int) -> None:
    from cuda.bindings import driver

    result(driver.cuCtxSetCurrent(_primary_context(index)))


@contextlib.contextmanager
def relaxed_capture() -> Iterator[None]:
    """For set-up that may wait for the device, such as loading a kernel or creating a handle.

    A first call may come during graph capture, which that would otherwise invalidate.
    """
    exchange, mode = library().cuThreadExchangeStreamCaptureMode, ctypes.c_int(_RELAXED_CAPTURE)
    check(exchange(ctypes.byref(mode)), "relaxing graph capture")
    try:
        yield
    finally:
        exchange(ctypes.byref(mode))


@functools.cache
def _primary_context(index: int) -> Any:
    """The context that torch uses too."""
    from cuda.bindings import driver

    return result(driver.cuDevicePrimaryCtxRetain(result(driver.cuDeviceGet(index))))
