"""A dict of models gives each model's own answer, under one table and one chart."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import shandy

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "id": np.arange(400),
        "a": rng.normal(size=400),
        "b": rng.integers(0, 10, 400).astype(float),
        "g": pd.Categorical(rng.choice(["ash", "elm", "oak"], 400)),
    }
)
y = 3 * X.a + X.b * (X.g == "oak") + rng.normal(size=400) / 3
NARROW, WIDE, NUMBERS = ["g", "a"], ["a", "b", "g"], ["a", "b"]
steps = make_column_transformer((OneHotEncoder(), ["g"]), (StandardScaler(), ["a"]))
glm = make_pipeline(steps, LinearRegression()).fit(X[NARROW], y)
gbm = HistGradientBoostingRegressor(max_iter=20, categorical_features=["g"]).fit(X[WIDE], y)
MODELS = {"glm": glm, "gbm": gbm}
CALLS = {
    "ale": lambda model: shandy.ale(model, X, "a"),
    "levels": lambda model: shandy.ale(model, X, "g"),
    "pair": lambda model: shandy.ale(model, X, ("a", "g")),
    "ale_all": lambda model: shandy.ale_all(model, X),
    "ice": lambda model: shandy.ice(model, X, feature="a", sample_size=50),
    "interactions": lambda model: shandy.interactions(model, X, "g"),
    "lime": lambda model: shandy.lime(model, X, 3),
    "lime_all": lambda model: shandy.lime_all(model, X, [0, 1]),
    "flip": lambda model: shandy.flip(model, X, 0, 5.0),
    "metrics": lambda model: shandy.metrics(model, X, y, X_test=X[:99], y_test=y[:99]),
    "groups": lambda model: shandy.metrics(model, X, y, by="g"),
    "segments": lambda model: shandy.weak_segments(model, X, y),
    "actual": lambda model: shandy.actual_vs_predicted(model, X, y, "a"),
    "losses": lambda model: shandy.permutation_importance(model=model, X=X, y=y),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_each_result_is_the_models_own(call):
    both = pickle.loads(pickle.dumps(call(MODELS)))
    assert list(both) == ["glm", "gbm"]
    frame = both.to_frame()
    for name, model in MODELS.items():
        alone = call(model).to_frame()
        pd.testing.assert_frame_equal(both[name].to_frame(), alone)
        assert (frame["model"] == name).sum() == len(alone)
        assert name in repr(both)
        assert name in both.to_altair().to_json()


def test_a_feature_that_one_model_ignores_has_no_effect_in_it():
    both = shandy.ale(MODELS, X, "b")
    np.testing.assert_allclose(both["glm"].values, 0, atol=1e-12)
    np.testing.assert_array_equal(both["gbm"].values, shandy.ale(gbm, X, "b").values)
    curves = shandy.ice(MODELS, X, "b")["glm"].curves
    np.testing.assert_allclose(curves[:, 0], glm.predict(X[NARROW]))


def test_the_first_model_chooses_the_feature_and_the_class():
    both = shandy.ale({"b": lambda X: X.b, "a": lambda X: X.a}, X[NUMBERS])
    assert [each.feature for each in both.values()] == ["b", "b"]
    classes = pd.qcut(X.a, 3, labels=False)
    fitted = {"up": classes, "down": 2 - classes}
    models = {name: LogisticRegression().fit(X[NUMBERS], each) for name, each in fitted.items()}
    assert [each.output for each in shandy.lime(models, X, X.a.argmax()).values()] == [2, 2]


def test_one_probability_stands_beside_the_second_class():
    labels = np.where(y > 0, "yes", "no")
    logit = LogisticRegression().fit(X[NUMBERS], labels)
    models = {"plain": lambda X: logit.predict_proba(X[NUMBERS])[:, 1], "logit": logit}
    plain, own = shandy.ice(models, X, "a").values()
    assert plain.output_title == own.output_title == "Probability of yes"
    np.testing.assert_allclose(plain.average, own.average)
    assert shandy.disagreement(models, X).mean_size < 1e-12
    with pytest.raises(shandy.ShandyError, match="name one that both have as output"):
        shandy.ice(models, X, "a", output="no")


def test_models_that_cannot_share_an_axis_are_refused():
    logit, svm = (kind().fit(X[NUMBERS], y > 0) for kind in (LogisticRegression, LinearSVC))
    for other in (svm, gbm):
        with pytest.raises(shandy.ShandyError, match="'logit' is on the scale 'probability' and"):
            shandy.ale({"logit": logit, "other": other}, X, "a")
    assert shandy.metrics({"logit": logit, "svm": svm}, X, y > 0)["svm"].values["auc"] > 0.9
    named = LogisticRegression().fit(X[NUMBERS], np.where(y > 0, "yes", "no"))
    with pytest.raises(shandy.ShandyError, match="name one that both have as output"):
        shandy.ale({"logit": logit, "named": named}, X, "a")


@pytest.mark.parametrize(
    ("models", "words"),
    [
        ({}, "is empty"),
        ({1: glm}, "name each by a string"),
        ({"glm": glm, "bad": lambda X: 1 / 0}, "Model 'bad': The model raised ZeroDivisionError"),
    ],
)
def test_a_bad_dict_is_refused(models, words):
    with pytest.raises(shandy.ShandyError, match=words):
        shandy.ale(models, X, "a")


def test_train_and_test_overlay():
    sides = {"train": False, "test": True}
    test = X[X.g != "elm"]
    results = {k: shandy.ale(gbm, X, "g", X_test=test, use_test=on) for k, on in sides.items()}
    chart = shandy.Comparison(results).to_altair().to_json()
    assert all(word in chart for word in ("train", "test", "elm"))


def test_functions_can_still_be_pickled():
    assert pickle.loads(pickle.dumps(shandy.ale)) is shandy.ale


def test_disagreement_finds_and_explains_the_difference():
    found = shandy.disagreement(MODELS, X, neighborhood="shapley")
    expected = glm.predict(X[NARROW]) - gbm.predict(X[WIDE])
    np.testing.assert_allclose(found.difference.sort_index(), expected)
    assert found.explanation.row == np.abs(expected).argmax() == found.difference.index[0]
    assert found.explanation.prediction == pytest.approx(found.difference.iloc[0])
    segment = found.segments[0]
    assert set(segment.features) == {"b", "g"}
    assert segment.bias == pytest.approx(expected[segment.rows].mean())
    assert "glm − gbm" in str(found.to_altair().to_dict())


def test_the_difference_of_two_lines_has_the_weights_of_a_line():
    line = LinearRegression().fit(X[["a"]], 2 * X.a)
    models = {"both": lambda X: 3 * X.a + X.b, "one": line}
    why = shandy.disagreement(models, X[NUMBERS], 5, neighborhood="shapley").explanation
    expected = X[NUMBERS].iloc[5] - X[NUMBERS].iloc[why.background].mean()
    np.testing.assert_allclose(why.weights[NUMBERS], expected)
