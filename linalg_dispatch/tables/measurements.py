"""The timings behind a table: a CSV file beside it, which `explain`, `report` and the sweep read, and no call does."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..core.op import OPS
from ..core.problem import Candidate, Problem
from ..errors import warn_once
from . import packing
from .schema import TableError, printable, shares_as_columns
from .spelling import parse_candidate, parse_dtype, parse_name
from .writing import replace_file

# No backend: torch's own function, timed for comparison where the `torch` backend is vetoed. No table ranks it.
STOCK = Candidate("stock")

TIMED, PREDICTED, FAILED = "timed", "predicted", "failed"

_COLUMNS = "dtype,mode,adjoint,shared,n,rows,nrhs,batch,backend,status,wall_us,host_us,device_us,noise,traced"


class Measurement(NamedTuple):
    problem: Problem
    candidate: Candidate
    status: str  # PREDICTED: too slow to be worth running, so wall_us comes from smaller problems
    wall_us: float = 0.0  # a call, among back-to-back calls: what tables rank by
    host_us: float = 0.0
    device_us: float = 0.0
    noise: float = 0.0  # spread of the wall times, as a fraction
    traced: bool = False  # a shape from a user's program, not from the grid

    @property
    def busy_us(self) -> float:
        """The time on the device, where it is known. One that exceeds the wall time was taken with cold caches."""
        return min(self.wall_us, self.device_us) if self.device_us else self.wall_us


def path_for(folder: Path, op: str) -> Path:
    """Where a sweep writes. An installed package has a packed file beside it instead, which `read` falls back on."""
    return folder / f"{OPS[op].measured_as}.csv"


def exist(path: Path) -> bool:
    return path.is_file() or path.with_suffix(packing.SUFFIX).is_file()


def write(path: Path, provenance: dict[str, str], measurements: Iterable[Measurement]) -> None:
    rows = []
    for m in measurements:
        p = m.problem
        key = (p.dtype, p.mode, int(p.adjoint), int(p.shared), p.n, p.rows, p.nrhs, p.batch, str(m.candidate))
        times = [f"{value:.1f}" if value else "" for value in (m.wall_us, m.host_us, m.device_us)]
        rows.append((*key, m.status, *times, f"{m.noise:.2f}" if m.status == TIMED else "", int(m.traced)))
    lines = [f"# {json.dumps(provenance)}", _COLUMNS, *(",".join(map(str, row)) for row in sorted(rows))]
    replace_file(path, "\n".join(lines) + "\n")


def read(path: Path) -> tuple[dict[str, str], list[Measurement]]:
    """The provenance and the measurements; both empty if there is no such file. Raises TableError."""
    if not exist(path):
        return {}, []
    file = io.StringIO(_text(path))
    rows = csv.reader(file)
    try:
        provenance = {key: printable(str(text)) for key, text in dict(json.loads(file.readline()[1:])).items()}
        if next(rows, None) != _COLUMNS.split(","):
            raise ValueError(f"expected the columns {_COLUMNS}")
        return provenance, [_measurement(path.stem, row) for row in rows if row]
    except (ValueError, TypeError, RecursionError, csv.Error) as error:
        raise TableError(path, rows.line_num + 1, f"damaged measurements: {error}") from None


def nearest(measurements: Iterable[Measurement], problem: Problem) -> list[Measurement]:
    """For each candidate, its measurement in the problem's dtype at the most similar shape."""

    def distance(m: Measurement) -> float:
        p, q = _as_looked_up(m.problem), _as_looked_up(problem)
        sizes = (p.n, q.n, 3), (p.rows, q.rows, 1), (p.nrhs, q.nrhs, 1), (p.batch, q.batch, 1)
        kind = 2 * (p.adjoint != q.adjoint) + 2 * (p.mode != q.mode) + 2 * (m.problem.shared != problem.shared)
        return kind + sum(weight * abs(math.log((a or 1) / (b or 1))) for a, b, weight in sizes)

    found: dict[Candidate, Measurement] = {}
    for m in sorted((m for m in measurements if m.problem.dtype == problem.dtype), key=distance):
        found.setdefault(m.candidate, m)
    return list(found.values())


def read_or_warn(path: Path) -> tuple[dict[str, str], list[Measurement]]:
    """For a reader that can do without them: a file that cannot be read counts as none."""
    try:
        return read(path)
    except (TableError, OSError) as error:
        warn_once(str(error))
        return {}, []


def _text(path: Path) -> str:
    if path.is_file():
        return path.read_text(encoding="utf-8-sig", errors="replace")
    packed = path.with_suffix(packing.SUFFIX)
    try:
        return packing.unpack(packed)
    except ValueError as error:
        raise TableError(packed, 1, f"damaged measurements: {error}") from None


def is_far(problem: Problem, measured: Problem) -> bool:
    """Whether the times of the one say little of the other's: they lie further apart than the sweep's own shapes."""
    problem, measured = _as_looked_up(problem), _as_looked_up(measured)
    sizes = (problem.n, measured.n), (problem.rows, measured.rows)
    counts = (problem.nrhs, measured.nrhs), (problem.batch, measured.batch)
    return any(max(pair) > most * min(pair) for pairs, most in ((sizes, 3), (counts, 12)) for pair in pairs)


def _as_looked_up(problem: Problem) -> Problem:
    return problem.as_one_matrix() if problem.shared and shares_as_columns(OPS[problem.op]) else problem


def _measurement(op: str, row: list[str]) -> Measurement:
    dtype, mode, adjoint, shared, n, rows, nrhs, batch, backend, status, *numbers, traced = row
    sizes = int(batch), int(n), int(rows)
    options = {"adjoint": adjoint == "1", "mode": printable(mode), "shared": shared == "1"}
    problem = Problem.of(op, *sizes, parse_dtype(dtype), int(nrhs), options)
    wall, host, device, noise = (float(number or 0) for number in numbers)
    status = parse_name(status, (TIMED, PREDICTED, FAILED), "status")
    if min(sizes) < 1 or problem.nrhs < 0 or not (status == FAILED or 0 < wall < math.inf):
        raise ValueError("sizes and times must be positive")
    candidate = STOCK if backend == STOCK.backend else parse_candidate(backend)
    return Measurement(problem, candidate, status, wall, host, device, noise, traced == "1")
