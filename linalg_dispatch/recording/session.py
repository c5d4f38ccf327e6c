"""Record a function, again and again, and learn from each run what the next must watch.

The first run shows which code the function runs, and so which state to watch. The second shows which of that state the
function replaces, such as the estimate that a filter keeps. Such a place is *moving*: its tensors count as further
arguments and results. A run that teaches nothing new gives a take without doubt.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import sys
import weakref
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..cuda import devices
from . import backward
from .memory import Memory, has_memory
from .observer import Knowledge, Observer
from .operators import draws
from .recorder import Recorder
from .refusal import Refusal
from .surroundings import Change, Surroundings, spelled
from .take import Inputs, Take
from .tape import Pseudo, bytes_of
from .trees import Outline, Parts, atom_key, is_atom, outline_or_refuse
from .walking import walk

_CPU = torch.device("cpu")
_MOST_MOVING = 4096
_STILL_LEARNING = "it runs new code at each call"


class Call(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outline: Outline
    parts: Parts

    @classmethod
    def of(cls, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
        parts = Parts()
        return cls(args, kwargs, outline_or_refuse(parts, (args, kwargs) if kwargs else (args,)), parts)


class Session:
    def __init__(self, function: Callable[..., Any], sees_gradients: bool = True) -> None:
        """Unless it `sees_gradients`, the leaves' `.grad` are neither inputs nor stored."""
        self.function, self._sees_gradients = function, sees_gradients
        self.last_change = ""  # the name of what was found changed when the last recording began
        self.is_differentiated_twice = False  # a result was, or under vmap, which no recorded backward pass can serve
        self._knowledge = Knowledge()
        self._moving: dict[tuple[int, Any], Any] = {}  # each identity, with the holder that keeps it unique
        self._replacements: collections.Counter[tuple[int, Any]] = collections.Counter()
        self._strangers: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()
        self._latest: Surroundings | None = None

    def record(self, call: Call) -> tuple[Any, Take | Refusal]:
        """Run the function once, whatever happens, and pass on what it raises."""
        try:
            with torch_recording.without_overrides():
                run = _Run(self, call, self._look_around(call), Recorder)
        except Refusal as refusal:
            return self.function(*call.args, **call.kwargs), refusal
        result = run.run()
        try:
            with torch_recording.without_overrides():
                return result, run.finish(result)
        except Refusal as refusal:
            return result, Refusal(str(refusal))  # its traceback would keep the run's tensors

    def trace(self, call: Call, recorder: Callable[[Memory], Recorder], undoes: bool) -> Take:
        """For a function that is run only to be recorded. Raises Refusal, or what the function does.

        If it `undoes`, what the function changes in its surroundings is put back.
        """
        with torch_recording.without_overrides():
            run = _Run(self, call, self._look_around(call), recorder)
            undo = run.surroundings.undoing() if undoes else lambda: None
        try:
            result = run.run()
            with torch_recording.without_overrides():
                take = run.finish(result)
                take.kept = [*run.recorder.memory.strangers] if not undoes else []
                return take
        finally:
            undo()

    @property
    def reads_gradients(self) -> bool:
        """Whether its code may."""
        return "grad" in self._knowledge.attributes or "backward" in self._knowledge.attributes

    def _look_around(self, call: Call) -> Surroundings:
        """What the caller has replaced twice will be replaced again, like a variable that holds the next batch."""
        self.last_change = ""
        for path, place in self._latest.changes() if self._latest is not None else ():
            self.last_change = self.last_change or spelled(path)
            if place is not None and _holds_tensors(place.get(place.holder, place.key)):
                self._replacements[place.identity] += 1
                if self._replacements[place.identity] > 1:
                    self._let_move(Change(path, place))
        return self._walk(call)

    def _walk(self, call: Call) -> Surroundings:
        self._latest = None  # the walk may refuse
        roots = [self.function, *call.parts.objects, *self._strangers.values()]
        self._latest = walk(roots, self._knowledge, self._moving)
        return self._latest

    def _let_move(self, change: Change) -> None:
        if change.place is not None and len(self._moving) < _MOST_MOVING:
            self._moving[change.place.identity] = change.place.holder


_running: ContextVar[_Run | None] = ContextVar("linalg_dispatch_running", default=None)


@contextlib.contextmanager
def aside() -> Iterator[None]:
    """A recording that is under way sees nothing of what runs in here."""
    if (run := _running.get()) is None or not torch_private.is_recording():
        yield
        return
    with run.recorder.busy(), torch_recording.beneath_dispatch_mode():
        yield


def also_depends_on(inner: Session) -> None:
    """A recording that is under way has used one of that session's, in place of running its function."""
    if (run := _running.get()) is not None:
        run.knowledge.absorb(inner._knowledge)


def device_type() -> str:
    """That of the GPU, or "". The tests' emulator presents the CPU as one."""
    return "cuda" if _has_a_gpu() else "cpu" if devices.gpu_of(_CPU) else ""


