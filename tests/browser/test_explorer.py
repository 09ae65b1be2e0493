"""The Explorer in JupyterLab, with a real kernel."""

import re

import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser.hosts import card, chart, drag, drag_slider, pixels, point_in, settled


@pytest.mark.parametrize("data", ["bike", "penguins"])
def test_clicks_and_sliders_reach_the_screen_and_python(notebook, data):
    getattr(datasets, data)()
    page = notebook.page
    root = notebook.show(f"model, X, y = fitted.{data}(); w = shandy.Explorer(model, X, y); w")
    assert root.bounding_box()["height"] < 850

    cell = root.locator("table").first.locator("tbody tr").nth(2).locator("td").first
    row = int(cell.inner_text())
    cell.click()
    settled(root)
    expect(card(root, "lime")).to_contain_text(f"Why row {row}?")
    expect(card(root, "ice").locator(".shandy-tag.shandy-row")).to_have_text(f"row {row}")
    expect(card(root, "ale")).to_contain_text(f"row {row}")
    assert notebook.value("(w.row, w.lime.result.row)") == (row, row)
    labels = notebook.value("list(w.lime.result.labels)")
    assert (
        card(root, "lime").locator(".shandy-bar-label").all_text_contents()[: len(labels)] == labels
    )

    place = point_in(chart(root, "ice"), 0.55, 0.45)
    page.mouse.move(*place)
    hovered = int(chart(root, "ice").locator(".shandy-tooltip strong").inner_text().split()[1])
    page.mouse.click(*place)
    expect(card(root, "lime")).to_contain_text(f"Why row {hovered}?")
    assert notebook.value("w.row") == hovered != row

    slider = root.get_by_label("Grid points")
    drag_slider(slider, 0.02)
    settled(root)
    n_points = min(int(slider.input_value()), notebook.value("X[w.feature].nunique()"))
    assert notebook.value("len(w.ice.result.grid)") == n_points < 20

    card(root, "lime").get_by_role("button", name=re.compile(" = ")).nth(1).click()
    settled(root)
    feature = notebook.value("w.lime.result.weights.index[1]")
    assert notebook.value("w.feature") == feature
    for name in ("ice", "ale"):
        expect(card(root, name)).to_contain_text(f"How does {feature} act")

    notebook.python("w.lime.n_features = 3")
    expect(card(root, "lime").get_by_role("slider", name="Features")).to_have_value("3")
    expect(card(root, "lime").locator(".shandy-bar")).to_have_count(4)


def test_brushing_selects_in_every_view(notebook):
    page = notebook.page
    root = notebook.show("w = shandy.Explorer(truth, X, y, feature='a'); w")
    before = {name: pixels(chart(root, name).locator("canvas")) for name in ("rows", "ice")}
    size = root.bounding_box()
    drag(page, point_in(chart(root, "rows"), 0.99, 0.02), point_in(chart(root, "rows"), 0.6, 0.85))
    settled(root)
    selection = notebook.value("w.selection")
    assert notebook.value("bool(y[w.selection].min() > np.delete(y, w.selection).max())")
    expect(root.get_by_role("button", name=f"{len(selection)} rows selected")).to_be_visible()
    for name, image in before.items():
        assert (pixels(chart(root, name).locator("canvas")) != image).any()
    for name in ("ice", "ale"):
        expect(chart(root, name)).to_contain_text(re.compile("(?=.*selected)(?=.*rest)"))
    assert root.bounding_box() == size

    drag(page, point_in(chart(root, "ice"), 0.5, 0.1), point_in(chart(root, "ice"), 0.55, 0.36))
    settled(root)
    assert notebook.value("sorted(set(X.g.iloc[w.selection]))") == ["oak"]
    root.get_by_role("button", name="selected").click()
    settled(root)
    assert notebook.value("w.selection") == []


