"""ALE on skewed columns, ties, many levels and few rows, against brute force."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import HistGradientBoostingClassifier

import shandy
from tests.datasets import adult

N = 20_000
RNG = np.random.default_rng(0)
SKEWED = pd.DataFrame(
    {
        "right": RNG.lognormal(0, 2, N),
        "left": -RNG.pareto(1.5, N),
        "zeros": RNG.lognormal(0, 1, N) * (RNG.random(N) < 0.04),
        "outlier": np.append(RNG.normal(size=N - 1), 9999),
        "counts": RNG.negative_binomial(1, 0.02, N),
        "z": RNG.normal(size=N),
    }
)
COLUMNS = list(SKEWED)[:-1]


def threshold(name):
    """A step of 10 that the outermost 2% of the rows are past."""
    cut = SKEWED[name].abs().quantile(0.98)
    return lambda values: 10.0 * (np.abs(values) > cut)


def moved(model, rows, name, values):
    """The rows' mean output at each value."""
    return np.array([np.mean(model(rows.assign(**{name: value}))) for value in values])


@pytest.mark.parametrize("name", COLUMNS)
def test_a_threshold_in_a_tail_is_centred_and_scored_at_the_rows(name):
    step = threshold(name)
    result = shandy.ale(lambda t: step(t[name]) + t["z"], SKEWED, name)
    own = step(SKEWED[name])
    assert_allclose(result.values, step(result.grid) - own.mean(), atol=0.02)
    assert np.interp(SKEWED[name], result.grid, result.values).mean() == pytest.approx(0, abs=1e-9)
    assert result.importance == pytest.approx(own.std(), rel=0.04)
    assert np.isin(result.grid, SKEWED[name]).all()


@pytest.mark.parametrize("quantile", [0.9, 0.95, 0.96, 0.99, 0.999])
def test_a_threshold_is_scored_anywhere_in_a_long_tail(quantile):
    cut = SKEWED["right"].quantile(quantile)
    result = shandy.ale(lambda t: t["right"] > cut, SKEWED, "right")
    assert result.importance == pytest.approx((SKEWED["right"] > cut).std(), rel=0.05)


@pytest.mark.parametrize("name", ["right", "zeros", "counts"])
def test_the_last_bin_follows_a_model_with_an_interaction(name):
    peak = SKEWED[name].quantile(0.995)

    def model(t):
        return np.exp(-np.square(t[name] / peak - 1)) * (1 + t["z"] / 2)

    result = shandy.ale(model, SKEWED, name)
    low, high = result.edges[-2:]
    rows = SKEWED[SKEWED[name] > low]
    for values in (np.linspace(low, high, 50), np.append(low, rows[name].head(50))):
        errors = np.interp(values, result.grid, result.values) - moved(model, rows, name, values)
        assert np.abs(errors - errors[0]).mean() < 0.01 * np.ptp(result.values)


def test_trees_and_batches_agree_inside_wide_bins():
    X = SKEWED.head(3000)
    y = np.log1p(X["right"]) * X["z"] + X["zeros"] * np.sqrt(X["counts"])
    model = LGBMRegressor(n_estimators=20, verbose=-1).fit(X, y)
    walked = shandy.ale_all(model, X)
    for name, result in shandy.ale_all(lambda t: model.predict(t), X, batch_size=7000).items():
        assert_allclose(result.to_frame(), walked[name].to_frame(), atol=1e-9)
    pair = ("zeros", "right")
    assert_allclose(
        shandy.ale(model, X, pair).values,
        shandy.ale(lambda t: model.predict(t), X, pair).values,
        atol=1e-9,
    )


def test_a_selection_has_its_own_shape_inside_a_wide_bin():
    X, (near, far) = SKEWED.head(4000), SKEWED["right"].quantile([0.985, 0.995])
    result = shandy.ale(lambda t: t["right"] > np.where(t["z"] > 0, near, far), X, "right")
    for curve, cut in zip(result.compare(np.flatnonzero(X["z"] > 0)), (near, far), strict=True):
        assert_allclose(curve.values - curve.values[0], result.grid > cut, atol=1e-12)


