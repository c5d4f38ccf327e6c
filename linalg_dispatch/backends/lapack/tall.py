"""QR and least squares by a tree of Householder factorisations, for any number of rows: see householder/tree.cuh.

One regression is bound by the host. So the first kernels read the operands where they lie, and Q starts from nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from torch import Tensor

from ...core.problem import Gpu, Problem
from ...core.request import Layout, Request, Tensors, column_major, row_major
from ...core.stock import stock
from ...kernels.arguments import MAX_COUNT, address
from ...kernels.householder.tree import Level, Tree
from ...kernels.launching import Launcher
from ...kernels.spec import KernelSpec
from ..base import Target
from . import blocked
from .routines import set_identity
from .schedule import Part, Schedule, Step
from .stacks import Staging, as_stack, transposed

OPS = ("qr", "lstsq")
_SHORTEST = 128  # of the longer side

# A plan with a third argument: the address of an alarm to set in the place of `info`, or 0.
AlarmedPlan = Callable[..., Tensors]

_PACKED, _TAU, _GIVEN_A, _X, _GIVEN_B, _PROBE, _INFO = range(7)  # the stacks


def declines(problem: Problem, gpu: Gpu) -> str | None:
    """For an op in `OPS`."""
    tree = _tree(problem, gpu)
    if problem.op == "qr" and problem.rows < problem.n:
        return "a tree shortens columns, and those of a wide matrix are short"
    if tree.rows < _SHORTEST:
        return f"below {_SHORTEST} rows, one kernel is faster"
    if tree.n > tree.most_columns:
        return f"a tree takes a shorter side of up to {tree.most_columns} in {problem.dtype}"
    return "it counts rows in 32 bits" if tree.rows > MAX_COUNT else None


def has_branches(problem: Problem, gpu: Gpu) -> bool:
    """Whether the matrix is taller than a chunk. Otherwise the tree is only its root."""
    tree = _tree(problem, gpu)
    return tree.rows > tree.height


def plan(request: Request, target: Target) -> AlarmedPlan:
    return (_qr if request.problem.op == "qr" else _lstsq)(_Steps(request, target))


def _tree(problem: Problem, gpu: Gpu) -> Tree:
    return Tree.of(max(problem.rows, problem.n), min(problem.rows, problem.n), problem.dtype, gpu)


class _Steps:
    """The launches for one request. A wide matrix is factored as its adjoint."""

    def __init__(self, request: Request, target: Target) -> None:
        assert target.device is not None
        assert target.gpu is not None
        self.request, self.staging = request, Staging(request, target.device)
        self.blocked, self.tree = blocked.Blocked(target.device, target.gpu), _tree(request.problem, target.gpu)
        self._levels, self._distinct = list(self.tree.levels()), self.staging.distinct(request.operands[0])
        self._is_wide = request.problem.rows < request.problem.n

        count, a = self.staging.count, request.operands[0]
        self.packed = Part(_PACKED, column_major((count, self.tree.rows, self.tree.n), a.dtype))
        self._tau = Part(_TAU, row_major((count, (self._levels[-1].first_chunk + 1) * self.tree.width), a.dtype))
        self._packed_layout = column_major((*self.staging.batch, self.tree.rows, self.tree.n), a.dtype)[:3]
        a = a._replace(shape=self.staging.batch + a.shape[-2:])
        given = as_stack(transposed(a)._replace(conj=a.conj != a.dtype.is_complex) if self._is_wide else a)
        self._given = given and Part(_GIVEN_A, given)

    def schedule(self, *parts: Iterable[Step]) -> Schedule:
        return Schedule((step for part in parts for step in part), self.blocked.device, self.blocked.gpu)

    def stacks_for(self, a: Tensor) -> Tensors:
        """The first three. A is copied only if the kernels cannot read it."""
        packed = self.staging.allocate(*self._packed_layout)
        if not self._given:
            packed.copy_(self._distinct(a).mH if self._is_wide else self._distinct(a))
        return packed, self.staging.allocate(*self._tau.layout[:3]), a

    def factoring(self) -> Iterator[Step]:
        for level in self._levels:
            given = self._given if level.start == 0 else None
            parts = (self.packed, self._tau, given or self.packed)
            yield self._launch(self.tree.factoring(level, bool(given)), level, parts, 1)
            if (end := level.start + self.tree.width) < self.tree.n:
                yield self._multiply(self.tree.going_up(level, end, bool(given)), level, self.packed, end, given)

    def times_adjoint(self, x: Part, b: Part | None) -> Iterator[Step]:
        """X = Q^H B, or in place."""
        for level in self._levels:
            given = b if level.start == 0 else None
            yield self._multiply(self.tree.going_up(level, 0, bool(given)), level, x, 0, given)

    def times_q(self, x: Part) -> Iterator[Step]:
        """In place, where only the first n rows of X are given, and the rest count as zeros."""
        for level in reversed(self._levels):
            fresh_end = x.layout.shape[2] if level.start == self._levels[-1].start else 0
            yield self._multiply(self.tree.going_down(level, 0, fresh_end, False), level, x, 0)

    def forming_q(self, q: Part, holds_identity: bool) -> Iterator[Step]:
        """A panel leaves the identity's columns before its own alone."""
        for level in reversed(self._levels):
            fresh_end = 0 if holds_identity else level.start + self.tree.width
            spec = self.tree.going_down(level, level.start, fresh_end, not holds_identity)
            yield self._multiply(spec, level, q, level.start)

    def _multiply(self, spec: KernelSpec, level: Level, x: Part, first_column: int, given: Part | None = None) -> Step:
        return self._launch(spec, level, (self.packed, self._tau, x, given or x), x.layout.shape[2] - first_column)

    def _launch(self, spec: KernelSpec, level: Level, parts: tuple[Part, ...], columns: int) -> Step:
        count, tree = self.staging.count, self.tree
        panel = (tree.rows, min(tree.width, tree.n - level.start), level.start)
        addressing = address([part.layout for part in parts], spec.views, (count,), panel, columns)
        addressing = addressing._replace(matrices=count * level.chunks)
        return Launcher(spec, tree.dtype, addressing, self.blocked.device, self.blocked.gpu), parts


