"""The sweep from end to end on the CPU: real backends and checks, with made-up times."""

import argparse
import copy
import functools
import itertools
import math
import os
import time

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch import tables
from linalg_dispatch.backends import get_backend
from linalg_dispatch.cli import sweep as command
from linalg_dispatch.core.op import OPS, Option
from linalg_dispatch.core.problem import ITEMSIZE, Candidate, Problem
from linalg_dispatch.cuda import devices
from linalg_dispatch.measure import inputs, residuals, work
from linalg_dispatch.measure.families import recipe_for
from linalg_dispatch.measure.timing import Timer, Timing, Trial
from linalg_dispatch.tables import folders, measurements
from linalg_dispatch.tables.measurements import FAILED, PREDICTED, TIMED
from linalg_dispatch.tables.schema import Range, TableError
from linalg_dispatch.tuning import grid, store, supervision, workload
from linalg_dispatch.tuning.bench import Bench
from linalg_dispatch.tuning.measuring import measure
from linalg_dispatch.tuning.supervision import Watch
from linalg_dispatch.tuning.sweep import run_sweep
from tests.measure.test_measure import spoilable
from tests.records import ON_OUR_KERNELS
from tests.tuning.model import FakeTimer

CPU = torch.device("cpu")
SOLVE = Problem("lu_solve", 0, 6, 6, "float32", 1)
SMALL = grid.Filters(("lu_solve",), ("float32",), Range(4, 16), Range(1, 64))


@pytest.fixture(autouse=True)
def fewer_columns(monkeypatch):
    """The checks run on real operands."""
    monkeypatch.setattr(grid, "_MOST_COLUMNS", 2048)


def crossing(problem, name):
    return 10 + 4 * problem.batch if name == "triangular" else 100


def bench_of(cost=crossing, device=CPU):
    return Bench(device, Watch(math.inf), FakeTimer(cost))


def sweep(folder, filters=SMALL, bench=None, provenance=None):
    bench = bench or bench_of()
    kept = store.Store(folder, provenance or {"torch": "1"}, filters.measured_ops)
    return run_sweep(bench, kept, grid.grid_stages(filters, quick=False))


def run_command(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, arguments)))


def statuses(found, name):
    return {m.problem.batch: m.status for m in found if str(m.candidate) == name}


@pytest.mark.parametrize("dtype", ITEMSIZE)
@pytest.mark.parametrize("op", [op for op in OPS if OPS[op].measured_as == op])
def test_the_check_passes_lapack_and_catches_a_small_error(op, dtype):
    stages = grid.grid_stages(grid.Filters((op,), ("float32",), Range(1, 32)), quick=False)
    problems = [line.problem._replace(batch=5, dtype=dtype) for stage in stages for line in stage.lines]
    problems = [p for p in problems if p.rows <= 64 and p.nrhs <= 1024]
    problems += [p._replace(rows=rows) for p in problems[:1] for rows in (3, 20) if OPS[op].takes(rows, p.n)]
    for problem in problems:
        operands = inputs.operands(problem, CPU, hard=True)
        with ld.trace() as calls:
            result = inputs.call_for(problem)(*operands)
        assert calls[0].problem._replace(others=()) == problem  # `others` has the options that no table ranks by
        assert residuals.fault(problem, operands, result) is None
        for spoilt in spoilable(op, result):
            right = spoilt[0].clone()
            spoilt[0] += 1e4 * torch.finfo(spoilt.dtype).eps * spoilt[0].abs().max()
            assert "backward error" in residuals.fault(problem, operands, result)
            spoilt[0] = math.nan
            assert "nan" in residuals.fault(problem, operands, result)
            spoilt[0] = right


def test_a_sweep_finds_the_crossover_and_its_table_is_picked_up(roots):
    folder = roots["user"] / folders.folder_name(devices.gpu_named("H100"))
    assert sweep(folder)
    store.refit(folder)
    tables.reload()
    assert [ld.explain((batch, 6, 6), device="H100").backend for batch in (16, 33)] == ["triangular", "torch"]
    assert {m.problem.batch for m in measurements.read(folder / "lu_solve.csv")[1]} == {1, 2, 8, 16, 64}
    assert sorted(path.name for path in folder.iterdir()) == ["lu_solve.csv", "lu_solve.yaml"]


def test_a_partial_sweep_merges(tmp_path):
    sweep(tmp_path)
    sweep(tmp_path, SMALL._replace(n=Range(8, 8)), bench_of(lambda *_: 7))
    found = measurements.read(tmp_path / "lu_solve.csv")[1]
    assert {(m.problem.n, m.wall_us == 7) for m in found} == {(4, False), (8, True), (16, False)}


