"""Our own kernels: one launch a call, on the operands as they lie, allocating the outputs and nothing else."""

from __future__ import annotations

import functools

import torch

from .. import torch_private
from ..cuda import launch
from ..kernels import catalog, launching
from ..kernels.arguments import MAX_COUNT, address
from ..kernels.catalog import SUBSTITUTIONS, Design
from ..problem import OPS, Gpu, Problem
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
        design = _design(problem, _usual_columns(problem), variant, target.gpu)
        return design if isinstance(design, str) else None

    def plan(self, request: Request, target: Target, variant: str = "") -> Plan:
        assert target.device is not None
        run, layouts = _prepare(request, target, variant), [layout[:3] for layout in request.outputs]
        allocate = torch_private.allocator_for(target.device)

        def plan(operands: Tensors, out: Tensors | None) -> Tensors:
            if out is None:
                outputs = tuple([allocate(*layout) for layout in layouts])
            else:
                outputs = (*out, *[allocate(*layout) for layout in layouts[len(out) :]])
            run((*map(_data_ptr, operands + outputs), 0))
            return outputs

        return plan

    def waiting_plan(self, request: Request, target: Target, variant: str = "") -> WaitingPlan:
        device = target.device
        assert device is not None
        run, layouts = _prepare(request, target, variant), [layout[:3] for layout in request.outputs]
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


def _prepare(request: Request, target: Target, variant: str) -> launching.Prepared:
    problem, (device, gpu, _) = request.problem, target
    assert device is not None
    assert gpu is not None
    design = _design(problem, _usual_columns(problem), variant, gpu)
    assert isinstance(design, Design)
    layouts = request.operands + request.outputs
    addressing = address(layouts, design.views, request.batch_shape, problem.n, _columns(problem), request.vector)
    if problem.shared and (addressing.matrices > 1 or addressing.columns == problem.nrhs):
        # Several matrices, each shared by a few: they have fewer columns than one that serves the whole batch.
        closer = _design(problem, catalog.column_class(addressing.columns, problem.n), variant, gpu)
        design = design if isinstance(closer, str) else closer
    return launching.prepare(design, problem.dtype, problem.n, addressing, device, gpu)


def _columns(problem: Problem) -> int:
    """Of the result that a kernel works through in chunks."""
    if problem.op == "qr" and problem.mode != "r":
        return problem.rows if problem.mode == "complete" else min(problem.rows, problem.n)
    return problem.n if problem.op == "cholesky_inverse" else problem.nrhs or 1


def _usual_columns(problem: Problem) -> int:
    return catalog.MANY_COLUMNS if problem.shared else catalog.column_class(_columns(problem), problem.n)


def _design(problem: Problem, columns: int, variant: str, gpu: Gpu) -> Design | str:
    crowded = not variant and problem.batch * problem.n**2 > 2048 * gpu.multiprocessors
    return _choose((problem.op, 0, *problem[2:5], 0, *problem[6:]), columns, variant, crowded, gpu)


@functools.lru_cache(maxsize=4096)
def _choose(fields: tuple, columns: int, variant: str, crowded: bool, gpu: Gpu) -> Design | str:
    """The design for a variant, or for the one that usually wins; or why there is none."""
    kind = Problem(*fields)
    if variant:
        return _fitting(kind, columns, variant, gpu)
    order = ["packed", "spread"] if crowded else ["spread", "packed"]
    if kind.op in SUBSTITUTIONS:
        order.insert(0 if kind.n > 64 and columns <= 8 else 2, "streamed")
    designs = [_fitting(kind, columns, variant, gpu) for variant in order]
    return next((design for design in designs if isinstance(design, Design)), designs[-1])


def _fitting(kind: Problem, columns: int, variant: str, gpu: Gpu) -> Design | str:
    if variant == "streamed" and kind.op not in SUBSTITUTIONS:
        return f"only {', '.join(SUBSTITUTIONS)} can stream their matrix"
    design = catalog.design(kind, columns, variant)
    if design is None:
        return f"a {kind.rows} x {kind.n} {kind.dtype} matrix does not fit in the registers of one block"
    needed = design.shared_bytes + design.bytes_a_warp
    if needed > gpu.shared_memory:
        return f"it needs {needed // 1024} KiB of shared memory, and the GPU has {gpu.shared_memory // 1024}"
    return design


@functools.cache
def _alarm() -> launch.Alarm:
    return launch.Alarm()


BACKEND = Custom()
