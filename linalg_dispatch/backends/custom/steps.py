"""The steps that the blocked routes are made of: launches of our kernels, and cuBLAS's products."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import torch

from ...core.problem import Gpu, Problem
from ...core.request import DTYPE_NAMES, Request, Tensors, layout_of
from ...cuda import gemm
from ...kernels.copying import specs as copying
from ...kernels.host import choice
from ...kernels.host.arguments import Panel, address
from ...kernels.host.launching import Launcher
from ...kernels.host.spec import MANY_COLUMNS, KernelSpec
from ...kernels.host.teams import ceil_div
from .schedule import Part, Schedule, Step

Band = tuple[int, int]  # of rows or columns: the first and the end

# Of a block on the diagonal. A product of lower rank is bound by memory, and a wider block fits no kernel.
WIDTHS = (128, 64, 32)


class Steps(NamedTuple):
    device: torch.device
    gpu: Gpu
    once: bool = False  # as in Target

    def kernel(
        self, spec: KernelSpec, parts: Sequence[Part], panel: Panel, columns: int = 1, kind: type[Launcher] = Launcher
    ) -> Step:
        first = parts[0].layout
        addressing = address(
            [part.layout for part in parts], spec.views, first.shape[: -spec.views[0].dims], panel, columns
        )
        if not spec.settings:  # it takes column-major work arrays alone, so one compiled form serves every panel
            addressing = addressing._replace(traits=(*addressing.traits[:3], 0, 0, 0, 0))
        return kind(spec, DTYPE_NAMES[first.dtype], addressing, self.device, self.gpu), parts

    def op(self, op: str, operands: Sequence[Part], outputs: Sequence[Part], start: int = 0, **fields: Any) -> Step:
        """A whole op on one kernel. All of them can work in place."""
        (count, n, _), _, dtype = operands[0].layout[:3]
        problem = Problem(op, count, n, n, DTYPE_NAMES[dtype], **fields)
        spec = choice.spec_for(problem, "", self.gpu, once=self.once)
        assert isinstance(spec, KernelSpec), spec
        request = Request(problem, (count,), tuple([p.layout for p in operands]), tuple([p.layout for p in outputs]))
        return choice.launcher(request, spec, "", self.device, self.gpu, start, self.once), (*operands, *outputs)

    def substitute(self, a: Part, b: Part, x: Part, upper: bool, unit: bool = False) -> Step:
        return self.op("solve_triangular", (a, b), (x,), nrhs=b.layout.shape[2], upper=upper, unitriangular=unit)

    def subtract(self, c: Part, a: Part, b: Part) -> Step:
        return gemm.product(c.layout, a.layout, b.layout, self.device, sign=-1), (c, a, b)

    def add(self, c: Part, a: Part, b: Part) -> Step:
        return gemm.product(c.layout, a.layout, b.layout, self.device, sign=1), (c, a, b)

    def multiply(self, c: Part, a: Part, b: Part) -> Step:
        return gemm.product(c.layout, a.layout, b.layout, self.device), (c, a, b)

    def copy(self, to: Part, source: Part, mode: copying.Mode, pivots: Part | None = None) -> Step:
        (*_, rows, columns), dtype = to.layout.shape, DTYPE_NAMES[to.layout.dtype]
        pivots = pivots or to._replace(layout=to.layout._replace(shape=(1,), strides=(0,)))
        tiles = copying.tiles(rows, columns, dtype)
        return self.kernel(copying.copy(dtype, mode), (to, source, pivots), (rows, columns, 0), tiles)

    def width(self, a: Part, op: str = "solve_triangular") -> int:
        """The widest block on the diagonal that the op's kernel keeps on chip."""
        return widest(op, DTYPE_NAMES[a.layout.dtype], self.gpu)


class Schedules:
    """A routine's schedule is made when it first runs on stacks of those layouts, and kept with the plan."""

    def __init__(self, steps: Steps) -> None:
        self._schedule = functools.cache(
            lambda make, parts, flags: Schedule(make(steps, *parts, *flags), steps.device, steps.gpu)
        )

    def run(self, make: Callable[..., Iterator[Step]], stacks: Tensors, *flags: Hashable) -> None:
        parts = tuple(Part(at, layout_of(stack)) for at, stack in enumerate(stacks))
        self._schedule(make, parts, flags).run(stacks)


@functools.cache
def widest(op: str, dtype: str, gpu: Gpu) -> int:
    specs = {
        width: choice.spec_for(Problem(op, 1, width, width, dtype, MANY_COLUMNS), "packed", gpu) for width in WIDTHS
    }
    return next(width for width, spec in specs.items() if isinstance(spec, KernelSpec))


def halves(band: Band, width: int) -> tuple[Band, Band]:
    """Cut at a multiple of the width."""
    start, end = band
    middle = start + ceil_div(end - start, width) // 2 * width
    return (start, middle), (middle, end)


def blocks(n: int, width: int) -> Iterator[Band]:
    return ((start, min(start + width, n)) for start in range(0, n, width))
