"""Every use of torch's private API, so that a torch upgrade has one place to look.

Each stands in for a public call that costs microseconds, or for one that does not exist. Each is looked up once, with
what it costs to do without. Then the public call takes its place, or else the answer that is safe whatever the truth.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from types import SimpleNamespace
from typing import Any, TypeVar

import torch

from . import lookup, torch_public
from .lookup import find

_Function = TypeVar("_Function", bound=Callable[..., Any])

_NO_CALLS = "calls go to torch"
_NO_TRANSFORMS = "calls under torch.func go to torch"
_NO_COMPILING = "compiled programs get torch's own ops"
_NO_SCRIPTS = "TorchScript cannot compile our functions"
_MOST_LEGACY_LEVELS = 64

_grad_enabled = torch.is_grad_enabled


# What runs around a call.

_transforms_active = find("_C._are_functorch_transforms_active", _NO_CALLS)
transforms_active: Callable[[], bool] = _transforms_active or (lambda: True)
_count_modes = find("_C._len_torch_dispatch_stack", _NO_CALLS)
_dispatch_modes = _count_modes or (lambda: 1)
_mode_at = find("_C._get_dispatch_stack_at", "replay and fuse record torch's ops in place of ours")
_graph_task = find("_C._current_graph_task_id", "under accelerate(), a pin that declines a call raises nothing")
_interpreters = find("_C._functorch.get_interpreter_stack", _NO_TRANSFORMS)
_FUNCTIONALIZE = find("_C._functorch.TransformType.Functionalize", _NO_TRANSFORMS)
_enable_forward_ad = find("autograd.forward_ad._set_fwd_grad_enabled", _NO_TRANSFORMS)  # only they can nest a jvp

# Where the dual level cannot be read, one counts as open.
_duals: Any = torch.autograd.forward_ad
if find("autograd.forward_ad._current_level", f"{lookup.SPEED}, and {_NO_COMPILING}") is None:
    _duals = SimpleNamespace(_current_level=0)

# Under this mode the compiler traces a graph, after autograd.
with contextlib.suppress(ImportError):
    import torch._subclasses.functional_tensor
_FunctionalMode = find("_subclasses.functional_tensor.FunctionalTensorMode", _NO_COMPILING)
FunctionalMode: Any = _FunctionalMode or type("NeverEntered", (), {})


def grad_state() -> int:
    """What a guard does not show, as one number."""
    return 2 * _duals._current_level + _grad_enabled()


def ambient_state() -> tuple[bool, bool, bool, bool]:
    """Whether gradients are recorded, a dual level is open, torch.func runs, and a mode or a tracer looks on."""
    watched = (_dispatch_modes() > 0 and not is_recording()) or torch.jit.is_tracing() or _transforms_active is None
    return _grad_enabled(), _duals._current_level >= 0, transforms_active(), watched


def is_recording() -> bool:
    """Whether the only dispatch mode is our recorder, which takes a call of ours as one operator."""
    return count_dispatch_modes() == 1 and _mode_at is not None and hasattr(_mode_at(0), "takes_our_ops")


count_dispatch_modes: Callable[[], int] = _count_modes or (lambda: 0)


def is_transformed() -> bool:
    """Whether a tensor may carry a tangent or a hidden batch dimension. The compiler then gets torch's own op."""
    if _FunctionalMode is None and torch.compiler.is_compiling():
        return True
    return transforms_active() or _duals._current_level >= 0


def is_functionalizing() -> bool:
    """Whether torch.func.functionalize may be among the running transforms. It cannot pass an autograd.Function."""
    if _interpreters is None or _FUNCTIONALIZE is None or _enable_forward_ad is None:
        return True
    return any(level.key() == _FUNCTIONALIZE for level in _interpreters() or ())


def in_backward_pass() -> bool:
    return _graph_task is None or _graph_task() != -1


def forward_ad_enabled() -> AbstractContextManager[None]:
    return _enable_forward_ad(True) if _enable_forward_ad else contextlib.nullcontext()


_precision = find("_C._get_fp32_precision_getter")


def matmul_precision() -> str:
    """`torch.backends.cuda.matmul.fp32_precision`, in a fifth of the time."""
    return _precision("cuda", "matmul") if _precision else torch.backends.cuda.matmul.fp32_precision


