"""The benchmark's stand-in for later torch makes that release's calls, where the installed one does not."""

import pytest
import torch

from linalg_dispatch.backends.vendor.torch_routes import assuming
from linalg_dispatch.core.problem import Problem
from tests.backends.vendor.stand_in import vendor_stand_in
from tools.benchmark import cases, contenders, later_torch, measuring, training

CPU = torch.device("cpu")


@pytest.fixture
def calls(monkeypatch):
    """Of the vendor's routines, under torch 2.11."""
    monkeypatch.setattr(later_torch, "runs_on", lambda device: True)
    training.remove_overrides(CPU)
    with vendor_stand_in(monkeypatch) as log, assuming("2.11"):
        yield log


def definite(*shape, dtype=torch.float64):
    root = torch.randn(*shape, 2 * shape[-1], dtype=dtype)
    return root @ root.mH


@pytest.mark.parametrize(
    ("op", "batch", "n", "releases"),
    [
        ("eigh", 64, 128, ["2.11"]),
        ("eigvalsh", 1, 3, ["2.11"]),
        ("matrix_sqrth", 128, 64, ["2.11"]),
        ("eigh", 64, 32, []),
        ("cholesky_solve", 2, 8, ["2.11"]),
        ("cholesky_solve", 1, 8, []),
        ("inv", 1024, 64, ["2.11", "2.14"]),
        ("inv", 1024, 16, []),
        ("lu_factor", 128, 256, []),  # torch's own kernels are out of reach
        ("svd", 64, 128, []),
    ],
)
def test_it_enters_where_the_installed_release_lacks_the_route(op, batch, n, releases):
    for release in ("2.11", "2.14", "2.16"):
        with assuming(release):
            case = cases.Case(Problem(op, batch, n, n, "float32"))
            assert contenders.enters(cases.LATER, case) == (release in releases)
            assert contenders.enters("torch", case)


@pytest.mark.parametrize(("dtype", "uplo"), [(torch.float64, "L"), (torch.complex128, "U")])
def test_eigh_is_one_bare_call_with_torchs_results_and_gradient(calls, dtype, uplo):
    a = definite(2, 2, 33, dtype=dtype).requires_grad_()

    def results():
        half = a.tril() if uplo == "L" else a.triu()
        values, vectors = torch.linalg.eigh(half, uplo)
        gradient = torch.autograd.grad((vectors.abs() ** 4).sum(), a)
        return values, vectors.abs(), gradient, torch.linalg.eigvalsh(half.detach(), uplo)

    with later_torch.routes(CPU) as taken:
        found = results()
    torch.testing.assert_close(found, results())
    solves = [arguments for name, arguments in calls if name == "cusolverDnXsyevBatched"]
    assert (taken, [(solve[2], solve[-1]) for solve in solves]) == ({"eigh"}, [(1, 4), (0, 4)])


@pytest.mark.parametrize("upper", [False, True])
def test_a_cholesky_solve_by_two_substitutions_is_torchs(calls, upper):
    factor = torch.linalg.cholesky(definite(3, 5, dtype=torch.complex128), upper=upper)
    b = torch.randn(5, 2, dtype=factor.dtype)
    with later_torch.routes(CPU) as taken:
        found = torch.cholesky_solve(b, factor, upper)
    torch.testing.assert_close(found, torch.cholesky_solve(b, factor, upper))
    assert taken == {"cholesky_solve"}


@pytest.mark.parametrize("name", ["inv", "slogdet", "lu_factor"])
def test_cublas_is_preferred_around_the_factorisation_alone(calls, monkeypatch, name):
    preferred, function = [], getattr(torch.linalg, name)
    monkeypatch.setattr(torch.backends.cuda, "preferred_linalg_library", lambda *new: preferred.extend(new) or "usual")
    small, large = definite(20, 16), definite(20, 17)
    with later_torch.routes(CPU):
        found = function(small), function(large)
    torch.testing.assert_close(found, (function(small), function(large)))
    assert preferred == ["cusolver", "usual"]


def test_training_has_it_as_a_further_way_only_where_it_differs(calls, monkeypatch):
    monkeypatch.setitem(training.WORKLOADS, "shampoo", training.WORKLOADS["shampoo"]._replace(rounds=1))
    laps = training.race("shampoo", CPU, 2).laps
    assert laps[cases.LATER].difference < 1e-3
    assert sum(name == "cusolverDnXsyevBatched" for name, _ in calls) == 5  # to find out, to compare, and a turn
    assert cases.LATER not in training.race("cholesky", CPU, 2).laps


@pytest.mark.gpu
@pytest.mark.parametrize("op", ["eigh", "eigvalsh", "cholesky_solve", "solve", "lu_factor"])
def test_each_route_passes_the_check_on_a_gpu(op):
    device = torch.device("cuda", torch.cuda.current_device())
    training.remove_overrides(device)
    outcome = measuring.measure(
        cases.LATER, cases.Case(Problem(op, 32, 48, 48, "float32", "solve" in op)), False, device
    )
    assert outcome.time_us
    assert not outcome.note
