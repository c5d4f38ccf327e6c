"""A kernel's spec and tensor layouts in, a ready launch out."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Iterable

import torch

from ...core.problem import Gpu
from ...cuda import launch, promotion
from ...cuda.program import Program
from .arguments import TRAITS, Addressing, strides_for_any_layout, traits_for_any_layout
from .spec import KernelSpec
from .teams import ceil_div

_pack_sizes = struct.Struct("5q").pack


def program_of(spec: KernelSpec, dtype: str, traits: tuple[int, ...], settings: Iterable[str] = ()) -> Program:
    return Program(spec.source, dtype, spec.constants + tuple(zip(TRAITS, traits, strict=True)), tuple(settings))


@functools.lru_cache(maxsize=1024)
def _for_any_layout(
    spec: KernelSpec, dtype: str, counts: tuple[int, ...], gpu: Gpu
) -> tuple[Program, int, Callable[..., bytes], list[int]]:
    """For a spec with settings: its program, the blocks that fill the GPU, and how to pack the end of its argument."""
    traits, names = traits_for_any_layout(counts), [*[name for name, _ in spec.settings], *TRAITS[-2:]]
    tensors, batch_dims, column_dims = traits[:3]
    words = batch_dims + column_dims + tensors * (batch_dims + 1 + column_dims)
    pack = struct.Struct(f"{words}q{len(names)}i0q").pack  # the argument is a whole number of its widest members
    return (
        program_of(spec, dtype, traits, names),
        _filling_blocks(spec, gpu),
        pack,
        [value for _, value in spec.settings],
    )


def program_for_any_layout(spec: KernelSpec, dtype: str, gpu: Gpu) -> Program:
    """What a spec with settings loads, unless a tensor has unusually many batch dimensions."""
    return _for_any_layout(spec, dtype, (len(spec.views), 1, 1), gpu)[0]


class Launcher:
    """A kernel for tensors of given layouts. Until it is compiled, its reference kernel stands in, if it has one."""

    def __init__(self, spec: KernelSpec, dtype: str, addressing: Addressing, device: torch.device, gpu: Gpu) -> None:
        self.addressing, self.device, self.gpu = addressing, device, gpu
        self._spec = spec
        self._awaited = spec.reference and promotion.awaited(program_of(spec, dtype, addressing.traits), device, gpu)
        self._first = _Form(spec.reference if spec.reference and self._awaited else spec, dtype, addressing, gpu)
        self._kernel: launch.Kernel | None = None

    @property
    def program(self) -> Program:
        """What `load` loads."""
        return self._first.program

    @property
    def relatives(self) -> list[Program]:
        return [program_of(spec, self.program.dtype, self.addressing.traits) for spec in self._spec.relatives]

    def load(self) -> launch.Kernel:
        if self._kernel is None:
            self._kernel = launch.load(self.program, self.device, self.gpu)
        return self._kernel

    def prepare(self, size: int = 1, instead_of: int = 1) -> launch.Launch:
        """A launch, which takes the tensors' addresses and then the alarm's or 0.

        The first batch dimension may have another size than it had in the layouts.
        """
        run, awaited = self._first.launch(self.load(), size, instead_of), self._awaited
        if not awaited:
            return run

        def run_the_best_so_far(*addresses: int) -> None:
            nonlocal run, awaited
            if (tuned := awaited) and (kernel := tuned.for_a_launch()):
                form = _Form(self._spec, self.program.dtype, self.addressing, self.gpu)
                run, awaited = form.launch(kernel, size, instead_of), None
            run(*addresses)

        return run_the_best_so_far


class Repeated(Launcher):
    """A kernel without a reference, launched once for each `start` from 0 up to its panel's."""

    def prepare(self, size: int = 1, instead_of: int = 1) -> launch.Launch:
        kernel, starts = self.load(), range(self.addressing.panel[2])
        launches = [self._first.launch(kernel, size, instead_of, start) for start in starts]

        def run(*addresses: int) -> None:
            for each in launches:
                each(*addresses)

        return run


class _Form:
    """A program, and how it is launched on those tensors."""

    def __init__(self, spec: KernelSpec, dtype: str, addressing: Addressing, gpu: Gpu) -> None:
        self._spec, self._addressing, self._gpu = spec, addressing, gpu
        if spec.settings:
            self.program, self._filling_blocks, pack, values = _for_any_layout(spec, dtype, addressing.traits[:3], gpu)
            self._end = pack(*strides_for_any_layout(addressing), *values, *addressing.traits[-2:])
        else:
            self.program, self._filling_blocks = program_of(spec, dtype, addressing.traits), _filling_blocks(spec, gpu)
            self._end = struct.pack(f"{len(addressing.strides)}q", *addressing.strides)

    def launch(self, kernel: launch.Kernel, size: int, instead_of: int, start: int | None = None) -> launch.Launch:
        spec, (panel, matrices, columns, _, _, _, first_is_columns) = self._spec, self._addressing
        if first_is_columns:
            columns = columns // instead_of * size
        else:
            matrices = matrices // instead_of * size
        blocks = ceil_div(matrices, spec.matrices)
        # Blocks that share a matrix each read or factor it anew, so there are only enough of them to fill the GPU.
        sharing = min(ceil_div(columns, spec.chunk), ceil_div(self._filling_blocks, blocks))
        threads, shared_bytes = spec.threads, spec.shared_bytes
        if spec.bytes_a_warp:
            warps = _streaming_warps(spec, panel[0], blocks * sharing, self._gpu)
            threads, shared_bytes = 32 * warps, shared_bytes + warps * spec.bytes_a_warp
        rest = _pack_sizes(*(panel if start is None else (*panel[:2], start)), matrices, columns) + self._end
        block = (threads // spec.matrices, spec.matrices) if spec.stacked else (threads, 1)
        return kernel.launcher((blocks, sharing), block, shared_bytes, len(spec.views) + 1, rest)


def _filling_blocks(spec: KernelSpec, gpu: Gpu) -> int:
    if spec.bytes_a_warp:  # the streamed kernel reads the factor for each chunk in any case
        return 32 * gpu.multiprocessors
    return gpu.multiprocessors * max(1, min(gpu.shared_memory // (spec.shared_bytes + 1), 1024 // spec.threads))


def _streaming_warps(spec: KernelSpec, order: int, blocks: int, gpu: Gpu) -> int:
    """More warps finish a matrix sooner, but wait for each other. Take as many as the GPU has room for at once."""
    resident = min(ceil_div(blocks, gpu.multiprocessors), 32)
    by_memory = (gpu.shared_memory // resident - spec.shared_bytes) // spec.bytes_a_warp
    fewest = ceil_div(spec.shared_bytes, spec.bytes_a_warp)  # or the unknowns would crowd out the tiles
    most = min(ceil_div(order, 32), spec.threads // 32, (gpu.shared_memory - spec.shared_bytes) // spec.bytes_a_warp)
    return max(1, min(most, max(fewest, min(by_memory, 32 // resident))))
