"""A function that gives one probability, beside a y that says yes or no."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import shandy
from tests.widgets.test_brushes import view

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 2)), columns=["a", "b"])
Y = (X["a"] + RNG.normal(size=300) > 0).rename("default")
CLASSIFIER = LogisticRegression().fit(X, Y)


def chance(rows):
    return CLASSIFIER.predict_proba(rows)[:, 1]


@pytest.mark.parametrize("y", [Y, Y.astype(int).to_numpy(), Y.astype(float).mask(X["b"] > 1)])
@pytest.mark.parametrize("scale", ["auto", "decision_function"])
def test_it_is_judged_as_its_classifier_is(y, scale):
    found, expected = (
        shandy.metrics(model, X, y, by=X["b"] > 0, response_method=scale).to_frame()
        for model in (chance, CLASSIFIER)
    )
    pd.testing.assert_frame_equal(found, expected)


def test_the_explorer_has_its_decisions_and_a_threshold():
    explorer = shandy.Explorer(chance, X, Y, n_samples=64, view={"calibration.is_open": True})
    assert explorer.lime.result.output_title == "Probability of default"
    assert view(explorer, "calibration")["threshold"] == 0.5
    for threshold in (None, 0.2):
        explorer.threshold = threshold
        before, after = chance(X.iloc[[explorer.row]]), chance(explorer.flip.result.new_row)
        assert (before > (threshold or 0.5)) != (after > (threshold or 0.5))


@pytest.mark.parametrize(
    ("model", "y", "scale"),
    [
        (chance, Y, "predict"),
        (chance, chance(X), "auto"),
        (lambda rows: rows["a"], Y, "auto"),
        (LinearRegression().fit(X, 0.5 + Y / 100), Y, "auto"),
    ],
)
def test_amounts_stay_amounts(model, y, scale):
    assert "rmse" in shandy.metrics(model, X, y, response_method=scale).values


def test_a_regressor_beside_a_classifier_gets_its_own_metrics():
    models = {"logit": CLASSIFIER, "line": LinearRegression().fit(X, 3.0 * Y)}
    found = shandy.metrics(models, X, Y)
    assert ("auc" in found["logit"].values, "rmse" in found["line"].values) == (True, True)
    assert found.to_altair().to_dict()


def test_several_names_in_by_get_their_cure():
    with pytest.raises(shandy.ShandyError, match="join several columns"):
        shandy.metrics(CLASSIFIER, X, Y, by=["a", "b"])
