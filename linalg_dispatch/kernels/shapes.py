"""The team that each family of kernels gets, for a size, a dtype and a variant.

"packed" gives a matrix few threads with many registers each, which wastes the least work when the GPU is full.
"spread" gives it more, which shortens the chain of steps when the batch is small. Below n = 32 a launch outlasts that
chain, and the two are mostly the same. The numbers are the fastest of the teams timed on an H100.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .teams import Team, mailbox_bytes, power_of_two


class Work(NamedTuple):
    """What a team holds: an m x n matrix of elements of that many bytes."""

    m: int
    n: int
    itemsize: int

    def words(self, team: Team) -> int:
        rows, columns = team.share(self.m, self.n)
        return rows * columns * self.itemsize // 4

    def edge_words(self, team: Team) -> int:
        return sum(team.share(self.m, self.n)) * self.itemsize // 4


class Needs(NamedTuple):
    registers: int  # a thread: an estimate, from the compiler's reports
    scratch_bytes: int


class Family(NamedTuple):
    first_choice: Callable[[Work, bool], Team]  # the flag is for "spread"
    needs: Callable[[Work, Team], Needs]


def choose_team(family: Family, work: Work, variant: str, least_size: int = 1) -> Team | None:
    """The first choice, grown until it has registers to spare. None if no block has enough."""
    team = family.first_choice(work, variant == "spread")
    tight: dict[int, Team] = {}
    while team.size <= 512:
        registers = family.needs(work, team).registers
        if team.size >= least_size and registers <= team.register_limit:
            if registers <= 240:
                return team
            tight.setdefault(registers, team)
        team = _with_more_threads(work, team)
    return tight[min(tight)] if tight else None


def _by_size(size: int, *steps: tuple[int, int]) -> int:
    """Each step is a largest size, and the value up to it. The last one serves all beyond too."""
    return next((value for largest, value in steps if size <= largest), steps[-1][1])


def _with_more_threads(work: Work, team: Team) -> Team:
    """Along the side on which a thread holds more."""
    rows, columns = team.share(work.m, work.n)
    return Team(2 * team.rows, team.columns) if team.rows < 32 and rows > columns else Team(team.rows, 2 * team.columns)


def _lu_team(work: Work, spread: bool) -> Team:
    columns = _by_size(work.n, (32, 1), (72, 2), (128, 4), (144, 8))
    rows = _by_size(work.m, (3, 1), (6, 2), (12, 4), (24, 8), (32, 32), (48, 16), (128, 32), (144, 16), (145, 32))
    if spread and work.n > 32:
        return Team(rows if work.m <= 48 else 32, min(8, 2 * columns))
    return Team(rows, columns)


def _lu_needs(work: Work, team: Team) -> Needs:
    rows, columns = team.share(work.m, work.n)
    column_boxes = 1 if team.columns == 1 else 2 * team.rows
    boxes = team.columns * mailbox_bytes(columns, work.itemsize) + column_boxes * mailbox_bytes(rows, work.itemsize)
    # A thread takes in the whole pivot row at once if it is alone in its row. Else the compiler can spread that out.
    edges = work.edge_words(team) if team.columns == 1 or rows > 4 else min(work.edge_words(team), 12)
    registers = work.words(team) + edges + rows + 24
    return Needs(registers, boxes + min(work.m, work.n) * (work.itemsize + 4) + 4 * work.m)


def _inverse_team(work: Work, spread: bool) -> Team:
    """Gauss-Jordan broadcasts whole rows to the end, so it gains more from a second row in each thread."""
    if not spread and 24 < work.n <= 32 and work.itemsize > 4:
        return Team(16, 2)
    return Team(32, 4) if 48 < work.n <= 64 else _lu_team(work, spread)


def _inverse_needs(work: Work, team: Team) -> Needs:
    registers = work.words(team) + work.edge_words(team) + team.share(work.m, work.n)[0] + 24
    return _lu_needs(work, team)._replace(registers=registers)


def _cholesky_team(work: Work, spread: bool) -> Team:
    if work.n <= 32:
        return Team(_by_size(work.n, (4, 1), (8, 4), (24, 8), (32, 32 if spread or work.itemsize > 4 else 16)), 1)
    return Team(16, 8) if spread or work.n > 72 else Team(8, 4)


def _cholesky_needs(work: Work, team: Team) -> Needs:
    return Needs((work.words(team) + 3 * work.edge_words(team)) // 2 + 24, work.n * work.itemsize)


def _householder_team(work: Work, spread: bool) -> Team:
    """A column's sums cost shuffles in every column, so few threads share one."""
    team = Team(_by_size(work.m, (3, 1), (6, 2), (32, 4), (128, 8), (256, 16), (257, 32)), power_of_two(work.n / 8))
    while team.size < 256 and team.columns < work.n and work.words(team) > (32 if spread else 64):
        team = Team(team.rows, 2 * team.columns)
    return team


def _householder_needs(work: Work, team: Team) -> Needs:
    return Needs(work.words(team) + work.edge_words(team) + 32, min(work.m, work.n) * work.itemsize)


def _substitution_team(work: Work, spread: bool) -> Team:
    """The factor fills shared memory, so even one column needs enough threads for the multiprocessor to stay busy."""
    least_size = _by_size(work.m, (3, 1), (8, 4), (16, 8), (24, 16), (32, 32))
    columns = min(32, power_of_two(work.n if work.m <= 3 else work.n / 4))
    rows = _by_size(work.m, (3, 1), (64, 4), (128, 8)) * (2 if spread and 32 < work.m <= 64 else 1)
    return Team(max(rows, least_size // columns), columns)


def _substitution_needs(work: Work, team: Team) -> Needs:
    return Needs(work.words(team) + work.edge_words(team) + 32, 8 * work.m + 16)


LU = Family(_lu_team, _lu_needs)
INVERSE = Family(_inverse_team, _inverse_needs)
CHOLESKY = Family(_cholesky_team, _cholesky_needs)
HOUSEHOLDER = Family(_householder_team, _householder_needs)
SUBSTITUTION = Family(_substitution_team, _substitution_needs)
