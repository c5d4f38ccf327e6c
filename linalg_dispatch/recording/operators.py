"""What the recorder needs to know of an operator, from its schema and tags."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import torch

from ..core import torch_recording

# Batch normalisation and cuDNN's recurrent layers write these, though their schemas do not say so.
_SILENTLY_WRITTEN = ("running_mean", "running_var", "dropout_state", "reserve")

Argument = tuple[int, str]  # its place and its name


class Traits(NamedTuple):
    name: str  # without the overload
    arguments: tuple[Argument, ...]
    written: tuple[Argument, ...]
    silently_written: tuple[Argument, ...]  # in training
    is_random: bool
    is_foreign: bool  # neither torch's nor ours, so nothing is known of what it does
    only_reshapes: bool  # it changes a tensor's sizes, strides or storage, and no value
    is_pointwise: bool
    depends_on_values: bool  # for the shape of its result, or for a result that is no tensor
    decomposition: Callable[..., Any] | None


@functools.cache
def traits_of(operator: Any) -> Traits:
    schema, tags = torch_recording.schema_of(operator), operator.tags
    name = schema.name.partition("::")[2]
    arguments = tuple([(at, each.name) for at, each in enumerate(schema.arguments)])
    is_written = [each.alias_info is not None and each.alias_info.is_write for each in schema.arguments]
    updates_statistics = "_norm" in name and not any(word in name for word in ("backward", "no_training", "no_update"))
    writes_silently = updates_statistics or "_rnn" in name
    return Traits(
        name,
        arguments,
        tuple([argument for argument, written in zip(arguments, is_written, strict=True) if written]),
        tuple([argument for argument in arguments if writes_silently and argument[1] in _SILENTLY_WRITTEN]),
        torch.Tag.nondeterministic_seeded in tags,
        operator.namespace not in ("aten", "prims", "linalg_dispatch"),
        torch.Tag.inplace_view in tags,
        torch.Tag.pointwise in tags,
        torch.Tag.dynamic_output_shape in tags or torch.Tag.data_dependent_output in tags,
        torch_recording.decomposition(operator),
    )


def values_of(wanted: Iterable[Argument], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    return [args[at] if at < len(args) else kwargs.get(name) for at, name in wanted]


def value_named(name: str, operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any], default: Any = None) -> Any:
    """`default` is for an argument that the operator lacks, or that the call leaves out."""
    found = values_of([each for each in traits_of(operator).arguments if each[1] == name], args, kwargs)
    return default if not found or found[0] is None else found[0]


def written_by(operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    traits = traits_of(operator)
    in_training = traits.silently_written and value_named("training", operator, args, kwargs, True)
    return values_of(traits.written + (traits.silently_written if in_training else ()), args, kwargs)


def draws(operator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """Whether the call takes random numbers. Attention only does for its dropout."""
    if not isinstance(operator, type(torch.ops.aten.add.Tensor)) or not traits_of(operator).is_random:
        return False
    has_dropout = any(name == "dropout_p" for _, name in traits_of(operator).arguments)
    return not has_dropout or bool(value_named("dropout_p", operator, args, kwargs))
