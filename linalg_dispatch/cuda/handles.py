"""cuBLAS and cuSOLVER handles for each thread and device, and the side streams of looped cuSOLVER.

Everything here expects the device to be the current one.
"""

from __future__ import annotations

import contextlib
import ctypes
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from ..core import torch_private
from . import libraries
from .driver import primary_context, relaxed_capture

_NON_BLOCKING = 1  # cudaStreamNonBlocking
_NO_TIMING = 2  # cudaEventDisableTiming
_DEFAULT_MATH = 0  # CUBLAS_DEFAULT_MATH: no TF32


class _Lane(NamedTuple):
    solver: int
    stream: int  # 0 in the first lane, which runs on torch's current stream
    event: int


class _Owned:
    """What one thread holds on one device."""

    def __init__(self, device: torch.device) -> None:
        with primary_context(device.index), relaxed_capture():
            torch.cuda.current_blas_handle()
        # Destroying a handle waits for the device, so those of a finished thread pass to the next one.
        spare = _spare_lanes[device]
        try:
            self.lanes = spare.pop()
        except IndexError:
            self.lanes = []
        weakref.finalize(self, spare.append, self.lanes)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.devices: dict[torch.device, _Owned] = {}


_spare_lanes: dict[torch.device, list[list[_Lane]]] = defaultdict(list)
_thread = _PerThread()


def current_stream(device: torch.device) -> int:
    return torch_private.raw_stream_getter()(device.index)


def blas(device: torch.device) -> int:
    """torch's handle, with its stream and any workspace, but never TF32. torch resets the math mode at its next use."""
    _owned(device)
    handle = torch.cuda.current_blas_handle()
    libraries.routine("cublasSetMathMode")(handle, _DEFAULT_MATH)
    return handle


@contextlib.contextmanager
def solvers(device: torch.device, count: int) -> Iterator[list[int]]:
    """`count` cuSOLVER handles: the first on torch's current stream, each other on a stream of its own.

    The side streams start after all that the current stream holds, and it waits for them on exit. So memory that is
    allocated before entry and kept until after exit is safe on all of them, and torch's allocator need not know.
    """
    lanes = _owned(device).lanes
    while len(lanes) < count:
        lanes.append(_new_lane(device, on_side_stream=bool(lanes)))
    first, *sides = lanes[:count]
    stream = current_stream(device)
    record, wait = libraries.routine("cudaEventRecord"), libraries.routine("cudaStreamWaitEvent")
    libraries.routine("cusolverDnSetStream")(first.solver, stream)
    if sides:
        record(first.event, stream)
    for lane in sides:
        wait(lane.stream, first.event, 0)
    try:
        yield [lane.solver for lane in lanes[:count]]
    finally:
        for lane in sides:
            record(lane.event, lane.stream)
            wait(stream, lane.event, 0)


def _owned(device: torch.device) -> _Owned:
    if device not in _thread.devices:
        _thread.devices[device] = _Owned(device)
    return _thread.devices[device]


def _new_lane(device: torch.device, on_side_stream: bool) -> _Lane:
    with primary_context(device.index), relaxed_capture():
        solver = create("cusolverDnCreate")
        stream = create("cudaStreamCreateWithFlags", _NON_BLOCKING) if on_side_stream else 0
        if on_side_stream:
            libraries.routine("cusolverDnSetStream")(solver, stream)
        return _Lane(solver, stream, create("cudaEventCreateWithFlags", _NO_TIMING))


def create(name: str, *args: Any) -> int:
    """The handle that a routine returns through its first argument."""
    created = ctypes.c_void_p()
    libraries.routine(name)(ctypes.byref(created), *args)
    return created.value or 0
