"""Time one program in several ways, each in a process of its own. They take turns, so that the host's drift cancels."""

from __future__ import annotations

import contextlib
import functools
import math
import statistics
from collections.abc import Iterator, Mapping

import torch

from linalg_dispatch.measure.timing import Timer

from .cases import LATER, OURS
from .programs import hosting, program_named
from .programs.hosting import Way
from .programs.parts import difference
from .results import FIRST_CALLS, REPLAY, Row
from .workers import Failure, Worker

NAMES = {Way.STOCK: "torch", Way.LATER: LATER, Way.ACCELERATED: OURS, Way.REPLAYED: REPLAY}

_TURNS = 7
_TURN_US = 40_000  # a message to a worker and back is timed too, and is under 1% of this
_DRY_TURN_US = 1000
_PATIENCE_SECONDS = 300  # a first step compiles, one by one, whatever compiling ahead has missed


class Race:
    """A way that fails drops out, and the others go on. Creating a race starts the set-up, and `ready` waits for it."""

    def __init__(self, name: str, workers: Mapping[Way, Worker], device: torch.device) -> None:
        self._program, self._workers, self._device = program_named(name), dict(workers), device
        self._times: dict[Way, list[float]] = {way: [] for way in workers}
        self._failures: dict[Way, Failure] = {}
        self._first_calls_us: float | None = None
        for way, worker in workers.items():
            worker.send(hosting.set_up, name, way, device)

    def ready(self) -> None:
        for way, worker in list(self._workers.items()):
            with self._or_out(way):
                worker.receive()

    def first_steps(self) -> None:
        self._turn(dict.fromkeys(self._workers, 1))

    def warm_steps(self) -> None:
        steps = {}
        for way, worker in list(self._workers.items()):
            with self._or_out(way):
                if way is Way.LATER and not worker.call(hosting.take_later_routes):
                    del self._workers[way]  # it would only be stock torch again
                    continue
                if way is Way.REPLAYED:
                    self._first_calls_us = 3 * _step_us(worker, 3)
                    _step_us(worker, 3)  # a step may need more calls before it is replayed
                steps[way] = self._steps_in_a_turn(worker)
        for _ in range(_TURNS):
            self._turn(steps)

    def rows(self, part: str) -> list[Row]:
        """A time is the median step, and a gain the median over the turns."""
        label, tolerance, handed = self._program.label, self._program.tolerance, {}
        for way, worker in list(self._workers.items()):
            with self._or_out(way):
                handed[way] = worker.call(hosting.hand_over)
        if Way.STOCK in self._failures:
            return [Row.failed(part, label, OURS, f"on stock torch, {self._failures[Way.STOCK]}")]
        references, _ = handed.pop(Way.STOCK)
        rows = [Row(part, label, "torch", statistics.median(self._times[Way.STOCK]), 1.0)]
        for way, (results, remark) in handed.items():
            apart, times = difference(results, references), self._times[way]
            note = f"differ by {apart:.0e}"
            if apart <= tolerance:
                gain = statistics.median(t / ours for t, ours in zip(self._times[Way.STOCK], times, strict=True))
                note += f"; {remark}" * bool(remark)
                rows.append(Row(part, label, NAMES[way], statistics.median(times), gain, note=note))
            else:
                rows.append(Row.failed(part, label, NAMES[way], f"{note}, and the limit is {tolerance}"))
        rows += [Row.failed(part, label, NAMES[way], failure) for way, failure in self._failures.items()]
        return rows + [Row(part, label, FIRST_CALLS, self._first_calls_us)] * (Way.REPLAYED in handed)

    def _steps_in_a_turn(self, worker: Worker) -> int:
        """The first step is slow, the second shares no message with others, and `replay` audits one now and then."""
        turn_us, least_us, steps = _TURN_US if self._device.type == "cuda" else _DRY_TURN_US, math.inf, 1
        for _ in range(3):
            least_us = min(least_us, _step_us(worker, steps))
            steps = max(1, round(turn_us / least_us))
        return steps

    def _turn(self, steps: Mapping[Way, int]) -> None:
        for way, worker in list(self._workers.items()):
            with self._or_out(way):
                self._times[way].append(_step_us(worker, steps[way]))

    @contextlib.contextmanager
    def _or_out(self, way: Way) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self._failures[way] = failure
            del self._workers[way]


def _step_us(worker: Worker, steps: int) -> float:
    """The clock is here, because the timer is the library's. The worker answers when its device has finished."""
    turn = functools.partial(worker.call, hosting.take_steps, steps, patience=_PATIENCE_SECONDS)
    return Timer(torch.device("cpu")).over_one_block(turn, 1) / steps
