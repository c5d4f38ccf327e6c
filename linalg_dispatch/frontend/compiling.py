"""torch.compile and torch.export: a call becomes one opaque node, which is dispatched when the graph runs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import RECORDS
from ..core.request import DTYPE_NAMES, Layout, Options, Tensors, row_major
from ..core.shapes import Shape
from . import autograd, out_argument, routing, standing_in
from .batching import Batching
from .forward_call import ForwardCall

# Exported programs hold these operators, so their names, their arguments and the spelling of options must not change.
_SCHEMA = "(Tensor[] operands, str op, str options, str checked_as) -> Tensor[]"
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout)
_CONSTANTS = {"True": True, "False": False, "None": None}
_VARYING = "*"  # the word for a real number that follows the operands, as a CPU tensor without dimensions


def dispatch(op: str, operands: Tensors, options: Options, out: Any, error_prefix: str) -> Tensors | None:
    """`calling.dispatch`, in the Python that the compiler can trace."""
    record = RECORDS[op]
    if torch_private.is_transformed() or record.refused_option(options) or not _are_served(operands):
        return None
    recorded = torch.is_grad_enabled() and any(operand.requires_grad for operand in operands)
    if recorded and (record.derivative is None or out is not None):
        return None
    if recorded and record.kept:
        return _node(op, operands, (*options[:-1], True), error_prefix)[: -len(record.kept)]
    outputs = _node(op, operands, options, error_prefix)
    if out is None:
        return outputs
    if not isinstance(out, (tuple, list)) or len(out) != len(outputs):
        return None
    for target, output in zip(out, outputs, strict=True):
        if (target.shape, target.dtype, target.device) != (output.shape, output.dtype, output.device):
            return None
    return tuple(target.copy_(output) for target, output in zip(out, outputs, strict=True))


def _are_served(operands: Tensors) -> bool:
    for operand in operands:
        if not isinstance(operand, Tensor) or _is_subclass(operand) or operand.layout != torch.strided:
            return False
        if operand.numel() == 0 or operand.device != operands[0].device:
            return False
    a = operands[0]
    return a.dtype in DTYPE_NAMES and operands[-1].dtype == a.dtype and a.ndim >= 2 and a.device.type in ("cuda", "cpu")


def _is_subclass(operand: Tensor) -> bool:
    if torch.compiler.is_dynamo_compiling():
        return type(operand) not in (Tensor, torch.nn.Parameter)
    return hasattr(operand, "__tensor_flatten__")  # the other tracers pass stand-ins, of subclasses of their own


def _node(op: str, operands: Tensors, options: Options, error_prefix: str = "") -> Tensors:
    """The compiler makes a symbol of a number that has changed between calls. A real one stays so, for one graph."""
    words, numbers = [], []
    for option, value in zip(RECORDS[op].options, options, strict=True):
        if isinstance(value, Tensor) or (float in option.types and _is_symbolic(value)):
            words.append(_VARYING)
            numbers.append(torch.ones((), dtype=torch.float64, device="cpu") * value)
        else:
            words.append(str(torch_private.as_constant(value) if type(value) in (int, float) else value))
    operator = torch.ops.linalg_dispatch.run_checked if error_prefix or numbers else torch.ops.linalg_dispatch.run
    return tuple(operator([*operands, *numbers], op, " ".join(words), error_prefix))


def _is_symbolic(value: Any) -> bool:
    if type(value) not in (int, float) or not torch.compiler.is_dynamo_compiling():
        return False
    return not torch.fx.experimental.symbolic_shapes.has_static_value(value)


def _node_in_formula(op: str, operands: Tensors, options: Options, keep_pin: bool = True) -> Tensors:
    return _node(op, operands, options)


@functools.lru_cache(256)
def parse(op: str, options: str) -> Options:
    """A word is a flag, None, one of the option's choices, a number, or _VARYING, which stays."""
    values = []
    for option, word in zip(RECORDS[op].options, options.split(), strict=True):
        is_number = word not in (*_CONSTANTS, _VARYING, *option.choices)
        values.append((int if word.lstrip("-").isdigit() else float)(word) if is_number else _CONSTANTS.get(word, word))
    return tuple(values)


def _call(tensors: Sequence[Tensor], op: str, options: str, read: Callable[[Tensor], Any]) -> tuple[Tensors, Options]:
    """A node's operands and options. `read` gives the value of a number that varies."""
    if _VARYING not in options:
        return tuple(tensors), parse(op, options)
    count = len(tensors) - options.count(_VARYING)
    numbers = map(read, tensors[count:])
    return tuple(tensors[:count]), tuple([next(numbers) if v == _VARYING else v for v in parse(op, options)])


def without_info(op: str, outputs: Sequence[Any], error_prefix: str) -> list[Any]:
    return [output for at, output in enumerate(outputs) if not error_prefix or at != RECORDS[op].info_at]


def _promised_layouts(op: str, operands: Sequence[Tensor], options: Options) -> tuple[Layout, ...]:
    """They depend on shapes alone, so the compiler is free to lay the operands out as it likes. Empty if invalid."""
    request = RECORDS[op].request([row_major(tuple(t.shape), t.dtype) for t in operands], options)
    return () if isinstance(request, str) else request.outputs