# Inside a kernel that stands in for one of autograd's.

_TORCHS_DERIVATIVES = "accelerate() keeps torch's derivatives of eigh and svd"
with contextlib.suppress(ImportError):
    import torch._functorch.utils

# An autograd.Function for the running level of torch.func alone, as torch's own kernels are; the scope in which it may
# be applied; and the scope in which a call passes autograd by.
_OneLevelFunction = find("autograd.function._SingleLevelFunction", _TORCHS_DERIVATIVES)
OneLevelFunction: Any = _OneLevelFunction or object
at_one_level = find("_functorch.utils.enable_single_level_autograd_function", _TORCHS_DERIVATIVES)
beneath_autograd = find("_C._AutoDispatchBelowAutograd", _TORCHS_DERIVATIVES)
can_replace_derivatives = bool(_OneLevelFunction and at_one_level and beneath_autograd)


# Inside a kernel that stands in for one of autocast's.

_AUTOCAST_STAYS = "autocast reaches the products inside torch's linear algebra"
_DispatchKey = find("_C.DispatchKey", _AUTOCAST_STAYS)
_keys_after = find("_C._dispatch_keyset_full_after", _AUTOCAST_STAYS)
_has_kernel = find("_C._dispatch_has_kernel_for_dispatch_key", _AUTOCAST_STAYS)


def autocast_kernel(name: str, key: str) -> Callable[..., Any] | None:
    """What the aten operator does at that key today, from the dispatch keys and the arguments. Most pass it by."""
    if _DispatchKey is None or _has_kernel is None or _keys_after is None:
        return None
    if _has_kernel(f"aten::{name}", key):
        return torch.library.get_kernel(f"aten::{name}", key).call_boxed
    packet, _, overload = name.partition(".")
    operator = getattr(getattr(torch.ops.aten, packet), overload or "default")
    # While the compiler traces, the kernel also gets the keys above its own, and those would lead back to it.
    later = _keys_after(getattr(_DispatchKey, key))
    return lambda keys, *args, **kwargs: operator.redispatch(keys & later, *args, **kwargs)


# Beneath a dispatch mode or a tensor subclass, torch switches off the dispatch keys that resolve a lazy conjugate or
# negation. A kernel that makes such a view of its own, as `A.mH` does, then computes as if it had not.

_LOST_BITS = "beneath a dispatch mode, complex results can lack a conjugate"
_LAZY_KEYS = [find(f"_C.DispatchKey.{name}", _LOST_BITS) for name in ("Conjugate", "Negative")]
_is_off = find("_C._dispatch_tls_is_dispatch_key_excluded", _LOST_BITS)
_set_off = find("_C._dispatch_tls_set_dispatch_key_excluded", _LOST_BITS)
_pop_mode = find("_C._pop_torch_dispatch_stack", _LOST_BITS)
_push_mode = find("_C._push_on_torch_dispatch_stack", _LOST_BITS)
_can_mend_bits = None not in (*_LAZY_KEYS, _is_off, _set_off)

ignores_lazy_bits: Callable[[], bool] = functools.partial(_is_off, _LAZY_KEYS[0]) if _can_mend_bits else lambda: False


