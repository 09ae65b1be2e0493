"""Whole weights equal repeated rows, and a weight of 0 equals a dropped row."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import shandy
from shandy.methods.lime.parameters import NEIGHBORHOODS


def weighted_table(n_rows, seed=0):
    """Row 1 has weight 1, and is the first that counts. Row 0 has values that no other has."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["a", "b", "gappy"])
    X["level"] = pd.Categorical(rng.choice(list("xyz"), n_rows), list("wxyz"))
    X["constant"] = 1.0
    X.loc[X["gappy"] > 1, "gappy"] = np.nan
    X.loc[0] = [50.0, -50.0, 0.0, "w", 2.0]
    weights = rng.integers(3, size=n_rows) * (1 + 2 * (X["a"] > 0).to_numpy())
    weights[:2] = 0, 1
    return X, weights, X.loc[X.index.repeat(weights)]


def function(X):
    return X.a * X.b + 2 * X.a + X.gappy.fillna(2) + (X.level == "x") + X.constant


@pytest.fixture(scope="module")
def models():
    X = weighted_table(400)[0]
    y = function(X)
    return {
        "function": function,
        "exact": HistGradientBoostingRegressor(categorical_features="from_dtype", max_iter=15).fit(
            X, y
        ),
        "bent": HistGradientBoostingClassifier(categorical_features="from_dtype", max_iter=15).fit(
            X, y > 1.5
        ),
    }


def assert_same(one, other):
    assert (one.is_exact, one.n_samples, one.notes) == (
        other.is_exact,
        other.n_samples,
        other.notes,
    )
    assert one.labels.to_dict() == other.labels.to_dict()
    for name in ("weights", "errors"):
        expected = getattr(other, name).to_dict()
        assert getattr(one, name).to_dict() == pytest.approx(expected, abs=1e-8)
    assert one.intercept == pytest.approx(other.intercept, abs=1e-8)


@pytest.mark.parametrize("n_rows", [90, 1500, 20_000])
@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
def test_samples(neighborhood, n_rows):
    X, weights, repeated = weighted_table(n_rows)
    assert_same(
        shandy.lime(function, X, 1, neighborhood=neighborhood, sample_weight=weights),
        shandy.lime(function, repeated, 0, neighborhood=neighborhood),
    )


@pytest.mark.parametrize("kind", ["function", "exact", "bent"])
@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
@pytest.mark.parametrize(
    "keywords", [{}, {"feature_groups": {"both": ["a", "level"]}, "fixed_features": ["b"]}]
)
def test_trees_and_groups(models, kind, neighborhood, keywords):
    X, weights, repeated = weighted_table(700)
    keywords = {**keywords, "neighborhood": neighborhood}
    result = shandy.lime(models[kind], X, 1, sample_weight=weights, **keywords)
    assert_same(result, shandy.lime(models[kind], repeated, 0, **keywords))
    assert result.is_exact or kind != "exact"


@pytest.mark.parametrize("neighborhood", ["permute", "quartile"])
def test_a_rare_tail_that_decides_the_weight(neighborhood):
    X, weights, repeated = weighted_table(20_000)

    def model(batch):
        return 3000 * (batch.a > 3.3) + batch.b

    assert_same(
        shandy.lime(model, X, 1, neighborhood=neighborhood, sample_weight=weights),
        shandy.lime(model, repeated, 0, neighborhood=neighborhood),
    )


@pytest.mark.parametrize("kind", ["function", "exact"])
@pytest.mark.parametrize("neighborhood", ["permute", "quartile", "shapley"])
def test_many_rows(models, kind, neighborhood):
    X, weights, repeated = weighted_table(24)
    found = shandy.lime_all(models[kind], X, neighborhood=neighborhood, sample_weight=weights)
    expected = shandy.lime_all(models[kind], repeated, neighborhood=neighborhood)
    assert found.rows.tolist() == np.flatnonzero(weights).tolist()
    assert found.weights.loc[repeated.index].to_numpy() == pytest.approx(expected.weights, abs=1e-8)
    assert found.importance.to_dict() == pytest.approx(expected.importance.to_dict(), abs=1e-8)
    picks = expected.pick(3)
    assert found.pick(3).to_dict() == pytest.approx(
        picks.set_axis(repeated.index[picks.index]).to_dict()
    )


@pytest.mark.parametrize("target", [-6, 5, 12, 100])
def test_flip(target):
    X, weights, repeated = weighted_table(300)
    found = shandy.flip(function, X, 1, target=target, sample_weight=weights)
    expected = shandy.flip(function, repeated, 0, target=target)
    assert [way.sentence for way in found.ways] == [way.sentence for way in expected.ways]
    assert found.found == expected.found == (target < 100)


@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
@pytest.mark.parametrize("unit", [1 / 7, 1e-12])
def test_exact_weights_do_not_depend_on_the_unit(models, neighborhood, unit):
    X, weights, repeated = weighted_table(200)
    assert_same(
        shandy.lime(models["exact"], X, 1, neighborhood=neighborhood, sample_weight=weights * unit),
        shandy.lime(models["exact"], repeated, 0, neighborhood=neighborhood),
    )


@pytest.mark.parametrize("n_rows", [40, 600, 5000])
@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
def test_fractions_give_the_distance_from_the_weighted_mean(neighborhood, n_rows):
    rng = np.random.default_rng(0)
    X, slopes = rng.normal(size=(n_rows, 6)), np.arange(1.0, 7)
    weights = np.exp(X[:, 5]) / 3
    result = shandy.lime(lambda X: X @ slopes, X, neighborhood=neighborhood, sample_weight=weights)
    expected = slopes * (X[0] - np.average(X, axis=0, weights=weights))
    # The mean of a background of 1,024 rows has a standard error of 1/32.
    allowed = 1e-9 if result.is_exact else 3 / 32
    assert (abs(result.weights.sort_index() - expected) / slopes).max() < allowed


@pytest.mark.parametrize("unit", [0.37, 100_000])
def test_nearest_rows_count_by_fractions_and_by_large_counts(unit):
    X = np.array([[0.0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]] * 40)
    X += np.random.default_rng(0).normal(0, 1e-3, X.shape)
    weights = np.where(X[:, 0] > 0.5, 1000, 1) * unit
    result = shandy.lime(
        lambda X: np.abs(X[:, 0]),
        X,
        neighborhood="nearest",
        sample_weight=weights,
        n_samples=200,
        kernel_width=1e6,
    )
    terms = np.column_stack([X, np.ones(len(X))]) * np.sqrt(weights[:, None])
    expected = np.linalg.lstsq(terms, np.abs(X[:, 0]) * np.sqrt(weights), rcond=None)[0]
    assert (result.weights / result.units).sort_index().to_numpy() == pytest.approx(
        expected[:2], abs=1e-6
    )
