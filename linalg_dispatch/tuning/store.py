"""One GPU's folder during a sweep: its measurements, the record that lets a sweep resume, and the fitted tables."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ..backends.base import Target
from ..core.op import OPS
from ..core.problem import TORCH, Candidate, Problem
from ..cuda import background, devices
from ..dispatch.selection import veto
from ..tables import measurements
from ..tables.measurements import FAILED, STOCK, Measurement
from ..tables.schema import Rule, Table
from ..tables.writing import format_table, replace_file
from .fitting import fit
from .grid import Line
from .processes import process_pool
from .pruning import without_idle_variants

UNFINISHED = "unfinished.json"
_HEADER = "# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.\n"


class Store:
    def __init__(self, folder: Path, provenance: dict[str, str], ops: Iterable[str]) -> None:
        self._folder = folder
        self._provenance = provenance
        self._setup = {key: text for key, text in provenance.items() if key != "date"}
        self._measurements = {op: measurements.read(measurements.path_for(folder, op))[1] for op in ops}
        self._changed: set[str] = set()
        self._done = self._read_unfinished()

    def is_done(self, line: Line) -> bool:
        """Whether a sweep that was cut short has measured the line, with the same software."""
        return _key(line) in self._done

    def measured(self, line: Line) -> list[Measurement]:
        return [m for m in self._measurements[line.problem.op] if _lies_on(m, line)]

    def add(self, line: Line, found: list[Measurement]) -> None:
        """They replace the older measurements of that stretch of the line."""
        op = line.problem.op
        if found:
            self._measurements[op] = [m for m in self._measurements[op] if not _lies_on(m, line)] + found
            self._changed.add(op)
        self._done.add(_key(line))

    def save(self, finished: bool = False) -> None:
        for op in self._changed:
            measurements.write(measurements.path_for(self._folder, op), self._provenance, self._measurements[op])
        self._changed.clear()
        if finished:
            (self._folder / UNFINISHED).unlink(missing_ok=True)
        elif self._done:  # last, so that it never claims more than the files hold
            replace_file(self._folder / UNFINISHED, json.dumps({"setup": self._setup, "done": sorted(self._done)}))

    def _read_unfinished(self) -> set[str]:
        try:
            record = json.loads((self._folder / UNFINISHED).read_bytes())
            return set(record["done"]) if record["setup"] == self._setup else set()
        except (OSError, ValueError, KeyError, TypeError):
            return set()


def refit(folder: Path, ops: Iterable[str] = OPS) -> dict[Path, int]:
    """Write the table of each op that has measurements in the folder. Returns the number of rules in each."""
    fits, written = {}, {}
    with process_pool(background.cores()) as pool:
        for measured_op in dict.fromkeys(OPS[op].measured_as for op in ops):
            provenance, found = measurements.read(measurements.path_for(folder, measured_op))
            if found := [m for m in found if m.candidate != STOCK]:
                fits[measured_op] = provenance, pool.submit(_fit_all, found, provenance.get("gpu", ""))
    for measured_op, (provenance, fitting) in fits.items():
        rules = fitting.result()
        for op in (op for op in OPS if OPS[op].measured_as == measured_op):
            note = {} if op == measured_op else {"note": f"Fitted to the measurements of {measured_op}."}
            path = folder / f"{op}.yaml"
            if path.is_file() and not path.read_bytes().startswith(_HEADER.encode()):
                replace_file(path.with_suffix(".yaml.old"), path.read_text("utf-8", "replace"))  # written by a person
            replace_file(path, _HEADER + format_table(Table(op, provenance | note, rules)))
            written[path] = len(rules)
    return written


def _fit_all(found: list[Measurement], gpu: str) -> tuple[Rule, ...]:
    op = OPS[found[0].problem.op]
    return tuple(without_idle_variants(rule, op, found) for rule in fit(found + _never_tried(found, gpu)))


def _never_tried(found: list[Measurement], gpu: str) -> list[Measurement]:
    """To the fit, a candidate absent from a line is vetoed there, and so harmless to rank. Bar those that are not.

    They arise when sweeps are merged across the arrival of a backend. torch has always been there, but its vetoes
    depend on its version, which the fit must not.
    """
    tried: dict[Problem, set[Candidate]] = defaultdict(set)
    on_grid = [m for m in found if not m.traced]
    for m in on_grid:
        tried[m.problem.at_batch(0)].add(m.candidate)
    everyone, target = set().union(*tried.values()) - {TORCH}, Target(None, devices.gpu_named(gpu))
    return [
        Measurement(problem, candidate, FAILED)
        for problem in {m.problem for m in on_grid}
        for candidate in everyone - tried[problem.at_batch(0)]
        if veto(candidate, problem, target) is None
    ]


def _key(line: Line) -> str:
    return " ".join(map(str, (line.problem, line.traced, *line.batches)))


def _lies_on(measurement: Measurement, line: Line) -> bool:
    problem = measurement.problem
    if measurement.traced != line.traced or problem.at_batch(0) != line.problem:
        return False
    return problem.batch in line.batches if line.traced else line.batches[0] <= problem.batch <= line.batches[-1]
