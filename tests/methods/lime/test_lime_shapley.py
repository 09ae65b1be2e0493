"""Shapley values of any model, against their definition."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import shandy
from shandy.methods.lime import LimeParameters, compute_lime
from shandy.models.table_model import TableModel


def table(n_rows, n_columns):
    return np.random.default_rng(0).normal(size=(n_rows, n_columns))


def tangled(X):
    return X[:, 0] * X[:, 1] * X[:, 2] + np.tanh(X[:, 0] + X[:, 3]) + 2 * X[:, 1]


def by_definition(model, background, row, players):
    def worth(kept):
        samples, columns = background.copy(), [at for player in kept for at in player]
        samples[:, columns] = row[columns]
        return model(samples).mean()

    def value(player):
        rest = [each for each in players if each != player]
        return sum(
            (worth([*some, player]) - worth(some)) / (len(players) * comb(len(rest), size))
            for size in range(len(players))
            for some in combinations(rest, size)
        )

    return np.array([value(player) for player in players])


def shapley(model, X, row=0, **keywords):
    return shandy.lime(model, X, row, **{"neighborhood": "shapley", "n_features": None} | keywords)


def test_a_small_table_is_enumerated():
    X = table(60, 5)
    result = shapley(tangled, X, 3)
    expected = by_definition(tangled, X, X[3], [[at] for at in range(5)])
    np.testing.assert_allclose(result.weights.sort_index(), expected, atol=1e-12)
    assert result.is_exact
    assert not result.errors.any()
    assert result.weights[4] == 0
    assert result.intercept == pytest.approx(tangled(X).mean())
    assert "exact, against 60 background rows" in repr(result)


@pytest.mark.parametrize(
    ("n_rows", "n_samples"), [(30, 4000), (900, 400), (900, 3000), (900, None)]
)
def test_sampled_values_add_up_and_their_intervals_hold_the_truth(n_rows, n_samples):
    X = table(n_rows, 9)
    truth = by_definition(tangled, X, X[1], [[at] for at in range(4)])
    misses, errors = [], []
    for seed in range(25):
        result = shapley(tangled, X, 1, n_samples=n_samples, random_state=seed)
        assert not result.is_exact
        assert result.intercept == pytest.approx(tangled(X).mean(), abs=1e-12)
        assert result.intercept + result.weights.sum() == pytest.approx(tangled(X)[1], abs=1e-12)
        assert not result.weights.sort_index()[4:].any()
        misses.append(result.weights.sort_index()[:4] - truth)
        errors.append(result.errors.sort_index()[:4])
    assert 0.6 < np.linalg.norm(misses) / np.linalg.norm(errors) < 1.3
    if n_samples is None:
        assert np.linalg.norm(misses) / 5 < 0.04 * np.linalg.norm(truth)


def test_one_row_that_decides_the_mean_is_not_missed():
    X = table(1000, 8)
    X[:, 0] = np.arange(1000) == 500
    result = shapley(lambda X: 1000 * X[:, 0] + X[:, 1], X, 1)
    assert result.weights[0] == pytest.approx(-1, abs=0.05)
    assert result.weights[1] == pytest.approx(X[1, 1] - X[:, 1].mean(), abs=0.05)


def test_a_large_table_has_one_stated_background_with_its_mean():
    X = table(12_000, 6)
    skewed = lambda X: np.exp(X[:, 0] + X[:, 1])  # noqa: E731
    one, other = shapley(skewed, X, 0), shapley(skewed, X, 1, random_state=5)
    assert len(np.unique(one.background)) == 1024
    assert one.intercept == other.intercept == pytest.approx(skewed(X[one.background]).mean())
    assert one.intercept == pytest.approx(skewed(X).mean(), rel=0.002)


@pytest.mark.parametrize("n_samples", [None, 20_000])
def test_groups_are_one_player_and_fixed_features_none(n_samples):
    X = table(40, 5)
    keywords = {"feature_groups": {"pair": [0, 3]}, "fixed_features": [4], "n_samples": n_samples}
    model = lambda X: tangled(X) + X[:, 4] * X[:, 1]  # noqa: E731
    result = shapley(model, X, 2, **keywords)
    held = np.column_stack([X[:, :4], np.full(40, X[2, 4])])
    expected = by_definition(model, held, X[2], [[0, 3], [1], [2]])
    bars = ["pair", 1, 2]
    assert (abs(result.weights[bars] - expected) <= 3 * result.errors[bars] + 1e-12).all()
    assert result.errors.max() < 0.03
    assert result.intercept == pytest.approx(model(held).mean())
    assert result.weights[4] == 0


def test_many_rows_equal_single_ones_and_add_up():
    X = pd.DataFrame(table(300, 8)).add_prefix("x")
    model = LogisticRegression().fit(X, X.iloc[:, :3].to_numpy().argmax(axis=1))
    result = shandy.lime_all(model, X, range(40), neighborhood="shapley", n_features=3)
    totals = result.intercepts + result.weights.sum(axis=1) + result.others
    np.testing.assert_allclose(totals, model.predict_proba(X[:40]).max(axis=1), atol=1e-12)
    for row in (0, 17, 39):
        single = shapley(model, X, row, n_features=3)
        expected = single.weights.reindex(X.columns, fill_value=0)
        np.testing.assert_allclose(result.weights.iloc[row], expected, atol=1e-12)


def test_drafts_add_up_too():
    keywords = {"neighborhood": "shapley", "row": 1}
    steps = compute_lime(*TableModel.open(tangled, table(900, 9), keywords, LimeParameters))
    drafts = [progress.draft() for progress in steps if progress.draft]
    assert drafts
    for draft in drafts:
        assert draft.local_prediction == pytest.approx(draft.prediction)


def test_padded_sequences_of_each_length_get_their_own_background():
    rng = np.random.default_rng(0)
    is_real = np.arange(6) < rng.integers(2, 7, size=(60, 1))
    is_real[0, 2:], is_real[1] = False, True  # a full row comes after a short one
    rows = rng.normal(1, size=(60, 6, 2)) * is_real[..., None]
    every = shandy.lime_all(
        lambda batch: batch.sum(axis=(1, 2)), rows, range(12), neighborhood="shapley"
    )
    # A background row lends its last real step in place of a padded one.
    last = is_real.sum(axis=1, keepdims=True) - 1
    step_means = np.take_along_axis(rows.sum(axis=2), np.arange(6).clip(0, last), 1).mean(axis=0)
    assert every.intercepts.to_numpy() == pytest.approx(is_real[:12] @ step_means)
