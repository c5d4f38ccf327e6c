"""Find the rule of one table that holds for a problem."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from ..core.op import OPS
from ..core.problem import Candidate, Problem
from .schema import LOOPED, Rule, Table, shares_as_columns


class Source(NamedTuple):
    """A table, and how it was found."""

    table: Table
    path: Path
    match: str  # one of folders.MATCHES


class Ranking(NamedTuple):
    candidates: tuple[Candidate, ...]
    rule: Rule | None = None  # None if no table covers the problem
    source: Source | None = None


class Boxes:
    """One table's rules for one op, dtype and so on, as the ends of their ranges."""

    def __init__(self, source: Source, problem: Problem) -> None:
        def boxes(kind: Problem, unranked: tuple[str, ...] = ()) -> list[tuple[Any, ...]]:
            rules = (rule for rule in source.table.rules if rule.holds_at_some_size(kind))
            uses = ((rule, tuple(c for c in rule.use if c.backend not in unranked)) for rule in rules)
            return [(*r.n, *r.batch, *r.rows, *r.nrhs, Ranking(use, r, source)) for r, use in uses if use]

        self._own = boxes(problem)
        # A person's table means just what it says. A loop is left out, since many matrices may each be shared by a few.
        folds = problem.shared and shares_as_columns(OPS[problem.op]) and "gpu" in source.table.provenance
        self._unshared = boxes(problem._replace(shared=False), LOOPED) if folds else []

    def first(self, n: int, rows: int, nrhs: int, batch: int) -> Ranking | None:
        """A shared matrix that has no rule of its own counts as one matrix with the columns of the whole batch.

        Where the rules do not reach that many, the columns are dealt out to the fewest matrices at which they do.
        """
        ranking, matrices = _first(self._own, n, rows, nrhs, batch), 1
        while ranking is None and self._unshared and matrices <= nrhs * batch:
            ranking = _first(self._unshared, n, rows, -(-nrhs * batch // matrices), matrices)
            matrices *= 2
        return ranking


def _first(boxes: list[tuple[Any, ...]], n: int, rows: int, nrhs: int, batch: int) -> Ranking | None:
    for low, high, fewest, most, rows_low, rows_high, nrhs_low, nrhs_high, ranking in boxes:
        if (
            low <= n <= high
            and fewest <= batch <= most
            and nrhs_low <= nrhs <= nrhs_high
            and rows_low <= rows <= rows_high
        ):
            return ranking
    return None
