"""Every kind of model gives its own numbers, under the right name."""

import tracemalloc
import warnings

import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
import xgboost
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import IsolationForest, StackingClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import shandy
from shandy.models.model import KEPT_BYTES

_rng = np.random.default_rng(0)
X = pd.DataFrame(_rng.normal(size=(60, 3)), columns=list("abc"))
AMOUNT = 2 * X.a + X.b + _rng.normal(size=60)
YES = AMOUNT > 0
GRADE = np.digitize(AMOUNT, [-1, 1]) + 1
TAGS = np.column_stack([YES, X.b > 0, X.c > 0]).astype(int)
DATA = X.assign(amount=AMOUNT, yes=YES.astype(int), grade=GRADE)
QUIET = {"iterations": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def xgb(objective, y, **more):
    return xgboost.train({"objective": objective, "nthread": 1, **more}, xgboost.DMatrix(X, y), 3)


def lgb(objective, y, **more):
    settings = {"objective": objective, "verbose": -1, "num_threads": 1, **more}
    return lightgbm.train(settings, lightgbm.Dataset(X, y), 3)


def proba(column):
    return lambda model, rows: model.predict_proba(rows)[:, column]


def predicted(*index):
    return lambda model, rows: np.asarray(model.predict(rows))[:, *index]


def score(*index):
    return lambda model, rows: model.decision_function(rows)[:, *index]


def boosted(*index):
    return lambda model, rows: model.predict(xgboost.DMatrix(rows))[:, *index]


# How to fit it, the output to ask for, that output's title, and the model's own numbers for it.
MODELS = {
    "labels 1, 2, 3": (
        lambda: LogisticRegression().fit(X, GRADE),
        1,
        "Probability of class 1",
        proba(0),
    ),
    "booleans": (
        lambda: LogisticRegression().fit(X, YES),
        False,
        "Probability of class False",
        proba(0),
    ),
    "strings": (
        lambda: LogisticRegression().fit(X, np.where(YES, "yes", "no")),
        None,
        "Probability of yes",
        proba(1),
    ),
    "svc": (lambda: SVC().fit(X, GRADE), 2, "Decision function for class 2", score(1)),
    "binary svc": (lambda: SVC().fit(X, YES), None, "Decision function for class True", score()),
    "search": (
        lambda: GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2).fit(X, GRADE),
        3,
        "Probability of class 3",
        proba(2),
    ),
    "calibrated": (
        lambda: CalibratedClassifierCV(SVC(), cv=2).fit(X, YES),
        None,
        "Probability of class True",
        proba(1),
    ),
    "transformed": (
        lambda: TransformedTargetRegressor(Ridge(), func=np.arcsinh, inverse_func=np.sinh).fit(
            X, AMOUNT
        ),
        None,
        "Prediction",
        predicted(),
    ),
    "regression outputs": (lambda: Ridge().fit(X, DATA), 3, "Predicted output 3", predicted(3)),
    "multilabel list": (
        lambda: KNeighborsClassifier().fit(X, TAGS),
        None,
        "Probability of output 0",
        lambda model, rows: model.predict_proba(rows)[0][:, 1],
    ),
    "multilabel matrix": (
        lambda: OneVsRestClassifier(LogisticRegression()).fit(X, TAGS[:, :2]),
        None,
        "Probability of output 0",
        proba(0),
    ),
    "multilabel scores": (
        lambda: RidgeClassifier().fit(X, TAGS),
        None,
        "Decision function for output 0",
        score(0),
    ),
    "several targets": (
        lambda: KNeighborsClassifier().fit(X, np.column_stack([YES, GRADE])),
        (1, 3),
        "Probability of class 3 of output 1",
        lambda model, rows: model.predict_proba(rows)[1][:, 2],
    ),
    "outliers": (
        lambda: IsolationForest(n_estimators=3, random_state=0).fit(X),
        None,
        "Decision function",
        score(),
    ),
    "lightgbm binary": (lambda: lgb("binary", YES), None, "Probability of class 1", predicted()),
    "lightgbm one against all": (
        lambda: lgb("multiclassova", GRADE - 1, num_class=3),
        2,
        "Probability of class 2",
        predicted(2),
    ),
    "xgboost binary": (
        lambda: xgb("binary:logistic", YES),
        None,
        "Probability of class 1",
        boosted(),
    ),
    "xgboost margins": (
        lambda: xgb("binary:logitraw", YES),
        None,
        "Decision function for class 1",
        boosted(),
    ),
    "xgboost multilabel": (
        lambda: xgb("binary:logistic", TAGS[:, :2]),
        None,
        "Probability of output 0",
        boosted(0),
    ),
    "catboost": (
        lambda: catboost.CatBoostClassifier(**QUIET).fit(X, GRADE),
        1,
        "Probability of class 1",
        proba(0),
    ),
    "catboost regressor": (
        lambda: catboost.CatBoostRegressor(**QUIET).fit(X, AMOUNT),
        None,
        "Prediction",
        predicted(),
    ),
    "plain catboost": (
        lambda: catboost.CatBoost({**QUIET, "loss_function": "Logloss"}).fit(X, DATA.yes),
        None,
        "Probability of class 1",
        lambda model, rows: model.predict(rows, "Probability")[:, 1],
    ),
    "formula": (lambda: smf.ols("amount ~ a * b", DATA).fit(), None, "Prediction", predicted()),
    "logit": (
        lambda: smf.logit("yes ~ a", DATA).fit(disp=0),
        None,
        "Probability of class 1",
        predicted(),
    ),
    "multinomial": (
        lambda: smf.mnlogit("grade ~ a", DATA).fit(disp=0),
        1,
        "Probability of class 1",
        predicted(0),
    ),
}