def with_lazy_bits(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call it with those keys on."""
    if not ignores_lazy_bits():
        return function(*args, **kwargs)
    for key in _LAZY_KEYS:
        _set_off(key, False)
    try:
        return function(*args, **kwargs)
    finally:
        for key in _LAZY_KEYS:
            _set_off(key, True)


class _LazyBitsMode:
    """A subclass of TorchDispatchMode would import dynamo."""

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return with_lazy_bits(operator, *args, **kwargs or {})


# The number of dispatch modes, if one can be put beneath them.
modes_to_mend: Callable[[], int] = (_can_mend_bits and _pop_mode and _push_mode and _count_modes) or (lambda: 0)


def with_lazy_bits_beneath_modes(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The user's modes see its ops as ever, and then one more mode runs each with those keys on."""

    def restack(change: Callable[[list[Any]], list[Any]]) -> None:
        for mode in change([_pop_mode(None) for _ in range(_dispatch_modes())][::-1]):
            _push_mode(mode)

    ours = _LazyBitsMode()
    restack(lambda modes: [ours, *modes])
    try:
        return function(*args, **kwargs)
    finally:
        restack(lambda modes: [mode for mode in modes if mode is not ours])


# What a tensor is.


def _dense_keys() -> int | None:
    """The keys of a dense tensor that owns its values. A key set's bits are independent, so a mask tests a subset."""
    names = "CPU CUDA AutogradCPU AutogradCUDA AutocastCPU AutocastCUDA ADInplaceOrView Conjugate Negative"
    keys = [find(f"_C.DispatchKey.{name}") for name in names.split()]
    if None in keys or not find("_C.DispatchKeySet.raw_repr"):
        return None
    return functools.reduce(int.__or__, [torch._C.DispatchKeySet(key).raw_repr() for key in keys])


_dispatch_keys, _DENSE_KEYS = find("_C._dispatch_keys"), _dense_keys()


def _has_dense_keys(tensor: torch.Tensor) -> bool:
    return not _dispatch_keys(tensor).raw_repr() & ~_DENSE_KEYS  # type: ignore[operator]


# Whether the tensor's values lie, strided, at its data pointer, on the CPU or a CUDA device.
is_dense = _has_dense_keys if _dispatch_keys and _DENSE_KEYS else torch_public.is_dense

# Whether a subclass's `__torch_function__` would be called now. It is not within its own.
overrides_are_on: Callable[[], bool] = find("_C._is_torch_function_enabled") or (lambda: True)

# Whether a tensor may be a view.
is_view: Callable[[torch.Tensor], bool] = find("Tensor._is_view") or (lambda tensor: True)

# A tensor that has outlived its torch.func transform, as the tensor that it wraps. Any op unwraps it too.
unwrap_if_dead = find("_C._functorch.unwrap_if_dead") or (lambda tensor: tensor.view_as(tensor))

_TensorGuards = find("_C._dynamo.guards.TensorGuards")


def guard_for(tensors: Sequence[torch.Tensor], any_batch: Sequence[int] = ()) -> Callable[..., bool] | None:
    """A test of whether other tensors are like these, or None for tensors without strides.

    It is torch.compile's guard, which compares type, dtype, device, sizes, strides, `requires_grad` and the dispatch
    keys in a tenth of the time that Python takes. The keys are those in force, so they also show lazy conjugates and
    negations, inference mode, autocast, torch.func and dispatch modes. They do not show `no_grad` or a dual level.
    """
    if lookup.missing:  # every new kind of call comes by here
        lookup.mention_missing()
    for tensor in tensors:
        if tensor.layout is not torch.strided:
            return None
    if _TensorGuards is None:
        return torch_public.guard_for(tensors, any_batch, ambient_state)
    sizes = strides = None
    if any_batch:
        sizes = [[None, *t.shape[1:]] if at in any_batch else [*t.shape] for at, t in enumerate(tensors)]
        strides = [[*t.stride()] for t in tensors]
    matches = _TensorGuards(*tensors, dynamic_dims_sizes=sizes, dynamic_dims_strides=strides).check
    if matches(*tensors):
        return matches
    # It rejects one tensor in two places, as in solve(A, A).
    each = [guard_for((t,), (0,) * (at in any_batch)) for at, t in enumerate(tensors)] if len(tensors) > 1 else [None]
    return lambda *others: all(guard is not None and guard(t) for guard, t in zip(each, others, strict=True))


_may_be_legacy_batch = find("_C._functorch.is_legacy_batchedtensor") or (
    lambda tensor: type(tensor) is torch.Tensor and not (transforms_active() or is_dense(tensor))
)
# `is_grads_batched` is built on these two, so a torch without them makes no such tensor.
_remove_batch_dim, _add_batch_dim = (getattr(torch.ops.aten, f"_{verb}_batch_dim", None) for verb in ("remove", "add"))


def expose_batch(tensor: torch.Tensor) -> tuple[torch.Tensor, Callable[[torch.Tensor], torch.Tensor]] | None:
    """A gradient of `is_grads_batched=True` with its hidden dimension in front, and what hides that again.

    None for any other tensor. An autograd.Function that is given such a gradient as it is records no graph.
    """
    if _remove_batch_dim and _add_batch_dim and _may_be_legacy_batch(tensor):
        for level in range(1, _MOST_LEGACY_LEVELS):
            if len(exposed := _remove_batch_dim(tensor, level, 0, 0)):  # another level's has the size given
                return exposed, functools.partial(_add_batch_dim, batch_dim=0, level=level)
    return None


# The compilers.

_has_torchscript = hasattr(torch.jit, "script")
_find_builtin = _has_torchscript and find("jit._builtins._find_builtin", _NO_SCRIPTS)
_register_builtin = _has_torchscript and find("jit._builtins._register_builtin", _NO_SCRIPTS)
_set_strategy, _Strategy, _SKIP = (
    find(f"_C._dynamo.eval_frame.{name}")
    for name in ("set_code_exec_strategy", "_FrameExecStrategy", "_FrameAction.SKIP")
)


def script_as(function: Callable[..., Any], torchs: Callable[..., Any]) -> None:
    """Have TorchScript, if this torch has it, compile a call of `function` as one of torch's own."""
    if _find_builtin and _register_builtin:
        _register_builtin(function, _find_builtin(torchs))


def hide_from_dynamo(function: _Function) -> _Function:
    """`torch.compiler.disable` without the import of dynamo or a cost per call, for functions that C++ calls back."""
    if _set_strategy is None or _Strategy is None or _SKIP is None:
        return torch_public.hide_from_dynamo(function)
    _set_strategy(function.__code__, _Strategy(_SKIP, _SKIP))
    return function


def constant_for_dynamo(function: _Function) -> _Function:
    """`torch.compiler.assume_constant_result` without the import of dynamo."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]
    return function


@constant_for_dynamo
def _can_specialise() -> bool:
    return find("fx.experimental.symbolic_shapes.guard_scalar", "a numeric option may break a graph") is not None


def as_constant(number: float) -> float:
    """While compiling: the value of a number that may be symbolic, for which the graph is then specialised."""
    if not torch.compiler.is_dynamo_compiling() or not _can_specialise():  # only dynamo passes a symbol for a number
        return number
    return torch.fx.experimental.symbolic_shapes.guard_scalar(number)


def inductor_uses_cuda_graphs() -> bool:
    """Whether it may, for the graph that is being compiled, as with mode="reduce-overhead"."""
    return "torch._inductor.config" in sys.modules and find("_inductor.config.triton.cudagraphs") is not False


# Devices and memory. Only a build for CUDA has the first two.

_raw_stream = torch.version.cuda and find("_C._cuda_getCurrentRawStream")
_current_device = (torch.version.cuda and find("_C._cuda_getDevice")) or torch.cuda.current_device
_allocators = {kind: find(f"_C._dynamo.guards._empty_strided_{kind}") for kind in ("cpu", "cuda")}


def raw_stream_getter() -> Callable[[int], int]:
    """Device index -> handle of the current stream. `torch.cuda.current_stream` takes thirty times as long."""
    return _raw_stream or (lambda index: torch.cuda.current_stream(index).cuda_stream)


def current_device_getter() -> Callable[[], int]:
    return _current_device


def allocator_for(device: torch.device) -> Callable[[tuple[int, ...], tuple[int, ...], torch.dtype], torch.Tensor]:
    """`empty_strided` without the argument parser and the dispatcher. A CUDA device must be the current one."""
    quick = _allocators.get(device.type)
    return quick or (lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device=device))


def empty_beside(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """A new tensor of shape (0,) on the same device."""
    real = not torch.compiler.is_compiling() and type(tensor) is torch.Tensor and not _dispatch_modes()
    if real and tensor.is_cuda and (quick := _allocators["cuda"]) and tensor.get_device() == _current_device():
        return quick((0,), (1,), dtype)
    return tensor.new_empty(0, dtype=dtype)


# Operators.

_check_errors = find("ops.aten._linalg_check_errors.default") or torch_public.check_info

# `torch.linalg.solve_ex`, with LU and the pivots before `info`.
solve_with_factors = find("_linalg_solve_ex") or torch_public.solve_with_factors


def check_info(info: torch.Tensor, api_name: str) -> None:
    """Wait for the device, and raise in torch's words if a matrix failed."""
    _check_errors(info, api_name, is_matrix=info.ndim == 0)
