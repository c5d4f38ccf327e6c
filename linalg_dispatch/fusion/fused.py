"""A take of one problem, as a kernel for a batch and another for its backward pass."""

from __future__ import annotations

import functools
import itertools
import weakref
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
from ..recording.tape import Origin, Ref, Step
from ..recording.trees import build
from .kernel import Kernel, Run, Spread
from .lowering import lower
from .program import C_TYPES, Array, Role

# For each of one problem's arguments: its place among a call's, and its dimension.
Origins = list[tuple[int, int | None]]

_MOST_PREPARED = 64
_numbers = itertools.count()
_stages: weakref.WeakValueDictionary[int, Stage] = weakref.WeakValueDictionary()


class Stage:
    """A kernel, and which slot of the tape each of its operands is."""

    def __init__(
        self, fusion: Fusion, steps: list[Step], seeds: Sequence[Ref], wanted: Sequence[tuple[Ref, Role]]
    ) -> None:
        given = fusion.operands | {ref.slot: Array(Role.MAPPED, ref.dtype, ref.shape) for ref in seeds}
        program = lower(steps, fusion.take.slots, given, wanted, checks=not seeds)
        self.kernel = Kernel(program, fusion.device, fusion.gpu)
        self.slots = [slot for slot, array in given.items() if array in program.operands]
        self._prepared: dict[Any, Run] = {}
        self.number = next(_numbers)
        _stages[self.number] = self

    def prepare(self, batch: int, operands: Sequence[Tensor]) -> Run:
        """A mapped operand has its batch in front. Any other is read as it was recorded."""
        spreads = [
            Spread(tensor.stride(), tensor.is_conj(), tensor.is_neg()) if array.role is Role.MAPPED else Spread((0, 1))
            for tensor, array in zip(operands, self.kernel.program.operands, strict=True)
        ]
        if (run := self._prepared.get(key := (batch, *spreads))) is None:
            if len(self._prepared) >= _MOST_PREPARED:
                self._prepared.clear()
            run = self._prepared[key] = self.kernel.prepare(batch, spreads)
        return run

    def run(self, batch: int, operands: Sequence[Tensor]) -> list[Tensor]:
        if torch_private.is_recording():  # by `replay`
            with torch_private.beneath_autograd():
                return torch.ops.linalg_dispatch.fused([*operands], self.number, batch)
        device = self.kernel.device
        with torch.cuda.device(device if device.type == "cuda" else -1):
            return self.prepare(batch, operands)([operand.data_ptr() for operand in operands])


_library = torch.library.Library("linalg_dispatch", "FRAGMENT")
_library.define("fused(Tensor[] operands, int stage, int batch) -> Tensor[]")
_library.impl("fused", lambda operands, stage, batch: _stages[stage].run(batch, operands), "CompositeExplicitAutograd")
for _lazy_bit in ("Conjugate", "Negative"):
    _library.impl("fused", torch.library.fallthrough_kernel, _lazy_bit)


