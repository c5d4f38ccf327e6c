"""Calls beneath autograd, where a tensor is only its values. Every other route ends here, in a plan or in torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ..core import torch_private
from ..core.op import RECORDS
from ..core.problem import TORCH, Candidate
from ..core.request import Options, Request, Tensors, layout_of
from ..cuda import devices
from ..dispatch import cache, planning, selection
from ..dispatch.scopes import Call, nested, pinned, record, traces
from ..errors import NoBackendError
from . import out_argument, subclasses

Route = Callable[[Tensors, Tensors | None], Tensors | None]  # None: the caller is to hand its arguments to torch

NOT_DENSE = "the operands are not dense tensors on one device, or their class overrides torch's functions"
WATCHED = "a dispatch mode or a tracer expects torch's own ops"


def run(op: str, operands: Tensors, options: Options, error_prefix: str = "") -> Tensors | None:
    """The op's outputs, or None if no backend needs to see the call. Gradients are the caller's business.

    A form that raises LinAlgError for a failed matrix gives its own name as `error_prefix`, and need not get `info`.
    """
    pin = pinned.get()
    key = (op, options, error_prefix, pin, operands[0].shape, operands[-1].shape)
    found = cache.find(key, operands)
    if found is None:
        try:
            found = route(op, operands, options, None, error_prefix, pin, at_once=True)
        except planning.PinDeclined:
            if not torch_private.in_backward_pass():
                raise
            return with_pin(None, run, op, operands, options, error_prefix)
        cache.remember(key, operands, found)
    return found(operands, None)


def run_into(op: str, operands: Tensors, options: Options, out: Tensors) -> bool:
    """`run` with tensors for all the outputs. Returns whether a backend filled them."""
    pin = pinned.get()
    key, tensors = (op, options, pin, len(out), operands[0].shape, operands[-1].shape), operands + out
    found = cache.find(key, tensors)
    if found is None:
        try:
            found = route(op, operands, options, out, "", pin)
        except NoBackendError:
            return False
        cache.remember(key, tensors, found)
    return found(operands, out) is not None


def run_step(op: str, operands: Tensors, options: Options, error_prefix: str = "") -> Tensors:
    """`run` for a step of a decomposition, which the tables route whatever the whole is pinned to."""
    token = nested.set(True)
    try:
        return with_pin(None, run, op, operands, options, error_prefix) or by_torch(op, operands, options, error_prefix)
    finally:
        nested.reset(token)


def route(
    op: str,
    operands: Tensors,
    options: Options,
    out: Tensors | None,
    error_prefix: str,
    pin: Candidate | None,
    at_once: bool = False,
) -> Route:
    """`at_once` says that the route is called now, and kept only by the cache."""
    key = (op, options, error_prefix, pin, operands[0].shape[-2:], operands[-1].shape[-1:])
    if out is None and (resize := cache.find(key, operands)) and (plan := resize(operands)):
        return plan
    if not are_dense(operands if out is None else (*operands, *out)):
        if out is None and subclasses.any_overrides(operands):  # this far down, an override has had its turn
            return lambda operands, _: run(op, subclasses.plain(operands), options, error_prefix)
        return to_torch(op, NOT_DENSE)
    request = describe(op, operands, options)
    if isinstance(request, str):
        return to_torch(op, request)
    device = operands[0].device
    if devices.gpu_of(device) is None and selection.governing(pin, op) in (None, TORCH):
        return to_torch(op, selection.noted("the tensors are not on an NVIDIA GPU under Linux", pin, op), request)
    if reason := why_hand_back(request, device, pin):
        return to_torch(op, reason, request)
    if torch_private.is_recording():
        return _recorded(op, options, error_prefix) if out is None else to_torch(op, WATCHED, request)
    if out is None:
        if not cache.has_met(key):  # a resizer pays only once such matrices come in a batch of another size
            if at_once and planning.may_be_the_only_one(request, device):
                return cache.Once(planning.make_plan(request, device, pin, error_prefix, once=True))
        elif resizer := planning.make_resizer(request, device, pin, error_prefix):
            cache.remember(key, operands, resizer, resizer.batched)
            if plan := resizer(operands):
                return plan
        return planning.make_plan(request, device, pin, error_prefix)
    found = None
    if len(out) == len(request.outputs) - bool(error_prefix):  # a form that raises has no `info`
        found = out_argument.route(request, out, lambda fitted: planning.make_plan(fitted, device, pin, error_prefix))
    return found or to_torch(op, "this `out` is not served", request)


def _recorded(op: str, options: Options, error_prefix: str) -> Route:
    """As the operator that compiling.py defines, so that a recording has the call whole."""
    operator = torch.ops.linalg_dispatch.run_checked if error_prefix else torch.ops.linalg_dispatch.run
    words, info_at = " ".join(map(str, options)), RECORDS[op].info_at

    def call(operands: Tensors, out: Tensors | None) -> Tensors:
        with torch_private.beneath_autograd():
            outputs = operator([*operands], op, words, error_prefix)
        if error_prefix and info_at is not None:
            outputs.insert(info_at, None)
        return tuple(outputs)

    return call


def why_hand_back(request: Request, device: torch.device, pin: Candidate | None, watched: bool = False) -> str | None:
    """Why torch is to get a valid call as it was made, or None."""
    op = request.problem.op
    if not RECORDS[op].is_optional:
        return None
    if not request.batch_shape and not selection.governing(pin, op):
        reason: str | None = "it is no batch"
    else:
        reason = WATCHED if watched else planning.why_not_ours(request.problem, device, pin)
    return reason and selection.noted(reason, pin, op)


def are_dense(tensors: Tensors) -> bool:
    """Whether all are served, dense and on one device."""
    device = tensors[0].device
    for tensor in tensors:
        if not subclasses.is_served(tensor) or tensor.device != device or not torch_private.is_dense(tensor):
            return False
    return True


def describe(op: str, operands: Tensors, options: Options) -> Request | str:
    """Or why no backend needs to see the call."""
    return RECORDS[op].request([layout_of(tensor) for tensor in operands], options)


def to_torch(op: str, reason: str, request: Request | None = None) -> Route:
    entry = Call(op, "torch", note=reason, problem=request.problem if request else None)

    def hand_over(operands: Tensors, out: Tensors | None) -> None:
        if traces:
            record(entry)

    return hand_over


def with_pin(pin: Candidate | None, function: Callable[..., Any], *args: Any) -> Any:
    if pin is pinned.get():
        return function(*args)
    token = pinned.set(pin)
    try:
        return function(*args)
    finally:
        pinned.reset(token)


def by_torch(op: str, operands: Tensors, options: Options, error_prefix: str = "") -> Tensors:
    """The op's outputs from torch, for a route that is too far along to hand the call back."""
    found = RECORDS[op]
    outputs = tuple(found.by_torch(*operands, *options))
    if error_prefix and found.info_at is not None:
        planning.judge(found, outputs[found.info_at], error_prefix)
    return outputs
