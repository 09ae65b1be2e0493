"""Figures that leave the notebook: files, layers, and names that Vega knows as its own."""

import re
import sys
import xml.etree.ElementTree as ElementTree

import altair as alt
import numpy as np
import pandas as pd
import pytest
import vl_convert
from PIL import Image

import shandy

X = pd.DataFrame({"x": np.arange(60.0), "g": ["a", "b", "b", "c", "c", "c"] * 10})
HEIGHTS = {"a": 3.0, "b": 1.0, "c": 2.0}


def model(t):
    return t["x"] / 60 + t["g"].map(HEIGHTS)


def texts(svg):
    return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


def marks(chart, kind):
    """The items that Vega draws for each mark of a kind."""

    def walk(node):
        if node.get("marktype") == kind and node.get("role") == "mark":
            yield node["items"]
        for child in node.get("items", []):
            yield from walk(child)

    return list(walk(vl_convert.vegalite_to_scenegraph(chart.to_dict())["scenegraph"]))


def test_save_writes_each_kind_of_file(tmp_path):
    result = shandy.ale(model, X, "x")
    for name in ("a.pdf", "a.svg", "a.PNG"):
        result.save(str(tmp_path / name))
    pdf, svg = (tmp_path / "a.pdf").read_bytes(), (tmp_path / "a.svg").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/FontFile" in pdf
    assert {"How does x act on average? (ALE)", "Density"} <= texts(svg)
    picture, points = Image.open(tmp_path / "a.PNG"), ElementTree.fromstring(svg).get("width")
    assert picture.info["dpi"][0] == pytest.approx(300, abs=0.1)
    assert picture.width == pytest.approx(float(points) * 300 / 72, abs=2)
    assert picture.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)


def test_save_says_what_it_needs(tmp_path, monkeypatch):
    result = shandy.ale(model, X, "x")
    with pytest.raises(ValueError, match=r"'a\.jpg': end it in \.pdf, \.svg or \.png"):
        result.save(tmp_path / "a.jpg")
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(ImportError, match="pip install vl-convert-python"):
        result.save(tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())


def test_layers_share_their_axes():
    once, twice = (
        shandy.ale(lambda t, k=k: k * t["x"], X, "x").to_altair(distribution=False) for k in (1, 2)
    )
    own = alt.Chart(pd.DataFrame({"at": [0, 59], "v": [-59, 59]})).mark_line().encode(x="at", y="v")
    for chart in (once + twice + own, own + once + twice, alt.layer(own) + once + twice):
        lines = marks(chart, "line")
        rises = sorted(line[0]["y"] - line[-1]["y"] for line in lines)
        assert np.divide(rises, rises[0]) == pytest.approx([1, 2, 2])
        assert len({(line[0]["x"], line[-1]["x"]) for line in lines}) == 1


def test_layers_agree_on_levels_that_they_order_differently():
    turned = X.assign(g=pd.Categorical(X["g"], ["c", "a", "b"], ordered=True))
    results = [
        shandy.ice(lambda t: t["g"].astype(str).map(HEIGHTS), table, "g", sample_size=1)
        for table in (X, turned)
    ]
    assert list(results[0].grid) != list(results[1].grid)
    first, second = (result.to_altair(distribution=False) for result in results)
    lines = marks(first + second, "line")
    assert len({frozenset((each["x"], each["y"]) for each in line) for line in lines}) == 1


@pytest.mark.parametrize("word", ["constructor", "__proto__", "toString", "valueOf", "if"])
def test_names_may_be_words_of_javascript(word):
    table = X.rename(columns={"x": word}).replace({"a": word})

    def named(t):
        return t[word] * (t["g"] == word)

    results = [
        shandy.ice(named, table, word, color_by=word, sample_size=3, output_names=[word]),
        shandy.ice(named, table, (word, "g"), grid_size=3, output_names=[word]),
        shandy.ale_all(named, table),
        shandy.lime(named, table, 0, view_features=(word, "g"), width_path=True, n_samples=64),
    ]
    for result in results:
        assert word in texts(vl_convert.vegalite_to_svg(result.to_altair().to_dict()))


