"""A design and tensor layouts in, a ready launch out."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Sequence

import torch

from ..cuda import launch
from ..cuda.program import Program
from ..problem import Gpu
from .arguments import TRAITS, Addressing
from .catalog import Design
from .teams import ceil_div

# Launches on the tensors at those addresses, which are followed by the alarm's or by 0.
Prepared = Callable[[Sequence[int]], None]


def program_of(design: Design, dtype: str, traits: tuple[int, ...]) -> Program:
    return Program(design.source, dtype, design.constants + tuple(zip(TRAITS, traits, strict=True)))


def prepare(design: Design, dtype: str, addressing: Addressing, device: torch.device, gpu: Gpu) -> Prepared:
    kernel = launch.load(program_of(design, dtype, addressing.traits), device, gpu)
    blocks = ceil_div(addressing.matrices, design.matrices)
    # Blocks that share a matrix each read or factor it anew, so there are only as many as it takes to fill the GPU.
    sharing = min(ceil_div(addressing.columns, design.chunk), ceil_div(_filling_blocks(design, gpu), blocks))
    threads, shared_bytes = design.threads, design.shared_bytes
    if design.bytes_a_warp:
        warps = _streaming_warps(design, addressing.rows, blocks * sharing, gpu)
        threads, shared_bytes = 32 * warps, shared_bytes + warps * design.bytes_a_warp
    run = kernel.launcher((blocks, sharing), threads, shared_bytes)
    pack, rest = _pointer_packer(len(design.views) + 1), addressing.packed
    return lambda addresses: run(pack(*addresses) + rest)


def _filling_blocks(design: Design, gpu: Gpu) -> int:
    if design.bytes_a_warp:  # the streamed kernel reads the factor for each chunk in any case
        return 32 * gpu.multiprocessors
    return gpu.multiprocessors * max(1, min(gpu.shared_memory // (design.shared_bytes + 1), 1024 // design.threads))


def _streaming_warps(design: Design, order: int, blocks: int, gpu: Gpu) -> int:
    """More warps finish a matrix sooner, but wait for each other. Take as many as the GPU has room for at once."""
    resident = min(ceil_div(blocks, gpu.multiprocessors), 32)
    by_memory = (gpu.shared_memory // resident - design.shared_bytes) // design.bytes_a_warp
    fewest = ceil_div(design.shared_bytes, design.bytes_a_warp)  # or the unknowns would crowd out the tiles
    most = min(
        ceil_div(order, 32), design.threads // 32, (gpu.shared_memory - design.shared_bytes) // design.bytes_a_warp
    )
    return max(1, min(most, max(fewest, min(by_memory, 32 // resident))))


@functools.cache
def _pointer_packer(count: int) -> Callable[..., bytes]:
    return struct.Struct(f"{count}P").pack
