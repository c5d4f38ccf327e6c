"""Eigenvalues and singular values in blocks. Small limits bring each part of the route to matrices of a small order."""

import contextlib
from unittest import mock

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import linalg_dispatch as ld
from linalg_dispatch.backends.routines import chunks
from linalg_dispatch.cuda import launch
from linalg_dispatch.dispatch import cache
from linalg_dispatch.kernels.large_spectral import shapes
from tests.conformance.harness import HAS_GPU, assert_same_bits, pick
from tests.conformance.test_inputs import LAYOUTS
from tests.conformance.test_properties import quick, seeds
from tests.conformance.test_spectra import DECOMPOSITIONS, assert_as_good_as_lapack, hard_batch
from tests.conformance.test_streams import capture
from tests.conformance.test_structured import with_scales
from tests.kernels.references import on_references
from tests.oracle import DTYPES, check, check_values, inputs, run, run_without_waiting
from tests.structured_matrices import structured_matrices

WITH_VECTORS = ("eigh", "svd")
ON_A_GPU = pytest.mark.gpu


@pytest.fixture(autouse=True)
def blocked(device):
    """The reference kernel solves with the reflectors' triangles, so that few compile."""
    with ld.use_backend("custom:blocked"), on_references():
        yield


@contextlib.contextmanager
def limits(**values):
    cache.entries.clear()
    with mock.patch.multiple(shapes, **values):
        yield
    cache.entries.clear()


def many_levels():
    """Leaves of at most 32 bytes a column, so that nearly every merge is a wide one."""
    leaves = shapes.Shape.leaves.fget
    return mock.patch.object(shapes.Shape, "leaves", property(lambda shape: 8 * leaves(shape)))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_random_matrices(op, dtype, device):
    operands = inputs(op, 2, 67, dtype, device, poison=True)
    check(op, operands, run(op, operands))


@pytest.mark.parametrize("dtype", [torch.float32, torch.complex128], ids=str)
@pytest.mark.parametrize("op", WITH_VECTORS)
def test_hard_matrices_are_as_accurate_as_in_lapack(op, dtype, device):
    a, names = hard_batch(op, 37, 37, dtype)
    with many_levels():
        assert_as_good_as_lapack(op, a, names, run(op, (a.to(device),)))


@pytest.mark.parametrize("op", WITH_VECTORS)
@settings(quick, max_examples=60 if HAS_GPU else 6)
@given(n=st.integers(33, 300 if HAS_GPU else 70), dtype=st.sampled_from(DTYPES), seed=seeds)
def test_any_order_and_kind(op, device, n, dtype, seed):
    a, names = hard_batch(op, n, n, dtype, seed)
    some = slice(None) if HAS_GPU else slice(seed % 9, None, 9)
    result = run(op, (a[some].to(device),))
    try:
        assert_as_good_as_lapack(op, a[some], names[some], result)
    except torch.linalg.LinAlgError:  # LAPACK itself can give up in single precision
        check_values(op, (a[some],), result)


@ON_A_GPU
@pytest.mark.parametrize("op", WITH_VECTORS)
def test_equal_entries_leave_the_vectors_orthogonal(op, device):
    """It takes cuBLAS's order of sums to show."""
    a = torch.ones(1, 244, 244)
    assert_as_good_as_lapack(op, a, ["ones"], run(op, (a.to(device),)))


@pytest.mark.parametrize(
    ("n", "dtype"),
    [(33, torch.float32), *[pytest.param(n, dtype, marks=ON_A_GPU) for n in (130, 520) for dtype in DTYPES]],
    ids=str,
)
@pytest.mark.parametrize("op", WITH_VECTORS)
def test_structured_matrices_need_no_repair(op, n, dtype, device):
    a = structured_matrices(n, n, dtype, hermitian=op == "eigh")[0]
    with contextlib.nullcontext() if n > 33 else many_levels():
        check_values(op, (a,), run(op, (a.to(device),)))


@ON_A_GPU
@pytest.mark.parametrize(("n", "dtype"), [(2048, torch.float32), (1025, torch.complex128)], ids=str)
@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_the_largest_orders(op, n, dtype, device):
    operands = inputs(op, 1, n, dtype, device)
    check_values(op, operands, run(op, operands))


@pytest.mark.parametrize("bytes_of_shares", [2**8, 2**17])
@pytest.mark.parametrize("op", WITH_VECTORS)
def test_the_bits_do_not_depend_on_who_shares_a_matrix_or_how_often_it_is_written(op, bytes_of_shares, device):
    operands, results = inputs(op, 1, 100, torch.float32, device), []
    for meeting_bytes, period, merge_threads in ((0, 4, 32), (2**30, 1, 128)):
        with limits(
            _BYTES_WORTH_A_MEETING=meeting_bytes,
            _PERIOD=period,
            _MOST_BYTES_OF_SHARES=bytes_of_shares,
            _MERGE_THREADS=merge_threads,
            MOST_BLOCKS=3,
        ):
            results.append(run(op, operands))
    check_values(op, operands, results[0])
    assert_same_bits(*results)


