"""y is paired with the model's outputs rightly, or not at all and with a note."""

import catboost
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier

import shandy
from tests.widgets.helpers import shown

X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=list("ab"))
CODE = np.digitize(X.a, [-0.5, 0.5])
EXACT = KNeighborsClassifier(1).fit(X, CODE)
SPOILED = np.where(X.index == 7, (CODE + 1) % 3, CODE)
"""The model is wrong on row 7 alone."""


def function(rows):
    return EXACT.predict_proba(rows)


def table(model, y, **keywords):
    explorer = shandy.Explorer(model, X, y, **keywords)
    found = shown(explorer, "table")
    explorer.close()
    return found


def wrong(found):
    return [row["position"] for row in found["rows"] if row["is_wrong"]]


@pytest.mark.parametrize(
    ("model", "y", "names"),
    [
        (function, SPOILED, None),
        (function, SPOILED + 1, [1, 2, 3]),
        (EXACT, SPOILED.astype(float), None),
        (EXACT, SPOILED.astype(str), None),
        (EXACT, SPOILED + 1, [1, 2, 3]),
        (EXACT, SPOILED, [1, 2, 3]),
        (EXACT, pd.Series(SPOILED).map(dict(enumerate("xyz"))).astype("category"), list("xyz")),
        (EXACT, pd.Series(SPOILED).where(X.index != 3), None),
    ],
)
def test_labels_that_can_be_paired(model, y, names):
    assert wrong(table(model, y, output_names=names)) == [7]


@pytest.mark.parametrize(
    ("model", "y", "names"),
    [
        (function, CODE + 1, None),
        (function, CODE.clip(0, 1) + 1, None),
        (EXACT, CODE + 1, None),
        (EXACT, np.array(list("xyz"))[CODE], None),
        (EXACT, CODE, [2, 1, 0]),
        (Ridge().fit(X, X), X.a.to_numpy(), None),
        (Ridge().fit(X, X.a), X.to_numpy(), None),
    ],
)
def test_labels_that_cannot_be_paired_are_not_guessed(model, y, names):
    found = table(model, y, output_names=names)
    assert not wrong(found)
    assert found["note"].startswith("y does not match")
    assert "Worst" not in found["note"]


def test_a_label_that_the_model_never_saw_is_mentioned():
    found = table(EXACT, np.where(X.index == 3, 9, SPOILED))
    assert wrong(found) == [7]
    assert found["note"].startswith("Some labels in y are none of the model’s classes")


@pytest.mark.parametrize("output", [(0, 2), (1, 0), (1, 2)])
def test_each_target_is_compared_with_its_own_column(output):
    model = KNeighborsClassifier(1).fit(X, np.column_stack([2 - CODE, CODE]))
    y = np.column_stack([2 - CODE, SPOILED])
    found = table(model, y, output=output)
    assert wrong(found) == [7] * output[0]
    for row in found["rows"]:
        truth = y[row["position"], output[0]], model.predict(X)[row["position"], output[0]]
        assert row["cells"][:2] == list(map(str, truth))


def test_named_outputs_find_their_columns_in_any_order():
    for y in (X[["b", "a"]], X.a):
        found = table(lambda rows: rows, y, output="a")
        assert {float(row["cells"][2]) for row in found["rows"]} == {0}


def test_every_quantile_is_compared_with_the_one_target():
    settings = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9], "n_estimators": 3}
    model = xgboost.XGBRegressor(**settings).fit(X, X.a)
    worst = table(model, X.a.to_numpy(), output=1)["rows"][0]["position"]
    assert worst == np.abs(model.predict(X)[:, 1] - X.a).argmax()


def test_a_boolean_outcome_in_a_formula():
    y = X.a + X.b > 0
    fit = smf.glm("y ~ a", X.assign(y=y), family=sm.families.Binomial()).fit()
    reference = LogisticRegression(C=1e9).fit(X[["a"]], y)
    misses = set(np.flatnonzero(reference.predict(X[["a"]]) != y))
    assert len(wrong(table(fit, y))) == min(10, len(misses))
    assert set(wrong(table(fit, y))) <= misses


def test_counts_are_not_compared_with_rates():
    years = np.linspace(1, 3, 60)
    fit = smf.poisson("n ~ a", X.assign(n=CODE), exposure=years).fit(disp=0)
    assert "divide y by the exposure" in table(fit, CODE)["note"]
    worst = table(fit, CODE / years)["rows"][0]["position"]
    assert worst == np.abs(fit.predict(X) - CODE / years).argmax()


@pytest.mark.parametrize("scale", ["auto", "decision_function"])
def test_catboosts_named_labels_do_not_compete(scale):
    model = catboost.CatBoostClassifier(
        5,
        loss_function="MultiLogloss",
        class_names=["u", "v"],
        verbose=0,
        allow_writing_files=False,
    ).fit(X, (X > 0).astype(int).set_axis(["u", "v"], axis=1))
    change = shandy.flip(model, X, response_method=scale)
    assert change.sentence.endswith("changes the prediction for u from 1 to 0.")
    assert (model.predict(X[:1])[0, 0], model.predict(change.new_row)[0, 0]) == (1, 0)
