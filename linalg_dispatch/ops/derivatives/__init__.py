"""Internal. Each op's reverse and forward derivative, written in dispatched ops, so differentiable to any order."""

from . import determinants, factorisations, solves
from .rule import Rule

RULES = {
    "lu_factor": Rule(factorisations.lu_vjp, factorisations.lu_jvp, 0, saved_outputs=2),
    "cholesky": Rule(factorisations.cholesky_vjp, factorisations.cholesky_jvp, 0),
    "qr": Rule(factorisations.qr_vjp, factorisations.qr_jvp, 0, saved_outputs=2, differentiable=2),
    "solve": Rule(solves.solve_vjp, solves.solve_jvp, 1),
    "lu_solve": Rule(solves.lu_solve_vjp, solves.lu_solve_jvp, 2),
    "solve_triangular": Rule(solves.triangular_vjp, solves.triangular_jvp, 1),
    "cholesky_solve": Rule(solves.cholesky_solve_vjp, solves.cholesky_solve_jvp, 1),
    "inv": Rule(solves.inv_vjp, solves.inv_jvp, 0),
    "cholesky_inverse": Rule(solves.cholesky_inverse_vjp, solves.cholesky_inverse_jvp, 1),
    "det": Rule(determinants.det_vjp, determinants.det_jvp, 1),
    "slogdet": Rule(determinants.slogdet_vjp, determinants.slogdet_jvp, 1, differentiable=2),
}

# Their last option is `keep_factors`, which appends LU and pivots to the outputs.
KEEP_FACTORS = ("solve", "det", "slogdet")
