"""The shipped tables, judged by the measurements that ship with them. Nothing is timed here."""

import collections
import functools
import itertools
import statistics
from pathlib import Path

import pytest

from linalg_dispatch.backends.base import Target
from linalg_dispatch.backends.routines.stacks import MAX_ELEMENTS
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import ITEMSIZE, TORCH
from linalg_dispatch.cuda.devices import gpu_named
from linalg_dispatch.dispatch.selection import veto
from linalg_dispatch.tables import measurements
from linalg_dispatch.tables.measurements import PREDICTED, STOCK, TIMED
from linalg_dispatch.tables.reading import read_table
from linalg_dispatch.tables.schema import shares_as_columns
from linalg_dispatch.tuning.verdicts import judge, order_for, tables_first
from tests.records import TESTS

SHIPPED = Path(__file__).parents[2] / "tuning_tables"
MEASURED_OPS = [op for op in OPS if OPS[op].measured_as == op and TESTS[op].swept_on]
ALIKE = {"H100": "sm90-nvidia-h100-80gb-hbm3", "H200": "sm90-nvidia-h200"}


@functools.cache
def points_of(gpu, op):
    points = collections.defaultdict(dict)
    for m in measurements.read(measurements.path_for(SHIPPED / ALIKE[gpu], op))[1]:
        points[m.problem][m.candidate] = m
    return points


def fastest(found):
    return min((m for m in found if m.status == TIMED), key=lambda m: m.wall_us, default=None)


def pick_for(gpu, problem):
    target = Target(None, gpu_named(gpu))
    return next(c for c in order_for(target.gpu, problem) if veto(c, problem, target) is None)


def shapes_where_the_default_is_behind_torch(gpu, op):
    for problem, point in points_of(gpu, op).items():
        # The sweep times variants, so a bare name stands for the best of them.
        named = (
            [m for c, m in point.items() if name in (c, c._replace(variant=""))]
            for name in order_for(gpu_named(gpu), problem)
        )
        pick = fastest(next(filter(None, named), ()))
        theirs = fastest(m for c, m in point.items() if c in (TORCH, STOCK))
        if pick and theirs and pick.wall_us > 1.25 * theirs.wall_us:
            yield problem


@pytest.mark.parametrize("folder", [*ALIKE.values(), "default"])
def test_no_table_has_over_40_rules(folder):
    counts = {path.stem: len(read_table(path).rules) for path in (SHIPPED / folder).glob("*.yaml")}
    assert 0 < max(counts.values()) <= 40, counts


@pytest.mark.parametrize("folder", ALIKE.values())
def test_fitted_tables_go_from_small_matrices_to_large(folder):
    for path in (SHIPPED / folder).glob("*.yaml"):
        ends = [rule.n.high for rule in read_table(path).rules]
        assert ends == sorted(ends), path.name


@pytest.mark.parametrize("gpu", ALIKE)
def test_the_tables_lose_little_by_their_own_measurements(gpu):
    timings = [m for op in MEASURED_OPS for point in points_of(gpu, op).values() for m in point.values()]
    losses = [verdict.loss for verdict in judge(gpu_named(gpu), timings, SHIPPED / ALIKE[gpu])]
    assert statistics.geometric_mean(losses) <= 1.03


@pytest.mark.parametrize("gpu", ALIKE)
@pytest.mark.parametrize("op", [op for op in OPS if shares_as_columns(OPS[op])])
def test_a_shared_matrix_takes_our_kernels_in_every_dtype_at_any_batch(gpu, op):
    """They lead at every shared matrix of the grid."""
    with tables_first(SHIPPED / ALIKE[gpu]):
        for dtype, n, nrhs, batch in itertools.product(ITEMSIZE, (3, 90, 535, 1000), (1, 45, 3000), (8, 138, 10**5)):
            problem = OPS[op].problem(batch, n, n, dtype, nrhs, shared=True)
            if n * nrhs * batch <= MAX_ELEMENTS:  # beyond it cuBLAS has no product
                assert pick_for(gpu, problem).backend == "custom", str(problem)


@pytest.mark.parametrize("gpu", ALIKE)
@pytest.mark.parametrize("op", ["lu_solve", "cholesky_solve", "solve_triangular"])
def test_a_batch_with_too_few_columns_for_products_takes_one_launch(gpu, op):
    with tables_first(SHIPPED / ALIKE[gpu]):
        for dtype, n, nrhs, batch in itertools.product(ITEMSIZE, (800, 1300, 2000), (9, 16, 31), (8, 16)):
            problem = OPS[op].problem(batch, n, n, dtype, nrhs)
            assert pick_for(gpu, problem).backend == "custom", str(problem)


@pytest.mark.parametrize("gpu", ALIKE)
def test_shapes_at_the_edge_of_the_grid_take_the_route_that_was_timed_far_ahead(gpu):
    winners = {
        OPS["geqrf"].problem(300, 59, 1500, "complex128"): "cusolver_looped",
        OPS["lstsq"].problem(1, 182, 20, "float32", 21580): "custom",
        OPS["lstsq"].problem(1, 8, 5000, "float32", 4000): "custom",
        OPS["ormqr"].problem(4, 1179, 149, "float32", 2137): "custom",
        OPS["lu_solve"].problem(7, 5000, 5000, "complex128", 2): "custom",
        OPS["lu_solve"].problem(1, 4399, 4399, "float64", 14): "custom",
        OPS["solve_triangular"].problem(2, 4399, 4399, "float64", 14): "custom",
        OPS["cholesky_solve"].problem(2, 4399, 4399, "float64", 14): "custom",
        OPS["matmul"].problem(2, 38, 2, "complex64", 28667): "custom",
    }
    with tables_first(SHIPPED / ALIKE[gpu]):
        assert {problem: pick_for(gpu, problem).backend for problem in winners} == winners
        assert pick_for(gpu, OPS["cholesky_solve"].problem(2, 8192, 8192, "float32", 1)).backend != "custom"


@pytest.mark.parametrize("op", ["lu_solve", "cholesky_solve", "solve_triangular"])
def test_thousands_of_columns_stay_on_the_chip_where_the_matrix_fits(op):
    picks = [str(pick_for("H100", OPS[op].problem(12, n, n, "float64", 9000))) for n in (136, 256)]
    assert picks == ["custom:spread", "custom:blocked"]


@pytest.mark.parametrize("op", MEASURED_OPS)
def test_the_default_is_nowhere_well_behind_torch(op):
    """The `roots` fixture leaves no other table. A timing may be disturbed, so a loss must show on both GPUs."""
    losses = [problem for gpu in TESTS[op].swept_on for problem in shapes_where_the_default_is_behind_torch(gpu, op)]
    assert len(set(losses)) == len(losses)


@pytest.mark.parametrize("op", [op for op in MEASURED_OPS if set(TESTS[op].swept_on) == set(ALIKE)])
@pytest.mark.parametrize(("gpu", "other"), [("H100", "H200"), ("H200", "H100")])
def test_no_sweep_gave_up_on_a_candidate_that_is_far_ahead_on_the_other_gpu(gpu, other, op):
    elsewhere, missed = points_of(other, op), []
    for problem, point in points_of(gpu, op).items():
        best, best_elsewhere = fastest(point.values()), fastest(elsewhere.get(problem, {}).values())
        if best and best_elsewhere and best.wall_us > 2 * best_elsewhere.wall_us:
            missed += [m for c, m in point.items() if c == best_elsewhere.candidate and m.status == PREDICTED]
    assert not missed
