"""A take of one problem, as a kernel for a batch and another for its backward pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..core.problem import Gpu
from ..recording.backward import Graph
from ..recording.refusal import Refusal
from ..recording.session import is_plain_gradient
from ..recording.take import Take
from ..recording.tape import Origin, Ref, Slot, Step
from ..recording.trees import build
from .kernel import Kernel
from .lowering import lower
from .program import C_TYPES, Array, Role
from .stage import Stage

# For each of one problem's arguments: its place among a call's, and its dimension.
Origins = list[tuple[int, int | None]]


class Fusion:
    def __init__(self, take: Take, examples: list[Tensor], origins: Origins, device: torch.device, gpu: Gpu) -> None:
        """Raises Refusal."""
        self.take, self.device, self.gpu, self.origins = take, device, gpu, origins
        self._examples = [
            (None if dim is None else example, at) for example, (at, dim) in zip(examples, origins, strict=True)
        ]
        outside = take.count + len(take.surroundings.tensors)
        self.dims: list[int | None] = [dim for _, dim in origins] + [None] * (outside - len(origins))
        slots = {at: slot for at, slot in enumerate(take.slots) if slot.whole and not slot.on_host}
        self._arrays = {at: self._operand(at) for at in slots}
        self._places = [_place_of(slot, take.count) for slot in slots.values()]
        self._strangers = [slot for slot in take.slots if slot.origin is Origin.STRANGER]
        self._tied = [
            (slot.place, slot.address) for slot in slots.values() if slot.is_tied and slot.origin is Origin.INPUT
        ]
        refs: Any = take.tensors
        self.forward = self._stage(take.steps, (), [(ref, Role.RESULT) for ref in refs])
        self._backward: dict[tuple[int, ...], Stage] = {}
        if take.backward:
            self.backward_for(next(iter(take.backward)))
        _, self.out_dims, self.structure = self._built([*range(len(refs))])

    def _operand(self, at: int) -> Array:
        slot = self.take.slots[at]
        assert slot.whole is not None
        if slot.device != self.device or slot.whole.dtype not in C_TYPES:
            raise Refusal(f"it uses a tensor of {slot.whole.dtype} on {slot.device}")
        if slot.origin is Origin.INPUT and self.dims[slot.place] is not None:
            return Array(Role.MAPPED, slot.whole.dtype, slot.whole.shape)
        return Array(Role.SHARED, slot.whole.dtype, (slot.size // slot.whole.dtype.itemsize,))

    def _stage(self, steps: list[Step], seeds: Sequence[Ref], wanted: Sequence[tuple[Ref, Role]]) -> Stage:
        """It takes `operands_of` a call, and then the seeds."""
        given = self._arrays | {ref.slot: Array(Role.MAPPED, ref.dtype, ref.shape) for ref in seeds}
        program = lower(steps, self.take.slots, given, wanted, checks=not seeds)
        picks = [at for at, array in enumerate(given.values()) if array in program.operands]
        dims = [None if place is None else self.dims[place] for place in self._places] + [0] * len(seeds)
        return Stage(Kernel(program, self.device, self.gpu), picks, [dims[at] for at in picks])

    @property
    def takes_only_arguments(self) -> bool:
        """Whether all that `fits` tests, but for the surroundings, is settled by the kinds of the call's tensors."""
        is_direct = [at for at, _ in self.origins] == [*range(self.take.count)] and not self.take.surroundings.moving
        return is_direct and not (self._strangers or self._tied or self.take.watched_inputs)

    def backward_for(self, chosen: tuple[int, ...]) -> Stage:
        """It runs the forward pass again, which costs less than to store and load what that would save."""
        if chosen not in self._backward:
            backward, take = self.take.backward[chosen], self.take
            if backward.error:
                raise Refusal("it has run a backward pass of its own through its results")
            roles = [Role.SUM if self.dims[at] is None else Role.RESULT for at in take.sources]
            wanted = [(ref, role) for ref, role in zip(backward.gradients, roles, strict=True) if ref is not None]
            self._backward[chosen] = self._stage(take.steps + backward.steps, backward.seeds, wanted)
        return self._backward[chosen]

    @property
    def stages(self) -> list[Stage]:
        return [self.forward, *self._backward.values()]

    def fits(self, tensors: list[Tensor]) -> list[Tensor] | None:
        """For a call whose mapped tensors fit: its inputs and then the watched tensors, if all else does too."""
        found = self.take.fits(self._as_one_problem(tensors))
        if found is None or (self._strangers and not all(slot.is_intact() for slot in self._strangers)):
            return None
        if self._tied and any(found[0][place].data_ptr() != address for place, address in self._tied):
            return None
        return self._with_the_batch(tensors, found[0])

    def inputs_of(self, tensors: list[Tensor]) -> list[Tensor]:
        """The same, for the call that it was recorded in."""
        return self._with_the_batch(tensors, self.take.inputs.gather(self._as_one_problem(tensors))[0])

    def _as_one_problem(self, tensors: list[Tensor]) -> list[Tensor]:
        return [tensors[at] if example is None else example for example, at in self._examples]

    def _with_the_batch(self, tensors: list[Tensor], inputs: list[Tensor]) -> list[Tensor]:
        return [
            *[tensors[at] for _, at in self._examples],
            *inputs[len(self._examples) :],
            *self.take.surroundings.tensors,
        ]

    def operands_of(self, outside: list[Tensor]) -> list[Tensor]:
        """From what `fits` returns."""
        if not self._strangers:
            return [outside[place] for place in self._places]  # type: ignore[index]
        slots: Any = [self.take.slots[at] for at in self._arrays]
        return [
            slot.whole.on(*slot.block) if place is None else outside[place]
            for slot, place in zip(slots, self._places, strict=True)
        ]

    def run(self, batch: int, outside: list[Tensor], by_vmap: Callable[[], list[Tensor]]) -> Any:
        """The function's result. `by_vmap` gives its tensors the slow way, for a second derivative."""
        operands = self.operands_of(outside)
        results = self.forward.run(batch, operands)
        if places := self.take.differentiable:
            job = _Job(self, batch, by_vmap, operands, [results[at] for at in places])
            for at, result in zip(places, _apply(job, *[outside[at] for at in self.take.sources]), strict=True):
                results[at] = result
        return self._assembled(results)

    def gradients(self, batch: int, operands: Sequence[Tensor], seeds: Sequence[Tensor | None]) -> list[Tensor | None]:
        take, chosen = self.take, tuple([at for at, seed in enumerate(seeds) if seed is not None])
        total: list[Tensor | None] = [None] * len(take.sources)
        for some in [chosen] if chosen in take.backward else [(at,) for at in chosen]:
            given: Any = [*operands, *[seeds[at] for at in some]]
            parts = iter(self.backward_for(some).run(batch, given))
            for at, ref in enumerate(take.backward[some].gradients):
                if ref is not None:
                    part = next(parts).movedim(0, dim) if (dim := self.dims[take.sources[at]]) else next(parts)
                    total[at] = part if (earlier := total[at]) is None else earlier + part
        return total

    def _assembled(self, results: list[Tensor]) -> Any:
        if any(self.out_dims):
            results = [result.movedim(0, dim) for result, dim in zip(results, self.out_dims, strict=True)]
        return results[0] if type(self.structure) is int else self._built(results)[2]

    def _built(self, results: list[Any]) -> Any:
        """What `with_own_results` gives, with these for its tensors."""
        unused: list[Any] = [None] * self.take.count
        return build(self.take.effects, unused + results, self.take.count)[0]

    def batch_first(self, result: Any) -> list[Tensor]:
        """The tensors of the function's result, as the kernel gives them."""
        leaves = torch_recording.pytree.tree_flatten(result)[0]
        return [leaf.movedim(dim, 0) for leaf, dim in zip(leaves, self.out_dims, strict=True)]


