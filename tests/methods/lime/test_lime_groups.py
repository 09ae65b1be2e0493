"""Columns that belong together, and columns that stay as they are."""

import numpy as np
import pandas as pd
import pytest

import shandy
from shandy.methods.lime.parameters import NEIGHBORHOODS

GROUPS = {"size": ["x", "square"]}


def table(n_rows=400):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, n_rows))
    town = pd.get_dummies(rng.choice(list("ABC"), n_rows), prefix="town")
    return pd.DataFrame({"z": z, "square": x**2, "x": x, "w": rng.random(n_rows)}).join(town)


def model(X):
    return X.x + 2 * X.square + X.z + X.town_B


def recording(batches):
    return lambda X: batches.append(X) or model(X)


@pytest.mark.parametrize("n_rows", [400, 40_000])
@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
def test_the_model_never_sees_a_group_apart(neighborhood, n_rows):
    batches, keywords = [], {"feature_groups": GROUPS, "neighborhood": neighborhood}
    result = shandy.lime(recording(batches), table(n_rows), 3, **keywords)
    many = shandy.lime_all(recording(batches), table(n_rows), [3, 4], **keywords)
    seen = pd.concat(batches)
    assert (seen.square == seen.x**2).all()
    assert seen.x.nunique() > 50
    np.testing.assert_allclose(
        many.weights.iloc[0][result.weights.index], result.weights, atol=1e-9
    )
    if neighborhood != "nearest":
        assert set(result.weights.index) == {"size", "z", "w", "town"}
        assert result.groups == {"size": ("x", "square")}


def test_a_group_weighs_what_its_columns_add_over_their_mean():
    X = table()
    result = shandy.lime(model, X, 3, feature_groups=GROUPS, n_samples=16_384)
    part = X.x + 2 * X.square
    assert result.weights["size"] == pytest.approx(part[3] - part.mean(), abs=0.03)
    assert result.labels["size"] == f"size = {X.x[3]:.4g}, {X.square[3]:.4g}"


def test_auto_groups_the_related_columns_in_any_order():
    X = table()
    result = shandy.lime(model, X, 3, feature_groups="auto")
    assert result.groups == {"square & x": ("square", "x")}
    assert "town" in result.weights
    other = shandy.lime(model, X[X.columns[[3, 2, 1, 0, 4, 5, 6]]], 3, feature_groups="auto")
    pd.testing.assert_series_equal(result.weights, other.weights)


@pytest.mark.parametrize("groups", [GROUPS, "auto"])
def test_effects_open_each_member(groups):
    X = table()
    for method in (shandy.ice, shandy.ale):
        grouped = method(model, X, "square", feature_groups=groups)
        pd.testing.assert_frame_equal(grouped.to_frame(), method(model, X, "square").to_frame())


def test_a_group_may_hold_dummies_and_gaps():
    X = table().assign(w=lambda X: X.w.where(X.town_A))
    batches = []
    result = shandy.lime(recording(batches), X, feature_groups={"place": ["town", "w"]})
    seen = pd.concat(batches)
    assert (seen.w.notna() == seen.town_A).all()
    assert result.groups == {"place": ("town", "w")}


@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
def test_fixed_features_keep_the_rows_values(neighborhood):
    X = table()
    keywords = {"fixed_features": ["z", "town"], "neighborhood": neighborhood}
    result = shandy.lime(lambda X: X.x * X.z + X.town_B, X, 3, **keywords)
    held = shandy.lime(lambda rows: rows.x * X.z[3] + X.town_B[3], X, 3, **keywords)
    np.testing.assert_allclose(result.weights, held.weights[result.weights.index], atol=1e-12)
    assert result.weights["z"] == 0
    assert result.labels["z"].endswith("(fixed)")


@pytest.mark.parametrize("fixed", ["size", "x"])
def test_a_group_is_fixed_whole(fixed):
    result = shandy.lime(model, table(), feature_groups=GROUPS, fixed_features=fixed)
    assert result.weights["size"] == 0
    assert result.is_constant["size"]


@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
def test_everything_can_be_fixed(neighborhood):
    X = table()
    result = shandy.lime_all(model, X, [1], fixed_features=X.columns, neighborhood=neighborhood)
    assert not result.weights.to_numpy().any()
    assert result.intercepts[1] == pytest.approx(model(X)[1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"feature_groups": "all"}, "must be 'auto', or map"),
        ({"feature_groups": {"g": ["x", "sqare"]}}, "did you mean 'square'"),
        ({"feature_groups": {"g": ["x", "z"], "h": ["z", "w"]}}, "no other group has"),
        ({"feature_groups": {"w": ["x", "z"]}}, "name of another column"),
        ({"fixed_features": ["sqare"]}, "did you mean 'square'"),
    ],
)
def test_refusals(keywords, message):
    batches = []
    with pytest.raises(shandy.ShandyError, match=message):
        shandy.lime(recording(batches), table(), **keywords)
    assert not batches


def test_a_few_rows_group_only_what_chance_cannot_explain():
    for seed in range(10):
        table = np.random.default_rng(seed).normal(size=(12, 5))
        table[:, 4] = 2 * table[:, 0]
        result = shandy.lime(lambda rows: rows.sum(axis=1), table, feature_groups="auto")
        assert list(result.groups.values()) == [(0, 4)]
