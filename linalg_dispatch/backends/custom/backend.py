"""Our own kernels.

What fits on a multiprocessor takes one launch, on the operands as they lie, and allocates only its outputs. Solves
stream a larger matrix, and factorisations work through it in blocks, or for a tall one in a tree.
"""

from __future__ import annotations

from itertools import starmap
from typing import Any

import torch

from ...core import torch_private
from ...core.op import RECORDS
from ...core.problem import Problem
from ...core.request import Plan, Request, Tensors
from ...cuda import launch
from ...kernels.host import choice
from ...kernels.host.arguments import MAX_COUNT
from ...kernels.host.catalog import KERNELS
from ...kernels.host.launching import Launcher
from ..base import Backend, Resizable, Target, WaitingPlan
from .blocked import route as blocked
from .tree import route as tree

_data_ptr = torch.Tensor.data_ptr


class Custom(Backend):
    ops = frozenset(KERNELS)

    def declines(self, problem: Problem, target: Target, variant: str = "") -> str | None:
        if target.gpu is None:
            return "it needs an NVIDIA GPU"
        if max(problem.batch, problem.nrhs) > MAX_COUNT:
            return "it counts matrices and columns in 32 bits"
        spec = choice.spec_for(problem, variant, target.gpu, once=target.once)
        if not isinstance(spec, str) or _takes_the_tree(problem, target, variant):
            return None
        if variant == "tree" and problem.op in tree.OPS:
            return tree.declines(problem, target.gpu)
        may_be_blocked = problem.op in blocked.OPS and variant in ("", "blocked")
        return blocked.declines(problem, target.gpu) if may_be_blocked else spec

    def only_if_pinned(self, problem: Problem, target: Target) -> str | None:
        return blocked.only_if_pinned(problem)

    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        if launcher := _one_launch(request, target, variant):
            return _plans(launcher.prepare(), [layout[:3] for layout in request.outputs], request, launcher.device)[0]
        return (tree if _takes_the_tree(request.problem, target, variant) else blocked).plan(request, target)

    def waiting_plan(self, request: Request, target: Target, variant: str = "") -> WaitingPlan | None:
        if launcher := _one_launch(request, target, variant):
            return _plans(launcher.prepare(), [layout[:3] for layout in request.outputs], request, launcher.device)[1]
        if _takes_the_tree(request.problem, target, variant):
            assert target.device is not None
            return _with_alarm(tree.plan(request, target), target.device)
        return None

    def resizable(self, request: Request, target: Target, variant: str = "") -> Resizable | None:
        launcher = _one_launch(request, target, variant)
        if launcher is None:
            return None
        gpu, count, has_it = launcher.gpu, len(request.operands), launcher.addressing.has_first_dimension
        outputs = list(zip(request.outputs, has_it[count:], strict=True))
        # Unless the first dimension is the outermost, other strides depend on its size, as for a batch of vectors.
        if any(sized and out.strides[0] < max(out.strides) for out, sized in outputs):
            return None
        launcher.load()  # a failure must show here, where the dispatcher can still fall back
        crowded = choice.is_crowded(request.problem, gpu)

        def plans_for(problem: Problem, size: int) -> tuple[Plan, WaitingPlan] | None:
            if problem.batch * (problem.nrhs or 1) > MAX_COUNT or not (
                variant or choice.is_crowded(problem, gpu) == crowded
            ):
                return None
            layouts = [
                ((size, *out.shape[1:]) if sized else out.shape, out.strides, out.dtype) for out, sized in outputs
            ]
            return _plans(launcher.prepare(size, request.batch_shape[0]), layouts, request, launcher.device)

        return Resizable(tuple(at for at in range(count) if has_it[at]), plans_for) if has_it[count - 1] else None


def _takes_the_tree(problem: Problem, target: Target, variant: str) -> bool:
    """Where no one launch serves."""
    assert target.gpu is not None
    if problem.op not in tree.OPS or tree.declines(problem, target.gpu):
        return False
    return variant == "tree" or (not variant and tree.has_branches(problem, target.gpu))


def _with_alarm(plan: tree.AlarmedPlan, device: torch.device) -> WaitingPlan:
    def waiting_plan(operands: Tensors, out: Tensors | None) -> Tensors | None:
        alarm = launch.alarm()
        alarm.word.value = 0
        outputs = plan(operands, out, alarm.address)
        launch.wait(device)
        return None if alarm.word.value else (*outputs[:-1], None)  # type: ignore[arg-type]

    return waiting_plan


def _one_launch(request: Request, target: Target, variant: str) -> Launcher | None:
    device, gpu = target.device, target.gpu
    assert device is not None
    assert gpu is not None
    spec = choice.spec_for(request.problem, variant, gpu, once=target.once)
    return None if isinstance(spec, str) else choice.launcher(request, spec, variant, device, gpu, once=target.once)


def _plans(run: launch.Launch, layouts: list[Any], request: Request, device: torch.device) -> tuple[Plan, WaitingPlan]:
    """`layouts` has the shape, strides and dtype of each output."""
    allocate, info_at = torch_private.allocator_for(device), RECORDS[request.problem.op].info_at

    def plan(operands: Tensors, out: Tensors | None) -> Tensors:
        outputs = tuple(starmap(allocate, layouts)) if out is None else (*out, *starmap(allocate, layouts[len(out) :]))
        run(*map(_data_ptr, operands + outputs), 0)
        return outputs

    def waiting_plan(operands: Tensors, out: Tensors | None) -> Tensors | None:
        assert info_at is not None
        outputs, alarm = list(out or ()), launch.alarm()
        for at in range(len(outputs), len(layouts)):
            # With an alarm the kernel leaves `info` alone, so any tensor can hold its place.
            outputs.append(outputs[0] if at == info_at else allocate(*layouts[at]))
        word = alarm.word
        word.value = 0
        run(*map(_data_ptr, operands), *map(_data_ptr, outputs), alarm.address)
        launch.wait(device)
        return None if word.value else (*outputs[:info_at], None, *outputs[info_at + 1 :])  # type: ignore[arg-type]

    return plan, waiting_plan


BACKEND = Custom()
