"""From a search to a selection, the report, and what a notebook shows once it is reopened."""

import re

from playwright.sync_api import expect

import shandy
from tests.browser.hosts import Notebook, card, settled
from tests.browser.test_hosts import open_export
from tests.widgets.helpers import X, truth, y

SLOW_START = """
import shandy, shandy.core.steps
from tests.widgets.helpers import X, truth, y
shandy.core.steps.PATIENCE = -1  # so that there is a progress bar
shandy.Explorer(truth, X, y)
"""
PAINTED = """() => [...document.querySelectorAll(".jp-OutputArea-output")].filter(
    (each) => getComputedStyle(each, "::before").backgroundImage.includes("image/png")).length"""


def test_matches_are_marked_and_one_click_selects_them(notebook):
    root = notebook.show("w = shandy.Explorer(truth, X, y); w")
    wanted = ((X.g == "oak") & (X.b > 4)).to_numpy().nonzero()[0].tolist()
    root.get_by_label("Search rows").fill("g=oak and b>4")
    select = root.get_by_role("button", name=f"Select {len(wanted)} matches")
    expect(select).to_be_visible()
    assert root.locator(".shandy-matches").first.get_attribute("d").count("M") == len(wanted)
    select.click()
    expect(card(root, "rows")).to_contain_text(f"{len(wanted)} rows selected")
    settled(root)
    expect(select).to_be_hidden()
    assert notebook.value("w.selection") == wanted


def test_a_notebook_saved_without_state_shows_the_picture_and_only_then(page, lab):
    notebook = Notebook(page, lab)
    notebook.show(SLOW_START)
    notebook.command("docmanager:save")
    page.reload()
    settled(page.locator(".shandy"))
    outputs = page.locator(".jp-OutputArea").first
    assert page.evaluate(PAINTED) == 0
    assert not re.search("model not found|Explaining", outputs.inner_text())
    notebook.wait_for_kernel()
    notebook.close()
    page.reload()
    expect(page.locator(".jp-OutputArea-output.lm-Panel")).to_have_css("font-size", "0px")
    assert page.evaluate(PAINTED) == 1


def test_the_report_prints_light_and_whole_for_each_model(page, tmp_path):
    models = {"full": truth, "<b>plain</b>": lambda table: 3 * table.a}
    title = "</title><img src=x onerror=alert(1)> & more"
    page.emulate_media(color_scheme="dark")
    explorer = shandy.Explorer(models, X, y)
    root = open_export(page, explorer, tmp_path / "report.html", title=title, rows=[5, 9])
    assert page.title() == page.locator("h1").inner_text() == title
    report = page.locator(".shandy-report")
    expect(report.locator("h2")).to_have_text(
        ["Metrics", "Weak segments", "What matters", "Leading effects", "Rows"]
    )
    rmse = ((3 * X.a - y) ** 2).mean() ** 0.5
    for words in ("All · <b>plain</b>", f"{rmse:.2f}", "g = oak", "Why row id9?", "How does b act"):
        expect(report).to_contain_text(words)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(report).to_have_attribute("data-theme", "light")
    expect(root).to_be_hidden()
    expect(report.locator(":is(button, input, select, summary):visible")).to_have_count(0)
    is_cut = """(report) => [report, ...report.querySelectorAll(".shandy-scroller")].some((each) =>
        each.scrollHeight > each.clientHeight + 2 || each.scrollWidth > each.clientWidth + 2)"""
    assert not report.evaluate(is_cut)
