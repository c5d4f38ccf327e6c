"""The path from a public function to its plan. A repeated call costs a signature, a dict look-up and the plan."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from .. import torch_private
from ..cuda import devices
from ..dispatch import planning
from ..dispatch.scopes import Call, pinned, record, traces
from ..problem import Candidate
from ..request import DTYPE_NAMES, Request, Tensors, layout_of
from . import out_argument
from .describe import DESCRIBE

Route = Callable[[Tensors, Tensors | None], Tensors | None]

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
_is_compiling = torch.compiler.is_compiling
_ambient_state = torch_private.ambient_state
_keys = torch_private.dispatch_keys
_plans = planning.plans


def call(
    op: str, operands: Tensors, options: tuple[Any, ...] = (), out: Any = None, checked_as: str = ""
) -> Tensors | None:
    """The op's outputs as request.py lists them, or None if the caller is to hand its arguments to torch.

    Whatever is not plainly valid goes to torch too, so bad input meets torch's own exceptions and messages.
    `out` is None, or the user's tensors for the leading outputs.
    """
    if _is_compiling():
        return None
    pin = pinned.get()
    try:
        # All that a plan assumes. Alignment is absent because no plan assumes any.
        signature = (
            op,
            options,
            checked_as,
            pin,
            _ambient_state(),
            out is None,
            *[
                (type(t), t.shape, t.stride(), t.dtype, t.device, t.requires_grad, _keys(t).raw_repr())
                for t in (operands if out is None else (*operands, *out))
            ],
        )
        route = _plans.get(signature)
    except (AttributeError, TypeError, RuntimeError):  # not a tensor, or one without concrete sizes and strides
        return _to_torch(op)(operands, out)
    if route is None:
        route = _choose_route(op, operands, options, out, checked_as, pin)
        planning.remember(signature, route)
    return route(operands, out)


def _choose_route(
    op: str, operands: Tensors, options: tuple[Any, ...], out: Tensors | None, checked_as: str, pin: Candidate | None
) -> Route:
    tensors = operands if out is None else (*operands, *out)
    device = operands[0].device
    grad_enabled, watched = _ambient_state()
    for tensor in tensors:
        if type(tensor) not in _PLAIN_TYPES or tensor.device != device or not torch_private.is_dense(tensor):
            return _to_torch(op)
        if watched or (grad_enabled and tensor.requires_grad):
            return _to_torch(op)
    request = describe(op, operands, options)
    if request is None:
        return _to_torch(op)
    if devices.gpu_of(device) is None and (pin is None or pin.backend == "torch"):
        return _to_torch(op, request)
    if out is None:
        return planning.make_plan(request, device, pin, checked_as)
    route = out_argument.route(request, out, lambda request: planning.make_plan(request, device, pin, checked_as))
    return route or _to_torch(op, request)


def describe(op: str, operands: Tensors, options: tuple[Any, ...]) -> Request | None:
    """None for a call that no backend needs to see: invalid, empty, or of another dtype."""
    layouts = [layout_of(tensor) for tensor in operands]
    for layout in layouts:
        if 0 in layout.shape:
            return None
    if layouts[0].dtype not in DTYPE_NAMES or len(layouts[0].shape) < 2:
        return None
    return DESCRIBE[op](*layouts, *options)


def _to_torch(op: str, request: Request | None = None) -> Route:
    entry = Call(op, "torch", problem=request.problem if request else None)

    def route(operands: Tensors, out: Tensors | None) -> None:
        if traces:
            record(entry)

    return route
