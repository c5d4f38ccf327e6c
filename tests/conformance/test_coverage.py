"""A backend may decline, and its tests are then skipped. These tests say what it must not decline."""

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.backends import get_backend
from linalg_dispatch.backends.base import Target
from linalg_dispatch.core.op import RECORDS
from linalg_dispatch.core.problem import BACKENDS, ITEMSIZE, Candidate
from linalg_dispatch.cuda.devices import gpu_named
from linalg_dispatch.dispatch.selection import veto
from tests.conformance.harness import LARGE, MEDIUM, ROUTES, SMALL, VARIANTS, outermost, sample
from tests.oracle import run
from tests.records import OPS, OPS_WITH_RHS, RECTANGULAR_OPS, TESTS, every_form

PROMISED = {backend: [op for op in OPS if backend in TESTS[op].served_by] for backend in BACKENDS}
OPTIONAL = ("cupy", "magma")
H100 = Target(None, gpu_named("H100"))


def problem(op, n, dtype, batch=3, **fields):
    usual = {"rows": n, "nrhs": int(op in OPS_WITH_RHS)} | dict(TESTS[op].lightest_form)
    return RECORDS[op].problem(batch=batch, n=n, dtype=dtype, **usual | fields)


def batch_for(backend, op):
    return 1 if backend in TESTS[op].served_singly_by else 3


def assert_served(name, problems, target=H100):
    declined = [(each, reason) for each in problems if (reason := veto(Candidate.parse(name), each, target, True))]
    assert not declined, f"{name} declines {len(declined)} problems, such as {declined[0]}"


@pytest.mark.parametrize("backend", [backend for backend in BACKENDS if PROMISED[backend]])
def test_each_backend_takes_its_ops_in_every_dtype(backend):
    for op in PROMISED[backend]:
        assert_served(backend, [problem(op, SMALL, dtype, batch_for(backend, op)) for dtype in ITEMSIZE])


@pytest.mark.parametrize("backend", [route for route in ROUTES if route in BACKENDS])
def test_each_backend_runs_its_ops_here(backend, device):
    if backend in OPTIONAL and (reason := get_backend(backend).missing()):
        pytest.skip(reason)
    with ld.use_backend(backend), ld.trace() as calls:
        for op in PROMISED[backend]:
            run(op, sample(op, device, batch_for(backend, op)), **TESTS[op].lightest_form)
    assert [(call.op, call.backend) for call in outermost(calls)] == [(op, backend) for op in PROMISED[backend]]


@pytest.mark.parametrize("dtype", ITEMSIZE)
@pytest.mark.parametrize("op", PROMISED["custom"])
def test_our_kernels_take_every_order_to_128_even_under_capture(op, dtype):
    largest = TESTS[op].largest_on_chip(dtype)
    problems = [problem(op, n, dtype, **form) for n in range(1, largest + 1) for form in every_form(op)]
    assert_served("custom", problems, H100._replace(capturing=True))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_serves_something_that_the_suite_runs(variant):
    problems = [problem(op, n, "complex64") for op in OPS for n in (SMALL, MEDIUM)]
    problems += [problem(op, 4, "complex128", rows=LARGE) for op in RECTANGULAR_OPS]
    assert any(veto(Candidate.parse(variant), each, H100) is None for each in problems)


@pytest.mark.parametrize("op", PROMISED["custom"])
def test_the_dispatcher_picks_our_kernels_for_a_batch_of_small_matrices(op, device):
    with ld.trace() as calls:
        run(op, sample(op, device, 70, dtype=torch.float32))
    assert [call.backend for call in calls] == ["custom"]
