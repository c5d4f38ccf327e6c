"""Half precision: a call runs as the float32 call that it is, between two casts.

The casts are torch's own, so autograd, vmap, the compiler and DTensor pass through them, and no op knows of them.
A call comes here only once the path for the served dtypes has given it up.

Each cast is one more launch, and the float32 copies take memory beside a route's work space. Default tolerances are
those of float32: with the eps of bfloat16, the identity of order 128 would have rank 0. `info`, pivots and ranks are as
for float32. The norms that need no singular values are left to torch, which sums in float32 without a copy.

`trace` and `explain` show the float32 problem, with a note of the dtype. The calls of a backward pass or of a compiled
graph have no such note.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private
from ..core.request import HALF_NAMES
from ..dispatch import scopes
from . import out_argument, subclasses


def is_half(argument: Any) -> bool:
    return isinstance(argument, Tensor) and argument.dtype in HALF_NAMES


def is_autocast(tensor: Tensor) -> bool:
    kind = tensor.device.type
    return (kind in ("cuda", "cpu") or torch.amp.is_autocast_available(kind)) and torch.is_autocast_enabled(kind)


def is_widened(operands: Sequence[Any]) -> bool:
    """Whether a call is computed in float32. Only autocast excuses operands of different precisions."""
    halves = [operand for operand in operands if is_half(operand)]
    if not halves:
        return False
    arrays = [operand for operand in operands if hasattr(operand, "dtype")]
    if not all(isinstance(each, Tensor) and each.layout == torch.strided and not each.is_nested for each in arrays):
        return False
    dtypes = [each.dtype for each in arrays if each.is_floating_point() or each.is_complex()]
    return all(dtype == halves[0].dtype for dtype in dtypes) or is_autocast(halves[0])


def widen(argument: Any) -> Any:
    if not is_half(argument):
        return argument
    if torch.compiler.is_compiling() or not subclasses.is_served(argument) or 0 not in argument.stride():
        return argument.float()
    if (argument.requires_grad and torch.is_grad_enabled()) or torch_private.is_transformed():
        return argument.float()  # each copy has a derivative of its own
    distinct = argument[tuple([slice(None if step else 1) for step in argument.stride()])]
    return distinct.float().expand(argument.shape)  # a matrix that a batch shares stays one


def call(run: Callable[[Any], Any], operands: Sequence[Any], out: Any, dtype: torch.dtype | None = None) -> Any:
    """The results for operands that `is_widened` accepts. `run` takes an `out`, and makes the call in float32.

    Each result of float32 is rounded to `dtype`, or to its tensor in `out`. The default is the operands' dtype, and
    under autocast float32.
    """
    first = [operand for operand in operands if is_half(operand)][0]  # noqa: RUF015 - dynamo has no `next` for this
    if out is None:
        results = _noted(run, None, first.dtype)
        dtype = dtype or (torch.float32 if is_autocast(first) else first.dtype)
        return _each(lambda result: _rounded(result, dtype), results)
    stand_ins = _each(lambda target: torch.empty_like(target, dtype=torch.float32) if is_half(target) else target, out)
    results = _noted(run, stand_ins, first.dtype)
    if isinstance(results, Tensor):
        return _filled(out, results)
    return _like(results, [*map(_filled, out, results), *results[len(out) :]])


def or_torchs(
    torchs: Callable[..., Any], ours: Callable[..., Any], again: Callable[..., Any], widens: Callable[..., bool] | None
) -> Callable[..., Any]:
    """What serves a call that the public function `ours` has given up: `again` in float32, or else `torchs`.

    The operands are among the arguments that have no default, so a tolerance in half precision is none.
    """
    code = ours.__code__
    required = code.co_argcount - len(ours.__defaults__ or ())
    optional = code.co_varnames[required : code.co_argcount + code.co_kwonlyargcount]

    def otherwise(*args: Any, **kwargs: Any) -> Any:
        operands = args[:required]
        if kwargs:
            operands = (*operands, *[value for name, value in kwargs.items() if name not in optional])
        for operand in operands:
            if is_half(operand) and is_widened(operands) and (widens is None or widens(operand, *args[1:], **kwargs)):
                return in_float32(operands, operand.dtype, args, kwargs)
        return torchs(*args, **kwargs)

    def in_float32(operands: Sequence[Any], given: torch.dtype, args: Any, kwargs: dict[str, Any]) -> Any:
        wide = {name: value if name in optional else widen(value) for name, value in kwargs.items()}
        if (dtype := kwargs.get("dtype")) == given:  # that of the result, where a function takes one
            wide["dtype"] = None

        def run(out: Any) -> Any:
            return again(*map(widen, args), **(wide if out is None else {**wide, "out": out}))

        return call(run, operands, kwargs.get("out"), dtype)

    return otherwise


def _noted(run: Callable[[Any], Any], out: Any, dtype: torch.dtype) -> Any:
    if torch.compiler.is_compiling() or not scopes.traces:
        return run(out)
    token = scopes.widened_from.set(HALF_NAMES[dtype])
    try:
        return run(out)
    finally:
        scopes.widened_from.reset(token)


def _rounded(result: Any, dtype: torch.dtype) -> Any:
    """A complex result stays complex64: bfloat16 has no complex dtype, and few of torch's ops take float16's."""
    return result.to(dtype) if isinstance(result, Tensor) and result.dtype == torch.float32 else result


def _filled(target: Tensor, result: Tensor) -> Tensor:
    if not is_half(target):
        return target  # the call has filled it
    if target.shape == result.shape:
        return target.copy_(result)
    return out_argument.copy_into((target.resize_(0),), (result,))[0]  # the call has warned of the size


def _each(function: Callable[[Any], Any], values: Any) -> Any:
    if isinstance(values, (tuple, list)):
        return _like(values, [function(value) for value in values])
    return function(values)


def _like(values: Any, items: list[Any]) -> Any:
    """A named tuple of Python's takes its items one by one, and one of torch's takes them together."""
    kind = type(values)
    is_named = kind not in (tuple, list) and kind.__module__ != "torch.return_types"  # torch 2.11 traces no `hasattr`
    return kind(*items) if is_named else kind(tuple(items))
