"""The record of an op, and the registry of all of them.

Each file of ops/ registers its records as the package is imported. Every list of ops, options, outputs, derivatives
and aten names is derived from them, when a plan is made: a cached call reads no record.
"""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .problem import DEFAULTS, RANKED_OPTIONS, Gpu, Problem
from .request import DTYPE_NAMES, HALF_NAMES, Layout, Options, Request, Tensors
from .shapes import Shape

# The option by which autograd asks for the outputs whose role is KEPT. It is an op's last, and no user gives it.
KEEP_FACTORS = "keep_factors"

DOUBTFUL = -1  # the `info` of a matrix whose result stands, but earns its record's `caution`


class Batch(enum.Enum):
    """Whose batch shape a tensor has."""

    MATRIX = enum.auto()  # that of the first operand
    BROADCAST = enum.auto()  # for an operand, any that broadcasts with it; for an output, the broadcast one


class Role(enum.Enum):
    """What an output is for."""

    DIFFERENTIABLE = enum.auto()
    CONSTANT = enum.auto()  # a result without a derivative, such as pivots
    INFO = enum.auto()  # LAPACK's, which a form that raises leaves out. It follows the results.
    KEPT = enum.auto()  # for the backward pass. These come last, and only with KEEP_FACTORS.


class Operand(NamedTuple):
    name: str
    rank: int = 2  # dimensions after the batch
    batch: Batch = Batch.MATRIX
    may_be_vector: bool = False  # by NumPy's rule it can lack its last dimension, and then so does the first output


class Option(NamedTuple):
    """A Problem holds its value in the field of the same name, or else among its `others`.

    One that every call must give still has a `default`, at which it is measured and explained. No shape may depend on
    a real number, and no kernel be compiled for one. Under torch.compile a derivative's formulas get a real number that
    varies between calls as a CPU tensor without dimensions.
    """

    name: str
    default: Any
    types: tuple[type, ...] = (bool,)  # exactly: torch gets the call for any other, and so raises in its own words
    choices: tuple[str, ...] = ()  # of a string
    ranked: bool = False  # tables may tell its values apart

    def allows(self, value: Any) -> bool:
        return type(value) in self.types and (not self.choices or value in self.choices)


class Output(NamedTuple):
    """One that a call leaves out, such as Q in mode "r", has the shape (0,)."""

    name: str
    role: Role = Role.DIFFERENTIABLE
    rank: int = 2
    batch: Batch = Batch.BROADCAST


class Shapes(NamedTuple):
    """What a shape rule finds."""

    outputs: tuple[Layout, ...]
    batch_shape: Shape | None = None  # if not the matrix's
    nrhs: int = 0
    vector: bool = False
    shared: bool = False
    size: tuple[int, int] | None = None  # the matrix's rows and columns, if not as it is stored


class Derivative(NamedTuple):
    """Both formulas take the ForwardCall, then the saved tensors.

    `vjp` then takes a gradient for each differentiable output, and returns one for each operand. `jvp` takes a tangent
    for each operand, and returns one for each differentiable output. Of several, any but one may be None.
    """

    vjp: Callable[..., Sequence[Any]]
    jvp: Callable[..., Sequence[Any]]
    saved: tuple[str, ...]  # operands and outputs. No more than torch saves, or a program could overwrite less.
    slow_to_compile: tuple[str, ...] = ()  # ops on square matrices that the formulas call: see frontend/ahead.py


class Aten(NamedTuple):
    """The operator that accelerate() stands in for. `serve` has its signature, and returns None to leave it a call.

    Where torch's derivative will not do, `takes_our_derivative` says from the same arguments whether the op's own is
    to replace it. The operator's outputs must then be the op's differentiable ones, and its first arguments the op's
    operands. `options` gives, again from those arguments, any options that the formulas read.

    Under autocast, operands in half precision become float32, unless torch's operator `takes_half` itself. `callers`
    are the operators that would refuse them before they reach this one, each with a test of its arguments that says
    whether it would.
    """

    name: str
    serve: Callable[..., Any]
    further: tuple[tuple[str, Callable[..., Any]], ...] = ()  # other operators that come to the same op
    takes_our_derivative: Callable[..., bool] | None = None
    options: Callable[..., Options] = lambda *arguments, **keywords: ()
    takes_half: bool = False
    callers: tuple[tuple[str, Callable[..., bool]], ...] = ()
    declines: Callable[..., bool] | None = None  # a quick first test of the arguments, for an op that mostly does