def test_a_pair_follows_the_model_along_a_tied_and_a_skewed_column():
    for name in ("zeros", "right"):
        step = threshold(name)
        result = shandy.ale(
            lambda t, name=name, step=step: step(t[name]) * t["z"],
            SKEWED,
            (name, "z"),
            main_effects=True,
        )
        wanted = np.outer(step(result.grid[0]), result.grid[1])
        assert np.abs(result.values - wanted).max() < 0.04 * np.ptp(wanted)
        assert result.importance == pytest.approx(step(SKEWED[name]).std(), rel=0.12)
        assert result.to_frame()["count"].sum() == N
        assert result.counts.shape == tuple(len(edges) - 1 for edges in result.edges)
        result.to_altair().to_dict()


def test_adults_capital_gain_stays_within_a_probability_for_any_bins():
    X, income = adult()
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    model = HistGradientBoostingClassifier(categorical_features="from_dtype", random_state=0)
    model.fit(X, income)
    for bins in (20, 30, 40, 60):
        assert 0.84 < np.ptp(shandy.ale(model, X, "capital-gain", bins=bins).values) < 0.96


def test_two_codes_are_centred_on_their_rows():
    X = pd.DataFrame({"code": [1] * 95 + [2] * 5})
    assert_allclose(shandy.ale(lambda t: 5.0 * t["code"], X).values, [-0.25, 4.75])


@pytest.mark.parametrize(("n_rows", "bins"), [(60, 5), (300, 12), (N, 40)])
def test_the_default_bins_follow_the_rows(n_rows, bins):
    assert len(shandy.ale(lambda t: t["z"], SKEWED.head(n_rows), "z").counts) == bins


def test_a_bin_of_one_row_is_as_uncertain_as_its_neighbours_are_there():
    X = pd.DataFrame({"x": np.append(RNG.uniform(0, 1, 2000), [3, 5, 10]), "z": SKEWED["z"][:2003]})
    flat = shandy.ale(lambda t: t["x"].clip(0, 1) * t["z"], X, "x", grid=[0, 1, 4, 6, 10])
    assert_array_equal(flat.counts, [2000, 1, 1, 1])
    assert (flat.upper - flat.values).max() < 0.05
    sloped = shandy.ale(lambda t: t["x"] * t["z"], X, "x", grid=[0, 1, 4, 6, 10])
    assert 5 < (sloped.upper - sloped.values)[-1] < 25


def towns(seed, n_rows=3000, n_levels=20):
    """Each town has its own sizes of house, and its own price for size."""
    terms = np.random.default_rng(1).normal(size=(3, n_levels))
    rng, shares = np.random.default_rng(seed), 1 / np.arange(2, n_levels + 2)
    town = rng.choice(n_levels, n_rows, p=shares / shares.sum())
    X = pd.DataFrame({"town": town, "size": terms[0, town] + rng.normal(size=n_rows)})
    X["age"] = np.roll(terms[0], 3)[town] + rng.normal(size=n_rows)

    def model(t):
        at = t["town"].to_numpy()
        return terms[1, at] + 0.5 * terms[2, at] * t["size"] + 0.5 * terms[2, at - 1] * t["age"]

    return X, model


def town_effects(X, model, **keywords):
    result = shandy.ale(model, X, "town", categorical_features=["town"], **keywords)
    return result.to_frame().set_index("town").sort_index()


def test_unordered_levels_are_fitted_to_swaps_of_many_pairs():
    X, model = towns(0)
    sizes = np.bincount(X["town"])
    sums = np.array(
        [(model(X.assign(town=to)) - model(X)).groupby(X["town"]).sum() for to in range(20)]
    ).T
    swaps = (sums - sums.T) / (sizes[:, None] + sizes)

    def error(values):
        return np.linalg.norm(values - values[:, None] - swaps) / np.linalg.norm(swaps)

    fitted = error(town_effects(X, model)["effect"].to_numpy())
    assert fitted < min(0.2, 1.15 * error(swaps.mean(axis=0)))
    assert fitted < 0.8 * error(town_effects(X, model, grid=range(20))["effect"].to_numpy())


