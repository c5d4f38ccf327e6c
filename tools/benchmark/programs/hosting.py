"""A worker's side of timing a program: it holds one, and takes steps when asked."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Sequence

import torch
from torch import Tensor

from . import CATALOGUE
from .parts import Supply

_MOST_COMPARED = 2**18  # elements of one result


class _Guest:
    def __init__(self, name: str, device: torch.device) -> None:
        torch.manual_seed(0)  # both processes draw the same inputs
        self.step, self.matmul, self.device = CATALOGUE[name].build(Supply(device)), CATALOGUE[name].matmul, device
        self.results: Sequence[Tensor] = ()

    def wait(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)


_guests: list[_Guest] = []


def set_up(name: str, device: torch.device) -> None:
    _guests[:] = [_Guest(name, device)]
    _guests[0].wait()


def take_steps(count: int, accelerated: bool) -> None:
    """The library is imported here, so that a first step pays for that too."""
    (guest,) = _guests
    with contextlib.ExitStack() as stack:
        if accelerated:
            from linalg_dispatch.frontend.acceleration import Acceleration

            stack.enter_context(Acceleration(guest.device.type, guest.matmul))
        elif "linalg_dispatch" in sys.modules:
            raise RuntimeError("the process that stands for stock torch has imported the library")
        for _ in range(count):
            guest.results = guest.step()
    guest.wait()


def hand_over() -> list[Tensor]:
    """The last step's results, or an even sample of a large one. An odd stride visits every column."""
    flat = [result.detach().flatten() for result in _guests.pop().results]
    return [result[:: len(result) // _MOST_COMPARED | 1].cpu().clone() for result in flat]
