"""Batches, columns and offsets beyond the limits of a CUDA grid, of a vendor's routine and of 32 bits."""

import gc

import filelock
import pytest
import torch

from tests.conformance.harness import (
    GPU_VARIANTS,
    MEDIUM,
    ROUTES,
    SMALL,
    conforms,
    crossed,
    on_route,
    ops_of,
    pick,
    sample,
)
from tests.oracle import check_values, run
from tests.records import OPS_WITH_RHS, TESTS

PERIOD = 67  # distinct matrices in a huge batch: a prime, so that no wrapped index lands on an equal one
INT32_RANGE = 2**31
LOOPED = ("cusolver_looped", "cupy")  # a call for each matrix: slow here, and with no limit on the batch
WAITS_ITS_TURN = pytest.mark.timeout(300)  # the time spent queueing for memory counts


def check_periodic_batch(route, op, device, batch, n, **options):
    """Grade the first matrices, and compare each later one with its twin among them, on the device."""
    distinct = sample(op, device, PERIOD, n, torch.float32)
    twins = torch.arange(batch, device=device) % PERIOD
    with on_route(route):
        result = run(op, pick(distinct, twins), **options)
    first = pick(result, slice(PERIOD))
    check_values(op, distinct, first, **options)
    step = 2**26 // n**2
    for start in range(0, batch, step):
        chunk = slice(start, start + step)
        for ours, twin in zip(pick(result, chunk), pick(first, twins[chunk]), strict=True):
            assert not ours.numel() or (ours - twin).abs().max() < 1e-3, f"a matrix after {start} is not like its twin"


@pytest.mark.gpu
@crossed(routes=[route for route in ROUTES + GPU_VARIANTS if route not in LOOPED])
def test_a_batch_of_65537(route, op, device):
    if route in TESTS[op].looped_by:
        pytest.skip("it loops, for minutes")
    is_ours = route == "auto" or route.startswith("custom")
    check_periodic_batch(route, op, device, 65_537, SMALL, **({} if is_ours else TESTS[op].lightest_form))


@crossed(
    [(op, form) for op in OPS_WITH_RHS for form in ({}, TESTS[op].transposed_form) if form is not None],
    ROUTES + GPU_VARIANTS,
)
@pytest.mark.parametrize("nrhs", [1109, pytest.param(524_281, marks=pytest.mark.gpu)])
def test_many_columns(route, op, options, nrhs, device):
    conforms(route, op, sample(op, device, 2, dtype=torch.float32, nrhs=nrhs, **options), **options)


@pytest.fixture
def room_for_20_gb(tmp_path_factory):
    """Parallel workers share the GPU, so they take turns."""
    with filelock.FileLock(tmp_path_factory.getbasetemp().parent / "gpu-memory.lock"):
        if torch.cuda.mem_get_info()[0] < 22e9:
            pytest.skip("needs 22 GB of free GPU memory")
        yield
        gc.collect()  # a skip's traceback holds the test's tensors
        torch.cuda.empty_cache()


@pytest.mark.gpu
@WAITS_ITS_TURN
@pytest.mark.usefixtures("room_for_20_gb")
@crossed(routes=["auto"])
def test_over_2_to_the_31_elements(route, op, device):
    batch, options = INT32_RANGE // MEDIUM**2 + 1000, TESTS[op].lightest_form
    one = sample(op, device, 1, MEDIUM, torch.float32)
    needed = 1.25 * batch * sum(tensor.nbytes for tensor in (*one, *run(op, one, **options)))
    if torch.cuda.mem_get_info()[0] < needed:
        pytest.skip(f"needs {needed / 1e9:.0f} GB of free GPU memory")
    check_periodic_batch(route, op, device, batch, MEDIUM, **options)


@pytest.mark.gpu
@WAITS_ITS_TURN
@pytest.mark.usefixtures("room_for_20_gb")
@crossed(OPS_WITH_RHS, ["auto"])
def test_over_2_to_the_31_elements_in_one_right_hand_side(route, op, device):
    *matrices, b = sample(op, device, (), dtype=torch.float32, nrhs=PERIOD)
    with on_route(route):
        result = run(op, (*matrices, b.repeat(1, INT32_RANGE // b.numel() + 1000)))
    for columns in (slice(PERIOD), slice(-PERIOD, None)):
        check_values(op, (*matrices, b), (result[0][:, columns],))


@pytest.mark.gpu
@WAITS_ITS_TURN
@pytest.mark.usefixtures("room_for_20_gb")
@pytest.mark.parametrize("route", ROUTES + GPU_VARIANTS)
def test_matrices_that_lie_over_2_to_the_31_elements_apart(route, device):
    storage = torch.empty(INT32_RANGE + 1000, device=device)
    served = 0
    for op in ops_of(route):
        matrix, *others = sample(op, device, dtype=torch.float32)
        spread = storage.as_strided(matrix.shape, (INT32_RANGE // 2 + 8, SMALL, 1)).copy_(matrix)
        try:
            with on_route(route):
                result = run(op, (spread, *others))
        except pytest.skip.Exception:
            continue
        check_values(op, (matrix, *others), result)
        served += 1
    if not served:
        pytest.skip(f"{route} is not available")
