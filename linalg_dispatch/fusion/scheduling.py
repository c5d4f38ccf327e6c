"""How many threads take a problem, and where each array lies.

One thread is best wherever a problem fits its registers: nothing is exchanged, and no lane idles. A larger problem gets
a team within a warp. Its arrays then lie in shared memory, and the team shares out each op's elements.
"""

from __future__ import annotations

import dataclasses
import enum
from typing import NamedTuple

from ..core.problem import Gpu
from ..kernels.host.teams import ceil_div, power_of_two
from ..recording.refusal import Refusal
from .primitives import Sizes
from .program import Array, Kind, Loop, Op, Program, Role

LONGEST_UNROLLED = 256  # elements of an op that one thread takes without a loop
MOST_WORKSPACE = 2**20  # bytes a problem
_MOST_WORK_ALONE = 24_000  # in the code of one thread, which takes the compiler about 8 s
# Of one thread. It has 1020 in registers, but the compiler interleaves ops, and some spills cost less than a team.
_MOST_LIVE_BYTES = 2200
_LARGEST_IN_REGISTERS, _LARGEST_INDEXED = 1024, 512  # bytes
_STAGED_BYTES, _BLOCK_BYTES = 768, 2**13  # of a thread's operands or results; of those that a block has in common
LARGEST_FOR_A_TEAM = 2**14  # bytes in shared memory
_WARP_BYTES = 2**14  # with more, too few warps fit on a multiprocessor
_THREADS_ALONE = 128
_WARPS_OF_TEAMS = 16  # on a multiprocessor, which leaves each thread 128 registers


class Space(enum.Enum):
    REGISTERS = enum.auto()  # or local memory, if it is indexed
    WARP = enum.auto()  # shared memory, with a row for each of the warp's problems
    BLOCK = enum.auto()  # shared memory, once
    WORKSPACE = enum.auto()
    TENSOR = enum.auto()  # it is read or written where it lies
    CODE = enum.auto()  # a constant


class Place(NamedTuple):
    space: Space
    offset: int = 0  # bytes


@dataclasses.dataclass
class Schedule:
    team: int
    threads: int = 32
    least_blocks: int = 0  # on a multiprocessor, which bounds the registers. With 0 the compiler weighs that itself.
    places: dict[Array, Place] = dataclasses.field(default_factory=dict)
    lives: dict[Array, tuple[int, int]] = dataclasses.field(default_factory=dict)  # the first op and the last
    sums: dict[Array, int] = dataclasses.field(default_factory=dict)  # where a warp's running sums lie in its workspace
    scratch_offset: int = 0  # of the primitives, in the warp's shared memory
    scratch_bytes: int = 0  # a problem
    block_bytes: int = 0
    warp_bytes: int = 0
    workspace_bytes: int = 0  # a warp

    @property
    def seats(self) -> int:
        return 32 // self.team

    @property
    def shared_bytes(self) -> int:
        return self.block_bytes + self.threads // 32 * self.warp_bytes


def pitch_of(array: Array) -> int:
    return array.size | 1


def for_one_thread(program: Program, gpu: Gpu) -> Schedule | None:
    lives = _lives(program)
    found = _laid_out(program, lives, 1, gpu) if _suits_one_thread(program, lives) else None
    return found if found and found.shared_bytes <= gpu.shared_memory else None


def for_a_team(program: Program, gpu: Gpu) -> Schedule:
    lives, team = _lives(program), _team_for(program)
    while (found := _laid_out(program, lives, team, gpu)).warp_bytes > _WARP_BYTES and team < 32:
        team *= 2
    if found.shared_bytes > gpu.shared_memory:
        needed, present = found.shared_bytes // 1024, gpu.shared_memory // 1024
        raise Refusal(f"a problem needs {needed} KiB of shared memory, and the GPU has {present}")
    return found


def _lives(program: Program) -> dict[Array, tuple[int, int]]:
    """By the ops as they stand in the code. What a loop does not keep within a turn lives through all of it."""
    lives: dict[Array, tuple[int, int]] = dict.fromkeys(program.operands, (-1, -1))
    at = 0
    for item in program.items:
        body = item.body if isinstance(item, Loop) else [item]
        earlier, end = set(lives), at + len(body) - 1
        for op in body:
            for view in op.views:
                lasts = view.array in earlier or bool(view.shift)
                first, last = lives.get(view.array, (end - len(body) + 1 if lasts else at, at))
                lives[view.array] = min(first, end - len(body) + 1) if lasts else first, max(last, end if lasts else at)
            at += 1
    return lives | {array: (lives.get(array, (at,))[0], at) for array in program.results}


def _is_in_registers(array: Array) -> bool:
    return array.role is Role.TEMPORARY and array.bytes <= (
        _LARGEST_INDEXED if array.is_indexed else _LARGEST_IN_REGISTERS
    )


def is_unrolled(op: Op) -> bool:
    return op.kind is Kind.CALL or op.work <= LONGEST_UNROLLED


