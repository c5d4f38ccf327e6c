"""Under torch.compile a fused function is one opaque node, and its backward pass another.

Each node looks its kernel up as the graph runs, so it is never stale. Only arguments can take a gradient that way. A
function whose outside tensors need one, or that cannot be fused, is traced as vmap.
"""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..core.torch_recording import pytree
from ..recording.refusal import Refusal
from ..recording.session import Call
from ..recording.take import settings
from .fused import Fusion
from .fuser import Fuser
from .wrapper import named_tuples

Described = tuple[Any, ...]  # of a tensor: its shape with a batch of 2, dtype, device, and whether it needs a gradient


class _Node(NamedTuple):
    fuser: weakref.ref[Fuser]
    kind: str
    outline: Any  # of the arguments
    leaves: tuple[Any, ...]  # with None for each tensor
    needs: tuple[bool, ...]  # of each tensor, whether it takes a gradient
    has_grad: bool  # the grad mode


class _Shapes(NamedTuple):
    """What the compiler has been told of a node."""

    results: list[tuple[tuple[int, ...], torch.dtype]]
    sources: list[int]
    differentiable: list[int]
    mapped: tuple[int, int]  # a tensor, and its batch dimension

    @classmethod
    def of(cls, fusion: Fusion) -> _Shapes:
        results = [(array.shape, array.dtype) for array in fusion.forward.kernel.program.results]
        mapped = next((at, dim) for at, dim in fusion.origins if dim is not None)
        return cls(results, fusion.take.sources, fusion.take.differentiable, mapped)


_nodes: list[tuple[_Node, _Shapes]] = []


def new_node(
    fuser: Fuser, kind: str, outline: Any, leaves: tuple[Any, ...], described: tuple[Described, ...], has_grad: bool
) -> tuple[int, Any, Any]:
    """The node's number or -1, its `out_dims`, and the form of its result.

    It runs while the compiler traces, on real tensors of its own.
    """
    tensors = [
        torch.zeros(shape, dtype=dtype, device=device, requires_grad=needs) for shape, dtype, device, needs in described
    ]
    node = _Node(weakref.ref(fuser), kind, outline, leaves, tuple([each[3] for each in described]), has_grad)
    try:
        fusion = _found(node, tensors)[0]
        form = form_of(fusion.structure)
    except Refusal:
        return -1, (), ()
    if any(at >= len(fusion.origins) for at in fusion.take.sources):
        return -1, (), ()
    _nodes.append((node, _Shapes.of(fusion)))
    return len(_nodes) - 1, fusion.out_dims, form


def form_of(structure: Any) -> Any:
    """Containers of the places of results, as tuples: the compiler takes no other container for a constant."""
    kind = type(structure)
    if kind is int:
        return structure
    if kind is dict:
        return "dict", tuple(structure), tuple(map(form_of, structure.values()))
    if not isinstance(structure, (tuple, list)):
        raise Refusal(f"it returns a {kind.__name__}")
    name = kind.__name__
    if kind not in (tuple, list):
        setattr(named_tuples, name := f"class_{id(kind)}", kind)
    return name, getattr(kind, "_make", None) and kind._fields, tuple(map(form_of, structure))


def _found(node: _Node, tensors: Sequence[Tensor]) -> tuple[Fusion, int, list[Tensor]]:
    """The operator is beneath autograd, but the function is recorded above it."""
    fuser = node.fuser()
    assert fuser is not None
    with torch_recording.above_autograd(), torch.set_grad_enabled(node.has_grad):
        own = iter([tensor.detach().requires_grad_(needs) for tensor, needs in zip(tensors, node.needs, strict=True)])
        call = Call.of(
            *pytree.tree_unflatten([next(own) if leaf is None else leaf[0] for leaf in node.leaves], node.outline)
        )
        found = fuser.find(node.kind, settings(), call)
    if isinstance(found, str):
        raise Refusal(found)
    entry, batch, outside = found
    entry.calls += 1
    assert entry.fusion is not None
    return entry.fusion, batch, outside


def _at_run_time(number: int, tensors: Sequence[Tensor]) -> tuple[Fusion, int, list[Tensor]]:
    node, shapes = _nodes[number]
    try:
        fusion, batch, outside = _found(node, tensors)
        if _Shapes.of(fusion) != shapes:
            raise Refusal("its results or its gradients are of another kind")
    except Refusal as refusal:
        raise RuntimeError(f"a fused function has changed since it was compiled: {refusal}. Compile again.") from None
    return fusion, batch, fusion.operands_of(outside)


@torch_private.hide_from_dynamo
def _forward(tensors: Sequence[Tensor], number: int) -> list[Tensor]:
    fusion, batch, operands = _at_run_time(number, tensors)
    return fusion.forward.run(batch, operands)


def _fake_forward(tensors: Sequence[Tensor], number: int) -> list[Tensor]:
    results, _, _, (at, dim) = _nodes[number][1]
    return [tensors[at].new_empty((tensors[at].shape[dim], *shape), dtype=dtype) for shape, dtype in results]


@torch_private.hide_from_dynamo
def _backward(tensors: Sequence[Tensor], seeds: Sequence[Tensor | None], number: int) -> list[Tensor]:
    fusion, batch, operands = _at_run_time(number, tensors)
    totals: dict[int, Tensor] = {}
    found = fusion.gradients(batch, operands, [seeds[at] for at in fusion.take.differentiable])
    for source, part in zip(fusion.take.sources, found, strict=True):
        if part is not None:
            at = fusion.origins[source][0]
            totals[at] = totals[at] + part if at in totals else part
    wanted = [at for at, needs in enumerate(_nodes[number][0].needs) if needs]
    return [totals[at].contiguous() if at in totals else tensors[at].new_zeros(tensors[at].shape) for at in wanted]


def _fake_backward(tensors: Sequence[Tensor], seeds: Sequence[Tensor | None], number: int) -> list[Tensor]:
    return [
        tensor.new_empty(tensor.shape) for tensor, needs in zip(tensors, _nodes[number][0].needs, strict=True) if needs
    ]


def _save(ctx: Any, inputs: tuple[Any, ...], output: list[Tensor]) -> None:
    tensors, ctx.number = inputs
    ctx.save_for_backward(*tensors)
    ctx.set_materialize_grads(False)
    differentiable = _nodes[ctx.number][1].differentiable
    ctx.mark_non_differentiable(*[result for at, result in enumerate(output) if at not in differentiable])


def _differentiate(ctx: Any, seeds: list[Tensor | None]) -> tuple[Any, ...]:
    found = iter(torch.ops.linalg_dispatch.mapped_backward([*ctx.saved_tensors], seeds, ctx.number))
    return [next(found) if needs else None for needs in _nodes[ctx.number][0].needs], None


# A graph of the compiler's would skip the look-up, and with it the check that nothing has changed.
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout, torch.Tag.cudagraph_unsafe)
_library = torch.library.Library("linalg_dispatch", "FRAGMENT")
_library.define("mapped(Tensor[] tensors, int node) -> Tensor[]", tags=_TAGS)
_library.define("mapped_backward(Tensor[] tensors, Tensor?[] seeds, int node) -> Tensor[]", tags=_TAGS)
for _name, _real, _fake in (("mapped", _forward, _fake_forward), ("mapped_backward", _backward, _fake_backward)):
    _library.impl(_name, _real, "CompositeExplicitAutograd")
    _library.impl(_name, _fake, "Meta")
torch.library.register_autograd("linalg_dispatch::mapped", _differentiate, setup_context=_save, lib=_library)
