"""The team that each family of kernels gets, for a size, a dtype and a variant.

"packed" gives a matrix few threads with many registers each, which wastes the least work when the GPU is full.
"spread" gives it many, which shortens the chain of steps when the batch is small.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .teams import ALL_TEAMS, Team, mailbox_bytes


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


class Family(NamedTuple):
    registers: Callable[[Work, Team], int]  # an estimate, from the compiler's reports
    scratch_bytes: Callable[[Work, Team], int]
    words: dict[str, int]  # of the matrix that a thread should hold, by variant
    most_rows: int  # of threads


def _elimination_scratch(work: Work, team: Team) -> int:
    rows, columns = team.share(work.m, work.n)
    column_boxes = 1 if team.columns == 1 else 2 * team.rows
    boxes = team.columns * mailbox_bytes(columns, work.itemsize) + column_boxes * mailbox_bytes(rows, work.itemsize)
    return boxes + min(work.m, work.n) * (work.itemsize + 4) + 4 * work.m


ELIMINATION = Family(
    lambda work, team: work.words(team) + work.edge_words(team) + team.share(work.m, 1)[0] + 24,
    _elimination_scratch,
    {"packed": 64, "spread": 16},
    32,
)
CHOLESKY = Family(
    lambda work, team: (work.words(team) + 3 * work.edge_words(team)) // 2 + 24,
    lambda work, team: work.n * work.itemsize,
    {"packed": 128, "spread": 32},
    16,
)
HOUSEHOLDER = Family(
    lambda work, team: work.words(team) + work.edge_words(team) + 32,
    lambda work, team: min(work.m, work.n) * work.itemsize,
    {"packed": 64, "spread": 16},
    8,
)
SUBSTITUTION = Family(
    lambda work, team: work.words(team) + work.edge_words(team) + 32,
    lambda work, team: 8 * work.m + 16,
    {"packed": 32, "spread": 8},
    8,
)


def choose_team(family: Family, work: Work, variant: str, least_size: int = 1) -> Team | None:
    """None if no team has registers enough."""
    fitting = [
        team
        for team in ALL_TEAMS
        if team.size >= least_size and team.rows < 2 * work.m and family.registers(work, team) <= team.register_limit
    ]
    return min(fitting, key=lambda team: _rank(family, work, variant, team), default=None)


def _rank(family: Family, work: Work, variant: str, team: Team) -> tuple[int, ...]:
    too_large = max(work.words(team), family.words[variant])
    return team.size > 512, too_large, team.size, abs(team.rows - family.most_rows)
