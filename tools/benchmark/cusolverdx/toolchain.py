"""NVRTC for link-time optimisation, and NVIDIA's linker. Neither needs a GPU."""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from linalg_dispatch.cuda import nvrtc_choice
from linalg_dispatch.cuda.nvrtc_library import Library
from linalg_dispatch.cuda.program import Program

_ANY_INPUT = 10  # NVJITLINK_INPUT_ANY


class _ForLinking(Library):
    def _fetch(self, handle: ctypes.c_void_p, what: str) -> bytes:
        """With `-dlto` there is no cubin yet."""
        return super()._fetch(handle, "LTOIR" if what == "CUBIN" else what)


@functools.cache
def nvrtc(capability: tuple[int, int]) -> Library:
    return _ForLinking(nvrtc_choice.for_gpu(capability).path)


@functools.cache
def from_wheel(name: str) -> ctypes.CDLL:
    """A library of one of NVIDIA's wheels for CUDA 13, or else the system's."""
    in_wheels = (Path(folder, "nvidia/cu13/lib", name) for folder in sys.path)
    try:
        return ctypes.CDLL(str(next(filter(Path.exists, in_wheels), name)))
    except OSError as error:
        raise ImportError(f"{error}. The extra `cusolverdx` has what building needs") from error


def fetched(size_of: Callable[..., object], get: Callable[[ctypes.c_size_t, ctypes.Array], object]) -> bytes:
    """What a pair of functions hands over: one tells the size, and the other fills a buffer."""
    size = ctypes.c_size_t()
    size_of(ctypes.byref(size))
    get(size, buffer := ctypes.create_string_buffer(size.value))
    return buffer.raw


def linked(program: Program, libraries: Sequence[bytes], capability: tuple[int, int]) -> bytes:
    """The cubin, with the libraries' functions inlined."""
    architecture, headers = "sm_{}{}".format(*capability), program.files()
    source, options = headers.pop(program.main_file), ("--std=c++17", "-dlto", "-rdc=true")
    ours = nvrtc(capability).compile(program.source.name, source, headers, architecture, options).cubin
    linker, handle = from_wheel("libnvJitLink.so.13"), ctypes.c_void_p()

    def function(name: str) -> Callable[..., int]:
        return linker[f"__nvJitLink{name}_13_0"]  # every release of CUDA 13 has these names

    def output(name: str) -> bytes:
        size_of, get = function(f"Get{name}Size"), function(f"Get{name}")
        return fetched(functools.partial(size_of, handle), lambda _, buffer: get(handle, buffer))

    flags = (ctypes.c_char_p * 4)(f"-arch={architecture}".encode(), b"-lto", b"-O3", b"-no-cache")
    if status := function("Create")(ctypes.byref(handle), len(flags), flags):
        raise RuntimeError(f"nvJitLink does not start for {architecture}: status {status}")
    try:
        add, parts = function("AddData"), (ours, *libraries)
        refused = any(add(handle, _ANY_INPUT, part, ctypes.c_size_t(len(part)), b"part") for part in parts)
        if refused or function("Complete")(handle):
            raise RuntimeError(f"linking failed: {output('ErrorLog').decode(errors='replace')[:1000]}")
        return output("LinkedCubin")
    finally:
        function("Destroy")(ctypes.byref(handle))
