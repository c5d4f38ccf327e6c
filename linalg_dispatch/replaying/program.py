"""A tape as one CUDA graph, with what the host does before it and after it.

A call first runs the steps that compute on the host, such as a `randperm` whose result is uploaded. It then copies the
inputs in, launches, copies the results out, and reads the guards' flag. If that is set, it undoes all that it has done.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..cuda import deferral, graphs, promotion
from ..frontend.acceleration import Acceleration
from ..recording.operators import draws, value_named
from ..recording.player import Block, Player, slots_used_by
from ..recording.refusal import Refusal
from ..recording.simplifying import is_upload, simplify
from ..recording.tape import Pseudo, Ref, Slot, Step, bytes_of, from_bytes
from .guards import Guards
from .transfers import Copies, covering, new_block


class Miss(NamedTuple):
    """A call that a recording could not serve after all. Nothing has changed."""

    reason: str


class _Captured(NamedTuple):
    exported: list[Tensor]
    guards: Guards
    before: list[Tensor]  # what the outside tensors that it writes held


class Program:
    def __init__(
        self, steps: list[Step], slots: list[Slot], fed: Sequence[Ref], exported: Sequence[Ref], device: torch.device
    ) -> None:
        """A call gives a tensor for each of `fed`, and gets one for each of `exported`. Other outside slots are read
        and written where they lie. Raises Refusal if the steps cannot be captured.
        """
        self.device = device
        once, steps, self._slots, renamed = simplify(steps, slots, {ref.slot for ref in exported})
        exported = [ref._replace(slot=renamed.get(ref.slot, ref.slot)) for ref in exported]
        used = {slot for step in steps for slot in slots_used_by(step)} | {ref.slot for ref in exported}
        self._outside = {
            at: slots[at] for at in used - {ref.slot for ref in fed} if self._slots[at].storage is not None
        }
        self._on_host = [step for step in steps if self._is_hosts(step)]
        self._on_device = [step for step in steps if not self._is_hosts(step)]
        self._plan_transfers(steps, [(at, ref) for at, ref in enumerate(fed) if ref.slot in used], exported)
        self.generators = _generators([step for step in steps if draws(*step[:3])], self._slots)
        with self._as_recorded():
            self._prepare(once, used)
            self._capture()
        self._stream: Any = None
        self._raw_stream = self._stream_now()
        self._known_streams = {self._raw_stream}

    def _is_hosts(self, step: Step) -> bool:
        return is_upload(step, self._slots) or all(self._slots[slot].on_host for slot in slots_used_by(step))

    def _plan_transfers(self, steps: list[Step], fed: list[tuple[int, Ref]], exported: list[Ref]) -> None:
        slots = self._slots
        written = covering(ref for step in steps for ref in step.refs() if ref.slot in step.written)
        self._fed_on_host = [(at, ref) for at, ref in fed if slots[ref.slot].on_host]
        self._fed = [(at, ref) for at, ref in fed if not slots[ref.slot].on_host]
        self._written_back = [place for place, (_, ref) in enumerate(self._fed) if ref.slot in written]
        self._copy_in = Copies([ref for _, ref in self._fed])
        self._copy_back = Copies([self._fed[place][1] for place in self._written_back])
        self._exported_on_host = [(at, ref) for at, ref in enumerate(exported) if slots[ref.slot].on_host]
        self._exported = [ref for ref in exported if not slots[ref.slot].on_host]
        self._copy_out = Copies(self._exported)
        given = {*self._outside, *(ref.slot for _, ref in self._fed_on_host)}
        self._undone_on_host = [ref for slot, ref in written.items() if slot in given and slots[slot].on_host]
        self._undone = [ref for slot, ref in written.items() if slot in given and not slots[slot].on_host]
        self.written = written.keys()

    @contextlib.contextmanager
    def _as_recorded(self) -> Iterator[None]:
        with (
            torch.cuda.device(self.device if self.device.type == "cuda" else -1),
            torch.inference_mode(False),
            _beneath_everything(self.device.type),
            Acceleration(self.device.type),
        ):
            yield

    def _prepare(self, once: list[Step], used: Collection[int]) -> None:
        """The memory that outlasts a launch: constants, what the guards expect, and the inputs' places."""
        player = Player(self._slots, {})
        player.play_all(once, used)
        self._constant, self._fixed = frozenset(player.blocks), player.blocks
        uploads = [step.made[0] for step in self._on_host if is_upload(step, self._slots)]
        for ref in (*[ref for _, ref in self._fed], *filter(None, uploads)):
            self._fixed[ref.slot] = new_block(ref, self.device)
        self._targets = [player.tensor(ref) for _, ref in self._fed]
        reads = {step.data for step in self._on_device if step.op is Pseudo.READ and any(step.data)}
        self._expected = {data: from_bytes(data, self.device) for data in reads}

    def _capture(self) -> None:
        """Until the tuned kernels are compiled, their references go in the graph, which is then captured again."""
        # The work must not refer to this object, or the two would wait for the collector with all their memory.
        work = _Work(self._on_device, self._slots, self._fixed, self._outside, self._exported, self._undone)
        generators = [generator for generator in self.generators if generator.device.type == "cuda"]
        try:
            with promotion.without_waiting() as self._awaited:
                self._graph = graphs.Graph(
                    functools.partial(work.run, self._constant, self._expected), self.device, generators
                )
        except Exception as error:
            step, said = work.player and work.player.current, str(error).strip().splitlines()[0]
            if isinstance(error, torch.OutOfMemoryError) or not step:
                raise Refusal(f"its graph cannot be made: {said}") from None
            raise Refusal(
                f"`{_name_of(step)}` waits for the GPU at this size, or cannot be captured", step.line
            ) from None
        self._layouts = [ref[2:5] for ref in self._exported]

    # What `explain` shows.

    @property
    def launches(self) -> int:
        return self._graph.launches

    @property
    def guards(self) -> int:
        return self._graph.result.guards.count + sum(step.op is Pseudo.READ for step in self._on_host)

    @property
    def bytes(self) -> int:
        return self._graph.bytes + sum(
            block[0].nbytes() for slot, block in self._fixed.items() if not self._slots[slot].on_host
        )

    @property
    def bytes_copied(self) -> int:
        """At each call."""
        copied = [
            *[ref for _, ref in self._fed],
            *[self._fed[place][1] for place in self._written_back],
            *self._exported,
        ]
        return sum(min(ref.span, _size(ref)) for ref in (*copied, *self._undone * bool(self.guards)))

    # A call.

    def is_intact(self) -> bool:
        """Whether the outside tensors still lie where the graph reads them."""
        return all(map(Slot.is_intact, self._outside.values()))

    def run(self, given: Sequence[Tensor]) -> list[Tensor] | Miss:
        """Call it with gradients and torch's overrides off, and from one thread at a time."""
        if self.device.type == "cuda" and torch_private.current_device_getter()() != self.device.index:
            with torch.cuda.device(self.device):
                return self.run(given)
        self._follow_the_stream()
        if self._awaited and promotion.have_arrived(self._awaited):
            with self._as_recorded(), contextlib.suppress(Refusal):
                self._capture()
        states = [generator.get_state() for generator in self.generators]
        host = _Host(self, given) if self._on_host or self._exported_on_host else None
        miss = host and host.play(self._on_host)
        found = miss or self._launch(given)
        if isinstance(found, Miss):
            for generator, state in zip(self.generators, states, strict=True):
                generator.set_state(state)
            if host:
                host.undo()
        elif host:
            for at, ref in self._exported_on_host:
                found.insert(at, torch.empty_strided(*ref[2:4], dtype=ref.dtype, device="cpu").copy_(host.tensor(ref)))
        return found

    def _launch(self, given: Sequence[Tensor]) -> list[Tensor] | Miss:
        sources = [given[at] for at, _ in self._fed]
        self._copy_in.run(self._targets, sources)
        exported, guards, before = self._graph.launch()
        allocate = torch_private.allocator_for(self.device)
        results = [allocate(*layout) for layout in self._layouts]
        self._copy_out.run(results, exported)
        if guards.failed is not None and guards.failed.item():
            if before:
                outside = Player(self._slots, _blocks_of(self._outside))
                torch_recording.copy_each([outside.tensor(ref) for ref in self._undone], before)
            return Miss(f"a guard failed ({guards.line_that_failed()})")
        if self._written_back:
            places = self._written_back
            self._copy_back.run([sources[at].data for at in places], [self._targets[at] for at in places])
        return results

    def _stream_now(self) -> int:
        return torch_private.raw_stream_getter()(self.device.index) if self.device.type == "cuda" else 0

    def _follow_the_stream(self) -> None:
        """The graph's memory serves one call at a time, so a call on another stream waits for the last one's."""
        if (raw := self._stream_now()) == self._raw_stream:
            return
        stream = torch.cuda.current_stream(self.device)
        last = (
            torch.cuda.ExternalStream(self._raw_stream, self.device)
            if self._raw_stream
            else torch.cuda.default_stream()
        )
        stream.wait_stream(last)
        self._raw_stream = raw
        if raw not in self._known_streams:
            self._known_streams.add(raw)
            for storage in (
                *[block[0] for block in self._fixed.values()],
                *map(Tensor.untyped_storage, self._expected.values()),
            ):
                if storage.device.type == "cuda":
                    torch_recording.view_of(storage, 0, (0,), (1,), torch.uint8).record_stream(stream)


