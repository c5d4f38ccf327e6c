"""Functions of one small problem, for `fuse`. Each builder gives the function, its arguments and their `in_dims`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, linalg

from .parts import Supply, example


class Mapped(NamedTuple):
    function: Callable[..., Tensor]
    arguments: tuple[Tensor, ...]
    in_dims: Any = 0
    trains: bool = False  # the result is then the gradients of its sum
    chunk: int | None = None  # the most that stock torch takes at once


def _one(n: int, like: Tensor) -> Tensor:
    return torch.eye(n, dtype=like.dtype, device=like.device)


def _model(supply: Supply, axes: int) -> tuple[Tensor, ...]:
    """Constant velocity: the motion, the sensor, and the covariance of each."""
    identity = supply.identity(2 * axes)
    motion = identity + 0.1 * torch.diag(identity.diagonal()[:axes], axes)
    return motion, identity[:axes].clone(), identity / 100, supply.identity(axes) / 10


def kalman(supply: Supply) -> Mapped:
    def last_state(readings: Tensor, covariance: Tensor, *model: Tensor) -> Tensor:
        (motion, sensor, drift, noise), mean = model, covariance.new_zeros(6)
        for reading in readings:
            mean, covariance = motion @ mean, motion @ covariance @ motion.T + drift
            across = sensor @ covariance
            gain = linalg.solve_ex(across @ sensor.T + noise, across).result.T
            mean, covariance = mean + gain @ (reading - sensor @ mean), covariance - gain @ across
        return mean

    tracks = supply.size(65_536)
    arguments = supply.normal(tracks, 10, 3), supply.covariance(tracks, n=6), *_model(supply, 3)
    return Mapped(last_state, arguments, (0, 0, *[None] * 4))


def kalman_likelihood(supply: Supply) -> Mapped:
    arguments = supply.normal(supply.size(16_384), 12, 2), *_model(supply, 2)
    return Mapped(example("fused_filter").surprise, arguments, (0, *[None] * 4), trains=True)


def mimo_detector(supply: Supply) -> Mapped:
    def streams(channel: Tensor, received: Tensor) -> Tensor:
        matched = channel.mH
        return linalg.solve_ex(matched @ channel + _one(4, channel) / 10, matched @ received).result

    tones, dtype = supply.size(366_912), torch.complex64
    return Mapped(streams, (supply.normal(tones, 16, 4, dtype=dtype), supply.normal(tones, 16, dtype=dtype)))


def curve_fits(supply: Supply) -> Mapped:
    def peak(samples: Tensor, times: Tensor) -> Tensor:
        guess = samples.new_tensor([2.0, 0.0, 1.0, 0.0])  # its height, place, width and base
        for _ in range(5):
            offset = (times - guess[1]) / guess[2]
            shape = torch.exp(-offset.square() / 2)
            along = guess[0] * shape * offset / guess[2]
            rows = torch.stack([shape, along, along * offset, torch.ones_like(shape)])
            slope = rows @ (samples - guess[0] * shape - guess[3])
            guess = guess + linalg.solve_ex(rows @ rows.T + _one(4, rows) / 100, slope).result
        return guess

    times = torch.linspace(-3, 3, 32, device=supply.device)
    samples = 2.2 * torch.exp(-((times - 0.1) ** 2) / 2) + supply.normal(supply.size(100_000), 32) / 50
    return Mapped(peak, (samples, times), (0, None))


def gaussian_splats(supply: Supply) -> Mapped:
    def cost(axes: Tensor, projection: Tensor, pixel: Tensor) -> Tensor:
        seen = projection @ axes
        footprint = seen @ seen.T + 0.3 * _one(2, seen)
        return pixel @ linalg.solve_ex(footprint, pixel).result + footprint.logdet()

    splats = supply.size(500_000)
    return Mapped(cost, tuple(supply.normal(splats, *shape) for shape in ((3, 3), (2, 3), (2,))), trains=True)


def elastic_energy(supply: Supply) -> Mapped:
    def neo_hookean(now: Tensor, at_rest: Tensor) -> Tensor:
        deformation = linalg.solve_ex(at_rest[:3] - at_rest[3], now[:3] - now[3]).result
        swelling = linalg.slogdet(deformation).logabsdet
        return (deformation * deformation).sum() / 2 + swelling * (2 * swelling - 1)

    corners = supply.identity(4)[:, :3] + supply.normal(2, supply.size(1_000_000), 4, 3) / 20
    return Mapped(neo_hookean, (*corners,), trains=True)


def _turned(point: Tensor, axis: Tensor, angle: Tensor) -> Tensor:
    sideways = linalg.cross(axis, point)
    return point + angle.sin() * sideways + (1 - angle.cos()) * linalg.cross(axis, sideways)


def arm_solver(supply: Supply) -> Mapped:
    def tip(angles: Tensor, axes: Tensor, links: Tensor) -> Tensor:
        point = links.new_zeros(3)
        for joint in reversed(range(7)):
            point = _turned(point + links[joint], axes[joint], angles[joint])
        return point

    def reach(angles: Tensor, goal: Tensor, *arm: Tensor) -> Tensor:
        for _ in range(3):
            jacobian = torch.func.jacrev(tip)(angles, *arm)
            pull = linalg.solve_ex(jacobian @ jacobian.T + 0.3 * _one(3, goal), goal - tip(angles, *arm)).result
            angles = angles + (pull @ jacobian).clamp(-0.3, 0.3)
        return angles

    arms, axes = supply.size(32_768), supply.normal(7, 3)
    arm = axes / axes.norm(dim=1, keepdim=True), supply.normal(7, 3) / 5
    return Mapped(reach, (supply.normal(arms, 7), supply.normal(arms, 3) / 2, *arm), (0, 0, None, None))


def bundle_blocks(supply: Supply) -> Mapped:
    def reprojection(unknowns: Tensor, pixel: Tensor) -> Tensor:
        angle = unknowns[:3].norm()
        seen = _turned(unknowns[6:], unknowns[:3] / angle, angle) + unknowns[3:6]
        return seen[:2] / (10 + seen[2]) - pixel

    def normal_equations(unknowns: Tensor, pixel: Tensor) -> Tensor:
        jacobian, error = torch.func.jacrev(reprojection)(unknowns, pixel), reprojection(unknowns, pixel)
        return jacobian.T @ torch.hstack([jacobian[:, 6:], error[:, None]]) / error.norm().clamp(min=1)

    observations = supply.size(500_000)
    return Mapped(normal_equations, (supply.normal(observations, 9).tanh(), supply.normal(observations, 2)))


def riccati(supply: Supply) -> Mapped:
    def feedback(dynamics: Tensor, controls: Tensor) -> Tensor:
        value = _one(12, dynamics)
        for _ in range(8):
            weighted = controls.T @ value
            gain = linalg.solve_ex(weighted @ controls + _one(4, value), weighted @ dynamics).result
            value = dynamics.T @ value @ (dynamics - controls @ gain) + _one(12, value)
        return gain

    systems = supply.size(16_384)
    dynamics = 0.9 * supply.identity(12) + supply.normal(systems, 12, 12) / 30
    return Mapped(feedback, (dynamics, supply.normal(systems, 12, 4) / 3))


def rigid_fits(supply: Supply) -> Mapped:
    def rotation(source: Tensor, target: Tensor) -> Tensor:
        left, _, right = linalg.svd((source - source.mean(0)).T @ target)
        return left * torch.cat([left.new_ones(2), linalg.det(left @ right)[None]]) @ right

    source = supply.normal(supply.size(100_000), 8, 3)
    return Mapped(rotation, (source, source[..., [1, 2, 0]] + supply.normal(*source.shape) / 20), chunk=16_384)


def curvatures(supply: Supply) -> Mapped:
    def normal_and_bend(neighbours: Tensor) -> Tensor:
        offsets = neighbours - neighbours.mean(0)
        spreads, axes = linalg.eigh(offsets.T @ offsets)
        return axes[:, 0].abs() * spreads[0] / spreads.sum()

    points = supply.normal(supply.size(200_000), 12, 3)
    points[..., 2] /= 20
    return Mapped(normal_and_bend, (points,), chunk=16_384)


MAPPED: dict[str, Callable[[Supply], Mapped]] = {
    "Kalman filter": kalman,
    "its likelihood, with gradients": kalman_likelihood,
    "MIMO detector": mimo_detector,
    "curve fits": curve_fits,
    "Gaussian splats, with gradients": gaussian_splats,
    "elastic energy, with gradients": elastic_energy,
    "inverse kinematics": arm_solver,
    "bundle adjustment": bundle_blocks,
    "Riccati recursion": riccati,
    "rigid fits": rigid_fits,
    "curvatures": curvatures,
}
