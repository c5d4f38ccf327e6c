"""The matrix exponential, and its Frechet derivative L(A, E) as the internal op `matrix_exp_frechet`.

The tangent of e^A is L(A, dA), and the gradient is L(A^H, g). The derivatives of L are L again, at twice the order.
"""

from __future__ import annotations

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import Aten, Decomposition, Derivative, Op, Operand, Output, Shapes, register
from ..core.request import Tensors, row_major
from ..core.stock import stock
from ..frontend import displaced, routing
from ..frontend.calling import dispatch, or_else
from ..frontend.forward_call import ForwardCall
from . import exponential_steps, parts
from .formulas import Gradients
from .parts import MATRIX


@or_else(stock.matrix_exp)
def matrix_exp(input: Tensor) -> Tensor | None:
    """The matrix exponential, as `torch.linalg.matrix_exp`.

    `input` is (*, n, n), and so is the result. Each matrix is scaled by its own amount, so any norm will do. From
    n = 2, a matrix that is not finite gives NaN, and spares the others. On our kernels, which reach n = 64, or 48 in
    complex128, it is one launch and does not wait for the device. Larger matrices wait, as torch's do.

    >>> import torch, linalg_dispatch as ld
    >>> rates = torch.tensor([[-1.0, 1.0], [3.0, -3.0]], dtype=torch.float64)
    >>> ld.matrix_exp(1000 * rates)
    tensor([[0.7500, 0.2500],
            [0.7500, 0.2500]], dtype=torch.float64)
    """
    return parts.first(dispatch("matrix_exp", (input,)))


def _by_torch(a: Tensor) -> Tensors:
    """torch's own raises if the batch dimensions cannot be viewed as one."""
    return (_by_stock(a.contiguous()),)


def _by_stock(a: Tensor) -> Tensor:
    """On a GPU, torch squares for ever a matrix whose norm is infinite. It gets through one of NaN."""
    if a.shape[-1] > 1:
        is_bounded = a.abs().sum(-2, keepdim=True).isfinite().all(-1, keepdim=True)
        a = torch.where(is_bounded, a, torch.nan)
    return stock.matrix_exp(a)


def frechet(call: ForwardCall, a: Tensor, direction: Tensor) -> Tensor:
    return call.run("matrix_exp_frechet", (a, direction), ())[0]


def _with_corner(diagonal: Tensor, corner: Tensor) -> Tensor:
    """[[A, E], [0, A]]. A function of it is [[f(A), L(A, E)], [0, f(A)]]."""
    return torch.cat([torch.cat([diagonal, corner], -1), torch.cat([torch.zeros_like(diagonal), diagonal], -1)], -2)


def _corner_of(blocks: Tensor) -> Tensor:
    n = blocks.shape[-1] // 2
    return blocks.narrow(-2, 0, n).narrow(-1, n, n)


def _frechet_by_torch(a: Tensor, direction: Tensor) -> Tensors:
    """A large direction would make torch halve A too often, so it goes in at a size near 1."""
    size = direction.abs().amax((-2, -1), keepdim=True).clamp(min=1).log2().floor().exp2()
    return (_corner_of(_by_stock(_with_corner(a, direction / size))) * size,)


def second_derivative(call: ForwardCall, a: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """It is symmetric in its two directions."""
    return _frechet_jvp(call, a, first, second, None)[0]


def _frechet_jvp(call: ForwardCall, a: Tensor, e: Tensor, da: Tensor | None, de: Tensor | None) -> Tensors:
    if da is None:
        assert de is not None
        return (frechet(call, a, de),)
    moved = _with_corner(da, torch.zeros_like(da) if de is None else de)
    return (_corner_of(frechet(call, _with_corner(a, e), moved)),)


def _frechet_vjp(call: ForwardCall, a: Tensor, e: Tensor, g: Tensor) -> Gradients:
    ga = second_derivative(call, a.mH, e.mH, g) if call.needs_matrix else None
    return ga, frechet(call, a.mH, g) if call.needs_rhs else None


def _in_aten(a: Tensor) -> Tensor | None:
    return parts.first(routing.run("matrix_exp", (a,), ()))


def _takes_our_derivative(a: Tensor) -> bool:
    """torch's exponentiates a matrix of twice the order, and takes several launches to set that up.

    In the midst of a transform or a trace ours could only do the same, and there torch's still reaches our kernels.
    """
    _, _, transformed, watched = torch_private.ambient_state()
    return not (transformed or watched)


def _without_its_operator(a: Tensor) -> Tensor:
    """Every spelling of torch's own comes back to the one operator."""
    if a.ndim < 2 or a.shape[-2] != a.shape[-1] or not (a.is_floating_point() or a.is_complex()):
        raise RuntimeError(f"linalg.matrix_exp takes square matrices of floating point, not {a.shape} of {a.dtype}")
    if not a.numel():
        return a.clone()
    return exponential_steps.compute(a.to(torch.promote_types(a.dtype, torch.float32)))[0].to(a.dtype)


displaced.WAYS_ROUND["linalg_matrix_exp"] = _without_its_operator

_IN_STEPS = Decomposition(lambda _: None, lambda *_: exponential_steps.compute, exponential_steps.work_bytes)

register(
    Op(
        "matrix_exp",
        operands=(MATRIX,),
        outputs=(Output("X"),),
        shape_rule=lambda a: Shapes((row_major(a.shape, a.dtype),)),
        by_torch=_by_torch,
        derivative=Derivative(
            lambda call, a, g: (frechet(call, a.mH, g),),
            lambda call, a, da: (frechet(call, a, da),),
            saved=("A",),
            slow_to_compile=("matrix_exp_frechet",),
        ),
        aten=Aten("linalg_matrix_exp", _in_aten, takes_our_derivative=_takes_our_derivative, takes_half=True),
        decomposition=_IN_STEPS,
    )
)
register(
    Op(
        "matrix_exp_frechet",
        operands=(MATRIX, Operand("E")),
        outputs=(Output("L"),),
        shape_rule=parts.in_a_direction,
        by_torch=_frechet_by_torch,
        derivative=Derivative(_frechet_vjp, _frechet_jvp, saved=("A", "E")),
        decomposition=_IN_STEPS,
        internal=True,
    )
)