@pytest.mark.parametrize("same_software", [True, False])
def test_an_interrupted_sweep_resumes(tmp_path, same_software):
    def interrupted(problem, name):
        if problem.n == 16:
            raise KeyboardInterrupt
        return 10

    with pytest.raises(KeyboardInterrupt):
        sweep(tmp_path, SMALL._replace(n=Range(1, 16)), bench_of(interrupted))
    bench = bench_of()
    assert sweep(tmp_path, SMALL._replace(n=Range(1, 16)), bench, {"torch": "1" if same_software else "2"})
    assert any(problem.n == 8 and problem.nrhs == 1 for problem, _ in bench.timer.trials) != same_software
    assert {m.problem.n for m in measurements.read(tmp_path / "lu_solve.csv")[1]} == {4, 8, 16}
    assert not (tmp_path / store.UNFINISHED).exists()


def test_a_spent_budget_leaves_a_whole_table(tmp_path):
    bench = bench_of()
    bench.watch.out_of_time = lambda: bool(bench.timer.trials)
    assert not sweep(tmp_path, bench=bench)
    assert all(store.refit(tmp_path).values())
    assert (tmp_path / store.UNFINISHED).exists()


@pytest.mark.parametrize("fault", ["wrong", "raises"])
def test_a_faulty_candidate_is_reported_and_never_timed(monkeypatch, capsys, fault):
    def plan(request, target, variant=""):
        return lambda operands, out: (operands[-1].clone(),) if fault == "wrong" else 1 / 0

    monkeypatch.setattr(get_backend("triangular"), "plan", plan)
    bench = bench_of()
    found = measure(bench, grid.Line(SOLVE, (1, 8)))
    assert statuses(found, "triangular") == {1: FAILED, 8: FAILED}
    assert {name for _, name in bench.timer.trials} == {"torch"}
    assert ("wrong result" if fault == "wrong" else "division by zero") in capsys.readouterr().err


def test_a_hopeless_candidate_is_predicted_and_not_run():
    bench = bench_of(lambda problem, name: 50 * problem.batch if name == "triangular" else 20)
    found = measure(bench, grid.Line(SOLVE, (64, 4096), traced=True))
    assert statuses(found, "triangular") == {64: TIMED, 4096: PREDICTED}
    assert max(m.wall_us for m in found) == pytest.approx(50 * 4096)


@pytest.mark.parametrize("batch", [1, 8, 64])
def test_a_disturbed_timing_is_taken_again(batch):
    def timer(trial):
        key = (trial.problem.batch, str(trial.candidate))
        seen.append(key)
        us = 100 if key[1] == "torch" else 900 if key[0] == batch and seen.count(key) == 1 else 10
        return Timing(us, us, 5, 0.01)

    seen = []
    found = measure(Bench(CPU, Watch(math.inf), timer), grid.Line(SOLVE, (1, 8, 64)))
    assert {(str(m.candidate), m.wall_us) for m in found} == {("triangular", 10), ("torch", 100)}
    assert len(seen) == len(found) + 1


def test_stock_torch_is_timed_for_comparison_where_its_backend_is_vetoed(tmp_path, monkeypatch):
    monkeypatch.setattr(get_backend("torch"), "declines", lambda problem, *_: "no" if problem.batch > 1 else None)
    sweep(tmp_path, bench=bench_of(lambda problem, name: 1 if name == "stock" else 10))
    assert statuses(measurements.read(tmp_path / "lu_solve.csv")[1], "stock") == {8: TIMED, 64: TIMED}
    (table,) = store.refit(tmp_path)
    assert "stock" not in table.read_text()


@pytest.mark.parametrize("problem", [SOLVE._replace(batch=1), SOLVE._replace(batch=3, shared=True)])
def test_a_single_matrix_is_checked_on_a_hard_case_too(problem):
    cases = inputs.hard_cases(problem, CPU)
    assert [(len(lu), len(b)) for lu, _, b in cases] == [(1, problem.batch)] * 2
    assert [bool(torch.linalg.cond(lu.triu()) > 1e3) for lu, _, _ in cases] == [False, True]


def test_what_does_not_fit_in_memory_is_skipped():
    assert measure(bench_of(), grid.Line(SOLVE._replace(n=10**6, rows=10**6), (1,))) == []


def test_our_kernels_are_compiled_checked_and_timed(device):
    bench = bench_of(lambda *_: 10, device)
    line = grid.Line(Problem("inv", 0, 4, 4, "float32"), (1, 8))
    assert bench.compile([line]) >= 1
    assert {m.status for m in measure(bench, line) if m.candidate.backend in ("custom", "torch")} == {TIMED}
    assert any(name.startswith("custom:") for _, name in bench.timer.trials)


