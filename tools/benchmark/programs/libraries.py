"""Steps of other people's libraries, called as their users call them. Each is imported only when its step is built."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

from .parts import Fed, Supply


def _two_views(supply: Supply, scenes: int, points: int) -> tuple[Tensor, Tensor, Tensor]:
    """A cube of points six units in front of a camera, the same from a second camera beside it, and its rotation.

    Two cameras in nearly one place fix no fundamental matrix, and then no two solvers agree in float32.
    """
    cloud = 4 * supply.uniform(scenes, points, 3).float() - 2
    cloud[..., 2] += 6
    half_turn = supply.normal(scenes, 3, 3) * 0.15
    rotation = torch.matrix_exp(half_turn - half_turn.mT)
    shift = supply.normal(scenes, 1, 3) / 4
    shift[..., 0] += 1.5
    return cloud, torch.baddbmm(shift, cloud, rotation.mT), rotation


def _leaf(tensor: Tensor) -> Tensor:
    return tensor.detach().requires_grad_()


def _gradient(loss: Tensor, leaves: Sequence[Tensor]) -> list[Tensor]:
    """As one vector, so that a part that is nearly zero is not compared on its own scale."""
    return [torch.cat([part.reshape(-1) for part in torch.autograd.grad(loss, leaves)])]


def camera_pose(supply: Supply) -> Fed:
    """Learn which of 512 matches to trust in 256 pairs of images, through a fundamental matrix and a pose by DLT."""
    geometry, pairs, matches = import_module("kornia.geometry"), supply.size(256, 4), supply.size(512, 64)
    intrinsics = supply.identity(3).repeat(pairs, 1, 1)

    def step(cloud: Tensor, from_second: Tensor, rotation: Tensor, trust: Tensor) -> Sequence[Tensor]:
        trust = _leaf(trust)
        left, right = (view[..., :2] / view[..., 2:] for view in (cloud, from_second))
        fundamental = geometry.find_fundamental(left, right, trust)
        found = geometry.solve_pnp_dlt(cloud, right, intrinsics, trust)[..., :3]
        loss = geometry.sampson_epipolar_distance(left, right, fundamental).mean() + (found - rotation).square().mean()
        return _gradient(1e4 * loss, [trust])

    def draw() -> Sequence[Tensor]:
        cloud, from_second, rotation = _two_views(supply, pairs, matches)
        noise = supply.normal(pairs, matches, 3) / 50
        return cloud, from_second + noise, rotation, torch.sigmoid(supply.normal(pairs, matches))

    return Fed(step, draw)


def epnp(supply: Supply) -> Fed:
    """The poses of 256 cameras, each from 100 points and their pixels."""
    pypose, cameras, points = import_module("pypose"), supply.size(256, 4), 100
    intrinsics = supply.identity(3)
    intrinsics[:2] = intrinsics.new_tensor([[500, 0, 320], [0, 500, 240]])
    locate = pypose.module.EPnP(intrinsics, refine=False)

    def step(cloud: Tensor, pixels: Tensor) -> Sequence[Tensor]:
        return [locate(cloud, pixels).matrix().as_subclass(Tensor)]

    def draw() -> Sequence[Tensor]:
        cloud, seen, _ = _two_views(supply, cameras, points)
        return cloud, pypose.point2pixel(seen, intrinsics) + supply.normal(cameras, points, 2) / 10

    return Fed(step, draw)


def regulator(supply: Supply) -> Fed:
    """The best controls over 20 steps, for 4096 linear systems of 12 states and 4 inputs."""
    module, states, inputs = import_module("pypose").module, 12, 4
    systems, horizon = supply.size(4096, 4), supply.size(20, 3)
    identities = supply.identity(states).repeat(systems, 1, 1)
    dynamics, drive = identities + supply.normal(systems, states, states) / 20, supply.normal(systems, states, inputs)
    no_offset = drive.new_zeros(systems, states)
    plant = module.LTI(dynamics, drive, identities, torch.zeros_like(drive), no_offset, no_offset)
    quadratic = supply.covariance(systems, 1, n=states + inputs, ridge=1.0).repeat(1, horizon, 1, 1)
    linear = supply.normal(systems, horizon, states + inputs)
    plan = module.LQR(plant, quadratic, linear, horizon).to(supply.device)
    return Fed(lambda start: [plan(start)[1]], lambda: [supply.normal(systems, states)])


def riemannian_descent(supply: Supply) -> Fed:
    """Move 1024 covariances of order 22 towards their targets, and project 64 frames of 48 x 8 on their manifold."""
    geoopt, count, n = import_module("geoopt"), supply.size(1024, 4), supply.size(22)
    cone, frames = geoopt.SymmetricPositiveDefinite(), geoopt.Stiefel()
    means = geoopt.ManifoldParameter(supply.covariance(count, n=n, ridge=0.1), manifold=cone)
    drifted = geoopt.ManifoldParameter(supply.normal(supply.size(64, 4), 48, 8), manifold=frames, requires_grad=False)

    def step(targets: Tensor) -> Sequence[Tensor]:
        (euclidean,) = torch.autograd.grad(cone.dist(means, targets).square().sum(), means)
        with torch.no_grad():
            return cone.expmap(means, cone.egrad2rgrad(means, euclidean) / -10), frames.projx(drifted)

    return Fed(step, lambda: [supply.covariance(count, n=n, ridge=0.1)])


def wigner_matrices(supply: Supply) -> Fed:
    """Rotate 16,384 sets of features, of degrees to 4, and find the gradient for their Euler angles."""
    irreps, count = import_module("e3nn.o3").Irreps.spherical_harmonics(supply.size(4, 2)), supply.size(16_384, 4)
    features = supply.normal(count, irreps.dim, 16)

    def step(angles: Tensor) -> Sequence[Tensor]:
        angles = _leaf(angles)
        with supply.device:  # e3nn makes its generators on the default device
            rotated = irreps.D_from_angles(*angles) @ features
            return _gradient((rotated * features).sum(), [angles])

    return Fed(step, lambda: [supply.normal(3, count)])


def gaussian_process_fit(supply: Supply) -> Fed:
    """The gradient of the marginal likelihood of 64 processes with a Matern kernel, each on 48 points in space."""
    gpytorch, batch = import_module("gpytorch"), torch.Size([supply.size(64, 4)])
    points = supply.uniform(*batch, supply.size(48, 12), 3).float()
    exact_process: Any = gpytorch.models.ExactGP

    class Process(exact_process):
        def __init__(self) -> None:
            super().__init__(points, points.sum(-1), gpytorch.likelihoods.GaussianLikelihood(batch_shape=batch))
            matern = gpytorch.kernels.MaternKernel(ard_num_dims=3, batch_shape=batch)
            self.covariance = gpytorch.kernels.ScaleKernel(matern, batch_shape=batch)

        def forward(self, at: Tensor) -> Any:
            return gpytorch.distributions.MultivariateNormal(at.new_zeros(at.shape[:-1]), self.covariance(at))

    process = Process().to(supply.device)
    evidence = gpytorch.ExactMarginalLogLikelihood(process.likelihood, process)

    def step(observed: Tensor) -> Sequence[Tensor]:
        return _gradient(evidence(process(points), observed).sum(), list(process.parameters()))

    return Fed(step, lambda: [supply.normal(*points.shape[:-1])])


def acquisition(supply: Supply) -> Fed:
    """The gradient of noisy expected improvement at 512 sets of 8 candidates, after 100 observations in six axes."""
    botorch, sets = import_module("botorch"), supply.size(512, 4)
    tried = supply.uniform(supply.size(100, 12), 6)
    model = botorch.models.SingleTaskGP(tried, torch.sin(3 * tried).sum(-1, keepdim=True)).eval()
    sampler = botorch.sampling.SobolQMCNormalSampler(torch.Size([supply.size(256, 16)]), seed=0)
    improvement = botorch.acquisition.qLogNoisyExpectedImprovement(model, tried, sampler, prune_baseline=False)

    def step(candidates: Tensor) -> Sequence[Tensor]:
        candidates = _leaf(candidates)
        return _gradient(improvement(candidates).sum(), [candidates])

    return Fed(step, lambda: [supply.uniform(sets, 8, 6)])


def hidden_markov_model(supply: Supply) -> Fed:
    """The gradient of the likelihood of 64 series of 1024 readings, with 8 Gaussian states of which 4 sums are seen."""
    distributions, states, sensors = import_module("pyro.distributions"), 8, 4
    series, length = supply.size(64, 4), supply.size(1024, 8)
    transition = _leaf(0.8 * supply.identity(states) + supply.normal(states, states) / 20)
    observation = _leaf(supply.normal(states, sensors))
    log_drift, log_noise = (_leaf(transition.new_zeros(count)) for count in (states, sensors))

    def centred(log_scales: Tensor) -> Any:
        factor = torch.diag_embed(log_scales.exp())
        return distributions.MultivariateNormal(torch.zeros_like(log_scales), scale_tril=factor)

    def step(readings: Tensor) -> Sequence[Tensor]:
        start, drift, noise = map(centred, (log_drift, log_drift, log_noise))
        chain = distributions.GaussianHMM(start, transition, drift, observation, noise, duration=length)
        return _gradient(chain.log_prob(readings).mean(), [transition, observation, log_drift, log_noise])

    return Fed(step, lambda: [supply.normal(series, length, sensors)])
