"""Words and figures have room, beside JupyterLab's file browser and in a narrow window."""

import pytest
from playwright.sync_api import expect

from tests.browser.hosts import card, chart, settled

LONG_NAMES = """
names = [f"customer_{kind}_rolling_average_last_{days}_days"
         for kind in ("card_spending", "late_fees") for days in (7, 30, 90)]
wide = pd.DataFrame(np.random.default_rng(0).lognormal(size=(200, 6)), columns=names)
wide.index += 16_000
total = lambda table: table.sum(axis=1)
"""


@pytest.mark.parametrize("width", [980, 344])
def test_titles_names_and_the_table_have_room(notebook, width):
    notebook.python(LONG_NAMES)
    root = notebook.show(
        f"shandy.Explorer(total, wide, wide.iloc[:, 0], layout={{'width': '{width}px'}})"
    )
    rows, ranking = card(root, "rows"), card(root, "features")
    expect(ranking.locator(".shandy-spark-line")).to_have_count(6)
    for each in (rows, card(root, "lime"))[: 1 + (width > 500)]:
        assert each.locator(".shandy-question").bounding_box()["height"] < 20
    names = ranking.locator(".shandy-feature-text > :first-child")
    assert len(set(names.all_inner_texts())) == 6
    assert max(each.bounding_box()["height"] for each in names.all()) < 30
    second_feature, box = rows.locator("th").nth(5).bounding_box(), rows.bounding_box()
    assert second_feature["x"] + second_feature["width"] < box["x"] + box["width"]


def test_a_zoom_reaches_the_copied_code_and_the_code_zooms(notebook):
    root = notebook.show("model = truth; w = shandy.IceExplainer(model, X, 'a'); w")
    whole = chart(root, "ice").locator(".shandy-tick").all_text_contents()
    chart(root, "ice").press("+")
    settled(root)
    root.get_by_label("Copy code").click()
    expect(root.locator("pre")).to_contain_text("axes.zoom")
    zoomed = chart(root, "ice").locator(".shandy-tick").all_text_contents()
    assert zoomed != whole
    root = notebook.show(notebook.value("w.to_code()"))
    expect(chart(root, "ice").locator(".shandy-tick")).to_have_text(zoomed)


def test_the_beeswarms_means_follow_row_weights(notebook):
    notebook.python("heavy = np.where(X.a > 1, 20, 1); chosen = (X.a > 0).to_numpy()")
    root = notebook.show(
        "shandy.Explorer(lambda t: t.a, X[['a']], sample_weight=heavy, selection=chosen, "
        "overview=True)"
    )
    expect(card(root, "lime")).to_contain_text("weights of 300 rows")
    mean = root.locator(".shandy-swarm .shandy-bar-figure").first.text_content()
    expected = notebook.value(
        "float(np.average(X.a, weights=heavy * chosen) - np.average(X.a, weights=heavy))"
    )
    assert float(mean) == pytest.approx(expected, abs=0.04)


def test_a_classs_name_is_not_broken_beside_the_buttons(notebook):
    root = notebook.show(
        "shandy.Explorer(Model().predict_proba, X, ['Chinstrap'] * len(X), row=0, "
        "output_names=['Adelie', 'Chinstrap', 'Gentoo'], layout={'width': '980px'})"
    )
    names = card(root, "lime").locator(".shandy-figures").first.locator("strong")
    assert max(each.bounding_box()["height"] for each in names.all()) < 20


def test_under_ale_an_empty_stretch_inside_a_bin_looks_empty(notebook):
    notebook.python("heaped = pd.DataFrame({'loss': np.r_[[0] * 900, 1000:1300:3]})")
    root = notebook.show("shandy.AleExplainer(lambda t: t.loss, heaped, feature_axis='linear')")
    is_filled = """(strip, share) => {
        const { x, y, width, height } = strip.getBBox();
        return strip.isPointInFill(new DOMPoint(x + share * width, y + height - 2));
    }"""
    strip = chart(root, "ale").locator(".shandy-strip")
    assert [strip.evaluate(is_filled, share) for share in (0.005, 0.4, 0.99)] == [True, False, True]
