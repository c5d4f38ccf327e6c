"""Derivatives of solves and inverses. `g` is a gradient and `d` a tangent.

For A X = B: gB = A^-H gX, gA = -gB X^H and dX = A^-1 (dB - dA X). With `left` false, every product is reversed.
"""

from __future__ import annotations

from torch import Tensor

from ...request import Tensors
from . import fused
from .factorisations import permutation, split_lu
from .products import product, summed_product, triangle
from .rule import Site

Gradients = tuple[Tensor | None, ...]


def solve_vjp(site: Site, a: Tensor, x: Tensor, gx: Tensor) -> Gradients:
    left = site.options[0]
    if site.vector:
        x, gx = x.unsqueeze(-1), gx.unsqueeze(-1)
    if site.factors:
        gb = site.run("lu_solve", (*site.factors, gx), (left, True))[0]
    else:
        gb = site.run("solve", (a.mH, gx), (left, False))[0]
    ga = _matrix_gradient(site, gb, x, left) if site.needs_matrix else None
    return ga, gb.squeeze(-1) if site.vector else gb


def solve_jvp(site: Site, a: Tensor, x: Tensor, da: Tensor | None, db: Tensor | None) -> Tensors:
    left = site.options[0]
    if site.vector:
        x, db = x.unsqueeze(-1), None if db is None else db.unsqueeze(-1)
    dx = site.run("solve", (a, _right_hand_side(da, db, x, left)), (left, False))[0]
    return (dx.squeeze(-1) if site.vector else dx,)


def lu_solve_vjp(site: Site, lu: Tensor, pivots: Tensor, x: Tensor, gx: Tensor) -> Gradients:
    left, adjoint = site.options
    gb = site.run("lu_solve", (lu, pivots, gx), (left, not adjoint))[0]
    if not site.needs_matrix:
        return None, None, gb
    ga = _matrix_gradient(site, gb, x, left)
    ga = product(permutation(lu, pivots).mT, ga.mH if adjoint else ga)
    lower, upper = split_lu(lu)
    return product(ga, upper.mH).tril(-1) + product(lower.mH, ga).triu(), None, gb


def lu_solve_jvp(
    site: Site, lu: Tensor, pivots: Tensor, x: Tensor, dlu: Tensor | None, _: None, db: Tensor | None
) -> Tensors:
    left, adjoint = site.options
    da = None
    if dlu is not None:
        lower, upper = split_lu(lu)
        da = product(permutation(lu, pivots), product(dlu.tril(-1), upper) + product(lower, dlu.triu()))
        da = da.mH if adjoint else da
    return site.run("lu_solve", (lu, pivots, _right_hand_side(da, db, x, left)), site.options)


def triangular_vjp(site: Site, a: Tensor, x: Tensor, gx: Tensor) -> Gradients:
    upper, left, unit = site.options
    gb = site.solve_triangular(a.mH, gx, not upper, left, unit)
    if not site.needs_matrix:
        return None, gb
    ga = _fused_gradient(site, gb, x, left, fused.triangle(upper, unit))
    return _masked(site, _matrix_gradient(site, gb, x, left), upper, unit) if ga is None else ga, gb


def triangular_jvp(site: Site, a: Tensor, x: Tensor, da: Tensor | None, db: Tensor | None) -> Tensors:
    upper, left, unit = site.options
    da = None if da is None else triangle(da, upper, unit)
    return (site.solve_triangular(a, _right_hand_side(da, db, x, left), upper, left, unit),)


def cholesky_solve_vjp(site: Site, factor: Tensor, x: Tensor, gx: Tensor) -> Gradients:
    gb = site.run("cholesky_solve", (factor, gx), site.options)[0]
    if not site.needs_matrix:
        return None, gb
    ga = _matrix_gradient(site, gb, x, True)
    return _factor_gradient(site, factor, ga + ga.mH), gb


def cholesky_solve_jvp(site: Site, factor: Tensor, x: Tensor, dfactor: Tensor | None, db: Tensor | None) -> Tensors:
    da = None if dfactor is None else _matrix_tangent(site, factor, dfactor)
    return site.run("cholesky_solve", (factor, _right_hand_side(da, db, x, True)), site.options)


def inv_vjp(site: Site, inverse: Tensor, g: Tensor) -> Gradients:
    right = fused.product(site, g, inverse, fused.Form(adjoint_second=True))
    ga = None if right is None else fused.product(site, inverse, right, fused.Form(adjoint_first=True, scale=-1))
    if ga is not None:
        return (ga,)
    adjoint = inverse.mH
    return (product(adjoint, product(g, adjoint), -1, site.by_columns),)


def inv_jvp(site: Site, inverse: Tensor, da: Tensor) -> Tensors:
    return (product(product(inverse, da), inverse, -1, by_columns=True),)


def cholesky_inverse_vjp(site: Site, factor: Tensor, inverse: Tensor, g: Tensor) -> Gradients:
    return (_factor_gradient(site, factor, product(inverse, product(g + g.mH, inverse), -1)),)


def cholesky_inverse_jvp(site: Site, factor: Tensor, inverse: Tensor, dfactor: Tensor) -> Tensors:
    return inv_jvp(site, inverse, _matrix_tangent(site, factor, dfactor))


def _matrix_gradient(site: Site, gb: Tensor, x: Tensor, left: bool) -> Tensor:
    if (ga := _fused_gradient(site, gb, x, left)) is not None:
        return ga
    first, second = (gb, x.mH) if left else (x.mH, gb)
    return summed_product(first, second, site.batch_shape, -1, site.by_columns)


def _fused_gradient(
    site: Site, gb: Tensor, x: Tensor, left: bool, diagonals: tuple[int, int] = fused.WHOLE
) -> Tensor | None:
    first, second = (gb, x) if left else (x, gb)
    return fused.product(site, first, second, fused.Form(not left, left, -1, diagonals))


def _right_hand_side(da: Tensor | None, db: Tensor | None, x: Tensor, left: bool) -> Tensor:
    if da is None:
        assert db is not None
        return db.expand(x.shape)
    moved = product(da, x, -1) if left else product(x, da, -1)
    return moved if db is None else db + moved


def _masked(site: Site, temporary: Tensor, upper: bool, strict: bool = False) -> Tensor:
    """One triangle, in the matrix's layout. In place, this only writes the zeros."""
    if site.by_columns:
        return _masked(site._replace(by_columns=False), temporary.mT, not upper, strict).mT
    if site.in_place:
        return temporary.triu_(int(strict)) if upper else temporary.tril_(-int(strict))
    return triangle(temporary, upper, strict)


def _factor_gradient(site: Site, factor: Tensor, symmetrised: Tensor) -> Tensor:
    """The gradient of a Cholesky factor, from gA + gA^H."""
    (upper,) = site.options
    factor = triangle(factor, upper)
    first, second = (factor, symmetrised) if upper else (symmetrised, factor)
    return _masked(site, product(first, second, by_columns=site.by_columns), upper)


def _matrix_tangent(site: Site, factor: Tensor, dfactor: Tensor) -> Tensor:
    """The tangent of L L^H, or of U^H U."""
    (upper,) = site.options
    factor, dfactor = triangle(factor, upper), triangle(dfactor, upper)
    half = product(factor.mH, dfactor) if upper else product(dfactor, factor.mH)
    return half + half.mH
