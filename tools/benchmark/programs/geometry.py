"""Point clouds, vision, robotics and graphics: many matrices of order 2 to 9."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import torch
from torch import Tensor, linalg

from .parts import Step, Supply, example


def normals(supply: Supply) -> Step:
    """At each of 30,000 points, the direction in which 16 others spread least."""
    count = supply.size(30_000, 100)
    points, neighbours = supply.normal(count, 3), torch.randint(count, (count, 16), device=supply.device)

    def step() -> Sequence[Tensor]:
        patches = points[neighbours]
        offsets = patches - patches.mean(-2, keepdim=True)
        _, axes = linalg.eigh(offsets.mT @ offsets)
        return [axes[:, :, 0].abs()]

    return step


def kabsch(supply: Supply) -> Step:
    """The example's alignment, of 16,384 pairs of 32 points."""
    source, target = supply.normal(2, supply.size(16_384), 32, 3)
    return functools.partial(example("point_cloud_alignment").align, linalg, source, target)


def eight_point(supply: Supply) -> Step:
    """A fundamental matrix for each of RANSAC's 4096 samples of eight matches."""
    first, second = torch.nn.functional.pad(supply.normal(2, supply.size(4096), 8, 2), (0, 1), value=1.0)

    def step() -> Sequence[Tensor]:
        constraints = (second.unsqueeze(-1) * first.unsqueeze(-2)).reshape(-1, 8, 9)
        null_vectors = linalg.svd(constraints).Vh[:, 8]
        left, values, right = linalg.svd(null_vectors.unflatten(-1, (3, 3)))
        of_rank_two = (left * values.unsqueeze(-2))[:, :, :2] @ right[:, :2]
        return [of_rank_two.abs()]

    return step


def inverse_kinematics(supply: Supply) -> Step:
    """For 4096 arms of seven joints, the least motion that gives the hand a wanted twist."""
    arms = supply.size(4096)
    jacobians, twists = supply.normal(arms, 6, 7), supply.normal(arms, 6, 1)
    return lambda: [linalg.pinv(jacobians) @ twists]


def gaussian_splats(supply: Supply) -> Step:
    """Project 500,000 Gaussians to the screen, and find the gradient of a pixel's log density for their axes."""
    count = supply.size(500_000)
    axes, cameras, pixels = supply.normal(count, 3, 3), supply.normal(count, 2, 3), supply.normal(count, 2, 1)
    axes.requires_grad_()
    blur = 0.3 * supply.identity(2)

    def step() -> Sequence[Tensor]:
        in_space = axes @ axes.mT
        on_screen = cameras @ in_space @ cameras.mT + blur
        distances = pixels.mT @ linalg.inv(on_screen) @ pixels
        return torch.autograd.grad(distances.sum() + torch.logdet(on_screen).sum(), axes)

    return step
