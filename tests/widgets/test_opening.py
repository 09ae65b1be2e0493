"""Where an Explorer opens, and the order of its table's columns."""

import numpy as np
import pandas as pd
import pytest

import shandy
from tests.widgets.helpers import Model, X, request, shown, truth, y

WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 40))).add_prefix("x")


def misleading(table):
    """A screen picks x0 or x1, which act only together; x37 has the largest effect of its own."""
    return 3 * table.x0 * table.x1 + 1.5 * table.x37 + 0.9 * table.x35


def on_screen(explorer):
    return WIDE.columns[shown(explorer, "status")["values"]["feature"]]


def open_wide(**keywords):
    return shandy.Explorer(misleading, WIDE, WIDE.x37, n_samples=64, related=False, **keywords)


def test_it_opens_on_the_row_at_the_top_of_the_table():
    assert shandy.Explorer(truth, X, y).row == 299
    assert shandy.Explorer(truth, X, y, row=0).row == 0
    assert shandy.Explorer(truth, X).row == 0
    weights = np.where(np.arange(300) == 200, 5, 1)
    weighted = shandy.Explorer(truth, X, y, sample_weight=weights)
    assert weighted.row == shown(weighted, "table")["rows"][0]["position"] == 200


def test_the_output_is_the_class_predicted_for_the_worst_row():
    chances = Model().predict_proba(X)
    explorer = shandy.Explorer(Model(), X, np.ones(300, int))
    assert (explorer.row, explorer.output) == (chances[:, 2].argmax(), 3)


def test_the_feature_and_the_columns_follow_the_ranking():
    explorer, ranked = open_wide(), list(shandy.ale_all(misleading, WIDE).importance.index)
    assert on_screen(explorer) != ranked[0] == "x37"
    request(explorer)
    assert on_screen(explorer) == "x37"
    titles = [each["title"] for each in shown(explorer, "table")["columns"] if each["key"] >= 0]
    assert titles[:4] == ranked[:4]


def test_python_reads_the_final_feature_with_no_browser():
    assert open_wide().feature == open_wide().ale.result.feature == "x37"


@pytest.mark.parametrize(
    "choose",
    [
        lambda explorer, name: setattr(explorer, "feature", name),
        lambda explorer, name: request(explorer, {"feature": int(name[1:])}, finish=False),
        lambda explorer, _: setattr(explorer.ice, "grid", [0, 1]),
    ],
)
def test_a_choice_of_the_feature_on_screen_stays(choose):
    explorer = open_wide()
    choose(explorer, first := on_screen(explorer))
    request(explorer)
    assert explorer.feature == first != "x37"


@pytest.mark.parametrize("is_early", [True, False])
def test_it_does_not_matter_when_something_else_is_changed(is_early):
    models = {"first": misleading, "second": lambda table: table.x5}
    explorer = shandy.Explorer(models, WIDE, WIDE.x37, n_samples=64, related=False)
    if not is_early:
        request(explorer)
    request(explorer, {"model_name": "second", "row": 7})
    assert (on_screen(explorer), explorer.row) == ("x37", 7)


@pytest.mark.parametrize("is_early", [True, False])
def test_the_worst_of_many_rows_is_that_of_the_first_model(is_early):
    table = pd.DataFrame({"a": np.arange(20_000.0)})
    models = {"low": lambda batch: 0 * batch.a, "high": lambda batch: 0 * batch.a + 20_000}
    explorer = shandy.Explorer(models, table, table.a, n_samples=64, sample_size=50, grid_size=4)
    if not is_early:
        request(explorer)
    request(explorer, {"model_name": "high"})
    assert explorer.row == 19_999
