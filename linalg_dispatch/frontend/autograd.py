"""Gradients, tangents and vmap: the autograd.Functions that put an op's derivative around a call beneath autograd."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ..core import torch_private
from ..core.op import RECORDS, Batch, Op
from ..core.problem import Candidate
from ..core.request import Options, Request, Tensors, layout_of
from ..errors import NoBackendError
from . import ahead, routing, subclasses
from .batching import Batching
from .forward_call import ForwardCall
from .routing import WATCHED, Route


class Job(NamedTuple):
    apply: Callable[..., Tensors]  # calling.apply, which lies above this module: a derivative calls every op again
    op: str
    options: Options
    error_prefix: str
    pin: Candidate | None

    def run(self, op: str, operands: Tensors, options: Options, keep_pin: bool = True) -> Tensors:
        """For a formula: on the backend that this call was pinned to where that can serve, whatever the pin is now."""
        if self.pin is not None and keep_pin:
            with contextlib.suppress(NoBackendError):
                return routing.with_pin(self.pin, self.apply, op, operands, options)
        return routing.with_pin(None, self.apply, op, operands, options)


class Formulas(NamedTuple):
    """All that a backward pass needs of a record. The numbers are places, as the record has them."""

    vjp: Callable[..., Sequence[Any]]
    jvp: Callable[..., Sequence[Any]]
    saved: tuple[int, ...]
    differentiable: tuple[int, ...]
    constant: tuple[int, ...]

    @classmethod
    def of(cls, op: Op) -> Formulas:
        assert op.derivative is not None
        return cls(op.derivative.vjp, op.derivative.jvp, op.saved, op.differentiable, op.constant)


class _Opaque:
    """torch.func takes tuples apart in search of tensors, but passes this on as it is."""

    def __init__(self, job: Job) -> None:
        self.job = job


def route(job: Job, operands: Tensors, watched: bool) -> Route:
    """For a call that may need a derivative. `watched` says that a dispatch mode is on."""
    op, record = job.op, RECORDS[job.op]
    if any(not subclasses.is_served(t) or t.device != operands[0].device for t in operands):
        return routing.to_torch(op, routing.NOT_DENSE)
    request = routing.describe(op, operands, job.options)
    if isinstance(request, str):
        return routing.to_torch(op, request)
    if record.derivative is None:
        return routing.to_torch(op, "only torch has its derivatives", request)
    if reason := routing.why_hand_back(request, operands[0].device, job.pin, watched):
        return routing.to_torch(op, reason, request)
    if torch_private.transforms_active():
        opaque = _Opaque(job)
        return lambda operands, _: None if torch_private.is_functionalizing() else _Transformed.apply(opaque, *operands)
    if not routing.are_dense(operands):
        return routing.to_torch(op, routing.NOT_DENSE, request)
    call = ForwardCall.of(job.run, operands[0], job.options, request.vector)
    work = (Formulas.of(record), call, _computation(job, record, operands, request, watched))
    return lambda operands, _: Recorded.apply(work, *operands)


def _computation(
    job: Job, record: Op, operands: Tensors, request: Request, watched: bool
) -> Callable[[Tensors], tuple[Tensors, Tensors]]:
    """A function from the operands to the outputs, and to the factors that are kept for the backward pass.

    Activation checkpointing runs a call twice, perhaps under another dispatch mode or pin, and demands that both runs
    save tensors of the same shapes. So even a watched call has our derivative, and a route that cannot keep the factors
    saves blanks in their place.
    """
    _, op, options, error_prefix, pin = job
    wants_factors = bool(record.kept) and torch.is_grad_enabled() and any(t.requires_grad for t in operands)
    keeping, count = (*options[:-1], True), len(request.outputs)

    def computed(plan: Route, operands: Tensors, options: Options) -> Tensors:
        return owning(plan(operands, None) or routing.by_torch(op, operands, options, error_prefix))

    if wants_factors and not watched:
        with contextlib.suppress(NoBackendError):
            plan = routing.route(op, operands, keeping, None, error_prefix, pin)
            return lambda operands: ((found := computed(plan, operands, keeping))[:count], found[count:])

    kept = record.request([layout_of(t) for t in operands], keeping) if wants_factors else None
    blanks = kept.outputs[count:] if isinstance(kept, Request) else ()
    if watched:
        plan = routing.to_torch(op, WATCHED, request)
    else:
        with ahead.planning_steps(record, operands[0]):
            plan = routing.route(op, operands, options, None, error_prefix, pin)
    return lambda operands: (
        computed(plan, operands, options),
        tuple([operands[0].new_empty((), dtype=blank.dtype).expand(blank.shape) for blank in blanks]),
    )


def _are_blank(factors: Tensors) -> bool:
    return bool(factors) and not any(factors[0].stride())


def save(
    ctx: Any, formulas: Formulas, call: ForwardCall, operands: Tensors, outputs: Tensors, factors: Tensors = ()
) -> list[Tensor]:
    tensors = operands + outputs
    saved = [tensors[at] for at in formulas.saved]
    ctx.save_for_backward(*saved, *factors)
    ctx.set_materialize_grads(False)
    if formulas.constant:
        ctx.mark_non_differentiable(*[outputs[at] for at in formulas.constant])
    # A hook may give saved blanks memory of their own, and a recomputation may save blanks where this run has factors.
    ctx.formulas, ctx.call, ctx.has_factors, ctx.outputs = formulas, call, not _are_blank(factors), len(outputs)
    return saved


def gradients(ctx: Any, saved: Tensors, grads: Sequence[Any], needs: Sequence[bool], final: bool) -> Sequence[Any]:
    """One gradient an operand. `final` says that nothing will differentiate or vmap this computation."""
    vjp, _, places, differentiable, _ = ctx.formulas
    grads = [grads[at] for at in differentiable]
    if all(grad is None for grad in grads):
        return (None,) * len(needs)
    saved, factors = saved[: len(places)], saved[len(places) :]
    usable = final and ctx.has_factors and not _are_blank(factors)  # factors carry no derivative of their own
    call = ctx.call._replace(
        needs_matrix=needs[0],
        needs_rhs=needs[-1],
        needs_between=any(needs[1:-1]),
        final=final,
        factors=factors if usable else (),
    )
    return vjp(call, *saved, *grads)


class Recorded(torch.autograd.Function):
    """For ordinary autograd. Without `setup_context`, which torch.func requires, `apply` costs a third as much."""

    @staticmethod
    def forward(ctx: Any, work: Any, *operands: Tensor) -> Tensors:
        formulas, call, compute = work
        outputs, factors = compute(operands)
        ctx.save_for_forward(*save(ctx, formulas, call, operands, outputs, factors))
        return outputs

    @staticmethod
    @torch_private.hide_from_dynamo
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        final = not torch.is_grad_enabled() and not torch_private.is_transformed()
        return None, *gradients(ctx, ctx.saved_tensors, grads, ctx.needs_input_grad[1:], final)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor) -> tuple[Tensor | None, ...]:
        # torch turns forward AD off in here, which would make a jvp of a jvp silently zero. So turn it back on, and
        # take this level's own tangents off the inputs.
        with torch_private.forward_ad_enabled():
            primals = [forward_ad.unpack_dual(tensor).primal for tensor in ctx.saved_tensors]
            found = ctx.formulas.jvp(ctx.call, *primals, *tangents)
        by_place = dict(zip(ctx.formulas.differentiable, found, strict=True))
        return tuple(map(by_place.get, range(ctx.outputs)))


class _Transformed(Recorded):
    """For torch.func, which calls `forward` once it has taken every level off the operands."""

    @staticmethod
    def forward(opaque: _Opaque, *operands: Tensor) -> Tensors:
        _, op, options, error_prefix, _ = opaque.job
        call = op, operands, options, error_prefix
        outputs = routing.run(*call) or routing.by_torch(*call)
        return owning(outputs[: RECORDS[op].info_at] if error_prefix else outputs)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensors) -> None:
        job, operands = inputs[0].job, inputs[1:]
        record = RECORDS[job.op]
        call = ForwardCall.of(job.run, operands[0], job.options, Batching(record, [t.shape for t in operands]).vector)
        ctx.save_for_forward(*save(ctx, Formulas.of(record), call, operands, output))

    @staticmethod
    @torch_private.hide_from_dynamo
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        saved = tuple(map(torch_private.unwrap_if_dead, ctx.saved_tensors))
        return None, *gradients(ctx, saved, grads, ctx.needs_input_grad[1:], final=False)

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], opaque: _Opaque, *operands: Tensor) -> tuple[Tensors, Any]:
        """The mapped dimension becomes the first batch dimension of a single call."""
        apply, op, options, error_prefix, _ = opaque.job
        record, dims = RECORDS[op], in_dims[1:]
        moved = [t.unsqueeze(0) if dim is None else t.movedim(dim, 0) for t, dim in zip(operands, dims, strict=True)]
        with_matrix = [at for at, operand in enumerate(record.operands) if operand.batch is Batch.MATRIX]
        matrix_is_mapped = any(dims[at] is not None for at in with_matrix)
        for at in with_matrix if matrix_is_mapped else ():  # these do not broadcast with each other
            moved[at] = moved[at].expand(info.batch_size, *moved[at].shape[1:])
        batching = Batching(record, [t.shape[1:] for t in moved])
        found = batching.restore(apply(op, batching.align(moved, skip=1), options, error_prefix), skip=1)

        def with_dim(at: int, output: Tensor) -> tuple[Tensor, int | None]:
            if output.shape == (0,) and record.outputs[at].rank:  # the call leaves it out
                return output, None
            return (output[0], None) if batching.follows_matrix(at) and not matrix_is_mapped else (output, 0)

        returned = found[: record.info_at] if error_prefix else found
        outputs, out_dims = zip(*[with_dim(at, output) for at, output in enumerate(returned)], strict=True)
        return outputs, out_dims


def owning(outputs: Tensors) -> Tensors:
    """Autograd forbids writing to a view that a Function returns, and a backend may return views of its buffers."""
    return tuple([t.detach() if t is not None and torch_private.is_view(t) else t for t in outputs])
