"""The faster routes of later releases of torch, put into the installed one, so that no gain rests on a dropped loop.

| from | call | in place of | takes |
|---|---|---|---|
| 2.12 | `eigh` and `eigvalsh`, of one matrix or past n = 32 | a loop of syevj or syevd | XsyevBatched |
| 2.12 | `cholesky_solve` of a batch | MAGMA | two triangular solves |
| 2.15 | LU of a batch, also in `solve`, `inv` and the determinants | MAGMA | getrfBatched, where it fits |

Each is the bare call that torch makes, with no scaling, chunks or checks of ours. It overrides torch's kernel beneath
autograd, so backward passes and libraries get it too, at the price of some microseconds of Python a call. From 2.15
torch factors most batches of n >= 256 by kernels of its own, and only that release can time those.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from linalg_dispatch.backends.vendor import torch_routes
from linalg_dispatch.backends.vendor.torch_routes import Library
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.cuda import handles, libraries

_BY_EIGH = ("eigh", "eigvalsh", "matrix_sqrth", "matrix_logh", "matrix_powerh")
_BY_LU = ("lu_factor", "lu", "solve", "inv", "det", "slogdet")
_DATA_TYPES = {torch.float32: 0, torch.float64: 1, torch.complex64: 4, torch.complex128: 5}  # cudaDataType


def runs_on(device: torch.device) -> bool:
    return device.type == "cuda"


def reroutes(problem: Problem) -> bool:
    """Whether the newest known torch takes a route of the table above, and the installed one does not."""
    if problem.op in _BY_EIGH:
        return torch_routes.release().version < (2, 12) and (problem.batch == 1 or problem.n > 32)
    if problem.op == "cholesky_solve":
        return torch_routes.solves_with_magma(problem)
    factored = problem._replace(batch=1) if problem.shared else problem
    if problem.op not in _BY_LU or torch_routes.lu_library(factored) != Library.MAGMA:
        return False
    with torch_routes.assuming("{}.{}".format(*torch_routes.release().version), has_magma=False):
        within_reach = torch_routes.lu_library(factored)
    with torch_routes.assuming("{}.{}".format(*torch_routes.NEWEST_KNOWN)):
        return torch_routes.lu_library(factored) == within_reach == Library.CUBLAS


@contextlib.contextmanager
def routes(device: torch.device) -> Iterator[set[str]]:
    """Yields the ops that have taken a later route so far. No override of accelerate()'s may be installed."""
    taken: set[str] = set()

    @functools.cache
    def takes(op: str, shape: torch.Size, dtype: torch.dtype, pivot: bool = True) -> bool:
        problem = Problem(op, math.prod(shape[:-2]), shape[-1], shape[-2], str(dtype).removeprefix("torch."))
        if found := 0 not in shape and dtype in _DATA_TYPES and reroutes(problem._replace(pivot=pivot)):
            taken.add(op)
        return found

    def eigh(stock: Callable[..., Any], a: Tensor, uplo: str = "L", compute_v: bool = True) -> Any:
        return (_batched_eigh if takes("eigh", a.shape, a.dtype) else stock)(a, uplo, compute_v)

    def cholesky_solve(stock: Callable[..., Any], b: Tensor, factor: Tensor, upper: bool) -> Any:
        return (_two_solves if takes("cholesky_solve", b.shape, b.dtype) else stock)(b, factor, upper)

    def lu_factor(stock: Callable[..., Any], a: Tensor, **options: Any) -> Any:
        if not takes("lu_factor", a.shape, a.dtype, options.get("pivot", True)):
            return stock(a, **options)
        with preferring("cusolver"):  # only here: it would also change how a solve substitutes
            return stock(a, **options)

    overrides: dict[str, Callable[..., Any]] = {
        "_linalg_eigh": eigh,
        "_cholesky_solve_helper": cholesky_solve,
        "linalg_lu_factor_ex": lu_factor,
        "linalg_lu_factor_ex.out": lu_factor,  # the form that solves, inverses and determinants call
    }
    library, key = torch.library.Library("aten", "IMPL"), device.type.upper()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            for name, override in overrides.items():
                kernel = _kernel(override, torch.library.get_kernel(f"aten::{name}", key))
                library.impl(name, kernel, key, with_keyset=True, allow_override=True)
        yield taken
    finally:
        library._destroy()


@contextlib.contextmanager
def preferring(library: str) -> Iterator[None]:
    prefer = torch.backends.cuda.preferred_linalg_library
    before = prefer()
    prefer(library)
    try:
        yield
    finally:
        prefer(before)


def _kernel(override: Callable[..., Any], displaced: Any) -> Callable[..., Any]:
    return lambda keys, *args, **kwargs: override(functools.partial(displaced.call_boxed, keys), *args, **kwargs)


def _by_columns(matrices: Tensor) -> Tensor:
    return matrices.mT.clone(memory_format=torch.contiguous_format).mT


def _two_solves(b: Tensor, factor: Tensor, upper: bool) -> Tensor:
    x, lower = _by_columns(b), factor.mH if upper else factor
    torch.linalg.solve_triangular(lower, x, upper=False, out=x)
    return torch.linalg.solve_triangular(lower.mH, x, upper=True, out=x)


def _batched_eigh(a: Tensor, uplo: str, with_vectors: bool) -> tuple[Tensor, Tensor]:
    """One copy, one call for the whole batch, and one wait for `info`."""
    n, vectors = a.shape[-1], _by_columns(a)
    values, info = a.new_empty(a.shape[:-1], dtype=a.dtype.to_real()), a.new_zeros(a.shape[:-2], dtype=torch.int32)
    kind, real_kind, count = _DATA_TYPES[a.dtype], _DATA_TYPES[values.dtype], info.numel()
    with handles.solvers(a.device, 1) as (handle,):
        settings, on_device, on_host = handles.create("cusolverDnCreateParams"), ctypes.c_size_t(), ctypes.c_size_t()
        job = handle, settings, int(with_vectors), int(uplo in "Uu"), n
        head = *job, kind, vectors.data_ptr(), n, real_kind, values.data_ptr(), kind
        query = libraries.routine("cusolverDnXsyevBatched_bufferSize")
        query(*head, ctypes.byref(on_device), ctypes.byref(on_host), count)
        work = a.new_empty(on_device.value, dtype=torch.uint8)
        host_work = torch.empty(on_host.value, dtype=torch.uint8, device="cpu")
        spaces = work.data_ptr(), on_device.value, host_work.data_ptr(), on_host.value
        libraries.routine("cusolverDnXsyevBatched")(*head, *spaces, info.data_ptr(), count)
        libraries.routine("cusolverDnDestroyParams")(settings)
    torch.ops.aten._linalg_check_errors(info, "linalg.eigh", is_matrix=a.ndim == 2)
    return values, vectors if with_vectors else a.new_empty(0)
