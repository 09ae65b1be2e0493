from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.inspection import partial_dependence

import shandy
from shandy.core.steps import run
from shandy.methods.ice import IceParameters, compute_ice, compute_own_curves
from shandy.models.table_model import TableModel
from tests.datasets import bike, penguins

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.uniform(-1, 1, size=(400, 4)), columns=list("abcd"))
X["g"] = RNG.choice(["ash", "elm", "oak", "yew"], 400)


def product(t):
    return t["a"] * t["b"] + t["c"]


def test_curves_and_surfaces_equal_scikit_learn():
    table, species = penguins()
    table = table.select_dtypes("float").dropna()
    model = HistGradientBoostingClassifier(max_iter=8).fit(table, species[table.index])
    names = ["bill_length_mm", "bill_depth_mm"]
    keywords = {"method": "brute", "grid_resolution": 6}
    theirs = partial_dependence(model, table, names[:1], kind="both", **keywords)
    ours = shandy.ice(model, table, names[0], grid=theirs["grid_values"][0], output="Gentoo")
    assert_allclose(ours.curves, theirs["individual"][2], atol=1e-10)
    assert_allclose(ours.average, theirs["average"][2], atol=1e-10)
    theirs = partial_dependence(model, table, names, **keywords)
    ours = shandy.ice(model, table, tuple(names), grid=theirs["grid_values"], output="Gentoo")
    assert_allclose(ours.values, theirs["average"][2], atol=1e-10)


def test_centred_curves_slopes_and_bands_have_their_closed_forms():
    b, grid = X[["b"]].to_numpy(), np.array([-1, -0.2, 0.5, 1])
    for center, origin in ((None, -1), (0.4, 0.5), ("mean", grid.mean())):
        result = shandy.ice(product, X, "a", grid=grid, kind="centered", center=center)
        assert_allclose(result.curves, b * (grid - origin), atol=1e-12)
    slopes = shandy.ice(product, X, "a", grid=grid, kind="derivative", bands=True)
    assert_allclose(slopes.curves, np.tile(b, 4))
    assert_allclose(slopes.bands[:, 2], np.quantile(b, [0.05, 0.25, 0.5, 0.75, 0.95]))


def test_slopes_of_dates_are_per_day():
    days = pd.DataFrame({"t": pd.date_range("2020", periods=300, freq="2D")})
    result = shandy.ice(lambda t: 3 * (t["t"] - days["t"][0]).dt.days, days, kind="derivative")
    assert_allclose(result.curves, 3)
    assert (len(result.grid), result.grid.dtype) == (100, days["t"].dtype)
    assert result.value_title == "Prediction, slope per day"


def test_colours_are_the_rows_own_values():
    by_number = shandy.ice(product, X, "a", color_by="b", sample_size=30)
    assert_array_equal(by_number.colors.positions, X["b"].iloc[by_number.rows])
    colors = shandy.ice(product, X, "a", color_by="g", grid_size=2).colors
    assert_array_equal(colors.axis.values[colors.positions.astype(int)], X["g"])


def test_test_rows_replace_the_table():
    result = shandy.ice(product, X, "a", X_test=X[:7], use_test=True)
    assert result.curves.shape == (7, 7)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_split_finds_planted_conditions_whatever_the_kind(scale):
    def model(t):
        return scale * t["a"] * np.where(t["g"].isin(["ash", "oak"]), 3 + (t["b"] > 0.3) * 3, -3)

    for kind in ("raw", "derivative"):
        result = shandy.ice(model, X, "a", split=True, kind=kind, grid_size=10)
        low, high, rest = result.split.groups
        words, threshold = low.rule.split(" ≤ ")
        assert (words, high.rule) == ("g in {ash, oak} and b", f"{words} > {threshold}")
        assert float(threshold) == pytest.approx(0.3, abs=0.02)
        assert X["b"][low.rows].max() <= float(threshold) < X["b"][high.rows].min()
        assert_array_equal(rest.rows, np.flatnonzero(X["g"].isin(["elm", "yew"])))
        assert result.split.explained == pytest.approx(1)
        assert_allclose(high.average, result.curves[high.members[0]])


