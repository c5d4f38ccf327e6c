"""A worker's side of timing a program: it holds one, runs it in one way, and takes steps when asked."""

from __future__ import annotations

import contextlib
import enum
import sys
from collections.abc import Sequence

import torch
from torch import Tensor

from . import program_named
from .parts import Fed, Supply

_MOST_COMPARED = 2**18  # elements of one result


class Way(enum.Enum):
    STOCK = enum.auto()
    LATER = enum.auto()  # with the routes of later torch
    ACCELERATED = enum.auto()
    REPLAYED = enum.auto()


class _Guest:
    def __init__(self, name: str, way: Way, device: torch.device) -> None:
        torch.manual_seed(0)  # every process draws the same inputs
        program, self.way, self.device = program_named(name), way, device
        self.step, self.matmul = program.build(Supply(device)), program.matmul
        self.results: Sequence[Tensor] = ()
        self.routes = contextlib.ExitStack()
        if isinstance(self.step, Fed):
            self.step()  # libraries import modules and fill caches at a first call, whichever way it runs
        if way is Way.REPLAYED:
            from linalg_dispatch import replay

            assert isinstance(self.step, Fed)
            self.step.function = self.replayed = replay(self.step.function)

    def setting(self) -> contextlib.AbstractContextManager[None]:
        """The library is imported here, so that a first step pays for that too."""
        if self.way is Way.ACCELERATED:
            from linalg_dispatch.frontend.acceleration import Acceleration

            return Acceleration(self.device.type, self.matmul)
        if self.way is Way.STOCK and "linalg_dispatch" in sys.modules:
            raise RuntimeError("the process that stands for stock torch has imported the library")
        return contextlib.nullcontext()

    def wait(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)


_guests: list[_Guest] = []


def set_up(name: str, way: Way, device: torch.device) -> None:
    while _guests:
        _guests.pop().routes.close()
    _guests.append(_Guest(name, way, device))
    _guests[0].wait()


def take_later_routes() -> bool:
    """Until the next program is set up. Returns whether this one meets any."""
    from .. import later_torch

    (guest,) = _guests
    taken = guest.routes.enter_context(later_torch.routes(guest.device))
    guest.step()
    return bool(taken)


def take_steps(count: int) -> None:
    (guest,) = _guests
    with guest.setting():
        for _ in range(count):
            guest.results = guest.step()
    guest.wait()


def hand_over() -> tuple[list[Tensor], str]:
    """A step's results, or an even sample of a large one, and how many calls were replayed if any were to be."""
    (guest,) = _guests
    if isinstance(guest.step, Fed):
        with guest.setting():
            guest.results = guest.step.on_unseen()
    flat = [result.detach().flatten() for result in guest.results]
    sample = [result[:: len(result) // _MOST_COMPARED | 1].cpu().clone() for result in flat]  # odd, to meet each column
    return sample, " ".join(guest.replayed.explain().splitlines()[:2]) if guest.way is Way.REPLAYED else ""
