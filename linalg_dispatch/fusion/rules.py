"""The table of rules: for each of torch's operators, by its name, a loop or else other operators.

An operator that has no rule is spelt as torch's own compiler would, and a form that works in place as a copy. The first
such spelling may take two seconds to import SymPy, so the common operators have rules.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .linear_algebra import TORCHS
from .moves import MOVES


class Map(NamedTuple):
    """An expression in the operator's arguments, by their names. They come in the dtype that torch computes in, but for
    a `condition` or a `mask`. {one} and {zero} have that dtype too. The functions are CUDA's, or in fusion/maths.cuh.
    """

    expression: str
    takes_complex: bool = False
    keeps_dtype: bool = False  # it computes in its operands' dtype, whatever that of its result


class Reduce(NamedTuple):
    combine: str  # {0} and {1}
    of_nothing: int | None  # its result for no elements


Rewrite = Callable[..., Any]  # takes the operator's arguments, and returns its result or NotImplemented

_ANGLE_OF_MINUS_ZERO = torch.tensor(-0.0, device="cpu").angle().item()


def _power(base: Any, exponent: Any) -> Any:
    """The exponents that torch treats apart."""
    if (
        isinstance(exponent, Tensor)
        or not isinstance(base, Tensor)
        or not (base.is_floating_point() or base.is_complex())
    ):
        return NotImplemented
    ways: dict[Any, Callable[[], Tensor]] = {
        0: lambda: torch.ones_like(base),
        1: base.clone,
        2: lambda: base * base,
        3: lambda: base * base * base,
        0.5: base.sqrt,
        -0.5: base.rsqrt,
        -1: base.reciprocal,
        -2: lambda: (base * base).reciprocal(),
    }
    return ways[exponent]() if type(exponent) in (int, float) and exponent in ways else NotImplemented


def _rounded_quotient(a: Tensor, b: Any, *, rounding_mode: str | None = None) -> Any:
    return torch.floor_divide(a, b) if rounding_mode == "floor" else NotImplemented


def _angle(a: Tensor) -> Any:
    """Later releases of torch take -0 for a negative number."""
    if not (_ANGLE_OF_MINUS_ZERO and a.is_floating_point()):
        return NotImplemented
    return torch.where(a != a, a, a.signbit().to(a.dtype) * math.pi)


def _clamp(a: Tensor, min: Any = None, max: Any = None) -> Tensor:
    a = a if min is None else a.clamp_min(min)
    return a if max is None else a.clamp_max(max)


def _mean(a: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: torch.dtype | None = None) -> Tensor:
    total = a.sum(dim, keepdim, dtype=dtype)
    return total / (a.numel() // max(total.numel(), 1))


def _variance(a: Tensor, dim: Any = None, *, correction: Any = None, keepdim: bool = False) -> Tensor:
    centred = a - a.mean(dim, True)
    squares = (centred * centred.conj()).real.sum(dim, keepdim)
    return squares / max(0, a.numel() // max(squares.numel(), 1) - (1 if correction is None else correction))


def _vector_norm(a: Tensor, ord: Any = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    a, dims = a.to(dtype or a.dtype), tuple(range(a.ndim)) if dim is None else dim
    if ord == 2:
        return (a * a.conj()).real.sum(dims, keepdim).sqrt()
    if ord == 0:
        return (a != 0).sum(dims, keepdim).to(a.dtype.to_real())
    if abs(ord) == math.inf:
        return (torch.amax if ord > 0 else torch.amin)(a.abs(), dims, keepdim)
    return (a.abs() ** ord).sum(dims, keepdim) ** (1 / ord)


def _on_the_diagonal(a: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    whole = a.new_zeros((*a.shape[:-1], *[a.shape[-1] + abs(offset)] * 2))
    whole.diagonal(offset, -2, -1).copy_(a)
    return whole.movedim((-2, -1), (dim1, dim2)).contiguous()


def _filled(value: Any = None) -> Rewrite:
    """For `zeros_like`, `new_full` and their kin, which read no element of their operand."""

    def rewrite(like: Tensor, *given: Any, dtype: Any = None, device: Any = None, **_: Any) -> Tensor:
        has_size = bool(given) and isinstance(given[0], (list, tuple))
        fill = given[has_size] if value is None else value
        return torch.full(
            given[0] if has_size else like.shape, fill, dtype=dtype or like.dtype, device=device or like.device
        )

    return rewrite


def _of_reals(*names: str) -> dict[str, Map]:
    return {name: Map(f"{name}({{self}})") for name in names}


def _with_complex(keeps_dtype: bool = False, **expressions: str) -> dict[str, Map]:
    return {name: Map(expression, True, keeps_dtype) for name, expression in expressions.items()}


_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_TRUTH = {"logical_and": "&&", "logical_or": "||", "logical_xor": "!="}

LOOPS: dict[str, Map | Reduce] = {
    **_with_complex(
        add="{self} + {other} * {alpha}",
        sub="{self} - {other} * {alpha}",
        rsub="{other} - {self} * {alpha}",
        mul="{self} * {other}",
        div="divide({self}, {other})",
        neg="-{self}",
        reciprocal="divide({one}, {self})",
        sgn="direction({self})",
        sqrt="root({self})",
        rsqrt="divide({one}, root({self}))",
        exp="e_to_the({self})",
        log="logarithm({self})",
        sin="sine({self})",
        cos="cosine({self})",
        pow="power({self}, {exponent})",
        conj_physical="conj({self})",
        _conj_physical="conj({self})",
        where="{condition} ? {self} : {other}",
        masked_fill="{mask} ? {value} : {self}",
        clone="{self}",
        _to_copy="{self}",
        lift_fresh_copy="{self}",
        copy="{src}",
        fill="{value}",
        zero="{zero}",
    ),
    **_with_complex(
        keeps_dtype=True,
        abs="magnitude({self})",
        eq="equal({self}, {other})",
        ne="!equal({self}, {other})",
        isnan="!equal({self}, {self})",
        logical_not="is_zero({self})",
        **{name: f"!is_zero({{self}}) {sign} !is_zero({{other}})" for name, sign in _TRUTH.items()},
    ),
    **{name: Map(f"{{self}} {sign} {{other}}", keeps_dtype=True) for name, sign in _COMPARISONS.items()},
    **_of_reals("tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc"),
    **_of_reals("exp2", "expm1", "log2", "log10", "log1p", "lgamma"),
    **{name: Map(f"whole<{name.upper()}>({{self}})") for name in ("floor", "ceil", "trunc", "round")},
    **{name: Map(f"{name}({{self}}, {{other}})") for name in ("atan2", "hypot", "copysign", "maximum", "minimum")},
    **{
        f"bitwise_{name}": Map(f"{{self}} {sign} {{other}}") for name, sign in (("and", "&"), ("or", "|"), ("xor", "^"))
    },
    "bitwise_not": Map("inverted({self})"),
    "fmax": Map("{other} != {other} || {self} > {other} ? {self} : {other}"),
    "fmin": Map("{other} != {other} || {self} < {other} ? {self} : {other}"),
    "clamp_min": Map("maximum({self}, {min})"),
    "clamp_max": Map("minimum({self}, {max})"),
    "sign": Map("direction({self})"),
    "signbit": Map("is_negative({self})", keeps_dtype=True),
    "angle": Map("angle({self})", True, True),
    "complex": Map("from_parts({real}, {imag})", keeps_dtype=True),
    "sigmoid": Map("{one} / ({one} + exp(-{self}))"),
    "relu": Map("maximum({self}, {zero})"),
    "threshold_backward": Map("{self} <= {threshold} ? {zero} : {grad_output}"),
    "tanh_backward": Map("{grad_output} * ({one} - {output} * {output})"),
    "sigmoid_backward": Map("{grad_output} * ({one} - {output}) * {output}"),
    "fmod": Map("leftover({self}, {other})"),
    "remainder": Map("modulo({self}, {other})"),
    "floor_divide": Map("divide_down({self}, {other})"),
    "sum": Reduce("{0} + {1}", 0),
    "prod": Reduce("{0} * {1}", 1),
    "any": Reduce("{0} || {1}", 0),
    "all": Reduce("{0} && {1}", 1),
    "amax": Reduce("maximum({0}, {1})", None),
    "amin": Reduce("minimum({0}, {1})", None),
}
TRUNCATED_QUOTIENT = Map("divide_toward_zero({self}, {other})")  # `div` with that `rounding_mode`

# A rewrite comes before a loop of the same name.
REWRITES: dict[str, Rewrite] = {
    **TORCHS,
    **MOVES,
    "pow": _power,
    "div": _rounded_quotient,
    "round": lambda a, *, decimals=0: (a * 10.0**decimals).round() / 10.0**decimals if decimals else NotImplemented,
    "angle": _angle,
    "clamp": _clamp,
    "trace": lambda a: a.diagonal().sum(),
    "diag_embed": _on_the_diagonal,
    "mean": _mean,
    "var": _variance,
    "std": lambda *given, **options: _variance(*given, **options).sqrt(),
    "linalg_vector_norm": _vector_norm,
    "polar": lambda size, angle: torch.complex(size * angle.cos(), size * angle.sin()),
    "_is_all_true": torch.all,
    "_is_any_true": torch.any,
    **{f"{name}_like": _filled(value) for name, value in (("zeros", 0), ("ones", 1), ("full", None), ("empty", 0))},
    **{f"new_{name}": _filled(value) for name, value in (("zeros", 0), ("ones", 1), ("full", None))},
    "new_empty": lambda like, size, **options: torch.empty(
        size, dtype=options.get("dtype") or like.dtype, device=like.device
    ),
    "new_empty_strided": lambda like, size, strides, **options: torch.empty_strided(
        size, strides, dtype=options.get("dtype") or like.dtype, device=like.device
    ),
    "_new_zeros_with_same_feature_meta": lambda tangent, like, *, self_num_batch_dims=0: tangent.new_zeros(
        (*tangent.shape[:self_num_batch_dims], *like.shape)
    ),
}
