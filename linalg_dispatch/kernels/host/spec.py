"""What a family says of its kernels: the source, the constants and the launch shape. None depends on the batch."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...core.problem import Gpu, Problem
from ...core.request import Request
from .arguments import View
from .team_choice import TeamRule, Work, choose_team
from .teams import Block, Team, block_of, ceil_div, power_of_two, resident_blocks, tile_elements

FOLDER = Path(__file__).parents[1]
MANY_COLUMNS = 128  # a kernel holds at most this many at once, and loops over the rest

Constants = dict[str, int]


@functools.cache
def source_file(name: str) -> Path:
    """Always the same object for a name, since making and comparing paths would be a third of planning a call."""
    return FOLDER / name


class KernelSpec(NamedTuple):
    """All that it takes to compile and launch a kernel, but for the dtype and the tensors' layouts."""

    source: Path
    constants: tuple[tuple[str, int], ...]
    views: tuple[View, ...]  # of the operands, then the outputs
    threads: int  # a block; the streamed kernel may be launched with fewer
    matrices: int  # a block
    chunk: int  # columns that a block solves at once
    shared_bytes: int
    bytes_a_warp: int = 0  # further shared memory, for the streamed kernel
    reference: KernelSpec | None = None  # stands in until this one is compiled: see reference.py
    settings: tuple[tuple[str, int], ...] = ()  # what a kernel for any layout reads at run time: see any_layout.cuh
    relatives: tuple[KernelSpec, ...] = ()  # for other sizes: idle cores compile them while a call waits for this one
    stacked: bool = False  # the threads of each of a block's matrices are a row of the block: see reference.cuh

    @property
    def least_shared_bytes(self) -> int:
        """That a GPU must have."""
        return max(self.shared_bytes + self.bytes_a_warp, self.reference.shared_bytes if self.reference else 0)


def right_hand_sides(problem: Problem) -> int:
    return problem.nrhs or 1


def by_crowding(problem: Problem, columns: int, crowded: bool) -> tuple[str, ...]:
    return ("packed", "spread") if crowded else ("spread", "packed")


class OpKernels(NamedTuple):
    """How one launch serves an op. A family's `KERNELS` has one for each of its ops.

    `spec` takes a problem, a column class, a variant and the GPU. It declines with a reason, or with None if the matrix
    does not fit in registers; shared memory is checked for it. So that few specs are made, the problem's batch is 0,
    and so is its `nrhs` unless the kernel is `compiled_for_nrhs`.
    """

    spec: Callable[[Problem, int, str, Gpu], KernelSpec | str | None]
    variants: tuple[str, ...] = ("packed", "spread")
    preference: Callable[[Problem, int, bool], tuple[str, ...]] = by_crowding  # given whether the GPU is crowded
    columns: Callable[[Problem], int] = right_hand_sides  # of the result, that the kernel works through in chunks
    compiled_for_nrhs: bool = False
    serves_smaller_orders: bool = False  # a reference does, as does a tuned kernel that is not compiled for its order
    width: Callable[[Request], int] = lambda request: request.problem.n  # as the kernel's argument has it


def column_class(columns: int, n: int) -> int:
    """The number of columns to compile for. There are few classes, so that a changing count seldom compiles."""
    if columns > MANY_COLUMNS:
        return MANY_COLUMNS
    return n if columns == n else power_of_two(columns)


def team_constants(team: Team, block: Block, registers: int) -> Constants:
    """What entry/group.cuh needs."""
    return {
        "TEAM_ROWS": team.rows,
        "TEAM_COLUMNS": team.columns,
        "THREADS": block.threads,
        "MIN_BLOCKS": resident_blocks(block, registers),
        "TILE_ELEMENTS": block.tile_elements,
        "SCRATCH_BYTES": block.scratch_bytes,
    }


def on_chip(
    source: str,
    rule: TeamRule,
    work: Work,
    variant: str,
    views: tuple[View, ...],
    constants: Constants,
    columns: int = 0,
    tile: tuple[int, int] | None = None,
) -> KernelSpec | None:
    """A kernel whose teams hold `work` in registers, and a matrix of that size, or of `tile`, in shared memory."""
    # Many columns need at least a warp, however small the matrix: there may be no other matrix to fill it.
    team = choose_team(rule, work, variant, least_size=32 if columns >= max(MANY_COLUMNS, work.n) else 1)
    if team is None:
        return None
    m, n = tile or (work.m, work.n)
    rows, own_columns = team.share(work.m, work.n)
    needs = rule.needs(work, team)
    block = block_of(team, max(tile_elements(m, n), needs.tile_elements), work.itemsize, needs.scratch_bytes)
    # Right-hand sides take the registers that the matrix has left, or a few if it is tiny.
    rhs_tile = min(ceil_div(max(columns, 1), team.columns), max(own_columns, 64 // (rows * work.itemsize)))
    constants = constants | team_constants(team, block, needs.registers)
    constants |= {"M": m, "N": n, "RHS_TILE": rhs_tile}
    chunk = rhs_tile * team.columns
    return KernelSpec(
        source_file(source), tuple(constants.items()), views, block.threads, block.matrices, chunk, block.shared_bytes
    )
