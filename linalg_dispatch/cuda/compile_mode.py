"""LINALG_DISPATCH_COMPILE: whether a call waits for its tuned kernel, or runs on a reference kernel meanwhile."""

from __future__ import annotations

import os

from ..errors import SettingError

VARIABLE = "LINALG_DISPATCH_COMPILE"


def waits() -> bool:
    value = os.environ.get(VARIABLE, "")
    mode = value.strip().lower()
    if mode not in ("", "background", "wait"):
        raise SettingError(f"{VARIABLE} is {value!r}, but must be 'background', which is the default, or 'wait'")
    return mode == "wait"


def always_wait() -> None:
    """For whatever times our kernels. Child processes inherit it."""
    waits()
    os.environ[VARIABLE] = "wait"
