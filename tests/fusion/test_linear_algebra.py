"""Our ops inside a fused function, by either name, for one thread and for a team."""

import pytest
import torch

import linalg_dispatch as ld
from tests.fusion.harness import (
    BATCH,
    COMPLEX,
    DTYPES,
    REAL,
    assert_near,
    check,
    looped,
    randn,
    schedules,
    spd,
    well_conditioned,
)


class _Torchs:
    """The names that torch has outside torch.linalg too."""

    def __getattr__(self, name):
        return getattr(torch.linalg, name, None) or getattr(torch, name)


TORCHS = _Torchs()


def hermitian(a):
    return (a + a.mH) / 2


def lu_solves(by, a, b):
    lu, pivots = by.lu_factor(a)
    return lu, by.lu_solve(lu, pivots, b, adjoint=True), by.lu_solve(lu, pivots, b.mT, left=False)


def choleskys(by, a, b):
    factor, info = by.cholesky_ex(hermitian(a))
    return factor, info, by.cholesky_solve(b, factor), by.cholesky_inverse(by.cholesky(hermitian(a), upper=True), True)


def triangles(by, a, b):
    return by.solve_triangular(a, b, upper=True), by.solve_triangular(
        a, b.mT, upper=False, left=False, unitriangular=True
    )


def eigenvectors(by, a, b):
    w, v = by.eigh(hermitian(a))
    return w, v * w.sin() @ v.mH


def singular_vectors(by, a, b):
    u, s, vh = by.svd(a, full_matrices=False)
    return s, u * s.sin() @ vh


def general_eigenvectors(by, a, b):
    w, v = by.eig(a)
    return v * w.exp() @ by.inv(v), by.eigvals(a).square().sum()


# The matrix that each takes, and a function of the names, the matrix and a right-hand side.
CASES = {
    "solve": ("square", lambda by, a, b: (by.solve(a, b), *by.solve_ex(a, b[:, 0]))),
    "inv": ("square", lambda by, a, b: (*by.inv_ex(a), *by.slogdet(a))),
    "lu_solve": ("square", lu_solves),
    "lu": ("tall", lambda by, a, b: (*by.lu(a),)),
    "cholesky": ("definite", choleskys),
    "solve_triangular": ("definite", triangles),
    "qr": ("tall", lambda by, a, b: (*by.qr(a),)),
    "lstsq": ("tall", lambda by, a, b: by.lstsq(a, b).solution),
    "eigh": ("square", eigenvectors),
    "svd": ("tall", singular_vectors),
    "values": ("wide", lambda by, a, b: (by.svdvals(a), by.eigvalsh(a @ a.mH, UPLO="U"))),
    "pinv": ("wide", lambda by, a, b: by.pinv(a)),
    "eig": ("square", general_eigenvectors),
    "matrix_exp": ("square", lambda by, a, b: by.matrix_exp(a)),
}


def operands(kind, n, dtype, batch):
    rows, columns = {"tall": (n, n - 1), "wide": (n - 1, n)}.get(kind, (n, n))
    a = (spd if kind == "definite" else well_conditioned)(batch, rows, columns, dtype=dtype)
    return a, randn(batch, rows, 2, dtype=dtype)


def checked(name, by, n, dtype, device, gradients=True):
    kind, function = CASES[name]
    arguments = operands(kind, n, dtype, BATCH if n < 8 else 3)
    reference = looped(lambda a, b: function(TORCHS, a, b))
    options = {"gradients": gradients, "factor": 500 * n, "reference": reference}
    return check(lambda a, b: function(by, a, b), arguments, device, **options)


def turns(*skips):
    """The dtypes take turns, so that each op has all four across the tests."""
    return [(name, DTYPES[(at + skip) % 4]) for at, name in enumerate(CASES) for skip in skips]


@pytest.mark.parametrize(("name", "dtype"), turns(0), ids=str)
def test_by_torchs_names(name, dtype, device):
    checked(name, TORCHS, 3, dtype, device)


@pytest.mark.parametrize(("name", "dtype"), turns(3), ids=str)
def test_by_our_names(name, dtype, device):
    checked(name, ld, 4, dtype, device)


