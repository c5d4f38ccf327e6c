"""A routine on our own kernels works out its launches once for a layout, and then replays them at new addresses."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ...core.problem import Gpu
from ...core.request import Layout
from ...cuda import launch
from ...cuda.launch import Launch
from ...kernels.host.launching import Launcher
from ..routines.stacks import transposed


class Part(NamedTuple):
    """A piece of one of a routine's stacks."""

    stack: int  # which
    layout: Layout
    offset: int = 0  # bytes

    def cut(self, *ranges: tuple[int, int]) -> Part:
        """The first and the end index along each dimension after the batch."""
        stack, layout, offset = self
        shape = layout.shape[:1]
        for (first, end), stride in zip(ranges, layout.strides[1:], strict=True):
            shape, offset = (*shape, end - first), offset + first * stride * layout.dtype.itemsize
        return Part(stack, Layout(shape, *layout[1:]), offset)

    def column(self) -> Part:
        """The first of each matrix."""
        return self._replace(layout=self.layout._replace(shape=self.layout.shape[:2], strides=self.layout.strides[:2]))

    def conj(self) -> Part:
        return Part(self.stack, Layout(*self.layout[:3], not self.layout.conj, self.layout.neg), self.offset)

    def transposed(self) -> Part:
        return Part(self.stack, transposed(self.layout), self.offset)


Step = tuple[Launcher | Launch, Sequence[Part]]


class Schedule:
    """Making one compiles its kernels, side by side."""

    def __init__(self, steps: Iterable[Step], device: torch.device, gpu: Gpu) -> None:
        steps = _loaded(steps, device, gpu)
        self._launches = [(step.prepare() if isinstance(step, Launcher) else step, parts) for step, parts in steps]

    @classmethod
    def several(cls, stages: Iterable[Iterable[Step]], device: torch.device, gpu: Gpu) -> list[Schedule]:
        """The kernels of all of them compile together."""
        listed = [list(stage) for stage in stages]
        if sum(map(bool, listed)) > 1:
            _loaded(itertools.chain(*listed), device, gpu)
        return [cls(stage, device, gpu) for stage in listed]

    def run(self, stacks: Sequence[Tensor], alarm: int = 0) -> None:
        starts = [stack.data_ptr() for stack in stacks]
        for run, parts in self._launches:
            run(*[starts[part.stack] + part.offset for part in parts], alarm)


def _loaded(steps: Iterable[Step], device: torch.device, gpu: Gpu) -> list[Step]:
    steps = list(steps)
    launchers = [step for step, _ in steps if isinstance(step, Launcher)]
    relatives = (program for launcher in launchers for program in launcher.relatives)
    launch.load_side_by_side([launcher.program for launcher in launchers], relatives, device, gpu)
    return steps