def test_the_band_of_unordered_levels_is_their_spread_over_fresh_tables():
    frames = [town_effects(*towns(seed, 600, 8)) for seed in range(120)]
    truth = np.mean([each["effect"] for each in frames], axis=0)
    # The band takes the centring weights as given, so each table is compared on its own.
    hits = [
        (each["effect"] - truth + np.average(truth, weights=each["count"])).abs()
        <= each["upper"] - each["effect"]
        for each in frames
    ]
    assert 0.91 < np.mean(hits) < 0.985


@pytest.mark.parametrize(
    ("n_levels", "sample_size", "tolerance"), [(300, None, 1e-9), (300, 500, 1e-9), (N, 2000, 0.05)]
)
def test_levels_that_are_not_plotted_count_in_the_mean_and_the_score(
    n_levels, sample_size, tolerance
):
    shares = 1 / np.arange(1, n_levels + 1)
    zips = np.random.default_rng(0).choice(n_levels, N, p=shares / shares.sum())
    X = pd.DataFrame({"zip": zips.astype(str), "z": SKEWED["z"]})
    results = shandy.ale_all(
        lambda t: 5.0 * (t["zip"].astype(int) >= 50) + t["z"], X, sample_size=sample_size
    )
    own = 5.0 * (zips >= 50)
    assert results["zip"].importance == pytest.approx(own.std(), rel=tolerance)
    assert_allclose(results["zip"].values, -own.mean(), rtol=tolerance)
    assert results["zip"].heterogeneity < 1e-9


RARE = {
    "flag": lambda rng, is_rare: (is_rare * 1.0, lambda x: x),
    "common flag": lambda rng, is_rare: (1.0 - is_rare, lambda x: x),
    "code": lambda rng, is_rare: (
        np.where(is_rare, 2, rng.choice([1, 3], len(is_rare))),
        lambda x: x == 2,
    ),
    "level": lambda rng, is_rare: (
        np.where(is_rare, "m", rng.choice(list("abyz"), len(is_rare))),
        lambda x: x == "m",
    ),
    "tail": lambda rng, is_rare: (rng.random(len(is_rare)) - 2 * is_rare, lambda x: x < 0),
    "gap": lambda rng, is_rare: (np.where(is_rare, np.nan, rng.random(len(is_rare))), np.isnan),
    "tail behind gaps": lambda rng, is_rare: (
        np.where(is_rare, 5, np.where(rng.random(len(is_rare)) < 0.3, np.nan, 1))
        + rng.random(len(is_rare)),
        lambda x: x > 4,
    ),
}


@pytest.mark.parametrize("kind", RARE)
def test_a_rare_strong_value_is_found_in_a_wide_table(kind):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(2000, 300))).add_prefix("c")
        column, term = RARE[kind](rng, rng.permutation(2000) < 6)
        X.insert(150, "rare", column)

        def model(t, term=term):
            return 0.2 * t.drop(columns="rare").to_numpy().sum(axis=1) + 60 * term(t["rare"])

        assert shandy.ice(model, X, sample_size=1).feature == "rare"


def test_a_rare_weak_value_does_not_pass_a_common_strong_one():
    X = pd.DataFrame({"rare": np.arange(N) % 1000 == 0, "z": SKEWED["z"]})
    assert shandy.ale(lambda t: 10 * t["rare"] + t["z"], X).feature == "z"


def test_ale_all_takes_one_name_of_any_type():
    X = SKEWED.to_numpy()[:50]
    assert list(shandy.ale_all(lambda t: t[:, 0], X, 0)) == [0]
    with pytest.raises(ValueError, match="no feature"):
        shandy.ale_all(lambda t: t[:, 0], X, 0.5)


@pytest.mark.parametrize("dtype", ["int64", "uint8", "Int64", "int32[pyarrow]", object])
def test_a_linspace_grid_on_integers_is_rounded(dtype):
    X = pd.DataFrame({"i": pd.Series(np.arange(50) % 9, dtype=dtype)})
    for method in (shandy.ice, shandy.ale):
        result = method(lambda t: 2.0 * t["i"].astype(float), X, "i", grid=np.linspace(0, 8, 20))
        assert list(result.grid) == list(range(9))
        assert_allclose(np.diff(result.values), 2)
