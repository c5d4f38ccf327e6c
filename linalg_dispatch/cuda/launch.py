"""Load our kernels, and launch them on torch's current stream.

Launching goes through ctypes, which takes ready-packed bytes and so costs less than cuda.bindings. Every call packs
bytes of its own, so threads share no buffer.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import struct
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p
from typing import Any

import torch

from ..core import torch_private
from ..core.problem import Gpu
from ..errors import BackendUnavailable
from . import background, cache, driver
from .program import Program

Launch = Callable[..., None]

_pack_config = struct.Struct("7IPPI4x").pack  # CUlaunchConfig
# A CUlaunchAttribute that turns on programmatic stream serialisation: see `wait_for_previous_kernel`.
_OVERLAP = ctypes.create_string_buffer(struct.pack("I4xi60x", 6, 1))
_MOST_SHARED_MEMORY = 8  # CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
_REFUSED = (1, 201, 400)  # an invalid value, context or handle: what a function of another context may give
_loaded: set[tuple[Program, torch.device]] = set()


class Kernel:
    """A compiled program on one device."""

    def __init__(self, program: Program, device: torch.device, gpu: Gpu) -> None:
        self._program, self._index, self._gpu = program, device.index, gpu
        self._attributes = (ctypes.addressof(_OVERLAP), 1) if gpu.capability >= (9, 0) else (0, 0)
        self._function = _load_function(program, device.index, gpu)
        self._current_stream, self._launch_kernel = torch_private.raw_stream_getter(), driver.library().cuLaunchKernelEx

    def launcher(
        self, grid: tuple[int, int], block: tuple[int, int], shared_bytes: int, pointers: int, rest: bytes
    ) -> Launch:
        """A function that launches with that geometry, given the pointers that precede `rest` in the argument."""
        index, function, attributes, launch_again = self._index, self._function, self._attributes, self._launch_again
        current_stream, launch_kernel, pack = self._current_stream, self._launch_kernel, pointer_packer(pointers)
        configs: dict[int, bytes] = {}

        def launch(*addresses: int) -> None:
            stream = current_stream(index)
            if (config := configs.get(stream)) is None:
                config = configs[stream] = _pack_config(*grid, 1, *block, 1, shared_bytes, stream, *attributes)
            parameters = byref(c_char_p(pack(*addresses) + rest))
            if launch_kernel(config, function, parameters, None):
                launch_again(config, parameters)

        return launch

    def _launch_again(self, config: bytes, parameters: Any) -> None:
        """The thread may have no context, or one that cannot run the primary context's functions."""
        driver.ensure_context(self._index)
        on_device = driver.context_is_on(self._index)
        with contextlib.nullcontext() if on_device else driver.primary_context(self._index):
            status = self._launch_kernel(config, self._function, parameters, None)
            if status in _REFUSED:
                kernel = _load_for_any_context(self._program, self._index, self._gpu)
                status = self._launch_kernel(config, kernel, parameters, None)
        driver.check(status, f"launching {self._program.name}")


class Alarm(threading.local):
    """A word of pinned host memory for each thread. A kernel sets it if a matrix fails, so nothing is read back."""

    def __init__(self) -> None:
        self._memory = torch.zeros(1, dtype=torch.int32, device="cpu", pin_memory=torch.cuda.is_available())
        self.address = self._memory.data_ptr()
        self.word = ctypes.c_int.from_address(self.address)


alarm = functools.cache(Alarm)


@functools.cache
def load(program: Program, device: torch.device, gpu: Gpu) -> Kernel:
    """Call it as `launch.load`, and likewise `launch.wait`: the tests put an emulator in their place."""
    kernel = Kernel(program, device, gpu)
    _loaded.add((program, device))
    return kernel


def load_side_by_side(programs: Iterable[Program], spare: Iterable[Program], device: torch.device, gpu: Gpu) -> None:
    """So that a plan of several kernels waits for the slowest alone. `spare` ones go to cores that would be idle."""

    def not_loaded(listed: Iterable[Program]) -> list[Program]:
        return [program for program in dict.fromkeys(listed) if (program, device) not in _loaded]

    if missing := not_loaded(programs):
        room = max(len(missing), background.cores() // 2)  # half may be hyperthreads
        missing = not_loaded([*missing, *spare])[:room]
    if len(missing) > 1:
        start = time.perf_counter()
        with ThreadPoolExecutor(background.cores()) as threads:
            list(threads.map(lambda program: load(program, device, gpu), missing))
        cache.mention_wait(time.perf_counter() - start)


@functools.cache
def pointer_packer(count: int) -> Callable[..., bytes]:
    return struct.Struct(f"{count}P").pack


def wait(device: torch.device) -> None:
    """Block until the device's current stream is idle."""
    stream = ctypes.c_void_p(torch_private.raw_stream_getter()(device.index))
    driver.check(driver.library().cuStreamSynchronize(stream), "waiting for the device")


def clear_word(address: int, device: torch.device) -> None:
    """On the current stream, and without a kernel."""
    stream = ctypes.c_void_p(torch_private.raw_stream_getter()(device.index))
    driver.ensure_context(device.index)
    driver.call("cuMemsetD32Async", ctypes.c_void_p(address), 0, ctypes.c_size_t(1), stream)


def _load_function(program: Program, index: int, gpu: Gpu) -> ctypes.c_void_p:
    """Into the device's primary context."""
    cubin = cache.cubin_of(program, gpu.capability)
    with _loading(program, index):
        module = driver.handle_from("cuModuleLoadData", cubin)
        function = driver.handle_from("cuModuleGetFunction", module, program.name.encode())
        driver.call("cuFuncSetAttribute", function, _MOST_SHARED_MEMORY, gpu.shared_memory)
    return function


@functools.cache
def _load_for_any_context(program: Program, index: int, gpu: Gpu) -> ctypes.c_void_p:
    """A kernel of a library belongs to no context: the driver finds its code in that of each launch."""
    cubin = cache.cubin_of(program, gpu.capability)
    with _loading(program, index):
        library = driver.handle_from("cuLibraryLoadData", cubin, None, None, 0, None, None, 0)
        kernel = driver.handle_from("cuLibraryGetKernel", library, program.name.encode())
        driver.call("cuKernelSetAttribute", _MOST_SHARED_MEMORY, gpu.shared_memory, kernel, driver.device(index))
    return kernel


@contextlib.contextmanager
def _loading(program: Program, index: int) -> Iterator[None]:
    try:
        with driver.primary_context(index), driver.relaxed_capture():
            yield
    except (AttributeError, OSError, RuntimeError) as error:  # the first is for a function that the driver lacks
        raise BackendUnavailable(f"the driver could not load {program.source.name}: {error}") from error
