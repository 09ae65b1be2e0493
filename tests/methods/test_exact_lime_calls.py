"""What one call of exact LIME keeps for the next never gives a stale answer."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

import shandy

pool = pytest.importorskip("shandy.models.exact.pool")


def assert_exact(model, X):
    """With one feature, the weight is the row's prediction less the table's mean."""
    result, answers = shandy.lime(model, X, 0), model.predict(X)
    assert result.is_exact
    assert result.weights.iloc[0] == pytest.approx(answers[0] - answers.mean(), abs=1e-10)


def test_edits_in_place_and_other_tables_are_seen():
    X = np.random.default_rng(0).normal(size=(500, 1))
    model = DecisionTreeRegressor(max_depth=6, random_state=0).fit(X, np.sin(3 * X[:, 0]))
    assert_exact(model, X)
    model.tree_.value[model.apply(X[1:2])] += 1
    assert_exact(model, X)
    model.tree_.threshold[1] -= 0.1
    assert_exact(model, X)
    model.tree_.children_left[2] = model.tree_.children_right[2] = -1
    assert_exact(model, X)
    X[100:200] += 1
    assert_exact(model, X)


@pytest.mark.parametrize("few_splits", [0, pool.FEW_SPLITS])
@pytest.mark.parametrize("power", [1, 9])
def test_skewed_values_ties_and_gaps_are_counted_in_steps(monkeypatch, few_splits, power):
    monkeypatch.setattr(pool, "FEW_SPLITS", few_splits)
    monkeypatch.setattr(pool, "STEP_ROWS", 300)
    monkeypatch.setattr(pool, "TALLIED_ROWS", 300)
    x = np.random.default_rng(0).normal(size=1000).round(2)
    y, X = np.sin(3 * x), x[:, None] ** power
    X[5::7], y[5::7] = np.nan, 4
    model = HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=2).fit(X, y)
    nodes = model._predictors[0][0].nodes
    X[1:4, 0] = nodes["num_threshold"][np.isfinite(nodes["num_threshold"])][:3]
    assert_exact(model, X)
