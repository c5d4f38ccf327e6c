"""Draw one op's table: the backend that it picks over batch and n, and the speed-up over torch."""

from __future__ import annotations

import contextlib
import itertools
import math
from pathlib import Path
from typing import Any, NamedTuple

from ..backends.base import Target
from ..backends.vendor import torch_routes
from ..core.problem import TORCH, Candidate, Problem
from ..cuda import devices
from ..dispatch.selection import veto
from ..tables import measurements
from ..tables.measurements import PREDICTED, STOCK, TIMED
from ..tables.reading import read_table
from .forms import is_usual

_COLOURS = {  # our own kernels are the blues
    "custom": "#004a75",
    "custom:packed": "#0072b2",
    "custom:spread": "#56b4e9",
    "custom:streamed": "#b5e0f7",
    "custom:blocked": "#5b5fc7",
    "custom:serial": "#7fc4e8",
    "custom:tree": "#17408b",
    "composite": "#332288",
    "cublas_batched": "#009e73",
    "cusolver_batched": "#8fd6b4",
    "cusolver_looped": "#e69f00",
    "cupy": "#f0e442",
    "triangular": "#cc79a7",
    "magma": "#d55e00",
    "host": "#8c6d31",
    "torch": "#bbbbbb",
}


class Point(NamedTuple):
    """A measured problem."""

    n: int
    batch: int
    pick: Candidate
    speedup: float | None  # None unless both the pick and torch have a time
    predicted: bool  # torch's time is a prediction


def points_of(table_path: Path, op: str, dtype: str) -> tuple[str, list[Point]]:
    """The GPU's name, and the table's pick wherever the op's usual call was measured."""
    table = read_table(table_path, op)
    provenance, found = measurements.read(measurements.path_for(table_path.parent, op))
    name = provenance.get("gpu", "an unknown GPU")
    target = Target(None, devices.gpu_named(name))
    by_problem: dict[Problem, dict[Candidate, measurements.Measurement]] = {}
    for m in found:
        if not m.traced and m.problem.dtype == dtype and is_usual(m.problem):
            by_problem.setdefault(m.problem._replace(op=op), {})[m.candidate] = m
    points = []
    for problem, at in sorted(by_problem.items()):
        rules = (rule for rule in table.rules if rule.holds_at_some_batch(problem) and rule.batch.holds(problem.batch))
        ranked = next((rule.use for rule in rules), ())
        with torch_routes.assuming(provenance["torch"]) if "torch" in provenance else contextlib.nullcontext():
            pick = next((c for c in ranked if c in at or veto(c, problem, target) is None), None)
        if pick:
            ours, stock = at.get(pick), at.get(TORCH) or at.get(STOCK)
            known = ours and stock and ours.status == TIMED and stock.status in (TIMED, PREDICTED)
            speedup = stock.wall_us / ours.wall_us if known and ours and stock else None
            points.append(Point(problem.n, problem.batch, pick, speedup, bool(stock and stock.status == PREDICTED)))
    return name, points


def draw(title: str, points: list[Point], path: Path) -> None:
    """Raises ImportError without matplotlib."""
    from matplotlib import colormaps, colors
    from matplotlib.cm import ScalarMappable
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch, Rectangle

    figure = Figure(figsize=(13, 5), dpi=110, layout="constrained")
    figure.suptitle(title, parse_math=False, usetex=False)
    picks, gains = figure.subplots(1, 2, sharey=True)
    sizes = sorted({point.n for point in points})
    shades = ScalarMappable(colors.LogNorm(1, 100, clip=True), colormaps["YlGnBu"])
    for row, n in enumerate(sizes):
        line = [point for point in points if point.n == n]
        rated = [point for point in line if point.speedup]
        for point, left, right in _tiles(line):
            colour = _COLOURS[str(point.pick)]
            picks.add_patch(Rectangle((left, row - 0.5), right - left, 1, facecolor=colour, edgecolor="white"))
        for point, left, right in _tiles(rated):
            gain: Any = point.speedup
            gains.add_patch(Rectangle((left, row - 0.5), right - left, 1, fc=shades.to_rgba(gain), ec="white"))
            label = ("~" if point.predicted else "") + (f"{gain:.1f}" if gain < 9.95 else f"{gain:.0f}")
            ink = "white" if gain > 12 else "black"
            gains.text((left + right) / 2, row, label, ha="center", va="center", fontsize=7, color=ink)

    last = math.log2(max(point.batch for point in points))
    ticks = range(0, int(last) + 1, 3)
    for axes, heading in ((picks, "Backend picked"), (gains, "Speed-up over torch (~: torch's time is predicted)")):
        axes.set(title=heading, xlabel="batch", xlim=(-1, last + 1), ylim=(-0.5, len(sizes) - 0.5))
        axes.set_xticks(ticks, [f"{2**power:,}" for power in ticks])
        axes.spines[["top", "right"]].set_visible(False)
    picks.set_yticks(range(len(sizes)), [str(n) for n in sizes])
    picks.set_ylabel("n")
    used = [name for name in _COLOURS if any(str(point.pick) == name for point in points)]
    handles = [Patch(color=_COLOURS[name], label=name) for name in used]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(used), frameon=False)
    figure.savefig(path)


def _tiles(line: list[Point]) -> list[tuple[Point, float, float]]:
    """Each point reaches half way to its neighbours, on an axis of log2(batch)."""
    at = [math.log2(point.batch) for point in line]
    edges = [x - 1 for x in at[:1]] + [(a + b) / 2 for a, b in itertools.pairwise(at)] + [x + 1 for x in at[-1:]]
    return list(zip(line, edges, edges[1:], strict=False))
