"""A downloaded chart holds what its card shows as HTML, so that it stands alone."""

import xml.etree.ElementTree as ElementTree

import pytest
from PIL import Image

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
    element.get_by_label("Download the chart").click()
    for kind in ("SVG", "PNG"):
        with notebook.page.expect_download() as download:
            element.get_by_label(f"Download as {kind}").click()
        download.value.save_as(tmp_path / f"{name}.{kind.lower()}")
    drawing = ElementTree.parse(tmp_path / f"{name}.svg").getroot()
    drawn = "".join("".join(drawing.itertext()).split())
    shown = ["".join(text.split()) for text in element.locator(selector).all_text_contents()]
    assert any(shown)
    assert [text for text in shown if text not in drawn] == []
    assert Image.open(tmp_path / f"{name}.png").width == 2 * int(drawing.get("width"))