def _qr(steps: _Steps) -> AlarmedPlan:
    staging, mode, (rows, n, _, _) = steps.staging, steps.request.problem.mode, steps.tree
    inner = rows if mode == "complete" else n
    q_work, q_part = (
        staging.matrices(rows, inner, 0),
        Part(_X, column_major((staging.count, rows, inner), staging.dtype)),
    )
    schedule = steps.schedule(steps.factoring(), () if mode == "r" else steps.forming_q(q_part, inner > n))
    r_transposed = (
        (*staging.batch, n, inner),
        (*column_major((*staging.batch, rows, n), staging.dtype).strides[:-2], rows, 1),
    )

    def run(operands: Tensors, out: Tensors | None, alarm: int = 0) -> Tensors:
        stacks = steps.stacks_for(operands[0])
        q, qs = (staging.unused(0), stacks[0]) if mode == "r" else q_work.new(out)
        schedule.run((*stacks, set_identity(qs) if inner > n else qs))
        r = staging.conform(1, stacks[0].as_strided(*r_transposed).tril().mT)
        return q if mode == "r" else q_work.result(q, out), r

    return run


def _lstsq(steps: _Steps) -> AlarmedPlan:
    request, staging, (long, short, _, _) = steps.request, steps.staging, steps.tree
    rows, n, count, down = request.problem.rows, request.problem.n, staging.count, -1 if request.vector else -2
    columns = request.problem.batch // count * request.problem.nrhs
    x_work, x = staging.right_hand_sides(long, at=None), Part(_X, column_major((count, long, columns), staging.dtype))
    r, top = steps.packed.cut((0, short), (0, short)), x.cut((0, short), (0, columns))
    probe = Part(_PROBE, column_major((count, short, 1), staging.dtype))
    info_layout = row_major(staging.batch, request.outputs[2].dtype)
    given = _right_hand_sides(request) if rows >= n and columns == request.problem.nrhs else None
    if rows >= n:
        solving = (
            steps.times_adjoint(x, given and Part(_GIVEN_B, given)),
            steps.blocked.substituting(r, top, True, False),
        )
    else:  # with A^H = Q R, the solution of least norm is Q R^-H B
        solving = steps.blocked.substituting(r.transposed().conj(), top, False, False), steps.times_q(x)
    judging = steps.blocked.judging(r, probe, Part(_INFO, row_major((count,), info_layout.dtype)))
    schedule = steps.schedule(steps.factoring(), *solving, judging)

    def run(operands: Tensors, out: Tensors | None, alarm: int = 0) -> Tensors:
        a, b = operands
        (work, _), info = x_work.new(), staging.allocate(*info_layout[:3])
        if not given:
            work.narrow(down, 0, rows).copy_(b)
        ones = staging.allocate(*probe.layout[:3]).fill_(1)
        schedule.run((*steps.stacks_for(a), work, b, ones, info), alarm)
        if rows > n:
            lengths = stock.vector_norm(work.narrow(down, n, rows - n), 2, down, request.vector)
            residuals = staging.conform(1, lengths.square_())
        else:
            residuals = staging.unused(1)
        return staging.conform(0, work.narrow(down, 0, n)), residuals, info if alarm else staging.conform(2, info)

    return run


def _right_hand_sides(request: Request) -> Layout | None:
    """B, broadcast, as a stack."""
    b, batch = request.operands[1], request.batch_shape
    shape, strides = ((*b.shape, 1), (*b.strides, 0)) if request.vector else b[:2]
    own = [stride if size > 1 else 0 for size, stride in zip(shape[:-2], strides, strict=False)]
    return as_stack(b._replace(shape=batch + shape[-2:], strides=(*[0] * (len(batch) - len(own)), *own, *strides[-2:])))
