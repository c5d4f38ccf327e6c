"""Find a function's surroundings: from the function itself, its arguments, and the globals of all the code that it ran.

Containers are taken whole. Of an object, a class or a module, only the attributes count that some of that code names.
So a trainer's `epoch`, which only the loop around the step reads, may change freely.
"""

from __future__ import annotations

import collections
import contextvars
import functools
import io
import logging
import operator
import os
import random
import sys
import threading
import types
import weakref
from collections.abc import Container, Iterable
from functools import partial
from typing import Any

from torch import Tensor

from ..core import torch_recording
from .memory import has_memory
from .names import Mentions, names_in
from .observer import Knowledge
from .refusal import Owner, Refusal, owner_of
from .surroundings import Path, Place, Probe, Surroundings, spelled
from .trees import Parts, is_atom, outline_or_refuse, own_dict, slots_of

MOST_PLACES = 50_000
MOST_ARRAY_BYTES = 2**20

_CODE: tuple[type, ...] = (
    types.FunctionType,
    types.BuiltinFunctionType,
    types.ModuleType,
    type,
    property,
    classmethod,
    staticmethod,
)
_CODE += (
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
)
_NOT_WALKED = (Owner.OURS, Owner.PYTHON, Owner.TORCH)  # their globals and classes hold only caches and registries
_IGNORED = (io.IOBase, logging.Logger, logging.Handler, random.Random, types.FrameType, types.CodeType)
_WHAT_THEY_HOLD = {
    types.MethodType: ("__func__", "__self__"),
    types.BuiltinFunctionType: ("__self__",),
    classmethod: ("__func__",),
    staticmethod: ("__func__",),
    property: ("fget",),
    partial: ("func", "args", "keywords"),
    functools.cached_property: ("func",),
}


def walk(roots: Iterable[Any], knowledge: Knowledge, moving: Container[tuple[int, Any]]) -> Surroundings:
    """`moving` has the identities of the places whose values are to be read at each call, and not watched."""
    walker = _Walker(knowledge, moving)
    walker.queue += [(root, (None, getattr(root, "__name__", type(root).__name__))) for root in roots]
    walker.drain()
    for code, namespace, owner in [*knowledge.code.values()]:
        if owner not in _NOT_WALKED:
            walker.globals_of(code, namespace, owner)
    walker.drain()
    return walker.finish()


