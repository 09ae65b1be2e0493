import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shandy
from benchmarks.ale_coverage import SCENES, coverage
from shandy.core.steps import run
from shandy.methods.ale import AleParameters, compute_ale, compute_own_effects
from shandy.models.table_model import TableModel

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(2000, 3)), columns=list("abc"))
X["twin"] = 0.9 * X["a"] + np.sqrt(0.19) * RNG.normal(size=2000)
X["g"] = RNG.choice(["ash", "elm", "oak"], 2000)
X["h"] = RNG.choice(["p", "q", "r", "s"], 2000)


def product(t):
    return t["a"] * t["b"] + 2 * t["c"] + (t["g"] == "elm") * t["b"]


def test_the_pdp_and_the_curve_part_under_correlation():
    result = shandy.ale(lambda t: t["a"] * t["twin"], X, "a", pdp=True, related=True)
    inner = np.abs(result.grid) < 2
    assert np.ptp((result.values - 0.45 * result.grid**2)[inner]) < 0.1
    assert np.abs(result.pdp[inner]).max() < 0.2
    assert result.related.to_dict() == pytest.approx({"twin": 0.9}, abs=0.04)


def test_related_features_may_be_of_any_kind_and_shape():
    table = X.assign(
        square=X["a"] ** 2, sign=np.where(X["a"] > 0, "up", "down"), id=X.index.astype(str)
    )
    table.loc[:20, ["a", "c"]] = np.nan
    related = shandy.ale(lambda t: t["b"], table, "a", related=True).related
    assert set(related.index) == {"square", "sign", "twin"}


@pytest.mark.parametrize("scene", SCENES)
def test_the_band_covers_the_true_curve(scene):
    assert 0.91 < coverage(scene, n_rows=300, repeats=100) < 0.985


@pytest.mark.parametrize("feature", ["a", "g"])
def test_the_band_is_what_resampling_the_local_effects_gives(feature):
    result = shandy.ale(product, X, feature, bins=10)
    local, rng = result.local, np.random.default_rng(0)
    members = [np.flatnonzero(local.cell == each) for each in range(len(result.counts))]
    draws = [np.concatenate([rng.choice(each, len(each)) for each in members]) for _ in range(600)]
    errors = np.std([local.subset(draw).values for draw in draws], axis=0)
    assert_allclose(result.upper - result.values, 1.96 * errors, rtol=0.12)


def test_spread_importance_and_heterogeneity_have_their_closed_forms():
    results = shandy.ale_all(product, X)
    bins = pd.cut(X["a"], results["a"].edges, include_lowest=True)
    wanted = X["b"].groupby(bins, observed=True).std(ddof=0) * np.diff(results["a"].edges)
    assert_allclose(results["a"].spread, wanted)
    assert results.importance["c"] == pytest.approx(2 * X["c"].std(ddof=0))
    assert results.heterogeneity["a"] == pytest.approx(1, abs=0.1)
    assert results.heterogeneity["c"] < 1e-12
    assert results.importance["twin"] == 0
    assert results.importance.index[0] == results.to_frame().index[0] == "c"


def test_ale_all_is_ale_for_each_feature():
    results = pickle.loads(pickle.dumps(shandy.ale_all(product, X, sample_size=500)))
    assert list(results) == list(X)
    for name, result in results.items():
        alone = shandy.ale(product, X, name, sample_size=500, batch_size=300)
        pd.testing.assert_frame_equal(result.to_frame(), alone.to_frame())
    assert list(shandy.ale_all(product, X, ["g", "a"])) == ["g", "a"]


