"""Subclasses of Tensor whose values lie in plain storage, by what they do with torch's functions.

One that leaves them alone, as Parameter does, is served as it is. One that has inherited `Tensor.__torch_function__`
only gives its class to the results, which is done here too. One with an override of its own gets torch's function, and
under accelerate() is served beneath that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private
from ..core.request import Tensors

_LEAVES_THEM_ALONE = torch.nn.Parameter.__torch_function__
_ONLY_TAGS = Tensor.__torch_function__.__func__  # type: ignore[attr-defined]


def is_served(operand: Any) -> bool:
    kind = type(operand)
    if kind is Tensor or kind is torch.nn.Parameter:
        return True
    return _has_plain_storage(operand) and kind.__torch_function__ is _LEAVES_THEM_ALONE


def _has_plain_storage(operand: Any) -> bool:
    return isinstance(operand, Tensor) and type(operand).__torch_dispatch__ is Tensor.__torch_dispatch__


def any_overrides(operands: Tensors) -> bool:
    """Whether all have plain storage, and some have a class that sees torch's functions."""
    return all(map(_has_plain_storage, operands)) and not all(map(is_served, operands))


def plain(operands: Tensors) -> Tensors:
    return tuple([t if is_served(t) else Tensor.as_subclass(t, Tensor) for t in operands])


def tagging(operands: Tensors, call: Callable[[Tensors], Tensors | None]) -> Callable[..., Tensors | None] | None:
    """A route that makes the call on plain tensors and gives the results their class, if that is all it takes."""
    kinds = [type(operand) for operand in operands if not is_served(operand)]
    if not all(getattr(kind.__torch_function__, "__func__", None) is _ONLY_TAGS for kind in kinds):
        return None
    if (lowest := next((kind for kind in kinds if all(issubclass(kind, other) for other in kinds)), None)) is None:
        return None

    def route(operands: Tensors, out: None) -> Tensors | None:
        outputs = call(plain(operands))
        if outputs is None or not torch_private.overrides_are_on():
            return outputs
        return tuple([t if t is None else t.as_subclass(lowest) for t in outputs])

    return route
