"""The LIME card's tabs, in JupyterLab and in a file."""

import pytest
from playwright.sync_api import expect

from tests.browser.hosts import card, drag, open_more, point_in, settled

ADDITIVE = "lambda t: 3 * t.a + 0.1 * t.b, X[:60], neighborhood='shapley'"


def open_tab(root, name):
    card(root, "lime").get_by_text(name, exact=True).click()
    settled(root)


def beeswarm(root):
    expect(root).to_contain_text("of 60 rows. Colour")
    expect(card(root, "lime").locator("[data-pending]")).to_have_count(0)
    return root.locator(".shandy-swarms .shandy-surface").first


@pytest.mark.parametrize("maker", ["Explorer", "LimeExplainer"])
def test_dots_are_picked_and_brushed(notebook, maker):
    root = notebook.show(f"w = shandy.{maker}({ADDITIVE}); w")
    height, page = root.bounding_box()["height"], notebook.page
    open_tab(root, "All rows")
    swarm = beeswarm(root)
    assert root.bounding_box()["height"] == pytest.approx(height, abs=1)

    swarm.focus()
    for key in ["ArrowRight"] * 60 + ["Enter"]:
        page.keyboard.press(key)
    highest = notebook.value("int(X.a[:60].argmax())")
    expect(root).to_contain_text(f"Why row id{highest}?")
    place = point_in(swarm.locator(".shandy-dot.shandy-row").first, 0.5, 0.5)
    notebook.python("w.row = 0")
    expect(root).to_contain_text("Why row id0?")
    page.mouse.click(*place)
    expect(root).to_contain_text(f"Why row id{highest}?")

    zero = point_in(swarm.locator(".shandy-zero"), 0.5, 0)[0]
    drag(page, (zero, place[1] - 3), (place[0] + 9, place[1] + 3))
    expect(root).to_contain_text("rows selected")
    settled(root)
    above = notebook.value("(X.a[:60] > X.a[:60].mean()).sum().item()")
    assert len(notebook.value("w.selection")) == pytest.approx(above, abs=1)
    mean = notebook.value("float(3 * (X.a.iloc[w.selection].mean() - X.a[:60].mean()))")
    expect(swarm).to_contain_text(f"+{mean:.2f}")
    swarm.press("Escape")
    expect(swarm).to_contain_text("Mean size")

    swarm.press("ArrowDown")
    swarm.press(" ")
    if maker == "Explorer":  # its card has room for one plot at a time
        root.get_by_role("button", name="By value").click()
    expect(root).to_contain_text("Weight of b")


def test_the_waterfall_and_the_way_back(notebook):
    root = notebook.show("w = shandy.LimeExplainer(truth, X, 7, neighborhood='gaussian'); w")
    open_tab(root, "Waterfall")
    prediction = notebook.value("float(truth(X)[7])")
    tag = root.locator(".shandy-tag")
    assert float(tag.text_content().split()[1].replace("−", "-")) == pytest.approx(
        prediction, abs=0.01
    )
    expect(root).to_contain_text("Weights exact")
    open_tab(root, "Bars")
    assert notebook.value("w.neighborhood") == "gaussian"


def test_groups_and_fixed_features(notebook):
    root = notebook.show("w = shandy.Explorer(truth, X.assign(twin=2 * X.a), feature='a'); w")
    root.get_by_role("button", name="Group", exact=True).click()
    expect(card(root, "lime")).to_contain_text("a & twin")
    root.get_by_role("button", name="Ungroup").click()
    expect(card(root, "lime")).not_to_contain_text("a & twin")
    open_more(card(root, "lime"))
    root.get_by_label("Fixed features").select_option("b")
    expect(card(root, "lime")).to_contain_text("(fixed)")
    root.get_by_role("button", name="Free b").click()
    expect(card(root, "lime")).not_to_contain_text("(fixed)")


def test_a_file_keeps_the_open_tab(notebook, page, tmp_path):
    path = tmp_path / "rows.html"
    notebook.python(f"shandy.Explorer({ADDITIVE}, overview=True).to_html({str(path)!r})")
    page.goto(path.as_uri())
    root = page.locator(".shandy")
    expect(beeswarm(root)).to_contain_text("Mean size")
    open_tab(root, "Waterfall")
    expect(root.locator(".shandy-card-lime .shandy-tag")).to_be_visible()
