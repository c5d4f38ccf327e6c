"""What the tests need to know of an op, beyond what its record in the library says."""

import enum
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import torch

N = 3
SQUARES = (2, N, N)
BOTH = (False, True)


def rhs(left):
    return (2, N, 2) if left else (2, 2, N)


class Case(NamedTuple):
    """A small, well-conditioned call, written for any namespace with torch's signatures."""

    name: str  # it starts with that of the function
    function: Callable  # (namespace, *tensors) -> a differentiable tensor, or a tuple of them
    shapes: tuple
    swaps_rows: bool = False
    is_compiled: bool = False  # it goes through torch.compile too, as an op's first case does

    @property
    def op(self):
        return self.name.split("-")[0].removesuffix("_ex")

    def inputs(self, dtype=torch.float64, device="cpu", batch=(), requires_grad=False):
        generator = torch.Generator().manual_seed(0)
        tensors = [torch.randn((*batch, *shape), dtype=dtype, generator=generator) for shape in self.shapes]
        tensors[0] = (tensors[0] / 2 + 3 * torch.eye(*self.shapes[0][-2:])).roll(int(self.swaps_rows), -2)
        return tuple(tensor.to(device).requires_grad_(requires_grad) for tensor in tensors)


class Bad(enum.Enum):
    """What an op makes of a matrix that its record's `spoil` has been at."""

    FAILS = enum.auto()  # `info` marks it, and a form that raises names it
    STANDS = enum.auto()  # its result is as right as any
    NOT_FINITE = enum.auto()  # nothing is reported, but the first result shows it


def zero_the_third_column(matrix):
    """Elimination then breaks down at the third step, exactly, in any order of operations."""
    matrix[:, 2] = 0


class OpTests(NamedTuple):
    """What is true of an op. It enrols the op in every shared test, and those name no op."""

    op: str
    # Takes the operands, the results, a tolerance and the options. It states the op's identity, and yields pairs of a
    # description and, for each matrix, a flag or a residual that is a few eps for a stable routine.
    grade: Callable
    cases: Sequence[Case]  # for derivatives. The first also runs on the real kernels, and returns every such output.
    served_by: Sequence[str]  # the backends that must not decline a few small matrices

    # How it is called.
    matrices: Callable = lambda draw, **options: (draw.conditioned(),)  # the operands but B, from a samples.Draw
    keywords: Mapping = MappingProxyType({})  # that every call needs
    b_comes_first: bool = False  # in the public function
    b_has_as_many_dimensions: bool = False  # as A, or one less
    needs_square: Callable = lambda **options: False  # in these forms, though the op is rectangular
    unread: Callable | None = None  # (n, **options) -> the entries of the matrix that the op must not read
    transposed_form: Mapping | None = None  # the options with which its routes read B the other way
    bad_options: Sequence[dict] = ()
    bad_operands: Mapping = MappingProxyType({})  # beyond the usual mistakes: functions of sound operands, by name
    forgives: Sequence[str] = ()  # the names of those usual mistakes that are none for torch's version
    casts: bool = False  # torch converts a B or an `out` of another dtype
    fills_an_operand: bool = True  # its first result, if a matrix, can go into its last operand that is one

    # What it is compared with.
    # The public function, written with torch's others and none of the library's code. It stands for torch's own where
    # torch lacks the op, and in tests of derivatives where torch's are wrong.
    reference: Callable | None = None
    torch_differentiates: bool = True  # in reverse mode. If not, every derivative is compared with the reference's.
    torchs_gradient_is_inexact: bool = False  # on its own samples, where the reference's then stands for it
    # Where torch's version fails on a valid call, it calls that otherwise, for a result in the same layouts.
    ask_torch: Callable = lambda call, operands, **options: call(operands, **options)
    invariants: Callable = lambda result: result  # what two correct routines agree on
    unique: Callable | None = None  # the results -> one smooth tensor that they agree on, if `telling_output` is none
    as_on_a_gpu: Callable = lambda result: result  # torch's result on the CPU, in the layouts that it has on a GPU
    differentiated: Callable = lambda matrix, **options: matrix  # the part of it where torch's derivative is right
    # (the call's trace, the matrix) -> the size in eps of what that route's iteration drops. The oracle allows for it.
    cutoff: Callable | None = None

    # Hard matrices.
    # The operand for a problem that many times as large. None if the results would not stay in range.
    scaled: Callable | None = lambda matrix, scale: matrix * scale
    scales_b: bool = True  # along with it
    # Changing this entry of the identity matrix shows, exactly, in that output. None if the op has a cutoff.
    telling_entry: tuple[int, int] | None = (1, 0)
    telling_output: int = 0
    beside_the_identity: Callable = lambda batch, n: ()  # the operands between the matrix and B that leave it so
    spoil: Callable = zero_the_third_column  # of one matrix, in place
    if_spoilt: Bad | None = None
    bad_info: int = 3

    # Its routes.
    recorded_as: str = ""  # the op that runs instead when a gradient is wanted
    lightest_form: Mapping = MappingProxyType({})  # the options with which every backend takes a large batch at once
    looped_by: Sequence[str] = ()  # the backends that take a matrix at a time for this op, though not for all
    served_singly_by: Sequence[str] = ()  # those of `served_by` that may decline a batch
    largest_on_chip: Callable = lambda dtype: 64 if dtype == "complex128" else 128  # the order that `custom` must take
    kernel_classes: int = 1  # the kernels that first calls of orders 1 to 64 wait for
    compiled_as: Sequence[str] = ("",)  # the variants of `custom` that reach all its sources. "tiny" is order 4.
    waits: Callable = lambda route, batch, n: False  # for the device, in its quietest form, though it can be captured
    needs_the_host: Callable = lambda route, n: False  # so that it waits, and cannot be captured either
    products_in_torch: int = 0  # that its `by_torch` makes as the library's own
    swept_on: Sequence[str] = ("H100", "H200")  # the GPUs whose tables ship. With none, it has only its default table.
    cost_of_check: int = 1  # of the sweep's check, in multiples of the usual. One that sums a series is dearer.
    measured_outputs: slice = slice(None)  # those that the sweep's check covers

    # torch's samples of it.
    has_opinfo: bool = True  # wherever torch has the function
    opinfo_parts: int = 1  # into which they are split, to spread their kernels over workers
    condition: Callable = lambda matrix, **options: torch.linalg.cond(matrix)  # of the problem, for each matrix
    inner_calls: Callable = lambda **options: 0  # of our other ops, that torch's kernel makes when it is left a call
