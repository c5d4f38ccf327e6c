"""What the compiler works on: a list of ops on views of flat arrays, for one problem."""

from __future__ import annotations

import dataclasses
import enum
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch

from ..recording.tape import span_of

C_TYPES = {
    torch.bool: "bool",
    torch.uint8: "Byte",
    torch.int32: "int",
    torch.int64: "Long",
    torch.float32: "float",
    torch.float64: "double",
    torch.complex64: "Complex<float>",
    torch.complex128: "Complex<double>",
}


class Role(enum.Enum):
    TEMPORARY = enum.auto()
    CONSTANT = enum.auto()
    MAPPED = enum.auto()  # an operand of which each problem has its own
    SHARED = enum.auto()  # one that all have in common
    RESULT = enum.auto()
    SUM = enum.auto()  # a result that is summed over the batch


@dataclasses.dataclass(eq=False)
class Array:
    role: Role
    dtype: torch.dtype
    shape: tuple[int, ...]  # it is row-major
    data: bytes = b""  # of a constant
    is_indexed: bool = False  # at places that come at run time, so that it cannot lie in registers

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * self.dtype.itemsize

    def whole(self) -> View:
        return View(self, 0, (self.size,), (1,), self.dtype)


class View(NamedTuple):
    """Its dtype is the array's, or the real or complex counterpart of that. It counts in elements of its own."""

    array: Array
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype
    conj: bool = False
    neg: bool = False
    shift: int | Array = 0  # within a loop: what each turn adds to the offset, or a table of offsets to add

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def flat(self) -> View:
        """All from its first element to its last, as they are stored."""
        return View(self.array, self.offset, (span_of(self.shape, self.strides),), (1,), self.dtype, shift=self.shift)

    def expanded(self, shape: tuple[int, ...]) -> View:
        own = [stride if size > 1 else 0 for size, stride in zip(self.shape, self.strides, strict=True)]
        return self._replace(shape=shape, strides=(*[0] * (len(shape) - len(own)), *own))


class Literal(NamedTuple):
    value: bool | int | float | complex
    dtype: torch.dtype


class Kind(enum.Enum):
    MAP = enum.auto()  # `detail` is an expression in {0}, {1}, ... Every view has the result's shape.
    REDUCE = enum.auto()  # `detail` combines {0} and {1}. The result has a size of 1 where it is reduced.
    TAKE = enum.auto()  # of a flat source and places in it
    PUT = enum.auto()  # of places and values, into a flat result. `detail` is whether they are added.
    CHECK = enum.auto()  # that an `info` is zero. `detail` is the number of the check.
    CALL = enum.auto()  # `detail` is the primitive and its options


class Op(NamedTuple):
    kind: Kind
    detail: Any
    results: tuple[View, ...]
    operands: tuple[View | Literal, ...]

    @property
    def views(self) -> list[View]:
        return [*self.results, *[each for each in self.operands if isinstance(each, View)]]

    @property
    def work(self) -> int:
        """Roughly, the instructions that it takes one thread."""
        if self.kind is Kind.CALL:
            return self.detail[0].work(self)
        return max(view.size for view in self.views) if self.kind is not Kind.TAKE else self.results[0].size


class Loop(NamedTuple):
    turns: int
    body: list[Op]


class Check(NamedTuple):
    """What a failure is to be reported as."""

    op: str
    name: str  # of the function that raises


@dataclasses.dataclass
class Program:
    operands: list[Array]
    results: list[Array]
    items: list[Op | Loop]
    checks: list[Check]

    def ops(self) -> Iterator[tuple[Op, int]]:
        """Each, and how often it runs."""
        for item in self.items:
            yield from [(op, item.turns) for op in item.body] if isinstance(item, Loop) else [(item, 1)]


def copy(to: View, source: View | Literal) -> Op:
    return Op(Kind.MAP, "{0}", (to,), (source,))


def constant(values: Sequence[Any], dtype: torch.dtype) -> Array:
    data = torch.tensor(values, dtype=dtype, device="cpu").numpy().tobytes()
    return Array(Role.CONSTANT, dtype, (len(values),), data)
