"""Compare `fuse` with `vmap` in double precision on the CPU, in values and gradients."""

import re

import torch
from torch.utils import _pytree as pytree

import linalg_dispatch as ld

BATCH = 37  # more than a warp takes at once, and no multiple of that
REAL, COMPLEX = torch.float64, torch.complex128
DTYPES = (torch.float32, REAL, torch.complex64, COMPLEX)


def randn(*shape, dtype=REAL):
    return torch.randn(shape, dtype=dtype)


def spd(*shape, dtype=REAL):
    x = randn(*shape[:-1], 2 * shape[-1], dtype=dtype)
    return x @ x.mH / shape[-1] + torch.eye(shape[-1])


def well_conditioned(*shape, dtype=REAL):
    """With distinct singular values from 1 to 2."""
    u, _, vh = torch.linalg.svd(randn(*shape, dtype=dtype), full_matrices=False)
    return u * torch.linspace(1, 2, min(shape[-2:])) @ vh


def kernel_calls(fast):
    """Not by `explain`, which compiles."""
    return sum(entry.calls for entry in fast._own.entries)


def schedules(fast):
    return [stage.kernel.schedule for entry in fast._own.entries for stage in entry.fusion.stages]


def programs(fast):
    return [stage.kernel.program for entry in fast._own.entries for stage in entry.fusion.stages]


def said(caught):
    return [
        re.sub(r"\s+", " ", str(each.message)) for each in caught if str(each.message).startswith("linalg_dispatch:")
    ]


def _is_inexact(tensor):
    return tensor.is_floating_point() or tensor.is_complex()


def _wide(tensor):
    return tensor.to(torch.promote_types(tensor.dtype, REAL)) if _is_inexact(tensor) else tensor


def outcome(mapped, arguments, place, gradients):
    """The results, and the gradients of a random weighting of them."""

    def leaf(tensor):
        return place(tensor).detach().requires_grad_(gradients and _is_inexact(tensor))

    arguments = pytree.tree_map_only(torch.Tensor, leaf, arguments)
    results = mapped(*arguments)
    if not gradients:
        return results, None
    generator = torch.Generator().manual_seed(1)
    needing = [each for each in pytree.tree_leaves(results) if each.requires_grad]
    seeds = [torch.randn(t.shape, dtype=_wide(t).dtype, generator=generator).to(t) for t in needing]
    leaves = [t for t in pytree.tree_leaves(arguments) if isinstance(t, torch.Tensor) and t.requires_grad]
    return results, torch.autograd.grad(needing, leaves, seeds, allow_unused=True, materialize_grads=True)


def assert_near(found, expected, factor=200):
    """Within that many roundings of the largest finite entry. NaN and infinities must be the same."""
    assert pytree.tree_structure(found) == pytree.tree_structure(expected)
    for ours, right in zip(pytree.tree_leaves(found), pytree.tree_leaves(expected), strict=True):
        if right is None:
            continue
        ours, right = ours.detach().cpu(), right.detach().cpu()
        finite = right[right.isfinite()]
        scale = max(1.0, finite.abs().max().item()) if finite.numel() and _is_inexact(right) else 0
        allowed = scale and factor * torch.finfo(ours.dtype).eps * scale
        torch.testing.assert_close(_wide(ours), _wide(right), rtol=0, atol=allowed, equal_nan=True)


def check(function, arguments, device, in_dims=0, out_dims=0, gradients=True, factor=200, reference=None):
    """Returns the fused function. A `reference` takes the place of vmap."""
    fast = ld.fuse(function, in_dims, out_dims)
    found = outcome(fast, arguments, lambda tensor: tensor.to(device), gradients)
    assert kernel_calls(fast) == 1, fast.explain()
    reference = reference or torch.vmap(function, in_dims, out_dims)
    assert_near(found, outcome(reference, arguments, _wide, gradients), factor)
    dtypes = [each.dtype for each in pytree.tree_leaves(reference(*arguments))]
    assert [each.dtype for each in pytree.tree_leaves(found[0])] == dtypes
    return fast


def looped(function):
    """What vmap means, for an op that it has no rule for."""
    return lambda *arguments: pytree.tree_map(
        lambda *each: torch.stack(each), *[function(*one) for one in zip(*arguments, strict=True)]
    )
