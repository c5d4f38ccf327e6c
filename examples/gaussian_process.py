"""A training step for a batch of Gaussian processes in gpytorch, which `accelerate()` reaches without an edit."""

import gpytorch
import torch
from comparison import compare

BATCH, POINTS = 16384, 32


class Model(gpytorch.models.ExactGP):
    def __init__(self, x, y):
        batch = x.shape[:-2]
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood(batch_shape=batch))
        self.mean = gpytorch.means.ConstantMean(batch_shape=batch)
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(batch_shape=batch), batch_shape=batch)

    def forward(self, x):
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


def build(batch, device):
    import linalg_dispatch as ld  # here, so that the benchmark can run the code above in a process without it

    x = torch.rand(batch, POINTS, 2, device=device)
    y = torch.sin(6 * x).sum(-1) + 0.1 * torch.randn(batch, POINTS, device=device)
    model = Model(x, y).to(device)
    marginal_likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)

    def step():
        losses = -marginal_likelihood(model(x), y)
        return losses.detach(), *torch.autograd.grad(losses.sum(), list(model.parameters()))

    def accelerated_step():
        with ld.accelerate():
            return step()

    return step, accelerated_step


if __name__ == "__main__":
    compare(build, BATCH)
