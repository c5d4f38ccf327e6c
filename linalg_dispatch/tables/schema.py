"""What a table holds: rules, each of which ranks backends for a box of problems."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from ..core.op import Op
from ..core.problem import ITEMSIZE, Candidate, Problem

FORMAT = 1
UNBOUNDED = 2**63

# Backends that pay a launch or more for each matrix. A fitted table ranks them only at batches where they were timed.
LOOPED = ("cusolver_looped", "cupy")
# Backends that run our kernels, and so compile.
OURS = ("custom", "composite")


class Range(NamedTuple):
    """Both ends belong to it. No size is under 1, so 1 stands for an open lower end."""

    low: int = 1
    high: int = UNBOUNDED

    def __str__(self) -> str:
        if self.low == self.high:
            return str(self.low)
        return f"{self.low}..{'' if self.high == UNBOUNDED else self.high}"

    def holds(self, value: int) -> bool:
        return self.low <= value <= self.high

    def covers(self, other: Range) -> bool:
        return self.low <= other.low and other.high <= self.high


class Rule(NamedTuple):
    """A condition that a file leaves out holds for every problem."""

    use: tuple[Candidate, ...]
    dtype: tuple[str, ...] = tuple(ITEMSIZE)
    mode: tuple[str, ...] = ()  # none for any: the choices belong to the op
    adjoint: tuple[bool, ...] = (False, True)
    shared: tuple[bool, ...] = (False, True)
    n: Range = Range()
    rows: Range = Range()
    nrhs: Range = Range()
    batch: Range = Range()
    line: int = 0  # in the file that it was read from

    def holds_at_some_batch(self, problem: Problem) -> bool:
        has_its_sizes = self.n.holds(problem.n) and self.nrhs.holds(problem.nrhs or 1) and self.rows.holds(problem.rows)
        return has_its_sizes and self.holds_at_some_size(problem)

    def holds_at_some_size(self, problem: Problem) -> bool:
        return (
            problem.dtype in self.dtype
            and problem.adjoint in self.adjoint
            and problem.shared in self.shared
            and (not self.mode or problem.mode in self.mode)
        )

    def covers(self, other: Rule) -> bool:
        """Whether this rule holds wherever the other does."""
        return (
            self.n.covers(other.n)
            and self.batch.covers(other.batch)
            and self.nrhs.covers(other.nrhs)
            and self.rows.covers(other.rows)
            and all(_includes(getattr(self, key), getattr(other, key)) for key in CHOICE_KEYS)
        )


def _includes(choices: tuple[object, ...], others: tuple[object, ...]) -> bool:
    return not choices or (bool(others) and set(others) <= set(choices))


def choices_of(op: Op) -> dict[str, tuple[Any, ...]]:
    """Each of CHOICE_KEYS that the op's rules may have, with all its values in their usual order."""
    ranked = {option.name: option.choices or (False, True) for option in op.ranked_options}
    return {"dtype": tuple(ITEMSIZE), **ranked, **({"shared": (False, True)} if op.broadcasts else {})}


def shares_as_columns(op: Op) -> bool:
    """Every backend solves with a shared square matrix as with one matrix that has the columns of the whole batch."""
    return op.broadcasts and op.has_rhs and not op.rectangular


CHOICE_KEYS = ("dtype", "mode", "adjoint", "shared")
RANGE_KEYS = ("n", "rows", "nrhs", "batch")

PROVENANCE_KEYS = ("gpu", "architecture", "driver", "cuda", "torch", "cupy", "linalg_dispatch", "date", "note")


class Table(NamedTuple):
    op: str
    provenance: dict[str, str]
    rules: tuple[Rule, ...]  # the first that holds wins


class TableError(ValueError):
    """A table that cannot be used, with the file, the line and the cause."""

    def __init__(self, path: Path | str, line: int, cause: str) -> None:
        super().__init__(printable(f"{path}, line {line}: {cause}"))


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
