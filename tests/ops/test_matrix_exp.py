"""The exponential and its derivative on hard matrices, each beside SciPy's error on the same one."""

import math

import numpy as np
import pytest
import scipy.linalg
import torch
from hypothesis import given
from hypothesis import strategies as st

import linalg_dispatch as ld
from linalg_dispatch.core.stock import stock
from tests import hard_exponents
from tests.conformance.test_properties import quick
from tests.hard_exponents import error_in_eps
from tests.samples import DTYPES

ROUTES = pytest.mark.parametrize("backend", ["custom", "composite"])


def stacked(n, dtype):
    kinds = hard_exponents.kinds(n, dtype.is_complex)
    return list(kinds), torch.tensor(np.stack(list(kinds.values()))).to(dtype)


def allowance(a, scipys_error):
    """SciPy's error can be small by luck. No method beats the condition number, which is at least the spectrum's."""
    return 10 * scipys_error + 10 + 4 * abs(np.linalg.eigvals(a)).max()


@ROUTES
@pytest.mark.parametrize(
    ("dtype", "n"), [*((dtype, n) for dtype in DTYPES for n in (3, 6)), (torch.float32, 33)], ids=str
)
def test_matrix_exp_of_hard_matrices_is_as_accurate_as_scipys(backend, dtype, n, device):
    names, a = stacked(n, dtype)
    with ld.use_backend(backend):
        found = ld.matrix_exp(a.to(device)).cpu().numpy()
    for name, matrix, ours in zip(names, a.numpy(), found, strict=True):
        right = hard_exponents.exact(matrix)
        assert error_in_eps(ours, right) <= allowance(matrix, error_in_eps(scipy.linalg.expm(matrix), right)), name


@ROUTES
@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64], ids=str)
@pytest.mark.parametrize("size", [1e-12, 1.0, 1e12])
def test_matrix_exp_has_an_accurate_gradient_whatever_the_size_of_the_results(backend, dtype, size, device):
    names, a = stacked(6, dtype)
    g = size * torch.randn(a.shape, dtype=dtype, generator=torch.Generator().manual_seed(0))
    leaf = a.to(device).requires_grad_()
    with ld.use_backend(backend), ld.trace() as calls:
        (found,) = torch.autograd.grad(ld.matrix_exp(leaf), leaf, g.to(device))
    assert [call.op for call in calls if not call.nested] == ["matrix_exp", "matrix_exp_frechet"]
    for name, matrix, direction, ours in zip(names, a.detach().numpy(), g.numpy(), found.cpu().numpy(), strict=True):
        adjoint = matrix.conj().T
        right = scipy.linalg.expm_frechet(adjoint.astype(complex), direction.astype(complex), compute_expm=False)
        if 1e-30 < abs(right).max() < 1e30:
            scipys = error_in_eps(scipy.linalg.expm(matrix), hard_exponents.exact(matrix))
            assert error_in_eps(ours, right) <= 3 * allowance(matrix, scipys), name


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex128], ids=str)
def test_matrix_exp_in_steps_is_as_accurate_where_a_batch_is_halved_alike(dtype, device):
    _, a = stacked(4, dtype)
    sizes = torch.linalg.matrix_norm(a, 1)
    for most in (1e-20, 1e-6, 1e-2, 0.2, 1, 25):
        with ld.use_backend("composite"):
            found = ld.matrix_exp(a[sizes <= most].to(device)).cpu().numpy()
        for matrix, ours in zip(a[sizes <= most].numpy(), found, strict=True):
            assert error_in_eps(ours, hard_exponents.exact(matrix)) <= allowance(matrix, 0), most


@ROUTES
def test_matrix_exp_of_a_huge_matrix_keeps_a_tiny_gradient(backend, device):
    """The direction commutes with the nilpotent matrix's transpose, and their product is zero."""
    a = torch.tensor([[0, 1e35], [0, 0]], device=device, requires_grad=True)
    g = torch.tensor([[0, 0], [1e-20, 0]], device=device)
    with ld.use_backend(backend):
        torch.testing.assert_close(torch.autograd.grad(ld.matrix_exp(a), a, g)[0], g, rtol=1e-6, atol=0)


@ROUTES
@pytest.mark.parametrize("below", [0, 1])
@pytest.mark.parametrize(
    ("dtype", "size", "small"), [(torch.float32, 100, 1e-20), (torch.complex128, 800, 1e-200)], ids=str
)
def test_a_derivative_in_a_small_direction_is_finite_where_the_exponential_overflows(
    dtype, size, small, below, backend, device
):
    modest = torch.tensor([[0.5, 2], [below, -1]], dtype=torch.float64)
    a = torch.stack([modest + size * torch.eye(2), modest / 1024]).to(device, dtype).requires_grad_()
    with ld.use_backend(backend):
        (found,) = torch.autograd.grad(ld.matrix_exp(a), a, torch.full_like(a, small))
    for ours, matrix, shift in zip(found.cpu(), (modest, modest / 1024), (size, 0), strict=True):
        right = scipy.linalg.expm_frechet(matrix.T.numpy(), [[1, 1], [1, 1]], compute_expm=False)
        right *= math.exp(shift / 2) * small * math.exp(shift / 2)
        assert abs(ours.numpy() - right).max() <= 4 * size * torch.finfo(dtype).eps * abs(right).max()


@ROUTES
def test_matrix_exp_scales_each_matrix_by_its_own_amount(backend, device):
    _, a = stacked(6, torch.float32)
    with ld.use_backend(backend):
        together, beside_zeros = ld.matrix_exp(a.to(device)), ld.matrix_exp(torch.cat([a[:8], 0 * a[8:]]).to(device))
    tolerance = 0 if backend == "custom" else 1e-5  # which halves a few small matrices alike, if their norms are close
    torch.testing.assert_close(together[:8], beside_zeros[:8], rtol=tolerance, atol=tolerance)
    assert torch.equal(beside_zeros[-1].cpu(), torch.eye(6))


@ROUTES
@quick
@given(n=st.integers(2, 12), digits=st.floats(-6, 3.5), seed=st.integers(0, 99))
def test_matrix_exp_of_a_markov_generator_is_stochastic(backend, n, digits, seed, device):
    rates = torch.rand(2, n, n, generator=torch.Generator().manual_seed(seed), dtype=torch.float64) * 10**digits / n
    with ld.use_backend(backend):
        p = ld.matrix_exp((rates - rates.sum(-1).diag_embed()).to(device))
    assert (p >= 0).all()
    assert (p.sum(-1) - 1).abs().max() <= 10 * (1 + 10**digits) * torch.finfo(p.dtype).eps


@pytest.mark.parametrize("entry", [math.inf, 3e38])
def test_torch_is_never_given_the_infinite_norm_on_which_it_hangs(entry, device, monkeypatch):
    def bounded(a, exponential=stock.matrix_exp):
        assert not a.abs().sum(-2).isinf().any()
        return exponential(a)

    monkeypatch.setattr(stock, "matrix_exp", bounded)
    a = torch.zeros(2, 3, 3, device=device)
    a[1] = entry
    with ld.use_backend("torch"):
        found = ld.matrix_exp(a.requires_grad_())
        (gradient,) = torch.autograd.grad(found, a, torch.ones_like(a))
    torch.testing.assert_close((found[0].cpu(), gradient[0].cpu()), (torch.eye(3), torch.ones(3, 3)))
    assert found[1].isnan().all()