def check(model, title, truth, **keywords):
    ice = shandy.ice(model, X, "a", grid=[-1.0, 1.0], **keywords)
    expected = np.column_stack([truth(X.assign(a=value)) for value in ice.grid]).astype(float)
    assert_allclose(ice.curves, expected, atol=1e-6)
    ale = shandy.ale(model, X, "a", grid=[-1.0, 1.0], **keywords)
    assert_allclose(np.diff(ale.values), np.diff(expected)[X.a.abs() <= 1].mean(), atol=1e-6)
    lime = shandy.lime(model, X, 5, n_samples=32, **keywords)
    assert lime.prediction == pytest.approx(float(np.asarray(truth(X))[5]), abs=1e-6)
    assert ice.output_title == ale.output_title == lime.output_title == title


@pytest.mark.filterwarnings("error:The model")
@pytest.mark.parametrize("name", MODELS)
def test_models_work_as_passed(name):
    fit, output, title, truth = MODELS[name]
    model = fit()
    check(model, title, lambda rows: truth(model, rows), output=output)


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize(
    "wrap",
    [
        list,
        np.squeeze,
        pd.DataFrame,
        pl.Series,
        lambda values: values[:, None],
        lambda values: pd.Series(values, dtype="Float64"),
    ],
)
def test_the_shape_of_an_answer_changes_nothing(wrap, batch_size):
    result = shandy.ice(lambda rows: wrap(rows.a.to_numpy()), X[:5], "a", batch_size=batch_size)
    assert_allclose(result.average, result.grid)


def test_hard_labels_are_explained_as_yes_or_no_and_said_to_be():
    clusters = make_pipeline(StandardScaler(), KMeans(3, random_state=0)).fit(X)
    classifier = LogisticRegression().fit(X, GRADE)
    for model, predict in ((clusters, clusters.predict), (classifier.predict, classifier.predict)):
        with pytest.warns(UserWarning, match="only class labels"):
            check(
                model,
                "Predicted class is 2 (1 or 0)",
                lambda rows, f=predict: f(rows) == 2,
                output=2,
            )
    with pytest.warns(UserWarning, match="if they are class labels"):
        shandy.ice(lambda rows: classifier.predict(rows), X, "a")
    tags = MultiOutputClassifier(SVC()).fit(X, TAGS)
    with pytest.warns(UserWarning, match="only class labels"):
        check(tags, "Predicted output 0 (1 or 0)", lambda rows: tags.predict(rows)[:, 0])


def test_a_regressor_with_predict_proba_still_predicts_amounts():
    class Net(Ridge):  # as skorch's regressors are
        predict_proba = Ridge.predict

    model = Net().fit(X, 0.5 + X.a / 100)
    check(model, "Prediction", model.predict)


def test_named_classes():
    model = LogisticRegression().fit(X, GRADE)
    names = ["low", "mid", "high"]

    def low(rows):
        return model.predict_proba(rows)[:, 0]

    def records(rows):
        return pd.DataFrame(model.predict_proba(rows), columns=names).to_dict("records")

    check(model, "Probability of low", low, output_names=names, output=1)
    check(records, "Probability of low", low, output="low")
    check(low, "Probability of low", low, output_names=["other", "low"])


@pytest.mark.parametrize("scale", [1e-9, 1e9])
@pytest.mark.parametrize("penalty", [None, 0.1])
def test_weights_scale_with_the_output(scale, penalty):
    usual, scaled = (
        shandy.lime(lambda rows, by=by: by * (rows.a + rows.b * rows.c), X, penalty=penalty).weights
        for by in (1, scale)
    )
    assert_allclose(scaled, scale * usual, rtol=1e-6)


