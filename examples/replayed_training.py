"""Train a batch of Gaussian processes in gpytorch twice, as written and through `replay`, and compare the parameters.

The step is some 200 launches with a few reads by the host between them, so the GPU mostly waits. Replayed, it is one.
"""

import argparse
import copy
import time

import gpytorch
import torch
from gaussian_process import Model

import linalg_dispatch as ld


def train(model, x, y, steps, wrap):
    """Returns the last loss, the seconds that a step took towards the end, and the step."""
    marginal_likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    # Adam counts its steps on the host unless it is fused or capturable. A rate that changes must be a tensor.
    optimiser = torch.optim.Adam(model.parameters(), lr=torch.tensor(0.1, device=x.device), fused=True)
    scheduler = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.99)

    @wrap
    def step():
        optimiser.zero_grad()
        loss = -marginal_likelihood(model(x), y).sum()
        loss.backward()
        optimiser.step()
        return loss.detach()

    times = []
    for _ in range(steps):
        start = time.perf_counter()
        loss = step().item()
        times.append(time.perf_counter() - start)
        scheduler.step()
    return loss, min(times[steps // 2 :]), step


def main():
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser()
    parser.add_argument("--batch", type=int, default=64, help="independent processes")
    parser.add_argument("--steps", type=int, default=200 if has_gpu else 10)
    options, device = parser.parse_args(), "cuda" if has_gpu else "cpu"

    torch.manual_seed(0)
    x = torch.rand(options.batch, 48, 2, dtype=torch.float64, device=device)
    y = torch.sin(6 * x).sum(-1) + 0.1 * torch.randn_like(x[..., 0])
    plain = Model(x, y).to(x)
    replayed = copy.deepcopy(plain)

    loss, stock_time, _ = train(plain, x, y, options.steps, lambda step: step)
    our_loss, our_time, step = train(replayed, x, y, options.steps, ld.replay)
    pairs = zip(replayed.parameters(), plain.parameters(), strict=True)
    difference = max(((ours - theirs).norm() / theirs.norm()).item() for ours, theirs in pairs)

    print(step.explain())
    print(f"stock torch      {stock_time * 1e3:9.2f} ms a step, to a loss of {loss:.6f}")
    print(
        f"replayed         {our_time * 1e3:9.2f} ms a step, to a loss of {our_loss:.6f}   {stock_time / our_time:.2f}x"
    )
    print(f"relative difference in results: {difference:.1e}")


if __name__ == "__main__":
    main()