class _Walker:
    def __init__(self, knowledge: Knowledge, moving: Container[tuple[int, Any]]) -> None:
        self.knowledge, self.moving, self.found = knowledge, moving, Surroundings()
        self.queue: collections.deque[tuple[Any, Path]] = collections.deque()
        self._met: set[tuple[int, int]] = set()  # each module, with the names that it was searched for
        self._array_bytes = 0
        users = [code for code, _, owner in knowledge.code.values() if owner is Owner.USER]
        self._advances = any("next" in names_in(code).of_globals for code in users)

    def drain(self) -> None:
        while self.queue:
            value, path = self.queue.popleft()
            if not is_atom(value) and id(value) not in self.found.lasting:
                self.found.lasting[id(value)] = value
                self._visit(value, path)

    def finish(self) -> Surroundings:
        """A moving place may hold something that lasts, such as a module, which may have moving places in turn."""
        found, done = self.found, 0
        while done < len(found.moving):
            place, parts = found.moving[done], Parts(lasting=found.lasting)
            outline_or_refuse(parts, place.get(place.holder, place.key))
            self.queue += [(each, place.path) for each in parts.objects]
            self.drain()
            done += 1
        found.seal()
        return found

    def globals_of(self, code: types.CodeType, namespace: dict[str, Any], owner: Owner) -> None:
        names = names_in(code)
        path = (None, "" if owner is Owner.USER else f"{namespace.get('__name__')}.")
        self._named(namespace, names.of_globals, path, owner, names.of_attributes)
        for name in names.imports:
            self._module(sys.modules.get(name), names.of_attributes)
            self._module(sys.modules.get(name.partition(".")[0]), names.of_attributes)
        if owner is not Owner.TORCH_MODELS and not {"environ", "getenv"}.isdisjoint(
            (*names.of_globals, *names.of_attributes)
        ):
            self.queue += [(each, (None, "os.environ")) for each in vars(os.environ).values() if type(each) is dict]

    # Places.

    def _place(self, place: Place, value: Any, is_read: bool = True) -> None:
        identity = place.identity
        if identity in self.found.identities or (not is_read and _is_tally(value)):
            return
        self.found.identities.add(identity)
        if len(self.found.identities) > MOST_PLACES:
            raise Refusal(f"it can reach over {MOST_PLACES} Python values, such as `{spelled(place.path)}`")
        if identity in self.moving:
            self.found.moving.append(place)
        else:
            self.found.watch(place, value)
            self.queue.append((value, place.path))

    def _entry(self, mapping: dict[Any, Any], key: Any, path: Path, is_read: bool = True) -> None:
        place = Place(dict.get, mapping, key, partial(operator.setitem, mapping, key), path)
        self._place(place, dict.get(mapping, key), is_read)

    def _attribute(self, holder: Any, name: str, path: Path, is_read: bool = True) -> None:
        try:
            value = getattr(holder, name)
        except (AttributeError, ValueError):  # an empty slot or cell
            return
        self._place(Place(getattr, holder, name, partial(setattr, holder, name), path), value, is_read)

    def _named(self, namespace: dict[str, Any], names: Mentions, path: Path, owner: Owner, further: Mentions) -> None:
        """Globals. Nobody replaces the functions of an installed package, so those are followed and not watched."""
        for name, is_read in names.items():
            if name not in namespace:
                continue
            value = namespace[name]
            if owner is Owner.USER or not isinstance(value, _CODE):
                self._entry(namespace, name, (path, name), is_read)
            else:
                self.queue.append((value, (path, name)))
            self._module(value, further)

    def _module(self, module: Any, names: Mentions) -> None:
        """Of a package, only what the same code names: all that any code names would be most of it."""
        if isinstance(module, types.ModuleType) and (key := (id(module), id(names))) not in self._met:
            self._met.add(key)
            if (owner := _owner_of_module(module)) is Owner.LIBRARY:
                self._named(vars(module), names, (None, f"{module.__name__}."), owner, names)

    def _mentioned(self, names: Iterable[Any], is_opened: bool) -> Mentions:
        if is_opened:
            return {name: True for name in names if type(name) is str and not name.startswith("__")}
        mentions = self.knowledge.attributes
        return {name: mentions[name] for name in names if name in mentions}

    def _watch_names(self, namespace: Any, path: Path, is_opened: bool) -> Mentions:
        """One that appears later may hide another, or answer a `hasattr`."""
        self.found.watch_size(namespace, path, lambda names: self._mentioned([*names], is_opened).keys())
        return self._mentioned([*namespace], is_opened)

    # Values.

    def _visit(self, value: Any, path: Path) -> None:
        kind = type(value)
        if issubclass(kind, _IGNORED) or self._visit_foreign(value, path):
            return
        if issubclass(kind, type):
            self._class(value)
        elif issubclass(kind, types.ModuleType):
            if _owner_of_module(value) is Owner.USER:
                names = self._watch_names(vars(value), path, kind in self.knowledge.opened)
                self._named(vars(value), names, (None, f"{value.__name__}."), Owner.USER, {})
        elif kind in _WHAT_THEY_HOLD:
            self.queue += [(getattr(value, name), path) for name in _WHAT_THEY_HOLD[kind]]
        elif _owner_of_class(kind) is Owner.OURS:
            self.queue.append(((own_dict(value) or {}).get("__wrapped__"), path))
        else:
            self._contents(value, path)
            self._object(value, path)

    def _contents(self, value: Any, path: Path) -> None:
        kind, found = type(value), self.found
        if issubclass(kind, Tensor):
            self._tensor(value, path)
        elif issubclass(kind, dict):
            found.watch_size(value, path)
            for key in [*dict.keys(value)]:
                self.queue.append((key, path))
                self._entry(value, key, (path, f"[{key!r}]" if is_atom(key) else "[...]"))
        elif issubclass(kind, (list, collections.deque)):
            found.watch_size(value, path)
            for at, item in enumerate([*value]):
                put = partial(operator.setitem, value, at)
                self._place(Place(operator.getitem, value, at, put, (path, f"[{at}]")), item)
        elif issubclass(kind, (tuple, set, frozenset)):
            self.queue += [(item, (path, f"[{at}]")) for at, item in enumerate(value)]
            if issubclass(kind, set):
                found.probes.append(Probe(partial(frozenset, value), frozenset(value), path))
        elif kind is types.FunctionType:
            self._function(value, path)
        elif issubclass(kind, weakref.ref):
            self.queue.append((value(), path))
        elif self._is_advanced(value):
            raise Refusal(f"it advances the iterator `{spelled(path)}`: pass the next item as an argument")

    def _is_advanced(self, value: Any) -> bool:
        """Whether it is an iterator whose state cannot be seen, and may move."""
        if type(value) is types.GeneratorType:
            return id(value.gi_code) in self.knowledge.code
        return self._advances and hasattr(type(value), "__next__") and not own_dict(value)

    def _tensor(self, tensor: Tensor, path: Path) -> None:
        if has_memory(tensor):
            self.found.tensors.append(tensor)
            self.found.tensor_paths.append(path)
        for name in torch_recording.HOOKS if tensor.requires_grad else ():
            self._attribute(tensor, name, (path, f".{name}"))

    def _function(self, function: types.FunctionType, path: Path) -> None:
        if id(function.__code__) not in self.knowledge.code:
            return
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self._attribute(cell, "cell_contents", (None, name), self.knowledge.cells.get(name, True))
        self.queue += [(function.__defaults__, path), (function.__kwdefaults__, path)]

    def _object(self, value: Any, path: Path) -> None:
        kind = type(value)
        is_opened = kind in self.knowledge.opened and kind is not types.FunctionType
        self.queue.append((kind, path))
        own = own_dict(value)
        if own or (own is not None and kind not in (types.FunctionType, collections.OrderedDict)):
            for name, is_read in self._watch_names(own, path, is_opened).items():
                self._entry(own, name, (path, f".{name}"), is_read)
        for name, is_read in self._mentioned(slots_of(kind), is_opened).items():
            self._attribute(value, name, (path, f".{name}"), is_read)

    def _class(self, kind: type) -> None:
        self.queue += [(base, (None, base.__name__)) for base in kind.__bases__]
        if (owner := _owner_of_class(kind)) in _NOT_WALKED:
            return
        namespace, path = vars(kind), (None, kind.__name__)
        is_opened = owner is Owner.USER and (kind in self.knowledge.opened or type(kind) in self.knowledge.opened)
        names = self._watch_names(namespace, path, is_opened)
        self.queue += [(value, path) for name, value in namespace.items() if isinstance(value, types.FunctionType)]
        for name, is_read in names.items():
            value = namespace[name]
            if name.startswith(("__", "_abc_")):
                continue
            if owner is Owner.USER or not isinstance(value, _CODE):
                place = Place(operator.getitem, namespace, name, partial(setattr, kind, name), (path, f".{name}"))
                self._place(place, value, is_read)
            else:
                self.queue.append((value, (path, f".{name}")))

    def _visit_foreign(self, value: Any, path: Path) -> bool:
        """Whether it is an object that keeps its state in C, and has been dealt with."""
        kind, found = type(value), self.found
        numpy, module = sys.modules.get("numpy"), str(getattr(kind, "__module__", ""))
        if kind is bytearray or (numpy and issubclass(kind, numpy.ndarray)):
            self._array_bytes += len(value) if kind is bytearray else value.nbytes
            if self._array_bytes > MOST_ARRAY_BYTES:
                raise Refusal(f"the array `{spelled(path)}` is too large to compare at each call: make it a tensor")
            read = partial(bytes, value) if kind is bytearray else lambda: (value.shape, value.tobytes())
            found.probes.append(Probe(read, read(), path))
        elif module.startswith("numpy.random"):
            state = lambda: repr(value.get_state() if hasattr(value, "get_state") else _bits_of(value).state)  # noqa: E731
            found.generators += [Probe(state, state(), path)] * hasattr(_bits_of(value), "state")
        elif kind is contextvars.ContextVar:
            self._place(Place(_current, value, None, partial(contextvars.ContextVar.set, value), path), value.get(None))
        elif issubclass(kind, threading.local):
            for name, is_read in self._mentioned([*value.__dict__], False).items():
                self._attribute(value, name, (path, f".{name}"), is_read)
        elif scripts := torch_recording.scripts_of(value):
            found.scripts += scripts
            if isinstance(value, torch_recording.ScriptModule):
                held = (*value.named_parameters(recurse=False), *value.named_buffers(recurse=False))
                for name in ("training", *dict(held), *dict(value.named_children())):
                    self._attribute(value, name, (path, f".{name}"))
        else:
            return False
        return True


def _current(variable: contextvars.ContextVar[Any], _: None) -> Any:
    return variable.get(None)


def _bits_of(generator: Any) -> Any:
    return getattr(generator, "bit_generator", None) or getattr(generator, "_bit_generator", generator)


def _is_tally(value: Any) -> bool:
    """What may lie under a name that no code reads. Anything else could be, or turn into, a tensor that is kept."""
    if isinstance(value, dict):
        return all(type(item) in (int, float) for item in value.values())
    return type(value) in (int, float, bool, str, list, collections.deque)


def _owner_of_module(module: Any) -> Owner:
    namespace = vars(module)
    return owner_of(str(namespace.get("__name__")), namespace.get("__file__"))


def _owner_of_class(kind: type) -> Owner:
    name = str(getattr(kind, "__module__", "builtins"))
    return owner_of(name, vars(sys.modules[name]).get("__file__") if sys.modules.get(name) else None)
