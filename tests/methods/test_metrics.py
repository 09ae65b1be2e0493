"""Metrics, calibration and actual against predicted, beside scikit-learn's and pandas' numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import LinearSVC

import shandy

RNG = np.random.default_rng(0)
N = 600
X = pd.DataFrame({"a": RNG.normal(size=N), "b": RNG.normal(size=N), "g": RNG.integers(3, size=N)})
AMOUNT = X["a"] + X["b"] ** 2 + RNG.normal(size=N)
TWO = pd.Series(np.where(AMOUNT > 1, "yes", "no"))
MANY = pd.Series(np.digitize(AMOUNT, [0, 1, 2]) + 1)


def of_amounts(y, predicted):
    return {
        "rmse": sk.root_mean_squared_error(y, predicted),
        "mae": sk.mean_absolute_error(y, predicted),
        "r2": sk.r2_score(y, predicted),
        "bias": np.mean(predicted - y),
    }


def of_two(is_yes, probability, decided):
    return {
        "auc": sk.roc_auc_score(is_yes, probability),
        "log_loss": sk.log_loss(is_yes, probability),
        "brier": sk.brier_score_loss(is_yes, probability),
        "accuracy": sk.accuracy_score(is_yes, decided),
        "precision": sk.precision_score(is_yes, decided),
        "recall": sk.recall_score(is_yes, decided),
    }


@pytest.mark.parametrize("method", ["auto", "decision_function"])
def test_amounts_are_judged_on_the_scale_of_y(method):
    y = np.exp(AMOUNT / 3)
    model = PoissonRegressor().fit(X, y)
    found = shandy.metrics(model, X, y, response_method=method).values
    assert found.to_dict() == pytest.approx(of_amounts(y, model.predict(X)))


@pytest.mark.parametrize("label", ["yes", "no"])
@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(4, max_depth=6, random_state=0),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.3),
    ],
)
def test_two_classes_use_the_models_own_decisions(model, label):
    model.fit(X, TWO)
    probability = model.predict_proba(X)[:, int(label == "yes")]
    found = shandy.metrics(model, X, TWO, output=label).values
    expected = of_two(TWO.eq(label), probability, model.predict(X) == label)
    assert found.to_dict() == pytest.approx(expected)


def test_many_classes_are_averaged_unless_one_is_named():
    model = LogisticRegression().fit(X, MANY)
    probabilities, decided = model.predict_proba(X), model.predict(X)
    assert shandy.metrics(model, X, MANY).values.to_dict() == pytest.approx(
        {
            "auc": sk.roc_auc_score(MANY, probabilities, multi_class="ovr"),
            "log_loss": sk.log_loss(MANY, probabilities),
            "brier": np.square(probabilities - np.eye(4)[MANY - 1]).sum(axis=1).mean(),
            "accuracy": sk.accuracy_score(MANY, decided),
            "precision": sk.precision_score(MANY, decided, average="macro", zero_division=0),
            "recall": sk.recall_score(MANY, decided, average="macro"),
        }
    )
    one = shandy.metrics(model, X, MANY, output=4).values
    assert one["recall"] == pytest.approx(sk.recall_score(MANY == 4, decided == 4))


def test_scores_without_probabilities():
    model = LinearSVC().fit(X, TWO)
    values = shandy.metrics(model, X, TWO).values
    assert list(values.index) == ["auc", "accuracy", "precision", "recall"]
    assert values["auc"] == pytest.approx(sk.roc_auc_score(TWO, model.decision_function(X)))
    confusion = shandy.actual_vs_predicted(model, X, TWO, "a").confusion
    np.testing.assert_array_equal(confusion, sk.confusion_matrix(TWO, model.predict(X)))


def test_several_targets():
    y = pd.DataFrame({"one": AMOUNT, "two": X["b"] + AMOUNT / 5})
    model = LinearRegression().fit(X, y)
    found = shandy.metrics(model, X, y, output="two").values
    assert found.to_dict() == pytest.approx(of_amounts(y["two"], model.predict(X)[:, 1]))

    for second, output in [(MANY > 1, 1), (MANY, (1, 3))]:
        labels = np.column_stack([AMOUNT > 1, second]).astype(int)
        forest = RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, labels)
        label = output if output == 1 else output[1]
        is_yes, column = labels[:, 1] == label, list(forest.classes_[1]).index(label)
        found = shandy.metrics(forest, X, labels, output=output).values
        probability, decided = forest.predict_proba(X)[1][:, column], forest.predict(X)[:, 1]
        assert found["auc"] == pytest.approx(sk.roc_auc_score(is_yes, probability))
        assert found["accuracy"] == pytest.approx(np.mean(decided == labels[:, 1]))


def test_groups_have_rates_and_one_class_leaves_a_gap():
    model = LogisticRegression().fit(X, TWO)
    by = pd.Series(np.where(TWO.eq("no") & (X["g"] == 0), "only no", "mixed"), name="kind")
    result = shandy.metrics(model, X, TWO, by=by)
    decided = model.predict(X) == "yes"
    mixed = (by == "mixed").to_numpy()
    (_, wrongly), (missed, _) = sk.confusion_matrix(
        TWO.eq("yes")[mixed], decided[mixed], normalize="true"
    )
    rates = result.values.loc["mixed"].filter(like="rate")
    assert rates.tolist() == pytest.approx([decided[mixed].mean(), wrongly, missed])
    assert np.isnan(result.values.loc["only no", "auc"])
    assert "AUC" in result.notes[0]
    np.testing.assert_array_equal(result.rows["mixed"], np.flatnonzero(mixed))


def test_test_rows_stand_beside_training_rows_in_the_same_ranges():
    model = LinearRegression().fit(X[:400], AMOUNT[:400])
    given = {"X_test": X[400:], "y_test": AMOUNT[400:]}
    frame = shandy.metrics(model, X[:400], AMOUNT[:400], **given).to_frame()
    expected = of_amounts(AMOUNT[400:], model.predict(X[400:]))
    assert frame["test_value"].to_dict() == pytest.approx(expected)
    grouped = shandy.metrics(model, X[:400], AMOUNT[:400], by="a", **given)
    assert grouped.counts.tolist() == [80] * 5
    assert grouped.test.counts.sum() == 200
    assert grouped.to_frame().notna().all(axis=None)


def test_gaps_in_y_are_left_out_and_counted():
    model = LinearRegression().fit(X, AMOUNT)
    result = shandy.metrics(model, X, AMOUNT.where(X.index >= 100))
    expected = of_amounts(AMOUNT[100:], model.predict(X[100:]))
    assert result.values.to_dict() == pytest.approx(expected)
    assert result.notes == ("100 of 600 rows have no usable y.",)


@pytest.mark.parametrize(
    ("y", "message"),
    [(None, "pass y"), (AMOUNT * np.nan, "known y"), (TWO, "give y as numbers")],
)
@pytest.mark.parametrize(
    "function",
    ["metrics", "weak_segments", "actual_vs_predicted", "permutation_importance"],
)
def test_a_useless_y_is_refused(function, y, message):
    with pytest.raises(shandy.ShandyError, match=message):
        getattr(shandy, function)(LinearRegression().fit(X, AMOUNT), X, y)


@pytest.mark.parametrize("y", [AMOUNT, TWO, MANY])
def test_intervals_cover_the_whole_tables_value(y):
    fitted = (LinearRegression() if y is AMOUNT else LogisticRegression()).fit(X, y)
    whole = shandy.metrics(fitted, X, y).values
    rows = np.random.default_rng(1).integers(N, size=300 * 200)
    parts = np.char.mod("%d", np.arange(len(rows)) % 200)
    draws = shandy.metrics(fitted, X.iloc[rows], y.iloc[rows], by=parts)
    covered = ((draws.lower[whole.index] <= whole) & (whole <= draws.upper[whole.index])).mean()
    assert covered.between(0.88, 0.995).all(), covered


def test_actual_against_predicted_matches_a_group_by():
    table = X.assign(a=X["a"].where(X.index >= 50))
    result = shandy.actual_vs_predicted(lambda t: t["b"], table, AMOUNT, "a", bins=5)
    bins = pd.cut(table["a"], result.edges.values, include_lowest=True)
    groups = AMOUNT.groupby(bins, observed=True)
    np.testing.assert_allclose(result.actual, groups.mean())
    np.testing.assert_allclose(result.predicted, X["b"].groupby(bins, observed=True).mean())
    np.testing.assert_allclose(result.upper, stats.t.ppf(0.975, 109, groups.mean(), groups.sem()))
    assert result.counts.tolist() == [110] * 5
    assert result.to_frame().iloc[-1]["actual"] == pytest.approx(AMOUNT[:50].mean())


@pytest.mark.parametrize("low", [0, -1])
def test_the_few_rows_beside_a_heap_get_bins_of_their_own(low):
    rng = np.random.default_rng(0)
    amounts = np.where(rng.random(20_000) < 0.96, 0, rng.uniform(low, 1, 20_000))
    table, y = pd.DataFrame({"gain": amounts}), pd.Series(10 * amounts)
    result = shandy.actual_vs_predicted(lambda t: t["gain"], table, y, "gain")
    assert 20 <= len(result.counts) <= 40
    assert result.counts.max() - (amounts == 0).sum() < (45 if low == 0 else 1)
    bins = pd.cut(amounts, result.edges.values, include_lowest=True)
    np.testing.assert_allclose(result.actual, y.groupby(bins, observed=True).mean())


def test_calibration_and_confusion():
    model = LogisticRegression().fit(X, TWO)
    result = pickle.loads(pickle.dumps(shandy.actual_vs_predicted(model, X, TWO, "g")))
    probability, decided = model.predict_proba(X)[:, 1], model.predict(X)
    curve = calibration_curve(TWO.eq("yes"), probability, n_bins=10, strategy="quantile")
    np.testing.assert_allclose([result.calibration.actual, result.calibration.predicted], curve)
    np.testing.assert_array_equal(result.confusion, sk.confusion_matrix(TWO, decided))
    missed = np.flatnonzero(TWO.eq("yes") & (decided == "no"))
    np.testing.assert_array_equal(result.calibration.confusion_rows("yes", "no"), missed)


def test_a_threshold_and_a_column_that_the_model_does_not_use():
    model = LogisticRegression().fit(X[["a", "b"]], TWO)
    is_chosen = pd.Series(model.predict_proba(X[["a", "b"]])[:, 1] >= 0.3)
    rates = shandy.metrics(model, X, TWO, by="g", threshold=0.3).values["positive_rate"]
    np.testing.assert_allclose(rates, is_chosen.groupby(X["g"]).mean())
    along = shandy.actual_vs_predicted(model, X, TWO, "g")
    np.testing.assert_allclose(along.actual, TWO.eq("yes").groupby(X["g"]).mean())

    regressor = LinearRegression().fit(X[["a", "b"]], X["a"])
    assert shandy.weak_segments(regressor, X, X["a"] + X["g"].eq(2)).segments[0].rule == "g > 1"