def test_the_timer_splits_host_and_device_time(monkeypatch):
    clock = [0.0]

    def call(*_):
        clock[0] += 10e-6

    def wait():
        clock[0] += 500e-6

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    timer = Timer(CPU)
    timer.wait = wait
    timing = timer(Trial(SOLVE, Candidate("torch"), call, [()], math.inf))
    assert timing == pytest.approx((260, 10, 260, 0), abs=1e-3)


def test_a_short_call_that_has_lost_is_not_charged_for_a_whole_wait(monkeypatch):
    clock = [0.0]

    def spend(us):
        clock[0] += us * 1e-6

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    timer = Timer(CPU)
    timer.wait = lambda: spend(55)
    timing = timer(Trial(SOLVE, Candidate("torch"), lambda: spend(25), [()], best_us=12))
    assert timing.wall_us == pytest.approx(25 + 55 / 10)


def test_device_time_leaves_out_the_call_that_meets_cold_caches(monkeypatch):
    device = {"us": 0.0, "cold": False}

    class Ballast:
        def zero_(self):
            device.update(us=device["us"] + 25, cold=True)

    class Event:
        def __init__(self, enable_timing):
            self.synchronize = lambda: None

        def record(self):
            self.us = device["us"]

        def elapsed_time(self, end):
            return (end.us - self.us) / 1e3

    def call():
        device.update(us=device["us"] + (30 if device["cold"] else 3), cold=False)

    monkeypatch.setattr(torch.cuda, "Event", Event)
    timer = Timer(CPU)
    timer._device, timer._ballast, timer._ballast_us = torch.device("cuda"), Ballast(), 25
    assert timer._device_us(call, [()], host_us=10, calls=4) == pytest.approx(3)


def test_a_large_problem_is_scouted_so_that_a_slow_vendor_never_meets_it():
    bench = bench_of(lambda problem, name: problem.n**3 / 100 if name == "triangular" else 100)
    found = measure(bench, grid.Line(SOLVE._replace(n=512, rows=512, nrhs=512), (1,), traced=True))
    assert statuses(found, "triangular") == {1: PREDICTED}
    assert {problem.n for problem, name in bench.timer.trials if name == "triangular"} == {128}


def test_torch_is_timed_at_each_size_since_it_changes_its_method():
    bench = bench_of(lambda problem, name: 50_000 if (name, problem.n) == ("torch", 6) else 10)
    measure(bench, grid.Line(SOLVE, (1,)))
    assert statuses(measure(bench, grid.Line(SOLVE._replace(n=7, rows=7), (1,))), "torch") == {1: TIMED}


@pytest.mark.parametrize("name", ["torch", "triangular"])
def test_a_route_that_loops_over_a_few_matrices_is_timed_again_on_many(name):
    def cost(problem, candidate):
        return 300 if candidate != name else 600 * problem.batch if problem.batch <= 8 else 100

    found = measure(bench_of(cost), grid.Line(SOLVE, (1, 8, 64, 512)))
    assert [statuses(found, name)[batch] for batch in (64, 512)] == [TIMED, TIMED]


def test_the_grid_follows_from_the_records(monkeypatch):
    record = copy.copy(OPS["qr"])
    record.name = record.measured_as = "newcomer"
    record.options = (Option("mode", "left", (str,), ("left", "right"), ranked=True),)
    monkeypatch.setitem(OPS, "newcomer", record)
    monkeypatch.setattr(work, "recipe_for", lambda op: recipe_for("qr"))
    problems = [line.problem for stage in grid.grid_stages(grid.Filters(("newcomer",)), False) for line in stage.lines]
    assert {(p.op, p.mode, p.nrhs) for p in problems} == {("newcomer", "left", 0), ("newcomer", "right", 0)}
    assert {(p.rows > p.n) - (p.rows < p.n) for p in problems} == {-1, 0, 1}


def test_no_step_along_a_line_outruns_the_predictions():
    lines = [line for stage in grid.grid_stages(grid.Filters(), False) for line in stage.lines]
    assert len({line.problem for line in lines}) == len(lines)
    assert all(high <= grid.MAX_STEP * low for line in lines for low, high in itertools.pairwise(line.batches))


def crash_once(how, path, watch):
    problem, candidate = SOLVE._replace(n=8), Candidate("magma")
    if not watch.has_crashed(problem, candidate):
        watch.begin(problem, candidate)
        os._exit(9) if how == "dies" else time.sleep(600)
    path.write_text(str(watch.has_crashed(problem._replace(n=4), candidate)))
    return 0


