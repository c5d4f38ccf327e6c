"""Gradients of a replayed call's results: a graph of the recorded backward pass, or failing that the step once more."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..recording.backward import Backward, Graph
from ..recording.refusal import Refusal
from ..recording.session import Call, is_plain_gradient
from ..recording.take import Take
from ..recording.tape import Ref
from ..recording.trees import Parts
from .program import Miss, Program
from .transfers import Results

Gradients = list[Tensor | None]


def refs_from_the_forward_pass(backward: Backward) -> Iterator[Ref]:
    own = {ref.slot for ref in backward.seeds} | {slot for step in backward.steps for slot in step.made_slots()}
    refs = (*(ref for step in backward.steps for ref in step.refs()), *filter(None, backward.gradients))
    return (ref for ref in refs if ref.slot not in own)


class BackwardPrograms:
    """That for all the results is captured at once, so that a failure shows in time. The others come by need."""

    def __init__(self, take: Take, saved: list[Ref], device: torch.device) -> None:
        self._take, self._saved, self._device = take, saved, device
        self._programs: dict[tuple[int, ...], tuple[Program, Results]] = {}
        self.has_failed = False  # a pass went the slow way, so later calls had better run for real
        if chosen := next((chosen for chosen, each in take.backward.items() if not each.error), None):
            self._program(chosen)

    @property
    def bytes(self) -> int:
        return sum(program.bytes for program, _ in self._programs.values())

    @property
    def launches(self) -> int:
        return max((program.launches for program, _ in self._programs.values()), default=0)

    def gradients(self, seeds: Sequence[Tensor | None], saved: Sequence[Tensor]) -> Gradients | None:
        """None if the graphs cannot give them."""
        chosen = tuple([at for at, seed in enumerate(seeds) if seed is not None])
        total: Gradients = [None] * len(self._take.sources)
        for some in [chosen] if chosen in self._take.backward else [(at,) for at in chosen]:
            backward = self._take.backward[some]
            if backward.error:
                raise RuntimeError(backward.error)
            try:
                program, results = self._program(some)
            except Refusal:
                return None
            given = [*[seeds[at].resolve_conj().contiguous() for at in some], *saved[: len(self._saved)]]  # type: ignore[union-attr]
            if not program.is_intact() or isinstance(copies := program.run(given), Miss):
                return None
            places = [at for at, ref in enumerate(backward.gradients) if ref is not None]
            for at, part in zip(places, results.among(copies), strict=True):
                total[at] = part if (earlier := total[at]) is None else earlier + part
        return total

    def _program(self, chosen: tuple[int, ...]) -> tuple[Program, Results]:
        if chosen not in self._programs:
            backward = self._take.backward[chosen]
            results = Results([*filter(None, backward.gradients)])
            fed = [*backward.seeds, *self._saved]
            self._programs[chosen] = (
                Program(backward.steps, self._take.slots, fed, results.exported, self._device),
                results,
            )
        return self._programs[chosen]


class Rerun:
    """What it takes to run a replayed call again, for a second derivative or a gradient under vmap."""

    def __init__(
        self,
        step: Callable[..., Any],
        call: Call,
        take: Take,
        states: list[tuple[torch.Generator, Tensor]],
        writes: bool,
    ) -> None:
        self._step, self._call, self._take, self._states, self._writes = step, call, take, states, writes
        self._autocast = [
            (kind, torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind)) for kind in ("cuda", "cpu")
        ]

    def gradients(self, seeds: Sequence[Tensor | None], sources: Sequence[Tensor]) -> Gradients:
        take, call = self._take, self._call
        with torch_recording.without_overrides():
            can_rerun = not (self._writes or take.stores) and not any(take.surroundings.changes())
        if not can_rerun:
            raise RuntimeError(
                "linalg_dispatch.replay: this gradient needs the step to run again, as a second derivative does, but "
                "the step or the program has changed the state that it ran in. Call the step itself for it."
            )
        first_node, create_graph = torch_recording.next_sequence_number(), torch.is_grad_enabled()
        with self._as_it_was():
            result = self._step(*call.args, **call.kwargs)
        with torch_recording.without_overrides():
            inputs = take.inputs.gather(call.parts.tensors)[0]
            parts = Parts(inputs, take.surroundings.lasting)
            parts.outline(result)
            chosen = [
                (parts.tensors[take.count + at], seed)
                for at, seed in zip(take.differentiable, seeds, strict=True)
                if seed is not None
            ]
            results = [result for result, _ in chosen]
            with torch.autograd.set_multithreading_enabled(False):
                found = Graph(results, [*inputs, *take.surroundings.tensors], first_node).gradients(
                    results, [seed for _, seed in chosen], create_graph
                )
        return [found.get(id(source)) for source in sources]

    @contextlib.contextmanager
    def _as_it_was(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for generator, state in self._states:
                stack.callback(generator.set_state, generator.get_state())
                generator.set_state(state)
            for kind, dtype, is_enabled in self._autocast:
                stack.enter_context(torch.autocast(kind, dtype, is_enabled))
            with torch.enable_grad():
                yield


class Job(NamedTuple):
    programs: BackwardPrograms
    lock: Any
    rerun: Rerun


def attach(job: Job, results: list[Tensor], saved: list[Tensor], sources: list[Tensor]) -> Sequence[Tensor]:
    """The results, as differentiable functions of the sources."""
    with torch.enable_grad():
        # A result may depend on no source, but on a leaf that the step made and dropped.
        anchor = [] if sources else [torch.empty(0, requires_grad=True)]
        return _Replayed.apply(functools.partial(tuple, (job, results, saved, sources)), *sources, *anchor)


class _Replayed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, unpack: Callable[[], Any], *_: Tensor) -> tuple[Tensor, ...]:
        ctx.job, results, saved, ctx.sources = unpack()
        ctx.save_for_backward(*saved)
        ctx.set_materialize_grads(False)
        return tuple(results)

    @staticmethod
    @torch_private.hide_from_dynamo
    def backward(ctx: Any, *seeds: Tensor | None) -> tuple[Tensor | None, ...]:
        (programs, lock, rerun), saved, found = ctx.job, ctx.saved_tensors, None
        if not ctx.sources or all(seed is None for seed in seeds):
            return (None,) * len(ctx.needs_input_grad)
        _, is_dual, is_transformed, is_watched = torch_private.ambient_state()
        is_plain = not (
            torch.is_grad_enabled() or is_dual or is_transformed or is_watched or torch_private.is_recording()
        )
        if is_plain and all(map(is_plain_gradient, seeds)):
            with lock, torch_recording.without_overrides():
                found = programs.gradients(seeds, saved)
        if found is None:
            programs.has_failed = True
            found = rerun.gradients(seeds, ctx.sources)
        return None, *found
