import io
import json
import xml.etree.ElementTree as ElementTree

import altair as alt
import numpy as np
import pandas as pd
import pytest
import vl_convert
from PIL import Image

import shandy
from shandy.methods.lime.media.image.compute import lime_image
from shandy.methods.lime.media.text.compute import lime_text
from shandy.methods.result import Result
from shandy.render.altair.figure import CHARTS
from tests.columns import COLUMNS

NAME, LEVEL, OUTPUT = 'a.b["c"]\\', "</script>'x", '<b>"y"</b>'
RNG = np.random.default_rng(0)
X = pd.DataFrame({NAME: RNG.normal(size=200), "g": RNG.choice([LEVEL, "plain"], 200)})
NAMED = {"output_names": [OUTPUT]}


def model(t):
    return t[NAME] * (1 + 2 * (t["g"] == LEVEL))


RESULTS = {
    "ice": lambda: shandy.ice(model, X, NAME, split=True, bands=True, color_by="g", grid_size=9),
    "ice levels": lambda: shandy.ice(model, X, "g", color_by=NAME, **NAMED),
    "pdp": lambda: shandy.ice(model, X, (NAME, "g"), **NAMED),
    "interactions": lambda: shandy.interactions(model, X, "g", output_names=[LEVEL]),
    "ale": lambda: shandy.ale(model, X, NAME, pdp=True, related=True, output_names=[LEVEL]),
    "ale pair": lambda: shandy.ale(model, X, ("g", NAME), **NAMED),
    "ale_all": lambda: shandy.ale_all(model, X, output_names=[LEVEL]),
    "lime": lambda: shandy.lime(
        model, X, 0, view_features=(NAME, "g"), width_path=True, surrogate="tree"
    ),
    "lime_all": lambda: shandy.lime_all(model, X, [0, 1], output_names=[LEVEL]),
    "flip": lambda: shandy.flip(model, X, 0, 5.0, output_names=[LEVEL]),
    "text": lambda: lime_text(
        lambda texts: [len(text) for text in texts], f"{NAME} {LEVEL} b", tokenizer=str.split
    ),
    "image": lambda: lime_image(
        lambda images: images[:, :4].std(axis=(1, 2)), RNG.random((8, 8)), output_names=[LEVEL]
    ),
}


@pytest.fixture(autouse=True)
def vega_logs_no_error(capfd):
    yield
    assert "ERROR" not in "".join(capfd.readouterr())


def drawn_text(result):
    svg = vl_convert.vegalite_to_svg(result.to_altair().to_dict())
    assert "NaN" not in svg
    return " ".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.parametrize("name", RESULTS)
def test_users_text_stays_text(name):
    result = RESULTS[name]()
    text = drawn_text(result)
    assert LEVEL in text
    assert NAME in text or name == "image"
    chart, file = result.to_altair(), io.StringIO()
    chart.save(file, "html")
    for page in (chart.to_html(), file.getvalue(), chart._repr_mimebundle_()["text/html"]):
        assert LEVEL not in page


def test_levels_may_be_words_of_javascript():
    words = ["constructor", "if", "toString", "datum", "__proto__"]
    text = drawn_text(shandy.ale(lambda t: t["w"].str.len(), pd.DataFrame({"w": words})))
    assert set(words) <= set(text.split())


def test_every_public_result_has_a_chart():
    public = [getattr(shandy, name) for name in shandy.__all__ if name.endswith("Result")]
    assert {each for each in public if issubclass(each, Result)} <= CHARTS.keys()


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("zoned date", "March"),
        ("duration", "x (hours)"),
        ("tiny", "1e-12"),
        ("constant", "same in every row"),
        ("all missing", "missing"),
        ("names", "210 levels of x are left out"),
        ("boolean", "True"),
    ],
)
def test_axes_suit_the_column(kind, expected):
    table = pd.DataFrame({"x": COLUMNS[kind], "z": COLUMNS["float"]})
    ice = shandy.ice(lambda t: t["z"], table, "x", color_by="x", sample_size=5)
    for result in (ice, shandy.ale(lambda t: t["z"], table, "x")):
        assert expected in drawn_text(result)


def test_large_results_are_thinned_and_say_so_with_altair_untouched():
    table = np.random.default_rng(0).normal(size=(6000, 2))
    before = alt.data_transformers.active, dict(alt.data_transformers.options)
    bundle = shandy.ice(lambda t: t[:, 0] * t[:, 1], table, 0, sample_size=None, grid_size=300)
    surface = shandy.ale(lambda t: t[:, 0] * t[:, 1], table, (0, 1), bins=120)
    for result, note in ((bundle, "40 of 6,000 rows are drawn"), (surface, "cells are averaged")):
        spec = json.dumps(result.to_altair().to_dict(), allow_nan=False)
        assert note in spec
        assert len(spec) < 600_000
    assert (alt.data_transformers.active, alt.data_transformers.options) == before


def test_raising_and_lowering_have_their_colours():
    chart = shandy.ale(lambda t: 1.0 * (t["g"] == "plain"), X, "g").to_altair()
    picture = Image.open(io.BytesIO(vl_convert.vegalite_to_png(chart.to_dict())))
    pixels = np.asarray(picture.convert("RGB"))
    raises, lowers = (
        np.argwhere((pixels == color).all(axis=2)).mean(axis=0)
        for color in ((0xD9, 0x5F, 0x02), (0x2B, 0x7B, 0xBA))
    )
    assert raises[0] < lowers[0]
    assert raises[1] > lowers[1]
