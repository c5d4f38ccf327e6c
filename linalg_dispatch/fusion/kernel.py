"""A program on one device: compiled for its operands' layouts, and launched on a batch of any size."""

from __future__ import annotations

import functools
import itertools
import struct
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import NamedTuple

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import RECORDS
from ..core.problem import Gpu
from ..core.request import row_major
from ..cuda import deferral, launch, promotion
from ..cuda import program as sources
from ..dispatch import planning
from ..kernels.host.spec import source_file
from ..kernels.host.teams import MOST_SHARED_MEMORY, ceil_div
from ..recording.refusal import Refusal
from . import emitting, rolling, scheduling, simplifying
from .costs import Costs
from .emitting import Layout
from .program import Array, Program, Role

MOST_OPS = 1500  # once loops are rolled. The compiler's time grows faster than their number.
MOST_TENSORS = 96  # a kernel's argument has 4 KiB
_MOST_STRIDES = 400
_MOST_WORKSPACE = 2**29
_MOST_BLOCKS = 2**31 - 1
_TICKET_BYTES = 16

_data_ptr = Tensor.data_ptr


class Spread(NamedTuple):
    """An operand as a call has it: its stride along the batch, and then along each dimension."""

    strides: tuple[int, ...]
    conj: bool = False
    neg: bool = False


Run = Callable[[Sequence[int]], list[Tensor]]  # from the operands' addresses to the results


class Kernel:
    def __init__(self, program: Program, device: torch.device, gpu: Gpu) -> None:
        """Raises Refusal. Nothing is compiled until a launch is prepared."""
        strides = sum(map(emitting.stride_count, program.operands))
        if len(program.operands) + len(program.results) > MOST_TENSORS or strides > _MOST_STRIDES:
            raise Refusal(f"it takes and returns more than {MOST_TENSORS} tensors")
        as_written, program = [op for op, _ in program.ops()], rolling.rolled(simplifying.in_place(program))
        if (ops := sum(1 for _ in program.ops())) > MOST_OPS:
            raise Refusal(f"it has {ops} ops that no loop repeats, and the limit is {MOST_OPS}")
        alone = scheduling.for_one_thread(program, gpu)
        self.program = program if alone else simplifying.chained(program)
        self.schedule = alone or scheduling.for_a_team(self.program, gpu)
        self.costs = Costs(as_written, self.schedule.team, gpu)
        self.device, self.gpu, self._strides = device, gpu, max(strides, 1)
        self.sources: dict[tuple[Layout, ...], sources.Program] = {}

    @property
    def bytes_moved(self) -> int:
        """For each problem."""
        return sum(
            a.bytes for a in (*self.program.operands, *self.program.results) if a.role in (Role.MAPPED, Role.RESULT)
        )

    def source(self, layouts: tuple[Layout, ...]) -> sources.Program:
        if layouts not in self.sources:
            schedule, program = self.schedule, self.program
            constants = {
                "TEAM": schedule.team,
                "THREADS": schedule.threads,
                "MIN_BLOCKS": schedule.least_blocks,
                "TENSORS": max(1, len(program.operands) + len(program.results)),
                "STRIDES": self._strides,
                "BLOCK_BYTES": schedule.block_bytes,
                "WARP_BYTES": schedule.warp_bytes,
                "WORKSPACE_BYTES": schedule.workspace_bytes,
            }
            text = emitting.emit(program, schedule, layouts)
            self.sources[layouts] = sources.Program(
                source_file("fusion/fused.cu"), "float32", (*constants.items(),), (), text
            )
        return self.sources[layouts]

    def prepare(self, batch: int, operands: Sequence[Spread]) -> Run:
        """It may compile, and raise BackendUnavailable. The device must be the current one, for the launch too."""
        program, schedule, device = self.program, self.schedule, self.device
        layouts = tuple(starmap(_layout, zip(program.operands, operands, strict=True)))
        blocks, strides = self._blocks(batch), [stride for each in operands for stride in each.strides] or [0]
        kernel = launch.load(self.source(layouts), device, self.gpu)
        pointers, rest = (
            len(program.operands) + len(program.results) + 3,
            struct.pack(f"{len(strides) + 1}q", batch, *strides),
        )
        start = kernel.launcher((blocks, 1), (schedule.threads, 1), schedule.shared_bytes, pointers, rest)
        allocate = torch_private.allocator_for(device)
        results = [row_major((*(batch,) * (a.role is Role.RESULT), *a.shape), a.dtype)[:3] for a in program.results]
        workspace_bytes = (
            schedule.workspace_bytes and _TICKET_BYTES + blocks * schedule.threads // 32 * schedule.workspace_bytes
        )

        def run(addresses: Sequence[int], alarm: int = 0, failures: int = 0) -> list[Tensor]:
            found = [*starmap(allocate, results)]
            workspace = allocate((workspace_bytes,), (1,), torch.uint8) if workspace_bytes else None
            at = 0 if workspace is None else workspace.data_ptr()
            if schedule.sums:
                launch.clear_word(at, device)
            start(*addresses, *map(_data_ptr, found), at, alarm, failures)
            return found

        return functools.partial(self._checked, run, batch) if program.checks else run

    def _blocks(self, batch: int) -> int:
        """A kernel with a workspace has only as many as run at once, which go through the batch in rounds."""
        schedule = self.schedule
        needed, warps = ceil_div(batch, schedule.seats * schedule.threads // 32), schedule.threads // 32
        if not schedule.workspace_bytes:
            return min(needed, _MOST_BLOCKS)
        resident = max(1, min(MOST_SHARED_MEMORY // (schedule.shared_bytes + 1024), 16 // warps))
        return max(
            1, min(needed, resident * self.gpu.multiprocessors, _MOST_WORKSPACE // (warps * schedule.workspace_bytes))
        )

    def _checked(self, run: Callable[..., list[Tensor]], batch: int, addresses: Sequence[int]) -> list[Tensor]:
        """Success costs one wait. After a failure the kernel runs again, to say where."""
        if deferral.collector.get() is None:
            if promotion.is_capturing(self.device):
                return run(addresses)
            alarm = launch.alarm()
            alarm.word.value = 0
            found = run(addresses, alarm.address)
            launch.wait(self.device)
            if not alarm.word.value:
                return found
        failures = torch.empty(batch, dtype=torch.int32, device=self.device)
        found = run(addresses, 0, failures.data_ptr())
        if not deferral.defers(failures):
            self._raise(failures.cpu())
        return found

    def _raise(self, failures: Tensor) -> None:
        """As `Frame::check` packs them. A result that is only in doubt gets its warning, unless another has failed."""
        numbers, infos = (failures >> 8) - 1, failures.to(torch.int8).int()
        first = int(((infos > 0) if (infos > 0).any() else (infos != 0)).nonzero()[0])
        op, name = self.program.checks[numbers[first]]
        planning.judge(RECORDS[op or "inv"], infos * (numbers == numbers[first]), name)


def _layout(array: Array, spread: Spread) -> Layout:
    batch_stride, *strides = spread.strides
    steps = [*itertools.accumulate(array.shape[:0:-1], int.__mul__, initial=1)][::-1]
    if all(size == 1 or own == step for size, own, step in zip(array.shape, strides, steps, strict=False)):
        return Layout(None, spread.conj, spread.neg)
    by_dim = {-1: batch_stride, **dict(enumerate(strides))}
    return Layout(tuple(sorted(by_dim, key=lambda dim: -by_dim[dim])), spread.conj, spread.neg)
