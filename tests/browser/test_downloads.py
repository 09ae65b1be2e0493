"""A downloaded chart holds what its card shows as HTML, so that it stands alone."""

import re
import xml.etree.ElementTree as ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.hosts import card

LONG = "a_name_that_is_too_long_for_one_line_of_a_rule_in_a_narrow_card" * 2
CASES = {
    "image": (
        "shandy.LimeImageExplainer(corners, PICTURES, output_names=CORNERS)",
        ".shandy-caption > *",
    ),
    "lime": (
        f"shandy.LimeExplainer(lambda t: t['{LONG}'], X.rename(columns={{'a': '{LONG}'}}), "
        "surrogate='tree')",
        ".shandy-rules li > *, .shandy-notes",
    ),
    "text": ("shandy.LimeTextExplainer(mood, TEXTS)", ".shandy-word"),
    "ale": ("shandy.AleExplainer(truth, X, ('a', 'b'))", ".shandy-notes"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_download_keeps_the_words_of_its_card(notebook, tmp_path, name):
    code, selector = CASES[name]
    element = card(notebook.show(code), name)
    element.locator(selector).first.wait_for()
    for kind in ("SVG", "PNG"):
        element.get_by_label("Download the chart").click()
        with notebook.page.expect_download() as download:
            element.get_by_label(f"Download as {kind}").click()
        download.value.save_as(tmp_path / f"{name}.{kind.lower()}")
    drawing = ElementTree.parse(tmp_path / f"{name}.svg").getroot()
    drawn = "".join("".join(drawing.itertext()).split())
    shown = ["".join(text.split()) for text in element.locator(selector).all_text_contents()]
    assert any(shown)
    assert [text for text in shown if text not in drawn] == []
    assert Image.open(tmp_path / f"{name}.png").width == 2 * int(drawing.get("width"))


def saved(element, label):
    element.get_by_label("Download the chart").click()
    with element.page.expect_download() as download:
        element.get_by_label(label).click()
    return download.value.path()


def test_lists_and_tables_are_saved_whole_and_the_widget_stays_as_it_was(notebook):
    notebook.python(
        "wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 14)) * 3000).round()"
        "\nwide = wide.add_prefix('column ').assign(note='=1+1')"
    )
    root = notebook.show("shandy.Explorer(lambda t: t['column 0'], wide, wide['column 1'])")
    expect(card(root, "features").locator(".shandy-spark-line").first).to_be_attached()
    boxes = [each.bounding_box() for each in root.locator(".shandy-card:visible").all()]
    ranking = "".join(
        ElementTree.parse(saved(card(root, "features"), "as SVG")).getroot().itertext()
    )
    assert all(f"column {at}" in ranking for at in range(14))
    assert "Rank by: Importance" in ranking

    table = pd.read_csv(saved(card(root, "rows"), "Download the table as CSV"))
    assert table["Actual"].tolist() == notebook.value(
        f"wide['column 1'][{table['Row'].tolist()}].tolist()"
    )
    assert set(table["note"]) == {"'=1+1"}
    assert boxes == [each.bounding_box() for each in root.locator(".shandy-card:visible").all()]


def test_a_download_says_which_rows_are_selected_where_it_shows_them(notebook, tmp_path):
    root = notebook.show("shandy.Explorer(truth, X, y, selection=X.a >= X.a.median())")
    expect(root.locator(".shandy-selection").first).to_have_attribute("title", re.compile(": a ≥"))
    for name, says_so in (("ice", True), ("lime", False)):
        card(root, name).get_by_label("Download the chart").click()
        with notebook.page.expect_download() as download:
            card(root, name).get_by_label("Download as SVG").click()
        download.value.save_as(tmp_path / "chart.svg")
        drawn = "".join(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
        assert ("rows selected: a ≥" in drawn) == says_so
