"""A poor fit is reported only where the bars mislead, and with what to do."""

from functools import partial

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import shandy


@pytest.mark.parametrize("is_exact", [True, False])
def test_heavy_tails_and_mild_interactions_are_no_poor_fit(is_exact):
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(3000, 5)) * 1.2)
    y = X[:, 0] * (1 + (X[:, 1] > 1)) + np.sqrt(X[:, 2] * X[:, 3]) + rng.standard_t(3, len(X))
    model = HistGradientBoostingRegressor(max_iter=30).fit(X, y)
    results = [
        shandy.lime(model if is_exact else lambda X: model.predict(X), X, row) for row in range(15)
    ]
    assert min(each.r2 for each in results) < 0.1
    assert not any("poorly" in note for each in results for note in each.notes)


def test_a_pure_interaction_is_one_and_the_cure_works():
    def parity(rows):
        return np.sign(rows).prod(axis=1)

    X = np.random.default_rng(0).normal(size=(500, 5))
    assert "Use neighborhood='shapley'" in shandy.lime(parity, X).notes[0]
    cured = shandy.lime(parity, X, neighborhood="shapley")
    assert cured.local_prediction == pytest.approx(cured.prediction)
    assert not cured.notes


def test_a_straight_model_of_many_features_only_needs_more_bars():
    X = np.random.default_rng(0).normal(size=(500, 60))
    explain = partial(shandy.lime, lambda rows: rows.sum(axis=1), X, neighborhood="gaussian")
    assert "raise n_features" in explain().notes[0]
    assert not explain(n_features=None).notes