@functools.cache
def _has_a_gpu() -> bool:
    return torch.version.cuda is not None and not devices.unsupported_system() and torch.cuda.is_available()


def why_not_now(within_replay: bool = False) -> str:
    """Why a call can neither be recorded nor use a recording, or "". `within_replay` allows `replay`'s recorder."""
    if not torch_recording.can_record:
        return "this release of torch lacks what recording needs"
    _, is_dual, is_transformed, is_watched = torch_private.ambient_state()
    if is_dual or is_transformed or is_watched:
        return "a transform, a tracer or a dispatch mode was on"
    if torch_private.count_dispatch_modes():
        run = _running.get()
        return "" if within_replay and run and type(run.recorder) is Recorder else "another function was being recorded"
    if not within_replay and (torch_recording.has_saved_tensor_hooks() or torch.is_anomaly_enabled()):
        return "checkpointing or anomaly detection was on"
    return ""


def _holds_tensors(value: Any) -> bool:
    parts = Parts(lasting=())
    outline_or_refuse(parts, value)
    return bool(parts.tensors)


class _Run:
    def __init__(
        self, session: Session, call: Call, surroundings: Surroundings, recorder: Callable[[Memory], Recorder]
    ) -> None:
        if (profiler := sys.getprofile()) is not None and not callable(profiler):
            raise Refusal("a profiler is running")
        self.session, self.call, self.surroundings = session, call, surroundings
        self.knowledge = knowledge = session._knowledge
        self.known_before = knowledge.size
        inputs = Inputs(surroundings, session._sees_gradients and session.reads_gradients)
        self.inputs, outline, self.values, self.leaves = inputs.gather(call.parts.tensors)
        self.take = Take.starting(inputs, len(call.parts.tensors), self.inputs, outline)
        self.outside = [*self.inputs, *surroundings.tensors]
        self.before = [(torch_recording.version_of(t), t.data_ptr(), t.grad_fn) for t in self.outside]
        self.contents = self._contents()
        self.recorder = recorder(Memory(self.inputs, surroundings.tensors))
        self.recorder.selections.is_on &= not surroundings.scripts  # a script reads sizes unseen
        self.observer = Observer(knowledge, self.recorder)
        self.first_node, self.numpy_state = torch_recording.next_sequence_number(), _numpy_state()

    def run(self) -> Any:
        def leaves_the_call(_: Any) -> None:
            self.recorder.refuse("its backward pass goes on into what computed its arguments: detach those")

        with contextlib.ExitStack() as stack:
            for node in {node for _, _, node in self.before if node is not None}:
                stack.callback(node.register_prehook(leaves_the_call).remove)
            with self._in_the_open(), torch_recording.dispatch_mode(self.recorder):
                result = self.session.function(*self.call.args, **self.call.kwargs)
                self.recorder.settle()
                return result

    @contextlib.contextmanager
    def _in_the_open(self) -> Iterator[None]:
        """Everything runs on this thread, op by op, and casts no weight once for several calls."""
        was_cached = torch.is_autocast_cache_enabled()
        torch.set_autocast_cache_enabled(False)
        token = _running.set(self)
        try:
            with (
                torch.autograd.set_multithreading_enabled(False),
                torch_recording.without_compilers(self.surroundings.scripts),
                self.observer.watching(),
            ):
                yield
        finally:
            _running.reset(token)
            torch.set_autocast_cache_enabled(was_cached)

    def finish(self, result: Any) -> Take:
        take, session, memory = self.take, self.session, self.recorder.memory
        self._check_the_run()
        self._note_what_it_gives(result)
        self._check_the_run()  # again, for the backward pass
        take.steps, take.slots = self.recorder.steps, memory.slots
        versions = [torch_recording.version_of(tensor) for tensor in self.outside]
        take.overwritten = [at for at, version in enumerate(versions) if version != self.before[at][0]]
        for change in self.surroundings.changes():
            session._let_move(change)
            take.doubt = take.change = take.change or f"it changes `{spelled(change.path)}` at each call, and reads it"
        if self.recorder.has_seen_a_failure:
            take.has_seen_a_failure = True
            take.doubt = "an op in it raises, and it goes on: use the `_ex` form, and test `info`"
        has_learnt = take.doubt or self.knowledge.size != self.known_before
        if has_learnt and not self.surroundings.covers(session._walk(self.call)):
            take.doubt = take.doubt or _STILL_LEARNING
        if (session._sees_gradients and session.reads_gradients) != take.inputs.with_gradients:
            take.doubt = take.doubt or _STILL_LEARNING
        if not take.doubt and (
            leaves := [t for t in memory.strangers if t.requires_grad and t.is_leaf and not self._is_an_alias(t)]
        ):
            session._strangers.update({id(leaf): leaf for leaf in leaves})
            take.doubt = "it uses a tensor that needs a gradient, and keeps it out of sight"
        return take

    def _is_an_alias(self, tensor: Tensor) -> bool:
        return any(tensor.untyped_storage() is other.untyped_storage() for other in self.outside)

    def _contents(self) -> tuple[Outline, list[int]]:
        """Of the arguments and of what the moving places held at first."""
        arguments, moving = Parts(), Parts(lasting=self.surroundings.lasting)
        outline = outline_or_refuse(arguments, (self.call.args, self.call.kwargs)), moving.outline(tuple(self.values))
        return outline, [*map(id, arguments.tensors + moving.tensors)]

    def _check_the_run(self) -> None:
        recorder = self.recorder
        if recorder.refusal is not None:
            raise recorder.refusal
        if self._contents() != self.contents:
            raise Refusal("it changes a container that it is given: return the new value instead")
        is_unmoved = [(t.data_ptr(), t.grad_fn) for t in self.outside] == [each[1:] for each in self.before]
        if not (is_unmoved and self.take.are_alike(*self.inputs)):
            raise Refusal(
                "it gives an outside tensor other memory, sizes or history: write with `copy_` under `no_grad`"
            )
        has_drawn = self.numpy_state not in (None, _numpy_state())  # if this run imported it, the next will tell
        if has_drawn or any(read() != state for read, state, _ in self.surroundings.generators):
            raise Refusal("it draws from NumPy's generator: draw with torch instead")
        if self.observer.has_set_a_generator and any(draws(*step[:3]) for step in recorder.steps):
            raise Refusal("it sets a generator's state, as checkpointing does, and draws from it")
        for tensor in self.observer.shared_with_numpy:
            ref = recorder.memory.ref(tensor)
            if any(
                step.op is Pseudo.READ and step.args[0] == ref and step.data != bytes_of(tensor)
                for step in recorder.steps
            ):
                raise Refusal("it changes a tensor that it shares with NumPy")

    def _note_what_it_gives(self, result: Any) -> None:
        take, memory, lasting = self.take, self.recorder.memory, self.surroundings.lasting
        now = [place.get(place.holder, place.key) for place in self.surroundings.moving]
        now += [leaf.grad for leaf in self.leaves]
        take.stores = [at for at, value in enumerate(now) if value is not self.values[at]]
        for at, place in enumerate(self.surroundings.moving):
            if is_atom(now[at]) and is_atom(self.values[at]) and atom_key(now[at]) != atom_key(self.values[at]):
                take.moves = f"it changes `{spelled(place.path)}` at each call, and reads it: make that a tensor"
        parts, alone = Parts(self.inputs, lasting), Parts(self.call.parts.tensors, lasting)
        take.effects = outline_or_refuse(parts, (result, tuple([now[at] for at in take.stores])))
        given = parts.tensors[len(self.inputs) :]
        if not all(has_memory(tensor) and not torch_recording.is_all_zeros(tensor) for tensor in given):
            raise Refusal("it returns or stores a sparse, nested or quantised tensor")
        take.result = alone.outline(result), [*map(memory.ref, alone.tensors[len(self.call.parts.tensors) :])]
        take.tensors = [tensor if id(tensor) in lasting else memory.ref(tensor) for tensor in given]
        needing = [at for at, tensor in enumerate(given) if tensor.requires_grad and id(tensor) not in lasting]
        take.new_leaves = [at for at in needing if given[at].is_leaf]
        take.differentiable = [at for at in needing if not given[at].is_leaf]
        self._record_backward([given[at] for at in take.differentiable], [given[at] for at in take.new_leaves])

    def _record_backward(self, results: list[Tensor], new_leaves: list[Tensor]) -> None:
        graph = backward.Graph(results, self.outside, self.first_node)
        if any(leaf.grad is not None or any(leaf is other for other in graph.other_leaves) for leaf in new_leaves):
            raise Refusal("it returns or stores a new leaf together with its gradient or its graph: detach that")
        if not results:
            return
        places = {id(tensor): at for at, tensor in reversed([*enumerate(self.outside)])}
        self.take.sources = [places[id(source)] for source in graph.sources]
        with self._in_the_open():
            self.take.backward = backward.record(self.recorder, results, self.outside, graph.sources, self.first_node)
        session = weakref.ref(self.session)

        def look_at(gradients: Any) -> None:
            if (alive := session()) and (torch.is_grad_enabled() or not all(map(is_plain_gradient, gradients))):
                alive.is_differentiated_twice = True

        for node in {result.grad_fn for result in results if result.grad_fn is not None}:
            node.register_prehook(look_at)


def is_plain_gradient(gradient: Tensor | None) -> bool:
    return gradient is None or torch_private.is_dense(gradient)


def _numpy_state() -> Any:
    if (module := sys.modules.get("numpy.random")) is None:
        return None
    _, words, *rest = module.get_state()
    return words.tobytes(), rest
