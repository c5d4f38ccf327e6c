"""For contenders that take turns in one process: the overrides of torch's kernels that each may see."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import torch

from linalg_dispatch.frontend.acceleration import OPTIONAL_SWITCHES, SWITCHES

from . import later_torch
from .cases import LATER
from .programs.parts import Step


def remove_overrides(device: torch.device) -> None:
    """Even switched off, those of accelerate() would slow the baseline a little."""
    for switches in (SWITCHES, OPTIONAL_SWITCHES):
        switches[device.type].uninstall()


@contextlib.contextmanager
def switched_to(way: str, device: torch.device) -> Iterator[None]:
    remove_overrides(device)
    with later_torch.routes(device) if way == LATER else contextlib.nullcontext():
        yield


def with_later_torch(steps: dict[str, Step], stock: str, device: torch.device) -> dict[str, Step]:
    """The stock step enters again if it meets a route that later torch has changed."""
    if not later_torch.runs_on(device):
        return steps
    remove_overrides(device)
    with later_torch.routes(device) as taken:
        steps[stock]()
    return steps | {LATER: steps[stock]} if taken else steps
