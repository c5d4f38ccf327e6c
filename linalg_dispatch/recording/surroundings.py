"""The Python state that a function's code can reach, as it was at one moment, and a quick test that it still is.

The test is of identity, and runs in C over flat lists: about 40 ns a place. Only a place that fails it is looked at
more closely, since a number may have been replaced by an equal one.
"""

from __future__ import annotations

import collections
import copy
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from torch import Tensor

from ..core import torch_private
from .trees import atom_key, is_atom

Path = tuple[Any, str]  # the path to the holder, or None, and the text that leads on from there


def spelled(path: Path | None) -> str:
    words = []
    while path is not None:
        path, word = path
        words.append(word)
    return "".join(reversed(words))


class Place(NamedTuple):
    """Where a value is kept: an entry, an item, an attribute or a cell."""

    get: Callable[[Any, Any], Any]
    holder: Any
    key: Any
    put: Callable[[Any], Any]
    path: Path

    @property
    def identity(self) -> tuple[int, Any]:
        return id(self.put.args[0]), self.key if is_atom(self.key) else id(self.key)  # type: ignore[attr-defined]


class Probe(NamedTuple):
    """State that is compared by value, such as an array's bytes."""

    read: Callable[[], Any]
    value: Any
    path: Path


class Change(NamedTuple):
    path: Path
    place: Place | None = None  # None if something was added or removed, or a tensor has other sizes or memory


class Surroundings:
    """`walking.walk` fills it, and then seals it."""

    def __init__(self) -> None:
        self.moving: list[Place] = []  # read anew at each call, like arguments
        self.tensors: list[Tensor] = []
        self.tensor_paths: list[Path] = []
        self.lasting: dict[int, Any] = {}  # by id: every object that was met
        self.identities: set[tuple[int, Any]] = set()  # of the places
        self.probes: list[Probe] = []
        self.generators: list[Probe] = []  # NumPy's, which the function must not draw from
        self.scripts: list[Any] = []
        self._places: dict[Callable[[Any, Any], Any], tuple[list[Any], list[Any], list[Any], list[Place]]] = {}
        self._containers: list[Any] = []
        self._sizes: list[int] = []
        self._relevant: list[tuple[Callable[[Any], Any] | None, Any, Path]] = []

    def __len__(self) -> int:
        return sum(len(places) for *_, places in self._places.values()) + len(self._sizes) + len(self.probes)

    def watch(self, place: Place, value: Any) -> None:
        lists = self._places.setdefault(place.get, ([], [], [], []))
        for listed, item in zip(lists, (place.holder, place.key, value, place), strict=True):
            listed.append(item)

    def watch_size(self, container: Any, path: Path, relevant: Callable[[Any], Any] | None = None) -> None:
        """Another size is no change if `relevant` gives the same as now."""
        self._containers.append(container)
        self._sizes.append(len(container))
        self._relevant.append((relevant, relevant and relevant(container), path))

    def covers(self, other: Surroundings) -> bool:
        """Whether it watches all that the other does."""
        has_as_many = len(other.tensors) <= len(self.tensors) and len(other.probes) <= len(self.probes)
        has_as_many &= len(other.scripts) <= len(self.scripts) and len(other.generators) <= len(self.generators)
        return has_as_many and len(other._sizes) <= len(self._sizes) and other.identities <= self.identities

    def seal(self) -> None:
        self._addresses = [*map(Tensor.data_ptr, self.tensors)]
        self._are_alike = (self.tensors and torch_private.guard_for(self.tensors)) or (lambda *tensors: True)
        self._descriptions = [*map(_description, self.tensors)]

    def undoing(self) -> Callable[[], None]:
        """A function that puts back what the containers and the watched places hold now."""
        kinds = (dict, list, collections.deque)
        contents = [(each, copy.copy(each)) for each in self._containers if isinstance(each, kinds)]

        def undo() -> None:
            for container, before in contents:
                if len(container) != len(before):
                    container.clear()
                    (container.update if isinstance(container, dict) else container.extend)(before)
            for _, _, values, places in self._places.values():
                for _, place in _replaced([*range(len(places))], places, values):
                    if place is not None:
                        place.put(values[next(at for at, each in enumerate(places) if each is place)])

        return undo

    def holds(self) -> bool:
        """Call it with torch's overrides off."""
        return next(self.changes(), None) is None

    def changes(self) -> Iterator[Change]:
        if [*map(len, self._containers)] != self._sizes:
            yield from self._resized()
        for get, (holders, keys, values, places) in self._places.items():
            try:
                if all(map(operator.is_, map(get, holders, keys), values)):
                    continue
                differing = [
                    *itertools.compress(itertools.count(), map(operator.is_not, map(get, holders, keys), values))
                ]
            except (LookupError, AttributeError, ValueError):
                differing = [*range(len(places))]
            yield from _replaced(differing, places, values)
        if not self._are_alike(*self.tensors) or [*map(Tensor.data_ptr, self.tensors)] != self._addresses:
            for tensor, before, path in zip(self.tensors, self._descriptions, self.tensor_paths, strict=True):
                if _description(tensor) != before:
                    yield Change(path)
        for read, value, path in self.probes:
            if read() != value:
                yield Change(path)

    def _resized(self) -> Iterator[Change]:
        for at, (container, (relevant, before, path)) in enumerate(zip(self._containers, self._relevant, strict=True)):
            if len(container) != self._sizes[at]:
                if relevant is None or relevant(container) != before:
                    yield Change(path)
                else:
                    self._sizes[at] = len(container)


def _replaced(suspects: list[int], places: list[Place], values: list[Any]) -> Iterator[Change]:
    for at in suspects:
        place, before = places[at], values[at]
        try:
            now = place.get(place.holder, place.key)
        except (LookupError, AttributeError, ValueError):
            yield Change(place.path)
            continue
        if now is before:
            continue
        if is_atom(now) and is_atom(before) and atom_key(now) == atom_key(before):
            values[at] = now
        else:
            yield Change(place.path, place)


def _description(tensor: Tensor) -> tuple[Any, ...]:
    return tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype, tensor.requires_grad, type(tensor)
