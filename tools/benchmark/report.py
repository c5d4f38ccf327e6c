"""A run as Markdown."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from . import summaries
from .cases import COMPARISONS, OURS
from .cells import gain, number, table, time_of
from .results import (
    EXAMPLES,
    FIRST_RUNS,
    FUSED,
    HOST,
    LINEAR_ALGEBRA,
    MEAN,
    PROGRAMS,
    TRAINING,
    TUNED_FROM,
    WARM_UP,
    Row,
    by_case,
)

_UNITS_US = {"ms": 1e3, "s": 1e6}


def markdown(machine: str, rows: Sequence[Row], brief: bool = False) -> Iterator[str]:
    """With `brief`, a comparison of single calls shows its summary in place of its cases."""
    yield f"{machine}. Times are in microseconds, where no other unit is named."
    for name in dict.fromkeys(row.comparison for row in rows):
        chosen = [row for row in rows if row.comparison == name]
        if name in _OTHERS:
            title, lines = _OTHERS[name]
            yield f"\n### {title}\n"
            yield from lines(chosen)
            continue
        comparison = COMPARISONS[name]
        yield f"\n### {comparison.title}\n"
        if not brief:
            yield from _cases(chosen)
            yield from [""] * comparison.is_suite
        if brief or comparison.is_suite:
            yield from summaries.summary(chosen, comparison.band)


def _contenders(rows: Sequence[Row]) -> list[str]:
    return sorted(dict.fromkeys(row.contender for row in rows), key=OURS.__eq__)


def _cases(rows: Sequence[Row]) -> Iterator[str]:
    contenders, lines = _contenders(rows), []
    for case, found in by_case(rows).items():
        cells = [""] * 5
        if (standing := summaries.standing(found)) and standing.time_us:
            ours, gains = found[OURS], (gain([standing.over_torch]), gain([standing.over_best_peer]))
            cells = [ours.note, *gains, number(ours.tflops), number(ours.gbps)]
        lines.append([case, *(time_of(found.get(name)) for name in contenders), *cells])
    means = {name: gain(row.speedup for row in rows if row.contender == name) for name in contenders}
    over_peers = gain(standing.over_best_peer for standing in summaries.standings(rows))
    lines.append([f"**speed-up, {MEAN}**", *means.values(), "", means.get(OURS, ""), over_peers, "", ""])
    yield from table(["case", *contenders, "picked", "vs torch", "vs best peer", "TFLOP/s", "GB/s"], lines)


def _times(rows: Sequence[Row]) -> Iterator[str]:
    names = sorted(_contenders(rows), key=TUNED_FROM.__eq__)
    lines = [
        [case, *(time_of(found.get(name), 1e6 if name == TUNED_FROM else 1) for name in names)]
        for case, found in by_case(rows).items()
    ]
    return table(["case", *(f"{name}, s" if name == TUNED_FROM else name for name in names)], lines)


def _programs(rows: Sequence[Row], unit: str) -> Iterator[str]:
    """The largest gain comes first."""
    cases, lines = by_case(rows), []
    for ours in sorted((row for row in rows if row.contender == OURS), key=lambda row: -(row.speedup or 0)):
        times = (time_of(row, _UNITS_US[unit]) for row in (cases[ours.case].get("torch"), ours))
        lines.append([ours.case, *times, gain([ours.speedup]), ours.note.replace("|", "/")])
    return table(["program", f"stock torch, {unit}", f"ours, {unit}", "gain", "results"], lines)


def _training(rows: Sequence[Row]) -> Iterator[str]:
    ways, lines = [name for name in _contenders(rows) if name not in ("torch", LINEAR_ALGEBRA)], []
    for case, found in by_case(rows).items():
        times = {name: row.time_us for name, row in found.items() if row.time_us}
        share = f"{times[LINEAR_ALGEBRA] / times['torch']:.0%}" if LINEAR_ALGEBRA in times else ""
        gains = [(gain([found[way].speedup]) or "failed") if way in found else "" for way in ways]
        lines.append([case, time_of(found.get("torch"), 1e3), share, *gains])
    return table(["program", "stock torch, ms", "its share in these ops", *ways], lines)


def _fused(rows: Sequence[Row]) -> Iterator[str]:
    names = _contenders(rows)
    lines = [
        [case, *(time_of(found.get(name)) for name in names), gain([found[OURS].speedup]), found[OURS].note]
        for case, found in by_case(rows).items()
        if OURS in found
    ]
    return table(["program", *names, "over torch", "results"], lines)


_OTHERS: dict[str, tuple[str, Callable[[Sequence[Row]], Iterator[str]]]] = {
    HOST: ("Cost on the host", _times),
    PROGRAMS: ("Whole programs (a star marks `matmul=True`)", functools.partial(_programs, unit="ms")),
    FIRST_RUNS: ("First runs (a star marks `matmul=True`)", functools.partial(_programs, unit="s")),
    WARM_UP: ("From the reference kernel to the tuned one", _times),
    TRAINING: ("Forward plus backward of single ops", _training),
    EXAMPLES: ("The examples, and two small models", _training),
    FUSED: ("Functions of one small problem, mapped over a batch", _fused),
}
