"""`in_dims` and `out_dims`, as `torch.vmap` reads them. Whatever it would refuse is left for it to."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core.torch_recording import pytree
from ..frontend import subclasses
from ..recording.memory import has_memory
from ..recording.refusal import Refusal
from ..recording.session import Call


class Split(NamedTuple):
    """A call's arguments, as those of one problem."""

    batch: int
    mapped: list[tuple[int, int]]  # the place of each mapped tensor among the call's, and its dimension
    signature: Hashable  # equal for calls whose problems are alike

    @classmethod
    def of(cls, call: Call, in_dims: Any) -> Split:
        tensors = call.parts.tensors
        places = {id(tensor): at for at, tensor in enumerate(tensors)}
        pairs = [(leaf, dim) for leaf, dim in zip(*_with_dims(call.args, in_dims)[:2], strict=True) if dim is not None]
        if not all(
            isinstance(leaf, Tensor) and type(dim) is int and -leaf.ndim <= dim < leaf.ndim for leaf, dim in pairs
        ):
            raise Refusal("its `in_dims` do not fit its arguments")
        if not all(id(leaf) in places and has_memory(leaf) and subclasses.is_served(leaf) for leaf, _ in pairs):
            raise Refusal("it maps a tensor that is not dense, or whose class overrides torch's functions")
        mapped = [*dict.fromkeys((places[id(leaf)], dim % leaf.ndim) for leaf, dim in pairs)]
        if len(sizes := {(tensors[at].shape[dim], tensors[at].device) for at, dim in mapped}) != 1:
            raise Refusal("its mapped arguments differ in their batch or their device")
        signature = [
            (at, dim, _own_shape(t := tensors[at], dim), t.dtype, t.device, t.requires_grad) for at, dim in mapped
        ]
        return cls(sizes.pop()[0], mapped, tuple(signature))

    def example(self, call: Call, in_dims: Any) -> tuple[Call, list[tuple[int, int | None]]]:
        """The call for one problem, of zeros. And for each of its tensors, which of the real call's it stands for."""
        tensors, is_recorded = call.parts.tensors, torch.is_grad_enabled()
        places = {id(tensor): at for at, tensor in enumerate(tensors)}
        examples = {
            (at, dim): tensors[at]
            .new_zeros(_own_shape(tensors[at], dim))
            .requires_grad_(is_recorded and tensors[at].requires_grad)
            for at, dim in self.mapped
        }
        leaves, dims, outline = _with_dims(call.args, in_dims)
        leaves = [
            leaf if dim is None else examples[places[id(leaf)], dim % leaf.ndim]
            for leaf, dim in zip(leaves, dims, strict=True)
        ]
        one = Call.of(pytree.tree_unflatten(leaves, outline), call.kwargs)
        origins: dict[int, tuple[int, int | None]] = {id(example): pair for pair, example in examples.items()}
        return one, [origins.get(id(tensor)) or (places[id(tensor)], None) for tensor in one.parts.tensors]


def _own_shape(tensor: Tensor, dim: int) -> tuple[int, ...]:
    return *tensor.shape[:dim], *tensor.shape[dim + 1 :]


def _with_dims(values: Any, dims: Any) -> tuple[list[Any], list[Any], Any]:
    leaves, outline = pytree.tree_flatten(values)
    if (each := pytree.spread_over(dims, outline)) is None:
        raise Refusal("its `in_dims` or `out_dims` do not have the structure of its arguments or results")
    return leaves, each, outline


def with_own_results(function: Callable[..., Any], out_dims: Any) -> Callable[..., Any]:
    """It returns each result as a tensor of its own, then where the batch goes in each, and then their structure."""

    def one_problem(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        is_alone = isinstance(result, Tensor) and isinstance(out_dims, tuple) and len(out_dims) == 1
        leaves, dims, outline = _with_dims(result, out_dims[0] if is_alone else out_dims)
        for leaf, dim in zip(leaves, dims, strict=True):
            if (
                type(leaf) not in (Tensor, torch.nn.Parameter)
                or type(dim) is not int
                or not -leaf.ndim - 1 <= dim <= leaf.ndim
            ):
                raise Refusal("a result is no plain tensor, or has no place for the batch in `out_dims`")
        own = [leaf.clone() for leaf in leaves]
        return tuple(own), tuple(dims), pytree.tree_unflatten(own, outline)

    return one_problem
