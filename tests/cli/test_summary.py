"""`run --summary`, on a GPU whose measurements follow known laws."""

from collections import Counter
from pathlib import Path

import pytest
import torch

from linalg_dispatch import errors, tables
from linalg_dispatch.cli.advice import Signs
from linalg_dispatch.cli.savings import Estimate, Savings
from linalg_dispatch.cli.summary import summary
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import TORCH, Candidate, Problem
from linalg_dispatch.cuda import devices
from linalg_dispatch.dispatch.scopes import Call
from linalg_dispatch.tables import folders, measurements
from linalg_dispatch.tables.measurements import FAILED, PREDICTED, STOCK, TIMED, Measurement

GPU = devices.gpu_named("H100")
PACKED, SPREAD, COMPOSITE = Candidate("custom", "packed"), Candidate("custom", "spread"), Candidate("composite")
LAWS = {
    PACKED: lambda batch, n: 10 + batch * (n / 16) ** 2,
    SPREAD: lambda batch, n: 10 + 2 * batch * (n / 16) ** 2,
    TORCH: lambda batch, n: 100 + 5 * batch * (n / 16) ** 2,
    Candidate("cupy"): lambda batch, n: 100 + 50 * batch,
}


def inv(batch, n=16, dtype="float32"):
    return OPS["inv"].problem(batch, n, n, dtype)


def timed(problem, candidate, us):
    return Measurement(problem, candidate, TIMED, us, 10.0, us - 10)


@pytest.fixture
def measured(tmp_path, monkeypatch):
    """Writes measurements of inv, and of any other op that is named, beside a table."""

    def write(found=None, op="inv"):
        points = [inv(batch, n) for batch in (1, 8, 64, 512) for n in (16, 32)]
        found = found or [timed(p, c, law(p.batch, p.n)) for p in points for c, law in LAWS.items()]
        (tmp_path / f"{op}.yaml").write_text(f"format: 1\nop: {op}\nrules:\n- {{use: custom}}\n")
        measurements.write(measurements.path_for(tmp_path, op), {"gpu": "Model 1"}, found)
        tables.reload()
        return Savings(GPU)

    monkeypatch.setenv(folders.VARIABLE, str(tmp_path))
    monkeypatch.setattr(errors, "_already_said", set())
    yield write
    tables.reload()


@pytest.mark.parametrize(
    ("batch", "n", "within"), [(64, 16, 0), (1, 32, 0), (200, 32, 0), (200, 23, 0.05), (900, 16, 0.03), (200, 36, 0.2)]
)
def test_an_estimate_follows_the_measurements_around_it(measured, batch, n, within):
    exact = LAWS[TORCH](batch, n) - LAWS[PACKED](batch, n)
    assert measured().of_a_call(inv(batch, n), PACKED).us == pytest.approx(exact, rel=within + 1e-9)


@pytest.mark.parametrize("problem", [inv(64, 400), inv(64, 2), inv(10**6), inv(64, dtype="float64")], ids=str)
def test_a_shape_far_from_any_gets_no_figure(measured, problem):
    assert measured().of_a_call(problem, PACKED) is None


def test_a_backend_is_judged_by_its_own_rows(measured):
    savings = measured()
    assert savings.of_a_call(inv(64), Candidate("custom")) == savings.of_a_call(inv(64), SPREAD) == Estimate(282)
    others = [savings.of_a_call(inv(64), Candidate(name)) for name in ("cupy", "torch", "magma")]
    assert others == [Estimate(-2880), Estimate(0), None]


def test_stock_torch_is_the_yardstick_where_it_was_timed(measured):
    savings = measured([timed(inv(8), c, us) for c, us in ((PACKED, 20), (TORCH, 70), (STOCK, 50))])
    assert [savings.of_a_call(inv(8), c) for c in (PACKED, TORCH)] == [Estimate(30), Estimate(-20)]


def test_a_predicted_time_is_never_counted(measured):
    rows = [Measurement(inv(512), c, PREDICTED, 90_000) for c in (TORCH, COMPOSITE)]
    rows += [Measurement(inv(8), STOCK, FAILED), timed(inv(8), TORCH, 900)]
    savings = measured([*rows, timed(inv(512), PACKED, 100), timed(inv(512), SPREAD, 1000)])
    estimates = [savings.of_a_call(inv(512), c) for c in (PACKED, SPREAD, COMPOSITE)]
    assert estimates == [Estimate(800, is_floor=True), None, None]
    printed = summary(Counter([Call("inv", *PACKED, problem=inv(512))]), GPU, [], None)
    assert "> 800 us  custom" in printed
    assert "Saved about 800 us or more on" in printed