@pytest.mark.parametrize(("name", "dtype"), turns(1), ids=str)
def test_by_a_team(name, dtype, device):
    assert schedules(checked(name, TORCHS, 13, dtype, device, gradients=False))[0].team > 1


@pytest.mark.parametrize(("name", "dtype"), turns(2), ids=str)
def test_the_largest_order(name, dtype, device):
    checked(name, ld, 32, dtype, device, gradients=False)


@pytest.mark.gpu
@pytest.mark.parametrize(("name", "dtype"), turns(1), ids=str)
@pytest.mark.parametrize("n", [7, 20])
def test_gradients_by_a_team(name, n, dtype, device):
    checked(name, TORCHS, n, dtype, device)


@pytest.mark.parametrize(("by", "dtype"), [(TORCHS, COMPLEX), (ld, REAL)], ids=["torch", "ours"])
def test_determinants(by, dtype, device):
    check(lambda a: (by.det(a), by.det(a.mT)), (randn(BATCH, 3, 3, dtype=dtype),), device)


def test_the_determinant_of_a_singular_matrix_has_its_gradient(device):
    a = torch.diag(torch.tensor([2.0, 0, 3])).repeat(2, 1, 1).to(device).requires_grad_()
    (found,) = torch.autograd.grad(ld.fuse(ld.det)(a).sum(), a)
    assert found[0].tolist() == [[0, 0, 0], [0, 6, 0], [0, 0, 0]]


@pytest.mark.parametrize(("n", "dtype"), [(3, COMPLEX), (9, torch.float32)], ids=str)
def test_the_ops_that_torch_lacks(n, dtype, device):
    def function(a):
        return ld.matrix_sqrth(hermitian(a)), ld.matrix_powerh(hermitian(a), -0.25), *ld.polar(a.tril())

    check(function, (spd(5, n, n, dtype=dtype),), device, factor=2000, reference=function)


def test_reflectors_and_wide_systems(device):
    def function(a, b):
        packed, tau = torch.geqrf(a)
        q = torch.linalg.householder_product(packed, tau)
        whole = torch.linalg.qr(a, mode="complete").Q
        return q, whole, torch.ormqr(packed, tau, b, transpose=True), torch.linalg.lstsq(a.mH, b[:3]).solution

    arguments = well_conditioned(5, 5, 3, dtype=COMPLEX), randn(5, 5, 2, dtype=COMPLEX)
    check(function, arguments, device, gradients=False, reference=looped(function))


def test_batches_within_a_problem(device):
    def function(a, b):
        return torch.linalg.solve(a, b) @ b.mT

    check(function, (well_conditioned(5, 2, 3, 3), randn(5, 3, 2)), device, reference=looped(function))


@pytest.mark.parametrize("n", [2, 9])
def test_it_pivots(n, device):
    a = torch.eye(n).double().flip(0) + 1e-18 * torch.eye(n)
    b = randn(3, n)
    assert_near(ld.fuse(torch.linalg.solve, (None, 0))(a.to(device), b.to(device)), b.flip(1), factor=2)


@pytest.mark.parametrize("by", [TORCHS, ld], ids=["torch", "ours"])
@pytest.mark.parametrize("n", [3, 12])
def test_a_raising_form_names_the_first_bad_problem(by, n, device):
    fast, a = ld.fuse(lambda a: by.inv(by.cholesky(a) - torch.eye(n, device=device))), (spd(70, n, n) * 9).to(device)
    assert fast(a).isfinite().all()
    a[66, 1, 1] = -1
    with pytest.raises(torch.linalg.LinAlgError, match=r"cholesky: \(Batch element 66\).*minor of order 2"):
        fast(a)
    a[41] = torch.eye(n)
    with pytest.raises(torch.linalg.LinAlgError, match=r"inv: \(Batch element 41\).*singular"):
        fast(a)
    assert fast(a[:40]).isfinite().all()


def test_a_bad_problem_leaves_the_others_alone(device):
    a = spd(BATCH, 3, 3)
    a[5], a[9, 0, 0] = 0, torch.nan
    factor, info = ld.fuse(torch.linalg.cholesky_ex)(a.to(device))
    assert info.nonzero().flatten().tolist() == [5, 9]
    assert_near(factor[info == 0], torch.linalg.cholesky(a[info.cpu() == 0]))
