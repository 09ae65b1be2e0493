"""Weak segments that were planted are found, and noise has none."""

import numpy as np
import pandas as pd
import pytest

import shandy
from tests.columns import COLUMNS


def table(seed, n_rows=20_000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(size=(n_rows, 8)), columns=list("abcdefgh"))
    X["shop"] = rng.choice(list("ABCDEFGH"), n_rows)
    X["town"] = rng.integers(66, size=n_rows).astype(str)
    X["age"] = rng.integers(18, 80, n_rows)
    X["income"] = np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(size=n_rows))
    return X, rng


def model(X):
    return 2 * X["a"] + X["b"]


def likeness(segment, is_planted):
    planted = np.flatnonzero(is_planted)
    return len(np.intersect1d(segment.rows, planted)) / len(np.union1d(segment.rows, planted))


@pytest.mark.parametrize(
    "rule",
    [
        "c > 0.75 and d < 0.25 and e > 0.76",
        "shop == 'C' and f > 0.88",
        "0.4 < g < 0.415",
        "income != income and age < 27",
        "0.3 < c < 0.55 and 0.5 < d < 0.75 and shop in ['A', 'F']",
        "town == '7'",
    ],
)
def test_a_small_segment_with_triple_the_error_comes_first(rule):
    X, rng = table(1)
    is_planted = X.eval(rule, engine="python")
    errors = rng.normal(size=len(X)) * np.where(is_planted, 3, 1)
    (segment,) = shandy.weak_segments(model, X, model(X) + errors).segments
    assert likeness(segment, is_planted) > 0.8
    assert segment.loss == pytest.approx(np.abs(errors[segment.rows]).mean())
    assert segment.worst_row == segment.rows[np.abs(errors[segment.rows]).argmax()]


def test_rules_name_exactly_their_rows_and_the_worst_is_first():
    X, rng = table(2)
    scale = 1 + 3 * X.eval("0.2 < c < 0.4 and d > 0.8") + X.eval("age > 70 and e < 0.3")
    y = model(X) + scale * rng.normal(size=len(X)) + 0.6 * X.eval("h > 0.9")
    segments = shandy.weak_segments(model, X, y).segments
    assert [each.features for each in segments] == [("c", "d"), ("e", "age"), ("h",)]
    assert (segments[2].kind, segments[2].bias) == ("bias", pytest.approx(-0.6, abs=0.1))
    for segment in segments:
        named = X.query(segment.rule.replace("≤", "<="))
        np.testing.assert_array_equal(segment.rows, named.index)


def test_a_broad_weakness_does_not_hide_a_small_and_worse_one():
    X, rng = table(4)
    is_planted = X.eval("c < 0.12 and d < 0.12")
    errors = rng.normal(size=len(X)) * (1 + X["e"].gt(0.5)) * np.where(is_planted, 3, 1)
    result = shandy.weak_segments(model, X, model(X) + errors)
    assert is_planted[result.segments[0].rows].mean() > 0.9
    assert all(each.loss > result.loss for each in result.segments)


@pytest.mark.parametrize("wild", [300, 1e9])
@pytest.mark.parametrize("is_inside", [False, True])
def test_a_wild_error_hides_no_segment_and_counts_in_full(wild, is_inside):
    X, rng = table(5, 3000)
    is_planted = X["c"] > 0.8
    errors = rng.choice([-1.0, 1.0], len(X)) * np.where(is_planted, 2, 1)
    errors[np.flatnonzero(is_planted == is_inside)[0]] = wild
    result = shandy.weak_segments(model, X, model(X) + errors)
    (segment,) = result.segments
    sizes = np.abs(errors)
    assert likeness(segment, is_planted) > 0.95
    assert (result.loss_name, result.loss) == ("absolute error", pytest.approx(sizes.mean()))
    assert segment.loss == pytest.approx(sizes[segment.rows].mean())
    assert segment.bias == pytest.approx(-errors[segment.rows].mean())
    assert result.notes[0].startswith("Wild errors count in full")
    assert result.notes[0].endswith(f"is {sizes.clip(0, 6).mean():.3g}.")


def test_a_far_worse_segment_does_not_make_another_look_good():
    X, rng = table(6, 6000)
    sizes = np.select([X["c"] < 0.02, X["d"] > 0.8], [30, 3], 1)
    result = shandy.weak_segments(model, X, model(X) + sizes * rng.choice([-1, 1], len(X)))
    assert [each.loss for each in result.segments] == pytest.approx([30, 3], rel=0.2)
    assert (result.loss, result.notes) == (pytest.approx(sizes.mean()), ())


