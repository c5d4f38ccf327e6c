"""Which table and rule answer for a GPU, and what the user is told."""

import itertools
import warnings
from unittest import mock

import pytest
import torch

from linalg_dispatch import tables
from linalg_dispatch.core.op import OPS
from linalg_dispatch.core.problem import TORCH, Problem
from linalg_dispatch.cuda.devices import UNKNOWN_GPU, gpu_named
from linalg_dispatch.dispatch import cache
from linalg_dispatch.errors import DispatchWarning
from linalg_dispatch.tables import folders, measurements, reading
from linalg_dispatch.tables.schema import LOOPED, OURS

H100 = gpu_named("H100")
OWN = "sm90-nvidia-h100-80gb-hbm3"


def first(batch=8, n=16, gpu=H100, op="inv", **more):
    return str(tables.lookup(gpu, Problem(op, batch, n, n, "float32", **more)).candidates[0])


def test_order_of_folders(roots, write_table, monkeypatch):
    monkeypatch.setenv(folders.VARIABLE, str(roots["variable"]))
    order = [
        (roots["variable"], "triangular"),
        (roots["variable"] / OWN, "cupy"),
        (roots["variable"] / "SM_90", "custom:spread"),
        (roots["user"] / "NVIDIA H100 80GB HBM3", "magma"),
        (roots["shipped"] / OWN, "cublas_batched"),
        (roots["user"] / "sm90-nvidia-h200", "cusolver_looped"),
        (roots["shipped"] / "sm90-nvidia-h200", "torch"),
    ]
    write_table(roots["user"] / "sm80-nvidia-a100", "{use: cusolver_batched}")
    for n, (folder, name) in enumerate(order, 1):
        write_table(folder, f"{{n: ..{n}, use: {name}}}")
    assert [first(n=n) for n in range(1, 9)] == [name for _, name in order] + ["custom"]


def test_the_first_rule_wins_and_the_rest_falls_through(roots, write_table):
    write_table(roots["user"] / OWN, "{batch: 4..8, use: magma}", "{batch: 1..64, use: cupy}")
    assert [first(batch) for batch in (3, 4, 8, 9, 64, 65)] == ["cupy", "magma", "magma", "cupy", "cupy", "custom"]


def test_a_table_is_read_only_if_those_before_it_leave_a_gap(roots, write_table):
    write_table(roots["user"] / OWN, "{batch: ..8, use: magma}", "{batch: 9.., n: ..16, use: cupy}")
    with mock.patch.object(reading, "read_table", wraps=reading.read_table) as read:
        assert (first(9, 16), read.call_count) == ("cupy", 1)
        assert (first(9, 17), read.call_count) == ("custom", 2)


def test_every_key_of_a_problem_tells_cached_answers_apart(roots, write_table):
    rules = "{adjoint: true, use: magma}", "{shared: true, use: cupy}", "{nrhs: 2.., use: triangular}"
    write_table(roots["user"] / OWN, *rules, op="lu_solve")
    write_table(roots["user"] / OWN, "{mode: r, use: cupy}", op="qr")
    kinds = [{"nrhs": 1}, {"nrhs": 1, "adjoint": True}, {"nrhs": 1, "shared": True}, {"nrhs": 2}]
    assert [first(op="lu_solve", **kind) for kind in kinds] == ["custom", "magma", "cupy", "triangular"]
    assert [first(op="qr", mode=mode) for mode in ("reduced", "r")] == ["custom", "cupy"]


def test_a_measured_table_looks_a_shared_matrix_up_as_one_with_all_the_columns(roots, write_table):
    rules = (
        "{shared: true, batch: 7, use: cusolver_batched}",
        "{shared: false, nrhs: ..16, batch: 1, use: [cupy, magma]}",
        "{shared: false, nrhs: ..64, batch: 1, use: triangular}",
        "{shared: false, nrhs: ..64, batch: ..4, use: cublas_batched}",
    )
    write_table(roots["user"] / OWN, *rules, op="lu_solve", provenance="{gpu: H100}")
    picks = [first(batch, op="lu_solve", nrhs=4, shared=True) for batch in (4, 5, 7, 16, 17, 64, 65)]
    assert picks == ["magma", "triangular", "cusolver_batched", "triangular", *["cublas_batched"] * 2, "custom"]


@pytest.mark.parametrize(("op", "provenance"), [("lu_solve", "{}"), ("matmul", "{gpu: H100}")])
def test_a_persons_table_and_a_product_keep_to_what_the_rule_says(roots, write_table, op, provenance):
    write_table(roots["user"] / OWN, "{shared: false, use: torch}", op=op, provenance=provenance)
    assert [first(op=op, nrhs=4, shared=shared) for shared in (False, True)] == ["torch", "custom"]


def test_the_nearest_measurement_of_a_shared_matrix_has_as_many_columns():
    def solve(batch, nrhs, shared=False):
        return Problem("lu_solve", batch, 512, 512, "complex64", nrhs, shared=shared)

    found = [measurements.Measurement(p, TORCH, measurements.TIMED, 1) for p in (solve(128, 1), solve(1, 64))]
    (nearest,) = measurements.nearest(found, solve(138, 1, shared=True))
    assert nearest.problem == solve(1, 64)
    assert not measurements.is_far(solve(138, 1, shared=True), nearest.problem)