def test_gaps_can_be_the_condition():
    gappy = X.assign(b=X["b"].mask(X["d"] * 100 % 1 < 0.3))
    split = shandy.ice(lambda t: t["a"] * t["b"].isna(), gappy, "a", split=True).split
    assert {group.rule for group in split.groups} == {"b is missing", "b is not missing"}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_additive_model_gives_no_split(dtype):
    def model(t):
        return (1000 + np.sin(3 * t["a"]) + 50 * (t["g"] == "oak")).astype(dtype)

    assert shandy.ice(model, X, "a", split=True).split.groups == ()


def test_a_column_of_names_does_not_explain_the_spread():
    named = X.assign(name=[f"id{each}" for each in range(len(X))])
    split = shandy.ice(product, named, "a", split=True).split
    assert [group.features for group in split.groups] == [("b",), ("b", "b"), ("b", "b"), ("b",)]


def test_the_hour_of_bike_rides_splits_on_working_days():
    table, rides = bike()
    model = HistGradientBoostingRegressor(max_iter=30, random_state=0).fit(table, rides)
    result = shandy.ice(model, table, split=True)
    assert result.feature == "hr"
    assert {group.features[0] for group in result.split.groups} == {"workingday"}
    assert shandy.interactions(model, table, "hr").strength.index[0] == "workingday"


def test_only_a_new_grid_or_sample_calls_the_model():
    calls = []
    opened, parameters = TableModel.open(
        lambda t: calls.append(len(t)) or product(t), X, {}, IceParameters
    )
    run(compute_ice(opened, parameters))
    calls.clear()
    parameters = replace(parameters, kind="centered", split=True, bands=True, color_by="g")
    result = run(compute_ice(opened, parameters))
    assert not calls
    own = run(
        compute_own_curves(opened, parameters, result, opened.data.train.points(np.array([5])))
    )
    assert_allclose(result.shape.curves(own.raw)[0], result.curves[5], atol=1e-12)
    assert_allclose(own.predictions, product(X.iloc[[5]]))


def test_h_equals_its_definition_and_weak_pairs_do_not_lead():
    def model(t):
        return t["a"] * t["b"] + 5 * t["b"] + 0.2 * t["a"] * t["c"] + t["d"]

    table = X[:60]

    def dependence(*names):
        means = [model(table.assign(**table.loc[at, list(names)])).mean() for at in table.index]
        return means - np.mean(means)

    result = shandy.interactions(model, table, "a")
    joint = dependence("a", "b")
    rest = joint - dependence("a") - dependence("b")
    assert result.h["b"] == pytest.approx(np.sqrt((rest**2).sum() / (joint**2).sum()))
    assert list(result.strength.index[:2]) == ["b", "c"]
    assert result.h["c"] > result.h["b"]
    assert result.strength["d"] == result.h["g"] == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"feature": "aa"}, "did you mean 'a'"),
        ({"feature": "a", "grid": [0, np.nan]}, "missing or infinite"),
        ({"feature": "a", "grid": 5}, "must list values"),
        ({"feature": "a", "grid": []}, "has 0 values"),
        ({"feature": ("a", "b"), "grid": [0, 1, 2]}, "pair of grids"),
        ({"feature": "g", "kind": "centered", "center": "oaks"}, "did you mean 'oak'"),
        ({"feature": "a", "kind": "centered", "center": np.nan}, "center must be"),
        ({"feature": ("a", "b"), "grid": [range(1000), range(1000)]}, "more than the limit"),
        ({"grid_size": 10**6}, "must be from 2 to 10,000"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(ValueError, match=message):
        shandy.ice(product, X, **keywords)
