"""Our own kernels.

What fits on a multiprocessor takes one launch, on the operands as they lie, and allocates only its outputs. Solves
stream a larger matrix, and factorisations work through it in blocks.
"""

from __future__ import annotations

import functools

import torch

from .. import torch_private
from ..cuda import launch
from ..kernels import choice, launching
from ..kernels.arguments import MAX_COUNT
from ..kernels.catalog import SUBSTITUTIONS
from ..problem import OPS, Problem
from ..request import INFO_AT, Plan, Request, Tensors
from .base import Backend, Target, WaitingPlan

_data_ptr = torch.Tensor.data_ptr


class Custom(Backend):
    ops = frozenset(OPS)

    def declines(self, problem: Problem, target: Target, variant: str = "") -> str | None:
        if target.gpu is None:
            return "it needs an NVIDIA GPU"
        if max(problem.batch, problem.nrhs) > MAX_COUNT:
            return "it counts matrices and columns in 32 bits"
        if variant != "blocked":
            design = choice.design_for(problem, variant, target.gpu)
            if not isinstance(design, str):
                return None
            if variant or problem.op in SUBSTITUTIONS:
                return design
        from .lapack import blocked

        return blocked.declines(problem, target.gpu)

    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        assert target.device is not None
        run, layouts = _one_launch(request, target, variant), [layout[:3] for layout in request.outputs]
        if run is None:
            from .lapack import blocked

            return blocked.plan(request, target)
        allocate = torch_private.allocator_for(target.device)

        def plan(operands: Tensors, out: Tensors | None) -> Tensors:
            if out is None:
                outputs = tuple([allocate(*layout) for layout in layouts])
            else:
                outputs = (*out, *[allocate(*layout) for layout in layouts[len(out) :]])
            run((*map(_data_ptr, operands + outputs), 0))
            return outputs

        return plan

    def waiting_plan(self, request: Request, target: Target, variant: str = "") -> WaitingPlan | None:
        device = target.device
        assert device is not None
        run, layouts = _one_launch(request, target, variant), [layout[:3] for layout in request.outputs]
        if run is None:
            return None
        allocate, alarm, info_at = torch_private.allocator_for(device), _alarm(), INFO_AT[request.problem.op]

        def plan(operands: Tensors, out: Tensors | None) -> Tensors | None:
            outputs = list(out or ())
            for at in range(len(outputs), len(layouts)):
                # With an alarm the kernel leaves `info` alone, so any tensor can hold its place.
                outputs.append(outputs[0] if at == info_at else allocate(*layouts[at]))
            word = alarm.word
            word.value = 0
            run((*map(_data_ptr, operands), *map(_data_ptr, outputs), alarm.address))
            launch.wait(device)
            return None if word.value else (*outputs[:info_at], None, *outputs[info_at + 1 :])  # type: ignore[arg-type]

        return plan


def _one_launch(request: Request, target: Target, variant: str) -> launching.Prepared | None:
    device, gpu, _ = target
    assert device is not None
    assert gpu is not None
    design = "" if variant == "blocked" else choice.design_for(request.problem, variant, gpu)
    return None if isinstance(design, str) else choice.prepare(request, design, variant, device, gpu)


@functools.cache
def _alarm() -> launch.Alarm:
    return launch.Alarm()


BACKEND = Custom()
