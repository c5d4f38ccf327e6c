"""What a call through `replay` does: replay a recording, make one, or only run the step."""

from __future__ import annotations

import collections
import dataclasses
import functools
import threading
import types
from collections.abc import Callable, Hashable
from typing import Any, Generic, ParamSpec, TypeVar

import torch

from ..core import torch_recording
from ..errors import DispatchWarning, warn_about
from ..frontend.acceleration import Acceleration
from ..recording import patience, session
from ..recording.refusal import Refusal, users_line
from ..recording.session import Call, Session
from ..recording.take import Take, settings
from .program import Miss
from .recording import Recording

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

MOST_RECORDINGS = 8
MOST_MEMORY = 0.25  # of the GPU's, for all of a step's recordings
_MOST_SIGNATURES, _SIGNATURES_AT_ONCE, _NOVELTIES_IN_A_ROW = 1024, 3, 16


@dataclasses.dataclass(eq=False)
class _Entry:
    key: Hashable
    recording: Recording
    replays: int = 0
    next_audit: int = patience.FIRST_AUDIT
    standing: int = 0  # it rises with each replay and falls with each launch in vain


class Replay(Generic[_Arguments, _Result]):
    """A step that `replay` has wrapped. Call it as you would the step."""

    def __init__(self, step: Callable[_Arguments, _Result]) -> None:
        functools.update_wrapper(self, step, updated=())
        self._step, self._session, self._patience = step, Session(step), patience.Patience()
        self._lock = threading.RLock()
        self._entries: list[_Entry] = []  # the one that served last comes first
        self._witnesses: list[tuple[Hashable, Take]] = []
        self._signatures: set[int] = set()
        self._novelties = self._replays = 0
        self._real_runs: collections.Counter[str] = collections.Counter()  # by reason
        self._reason, self._has_warned = "", False

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        return Replay, (self._step,)

    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if torch.compiler.is_compiling() or not (kind := session.device_type()) or _is_capturing():
            return self._step(*args, **kwargs)
        if reason := session.why_not_now():
            return self._run(kind, reason, args, kwargs)
        if not self._entries and self._patience.rests():
            return self._run(kind, self._reason, args, kwargs)
        with self._lock:
            return self._serve(kind, args, kwargs)

    def _run(self, kind: str, reason: str, args: Any, kwargs: Any) -> _Result:
        self._count(reason)
        with Acceleration(kind):
            return self._step(*args, **kwargs)

    def _count(self, reason: str) -> None:
        self._real_runs[reason if reason in self._real_runs or len(self._real_runs) < 32 else "other reasons"] += 1

    def _serve(self, kind: str, args: Any, kwargs: Any) -> Any:
        state, tried = settings(), []
        try:
            with torch_recording.without_overrides():
                call = Call.of(args, kwargs)
                key, audited, reason = (call.outline, state), None, ""
                for entry in [*self._entries]:
                    if entry.key == key and (found := entry.recording.fits(call.parts.tensors)):
                        if entry.replays >= entry.next_audit:
                            audited = entry
                            break
                        if not isinstance(result := entry.recording.replay(call, *found, self._step), Miss):
                            return self._served_by(entry, result)
                        tried.append(entry)
                        reason = reason or result.reason
                is_novel = not (audited or tried) and self._is_novel(key, call)
        except Refusal as refusal:
            self._spend(patience.RECORDING + patience.REFUSAL, str(refusal))
            return self._run(kind, str(refusal), args, kwargs)
        self._weed_out(tried, reason)
        if is_novel:
            return self._run(kind, "its arguments were of a new kind", args, kwargs)
        if not audited and self._entries and self._patience.rests():
            return self._run(kind, reason or self._reason, args, kwargs)
        self._count("it was checked against its recording" if audited else reason or "it was being recorded")
        with Acceleration(kind):
            result, take = self._session.record(call)
        if audited:
            self._audit(audited, take)
        else:
            self._consider(key, take, reason)
        return result

    def _served_by(self, entry: _Entry, result: Any) -> Any:
        entry.replays, entry.standing, self._replays = entry.replays + 1, min(entry.standing + 1, 8), self._replays + 1
        self._novelties = 0
        self._patience.add(patience.REPLAY)
        if entry.recording.backward.has_failed:
            self._session.is_differentiated_twice = True
            self._entries.remove(entry)
        elif entry is not self._entries[0]:
            self._entries.remove(entry)
            self._entries.insert(0, entry)
        return result

    def _is_novel(self, key: Hashable, call: Call) -> bool:
        """Whether arguments like these have not come before, in a step that has had several kinds."""
        signature = hash((key, *[tensor.shape for tensor in call.parts.tensors if not tensor.is_nested]))
        if signature in self._signatures:
            self._novelties = 0
            return False
        if len(self._signatures) >= _MOST_SIGNATURES:
            self._signatures.clear()
        self._signatures.add(signature)
        self._novelties += 1
        if self._novelties == _NOVELTIES_IN_A_ROW:
            reason = "its arguments differ at each call: pass numbers as tensors, and pad sizes to a few"
            self._spend(2 * (patience.RECORDING + patience.REFUSAL), reason)
            self._novelties = 0
        return len(self._signatures) > _SIGNATURES_AT_ONCE

    def _weed_out(self, tried: list[_Entry], reason: str) -> None:
        for entry in tried:
            entry.standing -= 2
            if entry.standing < -8:
                self._entries.remove(entry)
                self._spend(patience.REFUSAL, f"{reason} at most calls: decide on the GPU, as with `torch.where`")
        self._entries = [entry for entry in self._entries if entry.recording.is_intact()]

    def _consider(self, key: Hashable, take: Take | Refusal, miss: str) -> None:
        """Two takes that did the same make a recording."""
        if isinstance(take, Take) and take.backward and self._session.is_differentiated_twice:
            take = Refusal("its results are differentiated twice, or under vmap: take those gradients inside it")
        if isinstance(take, Refusal):
            self._spend(patience.RECORDING + patience.REFUSAL, str(take))
            return
        rivals = [
            (take.differs_from(other), other)
            for its_key, other in self._witnesses
            if its_key == key and other.shapes == take.shapes
        ]
        witness = next((other for difference, other in rivals if not difference), None)
        self._witnesses = [(key, take), *[pair for pair in self._witnesses if pair[1] is not witness]][:MOST_RECORDINGS]
        change = self._session.last_change
        changed = change and f"`{change}` keeps changing: if it is a number, make it a tensor and update that in place"
        if witness is None:
            self._spend(
                patience.RECORDING + patience.DISAGREEMENT * bool(rivals), changed or (rivals[0][0] if rivals else miss)
            )
        elif take.doubt:
            self._spend(patience.RECORDING + patience.DISAGREEMENT / 2, take.doubt)
        else:
            try:
                self._keep(key, Recording(take, witness, self._lock))
            except Refusal as refusal:
                self._spend(patience.RECORDING + patience.REFUSAL, str(refusal))
            else:
                self._spend(
                    patience.RECORDING + patience.DISAGREEMENT * bool(changed or take.moves),
                    changed or take.moves or miss,
                )

    def _keep(self, key: Hashable, recording: Recording) -> None:
        device = recording.device
        room = MOST_MEMORY * torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else 2**40
        if recording.bytes > room:
            raise Refusal(
                f"its graph needs {recording.bytes / 2**30:.1f} GiB, over {MOST_MEMORY:.0%} of the GPU's memory"
            )
        self._entries.insert(0, _Entry(key, recording))
        while len(self._entries) > MOST_RECORDINGS or sum(entry.recording.bytes for entry in self._entries) > room:
            self._entries.pop()

    def _audit(self, entry: _Entry, take: Take | Refusal) -> None:
        """Nothing that is watched has changed. So the step must do the same, up to a value that a guard would catch."""
        entry.next_audit *= 4
        if difference := take.contradicts(entry.recording.take) if isinstance(take, Take) else str(take):
            self._entries.clear()
            self._patience.give_up()
            self._reason = f"it depends on something that cannot be watched: {difference}"
            late = patience.since_the_last_audit(entry.replays)
            self._warn(f"is no longer replayed, and up to {late} of its last results may be stale", UserWarning)

    def _spend(self, points: float, reason: str) -> None:
        self._reason = reason or self._reason or "its calls are of too many kinds"
        if self._patience.add(points):
            self._witnesses.clear()
            self._entries = [entry for entry in self._entries if entry.replays]
            if not self._has_warned and (self._replays < self._real_runs.total() or not self._entries):
                self._warn("runs under accelerate() and is not replayed", DispatchWarning)

    def _warn(self, what: str, category: type[Warning]) -> None:
        self._has_warned = True
        warn_about(f"`{self._name}`, called at {users_line()}, {what}, because {self._reason}", category)

    @property
    def _name(self) -> str:
        return str(getattr(self._step, "__name__", type(self._step).__name__))

    def explain(self) -> str:
        """In words: whether the step is replayed, what each recording holds, and how often the step ran for real."""
        entries, real_runs = [*self._entries], self._real_runs.copy()
        if not session.device_type():
            return f"`{self._name}` is not replayed: there is no NVIDIA GPU, so it is only called."
        if entries:
            lines = [f"`{self._name}` is replayed."]
        else:
            lines = [
                f"`{self._name}` is not replayed" + (f", because {self._reason}." if self._has_warned else " yet.")
            ]
        lines.append(
            f"{self._replays + real_runs.total()} calls: {self._replays} replayed, {real_runs.total()} run for real"
        )
        lines += [f"  {count:6} because {reason}" for reason, count in real_runs.most_common()]
        for number, entry in enumerate(entries, 1):
            recording, program = entry.recording, entry.recording.program
            backward = f" and {recording.backward.launches} in its backward pass" * bool(recording.backward.launches)
            lines.append(
                f"recording {number}: {entry.replays} replays of {program.launches} launches{backward}, "
                f"{program.guards} guards, {len(recording.take.surroundings)} Python values watched, "
                f"{recording.bytes / 2**20:.1f} MiB of memory"
            )
        return "\n".join(lines)


