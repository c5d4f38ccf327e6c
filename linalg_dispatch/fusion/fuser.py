"""What a call through `fuse` does: launch a kernel, record the function first, or leave it to vmap."""

from __future__ import annotations

import dataclasses
import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_private, torch_recording
from ..cuda import deferral, devices, promotion
from ..errors import BackendUnavailable, warn_about
from ..frontend.acceleration import Acceleration
from ..recording import patience, session
from ..recording.backward import OUT_OF_SIGHT
from ..recording.refusal import Refusal, users_line
from ..recording.session import Call, Session
from ..recording.take import Take, settings
from ..recording.tape import Origin
from .costs import why_slower
from .fused import Fusion
from .mapping import Split, with_own_results
from .tracing import Tracer

MOST_KERNELS = 16  # recordings, each for one kind of problem
_MOST_SHORTCUTS, _MOST_TAKES = 8, 4
_AUDITS_APART = 16  # more than for `replay`: a recording costs as much as a thousand fused calls
_NEW_KIND = patience.RECORDING / 4  # other sizes are more often meant than other numbers


@dataclasses.dataclass(eq=False)
class Entry:
    key: Hashable
    fusion: Fusion | None  # None if such calls go to vmap
    reason: str = ""
    calls: int = 0
    next_audit: int = patience.FIRST_AUDIT

    def unless_due(self) -> Fusion | None:
        """The fusion, but not when an audit is due."""
        return self.fusion if self.calls < self.next_audit else None


class _Shortcut(NamedTuple):
    """For calls whose tensors are just like an earlier one's, in their batch too."""

    outline: Hashable
    state: Hashable
    matches: Callable[..., bool]
    entry: Entry
    batch: int
    flat: int  # the number of arguments, if they are distinct plain tensors and the fusion takes only those; else -1


def _as_before(entry: Entry, tensors: tuple[Tensor, ...]) -> list[Tensor] | None:
    """`Fusion.fits`, for a flat call whose tensors are of the right kinds."""
    if (fusion := entry.unless_due()) is None or any(map(vars, tensors)):
        return None
    surroundings = fusion.take.surroundings
    is_unchanged = surroundings.lasting.keys().isdisjoint(map(id, tensors)) and surroundings.holds()
    return [*tensors, *surroundings.tensors] if is_unchanged else None


