"""Kabsch's algorithm: the rigid motion that best takes each cloud to its partner. Only the linalg module changes."""

import torch
from comparison import compare

BATCH, POINTS = 65536, 16


def align(linalg, source, target):
    """The rotation and the translation. Points are rows, so they act as `source @ rotation + translation`."""
    source_centre, target_centre = source.mean(-2, keepdim=True), target.mean(-2, keepdim=True)
    u, _, vh = linalg.svd((source - source_centre).mT @ (target - target_centre))
    vh[..., -1, :] *= linalg.det(u @ vh).sign().unsqueeze(-1)  # a reflection gives way on its weakest axis
    rotation = u @ vh
    return rotation, target_centre - source_centre @ rotation


def build(batch, device):
    import linalg_dispatch as ld  # here, so that the benchmark can run the code above in a process without it

    source, noise = torch.randn(2, batch, POINTS, 3, device=device)
    spin = torch.randn(batch, 3, 3, device=device)
    target = source @ torch.linalg.matrix_exp(spin - spin.mT) + torch.randn(batch, 1, 3, device=device) + 0.01 * noise
    return lambda: align(torch.linalg, source, target), lambda: align(ld, source, target)


if __name__ == "__main__":
    compare(build, BATCH)
