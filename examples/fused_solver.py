"""Locate many receivers from their distances to six beacons, by Gauss-Newton. Only the residual is written by hand.

Its Jacobian comes from `torch.func`, and `fuse` makes one kernel of all the iterations.
"""

import argparse

import torch
from torch.utils.benchmark import Timer

import linalg_dispatch as ld


def residual(unknowns, distances, beacons):
    """The unknowns are a position, and a clock's error that adds to every distance."""
    return (beacons - unknowns[:3]).norm(dim=1) + unknowns[3] - distances


def locate(distances, beacons):
    unknowns, damping = distances.new_zeros(4), 1e-4 * torch.eye(4, dtype=distances.dtype, device=distances.device)
    for _ in range(8):
        jacobian = torch.func.jacrev(residual)(unknowns, distances, beacons)
        factor = torch.linalg.cholesky_ex(jacobian.T @ jacobian + damping).L
        slope = jacobian.T @ residual(unknowns, distances, beacons)
        unknowns = unknowns - torch.cholesky_solve(slope[:, None], factor)[:, 0]
    return unknowns


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--batch", type=int, default=200_000, help="receivers")
    options, device = parser.parse_args(), "cuda" if torch.cuda.is_available() else "cpu"

    torch.manual_seed(0)
    beacons = 10 * torch.cat([torch.eye(3), -torch.eye(3)]).to(device) + torch.randn(6, 3, device=device)
    truth = torch.randn(options.batch, 4, device=device)
    arguments = torch.vmap(residual, (0, None, None))(truth, 0, beacons), beacons
    stock, fused = torch.vmap(locate, (0, None)), ld.fuse(locate, (0, None))
    expected, found = stock(*arguments), fused(*arguments)
    stock_time, our_time = (
        Timer("mapped(*arguments)", globals={"mapped": mapped, "arguments": arguments}).timeit(10).median
        for mapped in (stock, fused)
    )

    print(fused.explain())
    print(f"the worst receiver is off by {(found - truth).abs().max():.1e}")
    print(f"vmap             {stock_time * 1e3:9.2f} ms")
    print(f"fused            {our_time * 1e3:9.2f} ms   {stock_time / our_time:.2f}x")
    print(f"relative difference in results: {(found - expected).norm() / expected.norm():.1e}")


if __name__ == "__main__":
    main()
