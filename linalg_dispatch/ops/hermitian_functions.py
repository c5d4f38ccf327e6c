"""The square root, the logarithm and the powers of a Hermitian positive definite matrix.

Their derivative L(A, E) is the internal op `hermitian_derivative`, in hermitian_derivative.py. It is its own adjoint.
"""

from __future__ import annotations

import functools
from collections.abc import Callable

from torch import Tensor

from ..core import torch_private
from ..core.op import Aten, Decomposition, Derivative, Op, Option, Output, Shapes, register
from ..core.request import Request, Tensors, row_major
from ..core.stock import stock
from ..frontend import displaced, routing, subclasses
from ..frontend.calling import apply, dispatch, or_else
from ..frontend.forward_call import ForwardCall
from . import hermitian_steps, parts, spectral, work_space
from .hermitian_derivative import EXPONENT, derivative_of
from .parts import MATRIX

_TORCHS_ROOT = getattr(stock, "matrix_sqrth", None)


@or_else(_TORCHS_ROOT)
def matrix_sqrth(input: Tensor) -> Tensor | None:
    """The square root of a Hermitian positive semidefinite matrix, as `torch.linalg.matrix_sqrth` from torch 2.14.

    `input` is (*, n, n), of which only the lower triangle is read. Returns (*, n, n), Hermitian to the bit. A matrix
    that is not finite, or has an eigenvalue below zero by more than rounding, gives NaN and spares the others; torch
    raises for the first, and takes the second for zero. At the sizes of our kernels it does not wait for the device.

    The derivatives are right at repeated eigenvalues, to any order. They need a definite matrix.

    >>> import torch, linalg_dispatch as ld
    >>> ld.matrix_sqrth(torch.tensor([[5.0, 4.0], [4.0, 5.0]])).round(decimals=4).tolist()
    [[2.0, 1.0], [1.0, 2.0]]
    """
    outputs = dispatch("matrix_sqrth", (input,))
    if outputs is None and _needs_no_more_than_values(input):  # torch's own would hide that it is indefinite
        outputs = routing.by_torch("matrix_sqrth", (input,), ())
    return parts.first(outputs)


def matrix_logh(A: Tensor) -> Tensor:
    """The logarithm of a Hermitian positive definite matrix. torch has no such function.

    `A` is (*, n, n), of which only the lower triangle is read. Returns (*, n, n), Hermitian to the bit. A matrix that
    is not finite, or not definite to working precision, gives NaN and spares the others. At the sizes of our kernels it
    does not wait for the device. The derivatives are right at repeated eigenvalues, to any order.

    >>> import torch, linalg_dispatch as ld
    >>> A = torch.eye(2, requires_grad=True)
    >>> ld.matrix_logh(A).sum().backward()
    >>> A.grad.tolist()
    [[1.0, 1.0], [1.0, 1.0]]
    """
    return apply("matrix_logh", (A,), ())[0]


def matrix_powerh(A: Tensor, p: float) -> Tensor:
    """A real power of a Hermitian positive definite matrix. torch's `matrix_power` takes whole numbers only.

    `A` is (*, n, n), of which only the lower triangle is read, and `p` is a Python number. Returns (*, n, n), Hermitian
    to the bit. A matrix that is not finite, or has an eigenvalue below zero by more than rounding, gives NaN and spares
    the others. So does a singular one, if `p` is negative. At the sizes of our kernels it does not wait for the device.
    The derivatives are right at repeated eigenvalues, to any order.

    >>> import torch, linalg_dispatch as ld
    >>> ld.matrix_powerh(torch.tensor([[16.0, 0.0], [0.0, 1.0]]), -0.25).tolist()
    [[0.5, 0.0], [0.0, 1.0]]
    """
    return apply("matrix_powerh", (A,), (float(p) if isinstance(p, float) else p,))[0]  # NumPy's float64 is one


def _needs_no_more_than_values(a: Tensor) -> bool:
    is_valid = subclasses.is_served(a) and spectral.is_matrix(a) and a.shape[-2] == a.shape[-1]
    return is_valid and not spectral.is_recorded(a) and not torch_private.is_transformed()


def _root_in_aten(a: Tensor) -> Tensor | None:
    return parts.first(spectral.unless_failed(routing.run("matrix_sqrth", (a,), ()), spectral.EIGH))


def _root_without_its_operator(a: Tensor) -> Tensor:
    """As torch's own, whose form with `out` comes back to the operator."""
    values, vectors = stock.eigh(a)
    return hermitian_steps.recombined(routing.by_torch, vectors, values.clamp(min=0).sqrt())


displaced.WAYS_ROUND["linalg_matrix_sqrth"] = _root_without_its_operator


def _register(name: str, options: tuple[Option, ...] = (), aten: Aten | None = None, measured_as: str = "") -> None:
    def by_torch(a: Tensor, p: float = 0.0, run: hermitian_steps.Run = routing.by_torch) -> Tensors:
        return hermitian_steps.function_of(run, a, name, p)

    def plan(request: Request, error_prefix: str) -> Callable[..., Tensors]:
        return functools.partial(by_torch, **dict(request.problem.others), run=routing.run_step)

    def formula(call: ForwardCall, a: Tensor, direction: Tensor) -> Tensors:
        return (derivative_of(call, a, direction, name, *call.options),)

    register(
        Op(
            name,
            operands=(MATRIX,),
            options=options,
            outputs=(Output("X"),),
            shape_rule=lambda a, *_: Shapes((row_major(a.shape, a.dtype),)),
            by_torch=by_torch,
            derivative=Derivative(formula, formula, saved=("A",), slow_to_compile=("hermitian_derivative",)),
            aten=aten,
            decomposition=Decomposition(lambda problem: None, plan, work_space.of_hermitian_function),
            in_torch=hasattr(stock, name),
            measured_as=measured_as,
        )
    )


_register("matrix_sqrth", aten=Aten("linalg_matrix_sqrth", _root_in_aten))
_register("matrix_logh", measured_as="matrix_powerh")
_register("matrix_powerh", (EXPONENT,))
