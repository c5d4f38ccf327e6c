"""A bad matrix is reported as LAPACK reports it, and spares the rest of its batch."""

import pytest
import torch

from tests.conformance.harness import ROUTES, SMALL, VARIANTS, conforms, crossed, on_route, pick, pin, sample
from tests.oracle import HAS_EX_FORM, check_values, run, run_without_waiting

BATCHES = (1, 2, 70)


def with_bad_matrices(op, device, batch, bad, **options):
    """Operands whose matrices at `bad` break down at the third step, exactly, in any order of operations."""
    operands = sample(op, device, batch, **options)
    for at in bad:
        operands[0][at, :, 2] = 0
        if op == "cholesky":
            operands[0][at, 2, :] = 0
    return operands


def check_the_others(op, operands, result, bad):
    good = [at for at in range(len(operands[0])) if at != bad]
    if good:
        check_values(op, pick(operands, good), pick(result, good))


@crossed(HAS_EX_FORM, ROUTES + VARIANTS)
def test_info_marks_the_one_bad_matrix(route, op, device):
    for batch in BATCHES:
        info = conforms(route, op, with_bad_matrices(op, device, batch, [batch // 2])).info
        assert info.tolist() == [3 * (at == batch // 2) for at in range(batch)]


@pytest.mark.parametrize("batch", [1, 3])
@crossed(["lu_factor"], [route for route in ROUTES + VARIANTS if route != "cublas_batched"])
def test_a_singular_matrix_is_factored_to_the_end(route, op, batch, device):
    conforms(route, op, with_bad_matrices(op, device, batch, [0], dtype=torch.float32))


@crossed(["det"])
def test_the_gradient_at_a_singular_matrix_is_right_on_any_route(route, op, device):
    (a,) = with_bad_matrices(op, device, 3, [1], dtype=torch.float64)
    with pin(route):
        (gradient,) = torch.autograd.grad(run(op, (a.requires_grad_(),))[0].sum(), a)
    # The determinant is linear in the zero column: each cofactor is its value with a unit vector there.
    replaced = a[1].detach().cpu().repeat(len(a[1]), 1, 1)
    replaced[:, :, 2] = torch.eye(len(a[1]))
    torch.testing.assert_close(gradient[1, :, 2].cpu(), torch.linalg.det(replaced))


@crossed(["lu_factor"])
def test_info_without_pivoting(route, op, device):
    operands = with_bad_matrices(op, device, 3, [1], pivot=False)
    with on_route(route):
        result = run(op, operands, pivot=False)
    assert result.info.tolist() == [0, 3, 0]
    check_values(op, pick(operands, [0, 2]), pick(result, [0, 2]), pivot=False)


@crossed(["solve"])
def test_info_of_a_shared_matrix(route, op, device):
    assert conforms(route, op, with_bad_matrices(op, device, 70, [0], shared=True)).info.tolist() == [3]


@crossed(["det", "slogdet", "qr"], ROUTES + VARIANTS)
def test_a_singular_matrix_is_no_failure(route, op, device):
    for batch in BATCHES:
        conforms(route, op, with_bad_matrices(op, device, batch, [batch // 2]))


@crossed(["lu_solve", "cholesky_solve", "solve_triangular"], ROUTES + VARIANTS)
def test_a_singular_factor_gives_no_finite_solution_and_spares_the_others(route, op, device):
    for batch in BATCHES:
        operands = with_bad_matrices(op, device, batch, [batch // 2])
        with on_route(route):
            result = run(op, operands)
        assert not result[0][batch // 2].isfinite().all()
        check_the_others(op, operands, result, batch // 2)


@crossed([*((op, {form: True}) for op in HAS_EX_FORM for form in ("checked", "check_errors")), ("lstsq", {})])
def test_checked_forms_name_the_first_bad_matrix(route, op, options, device):
    for batch, bad in [(1, [0]), (2, [1]), (70, [37, 69])]:
        operands = with_bad_matrices(op, device, batch, bad)
        with pytest.raises(torch.linalg.LinAlgError, match=rf"Batch element {bad[0]}\)"), on_route(route):
            run(op, operands, **options)
        conforms(route, op, sample(op, device, batch), **options)  # the failure leaves nothing behind


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
@crossed(routes=ROUTES + VARIANTS)
def test_a_matrix_that_is_not_finite_spares_the_others(route, op, value, device):
    operands = sample(op, device, 70)
    operands[0][33] = value
    with on_route(route):
        result = run_without_waiting(op, operands)
    check_the_others(op, operands, result, 33)
    if op == "lu_factor":
        assert 1 <= result.pivots.min() <= result.pivots.max() <= SMALL


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64], ids=str)
@crossed(["cholesky"], ROUTES + VARIANTS)
def test_cholesky_reports_nan(route, op, dtype, device):
    for batch in BATCHES:
        (a,) = sample(op, device, batch, dtype=dtype)
        expected = [0] * batch
        a[0, 3, 1], expected[0] = torch.nan, 4
        a[-1], expected[-1] = torch.nan, 1
        with on_route(route):
            assert run(op, (a,)).info.tolist() == expected


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64], ids=str)
@crossed(["det", "slogdet"])
def test_a_singular_matrix_with_a_subnormal_pivot_has_determinant_zero(route, op, dtype, device):
    """The pivot's reciprocal overflows, so a routine that multiplies by it gets NaN."""
    for batch in BATCHES:
        a = torch.eye(SMALL, dtype=dtype).repeat(batch, 1, 1)
        a[:, :2, :2] = 2.0**-140
        with on_route(route):
            result = run(op, (a.to(device),))
        assert result[0].tolist() == [0] * batch
        if op == "slogdet":
            assert result[1].tolist() == [-torch.inf] * batch
