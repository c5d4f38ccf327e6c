"""`fuse`. The compiler behind it is imported at the first call on a GPU."""

from __future__ import annotations

import functools
import itertools
import types
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import torch
from torch import Tensor

from ..core import torch_private
from ..core.torch_recording import pytree
from ..recording import session

if TYPE_CHECKING:
    from .explanation import Explanation
    from .fuser import Fuser

_Result = TypeVar("_Result")

named_tuples = types.SimpleNamespace()  # the classes of results, where the compiler can guard them
_numbers = itertools.count()
_all: weakref.WeakValueDictionary[int, Fused[Any]] = weakref.WeakValueDictionary()


class Fused(Generic[_Result]):
    """A function that `fuse` has wrapped. Call it as you would `torch.vmap`'s."""

    def __init__(self, function: Callable[..., _Result], in_dims: Any, out_dims: Any) -> None:
        self._vmapped = torch.vmap(function, in_dims, out_dims)  # which refuses what it must
        functools.update_wrapper(self, function, updated=())
        self._function, self._in_dims, self._out_dims = function, in_dims, out_dims
        self._name = str(getattr(function, "__name__", type(function).__name__))
        self._own: Fuser | None = None
        self._number = next(_numbers)
        _all[self._number] = self

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        """As a method it takes `self` first, for which `in_dims` needs a None."""
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        return Fused, (self._function, self._in_dims, self._out_dims)

    def __call__(self, *args: Any, **kwargs: Any) -> _Result:
        if torch.compiler.is_compiling():
            return self._while_compiling(args, kwargs)
        if not (kind := session.device_type()):
            return self._vmapped(*args, **kwargs)
        fuser = self._own or self._fuser()
        if session.why_not_now(within_replay=True):
            return fuser.by_vmap(kind, args, kwargs)
        return fuser.call(kind, args, kwargs)

    def _fuser(self) -> Fuser:
        with session.aside():
            from .fuser import Fuser

            self._own = self._own or Fuser(self._function, self._in_dims, self._out_dims, self._name)
        return self._own

    def _while_compiling(self, args: Any, kwargs: Any) -> Any:
        """In the Python that the compiler can trace. See compiling.py."""
        leaves, outline = pytree.tree_flatten((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, Tensor)]
        dims = pytree.spread_over((self._in_dims, None), outline)
        is_plain = all(type(leaf) in (Tensor, torch.nn.Parameter, bool, int, float, str, type(None)) for leaf in leaves)
        if dims is None or not is_plain or not torch.compiler.is_dynamo_compiling() or torch_private.is_transformed():
            return self._vmapped(*args, **kwargs)
        described = [_described(leaf, dim) for leaf, dim in zip(leaves, dims, strict=True) if isinstance(leaf, Tensor)]
        others = [
            None
            if isinstance(leaf, Tensor)
            else (torch_private.as_constant(leaf) if type(leaf) in (int, float) else leaf,)
            for leaf in leaves
        ]
        skeleton = pytree.tree_unflatten([*range(len(leaves))], outline)
        number, out_dims, result = _node(
            self._number, skeleton, tuple(others), tuple(described), torch.is_grad_enabled()
        )
        if number < 0:
            return self._vmapped(*args, **kwargs)
        results = torch.ops.linalg_dispatch.mapped(tensors, number)
        return _filled(result, [each.movedim(0, dim) for each, dim in zip(results, out_dims, strict=True)])

    def explain(self) -> Explanation:
        """In words: whether the function is fused, and of each kernel its threads a problem, registers, spills and the
        bytes that it moves. The text's attribute `source` has the generated CUDA.
        """
        from .explanation import explanation

        return explanation(self._own, self._name, bool(session.device_type()))


def _described(tensor: Tensor, dim: int | None) -> tuple[Any, ...]:
    shape = [
        2 if dim is not None and at == dim % tensor.ndim else torch_private.as_constant(size)
        for at, size in enumerate(tensor.shape)
    ]
    return tuple(shape), tensor.dtype, tensor.device, tensor.requires_grad and torch.is_grad_enabled()


def _filled(form: Any, results: list[Tensor]) -> Any:
    """The reverse of `compiling.form_of`."""
    if isinstance(form, int):
        return results[form]
    kind, keys, parts = form
    values = [_filled(part, results) for part in parts]
    if kind in ("dict", "list", "tuple"):
        return dict(zip(keys, values, strict=True)) if kind == "dict" else values if kind == "list" else tuple(values)
    return getattr(named_tuples, kind)(*values) if keys else getattr(named_tuples, kind)(values)


@torch_private.constant_for_dynamo
def _node(fused: int, skeleton: Any, *arguments: Any) -> tuple[int, Any, Any]:
    from . import compiling

    if not (kind := session.device_type()):
        return -1, (), ()
    return compiling.new_node(_all[fused]._fuser(), kind, pytree.tree_flatten(skeleton)[1], *arguments)


def fuse(function: Callable[..., _Result], in_dims: Any = 0, out_dims: Any = 0) -> Fused[_Result]:
    """`torch.vmap`, as one kernel. Also a decorator.

    `function` is ordinary torch for one small problem: elementwise maths, reductions, views, indexing, products and
    linear algebra up to n = 32, with Python loops, outside tensors and modules, and `torch.func` inside. `in_dims` and
    `out_dims` are vmap's. Autograd works through the result, with the backward pass as one more kernel. That sums
    a shared tensor's gradient in the same order each time. NaN and infinities go as in torch.

    The first call records the function and compiles, which takes a few seconds. Its Python runs again only if
    something has changed that it can see. A function that cannot be fused runs as vmap under `accelerate(matmul=True)`,
    with one `DispatchWarning` that says why. Without a GPU it is vmap. `print(fast.explain())` describes the kernels.

    >>> import torch, linalg_dispatch as ld
    >>> device = "cuda" if torch.cuda.is_available() else "cpu"
    >>> def distance(x, covariance):
    ...     return x @ torch.linalg.solve_ex(covariance, x).result
    >>> fast = ld.fuse(distance, in_dims=(0, None))
    >>> fast(torch.ones(1000, 3, device=device), 2 * torch.eye(3, device=device))[:2].tolist()
    [1.5, 1.5]
    """
    if not callable(function):
        raise TypeError(f"fuse takes a function or a module, not {type(function).__name__}")
    return Fused(function, in_dims, out_dims)
