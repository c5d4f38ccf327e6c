"""Why a function cannot be recorded, and where in the user's code that shows."""

from __future__ import annotations

import enum
import functools
import os
import sys
from types import FrameType

_PACKAGE = __name__.partition(".")[0]
_STANDARD_LIBRARY = (os.path.dirname(os.__file__), "<frozen ")


class Refusal(Exception):
    """Its message completes a sentence about the function, such as "it seeds a generator", and says what to change."""

    def __init__(self, reason: str, line: str = "") -> None:
        super().__init__(f"{reason} ({line})" if line else reason)


class Owner(enum.Enum):
    """Whose a piece of code is."""

    OURS = enum.auto()
    PYTHON = enum.auto()
    TORCH = enum.auto()
    TORCH_MODELS = enum.auto()  # its modules, optimisers and distributions, whose globals hold the user's settings
    LIBRARY = enum.auto()
    USER = enum.auto()


@functools.lru_cache(4096)
def owner_of(module: str, file: str | None) -> Owner:
    top = module.partition(".")[0]
    if top == _PACKAGE:
        return Owner.OURS
    if top == "torch":
        return (
            Owner.TORCH_MODELS if module.startswith(("torch.nn", "torch.optim", "torch.distributions")) else Owner.TORCH
        )
    if file and ("site-packages" in file or "dist-packages" in file):
        return Owner.LIBRARY
    is_pythons = top in sys.stdlib_module_names and (not file or file.startswith(_STANDARD_LIBRARY))
    return Owner.PYTHON if is_pythons else Owner.USER


def owner_of_frame(frame: FrameType) -> Owner:
    return owner_of(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)


def users_line() -> str:
    """The innermost line of the user's that is running, and the library's if that is further in."""
    frame: FrameType | None = sys._getframe(1)
    inner = ""
    while frame is not None:
        owner = owner_of_frame(frame)
        if owner is Owner.USER:
            return f"{frame.f_code.co_filename}:{frame.f_lineno}" + (inner and f", by way of {inner}")
        if owner is Owner.LIBRARY and not inner:
            inner = f"{frame.f_code.co_filename}:{frame.f_lineno}"
        frame = frame.f_back
    return inner
