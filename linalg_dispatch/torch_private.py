"""Internal. Every use of torch's private API, so that a torch upgrade has one place to look.

Each stands in for a public call that costs microseconds, or for one that does not exist.
"""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch.autograd import forward_ad

_C = torch._C
_Key = _C.DispatchKey

# Tells apart lazy conjugates and negations, sparse, batched and wrapped tensors in one call.
dispatch_keys = _C._dispatch_keys

_transforms_active = _C._are_functorch_transforms_active
_dispatch_modes = _C._len_torch_dispatch_stack
is_jit_tracing = _C._is_tracing
_grad_enabled = torch.is_grad_enabled

# The keys of a dense tensor that owns its values. A key set's bits are independent, so a mask tests for a subset.
_DENSE_KEYS = 0
for _name in ("CPU", "CUDA", "AutogradCPU", "AutogradCUDA", "AutocastCPU", "AutocastCUDA", "ADInplaceOrView"):
    _DENSE_KEYS |= _C.DispatchKeySet(getattr(_Key, _name)).raw_repr()
_DENSE_KEYS |= _C.DispatchKeySet(_Key.Conjugate).add(_Key.Negative).raw_repr()


def is_dense(tensor: torch.Tensor) -> bool:
    """Whether the tensor's values lie, strided, at its data pointer, on the CPU or a CUDA device."""
    return not dispatch_keys(tensor).raw_repr() & ~_DENSE_KEYS


def ambient_state() -> tuple[bool, bool]:
    """Whether gradients are recorded, and whether a transform, dual level, dispatch mode or tracer watches ops."""
    watched = _transforms_active() or forward_ad._current_level >= 0 or _dispatch_modes() > 0 or is_jit_tracing()
    return _grad_enabled(), watched


def raw_stream_getter() -> Callable[[int], int]:
    """Device index -> handle of the current stream. `torch.cuda.current_stream` takes thirty times as long."""
    return _C._cuda_getCurrentRawStream


def current_device_getter() -> Callable[[], int]:
    return _C._cuda_getDevice


def allocator_for(device: torch.device) -> Callable[[tuple[int, ...], tuple[int, ...], torch.dtype], torch.Tensor]:
    """`empty_strided` without the argument parser and the dispatcher. A CUDA device must be the current one."""
    quick = getattr(_C._dynamo.guards, f"_empty_strided_{device.type}", None)
    return quick or (lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device=device))


def check_info(info: torch.Tensor, api_name: str) -> None:
    """Wait for the device, and raise in torch's words if a matrix failed."""
    torch.ops.aten._linalg_check_errors.default(info, api_name, is_matrix=info.ndim == 0)
