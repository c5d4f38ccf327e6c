"""The bytes that the decompositions built on eigh and svd take for one matrix, at their peak and with their results."""

from __future__ import annotations

from ..backends import get_backend
from ..backends.base import Target
from ..backends.routines.interface import Routines
from ..core.op import RECORDS
from ..core.problem import ITEMSIZE, Gpu, Problem

_SINGLE = ("float32", "complex64")


def of_svd(problem: Problem, gpu: Gpu | None) -> int:
    n, long = sorted((problem.rows, problem.n))
    if n == long:
        return of_square_svd(n, problem.dtype)
    columns = long if ("full_matrices", True) in problem.others else n
    copies = 2 if problem.op == "svdvals" else 4  # Q, its factorisation's work array, and Q U in two layouts
    own = (copies * long * columns + 3 * n * n) * ITEMSIZE[problem.dtype]
    is_on_chip = _is_on_chip("svdvals" if problem.op == "svdvals" else "svd", n, problem.dtype, gpu)
    return own + (0 if is_on_chip else of_square_svd(n, problem.dtype))


def of_square_svd(n: int, dtype: str) -> int:
    """The eigenproblem is the peak. Its matrix has twice the precision, or else twice the order."""
    return 2 * _of_eigh(n, dtype) if dtype in _SINGLE else _of_eigh(2 * n, dtype)


def of_least_norm(problem: Problem, gpu: Gpu | None) -> int:
    """Also of `pinv` and `polar`. By the time of the products, the decomposition has freed all but its factors."""
    rows, n, dtype = problem.rows, problem.n, problem.dtype
    products = (5 * rows * n + 4 * max(rows, n) * problem.nrhs) * ITEMSIZE[dtype]
    is_hermitian = ("hermitian", True) in problem.others
    if rows == n and _is_on_chip("eigh" if is_hermitian else "svd", n, dtype, gpu):
        return products
    return max(products, _of_eigh(n, dtype) if is_hermitian else of_svd(problem, gpu))


def of_hermitian_function(problem: Problem, gpu: Gpu | None) -> int:
    """A derivative's slopes take several matrices in double precision."""
    n, dtype = problem.n, problem.dtype
    products = n * n * (5 * ITEMSIZE[dtype] + (80 if problem.op == "hermitian_derivative" else 0))
    return max(products, 0 if _is_on_chip("eigh", n, dtype, gpu) else _of_eigh(n, dtype))


def _of_eigh(n: int, dtype: str) -> int:
    """With its matrix and its vectors."""
    return (2 * n * n + Routines().syevd_elements(n)) * ITEMSIZE[dtype]


def _is_on_chip(op: str, n: int, dtype: str, gpu: Gpu | None) -> bool:
    return not get_backend("custom").declines(RECORDS[op].problem(1, n, n, dtype), Target(None, gpu), "spread")
