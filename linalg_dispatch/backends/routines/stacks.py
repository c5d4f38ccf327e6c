"""Between the user's tensors and stacks, the form that the routines take.

A stack is a tensor of shape (count, rows, columns) whose matrices are column-major, unless a routine says otherwise.
The classes here do their reasoning once, at plan time.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from ...core import torch_private
from ...core.request import Layout, Request, Tensors, column_major, row_major

Shape = tuple[int, ...]

MAX_ELEMENTS = 2**31 - 1  # of one matrix: the routines index it with an int


def is_column_major(shape: Shape, strides: Shape) -> bool:
    rows, columns = shape[-2:]
    return (rows == 1 or strides[-2] == 1) and (columns == 1 or strides[-1] >= rows)


def by_rows(stack: Tensor) -> bool:
    """For a stack that is known to be in one order or the other."""
    return not is_column_major(stack.shape, stack.stride())


def leading(stack: Tensor) -> int:
    """LAPACK's leading dimension. torch leaves the stride of a single column arbitrary."""
    return stack.stride(2) if stack.shape[2] > 1 else stack.shape[1]


@contextlib.contextmanager
def conjugated(b: Tensor, needed: bool) -> Iterator[None]:
    """No routine conjugates A without transposing it, but conj(A) X = B is also A conj(X) = conj(B)."""
    if needed:
        b.conj_physical_()
    yield
    if needed:
        b.conj_physical_()


def same_memory(first: Layout, second: Layout) -> bool:
    if first.shape != second.shape:
        return False
    return all(size == 1 or a == b for size, a, b in zip(first.shape, first.strides, second.strides, strict=True))


def transposed(layout: Layout) -> Layout:
    (*batch, rows, columns), (*steps, down, across) = layout.shape, layout.strides
    return Layout((*batch, columns, rows), (*steps, across, down), *layout[2:])


def batch_stride(sizes: Shape, strides: Shape) -> int | None:
    """The one stride that steps through all those batch dimensions, if there is one."""
    dims = [(size, stride) for size, stride in zip(sizes, strides, strict=False) if size > 1]
    if any(outer != size * inner for (_, outer), (size, inner) in itertools.pairwise(dims)):
        return None
    return dims[-1][1] if dims else 0


def as_stack(layout: Layout) -> Layout | None:
    """The matrices as a stack in any order, unless they are unevenly spaced or have a lazy bit."""
    batch = layout.shape[:-2]
    if layout.conj or layout.neg or (stride := batch_stride(batch, layout.strides)) is None:
        return None
    return Layout((math.prod(batch), *layout.shape[-2:]), (stride, *layout.strides[-2:]), layout.dtype)


class Work:
    """An array that a routine overwrites. It is the output itself whenever that has the right layout."""

    def __init__(self, staging: Staging, layout: Layout, stack: Layout, at: int | None) -> None:
        self._allocate, self._stack, self._at = staging.allocate, stack, at
        self._output = layout if at is None else staging.request.outputs[at]
        self.is_output = same_memory(layout, self._output)
        self.layout = layout

    def new(self, out: Tensors | None = None) -> tuple[Tensor, Tensor]:
        """Uninitialised memory, seen in the user's shape and as a stack."""
        tensor = self._destination(out) if self.is_output else self._allocate(*self.layout[:3])
        return tensor, tensor.as_strided(self._stack.shape, self._stack.strides)

    def result(self, tensor: Tensor, out: Tensors | None) -> Tensor:
        return tensor if self.is_output else self._destination(out).copy_(tensor)

    def _destination(self, out: Tensors | None) -> Tensor:
        if out is not None and self._at is not None and self._at < len(out):
            return out[self._at]
        return self._allocate(*self._output[:3])


