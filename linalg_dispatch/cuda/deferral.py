"""Checks that would wait for the device, put off until the end of a graph that `replay` captures.

Each check asks whether any entry of a tensor is set, and mostly none is. In such a graph the answer is taken to be no,
and the tensor is handed to `replay`, which runs the step again without the graph if that was wrong. A graph that the
user captures has no such remedy, so it goes without the check.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

import torch
from torch import Tensor

collector: ContextVar[Callable[[Tensor], None] | None] = ContextVar("linalg_dispatch_collector", default=None)


@contextlib.contextmanager
def collecting(collect: Callable[[Tensor], None]) -> Iterator[None]:
    token = collector.set(collect)
    try:
        yield
    finally:
        collector.reset(token)


def defers(marks: Tensor) -> bool:
    """Whether someone else will see to it that all the marks are zero."""
    if (collect := collector.get()) is not None:
        collect(marks)
    return collect is not None


def any_of(marks: Tensor) -> bool:
    return not defers(marks) and bool(marks.any())


def can_check(a: Tensor) -> bool:
    """Whether `any_of` may be asked about tensors on its device."""
    return not (a.is_cuda and torch.cuda.is_current_stream_capturing()) or collector.get() is not None
