"""The benchmark checks before it times, and its tables say what its CSV holds."""

import contextlib
import csv
import signal
import sys
from pathlib import Path

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import Problem
from linalg_dispatch.measure.timing import Timer
from tools import bench, bench_training
from tools.benchmark import cases, comparing, contenders, floor, measuring, pictures, report, results, training, workers
from tools.benchmark.results import Row

QUICK = ["--only", "lu_solve", "--n", "8", "--batch", "4", "--peers"]
RELEASED = Path(__file__).parents[1] / "data/bench-0.1.0.csv"
CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def dry_run(request, monkeypatch):
    """On a GPU the tool measures in other processes, which no patch would reach."""
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture
def untimed(monkeypatch):
    monkeypatch.setattr(Timer, "wall_us", lambda *_: 10.0)


def rows_of(comparison, times):
    """From the times of each case's contenders."""
    return [
        Row(comparison, case, who, time, time and found["torch"] / time)
        for case, found in times.items()
        for who, time in found.items()
    ]


def test_a_run_saves_what_it_prints(tmp_path, capsys):
    path = tmp_path / "bench.csv"
    assert bench.main([*QUICK, "--csv", str(path)]) == 0
    assert "| lu_solve 4 x 8 x 8 float32 nrhs=1 adjoint |" in capsys.readouterr().out
    saved = list(csv.DictReader(path.read_text().splitlines()[1:]))
    ours = [row for row in saved if row["contender"] == cases.OURS]
    assert [row["case"] for row in ours] == [
        "lu_solve 4 x 8 x 8 float32 nrhs=1",
        "lu_solve 4 x 8 x 8 float32 nrhs=1 adjoint",
        "geometric mean",
    ]
    assert float(ours[2]["speedup"]) ** 2 == pytest.approx(float(ours[0]["speedup"]) * float(ours[1]["speedup"]), 1e-4)
    assert bench.main(["--show", str(path)]) == 0
    assert "| triangular |" in capsys.readouterr().out


@pytest.mark.gpu
def test_a_worker_measures_on_the_gpu(tmp_path):
    assert bench.main(["--only", "latency", "--ops", "inv", "--n", "4", "--peers", "--csv", str(tmp_path / "f")]) == 0
    machine, rows = results.load(tmp_path / "f")
    assert "TFLOP/s" in machine
    assert [row.contender for row in rows if row.time_us] == [results.FLOOR, "torch", cases.OURS]


def test_a_wrong_result_gets_no_time_and_fails_the_run(monkeypatch, capsys):
    monkeypatch.setattr(ld, "lu_solve", lambda *operands, adjoint, right=ld.lu_solve: right(*operands))
    assert bench.main(QUICK) == 1
    plain, adjoint = (line for line in capsys.readouterr().out.splitlines() if line.startswith("| lu_solve"))
    assert ("failed" in plain, "failed" in adjoint) == (False, True)


def test_speed_ups_are_over_torch_and_over_the_best_peer():
    times = {
        "inv 9 x 4 x 4 float32": {"torch": 80.0, "CuPy": 40.0, cases.OURS: 10.0},
        "inv 9 x 8 x 8 float32": {"torch": 20.0, cases.OURS: 20.0},
    }
    assert list(report.markdown("", rows_of("inv", times)))[-1].endswith(
        "| 1.00x | 2.00x | 2.83x |  | 2.83x | 2.00x |  |  |"
    )


def test_a_summary_has_means_for_each_op_and_band_and_names_the_worst_case():
    times = {
        "inv 9 x 8 x 8 float32": {"floor": 5.0, "torch": 160.0, "MAGMA": 80.0, cases.OURS: 10.0},
        "inv 9 x 64 x 64 float32": {"floor": 5.0, "torch": 80.0, "JAX": None, cases.OURS: 40.0},
        "qr 9 x 8 x 8 float32": {"floor": 5.0, "torch": 20.0, cases.OURS: None},
    }
    lines = list(report.markdown("", rows_of("batched", times), brief=True))
    assert "| `inv` | 2 | 4.00x | 5.66x | 4.00x | 25.0 | 2.00x: inv 9 x 64 x 64 float32 |" in lines
    assert "| `qr` | 1 |  |  |  |  | failed: qr 9 x 8 x 8 float32 |" in lines
    assert "| n > 32 | 2.00x (8.00x) |  | 2.00x (8.00x) |" in lines
    assert lines[-1].endswith("JAX in 1, dispatcher in 1.")


