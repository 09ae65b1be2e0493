"""Themes, narrow screens, the keyboard, accessibility and downloads."""

from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.browser.hosts import card, chart, open_more, pixels, settled
from tests.browser.test_widgets import MAKERS

AWKWARD = """
long = "</script><img src=x onerror=alert(1)> " + "very long name " * 12
awkward = X.rename(columns={"a": long}).assign(
    g=X.g + long, day=pd.date_range("2020-01-01", periods=300), tiny=(X.a * 1e-12).where(X.b > 0)
)
model = lambda t: 1e9 * (t[long] + t.g.str.startswith("oak") + t.day.dt.month)
w = shandy.Explorer(model, awkward, y * 1e9); w
"""
MISPLACED_LABELS = """(root) => [...root.querySelectorAll(".shandy-surface")].flatMap((chart) => {
    const frame = chart.getBoundingClientRect();
    const labels = [...chart.querySelectorAll("text")]
        .map((text) => ({ text, box: text.getBoundingClientRect() }))
        .filter(({ box }) => box.width);
    const level = labels.filter(({ text }) => !text.hasAttribute("transform"));
    const meet = (a, b) => a !== b &&
        a.left < b.right - 1 && b.left < a.right - 1 &&
        a.top < b.bottom - 4 && b.top < a.bottom - 4;
    const outside = labels.filter(({ box }) =>
        box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 2);
    const covered = level.filter(({ box }) => level.some((other) => meet(box, other.box)));
    return [...outside, ...covered].map(({ text }) => text.firstChild.data);
})"""


def set_theme(notebook, name):
    notebook.page.evaluate(
        "(light) => { document.body.dataset.jpThemeLight = light }", name == "light"
    )
    expect(notebook.page.locator(".shandy").first).to_have_attribute("data-theme", name)


@pytest.mark.parametrize("maker", [*MAKERS.values(), "shandy.Explorer(Model(), X, X.b % 3 + 1)"])
def test_no_serious_accessibility_finding(notebook, maker):
    root = notebook.show(f"w = {maker}; w")
    open_more(root)
    for theme in ("dark", "light"):
        set_theme(notebook, theme)
        report = Axe().run(notebook.page, ".shandy").response
        serious = [
            each for each in report["violations"] if each["impact"] in ("serious", "critical")
        ]
        assert [
            (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"])
            for each in serious
        ] == []
        if "Explorer" in maker:
            notebook.python("w.what_if = True; w.lime.overview = True; w.lime.surrogate = 'tree'")


def test_canvases_follow_the_theme(notebook):
    root = notebook.show("shandy.IceExplainer(truth, X, 'a')")

    def brightness():
        image = pixels(chart(root, "ice").locator("canvas"))
        return image[image[..., 3] > 100][:, :3].mean()

    light = brightness()
    notebook.command("apputils:change-theme", {"theme": "JupyterLab Dark"})
    expect(root).to_have_attribute("data-theme", "dark")
    assert brightness() > light + 50
    notebook.command("apputils:change-theme", {"theme": "JupyterLab Light"})
    expect(root).to_have_attribute("data-theme", "light")
    expect(notebook.page.locator("#jupyterlab-splash")).to_have_count(0)


@pytest.mark.parametrize("width", [600, 1000])
def test_labels_fit_and_users_text_stays_text(notebook, width):
    root = notebook.show(AWKWARD.replace("y * 1e9)", f"y * 1e9, layout=dict(width='{width}px'))"))
    for feature in ["long", "'g'", "'day'", "'tiny'", "('day', 'g')", "('g', long)"]:
        notebook.python(f"w.feature = {feature}; w.ice.result")
        settled(root)
        assert root.evaluate(MISPLACED_LABELS) == [], feature
        assert root.evaluate("(root) => root.scrollWidth <= root.clientWidth")
    assert root.locator("img").count() == 0
    value = notebook.value("w.lime.result.label_values[long]")
    expect(
        root.locator(".shandy-bar-label").filter(has_text="</script>").filter(has_text=value)
    ).to_have_count(1)


def test_the_keyboard_reaches_rows_lines_and_bars(notebook):
    keyboard = notebook.page.keyboard
    root = notebook.show("w = shandy.Explorer(truth, X, y); w")
    root.locator("tbody tr").first.focus()
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    expect(root).to_contain_text("Why row id298?")
    expect(root.locator("tbody tr").nth(1)).to_be_focused()
    expect(root.locator("tbody tr").nth(1)).to_have_css("outline-style", "solid")
    chart(root, "ice").focus()
    for key in ("ArrowUp", "Shift+ArrowUp", "Enter"):
        keyboard.press(key)
    settled(root)
    assert notebook.value("w.row in w.selection and w.row != 298")
    card(root, "lime").locator(".shandy-bar").first.focus()
    keyboard.press("ArrowDown")
    keyboard.press(" ")
    settled(root)
    assert notebook.value("w.feature == w.lime.result.weights.index[1]")


@pytest.mark.parametrize("name", ["rows", "lime", "ice", "ale"])
def test_downloads(notebook, name):
    root = notebook.show("shandy.Explorer(truth, X, y)")
    paths = {}
    for kind in ("SVG", "PNG"):
        card(root, name).get_by_label("Download the chart").click()
        with notebook.page.expect_download() as download:
            card(root, name).get_by_label(f"Download as {kind}").click()
        paths[kind] = download.value.path()
    assert "prediction" in "".join(ElementTree.parse(paths["SVG"]).getroot().itertext()).lower()
    picture = np.asarray(Image.open(paths["PNG"]).convert("L"))
    assert 0.01 < (picture < 200).mean() < 0.6
