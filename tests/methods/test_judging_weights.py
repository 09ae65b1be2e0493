"""Row weights and budgets in the functions that judge a model."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as scikit
from sklearn.linear_model import LinearRegression, LogisticRegression

import shandy

N = 400
RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=N), "b": RNG.normal(size=N), "g": RNG.integers(3, size=N)})
AMOUNT = X["a"] + X["b"] * X["g"] + RNG.normal(size=N)
WHOLE, EXPOSURE = np.arange(N) % 4, RNG.uniform(0.01, 1, N)
both_kinds = pytest.mark.parametrize("y", [AMOUNT, AMOUNT > 0], ids=["amounts", "classes"])


def fit(y):
    return (LinearRegression() if y is AMOUNT else LogisticRegression()).fit(X, y)


def frames(model, X, y, **keywords):
    along = shandy.actual_vs_predicted(model, X, y, "a", **keywords)
    calibration = [along.calibration.to_frame(), along.confusion] if along.calibration else []
    return [
        shandy.metrics(model, X, y, by="g", **keywords).to_frame(),
        shandy.permutation_importance(model, X, y, **keywords).to_frame(),
        along.to_frame(),
        *calibration,
    ]


def claims(seed, size=6000):
    """Rates whose noise falls with the exposure, and new customers have little of it."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.uniform(18, 80, size), "new": rng.random(size) < 0.2})
    table["exposure"] = rng.uniform(0.01, np.where(table["new"], 0.3, 1))
    return table, rng


@both_kinds
def test_whole_weights_equal_repeated_rows(y):
    repeated = frames(fit(y), X.loc[X.index.repeat(WHOLE)], y.repeat(WHOLE))
    for found, expected in zip(frames(fit(y), X, y, sample_weight=WHOLE), repeated, strict=True):
        pd.testing.assert_frame_equal(found, expected)


@both_kinds
def test_the_unit_of_exposure_changes_only_the_counts(y):
    years, days = (frames(fit(y), X, y, sample_weight=EXPOSURE * unit)[:3] for unit in (1, 365.25))
    assert years[2]["counts"].sum() == pytest.approx(EXPOSURE.sum())
    days[2]["counts"] /= 365.25
    for found, expected in zip(days, years, strict=True):
        pd.testing.assert_frame_equal(found, expected)


def test_weighted_metrics_are_scikit_learns():
    model, keywords = fit(AMOUNT), {"sample_weight": EXPOSURE}
    found = shandy.metrics(model, X, AMOUNT, **keywords).values
    assert found["r2"] == pytest.approx(scikit.r2_score(AMOUNT, model.predict(X), **keywords))
    y = AMOUNT > 0
    model = fit(y)
    found, shares = shandy.metrics(model, X, y, **keywords).values, model.predict_proba(X)[:, 1]
    assert found["auc"] == pytest.approx(scikit.roc_auc_score(y, shares, **keywords))
    assert found["log_loss"] == pytest.approx(scikit.log_loss(y, shares, **keywords))
    assert found["recall"] == pytest.approx(scikit.recall_score(y, model.predict(X), **keywords))


def test_intervals_cover_under_exposures():
    hits = []
    for seed in range(150):
        table, rng = claims(seed, 300)
        y = rng.normal(size=300) / np.sqrt(table["exposure"])
        found = shandy.metrics(lambda t: 0 * t["age"], table, y, sample_weight="exposure")
        hits.append(found.lower["bias"] < 0 < found.upper["bias"])
    assert 0.91 < np.mean(hits) < 0.99


def test_shuffled_values_are_drawn_by_weight():
    weights = np.exp(X["a"])
    found = shandy.permutation_importance(
        lambda t: t["a"] ** 2, X, X["a"] ** 2, sample_weight=weights, n_repeats=50
    )
    expected = 2 * np.cov(X["a"] ** 2, aweights=weights, ddof=0)
    assert found.importance["a"] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("noise", ["normal", "counts"])
@pytest.mark.parametrize("is_in_days", [False, True])
def test_small_exposures_are_no_weak_segment(noise, is_in_days):
    n_false = 0
    for seed in range(10):
        table, rng = claims(seed)
        years = table["exposure"]
        normal = 1 + rng.normal(size=len(table)) / np.sqrt(years)
        y = normal if noise == "normal" else rng.poisson(years) / years
        weights = np.ceil(365 * years) if is_in_days else years
        found = shandy.weak_segments(lambda t: 1 + 0 * t["age"], table, y, sample_weight=weights)
        n_false += bool(found.segments)
    assert n_false <= 1


