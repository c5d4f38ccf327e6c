"""From a shape to a stored cubin."""

from __future__ import annotations

from pathlib import Path

from linalg_dispatch.core.problem import Gpu

from . import store, toolchain
from .mathdx import Mathdx
from .shapes import Kernel


def build(asked: Kernel, gpu: Gpu, folder: Path) -> None:
    library = Mathdx(gpu.capability)
    kernel = library.settled(asked)
    if kernel.shared_bytes > gpu.shared_memory:
        raise RuntimeError(f"it needs {kernel.shared_bytes} bytes of shared memory, and has {gpu.shared_memory}")
    cubin = toolchain.linked(kernel.program, library.code_for(kernel), gpu.capability)
    store.save(folder, asked, gpu.capability, store.Built(kernel, library.version(), cubin))