def test_a_thousand_classes_stay_within_the_memory_bound():
    slopes = np.linspace(0, 1, 1000)
    rows = np.random.default_rng(0).normal(size=(600, 2))
    tracemalloc.start()
    result = shandy.ice(lambda batch: np.outer(batch[:, 0], slopes), rows, 0, output=999)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < KEPT_BYTES < 8 * 1000 * result.curves.size
    assert_allclose(result.average, result.grid)


@pytest.mark.parametrize(
    "model",
    [
        lambda rows: 1e9 + rows.a + _rng.normal(size=len(rows)),
        lambda rows: np.column_stack([1e9 * rows.a, _rng.random(len(rows))]),
        lambda rows: _rng.random(len(rows)) < 0.5,
        lambda rows: rows.a - rows.a.mean(),
        lambda rows: rows.a.sort_values(),
    ],
)
def test_a_model_that_does_not_repeat_itself_is_noticed(model):
    with pytest.warns(UserWarning, match="different answers for the same input"):
        shandy.ice(model, X, "a", grid_size=2)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_single_precision_is_not_taken_for_randomness(offset):
    with warnings.catch_warnings(action="ignore"):
        network = MLPRegressor(hidden_layer_sizes=(200, 200), max_iter=2, random_state=0)
        network.fit(X.astype("f4"), AMOUNT.astype("f4"))

    def model(rows):
        return offset + network.predict(rows.astype("f4")).astype("f8")

    with warnings.catch_warnings(action="error"):
        check(model, "Prediction", model)


def test_a_refit_that_changes_one_row_is_noticed():
    model = KNeighborsClassifier(1).fit(X, YES)
    widget = shandy.IceExplainer(model, X, "a", grid_size=3)
    model.fit(X, YES ^ (X.index == 1))
    widget.grid_size = 20
    assert_allclose(widget.result.curves, shandy.ice(model, X, "a", grid_size=20).curves)
    widget.grid_size = 3
    assert_allclose(widget.result.curves, shandy.ice(model, X, "a", grid_size=3).curves)
    widget.close()


def test_numbers_that_only_looked_like_probabilities_are_not_passed_off_as_such():
    def model(rows):
        return np.column_stack([5.0 * (rows.a > 9), np.ones(len(rows))])

    with pytest.raises(shandy.ModelError, match=r"a = 10.*response_method='predict'"):
        shandy.ice(model, X, "a", grid=[0, 10])
    assert list(shandy.ice(model, X, "a", grid=[0, 10], response_method="predict").average) == [
        0,
        5,
    ]


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), SVC()),
        GridSearchCV(Ridge(), {}),
        StackingClassifier([("only", SVC())]),
        lightgbm.LGBMClassifier(),
        xgboost.XGBRegressor(),
        xgboost.Booster(),
        catboost.CatBoostClassifier(),
        catboost.CatBoostRegressor(),
        smf.ols("amount ~ a", DATA),
    ],
    ids=lambda model: type(model).__name__,
)
def test_unfitted_models_are_refused(model):
    with pytest.raises(shandy.ShandyError, match="is not fitted"):
        shandy.ale(model, X)


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        (lambda rows: rows.a[1:], {}, "gave 31 answers for 32 inputs"),
        (lambda rows: rows.a.where(rows.a < 9), {"grid": [0, 10]}, "NaN for a = 10, b = "),
        (lambda rows: np.ma.masked_greater(rows.a.to_numpy(), 0), {}, "NaN for row 0"),
        (lambda rows: None, {}, r"not numbers \(None\)"),
        (lambda rows: ["1"] * len(rows), {}, "not numbers"),
        (lambda rows: rows.a + 1j, {}, "not numbers"),
        (lambda rows: rows, {"output": "aa"}, "did you mean 'a'"),
        (lambda rows: rows, {"output_names": list("aab")}, "its own name"),
        (LogisticRegression().fit(X, GRADE), {"output": 0}, "no class 0: choose from 1, 2, 3"),
        (SVC(decision_function_shape="ovo").fit(X, GRADE), {}, "pairs of classes"),
    ],
)
def test_refusals(model, keywords, message):
    with pytest.raises(shandy.ShandyError, match=message):
        shandy.ice(model, X, "a", **keywords)


def test_an_exception_in_the_model_keeps_its_traceback():
    with pytest.raises(shandy.ModelError, match="raised KeyError") as caught:
        shandy.lime(lambda rows: rows["absent"], X)
    assert caught.value.__cause__.__traceback__ is not None