@pytest.mark.parametrize("feature", ["a", "g"])
def test_a_selection_gets_the_curve_of_its_rows_alone(feature):
    result = shandy.ale(product, X, feature, bins=10)
    is_chosen = X["b"] > 0
    curves = result.compare(np.flatnonzero(is_chosen))
    for curve, rows in zip(curves, (is_chosen, ~is_chosen), strict=True):
        alone = shandy.ale(product, X[rows], feature, grid=result.edges if feature == "a" else None)
        values = pd.Series(curve.values, result.grid)
        own = X.loc[rows, feature]
        at_rows = np.interp(own, result.grid, values) if feature == "a" else values[own]
        assert np.mean(at_rows) == pytest.approx(0, abs=1e-12)
        assert_allclose(np.diff(values[alone.grid]), np.diff(alone.values))
        ends = slice(-len(alone.counts), None)
        counts = pd.Series(curve.counts, result.edges[ends])
        assert_array_equal(counts[alone.edges[ends]], alone.counts)
    assert_allclose(result.compare([])[0].values, result.values)


def test_a_rows_own_effect_has_its_own_slope_and_meets_the_curve():
    opened, parameters = TableModel.open(product, X, {"feature": "a"}, AleParameters)
    result, point = run(compute_ale(opened, parameters)), opened.data.train.locate(3)[0]
    (own,) = run(compute_own_effects(opened, parameters, result, point[None]))
    edges, (a, b) = result.grid[own.points], point[:2]
    assert_allclose(np.diff(own.values) / np.diff(edges), b)
    assert_allclose(np.interp(a, edges, own.values), np.interp(a, result.grid, result.values))
    point[0] = np.nan
    assert run(compute_own_effects(opened, parameters, result, point[None])) == [None]


def test_empty_bins_do_not_flatten_the_curve():
    table = X.assign(c=X["c"] + 40 * (X["a"] > 0))
    result = shandy.ale(product, table, "c", binning="uniform", bins=20)
    assert_allclose(np.diff(result.edges), np.ptp(table["c"].to_numpy()) / 20)
    assert_allclose(np.diff(result.values), 2 * np.diff(result.grid))
    assert result.empty.sum() > 10
    assert result.sparse[result.empty].all()
    assert result.counts.sum() == len(X)


def test_a_level_that_the_sample_lacks_is_measured_and_weighs_what_it_should():
    table = X.assign(g=X["g"].mask(X.index == 1234, "yew"))
    result = shandy.ale(lambda t: 7.0 * (t["g"] == "yew"), table, "g", sample_size=30)
    assert_allclose(result.values, 7 * ((result.grid == "yew") - 1 / len(X)))


def test_levels_follow_other_categories_unless_an_order_is_declared():
    rng = np.random.default_rng(0)
    step = rng.integers(4, size=2000)
    table = pd.DataFrame({"g": np.array(list("cadb"))[step]})
    table["kind"] = np.where(rng.random(2000) < step / 3, "u", "v")

    def order(frame):
        return "".join(shandy.ale(lambda t: 1.0 * (t["kind"] == "u"), frame, "g").grid)

    assert order(table) in ("cadb", "bdac")
    assert order(table.astype({"g": pd.CategoricalDtype(list("dxcba"), ordered=True)})) == "dcba"


def test_two_categoricals_give_the_doubly_centred_table():
    terms = np.random.default_rng(0).normal(size=(3, 4))
    table = pd.DataFrame(np.indices((3, 4, 5)).reshape(3, -1).T, columns=["g", "h", "z"])
    keywords = {"feature": ("g", "h"), "categorical_features": ["g", "h"]}
    for main_effects, wanted in (
        (False, terms - terms.mean(axis=0) - terms.mean(axis=1)[:, None] + terms.mean()),
        (True, terms - terms.mean()),
    ):
        result = shandy.ale(
            lambda t: terms[t["g"], t["h"]], table, main_effects=main_effects, **keywords
        )
        assert_allclose(result.values, wanted[np.ix_(*result.grid)], atol=1e-12)
        assert len(result.to_frame()) == 12


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"feature": "a", "grid": [1, 1]}, "give from 2"),
        ({"feature": "a", "grid": [50, 60]}, "No row lies on the grid"),
        ({"feature": ("a", "a")}, "two different"),
        ({"bins": 10**6}, "must be from 1 to 1,000"),
        ({"binning": "quantiles"}, "did you mean 'quantile'"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(ValueError, match=message):
        shandy.ale(product, X, **keywords)