def test_a_bias_among_small_errors_is_said_to_be_the_only_fault():
    X, rng = table(7, 6000)
    errors = np.where(X["c"] > 0.8, 0.6, rng.choice([-1, 1], len(X)))
    result = shandy.weak_segments(model, X, model(X) + errors)
    (segment,) = (each for each in result.segments if each.loss < result.loss)
    assert (segment.kind, segment.bias) == ("bias", pytest.approx(-0.6, abs=0.02))
    assert "for its bias alone" in result.notes[0]


@pytest.mark.parametrize("noise", ["normal", "standard_cauchy", "lognormal", "rare"])
def test_noise_has_no_segment(noise):
    n_found = 0
    for seed in range(20):
        X, rng = table(seed, 2000)
        errors = rng.random(2000) < 0.02 if noise == "rare" else getattr(rng, noise)(size=2000)
        n_found += bool(shandy.weak_segments(model, X, model(X) + errors).segments)
    assert n_found <= 1


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_classifiers_mistakes(n_classes):
    X, rng = table(3)

    def decide(X):
        return (X["a"].to_numpy() * n_classes).astype(int)

    def classifier(X):
        return np.where(np.eye(n_classes)[decide(X)], 0.85, 0.15 / (n_classes - 1))

    is_planted = X.eval("shop == 'B' and c < 0.12", engine="python")
    is_wrong = rng.random(len(X)) < np.where(is_planted, 0.45, 0.15)
    result = shandy.weak_segments(classifier, X, (decide(X) + is_wrong) % n_classes)
    assert likeness(result.segments[0], is_planted) > 0.7


@pytest.mark.parametrize("name", COLUMNS)
def test_every_kind_of_column_is_judged(name):
    X = pd.DataFrame({"x": COLUMNS[name]})
    X["z"] = np.random.default_rng(0).normal(size=len(X))
    X = pd.concat([X] * 5, ignore_index=True)

    def own(X):
        return X["z"]

    groups = shandy.metrics(own, X, X["z"], by="x").rows
    assert sum(map(len, groups.values())) == len(X)
    rows = list(groups.values())[-1]
    y = X["z"] + 5.0 * X.index.isin(rows)
    result = shandy.weak_segments(own, X, y)
    if 50 < len(rows) < len(X) / 2:
        assert np.isin(result.segments[0].rows, rows).mean() > 0.9
    along = shandy.actual_vs_predicted(own, X, y, "x")
    for actual, some in zip(along.actual, along.rows, strict=True):
        assert actual == pytest.approx(y[some].mean())
    assert len(along.to_frame()) == len(along.grid) + X["x"].isna().any()
    assert shandy.permutation_importance(own, X, y).importance["x"] == 0


def test_a_rule_on_many_levels_stays_readable():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"day": rng.integers(200, size=10_000).astype(str), "x": 0.0})
    y = rng.normal(size=10_000) + 3 * (table["day"].astype(int) % 4 == 0)
    segments = shandy.weak_segments(lambda rows: rows["x"], table, y).segments
    assert segments
    for segment in segments:
        days = table["day"][segment.rows].unique().astype(int)
        assert len(days) <= 12
        assert not (days % 4).any()


def test_a_wild_error_in_a_broad_segment_does_not_evict_a_worse_one():
    X, rng = table(8, 8000)
    is_broad, is_worst = X["c"] > 0.5, (X["c"] > 0.5) & (X["d"] > 0.9)
    errors = rng.choice([-1.0, 1.0], len(X)) * np.select([is_worst, is_broad], [20, 3], 1)
    errors[np.flatnonzero(is_broad & ~is_worst)[:3]] = 1e7
    result = shandy.weak_segments(model, X, model(X) + errors)
    assert max(likeness(each, is_worst) for each in result.segments) > 0.9


def test_too_many_wild_errors_to_cap_are_named():
    X, rng = table(9, 4000)
    errors = np.where(np.arange(len(X)) < 30, 99_999, rng.normal(size=len(X)))
    result = shandy.weak_segments(model, X, model(X) + errors)
    assert "most of the error" in result.notes[0]


@pytest.mark.parametrize(("factor", "is_listed"), [(1.4, False), (2.5, True)])
def test_rows_that_err_much_for_their_exposure_are_weak_only_with_a_higher_loss(factor, is_listed):
    X, rng = table(10, 8000)
    is_heavy, is_planted = X["c"] > 0.8, (X["c"] > 0.8) & (X["d"] > 0.5)
    weights = np.where(is_heavy, 3, np.exp(rng.uniform(-3, 1, len(X))))
    sizes = np.where(is_planted, factor, 1) / np.sqrt(weights)
    assert (sizes[is_planted].mean() > np.average(sizes, weights=weights)) == is_listed
    y = model(X) + rng.choice([-1, 1], len(X)) * sizes
    result = shandy.weak_segments(model, X, y, sample_weight=weights)
    assert [likeness(each, is_planted) > 0.9 for each in result.segments] == [True] * is_listed
    assert any("left out" in note for note in result.notes) != is_listed
