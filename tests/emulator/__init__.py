"""Runs the real kernel sources on CPU tensors, so that the path from `ld.inv` to the kernel is tested without a GPU."""

import contextlib
import ctypes
import functools
import hashlib
import itertools
import mmap
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import torch

from linalg_dispatch.core import torch_private
from linalg_dispatch.cuda import devices, gemm, graphs, launch
from linalg_dispatch.cuda.libraries import ADJOINT
from linalg_dispatch.dispatch import cache
from linalg_dispatch.frontend.acceleration import Acceleration

H100 = devices.gpu_named("H100")

HEADER = Path(__file__).with_name("cuda_on_cpu.h")
_BUILT = Path(__file__).parents[2] / "build" / "emulator"
_FLAGS = ("-std=c++17", "-shared", "-fPIC", "-fno-strict-aliasing", "-fno-stack-protector", "-w", "-pipe")
_FLAGS += ("-fno-exceptions", "-fno-asynchronous-unwind-tables", "-nostdlib")  # thousands of builds add up
_FLAGS += ("-fno-use-linker-plugin", "-Wl,-Bsymbolic")  # a kernel such as `inv` must not bind to another library's name
_FLAGS += ("-fno-plt", "-fno-semantic-interposition", "-fcf-protection=none")
# These passes of -O1 cost a kernel's build more than they save its runs.
_SKIPPED = ("tree-pta", "dse", "tree-dse", "tree-loop-optimize", "forward-propagate", "tree-dominator-opts")
_OPTIMISED = ("-O1", *(f"-fno-{name}" for name in _SKIPPED))
_FAULTS = {
    1: "deadlock: not every thread reaches a barrier",
    2: "shared memory overrun",
    3: "misaligned copy",
    4: "trap",
}
_MEMORY_BYTES = 1024 * 2**17 + 2**18  # stacks, then shared memory; only what is touched becomes real


class EmulatorFault(AssertionError):
    pass


@functools.cache
def _memory():
    return (ctypes.c_char * _MEMORY_BYTES).from_buffer(mmap.mmap(-1, _MEMORY_BYTES, access=mmap.ACCESS_COPY))


def _built(stem, files, *flags):
    """The path of a library made from those files' main.cpp."""
    files, flags = files | {"fibers.h": _text("fibers.h")}, (*_FLAGS, *flags)
    library = _BUILT / f"{stem}-{hashlib.sha256(repr((files, flags)).encode()).hexdigest()[:24]}.so"
    if not library.exists():
        _BUILT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_BUILT) as folder:
            for name, text in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(text)
            command = ["g++", "-I.", "main.cpp", "-o", "a.so", *flags]
            built = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert built.returncode == 0, built.stderr[:4000]
            Path(folder, "a.so").replace(library)
    return str(library)


@functools.cache
def _text(name):
    return HEADER.with_name(name).read_text()


@functools.cache
def _fibers():
    """Kernels bind to it as they load. Calls hold the interpreter's lock, since its state is global."""
    path = _built("fibers", {"main.cpp": _text("fibers.cpp")}, "-O1", "-Wl,--no-as-needed", "-lm", "-lc")
    return ctypes.PyDLL(path, ctypes.RTLD_GLOBAL)


@functools.cache
def _build(program):
    argument = "Call" if program.settings else "Arguments"
    entry = 'extern "C" [[gnu::externally_visible]] void call_kernel(const void* a)'  # all else may be dropped
    entry += f" {{ {program.name}(*static_cast<const {argument}*>(a)); }}"
    main = f'{_text(HEADER.name)}\n#include "{program.main_file}"\n{entry}\n'
    # A kernel for small matrices takes longer to optimise than to run.
    sizes = dict(program.constants)
    is_small = program.generated or ("N" in sizes and sizes["N"] * sizes.get("M", sizes["N"]) <= 24**2)
    flags = "-fwhole-program", *(("-O0",) if is_small else _OPTIMISED)
    path = _built(program.name, program.files() | {"main.cpp": main}, *flags)
    _fibers()
    return ctypes.PyDLL(path)


def check_launch(program, gpu, grid, block, shared_bytes):
    """What the driver would refuse."""
    assert shared_bytes <= gpu.shared_memory
    assert block[0] * block[1] % 32 == 0
    assert block[0] * block[1] <= dict(program.constants)["THREADS"] <= 1024
    assert grid[1] <= 65535


class EmulatedKernel:
    """Stands in for `launch.Kernel`. Launches run their threads forward and backward in turn."""

    orders = itertools.cycle((False, True))

    def __init__(self, program, device, gpu):
        self.library, self.program, self.gpu = _build(program), program, gpu

    def launcher(self, grid, block, shared_bytes, pointers, rest):
        check_launch(self.program, self.gpu, grid, block, shared_bytes)

        def run(*addresses):
            argument = launch.pointer_packer(pointers)(*addresses) + rest
            fault = _fibers().emulate(
                self.library.call_kernel, *grid, *block, shared_bytes, argument, _memory(), next(self.orders)
            )
            if fault:
                raise EmulatorFault(_FAULTS[fault])

        return run


def _poisoned(shape, strides, dtype):
    tensor = torch.empty_strided(shape, strides, dtype=dtype)
    ctypes.memset(tensor.data_ptr(), 0xFF, tensor.untyped_storage().nbytes())
    return tensor


def _product(c, a, b, device, sign=0):
    conjugated = [gemm.operation(factor, c) == ADJOINT for factor in (a, b)]

    def view(address, layout):
        span = sum((size - 1) * stride for size, stride in zip(layout.shape, layout.strides, strict=True)) + 1
        memory = (ctypes.c_char * (span * layout.dtype.itemsize)).from_address(address)
        return torch.frombuffer(memory, dtype=layout.dtype).as_strided(layout.shape, layout.strides)

    def run(*addresses):
        result, *factors = map(view, addresses, (c, a, b))
        left, right = (factor.conj() if flag else factor for factor, flag in zip(factors, conjugated, strict=True))
        with torch.autocast("cpu", enabled=False):
            result.copy_(result + sign * (left @ right) if sign else left @ right)

    return run


class _Graph:
    """Stands in for a CUDA graph: each launch does the work anew."""

    bytes = 0

    def __init__(self, work, device, generators):
        self._work, self.launches = work, 0
        self.result = mock.Mock(**{"guards.count": 0})

    def launch(self):
        with torch.inference_mode(False), torch.no_grad(), torch.autocast("cpu", enabled=False), Acceleration("cpu"):
            self.result = self._work()
        return self.result


@contextlib.contextmanager
def emulated_gpu(gpu=H100):
    """Inside, the CPU passes for that GPU, and backend `custom` runs on the emulator."""
    with (
        mock.patch.object(devices, "gpu_of", lambda device: gpu if device.type == "cpu" else None),
        mock.patch.object(launch, "load", EmulatedKernel),
        mock.patch.object(gemm, "product", _product),
        mock.patch.object(launch, "wait"),
        mock.patch.object(launch, "clear_word", lambda address, device: ctypes.memset(address, 0, 4)),
        mock.patch.object(graphs, "Graph", _Graph),
        mock.patch.object(torch_private, "allocator_for", return_value=_poisoned),
    ):
        cache.entries.clear()
        try:
            yield
        finally:
            cache.entries.clear()