class _Work:
    """What the graph holds."""

    def __init__(
        self,
        steps: list[Step],
        slots: list[Slot],
        fixed: dict[int, Block],
        outside: dict[int, Slot],
        exported: list[Ref],
        undone: list[Ref],
    ) -> None:
        self.steps, self.slots, self.fixed, self.outside = steps, slots, fixed, outside
        self.exported, self.undone = exported, undone
        self.player: Player | None = None

    def run(self, constant: Collection[int], expected: dict[bytes, Tensor]) -> _Captured:
        player = self.player = Player(self.slots, self.fixed | _blocks_of(self.outside))
        guards, last_write = Guards(), {slot: id(step) for step in self.steps for slot in step.written}
        is_guarded = any(step.op is Pseudo.READ or "linalg" in step.op.name() for step in self.steps)
        before = [torch.empty_like(player.tensor(ref)) for ref in self.undone * is_guarded]
        if before:
            torch_recording.copy_each(before, [player.tensor(ref) for ref in self.undone])

        def play(step: Step) -> None:
            if step.op is Pseudo.READ:
                (ref,) = step.args
                may_change = ref.slot in last_write or (ref.slot in self.outside and bool(self.undone))
                guards.add(player.tensor(ref), expected.get(step.data), step.line, may_change)
            else:
                with deferral.collecting(lambda marks: guards.add(marks, None, step.line)):
                    player.play(step, guards.defused(step, step.arguments(player.tensor), constant))

        player.play_all(self.steps, {ref.slot for ref in self.exported}, play)
        guards.compare()
        captured, self.player = _Captured([player.tensor(ref) for ref in self.exported], guards, before), None
        return captured


