"""The manual's examples run, each page from top to bottom."""

import re
from pathlib import Path

import ipywidgets
import pytest

ROOT = Path(__file__).parents[2]
PLAIN, WITH_TORCH = "python", 'python title="needs torch"'


def examples(page, *fences):
    return re.findall(
        rf"^```(?:{'|'.join(fences)})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S
    )


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CASES = [pytest.param(page, [PLAIN], id=page.name) for page in PAGES if examples(page, PLAIN)] + [
    pytest.param(page, [PLAIN, WITH_TORCH], id=f"{page.name} with torch", marks=pytest.mark.torch)
    for page in PAGES
    if examples(page, WITH_TORCH)
]


@pytest.mark.parametrize(("page", "fences"), CASES)
def test_examples_run(page, fences, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page, *fences):
        exec(compile(example, page.name, "exec"), names)
    ipywidgets.Widget.close_all()
    assert "shandy" in names