def test_an_op_may_borrow_its_timings_and_unranked_options_do_not_matter(measured):
    slogdet = OPS["slogdet"].problem(8, 4, 4, "float32")
    savings = measured([timed(slogdet, PACKED, 20), timed(slogdet, TORCH, 70)], "det")
    assert savings.of_a_call(OPS["det"].problem(8, 4, 4, "float32", keep_factors=True), PACKED) == Estimate(50)


def test_damaged_measurements_cost_only_the_figure(measured, tmp_path):
    savings = measured()
    (tmp_path / "inv.csv").write_text("nonsense")
    with pytest.warns(Warning, match="damaged measurements"):
        assert savings.of_a_call(inv(8), PACKED) is None


def test_the_summary_adds_up_and_says_what_it_leaves_out(measured):
    measured()
    counts = {
        Call("inv", *PACKED, problem=inv(64)): 1000,
        Call("inv", "cupy", problem=inv(64)): 20,
        Call("inv", *PACKED, problem=inv(64, 400)): 7,
        Call("product", "custom", problem=Problem("product", 2, 3, 3, "float32", 1)): 3,
        Call("qr", "torch", note="its dtype is float16"): 1,
    }
    assert summary(Counter(counts), GPU, [1.5, 2.0], None).splitlines() == [
        "linalg_dispatch: what ran",
        "calls  call                               saved  backend",
        " 1000  inv 64 x 16 x 16 float32          350 ms  custom",
        "   20  inv 64 x 16 x 16 float32          -58 ms  cupy",
        "    7  inv 64 x 400 x 400 float32             ?  custom",
        "    3  product 2 x 3 x 3 float32 nrhs=1       ?  custom",
        "    1  qr                                     ?  torch: its dtype is float16",
        "Saved about 290 ms on 1020 of 1031 calls, going by measurements on Model 1.",
        "Compiling 2 kernels took 3.5 s, which a run that finds them in the cache does not pay.",
        "What to try next:",
        "- No measurement is near 7 calls. To tune for them: "
        "run with `--save-trace FILE`, then `linalg-dispatch sweep --trace FILE`",
        "- These went to torch most: qr 1 time (its dtype is float16).",
    ]


def test_a_loss_is_called_one(measured):
    measured()
    printed = summary(Counter({Call("inv", "cupy", problem=inv(64)): 1}), GPU, [], None)
    assert "Lost about 2.9 ms on 1 of 1 call," in printed
    assert "sweep" not in printed


def test_the_calls_inside_a_composite_one_are_not_counted_again(measured):
    measured([timed(inv(8), c, us) for c, us in ((COMPOSITE, 40), (PACKED, 20), (TORCH, 70))])
    counts = Counter([Call("inv", "composite", problem=inv(8)), Call("inv", *PACKED, problem=inv(8), nested=True)])
    printed = summary(counts, GPU, [], None)
    assert "nested  custom" in printed
    assert "Saved about 30 us on 1 of 1 call," in printed


def test_without_measurements_it_points_at_the_saved_trace():
    printed = summary(Counter([Call("inv", "custom", problem=inv(8))]), None, [], Path("my trace.json"))
    assert "no estimate" in printed
    assert printed.endswith("To tune for them: `linalg-dispatch sweep --trace 'my trace.json'`")


def test_the_summary_says_when_reference_kernels_stood_in():
    counts = Counter([Call("inv", "custom", problem=inv(8))])
    assert "Reference kernels stood in 7 times" in summary(counts, None, [], None, 7)
    assert "Reference" not in summary(counts, None, [], None)


@pytest.mark.parametrize(("glances", "idle", "advised"), [(100, 90, True), (100, 10, False), (5, 5, False)])
def test_replay_is_advised_if_the_gpu_was_mostly_idle(glances, idle, advised):
    signs = Signs()
    signs.glances, signs.idle = glances, idle
    printed = summary(Counter([Call("inv", "custom", problem=inv(8))]), None, [], None, 0, signs)
    assert ("idle at 90% of its calls" in printed, "`ld.replay`" in printed) == (advised, advised)


@pytest.mark.parametrize(("shape", "advised"), [((50_000, 4, 4), True), ((2, 4, 4), False), ((2, 70, 70), False)])
def test_matmul_is_advised_if_the_products_that_ran_would_gain(shape, advised):
    signs, a = Signs(), torch.ones(shape)
    signs.count_products("CPU")
    try:
        assert all((a @ a)[0, 0, 0] == shape[1] for _ in range(40))
    finally:
        signs._library._destroy()
    printed = summary(Counter([Call("inv", "custom", problem=inv(8))]), GPU, [], None, 0, signs)
    assert ("`run --matmul` would save about" in printed) == advised


def test_a_gpu_without_tables_is_advised_a_sweep():
    printed = summary(Counter([Call("inv", "custom", problem=inv(8))]), devices.gpu_named("T4"), [], None)
    assert "- There are no tuning tables for Tesla T4" in printed