def test_the_suites_keep_their_cases():
    counts = {name: len(set(map(str, found.cases))) for name, found in cases.COMPARISONS.items() if found.is_suite}
    ten_ops = {"batched": 168, "latency": 40, "edges": 74, "large": 48}
    families = {"spectral": 121, "products": 42, "functions": 49, "eig": 36, "packed": 16}
    assert counts == ten_ops | families | {"heavy": 20, "giant": 43, "tall": 20, "beyond": 14, "cusolverdx": 45}


def test_every_op_is_compared():
    assert {case.problem.op for found in cases.COMPARISONS.values() for case in found.cases} == set(OPS)


def test_every_form_of_call_is_the_one_that_its_case_names_and_passes_the_check(untimed):
    every = [measuring.as_run(case, CPU) for found in cases.COMPARISONS.values() for case in found.cases]
    forms = {(case.problem._replace(batch=0, n=0, rows=0, nrhs=0, dtype=""), case.checked): case for case in every}
    for case in forms.values():
        with ld.trace() as calls:
            assert measuring.measure(cases.OURS, case, False, CPU) == (10.0, "torch")
        ran = calls[0].problem
        assert ran is None or (ran.as_ranked(), ran.left) == (case.problem.as_ranked(), case.problem.left)
        has_a_peer = OPS[case.problem.op].in_torch or case.problem.op in cases.BY_HAND
        assert not has_a_peer or measuring.measure("torch", case, False, CPU) == (10.0, "")


def test_a_peer_keeps_its_time_if_it_is_only_inexact(monkeypatch, untimed):
    def off_by(error):
        monkeypatch.setattr(measuring, "entry", lambda *_: contenders.Entry(lambda a: a.inverse() * (1 + error)))

    case = cases.Case(Problem("inv", 2, 4, 4, "float32"))
    off_by(1e-3)
    assert measuring.measure("CuPy", case, False, CPU).note.startswith("inexact")
    with pytest.raises(ArithmeticError):
        measuring.measure(cases.OURS, case, False, CPU)
    off_by(1.0)
    with pytest.raises(ArithmeticError):
        measuring.measure("CuPy", case, False, CPU)


def test_a_slow_contender_is_called_twice(monkeypatch):
    clock = []
    monkeypatch.setattr("time.perf_counter", lambda: float(len(clock)))
    monkeypatch.setattr(measuring, "entry", lambda *_: contenders.Entry(lambda a: clock.append(a) or a.inverse()))
    assert measuring.measure("CuPy", cases.Case(Problem("inv", 2, 4, 4, "float32")), False, CPU).time_us == 1e6
    assert len(clock) == 2


def test_compiling_ahead_makes_each_call_once_and_survives_a_refusal():
    chosen = [cases.Case(Problem("inv", 2, n, n, "float32")) for n in (3, 4, 5)]
    with ld.trace() as calls:
        measuring.compile_for([("custom", chosen[0]), *((cases.OURS, case) for case in chosen)], CPU)
    assert sorted(call.problem.n for call in calls) == [3, 4, 5]


def test_the_floor_is_the_largest_of_a_call_the_traffic_and_the_arithmetic():
    hardware = floor.Hardware(8.0, 1e3, 2e4, 1e4)
    assert hardware.floor_us(Problem("inv", 1, 2, 2, "float32")) == 8
    assert hardware.floor_us(Problem("inv", 1000, 2, 2, "float32")) == 32
    assert hardware.floor_us(Problem("inv", 1, 1000, 1000, "float32")) == 1e5
    assert hardware.floor_us(Problem("inv", 1, 1000, 1000, "complex128")) == 8e5


