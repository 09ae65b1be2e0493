"""The Explorer's table, scatter plot, selection and ranking."""

import numpy as np
import pandas as pd
import pytest

import shandy
from tests.columns import COLUMNS, N
from tests.widgets.helpers import Model, X, request, shown, truth, y


def listed(explorer):
    return [row["position"] for row in shown(explorer, "table")["rows"]]


def test_the_worst_rows_come_first():
    assert listed(shandy.Explorer(truth, X, y)) == list(range(299, 289, -1))
    assert listed(shandy.Explorer(truth, X)) == list(range(10))


def test_most_confidently_wrong_goes_by_label():
    model = Model()
    chances = model.predict_proba(X)
    labels = model.classes_[chances.argmax(axis=1)]
    surest = chances[:, 2].argmax()
    labels[surest] = 1
    explorer = shandy.Explorer(model, X, labels)
    assert listed(explorer)[0] == surest
    assert [row["is_wrong"] for row in shown(explorer, "table")["rows"][:2]] == [True, False]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("OAK", X.g == "oak"),
        ("b >= 8, g = elm", (X.b >= 8) & (X.g == "elm")),
        ("b > 7.5", X.b > 7.5),
        ("id29", X.index.str.contains("id29")),
        ("#42", np.arange(300) == 42),
        ("zzz > 1", np.zeros(300, bool)),
    ],
)
def test_search(query, wanted):
    explorer = shandy.Explorer(truth, X)
    assert request(explorer, {"rows.search": query})["error"] is None
    assert shown(explorer, "table")["total"] == wanted.sum()
    assert listed(explorer) == list(np.flatnonzero(wanted)[:10])


def test_every_row_of_a_million_can_be_reached_and_few_travel():
    big = pd.DataFrame({"a": np.arange(1e6), "b": np.arange(10**6) % 7})
    explorer = shandy.Explorer(lambda table: table.a + table.b, big, big.a)
    request(explorer)
    assert "A sample of 20,000 of 1,000,000" in shown(explorer, "table")["note"]
    request(explorer, {"rows.search": "#777777"})
    assert listed(explorer) == [777_777]
    request(explorer, {"rows.search": "", "rows.sort": 0, "rows.descending": False})
    request(explorer, {"rows.page": 99_999})
    assert listed(explorer) == list(range(999_990, 10**6))
    assert "sample of 2,000" in shown(explorer, "ranking")["note"]
    assert shown(explorer, "scatter")["x"]["shape"] == [20_000]


def test_features_of_a_wide_table_are_ranked_as_they_are_seen():
    wide = np.random.default_rng(0).normal(size=(60, 300))
    explorer = shandy.Explorer(
        lambda batch: 2 * batch[:, 250] + batch[:, 7], wide, n_samples=512, related=False
    )
    request(explorer)
    scores = {item["feature"]: item["importance"] for item in shown(explorer, "ranking")["items"]}
    assert sorted(scores, key=scores.get)[-2:] == [7, 250]
    unseen = min(set(range(300)) - scores.keys())
    request(explorer, {"ranking.wanted": [unseen]})
    assert shown(explorer, "ranking")["items"][-1]["feature"] == unseen


def test_every_kind_of_column_can_be_shown_in_every_place(tmp_path):
    table = pd.DataFrame(COLUMNS)
    explorer = shandy.Explorer(
        lambda batch: batch["float"] * batch["int8"],
        table,
        np.zeros(N),
        what_if=True,
        n_samples=128,
        grid_size=8,
        sample_size=40,
        related=False,
    )
    for position, name in enumerate(table):
        places = ("feature", "rows.x", "rows.sort", "ice.color_by")
        status = request(explorer, dict.fromkeys(places, position), finish=False)
        assert (status["error"], explorer.ice.result.feature) == (None, name)
        lines, curve = shown(explorer, "ice")["lines"], shown(explorer, "ale")["curve"]
        assert lines["shapes"]["shape"][1] == len(lines["axis"]["labels"]) + lines["has_missing"]
        assert curve["values"]["shape"] == [len(curve["axis"]["labels"])]
        typed = shown(explorer, "fields")[position]["value"]
        assert request(explorer, {f"edit.{position}": typed}, finish=False)["error"] is None
        explorer.edits = {}
    explorer.to_html(tmp_path / "all.html", rows=[0, 2])
    assert (tmp_path / "all.html").stat().st_size < 1e6


def test_a_search_with_no_match_on_a_classifier():
    explorer = shandy.Explorer(Model(), X, X.b % 3 + 1)
    assert request(explorer, {"rows.search": "zzz"})["error"] is None
    assert listed(explorer) == []
    request(explorer, {"rows.search": "Actual = 2"})
    assert shown(explorer, "table")["total"] == (X.b % 3 == 1).sum()


def test_test_rows_without_targets_leave_the_training_order_alone():
    explorer = shandy.Explorer(truth, X, y, X_test=X[:50])
    request(explorer)
    explorer.use_test = True
    request(explorer)
    assert (listed(explorer)[0], shown(explorer, "about")["has_y"]) == (0, False)
    explorer.use_test = False
    request(explorer)
    assert listed(explorer)[0] == 299


def test_a_selection_is_marked_in_the_table_and_a_reordered_mask_refused():
    explorer = shandy.Explorer(truth, X)
    explorer.selection = X.b > 4
    request(explorer)
    assert shown(explorer, "table")["selected"] == list(np.flatnonzero(X.b[:10] > 4))
    with pytest.raises(ValueError, match="another order"):
        explorer.selection = (X.b > 4).sort_values()


def test_the_ranking_gives_the_scores_of_ale_all():
    explorer = shandy.Explorer(truth, X)
    request(explorer)
    scores = {
        X.columns[item["feature"]]: item["importance"]
        for item in shown(explorer, "ranking")["items"]
    }
    assert scores == pytest.approx(shandy.ale_all(truth, X).importance.to_dict())