def test_shapley_values_are_not_captioned_as_a_fit():
    chart = shandy.lime(model, X, 0, neighborhood="shapley").to_altair()
    figures, basis, *_ = chart.title.subtitle
    assert figures == f"Model 3, mean prediction {model(X).mean():.4g}."
    assert basis == "Shapley values against 60 background rows. The weights are exact."


def test_a_saved_figure_has_the_axes_that_are_asked_for(tmp_path):
    result = shandy.ale(lambda rows: rows[:, 0], np.geomspace(1, 1000, 50)[:, None], 0)
    result.save(tmp_path / "log.svg", feature_axis="log")
    result.save(tmp_path / "linear.svg", feature_axis="linear")
    assert ">10</text>" in (tmp_path / "log.svg").read_text(encoding="utf-8")
    assert ">10</text>" not in (tmp_path / "linear.svg").read_text(encoding="utf-8")


def test_a_heat_map_on_its_own_keeps_its_cells():
    chart = shandy.ice(model, X, ("x", "g"), grid_size=4).to_altair(distribution=False)
    assert [len(cells) for cells in marks(chart, "rect")] == [12]


def weak_table():
    random = np.random.default_rng(0)
    depots = [f"Regional distribution centre in the north, number {at}" for at in range(6)]
    table = pd.DataFrame({"depot": random.choice(depots, 1500), "x": random.random(1500)})
    table.loc[::4, "x"] = np.nan
    is_weak = table.depot.isin(depots[:2]) & ~(table.x > 0.4)
    return table, random.normal(0, 1 + 9 * is_weak), depots


def test_a_segments_rule_is_whole_and_finds_its_rows():
    table, y, depots = weak_table()
    found = shandy.weak_segments(lambda t: t.x.fillna(0) / 99, table, y)
    rule = found.segments[0].rule
    assert f"{{{depots[0]}, {depots[1]}}}" in rule
    assert re.search(r"\(x ≤ 0\.\d+ or missing\)", rule)
    widget = shandy.IceExplainer(lambda t: t.x.fillna(0) / 99, table, "x", selection=rule)
    assert widget.selection == sorted(found.segments[0].rows)
    for chart in (found.to_altair(), found.to_altair(distribution=False)):
        (bars,) = marks(chart, "rect")
        losses = [*(each.loss for each in found.segments), found.loss]
        assert {each["x"] for each in bars} == {0}
        assert np.divide([each["width"] for each in bars], losses) == pytest.approx(
            bars[0]["width"] / losses[0]
        )
        assert " ".join(marks(chart, "text")[0][0]["text"]).split() == rule.split()


def test_each_models_segments_are_drawn():
    table, y, _ = weak_table()
    models = {name: lambda t, k=k: t.x.fillna(0) / k for name, k in (("one", 9), ("other", 99))}
    found = shandy.weak_segments(models, table, y)
    drawn = [len(bars) for bars in marks(found.to_altair(), "rect")]
    assert drawn == [len(each.segments) + 1 for each in found.values()]


def test_layers_on_levels_take_the_colours_that_they_are_given():
    first, second = (
        shandy.ale(lambda t, k=k: k * model(t), X, "g")
        .to_altair(distribution=False)
        .encode(color=alt.datum(f"times {k}"))
        for k in (1, 2)
    )
    colors = [{dot["fill"] for dot in dots} for dots in marks(first + second, "symbol")]
    assert [len(each) for each in colors] == [1, 1]
    assert colors[0] != colors[1]
    assert all(color.startswith("#") for each in colors for color in each)


def test_a_pair_keeps_all_hours_and_tells_of_its_gaps():
    table = pd.DataFrame({"hour": np.arange(480) % 24, "wind": np.linspace(0, 1, 480)})
    table.loc[:39, "wind"] = np.nan
    for method in (shandy.ice, shandy.ale):
        result = method(lambda t: t.hour * t.wind.fillna(0), table, ("hour", "wind"))
        assert "wind has 40 gaps" in " ".join(result.to_altair().title.subtitle)
    hours, winds = shandy.ice(lambda t: t.hour / 7, table, ("hour", "wind")).grid
    assert (hours.tolist(), len(winds)) == (list(range(24)), 20)