@pytest.mark.parametrize("how", ["dies", "hangs"])
def test_a_candidate_that_takes_the_process_down_is_left_out(tmp_path, monkeypatch, how):
    monkeypatch.setattr(supervision, "_HUNG_SECONDS", 1)
    watch = Watch(math.inf)
    assert watch.supervise(functools.partial(crash_once, how, tmp_path / "done")) == 0
    assert watch.crashes == [("lu_solve", "magma", 8)]
    assert (tmp_path / "done").read_text() == "False"


def report_beside_a_talkative_library(watch):
    os.write(1, b"WARNING batched routines are designed for small sizes\n")
    print("the summary")
    return 0


def test_only_the_sweeps_own_report_is_printed(capfd):
    assert Watch(math.inf).supervise(report_beside_a_talkative_library) == 0
    assert capfd.readouterr().out == "the summary\n"


def test_a_saved_trace_is_tuned_by_the_command(tmp_path, monkeypatch, capsys):
    with ld.trace() as calls:
        for batch in (5, 7, 7):
            ld.det(torch.eye(3).repeat(batch, 1, 1))
    workload.save(calls, tmp_path / "trace.json")
    assert workload.load(tmp_path / "trace.json") == [Problem("det", batch, 3, 3, "float32") for batch in (7, 5)]
    monkeypatch.setattr(command, "_current_gpu", lambda: (CPU, devices.UNKNOWN_GPU))
    assert run_command("--trace", tmp_path / "trace.json", "--output", tmp_path / "out") == 0
    table = tmp_path / "out" / "sm86-an-unknown-gpu" / "det.yaml"
    written = table.read_text()
    assert "- {dtype: float32, n: 3, rows: 3, batch: 5..8, use: [" in written
    table.unlink()
    assert run_command("--refit", "--output", tmp_path / "out") == 0
    assert table.read_text() == written


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2, "problems": []}', '{"format": 1, "problems": [{"n": 3}]}'])
def test_a_bad_trace_is_named(tmp_path, capsys, text):
    (tmp_path / "trace.json").write_text(text)
    assert run_command("--trace", tmp_path / "trace.json") == 1
    assert "trace.json is not a saved trace" in capsys.readouterr().err


def test_damaged_measurements_name_their_line(tmp_path):
    sweep(tmp_path)
    path = tmp_path / "lu_solve.csv"
    path.write_text(path.read_text().replace("timed", "tired", 1))
    with pytest.raises(TableError, match=r"lu_solve\.csv, line 3: .*'tired'"):
        store.refit(tmp_path)


@pytest.mark.parametrize("job", [(), ("--validate",), ("--compile-only",)])
def test_without_a_gpu_nothing_is_written(tmp_path, monkeypatch, capsys, job):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert run_command("--output", tmp_path / "out", *job) == 1
    assert "no NVIDIA GPU" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.gpu
def test_a_small_sweep_and_its_validation_on_the_gpu(tmp_path, capfd):
    where = ("--ops", "inv", "--dtypes", "fp32", "--n", "8", "--batch", "1..64")
    assert run_command(*where, "--output", tmp_path) == 0
    (path,) = tmp_path.glob("*/inv.csv")
    ours = [m for m in measurements.read(path)[1] if m.candidate.backend == "custom"]
    assert FAILED not in {m.status for m in ours}
    # On a GPU that other tests share, a batch after the first may look hopeless.
    ran = [m for m in ours if m.problem.batch == 1 or m.status != PREDICTED]
    assert {(m.status, m.host_us > 0, m.device_us > 0) for m in ran} == {(TIMED, True, True)}
    assert run_command(*where, "--validate", path.parent, "--shapes", 3, "--save-timings", tmp_path / "timings") == 0
    assert "within 15%" in capfd.readouterr().out
    assert run_command("--validate", path.parent, "--from-timings", tmp_path / "timings") == 0
    assert "within 15%" in capfd.readouterr().out


@pytest.mark.parametrize("op", [op for op in OPS if OPS[op].measured_as == op])
def test_the_real_candidates_of_every_op_are_timed(op, device):
    """A line's problem has only what tables rank by, which must be enough for each backend's vetoes and plans."""
    bench = Bench(device, Watch(math.inf), lambda trial: Timing(1.0, 1.0, 1.0, 0.0))
    line = grid.grid_stages(grid.Filters((op,), ("float32",), Range(8, 8), Range(2, 2)), quick=True)[0].lines[0]
    found = {m.candidate.backend: m.status for m in measure(bench, line)}
    assert found["custom" if op in ON_OUR_KERNELS else "torch"] == TIMED
    assert FAILED not in found.values()
