"""A complex MVDR beamformer for each frequency bin of a sensor array. Only the linalg module changes."""

import torch
from comparison import compare

import linalg_dispatch as ld

BATCH, SENSORS, SNAPSHOTS = 16384, 32, 64


def beamform(linalg, snapshots, steering):
    """Pass the signal from the steered direction unchanged, and as little else as possible."""
    covariance = linalg.matmul(snapshots, snapshots.mH)
    covariance.diagonal(dim1=-2, dim2=-1).add_(SNAPSHOTS)  # diagonal loading, at the level of the noise
    weights = linalg.solve(covariance, steering)
    weights = weights / linalg.matmul(steering.mH, weights)
    return (linalg.matmul(weights.mH, snapshots),)


def build(batch, device):
    def noise(rows):
        return torch.randn(batch, rows, SNAPSHOTS, dtype=torch.complex64, device=device)

    def plane_wave(sine_of_angle):
        spacing = torch.linspace(0.1, 0.5, batch, device=device)[:, None, None]  # in each bin's wavelengths
        return torch.exp(2j * torch.pi * spacing * sine_of_angle * torch.arange(SENSORS, device=device)[:, None])

    steering = plane_wave(0.2)
    snapshots = steering * noise(1) + 3 * plane_wave(-0.6) * noise(1) + noise(SENSORS)
    return lambda: beamform(torch.linalg, snapshots, steering), lambda: beamform(ld, snapshots, steering)


if __name__ == "__main__":
    compare(build, BATCH)
