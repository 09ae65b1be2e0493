"""The predicted class is the one that the model's own predict gives, wherever it shows."""

from collections import Counter

import catboost
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import shandy
from tests.widgets.helpers import request, shown

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

_rng = np.random.default_rng(0)
X = pd.DataFrame(_rng.normal(size=(80, 2)), columns=list("ab"))
AMOUNT = X.a + X.b + _rng.normal(size=80)
YES = np.where(AMOUNT > 0.7, "yes", "no")
GRADE = np.digitize(AMOUNT, [-0.5, 0.5]) + 1
TAGS = np.column_stack([AMOUNT > 0, X.b + _rng.normal(size=80) > 0]).astype(int)


class Costly(LogisticRegression):
    """It leans towards its first class."""

    def predict(self, rows):
        chances = self.predict_proba(rows)
        chances[:, 0] *= 6
        return self.classes_[chances.argmax(axis=1)]


class HandWritten:
    """No list of classes, a threshold, and a rule that overrides it."""

    def fit(self, rows, y):
        self._inner = LogisticRegression().fit(rows, y)
        return self

    def predict_proba(self, rows):
        return self._inner.predict_proba(rows)

    def predict(self, rows):
        return ((self.predict_proba(rows)[:, 1] > 0.2) | (rows.a < -1.5)).to_numpy(int)


class Cat(catboost.CatBoostClassifier):
    def fit(self, rows, y):
        super().fit(rows, y).set_probability_threshold(0.3)
        return self


def fixed(model, threshold, **more):
    return FixedThresholdClassifier(model, threshold=threshold, **more)


def forest():
    return RandomForestClassifier(4, random_state=0)


MODELS = {
    "fixed": (fixed(LogisticRegression(), 0.1), YES),
    "fixed on the first class": (fixed(LogisticRegression(), 0.2, pos_label="no"), YES),
    "fixed score": (fixed(SVC(), -0.6), YES),
    "fixed score beside probabilities": (
        fixed(LogisticRegression(), 1.5, response_method="decision_function", pos_label="no"),
        YES,
    ),
    "ties": (forest(), YES),
    "ties with the threshold": (fixed(forest(), 0.25), YES),
    "tuned": (TunedThresholdClassifierCV(LogisticRegression(), cv=2), YES),
    "tuned among 1 and 2": (
        TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=2),
        (YES == "yes") + 1,
    ),
    "searched pipeline": (
        GridSearchCV(make_pipeline(StandardScaler(), fixed(forest(), 0.8)), {}, cv=2),
        YES,
    ),
    "stacked": (
        StackingClassifier([("svc", SVC())], fixed(LogisticRegression(), 0.15), cv=2),
        YES,
    ),
    "svc": (SVC(C=0.05, probability=True, random_state=0, class_weight={"yes": 3}), YES),
    "svc of three": (SVC(C=0.2, probability=True, random_state=0), GRADE),
    "subclass": (Costly(), GRADE),
    "hand-written": (HandWritten(), (YES == "yes") * 1),
    "catboost": (Cat(20, verbose=0, allow_writing_files=False, thread_count=1), YES),
    "raw logits": (
        xgboost.XGBClassifier(n_estimators=5, objective="binary:logitraw"),
        YES == "yes",
    ),
}


@pytest.fixture(scope="module", params=MODELS)
def fitted(request):
    model, y = MODELS[request.param]
    return model.fit(X, y), np.asarray(y, dtype=int if y.dtype == bool else None)


@pytest.fixture(params=["auto", "decision_function"])
def scale(request):
    return request.param


def test_a_flip_changes_predict_and_no_less_would(fitted, scale):
    model, _ = fitted
    for row in range(4):
        change = shandy.flip(model, X, row, response_method=scale, max_changes=2)
        old, new = model.predict(X[row : row + 1])[0], model.predict(change.new_row)[0]
        assert (change.predicted_class, change.new_class) == (old, new)
        assert old != new
        if len(change.changes) == 1:
            short = X[row : row + 1] + 0.9 * (change.new_row.to_numpy() - X[row : row + 1])
            assert model.predict(short)[0] == old


def test_the_row_table_marks_and_puts_first_the_rows_that_predict_gets_wrong(fitted, scale):
    model, y = fitted
    explorer = shandy.Explorer(model, X, y, response_method=scale)
    rows = []
    for page in range(8):
        request(explorer, {"rows.page": page}, finish=not page)
        rows += shown(explorer, "table")["rows"]
    explorer.close()
    order = [row["position"] for row in rows]
    assert sorted(order) == list(range(80))
    predicted = model.predict(X)[order]
    assert [row["cells"][1] for row in rows] == list(map(str, predicted))
    is_wrong = list(predicted != y[order])
    assert [row["is_wrong"] for row in rows] == is_wrong == sorted(is_wrong, reverse=True)


@pytest.mark.parametrize("neighborhood", ["permute", "quartile"])
def test_lime_explains_the_predicted_class(neighborhood):
    model = Costly().fit(X, GRADE)
    rows = np.flatnonzero(model.predict(X) != model.predict_proba(X).argmax(axis=1) + 1)[:5]
    keywords = {"neighborhood": neighborhood, "n_samples": 64}
    expected = list(model.predict(X)[rows])
    assert len(rows) == 5
    assert [shandy.lime(model, X, row, **keywords).output for row in rows] == expected
    assert list(shandy.lime_all(model, X, rows, **keywords).outputs) == expected
    explorer = shandy.Explorer(model, X, row=int(rows[0]))
    assert explorer.output == expected[0]
    explorer.close()


