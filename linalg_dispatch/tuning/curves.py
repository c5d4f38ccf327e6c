"""From the measurements of one line to each candidate's time at every batch that they speak for."""

from __future__ import annotations

import bisect
import itertools
import math
from collections import defaultdict

import torch
from torch import Tensor

from ..core.problem import ONE_LAUNCH, TORCH, Candidate, Problem
from ..tables.measurements import FAILED, TIMED, Measurement
from ..tables.schema import LOOPED, UNBOUNDED, Range
from .cells import BATCHES, Cell
from .forms import fills_gpu

_LEAST_MARGIN, _MOST_MARGIN = 0.03, 0.25
_SLOW_US = 2000
_FAR_AHEAD = 1.5
_TIE = 1.08  # times the best wall time: the host's own pace varies as much
_DEVICE_POWER = 0.2  # among those that tie, half the time on the device counts as 13% less


def curves_of(found: list[Measurement], candidates: list[Candidate]) -> dict[Problem, Tensor]:
    """For each line, times with the axes (batch, case, candidate)."""
    lines: dict[Problem, list[Measurement]] = defaultdict(list)
    timed_to: dict[Problem, dict[Candidate, int]] = defaultdict(dict)
    for m in sorted(found, key=lambda m: m.problem.batch):
        key = m.problem.at_batch(0)
        lines[key].append(m)
        if m.status == TIMED and m.candidate.backend in LOOPED:
            timed_to[key][m.candidate] = m.problem.batch
    return {key: _along_batch(line, candidates, _loops_reach(key, timed_to)) for key, line in lines.items()}


def ranking_times(point: list[Measurement]) -> dict[Candidate, float]:
    """One problem's wall times, corrected so that noise picks no winner, and the device's time breaks a tie."""
    times = {m.candidate: math.inf if m.status == FAILED else m.wall_us for m in point}
    timed = [m for m in point if m.status == TIMED]
    on_device = {m.candidate: m.busy_us for m in timed}

    # Single kernels share their host code. So of those that the host bounds, the quickest was the least disturbed.
    alike = [m.candidate for m in timed if m.candidate.variant in ONE_LAUNCH]
    least = min((times[c] for c in alike), default=0.0)
    times |= {c: max(least, on_device[c]) for c in alike}

    # Among those that tie, time on the device decides, since nothing else counts inside a graph.
    best = min((times[c] for c in on_device), default=0.0)
    tied = {c: us for c, us in on_device.items() if times[c] <= _TIE * best}
    times |= {c: times[c] * (us / max(tied.values())) ** _DEVICE_POWER for c, us in tied.items()}

    # torch keeps its place unless it loses by more than the noise.
    rival = min((m for m in timed if m.candidate != TORCH), key=lambda m: m.wall_us, default=None)
    if rival and TORCH in times:
        noise = rival.noise + sum(m.noise for m in timed if m.candidate == TORCH)
        times[TORCH] /= 1 + min(max(noise, _LEAST_MARGIN), _MOST_MARGIN)
    return times


def _loops_reach(problem: Problem, timed_to: dict[Problem, dict[Candidate, int]]) -> dict[Candidate, int]:
    """Each loop's largest timed batch. One that was timed on larger operands is no slower on these."""
    reach: dict[Candidate, int] = defaultdict(int)
    for other, batches in timed_to.items():
        is_larger = other.n >= problem.n and other.rows >= problem.rows and other.nrhs >= problem.nrhs
        if is_larger and other._replace(n=problem.n, rows=problem.rows, nrhs=problem.nrhs) == problem:
            reach |= {candidate: max(batch, reach[candidate]) for candidate, batch in batches.items()}
    return reach


def _along_batch(line: list[Measurement], candidates: list[Candidate], loops_reach: dict[Candidate, int]) -> Tensor:
    curves: dict[Candidate, dict[int, float]] = defaultdict(dict)
    for batch, point in itertools.groupby(_undisturbed(line), lambda m: m.problem.batch):
        for candidate, us in ranking_times(list(point)).items():
            curves[candidate][batch] = us

    first, last = line[0].problem.batch, line[-1].problem.batch
    is_slow = min(curve.get(last, math.inf) for curve in curves.values()) > _SLOW_US
    most = UNBOUNDED if fills_gpu(line[-1].problem, is_slow) else last
    reach = Range(first if first > 2 else 1, min(most, _end_of_a_leading_loop(curves, last, loops_reach)))

    def time(candidate: Candidate, cell: Cell) -> float:
        if candidate not in curves or cell.span.high < reach.low or cell.span.low > reach.high:
            return math.nan
        if candidate.backend in LOOPED and cell.span.high > loops_reach[candidate]:
            return math.inf
        return _interpolate(curves[candidate], min(max(cell.typical, first), last)) * max(1, cell.typical / last)

    times = torch.tensor([[time(candidate, cell) for candidate in candidates] for cell in BATCHES])
    return times[:, None].expand(-1, 2, -1)


def _end_of_a_leading_loop(curves: dict[Candidate, dict[int, float]], last: int, reach: dict[Candidate, int]) -> int:
    """No rule may name a loop past its timed batches. Where it is far ahead, no rule should name the rest either."""
    times = {candidate: curve.get(last, math.inf) for candidate, curve in curves.items()}
    best = min(times, key=times.__getitem__)
    unlooped = min((us for candidate, us in times.items() if candidate.backend not in LOOPED), default=math.inf)
    return max(last, reach[best]) if unlooped > _FAR_AHEAD * times[best] else UNBOUNDED


def _undisturbed(line: list[Measurement]) -> list[Measurement]:
    """One kernel takes no longer on a smaller batch, so a timing that says so was disturbed. `line` ascends."""
    mended, larger = [], dict[Candidate, Measurement]()
    for m in reversed(line):
        if m.status == TIMED and m.candidate.variant in ONE_LAUNCH:
            bound = larger.get(m.candidate, m)
            m = m._replace(wall_us=min(m.wall_us, bound.wall_us), device_us=min(m.device_us, bound.device_us))
            larger[m.candidate] = m
        mended.append(m)
    return mended[::-1]


def _interpolate(curve: dict[int, float], batch: float) -> float:
    known = list(curve)
    at = bisect.bisect_left(known, batch)
    if at < len(known) and known[at] == batch:
        return curve[known[at]]
    if at in (0, len(known)):
        return math.nan
    low, high = known[at - 1], known[at]
    if curve[high] < curve[low] < math.inf:  # the lower batch took another method, or was disturbed
        return curve[high]
    return ((high - batch) * curve[low] + (batch - low) * curve[high]) / (high - low)