def test_a_segment_is_found_and_measured_by_exposure():
    table, rng = claims(0)
    years = table["exposure"]
    y = rng.poisson(years * np.where(table["age"] < 25, 3, 1)) / years
    found = shandy.weak_segments(lambda t: 1 + 0 * t["age"], table, y, sample_weight="exposure")
    segment = found.segments[0]
    rows = segment.rows
    assert segment.features == ("age",)
    assert segment.bias == pytest.approx(np.average(1 - y[rows], weights=years[rows]))
    assert segment.share == pytest.approx(years[rows].sum() / years.sum())
    assert segment.worst_row == (years * (y - 1))[rows].abs().idxmax()
    assert years[segment.worst_row] > 0.3


def test_disagreement_is_weighted():
    models = {"one": lambda t: t["a"], "other": lambda t: t["b"]}
    found = shandy.disagreement(models, X, sample_weight=WHOLE)
    assert found.mean_size == pytest.approx(np.average(abs(X["a"] - X["b"]), weights=WHOLE))


def test_a_budget_samples_the_rows_and_widens_the_intervals():
    sizes = []

    def model(batch):
        sizes.append(len(batch))
        return batch["a"]

    some = shandy.metrics(model, X, AMOUNT, budget=100)
    assert 80 < sum(sizes) <= 100
    every = shandy.metrics(model, X, AMOUNT)
    assert ((some.upper - some.lower) > 1.5 * (every.upper - every.lower)).all()
    assert some.lower["rmse"] < every.values["rmse"] < some.upper["rmse"]
    assert "sample" in some.notes[0]


def test_a_bin_without_claims_has_the_poisson_interval():
    table, rng = claims(0, 20_000)
    table["is_tiny"] = table.index < 30
    years = table["exposure"]
    y = rng.poisson(0.1 * years) * ~table["is_tiny"] / years
    arguments, keywords = (lambda t: 0.1 + 0 * t["age"], table, y), {"sample_weight": years}
    along = shandy.actual_vs_predicted(*arguments, "is_tiny", **keywords).to_frame()
    tiny = along[along["is_tiny"]].iloc[0]
    assert (tiny["actual"], tiny["lower"]) == (0, 0)
    assert tiny["upper"] == pytest.approx(-np.log(0.025) / years[:30].sum(), rel=0.1)
    assert shandy.metrics(*arguments, by="is_tiny", **keywords).lower["bias"][True] < 0


@pytest.mark.parametrize("shape", [1e9, 1], ids=["counts", "costs"])
def test_intervals_of_rare_claims_cover_and_stay_positive(shape):
    table, rng = claims(0, 8000)
    years = table["exposure"]
    y = rng.gamma(shape * rng.poisson(0.1 * years), 1 / shape) / years
    along = shandy.actual_vs_predicted(
        lambda t: 0.1 + 0 * t["age"], table, y, "age", sample_weight=years, bins=200
    )
    assert along.lower.min() >= 0
    assert 0.94 < np.mean((along.lower < 0.1) & (along.upper > 0.1)) < 1


def test_weights_that_may_not_mean_what_they_seem_are_noted():
    model, test = fit(AMOUNT), {"X_test": X, "y_test": AMOUNT}
    assert "repeated rows" in repr(shandy.metrics(model, X, AMOUNT, sample_weight=900 * WHOLE))
    assert "sample_weight_test" in repr(
        shandy.metrics(model, X, AMOUNT, sample_weight=EXPOSURE, **test)
    )
    both = {"sample_weight": WHOLE, "sample_weight_test": EXPOSURE}
    assert not shandy.metrics(model, X, AMOUNT, **both, **test).all_notes


@pytest.mark.filterwarnings("error")
def test_one_row_with_nearly_all_the_weight_gives_no_interval():
    found = shandy.metrics(fit(AMOUNT), X, AMOUNT, sample_weight=np.append(1e9, EXPOSURE[1:]))
    assert found.values.notna().all()
    assert found.lower.isna().all()
