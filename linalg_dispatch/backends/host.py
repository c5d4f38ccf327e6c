"""LAPACK on the host, copies included, for general eigenproblems that our kernels do not take.

On a GPU torch takes those one at a time, and is slower than the host until they have about 200 rows.
"""

from __future__ import annotations

from ..core.problem import Problem
from ..core.request import Plan, Request
from .base import Backend, Target
from .routines import general_eigenproblems


class Host(Backend):
    ops = frozenset(("eig", "eigvals"))

    def declines(self, problem: Problem, target: Target, variant: str = "") -> str | None:
        return "it waits for the device, and cannot be captured" if target.capturing else None

    def gives_way(self, problem: Problem) -> bool:
        return True

    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        assert target.device is not None
        return general_eigenproblems.plan(request, target.device, general_eigenproblems.on_the_host)


BACKEND = Host()
