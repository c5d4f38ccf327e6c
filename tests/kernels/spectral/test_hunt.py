"""`tools.hunt` at a tiny scale: it passes our kernels, and catches each kind of fault."""

import itertools
from unittest import mock

import pytest
import torch

import linalg_dispatch as ld
from tests.kernels.references import on_references
from tools import hunt

TINY = ["--entries", "500", "--longest", "9", "--variants", "packed", "spread"]


def family_of(op):
    return next(family for family, ops in hunt.FAMILIES.items() if op in ops)


def regraded(example, device):
    return hunt.grade(family_of(example["op"]), example["variant"], example["matrix"][None].to(device), example["full"])


def test_one_round_covers_every_kernel(device, capsys):
    clock = mock.Mock(monotonic=itertools.count().__next__)  # a second a batch
    with mock.patch.object(hunt, "time", clock), ld.trace() as calls:
        assert hunt.main([*TINY, "--seconds", "40"]) == 0
    _, *rows, total = capsys.readouterr().out.splitlines()
    assert len(rows) == 4 * (9 + 8)  # pinv has no packed kernel
    assert total.startswith("0 of ")
    assert all(call.backend.startswith("custom") for call in calls)


def test_the_variants_of_eigh_and_svd_alone_are_hunted_too(device, capsys):
    clock = mock.Mock(monotonic=itertools.count().__next__)
    with mock.patch.multiple(hunt, time=clock, compile_all=mock.DEFAULT), on_references():
        assert hunt.main([*TINY, "--variants", "serial", "blocked", "--families", "eig", "eigh", "--seconds", "2"]) == 0
    _, *rows, _ = capsys.readouterr().out.splitlines()
    assert [row.split()[:2] for row in rows] == [
        [op, variant] for op in ("eigh", "eigvalsh") for variant in ("blocked", "serial")
    ]


def test_a_side_is_cut_to_what_fits_on_chip(device):
    rng = mock.Mock(random=lambda: 1.0, choice=lambda ops: ops[0])
    nothing = torch.empty(0, dtype=torch.complex128, device=device)
    rows, n = hunt.draw_shape(rng, "svd", "spread", nothing, 256)
    assert rows == n > 32
    assert hunt.run("svd", "spread", nothing.new_zeros(1, n + 1, n + 1)) is None


@pytest.mark.parametrize(
    ("op", "spoil"),
    [
        ("eigh_ex", lambda results: results.info.fill_(1)),
        ("eigh_ex", lambda results: results.eigenvalues.fill_(torch.nan)),
        ("eigh_ex", lambda results: results.eigenvectors.mul_(1.001)),
        ("eigh_ex", lambda results: results.eigenvectors.copy_(results.eigenvectors.flip(-1))),
        ("eigh_ex", lambda results: [each.copy_(each.flip(-1)) for each in results[:2]]),
        ("eigvalsh_ex", lambda results: results.eigenvalues.copy_(-results.eigenvalues.flip(-1))),
        ("pinv_ex", lambda results: results[0].mul_(1.001)),
        ("pinv_ex", lambda results: results[0].zero_()),
        ("eig_ex", lambda results: results.eigenvectors.mul_(1.001)),
        ("eigvals_ex", lambda results: results.eigenvalues.mul_(1.001)),
        ("matrix_sqrth", lambda root: root.neg_()),
        ("polar", lambda results: results.H.mul_(1.001)),
    ],
    ids=[
        "info",
        "NaN",
        "length",
        "residual",
        "order",
        "values alone",
        "pinv too large",
        "pinv zero",
        "eig",
        "eigvals",
        "root",
        "polar",
    ],
)
def test_a_fault_is_reported_and_its_matrix_saved(op, spoil, device, tmp_path):
    sound = getattr(ld, op)

    def faulty(a, **options):
        spoil(results := sound(a, **options))
        return results

    clock = mock.Mock(monotonic=itertools.count().__next__)
    family = ["--families", family_of(op.removesuffix("_ex"))]
    with mock.patch.object(ld, op, faulty), mock.patch.multiple(hunt, time=clock, compile_all=mock.DEFAULT):
        assert hunt.main([*TINY, *family, "--seconds", "2", "--save", str(tmp_path / "found.pt")]) == 1
    first = torch.load(tmp_path / "found.pt")[0]
    assert first["op"] == op.removesuffix("_ex")
    assert not next(failed for name, failed, _ in regraded(first, device) if name == first["op"]).any()
