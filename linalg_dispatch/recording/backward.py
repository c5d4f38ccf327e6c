"""The backward pass of a function's results, recorded by running it once on the graph that the function has built."""

from __future__ import annotations

import collections
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_recording
from .recorder import Recorder
from .refusal import Refusal
from .tape import Ref, Step

MOST_RESULTS = 16
OUT_OF_SIGHT = "a result depends on a computed tensor that it keeps out of sight: pass that in"
_SAME_EACH_TIME = ("through the graph a second time", "modified by an inplace operation")


class Backward(NamedTuple):
    """For gradients of some of the results. No step makes the seeds."""

    steps: list[Step]
    seeds: list[Ref]
    gradients: list[Ref | None]  # of each source
    error: str = ""  # which autograd raises instead, as when the function has run a backward pass itself


class _Done(Exception):
    pass


class Graph:
    """The part of autograd's graph that lies between some results and the sources that a call was given."""

    def __init__(self, results: Sequence[Tensor], known: Sequence[Tensor], first_node: int) -> None:
        """`first_node` is the sequence number of the first node that the call made."""
        leaves = {id(tensor): tensor for tensor in known if tensor.requires_grad and tensor.is_leaf}
        edges = {(tensor.grad_fn, tensor.output_nr): tensor for tensor in known if tensor.grad_fn is not None}
        self.exits: dict[Any, list[tuple[int, Tensor]]] = collections.defaultdict(list)  # a node's edges to sources
        self.other_leaves: list[Tensor] = []
        waiting = [result.grad_fn for result in results]
        met = set(waiting)
        while waiting:
            node: Any = waiting.pop()
            if torch_recording.sequence_number(node) < first_node:
                raise Refusal(OUT_OF_SIGHT)
            for at, edge in enumerate(node.next_functions):
                leaf = getattr(edge[0], "variable", None) if type(edge[0]).__name__ == "AccumulateGrad" else None
                if (source := edges.get(edge) if leaf is None else leaves.get(id(leaf))) is not None:
                    self.exits[node].append((at, source))
                elif leaf is not None:
                    self.other_leaves.append(leaf)
                elif edge[0] is not None and edge[0] not in met:
                    met.add(edge[0])
                    waiting.append(edge[0])
        self.sources = [*{id(source): source for exits in self.exits.values() for _, source in exits}.values()]

    def gradients(self, results: Sequence[Tensor], seeds: Sequence[Tensor], create_graph: bool) -> dict[int, Tensor]:
        """By the id of each source that gets one. They are partial: one source may have been computed from another.

        So they are taken as they leave the call's nodes, and the pass is cut short before any older node runs. The
        engine always runs the newest node that is ready.
        """
        parts: dict[int, list[Tensor]] = collections.defaultdict(list)
        left = set(self.exits)

        def collect(node: Any, leaving: Sequence[Tensor | None], _: Any) -> None:
            for at, source in self.exits[node]:
                if (part := leaving[at]) is not None:
                    parts[id(source)].append(part)
            left.discard(node)
            if not left:
                raise _Done

        handles = [node.register_hook(functools.partial(collect, node)) for node in self.exits]
        try:
            if self.sources:
                torch_recording.run_backward(results, seeds, self.sources, create_graph)
        except _Done:
            pass
        finally:
            for handle in handles:
                handle.remove()
        with torch.set_grad_enabled(create_graph):
            return {source: functools.reduce(torch.add, listed) for source, listed in parts.items()}


def record(
    recorder: Recorder, results: Sequence[Tensor], known: Sequence[Tensor], sources: Sequence[Tensor], first_node: int
) -> dict[tuple[int, ...], Backward]:
    """By the results that have gradients: all of them, and each alone. Any other choice is a sum of the latter.

    Seeds of zero would not do for those that have none: zero times infinity is NaN, and no gradient is not a zero one.
    """
    if len(results) > MOST_RESULTS:
        raise Refusal(f"over {MOST_RESULTS} of the tensors that it returns or stores need a gradient: detach some")
    if any(result.retains_grad for result in results):
        raise Refusal("it calls `retain_grad`")
    forward, found = recorder.steps, {}
    recorder.may_write_outside = False
    try:
        for chosen in dict.fromkeys([tuple(range(len(results))), *[(at,) for at in range(len(results))]]):
            recorder.steps = []
            some = [results[at] for at in chosen]
            found[chosen] = _record_one(recorder, Graph(some, known, first_node), some, sources)
    finally:
        recorder.steps = forward
    return found


def _record_one(recorder: Recorder, graph: Graph, results: Sequence[Tensor], sources: Sequence[Tensor]) -> Backward:
    seeds = [torch.ones(result.shape, dtype=result.dtype, device=result.device) for result in results]
    memory = recorder.memory
    refs = [memory.make(seed, memory.slots[memory.slot_of(t)].on_host) for seed, t in zip(seeds, results, strict=True)]
    for ref in refs:
        recorder.seeded(ref.slot)
    try:
        with torch_recording.dispatch_mode(recorder), torch.autocast(results[0].device.type, enabled=False):
            found = graph.gradients(results, seeds, create_graph=False)
            recorder.settle()
            found = {source: gradient.clone() if _is_odd(gradient) else gradient for source, gradient in found.items()}
    except Refusal:
        raise
    except Exception as error:
        if not any(words in str(error) for words in _SAME_EACH_TIME):
            raise Refusal(f"its backward pass cannot be recorded: {str(error).splitlines()[0]}") from None
        return Backward([], refs, [None] * len(sources), str(error))
    return Backward(recorder.steps, refs, [memory.ref(found[id(s)]) if id(s) in found else None for s in sources])


def _is_odd(gradient: Tensor) -> bool:
    return gradient.layout != torch.strided or torch_recording.is_all_zeros(gradient)
