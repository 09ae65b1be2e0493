"""Importance by loss, and the ranking of all pairs."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import shandy
from shandy.methods.diagnostics import permutation


def table(seed, n_rows=800):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return X, 2 * X["a"] + X["b"] + rng.normal(size=n_rows)


def linear(X):
    return 2 * X["a"] + X["b"]


def test_errors_match_the_scatter_around_the_closed_form():
    results = [shandy.permutation_importance(linear, *table(seed)) for seed in range(60)]
    rises = pd.DataFrame([each.importance for each in results])
    errors = pd.DataFrame([each.errors for each in results])
    assert rises.mean().to_dict() == pytest.approx({"a": 8, "b": 2, "c": 0}, rel=0.03)
    assert (errors.mean() / rises.std())[["a", "b"]].between(0.8, 1.35).all()


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (HistGradientBoostingClassifier(max_iter=15), "neg_log_loss"),
        (LogisticRegression(), "neg_log_loss"),
        (LinearSVC(), "accuracy"),
    ],
)
def test_classifiers_agree_with_scikit_learn(model, scoring, cuts):
    X, amount = table(0)
    y = np.digitize(amount, cuts) + 1
    model.fit(X, y)
    expected = permutation_importance(model, X, y, scoring=scoring, n_repeats=20, random_state=0)
    found = shandy.permutation_importance(model, X, y, n_repeats=20).importance
    np.testing.assert_allclose(found[X.columns], expected.importances_mean, rtol=0.04, atol=0.005)


def test_test_rows_reveal_an_overfitted_column():
    (X, y), (X_test, y_test) = table(0), table(1)
    model = RandomForestRegressor(20, random_state=0).fit(X, y)
    given = {"X_test": X_test, "y_test": y_test}
    train = shandy.permutation_importance(model, X, y, use_test=False, **given)
    test = shandy.permutation_importance(model, X, y, **given)
    assert train.importance["c"] > 5 * train.errors["c"]
    assert abs(test.importance["c"]) < 2.5 * test.errors["c"]


def test_dummies_move_together():
    X = pd.get_dummies(pd.DataFrame({"shop": list("abc") * 100}), dtype=float)

    def model(X):
        assert (X.sum(axis=1) == 1).all()
        return X["shop_a"]

    found = shandy.permutation_importance(model, X, X["shop_a"]).importance
    assert found.to_dict() == pytest.approx({"shop": 4 / 9})


def test_chunks_and_batches_change_nothing(monkeypatch):
    X, y = table(0)
    whole = shandy.permutation_importance(linear, X, y).to_frame()
    monkeypatch.setattr(permutation, "CHUNK_BYTES", 5000)
    parts = shandy.permutation_importance(linear, X, y, batch_size=77).to_frame()
    pd.testing.assert_frame_equal(parts, whole)


def test_all_pairs_are_ranked():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)), columns=list("abcdef"))

    def model(X):
        return 3 * X["a"] * X["d"] + X["b"] * X["c"] + X["e"]

    strength = shandy.interactions(model, X).strength
    assert (len(strength), list(strength.index[:2])) == (15, [("a", "d"), ("b", "c")])
    centred = X - X.mean()
    assert strength.iloc[0] == pytest.approx((3 * centred["a"] * centred["d"]).std(ddof=0))
    assert not strength.iloc[2:].any()
    screened = shandy.interactions(model, X, n_partners=2)
    assert (list(screened.strength.index), screened.n_skipped) == ([("a", "d")], 14)
