"""Measurements as CSV, and as Markdown tables."""

from __future__ import annotations

import csv
import statistics
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .cases import COMPARISONS, OURS, PEERS

HOST = "host"
_MEAN = "geometric mean"


class Row(NamedTuple):
    comparison: str
    case: str
    contender: str
    time_us: float | None = None  # None if the call failed, or its result was wrong
    speedup: float | None = None  # over stock torch
    tflops: float | None = None
    gbps: float | None = None
    note: str = ""  # the dispatcher's pick, or the failure


def save(path: Path, machine: str, rows: Sequence[Row]) -> None:
    """After the measurements come the geometric means of each contender's speed-ups."""
    speedups: dict[tuple[str, str], list[float]] = {}
    for row in rows:
        if row.speedup:
            speedups.setdefault((row.comparison, row.contender), []).append(row.speedup)
    means = [
        Row(name, _MEAN, contender, speedup=statistics.geometric_mean(values), note=f"of {len(values)} cases")
        for (name, contender), values in speedups.items()
    ]
    with path.open("w", newline="") as file:
        file.write(f"# {machine}\n")
        cells = ([f"{v:.6g}" if isinstance(v, float) else v for v in row] for row in [*rows, *means])
        csv.writer(file, lineterminator="\n").writerows([Row._fields, *cells])


def load(path: Path) -> tuple[str, list[Row]]:
    with path.open(newline="") as file:
        machine, lines = file.readline().strip("# \r\n"), csv.reader(file)
        if tuple(next(lines, ())) != Row._fields:
            raise ValueError(f"{path} was not written by tools.bench")
        rows = []
        for name, case, contender, *numbers, note in lines:
            time_us, speedup, tflops, gbps = (float(number) if number else None for number in numbers)
            rows.append(Row(name, case, contender, time_us, speedup, tflops, gbps, note))
    return machine, [row for row in rows if row.case != _MEAN]


def markdown(machine: str, rows: Sequence[Row]) -> Iterator[str]:
    yield f"{machine}. Times are in microseconds."
    for name in dict.fromkeys(row.comparison for row in rows):
        chosen = [row for row in rows if row.comparison == name]
        yield f"\n### {'Cost on the host' if name == HOST else COMPARISONS[name].title}\n"
        yield from _comparison(chosen, with_gains=name != HOST)


def _comparison(rows: Sequence[Row], with_gains: bool) -> Iterator[str]:
    contenders = sorted(dict.fromkeys(row.contender for row in rows), key=OURS.__eq__)
    cases: dict[str, dict[str, Row]] = {}
    for row in rows:
        cases.setdefault(row.case, {})[row.contender] = row
    gains = ["picked", "vs torch", "vs best peer", "TFLOP/s", "GB/s"] if with_gains else []
    yield _line(["case", *contenders, *gains])
    yield _line(["---", *["---:"] * (len(contenders) + len(gains))])

    over_peers = []
    for case, found in cases.items():
        times = [(_number(found[name].time_us) or "failed") if name in found else "" for name in contenders]
        ours, cells = found.get(OURS), [""] * len(gains)
        if with_gains and ours and ours.time_us:
            peers = [row.time_us for row in found.values() if row.contender in PEERS and row.time_us]
            over_peer = min(peers) / ours.time_us if peers else None
            over_peers.append(over_peer)
            cells = [ours.note, _gain([ours.speedup]), _gain([over_peer]), _number(ours.tflops), _number(ours.gbps)]
        yield _line([case, *times, *cells])
    if with_gains:
        means = {name: _gain(row.speedup for row in rows if row.contender == name) for name in contenders}
        yield _line([f"**speed-up, {_MEAN}**", *means.values(), "", means.get(OURS, ""), _gain(over_peers), "", ""])


def _gain(ratios: Iterable[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio]
    return f"{statistics.geometric_mean(known):.2f}x" if known else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 3}f}"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