class Decomposition(NamedTuple):
    """The op in terms of other ops, which the backend `composite` runs.

    `plan` gives a function from the operands to the outputs, in any layout. Its second argument is "", or for a form
    that raises, a name for the step that can fail to raise under. Any failure must then raise LinAlgError, and
    `info` may be None. `work_bytes` bounds the memory that the steps take for one matrix, so that a large batch can go
    in chunks.
    """

    declines: Callable[[Problem], str | None]
    plan: Callable[[Request, str], Callable[..., Tensors]]
    work_bytes: Callable[[Problem, Gpu | None], int] = lambda problem, gpu: 0


class Op:
    """All that is particular to an op. It covers the form that raises and the `_ex` form.

    `shape_rule` takes the operands' layouts and then the options, and returns None for an invalid call. It meets only
    what `request` lets through. `by_torch` takes the operands and the options, and returns the outputs as torch
    computes them. Without a `derivative`, a call that needs one goes to torch. An `internal` op serves other ops: it
    has no public function, no aten operator and no table.

    An op is not `in_torch` if the installed torch has no such function. Its `by_torch` is then written in terms of
    torch's other functions, and also serves the valid calls that would have been handed back, such as empty ones.
    Its `aten` is dropped, so one record serves the releases with the function and those without.
    """

    def __init__(
        self,
        name: str,
        *,
        operands: tuple[Operand, ...],
        options: tuple[Option, ...] = (),
        outputs: tuple[Output, ...],
        shape_rule: Callable[..., Shapes | None],
        by_torch: Callable[..., Tensors],
        derivative: Derivative | None,
        aten: Aten | None = None,
        decomposition: Decomposition | None = None,
        in_torch: bool = True,
        rectangular: bool = False,
        never_wide: bool = False,
        measured_as: str = "",
        read_by: tuple[str, ...] = (),
        internal: bool = False,
        failure: str = "",
        caution: str = "",
        is_optional: bool = False,
    ) -> None:
        self.name, self.operands, self.options, self.outputs = name, operands, options, outputs
        self.shape_rule, self.by_torch, self.derivative = shape_rule, by_torch, derivative
        self.aten = aten if in_torch else None
        self.decomposition, self.in_torch, self.internal = decomposition, in_torch, internal
        self.rectangular, self.never_wide = rectangular, never_wide
        self.measured_as = measured_as or name  # the op whose timings rank this one
        self.read_by = read_by  # the functions of torch.linalg that are a few more steps on its results
        self.failure = failure  # the message for a matrix that failed, where torch has none for the op
        self.caution = caution  # the warning for a DOUBTFUL matrix
        self.is_optional = is_optional  # torch's own is as good, so a call that no kernel of ours takes is handed back

        self._option_names = [option.name for option in options]
        self.has_rhs = len(operands) > 1 and operands[-1].rank == 2
        self.broadcasts = operands[-1].batch is Batch.BROADCAST
        self.differentiable = self._places(Role.DIFFERENTIABLE)
        self.constant = self._places(Role.CONSTANT)
        self.kept = self._places(Role.KEPT)
        self.info_at = next(iter(self._places(Role.INFO)), None)
        names = [tensor.name for tensor in operands] + [tensor.name for tensor in outputs]
        wanted = derivative.saved if derivative else ()
        self.saved = tuple(names.index(name) for name in wanted if name in names)  # among operands, then outputs

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def takes(self, rows: int, n: int) -> bool:
        return (rows >= n if self.never_wide else True) if self.rectangular else rows == n

    @property
    def matrices(self) -> str:
        """Those that it takes, in words."""
        return f"{'tall or square ' * self.never_wide}matrices" if self.rectangular else "square matrices"

    def option(self, name: str) -> Option | None:
        return next((option for option in self.options if option.name == name), None)

    @property
    def ranked_options(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if option.ranked)

    def refused_option(self, values: Options) -> str | None:
        """The name of the first option whose value the record does not allow."""
        for option, value in zip(self.options, values, strict=True):
            if type(value) not in option.types or (option.choices and value not in option.choices):
                return option.name
        return None

    def request(self, operands: Sequence[Layout], options: Options) -> Request | str:
        """The call as a backend sees it, or why it is torch's to judge."""
        shape, dtype = operands[0].shape, operands[0].dtype
        if name := self.refused_option(options):
            return f"this value of {name} is not served"
        if dtype not in DTYPE_NAMES:
            return f"{dtype} is not served{' in this call' * (dtype in HALF_NAMES)}"
        for operand in operands:
            if 0 in operand.shape:
                return "an operand is empty"
        is_matrix = len(shape) >= 2 and self.takes(shape[-2], shape[-1])
        if not is_matrix or (found := self.shape_rule(*operands, *options)) is None:
            return "the operands' shapes or dtypes are not served"
        batch_shape = shape[:-2] if found.batch_shape is None else found.batch_shape
        rows, n = found.size or shape[-2:]
        values = dict(zip(self._option_names, options, strict=True), shared=found.shared)
        problem = Problem.of(self.name, math.prod(batch_shape), n, rows, DTYPE_NAMES[dtype], found.nrhs, values)
        return Request(problem, batch_shape, tuple(operands), found.outputs, found.vector)

    def options_of(self, problem: Problem) -> Options:
        return tuple([problem.option(option.name) for option in self.options])

    def problem(self, batch: int, n: int, rows: int, dtype: str, nrhs: int = 0, **given: Any) -> Problem:
        """With the default of each option that is not given. `shared` may be given too."""
        values = {option.name: option.default for option in self.options} | given
        return Problem.of(self.name, batch, n, rows, dtype, nrhs, values)

    def _places(self, role: Role) -> tuple[int, ...]:
        return tuple(at for at, output in enumerate(self.outputs) if output.role is role)


