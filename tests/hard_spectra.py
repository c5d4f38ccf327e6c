"""Matrices on which routines for eigenvalues and singular values are known to go wrong."""

import numpy as np
import torch

from tests.samples import adjoint


def hard_matrices(rows, n, dtype, hermitian=False, seed=0):
    """A batch with one of each kind, and their names."""
    rng, rank, eps = np.random.default_rng(seed), min(rows, n), torch.finfo(dtype).eps

    def normal(*shape):
        return rng.standard_normal(shape) + (1j * rng.standard_normal(shape) if dtype.is_complex else 0)

    def with_values(values):
        u, v = (np.linalg.qr(normal(side, rank))[0] for side in (rows, n))
        return u * values @ adjoint(u if hermitian else v)

    steps, identity = np.arange(rank), np.eye(rows, n)
    grades = np.outer(*(eps ** np.linspace(0, 1, side) for side in (rows, n)))
    kinds = {
        "random": normal(rows, n),
        "zero": 0 * identity,
        "identity": identity,
        "ones": np.ones((rows, n)),
        "rank one": with_values(steps == 0),
        "half the rank": with_values((steps < rank // 2) * rng.uniform(1, 2, rank)),
        "zero rows and columns": normal(rows, n) * np.outer(np.arange(rows) % 2, np.arange(n) % 2),
        "repeated": with_values(1 + steps // 3),
        "clustered": with_values(1 + 3 * eps * steps),
        "geometric": with_values(eps ** (2 * steps / rank)),
        "graded": normal(rows, n) * grades,
        "graded upward": normal(rows, n) * grades[::-1, ::-1],
        "rotation": with_values(np.ones(rank)),
        "reflection": with_values(np.where(steps == 0, -1, 1)),
        "near the identity": identity + 4 * eps * normal(rows, n),
        "shift": np.eye(rows, n, 1),
        "reversal": identity[::-1],
        "Wilkinson's": identity * abs(np.arange(n) - n // 2) + np.eye(rows, n, 1) + np.eye(rows, n, -1),
    }
    a = np.stack(list(kinds.values()))
    return torch.as_tensor((a + adjoint(a)) / 2 if hermitian else a).to(dtype), list(kinds)
