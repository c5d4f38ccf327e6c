"""From measurements to rules, against a made-up GPU whose best candidate is known at every shape."""

import doctest
import math
import random
import statistics

import pytest

from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import Candidate, Problem
from linalg_dispatch.tables import measurements
from linalg_dispatch.tables.measurements import FAILED, PREDICTED, TIMED, Measurement
from linalg_dispatch.tables.reading import read_table
from linalg_dispatch.tables.schema import Range, Rule
from linalg_dispatch.tuning import draws, fitting, grid, store
from linalg_dispatch.tuning.fitting import fit
from linalg_dispatch.tuning.pruning import without_idle_variants
from linalg_dispatch.tuning.surface import build_surface
from tests.tuning import model

TORCH, LOOPED, CUBLAS = Candidate("torch"), Candidate("cusolver_looped"), Candidate("cublas_batched")
COMPOSITE = Candidate("composite")
PACKED, SPREAD, BLOCKED = (Candidate("custom", variant) for variant in ("packed", "spread", "blocked"))


def lines_of(op, dtypes=("float32",), **filters):
    return [line for stage in grid.grid_stages(grid.Filters((op,), dtypes, **filters), False) for line in stage.lines]


def inv(batch, n, dtype="float32"):
    return Problem("inv", batch, n, n, dtype)


def pick(rules, problem):
    return next(c for c in model.ranking(rules, problem) if c in model.times(problem))


def by_size(op, times, noise=0.0):
    """The same times at every batch. `times` has those of each n."""
    problems = model.problems_of(line for line in lines_of(op) if line.problem.rows == line.problem.n)
    return [Measurement(p, c, TIMED, us, noise=noise) for p in problems for c, us in times.get(p.n, {}).items()]


def flat(times, noise=0.0):
    return by_size("inv", {line.problem.n: times for line in lines_of("inv")}, noise)


@pytest.mark.parametrize("op", ["inv", "lu_solve", "qr"])
def test_a_short_table_chooses_well_off_the_grid_despite_noise(op, tmp_path):
    """On square matrices, with up to as many columns. Beyond those, the model's loop wins where it is never timed."""
    filters = grid.Filters((op,), ("float32", "float64"), n=Range(1, 512))
    lines = [line for line in lines_of(op, filters.dtypes) if line.problem.n == line.problem.rows <= 2048]
    found = model.measure([line for line in lines if line.problem.nrhs <= 2048], noise=0.03)
    measurements.write(measurements.path_for(tmp_path, op), {}, found)
    store.refit(tmp_path)
    rules = read_table(tmp_path / f"{op}.yaml").rules
    drawn = model.problems_of(draws.draw_lines(1500, filters, 0))
    drawn = [p for p in drawn if p.rows == p.n and p.nrhs <= max(p.n, 16)]
    assert len(drawn) >= 300
    losses = [model.times(p)[pick(rules, p)] / min(model.times(p).values()) for p in drawn]
    assert len(rules) <= 40
    assert statistics.geometric_mean(losses) < 1.03
    assert sum(loss < 1.15 for loss in losses) >= 0.95 * len(losses)


@pytest.mark.parametrize("seed", range(12))
def test_any_measurements_give_a_table_that_loads_and_serves_them(seed, tmp_path):
    rng = random.Random(seed)
    lines = [line for line in lines_of(rng.choice(("inv", "qr", "solve"))) if not line.problem.shared]
    found = model.measure(rng.sample(lines, rng.randint(1, 8)), noise=rng.choice((0.1, 1)), seed=seed)
    found = [m._replace(status=FAILED) if m.candidate != TORCH and rng.random() < 0.03 else m for m in found]
    measurements.write(measurements.path_for(tmp_path, found[0].problem.op), {}, found)
    (path,) = store.refit(tmp_path)
    rules = read_table(path).rules
    for m in found:
        ranking = model.ranking(rules, m.problem)
        assert set(ranking) & set(model.times(m.problem))
        assert m.status != FAILED or m.candidate not in ranking