def test_a_run_outlives_a_crash_and_keeps_its_rows_if_it_is_stopped(monkeypatch, tmp_path, untimed):
    class Unlucky(workers.InProcess):
        def call(self, function, *arguments):
            if arguments[:1] == ("JAX",):
                raise workers.Crash("an illegal access")
            if arguments[:1] == ("torch",) and arguments[1].problem.n == 16:
                raise KeyboardInterrupt
            return super().call(function, *arguments)

    monkeypatch.setattr(comparing, "runner_for", lambda _: contextlib.closing(Unlucky()))
    with pytest.raises(KeyboardInterrupt):
        bench.main(["--only", "inv", "--peers", "JAX", "--csv", str(tmp_path / "run.csv")])
    _, rows = results.load(tmp_path / "run.csv")
    assert [row.time_us for row in rows if row.contender == cases.OURS] == [10, 10]
    assert [row.note for row in rows if row.contender == "JAX"] == [
        "failed: an illegal access",
        "failed: not tried, since it crashed on this op",
    ]


def test_a_run_that_is_out_of_time_goes_on_from_the_case_that_was_cut(monkeypatch, tmp_path, untimed):
    measured, measure = [], measuring.measure

    def cut_once(name, case, *rest):
        measured.append((name, case.problem.n))
        if len(measured) == 4:
            signal.raise_signal(signal.SIGALRM)
        return measure(name, case, *rest)

    monkeypatch.setattr(measuring, "measure", cut_once)
    path, handler = tmp_path / "run.csv", signal.getsignal(signal.SIGALRM)
    command = ["--only", "inv", "--n", "4", "8", "--peers", "--csv", str(path), "--resume", "--minutes", "60"]
    assert bench.main(command) == 3
    assert signal.getsignal(signal.SIGALRM) == handler
    assert {row.case for row in results.load(path)[1]} == {"inv 100000 x 4 x 4 complex64"}
    assert [bench.main(command), bench.main(command)] == [0, 0]
    assert measured[4:] == [("torch", 8), (cases.OURS, 8)]
    assert [row.contender for row in results.load(path)[1]] == [results.FLOOR, "torch", cases.OURS] * 2


def test_the_run_of_another_machine_is_not_resumed(tmp_path, capsys):
    (path := tmp_path / "run.csv").write_text(RELEASED.read_text())
    assert bench.main([*QUICK, "--csv", str(path), "--resume"]) == 2
    assert "cannot be resumed on No GPU" in capsys.readouterr().err
    assert path.read_text() == RELEASED.read_text()


@pytest.mark.parametrize("flags", ["--resume", "--minutes 9", "--page p.md", "--csv f --minutes 0"])
def test_a_flag_that_would_lose_the_run_is_refused(flags):
    with pytest.raises(SystemExit, match="2"):
        bench.main([*QUICK, *flags.split()])


def test_a_call_gains_over_the_faster_of_torch_and_its_later_route():
    times = {
        "eigh 9 x 64 x 64 float32": {"torch": 900.0, cases.LATER: 40.0, cases.OURS: 10.0},
        "inv 9 x 64 x 64 float32": {"torch": 20.0, cases.LATER: 50.0, cases.OURS: 10.0},
    }
    lines = list(report.markdown("", rows_of("batched", times), brief=True))
    assert [line.split(" | ")[2:4] for line in lines if line.startswith("| `")] == [["4.00x"] * 2, ["2.00x"] * 2]


def test_the_published_run_can_be_shown(capsys):
    assert bench.main(["--show", *map(str, (workers.ROOT / "docs/data").glob("bench-*.csv")), "--brief"]) == 0
    assert "| **all** |" in capsys.readouterr().out