def _suits_one_thread(program: Program, lives: dict[Array, tuple[int, int]]) -> bool:
    code = total = long = 0
    for op, turns in program.ops():
        if op.kind is Kind.CALL and not (
            op.detail[0].suits_one_thread(Sizes.of(op)) and op.work <= _MOST_WORK_ALONE // 3
        ):
            return False
        code, total = code + op.work * is_unrolled(op), total + op.work * turns
        long += op.work * turns * (not is_unrolled(op))
    changes = [0] * (max((last for _, last in lives.values()), default=0) + 2)
    for array, (first, last) in lives.items():
        if _is_in_registers(array) and not array.is_indexed:
            changes[first] += array.bytes
            changes[last + 1] -= array.bytes
    live = most = 0
    for change in changes:
        live += change
        most = max(most, live)
    return code <= _MOST_WORK_ALONE and most <= _MOST_LIVE_BYTES and long <= total / 3


def _team_for(program: Program) -> int:
    """About eight elements a thread in the ops that take the time."""
    weights = sorted(
        (max(view.size for view in op.results or op.views), op.work * turns) for op, turns in program.ops()
    )
    half, typical = sum(weight for _, weight in weights) / 2, 1
    for typical, weight in weights:  # noqa: B007
        if (half := half - weight) <= 0:
            break
    least = [op.detail[0].least_team(Sizes.of(op)) for op, _ in program.ops() if op.kind is Kind.CALL]
    return min(32, power_of_two(max(4, typical / 9, *least)))


def _laid_out(program: Program, lives: dict[Array, tuple[int, int]], team: int, gpu: Gpu) -> Schedule:
    found = Schedule(team, lives=lives)
    spaces = {array: _space_for(array, team) for array in lives}
    if team == 1:
        for roles in ((Role.MAPPED,), (Role.RESULT, Role.SUM)):
            _spill([array for array in lives if array.role in roles], _STAGED_BYTES, spaces)
        _spill([array for array in lives if array.role is Role.SHARED], _BLOCK_BYTES, spaces)

    def in_space(space: Space) -> list[Array]:
        return [array for array in lives if spaces[array] is space]

    calls = [op for op, _ in program.ops() if op.kind is Kind.CALL and team > 1]
    most = max((op.detail[0].scratch_bytes(Sizes.of(op), team) for op in calls), default=0)
    found.scratch_bytes = most and (ceil_div(most, 16) | 1) * 16
    found.places = {array: Place(space) for array, space in spaces.items()}
    rows = {array: found.seats * pitch_of(array) * array.dtype.itemsize for array in in_space(Space.WARP)}
    found.scratch_offset = _allocate(found, Space.WARP, rows)
    found.warp_bytes = found.scratch_offset + found.seats * found.scratch_bytes
    for array in in_space(Space.BLOCK):
        found.places[array] = Place(Space.BLOCK, found.block_bytes)
        found.block_bytes += _rounded(array.bytes)
    found.workspace_bytes = _allocate(
        found, Space.WORKSPACE, {a: found.seats * a.bytes for a in in_space(Space.WORKSPACE)}
    )
    if found.workspace_bytes > found.seats * MOST_WORKSPACE:
        raise Refusal(f"a problem needs over {MOST_WORKSPACE // 2**20} MiB of memory")
    for array in program.results:
        if array.role is Role.SUM:
            found.sums[array] = found.workspace_bytes
            found.workspace_bytes += _rounded(array.bytes)
    # The exponential of a team passes block barriers, so such a block is one warp.
    found.threads = _THREADS_ALONE if team == 1 else 32
    while found.threads > 32 and found.shared_bytes > gpu.shared_memory // 4:
        found.threads //= 2
    found.least_blocks = (
        0 if team == 1 else max(1, min(_WARPS_OF_TEAMS, gpu.shared_memory // (found.shared_bytes + 1024)))
    )
    return found


def _space_for(array: Array, team: int) -> Space:
    if array.role is Role.CONSTANT:
        return Space.CODE
    if array.role is Role.SHARED:
        return Space.BLOCK if team == 1 else Space.TENSOR
    if team == 1 and array.role is Role.TEMPORARY:
        return Space.REGISTERS if _is_in_registers(array) else Space.WORKSPACE
    is_a_pool = array.role is Role.TEMPORARY and array.is_indexed and array.bytes > LARGEST_FOR_A_TEAM // 8
    return _beyond_shared_memory(array) if array.bytes > LARGEST_FOR_A_TEAM or is_a_pool else Space.WARP


def _beyond_shared_memory(array: Array) -> Space:
    return Space.WORKSPACE if array.role in (Role.TEMPORARY, Role.SUM) else Space.TENSOR


def _spill(arrays: list[Array], room: int, spaces: dict[Array, Space]) -> None:
    """The smallest are staged."""
    for array in sorted(arrays, key=lambda array: array.bytes):
        if (room := room - array.bytes) < 0:
            spaces[array] = _beyond_shared_memory(array)


def _allocate(found: Schedule, space: Space, sizes: dict[Array, int]) -> int:
    """Each array takes the first gap among those that live beside it. Returns the bytes that all take."""
    taken: list[tuple[int, int, int]] = []  # the first byte, the end, and the last op
    total = 0
    for array in sorted(sizes, key=lambda array: found.lives[array][0]):
        (first, last), size, start = found.lives[array], _rounded(sizes[array]), 0
        taken = sorted(each for each in taken if each[2] >= first)
        for other_start, other_end, _ in taken:
            if start + size <= other_start:
                break
            start = max(start, other_end)
        taken.append((start, start + size, last))
        found.places[array], total = Place(space, start), max(total, start + size)
    return total


def _rounded(size: int) -> int:
    return ceil_div(size, 16) * 16