def test_what_if(notebook):
    root = notebook.show("w = shandy.Explorer(truth, X, y, feature='a', row=1); w")
    start = notebook.value("w.lime.result.prediction")
    root.get_by_role("button", name="Pin").click()
    settled(root)
    drag(
        notebook.page,
        point_in(root.locator(".shandy-grip"), 0.5, 0.5),
        point_in(chart(root, "ice"), 0.99, 0.5),
    )
    settled(root)
    assert notebook.value("w.lime.result.prediction") == pytest.approx(
        start + notebook.value("float(3 * (X.a.max() - X.a.iloc[1]))")
    )
    expect(card(root, "lime")).to_contain_text("◆ row id1")
    root.get_by_role("button", name="What if").click()
    root.get_by_label("b", exact=True).fill("77")
    root.get_by_label("b", exact=True).press("Enter")
    expect(card(root, "lime")).to_contain_text("b = 77")
    root.get_by_role("button", name="Reset").click()
    settled(root)
    assert notebook.value("(w.edits, w.lime.result.prediction)") == ({}, start)
    expect(root.get_by_label("b", exact=True)).to_have_value(
        str(notebook.value("int(X.b.iloc[1])"))
    )


def test_features_table_and_code(notebook):
    root = notebook.show("w = shandy.Explorer(Model(), X); w")
    names = card(root, "features").locator(".shandy-feature-text > :first-child")
    expect(names).to_have_text(["a", "g", "b"])
    card(root, "features").get_by_role("option").filter(has_text="g").first.click(
        modifiers=["Shift"]
    )
    expect(card(root, "ale")).to_contain_text("How do a and g interact?")
    root.get_by_label("Search features").fill("G")
    expect(names).to_have_text(["g"])
    root.get_by_label("Search rows").fill("g = oak")
    root.get_by_role("button", name="b", exact=True).click()
    expect(root.locator("tbody tr").first).to_contain_text("oak0")
    root.get_by_label("Output", exact=True).select_option("1")
    root.get_by_role("button", name="Switch to").click()
    settled(root)
    assert notebook.value("w.output") == notebook.value(
        "int(Model().predict_proba(X)[0].argmax()) + 1"
    )
    root.get_by_label("Copy code").click()
    expect(root).to_contain_text("Copied.")
    assert notebook.page.evaluate("navigator.clipboard.readText()") == notebook.value("w.to_code()")


def test_a_whole_investigation_takes_no_more_code(notebook, page, tmp_path):
    datasets.adult()
    root = notebook.show(
        "model, X, y = fitted.adult(); Xt, yt = X[24_000:], y[24_000:]\n"
        "w = shandy.Explorer(model, X[:24_000], y[:24_000], X_test=Xt, y_test=yt); w"
    )
    root.get_by_role("button", name="Test").click()
    root.get_by_role("button", name="Most confidently wrong").click()
    worst = notebook.value("int(np.abs(model.predict_proba(Xt)[:, 1] - (yt == '>50K')).argmax())")
    expect(card(root, "lime")).to_contain_text(f"Why row {24_000 + worst}?")

    def open_feature(name):
        root.get_by_label("Search features").fill(name)
        card(root, "features").get_by_title(name, exact=True).click()
        expect(card(root, "ice")).to_contain_text(f"How does {name} act")
        settled(root)

    open_feature("sex")
    notebook.page.mouse.click(*point_in(chart(root, "ice").locator(".shandy-strip"), 0.1, 0.9))
    open_feature("age")
    assert notebook.value("w.selection == list(np.flatnonzero(Xt.sex == 'Female'))")
    expect(chart(root, "ice").locator(".shandy-tag")).to_have_count(3)

    root.get_by_role("button", name="What if").click()
    for name in ("sex", "race"):
        root.get_by_label(f"Lock {name}").check()
    root.get_by_role("button", name="Find the smallest flip").click()
    root.get_by_role("button", name="Apply").first.click()
    settled(root)
    assert not {"sex", "race"} & set(notebook.value("list(w.edits)"))
    assert notebook.value("model.predict(Xt.iloc[[w.row]].assign(**w.edits))[0] == yt.iloc[w.row]")

    with notebook.page.expect_download(timeout=90_000) as download:
        root.get_by_label("Export HTML").click()
        root.get_by_role("button", name="Summary").click()
    download.value.save_as(tmp_path / "adult.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "adult.html").as_uri())
    expect(page.locator(".shandy")).to_contain_text(f"Why row {24_000 + worst}, edited?")