class _Host(Player):
    """One call's steps on the host."""

    def __init__(self, program: Program, given: Sequence[Tensor]) -> None:
        blocks = program._fixed | _blocks_of(program._outside)
        for at, ref in program._fed_on_host:
            blocks[ref.slot] = (
                given[at].untyped_storage(),
                int(given[at].storage_offset()) * given[at].itemsize - ref.offset,
            )
        super().__init__(program._slots, blocks)
        self._before = [(tensor := self.tensor(ref), tensor.clone()) for ref in program._undone_on_host]

    def play(self, steps: Any, arguments: None = None) -> Miss | None:  # type: ignore[override]
        with _beneath_everything("cpu"):
            for step in steps:
                if step.op is Pseudo.READ:
                    if bytes_of(self.tensor(step.args[0])) != step.data:
                        return Miss(f"a guard failed ({step.line})")
                elif is_upload(step, self.slots):
                    self.tensor(step.made[0]).copy_(self.tensor(step.args[0]), step.kwargs.get("non_blocking", False))
                else:
                    try:
                        super().play(step)
                    except (RuntimeError, IndexError, ValueError):  # the step will raise it too
                        return Miss(f"`{_name_of(step)}` raised ({step.line})")
        return None

    def undo(self) -> None:
        for tensor, before in self._before:
            tensor.copy_(before)


@contextlib.contextmanager
def _beneath_everything(device_type: str) -> Iterator[None]:
    with torch.no_grad(), torch.autocast(device_type, enabled=False), torch_recording.without_overrides():
        yield


def _blocks_of(outside: dict[int, Slot]) -> dict[int, Block]:
    return {at: slot.block for at, slot in outside.items()}


def _generators(steps: list[Step], slots: list[Slot]) -> list[torch.Generator]:
    found = []
    for step in steps:
        slot = slots[(*step.written, *step.made_slots())[0]]
        default = (
            torch.cuda.default_generators[slot.device.index] if slot.device.type == "cuda" else torch.default_generator
        )
        found.append(value_named("generator", *step[:3], default))
    return [*{id(generator): generator for generator in found}.values()]


def _size(ref: Ref) -> int:
    return torch.Size(ref.shape).numel() * ref.dtype.itemsize


def _name_of(step: Step) -> str:
    if isinstance(step.op, Pseudo):
        return "a read by the host"
    return str(step.args[1] if step.op.namespace == "linalg_dispatch" else step.op.name().partition("::")[2])
