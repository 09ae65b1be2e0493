"""LIME's heat map for a sequence, live and in an exported file."""

from playwright.sync_api import expect

from tests.browser.hosts import card, pixels, point_in, settled

EXPLORER = """
windows = np.random.default_rng(0).normal(size=(80, 6, 2))
windows[0, -1, 0] = 3
w = shandy.Explorer(lambda b: 2 * b[:, -1, 0], windows, feature_names=["temp", "wind"])
w
"""


def warm_share(root):
    """How much of the heat map's top lane raises the output."""
    cells = pixels(root.locator(".shandy-series canvas")).astype(int)
    lane = cells[len(cells) // 3]
    lane = lane[lane[:, 3] > 0]
    return (lane[:, 0] > lane[:, 2] + 60).mean()


def test_the_heat_map_is_read_switched_and_exported(notebook, page, tmp_path):
    root = notebook.show(EXPLORER)
    heat = root.locator(".shandy-series")
    assert abs(warm_share(root) - 1 / 6) < 0.03
    heat.focus()
    heat.press("ArrowRight")
    expect(heat.locator(".shandy-tooltip")).to_contain_text("temp[5] = 3.00")
    expect(card(root, "lime").locator(".shandy-linked")).to_contain_text("temp[5]")

    card(root, "lime").get_by_label("Download the chart").click()
    with notebook.page.expect_download() as download:
        card(root, "lime").get_by_label("Download as SVG").click()
    notebook.page.keyboard.press("Escape")
    drawing = download.value.path().read_text()
    assert "<image" in drawing
    assert ">wind<" in drawing

    root.get_by_label("Weigh", exact=True).select_option(label="3 steps")
    expect(card(root, "lime")).to_contain_text("temp[3–5]")
    settled(root)
    assert abs(warm_share(root) - 1 / 2) < 0.03
    notebook.python(f"w.to_html({str(tmp_path / 'shared.html')!r})")

    root.get_by_label("Weigh", exact=True).select_option(label="variables")
    expect(card(root, "lime")).to_contain_text("temp = ")
    settled(root)
    notebook.page.mouse.click(*point_in(heat, 0.6, 0.2))
    expect(card(root, "ice")).to_contain_text("temp at all steps")
    assert notebook.value("(w.lime.window, w.feature)") == ("all", "temp")

    page.goto((tmp_path / "shared.html").as_uri())
    shared = card(page, "lime").first  # the report for print has the card too
    expect(shared.locator(".shandy-series-line")).to_have_count(2)
    assert abs(warm_share(shared) - 1 / 2) < 0.03
