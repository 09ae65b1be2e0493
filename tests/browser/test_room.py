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
    assert not is_cut(rows.locator("td span, th"))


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


def is_cut(elements):
    return elements.evaluate_all("(all) => all.some((each) => each.scrollWidth > each.clientWidth)")


def test_the_other_tabs_show_whole_names(notebook):
    notebook.python(LONG_NAMES)
    root = notebook.show("shandy.Explorer(total, wide, total(wide) + 1, layout={'width': '980px'})")
    names = notebook.value("names")
    card(root, "features").get_by_role("tab", name="Loss").click()
    root.get_by_text("What if", exact=True).click()
    for name in ("features", "what-if"):
        shown = card(root, name).locator(".shandy-whole-name:visible")
        expect(shown).to_have_count(6)
        assert sorted(shown.all_text_contents()) == sorted(names)
        assert not is_cut(shown)


def test_long_classes_and_models_stay_apart_and_the_probability_stays_whole(notebook):
    notebook.python(
        "classes = [f'Customer complaint about {each}' for each in ('fees', 'staff', 'delays')]\n"
        "models = {f'logistic regression with scaling v{k}': Model().predict_proba for k in (1, 2)}"
    )
    root = notebook.show(
        "shandy.Explorer(models, X, np.resize(classes, len(X)), output_names=classes, "
        "layout={'width': '980px'})"
    )
    assert card(root, "lime").locator(".shandy-main strong").first.bounding_box()["height"] < 20
    tags = chart(root, "ale").locator(".shandy-tag")
    expect(tags).to_have_text([re.compile("v1$"), re.compile("v2$")])
    card(root, "rows").get_by_role("tab", name="Calibration").click()
    sides = root.locator(".shandy-confusion .shandy-side > :first-child")
    expect(sides).to_have_text(notebook.value("classes"))
    assert not is_cut(sides)


def test_each_of_eighty_levels_is_named(notebook):
    notebook.python("shops = pd.DataFrame({'shop': [f'shop {at % 80}' for at in range(800)]})")
    root = notebook.show("shandy.AleExplainer(lambda t: t.shop.str[5:].astype(float), shops)")
    expect(chart(root, "ale").locator(".shandy-tick", has_text="shop")).to_have_count(80)


@pytest.mark.parametrize("method", ["Ice", "Ale"])
def test_heights_follow_a_zoom_across(notebook, method):
    notebook.python("line = pd.DataFrame({'x': np.linspace(0, 1, 400)})")
    root = notebook.show(
        f"shandy.{method}Explainer(lambda t: t.x**6, line, view={{'axes.zoom': {{'x': (0, 0.5)}}}})"
    )
    surface = chart(root, method.lower())
    rise = surface.locator(".shandy-stroke.shandy-mean").evaluate("""(line) => {
        const right = line.closest(".shandy-surface").clientWidth - 10;
        const seen = line.getAttribute("d").slice(1).split("L")
            .map((each) => each.split(",").map(Number)).filter(([x]) => x <= right);
        return seen[0][1] - seen.at(-1)[1];
    }""")
    assert rise > 0.25 * surface.bounding_box()["height"]


def test_copied_code_remakes_the_look_of_the_lists(notebook):
    root = notebook.show("model = truth; w = shandy.Explorer(model, X); w")
    root.get_by_label("Widen the table").click()
    root.get_by_label("Rank by").select_option("heterogeneity")
    root.get_by_label("Search features").fill("a")
    root.get_by_label("Grid", exact=True).check()
    root.get_by_label("Copy code").click()
    expect(root.locator("pre")).to_contain_text("as_grid")
    root = notebook.show(notebook.value("w.to_code()"))
    expect(root.get_by_label("Widen the table")).to_have_attribute("aria-pressed", "true")
    expect(root.get_by_label("Rank by")).to_have_value("heterogeneity")
    expect(root.get_by_label("Search features")).to_have_value("a")
    expect(root.locator(".shandy-as-grid")).to_be_visible()


def test_a_narrow_header_shows_the_selections_metrics(notebook):
    root = notebook.show(
        "shandy.Explorer(truth, X, y, selection=X.a > 0, layout={'width': '600px'})"
    )
    header = root.get_by_role("group", name="Metrics")
    expect(header).to_contain_text("Rest")
    room, rest = header.bounding_box(), header.locator("> :last-child").bounding_box()
    assert rest["y"] + rest["height"] <= room["y"] + room["height"] + 1


STYLES_OF_ALL = """(root) => [...root.querySelectorAll("*")].map((each) => {
    const style = getComputedStyle(each);
    return ["flex", "display", "min-height", "padding", "margin", "font-size", "max-width"]
        .map((name) => style.getPropertyValue(name)).join();
})"""


def test_widgets_on_one_page_leave_each_others_look_alone(notebook):
    root = notebook.show(
        "w = shandy.Explorer(truth, X, y); below = ipywidgets.VBox(); display(w, below)"
    )
    alone = root.evaluate(STYLES_OF_ALL)
    notebook.python(
        "below.children = [shandy.LimeTextExplainer(mood, TEXTS), shandy.IceExplainer(truth, X)]"
    )
    settled(notebook.page.locator(".shandy").nth(2))
    assert root.evaluate(STYLES_OF_ALL) == alone
    assert card(root, "rows").bounding_box()["width"] > card(root, "lime").bounding_box()["width"]
