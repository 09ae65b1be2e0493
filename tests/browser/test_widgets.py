"""The five single widgets, and what any widget must survive."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.hosts import card, chart, drag_slider, open_more, pixels, point_in, settled

MAKERS = {
    "lime": "shandy.LimeExplainer(Model(), X)",
    "ice": "shandy.IceExplainer(Model(), X, 'a', kind='centered')",
    "ale": "shandy.AleExplainer(Model(), X, 'a')",
    "image": "shandy.LimeImageExplainer(corners, PICTURES, output_names=CORNERS, n_samples=128)",
    "text": "shandy.LimeTextExplainer(mood, TEXTS, output_names=['bad', 'good'])",
}
STATE = (
    "repr([getattr(w, name) for name in sorted(w.traits()) if name[0] != '_' and name != 'result'])"
)


@pytest.mark.parametrize("kind", MAKERS)
def test_every_control_changes_a_trait(notebook, kind):
    root = notebook.show(f"w = {MAKERS[kind]}; w")
    open_more(root)
    controls = root.locator(
        "input:is([type=checkbox], [type=range], [type=number]):visible, select:visible"
    )
    pressed = 0
    for control in controls.element_handles()[::-1]:
        if not control.is_visible():
            continue
        before, style = notebook.value(STATE), control.get_attribute("type")
        if style == "checkbox":
            control.click()
        elif style is None:
            control.select_option(
                index=control.evaluate("(it) => (it.selectedIndex + 1) % it.length")
            )
        elif style == "range":
            control.press("ArrowRight")
        else:
            control.fill("3")
            control.press("Enter")
        settled(root)
        assert notebook.value(STATE) != before, control.evaluate(
            "(it) => it.closest('label').innerText"
        )
        expect(root.get_by_role("alert")).to_have_count(0)
        pressed += 1
    assert pressed >= 9


def test_two_thousand_lines_keep_their_density(notebook):
    root = notebook.show(
        "many = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)), columns=['a', 'b'])\n"
        "shandy.IceExplainer(lambda table: table.b + 0.1 * table.a, many, 'a')"
    )
    opacity = pixels(chart(root, "ice").locator("canvas"))[..., 3]
    by_height = [band.mean() for band in np.array_split(opacity, 9)]
    assert by_height[4] > by_height[3] > by_height[2] > by_height[1] > 0
    assert (opacity >= 0.97 * opacity.max()).mean() < 0.03


def test_hover_names_a_row_by_its_label_and_a_click_selects_it(notebook):
    root = notebook.show("w = shandy.IceExplainer(truth, X, 'a'); w")
    place = point_in(chart(root, "ice"), 0.5, 0.08)
    notebook.page.mouse.move(*place)
    name = root.locator(".shandy-tooltip:visible strong")
    expect(name).to_have_text(re.compile(r"Row id\d+"))
    label = name.inner_text().split()[1]
    notebook.page.mouse.click(*place)
    settled(root)
    assert notebook.value("(X.index[w.row], X.g.iloc[w.row], int(X.b.iloc[w.row]))") == (
        label,
        "oak",
        9,
    )


def test_the_image_overlay(notebook):
    page = notebook.page
    root = notebook.show(
        "w = shandy.LimeImageExplainer(corners, PICTURES, output_names=CORNERS, "
        "segmentation='grid', n_segments=16, fill='black'); w"
    )
    expect(root.locator("button.shandy-class")).to_have_count(3)
    root.locator(".shandy-thumbnail").nth(1).click()
    expect(root.locator(".shandy-caption").first).to_contain_text("top right")
    settled(root)
    canvas = chart(root, "image").locator("canvas")
    red, _, blue, _ = pixels(canvas)[5, -5].astype(int)
    assert red > blue + 80
    leading = root.locator(".shandy-bar image").first.get_attribute("href")
    expect(root.locator(".shandy-gist img").first).to_have_attribute("src", leading)

    patch = point_in(canvas, 0.9, 0.1)
    page.mouse.move(*patch)
    expect(root.locator(".shandy-bar").first).to_have_class(re.compile("linked"))
    page.mouse.click(*patch)
    without = notebook.value("float(corners(PICTURES[1:2] * (PICTURES[1:2] < 255))[0, 1])")
    expect(root.locator(".shandy-probe")).to_contain_text(f"the model gives {without:.3f}")
    assert pixels(canvas)[15, -15, :3].tolist() == [0, 0, 0]

    last = notebook.value("w.result.predictions.idxmin()")
    root.get_by_label("Find another class").fill(last)
    root.get_by_label("Find another class").press("Enter")
    expect(root.locator("button.shandy-class")).to_have_count(4)
    assert notebook.value("w.result.output") == last


def test_a_slow_model_can_be_stopped(notebook):
    root = notebook.show(
        "slow = lambda batch: time.sleep(0.003 * len(batch)) or corners(batch)\n"
        "w = shandy.LimeImageExplainer(slow, PICTURES[0], n_samples=64); w"
    )
    notebook.python("w.n_samples = 30_000")
    expect(root).to_have_attribute("aria-busy", "true")
    expect(root.locator(".shandy-diagnostics > *").last).to_have_text(re.compile(r"Samples \d{3}"))
    root.get_by_role("button", name="Stop").click()
    settled(root)
    assert 64 < notebook.value("w.result.n_samples") < 30_000


def test_the_text_view(notebook):
    root = notebook.show(f"w = {MAKERS['text']}; w")
    word = card(root, "text").get_by_role("button", name="great").first
    word.hover()
    expect(root.locator(".shandy-bar.shandy-linked")).to_contain_text("great")
    word.click()
    expect(root.locator(".shandy-probe")).to_contain_text(f"gives {1 / (1 + np.e):.3f}")
    root.locator(".shandy-snippet").nth(1).click()
    expect(root.locator(".shandy-passage")).to_have_text("awful <img src=x onerror=alert(1)>")
    root.get_by_role("button", name="Edit").click()
    root.get_by_label("Text to explain").fill("👍🏽 مرحبا great")
    root.get_by_role("button", name="Explain").click()
    expect(root.locator(".shandy-word")).to_have_text(["👍🏽", "مرحبا", "great"])
    assert notebook.value("w.result.weights.index[0]") == "great"


def test_failures_show_in_place_and_the_next_change_works(notebook):
    root = notebook.show("model = Model(); w = shandy.LimeExplainer(model, X); w")

    def choose_row(row):
        root.get_by_label("Row position").fill(str(row))
        root.get_by_label("Row position").press("Enter")

    choose_row(999)
    expect(root.get_by_role("alert")).to_contain_text("out of range")
    notebook.python("model.trouble = lambda _: 1 / 0")
    choose_row(1)
    expect(root.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    notebook.python("model.trouble = lambda _: time.sleep(60)")
    choose_row(2)
    notebook.page.wait_for_timeout(1000)
    notebook.command("notebook:interrupt-kernel")
    expect(root.get_by_role("alert")).to_contain_text("Interrupted")
    expect(root).to_contain_text("Why row id0?")
    expect(root.get_by_label("Row position")).to_have_value("0")
    notebook.python("model.trouble = None")
    choose_row(3)
    expect(root).to_contain_text("Why row id3?")
    expect(root.get_by_role("alert")).to_have_count(0)


def test_rapid_changes_end_on_the_last(notebook):
    root = notebook.show("w = shandy.IceExplainer(truth, X, 'a'); w")
    root.get_by_label("Grid points").evaluate(
        """async (slider) => {
            for (let at = 0; at < 200; at++) {
                slider.value = 5 + ((at * 7) % 190);
                slider.dispatchEvent(new Event("input"));
                await new Promise((resolve) => setTimeout(resolve, 1));
            }
        }"""
    )
    settled(root)
    assert notebook.value("len(w.result.grid)") == 5 + 199 * 7 % 190
    notebook.python("for at in range(200): w.feature = 'abg'[at % 3]")
    expect(root).to_contain_text("How does b act")


def test_two_views_two_widgets_and_links_in_a_box(notebook):
    notebook.show(
        "one, two, slider = shandy.AleExplainer(truth, X, 'a', bins=40, height=130), "
        "shandy.AleExplainer(truth, X, 'b', bins=40, height=130), ipywidgets.IntSlider(40)\n"
        "ipywidgets.link((slider, 'value'), (one, 'bins')); seen = []\n"
        "one.observe(lambda change: seen.append(len(change.new.edges)), 'result')\n"
        "ipywidgets.VBox([slider, one, one, two])"
    )
    roots = notebook.page.locator(".shandy")
    expect(roots).to_have_count(3)
    drag_slider(roots.first.get_by_role("slider", name="Bins"), 0.1)
    settled(roots.first)
    bins = notebook.value("one.bins")
    assert notebook.value("(slider.value, seen[-1], two.bins)") == (bins, bins + 1, 40)
    expect(roots.nth(1).get_by_role("slider", name="Bins")).to_have_value(str(bins))
    expect(roots.nth(2).get_by_role("slider", name="Bins")).to_have_value("40")


def test_jslink_drives_a_trait(notebook):
    root = notebook.show(
        "w, box = shandy.IceExplainer(truth, X, 'a'), ipywidgets.IntText(100, description='Size')\n"
        "ipywidgets.jslink((box, 'value'), (w, 'grid_size')); ipywidgets.VBox([box, w])"
    )
    box = notebook.page.get_by_label("Size", exact=True)
    box.fill("12")
    box.press("Enter")
    expect(root.get_by_label("Grid points")).to_have_value("12")
    box.fill("-3")
    box.press("Enter")
    expect(root.get_by_role("alert")).to_contain_text("grid_size must be from 2")
    expect(box).to_have_value("12")
    assert notebook.value("len(w.result.grid)") == 12


def test_a_page_reload(notebook):
    root = notebook.show("w = shandy.Explorer(truth, X, y, row=5); w")
    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook.wait_for_kernel()
    expect(root).to_contain_text("Why row id5?")
    root.locator("tbody td").first.click()
    expect(root).to_contain_text("Why row id299?")
