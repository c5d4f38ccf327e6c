"""A made-up GPU, so that the sweep's logic can be tested against times that are known everywhere."""

import math
import random
from pathlib import Path

import torch

from linalg_dispatch.core.problem import ITEMSIZE, Candidate
from linalg_dispatch.measure.timing import Timing
from linalg_dispatch.tables.matching import Boxes, Source
from linalg_dispatch.tables.measurements import TIMED, Measurement
from linalg_dispatch.tables.schema import Table


def host_and_device_us(problem, name):
    """None for a candidate that is vetoed."""
    n, batch = problem.n, problem.batch
    side = max(n, problem.rows)
    weight = ITEMSIZE[problem.dtype] / 4
    work = weight * problem.rows * n * (problem.nrhs if problem.op.endswith("_solve") else n / 3 + problem.nrhs) / 1e6
    limit = 176 if weight == 1 else 128
    return {
        "custom:packed": (11, 3 + 0.5 * n + batch * work) if side <= limit else None,
        "custom:spread": (11, 3 + 0.15 * n + 2.5 * batch * work) if 4 < side <= limit else None,
        "cublas_batched": (60, 10 + 2 * n + 40 * work + 4 * batch * work),
        "cusolver_looped": (40 + 15 * batch, batch * (10 + 0.6 * n + 0.3 * work)),
        "torch": (80, 20 + 3 * n + 4 * work + 6 * batch * work),
    }.get(name)


NAMES = ("custom:packed", "custom:spread", "cublas_batched", "cusolver_looped", "torch")


def times(problem):
    found = {Candidate.parse(name): host_and_device_us(problem, name) for name in NAMES}
    return {candidate: max(pair) for candidate, pair in found.items() if pair}


def measure(lines, noise=0.0, seed=0):
    rng = random.Random(seed)
    found = []
    for line in lines:
        for batch in line.batches:
            problem = line.problem.at_batch(batch)
            for candidate, us in times(problem).items():
                if candidate.backend != "cusolver_looped" or us < 20_000:
                    host, device = host_and_device_us(problem, str(candidate))
                    wall = us * math.exp(rng.gauss(0, noise))
                    found.append(Measurement(problem, candidate, TIMED, wall, host, device, noise, line.traced))
    return found


def problems_of(lines):
    return [line.problem.at_batch(batch) for line in lines for batch in line.batches]


def ranking(rules, problem):
    """What a sweep's table with these rules answers."""
    source = Source(Table(problem.op, {"gpu": "Made up"}, rules), Path(), "name")
    found = Boxes(source, problem).first(problem.n, problem.rows, problem.nrhs or 1, problem.batch)
    return found.candidates if found else ()


class FakeTimer:
    """Calls nothing. `cost` maps a problem and a candidate's name to microseconds."""

    def __init__(self, cost):
        self.cost = cost
        self.trials = []

    def __call__(self, trial):
        assert all(isinstance(t, torch.Tensor) for t in trial.operand_sets[0])
        assert len(trial.operand_sets[0][-1]) == trial.problem.batch
        self.trials.append((trial.problem, str(trial.candidate)))
        us = self.cost(trial.problem, str(trial.candidate))
        return Timing(us, min(us, 10), us, 0.01)
