"""A list of ops on blocks of memory. It follows memory and not tensors, so views and subclasses leave no trace in it.

`y = x.mT.exp(); y[0] += 1` is two steps. The first reads slot 0 with swapped strides and makes slot 1, and the second
writes a part of slot 1.
"""

from __future__ import annotations

import dataclasses
import enum
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core import torch_recording
from ..core.problem import Candidate


class Ref(NamedTuple):
    """A tensor, as a view of a slot."""

    slot: int
    offset: int  # bytes from the slot's start
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype
    conj: bool = False
    neg: bool = False

    @property
    def span(self) -> int:
        """The bytes from its first element to the end of its last."""
        return span_of(self.shape, self.strides) * self.dtype.itemsize

    @property
    def is_dense(self) -> bool:
        """Whether its elements, as they are stored, fill its span."""
        filled = 1
        for stride, size in sorted(zip(self.strides, self.shape, strict=True)):
            if size != 1 and stride != filled:
                return False
            filled *= size
        return not (self.conj or self.neg)

    def on(self, storage: torch.UntypedStorage, start: int = 0) -> Tensor:
        """The tensor, if the slot starts at that byte of the storage."""
        tensor = torch_recording.view_of(storage, start + self.offset, self.shape, self.strides, self.dtype)
        if self.conj or self.neg:
            torch_recording.set_conj(tensor, self.conj)
            torch_recording.set_neg(tensor, self.neg)
        return tensor


def span_of(shape: Sequence[int], strides: Sequence[int]) -> int:
    return 0 if 0 in shape else 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))


class Origin(enum.Enum):
    MADE = enum.auto()  # by a step
    INPUT = enum.auto()  # an argument, or a tensor that the function finds anew at each call, such as a `.grad`
    WATCHED = enum.auto()  # an outside tensor, which the surroundings hold
    STRANGER = enum.auto()  # an outside tensor that the function came by in some other way


@dataclasses.dataclass
class Slot:
    origin: Origin
    device: torch.device
    on_host: bool  # the host computes its values, and not the GPU
    size: int  # bytes
    storage: weakref.ref[torch.UntypedStorage] | None = None  # unless it is MADE
    start: int = 0  # the byte of that storage from which offsets count
    address: int = 0  # of that byte
    place: int = -1  # among the inputs, or among the watched tensors
    whole: Ref | None = None  # the input itself
    is_tied: bool = False  # an input that cannot be told from an outside tensor, so that no other may take its place
    line: str = ""  # where a stranger was first used

    @property
    def block(self) -> tuple[torch.UntypedStorage, int]:
        """The storage of an outside slot, which must be alive, and the slot's start in it."""
        storage = self.storage() if self.storage else None
        assert storage is not None
        return storage, self.start

    def is_intact(self) -> bool:
        """Whether an outside slot still lies where it did."""
        storage = self.storage() if self.storage else None
        return storage is not None and storage.data_ptr() + self.start == self.address


class Pseudo(enum.Enum):
    """What a step may be, other than an operator."""

    CONSTANT = enum.auto()  # makes a slot with the step's `data`
    READ = enum.auto()  # the host has read its one argument, and found the step's `data`


class Step(NamedTuple):
    op: Any
    args: tuple[Any, ...]  # with a Ref for each tensor
    kwargs: dict[str, Any]
    made: tuple[Ref | None, ...] = ()  # for each tensor that it returns, if that lies in a new slot
    written: tuple[int, ...] = ()  # slots
    pin: Candidate | None = None
    data: bytes = b""
    line: str = ""

    def refs(self) -> Iterator[Ref]:
        for argument in (*self.args, *self.kwargs.values()):
            if type(argument) is Ref:
                yield argument
            elif type(argument) is list:
                yield from (each for each in argument if type(each) is Ref)

    def made_slots(self) -> list[int]:
        return [ref.slot for ref in self.made if ref is not None]

    def arguments(self, replace: Callable[[Ref], Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return replaced(self.args, self.kwargs, lambda value: replace(value) if type(value) is Ref else value)

    def does_the_same_as(self, other: Step) -> bool:
        """The text tells 1 from 1.0 and 0.0 from -0.0, and takes one NaN for another."""
        return self.op is other.op and self.made == other.made and self.text() == other.text()

    def text(self) -> str:
        args, kwargs = self.arguments(tuple)
        return f"{args}{kwargs}{self.pin}"


def replaced(args: Iterable[Any], kwargs: dict[str, Any], replace: Callable[[Any], Any]) -> tuple[Any, dict[str, Any]]:
    """An operator's arguments nest no deeper than a list."""

    def one(value: Any) -> Any:
        return [*map(replace, value)] if type(value) is list else replace(value)

    return tuple(map(one, args)), {name: one(value) for name, value in kwargs.items()}


def tensors_in(values: Iterable[Any]) -> list[Any]:
    """Among an operator's arguments or results. A result that is left out, as None, keeps its place."""
    found: list[Any] = []
    for value in values:
        if isinstance(value, (list, tuple)):
            found += tensors_in(value)
        elif value is None or isinstance(value, Tensor):
            found.append(value)
    return found


def first_difference(ours: Sequence[Step], theirs: Sequence[Step]) -> Step | None:
    """The step of either at which two tapes part, or None."""
    for mine, other in zip(ours, theirs, strict=False):
        if mine.data != other.data or not mine.does_the_same_as(other):
            return mine
    return next(iter([*ours[len(theirs) :], *theirs[len(ours) :]]), None)


def bytes_of(tensor: Tensor) -> bytes:
    """Its values in row-major order. It waits for the device."""
    return flat_bytes(tensor).cpu().numpy().tobytes()


def flat_bytes(tensor: Tensor) -> Tensor:
    flat = tensor.detach().resolve_conj().resolve_neg().contiguous()
    return flat.as_strided((flat.numel(),), (1,)).view(torch.uint8)


def from_bytes(data: bytes, device: torch.device) -> Tensor:
    if not data:
        return torch.empty(0, dtype=torch.uint8, device=device)
    return torch.frombuffer(bytearray(data), dtype=torch.uint8).to(device, copy=True)
