"""Batched products of small matrices, which cuBLAS pads to tiles many times their size.

The op is optional: any product that our kernels do not take is torch's, with its TF32 setting and its own derivative.
"""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch import Tensor

from ..core import torch_private
from ..core.op import Aten, Derivative, Op, Output, Shapes, register
from ..core.problem import is_small_product
from ..core.request import DTYPE_NAMES, Layout, Tensors
from ..core.stock import stock
from ..dispatch.scopes import pinned, traces
from ..dispatch.selection import governing
from ..frontend import displaced, routing, subclasses
from ..frontend.calling import dispatch, or_else
from ..frontend.forward_call import ForwardCall
from ..frontend.routing import Route
from . import parts, product
from .formulas import Gradients
from .parts import MATRIX, RIGHT_HAND_SIDE

# Our derivative costs the host about 60 us more than torch's, which it takes this many small products to earn back.
_FEWEST_WITH_A_DERIVATIVE = 8192
_NOT_SMALL = "only batches of small products are served, in full precision"

_is_compiling = torch.compiler.is_compiling


@or_else(stock.matmul, widens=False)
def matmul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor | None:
    """The matrix product, as `torch.linalg.matmul`, and faster on batches of small matrices.

    `input` is (*, m, k) and `other` (*, k, n), and the batches broadcast. Either may be a vector (k,). Returns
    (*, m, n), less the dimension that a vector lacks. It does not wait for the device.

    Our kernels take a batch in which at most one of m, k and n is over 64, and never use TF32. Any other product is
    torch's, and so is every one under autocast. `accelerate(matmul=True)` reaches `@` and `einsum` too.

    >>> import torch, linalg_dispatch as ld
    >>> ld.matmul(torch.ones(1000, 3, 4), torch.ones(4, 2)).shape
    torch.Size([1000, 3, 2])
    """
    if type(input) is type(other) is Tensor and out is None and not traces and _is_plainly_torchs(input, other):
        return torch.matmul(input, other)
    outputs = dispatch("matmul", (input, other), (), None if out is None else (out,), "", _detour)
    return None if outputs is None else outputs[0]


def _is_plainly_torchs(a: Tensor, b: Tensor) -> bool:
    """Most products of a program are, and should not pay for a look at the plan cache."""
    if _is_compiling() or a.is_nested or b.is_nested or a.ndim < 2 or b.ndim < 2:
        return False
    return (a.ndim + b.ndim == 4 and pinned.get() is None) or not _may_be_small(a, b)


def _may_be_small(a: Tensor, b: Tensor) -> bool:
    shape = b.shape
    return is_small_product(a.shape[-2], shape[-2], shape[-1])


def _detour(operands: Tensors, out: Any) -> Route | str | None:
    """Why the call is torch's, or how it becomes a product of matrices."""
    a, b = operands
    if not (subclasses.is_served(a) and subclasses.is_served(b)):
        return routing.NOT_DENSE
    if a.is_nested or b.is_nested or torch.is_autocast_enabled("cuda" if a.is_cuda else "cpu"):
        return _NOT_SMALL
    if a.ndim < 2 or b.ndim < 2:
        return _with_a_vector if out is None and _is_batch_and_vector(a, b) else _NOT_SMALL
    if not _is_small(a, b) or (_is_compiling() and not (a.is_cuda and a.ndim + b.ndim > 4)):
        return _NOT_SMALL
    if (a.requires_grad or b.requires_grad) and _is_too_few_to_differentiate(a, b):
        return "with a derivative, so few products are quicker in torch"
    return None


def _is_batch_and_vector(a: Tensor, b: Tensor) -> bool:
    """What is not plainly valid is left for torch to refuse, in its words."""
    is_alike = a.dtype == b.dtype and a.layout == b.layout == torch.strided
    return is_alike and a.ndim * b.ndim > 2 and a.shape[-1] == b.shape[-min(b.ndim, 2)]


def _with_a_vector(operands: Tensors, out: Tensors | None) -> Tensors:
    a, b = operands
    return (matmul(a[None], b).squeeze(-2) if a.ndim == 1 else matmul(a, b[:, None]).squeeze(-1),)


def _is_small(a: Tensor, b: Tensor) -> bool:
    """A cheap first look, since most products of a program are none of our business."""
    return a.dtype in DTYPE_NAMES and _may_be_small(a, b)