def test_a_file_of_the_first_release_can_be_shown_and_filtered(capsys):
    assert bench.main(["--show", str(RELEASED)]) == 0
    printed = capsys.readouterr().out
    assert printed.count("\n### ") == 7
    assert "| inv 100000x4x4 complex64 | 233 | 120 | 460 | 17.8 | custom | 13.14x | 6.76x | 2.9 | 1,442 |" in printed
    assert bench.main(["--show", str(RELEASED), "--only", "batched", "--ops", "solve", "--n", "128", "--brief"]) == 0
    assert "| `solve` | 1 | 8.40x | 14.28x |" in capsys.readouterr().out


def test_a_later_file_overrides_an_earlier_one(tmp_path):
    results.save(tmp_path / "again.csv", "a GPU", [Row("inv", "inv 100000x4x4 complex64", "torch", 1.0)])
    (_, before), (machine, after) = results.load(RELEASED), results.load(RELEASED, tmp_path / "again.csv")
    assert [new.time_us for old, new in zip(before, after, strict=True) if old != new] == [1.0]
    assert machine.endswith("; a GPU")


def test_pictures_show_the_saved_gains(tmp_path):
    pytest.importorskip("matplotlib")
    rows = rows_of("programs", {"quick": {"torch": 9.0, cases.OURS: 1.0}, "slow": {"torch": 1.0, cases.OURS: 2.0}})
    (bars,) = pictures.programs("a GPU", rows).axes
    assert [label.get_text() for label in bars.get_yticklabels()] == ["slow", "quick"]
    assert [bar.get_x() + bar.get_width() for bar in bars.patches] == [0.5, 9.0]
    assert bench.main(["--show", str(RELEASED), "--ops", "solve", "--pictures", str(tmp_path / "new")]) == 0
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["speed-ups.png"]
    (panel,) = pictures.speedups("a GPU", [row for row in results.load(RELEASED)[1] if row.case[:5] == "solve"]).axes
    assert list(panel.lines[-1].get_xydata().flat) == pytest.approx([32, 6.68, 128, 8.40], abs=0.01)


def test_training_is_among_the_parts(tmp_path, capsys):
    assert bench.main(["--only", "training", "--ops", "inv", "--csv", str(tmp_path / "run.csv")]) == 0
    printed = capsys.readouterr().out
    assert "| its share in these ops | direct | accelerate |" in printed
    _, rows = results.load(tmp_path / "run.csv")
    assert [(row.case, row.contender) for row in rows if row.speedup] == [
        ("inv", way) for way in ("torch", "direct", "accelerate")
    ]


def test_training_is_timed_both_ways_beside_torch(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["bench_training", "--only", "ops", "--batch", "2"])
    assert bench_training.main() == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[:2] for row in rows] == [[op, way] for op in training.SINGLE_OPS for way in ("direct", "accelerate")]
    assert all(float(row[-1]) < 1e-4 for row in rows)


def test_training_leaves_out_a_model_whose_package_is_missing(monkeypatch, capsys):
    for name, workload in training.SMALL_MODELS.items():
        monkeypatch.setitem(training.WORKLOADS, name, workload._replace(needs="an_absent_package"))
    monkeypatch.setattr(sys, "argv", ["bench_training", "--only", "small"])
    assert bench_training.main() == 0
    notes = [f"{name} is left out: an_absent_package is not installed" for name in training.SMALL_MODELS]
    assert capsys.readouterr().err.splitlines() == notes


def test_the_timer_also_waits_for_a_peer(monkeypatch):
    clock, queued = [0.0], []

    def finish():
        clock[0] += sum(queued)
        queued.clear()

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    timer = Timer(torch.device("cpu"), also_wait=finish)
    assert timer.wall_us(queued.append, [(50e-6,)]) == pytest.approx(50)
    queued.append(1.0)  # left by whoever ran before
    assert timer.over_one_block(lambda: queued.append(70e-6), 3) == pytest.approx(70)


@pytest.mark.parametrize("arguments", [["--only", "inv", "--n", "7"], ["--show", __file__], ["--show", "absent.csv"]])
def test_a_mistake_is_one_line(arguments, capsys):
    assert bench.main(arguments) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
