"""Seeded random programs over a few matrices, some with a loop."""

import os
import random

import pytest
import torch

from tests.fusion.harness import COMPLEX, REAL, check, looped, randn

SEEDS = range(int(os.environ.get("RANDOM_PROGRAMS", "16")))


def _eye(a):
    return torch.eye(len(a), dtype=a.dtype, device=a.device)


def _written(a, b):
    a = a.clone()
    a[0] = b[:, -1]
    a[:, 1:].mul_(0.5)
    return a


# Each takes two square matrices, and gives one that is no more than a few times as large.
STEPS = [
    lambda a, b: a + b,
    lambda a, b: a - 0.5 * b.mT,
    lambda a, b: a * b.conj(),
    lambda a, b: a @ b / len(a),
    lambda a, b: a.mH,
    lambda a, b: a / (1 + b.abs()),
    lambda a, b: torch.where(b.real > 0.1, a, -b),
    lambda a, b: a - b.mean(0),
    lambda a, b: a * b.sum(1, keepdim=True) / len(a),
    lambda a, b: torch.cat([a[1:], b[:1]]),
    lambda a, b: torch.stack([*a.unbind(1)[::-1]]),
    lambda a, b: a.tril() + b.diagonal().diag_embed(),
    lambda a, b: a.roll(1, 1).flip(0),
    lambda a, b: a[0].expand_as(b) * b,
    lambda a, b: torch.outer(a[:, 0], b[-1]),
    lambda a, b: a.mT.reshape(-1).view_as(b) + _eye(a),
    lambda a, b: torch.linalg.solve_ex(a @ a.mH + _eye(a), b).result,
    lambda a, b: torch.linalg.cholesky_ex(a.mH @ a + _eye(a)).L,
    lambda a, b: b * torch.linalg.slogdet(a @ a.mH + _eye(a)).logabsdet / len(a),
    _written,
]


def random_program(rng):
    steps = [(rng.choice(STEPS), rng.random(), rng.random()) for _ in range(rng.randint(4, 9))]
    turns, kept = rng.choice([1, 1, 12, 25]), [rng.random() for _ in range(3)]

    def program(*given):
        values = [*given]
        for _ in range(turns):
            for step, first, second in steps:
                recent = [*given, *values[-7:]]
                values.append(step(recent[int(first * len(recent))], recent[int(second * len(recent))]))
                values[-1] = values[-1] / (1 + values[-1].abs().square()).sqrt() if turns > 1 else values[-1]
        return values[-1] + given[0], *[values[int(at * len(values))] for at in kept]

    return program


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program(seed, device):
    rng = random.Random(seed)
    n, dtype = rng.choice([2, 3, 3, 4, 9]), rng.choice([REAL, REAL, COMPLEX])
    program, shared = random_program(rng), 0.5 * randn(n, n, dtype=dtype)
    arguments = 0.5 * randn(5, n, n, dtype=dtype), shared, 0.5 * randn(n, 5, n, dtype=dtype)

    def reference(a, b, c):
        return looped(lambda a, c: program(a, b, c))(a, c.movedim(1, 0))

    check(program, arguments, device, in_dims=(0, None, 1), factor=1e5, reference=reference)