def test_a_text_is_explained_for_its_predicted_class():
    class Wary(MultinomialNB):
        def predict(self, counts):
            return np.where(self.predict_proba(counts)[:, 0] > 0.1, "bad", super().predict(counts))

    model = make_pipeline(CountVectorizer(), Wary()).fit(["a1", "b1", "c1"], ["bad", "good", "odd"])
    assert model.predict_proba(["b1 zz"]).argmax() == 1
    assert shandy.lime_text(model, "b1 zz").output == "bad"


@pytest.mark.parametrize("name", ["fixed", "fixed on the first class", "subclass"])
@pytest.mark.parametrize("other", [False, True])
def test_the_boundary_in_the_picture_is_where_predict_changes(name, other, scale):
    model, y = MODELS[name]
    model.fit(X, y)
    output = model.classes_[-1 if other else 0]
    is_own = model.predict(X) == output
    row = int(np.where(is_own, np.abs(X.a + X.b - (X.a + X.b)[~is_own].mean()), 9).argmin())
    keywords = {"neighborhood": "gaussian", "view_features": ("a", "b"), "output": output}
    view = shandy.lime(model, X, row, response_method=scale, **keywords).view
    grid = pd.MultiIndex.from_product([view.x.grid, view.y.grid], names=list("ab")).to_frame()
    agrees = (view.surface.ravel() > view.level) == (model.predict(grid) == output)
    assert agrees.mean() > 0.95


def test_ordinary_and_thresholded_classifiers_are_not_asked_twice(monkeypatch):
    asked, predict = Counter(), LogisticRegression.predict

    def counted(self, rows):
        asked["rows"] += len(rows)
        return predict(self, rows)

    counted.__module__ = predict.__module__
    for kind in (LogisticRegression, FixedThresholdClassifier):
        monkeypatch.setattr(kind, "predict", counted)
    for model, y in ((LogisticRegression(), GRADE), (fixed(LogisticRegression(), 0.1), YES)):
        model = make_pipeline(StandardScaler(), model).fit(X, y)
        shandy.Explorer(model, X, y).close()
        shandy.lime(model, X, view_features=("a", "b"))
    assert not asked


@pytest.mark.parametrize("neighborhood", ["permute", "quartile", "nearest"])
def test_the_picture_of_many_classes_costs_no_predictions(neighborhood):
    model, asked = LogisticRegression().fit(X, GRADE), Counter()
    for pair in (None, ("a", "b")):

        def counted(rows, pair=pair):
            asked[pair] += len(rows)
            return model.predict_proba(rows)

        shandy.lime(counted, X, neighborhood=neighborhood, view_features=pair)
    assert asked[None] == asked["a", "b"]


def test_without_a_working_predict_the_largest_output_wins():
    class Unfinished(LogisticRegression):
        def predict(self, rows):
            raise NotImplementedError

    change = shandy.flip(Unfinished().fit(X, YES), X)
    assert LogisticRegression().fit(X, YES).predict(change.new_row) == [change.new_class]
    assert change.new_class != change.predicted_class


def test_a_new_threshold_is_noticed():
    model = fixed(LogisticRegression(), 0.5).fit(X, YES)
    explorer = shandy.Explorer(model, X, YES)
    model.set_params(threshold=0.001)
    request(explorer, {"rows.sort": 0})
    assert {row["cells"][1] for row in shown(explorer, "table")["rows"]} == {"yes"}
    request(explorer, {"rows.descending": False})
    rows = shown(explorer, "table")["rows"]
    expected = model.predict(X)[[row["position"] for row in rows]]
    assert [row["cells"][1] for row in rows] == list(expected)
    explorer.close()


@pytest.mark.parametrize(
    ("model", "y", "output", "column"),
    [
        (MultiOutputClassifier(fixed(LogisticRegression(), 0.1)), TAGS, 1, 1),
        (MultiOutputClassifier(Costly()), np.column_stack([TAGS[:, 0], GRADE]), (1, 2), 1),
        (forest(), np.column_stack([GRADE, TAGS[:, 0]]), (0, 3), 0),
        (OneVsRestClassifier(SVC()), TAGS, 0, 0),
        (xgboost.XGBClassifier(n_estimators=3), TAGS, 1, 1),
    ],
)
def test_each_of_several_targets_goes_by_predict(model, y, output, column, scale):
    predicted = model.fit(X, y).predict(X)[:, column]
    keywords = {"output": output, "response_method": scale}
    for row in range(3):
        change = shandy.flip(model, X, row, **keywords)
        assert change.predicted_class == predicted[row]
        assert change.new_class == model.predict(change.new_row)[0, column] != predicted[row]
    assert shandy.lime(model, X, view_features=("a", "b"), **keywords).view.surface.size
    explorer = shandy.Explorer(model, X, y, **keywords)
    n_wrong = (predicted != y[:, column]).sum()
    for at, row in enumerate(shown(explorer, "table")["rows"]):
        assert int(row["cells"][1]) == predicted[row["position"]]
        assert row["is_wrong"] == (at < n_wrong)
    explorer.close()
