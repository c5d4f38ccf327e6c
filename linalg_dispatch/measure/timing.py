"""Time back-to-back calls in a few milliseconds, and spend less on those that have plainly lost."""

from __future__ import annotations

import contextlib
import gc
import itertools
import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch

from ..core.problem import Candidate, Problem
from ..core.request import Tensors

_BLOCK_US = 800
_LOST = 2  # times the best so far
_LONE_US = 400  # a lone call finds the host's caches cold and pays for a wait, which can triple a short one's time


class Timing(NamedTuple):
    wall_us: float
    host_us: float
    device_us: float
    noise: float


class Trial(NamedTuple):
    problem: Problem
    candidate: Candidate
    call: Callable[..., Any]
    operand_sets: list[Tensors]
    best_us: float  # of the candidates timed before it
    predicted_us: float = 0.0


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """A full garbage collection outlasts most timings."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Timer:
    """Each call takes the next of the sets of operands, and its result is dropped at once."""

    def __init__(self, device: torch.device, effort: int = 1, also_wait: Callable[[], object] | None = None) -> None:
        """`effort` multiplies the length of a block of calls. `also_wait` is for work that torch does not see."""
        self._also_wait = also_wait
        self._device = device
        self._block_us = effort * _BLOCK_US
        if device.type == "cuda":
            self._ballast = torch.empty(2**26, dtype=torch.uint8, device=device)
            fill = [(self._ballast,)]
            self._ballast_us = min(self._block(torch.Tensor.zero_, fill, 16)[0] for _ in range(3))

    @_without_collections()
    def __call__(self, trial: Trial) -> Timing:
        call, sets = trial.call, trial.operand_sets
        wall, host, noise, calls = self._sample(call, sets, trial.best_us, trial.predicted_us)
        device_bound = wall > 2 * host + 30 / calls or wall > 5 * self._block_us
        device = wall if device_bound else self._device_us(call, sets, host, min(calls, 4))
        return Timing(wall, host, device, noise)

    @_without_collections()
    def wall_us(self, call: Callable[..., Any], sets: Sequence[Any]) -> float:
        """Of a call that has no rival to lose to."""
        return self._sample(call, sets, math.inf, 0.0)[0]

    def over_one_block(self, program: Callable[[], object], calls: int) -> float:
        """Microseconds a call, for a caller whose rivals take turns."""
        self.wait()
        return self._block(program, [()], calls)[0]

    def wait(self) -> None:
        if self._also_wait:
            self._also_wait()
        if self._device.type == "cuda":
            torch.cuda.synchronize(self._device)

    def _sample(
        self, call: Callable[..., Any], sets: Sequence[Any], best_us: float, predicted_us: float
    ) -> tuple[float, float, float, int]:
        """Wall time, host time, noise, and the calls in a block."""
        self.wait()
        first = self._block(call, sets, 1)  # plans, and loads what the route needs
        as_slow_as_foreseen = 10 * self._block_us < first[0] < 1.25 * predicted_us
        samples = [first if as_slow_as_foreseen else self._block(call, sets, 1)]
        once = samples[0][0]
        calls, has_lost = 1, once > _LOST * best_us + 30
        if once > (_LONE_US if has_lost else 5 * self._block_us):
            samples = [min(first, samples[0])]
            noise = abs(first[0] - once) / once if first[0] < 1.25 * once else 0.0
        else:
            calls = max(1, round(self._block_us / once))
            samples = sorted(self._block(call, sets, calls) for _ in range(2 if has_lost else 5 if once < 200 else 3))
            noise = samples[-2][0] / samples[0][0] - 1  # the slowest block may have met an interruption
        return (*statistics.median_low(samples), noise, calls)

    def _block(self, call: Callable[..., Any], sets: Sequence[Any], calls: int) -> tuple[float, float]:
        """Wall time and host time, a call."""
        turns = list(itertools.islice(itertools.cycle(sets), calls))
        start = time.perf_counter()
        for operands in turns:
            call(*operands)
        queued = time.perf_counter()
        self.wait()
        return (time.perf_counter() - start) * 1e6 / calls, (queued - start) * 1e6 / calls

    def _device_us(self, call: Callable[..., Any], sets: list[Tensors], host_us: float, calls: int) -> float:
        """Queue the calls behind other work, so that the device never waits for the host between the two events.

        That work empties the caches, even of the kernel's code, so one call goes ahead of the first event.
        """
        if self._device.type != "cuda":
            return 0.0
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        for _ in range(min(64, math.ceil((1.5 * host_us * (calls + 1) + 60) / self._ballast_us))):
            self._ballast.zero_()
        call(*sets[-1])
        start.record()
        for operands in itertools.islice(itertools.cycle(sets), calls):
            call(*operands)
        end.record()
        end.synchronize()
        return start.elapsed_time(end) * 1e3 / calls
