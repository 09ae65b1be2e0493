"""Slow, failing and late: what a widget shows on the way, and where it ends."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.hosts import card, settled
from tests.widgets.helpers import X
from tests.widgets.media import TEXTS, mood

SLOW = (
    "model = Moody(truth); w = shandy.Explorer(model, X, y, feature='a', row=0)\n"
    "model.per_call = 0.15"
)
TEXT = (
    "model = Moody(mood)\n"
    "w = shandy.LimeTextExplainer(model, [*TEXTS, 'great plot'], output_names=['bad', 'good']); w"
)


def press(element, name):
    element.get_by_role("button", name=name, exact=True).first.click()


def test_assignments_reach_a_settled_page(notebook):
    root = notebook.show("w = shandy.Explorer(truth, X, y); w")
    expect(root.locator("[aria-busy]")).to_have_count(0)
    for level in ("oak", "elm"):
        notebook.python(f"w.selection = X.g == '{level}'")
        expect(root).to_contain_text(f"{(X.g == level).sum()} rows selected")
    for value in (7, 8):
        notebook.python(f"w.edits = {{'b': {value}}}")
        expect(card(root, "lime")).to_contain_text(f"b = {value}")
    for value in (20, 30):
        notebook.python(f"w.row = X[:1].assign(b={value})")
        expect(card(root, "lime")).to_contain_text(f"b = {value}")


def test_two_views_of_a_slow_widget_both_go_on(notebook):
    notebook.show(f"{SLOW}; display(w); w")
    one, other = notebook.page.locator(".shandy").all()
    for turn in range(3):
        one.locator("tbody tr").nth(turn).dispatch_event("click")
        card(other, "features").get_by_title("bgb"[turn], exact=True).dispatch_event("click")
    label = one.locator("tbody tr").nth(2).locator("td").first.inner_text()
    for root in (one, other):
        settled(root)
        expect(root).to_contain_text(f"Why row {label}?")
        expect(card(root, "ice")).to_contain_text("How does b act")


def test_a_widget_that_was_slow_to_load_still_hears_the_kernel(notebook):
    page = notebook.page
    # anywidget measures its 2 s with this.
    page.evaluate(
        "window.timeout = AbortSignal.timeout; AbortSignal.timeout = () => ({"
        "addEventListener: (_, expire) => { window.hasExpired = true; expire() } }); 0"
    )
    try:
        root = notebook.show("w = shandy.Explorer(truth, X, y); display(w); w.row = 5")
    finally:
        page.evaluate("AbortSignal.timeout = window.timeout; 0")
    assert page.evaluate("window.hasExpired")
    expect(root).to_contain_text("Why row id5?")
    root.locator("tbody td").first.click()
    expect(root).to_contain_text("Why row id299?")


def test_quick_clicks_mean_what_they_say(notebook):
    root = notebook.show(f"{SLOW}; w")
    for _ in range(4):
        root.get_by_label("Next page").click()
    settled(root)
    expect(root.get_by_label("Page", exact=True)).to_have_value("5")
    expect(root.locator("tbody td").first).to_have_text("id259")

    notebook.python("w.what_if = True; w.flip.target = 9.0; w.flip.visible = True")
    root.get_by_role("button", name="Apply").first.dblclick()
    settled(root)
    assert notebook.value("float(truth(X[:1].assign(**w.edits))[0])") >= 9


def test_old_numbers_are_dimmed_while_the_kernel_is_busy_and_work_can_be_stopped(notebook):
    root = notebook.show(f"{SLOW}; w")
    notebook.python("model.per_input = 0.01")
    root.locator("tbody td").first.click()
    lime = card(root, "lime")
    expect(lime).to_have_attribute("aria-busy", "true")
    expect(lime.locator(".shandy-figures").first).to_have_css("opacity", "0.35")
    expect(card(root, "ice")).not_to_have_attribute("aria-busy", "true")
    press(root, "Stop")
    expect(root).to_contain_text("Stopped, so the last change was not made.")
    settled(root)
    expect(lime).to_contain_text("Why row id0?")
    expect(lime.locator(".shandy-figures").first).to_have_css("opacity", "1")


def test_a_struck_word_never_gets_another_texts_number(notebook):
    root = notebook.show(TEXT)
    line = root.locator(".shandy-probe")
    root.get_by_label("Output").select_option("bad")
    press(card(root, "text"), "awful")
    expect(line).to_contain_text(f"gives {mood([TEXTS[0].replace('awful', '')])[0, 0]:.3f}")
    root.locator(".shandy-snippet").nth(2).click()
    expect(root.locator(".shandy-passage")).to_have_text("great plot")
    notebook.python("model.per_call = 0.5")
    press(card(root, "text"), "great")
    assert "gives" not in line.inner_text()
    expect(line).to_contain_text(re.compile(r"gives 0\.500 .* for bad"))


@pytest.mark.parametrize("trouble", ["model.failures = 1", "pass"])
def test_a_draft_stays_with_its_text_until_it_is_explained(notebook, trouble):
    root = notebook.show(TEXT)
    draft = root.get_by_label("Text to explain")
    press(root, "Edit")
    draft.fill("my great draft")
    root.locator(".shandy-snippet").nth(2).click()
    expect(root.locator(".shandy-passage")).to_have_text("great plot")
    expect(draft).to_be_hidden()
    root.locator(".shandy-snippet").first.click()
    settled(root)
    notebook.python(trouble)
    press(root, "Explain")
    if trouble != "pass":
        expect(root.get_by_role("alert")).to_contain_text("the server is down")
        expect(draft).to_have_value("my great draft")
        press(root, "Dismiss")
        press(root, "Explain")
    expect(root.locator(".shandy-passage")).to_have_text("my great draft")
    assert notebook.value("(w.index, w.text)") == (0, "my great draft")