class Fuser:
    def __init__(self, function: Callable[..., Any], in_dims: Any, out_dims: Any, name: str) -> None:
        self.name, self._in_dims = name, in_dims
        self._vmapped = torch.vmap(function, in_dims, out_dims)
        self._session = Session(with_own_results(function, out_dims), sees_gradients=False)
        self._patience, self._lock = patience.Patience(), threading.RLock()
        self.entries: list[Entry] = []
        self._shortcuts: list[_Shortcut] = []
        self.by_vmap_calls, self.reason, self._has_warned = 0, "", False

    def by_vmap(self, kind: str, args: Any, kwargs: Any) -> Any:
        self.by_vmap_calls += 1
        with Acceleration(kind, optional=True):
            return self._vmapped(*args, **kwargs)

    def call(self, kind: str, args: Any, kwargs: Any) -> Any:
        state = settings()
        try:
            with torch_recording.without_overrides():
                for _, its_state, matches, entry, batch, flat in () if kwargs else self._shortcuts:
                    if (
                        flat == len(args)
                        and its_state == state
                        and matches(*args)
                        and (outside := _as_before(entry, args))
                    ):
                        return self._launch(kind, args, kwargs, entry, batch, outside)
                call = Call.of(args, kwargs)
                for outline, its_state, matches, entry, batch, _ in self._shortcuts:
                    is_like = outline == call.outline and its_state == state and matches(*call.parts.tensors)
                    if is_like and (fusion := entry.unless_due()) and (outside := fusion.fits(call.parts.tensors)):
                        return self._launch(kind, args, kwargs, entry, batch, outside)
            found = self.find(kind, state, call)
            if not isinstance(found, str):
                with torch_recording.without_overrides():
                    return self._launch(kind, args, kwargs, *found)
        except (Refusal, BackendUnavailable) as refusal:
            found = str(refusal)
        return self._fall_back(kind, found, args, kwargs)

    def _launch(self, kind: str, args: Any, kwargs: Any, entry: Entry, batch: int, outside: list[Tensor]) -> Any:
        fusion = entry.fusion
        assert fusion is not None
        entry.calls += 1
        session.also_depends_on(self._session)
        return fusion.run(batch, outside, functools.partial(self._again, kind, args, kwargs, fusion))

    def _again(self, kind: str, args: Any, kwargs: Any, fusion: Fusion) -> list[Tensor]:
        if not fusion.take.surroundings.holds():
            raise RuntimeError(f"what the fused function `{self.name}` depends on has changed since its forward pass")
        return fusion.batch_first(self.by_vmap(kind, args, kwargs))

    def _fall_back(self, kind: str, reason: str, args: Any, kwargs: Any) -> Any:
        try:
            result = self.by_vmap(kind, args, kwargs)
        except RuntimeError as error:
            if reason and str(error).startswith("vmap"):
                raise RuntimeError(f"`{self.name}` cannot be mapped over a batch, because {reason}. {error}") from error
            raise
        if reason and not self._has_warned:
            self.reason, self._has_warned = reason, True
            warn_about(f"`{self.name}`, called at {users_line()}, runs as vmap and is not fused, because {reason}")
        return result

    def find(self, kind: str, state: Hashable, call: Call) -> tuple[Entry, int, list[Tensor]] | str:
        """What `_launch` takes. Or why the call is vmap's, which is "" if there is nothing to say."""
        with self._lock, session.aside():
            key, split = (call.outline, state), Split.of(call, self._in_dims)
            device = call.parts.tensors[split.mapped[0][0]].device
            if devices.gpu_of(device) is None or not split.batch:
                return ""
            for entry in [entry for entry in self.entries if entry.key == (key, split.signature)]:
                if entry.fusion is None:
                    return entry.reason
                with torch_recording.without_overrides():
                    outside = entry.fusion.fits(call.parts.tensors)
                if outside is not None:
                    break
            else:
                if promotion.is_capturing(device) or self._patience.rests():
                    return self.reason
                entry = self._new_entry(kind, key, split, call, device)
                if entry.fusion is None:
                    return entry.reason
                with torch_recording.without_overrides():
                    outside = entry.fusion.inputs_of(call.parts.tensors)
            if entry in self.entries and (
                slower := why_slower([stage.kernel.costs for stage in entry.fusion.stages[:2]], split.batch)
            ):
                return slower
            if (
                entry.calls >= entry.next_audit
                and not promotion.is_capturing(device)
                and not self._passes_audit(kind, entry, split, call)
            ):
                return ""
            if entry in self.entries:
                self._remember(state, entry, split.batch, call)
            return entry, split.batch, outside

    def _remember(self, state: Hashable, entry: Entry, batch: int, call: Call) -> None:
        assert entry.fusion is not None
        tensors = call.parts.tensors
        with torch_recording.without_overrides():
            is_flat = not call.kwargs and [*map(id, call.args)] == [*map(id, tensors)] and not any(map(vars, tensors))
            if matches := torch_private.guard_for(tensors):
                flat = len(tensors) * (is_flat and entry.fusion.takes_only_arguments)
                shortcut = _Shortcut(call.outline, state, matches, entry, batch, flat or -1)
                self._shortcuts = [shortcut, *self._shortcuts[: _MOST_SHORTCUTS - 1]]

    def _new_entry(self, kind: str, key: Hashable, split: Split, call: Call, device: torch.device) -> Entry:
        entry, gpu = Entry((key, split.signature), None), devices.gpu_of(device)
        assert gpu is not None
        is_new_kind = all(other.key[1] != split.signature for other in self.entries)  # type: ignore[index]
        self._patience.add(patience.REPLAY * sum(other.calls for other in self.entries[:1]))
        try:
            with torch_recording.without_overrides():
                example, origins = split.example(call, self._in_dims)
            take, impurity = self._settled_take(kind, example, origins)
            with torch_recording.without_overrides(), torch.no_grad(), torch.autocast(device.type, enabled=False):
                entry.fusion = Fusion(take, example.parts.tensors, origins, device, gpu)
        except Refusal as refusal:
            entry.reason, impurity = str(refusal), ""
        if impurity:  # the function has run for this call, so this call takes its kernel
            self._stop(impurity)
            return entry
        self.entries = [entry, *self.entries[: MOST_KERNELS - 1]]
        self._shortcuts = [each for each in self._shortcuts if each.entry in self.entries]
        if self._patience.add(_NEW_KIND if is_new_kind else patience.RECORDING + patience.DISAGREEMENT):
            name = self._session.last_change
            what = f"`{name}`" if name else "a size or a number among its arguments"
            self.reason = f"{what} keeps changing, and each value needs a kernel of its own: make a number a tensor"
        return entry

    def _stop(self, reason: str) -> None:
        self.reason, self.entries, self._shortcuts = reason, [], []
        self._patience.give_up()

    def _settled_take(self, kind: str, example: Call, origins: list[Any]) -> tuple[Take, str]:
        """One that another has confirmed. Or else the first, and why it cannot be trusted beyond this call."""
        try:
            first = earlier = self._record(kind, example, origins, undoes=False)
        except Refusal as refusal:
            # Only a run shows where the function looks, so all outside tensors are out of the first one's sight.
            if str(refusal) != OUT_OF_SIGHT or (earlier := self._record(kind, example, origins, undoes=True)).change:
                raise
            first = earlier
        reason = first.change
        for _ in range(0 if reason else _MOST_TAKES - 1):
            take = self._record(kind, example, origins, undoes=True)
            if not (reason := take.change or take.differs_from(earlier) or take.doubt):
                return take, ""
            if take.change:
                break
            earlier = take
        return first, reason

    def _record(self, kind: str, example: Call, origins: list[Any], undoes: bool) -> Take:
        mapped = frozenset(at for at, (_, dim) in enumerate(origins) if dim is not None)
        try:
            with (
                Acceleration(kind),
                deferral.collecting(lambda marks: None),  # a derivative's checks are left out, as they are under vmap
                torch_recording.without_saved_tensor_hooks(),  # checkpointing counts what is saved
                torch.autograd.set_detect_anomaly(False),  # placeholders give NaN
            ):
                take = self._session.trace(example, functools.partial(Tracer, mapped=mapped), undoes)
        except Refusal as refusal:
            raise Refusal(str(refusal)) from None
        except Exception as error:  # vmap will raise it too, unless it came of running on placeholders
            raise Refusal(f"it raises {type(error).__name__} on one problem: {error}") from None
        if take.stores or take.new_leaves:
            raise Refusal("it stores a tensor, or returns a new leaf")
        if self._session.reads_gradients and any(slot.origin is Origin.STRANGER for slot in take.slots):
            raise Refusal("it may read a `.grad`: pass that as an argument")
        return take

    def _passes_audit(self, kind: str, entry: Entry, split: Split, call: Call) -> bool:
        assert entry.fusion is not None
        entry.next_audit *= _AUDITS_APART
        try:
            with torch_recording.without_overrides():
                example, origins = split.example(call, self._in_dims)
            difference = self._record(kind, example, origins, undoes=True).differs_from(entry.fusion.take)
        except Refusal as refusal:
            difference = str(refusal)
        if difference:
            self._stop(f"it depends on something that cannot be watched: {difference}")
            self._has_warned = True
            stale = entry.calls - entry.calls // _AUDITS_APART * (entry.calls > patience.FIRST_AUDIT)
            doubt = f"up to {stale} of its last results may be stale"
            warn_about(f"`{self.name}` is no longer fused, and {doubt}, because {self.reason}", UserWarning)
        return not difference
