"""Regressions, filters and fits."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, linalg

from .parts import Series, Step, Supply


def regressions(supply: Supply, batch: tuple[int, ...]) -> Step:
    shape = (*map(supply.size, batch), supply.size(10_000, 50))
    features, targets = supply.normal(*shape, 4), supply.normal(*shape, 1)
    return lambda: linalg.lstsq(features, targets)[:1]


def regression_gradient(supply: Supply) -> Step:
    """Through 256 fits of 8 coefficients to 64 observations, back to the features."""
    fits = supply.size(256)
    features, targets = supply.normal(fits, 64, 8).requires_grad_(), supply.normal(fits, 64, 1)

    def step() -> Sequence[Tensor]:
        coefficients = linalg.lstsq(features, targets).solution
        return torch.autograd.grad(coefficients.square().sum(), features)

    return step


def sketched_pca(supply: Supply) -> Step:
    """The 16 leading singular values of a 100,000 x 256 table, by a random sketch and one power iteration."""
    table, start = supply.normal(supply.size(100_000, 300), 256), supply.normal(256, 16)

    def step() -> Sequence[Tensor]:
        basis = start
        for side in (table, table.T, table):
            basis, _ = linalg.qr(side @ basis)
        return [linalg.svdvals(basis.T @ table)]

    return step


def newton_steps(supply: Supply) -> Step:
    """The step and the Hessian's log determinant, for 32 problems at each of the orders 3, 7, ..., 59."""

    def of_order(n: int) -> Step:
        hessians = supply.covariance(supply.size(32), n=n, ridge=1.0)
        gradients = supply.normal(len(hessians), n, 1)
        return lambda: [linalg.solve(hessians, gradients), linalg.slogdet(hessians)[1]]

    return Series(of_order(3 + 4 * index) for index in range(15))


def tracking(supply: Supply) -> Step:
    """Ten updates of 65,536 Kalman filters, each of a position that is seen and a velocity that is not."""
    targets, identity = supply.size(65_536), supply.identity(6)
    motion, sensor = identity.clone(), identity[:3]
    motion[:3, 3:] = 0.1 * supply.identity(3)
    process_noise, sensor_noise = identity / 100, supply.identity(3) / 10
    sightings = supply.normal(10, targets, 3, 1)
    prior = supply.normal(targets, 6, 1), identity.expand(targets, 6, 6).contiguous()

    def advance(mean: Tensor, covariance: Tensor, sighting: Tensor) -> tuple[Tensor, Tensor]:
        mean = motion @ mean
        covariance = motion @ covariance @ motion.T + process_noise
        innovation_covariance = sensor @ covariance @ sensor.T + sensor_noise
        gain = linalg.solve_ex(innovation_covariance, sensor @ covariance)[0].mT
        return mean + gain @ (sighting - sensor @ mean), covariance - gain @ innovation_covariance @ gain.mT

    def step() -> Sequence[Tensor]:
        belief = prior
        for sighting in sightings:
            belief = advance(*belief, sighting)
        return belief

    return step


def mimo_detector(supply: Supply) -> Step:
    """MMSE estimates of 4 streams from 16 antennas, on the 3276 subcarriers and 14 symbols of a 5G slot."""
    elements = supply.size(3276 * 14)
    channels = supply.normal(elements, 16, 4, dtype=torch.complex64)
    received = supply.normal(elements, 16, 1, dtype=torch.complex64)
    noise = supply.identity(4) / 10

    def step() -> Sequence[Tensor]:
        matched = channels.mH @ received
        return [linalg.inv(channels.mH @ channels + noise) @ matched]

    return step


def curve_fits(supply: Supply) -> Step:
    """Five Levenberg-Marquardt steps for 100,000 peaks, each with four parameters and 32 samples."""
    positions, damping = torch.linspace(-3, 3, 32, device=supply.device), supply.identity(4) / 100

    def peak(parameters: Tensor) -> tuple[Tensor, Tensor]:
        """Its samples, and their derivatives."""
        amplitude, centre, sigma, background = parameters.split(1, dim=-1)
        distance = (positions - centre) / sigma
        by_amplitude = torch.exp(distance.square() / -2)
        signal = amplitude * by_amplitude
        by_centre = signal * distance / sigma
        derivatives = by_amplitude, by_centre, by_centre * distance, torch.ones_like(signal)
        return signal + background, torch.stack(derivatives, dim=-1)

    guess = positions.new_tensor([2.0, 0.0, 1.0, 0.3]).expand(supply.size(100_000), 4)
    measured, _ = peak(guess + supply.normal(*guess.shape).clamp(-2, 2) / 10)

    def step() -> Sequence[Tensor]:
        parameters = guess
        for _ in range(5):
            predicted, jacobian = peak(parameters)
            descent = jacobian.mT @ (measured - predicted).unsqueeze(-1)
            parameters = parameters + linalg.solve(jacobian.mT @ jacobian + damping, descent).squeeze(-1)
        return [parameters]

    return step
