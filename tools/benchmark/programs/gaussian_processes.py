"""Models that gain one observation at a time, so that no size of matrix comes twice in a step."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .parts import Series, Step, Supply, example

_SIZES = 12
_LEARNING_RATE = 1e-3


def in_gpytorch(supply: Supply) -> Step:
    """64 of the example's processes in four dimensions, from 40 observations on, each predicting at 100 points."""
    model_of, batch = example("gaussian_process").Model, supply.size(64, 2)
    seen, unseen = supply.uniform(batch, 40 + _SIZES, 4), supply.uniform(batch, 100, 4)
    observed = _objective(seen)

    def predict(count: int) -> Sequence[Tensor]:
        model = model_of(seen[:, :count], observed[:, :count]).to(seen.device, seen.dtype)
        _train(model)
        with torch.no_grad():
            prediction = model(unseen)
            return prediction.mean, prediction.variance

    return Series(functools.partial(predict, 40 + added) for added in range(supply.size(_SIZES, 2)))


def in_botorch(supply: Supply) -> Step:
    """In six dimensions, from 20 observations on: the gradient of an acquisition function at 256 sets of 4 points."""
    botorch = importlib.import_module("botorch")
    seen, candidates = supply.uniform(20 + _SIZES, 6), supply.uniform(supply.size(256), 4, 6).requires_grad_()
    observed = _objective(seen).unsqueeze(-1)

    def ascend(count: int) -> Sequence[Tensor]:
        model = botorch.models.SingleTaskGP(seen[:count], observed[:count])
        _train(model)
        sampler = botorch.sampling.SobolQMCNormalSampler(torch.Size([128]), seed=0)
        acquisition = botorch.acquisition.qUpperConfidenceBound(model, beta=1.0, sampler=sampler)
        return torch.autograd.grad(acquisition(candidates).sum(), candidates)

    return Series(functools.partial(ascend, 20 + added) for added in range(supply.size(_SIZES, 2)))


def _objective(points: Tensor) -> Tensor:
    return torch.sin(3 * points.sum(-1))


def _train(model: Any) -> None:
    """Three steps up the marginal likelihood. torch.optim would add seconds of imports to a first run."""
    evidence = importlib.import_module("gpytorch").ExactMarginalLogLikelihood(model.likelihood, model)
    for _ in range(3):
        model.zero_grad()
        evidence(model(*model.train_inputs), model.train_targets).sum().backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter.add_(parameter.grad, alpha=_LEARNING_RATE)
    model.eval()
