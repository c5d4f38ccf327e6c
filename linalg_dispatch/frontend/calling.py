"""The path from a public function to its plan. A repeated call costs a cache look-up and the plan."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import torch

from ..core import torch_private
from ..core.op import RECORDS
from ..core.problem import Candidate
from ..core.request import Options, Tensors
from ..core.stock import stock
from ..cuda import compile_mode
from ..dispatch import cache, planning
from ..dispatch.scopes import pinned
from . import autograd, compiling, half, routing, sharded, standing_in, subclasses
from .routing import Route

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_is_compiling = torch.compiler.is_compiling
_ambient_state = torch_private.ambient_state
_grad_state = torch_private.grad_state
_find = cache.find


def or_else(
    torchs: Callable[..., Any] | None, widens: Callable[..., bool] | bool = True
) -> Callable[[Callable[_Arguments, _Result | None]], Callable[_Arguments, _Result]]:
    """For a public function. Where it returns None, torch's own gets the arguments exactly as the caller gave them.

    A class that overrides torch's function, such as a LinearOperator, need not know every keyword. torch also gets a
    call with a keyword that ours lacks, since it takes NumPy's names too, such as `a` and `axis`.
    `torchs` is None where this release of torch has no such function. The op's record is then not `in_torch`.

    A call in half precision comes back in float32 instead. Where torch's own serves some such calls as well, `widens`
    says from the arguments which do.
    """

    def decorate(ours: Callable[_Arguments, _Result | None]) -> Callable[_Arguments, _Result]:
        if isinstance(returns := ours.__annotations__.get("return"), str):  # for help(): a user never gets None
            ours.__annotations__["return"] = returns.removesuffix(" | None")
        if torchs is None:
            return cast(Callable[_Arguments, _Result], ours)
        keywords = ours.__code__.co_varnames[: ours.__code__.co_argcount + ours.__code__.co_kwonlyargcount]

        def function(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            for keyword in kwargs:
                if keyword not in keywords:
                    return otherwise(*args, **kwargs)
            result = ours(*args, **kwargs)
            return otherwise(*args, **kwargs) if result is None else result

        otherwise = half.or_torchs(torchs, ours, function, None if widens is True else widens) if widens else torchs

        # torch.compile keeps a few graphs for each code object, so the functions must not share one.
        function.__code__ = function.__code__.replace(co_name=ours.__name__)
        torch_private.script_as(function, getattr(torch.linalg, ours.__name__, None) or getattr(torch, ours.__name__))
        return functools.wraps(ours)(function)

    return decorate


def dispatch(
    op: str,
    operands: Tensors,
    options: Options = (),
    out: Any = None,
    error_prefix: str = "",
    detour: Callable[[Tensors, Any], Route | str | None] | None = None,
) -> Tensors | None:
    """The op's outputs as its record lists them, or None if the caller is to hand its arguments to torch.

    Whatever is not plainly valid goes to torch too, so bad input meets torch's own exceptions and messages. For an op
    that torch lacks, `standing_in` takes torch's place, and the result is never None. Half precision is left to
    `or_else`, or for such an op widened here.
    `out` is None, or the user's tensors for the leading outputs. For `error_prefix` see `routing.run`.
    A `detour` may give a route of the op's own, or a reason to go to torch. A repeated call does not ask it again.
    """
    if _is_compiling():
        if detour is not None and (found := detour(operands, out)) is not None:
            return None if isinstance(found, str) else found(operands, out)
        call = op, operands, options, out, error_prefix
        if _is_widened(op, operands):
            return _in_float32(op, options, error_prefix, operands, out)
        return compiling.dispatch(*call) or standing_in.run(*call)
    pin = pinned.get()
    try:
        key: Any = (op, options, error_prefix, pin, _grad_state(), operands[0].shape, operands[-1].shape)
        for option in options:
            if type(option) is not bool:  # as a key 1 would stand for True, and torch takes only one of them
                key = (*key, *map(type, options))
                break
        tensors = operands
        if out is not None:
            key, tensors = (*key, type(out), len(out)), (*operands, *out)
        route = _find(key, tensors)
    except (AttributeError, TypeError, RuntimeError):  # not a tensor, one without concrete sizes, or an odd option
        return _hand_back(op, operands, options, out, error_prefix, "an argument is of a type that is not served")
    if route is None:
        for tensor in tensors:
            if not isinstance(tensor, torch.Tensor) or tensor.is_nested:
                return _hand_back(op, operands, options, out, error_prefix, routing.NOT_DENSE)
        if name := RECORDS[op].refused_option(options):
            return _hand_back(op, operands, options, out, error_prefix, f"this value of {name} is not served")
        found = detour(operands, out) if detour else None
        if subclasses.any_overrides(operands):
            again = functools.partial(dispatch, op, options=options, error_prefix=error_prefix, detour=detour)
            found = (out is None and subclasses.tagging(operands, again)) or routing.NOT_DENSE
        if _is_widened(op, operands):
            found = functools.partial(_in_float32, op, options, error_prefix)
        found = found or _choose_route(op, operands, options, out, error_prefix, pin)
        route = routing.to_torch(op, found) if isinstance(found, str) else found
        if not RECORDS[op].in_torch:
            route = _or_standing_in(route, op, options, error_prefix)
        cache.remember(key, tensors, route)
    return route(operands, out)


def dispatch_ex(
    op: str, operands: Tensors, options: Options, out: Any, check_errors: bool, name: str
) -> Tensors | None:
    """`dispatch` for the `_ex` form of that name, which with `check_errors` both raises and returns `info`."""
    if not check_errors:
        return dispatch(op, operands, options, out) or _twin_in_float32(op, operands, options, out, "")
    if _is_compiling() and (out is None or RECORDS[op].in_torch):
        # The compiler would drop a separate check, since nothing uses its result.
        outputs = dispatch(op, operands, options, None, name) if out is None else None
        if outputs is None:
            return _twin_in_float32(op, operands, options, out, name)
        return *outputs[: RECORDS[op].info_at], operands[0].new_zeros(operands[0].shape[:-2], dtype=torch.int32)
    outputs = dispatch(op, operands, options, out)
    if outputs is None:
        return _twin_in_float32(op, operands, options, out, name)
    planning.judge(RECORDS[op], sharded.local(outputs[-1]), name)
    return outputs


def decline(op: str, reason: str, *operands: Any) -> Tensors | None:
    """What `dispatch` does for a call that is torch's: tell any trace why, and return None.

    If the `operands` are in half precision, the call comes back in float32, and the trace is told then.
    """
    return None if _is_compiling() or _is_widened(op, operands) else routing.to_torch(op, reason)((), None)


def apply(op: str, operands: Tensors, options: Options, error_prefix: str = "") -> Tensors:
    """`dispatch` for code that needs the outputs, whoever computes them."""
    return dispatch(op, operands, options, None, error_prefix) or routing.by_torch(op, operands, options, error_prefix)


def _hand_back(op: str, operands: Tensors, options: Options, out: Any, error_prefix: str, why: str) -> Tensors | None:
    if _is_widened(op, operands):
        return _in_float32(op, options, error_prefix, operands, out)
    return decline(op, why) or standing_in.run(op, operands, options, out, error_prefix)


def _is_widened(op: str, operands: Tensors) -> bool:
    return not RECORDS[op].is_optional and half.is_widened(operands)


def _in_float32(op: str, options: Options, error_prefix: str, operands: Tensors, out: Any) -> Tensors | None:
    if RECORDS[op].in_torch:
        return None
    wide = tuple([half.widen(operand) for operand in operands])
    return half.call(lambda out: dispatch(op, wide, options, out, error_prefix), operands, out)


def _twin_in_float32(op: str, operands: Tensors, options: Options, out: Any, error_prefix: str) -> Tensors | None:
    """An `_ex` form that torch lacks, of an op that torch has, has no `or_else` to widen its operands."""
    if out is not None or hasattr(stock, f"{op}_ex") or not _is_widened(op, operands):
        return None
    wide = tuple([half.widen(operand) for operand in operands])

    def run(out: None) -> Tensors:
        outputs = dispatch_ex(op, wide, options, out, bool(error_prefix), error_prefix)
        return outputs or routing.by_torch(op, wide, options, error_prefix)

    return half.call(run, operands, None)


def _or_standing_in(route: Route, op: str, options: Options, error_prefix: str) -> Route:
    return lambda operands, out: route(operands, out) or standing_in.run(op, operands, options, out, error_prefix)


def _choose_route(
    op: str, operands: Tensors, options: Options, out: Any, error_prefix: str, pin: Candidate | None
) -> Route:
    compile_mode.waits()  # a mistyped value is to show on any machine, and not only on the one with the GPU
    grad_enabled, dual, transformed, watched = _ambient_state()
    if torch.jit.is_tracing() or (watched and transformed):
        return routing.to_torch(op, routing.WATCHED)
    if not (out is None or isinstance(out, (tuple, list))):
        return routing.to_torch(op, "this `out` is not served")
    if not subclasses.is_served(operands[0]):
        is_sharded = out is None and sharded.are_dtensors(operands)
        if is_sharded and not isinstance(routing.describe(op, operands, options), str):
            return functools.partial(sharded.run, apply, op, options, error_prefix)
        return routing.to_torch(op, routing.NOT_DENSE)
    recorded = False
    if grad_enabled:
        for tensor in operands if out is None else (*operands, *out):
            recorded |= tensor.requires_grad
    if recorded or dual or transformed:
        if out is not None:
            return routing.to_torch(op, "`out` comes with a derivative")
        return autograd.route(autograd.Job(apply, op, options, error_prefix, pin), operands, watched)
    if watched:
        return routing.to_torch(op, routing.WATCHED)
    return routing.route(
        op, operands, options, None if out is None else tuple(out), error_prefix, pin, RECORDS[op].in_torch
    )
