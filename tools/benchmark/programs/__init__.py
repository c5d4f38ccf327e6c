"""Whole programs in plain torch. Nothing in this folder may import the library as it loads."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

from . import estimation, gaussian_processes, geometry, learning, libraries
from .parts import Step, Supply

_LOOSE = 1e-2  # where some of many random matrices are bound to be ill conditioned, or to have close eigenvalues


class Program(NamedTuple):
    title: str
    build: Callable[[Supply], Step]
    matmul: bool = False  # it runs under accelerate(matmul=True)
    tolerance: float = 1e-3  # of its results' relative difference from stock torch's
    needs: str = "torch"

    @property
    def label(self) -> str:
        return self.title + "*" * self.matmul


CATALOGUE = {
    "shampoo": Program("Shampoo", learning.shampoo),
    "soap": Program("SOAP", learning.soap, tolerance=_LOOSE),
    "kfac": Program("K-FAC", learning.kfac),
    "gptq": Program("GPTQ", learning.gptq),
    "matrix_root": Program("matrix square roots", learning.square_roots),
    "spd_network": Program("a network on positive definite matrices", learning.spd_network, tolerance=_LOOSE),
    "delta_rule": Program("delta-rule attention", learning.delta_rule, tolerance=3e-2),  # in bfloat16
    "normals": Program("point-cloud normals", geometry.normals, tolerance=_LOOSE),
    "kabsch": Program("Kabsch alignment", geometry.kabsch, tolerance=_LOOSE),
    "eight_point": Program("eight-point algorithm", geometry.eight_point, tolerance=_LOOSE),
    "inverse_kinematics": Program("inverse kinematics", geometry.inverse_kinematics, tolerance=_LOOSE),
    "gaussian_splats": Program("Gaussian splats", geometry.gaussian_splats, matmul=True),
    "one_regression": Program("one regression of 10000 x 4", functools.partial(estimation.regressions, batch=())),
    "regressions": Program("64 regressions of 10000 x 4", functools.partial(estimation.regressions, batch=(64,))),
    "regression_gradient": Program("the gradient of 256 regressions", estimation.regression_gradient),
    "sketched_pca": Program("sketched PCA", estimation.sketched_pca),
    "newton": Program("Newton steps at 15 sizes", estimation.newton_steps),
    "kalman": Program("Kalman filter", estimation.tracking, matmul=True),
    "mimo": Program("MIMO detector", estimation.mimo_detector, matmul=True),
    "curve_fits": Program("curve fits", estimation.curve_fits, matmul=True),
    "gpytorch": Program("a growing Gaussian process in gpytorch", gaussian_processes.in_gpytorch, needs="gpytorch"),
    "botorch": Program("a growing model in botorch", gaussian_processes.in_botorch, needs="botorch"),
}

# Steps of third-party libraries, which are also timed through `replay`. pyro comes last, since it patches torch's
# distributions as it loads. The poses come from null vectors of float32 matrices, some of which are ill conditioned.
STEPS = {
    "kornia_pose": Program("kornia, a camera's pose", libraries.camera_pose, tolerance=2e-2, needs="kornia"),
    "pypose_epnp": Program("pypose, EPnP", libraries.epnp, tolerance=2e-2, needs="pypose"),
    "pypose_lqr": Program("pypose, LQR", libraries.regulator, needs="pypose"),
    "geoopt_descent": Program("geoopt, Riemannian descent", libraries.riemannian_descent, needs="geoopt"),
    "e3nn_wigner": Program("e3nn, Wigner matrices", libraries.wigner_matrices, needs="e3nn"),
    "gpytorch_fit": Program("gpytorch, a fit", libraries.gaussian_process_fit, needs="gpytorch"),
    "botorch_acquisition": Program("botorch, an acquisition", libraries.acquisition, needs="botorch"),
    "pyro_hmm": Program("pyro, a Markov model", libraries.hidden_markov_model, needs="pyro"),
}


def program_named(name: str) -> Program:
    return CATALOGUE[name] if name in CATALOGUE else STEPS[name]


# Those whose first run is timed by default, since each costs two new processes.
TIMED_COLD = ("kabsch", "regressions", "regression_gradient", "kalman", "soap", "newton", "kfac", "gpytorch", "botorch")
