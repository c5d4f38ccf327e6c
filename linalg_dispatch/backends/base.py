"""What every backend offers to the dispatcher."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import torch

from ..core.problem import Gpu, Problem
from ..core.request import Plan, Request, Tensors

# A plan that waits for the device and returns None if a matrix failed. Its `info` output may be left out, as None.
WaitingPlan = Callable[[Tensors, Tensors | None], Tensors | None]


class Target(NamedTuple):
    """Where a problem is to run."""

    device: torch.device | None  # None when `explain` answers for a GPU that is not here
    gpu: Gpu | None  # None on the CPU
    capturing: bool = False  # inside a CUDA graph capture
    stands_in: bool = False  # torch does, for a backend that failed: it is then to be as quick as it is by itself
    once: bool = False  # the plan will run once, outside a capture: making it must be quick, rather than running it


class Resizable(NamedTuple):
    """Plans that differ only in the size of the first batch dimension. They have no note, and can be captured."""

    batched: tuple[int, ...]  # the operands that have that dimension; the last operand always does
    plans_for: Callable[[Problem, int], tuple[Plan, WaitingPlan] | None]  # given the problem and the size, 2 or more


class Backend(ABC):
    ops: frozenset[str]

    def missing(self) -> str | None:
        """Why the backend cannot run on this machine at all, or None. Cheap after the first call."""
        return None

    @abstractmethod
    def declines(self, problem: Problem, target: Target, variant: str = "") -> str | None:
        """Why it will not serve a problem whose op is in `ops`, or None. It reads metadata and loads nothing."""

    @abstractmethod
    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        """Decide all that metadata can decide. It, or the plan, raises BackendUnavailable if code fails to load.

        It queues no work, since a graph may be under capture. It and the plan run with the target's device current.
        """

    def waiting_plan(self, request: Request, target: Target, variant: str = "") -> WaitingPlan | None:
        """For the checked forms: a cheaper way to learn that all went well than reading `info` back, if any."""
        return None

    def resizable(self, request: Request, target: Target, variant: str = "") -> Resizable | None:
        """A quick way to plan the request, whose first batch dimension is 2 or more, at other sizes of it, if any."""
        return None

    def only_if_pinned(self, problem: Problem, target: Target) -> str | None:
        """Why the dispatcher must never choose it by itself, though a user may, or None."""
        return None

    def gives_way(self, problem: Problem) -> bool:
        """Whether it waits for the device, and so runs only if pinned wherever our kernels take the problem."""
        return False

    def note(self, problem: Problem) -> str:
        """What `explain` and `trace` should say of the route, such as a workaround that it takes."""
        return ""
