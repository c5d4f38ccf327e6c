"""The likelihood of many Kalman filters, and its gradient for their noise levels. Only the linalg module changes."""

import torch
from comparison import compare

import linalg_dispatch as ld

BATCH, STEPS, STATES, SENSORS = 16384, 8, 16, 16


def negative_log_likelihood(linalg, observations, transition, sensors, process_noise, sensor_noise):
    batch = observations.shape[1]
    mean = observations.new_zeros(batch, STATES)
    covariance = torch.eye(STATES, device=mean.device).expand(batch, -1, -1)
    total = 0
    for observed in observations:
        mean = mean @ transition.mT
        covariance = linalg.matmul(linalg.matmul(transition, covariance), transition.mT) + process_noise

        cross = linalg.matmul(sensors, covariance)
        factor = linalg.cholesky_ex(linalg.matmul(cross, sensors.mT) + sensor_noise).L
        surprise = linalg.solve_triangular(factor, (observed - mean @ sensors.mT)[..., None], upper=False)
        gain = linalg.solve_triangular(factor, cross, upper=False)

        mean = mean + linalg.matmul(gain.mT, surprise)[..., 0]
        covariance = covariance - linalg.matmul(gain.mT, gain)
        total = total + surprise.square().sum((-2, -1)) / 2 + factor.diagonal(dim1=-2, dim2=-1).log().sum(-1)
    return total


def build(batch, device):
    observations = torch.randn(STEPS, batch, SENSORS, device=device)
    transition = 0.95 * torch.linalg.qr(torch.randn(STATES, STATES, device=device)).Q
    sensors = torch.randn(SENSORS, STATES, device=device) / STATES**0.5
    log_noises = [(torch.randn(batch, size, device=device) / 4).requires_grad_() for size in (STATES, SENSORS)]

    def step(linalg):
        noises = [log_noise.exp().diag_embed() for log_noise in log_noises]
        losses = negative_log_likelihood(linalg, observations, transition, sensors, *noises)
        return losses.detach(), *torch.autograd.grad(losses.sum(), log_noises)

    return lambda: step(torch.linalg), lambda: step(ld)


if __name__ == "__main__":
    compare(build, BATCH)
