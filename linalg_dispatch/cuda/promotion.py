"""When a tuned kernel is worth compiling, and when it takes over from the reference kernel that stands in for it."""

from __future__ import annotations

import atexit
import contextlib
import functools
import math
import os
import time
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

import torch

from ..core.problem import Gpu
from ..errors import BackendUnavailable, warn_once
from . import background, cache, compile_mode, launch
from .program import Program

# A size that comes once, as in a step of active learning, still brings a short burst of launches. So a kernel counts
# as repeated after this many, or if it comes back after this long, or if an earlier run has met it.
REPEATED_LAUNCHES, REPEATED_SECONDS = 10, 0.5
_GLANCE_SECONDS = 0.02
_MET_BEFORE, _MET_BEFORE_BYTES = "met-before.txt", 2**18


class Tuned:
    """A tuned kernel on one device. Threads share it without a lock: a race only miscounts a launch."""

    def __init__(self, program: Program, device: torch.device, gpu: Gpu) -> None:
        self._program, self._device, self._gpu = program, device, gpu
        self.folder, self.name = cache.folder(), cache.name_of(program, gpu.capability)
        is_there = os.access(f"{self.folder}/{self.name}", os.F_OK)  # the quickest way to learn that it is not
        self.is_compiled = is_there and cache.read(self.folder / self.name) is not None
        self.launches_without = 0  # that a reference kernel has served
        self._repeated_from = -math.inf if not self.is_compiled and self._was_met_before() else math.inf
        self._next_glance = 0.0
        self._has_failed = False

    def for_a_launch(self) -> launch.Kernel | None:
        """The kernel, or None if the reference kernel is to serve this launch too."""
        if not self._has_failed:
            try:
                # A graph would replay the reference kernel for ever, so a capture waits.
                if self.is_compiled or _must_wait(self._device) or self._has_arrived():
                    kernel = launch.load(self._program, self._device, self._gpu)
                    self.is_compiled = True
                    return kernel
            except BackendUnavailable as error:
                self._has_failed, self.is_compiled = True, False
                warn_once(
                    f"a tuned kernel failed, so its calls stay on a slower one that gives the same results: {error}. "
                    f"With {compile_mode.VARIABLE}=wait, kernels are compiled in this process",
                    topic="tuned kernel",
                )
            if (awaited := _awaited_by_a_graph.get()) is not None and not self._has_failed:
                awaited.add(self)
        self.launches_without += 1
        return None

    def is_settled(self) -> bool:
        """Whether it has come, or never will. Asking counts as a launch that repeats."""
        self._repeated_from = -math.inf
        return self.for_a_launch() is not None or self._has_failed

    def _has_arrived(self) -> bool:
        now = time.monotonic()
        self._repeated_from = min(self._repeated_from, now + REPEATED_SECONDS)
        is_repeated = now >= self._repeated_from or self.launches_without + 1 >= REPEATED_LAUNCHES
        if not is_repeated or now < self._next_glance:
            return False
        self._next_glance = now + _GLANCE_SECONDS
        return background.has_compiled(self._program, self._gpu.capability)

    def _was_met_before(self) -> bool:
        return self.name in _met_before(self.folder)


known: dict[tuple[Program, torch.device, Gpu], Tuned] = {}
_awaited_by_a_graph: ContextVar[set[Tuned] | None] = ContextVar("linalg_dispatch_awaited", default=None)


def awaited(program: Program, device: torch.device, gpu: Gpu) -> Tuned | None:
    """None if a plan is to load the program now."""
    tuned = known.get(key := (program, device, gpu))
    if (tuned and tuned.is_compiled) or compile_mode.waits() or _must_wait(device):
        return None
    tuned = tuned or known.setdefault(key, Tuned(*key))
    return None if tuned.is_compiled else tuned


def is_capturing(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


def _must_wait(device: torch.device) -> bool:
    return is_capturing(device) and _awaited_by_a_graph.get() is None


@contextlib.contextmanager
def without_waiting() -> Iterator[set[Tuned]]:
    """For a capture that can be made again. It yields the set of the kernels that the graph does without."""
    awaited: set[Tuned] = set()
    token = _awaited_by_a_graph.set(awaited)
    try:
        yield awaited
    finally:
        _awaited_by_a_graph.reset(token)


def have_arrived(awaited: set[Tuned]) -> bool:
    """It never waits, and takes those that have out of the set."""
    awaited -= {tuned for tuned in awaited if tuned.is_settled()}
    return not awaited


@functools.cache
def _met_before(folder: Path) -> frozenset[str]:
    names = []
    for file in cache.side_files(folder, _MET_BEFORE):
        with contextlib.suppress(OSError):
            names += file.read_text(encoding="ascii", errors="replace").split()
    return frozenset(names)


@atexit.register
def _leave_word() -> None:
    """List for later runs the kernels that this one did without. The list starts afresh when it is long."""
    paths = {
        tuned.folder / tuned.name for tuned in list(known.values()) if tuned.launches_without and not tuned.is_compiled
    }
    for folder in {path.parent for path in paths}:
        names = {path.name for path in paths if path.parent == folder} - _met_before(folder)
        with (
            contextlib.suppress(OSError),
            open(cache.open_side_file(folder, _MET_BEFORE), "a", encoding="ascii") as file,
        ):
            if file.tell() > _MET_BEFORE_BYTES:
                file.truncate(0)
            file.write("".join(f"{name}\n" for name in names))
