"""The flip search, on models whose smallest change is known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import shandy
from tests.datasets import adult

_rng = np.random.default_rng(0)
X = pd.DataFrame(_rng.uniform(0, 10, (1000, 6)), columns=list("abcdef"))
X["n"] = _rng.integers(0, 1000, 1000)
X["kind"] = _rng.choice(["x", "y", "z"], 1000)
X.iloc[0] = [2.0] * 6 + [500, "x"]


def classifier(rule):
    return lambda X: np.column_stack([~rule(X), rule(X)]).astype(float)


def changed(result):
    return {change.feature: change.after for change in result.changes}


def test_one_feature_moves_just_far_enough():
    result = shandy.flip(classifier(lambda X: (X.a > 6.283) | (X.b > 4.321)), X, 0)
    assert changed(result) == pytest.approx({"b": 4.322})
    assert result.sentence == "Changing b from 2 to 4.322 changes the predicted class from 0 to 1."
    assert (result.predicted_class, result.new_class) == (0, 1)
    assert result.new_row.dtypes.equals(X.dtypes)
    assert pickle.loads(pickle.dumps(result)).to_frame().shape == (1, 3)


def test_whole_numbers_stay_whole():
    result = shandy.flip(classifier(lambda X: X.n < 123.4), X, 0)
    assert changed(result) == {"n": 123}


def test_fewer_features_beat_a_smaller_move_unless_locked():
    model = classifier(lambda X: (X.a > 9.5) | ((X.b > 2.5) & (X.c < 1.5)))
    assert changed(shandy.flip(model, X, 0)).keys() == {"a"}
    pair = changed(shandy.flip(model, X, 0, locked=["a"]))
    assert pair == pytest.approx({"b": 2.5, "c": 1.5}, abs=0.02)


def test_three_features_that_do_nothing_alone():
    model = classifier(lambda X: (X.a > 7) & (X.f < 1) & (X.kind == "z"))
    assert changed(shandy.flip(model, X, 0)) == pytest.approx(
        {"a": 7, "f": 1, "kind": "z"}, abs=0.02
    )
    fewer = shandy.flip(model, X, 0, max_changes=2)
    assert (fewer.found, fewer.changes) == (False, ())
    assert fewer.sentence.startswith("No change to up to two features was found")


@pytest.mark.parametrize(
    ("target", "expected"),
    [(18, {"a": 4}), (9, {"a": 1}), (46, {"a": 10, "b": 7}), (55, {"a": 10, "b": 10, "c": 5})],
)
def test_a_regression_reaches_its_target_by_the_steepest_features(target, expected):
    result = shandy.flip(lambda X: 3 * X.a + 2 * X.b + X.c, X, 0, target)
    assert changed(result) == pytest.approx(expected, abs=0.35)
    assert 0 <= (result.new_prediction - target) * np.sign(target - 12) < 0.1


def test_goals_that_are_met_or_out_of_reach():
    met = shandy.flip(lambda X: X.a, X, 0, 2)
    assert (met.found, met.changes, met.sentence) == (True, (), "The prediction is already 2.")
    assert not shandy.flip(lambda X: X.a, X, 0, 11).found
    assert not shandy.flip(lambda X: X.a, X, 0, 3, locked=X.columns).found


def test_a_gap_can_be_filled():
    gappy = X.assign(a=X.a.mask(X.index == 0))
    (change,) = shandy.flip(classifier(lambda X: X.a > 5), gappy, 0).changes
    assert change.before_label == "missing"
    assert change.after > 5


def test_a_class_or_a_probability_as_target():
    iris, y = load_iris(return_X_y=True, as_frame=True)
    model = LogisticRegression(max_iter=500).fit(iris, y + 1)
    assert model.predict(shandy.flip(model, iris, 0, target=3).new_row) == [3]
    result = shandy.flip(model, iris, 0, target=0.6, output=2)
    assert model.predict_proba(result.new_row)[0, 1] == pytest.approx(0.6, abs=0.005)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "target must be a number"),
        ({"target": 1, "locked": ["kin"]}, "did you mean 'kind'"),
        ({"target": 1, "max_changes": 4}, "max_changes must be from 1 to 3"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(ValueError, match=message):
        shandy.flip(lambda X: X.a, X, 0, **keywords)


def test_adult_through_a_pipeline():
    table, y = adult()
    encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
    words = table.columns.difference(table.select_dtypes("number").columns)
    model = make_pipeline(
        make_column_transformer((encoder, words), remainder="passthrough"),
        HistGradientBoostingClassifier(max_iter=30, random_state=0),
    ).fit(table[:5000], y[:5000])
    for row in (1, 27):  # the second has gaps
        result = shandy.flip(model, table, row)
        assert model.predict(result.new_row) != model.predict(table.iloc[[row]])
        explanation = shandy.lime(model, table, row)
        assert explanation.local_prediction == pytest.approx(explanation.prediction, abs=0.05)


def test_a_value_too_rare_for_the_donors_is_found():
    table = np.zeros((400_000, 2))
    table[77, 1] = 1
    assert changed(shandy.flip(lambda X: X[:, 1], table, 0, 1)) == {1: 1}
