"""Brushes in JupyterLab, and exported files beside the view that they were made from."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import shandy
from tests.browser.hosts import card, chart, drag, pixels, point_in, settled
from tests.widgets.helpers import X, truth, y


def open_file(page, path):
    page.goto(path.as_uri())
    root = page.locator(".shandy")
    settled(root)
    expect(root.locator("[data-pending]")).to_have_count(0)
    return root


def ink(root, name):
    """How a chart's ink is spread over a coarse grid."""
    alpha = pixels(chart(root, name).locator("canvas"))[..., 3].astype(float)
    cells = [
        [cell.sum() for cell in np.array_split(band, 6, 1)] for band in np.array_split(alpha, 6)
    ]
    return np.ravel(cells)


@pytest.mark.parametrize("kind", ["raw", "centered"])
def test_densities_look_like_the_lines_and_points(page, tmp_path, kind):
    explorer = shandy.Explorer(truth, X, y, feature="b")
    inks = []
    for rows in (None, "all"):
        explorer.to_html(tmp_path / "file.html", rows=rows)
        root = open_file(page, tmp_path / "file.html")
        root.get_by_label("Curves").select_option(kind)
        inks.append([ink(root, "ice"), ink(root, "rows")])
    for density, marks in zip(*inks, strict=True):
        assert np.corrcoef(density, marks)[0, 1] > 0.8


def test_a_default_file_switches_rows_and_centres_but_has_no_brush(page, tmp_path):
    explorer = shandy.Explorer(truth, X, y, feature="b", X_test=X, y_test=y, use_test=True)
    explorer.selection = X.g == "oak"
    explorer.to_html(tmp_path / "file.html")
    root = open_file(page, tmp_path / "file.html")
    expect(page.locator("main > p")).to_contain_text("From 300 test rows.")
    root.get_by_title("id299").click()
    expect(chart(root, "ice")).to_contain_text("row id299")
    root.get_by_label("Curves").select_option("centered")
    root.get_by_label("Centre at").select_option("9")
    expect(chart(root, "ice")).to_contain_text("change from 9")
    for name in ("ice", "rows"):
        drag(page, point_in(chart(root, name), 0.2, 0.2), point_in(chart(root, name), 0.9, 0.7))
    expect(root).to_contain_text(f"{(X.g == 'oak').sum()} rows selected")
    expect(chart(root, "ice").locator(".shandy-tag.shandy-selected")).to_have_text("selected")


def test_brushes_and_both_exports(notebook, page, tmp_path):
    lab = notebook.page
    root = notebook.show(
        "big = pd.concat([X] * 80, ignore_index=True)\n"
        "w = shandy.Explorer(truth, big, feature='g', sample_size=200, n_samples=256); w"
    )
    rows, ice = chart(root, "rows"), chart(root, "ice")
    card(root, "rows").get_by_label("x", exact=True).select_option("g")
    settled(root)
    drag(lab, point_in(rows, 0.85, 0.02), point_in(rows, 0.88, 0.95))
    expect(root).to_contain_text(f"{80 * (X.g == 'oak').sum():,} rows selected")
    assert notebook.value("w.selection == np.flatnonzero(big.g == 'oak').tolist()")

    strip = ice.locator(".shandy-strip").first
    lab.mouse.click(*point_in(strip, 0.1, 0.8))
    expect(root).to_contain_text(f"{80 * (X.g == 'ash').sum():,} rows selected")

    drag(lab, point_in(ice, 0.7, 0.1), point_in(ice, 0.95, 0.4))
    expect(root).to_contain_text("of 200 drawn rows selected")

    notebook.python("w.selection = np.setdiff1d(range(99), w.ice.result.rows)[:8]")
    expect(ice).to_have_attribute("aria-label", re.compile("^208 lines"))

    for choice, words in [("Summary", "five rows or more"), ("Every plotted row", "every plotted")]:
        root.get_by_label("Export HTML").click()
        with lab.expect_download() as download:
            root.get_by_role("button", name=choice).click()
        download.value.save_as(tmp_path / "file.html")
        expect(open_file(page, tmp_path / "file.html")).to_contain_text("8 rows selected")
        expect(page.locator("main > p")).to_contain_text(words)
