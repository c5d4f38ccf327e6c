"""Optimisers, quantisation and layers of neural networks."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import torch
from torch import Tensor, linalg

from .parts import Series, Step, Supply, example


def shampoo(supply: Supply) -> Step:
    """The example's step, on 64 blocks of 128 x 128."""
    blocks, n = supply.size(64), supply.size(128)
    statistics = [supply.covariance(blocks, n=n) for _ in range(2)]
    gradient = supply.normal(blocks, n, n) / n**0.5
    return functools.partial(example("shampoo").step, linalg, *statistics, gradient)


def soap(supply: Supply) -> Step:
    """Refresh each block's basis by a QR factorisation of its statistics, and rotate its gradient into that."""

    def rotate(statistics: Tensor, gradient: Tensor) -> Sequence[Tensor]:
        basis, _ = linalg.qr(torch.lerp(statistics, gradient @ gradient.mT, 0.05))
        return [(basis.mT @ gradient).abs()]

    def layer(blocks: int, n: int) -> Step:
        return functools.partial(rotate, supply.covariance(blocks, n=n), supply.normal(blocks, n, n) / n**0.5)

    return Series([layer(supply.size(64), supply.size(128)), layer(supply.size(8), supply.size(1024))])


def kfac(supply: Supply) -> Step:
    """Precondition the gradients of a ResNet's layers, each by the inverse of one damped Kronecker factor."""

    def layer(inputs: int) -> Step:
        factor, gradient = supply.covariance(n=inputs, ridge=0.04), supply.normal(inputs, 64)
        return lambda: [linalg.inv(factor) @ gradient]

    return Series(layer(supply.size(inputs)) for inputs in (64, 128, 147, 256, 512, 576, 1152, 2304))


def gptq(supply: Supply) -> Step:
    """Before a layer is quantised: the upper Cholesky factor of its Hessian's inverse."""
    hessian = supply.covariance(n=supply.size(8192))

    def step() -> Sequence[Tensor]:
        inverse = torch.cholesky_inverse(linalg.cholesky(hessian))
        return [linalg.cholesky(inverse, upper=True)]

    return step


def square_roots(supply: Supply) -> Step:
    """Six Denman-Beavers iterations, on 1024 covariances of order 64."""
    covariances = supply.covariance(supply.size(1024), n=64)
    identities = supply.identity(64).expand(covariances.shape)

    def step() -> Sequence[Tensor]:
        root, inverse_root = covariances, identities
        for _ in range(6):
            inverses = linalg.inv(inverse_root), linalg.inv(root)
            root, inverse_root = 0.5 * (root + inverses[0]), 0.5 * (inverse_root + inverses[1])
        return [root]

    return step


def spd_network(supply: Supply) -> Step:
    """SPDNet: map covariances from order 64 to 32, take their logarithms, and find the gradient for the map."""
    covariances = supply.covariance(supply.size(2048), n=64)
    normal = torch.nn.functional.normalize(supply.normal(64, 1), dim=0)
    projection = (supply.identity(64) - 2 * normal * normal.T)[:, :32].clone().requires_grad_()  # orthonormal columns

    def step() -> Sequence[Tensor]:
        values, vectors = linalg.eigh(projection.T @ covariances @ projection)
        logarithms = (vectors * values.log().unsqueeze(-2)) @ vectors.mT
        return torch.autograd.grad(logarithms.square().sum(), projection)

    return step


def delta_rule(supply: Supply) -> Step:
    """Linear attention in chunks, forward and backward. It has one triangular solve among many bfloat16 products."""
    heads, chunks, tokens, width, rate = supply.size(64, 2), supply.size(32, 2), 64, supply.size(128, 16), 0.5
    queries, raw_keys, values = (supply.normal(heads, chunks, tokens, width).requires_grad_() for _ in range(3))
    identities = supply.identity(tokens).expand(heads, chunks, -1, -1)

    def attend() -> Tensor:
        keys = torch.nn.functional.normalize(raw_keys, dim=-1)
        overlaps = torch.tril(rate * keys @ keys.mT, -1).float()
        mixing = rate * linalg.solve_triangular(overlaps, identities, upper=False, unitriangular=True)
        by_chunk = [tensor.unbind(1) for tensor in (queries, keys, mixing @ keys, mixing @ values)]
        memory, outputs = raw_keys.new_zeros(heads, width, width), []
        for query, key, erased, written in zip(*by_chunk, strict=True):
            news = written - erased @ memory
            outputs.append(torch.tril(query @ key.mT) @ news + query @ memory)
            memory = memory + key.mT @ news
        return torch.stack(outputs)

    def step() -> Sequence[Tensor]:
        with torch.autocast(supply.device.type, torch.bfloat16):
            outputs = attend()
        return torch.autograd.grad(outputs.float().square().mean(), raw_keys)

    return step
