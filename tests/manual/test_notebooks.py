"""Every notebook runs with no browser, and leaves pictures for hosts that show no widgets."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.datasets import shared_path

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def needs_torch(path):
    return "transformers" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=[pytest.mark.torch] * needs_torch(path))
        for path in NOTEBOOKS
    ],
)
def test_notebook_runs(path, tmp_path, monkeypatch):
    assert path.stat().st_size < 500_000
    if "SHANDY_BIKE_CSV" in path.read_text(encoding="utf-8"):
        monkeypatch.setenv("SHANDY_BIKE_CSV", str(shared_path("bike_hour.csv.gz")))
    notebook = NotebookClient(nbformat.read(path, 4), timeout=280).execute(cwd=tmp_path)
    outputs = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any(
        "image/png" in each and "application/vnd.jupyter.widget-view+json" in each
        for each in outputs
    )
