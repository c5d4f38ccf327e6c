"""Pictures of a run. They need matplotlib."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .cases import COMPARISONS, LATER, OURS
from .cells import rounded_gain
from .results import PROGRAMS, Row, by_case
from .summaries import leading_gain, standings

_BLUE, _ORANGE, _GREY = "#2a6fbb", "#d9731a", "#555555"
_MANY = 100  # matrices
_PANELS_A_ROW = 6
_TICKS = (4, 32, 256, 2048)


def draw(machine: str, rows: Sequence[Row], folder: Path) -> list[Path]:
    """Those that the rows have data for."""
    gpu = machine.split(",")[0]
    figures = {"programs.png": programs(gpu, rows), "speed-ups.png": speedups(gpu, rows)}
    if not any(figures.values()):
        raise ValueError("there is nothing to draw: pictures show the programs and the suites")
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        if figure:
            figure.savefig(folder / name)
    return [folder / name for name, figure in figures.items() if figure]


def programs(gpu: str, rows: Sequence[Row]) -> Any:
    """Bars start at 1x, so that a loss points left."""
    cases = by_case(row for row in rows if row.comparison == PROGRAMS)
    bars = sorted((gain, case) for case, found in cases.items() if (gain := leading_gain(found, OURS)))
    if not bars:
        return None
    figure = _figure(8, 1.3 + 0.27 * len(bars), f"Whole programs under accelerate(), on {gpu}")
    axes = figure.subplots()
    for place, (gain, _) in enumerate(bars):
        axes.barh(place, gain - 1, left=1, height=0.7, color=_BLUE if gain >= 1 else _ORANGE)
        label = rounded_gain(gain)
        axes.annotate(label, (max(gain, 1), place), (4, 0), textcoords="offset points", va="center", fontsize=9)
    axes.axvline(1, color=_GREY, linewidth=1)
    axes.set_yticks(range(len(bars)), [name for _, name in bars], parse_math=False)
    axes.set(xscale="log", xlim=(0.85 * min(1, bars[0][0]), 2 * max(1.5, bars[-1][0])), ylim=(-0.7, len(bars) - 0.3))
    later = ", or its later routes where they are faster" * any(LATER in found for found in cases.values())
    axes.set_xlabel(f"gain over stock torch{later}\n(*: with matmul=True)")
    _label_gains(axes, axes.xaxis, (1, 2, 5))
    return figure


def speedups(gpu: str, rows: Sequence[Row]) -> Any:
    """A panel an op. Tall matrices are left out, since n says little of their size."""
    points: dict[str, list[tuple[bool, int, float]]] = {}
    for name in (name for name, comparison in COMPARISONS.items() if comparison.is_suite):
        for one in standings([row for row in rows if row.comparison == name]):
            op, batch, height, n = one.shape
            if one.over_best_peer and n <= height <= 2 * n:
                points.setdefault(op, []).append((batch >= _MANY, n, one.over_best_peer))
    if not points:
        return None
    across = min(_PANELS_A_ROW, len(points))
    down = math.ceil(len(points) / across)
    figure = _figure(max(8, 2.15 * across), 1.2 + 2.3 * down, f"Speed-up over the best peer, on {gpu}")
    panels = list(figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).flat)
    legend = {}
    for axes, (op, found) in zip(panels, points.items(), strict=False):
        axes.set(title=op, xscale="log", yscale="log")
        axes.axhline(1, color=_GREY, linewidth=1)
        for is_many, colour, label in ((True, _BLUE, f"{_MANY} matrices or more"), (False, _ORANGE, "fewer")):
            if series := [(n, gain) for many, n, gain in found if many == is_many]:
                axes.scatter(*zip(*series, strict=True), s=9, color=colour, alpha=0.45, linewidths=0)
                (legend[label],) = axes.plot(*_by_octave(series), color=colour, linewidth=1.5)
        axes.set_xticks(_TICKS, map(str, _TICKS))
        axes.tick_params(labelbottom=True)
        _label_gains(axes, axes.yaxis, (1,))
    for axes in panels[len(points) :]:
        axes.remove()
    figure.supxlabel("n: a dot is a case, and a line their geometric mean in each octave", fontsize=10)
    figure.legend(legend.values(), legend.keys(), loc="outside upper right", frameon=False)
    return figure


def _by_octave(series: Sequence[tuple[int, float]]) -> tuple[list[float], list[float]]:
    """Neighbours such as 1000 and 1024 differ in batch or columns, and a line through each would zigzag."""
    octaves: dict[int, list[tuple[int, float]]] = {}
    for n, gain in sorted(series):
        octaves.setdefault(round(math.log2(n)), []).append((n, gain))
    orders = [statistics.geometric_mean(n for n, _ in octave) for octave in octaves.values()]
    return orders, [statistics.geometric_mean(gain for _, gain in octave) for octave in octaves.values()]


def _figure(width: float, height: float, title: str) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), dpi=110, layout="constrained")
    figure.suptitle(title, parse_math=False)
    return figure


def _label_gains(axes: Any, axis: Any, steps: Sequence[int]) -> None:
    from matplotlib.ticker import LogLocator

    axis.set_major_locator(LogLocator(subs=steps, numticks=20))
    axis.set_major_formatter("{x:g}x")
    axis.grid(color="#e4e4e4")
    axes.minorticks_off()
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
