"""Several models in JupyterLab."""

from playwright.sync_api import expect

from tests.browser.hosts import card, settled

SETUP = "from tests.methods.test_comparing import MODELS, X, y, gbm\n"


def test_from_which_is_better_to_where_and_why(notebook):
    alone = notebook.show(SETUP + "shandy.Explorer(gbm, X, y, feature='a')")
    height = alone.bounding_box()["height"]
    root = notebook.show("w = shandy.Explorer(MODELS, X, y, feature='a'); w")
    assert root.bounding_box()["height"] == height
    for name in ("ale", "ice"):
        expect(card(root, name).locator(".shandy-tag.shandy-rival")).to_have_text("gbm")
    expect(card(root, "lime").locator("path.shandy-rival")).to_have_count(3)
    for name, rmse in notebook.value(
        "{k: float(r.values.rmse) for k, r in shandy.metrics(MODELS, X, y).items()}"
    ).items():
        column = root.locator(".shandy-stack", has_text=name)
        expect(column.locator("strong").first).to_have_text(f"{rmse:.2f}")
    root.get_by_label("Model", exact=True).select_option("gbm")
    expect(card(root, "ale").locator(".shandy-tag.shandy-rival")).to_have_text("glm")
    assert notebook.value("w.model_name") == "gbm"

    root.get_by_role("tab", name="Disagreement").click()
    root.get_by_role("grid", name="Segments").get_by_role("row").nth(1).click()
    settled(root)
    notebook.python("s = shandy.disagreement(dict(reversed(MODELS.items())), X).segments[0]")
    assert notebook.value("w.selection == s.rows.tolist() and w.row == s.worst_row")
    expect(card(root, "lime")).to_contain_text(f"differ on row {notebook.value('w.row')}?")
    assert root.bounding_box()["height"] <= height


def test_single_widgets_switch_models_and_overlay_the_test_rows(notebook):
    root = notebook.show(SETUP + "shandy.AleExplainer(MODELS, X, 'g', X_test=X[:99])")
    root.get_by_label("Both").check()
    expect(root.locator(".shandy-tag.shandy-rival")).to_have_count(2)
    root = notebook.show("shandy.LimeExplainer(MODELS, X)")
    root.get_by_label("Model", exact=True).select_option("gbm")
    expect(root.locator(".shandy-bars .shandy-tick")).to_contain_text("glm: ")


def test_the_header_has_room_for_both_models_on_test_rows_and_the_selection(notebook):
    root = notebook.show(
        SETUP + "shandy.Explorer(MODELS, X, y, X_test=X[:99], y_test=y[:99], selection=range(50))"
    )
    for label in ("gbm, test", "gbm, selected"):
        expect(root.locator(".shandy-stack", has_text=label)).to_be_in_viewport(ratio=0.9)
    root.get_by_role("tab", name="Actual").click()
    expect(card(root, "ale")).to_contain_text("predicted by glm")
