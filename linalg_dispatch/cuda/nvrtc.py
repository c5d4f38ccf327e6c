"""Compile a program to machine code. NVRTC needs no GPU, and compiles in parallel from threads."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from ..errors import BackendUnavailable
from .program import Program

# `/` and square roots are IEEE's and subnormals are kept. Those are NVRTC's defaults, spelt out as a promise.
_EXACT = ("--ftz=false", "--prec-div=true", "--prec-sqrt=true")
# The compiler would fuse different multiply-adds in a tuned kernel and in its reference kernel, and their bits differ.
_UNFUSED = "--fmad=false"
OPTIONS = ("--std=c++17", *_EXACT, _UNFUSED, "--device-as-default-execution-space")
# We keep the kernels ourselves. NVRTC's own cache starts the driver in each process, and a hit in it has no report.
_FIRST_WITH_A_CACHE = (12, 9)


class Compiled(NamedTuple):
    cubin: bytes  # or PTX, for a GPU that can run no cubin of this NVRTC
    report: str  # registers, stack frame and spills


def version() -> tuple[int, int]:
    _, major, minor = _bindings().nvrtcVersion()
    return major, minor


def architecture_for(capability: tuple[int, int]) -> str:
    """The GPU's own, or the nearest below it. A cubin runs only within its major version; the driver compiles PTX."""
    major, minor = capability
    known = [number for number in _bindings().nvrtcGetSupportedArchs()[1] if number <= 10 * major + minor]
    if not known:
        raise BackendUnavailable("NVRTC {}.{} compiles for no GPU as old as sm_{}{}".format(*version(), major, minor))
    nearest = max(known)
    return f"sm_{nearest}" if nearest // 10 == major else f"compute_{nearest}"


def compile_program(program: Program, capability: tuple[int, int]) -> Compiled:
    nvrtc = _bindings()
    headers = {name.encode(): text.encode() for name, text in program.files().items()}
    source, name = headers.pop(program.main_file.encode()), program.source.name.encode()
    architecture = architecture_for(capability)
    options = [*OPTIONS, f"--gpu-architecture={architecture}", "--ptxas-options=-v"]
    if version() >= _FIRST_WITH_A_CACHE:
        options.append("--no-cache")
    status, handle = nvrtc.nvrtcCreateProgram(source, name, len(headers), list(headers.values()), list(headers))
    if status:
        raise BackendUnavailable(f"NVRTC could not read {program.source.name}: {status.name}")
    try:
        (status,) = nvrtc.nvrtcCompileProgram(handle, len(options), [option.encode() for option in options])
        log = _fetch(handle, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog).decode(errors="replace")
        if status:
            raise BackendUnavailable(f"NVRTC could not compile {program.source.name}: {log[:2000].strip(chr(0))}")
        if architecture.startswith("compute_"):
            return Compiled(_fetch(handle, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), log)
        return Compiled(_fetch(handle, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), log)
    finally:
        nvrtc.nvrtcDestroyProgram(handle)


def _fetch(handle: Any, get_size: Any, get: Any) -> bytes:
    _, size = get_size(handle)
    buffer = bytearray(size)
    get(handle, buffer)
    return bytes(buffer)


def _bindings() -> Any:
    if isinstance(found := _loaded(), str):
        raise BackendUnavailable(found)
    return found


@functools.cache
def _loaded() -> Any:
    """The bindings, or why there are none. That is kept too: a vain search is slow, and every new shape would ask."""
    try:
        from cuda.bindings import nvrtc

        nvrtc.nvrtcVersion()  # loads the library
    except (ImportError, RuntimeError, OSError) as error:
        cause = str(error).splitlines()[0]
        return f"NVRTC does not load ({cause}); cuda-bindings must have the major version of torch's CUDA"
    return nvrtc
