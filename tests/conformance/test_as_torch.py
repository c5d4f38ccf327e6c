"""Broadcasting, the vector-or-matrix rule, empty inputs and pivots are torch's and LAPACK's."""

import pytest
import torch

import linalg_dispatch as ld
from tests.conformance.harness import (
    HAS_GPU,
    NRHS,
    PIVOTS_BY_MODULUS,
    ROUTES,
    SMALL,
    VARIANTS,
    conforms,
    crossed,
    on_route,
    pin,
    sample,
)
from tests.oracle import assert_same_layout, check, check_values, run, run_torch
from tests.records import ON_OUR_KERNELS, OPS, OPS_WITH_RHS

BATCH_PAIRS = [((), (4,)), ((1,), (70,)), ((4,), ()), ((2, 1), (1, 3)), ((2, 1, 3), (4, 1)), ((3,), (2, 3))]


@crossed(OPS_WITH_RHS, ROUTES + VARIANTS)
def test_batches_broadcast(route, op, device):
    for matrices, sides in BATCH_PAIRS:
        if op != "lstsq" or len(matrices) == len(sides):
            conforms(route, op, (*sample(op, device, matrices)[:-1], sample(op, device, sides, seed=1)[-1]))


@crossed([(op, {"left": False}) for op in ("lu_solve", "solve", "solve_triangular")])
def test_a_shared_matrix_on_the_right(route, op, options, device):
    conforms(route, op, sample(op, device, 7, shared=True, **options), **options)


@crossed(["solve", "lstsq"])
def test_b_may_be_a_vector_or_a_batch_of_vectors(route, op, device):
    for batch in ((), (4,), (2, 3)):
        a, b = sample(op, device, batch, nrhs=1)
        assert conforms(route, op, (a, b[..., 0]))[0].shape == (*batch, SMALL)


@crossed(["solve"])
def test_one_vector_serves_a_batch(route, op, device):
    a, b = sample(op, device, 4, nrhs=1)
    assert conforms(route, op, (a, b[0, :, 0]))[0].shape == (4, SMALL)


@crossed(OPS_WITH_RHS)
def test_a_b_that_could_be_a_matrix_or_vectors_is_read_as_torch_reads_it(route, op, device):
    *matrices, b = sample(op, device, 3, 3, torch.float32, nrhs=3)
    result = conforms(route, op, (*matrices, b[0]))
    assert result[0].shape == ((3, 3) if op in ("solve", "lstsq") else (3, 3, 3))


@pytest.mark.parametrize(("batch", "n", "nrhs"), [(0, SMALL, NRHS), ((2, 0), SMALL, 1), (3, 0, NRHS), (3, SMALL, 0)])
@pytest.mark.parametrize("op", OPS)
def test_empty_inputs(op, batch, n, nrhs, device):
    operands = sample(op, device, batch, n, nrhs=nrhs)
    expected = run_torch(op, operands)
    for route in ("auto", "custom") if op in ON_OUR_KERNELS else ("auto",):
        with pin(route):
            result = run(op, operands)
        assert_same_layout(result, expected)
        if n == 0 and op in ("det", "slogdet"):
            assert (result[0] == 1).all()


@pytest.mark.parametrize("mode", ["reduced", "complete", "r"])
@pytest.mark.parametrize("shape", [(2, 3, 0), (2, 0, 3)])
def test_qr_of_a_matrix_with_no_rows_or_no_columns(shape, mode, device):
    a = torch.empty(shape, device=device)
    torch.testing.assert_close(ld.qr(a, mode), torch.linalg.qr(a, mode), check_stride=True)


@pytest.mark.parametrize(
    ("column", "pivot", "by_modulus"),
    [
        ([1, -2, 2, -2, 0], 2, 2),  # the first of equals
        ([0, 2.5, 0, 2 + 1j, 0], 4, 2),  # larger by |re| + |im|, though smaller in modulus
        ([0, 0, 2 + 1j, 3j, -3], 3, 4),
        ([0, 0, 0, 0, 0], 1, 1),
    ],
    ids=["tie", "abs1", "complex-tie", "zeros"],
)
@crossed(["lu_factor"], ROUTES + VARIANTS)
def test_the_pivot_is_the_first_largest_by_abs_re_plus_abs_im(route, op, column, pivot, by_modulus, device):
    expected = by_modulus if route == PIVOTS_BY_MODULUS else pivot
    for batch in (1, 70):
        (a,) = sample(op, device, batch)
        a[..., 0] = torch.tensor(column)
        assert conforms(route, op, (a,)).pivots[:, 0].tolist() == [expected] * batch


@pytest.mark.parametrize(("factor_op", "solve_op"), [("lu_factor", "lu_solve"), ("cholesky", "cholesky_solve")])
@pytest.mark.parametrize("factor_route", ROUTES[1:])
def test_any_backends_factors_work_in_any_others_solve(factor_route, factor_op, solve_op, device):
    (a,), b = sample(factor_op, device), sample("solve", device)[1]
    with on_route(factor_route):
        factors = run(factor_op, (a,))[:-1]
    solved_by = []
    for route in ROUTES:
        try:
            solution = conforms(route, solve_op, (*factors, b))
        except pytest.skip.Exception:
            continue
        check_values("solve", (a, b), solution)
        solved_by.append(route)
    assert {"custom", "triangular"} <= set(solved_by)


def test_lstsq_defaults_to_the_gpus_driver(device):
    operands = sample("lstsq", device)
    with ld.trace() as calls:
        result = ld.lstsq(*operands)
    assert calls[0].problem is not None
    check("lstsq", operands, result, **({"driver": None} if HAS_GPU else {}))
