"""CUDA graphs for `replay`, each with a stream to be captured on and a pool of memory to itself.

torch keeps a cuBLAS work space for each stream, so graphs that shared one could not run at the same time. In 2.11
that is up to 32 MiB, which outlasts the graph, so later graphs reuse the streams.

torch's own graph class puts the default generator in a state in which no other thread can draw from it, for as long as
the capture lasts. So it serves only the graphs that draw random numbers, which need it.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import torch

from ..core import torch_private, torch_recording
from . import driver

_Result = TypeVar("_Result")
_NON_BLOCKING, _RELAXED = 1, 2

_spare_streams: dict[int, list[int]] = collections.defaultdict(list)  # with their work spaces


class Graph(Generic[_Result]):
    """Call it as `graphs.Graph`: the tests put a stand-in here. The device must be the current one."""

    def __init__(
        self, work: Callable[[], _Result], device: torch.device, generators: Sequence[torch.Generator]
    ) -> None:
        """Captures what `work` launches. It runs nothing, and raises if `work` waits for the device."""
        self._index, self._current_stream = device.index, torch_private.raw_stream_getter()
        self._torchs: torch.cuda.CUDAGraph | None = None
        driver.ensure_context(device.index)
        spare = _spare_streams[device.index]
        stream = spare.pop() if spare else _new_stream(device.index)
        weakref.finalize(self, spare.append, stream)
        reserved = torch.cuda.memory_reserved(device)
        with torch.cuda.stream(torch.cuda.ExternalStream(stream, device)):
            if generators or not torch_recording.has_pools:
                self.result = self._capture_by_torch(work, generators)
            else:
                self.result = self._capture(work, ctypes.c_void_p(stream))
        self.bytes = max(0, torch.cuda.memory_reserved(device) - reserved)

    def launch(self) -> _Result:
        """On the current stream. It returns what `work` did, whose tensors will have new values."""
        if self._torchs is not None:
            self._torchs.replay()
        else:
            stream = ctypes.c_void_p(self._current_stream(self._index))
            if driver.library().cuGraphLaunch(self._executable, stream):
                driver.ensure_context(self._index)
                driver.call("cuGraphLaunch", self._executable, stream)
        return self.result

    def _capture(self, work: Callable[[], _Result], stream: ctypes.c_void_p) -> _Result:
        pool, graph = torch.cuda.graph_pool_handle(), ctypes.c_void_p()
        torch_recording.begin_pool(self._index, pool)
        weakref.finalize(self, torch_recording.release_pool, self._index, pool).atexit = False
        try:
            driver.call("cuStreamBeginCapture_v2", stream, _RELAXED)
            try:
                result = work()
            finally:
                status = driver.library().cuStreamEndCapture(stream, ctypes.byref(graph))
        finally:
            torch_recording.end_pool(self._index, pool)
        driver.check(status, "ending a capture")
        try:
            self.launches = _count_nodes(graph)
            self._executable = driver.handle_from("cuGraphInstantiateWithFlags", graph, ctypes.c_ulonglong(0))
        finally:
            driver.library().cuGraphDestroy(graph)
        weakref.finalize(self, _destroy, self._executable).atexit = False
        return result

    def _capture_by_torch(self, work: Callable[[], _Result], generators: Sequence[torch.Generator]) -> _Result:
        """A capture that fails leaves torch's generators unusable, so one that cannot fail has to follow it."""
        graph = self._torchs = torch.cuda.CUDAGraph(keep_graph=True)
        pool = torch.cuda.graph_pool_handle()
        try:
            result = _within(graph, pool, generators, work)
        except BaseException:
            if torch_recording.has_pools:
                with contextlib.suppress(RuntimeError):  # torch has done so already
                    torch_recording.end_pool(self._index, pool)
            _within(torch.cuda.CUDAGraph(), None, generators, lambda: torch.zeros(1, device=self._index))
            raise
        self.launches = _count_nodes(ctypes.c_void_p(graph.raw_cuda_graph()))
        graph.instantiate()
        return result


def _within(graph: torch.cuda.CUDAGraph, pool: Any, generators: Sequence[Any], work: Callable[[], _Result]) -> _Result:
    for generator in generators:
        graph.register_generator_state(generator)
    graph.capture_begin(pool=pool, capture_error_mode="relaxed")
    try:
        result = work()
    except BaseException:
        with contextlib.suppress(RuntimeError):
            graph.capture_end()
        raise
    graph.capture_end()
    return result


def _new_stream(index: int) -> int:
    stream = ctypes.c_void_p()
    with driver.primary_context(index):
        driver.call("cuStreamCreate", ctypes.byref(stream), _NON_BLOCKING)
    return stream.value or 0


def _count_nodes(graph: ctypes.c_void_p) -> int:
    count = ctypes.c_size_t()
    driver.call("cuGraphGetNodes", graph, None, ctypes.byref(count))
    return count.value


def _destroy(executable: ctypes.c_void_p) -> None:
    """The collector may come by during another capture. The driver lets a running graph finish."""
    with contextlib.suppress(RuntimeError), driver.relaxed_capture():
        driver.library().cuGraphExecDestroy(executable)
