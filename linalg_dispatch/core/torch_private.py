"""Every use of torch's private API, so that a torch upgrade has one place to look.

Each stands in for a public call that costs microseconds, or for one that does not exist.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import torch
from torch._subclasses.functional_tensor import FunctionalTensorMode
from torch.autograd import forward_ad

_Function = TypeVar("_Function", bound=Callable[..., Any])

_C = torch._C
_Key = _C.DispatchKey

# A tensor that has outlived its torch.func transform, as the tensor that it wraps.
unwrap_if_dead = _C._functorch.unwrap_if_dead

FunctionalMode = FunctionalTensorMode  # under which the compiler traces a graph, after autograd

transforms_active = _C._are_functorch_transforms_active
_dispatch_keys = _C._dispatch_keys
_TensorGuards: Any = _C._dynamo.guards.TensorGuards
_dispatch_modes = _C._len_torch_dispatch_stack
_is_tracing = _C._is_tracing
_grad_enabled = torch.is_grad_enabled

# The keys of a dense tensor that owns its values. A key set's bits are independent, so a mask tests for a subset.
_DENSE_KEYS = 0
for _name in ("CPU", "CUDA", "AutogradCPU", "AutogradCUDA", "AutocastCPU", "AutocastCUDA", "ADInplaceOrView"):
    _DENSE_KEYS |= _C.DispatchKeySet(getattr(_Key, _name)).raw_repr()
_DENSE_KEYS |= _C.DispatchKeySet(_Key.Conjugate).add(_Key.Negative).raw_repr()


def script_as(function: Callable[..., Any], torchs: Callable[..., Any]) -> None:
    """Have TorchScript compile a call of `function` as one of torch's own."""
    torch.jit._builtins._register_builtin(function, torch.jit._builtins._find_builtin(torchs))


def is_dense(tensor: torch.Tensor) -> bool:
    """Whether the tensor's values lie, strided, at its data pointer, on the CPU or a CUDA device."""
    return not _dispatch_keys(tensor).raw_repr() & ~_DENSE_KEYS


def guard_for(tensors: Sequence[torch.Tensor], any_batch: Sequence[int] = ()) -> Callable[..., bool] | None:
    """A test of whether other tensors are like these, or None for tensors without strides.

    It is torch.compile's guard, which compares type, dtype, device, sizes, strides, `requires_grad` and the dispatch
    keys in a tenth of the time that Python takes. The keys are those in force, so they also show lazy conjugates and
    negations, inference mode, autocast, torch.func and dispatch modes. They do not show `no_grad` or a dual level.
    """
    for tensor in tensors:
        if tensor.layout is not torch.strided:
            return None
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


def grad_state() -> int:
    """What a guard does not show, as one number."""
    return 2 * forward_ad._current_level + _grad_enabled()


def ambient_state() -> tuple[bool, bool, bool, bool]:
    """Whether gradients are recorded, a dual level is open, torch.func runs, and a mode or a tracer looks on."""
    return _grad_enabled(), forward_ad._current_level >= 0, transforms_active(), _dispatch_modes() > 0 or _is_tracing()


def is_transformed() -> bool:
    """Whether a tensor may carry a tangent or a hidden batch dimension."""
    return transforms_active() or forward_ad._current_level >= 0


def expose_batch(tensor: torch.Tensor) -> tuple[torch.Tensor, Callable[[torch.Tensor], torch.Tensor]] | None:
    """A gradient of `is_grads_batched=True` with its hidden dimension in front, and what hides that again.

    None for any other tensor. An autograd.Function that is given such a gradient as it is records no graph.
    """
    if not _C._functorch.is_legacy_batchedtensor(tensor):
        return None
    level = 1
    while not len(exposed := torch._remove_batch_dim(tensor, level, 0, 0)):  # another level's has the size given
        level += 1
    return exposed, lambda result: torch._add_batch_dim(result, 0, level)


def is_functionalizing() -> bool:
    """Whether torch.func.functionalize is among the running transforms. It cannot pass an autograd.Function."""
    levels = _C._functorch.get_interpreter_stack() or ()
    return any(level.key() == _C._functorch.TransformType.Functionalize for level in levels)


def in_backward_pass() -> bool:
    return _C._current_graph_task_id() != -1


def is_view(tensor: torch.Tensor) -> bool:
    return tensor._is_view()


def forward_ad_enabled() -> AbstractContextManager[None]:
    return forward_ad._set_fwd_grad_enabled(True)


def unregister(library: torch.library.Library) -> None:
    library._destroy()


def hide_from_dynamo(function: _Function) -> _Function:
    """`torch.compiler.disable` without the import of dynamo or a cost per call, for functions that C++ calls back."""
    frames = _C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
    return function


def constant_for_dynamo(function: _Function) -> _Function:
    """`torch.compiler.assume_constant_result` without the import of dynamo."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]
    return function


def matmul_precision() -> str:
    """`torch.backends.cuda.matmul.fp32_precision`, in a fifth of the time."""
    return _C._get_fp32_precision_getter("cuda", "matmul")


def as_constant(number: float) -> float:
    """While compiling: the value of a number that may be symbolic, for which the graph is then specialised."""
    from torch.fx.experimental.symbolic_shapes import guard_scalar

    return guard_scalar(number)


def inductor_uses_cuda_graphs() -> bool:
    """For the graph that is being compiled, as with mode="reduce-overhead"."""
    config = sys.modules.get("torch._inductor.config")
    return config is not None and config.triton.cudagraphs


def raw_stream_getter() -> Callable[[int], int]:
    """Device index -> handle of the current stream. `torch.cuda.current_stream` takes thirty times as long."""
    return _C._cuda_getCurrentRawStream


def current_device_getter() -> Callable[[], int]:
    return _C._cuda_getDevice


def allocator_for(device: torch.device) -> Callable[[tuple[int, ...], tuple[int, ...], torch.dtype], torch.Tensor]:
    """`empty_strided` without the argument parser and the dispatcher. A CUDA device must be the current one."""
    quick = getattr(_C._dynamo.guards, f"_empty_strided_{device.type}", None)
    return quick or (lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device=device))


def empty_beside(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """A new tensor of shape (0,) on the same device."""
    real = not torch.compiler.is_compiling() and type(tensor) is torch.Tensor
    if real and tensor.is_cuda and tensor.get_device() == _C._cuda_getDevice():
        return _C._dynamo.guards._empty_strided_cuda((0,), (1,), dtype)  # type: ignore[attr-defined]
    return tensor.new_empty(0, dtype=dtype)


def check_info(info: torch.Tensor, api_name: str) -> None:
    """Wait for the device, and raise in torch's words if a matrix failed."""
    torch.ops.aten._linalg_check_errors.default(info, api_name, is_matrix=info.ndim == 0)