def _place_of(slot: Slot, inputs: int) -> int | None:
    """Among what `fits` returns. None for a stranger."""
    return None if slot.origin is Origin.STRANGER else slot.place + inputs * (slot.origin is Origin.WATCHED)


class _Job(NamedTuple):
    fusion: Fusion
    batch: int
    by_vmap: Callable[[], list[Tensor]]
    operands: list[Tensor]
    results: list[Tensor]


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, job: _Job, *sources: Tensor) -> tuple[Tensor, ...]:
        ctx.job = *job[:3], sources
        ctx.save_for_backward(*job.operands)
        ctx.set_materialize_grads(False)
        return tuple(job.results)

    @staticmethod
    @torch_private.hide_from_dynamo
    def backward(ctx: Any, *seeds: Tensor | None) -> tuple[Tensor | None, ...]:
        (fusion, batch, by_vmap, sources), operands = ctx.job, ctx.saved_tensors
        if all(seed is None for seed in seeds):
            return (None,) * len(ctx.needs_input_grad)
        if True not in torch_private.ambient_state() and all(map(is_plain_gradient, seeds)):
            with torch_recording.without_overrides():
                return None, *fusion.gradients(batch, operands, seeds)
        first_node, create_graph = torch_recording.next_sequence_number(), torch.is_grad_enabled()
        with torch.enable_grad():
            again = by_vmap()
        chosen = [
            (again[at], seed) for at, seed in zip(fusion.take.differentiable, seeds, strict=True) if seed is not None
        ]
        results = [result for result, _ in chosen]
        with torch.autograd.set_multithreading_enabled(False):
            found = Graph(results, sources, first_node).gradients(results, [seed for _, seed in chosen], create_graph)
        return None, *[found.pop(id(source), None) for source in sources]


_apply = super(torch.autograd.Function, _Fused).apply  # the public one first looks for torch.func