@pytest.mark.parametrize("most", [3, 40])
def test_a_patchwork_of_winners_gets_few_rules_in_order_of_size(most, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_RULES", most)
    rng, problems = random.Random(0), model.problems_of(lines_of("inv", ("float32", "float64")))
    found = [Measurement(p, c, TIMED, rng.choice((10, 50))) for p in problems for c in (BLOCKED, CUBLAS, TORCH)]
    ends = [rule.n.high for rule in fit(found)]
    assert len(ends) == most
    assert ends == sorted(ends)


def test_noise_between_equals_earns_no_rule():
    rng, quiet = random.Random(0), flat({PACKED: 100, SPREAD: 100, TORCH: 300})
    noisy = [m._replace(wall_us=m.wall_us * rng.uniform(0.98, 1.02)) for m in quiet]
    assert len(fit(noisy)) == len(fit(quiet))


def test_one_disturbed_timing_of_a_kernel_earns_no_rule():
    found = flat({PACKED: 10, SPREAD: 14, TORCH: 300})
    found = [m._replace(wall_us=60) if (m.problem, m.candidate) == (inv(8, 32), PACKED) else m for m in found]
    assert {rule.use[0] for rule in fit(found)} == {PACKED}


def test_a_grave_loss_is_mended_where_calls_are_rare():
    def times(p):
        return {TORCH: 100, BLOCKED: 40 if (p.rows, p.n) == (4, 2048) else 200}

    problems = model.problems_of(lines_of("qr"))
    rules = fit([Measurement(p, c, TIMED, us) for p in problems for c, us in times(p).items()])
    assert all(model.ranking(rules, p)[0] == min(times(p), key=times(p).get) for p in problems)


@pytest.mark.parametrize(
    ("times", "winner"),
    [
        ({PACKED: (11, 9), SPREAD: (11.5, 3)}, SPREAD),
        ({PACKED: (11, 9), SPREAD: (55, 3)}, SPREAD),  # the host code is the same, so it was disturbed
        ({CUBLAS: (100, 95), BLOCKED: (105, 30)}, BLOCKED),
        ({CUBLAS: (100, 95), BLOCKED: (115, 10)}, CUBLAS),
        ({PACKED: (11, 7), BLOCKED: (90, 2)}, PACKED),  # its launches keep the host busy
        ({PACKED: (100, 100), SPREAD: (106, 106)}, PACKED),
    ],
)
def test_less_time_on_the_device_breaks_a_tie_and_nothing_else(times, winner):
    def measured(problem, traced):
        return [Measurement(problem, c, TIMED, wall, wall, device, 0, traced) for c, (wall, device) in times.items()]

    on_grid = [m for p in model.problems_of(lines_of("inv")) for m in measured(p, False)]
    assert {rule.use[0] for rule in fit(on_grid) + fit(measured(inv(5, 7), True))} == {winner}


def test_every_shared_matrix_of_the_grid_is_served_without_a_rule_of_its_own():
    lines = lines_of("solve_triangular", ("float32", "complex64"))
    rules = fit(model.measure(lines))
    shared = [p for p in model.problems_of(lines) if p.shared]
    assert {p.dtype for p in shared} == {"float32", "complex64"}
    assert all(set(model.ranking(rules, p)) & set(model.times(p)) for p in shared)
    assert {rule.shared for rule in rules} == {(False,)}


def test_where_torch_wins_one_matrix_a_shared_one_gets_the_best_of_the_rest():
    def times(p):
        return {TORCH: 10, BLOCKED: 20 if p.n <= 128 else 90, CUBLAS: 90 if p.n <= 128 else 20}

    problems = [p for p in model.problems_of(lines_of("lu_solve")) if not p.shared]
    rules = fit([Measurement(p, c, TIMED, us) for p in problems for c, us in times(p).items()])
    rankings = (model.ranking(rules, Problem("lu_solve", 9, n, n, "float32", 5, shared=True)) for n in (30, 700))
    assert [ranking[:2] for ranking in rankings] == [(TORCH, BLOCKED), (TORCH, CUBLAS)]


def test_a_candidate_that_failed_on_a_shared_matrix_is_not_ranked_for_it():
    problems = model.problems_of(lines_of("lu_solve"))
    failing = [p for p in problems if p.shared and p.n == 128]
    found = [Measurement(p, c, TIMED, us) for p in problems for c, us in ((BLOCKED, 10), (CUBLAS, 50))]
    rules = fit([m._replace(status=FAILED) if m.problem in failing and m.candidate == BLOCKED else m for m in found])
    assert {model.ranking(rules, p) for p in failing} == {(CUBLAS,)}


def test_a_kernel_is_ranked_up_to_its_limit_between_grid_sizes():
    rules = fit(model.measure(lines_of("inv")))
    assert [pick(rules, inv(1000, n)).backend for n in (129, 176, 177)] == ["custom", "custom", "cublas_batched"]


def test_a_kernel_may_meet_its_limit_just_below_a_grid_size():
    other = Candidate("triangular")
    surface = build_surface(by_size("inv", {96: {PACKED: 10, other: 50}, 128: {other: 100}}))
    (cell,) = (at for at, cell in enumerate(surface.axes["n"]) if cell.span == Range(97, 128))
    runs, is_vetoed = surface.times[0, cell, 0, 0, 0].tolist()
    assert runs == pytest.approx([20, 100])
    assert is_vetoed == pytest.approx([math.nan, 100], nan_ok=True)


def test_a_route_may_need_more_columns_than_lie_just_above_a_grid_size():
    times = {8: {SPREAD: 400}, 64: {BLOCKED: 300, SPREAD: 900}}
    found = [
        Measurement(Problem("lu_solve", 1, 8, 8, "float32", nrhs), candidate, TIMED, us)
        for nrhs, point in times.items()
        for candidate, us in point.items()
    ]
    surface = build_surface(found)
    (cell,) = (at for at, cell in enumerate(surface.axes["nrhs"]) if cell.span == Range(9, 16))
    cases = surface.times[0, 0, 0, -1, 0, cell, 0].isfinite().tolist()
    assert surface.candidates == [BLOCKED, SPREAD]
    assert cases == [[True, True], [False, True], [False, True]]


@pytest.mark.parametrize(("op", "mirrors"), [("svd", True), ("qr", False)])
def test_an_iteration_ranks_a_wide_matrix_as_its_adjoint(op, mirrors):
    points = [(4, 4, SPREAD), (256, 256, SPREAD), (256, 4, COMPOSITE)]
    found = [
        Measurement(OPS[op].problem(1, n, rows, "float32").as_ranked(), c, TIMED, 10 if c == winner else 100)
        for rows, n, winner in points
        for c in (SPREAD, COMPOSITE)
    ]
    wide = OPS[op].problem(1, 256, 4, "float32").as_ranked()
    assert (model.ranking(fit(found), wide)[:1] == (COMPOSITE,)) == mirrors


def test_torch_keeps_the_batches_just_past_its_change_of_method():
    times = {1: (100, 200), 8: (340, 900), 16: (680, 400)}
    pairs = [(b, c, us) for b, pair in times.items() for c, us in zip((PACKED, TORCH), pair, strict=True)]
    rules = fit([Measurement(inv(batch, 64), c, TIMED, us) for batch, c, us in pairs])
    assert [model.ranking(rules, inv(batch, 64))[0] for batch in (8, 16)] == [PACKED, TORCH]


def test_a_variant_that_loses_where_it_ran_does_not_win_where_it_did_not():
    rules = fit(by_size("inv", {32: {PACKED: 10, TORCH: 20}, 128: {PACKED: 40, BLOCKED: 60, TORCH: 9000}}))
    assert {rule.use[0] for rule in rules} == {PACKED}


def test_the_worked_example_is_true():
    outcome = doctest.testmod(fitting)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_rectangular_matrices_are_ranked_by_their_own_measurements():
    def times(p):
        ours = {BLOCKED: 10} if p.rows <= 2048 else {COMPOSITE: 10 if p.n <= 16 else 500}
        return {TORCH: 100} | (ours if p.rows >= p.n else {BLOCKED: 500})

    found = [Measurement(p, c, TIMED, us) for p in model.problems_of(lines_of("lstsq")) for c, us in times(p).items()]
    rules = fit(found)
    shapes = {(1000, 5): BLOCKED, (10_000, 5): COMPOSITE, (100_000, 60): TORCH, (5, 1000): TORCH, (300, 200): BLOCKED}
    for (rows, n), expected in shapes.items():
        problem = Problem("lstsq", 2, n, rows, "float32", 1)
        assert next(c for c in model.ranking(rules, problem) if c in times(problem)) == expected
    assert not model.ranking(rules, Problem("lstsq", 1, 4, 2**20 + 1, "float32", 1))


def test_rules_end_where_the_measurements_do():
    rules = fit(model.measure(lines_of("lu_solve")))

    def is_ranked(batch, n, nrhs):
        return bool(model.ranking(rules, Problem("lu_solve", batch, n, n, "float32", nrhs)))

    assert all(is_ranked(*shape) for shape in ((1, 1, 1), (2, 8192, 1), (1, 1000, 100_000), (1, 3000, 3000)))
    assert not any(is_ranked(*shape) for shape in ((1, 8193, 1), (9, 8192, 1), (1, 8, 2**17 + 1), (1, 4096, 8192)))


def test_a_line_that_fills_the_gpu_speaks_for_larger_batches():
    rules = fit(model.measure(lines_of("inv")))
    assert pick(rules, inv(10**9, 1)) == PACKED
    assert not model.ranking(rules, inv(33, 2048))


def test_between_two_sizes_a_vendor_gets_the_benefit_of_the_doubt():
    rules = fit(by_size("inv", {1024: {BLOCKED: 1800, TORCH: 2400}, 2048: {BLOCKED: 7800, TORCH: 5800}}))
    assert [model.ranking(rules, inv(1, n))[0] for n in (1024, 1025)] == [BLOCKED, TORCH]


def test_the_best_of_the_rest_follows_torch():
    rules = fit(flat({BLOCKED: 900, CUBLAS: 105, TORCH: 100}))
    assert {rule.use for rule in rules} == {(TORCH, CUBLAS)}


def test_torch_is_not_ranked_first_where_it_was_vetoed():
    found = [m for m in flat({BLOCKED: 200, TORCH: 100}) if m.candidate != TORCH or m.problem.batch == 1]
    rules = fit(found)
    assert [model.ranking(rules, inv(batch, 256))[0] for batch in (1, 16)] == [TORCH, BLOCKED]


def test_a_looped_backend_is_never_stretched():
    rules = fit(flat({LOOPED: 10, TORCH: 100}))
    for line in lines_of("inv"):
        assert model.ranking(rules, inv(max(1, line.batches[-1] // 2), line.problem.n))[0] == LOOPED
        timed_to = max(other.batches[-1] for other in lines_of("inv") if other.problem.n >= line.problem.n)
        assert LOOPED not in model.ranking(rules, inv(timed_to + 1, line.problem.n))


def test_past_the_batches_of_a_loop_that_is_far_ahead_the_next_table_answers():
    lines = [line for line in lines_of("inv") if line.problem.n == 512]
    beyond = inv(4 * lines[0].batches[-1], 512)
    assert not model.ranking(fit(by_size("inv", {512: {LOOPED: 3000, TORCH: 9000}})), beyond)
    assert model.ranking(fit(by_size("inv", {512: {LOOPED: 3000, TORCH: 3600}})), beyond)[0] == TORCH


def test_a_loop_that_was_timed_on_larger_matrices_serves_the_sizes_below():
    found = by_size("inv", {512: {BLOCKED: 10, LOOPED: 50, TORCH: 200}, 1024: {LOOPED: 200, TORCH: 800}})
    skipped = [m._replace(status=PREDICTED) if (m.candidate, m.problem.n) == (LOOPED, 512) else m for m in found]
    assert [c for c in model.ranking(fit(skipped), inv(12, 700)) if c != BLOCKED] == [LOOPED, TORCH]
    assert LOOPED not in model.ranking(fit(skipped), inv(129, 700))


@pytest.mark.parametrize(("us", "noise", "winner"), [(98, 0, TORCH), (90, 0.01, CUBLAS), (90, 0.08, TORCH)])
def test_torch_is_displaced_only_by_more_than_the_noise(us, noise, winner):
    assert {rule.use[0] for rule in fit(flat({CUBLAS: us, TORCH: 100}, noise))} == {winner}


def test_a_candidate_is_not_ranked_near_where_it_failed():
    found = [
        m._replace(status=FAILED) if (m.candidate, m.problem.n) == (CUBLAS, 64) else m
        for m in flat({CUBLAS: 10, TORCH: 100})
    ]
    rules = fit(found)
    assert [CUBLAS in model.ranking(rules, inv(8, n)) for n in (48, 49, 64, 65)] == [True, False, False, True]


def test_a_backend_is_not_ranked_where_an_older_sweep_never_tried_it(tmp_path):
    found = [m for m in flat({CUBLAS: 10, TORCH: 100}) if m.candidate == TORCH or m.problem.n <= 16]
    measurements.write(tmp_path / "inv.csv", {}, found)
    store.refit(tmp_path)
    rules = read_table(tmp_path / "inv.yaml").rules
    assert [model.ranking(rules, inv(8, n))[0] for n in (16, 128)] == [CUBLAS, TORCH]


def test_a_filtered_sweep_covers_only_its_range():
    rules = fit(model.measure(lines_of("inv", n=Range(20, 64), batch=Range(8, 64))))
    assert all(model.ranking(rules, inv(batch, n)) for batch in (8, 30, 64) for n in (20, 40, 64))
    for outside in (inv(8, 8), inv(8, 65), inv(4, 32), inv(65, 32), inv(8, 32, "float64")):
        assert not model.ranking(rules, outside)


def test_traced_shapes_go_before_the_grid():
    traced = [Measurement(inv(100, 20), c, TIMED, us, traced=True) for c, us in ((LOOPED, 5), (TORCH, 50))]
    rules = fit(flat({TORCH: 100}) + traced)
    picks = [model.ranking(rules, inv(*shape))[0] for shape in ((100, 20), (65, 20), (101, 20), (100, 21))]
    assert picks == [LOOPED, LOOPED, TORCH, TORCH]


def test_det_takes_the_measurements_of_slogdet_and_says_so(tmp_path):
    measurements.write(tmp_path / "slogdet.csv", {"gpu": "Made up"}, model.measure(lines_of("det")))
    (tmp_path / "det.yaml").write_text("by hand")
    store.refit(tmp_path, ["det"])
    det, slogdet = read_table(tmp_path / "det.yaml"), read_table(tmp_path / "slogdet.yaml")
    assert [rule.use for rule in det.rules] == [rule.use for rule in slogdet.rules]
    assert det.provenance == {"gpu": "Made up", "note": "Fitted to the measurements of slogdet."}
    assert (tmp_path / "det.yaml.old").read_text() == "by hand"


@pytest.mark.parametrize(
    ("n", "rows", "kept"),
    [
        (Range(1, 12), Range(1, 96), ["packed", "serial", "spread"]),
        (Range(9, 12), Range(161, 2048), ["spread"]),
        (Range(5, 256), Range(200, 300), ["blocked", "spread"]),  # no corner of it is square
    ],
)
def test_a_rule_names_no_variant_that_cannot_run_in_it(n, rows, kept):
    variants = [Candidate("custom", variant) for variant in ("packed", "serial", "blocked", "spread")]
    rule = without_idle_variants(Rule((*variants, TORCH), n=n, rows=rows), OPS["svd"], [])
    assert rule.use == (*[Candidate("custom", variant) for variant in kept], TORCH)
