"""Row weights in ICE and ALE: whole weights equal repeated rows, and others have no unit."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence

import shandy

N = 240
rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "tail": rng.lognormal(0, 1.5, N),
        "even": rng.normal(size=N),
        "gappy": np.where(rng.random(N) < 0.2, np.nan, rng.normal(size=N)),
        "zeros": np.where(rng.random(N) < 0.8, 0, rng.gamma(2, size=N)),
        "few": rng.choice(list("abcd"), N, p=[0.6, 0.3, 0.09, 0.01]),
        "many": [f"k{at}" for at in rng.integers(14, size=N)],
        "names": [f"n{at}" for at in rng.integers(170, size=N)],
        "rank": pd.Categorical(rng.choice(list("xyz"), N), list("zyx"), ordered=True),
    }
)
X["near"] = X["even"] + 0.3 * rng.normal(size=N)
TIMES = rng.integers(4, size=N) * (1 + (X["even"] > 0.5).to_numpy())
EXPOSURE = rng.gamma(1, size=N) * (TIMES > 0)
REPEATED = X.iloc[np.arange(N).repeat(TIMES)]
PAIRS = [("tail", "even"), ("few", "zeros"), ("rank", "many")]


def model(X):
    codes = X[["many", "names"]].map(lambda text: int(text[1:]))
    slope = (X["few"] == "a") + X["gappy"].fillna(2) + X["rank"].cat.codes + np.sin(codes["many"])
    bend = np.sqrt(X["tail"]) + X["zeros"] + np.cos(codes["names"])
    return X["even"] * (slope + bend) + slope * bend + 5 * np.tanh(X["near"]) * (X["few"] == "b")


def assert_same(found, expected, fields):
    for name in fields.split():
        one, other = getattr(found, name), getattr(expected, name)
        if other is None:
            assert one is None
        else:
            assert_allclose(one, other, atol=1e-8, err_msg=name)
    for one, other in zip(found.axes, expected.axes, strict=True):
        assert_array_equal(one.values, other.values)


ALE = "values lower upper counts effective_counts sparse spread missing n_missing importance pdp"


@pytest.mark.parametrize("feature", [*X, *PAIRS])
@pytest.mark.parametrize("keywords", [{}, {"binning": "uniform", "bins": 30}])
def test_ale_equals_repeated_rows(feature, keywords):
    keywords = {**keywords, "pdp": True, "related": True, "main_effects": True}
    found = shandy.ale(model, X, feature, sample_weight=TIMES, **keywords)
    expected = shandy.ale(model, REPEATED, feature, **keywords)
    assert_same(found, expected, ALE + " heterogeneity related")
    assert found.records.sum() <= np.count_nonzero(TIMES)


@pytest.mark.parametrize("feature", ["even", "gappy", "few", "rank", ("few", "even")])
def test_ale_equals_more_repeated_rows_than_its_sample_holds(feature):
    grids = {"even": [-2.0, -0.5, 0, 0.5, 3], "gappy": [-2.0, 0, 3], "few": list("abcd")}
    keywords = {"grid": grids.get(feature), "bins": 4}
    found = shandy.ale(model, X, feature, sample_weight=TIMES, sample_size=N, **keywords)
    expected = shandy.ale(model, REPEATED, feature, **keywords)
    assert_same(found, expected, ALE + " heterogeneity")
    if found.local:
        chosen = X["near"].to_numpy() > 0
        for one, other in zip(
            found.compare(np.flatnonzero(chosen)),
            expected.compare(np.flatnonzero(chosen.repeat(TIMES))),
            strict=True,
        ):
            assert_allclose(one.values, other.values, atol=1e-8)
            assert_allclose(one.counts, other.counts)


@pytest.mark.parametrize("feature", [*X, *PAIRS])
@pytest.mark.parametrize("size", [None, 60])
def test_ale_ignores_the_unit_of_weights_and_rows_without_any(feature, size):
    kept = EXPOSURE > 0
    found = shandy.ale(model, X, feature, sample_weight=EXPOSURE * 1e-7, sample_size=size)
    expected = shandy.ale(model, X[kept], feature, sample_weight=EXPOSURE[kept], sample_size=size)
    assert_same(found, expected, ALE + " heterogeneity records")


@pytest.mark.parametrize("feature", ["even", "gappy", "names", ("few", "zeros")])
@pytest.mark.parametrize("kind", ["raw", "centered", "derivative"])
def test_ice_equals_repeated_rows(feature, kind):
    keywords = {"kind": kind, "bands": True, "split": True, "grid_size": 12}
    found = shandy.ice(model, X, feature, sample_weight=TIMES, **keywords)
    expected = shandy.ice(model, REPEATED, feature, **keywords)
    assert_same(found, expected, "average bands")
    assert_array_equal(found.rows, np.flatnonzero(TIMES))
    assert_allclose(found.weights, TIMES[TIMES > 0])
    if expected.split:
        assert found.split.explained == pytest.approx(expected.split.explained)
        for one, other in zip(found.split.groups, expected.split.groups, strict=True):
            assert one.rule == other.rule
            assert_allclose(one.average, other.average, atol=1e-8)


def test_a_weight_of_0_equals_a_dropped_row_in_a_sample_too():
    keywords = {"sample_size": 50, "bands": True, "grid_size": 8}
    found = shandy.ice(model, X, "tail", sample_weight=TIMES > 0, **keywords)
    assert_same(found, shandy.ice(model, X[TIMES > 0], "tail", **keywords), "curves average bands")


def test_rankings_equal_repeated_rows():
    for rank in (
        lambda X, **more: shandy.ale_all(model, X, **more),
        lambda X, **more: shandy.interactions(model, X, "few", n_rows=99, n_partners=3, **more),
    ):
        some = np.arange(40)
        found = rank(X.iloc[some], sample_weight=TIMES[some])
        expected = rank(X.iloc[some.repeat(TIMES[some])])
        pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())


@pytest.mark.parametrize("is_batched", [False, True])
def test_trees_agree_with_scikit_learn_and_with_repeated_rows(is_batched):
    table = X[["tail", "even", "near"]]
    forest = RandomForestRegressor(5, max_depth=5, random_state=0).fit(table, model(X))
    given = (lambda batch: forest.predict(batch)) if is_batched else forest
    expected = partial_dependence(
        forest, table, ["even"], sample_weight=EXPOSURE, grid_resolution=9, method="brute"
    )
    found = shandy.ice(given, table, "even", grid=expected.grid_values[0], sample_weight=EXPOSURE)
    assert_allclose(found.average, expected.average[0], atol=1e-8)
    found = shandy.ale(given, table, "tail", sample_weight=TIMES)
    assert_same(found, shandy.ale(given, REPEATED[table.columns], "tail"), ALE)


@pytest.mark.parametrize("size", [None, 1000])
def test_a_products_effect_is_the_weighted_mean_of_the_other_factor(size):
    rng = np.random.default_rng(1)
    table = np.column_stack([rng.exponential(size=30_000), rng.normal(size=30_000)])
    weights = np.exp(1.5 * table[:, 1])
    slope = np.average(table[:, 1], weights=weights)
    keywords = {"sample_weight": weights, "sample_size": size}
    ale = shandy.ale(lambda X: X[:, 0] * X[:, 1], table, 0, bins=8, **keywords)
    truth = slope * (ale.grid - np.average(table[:, 0], weights=weights))
    assert (np.abs(ale.values - truth) < 2 * (ale.upper - ale.values)).all()
    ice = shandy.ice(lambda X: X[:, 0] * X[:, 1], table, 0, grid=[1.0], **keywords)
    assert ice.average[0] == pytest.approx(slope, abs=0.08 if size else 1e-9)


@pytest.mark.parametrize("by_level", [False, True])
def test_bands_cover_the_truth_with_uneven_weights(by_level):
    hits = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        table = np.column_stack([rng.integers(4, size=400), rng.normal(size=400)])
        result = shandy.ale(
            lambda X: X[:, 0] * X[:, 1],
            table,
            0,
            sample_weight=rng.lognormal(0, 1.2, 400),
            categorical_features=[0] * by_level,
        )
        hits.append((result.lower <= 0) & (result.upper >= 0))
    assert 0.9 < np.mean(hits) < 0.995


@pytest.mark.parametrize("method", [shandy.ice, shandy.ale, shandy.ale_all, shandy.interactions])
def test_the_model_never_sees_a_row_without_weight(method):
    least = []

    def with_offset(batch):
        least.append(batch["exposure"].min())
        return batch["even"] + np.log(batch["exposure"])

    method(with_offset, X[["even"]].assign(exposure=EXPOSURE), sample_weight="exposure")
    assert min(least) > 0
