"""The static picture of a widget: its texts neither touch nor leave their panel."""

import io
import sys
import xml.etree.ElementTree as ElementTree
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import vl_convert
from PIL import Image

import shandy
from shandy.render.preview.layout import HEIGHT, SIZE, WIDTH
from shandy.render.preview.lettering import BOLD, text_width

RNG = np.random.default_rng(0)
NAMES = [f"customer_transaction_amount_mean_over_last_{n}_days" for n in (7, 30)]
NAMES += ["W" * 150, "顧客の取引金額" * 8 + "<&>"]
X = pd.DataFrame(RNG.normal(size=(200, 4)), columns=NAMES)
X["plan"] = RNG.choice([f"Enterprise plan with support, tier {at}" for at in range(12)], 200)


def model(t):
    return 5000 + t[NAMES].sum(axis=1) + t["plan"].str.len()


@pytest.fixture
def panels(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)

    def of(widget):
        return ElementTree.fromstring(widget._repr_mimebundle_()[0]["image/svg+xml"]).findall(
            "{*}g"
        )

    return of


def boxes(node, size=SIZE):
    size = float(node.get("font-size", size)) * (BOLD if node.get("font-weight") else 1)
    if node.tag.endswith("text") and node.text:
        width, y = text_width(node.text, size), float(node.get("y"))
        shift = {"start": 0, "middle": 0.5, "end": 1}[node.get("text-anchor")]
        left = float(node.get("x")) - shift * width
        yield left, left + width, y - 0.7 * size, y + 0.15 * size
    for child in node:
        yield from boxes(child, size)


@pytest.mark.parametrize("feature", [*NAMES[1:], "plan", ("plan", NAMES[0]), tuple(NAMES[:2])])
def test_no_text_is_clipped_or_covered(panels, feature):
    for panel in panels(shandy.Explorer(model, X, model(X), feature=feature)):
        found = list(boxes(panel))
        assert all(a >= 0 and b <= WIDTH and c >= 0 and d <= HEIGHT for a, b, c, d in found)
        for (a, b, c, d), (e, f, g, h) in combinations(found, 2):
            assert b <= e or f <= a or d <= g or h <= c


def test_it_leads_with_the_row_and_keeps_titles_whole(panels):
    y = np.full(len(X), 1234.0)
    lime, ice, ale = panels(shandy.Explorer(model, X, y, row=3, feature=NAMES[0]))
    figures = f"Predicted: {model(X)[3]:,.0f} · Actual: 1,234"
    assert list(lime.itertext())[:2] == ["Why row 3?", figures]
    for panel, end in ((ice, "on each row?"), (ale, "on average?")):
        title = "".join(panel[0].itertext())
        assert title.replace(" ", "") == f"How does {NAMES[0]} act {end}".replace(" ", "")


@pytest.mark.parametrize("text", [NAMES[0], "Washington, DC = 243,048", "WMW…%"])
def test_widths_are_those_that_are_drawn(text):
    markup = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="40">'
        f'<text y="25" font-family="Liberation Sans" font-size="20">{text}</text></svg>'
    )
    drawn = Image.open(io.BytesIO(vl_convert.svg_to_png(markup))).getbbox()[2]
    assert drawn <= text_width(text, 20) <= 1.12 * drawn
