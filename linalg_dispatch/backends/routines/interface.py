"""The routines that the ops are written over. All work in place, on stacks, on torch's current stream."""

from __future__ import annotations

import torch
from torch import Tensor

from ...core.stock import stock
from ...cuda import gemm
from . import rank

# `potri` multiplies a strip of columns at a time. More strips skip more zeros, and wider ones keep cuBLAS busy.
_STRIPS, _NARROWEST_STRIP, _WIDEST_STRIP = 4, 256, 2048
_PERMUTATION_BYTES = 2**25
_WORK_ELEMENTS = 2**24  # that it takes beside its result, unless one strip of one matrix has more


class Routines:
    """A backend overrides what its library has. The rest is built from that, where it can be.

    `pivots` and `tau` are contiguous, of shape (count, k), and `info` of shape (count,).
    """

    # True if they need no repair: they survive subnormal pivots, report NaN, keep pivots in range and check those that
    # they are given, and leave zeros in Cholesky's other triangle.
    exact = False
    inverts_in_place = False

    def copy(self, to: Tensor, source: Tensor) -> None:
        """An operand into a work array. Neither need be a stack."""
        to.copy_(source)

    def copy_triangle(self, to: Tensor, source: Tensor, upper: bool) -> None:
        """Likewise, for `potrf`."""
        to.copy_(source)

    def getrf(self, a: Tensor, pivots: Tensor | None, info: Tensor) -> None:
        """Without `pivots`, no rows are swapped."""
        raise NotImplementedError

    def det(self, lu: Tensor, pivots: Tensor, info: Tensor, *values: Tensor) -> None:
        """For `exact` routines. `values` takes the determinants, or their signs and logarithms."""
        raise NotImplementedError

    def potrf(self, a: Tensor, upper: bool, info: Tensor) -> None:
        """May write to the other triangle, and may miss a NaN."""
        raise NotImplementedError

    def geqrf(self, a: Tensor, tau: Tensor) -> None:
        raise NotImplementedError

    def orgqr(self, q: Tensor, tau: Tensor) -> None:
        raise NotImplementedError

    def ormqr(self, a: Tensor, tau: Tensor, b: Tensor, adjoint: bool) -> None:
        """B becomes Q B, or Q^H B."""
        raise NotImplementedError

    def syevd(self, a: Tensor, values: Tensor, vectors: bool, info: Tensor) -> None:
        """Both triangles are given. With `vectors`, A becomes the eigenvectors. eigenproblems.py checks the result."""
        raise NotImplementedError

    def syevd_elements(self, n: int) -> int:
        """The work space of `syevd` for each matrix, with vectors or without: a bound on what cuSOLVER 12 asks for."""
        return max(3 * n * n + 768 * n + 66_000, 4 * n * n + 128 * n + 34_000)

    def gesvd(self, a: Tensor, values: Tensor, u_columns: int, info: Tensor) -> tuple[Tensor, Tensor] | None:
        """For A not wide, which it destroys. Returns U and V^H in any layout, unless `u_columns` is 0."""
        raise NotImplementedError

    def trsm(self, a: Tensor, b: Tensor, upper: bool, unit: bool = False) -> None:
        """B becomes A^-1 B. Either may be row-major, and A lazily conjugated."""
        raise NotImplementedError

    def getrs(self, lu: Tensor, pivots: Tensor, b: Tensor, transpose: bool) -> None:
        """B becomes A^-1 B, or A^-T B. LU may be lazily conjugated."""
        order = row_order(pivots).unsqueeze(1).expand(-1, b.shape[2], -1)
        if transpose:
            self.trsm(lu.mT, b, upper=False)
            self.trsm(lu.mT, b, upper=True, unit=True)
            b.mT.scatter_(2, order, b.mT.clone())
        else:
            torch.gather(b.mT.clone(), 2, order, out=b.mT)
            self.trsm(lu, b, upper=False, unit=True)
            self.trsm(lu, b, upper=True)

    def potrs(self, factor: Tensor, b: Tensor, upper: bool) -> None:
        """The factor may be row-major, and lazily conjugated."""
        lower = factor.mH if upper else factor
        self.trsm(lower, b, upper=False)
        self.trsm(lower.mH, b, upper=True)

    def potri(self, factor: Tensor, inverse: Tensor, upper: bool) -> None:
        """Z Z^H for Z = L^-H, Hermitian to the bit. cholesky_inverse.cu says why this is not `potrs` and a mirror."""
        self.trsm(factor if upper else factor.mH, set_identity(inverse), upper=True)
        n = inverse.shape[1]
        width = min(n, max(_NARROWEST_STRIP, -(-n // _STRIPS)), _WIDEST_STRIP)
        for part in inverse.split(max(1, _WORK_ELEMENTS // (n * width))):
            _times_own_adjoint(part, width)

    def invert(self, a: Tensor, inverse: Tensor, info: Tensor) -> None:
        """May overwrite `a`. If `inverts_in_place` that is mere room, and the matrix comes in `inverse`."""
        pivots = info.new_empty(a.shape[:2])
        self.getrf(a, pivots, info)
        self.getrs(a, pivots.clamp_(1, a.shape[1]), set_identity(inverse), transpose=False)

    def gels(self, a: Tensor, b: Tensor) -> None:
        """For A not wide. R, up to scale, is left in A, and the solution in B, above the rest of Q^H B."""
        count, _, n = a.shape
        tau = a.new_empty((count, n))
        self.geqrf(a, tau)
        self.ormqr(a, tau, b, adjoint=True)
        self.trsm(a[:, :n], b[:, :n], upper=True)

    def rank_loss(self, r: Tensor) -> Tensor:
        """The `info` of least squares, from the square R."""
        probe = r.new_ones((*r.shape[:2], 1))
        self.trsm(r, probe, upper=True)
        return rank.info_of(r, probe)


def set_identity(stack: Tensor) -> Tensor:
    stack.zero_().diagonal(0, 1, 2).fill_(1)
    return stack


def _times_own_adjoint(z: Tensor, width: int) -> None:
    """An upper triangular Z becomes Z Z^H. A strip of that depends only on the columns of Z from its own on."""
    count, n, _ = z.shape
    work = z.new_empty((count, width, n)).mT
    above = z.new_ones((width, width), dtype=torch.bool).tril_().mT
    for start in range(0, n, width):
        end = min(start + width, n)
        size = end - start
        strip = work[:, :end, :size]
        gemm.times_adjoint(strip, z[:, :end, start:], z[:, start:end, start:])
        top, corner = strip[:, :start], strip[:, start:]
        torch.where(above[:size, :size], corner, corner.mH, out=z[:, start:end, start:end])
        if start:
            z[:, :start, start:end].copy_(top)
            z[:, start:end, :start].copy_(top.mH)
    if z.is_complex():
        z.diagonal(0, 1, 2).imag.zero_()


def row_order(pivots: Tensor) -> Tensor:
    """For each row of L U, the row of A that it is.

    torch turns swaps into a permutation only as a matrix, in the dtype of factors that it does not read: bytes, here.
    """
    count, n = pivots.shape
    most = max(1, _PERMUTATION_BYTES // n**2)
    if count > most:
        return torch.cat([row_order(some) for some in pivots.split(most)])
    unread = pivots.new_empty((), dtype=torch.uint8).expand(count, n, n)
    return stock.lu_unpack(unread, pivots, unpack_data=False)[0].argmax(1)
