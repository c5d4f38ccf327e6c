"""A limit on the length of a run, for a machine that ends long commands."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator


class OutOfTime(BaseException):
    """No handler of a contender's failure may take it for one."""


@contextlib.contextmanager
def within(minutes: float | None) -> Iterator[None]:
    """It interrupts whatever is running, a wait for the compiler too. Workers end with the blocks that own them."""
    if minutes is None:
        yield
        return

    def stop(*_: object) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, 60 * minutes)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
