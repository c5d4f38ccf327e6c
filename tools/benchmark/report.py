"""A run as Markdown."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence

from . import summaries
from .cases import COMPARISONS, LATER, OURS
from .cells import gain, number, table, time_of
from .results import (
    EXAMPLES,
    FIRST_CALLS,
    FIRST_RUNS,
    FUSED,
    HOST,
    LIBRARIES,
    LINEAR_ALGEBRA,
    MEAN,
    PROGRAMS,
    REPLAY,
    TRAINING,
    TUNED_FROM,
    WARM_UP,
    Row,
    by_case,
)
from .summaries import leading_gain

_UNITS_US = {"ms": 1e3, "s": 1e6}


def markdown(machine: str, rows: Sequence[Row], brief: bool = False) -> Iterator[str]:
    """With `brief`, a comparison of single calls shows its summary in place of its cases."""
    yield f"{machine}. Times are in microseconds, where no other unit is named."
    if any(row.contender == LATER for row in rows):
        yield f"A gain over torch is over the faster of stock torch and {LATER}, its routes in later releases."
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
    every = summaries.standings(rows)
    over = gain(one.over_torch for one in every), gain(one.over_best_peer for one in every)
    lines.append([f"**speed-up, {MEAN}**", *means.values(), "", *over, "", ""])
    yield from table(["case", *contenders, "picked", "vs torch", "vs best peer", "TFLOP/s", "GB/s"], lines)


def _times(rows: Sequence[Row]) -> Iterator[str]:
    names = sorted(_contenders(rows), key=TUNED_FROM.__eq__)
    lines = [
        [case, *(time_of(found.get(name), 1e6 if name == TUNED_FROM else 1) for name in names)]
        for case, found in by_case(rows).items()
    ]
    return table(["case", *(f"{name}, s" if name == TUNED_FROM else name for name in names)], lines)


def _torches(rows: Sequence[Row]) -> dict[str, str]:
    """The baselines that the rows have, with their headings."""
    return {"torch": "stock torch"} | ({LATER: LATER} if LATER in _contenders(rows) else {})


def _gain(found: Mapping[str, Row], way: str) -> str:
    return (gain([leading_gain(found, way)]) or "failed") if way in found else ""


def _note(found: Mapping[str, Row], way: str) -> str:
    return found[way].note.replace("|", "/") if way in found else ""


def _programs(rows: Sequence[Row], unit: str) -> Iterator[str]:
    """The largest gain comes first."""
    timed, lines = _torches(rows) | {OURS: "ours"}, []
    for case, found in sorted(by_case(rows).items(), key=lambda item: -(leading_gain(item[1], OURS) or 0)):
        times = (time_of(found.get(name), _UNITS_US[unit]) for name in timed)
        lines.append([case, *times, gain([leading_gain(found, OURS)]), _note(found, OURS)])
    return table(["program", *(f"{name}, {unit}" for name in timed.values()), "gain", "results"], lines)


def _libraries(rows: Sequence[Row]) -> Iterator[str]:
    torches, lines = _torches(rows), []
    for case, found in by_case(rows).items():
        times = (time_of(found.get(name), 1e3) for name in torches)
        first, note = time_of(found.get(FIRST_CALLS), 1e6), _note(found, REPLAY) or _note(found, OURS)
        lines.append([case, *times, _gain(found, OURS), _gain(found, REPLAY), first, note])
    ours = ["accelerate", REPLAY, f"its {FIRST_CALLS}, s", "results"]
    return table(["step", *(f"{name}, ms" for name in torches.values()), *ours], lines)


def _training(rows: Sequence[Row]) -> Iterator[str]:
    torches, lines = _torches(rows), []
    ways = [name for name in _contenders(rows) if name not in (*torches, LINEAR_ALGEBRA)]
    for case, found in by_case(rows).items():
        times = {name: row.time_us for name, row in found.items() if row.time_us}
        share = f"{times[LINEAR_ALGEBRA] / times['torch']:.0%}" if LINEAR_ALGEBRA in times else ""
        baselines = (time_of(found.get(name), 1e3) for name in torches)
        lines.append([case, *baselines, share, *(_gain(found, way) for way in ways)])
    return table(["program", *(f"{name}, ms" for name in torches.values()), "its share in these ops", *ways], lines)


def _fused(rows: Sequence[Row]) -> Iterator[str]:
    names = _contenders(rows)
    lines = [
        [case, *(time_of(found.get(name)) for name in names), gain([leading_gain(found, OURS)]), _note(found, OURS)]
        for case, found in by_case(rows).items()
    ]
    return table(["program", *names, "over torch", "results"], lines)


_OTHERS: dict[str, tuple[str, Callable[[Sequence[Row]], Iterator[str]]]] = {
    LIBRARIES: ("Steps of other libraries", _libraries),
    HOST: ("Cost on the host", _times),
    PROGRAMS: ("Whole programs (a star marks `matmul=True`)", functools.partial(_programs, unit="ms")),
    FIRST_RUNS: ("First runs (a star marks `matmul=True`)", functools.partial(_programs, unit="s")),
    WARM_UP: ("From the reference kernel to the tuned one", _times),
    TRAINING: ("Forward plus backward of single ops", _training),
    EXAMPLES: ("The examples, and two small models", _training),
    FUSED: ("Functions of one small problem, mapped over a batch", _fused),
}
