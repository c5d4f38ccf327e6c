"""The cells and lines of Markdown tables."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Iterator, Sequence

from .results import Row


def table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> Iterator[str]:
    for cells in (headings, ["---", *["---:"] * (len(headings) - 1)], *lines):
        yield f"| {' | '.join(cells)} |"


def gain(ratios: Iterable[float | None]) -> str:
    """The geometric mean of those that are known."""
    known = [ratio for ratio in ratios if ratio]
    return f"{statistics.geometric_mean(known):.2f}x" if known else ""


def rounded_gain(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}x"


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 3}f}"


def time_of(row: Row | None, unit_us: float = 1) -> str:
    """Empty for a contender that did not enter."""
    if row is None or row.time_us is None:
        return "failed" if row else ""
    value = row.time_us / unit_us
    return f"{value:.2f}" if unit_us > 1 and 1 <= value < 10 else number(value)
