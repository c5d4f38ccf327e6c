"""How long to go on recording a step that is not being replayed.

A recorded call takes several times as long as a plain one. So recordings draw on an allowance that replays refill.
When it is spent the step runs plainly for a while, four times as long each time, and then gets a little more.
"""

from __future__ import annotations

import math

_FULL, _AFTER_A_REST, _FIRST_REST = 12.0, 5.0, 256
RECORDING, DISAGREEMENT, REFUSAL, REPLAY = -1.0, -2.0, -5.0, 0.25  # the last but one come on top of the first
FIRST_AUDIT = 16  # replays, after which a function is recorded again to compare. Each next one is four times as late.


def since_the_last_audit(replays: int) -> int:
    return replays if replays < 4 * FIRST_AUDIT else replays - replays // 4


class Patience:
    def __init__(self) -> None:
        self._left = _FULL
        self._resting: float = 0  # calls
        self._next_rest = _FIRST_REST

    def add(self, points: float) -> bool:
        """Whether that has spent it."""
        self._left = min(_FULL, self._left + points)
        if self._left > 0:
            return False
        self._left, self._resting = _AFTER_A_REST, self._next_rest
        self._next_rest *= 4
        return True

    def give_up(self) -> None:
        self._resting = math.inf

    def rests(self) -> bool:
        """For a call that no recording has served."""
        self._resting -= self._resting > 0
        return self._resting > 0