RECORDS: dict[str, Op] = {}  # of every op. Modules that the package imports at once must not read it as they load.
OPS: dict[str, Op] = {}  # without the internal ones: those that users call and tables rank


def register(op: Op) -> None:
    """Raises ValueError for a record that generic code would misread."""
    if faults := _faults(op):
        raise ValueError(f"the record of {op.name} is incomplete: {'; '.join(faults)}")
    RECORDS[op.name], DEFAULTS[op.name] = op, {option.name: option.default for option in op.options}
    if not op.internal:
        OPS[op.name] = op


def _faults(op: Op) -> list[str]:
    names = [part.name for parts in (op.operands, op.outputs, op.options) for part in parts]
    order = [{Role.INFO: 1, Role.KEPT: 2}.get(output.role, 0) for output in op.outputs]
    asks_for_factors = [option.name for option in op.options[-1:]] == [KEEP_FACTORS]
    demands = {
        "another op has its name": op.name not in RECORDS,
        "two of its operands, outputs and options have one name": len(set(names)) == len(names),
        "its first operand must be a matrix": op.operands[0] == Operand(op.operands[0].name),
        "its outputs must be the results, then at most one info, then those kept": order == sorted(order)
        and order[:1] == [0]
        and order.count(1) <= 1,
        f"kept outputs and a last option {KEEP_FACTORS} go together": asks_for_factors == bool(op.kept),
        "its derivative has no differentiable output": not op.derivative or bool(op.differentiable),
        "its derivative saves what it does not have": not op.derivative or len(op.saved) == len(op.derivative.saved),
        "an option's default is not among its values": all(option.allows(option.default) for option in op.options),
        "a string option must list its choices": all(option.choices for option in op.options if str in option.types),
        "tables can rank by adjoint and mode only": all(o.name in RANKED_OPTIONS for o in op.ranked_options),
        "only a rectangular op can be never_wide": op.rectangular or not op.never_wide,
        "an op that torch lacks must word its own failure": op.in_torch or op.info_at is None or bool(op.failure),
        "an op that torch lacks needs a derivative": op.in_torch or bool(op.derivative),
    }
    return [fault for fault, holds in demands.items() if not holds]
