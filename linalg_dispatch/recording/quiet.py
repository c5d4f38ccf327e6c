"""Calls that Python's profiling hook does not see.

The recorder runs some fifty functions for each op. With the observer's hook on each, that is half of a recording's
time. Removing the hook would not do: from Python 3.12 every change of it rewrites all the code that runs.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def _of_python(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    if sys.version_info < (3, 11):
        return lambda *_: None
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_this_thread = _of_python("PyThreadState_Get", ctypes.c_void_p)
_suspend = _of_python("PyThreadState_EnterTracing", None, ctypes.c_void_p)
_resume = _of_python("PyThreadState_LeaveTracing", None, ctypes.c_void_p)


class _State(threading.local):
    is_suspended = False


_state = _State()


def call(is_observed: bool, function: Callable[..., _Result], *args: Any) -> _Result:
    if is_observed != _state.is_suspended:
        return function(*args)
    thread = _this_thread()
    (_resume if is_observed else _suspend)(thread)
    _state.is_suspended = not is_observed
    try:
        return function(*args)
    finally:
        _state.is_suspended = is_observed
        (_suspend if is_observed else _resume)(thread)
