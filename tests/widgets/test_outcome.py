"""The LIME card says what the model predicts for the row, and what really happened."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import shandy
from tests.widgets.helpers import shown

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(80, 2)), columns=["a", "b"])
NOISY = X.a + RNG.normal(size=80)


def outcome(widget):
    return shown(widget, "lime")["outcome"]


@pytest.mark.parametrize("names", [["no", "yes"], ["low", "middle", "high"]])
def test_the_classes_are_the_models_and_those_of_y(names):
    y = pd.qcut(NOISY, len(names), labels=names).astype(str)
    model = LogisticRegression().fit(X, y)
    explorer, predicted = shandy.Explorer(model, X, y), model.predict(X)
    for row in (np.argmax(predicted == y), np.argmax(predicted != y)):
        explorer.row = int(row)
        found = outcome(explorer)
        assert (found["predicted"], found["actual"]) == (predicted[row], y[row])
        assert found["is_wrong"] == (predicted[row] != y[row])


def test_the_threshold_decides_the_class():
    model = LogisticRegression().fit(X, np.where(NOISY > 0, "yes", "no"))
    widget, chance = shandy.LimeExplainer(model, X, 0), model.predict_proba(X)[0, 1]
    for threshold, name in ((0.99 * chance, "yes"), (1.01 * chance, "no")):
        widget.threshold = threshold
        assert (outcome(widget)["predicted"], outcome(widget)["actual"]) == (name, None)


def test_an_amount_stays_in_the_units_of_y_and_an_edited_row_has_no_actual_value():
    y = RNG.poisson(np.exp(3 + X.a))
    model = PoissonRegressor().fit(X, y)
    explorer = shandy.Explorer(model, X, y, row=3, response_method="decision_function")
    assert float(outcome(explorer)["predicted"]) == pytest.approx(model.predict(X)[3], rel=1e-3)
    assert outcome(explorer)["actual"] == str(y[3])
    explorer.edits = {"a": 0.5}
    assert outcome(explorer)["actual"] is None
