"""Write a run's figures into a page of the manual, between each `<!--NAME-->` and its `<!--end-->`."""

from __future__ import annotations

import os
import re
import statistics
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from . import results
from .cases import COMPARISONS, LATER, OURS
from .cells import number, rounded_gain, table, time_of
from .results import ACCELERATED, FIRST_CALLS, REFERENCE, REPLAY, TUNED_FROM, Row, by_case
from .summaries import Standing, grouped, leading_gain, standings

_BLOCK = re.compile(r"(?P<mark><!--(?P<name>\w+)-->\n).*?<!--end-->", re.DOTALL)
_OF_TEN_TIMES = ("scaling", "growth")
_SPLIT_BY_BAND = ("large", "beyond")  # one mean would hide how little a single matrix gains

Found = Mapping[str, Row]  # a case's rows, by contender


def rewritten(page: Path, files: Sequence[Path]) -> str:
    """A block for which the files have no measurement stays as it is."""
    _, rows = results.load(*files)

    def fill(block: re.Match[str]) -> str:
        if block["name"] == "runs":
            lines = list(_runs(page, files))
        elif block["name"] in _BLOCKS:
            parts, write = _BLOCKS[block["name"]]
            chosen = [row for row in rows if row.comparison in parts]
            lines = list(write(chosen)) if chosen else []
        else:
            raise ValueError(f"{page} asks for {block['name']}, which is none of runs, {', '.join(_BLOCKS)}")
        return "{}\n{}\n\n<!--end-->".format(block["mark"], "\n".join(map(_wrapped, lines))) if lines else block[0]

    text, count = _BLOCK.subn(fill, page.read_text())
    if not count:
        raise ValueError(f"{page} marks no place for figures")
    return text


def _wrapped(line: str) -> str:
    if line.startswith("|"):
        return line
    return textwrap.fill(line, 120, subsequent_indent="  " * line.startswith("- "), break_on_hyphens=False)


def _runs(page: Path, files: Sequence[Path]) -> Iterator[str]:
    for at, file in enumerate(files):
        machine, rows = results.load(file)
        gpu, *facts = machine.split(", ")
        versions = [fact for fact in facts if re.match(r"(torch|CuPy|JAX|cuSolverDx) ", fact)]
        parts = ", ".join(f"`{name}`" for name in dict.fromkeys(row.comparison for row in rows))
        link = f"[{file.name}]({os.path.relpath(file, page.parent)})"
        yield f"- {link}: {', '.join([gpu, *versions])}." + f" It has {parts}." * bool(at)


def _mean(ratios: Iterable[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio]
    return rounded_gain(statistics.geometric_mean(known)) if known else ""


def _span(values: Iterable[float], write: Callable[[float], str]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(write, (ordered[0], ordered[-1])))) if ordered else "?"


def _gain(found: Found, way: str) -> str:
    """The gain over stock torch follows in brackets, where later routes are faster."""
    if way not in found:
        return ""
    leading, over_stock = _mean([leading_gain(found, way)]), _mean([found[way].speedup])
    if leading and LATER in found and found[LATER].time_us is None:
        return f"{leading} ({LATER} failed)"
    return f"{leading} ({over_stock})" if leading != over_stock else leading or "failed"


def _best_first(rows: Sequence[Row], way: str) -> list[tuple[str, Found]]:
    return sorted(by_case(rows).items(), key=lambda item: -(leading_gain(item[1], way) or 0))


def _libraries(rows: Sequence[Row]) -> Iterator[str]:
    cases, ways = _best_first(rows, REPLAY), (OURS, REPLAY)
    lines = [[case, time_of(found.get("torch"), 1e3), *(_gain(found, way) for way in ways)] for case, found in cases]
    means = ["**mean**", "", *(_mean(leading_gain(found, way) for _, found in cases) for way in ways)]
    yield from table(["step", "torch, ms", "`accelerate()`", "`replay`"], [*lines, means])
    seconds = _span(
        (row.time_us / 1e6 for row in rows if row.contender == FIRST_CALLS and row.time_us), "{:.1f}".format
    )
    yield from ("", f"The first three calls through `replay` take {seconds} s, with kernels cached.")


def _programs(rows: Sequence[Row]) -> Iterator[str]:
    lines = [[case, time_of(found.get("torch"), 1e3), _gain(found, OURS)] for case, found in _best_first(rows, OURS)]
    return table(["program", "torch, ms", "gain"], lines)


def _training(rows: Sequence[Row]) -> Iterator[str]:
    lines = [[case, _gain(found, "direct"), _gain(found, ACCELERATED)] for case, found in by_case(rows).items()]
    return table(["step", "`ld.*`", "`accelerate()`"], lines)


def _fused(rows: Sequence[Row]) -> Iterator[str]:
    def over_accelerated(found: Found) -> float | None:
        theirs, ours = (found[way].time_us if way in found else None for way in (ACCELERATED, OURS))
        return theirs / ours if theirs and ours else None

    cases = by_case(rows).items()
    lines = [[case, _gain(found, OURS), _mean([over_accelerated(found)])] for case, found in cases]
    means = _mean(leading_gain(found, OURS) for _, found in cases), _mean(over_accelerated(found) for _, found in cases)
    return table(["function", "over torch", "over `accelerate(matmul=True)`"], [*lines, ["**mean**", *means]])