@ON_A_GPU
@pytest.mark.parametrize("op", ["eigvalsh", "svdvals"])
def test_blocks_that_join_late_catch_up(op, device):
    """Each stream asks for the whole GPU, so blocks start as others end, in the midst of their matrix's steps."""
    matrices = [inputs(op, 3, n, torch.float32, device) for n in range(500, 1100, 100)]
    expected, results = [run_without_waiting(op, operands) for operands in matrices], []
    torch.cuda.synchronize()
    for operands in matrices:
        with torch.cuda.stream(torch.cuda.Stream()):
            results.append(run_without_waiting(op, operands))
    torch.cuda.synchronize()
    for found, right in zip(results, expected, strict=True):
        assert_same_bits(found, right)


@pytest.mark.parametrize("op", ["eigvalsh", "svdvals"])
def test_the_values_are_the_same_however_many_lanes_seek_them(op, device):
    operands, results = inputs(op, 1, 35, torch.float64, device), []
    for lanes in (1, 2, 32):
        with limits(_MOST_LANES=lanes):
            results.append(run(op, operands)[0])
    eps = torch.finfo(torch.float64).eps
    torch.testing.assert_close(results[1:], results[:1] * 2, rtol=0, atol=2 * eps * results[0].abs().max().item())


@pytest.mark.parametrize(("op", "options"), [("eigh", {"UPLO": "U"}), ("eigvalsh", {"UPLO": "L"}), ("svdvals", {})])
def test_any_layout(op, options, device):
    operands = inputs(op, (2, 1), 33, torch.complex64, device, poison=True, **options)
    expected = run(op, operands, **options)
    check(op, operands, expected, **options)
    for layout in LAYOUTS:
        assert_same_bits(run(op, tuple(map(layout, operands)), **options), expected)


@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_a_batch_goes_in_chunks(op, device, monkeypatch):
    monkeypatch.setattr(chunks, "LEAST_ROOM", 40_000)
    a = inputs(op, (2, 3), 33, torch.float32, device)[0].transpose(0, 1)
    check(op, (a,), run(op, (a,)))
    check(op, (a[:1].expand_as(a),), run(op, (a[:1].expand_as(a),)))


@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_each_matrix_has_its_own_scale_and_fails_alone(op, device):
    (a,) = inputs(op, 5, 34, torch.float32, device)
    a *= torch.tensor([1e-34, 1, 1e36, 1, 1], device=device)[:, None, None]
    a[1, 33, 2], a[3, 33, 33] = torch.nan, -torch.inf
    with many_levels():
        *results, info = run_without_waiting(op, (a,))
    assert info.tolist() == [0, 1, 0, 1, 0]
    assert all(result[1::2].isnan().all() for result in results)
    check_values(op, (a[::2],), pick(results, slice(0, 5, 2)))
    with pytest.raises(torch.linalg.LinAlgError, match=r"Batch element 1\)"):
        run(op, (a,))


@pytest.mark.parametrize(
    ("dtype", "decades"), [(torch.float32, 8), (torch.complex64, 16), (torch.float64, 40)], ids=str
)
def test_values_that_are_small_by_scale_keep_their_digits(dtype, decades, device):
    n, kinds = 300 if HAS_GPU else 40, ["one column", "one row", "all columns", "both sides", "bidiagonal"]
    a = torch.stack([with_scales(kind, n, decades, dtype) for kind in kinds])
    right = torch.linalg.svdvals(a.to(torch.promote_types(dtype, torch.float64)))
    for found in (ld.svdvals(a.to(device)), ld.svd(a.to(device)).S):
        torch.testing.assert_close(found.cpu().double(), right, rtol=1e-3, atol=0)


def test_the_least_singular_value_of_a_graded_bidiagonal(device):
    d = torch.logspace(0, -10, 260, device=device)
    assert ld.svdvals(d.diag() + d[1:].diag(1))[-1].item() == pytest.approx(1.955e-11, rel=1e-3, abs=0)


@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_a_first_call_waits_for_its_kernels_once(op, device):
    cache.entries.clear()
    with mock.patch.object(launch, "load_side_by_side") as together, mock.patch.object(launch, "load") as load:
        run_without_waiting(op, inputs(op, 2, 70, torch.complex64, device))
    assert {call.args[0] for call in load.call_args_list} == set(together.call_args_list[0].args[0])


@pytest.mark.parametrize(("rows", "n", "reason"), [(50, 40, "square"), (2049, 2049, "up to 2048")])
def test_it_declines_with_the_reason(rows, n, reason, device):
    with pytest.raises(RuntimeError, match=reason):
        ld.svdvals(torch.ones((), device=device).expand(rows, n))


@ON_A_GPU
@pytest.mark.parametrize("count", [1, 140])
@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_a_graph_replays_with_new_values(op, count, device):
    (a,), stream = inputs(op, count, 300, torch.float32, device), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        run_without_waiting(op, (a,))
    with capture(stream) as graph:
        result = run_without_waiting(op, (a,))
    a.copy_(inputs(op, count, 300, torch.float32, device, seed=1)[0])
    graph.replay()
    check_values(op, (a[-2:],), pick(result, slice(-2, None)))


@ON_A_GPU
@pytest.mark.parametrize("op", DECOMPOSITIONS)
def test_the_work_space_stays_within_its_bound(op, device):
    a = torch.randn(400, 500, 500, device=device)
    run(op, (a[:1],))
    torch.cuda.reset_peak_memory_stats()
    results = run(op, (a,))
    assert torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated() <= 512 * 2**20
    check_values(op, (a[-1:],), pick(results, slice(-1, None)))
