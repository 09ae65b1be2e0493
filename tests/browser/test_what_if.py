"""Limits and ways in What if, on real data."""

from playwright.sync_api import expect

from tests import datasets
from tests.browser.hosts import card, settled

ADULT = """
from sklearn.ensemble import HistGradientBoostingClassifier
from tests import datasets
A, income = datasets.adult()
A = A.astype(dict.fromkeys(A.select_dtypes(exclude="number"), "category"))
model = HistGradientBoostingClassifier(max_iter=30, random_state=0)
model.fit(A.drop(columns=["sex", "race"]), income)
w = shandy.Explorer(model, A, income, row=0, what_if=True, threshold=0.4)
w
"""


def set_limits(root):
    for name in ("age", "capital-gain", "occupation"):
        root.get_by_label("Limit a feature").select_option(label=name)
    root.get_by_label("Limit of capital-gain", exact=True).select_option(label="in a range")
    root.get_by_label("Highest capital-gain").fill("3000")
    root.get_by_label("Highest capital-gain").press("Enter")
    root.get_by_text("14 of 14 levels").click()
    root.get_by_role("button", name="Exec-managerial").click()
    settled(root)


def test_limits_are_edited_and_any_way_is_applied(notebook):
    datasets.adult()  # skips without the data
    root = notebook.show(ADULT)
    editor = card(root, "what-if")
    expect(editor.get_by_label("Lock sex")).to_have_count(0)
    set_limits(root)
    limits = notebook.value("w.flip.limits")
    assert (limits["age"], limits["capital-gain"]) == ("only up", (None, 3000))
    assert "Sales" in limits["occupation"]
    assert "Exec-managerial" not in limits["occupation"]

    root.get_by_label("Lowest capital-gain").fill("5000")
    root.get_by_label("Lowest capital-gain").press("Enter")
    expect(root.get_by_text("put the low end first")).to_be_visible()
    expect(root.get_by_label("Lowest capital-gain")).to_have_value("")

    root.get_by_role("button", name="Find the smallest flip").click()
    expect(root.get_by_role("button", name="Apply")).to_have_count(3)
    second = notebook.value("[each.feature for each in w.flip.result.ways[1].changes]")
    root.get_by_role("button", name="Apply").nth(1).click()
    settled(root)
    assert notebook.value("list(w.edits)") == second
    notebook.python("edited = A[:1].assign(**w.edits).astype(A.dtypes)[model.feature_names_in_]")
    assert notebook.value("bool(model.predict_proba(edited)[0, 1] >= 0.4)")

    root.get_by_label("Remove the limit of age").click()
    settled(root)
    assert "age" not in notebook.value("w.flip.limits")
