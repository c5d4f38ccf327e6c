"""Learn a Kalman filter's model from many tracks. The filter is plain torch for one track, and `fuse` maps it.

The forward pass is one kernel and the backward pass another, which also sums the model's gradient over the tracks.
"""

import argparse
import time

import torch

import linalg_dispatch as ld


def surprise(readings, motion, sensor, drift, noise):
    """The negative log-likelihood of one track's readings, but for a constant."""
    mean, covariance = motion.new_zeros(len(motion)), torch.eye(len(motion), dtype=motion.dtype, device=motion.device)
    total = 0.0
    for reading in readings:
        mean, covariance = motion @ mean, motion @ covariance @ motion.T + drift
        factor = torch.linalg.cholesky_ex(sensor @ covariance @ sensor.T + noise).L
        both = torch.cat([(reading - sensor @ mean)[:, None], sensor @ covariance], 1)
        whitened = torch.linalg.solve_triangular(factor, both, upper=False)
        miss, gain = whitened[:, 0], whitened[:, 1:]
        mean, covariance = mean + gain.T @ miss, covariance - gain.T @ gain
        total = total + miss @ miss / 2 + factor.diagonal().log().sum()
    return total


def simulate(tracks, steps, device):
    """Points in the plane whose velocity drifts by 0.2 a step, and whose position is read to 0.5."""
    velocity = torch.randn(tracks, 1, 2, device=device) + 0.2 * torch.randn(tracks, steps, 2, device=device).cumsum(1)
    return velocity.cumsum(1) + 0.5 * torch.randn_like(velocity)


def train(mapped, readings, steps):
    """Returns the two deviations that it finds, and the seconds that a step took towards the end."""
    identity = torch.eye(4, device=readings.device)
    motion, sensor = identity + identity.roll(2, 1).triu(), identity[:2]
    logarithms = torch.zeros(2, device=readings.device, requires_grad=True)
    optimiser, times = torch.optim.Adam([logarithms], lr=0.1), []
    for _ in range(steps):
        start = time.perf_counter()
        drift, noise = (2 * logarithms).exp()
        optimiser.zero_grad()
        loss = mapped(readings, motion, sensor, drift * identity * identity[2:].sum(0), noise * identity[:2, :2]).mean()
        loss.backward()
        optimiser.step()
        loss.item()
        times.append(time.perf_counter() - start)
    return logarithms.detach().exp(), min(times[steps // 2 :])


def main():
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser()
    parser.add_argument("--batch", type=int, default=16_384, help="tracks")
    parser.add_argument("--steps", type=int, default=60 if has_gpu else 4)
    options = parser.parse_args()

    torch.manual_seed(0)
    readings, in_dims = simulate(options.batch, 20, "cuda" if has_gpu else "cpu"), (0, None, None, None, None)
    expected, stock_time = train(torch.vmap(surprise, in_dims), readings, options.steps)
    fused = ld.fuse(surprise, in_dims)
    found, our_time = train(fused, readings, options.steps)

    print(fused.explain())
    print(f"learnt a drift of {found[0]:.2f} and a noise of {found[1]:.2f}; the truth is 0.2 and 0.5")
    print(f"vmap             {stock_time * 1e3:9.2f} ms a step")
    print(f"fused            {our_time * 1e3:9.2f} ms a step   {stock_time / our_time:.2f}x")
    print(f"relative difference in results: {(found - expected).norm() / expected.norm():.1e}")


if __name__ == "__main__":
    main()
