"""torch's private API as recording and replay use it. torch_private.py has the rest, and says how names are found.

If any of the first group is missing, nothing is recorded: `replay` and `fuse` then run their function as it is.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from . import lookup
from .lookup import find

_NO_RECORDING = "replay and fuse record nothing"
_needed = functools.partial(find, cost=_NO_RECORDING)

_push_mode = _needed("_C._push_on_torch_dispatch_stack")
_pop_mode = _needed("_C._pop_torch_dispatch_stack")
_count_function_modes = _needed("_C._len_torch_function_stack")
_function_mode_at = _needed("_C._get_function_stack_at")
_has_kernel = _needed("_C._dispatch_has_kernel_for_dispatch_key")
_COMPOSITE = _needed("_C.DispatchKey.CompositeImplicitAutograd")
_call_kernel_of = _needed("_C._get_operation_overload")
_default_hooks = _needed("_C._autograd._top_saved_tensors_default_hooks")
_push_hooks = _needed("_C._autograd._push_saved_tensors_default_hooks")
_pop_hooks = _needed("_C._autograd._pop_saved_tensors_default_hooks")
_engine = _needed("autograd.Variable._execution_engine")
without_overrides = _needed("_C.DisableTorchFunction")  # a scope in which no class or mode sees a call
next_sequence_number = _needed("_C._autograd._get_sequence_nr")  # of the autograd nodes that this thread makes
sequence_number = _needed("autograd.graph.Node._sequence_nr") and (lambda node: node._sequence_nr())
running_node = _needed("_C._current_autograd_node")
is_all_zeros = _needed("Tensor._is_zerotensor")  # such a tensor has no memory
version_of = _needed("Tensor._version") and (lambda tensor: 0 if tensor.is_inference() else tensor._version)
set_conj, set_neg = _needed("_C._set_conj"), _needed("_C._set_neg")
copy_each = _needed("_foreach_copy_")
make_subclass = _needed("Tensor._make_subclass")
HOOKS = ("_backward_hooks", "_post_accumulate_grad_hooks")  # a tensor's attributes

_broadcast = _needed("utils._pytree._broadcast_to_and_flatten")


class pytree:
    """How `torch.vmap` takes its arguments and results apart. The compiler can trace these."""

    tree_flatten = staticmethod(_needed("utils._pytree.tree_flatten"))
    tree_unflatten = staticmethod(_needed("utils._pytree.tree_unflatten"))
    spread_over = staticmethod(_broadcast)


can_record = all(cost != _NO_RECORDING for cost in lookup.missing.values())


# Modes.


@contextlib.contextmanager
def dispatch_mode(mode: Any) -> Iterator[None]:
    """For any object with `__torch_dispatch__`: a subclass of TorchDispatchMode would import dynamo."""
    _push_mode(mode)
    try:
        yield
    finally:
        _pop_mode(None)


@contextlib.contextmanager
def beneath_dispatch_mode() -> Iterator[None]:
    mode = _pop_mode(None)
    try:
        yield
    finally:
        _push_mode(mode)


def function_modes() -> tuple[Any, ...]:
    """Those in force. `torch.device` makes a new one at each use, so its device stands for it."""
    if not (count := _count_function_modes()):
        return ()
    modes = [mode for mode in map(_function_mode_at, range(count)) if not hasattr(mode, "changes_nothing")]
    return tuple([mode.device if type(mode).__name__ == "DeviceContext" else mode for mode in modes])


def has_saved_tensor_hooks() -> bool:
    return _default_hooks(False) is not None


@contextlib.contextmanager
def without_saved_tensor_hooks() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        while (hooks := _default_hooks(False)) is not None:
            _pop_hooks()
            stack.callback(_push_hooks, *hooks)
        yield


def run_backward(results: Sequence[Tensor], seeds: Sequence[Tensor], sources: Sequence[Tensor], twice: bool) -> None:
    """For its hooks' sake, and keeping the graph. `torch.autograd.grad` would take two seconds to import SymPy."""
    _engine.run_backward(
        tuple(results), tuple(seeds), True, twice, tuple(sources), allow_unreachable=True, accumulate_grad=False
    )


# Operators.


def schema_of(operator: Any) -> Any:
    return operator._schema


def decomposition(operator: Any) -> Callable[..., Any] | None:
    """The kernel that runs it in terms of other operators, if it has no other. Autograd would have called that."""
    name = operator.name()
    if operator.namespace == "prim" or not _has_kernel(name, "CompositeImplicitAutograd"):
        return None
    if any(_has_kernel(name, key) for key in ("CUDA", "CPU", "CompositeExplicitAutograd")):
        return None
    schema = operator._schema
    return functools.partial(_call_kernel_of(schema.name, schema.overload_name)[1], _COMPOSITE)


