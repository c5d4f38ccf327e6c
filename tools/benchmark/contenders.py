"""How each library is called. Arrays cross between libraries before the clock starts and after it stops."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.core.request import Tensors
from linalg_dispatch.measure.inputs import call_for

from . import later_torch
from .cases import BY_HAND, DX, LATER, ON_THE_HOST, PINNED, Case
from .cusolverdx.calling import Solver
from .cusolverdx.store import USUAL_FOLDER

# Not the library's own door to torch, which would add its cost to torch's time.
_AT_THE_TOP = {name: getattr(torch, name) for name, op in OPS.items() if op.in_torch and hasattr(torch, name)}
_TORCH = SimpleNamespace(**_AT_THE_TOP | vars(torch.linalg))


class Entry(NamedTuple):
    call: Callable[..., Any]
    to_array: Callable[[torch.Tensor], Any] = lambda tensor: tensor
    to_torch: Callable[[Any], Any] = lambda result: result
    wait: Callable[[], object] | None = None  # for the latest call, if waiting for the device is not enough


def enters(name: str, case: Case) -> bool:
    """False where a peer has no such form of call, or is known to take long and lose."""
    problem = case.problem
    if name == LATER:
        return later_torch.reroutes(problem)
    if name == "torch" and problem.op in ("eigh", "eigvalsh") and later_torch.reroutes(problem):
        return problem.batch * problem.n**2 < 2**24  # its loop takes seconds over more, and the later route is timed
    if name == "MAGMA":
        return problem.op not in ("qr", "lstsq")  # the preference changes nothing for these
    if name not in ("CuPy", "JAX"):
        return True
    return not (case.checked or problem.shared or not problem.left or _is_hopeless(name, problem))


def _is_hopeless(name: str, problem: Problem) -> bool:
    """On an H100 each of these takes up to 3 s a call, and another peer is faster."""
    op, batch, side = problem.op, problem.batch, max(problem.rows, problem.n)
    if name == "JAX":
        return op == "qr" and batch >= 32 and problem.n >= 1024
    loops = {"qr": batch >= 128, "svd": side > 32, "pinv": side > 32, "svdvals": side > 64}
    return (batch >= 8 and loops.get(op, False)) or (op == "inv" and side >= 1024)


@contextlib.contextmanager
def setting_of(name: str, device: torch.device) -> Iterator[None]:
    """What a contender's calls must run under."""
    with contextlib.ExitStack() as stack:
        if name in PINNED:
            stack.enter_context(ld.use_backend(name))
        elif name == "MAGMA":
            if not torch.cuda.has_magma:
                raise ImportError("this build of torch has no MAGMA")
            stack.enter_context(later_torch.preferring("magma"))
        elif name == LATER:
            stack.enter_context(later_torch.routes(device))
        yield


def entry(
    name: str, case: Case, operands: Tensors, preallocated: bool = False, cubins: Path = USUAL_FOLDER
) -> Entry | None:
    """None if the contender has no such op. Any name but a peer's is this library."""
    if name == "CuPy":
        return _cupy(case.problem)
    if name == "JAX":  # under `jit`, on row-major copies
        return _jax(case.problem._replace(batch=0, n=0, rows=0, nrhs=0))
    if name == DX:
        solver = Solver(case.problem, operands[0].device, cubins)
        return Entry(solver, solver.laid_out, lambda _: solver.results())
    if name == LATER and not later_torch.runs_on(operands[0].device):
        return None
    is_torchs = name in ("torch", LATER, "torch.compile", "MAGMA")
    if is_torchs and not OPS[case.problem.op].in_torch and case.problem.op not in BY_HAND:
        return None
    call = _form(case, _TORCH if is_torchs else ld)
    if is_torchs and case.problem.op in ON_THE_HOST:
        return Entry(functools.partial(_on_the_host, call))
    if name == "torch.compile":
        return Entry(torch.compile(lambda *operands: call(*operands), dynamic=False))
    return Entry(functools.partial(call, out=tuple(call(*operands))) if preallocated else call)


def _on_the_host(call: Callable[..., Any], a: torch.Tensor) -> Tensors:
    result = call(a.cpu())
    return tuple(each.to(a.device) for each in (result if isinstance(result, tuple) else [result]))


def _form(case: Case, library: Any) -> Callable[..., Any]:
    if case.checked:
        return getattr(library, case.problem.op)
    if not case.problem.left:
        return functools.partial(library.solve_triangular, upper=False, left=False)
    return call_for(case.problem, library)


def _as_torch_returns_it(problem: Problem, result: Any) -> Tensors:
    tensors = tuple(map(torch.from_dlpack, result if isinstance(result, tuple | list) else [result]))
    if problem.op == "lu_factor":
        return tensors[0], tensors[1] + 1
    return (torch.empty(0), *tensors) if problem.mode == "r" else tensors


def _cupy(problem: Problem) -> Entry | None:
    import cupy

    linalg = cupy.linalg
    calls = {op: getattr(linalg, op) for op in ("solve", "inv", "slogdet", "cholesky", "eigh", "eigvalsh", "pinv")}
    calls |= {
        "qr": functools.partial(linalg.qr, mode=problem.mode),
        "svd": functools.partial(linalg.svd, full_matrices=False),
        "svdvals": functools.partial(linalg.svd, compute_uv=False),
        "matmul": cupy.matmul,
    }
    if problem.op not in calls:
        return None
    return Entry(calls[problem.op], cupy.from_dlpack, functools.partial(_as_torch_returns_it, problem))


@functools.cache  # so that JAX finds what it has compiled
def _jax(problem: Problem) -> Entry | None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or it takes most of the GPU's memory
    import jax
    from jax.numpy import linalg
    from jax.scipy import linalg as lapack

    jax.config.update("jax_enable_x64", True)  # or it rounds double precision to single
    jax.config.update("jax_default_matmul_precision", "highest")
    calls: dict[str, Callable[..., Any]] = {
        "lu_factor": lapack.lu_factor,
        "lu_solve": lambda lu, pivots, b: lapack.lu_solve((lu, pivots - 1), b, trans=2 * problem.adjoint),
        "solve": linalg.solve,
        "inv": linalg.inv,
        "slogdet": linalg.slogdet,
        "cholesky": functools.partial(linalg.cholesky, symmetrize_input=False),
        "cholesky_solve": lambda factor, b: lapack.cho_solve((factor, True), b),
        "solve_triangular": functools.partial(lapack.solve_triangular, lower=True),
        "qr": functools.partial(linalg.qr, mode=problem.mode),
        "eigh": functools.partial(linalg.eigh, symmetrize_input=False),
        "eigvalsh": functools.partial(linalg.eigvalsh, symmetrize_input=False),
        "svd": functools.partial(linalg.svd, full_matrices=False),
        "svdvals": linalg.svdvals,
        "pinv": linalg.pinv,
        "matmul": jax.numpy.matmul,
        "householder_product": jax.lax.linalg.householder_product,
    }
    if problem.op not in calls:
        return None

    def to_array(tensor: torch.Tensor) -> Any:
        return jax.dlpack.from_dlpack(tensor.clone(memory_format=torch.contiguous_format))

    compiled, latest = jax.jit(calls[problem.op]), [None]

    def call(*arrays: Any) -> Any:
        latest[0] = result = compiled(*arrays)
        return result

    def wait() -> None:
        jax.block_until_ready(latest[0])
        latest[0] = None  # this entry is cached, and must not keep the memory

    return Entry(call, to_array, functools.partial(_as_torch_returns_it, problem), wait)
