"""The benchmark's whole programs, and the processes that run them."""

import ast
import contextlib
import os
import re
import select
import subprocess

import pytest
import torch

import linalg_dispatch as ld
from linalg_dispatch.frontend.acceleration import Acceleration
from tests.fusion.harness import check
from tests.third_party import import_or_skip
from tools import bench
from tools.benchmark import later_torch, results, whole_programs, workers
from tools.benchmark.programs import CATALOGUE, STEPS, Program, hosting, parts
from tools.benchmark.programs.hosting import Way
from tools.benchmark.programs.mapped import MAPPED
from tools.benchmark.programs.parts import Fed, Supply, difference

CPU = torch.device("cpu")


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_program_reaches_the_library_and_repeats_its_results(name):
    program = CATALOGUE[name]
    import_or_skip(program.needs)
    torch.manual_seed(0)
    step = program.build(Supply(CPU))
    references = step()
    with Acceleration("cpu", program.matmul), ld.trace() as calls:
        assert difference(step(), references) <= program.tolerance
    assert calls


def test_no_example_that_a_program_uses_loads_the_library():
    for name in ("comparison", "gaussian_process", "point_cloud_alignment", "shampoo"):
        module = ast.parse((workers.ROOT / f"examples/{name}.py").read_text())
        imports = [ast.unparse(node) for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
        assert "linalg_dispatch" not in " ".join(imports)


def test_stock_torch_is_not_timed_in_a_process_with_the_library():
    hosting.set_up("gptq", Way.STOCK, CPU)
    with pytest.raises(RuntimeError, match="has imported the library"):
        hosting.take_steps(1)


def test_a_first_run_is_timed_in_new_processes_saved_and_shown(tmp_path, capsys):
    path = str(tmp_path / "run.csv")
    assert bench.main(["--only", "first_runs", "--programs", "kabsch", "--csv", path]) == 0
    assert bench.main(["--show", path]) == 0
    _, shown = (line for line in capsys.readouterr().out.splitlines() if line.startswith("| Kabsch alignment |"))
    assert float(shown.split()[-2]) < 1e-4


def test_a_worker_that_hangs_or_dies_is_reported_and_replaced():
    with contextlib.closing(workers.Worker({"PYTHONHOME": "/absent"})) as worker:  # Python itself cannot start
        with pytest.raises(workers.Crash, match="ended with status 1"):
            worker.call(int)
        with pytest.raises(workers.Crash, match="ended with status 1"):
            worker.call(int)
    with contextlib.closing(workers.Worker()) as worker, pytest.raises(workers.Crash, match="no answer"):
        worker.call(int, patience=0)


def test_a_worker_takes_the_processes_that_it_started_with_it(tmp_path):
    os.mkfifo(path := tmp_path / "held")
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    with contextlib.closing(workers.Worker()) as worker, open(reader, "rb") as held:
        assert worker.call(subprocess.call, ["sh", "-c", f"exec >{path}; sleep 600 &"]) == 0
        assert not select.select([held], [], [], 0)[0]
        worker.close()
        assert select.select([held], [], [], 60)[0]  # its last writer has gone


@pytest.fixture
def turns(monkeypatch):
    """Workers that follow a script. It yields the ways in which they took steps."""
    clock, taken = [0.0], []
    step_seconds = {Way.STOCK: 4e-4, Way.LATER: 2e-4, Way.ACCELERATED: 1e-4, Way.REPLAYED: 1e-5}

    class Scripted:
        """Later torch alters Shampoo, K-FAC raises, and GPTQ's result is NaN, as is that of a replayed LQR."""

        def send(self, function, name, way, device):
            self.name, self.way = name, way

        def call(self, function, *arguments, patience=None):
            if function is hosting.take_later_routes:
                return self.name == "shampoo"
            if function is hosting.hand_over:
                is_wrong = (self.name, self.way) in [("gptq", Way.ACCELERATED), ("pypose_lqr", Way.REPLAYED)]
                return [torch.tensor([torch.nan if is_wrong else 1.0])], ""
            if (self.name, self.way) == ("kfac", Way.ACCELERATED):
                raise workers.Failure("out of memory")
            clock[0] += arguments[0] * step_seconds[self.way]
            taken.append(self.way)

        def receive(self):
            pass

        close = receive

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    monkeypatch.setattr(whole_programs, "Worker", Scripted)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(later_torch, "runs_on", lambda device: True)
    return taken


def test_programs_take_turns_and_a_failure_costs_one_row(turns, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(CATALOGUE, "botorch", CATALOGUE["botorch"]._replace(needs="an_absent_package"))
    path, names = tmp_path / "run.csv", ["shampoo", "kfac", "botorch", "gptq", "mimo"]
    assert bench.main(["--only", "programs", "--programs", *names, "--csv", str(path)]) == 1
    printed = capsys.readouterr()
    assert "botorch is left out: an_absent_package is not installed" in printed.err
    assert "| MIMO detector* | 0.400 |  | 0.100 | 4.00x | differ by 0e+00 |" in printed.out
    assert "| Shampoo | 0.400 | 0.200 | 0.100 | 2.00x | differ by 0e+00 |" in printed.out
    assert {row.case: row.note for row in results.load(path)[1] if row.time_us is None} == {
        "K-FAC": "failed: out of memory",
        "GPTQ": "failed: differ by nan, and the limit is 0.001",
    }
    assert turns[-6:] == [Way.STOCK, Way.ACCELERATED] * 3


def test_a_librarys_step_is_timed_in_three_ways_and_not_again_when_resumed(turns, monkeypatch, tmp_path, capsys):
    for name, needs in {"kornia_pose": "an_absent_package", "pypose_lqr": "torch", "pyro_hmm": "torch"}.items():
        monkeypatch.setitem(STEPS, name, STEPS[name]._replace(needs=needs))
    command = ["--programs", "kornia_pose", "pypose_lqr", "pyro_hmm", "--csv", str(tmp_path / "run.csv"), "--resume"]
    assert bench.main(command) == 1
    printed = capsys.readouterr()
    assert "kornia_pose is left out: an_absent_package is not installed" in printed.err
    assert "| pypose, LQR | 0.400 | 4.00x | failed |" in printed.out
    assert "| pyro, a Markov model | 0.400 | 4.00x | 40.00x |" in printed.out
    assert turns[-6:] == [Way.STOCK, Way.ACCELERATED, Way.REPLAYED] * 2
    turns.clear()
    assert bench.main(command) == 1
    assert (turns, capsys.readouterr().out) == ([], printed.out)


@pytest.mark.parametrize("name", STEPS)
def test_a_librarys_step_reaches_ours_and_depends_on_its_arguments(name):
    import_or_skip(STEPS[name].needs)
    torch.manual_seed(0)
    step = STEPS[name].build(Supply(CPU))
    usual, references = step(), step.on_unseen()
    with Acceleration("cpu"), ld.trace() as calls:
        assert difference(step.on_unseen(), references) <= STEPS[name].tolerance < difference(usual, references)
    assert calls


def test_a_replayed_step_is_checked_on_arguments_that_it_has_not_seen(monkeypatch, device):
    draws = iter(range(5))

    def build(supply):
        return Fed(lambda x: [2 * x], lambda: [supply.identity(1) * next(draws)])

    monkeypatch.setitem(STEPS, "doubling", Program("doubling", build))
    monkeypatch.setattr(hosting, "_guests", [])
    whole_programs.rehearse("doubling", device)
    (result,), remark = hosting.hand_over()
    assert result.tolist() == [0]
    assert re.search(r"is replayed\. 7 calls: [1-9] replayed", remark)


def test_compiling_ahead_runs_every_part_of_a_series_under_accelerate():
    with ld.trace() as calls:
        whole_programs.compile_for(["newton"], CPU)
    assert sorted(call.problem.n for call in calls if call.op == "solve") == list(range(3, 60, 4))


def test_a_package_that_does_not_load_with_this_torch_counts_as_missing(tmp_path, monkeypatch):
    (tmp_path / "a_lagging_package.py").write_text("import torch\ntorch.jit.a_dropped_name\n")
    monkeypatch.syspath_prepend(tmp_path)
    said = []
    assert parts.is_missing("a_lagging_package", "a program", said.append)
    assert "does not load (module 'torch.jit' has no attribute 'a_dropped_name')" in said[0]


@pytest.mark.parametrize("name", MAPPED)
def test_a_mapped_program_is_fused_and_agrees_with_vmap(name, device):
    torch.manual_seed(0)
    mapped = MAPPED[name](Supply(CPU))
    check(mapped.function, mapped.arguments, device, mapped.in_dims, gradients=mapped.trains, factor=2000)


def test_the_mapped_programs_are_timed_and_shown(monkeypatch, capsys):
    monkeypatch.setattr(bench, "MAPPED", ["rigid fits"])
    assert bench.main(["--only", "fused"]) == 0
    assert re.search(r"\| rigid fits( \| [\d.,]+){3} \| [\d.]+x \| differ by", capsys.readouterr().out)
