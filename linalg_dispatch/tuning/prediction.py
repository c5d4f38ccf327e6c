"""Guess a candidate's time from smaller problems, so that a hopeless one is never run."""

from __future__ import annotations

import math
from collections import defaultdict

from ..core.problem import TORCH, Candidate, Problem
from ..tables.measurements import FAILED, STOCK, TIMED, Measurement
from ..tables.schema import LOOPED, OURS

_DEVICE_BOUND_US = 1000  # under this, a time may be all overhead, which does not grow
_LEAST_GROWING = 64**3  # and so is any time under this bulk, such as the device's while a routine waits for the host
_LOOPS_CATCH_UP = 512  # cuSOLVER changes method with n, so its small sizes say nothing of those from here on
_SIDE_BY_SIDE = 4  # large matrices that a loop over several streams may finish in the time of one
_NEAR = 70  # times the bulk of a smaller problem: beyond that, a guess from it errs too low to be of use

# These solve a few triangular systems one at a time, and more in one batched call that can be 30 times quicker than
# the loop would have been. So they are timed once past that point, unless it would take too long.
_LOOP_AT_FIRST = (TORCH, STOCK, Candidate("triangular"))
_MOST_LOOPED, _AFFORDABLE_US = 8, 50_000

# Its eigenvalues of a few matrices take many times those of one, and then hardly grow. So that step is no slope.
_FLAT_IN_THE_BATCH = Candidate("cusolver_batched")


class Predictor:
    def __init__(self) -> None:
        self._seen: dict[tuple[object, ...], list[Measurement]] = defaultdict(list)
        # Of a line at any batch, so that one disturbed timing does not condemn a candidate at every larger size. It is
        # the device's time where that is known: a slow host can take over a millisecond on the smallest matrix.
        self._least_us: dict[tuple[Candidate, Problem], float] = defaultdict(lambda: math.inf)

    def add(self, measurement: Measurement) -> None:
        if measurement.status != FAILED:
            self._seen[_family(measurement.problem, measurement.candidate)].append(measurement)
        if measurement.status == TIMED:
            line = measurement.candidate, measurement.problem.at_batch(0)
            self._least_us[line] = min(self._least_us[line], measurement.busy_us)

    def predict(self, problem: Problem, candidate: Candidate) -> float:
        """Microseconds, erring low; 0 if nothing is known."""
        smaller = [m for m in self._seen[_family(problem, candidate)] if _is_within(m.problem, problem)]
        line = problem.at_batch(0)
        if same_line := [m for m in smaller if m.problem.at_batch(0) == line]:
            points = sorted({m.problem.batch: _growing_us(m) for m in same_line}.items())
            if candidate == _FLAT_IN_THE_BATCH and len(points) > 1:
                points = [point for point in points if point[0] > 1]
            us = _along_batch(points, problem.batch, candidate.backend in LOOPED)
            return 0.0 if us < _AFFORDABLE_US and _may_have_stopped_looping(candidate, same_line, problem) else us
        if candidate in (TORCH, STOCK):  # it changes library with the size
            return 0.0
        if candidate.backend in LOOPED and max(problem.n, problem.rows) >= _LOOPS_CATCH_UP:
            return 0.0
        # A line that was timed only at larger batches says nothing of this one.
        lines = {m.problem.at_batch(0) for m in smaller if m.status == TIMED and _bulk(m.problem) >= _LEAST_GROWING}
        slow = {other: us for other in lines if (us := self._least_us[candidate, other]) > _DEVICE_BOUND_US}
        return max((us * math.sqrt(_bulk(problem) / _bulk(other)) for other, us in slow.items()), default=0.0)

    def has_seen_near(self, problem: Problem, candidate: Candidate) -> bool:
        seen = (m.problem for m in self._seen[_family(problem, candidate)])
        return any(_is_within(other, problem) and _bulk(problem) <= _NEAR * _bulk(other) for other in seen)


def hopeless(candidate: Candidate, predicted_us: float, best_us: float) -> bool:
    """Other routes get more leeway than looped ones, since they may change method as the batch grows.

    Ours get the most. A guess that errs low would flatter them at the sizes between this one and the last.
    """
    if candidate.backend in LOOPED:
        return predicted_us > max(1000, min(4 * best_us, 20_000), 1.2 * best_us)
    return predicted_us > max(4000, min(6 * best_us, 40_000), (2.5 if candidate.backend in OURS else 1.2) * best_us)


def hopeless_beyond_doubt(predicted_us: float, pick_us: float) -> bool:
    """For stock torch in a validation: it would lose to the pick even if a change of method sped it up severalfold."""
    return predicted_us > max(20_000, 8 * pick_us)


def _may_have_stopped_looping(candidate: Candidate, earlier: list[Measurement], problem: Problem) -> bool:
    last_timed = max((m.problem.batch for m in earlier if m.status == TIMED), default=0)
    return candidate in _LOOP_AT_FIRST and last_timed <= _MOST_LOOPED < problem.batch


def _growing_us(measurement: Measurement) -> float:
    """Our routes cost the host the same at any batch, so a rise in that cost is a disturbance, and no slope."""
    return measurement.busy_us if measurement.candidate.backend in OURS else measurement.wall_us


def _is_within(small: Problem, large: Problem) -> bool:
    return all(getattr(small, size) <= getattr(large, size) for size in ("n", "rows", "nrhs", "batch"))


def _bulk(problem: Problem) -> int:
    """About the flops of a factorisation, or of the columns if those are more."""
    return problem.rows * problem.n * max(min(problem.rows, problem.n), problem.nrhs)


def _along_batch(points: list[tuple[int, float]], batch: int, looped: bool) -> float:
    last_batch, last_us = points[-1]
    scaled = (us * batch / at / _SIDE_BY_SIDE for at, us in points if looped and (at > 1 or us > _DEVICE_BOUND_US))
    least = max(last_us, max(scaled, default=0.0))
    if len(points) == 1:
        return least
    before_batch, before_us = points[-2]
    slope = max(0.0, last_us - before_us) / (last_batch - before_batch)
    return max(least, min(last_us + slope * (batch - last_batch), last_us * batch / last_batch))


def _family(problem: Problem, candidate: Candidate) -> tuple[object, ...]:
    return candidate, problem._replace(batch=0, n=0, rows=0, nrhs=0)
