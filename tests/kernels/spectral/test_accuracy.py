"""Our kernels for eigenvalues and singular values are as accurate as LAPACK, and exact where it is."""

import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import linalg_dispatch as ld
from tests.conformance.harness import assert_same_bits, pick, sample
from tests.conformance.test_properties import quick, seeds
from tests.conformance.test_spectra import DECOMPOSITIONS, assert_as_good_as_lapack, hard_batch
from tests.oracle import DTYPES, run
from tests.records import SPECTRAL_OPS


@pytest.mark.parametrize("op", DECOMPOSITIONS)
@quick
@given(rows=st.integers(1, 36), n=st.integers(1, 36), dtype=st.sampled_from(DTYPES), seed=seeds)
def test_our_kernels_are_as_accurate_as_lapack(op, device, rows, n, dtype, seed):
    a, names = hard_batch(op, rows, n, dtype, seed)
    with ld.use_backend("custom"):
        assert_as_good_as_lapack(op, a, names, run(op, (a.to(device),)))


@pytest.mark.parametrize("variant", ["packed", "spread"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.complex128], ids=str)
@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_so_are_both_variants_on_the_smallest_matrices(op, dtype, variant, device):
    for rows, n in itertools.product(range(1, 5), repeat=2):
        a, names = hard_batch(op, rows, n, dtype)
        with ld.use_backend(f"custom:{variant}"):
            assert_as_good_as_lapack(op, a, names, run(op, (a.to(device),)))


@pytest.mark.parametrize(
    ("route", "n"), [("custom", 3), ("custom", 6), ("custom", 19), ("custom:serial", 8), ("custom:blocked", 67)]
)
def test_a_diagonal_matrix_is_decomposed_exactly(route, n, device):
    values = torch.tensor([(-1.7) ** (7 * k % n) * 1e-12 ** (k % 2) * (k != 2) for k in range(n)], device=device)
    with ld.use_backend(route):
        (w, v), (u, s, vh) = ld.eigh(values.diag()), ld.svd(values.diag())
    assert torch.equal(w, values.sort().values)
    assert torch.equal(s, values.abs().sort(descending=True).values)
    assert torch.equal(u * s @ vh, values.diag())
    assert all(q.abs().unique().tolist() == [0, 1] for q in (u, v, vh))


@pytest.mark.parametrize("op", SPECTRAL_OPS)
def test_a_matrix_has_the_same_bits_wherever_it_lies_in_a_block(op, device):
    for n in (3, 7):
        operands = sample(op, device, 9, n, torch.float32)
        with ld.use_backend("custom"):
            assert_same_bits(run(op, pick(operands, slice(5, 8))), pick(run(op, operands), slice(5, 8)))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("n", [2, 3, 4, 6, 11, 32])
def test_no_matrix_among_very_many_fails_to_converge(n, dtype, device):
    """Scaled, of low rank, of small integers and nearly unitary: a rare stall would show in `info` or the residual."""
    generator, count = torch.Generator(device).manual_seed(n), 2**21 // n**2

    def normal(*shape):
        return torch.randn(count, *shape, dtype=dtype, device=device, generator=generator)

    kinds = [
        normal(n, n),
        normal(n, n) * (8 * normal(n, 1).real).exp() * (4 * normal(1, n).real).exp() / 1e10,
        normal(n, n // 2) @ normal(n // 2, n),
        normal(n, n).real.round().to(dtype),
        ld.qr(normal(n, n)).Q + torch.finfo(dtype).eps * normal(n, n),
    ]
    a = torch.cat(kinds)
    a = a / a.abs().amax((-2, -1), keepdim=True).clamp_min(1e-30)
    hermitian, identity = a + a.mH, torch.eye(n, device=device)
    with ld.use_backend("custom"):
        (u, s, vh, svd_info), (w, v, eigh_info) = ld.svd_ex(a), ld.eigh_ex(hermitian)
    assert not (svd_info | eigh_info).any()
    limit = 10 * (1 + n**0.5) * torch.finfo(dtype).eps
    for original, rebuilt in ((a, u * s[:, None] @ vh), (hermitian, v * w[:, None] @ v.mH)):
        assert ((rebuilt - original).norm(dim=(-2, -1)) <= limit * original.norm(dim=(-2, -1))).all()
    assert max((q.mH @ q - identity).abs().max() for q in (u, vh, v)) <= limit
