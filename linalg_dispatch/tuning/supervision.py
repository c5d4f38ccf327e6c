"""Measure in a child process, so that a candidate that crashes, hangs or breaks the CUDA context is only left out."""

from __future__ import annotations

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from ..core.problem import Candidate, Problem

_MAX_CRASHES = 12
_HUNG_SECONDS = 60
_SPAWN = multiprocessing.get_context("spawn")  # CUDA does not survive a fork


class Watch:
    """What the measuring process shares with its supervisor: the clock, and which candidate is running."""

    def __init__(self, budget_seconds: float) -> None:
        self.crashes: list[tuple[str, str, int]] = []  # op, candidate, n
        self._start = time.time()
        self._deadline = self._start + budget_seconds
        self._last_progress = 0.0
        self._running: Any = _SPAWN.RawArray("c", 128)
        self._since: Any = _SPAWN.RawValue("d", 0.0)

    def out_of_time(self) -> bool:
        supervisor = multiprocessing.parent_process()
        return time.time() > self._deadline or (supervisor is not None and not supervisor.is_alive())

    def begin(self, problem: Problem, candidate: Candidate) -> None:
        self._since.value = time.time()
        self._running.value = f"{problem.op} {candidate} {problem.n}".encode()

    def end(self) -> None:
        self._running.value = b""

    def has_crashed(self, problem: Problem, candidate: Candidate) -> bool:
        """A crash bars the candidate from the op at that size and above."""
        return any((op, name) == (problem.op, str(candidate)) and n <= problem.n for op, name, n in self.crashes)

    def say(self, text: str) -> None:
        print(f"[{time.time() - self._start:4.0f} s] {text}", file=sys.stderr, flush=True)
        self._last_progress = time.time()

    def progress(self, text: str) -> None:
        if time.time() - self._last_progress > 10:
            self.say(text)

    def supervise(self, work: Callable[[Watch], int]) -> int:
        """Run `work`, which must be picklable, and again after each crash of a candidate. Returns its exit status."""
        while True:
            status = self._run_child(work)
            culprit = self._running.value.decode()
            self.end()
            if not culprit or len(self.crashes) == _MAX_CRASHES:
                return 0 if status == 0 and not culprit else 1
            op, candidate, n = culprit.split()
            self.crashes.append((op, candidate, int(n)))
            self.say(f"{candidate} crashed or hung in {op} at n = {n}: going on without it")

    def _run_child(self, work: Callable[[Watch], int]) -> int | None:
        child = _SPAWN.Process(target=_main, args=(work, self))
        child.start()
        try:
            while child.is_alive() and not (self._running.value and time.time() - self._since.value > _HUNG_SECONDS):
                child.join(0.5)
        except KeyboardInterrupt:
            child.join(5)  # a terminal interrupts it too, and it saves what it has
            raise
        finally:
            child.kill()
            child.join()
        return child.exitcode


def _main(work: Callable[[Watch], int], watch: Watch) -> None:
    _mute_native_output()
    try:
        sys.exit(work(watch))
    except KeyboardInterrupt:
        watch.end()
        sys.exit(130)


def _mute_native_output() -> None:
    """MAGMA prints four lines of advice at each call on a large matrix. What Python prints still gets out."""
    if sys.stdout is None:
        return
    native = sys.stdout.fileno()
    sys.stdout = os.fdopen(os.dup(native), "w", encoding=sys.stdout.encoding, errors=sys.stdout.errors)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), native)
