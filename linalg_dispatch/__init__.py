"""torch.linalg for NVIDIA GPUs, several times faster on batches of matrices.

The names in `__all__` are the public interface. Every submodule is internal and may change in any release.
Any other name of `torch.linalg` resolves to torch's own, so changing one import is enough.

    >>> import torch, linalg_dispatch as ld
    >>> device = "cuda" if torch.cuda.is_available() else "cpu"
    >>> A, B = torch.randn(512, 8, 8, device=device), torch.randn(512, 8, 1, device=device)
    >>> ld.solve(A, B).shape
    torch.Size([512, 8, 1])

Tensors of float32, float64, complex64 and complex128 on an NVIDIA GPU are served. All others go to torch, as do the CPU
tensors of most examples. In a shape, `*` stands for any batch dimensions. A function that "waits" blocks until the GPU
has finished, and cannot raise for a bad matrix otherwise; most have an `_ex` form that returns `info` instead.

`accelerate` reaches code that calls torch itself. `explain`, `trace` and `use_backend` show and steer what runs.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

import torch as _torch

from .dispatch.explanation import explain
from .dispatch.scopes import trace, use_backend
from .errors import DispatchWarning
from .frontend.acceleration import accelerate
from .ops.cholesky import cholesky, cholesky_ex, cholesky_inverse, cholesky_solve
from .ops.determinant import det, slogdet
from .ops.eig import eig, eig_ex, eigvals, eigvals_ex
from .ops.eigh import eigh, eigh_ex, eigvalsh, eigvalsh_ex
from .ops.hermitian_functions import matrix_logh, matrix_powerh, matrix_sqrth
from .ops.inverse import inv, inv_ex
from .ops.lstsq import lstsq
from .ops.lu import lu_factor, lu_factor_ex, lu_solve
from .ops.lu_unpacked import lu
from .ops.matmul import matmul
from .ops.matrix_exp import matrix_exp
from .ops.pinv import pinv, pinv_ex
from .ops.polar import polar
from .ops.qr import qr
from .ops.reflectors import geqrf, householder_product, ormqr
from .ops.singular_norms import cond, matrix_norm, matrix_rank, norm
from .ops.solve import solve, solve_ex
from .ops.svd import svd, svd_ex, svdvals, svdvals_ex
from .ops.triangular import solve_triangular
from .version import VERSION as _VERSION

if _TYPE_CHECKING:
    from .fusion.wrapper import fuse
    from .replaying.wrapper import replay

__version__ = _VERSION

__all__ = [
    "DispatchWarning",
    "accelerate",
    "cholesky",
    "cholesky_ex",
    "cholesky_inverse",
    "cholesky_solve",
    "cond",
    "det",
    "eig",
    "eig_ex",
    "eigh",
    "eigh_ex",
    "eigvals",
    "eigvals_ex",
    "eigvalsh",
    "eigvalsh_ex",
    "explain",
    "fuse",
    "geqrf",
    "householder_product",
    "inv",
    "inv_ex",
    "lstsq",
    "lu",
    "lu_factor",
    "lu_factor_ex",
    "lu_solve",
    "matmul",
    "matrix_exp",
    "matrix_logh",
    "matrix_norm",
    "matrix_powerh",
    "matrix_rank",
    "matrix_sqrth",
    "norm",
    "ormqr",
    "pinv",
    "pinv_ex",
    "polar",
    "qr",
    "replay",
    "slogdet",
    "solve",
    "solve_ex",
    "solve_triangular",
    "svd",
    "svd_ex",
    "svdvals",
    "svdvals_ex",
    "trace",
    "use_backend",
]


_AT_FIRST_USE = {"fuse": ".fusion.wrapper", "replay": ".replaying.wrapper"}  # they would be a third of the import


def __dir__() -> list[str]:
    return sorted({*globals(), *_AT_FIRST_USE})


def __getattr__(name: str) -> _Any:
    if name in _AT_FIRST_USE:
        return globals().setdefault(name, getattr(_import_module(_AT_FIRST_USE[name], __name__), name))
    if not name.startswith("_") and hasattr(_torch.linalg, name):
        return getattr(_torch.linalg, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}, and neither has torch.linalg")
