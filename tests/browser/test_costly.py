"""A model that is paid by the input: the count, the budget and Retry, in a real page."""

from playwright.sync_api import expect

from tests.browser.hosts import card, settled

OPEN = (
    "from tests import costly\n"
    "model = costly.Paid()\n"
    "w = shandy.Explorer(model, costly.X[:400], costly.Y[:400], feature='x0', batch_size=2000); w"
)


def test_the_count_the_budget_and_retry(notebook):
    root = notebook.show(OPEN)
    activity = root.locator(".shandy-activity")
    expect(activity).not_to_have_attribute("data-state", "working")
    expect(activity).to_contain_text(f"{notebook.value('model.count'):,} inputs")

    notebook.python("model.quota = model.count + 15_000")
    card(root, "features").get_by_role("option", name="x3").first.click()
    expect(root.get_by_role("alert")).to_contain_text("429, slow down")
    paid = notebook.python("model.quota = np.inf", "model.count")
    root.get_by_role("button", name="Retry").click()
    expect(card(root, "ice")).to_contain_text("How does x3 act")
    settled(root)
    assert notebook.value("model.count") - paid < 400 * 100

    activity.locator("summary").click()
    activity.get_by_label("Budget", exact=True).fill("5")
    notebook.page.keyboard.press("Enter")
    expect(root.get_by_role("alert")).to_contain_text("the least that would do")
    paid = notebook.value("model.count")
    if not activity.get_by_label("Budget", exact=True).is_visible():
        activity.locator("summary").click()
    activity.get_by_label("Budget", exact=True).fill("4000")
    notebook.page.keyboard.press("Enter")
    expect(card(root, "features")).to_contain_text("within the budget")
    settled(root)
    assert notebook.value("model.count") - paid <= 4000


def test_a_narrow_header_keeps_its_metrics_while_work_runs(notebook):
    root = notebook.show(OPEN.replace("feature=", "layout={'width': '760px'}, feature="))
    expect(root.locator(".shandy-headline")).to_contain_text("RMSE")
    notebook.python(
        "model.function = lambda rows: (time.sleep(len(rows) / 4e3), costly.of_rows(rows))[1]"
    )
    card(root, "features").get_by_role("option", name="x3").first.click()
    stop = root.get_by_role("button", name="Stop")
    expect(stop).to_be_visible()
    metric = root.locator(".shandy-headline").get_by_text("RMSE")
    expect(metric).to_be_visible()
    own, beside = metric.bounding_box(), stop.bounding_box()
    assert own["x"] + own["width"] <= beside["x"]
    assert abs(own["y"] - beside["y"]) < 20
    stop.click()