def spelling(operator: Any) -> Callable[..., Any] | None:
    """The operator in terms of others, as torch's compiler has it. That ends in `prims`, which lead back to aten."""
    if operator.namespace == "prims":
        return getattr(operator, "impl_aten", None)
    return (find("_decomp.decomposition_table", "fuse takes fewer ops") or {}).get(operator)


@contextlib.contextmanager
def above_autograd() -> Iterator[None]:
    """Within an operator's kernel: calls start afresh, as the user's do."""
    keys = torch._C.DispatchKey
    excluded = torch._C._dispatch_tls_local_exclude_set()
    for key in (keys.AutogradFunctionality, keys.AutogradOther, keys.AutogradNestedTensor, keys.ADInplaceOrView):
        excluded = excluded.remove(key)
    with torch._C._ForceDispatchKeyGuard(torch._C._dispatch_tls_local_include_set(), excluded):
        yield


# Compilers, whose kernels no mode sees.

_fuses_scripts = getattr(torch._C, "_jit_texpr_fuser_enabled", None)  # a torch without TorchScript has none
_SCRIPTS = tuple(getattr(torch._C, name) for name in ("ScriptFunction", "ScriptMethod") if hasattr(torch._C, name))
ScriptModule: Any = getattr(torch.jit, "ScriptModule", ())


def scripts_of(value: Any) -> list[Any]:
    """The TorchScript functions that it is or has."""
    if isinstance(value, ScriptModule):
        return [value._c._get_method(name) for name in value._c._method_names()]
    return [value] if isinstance(value, _SCRIPTS) else []


@contextlib.contextmanager
def without_compilers(scripts: Iterable[Any]) -> Iterator[None]:
    """Compiled functions run op by op. A script keeps the plan that it has made, so that goes before and after."""

    def drop_plans() -> None:
        for script in scripts:
            with contextlib.suppress(RuntimeError):  # the legacy executor has none
                script._debug_flush_compilation_cache()

    with contextlib.ExitStack() as stack:
        if "torch._dynamo" in sys.modules:
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        if _fuses_scripts and _fuses_scripts():
            torch._C._jit_set_texpr_fuser_enabled(False)
            stack.callback(torch._C._jit_set_texpr_fuser_enabled, True)
            drop_plans()
            stack.callback(drop_plans)
        yield


# Settings. Each public getter takes microseconds, and these are read at every call.

_precision = find("_C._get_fp32_precision_getter")
_FLAGS = [
    getter
    for name in (
        "_get_cudnn_enabled",
        "_get_cudnn_deterministic",
        "_get_deterministic_algorithms",
        "_get_flash_sdp_enabled",
        "_get_mem_efficient_sdp_enabled",
        "_get_cudnn_sdp_enabled",
        "_get_cublas_allow_fp16_reduced_precision_reduction",
        "_get_cublas_allow_bf16_reduced_precision_reduction",
    )
    if (getter := getattr(torch._C, name, None))  # a torch that lacks the getter lacks the setting
]


def kernel_settings() -> tuple[Any, ...]:
    """The process-wide settings that choose among torch's kernels, TF32 first."""
    if _precision:
        precisions = _precision("cuda", "matmul"), _precision("cuda", "conv"), _precision("cuda", "rnn")
    else:
        cudnn: Any = torch.backends.cudnn
        precisions = torch.backends.cuda.matmul.fp32_precision, cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision
    return *precisions, *[flag() for flag in _FLAGS]


# Memory for a graph. Only a build for CUDA has these.

_THREADS_MAY_FAIL = "another thread's random numbers fail while replay captures a graph"
_pool_functions: list[Any] = [
    torch.version.cuda and find(f"_C._cuda_{name}", _THREADS_MAY_FAIL)
    for name in ("beginAllocateCurrentStreamToPool", "endAllocateToPool", "releasePool")
]
has_pools = all(_pool_functions)
begin_pool, end_pool, release_pool = _pool_functions


def view_of(storage: torch.UntypedStorage, offset: int, shape: Any, strides: Any, dtype: torch.dtype) -> Tensor:
    """`offset` is in bytes."""
    return torch.empty(0, dtype=dtype, device=storage.device).set_(storage, offset // dtype.itemsize, shape, strides)