def _is_too_few_to_differentiate(a: Tensor, b: Tensor) -> bool:
    if not torch.is_grad_enabled() or _is_compiling() or governing(pinned.get(), "matmul"):
        return False
    return max(a.shape[:-2].numel(), b.shape[:-2].numel()) < _FEWEST_WITH_A_DERIVATIVE


# For accelerate(). torch has not checked the arguments yet, and neither of these operators broadcasts its factors.


def _bmm(a: Tensor, b: Tensor, *, out: Tensor | None = None) -> Tensor | None:
    if a.dtype not in DTYPE_NAMES or a.ndim != 3 or b.ndim != 3 or a.shape[0] != b.shape[0] or not _is_small(a, b):
        return None
    if out is None:
        return parts.first(routing.run("matmul", (a, b), ()))
    return out if routing.run_into("matmul", (a, b), (), (out,)) else None


def _is_too_large(a: Tensor, b: Tensor) -> bool:
    first, second = a.shape, b.shape
    return len(first) == len(second) == 3 and not is_small_product(first[1], second[1], second[2])


def _baddbmm(c: Tensor, a: Tensor, b: Tensor, *, beta: Any = 1, alpha: Any = 1, out: Tensor | None = None) -> Any:
    """Like torch's, it takes two passes. As there, a factor of zero means that its term is not read."""
    if a.dtype not in DTYPE_NAMES or c.dtype != a.dtype or c.device != a.device or not torch_private.is_dense(c):
        return None
    shape = (*a.shape[:-1], *b.shape[-1:])
    fits = c.ndim <= 3 and all(size in (1, whole) for size, whole in zip(c.shape[::-1], shape[::-1], strict=False))
    is_plain = {type(alpha), type(beta)} <= {int, float} and alpha != 0
    if not (fits and is_plain) or (
        out is not None and (out.shape, out.dtype, out.device) != (shape, c.dtype, c.device)
    ):
        return None
    if (found := _bmm(a, b)) is None:
        return None
    out = found if out is None else out
    if beta == 0:
        return torch.mul(found, alpha, out=out) if alpha != 1 or out is not found else found
    if beta == 1:
        return torch.add(c, found, alpha=alpha, out=out)
    return torch.add(found if alpha == 1 else found.mul_(alpha), c, alpha=beta, out=out)


def _in_place(c: Tensor | None, a: Tensor, b: Tensor, *, beta: Any = 1, alpha: Any = 1, out: Tensor) -> Tensor:
    """torch's own product by `baddbmm_`, the one spelling that we do not override. `out` may be `c`."""
    found = out.new_empty((*a.shape[:-1], *b.shape[-1:]))
    (found if c is None else found.copy_(c)).baddbmm_(a, b, beta=beta, alpha=alpha)
    return out.resize_(found.shape).copy_(found) if out.shape != found.shape else out.copy_(found)


displaced.WAYS_ROUND.update({"baddbmm.out": _in_place, "bmm.out": functools.partial(_in_place, None, beta=0)})


def _shapes(a: Layout, b: Layout) -> Shapes | None:
    return product.shapes(a, b, *product.PLAIN)


def _vjp(call: ForwardCall, a: Tensor, b: Tensor, g: Tensor) -> Gradients:
    ga = product.gradient_for(call, a, g, b, (False, True)) if call.needs_matrix else None
    return ga, product.gradient_for(call, b, a, g, (True, False)) if call.needs_rhs else None


def _jvp(call: ForwardCall, a: Tensor, b: Tensor, da: Tensor | None, db: Tensor | None) -> Tensors:
    terms = [product.product(call, x, y) for x, y in ((da, b), (a, db)) if x is not None and y is not None]
    return (terms[0] if len(terms) == 1 else terms[0] + terms[1],)


register(
    Op(
        "matmul",
        operands=(MATRIX, RIGHT_HAND_SIDE),
        outputs=(Output("C"),),
        shape_rule=_shapes,
        by_torch=lambda a, b: (stock.matmul(a, b),),
        derivative=Derivative(_vjp, _jvp, saved=("A", "B")),
        aten=Aten(
            "bmm", _bmm, (("bmm.out", _bmm), ("baddbmm", _baddbmm), ("baddbmm.out", _baddbmm)), declines=_is_too_large
        ),
        rectangular=True,
        is_optional=True,
    )
)
