"""Spacing, zoom, keys and levels on their side, in JupyterLab."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.hosts import card, chart, drag, open_more, pixels, point_in, settled

TABLE = """
rng = np.random.default_rng(0)
jobs = [f"Occupation of the kind {letter}" for letter in "ABCDEFGHIJKLMN"]
table = pd.DataFrame({
    "price": rng.lognormal(5, 1.3, 900),
    "job": rng.choice(jobs, 900, p=[0.02] * 13 + [0.74]),
    "z": rng.normal(size=900),
})
def model(rows):
    return np.log(rows["price"]) + rows["z"] * (1 + 2 * rows["job"].str.endswith("N"))
"""


def labels(surface):
    return surface.locator("text").all_text_contents()


def test_ice_and_ale_are_spaced_and_zoomed_together(notebook):
    root = notebook.show(TABLE + "w = shandy.Explorer(model, table, feature='price'); w")
    ice, ale = chart(root, "ice"), chart(root, "ale")
    for each in (ice, ale):
        expect(each).to_contain_text("price (tail compressed)")
    whole = labels(ice)
    drag(notebook.page, point_in(ale, 0.2, 0.92), point_in(ale, 0.4, 0.92))
    expect(ice).not_to_contain_text("compressed")
    assert labels(ice) != whole
    ice.get_by_text("Reset zoom").click()
    expect(ale).to_contain_text("price (tail compressed)")
    assert labels(ice) == whole
    ice.press("+")
    expect(ale.get_by_text("Reset zoom")).to_be_visible()
    ice.press("0")
    expect(ale.get_by_text("Reset zoom")).to_be_hidden()

    open_more(card(root, "ice"))
    card(root, "ice").get_by_label("Feature axis").select_option("log")
    expect(ale).to_contain_text("price (log scale)")
    settled(root)
    assert notebook.value("w.feature_axis") == "log"


def test_levels_on_their_side_are_whole_and_can_be_brushed_and_picked(notebook):
    root = notebook.show(TABLE + "w = shandy.IceExplainer(model, table, 'job'); w")
    ice = chart(root, "ice")
    assert set(notebook.value("jobs")) <= set(labels(ice))
    name = ice.get_by_text("Occupation of the kind C").bounding_box()
    notebook.page.mouse.click(name["x"] + name["width"] + 10, name["y"] + name["height"] / 2)
    expect(root).to_contain_text("rows selected")
    settled(root)
    assert notebook.value("table.job.iloc[list(w.selection)].str[-1].unique().tolist()") == ["C"]

    notebook.page.mouse.click(*point_in(ice, 0.97, 0.85))
    expect(root.get_by_label("Clear the picked row")).to_be_visible()
    assert notebook.value("float(w.result.curves[:, -1].argsort().argsort()[w.row])") > 880
    root.get_by_label("Clear the picked row").click()
    expect(root.get_by_label("Clear the picked row")).to_be_hidden()
    assert notebook.value("w.row") is None


def test_keys_and_controls_say_what_is_drawn(notebook):
    keywords = "feature='z', color_by='job', split=True, bands=True, pdp=True"
    root = notebook.show(TABLE + f"w = shandy.Explorer(model, table, {keywords}); w")
    ice, ale = chart(root, "ice"), chart(root, "ale")
    expect(ice).to_contain_text("A: job")
    assert {"job", "Occupation of the kind N", "other (7 more)", "middle 90%"} <= set(labels(ice))
    ale.press("ArrowRight")
    edges, counts = notebook.value(
        "(w.ale.result.edges[:2].tolist(), w.ale.result.counts.tolist())"
    )
    low, high = (np.format_float_positional(each, 4, fractional=False) for each in edges)
    expect(ale.locator(".shandy-tooltip")).to_contain_text(f"{counts[0]} rows from {low} to {high}")
    expect(ale.locator(".shandy-tooltip")).to_contain_text("PDP")

    notebook.python("w.feature = ('z', 'job'); w.ice.sliced = True")
    expect(card(root, "ice")).to_contain_text("(20 × 14 used)")
    expect(card(root, "ice")).to_contain_text("the 6 commonest levels of job; 8 are left out")
    expect(card(root, "ice")).not_to_contain_text("Colour:")
    assert "Occupation of the kind N" in labels(chart(root, "ice"))


def test_an_outliers_line_does_not_crush_the_others(notebook):
    notebook.python("far = X[['a', 'b']].astype(float); far.iloc[7, 1] = 40_000")
    root = notebook.show(
        "w = shandy.IceExplainer(lambda t: t.a + t.b, far, 'a', sample_size=50, row=7); w"
    )
    assert 7 not in notebook.value("w.result.rows.tolist()")
    ice = chart(root, "ice")
    expect(ice).to_contain_text("Prediction (tail compressed)")
    is_painted = pixels(ice.locator("canvas"))[..., 3].any(axis=1)
    assert np.ptp(is_painted.nonzero()) > 0.6 * len(is_painted)
    assert any("k" in label for label in labels(ice))


def test_the_samples_picture_names_every_level(notebook):
    root = notebook.show(
        TABLE + "table['job'] = rng.choice(jobs, 900)\n"
        "shandy.LimeExplainer(model, table, view_features=('z', 'job'))"
    )
    expect(root.locator(".shandy-pane .shandy-tick", has_text="kind")).to_have_count(14)


def test_the_strip_under_actual_is_that_under_ice(notebook):
    notebook.python("heaped = X[['a', 'b']].assign(a=np.where(X.b > 1, 0, np.arange(300) ** 2.0))")
    root = notebook.show("w = shandy.Explorer(lambda t: t.a, heaped, y, feature='a'); w")
    card(root, "ale").get_by_text("Actual", exact=True).click()
    expect(chart(root, "ale")).to_contain_text("95% interval")
    heap = chart(root, "ice").locator(".shandy-heap").text_content()
    expect(chart(root, "ale").locator(".shandy-heap")).to_have_text(heap)


def test_times_are_whole_in_the_table(notebook):
    notebook.python(
        "times = pd.DataFrame({'wait': pd.to_timedelta([4.98201017, 100.5000001], 'h')})"
    )
    root = notebook.show("shandy.Explorer(lambda t: t.wait.dt.total_seconds(), times)")
    expect(root.locator("td:last-child")).to_have_text(["04:58:55", "4 days 04:30:00"])


def test_an_outliers_step_does_not_crush_the_curve(notebook):
    notebook.python("far = X[['a']].assign(b=np.where(np.arange(300) == 7, 400, 1.0))")
    root = notebook.show("shandy.AleExplainer(lambda t: t.a * t.b, far, 'a', row=7, bins=30)")
    expect(chart(root, "ale")).to_contain_text("Effect on prediction (tail compressed)")