@torch_private.hide_from_dynamo
def _run(operands: Sequence[Tensor], op: str, options: str, error_prefix: str) -> list[Tensor]:
    if torch_private.ignores_lazy_bits():
        return list(torch_private.with_lazy_bits(_run, operands, op, options, error_prefix))
    tensors, values = _call(operands, op, options, float)
    outputs = routing.run(op, tensors, values, error_prefix)
    if outputs is None or tensors[0].is_conj():  # else a backend has kept to the layouts
        outputs = outputs or routing.by_torch(op, tensors, values, error_prefix)
        layouts = _promised_layouts(op, tensors, values)
        outputs = tuple([_laid_out(t, layout) for t, layout in zip(outputs, layouts, strict=True)])
    return without_info(op, outputs, error_prefix)


def _laid_out(tensor: Tensor, layout: Layout) -> Tensor:
    if tensor is None or (tensor.stride() == layout.strides and not tensor.is_conj() and not tensor.is_neg()):
        return tensor
    return tensor.new_empty_strided(layout.shape, layout.strides).copy_(tensor)


def _fake(operands: Sequence[Tensor], op: str, options: str, error_prefix: str) -> list[Tensor]:
    operands, values = _call(operands, op, options, lambda _: 1.0)  # no shape depends on such a number
    if not (layouts := _promised_layouts(op, operands, values)):
        # One of these raises, in torch's words.
        standing_in.run(op, operands, values, None, "") or routing.by_torch(op, operands, values)
        raise RuntimeError(f"{op}: invalid operand shapes {[tuple(operand.shape) for operand in operands]}")
    outputs = [operands[0].new_empty_strided(layout.shape, layout.strides, dtype=layout.dtype) for layout in layouts]
    return without_info(op, outputs, error_prefix)


def _setup_context(ctx: Any, inputs: tuple[Any, ...], output: list[Tensor]) -> None:
    record, (operands, options) = RECORDS[inputs[1]], _call(inputs[0], inputs[1], inputs[2], lambda number: number)
    if record.derivative is None:
        raise RuntimeError(f"{record.name} was traced without gradients: trace it again with inputs that require them")
    call = ForwardCall.of(_node_in_formula, operands[0], options, Batching(record, [t.shape for t in operands]).vector)
    factors = tuple(output[-len(record.kept) :]) if record.kept and options[-1] else ()
    ctx.mark_non_differentiable(*factors)
    autograd.save(ctx, autograd.Formulas.of(record), call, operands, tuple(output), factors)


def _backward(ctx: Any, grads: list[Tensor]) -> tuple[Any, ...]:
    numbers = sum(isinstance(value, Tensor) for value in ctx.call.options)
    needs = ctx.needs_input_grad[0][: -numbers or None]
    found = autograd.gradients(ctx, ctx.saved_tensors, grads, needs, not torch.is_grad_enabled())
    return [*found, *[None] * numbers], None, None, None


@torch_private.hide_from_dynamo
def _fill(operands: Sequence[Tensor], outputs: Sequence[Tensor], op: str, options: str) -> None:
    if torch_private.ignores_lazy_bits():
        torch_private.with_lazy_bits(_fill, operands, outputs, op, options)
    elif not routing.run_into(op, tuple(operands), parse(op, options), tuple(outputs)):
        out_argument.copy_into(tuple(outputs), tuple(_run(operands, op, options, "")))


def _allocate(operands: Sequence[Tensor], label: str, shape: Shape, strides: Shape, dtype: torch.dtype) -> Tensor:
    """The operands and the label tell allocations apart. The compiler would take equal ones for one, and copy it."""
    return operands[0].new_empty_strided(shape, strides, dtype=dtype)


def _functionalized(mode: Any, operator: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """For CUDA graphs, `run` becomes allocations and a node that fills them and returns nothing.

    Inductor cuts its graph at a checked call, and may cut between another node and the unpacking of its results. It
    then passes their list out of the CUDA graph, which loses track of the tensors in it and raises.
    """
    if not torch_private.inductor_uses_cuda_graphs():
        return mode.__torch_dispatch__(operator, types, args, kwargs)
    (operands, op, options, _), nodes = args, torch.ops.linalg_dispatch
    with mode:
        outputs = [
            nodes.allocate(operands, f"{op} {options} {at}", like.shape, like.stride(), like.dtype)
            for at, like in enumerate(_fake(*args))
        ]
        nodes.fill(operands, outputs, op, options)
    return outputs


# A checked call waits for the device, which a CUDA graph cannot hold. Nor can it follow a number that varies.
_library = torch.library.Library("linalg_dispatch", "DEF")
for _name, _tags in (("run", ()), ("run_checked", (torch.Tag.cudagraph_unsafe,))):
    _library.define(_name + _SCHEMA, tags=(*_TAGS, *_tags))
    _library.impl(_name, _run, "CompositeExplicitAutograd")
    _library.impl(_name, _fake, "Meta")
    torch.library.register_autograd(f"linalg_dispatch::{_name}", _backward, setup_context=_setup_context, lib=_library)

_library.define(
    "allocate(Tensor[] operands, str label, SymInt[] shape, SymInt[] strides, ScalarType dtype) -> Tensor", tags=_TAGS
)
_library.impl("allocate", _allocate, "CompositeExplicitAutograd")
_library.define("fill(Tensor[] operands, Tensor(a!)[] outputs, str op, str options) -> ()", tags=_TAGS)
_library.impl("fill", _fill, "CompositeExplicitAutograd")
_library.impl("fill", lambda *arguments: None, "Meta")
torch.library.register_torch_dispatch(
    "linalg_dispatch::run", torch_private.FunctionalMode, _functionalized, lib=_library
)