def _first_runs(rows: Sequence[Row]) -> Iterator[str]:
    delays = [(ours - theirs) / 1e6 for theirs, ours in _pairs(rows, "torch", OURS)]
    yield f"The first step of {len(delays)} programs ends {_span(delays, '{:.1f}'.format)} s later than torch's."


def _warm_up(rows: Sequence[Row]) -> Iterator[str]:
    speeds = [theirs / ours for theirs, ours in _pairs(rows, "torch", REFERENCE)]
    seconds = _span((row.time_us / 1e6 for row in rows if row.contender == TUNED_FROM and row.time_us), "{:.1f}".format)
    yield (
        f"On reference kernels, {len(speeds)} large calls run at {_span(speeds, rounded_gain)} the speed of torch. "
        f"Tuned kernels take over after {seconds} s."
    )


def _pairs(rows: Sequence[Row], first: str, second: str) -> Iterator[tuple[float, float]]:
    for found in by_case(rows).values():
        times = {name: row.time_us for name, row in found.items() if row.time_us}
        if first in times and second in times:
            yield times[first], times[second]


def _by_comparison(rows: Sequence[Row]) -> dict[str, list[Standing]]:
    every = {name: standings([row for row in rows if row.comparison == name]) for name in COMPARISONS}
    return {name: found for name, found in every.items() if found}


def _worst(group: Sequence[Standing]) -> str:
    if any(one.time_us is None for one in group):
        return "failed"
    return _mean([min((one.over_best_peer for one in group if one.over_best_peer), default=None)])


def _calls(rows: Sequence[Row]) -> Iterator[str]:
    lines = []
    for name, every in _by_comparison(rows).items():
        title, band = COMPARISONS[name].title, COMPARISONS[name].band
        for cases, group in (grouped(every, band) if band and name in _SPLIT_BY_BAND else {title: every}).items():
            orders = _span((one.shape.n for one in group), str).replace(" to ", "-")
            gains = _mean(one.over_best_peer for one in group), _worst(group), _mean(one.over_floor for one in group)
            lines.append([f"`{name}`: {cases}", orders, *gains])
    return table(["part", "n", "gain", "worst", "over floor"], lines)


def _by_op(rows: Sequence[Row]) -> Iterator[str]:
    for name, every in _by_comparison(rows).items():
        ops = grouped(every, lambda shape: shape.op)
        gains = (f"`{op}` {_mean(one.over_best_peer for one in group) or 'failed'}" for op, group in ops.items())
        yield f"- **{name}:** {', '.join(gains)}."


def _spectral(rows: Sequence[Row]) -> Iterator[str]:
    every, band, lines = standings(rows), COMPARISONS["spectral"].band, []
    assert band is not None
    ops = list(grouped(every, lambda shape: shape.op))
    for name, group in grouped(every, band).items():
        lines.append([name, *(_mean(one.over_best_peer for one in group if one.shape.op == op) for op in ops)])
    return table(["`spectral`", *(f"`{op}`" for op in ops)], lines)


def _ten_times(rows: Sequence[Row]) -> Iterator[str]:
    times = {one.shape: one.time_us for group in _by_comparison(rows).values() for one in group if one.time_us}
    ratios = [
        times[larger] / time_us
        for shape, time_us in times.items()
        for larger in (shape._replace(batch=10 * shape.batch), shape._replace(rows=10 * shape.rows))
        if larger in times
    ]
    yield f"Ten times the batch or the rows takes {_span(ratios, number)} times as long, in {len(ratios)} calls."


def _host(rows: Sequence[Row]) -> Iterator[str]:
    lines = [[row.case + ", torch" * (row.contender == "torch"), time_of(row)] for row in rows]
    return table(["on the host", "us"], lines)


def _losses(rows: Sequence[Row]) -> Iterator[str]:
    every = [one for group in _by_comparison(rows).values() for one in group]
    if rated := sorted((one.over_best_peer, one.case) for one in every if one.over_best_peer):
        slower, (least, case) = sum(ratio < 1 for ratio, _ in rated), rated[0]
        yield f"Of {len(rated)} single calls, {slower} are slower than the best peer."
        yield f"The worst, at {least:.2f}x, is {case}."
    if failed := [one.case for one in every if one.time_us is None]:
        yield f"We failed {len(failed)}, first {failed[0]}."


_BLOCKS: dict[str, tuple[Sequence[str], Callable[[Sequence[Row]], Iterator[str]]]] = {
    "libraries": ([results.LIBRARIES], _libraries),
    "programs": ([results.PROGRAMS], _programs),
    "training": ([results.TRAINING, results.EXAMPLES], _training),
    "fused": ([results.FUSED], _fused),
    "first_runs": ([results.FIRST_RUNS], _first_runs),
    "warm_up": ([results.WARM_UP], _warm_up),
    "calls": ([name for name in COMPARISONS if name not in _OF_TEN_TIMES], _calls),
    "by_op": (["batched", "functions", "packed", "cusolverdx"], _by_op),
    "spectral": (["spectral"], _spectral),
    "ten_times": (_OF_TEN_TIMES, _ten_times),
    "host": ([results.HOST], _host),
    "losses": (list(COMPARISONS), _losses),
}
