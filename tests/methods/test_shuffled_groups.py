"""Importance by loss, of features that move together."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor

import shandy
from tests.widgets.test_judging import opened, shown

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(600, 4)), columns=list("abcd"))
X["b"] = X["a"] + 0.1 * X["b"]
SERIES = RNG.normal(size=(300, 4, 2))


def gap(rows):
    return rows["a"] - rows["b"] + rows["c"]


def load(rows):
    return rows[:, :, 1].sum(axis=1)


@pytest.mark.parametrize(("groups", "name"), [({"twins": ["a", "b"]}, "twins"), ("auto", "a & b")])
def test_a_groups_columns_come_from_one_row(groups, name):
    found = shandy.permutation_importance(gap, X, gap(X), feature_groups=groups, n_repeats=20)
    assert found.groups == {name: ("a", "b")}
    assert list(found.importance.index) == ["c", name, "d"]
    assert found.importance[name] == pytest.approx(2 * (X["a"] - X["b"]).var(), rel=0.1)


def test_trees_give_what_their_predictions_do():
    y = X["a"] * X["c"] + X["d"]
    model, groups = GradientBoostingRegressor(n_estimators=30).fit(X, y), {"g": list("abc")}
    walked, called = (
        shandy.permutation_importance(each, X, y, feature_groups=groups).to_frame()
        for each in (model, lambda rows: model.predict(rows))
    )
    pd.testing.assert_frame_equal(walked, called)


def test_a_sequence_is_ranked_by_its_variables():
    arguments, names = (load, SERIES, load(SERIES)), {"feature_names": ["idle", "load"]}
    found = shandy.permutation_importance(*arguments, n_repeats=20, **names)
    expected = {"load": 2 * load(SERIES).var(), "idle": 0}
    assert found.importance.to_dict() == pytest.approx(expected, rel=0.1)
    assert len(shandy.permutation_importance(*arguments, window=1).importance) == 8
    first, _ = shown(opened(shandy.Explorer(*arguments, **names), "losses"), "losses")["items"]
    assert (first["name"], first["features"]) == ("load", [9])


def test_no_step_is_half_padded():
    padded = SERIES * (np.arange(4) <= np.arange(300)[:, None] % 4)[:, :, None]

    def model(rows):
        assert ((rows[:, :, 0] == 0) == (rows[:, :, 1] == 0)).all()
        return load(rows)

    found = shandy.permutation_importance(model, padded, load(padded), n_repeats=20, padding=0)
    assert found.importance.iloc[0] == pytest.approx(2 * load(padded).var(), rel=0.1)


def test_the_explorers_ranking_follows_limes_groups():
    explorer = opened(shandy.Explorer(gap, X, gap(X), n_samples=64), "losses")
    explorer.lime.feature_groups = {"twins": ["b", "a"]}
    items = shown(opened(explorer, "losses"), "losses")["items"]
    assert [each["name"] for each in items] == ["c", "twins", "d"]


def test_the_column_that_groups_the_metrics_is_a_trait():
    explorer = shandy.Explorer(gap, X.assign(e=X["d"] > 0), gap(X), by="a", n_samples=64)
    explorer.by = "e"
    assert shown(opened(explorer, "groups"), "groups")["name"] == "e"
    assert "by='e'" in explorer.to_code().replace('"', "'")
    for wrong, cause in (("f", "no feature 'f'"), (X["a"], "a column's name")):
        with pytest.raises(shandy.ShandyError, match=cause):
            explorer.by = wrong
    assert explorer.by == "e"
