"""The card of the row table, while its table is out of date."""

from playwright.sync_api import expect

from tests.browser.hosts import card, settled


def test_it_shows_progress_and_dims_its_note(notebook):
    root = notebook.show(
        "model = Moody(truth); w = shandy.Explorer(model, X, y, feature='a', X_test=X[:99], "
        "y_test=y[:99]); w"
    )
    notebook.python("model.per_call = 0.4")
    rows = card(root, "rows")
    root.get_by_role("button", name="Test", exact=True).click()
    expect(rows).to_have_attribute("aria-busy", "true")
    expect(rows.locator(".shandy-notes")).to_have_css("opacity", "0.35")
    expect(rows.locator("table")).to_have_css("opacity", "0.35")
    settled(root)
    expect(rows.locator(".shandy-notes")).to_have_css("opacity", "1")
    expect(rows).to_contain_text("99 rows.")
