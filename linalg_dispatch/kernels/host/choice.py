"""The one-launch kernel for a problem: whether there is one, which variant, and its launch for a request."""

from __future__ import annotations

import functools

import torch

from ...core.problem import Gpu, Problem
from ...core.request import Request
from .arguments import address
from .catalog import KERNELS
from .launching import Launcher
from .spec import MANY_COLUMNS, KernelSpec, column_class
from .teams import power_of_two

_ORDERS_A_CLASS = 16


def spec_for(problem: Problem, variant: str, gpu: Gpu, columns: int = 0, once: bool = False) -> KernelSpec | str:
    """The spec of a variant, or with "" of the one that usually wins; or why there is none.

    For a launch that comes `once` it is one that gives the same bits, and needs no kernel of that size.
    """
    kernels = KERNELS[problem.op]
    if problem.shared and not columns:
        columns = MANY_COLUMNS
    else:
        columns = column_class(columns or kernels.columns(problem), problem.n)
    crowded, n = not variant and is_crowded(problem, gpu), problem.n
    if once and kernels.serves_smaller_orders and n > _ORDERS_A_CLASS:
        order = -(-n // _ORDERS_A_CLASS) * _ORDERS_A_CLASS
        kind = problem.at_order(order)
        spec = (
            _choose(kind, columns, variant, crowded, gpu)
            if order == n
            else _for_a_class(kind, power_of_two(columns), variant, crowded, gpu)
        )
        if spec is not None:
            return spec
    spec = _choose(
        problem.at_batch(0, problem.nrhs if kernels.compiled_for_nrhs else 0), columns, variant, crowded, gpu
    )
    return spec.reference if once and not isinstance(spec, str) and spec.reference else spec


@functools.lru_cache(maxsize=4096)
def _for_a_class(largest: Problem, columns: int, variant: str, crowded: bool, gpu: Gpu) -> KernelSpec | str | None:
    """What holds for all the orders of a class, or None if they take different kernels."""
    ends = largest.at_order(largest.n - _ORDERS_A_CLASS + 1), largest
    first, last = (_choose(kind, columns, variant, crowded, gpu) for kind in ends)
    if isinstance(first, str) or isinstance(last, str):
        return first if isinstance(first, str) else None
    if first.source != last.source:
        return None
    return last if first.constants == last.constants else last.reference


def is_crowded(problem: Problem, gpu: Gpu) -> bool:
    """Whether there is enough work for throughput to matter more than latency."""
    return problem.batch * problem.n**2 > 2048 * gpu.multiprocessors


def launcher(
    request: Request, spec: KernelSpec, variant: str, device: torch.device, gpu: Gpu, start: int = 0, once: bool = False
) -> Launcher:
    """`start` is for a matrix that is a block on the diagonal of a larger one, whose `info` it continues."""
    problem, kernels = request.problem, KERNELS[request.problem.op]
    layouts, panel = request.operands + request.outputs, (problem.rows, kernels.width(request), start)
    columns = kernels.columns(problem)
    addressing = address(layouts, spec.views, request.batch_shape, panel, columns, request.vector, bool(spec.settings))
    if problem.shared and addressing.matrices > 1:
        # Several matrices, each shared by a few: they have fewer columns than one that serves the whole batch.
        closer = spec_for(problem, variant, gpu, addressing.columns, once)
        spec = spec if isinstance(closer, str) or bool(closer.settings) < bool(spec.settings) else closer
    return Launcher(spec, problem.dtype, addressing, device, gpu)


@functools.lru_cache(maxsize=4096)
def _choose(kind: Problem, columns: int, variant: str, crowded: bool, gpu: Gpu) -> KernelSpec | str:
    order = (variant,) if variant else KERNELS[kind.op].preference(kind, columns, crowded)
    for each in order:
        if isinstance(spec := _fitting(kind, columns, each, gpu), KernelSpec):
            break
    return spec


@functools.lru_cache(maxsize=4096)
def _fitting(kind: Problem, columns: int, variant: str, gpu: Gpu) -> KernelSpec | str:
    kernels = KERNELS[kind.op]
    if variant not in kernels.variants:
        return f"it has no {variant} kernel for {kind.op}"
    spec = kernels.spec(kind, columns, variant, gpu)
    if spec is None:
        return f"a {kind.rows} x {kind.n} {kind.dtype} matrix does not fit in the registers of one block"
    if isinstance(spec, KernelSpec) and (needed := spec.least_shared_bytes) > gpu.shared_memory:
        return f"it needs {needed // 1024} KiB of shared memory, and the GPU has {gpu.shared_memory // 1024}"
    return spec
