"""How the dispatcher stands in a suite: against the best peer, against torch and over the floor."""

from __future__ import annotations

import collections
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .cases import LATER, OURS, PEERS, Shape
from .cells import gain, number, table
from .results import FLOOR, Row, by_case


class Standing(NamedTuple):
    """Of the dispatcher in one case. A ratio is None if either of its times is missing."""

    case: str
    shape: Shape
    time_us: float | None
    over_best_peer: float | None
    over_torch: float | None  # the installed one, or its later route where that is faster
    over_floor: float | None


def standing(found: Mapping[str, Row]) -> Standing | None:
    ours = found.get(OURS)
    if ours is None or (shape := Shape.of(ours.case)) is None:
        return None
    if ours.time_us is None:
        return Standing(ours.case, shape, None, None, None, None)
    times = {name: row.time_us for name, row in found.items() if row.time_us}
    over_peer = min((times[name] / ours.time_us for name in PEERS if name in times), default=None)
    over_floor = ours.time_us / times[FLOOR] if FLOOR in times else None
    over_torch = min((times[name] / ours.time_us for name in ("torch", LATER) if name in times), default=None)
    return Standing(ours.case, shape, ours.time_us, over_peer, over_torch, over_floor)


def leading_gain(found: Mapping[str, Row], way: str) -> float | None:
    """A program's gain over stock torch, or over its later routes where they are faster."""
    if way not in found or (over_stock := found[way].speedup) is None:
        return None
    return over_stock / max(1, found[LATER].speedup or 1) if LATER in found else over_stock


def standings(rows: Sequence[Row]) -> list[Standing]:
    return [found for case in by_case(rows).values() if (found := standing(case))]


def summary(rows: Sequence[Row], band: Callable[[Shape], str] | None) -> Iterator[str]:
    if not (every := standings(rows)):
        return
    ops = grouped(every, lambda shape: shape.op)
    headings = ["op", "cases", "vs best peer", "vs torch", "over the floor", "median time", "worst case"]
    lines = [_line(f"`{op}`", group) for op, group in ops.items()]
    yield from table(headings, lines + [_line("**all**", every)] * (len(ops) > 1))

    if band and len(bands := grouped(every, band)) > 1:
        yield "\nAgainst the best peer, and in brackets over the floor:\n"
        lines = [
            [name, *(_pair([one for one in group if one.shape.op == op]) for op in ops), _pair(group)]
            for name, group in bands.items()
        ]
        yield from table(["cases", *(f"`{op}`" for op in ops), "all"], lines)

    failures = collections.Counter(row.contender for row in rows if row.time_us is None)
    if failures:
        counts = ", ".join(f"{name} in {count}" for name, count in failures.items())
        yield f"\nThe means leave out the cases that a contender failed: {counts}."


def grouped(every: Sequence[Standing], key: Callable[[Shape], str]) -> dict[str, list[Standing]]:
    groups: dict[str, list[Standing]] = {}
    for one in every:
        groups.setdefault(key(one.shape), []).append(one)
    return groups


def _line(name: str, group: Sequence[Standing]) -> list[str]:
    times = [one.time_us for one in group if one.time_us]
    ratios = zip(*((one.over_best_peer, one.over_torch, one.over_floor) for one in group), strict=True)
    return [
        name,
        str(len(group)),
        *map(gain, ratios),
        number(statistics.median(times) if times else None),
        _worst(group),
    ]


def _worst(group: Sequence[Standing]) -> str:
    if failed := [one.case for one in group if one.time_us is None]:
        return f"failed: {failed[0]}"
    rated = [(one.over_best_peer, one.case) for one in group if one.over_best_peer]
    return "{:.2f}x: {}".format(*min(rated)) if rated else ""


def _pair(group: Sequence[Standing]) -> str:
    over_floor = gain(one.over_floor for one in group)
    return gain(one.over_best_peer for one in group) + (f" ({over_floor})" if over_floor else "")
