"""Altair charts after ``interactive()``, under a real wheel."""

import altair as alt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy
from tests.browser.hosts import drag

rng = np.random.default_rng(0)
X = pd.DataFrame({"price": 100 * rng.lognormal(0, 1.3, 2000), "age": rng.uniform(18, 90, 2000)})
X.loc[:99, "price"] = np.nan

TICKS = """(title) => {
    const axis = [...document.querySelectorAll(".role-axis")].find(
        (each) => each.querySelector(".role-axis-title")?.textContent.startsWith(title));
    const [ticks, labels] = ["tick line", "label text"].map(
        (part) => [...axis.querySelectorAll(`.role-axis-${part}`)]);
    const place = (tick) => tick.getBoundingClientRect();
    return ticks.map((tick, at) => [labels[at].textContent, place(tick).x, place(tick).y]);
}"""
LINE = """() => {
    const path = [...document.querySelectorAll(".mark-line path")].at(-1);
    const { e, f } = path.getScreenCTM();
    return path.getAttribute("d").slice(1).split("L").map((each) => {
        const [x, y] = each.split(",").map(Number);
        return [x + e, y + f];
    });
}"""


def model(table):
    return 3 * table["price"].fillna(50) + table["age"]


def open_chart(page, chart, folder):
    chart.save(folder / "chart.html", inline=True, embed_options={"renderer": "svg"})
    page.goto((folder / "chart.html").as_uri())
    page.wait_for_selector(".mark-line path", state="attached")


def ticks(page, title):
    """The value of each tick, and its x and y on the page."""
    found = page.evaluate(TICKS, title)
    return np.array([[text.replace(",", "").replace("−", "-"), *at] for text, *at in found], float)


def changed(page, gesture):
    before = page.evaluate(LINE)
    gesture()
    page.wait_for_function(f"(old) => `${{({LINE})()}}` !== `${{old}}`", arg=before)
    return np.array(page.evaluate(LINE))


def assert_ticks_agree(page, result, line):
    """The curve's points, whose values are known, lie where the axes' ticks say."""
    for title, side, values in ((result.feature, 0, result.grid), ("Effect", 1, result.values)):
        found = ticks(page, title)
        found = found[(found[:, 0] > values.min()) & (found[:, 0] < np.quantile(values, 0.8))]
        assert len(found) >= 2
        assert_allclose(np.interp(found[:, 0], values, line[:, side]), found[:, 1 + side], atol=1.5)


@pytest.mark.parametrize("distribution", [True, False])
@pytest.mark.parametrize("feature", ["price", "age"])
def test_the_wheel_zooms_a_drag_pans_and_a_double_click_resets(
    page, tmp_path, feature, distribution
):
    result = shandy.ale(model, X, feature)
    chart = result.to_altair(distribution=distribution, output_axis="auto").interactive()
    open_chart(page, chart, tmp_path)
    whole = np.array(page.evaluate(LINE))
    at = len(whole) // 3
    page.mouse.move(*whole[at])

    closer = changed(page, lambda: page.mouse.wheel(0, -1400))
    factor = np.ptp(closer, axis=0) / np.ptp(whole, axis=0)
    assert (factor > 1.9).all()
    assert_allclose(np.diff(closer, axis=0), factor * np.diff(whole, axis=0), atol=0.02)
    assert_allclose(closer[at], whole[at], atol=15)  # the labels' room may change
    assert_ticks_agree(page, result, closer)

    moved = changed(page, lambda: drag(page, whole[at], whole[at] + [40, 0], steps=1))
    assert_allclose(moved - closer, np.broadcast_to([40, 0], moved.shape), atol=12)
    assert_ticks_agree(page, result, moved)

    again = changed(page, lambda: page.mouse.dblclick(*whole[at]))
    assert_allclose(again - again[0], whole - whole[0], atol=0.01)


def test_a_layer_of_the_user_zooms_with_the_curve(page, tmp_path):
    result = shandy.ale(model, X, "price")
    own = alt.Chart(pd.DataFrame({"at": [result.grid[9]]})).mark_rule(color="red").encode(x="at")
    layered = (result.to_altair(distribution=False) + own).interactive(bind_y=False)
    open_chart(page, layered.properties(width=300) | own, tmp_path)
    whole = np.array(page.evaluate(LINE))
    assert np.ptp(whole[:, 0]) == pytest.approx(300, abs=0.01)
    page.mouse.move(*whole[12])
    closer = changed(page, lambda: page.mouse.wheel(0, -1000))
    rule = page.locator("line[stroke=red]").first.evaluate("(line) => line.getScreenCTM().e")
    assert rule == pytest.approx(closer[9, 0], abs=0.01)
    assert_allclose(np.diff(closer[:, 1]), np.diff(whole[:, 1]), atol=0.01)
