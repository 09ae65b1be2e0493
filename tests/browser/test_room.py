"""Words and figures have room, beside JupyterLab's file browser and in a narrow window."""

import re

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
    expect(card(root, "ale")).to_contain_text(re.compile(r"Tied values leave \d bins, measured at"))


def test_a_widened_table_shows_whole_names_and_levels(notebook):
    notebook.python(LONG_NAMES)
    notebook.python(
        "wide['depot'] = [f'Regional distribution centre {k % 7} north' for k in range(200)]"
    )
    root = notebook.show(
        "shandy.Explorer(lambda t: t[names[0]] + 9 * t.depot.str.contains('3'), wide, row=3)"
    )
    rows = card(root, "rows")
    expect(rows.locator("tbody")).not_to_contain_text("Regional distribution centre 3 north")
    expect(card(root, "lime").locator(".shandy-bar-label", has_text="depot")).to_contain_text("= ")
    rows.get_by_label("Widen the table").press("Enter")
    expect(rows.locator("tbody")).to_contain_text("Regional distribution centre 3 north")
    expect(rows.locator("thead")).to_contain_text(notebook.value("names[0]"))
    is_cut = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
    assert not rows.locator("td span, th").evaluate_all(is_cut)


def test_the_names_of_lines_hide_neither_a_line_nor_the_rows_dot(notebook):
    root = notebook.show("shandy.IceExplainer(lambda t: t.a**3 + t.b, X, 'a', row=X.a.idxmax())")
    hidden = """(surface) => {
        const lines = [...surface.querySelectorAll(".shandy-stroke, .shandy-grip, circle")];
        const points = lines.flatMap((line) => Array.from({ length: 400 }, (_, at) =>
            line.getPointAtLength(line.getTotalLength() * at / 399)));
        return [...surface.querySelectorAll(".shandy-tag")].map((tag) => {
            const { x, y, width, height } = tag.getBBox();
            return points.filter((at) =>
                at.x > x && at.x < x + width && at.y > y + 2 && at.y < y + height - 2).length;
        });
    }"""
    assert chart(root, "ice").evaluate(hidden) == [0, 0]