def test_the_default_uses_our_kernels_only_where_they_are_safely_ahead():
    inverses = [first(batch=batch, n=n, gpu=UNKNOWN_GPU) for batch, n in ((1, 1), (1, 129), (2, 4096), (2, 4097))]
    assert inverses == ["custom", "custom", "custom", "torch"]
    shapes = (1024, 8), (256, 256), (1024, 1024), (16384, 1024), (16385, 1024), (4097, 1)
    solves = [first(n=n, gpu=UNKNOWN_GPU, op="lu_solve", nrhs=k) for n, k in shapes]
    assert solves == ["custom", "custom", "custom:blocked", "custom:blocked", "torch", "cusolver_looped"]


@pytest.mark.parametrize("op", OPS)
def test_the_default_ranks_every_problem_and_puts_a_vendor_first_on_giants(op):
    record = OPS[op]
    for batch, n, nrhs in itertools.product((1, 2, 10**5), (1, 200, 8193), (1, 10**6)):
        for rows in (rows for rows in (n, 1, 10**7) if record.takes(rows, n)):
            ranked = tables.lookup(UNKNOWN_GPU, record.problem(batch, n, rows, "float32", nrhs * record.has_rhs))
            assert ranked.candidates
            if min(n, rows) > 8192 or (n == rows == 200 and nrhs * record.has_rhs > 1):
                assert ranked.candidates[0].backend not in OURS
            if batch == 10**5 and n <= 200:
                assert ranked.candidates[0].backend not in LOOPED or rows > 256


def test_an_internal_op_has_no_ranking_and_gets_no_advice(monkeypatch, recwarn):
    monkeypatch.setattr(tables, "software_versions", lambda: {"torch": "2.11.0"})
    assert tables.lookup(UNKNOWN_GPU, Problem("product", 8, 4, 4, "float32", 4)).candidates == ()
    assert not recwarn


def test_a_shipped_table_of_other_software_gives_advice_but_no_warning(roots, write_table, monkeypatch, recwarn):
    monkeypatch.setattr(tables, "software_versions", lambda: {"torch": "2.16.0"})
    write_table(roots["shipped"] / OWN, "{use: magma}", provenance="{torch: 2.11.0}")
    assert first() == "magma"
    assert not recwarn
    assert "torch 2.11.0 (now 2.16.0)" in tables.advice(H100, "inv")


def test_a_faulty_table_warns_and_the_next_serves(roots, write_table):
    write_table(roots["user"] / OWN, "{use: magna}")
    with pytest.warns(DispatchWarning, match=r"inv\.yaml, line 5: .*'magna'.*not used"):
        assert first() == "custom"


def test_a_misnamed_file_and_a_missing_folder_warn(roots, write_table, monkeypatch):
    write_table(roots["user"] / OWN, "{use: magma}", op="inverse")
    monkeypatch.setenv(folders.VARIABLE, str(roots["variable"]))
    with pytest.warns(DispatchWarning) as caught:
        assert first() == "custom"
    assert "is not a folder" in str(caught[0].message)
    assert "inverse.yaml is not used" in str(caught[1].message)


def test_an_unknown_gpu_gets_one_note_at_its_first_real_call(monkeypatch):
    monkeypatch.setattr(tables, "software_versions", lambda: {"torch": "2.11.0"})
    with warnings.catch_warnings(), tables.asking_only():
        warnings.simplefilter("error")
        first(gpu=UNKNOWN_GPU)
    with pytest.warns(DispatchWarning, match="linalg-dispatch sweep") as caught:
        assert [first(gpu=UNKNOWN_GPU, op=op) for op in ("inv", "det")] == ["custom", "custom"]
    assert len(caught) == 1


@pytest.mark.parametrize(("now", "count"), [("2.11.1+cu130", 0), ("2.12.0", 1)])
def test_a_version_change_warns_once_and_keeps_the_table(roots, write_table, monkeypatch, recwarn, now, count):
    monkeypatch.setattr(tables, "software_versions", lambda: {"torch": now})
    write_table(roots["user"] / OWN, "{use: magma}", provenance="{torch: 2.11.0}")
    assert [first(n=4), first(n=5)] == ["magma", "magma"]
    assert ["torch 2.11.0 (now 2.12.0)" in str(warning.message) for warning in recwarn] == [True] * count


def test_reloading_clears_the_plans():
    cache.remember("key", (torch.ones(1),), print)
    tables.reload()
    assert not cache.entries


def test_a_gpu_name_cannot_leave_the_folder():
    assert folders.folder_name(H100._replace(name="../../A b/$x")) == "sm90-a-b-x"


def test_a_tilde_in_the_variable_is_the_home_folder(write_table, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(folders.VARIABLE, "~/mine")
    write_table(tmp_path / "mine", "{use: magma}")
    assert first() == "magma"


def test_a_tilde_in_the_configuration_folder_is_the_home_folder(write_table, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", "~/settings")
    write_table(tmp_path / "settings" / "linalg_dispatch" / "tables" / OWN, "{use: magma}")
    assert first() == "magma"
