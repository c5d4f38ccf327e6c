"""The variant that gives each matrix one thread, and runs the QR iteration on it."""

import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import linalg_dispatch as ld
from tests.conformance.harness import HAS_GPU, assert_same_bits, pick
from tests.conformance.test_inputs import LAYOUTS
from tests.conformance.test_properties import quick, seeds
from tests.conformance.test_spectra import DECOMPOSITIONS, hard_batch
from tests.conformance.test_structured import with_scales
from tests.oracle import DTYPES, check, check_values, inputs, run, run_without_waiting
from tests.structured_matrices import structured_matrices

FEW_DTYPES = DTYPES if HAS_GPU else (torch.float32, torch.complex128)  # each compiles anew


@pytest.fixture(autouse=True)
def serial(device):
    with ld.use_backend("custom:serial"):
        yield


@pytest.mark.parametrize("op", DECOMPOSITIONS)
@quick
@given(rows=st.integers(1, 8), n=st.integers(1, 8), dtype=st.sampled_from(FEW_DTYPES), seed=seeds)
def test_hard_matrices_of_any_shape(op, device, rows, n, dtype, seed):
    a = hard_batch(op, rows, n, dtype, seed)[0].to(device)
    check(op, (a,), run(op, (a,)))


@pytest.mark.parametrize(
    ("op", "n", "dtype"),
    [
        *itertools.product(DECOMPOSITIONS, [16], [torch.float32]),
        *itertools.product(["eigh", "svd"], [11], [torch.complex64]),
        *itertools.product(["eigh", "svd"], [8], [torch.float64]),
        *itertools.product(["eigvalsh", "svdvals"], [21], FEW_DTYPES[:-1]),
    ],
    ids=str,
)
def test_structured_matrices(op, n, dtype, device):
    a = structured_matrices(n, n, dtype, hermitian=op.startswith("eig"))[0]
    check_values(op, (a,), run(op, (a.to(device),)))


@pytest.mark.parametrize(
    ("op", "rows", "options"),
    [
        ("eigh", 5, {"UPLO": "U"}),
        ("eigvalsh", 5, {"UPLO": "L"}),
        *[("svd", rows, {"full_matrices": full}) for rows in (2, 7) for full in (False, True)],
    ],
    ids=str,
)
def test_any_layout(op, rows, options, device):
    operands = inputs(op, (2, 3), 5, torch.complex128, device, rows=rows, poison=True, **options)
    expected = run(op, operands, **options)
    check(op, operands, expected, **options)
    for layout in LAYOUTS:
        assert_same_bits(run(op, tuple(map(layout, operands)), **options), expected)


@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_a_matrix_has_its_own_scale_fails_alone_and_has_the_same_bits_in_any_lane(op, device):
    (a,) = inputs(op, 37, 7, torch.float32, device)
    a[::3] *= 1e-35
    a[1::3] *= 1e36
    a[1, 6, 2], a[3, 6, 6] = torch.nan, torch.inf
    *results, info = run_without_waiting(op, (a,))
    assert info.nonzero().flatten().tolist() == [1, 3]
    assert all(result[[1, 3]].isnan().all() for result in results)
    check_values(op, (a[info == 0],), pick(results, info == 0))
    assert_same_bits(run(op, (a[30:],)), pick(results, slice(30, None)))


@pytest.mark.parametrize(
    ("dtype", "decades"), [(torch.float32, 8), (torch.float32, 16), (torch.complex128, 40)], ids=str
)
def test_values_that_are_small_by_scale_keep_their_digits(dtype, decades, device):
    kinds = ["one column", "one row", "all columns", "both sides", "bidiagonal"]
    a = torch.stack([with_scales(kind, 8, decades, dtype) for kind in kinds])
    a = torch.cat([a, a[-1:].flip(1, 2).mT])  # graded upward, against the direction of the sweeps
    right = torch.linalg.svdvals(a.to(torch.promote_types(dtype, torch.float64)))
    for found in (ld.svdvals(a.to(device)), ld.svd(a.to(device)).S):
        torch.testing.assert_close(found.cpu().double(), right, rtol=1e-4, atol=0)


def test_a_shift_within_eps_squared_of_the_first_entry(device):
    """The root-free iteration takes such a pivot for zero. tools.hunt found this band."""
    diagonal, beside = [7.0452015e-21, 0, 0.44351166, -5.2151015e-21], [3.6320232e-11, 164.59885, -4.345514e-7]
    a = torch.tensor(diagonal).diag() + torch.tensor(beside).diag(-1)
    right = torch.linalg.eigvalsh(a.double())
    torch.testing.assert_close(ld.eigvalsh(a.to(device)).cpu().double(), right, rtol=0, atol=4e-7 * right[-1].item())


def test_a_tiny_block_is_spared_the_shifts_of_a_large_one(device):
    block = torch.tensor([[2.0, 1.0], [1.0, 2.0]], device=device)
    found = ld.eigvalsh(torch.block_diag(1e-9 * block, block))
    torch.testing.assert_close(found.cpu(), torch.tensor([1e-9, 3e-9, 1, 3]), rtol=1e-6, atol=0)


@pytest.mark.parametrize(("op", "rows", "n"), [("eigvalsh", 21, 21), ("svdvals", 18, 29), ("svdvals", 13, 9)])
def test_values_alone_in_any_round_of_a_warp_and_any_layout(op, rows, n, device):
    operands = inputs(op, 19, n, torch.float32, device, rows=rows, poison=True)
    expected = run(op, operands)
    check(op, operands, expected)
    assert_same_bits(run(op, (operands[0][17:].mT.contiguous().mT,)), pick(expected, slice(17, None)))