class Fusion:
    def __init__(self, take: Take, examples: list[Tensor], origins: Origins, device: torch.device, gpu: Gpu) -> None:
        """Raises Refusal."""
        self.take, self.device, self.gpu, self.origins = take, device, gpu, origins
        self._examples = [
            (None if dim is None else example, at) for example, (at, dim) in zip(examples, origins, strict=True)
        ]
        self.dims: list[int | None] = [dim for _, dim in origins] + [None] * (
            take.count - len(origins) + len(take.surroundings.tensors)
        )
        slots = {at: slot for at, slot in enumerate(take.slots) if slot.whole and not slot.on_host}
        self.operands = {at: self._operand(at) for at in slots}
        self._strangers = [slot for slot in take.slots if slot.origin is Origin.STRANGER]
        self._tied = [
            (slot.place, slot.address) for slot in slots.values() if slot.is_tied and slot.origin is Origin.INPUT
        ]
        refs: Any = take.tensors
        self.forward = Stage(self, take.steps, (), [(ref, Role.RESULT) for ref in refs])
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

    def backward_for(self, chosen: tuple[int, ...]) -> Stage:
        """It runs the forward pass again, which costs less than to store and load what that would save."""
        if chosen not in self._backward:
            backward, take = self.take.backward[chosen], self.take
            if backward.error:
                raise Refusal("it has run a backward pass of its own through its results")
            roles = [Role.SUM if self.dims[at] is None else Role.RESULT for at in take.sources]
            wanted = [(ref, role) for ref, role in zip(backward.gradients, roles, strict=True) if ref is not None]
            self._backward[chosen] = Stage(self, take.steps + backward.steps, backward.seeds, wanted)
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

    def place_of(self, at: int) -> int | None:
        """Of an operand's slot, among what `fits` returns. None for a stranger."""
        slot = self.take.slots[at]
        return (
            None if slot.origin is Origin.STRANGER else slot.place + self.take.count * (slot.origin is Origin.WATCHED)
        )

    def tensors_by_slot(self, outside: list[Tensor]) -> dict[int, Tensor]:
        found = {}
        for at in self.operands:
            slot, place = self.take.slots[at], self.place_of(at)
            if place is None:
                found[at] = slot.whole.on(*slot.block)  # type: ignore[union-attr]
            else:
                found[at] = outside[place].movedim(dim, 0) if (dim := self.dims[place]) else outside[place]
        return found

    def quick_run(self, batch: int, outside: list[Tensor]) -> Callable[[list[Tensor]], list[Tensor]] | None:
        """For calls with tensors just like these, which need no gradient, and come on the current device."""
        places = [self.place_of(slot) for slot in self.forward.slots]
        if self.take.backward or None in places:
            return None
        by_slot = self.tensors_by_slot(outside)
        run = self.forward.prepare(batch, [by_slot[slot] for slot in self.forward.slots])
        return lambda outside: run([outside[place].data_ptr() for place in places])  # type: ignore[index]

    def run(self, batch: int, outside: list[Tensor], by_vmap: Callable[[], list[Tensor]]) -> list[Tensor]:
        """The results, with the batch in front. `by_vmap` gives the same the slow way, for a second derivative."""
        with torch.no_grad():
            by_slot = self.tensors_by_slot(outside)
            results = self.forward.run(batch, [by_slot[slot] for slot in self.forward.slots])
        if take_part := self.take.differentiable:
            job = _Job(self, batch, [*by_slot], by_vmap)
            given = functools.partial(tuple, (job, [results[at] for at in take_part], [*by_slot.values()]))
            for at, result in zip(
                take_part, _Fused.apply(given, *[outside[at] for at in self.take.sources]), strict=True
            ):
                results[at] = result
        return results

    def gradients(self, batch: int, by_slot: dict[int, Tensor], seeds: Sequence[Tensor | None]) -> list[Tensor | None]:
        take, chosen = self.take, tuple([at for at, seed in enumerate(seeds) if seed is not None])
        total: list[Tensor | None] = [None] * len(take.sources)
        for some in [chosen] if chosen in take.backward else [(at,) for at in chosen]:
            stage, backward = self.backward_for(some), take.backward[some]
            given: Any = by_slot | {ref.slot: seeds[at] for ref, at in zip(backward.seeds, some, strict=True)}
            places = [at for at, ref in enumerate(backward.gradients) if ref is not None]
            for at, part in zip(places, stage.run(batch, [given[slot] for slot in stage.slots]), strict=True):
                part = part.movedim(0, dim) if (dim := self.dims[take.sources[at]]) else part
                total[at] = part if (earlier := total[at]) is None else earlier + part
        return total

    def assembled(self, results: list[Tensor]) -> Any:
        """As the function returns them."""
        if any(self.out_dims):
            results = [result.movedim(0, dim) for result, dim in zip(results, self.out_dims, strict=True)]
        return results[0] if type(self.structure) is int else self._built(results)[2]

    def _built(self, results: list[Any]) -> Any:
        """What `with_own_results` gives, with these for its tensors."""
        unused: list[Any] = [None] * self.take.count
        return build(self.take.effects, unused + results, self.take.count)[0]

    def batch_first(self, result: Any) -> list[Tensor]:
        """The reverse."""
        leaves = torch_recording.pytree.tree_flatten(result)[0]
        return [leaf.movedim(dim, 0) for leaf, dim in zip(leaves, self.out_dims, strict=True)]


class _Job(NamedTuple):
    fusion: Fusion
    batch: int
    slots: list[int]
    by_vmap: Callable[[], list[Tensor]]


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, unpack: Callable[[], Any], *sources: Tensor) -> tuple[Tensor, ...]:
        ctx.job, results, operands = unpack()
        ctx.sources = sources
        ctx.save_for_backward(*operands)
        ctx.set_materialize_grads(False)
        return tuple(results)

    @staticmethod
    @torch_private.hide_from_dynamo
    def backward(ctx: Any, *seeds: Tensor | None) -> tuple[Tensor | None, ...]:
        (fusion, batch, slots, by_vmap), operands = ctx.job, ctx.saved_tensors
        if all(seed is None for seed in seeds):
            return (None,) * len(ctx.needs_input_grad)
        if True not in torch_private.ambient_state() and all(map(is_plain_gradient, seeds)):
            with torch_recording.without_overrides():
                return None, *fusion.gradients(batch, dict(zip(slots, operands, strict=True)), seeds)
        first_node, create_graph = torch_recording.next_sequence_number(), torch.is_grad_enabled()
        with torch.enable_grad():
            again = by_vmap()
        chosen = [
            (again[at], seed) for at, seed in zip(fusion.take.differentiable, seeds, strict=True) if seed is not None
        ]
        results = [result for result, _ in chosen]
        with torch.autograd.set_multithreading_enabled(False):
            found = Graph(results, ctx.sources, first_node).gradients(
                results, [seed for _, seed in chosen], create_graph
            )
        return None, *[found.pop(id(source), None) for source in ctx.sources]
