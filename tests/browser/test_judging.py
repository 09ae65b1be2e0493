"""The tabs that judge a model, in JupyterLab and in an exported file."""

from playwright.sync_api import expect

from tests.browser.hosts import card, chart, drag, point_in, settled

CLASSIFIER = """
from sklearn.linear_model import LogisticRegression
sold = np.where(y + np.random.default_rng(1).normal(0, 3, 300) > 3, "yes", "no")
model = LogisticRegression().fit(X[["a", "b"]], sold)
chances = model.predict_proba(X[["a", "b"]])[:, 1]
w = shandy.Explorer(model, X, sold); w
"""
WEAK = "w = shandy.Explorer(truth, X, y + 9 * (X.g == 'elm').to_numpy()); w"


def tab(root, name):
    return root.get_by_role("tab", name=name, exact=True)


def test_a_segment_is_reached_by_keyboard_and_the_header_follows(notebook):
    root = notebook.show(WEAK)
    height, keys = root.bounding_box()["height"], notebook.page.keyboard
    expect(tab(root, "Calibration")).to_have_count(0)
    tab(root, "Rows").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        keys.press(key)
    expect(tab(root, "Segments")).to_be_focused()
    segment = root.get_by_role("row").filter(has_text="g = elm").first
    segment.press("Enter")
    expect(segment).to_have_attribute("aria-selected", "true")
    assert notebook.value("w.selection == np.flatnonzero(X.g == 'elm').tolist()")
    assert notebook.value("w.row == w.selection[-1]")
    rmse = notebook.value("float(np.sqrt(np.mean((y + 9 - truth(X))[X.g == 'elm'] ** 2)))")
    expect(root.locator(".shandy-headline .shandy-chosen")).to_contain_text(f"{rmse:.2f}")
    for name in ("Groups", "Loss", "Actual"):
        tab(root, name).click()
    settled(root)
    expect(root.locator(".shandy-card:visible")).to_have_count(5)
    assert abs(root.bounding_box()["height"] - height) < 1


def test_the_threshold_is_dragged_and_a_count_selects_its_rows(notebook):
    root = notebook.show(CLASSIFIER)
    tab(root, "Calibration").click()
    curve = chart(root, "rows")
    expect(curve).to_contain_text("Actual share")
    drag(notebook.page, point_in(curve, 0.5, 0.5), point_in(curve, 0.75, 0.5))
    notebook.page.wait_for_timeout(100)
    settled(root)
    assert 0.7 < notebook.value("w.threshold") < 0.85
    missed = notebook.value("np.flatnonzero((sold == 'yes') & (chances < w.threshold)).tolist()")
    root.get_by_label(f"{len(missed)} rows of class yes are predicted as no").click()
    expect(card(root, "rows")).to_contain_text(f"{len(missed)} rows selected")
    assert notebook.value("w.selection") == missed


def test_without_y_there_are_no_tabs_and_the_list_of_rankings_leads_to_pairs(notebook):
    root = notebook.show("w = shandy.Explorer(truth, X); w")
    for name in ("rows", "features", "ale"):
        expect(card(root, name).get_by_role("tab")).to_have_count(0)
    expect(root.locator(".shandy-headline")).to_be_hidden()
    root.get_by_label("Rank by").select_option("Pairs")
    card(root, "features").get_by_role("option", name="b × g").click()
    expect(card(root, "ale")).to_contain_text("How do b and g interact?")
    tab(root, "Effect").click()
    expect(root.get_by_label("Rank by")).to_have_value("importance")


def test_a_slow_tab_is_pending_and_can_be_stopped_and_resumed(notebook):
    root = notebook.show(
        "delay = 0\n"
        "w = shandy.Explorer(lambda X: (time.sleep(delay * len(X)), truth(X))[1], X, y); w"
    )
    expect(card(root, "features")).not_to_have_attribute("aria-busy", "true")
    notebook.python("delay = 0.003")
    tab(root, "Loss").click()
    expect(card(root, "features")).to_have_attribute("aria-busy", "true")
    root.get_by_role("button", name="Stop").click()
    expect(card(root, "features")).to_contain_text("Stopped")
    notebook.python("delay = 0")
    root.get_by_role("button", name="Resume").click()
    expect(card(root, "features").get_by_role("option")).to_have_count(3)


def test_a_file_opens_on_the_open_tabs_and_offers_the_others(notebook, page, tmp_path):
    root = notebook.show(WEAK)
    for name in ("Segments", "Actual"):
        tab(root, name).click()
    expect(chart(root, "ale")).to_contain_text("predicted")
    notebook.python(f"w.to_html({str(tmp_path / 'tabs.html')!r})")
    page.goto((tmp_path / "tabs.html").as_uri())
    saved = page.locator(".shandy")
    expect(card(saved, "rows")).to_contain_text("g = elm")
    expect(saved.locator(".shandy-headline")).to_contain_text("RMSE")
    expect(tab(saved, "Groups")).to_have_count(1)
    card(saved, "features").get_by_role("option", name="g").first.click()
    expect(chart(saved, "ale")).to_contain_text("oak")
    tab(saved, "Rows").click()
    expect(saved.locator("table")).to_be_visible()
