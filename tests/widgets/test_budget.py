"""No request gives a model more than the budget, and a refusal names a budget that does."""

import re

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

import shandy
from tests.costly import FUNCTIONS, WIDGETS, Paid, X, Y, of_rows, table
from tests.widgets.helpers import request, shown


def named_least(call, model, budget):
    with pytest.raises(shandy.ShandyError, match="the least that would do") as refusal:
        call(model, budget=budget)
    assert model.count <= budget
    return int(re.findall(r"\d[\d,]*", str(refusal.value))[-1].replace(",", ""))


class PaidClassifier:
    """Its probabilities tie for many inputs, so that `predict` is asked too."""

    classes_ = np.array(["no", "yes"])

    def __init__(self):
        self.count = 0

    def predict_proba(self, rows):
        self.count += len(rows)
        share = np.round(4 / (1 + np.exp(-of_rows(rows)))) / 4
        return np.column_stack([1 - share, share])

    def predict(self, rows):
        return self.classes_[(self.predict_proba(rows)[:, 1] >= 0.5).astype(int)]


def test_every_public_function_and_widget_is_covered():
    import inspect

    import tests.costly

    names = [name for name in shandy.__all__ if not name.endswith(("Result", "Error"))]
    source = inspect.getsource(tests.costly)
    assert [name for name in names if f"shandy.{name}(" not in source] == ["Comparison"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_keeps_within_any_budget(name):
    function, call = FUNCTIONS[name]
    least = named_least(call, Paid(function), 1)
    assert named_least(call, Paid(function), least - 1) == least
    for budget in (least, least + 1, 2 * least + 7, least + 700, least + 4000):
        found = call(model := Paid(function), budget=budget)
        assert 0 < model.count <= budget
    in_small_batches = call(Paid(function), budget=budget, batch_size=97)
    assert_frame_equal(in_small_batches.to_frame(), found.to_frame())


@pytest.mark.parametrize(
    "keywords", [{}, {"threshold": 0.5, "response_method": "decision_function"}]
)
@pytest.mark.parametrize("name", ["lime", "flip", "ice", "metrics", "weak_segments", "Explorer"])
def test_predict_and_other_scales_are_counted(name, keywords):
    needs_y = name in ("metrics", "weak_segments", "Explorer")
    third = np.where(Y > 0, "yes", "no") if needs_y else "x0" if name == "ice" else 3

    def call(model, budget):
        return getattr(shandy, name)(model, X, third, budget=budget, **keywords)

    least = named_least(call, PaidClassifier(), 1)
    for budget in (least, 3 * least):
        found = call(model := PaidClassifier(), budget)
        if name == "Explorer":
            assert request(found)["error"] is None
        assert model.count <= budget


@pytest.mark.parametrize("name", WIDGETS)
def test_each_action_in_a_widget_keeps_within_the_budget(name, tmp_path):
    function, create = WIDGETS[name]
    least = named_least(create, Paid(function), 1)
    assert named_least(create, Paid(function), least - 1) == least
    for budget in (least, 3 * least + 500):
        widget = create(model := Paid(function), budget=budget)
        changes = [
            None,
            {"random_state": 1},
            {"index": 1} if name in ("Text", "Image") else {"row": 9},
        ]
        changes += [{"feature": 3}] * hasattr(widget, "feature")
        before = 0
        for change in changes:
            status = request(widget, change)
            assert (status["error"], status["pending"]) == (None, {})
            assert model.count - before <= budget
            before = model.count
        widget.to_html(tmp_path / "file.html")
        assert model.count - before <= budget


def test_the_budget_is_a_trait_whose_refusal_changes_nothing():
    widget = shandy.LimeExplainer(model := Paid(), X, 3)
    with pytest.raises(shandy.ShandyError, match="the least that would do"):
        widget.budget = 5
    assert widget.budget is None
    before, widget.budget, widget.row = model.count, 200, 4
    assert_frame_equal(widget.result.to_frame(), shandy.lime(of_rows, X, 4, budget=200).to_frame())
    assert model.count - before <= 2 * 200
    assert request(widget)["n_inputs"] == model.count


def test_a_tab_is_a_request_of_its_own():
    explorer = shandy.Explorer(model := Paid(), X, Y, budget=5000)
    request(explorer)
    for tab in ("segments", "losses", "pairs", "actual", "groups"):
        before = model.count
        assert request(explorer, {f"{tab}.is_open": True})["error"] is None
        assert model.count - before <= 5000
    assert request(explorer, {"random_state": 2})["error"] is None


@pytest.mark.parametrize(("n_rows", "has_y"), [(5000, False), (30_000, True)])
def test_every_card_has_a_draft_within_20_000_rows(n_rows, has_y):
    rows = table(n_rows, 13)
    y = of_rows(rows) + np.arange(n_rows) % 977 / 100 + np.arange(n_rows) / 10**6
    explorer = shandy.Explorer(model := Paid(), rows, y if has_y else None)
    explorer._repr_mimebundle_()
    assert model.count <= 20_000
    assert shown(explorer, "status")["n_inputs"] == model.count
    assert len(shown(explorer, "table")["rows"]) == 10
    assert len(shown(explorer, "ranking")["items"]) == 13
    assert all(shown(explorer, slot) for slot in ("scatter", "lime", "ice", "ice_marks", "ale"))

    assert request(explorer)["pending"] == {}
    assert explorer.row == shown(explorer, "table")["rows"][0]["position"]
    expected = shandy.ale(of_rows, rows, explorer.feature)
    np.testing.assert_array_equal(explorer.ale.result.values, expected.values)


def test_drafts_can_be_stopped_and_clicked():
    explorer = shandy.Explorer(model := Paid(), table(6000, 5), np.zeros(6000))
    before = model.count
    status = request(explorer, {"do.stop": True})
    assert model.count - before <= 32
    assert status["pending"]["ice"] == {"share": 0, "is_draft": True, "is_halted": True}
    assert request(explorer, {"row": 5})["error"] is None
    assert explorer.row == 5


def test_a_local_model_opens_finished():
    explorer = shandy.Explorer(LogisticRegression().fit(X, Y > 0), X)
    assert "ice" not in shown(explorer, "status")["pending"]


def test_a_wide_explorer_names_a_least_budget_that_works():
    def create(model, budget):
        return shandy.Explorer(model, table(100, 70), budget=budget)

    least = named_least(create, Paid(), 1)
    explorer = create(model := Paid(), least)
    assert request(explorer, {"ranking.wanted": [68, 69]})["error"] is None
    assert {68, 69} <= {item["feature"] for item in shown(explorer, "ranking")["items"]}
    assert model.count <= 2 * least


@pytest.mark.parametrize("n_columns", [40, 200])
def test_a_wide_table_has_its_drafts_within_20_000_rows(n_columns):
    rows = table(6000, n_columns)
    explorer = shandy.Explorer(model := Paid(lambda batch: batch.x31), rows, rows.x2)
    assert "Drafts from" in explorer._repr_mimebundle_()[0]["text/plain"]
    assert model.count <= 20_000
    assert explorer.feature == "x31"
    assert all(shown(explorer, slot) for slot in ("scatter", "ranking", "lime", "ice", "ale"))
    explorer.ice.result  # noqa: B018 (reading it finishes the views)
    assert "Drafts from" not in repr(explorer)


def test_an_export_does_not_shuffle_a_wide_paid_table_unasked(tmp_path):
    rows, sizes = table(40, 70), []
    for is_open in (False, True):
        explorer = shandy.Explorer(model := Paid(), rows, rows.x2, n_samples=64, grid_size=5)
        request(explorer, {"losses.is_open": is_open})
        explorer.to_html(tmp_path / "report.html", rows=[0])
        sizes.append(model.count)
    assert sizes[1] - sizes[0] > 40 * 70
