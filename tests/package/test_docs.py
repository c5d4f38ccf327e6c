"""The manual's snippets run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
import torch

from tests.conformance.harness import run_python

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda page: page.name)
def test_a_pages_snippets_run_in_order(page):
    assert run_python("-c", "\n".join([*snippets(page), "print('reached the end')"])).endswith("reached the end\n")


def test_the_readmes_functions_are_replayed_and_fused_as_it_says(request):
    torch.manual_seed(0)
    names = {}
    exec("\n".join(snippets(ROOT / "README.md")), names)
    torch.testing.assert_close(names["jacobians"] @ names["motions"], names["twists"], rtol=0, atol=0.05)
    device = request.getfixturevalue("device")  # only now, since the README's batches are too large for the emulator
    likelihood, curvature = names["likelihood"], names["curvature"]
    for _ in range(6):
        operands = torch.randn(16, 8, device=device), torch.eye(8, device=device)
        torch.testing.assert_close(likelihood(*operands), likelihood.__wrapped__(*operands))
    points = torch.randn(8, 12, 3, device=device) * torch.tensor([1.0, 1.0, 0.05], device=device)
    torch.testing.assert_close(curvature(points), torch.vmap(curvature.__wrapped__)(points))
    assert "is replayed" in likelihood.explain()
    assert "is fused" in curvature.explain()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_name_a_file_and_a_heading_that_exist(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)  # a C++ lambda looks like one
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), f"{page.name} links to {file}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