class Staging:
    """A request's batch, seen as `count` distinct matrices.

    Batch dimensions along which the matrix is shared are folded into the columns of B, so it is never expanded.
    """

    def __init__(self, request: Request, device: torch.device) -> None:
        self.request = request
        self.allocate = torch_private.allocator_for(device)
        self.dtype = request.operands[0].dtype
        self.batch = request.operands[0].shape[:-2]
        if request.problem.nrhs:
            strides = zip(*(layout.strides for layout in request.operands[:-1]), strict=False)  # of A, and any pivots
            self.batch = tuple(size if any(steps) else 1 for size, steps in zip(self.batch, strides, strict=False))
        self.count = math.prod(self.batch)

    def distinct(self, layout: Layout) -> Callable[[Tensor], Tensor]:
        """A view of A, or of its pivots or tau, without the repeats."""
        shape = self.batch + layout.shape[len(self.batch) :]
        return (lambda tensor: tensor) if shape == layout.shape else lambda t: t.as_strided(shape, layout.strides)

    def matrices(self, rows: int, columns: int, at: int | None = None, either_order: bool = False) -> Work:
        """A matrix for each distinct A, which ends as output number `at`."""
        shapes = (*self.batch, rows, columns), (self.count, rows, columns)
        layout, stack = (column_major(shape, self.dtype) for shape in shapes)
        if either_order and at is not None and not same_memory(layout, self.request.outputs[at]):
            layout, stack = (row_major(shape, self.dtype) for shape in shapes)
        return Work(self, layout, stack, at)

    def integers(self, *shape: int, at: int | None = None) -> Work:
        """Pivots or `info` for each distinct A."""
        layout, stack = (row_major((*batch, *shape), torch.int32) for batch in (self.batch, (self.count,)))
        return Work(self, layout, stack, at)

    def vectors(self, size: int, at: int | None = None) -> Work:
        """The tau of each distinct A."""
        layout, stack = (row_major((*batch, size), self.dtype) for batch in (self.batch, (self.count,)))
        return Work(self, layout, stack, at)

    def right_hand_sides(self, rows: int, at: int | None = 0, either_order: bool = False) -> Work:
        """Shaped like X. The stack is always that of a solve from the left, so it holds X^T if not `left`."""
        request, nrhs = self.request, self.request.problem.nrhs
        batch = request.batch_shape
        own = (1,) * (len(batch) - len(self.batch)) + self.batch
        strides, step = [0] * len(batch), rows * nrhs
        for dim in sorted(range(len(batch)), key=lambda dim: (own[dim] > 1, -dim)):  # shared dimensions innermost
            strides[dim] = step
            step *= batch[dim]
        columns = request.problem.batch // self.count * nrhs

        def work(layout: Layout, stack: Layout) -> Work:
            if request.vector:
                layout = Layout(layout.shape[:-1], layout.strides[:-1], self.dtype)
            return Work(self, layout if request.problem.left else transposed(layout), stack, at)

        shape, stack_shape = (*batch, rows, nrhs), (self.count, rows, columns)
        usual = work(Layout(shape, (*strides, 1, rows), self.dtype), column_major(stack_shape, self.dtype))
        if either_order and not usual.is_output and columns == nrhs and rows * nrhs <= MAX_ELEMENTS:
            other = work(row_major(shape, self.dtype), row_major(stack_shape, self.dtype))
            return other if other.is_output else usual
        return usual

    def factors(self, either_order: bool) -> Callable[[Tensor], Tensor]:
        """The first operand as a stack to read, which may be lazily conjugated. Copied only if its strides force it."""
        a = self.request.operands[0]
        n = a.shape[-1]
        step = batch_stride(self.batch, a.strides)
        ordered = is_column_major(*a[:2]) or (either_order and is_column_major(*transposed(a)[:2]))
        if step is not None and ordered and not a.neg and n * max(a.strides[-2:]) <= MAX_ELEMENTS:
            shape, strides = (self.count, n, n), (step, *a.strides[-2:])
            return lambda tensor: tensor.as_strided(shape, strides)
        distinct, work = self.distinct(a), self.matrices(n, n)

        def copied(tensor: Tensor) -> Tensor:
            copy, stack = work.new()
            copy.copy_(distinct(tensor))
            return stack

        return copied

    def conform(self, at: int, tensor: Tensor) -> Tensor:
        """The tensor, broadcast and laid out as output number `at`."""
        shape, strides, dtype = self.request.outputs[at][:3]
        if tensor.stride() == strides and tensor.shape == shape and not (tensor.is_conj() or tensor.is_neg()):
            return tensor
        return self.allocate(shape, strides, dtype).copy_(tensor)

    def conform_all(self, outputs: Tensors) -> Tensors:
        """A None, which a waiting plan may give for `info`, stays."""
        return tuple([output if output is None else self.conform(at, output) for at, output in enumerate(outputs)])

    def unused(self, at: int) -> Tensor:
        """An output that the call leaves empty."""
        return self.allocate(*self.request.outputs[at][:3])
