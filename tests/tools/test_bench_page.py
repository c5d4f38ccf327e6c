"""The manual's figures are those of the saved runs."""

import re

import pytest

from tools import bench
from tools.benchmark import page, results
from tools.benchmark.cases import LATER, OURS
from tools.benchmark.results import FIRST_CALLS, REPLAY, Row
from tools.benchmark.workers import ROOT


@pytest.fixture
def written(tmp_path):
    def write(block, *rows):
        results.save(tmp_path / "run.csv", "a GPU", rows)
        (path := tmp_path / "page.md").write_text(f"Before.\n<!--{block}-->\nOld.\n<!--end-->\nAfter.\n")
        assert bench.main(["--show", str(tmp_path / "run.csv"), "--page", str(path)]) == 0
        first, _, *lines, _, last = filter(None, path.read_text().splitlines())
        assert (first, last) == ("Before.", "After.")
        return lines

    return write


def race(part, case, times):
    return [Row(part, case, way, time, time and times["torch"] / time) for way, time in times.items()]


def test_the_manual_has_the_figures_of_the_runs_that_it_names():
    manual = ROOT / "docs/benchmarks.md"
    files = [manual.parent / link for link in re.findall(r"^- \[.*?\]\((.*?\.csv)\)", manual.read_text(), re.MULTILINE)]
    assert set(files) == set(manual.parent.glob("data/bench-*.csv"))
    assert page.rewritten(manual, files) == manual.read_text()


def test_a_program_leads_with_its_gain_over_later_torch(written):
    lines = written(
        "programs",
        *race("programs", "looped", {"torch": 2e5, LATER: 4e3, OURS: 1e3}),
        *race("programs", "no better later", {"torch": 9e3, LATER: 2e4, OURS: 1e3}),
    )
    assert lines[2:] == ["| no better later | 9.00 | 9.0x |", "| looped | 200 | 4.0x (200x) |"]


def test_a_failed_later_route_is_not_passed_over(written):
    lines = written("programs", *race("programs", "looped", {"torch": 2e5, LATER: None, OURS: 1e3}))
    assert lines[2:] == ["| looped | 200 | 200x (later-torch failed) |"]


def test_the_libraries_have_means_and_the_cost_of_recording(written):
    lines = written(
        "libraries",
        *race("libraries", "one", {"torch": 8e3, OURS: 8e3, REPLAY: 2e3, FIRST_CALLS: 1e5}),
        *race("libraries", "two", {"torch": 64e3, OURS: 16e3, REPLAY: 1e3, FIRST_CALLS: 2e6}),
    )
    assert lines[2:5] == [
        "| two | 64.0 | 4.0x | 64x |",
        "| one | 8.00 | 1.00x | 4.0x |",
        "| **mean** |  | 2.0x | 16x |",
    ]
    assert "0.1 to 2.0 s" in lines[5]


def test_a_block_that_the_run_lacks_stays(written):
    assert written("fused", *race("programs", "one", {"torch": 2.0, OURS: 1.0})) == ["Old."]


@pytest.mark.parametrize("text", ["No marks.\n", "<!--misspelt-->\n<!--end-->\n"])
def test_a_page_without_proper_marks_is_a_mistake(text, tmp_path):
    (path := tmp_path / "page.md").write_text(text)
    assert bench.main(["--show", str(ROOT / "tests/data/bench-0.1.0.csv"), "--page", str(path)]) == 2
    assert path.read_text() == text