def _is_capturing() -> bool:
    return torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()


def replay(step: Callable[_Arguments, _Result]) -> Replay[_Arguments, _Result]:
    """Run a function or a module as one CUDA graph, with the libraries that it calls unedited. Also a decorator.

    The first calls run `step` under `accelerate()` and record it. Later calls launch the graph, wait at most once, and
    give what `step` would, to rounding, in tensors of the caller's own. A step may hold its backward pass, an
    optimiser's update, writes in place and random numbers, and its results can be differentiated outside it.

    Python's side effects, such as printing, happen only when the step really runs. That is whenever a value that the
    host read is not as it was, or anything else has changed that the step can see. A step that cannot be replayed runs
    under `accelerate()`, with one `DispatchWarning` that says why. Without a GPU it is only called.
    `print(fast.explain())` shows what happens.

    >>> import torch, linalg_dispatch as ld
    >>> device = "cuda" if torch.cuda.is_available() else "cpu"
    >>> @ld.replay
    ... def whiten(A, x):
    ...     return torch.linalg.solve_triangular(torch.linalg.cholesky(A), x, upper=False)
    >>> A = 4 * torch.eye(2, device=device)
    >>> [whiten(A, torch.full((2, 1), float(k), device=device))[0].item() for k in range(5)]
    [0.0, 0.5, 1.0, 1.5, 2.0]
    """
    if not callable(step):
        raise TypeError(f"replay takes a function or a module, not {type(step).__name__}")
    return Replay(step)
