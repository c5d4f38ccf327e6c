"""One step of the Shampoo optimiser, on a layer that is cut into blocks. Only the linalg module changes."""

import torch
from comparison import compare

BATCH, ROWS, COLUMNS = 1024, 64, 32
DECAY, DAMPING = 0.95, 1e-2


def inverse_fourth_root(linalg, statistics):
    values, vectors = linalg.eigh(statistics)
    return vectors * (values.clamp_min(0) + DAMPING).pow(-0.25).unsqueeze(-2) @ vectors.mT


def step(linalg, left, right, gradient):
    """Update each block's statistics of its rows and of its columns, and precondition its gradient on both sides."""
    left = left.lerp(gradient @ gradient.mT, 1 - DECAY)
    right = right.lerp(gradient.mT @ gradient, 1 - DECAY)
    return (inverse_fourth_root(linalg, left) @ gradient @ inverse_fourth_root(linalg, right),)


def build(batch, device):
    import linalg_dispatch as ld  # here, so that the benchmark can run the code above in a process without it

    *earlier, gradient = torch.randn(5, batch, ROWS, COLUMNS, device=device)
    left, right = sum(g @ g.mT for g in earlier) / 4, sum(g.mT @ g for g in earlier) / 4
    return lambda: step(torch.linalg, left, right, gradient), lambda: step(ld, left, right, gradient)


if __name__ == "__main__":
    compare(build, BATCH)
