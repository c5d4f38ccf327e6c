"""Take a nested value apart into its tensors and a hashable outline of the rest, and put it together again.

>>> import torch
>>> parts = Parts()
>>> outline = parts.outline({"x": torch.ones(2), "rate": 0.5})
>>> len(parts.tensors), build(outline, [torch.zeros(2)])
(1, {'x': tensor([0., 0.]), 'rate': 0.5})
"""

from __future__ import annotations

import collections
import copy
import dataclasses
import enum
import sys
import types
from collections.abc import Container, Hashable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..core import torch_recording
from .memory import is_wrapper
from .refusal import Refusal

Outline = Any  # a tensor's place as an int, or else a tuple that starts with the function that builds the value

_EXACT = (type(None), bool, int, str, bytes, range, type(...), torch.Size, torch.dtype, torch.device, torch.layout)
ATOMS = frozenset((*_EXACT, float, complex, torch.memory_format))
_WITH_A_LIFE_OF_THEIR_OWN = (torch.nn.Module, torch.optim.Optimizer, type, types.ModuleType, types.FunctionType)


def is_atom(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return (
        type(value) in ATOMS or isinstance(value, enum.Enum) or (numpy is not None and isinstance(value, numpy.generic))
    )


def atom_key(value: Any) -> tuple[type, Any]:
    """Equal for values that no op tells apart: not for 1 and 1.0, nor for 0.0 and -0.0, but for two NaN."""
    return type(value), (value if value and value == value else repr(value))


class Itself:
    """An object that stands for itself."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return type(other) is Itself and other.value is self.value


class Parts:
    """What outlines leave out. A tensor that comes twice has one place, so an outline shows which are the same.

    Containers, dataclasses and namespaces are taken apart. So is any other plain object if there is `lasting`, which
    has the ids of those that outlive the call and so stand for themselves.
    """

    __slots__ = ("_containers", "_places", "lasting", "objects", "tensors")

    def __init__(self, tensors: Iterable[Tensor] = (), lasting: Container[int] | None = None) -> None:
        self.tensors, self.lasting = [*tensors], lasting
        self.objects: list[Any] = []  # that stand for themselves
        self._places = {id(tensor): at for at, tensor in enumerate(self.tensors)} if tensors else {}
        self._containers: dict[int, tuple[int, Any]] = {}

    def outline(self, value: Any) -> Outline:
        kind = type(value)
        if kind is Tensor and not value.__dict__:
            return self._place(value)
        if kind is tuple:
            return _tuple, *map(self.outline, value)
        if is_atom(value):
            return _atom, atom_key(value), _Beside(value)
        if isinstance(value, Tensor):
            return self._tensor(value)
        if self.lasting is not None and id(value) in self.lasting:
            return self._itself(value)
        if isinstance(value, tuple):
            return _named_tuple, kind, *map(self.outline, value)
        if id(value) in self._containers:
            return _again, self._containers[id(value)][0]
        return self._container(value)

    def _place(self, tensor: Tensor) -> int:
        if (at := self._places.get(id(tensor))) is None:
            at = self._places[id(tensor)] = len(self.tensors)
            self.tensors.append(tensor)
        return at

    def _tensor(self, tensor: Tensor) -> Outline:
        if self.lasting is not None and (id(tensor) in self._places or id(tensor) in self.lasting):
            return self._place(tensor) if not is_wrapper(tensor) else self._itself(tensor)
        if not is_wrapper(tensor):
            return _subclass, type(tensor), self._place(tensor), self._items(vars(tensor))
        if tensor.requires_grad or not hasattr(tensor, "__tensor_flatten__"):
            return self._itself(tensor)
        names, context = tensor.__tensor_flatten__()
        inner = self._items({name: getattr(tensor, name) for name in names})
        return _wrapper, type(tensor), inner, self.outline(context), tensor.shape, tensor.stride()

    def _container(self, value: Any) -> Outline:
        kind, numpy = type(value), sys.modules.get("numpy")
        if kind is slice:
            return _slice, *map(self.outline, (value.start, value.stop, value.step))
        if kind is types.MethodType:
            return _method, self.outline(value.__func__), self.outline(value.__self__)
        if numpy is not None and kind is numpy.ndarray and not value.dtype.hasobject:
            return _array, value.dtype, value.shape, value.tobytes()
        is_record = dataclasses.is_dataclass(kind) or isinstance(value, (types.SimpleNamespace, collections.UserDict))
        if not (is_record or isinstance(value, (list, dict, set, collections.deque)) or self._is_plain(value)):
            return self._itself(value)
        if isinstance(value, _WITH_A_LIFE_OF_THEIR_OWN):
            return self._itself(value)
        self._containers[id(value)] = len(self._containers), value
        if isinstance(value, dict):
            items: Any = self._items(value)
        else:
            items = tuple(map(self.outline, value)) if isinstance(value, (list, set, collections.deque)) else ()
        extra = getattr(value, "maxlen", None) if isinstance(value, collections.deque) else None
        extra = value.default_factory if isinstance(value, collections.defaultdict) else extra
        return _object, kind, extra, items, () if kind in (list, dict) else self._items(attributes_of(value))

    def _is_plain(self, value: Any) -> bool:
        """Whether its attributes are all that there is to it."""
        return (
            self.lasting is not None
            and all(
                base.__flags__ & _HEAP_TYPE and "__module__" in vars(base) and not _is_extension_type(base)
                for base in type(value).__mro__[:-1]
            )
            and type(value) is not object
        )

    def _items(self, mapping: dict[Any, Any]) -> tuple[tuple[Outline, Outline], ...]:
        return tuple([(self.outline(key), self.outline(value)) for key, value in mapping.items()])

    def _itself(self, value: Any) -> Outline:
        self.objects.append(value)
        return _itself, Itself(value)


_HEAP_TYPE = 1 << 9


def _is_extension_type(kind: type) -> bool:
    return isinstance(vars(kind).get("__new__"), types.BuiltinFunctionType) or type(kind).__name__ == "pybind11_type"


class _Beside:
    """A value that an outline carries, but is not compared by."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return True


def attributes_of(value: Any) -> dict[str, Any]:
    """Its own, in its `__dict__` or its slots, without running any of its code."""
    found = dict(own_dict(value) or {})
    for name, member in slots_of(type(value)).items():
        try:
            found[name] = member.__get__(value)
        except AttributeError:
            continue
    return found


def own_dict(value: Any) -> dict[str, Any] | None:
    try:
        found = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return None
    return found if isinstance(found, dict) else None


def slots_of(kind: type) -> dict[str, Any]:
    bases = [base for base in kind.__mro__ if "__slots__" in vars(base)]
    return {n: m for base in bases for n, m in vars(base).items() if isinstance(m, types.MemberDescriptorType)}


def build(outline: Outline, tensors: Sequence[Tensor], given: int = 0) -> Any:
    """The value, with those tensors. The first `given` are as they should be, and the others get their classes here."""
    return _Builder(tensors, given).build(outline)


class _Builder:
    def __init__(self, tensors: Sequence[Tensor], given: int) -> None:
        self.tensors, self.given = [*tensors], given
        self.containers: list[Any] = []

    def build(self, outline: Any) -> Any:
        return self.tensors[outline] if type(outline) is int else outline[0](self, *outline[1:])

    def items(self, outlines: Iterable[tuple[Outline, Outline]]) -> dict[Any, Any]:
        return {self.build(key): self.build(value) for key, value in outlines}


def _atom(_: _Builder, key: Hashable, atom: _Beside) -> Any:
    return atom.value


def _itself(_: _Builder, itself: Itself) -> Any:
    return itself.value


def _again(builder: _Builder, at: int) -> Any:
    return builder.containers[at]


def _tuple(builder: _Builder, *items: Outline) -> Any:
    return tuple(map(builder.build, items))


def _named_tuple(builder: _Builder, kind: Any, *items: Outline) -> Any:
    """One of torch's takes its items together."""
    values = _tuple(builder, *items)
    return kind(values) if hasattr(kind, "n_fields") else tuple.__new__(kind, values)


def _slice(builder: _Builder, *bounds: Outline) -> Any:
    return slice(*map(builder.build, bounds))


def _method(builder: _Builder, function: Outline, subject: Outline) -> Any:
    return types.MethodType(builder.build(function), builder.build(subject))


def _array(_: _Builder, dtype: Any, shape: tuple[int, ...], data: bytes) -> Any:
    return copy.copy(sys.modules["numpy"].frombuffer(data, dtype).reshape(shape))


def _subclass(builder: _Builder, kind: type[Tensor], at: int, attributes: Any) -> Any:
    tensor = builder.tensors[at]
    if at >= builder.given and type(tensor) is not kind:
        if tensor.is_leaf:
            tensor = torch_recording.make_subclass(kind, tensor, tensor.requires_grad)
        else:
            tensor = Tensor.as_subclass(tensor, kind)
        builder.tensors[at] = tensor
    own = builder.items(attributes)
    if at >= builder.given:
        vars(tensor).update(own)
    return tensor


def _wrapper(builder: _Builder, kind: Any, inner: Any, context: Outline, shape: Any, strides: Any) -> Any:
    return kind.__tensor_unflatten__(builder.items(inner), builder.build(context), shape, strides)


def _object(builder: _Builder, kind: Any, extra: Any, items: Any, attributes: Any) -> Any:
    """Without running its `__init__`. It exists before its parts do, which may refer to it."""
    bases = (
        collections.OrderedDict,
        collections.defaultdict,
        dict,
        list,
        set,
        collections.deque,
        types.SimpleNamespace,
    )
    base: Any = next((base for base in bases if issubclass(kind, base)), object)
    value = base.__new__(kind)
    builder.containers.append(value)
    if issubclass(base, dict):
        if base is collections.defaultdict:
            value.default_factory = extra
        for key, item in builder.items(items).items():
            base.__setitem__(value, key, item)
    elif base in (list, set, collections.deque):
        base.__init__(value, map(builder.build, items), *[extra] * (base is collections.deque))
    for name, attribute in builder.items(attributes).items():
        if name in slots_of(kind):
            object.__setattr__(value, name, attribute)
        else:
            vars(value)[name] = attribute
    return value


def outline_or_refuse(parts: Parts, value: Any) -> Outline:
    try:
        return parts.outline(value)
    except RecursionError:
        raise Refusal("its arguments or results are nested too deeply") from None
