"""cuSOLVER's potrfBatched. Its potrsBatched is left out: it takes one column, and writes to the factor."""

from __future__ import annotations

from torch import Tensor

from ..cuda import handles, libraries
from .lapack.backend import VendorBackend
from .lapack.cublas import batched, matrices
from .lapack.routines import Routines


class PotrfBatched(Routines):
    def potrf(self, a: Tensor, upper: bool, info: Tensor) -> None:
        count, n, _ = a.shape
        potrf = libraries.routine("cusolverDn?potrfBatched", a.dtype)
        with handles.solvers(a.device, 1) as (handle,):
            batched(potrf, count, handle, int(upper), n, *matrices(a), info)


class CusolverBatched(VendorBackend):
    ops = frozenset({"cholesky"})
    routines = PotrfBatched()


BACKEND = CusolverBatched()
