"""Internal. The errors and warnings that the library adds to torch's."""

from __future__ import annotations

import sys
import warnings

_already_said: set[str] = set()


class BackendUnavailable(RuntimeError):
    """A backend that should work here failed to load or to compile. torch runs instead, or else the next backend."""


class NoBackendError(RuntimeError):
    """The pinned backend, or every backend, declines a call."""


class SettingError(ValueError):
    """An environment variable has a value that means nothing to us."""


class DispatchWarning(UserWarning):
    """Something costs speed, never correctness, such as a backend that failed to load. Each is given once a process.

    A doubtful result, such as that of `lstsq` at a loss of rank, comes with a plain `UserWarning`, which this filter
    spares. So does the finding of `replay` or `fuse` that results may have been stale.

    >>> import warnings, linalg_dispatch as ld
    >>> warnings.filterwarnings("ignore", category=ld.DispatchWarning)
    """


def warn_once(message: str, topic: str | None = None) -> None:
    """Warn, unless this process has already warned about `topic` (by default, with this very message)."""
    topic = topic or message
    if topic not in _already_said:
        _already_said.add(topic)
        warnings.warn(f"linalg_dispatch: {message}", DispatchWarning, stacklevel=2)


def warn_about(message: str, category: type[Warning] = DispatchWarning) -> None:
    """Of a function that the user has wrapped, whose wrapper sees to it that this comes once."""
    warn_the_caller(f"linalg_dispatch: {message}", category)


def warn_the_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """By default of a doubtful result. It names the user's line, so that Python shows it once for each such line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in (__package__, "torch"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
