"""Measurements, and the CSV that keeps them.

Its first line names the GPU, the versions and the rates behind the floor. Then comes a `Row` for each case and
contender, and at the end a geometric mean for each contender.
"""

from __future__ import annotations

import contextlib
import csv
import io
import statistics
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .workers import Failure

# The parts of a run that are not among the comparisons of single calls.
HOST, PROGRAMS, FIRST_RUNS, WARM_UP = "host", "programs", "first_runs", "warm_up"
TRAINING, EXAMPLES, FUSED, LIBRARIES = "training", "examples", "fused", "libraries"

# Contenders of `libraries`, `fused` and `warm_up`.
REPLAY, ACCELERATED, REFERENCE = "replay", "accelerate", "reference kernel"

# Rows that hold a time, but no contender's.
FLOOR, LINEAR_ALGEBRA, TUNED_FROM, FIRST_CALLS = "floor", "its linear algebra", "tuned from", "first three calls"

MEAN = "geometric mean"


class Row(NamedTuple):
    comparison: str
    case: str
    contender: str
    time_us: float | None = None  # None if the call failed, or its result was wrong
    speedup: float | None = None  # over stock torch
    # These two describe the problem, and not the work that a routine really does.
    tflops: float | None = None  # the leading terms of LAPACK's counts, times four for complex numbers
    gbps: float | None = None  # each matrix read or written once, and only the triangle of a triangular input
    note: str = ""  # the dispatcher's pick, how far a program's results are from torch's, or the failure

    @classmethod
    def failed(cls, comparison: str, case: str, contender: str, cause: object) -> Row:
        return cls(comparison, case, contender, note=f"failed: {cause}")


def by_case(rows: Iterable[Row]) -> dict[str, dict[str, Row]]:
    """The rows of one comparison, by case and then by contender."""
    cases: dict[str, dict[str, Row]] = {}
    for row in rows:
        cases.setdefault(row.case, {})[row.contender] = row
    return cases


class Log:
    """A run in progress. A case's rows reach the file together, so a run that is killed keeps whole cases."""

    def __init__(self, path: Path | None, machine: str, resume: bool = False) -> None:
        self.machine = machine
        self.rows: list[Row] = []
        if resume and path and path.exists():
            self.machine, self.rows = load(path)
            if not f"{self.machine},".startswith(f"{machine},"):
                raise ValueError(f"{path} cannot be resumed on {machine}: it is from {self.machine}")
        self._path, self._start = path, time.perf_counter()
        self._said: set[object] = set()
        self.finish("started")  # a path that cannot be written fails now

    def add(self, *rows: Row) -> None:
        self.rows += rows
        for row in (row for row in rows if row.time_us is None):
            self.say_once((row.contender, row.case.split()[0], row.note), f"{row.case}: {row.contender} {row.note}")
        if self._path:
            with self._path.open("a", newline="") as file:
                file.write(_text(rows))

    def mention(self, *facts: str) -> None:
        """Add to the description of the machine."""
        self.machine += "".join(f", {fact}" for fact in facts if fact not in self.machine)
        self._save()

    def finish(self, step: str) -> None:
        self._save()
        self.say(step)

    def _save(self) -> None:
        if self._path:
            save(self._path, self.machine, self.rows)

    def say(self, text: str) -> None:
        print(f"{time.perf_counter() - self._start:5.1f} s  {text}", file=sys.stderr, flush=True)

    def say_once(self, topic: object, text: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            self.say(text)

    @contextlib.contextmanager
    def surviving(self, step: str) -> Iterator[None]:
        """For a worker's step that the run can do without."""
        try:
            yield
        except Failure as failure:
            self.say(f"{step} failed: {failure}")


def save(path: Path, machine: str, rows: Sequence[Row]) -> None:
    """After the measurements come the geometric means of each contender's speed-ups."""
    speedups: dict[tuple[str, str], list[float]] = {}
    for row in rows:
        if row.speedup:
            speedups.setdefault((row.comparison, row.contender), []).append(row.speedup)
    means = [
        Row(name, MEAN, contender, speedup=statistics.geometric_mean(values), note=f"of {len(values)} cases")
        for (name, contender), values in speedups.items()
    ]
    with path.open("w", newline="") as file:
        file.write(f"# {machine}\n{_text([Row._fields, *rows, *means])}")


def _text(lines: Iterable[Sequence[object]]) -> str:
    cells = ([f"{value:.6g}" if isinstance(value, float) else value for value in line] for line in lines)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(cells)
    return text.getvalue()


def load(*paths: Path) -> tuple[str, list[Row]]:
    """Of a measurement that several files have, the last counts."""
    machines, rows = [], {}
    for path in paths:
        with path.open(newline="") as file:
            machine, lines = file.readline().strip("# \r\n"), csv.reader(file)
            if tuple(next(lines, ())) != Row._fields:
                raise ValueError(f"{path} was not written by tools.bench")
            machines.append(machine)
            for name, case, contender, *numbers, note in lines:
                time_us, speedup, tflops, gbps = (float(number) if number else None for number in numbers)
                rows[name, case, contender] = Row(name, case, contender, time_us, speedup, tflops, gbps, note)
    fullest = [one for one in dict.fromkeys(machines) if not any(one != other and one in other for other in machines)]
    return "; ".join(fullest), [row for row in rows.values() if row.case != MEAN]
