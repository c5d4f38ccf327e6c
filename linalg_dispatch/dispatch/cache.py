"""The plan cache. A key that is quick to build finds a few entries, and each has a guard that checks the tensors.

Between them they hold all that a plan assumes. Alignment is absent because no plan assumes any.
The cache starts afresh when it is full, or when tables are reloaded.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any

from .. import tables
from ..core import torch_private
from ..core.request import Tensors

MAX_KEYS = 4096
MAX_ENTRIES_A_KEY = 16

# Entries are replaced whole and never changed, so threads need no lock.
entries: dict[Hashable, tuple[tuple[Callable[..., bool], Any], ...]] = {}
tables.on_reload(entries.clear)

# Nothing is cached under a dispatch mode. A guard cannot tell our recorder from none, nor from the user's.
_dispatch_modes = torch_private.count_dispatch_modes


class Once(functools.partial[Any]):
    """A route that is not to be kept."""


def find(key: Hashable, tensors: Tensors) -> Any:
    """What was remembered for tensors like these, or None."""
    for matches, value in entries.get(key, ()):
        if matches(*tensors) and not _dispatch_modes():
            return value
    return None


def has_met(key: Hashable) -> bool:
    """Whether this was asked before."""
    if key in entries:
        return True
    _make_room()
    entries.setdefault(key, ())
    return False


def remember(key: Hashable, tensors: Tensors, value: Any, any_batch: tuple[int, ...] = ()) -> None:
    """The tensors at the positions in `any_batch` will match whatever the size of their first dimension."""
    if type(value) is Once or _dispatch_modes() or (guard := torch_private.guard_for(tensors, any_batch)) is None:
        return
    _make_room()
    entries[key] = ((guard, value), *entries.get(key, ())[: MAX_ENTRIES_A_KEY - 1])


def _make_room() -> None:
    if len(entries) >= MAX_KEYS:
        entries.clear()  # a miss costs tens of microseconds: less, over time, than tracking recency on every hit
