"""What the sweep guesses of a candidate's time from smaller problems."""

from linalg_dispatch.core.problem import Candidate, Problem
from linalg_dispatch.tables import measurements
from linalg_dispatch.tables.measurements import PREDICTED, TIMED
from linalg_dispatch.tuning.prediction import Predictor

SOLVE = Problem("lu_solve", 0, 6, 6, "float32", 1)


def guess_at_order_6400(*seen):
    """For one matrix. Each of `seen` is (n, batch, status, wall time, device time)."""
    predictor, candidate = Predictor(), Candidate("cublas_batched")
    for n, batch, status, wall_us, device_us in seen:
        problem = SOLVE._replace(batch=batch, n=n, rows=n)
        predictor.add(measurements.Measurement(problem, candidate, status, wall_us, device_us=device_us))
    return predictor.predict(SOLVE._replace(batch=1, n=6400, rows=6400), candidate)


def test_one_disturbed_timing_does_not_condemn_a_candidate_at_larger_sizes():
    assert guess_at_order_6400((64, 1, TIMED, 1500, 1500)) > 1e5
    assert guess_at_order_6400((64, 1, TIMED, 1500, 1500), (64, 8, TIMED, 480, 480)) == 0


def test_the_overhead_of_a_slow_host_does_not_grow_with_the_matrix():
    assert guess_at_order_6400((64, 1, TIMED, 1500, 400)) == 0
    assert guess_at_order_6400((4, 1, TIMED, 1600, 1100)) == 0


def test_the_time_of_a_large_batch_is_no_guess_for_one_larger_matrix():
    assert guess_at_order_6400((160, 1, PREDICTED, 4600, 0), (160, 512, TIMED, 12_000, 12_000)) == 0


def test_a_slow_host_gives_our_routes_no_slope_along_the_batch():
    predictor, ours = Predictor(), Candidate("composite")
    for batch, wall_us in ((1, 345), (8, 440)):
        predictor.add(measurements.Measurement(SOLVE.at_batch(batch), ours, TIMED, wall_us, device_us=70))
    assert predictor.predict(SOLVE.at_batch(600), ours) == 70


def test_a_loop_is_never_predicted_to_stay_flat():
    predictor, loop = Predictor(), Candidate("cusolver_looped")
    for batch in (1, 2):
        predictor.add(measurements.Measurement(SOLVE.at_batch(batch), loop, TIMED, 1500))
    assert predictor.predict(SOLVE.at_batch(1000), loop) > 100_000
