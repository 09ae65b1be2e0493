"""The user's threshold decides, on every scale, as `predict_proba(X)[:, 1] >= threshold` does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import shandy
from shandy.core.errors import ShandyError
from shandy.widgets.panels.rows.table import RowTable

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(600, 3)), columns=["a", "b", "c"])
Y = np.where(X.a + X.b + RNG.normal(size=600) > 0, "yes", "no")
MODELS = {
    "linear": LogisticRegression(),
    "forest": RandomForestClassifier(10, random_state=0),  # its probabilities tie with 0.3
    "neighbours": KNeighborsClassifier(10),
    "scores": AdaBoostClassifier(n_estimators=10, random_state=0),
}
SCALES = ["auto", "decision_function", "predict"]


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param].fit(X, Y)


def decided(model, rows, threshold):
    return np.where(model.predict_proba(rows)[:, 1] >= threshold, "yes", "no")


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("threshold", [0, 0.3, 0.6])
def test_metrics_follow(model, scale, threshold):
    values = shandy.metrics(model, X, Y, threshold=threshold, response_method=scale).values
    expected = decided(model, X, threshold)
    assert values["precision"] == pytest.approx(precision_score(Y, expected, pos_label="yes"))
    assert values["recall"] == pytest.approx(recall_score(Y, expected, pos_label="yes"))


@pytest.mark.parametrize("scale", SCALES)
def test_a_flip_crosses_it(model, scale):
    result = shandy.flip(model, X, 1, threshold=0.3, response_method=scale)
    assert result.predicted_class == decided(model, X.iloc[[1]], 0.3)[0]
    assert result.new_class == decided(model, result.new_row, 0.3)[0] != result.predicted_class


@pytest.mark.parametrize("scale", SCALES)
def test_the_row_table_follows_the_trait_and_comes_back(model, scale):
    explorer = shandy.Explorer(model, X, Y, feature="a", response_method=scale)
    for threshold in (0.3, 0.6, None):
        explorer.threshold = threshold
        explorer._session.result(RowTable)
        scores = explorer._session.board.view(RowTable).order.result.scores
        expected = model.predict(X) if threshold is None else decided(model, X, threshold)
        assert set(scores.rows[scores.errors > 0]) == set(np.flatnonzero(expected != Y))


def test_labels_are_those_at_the_threshold(model):
    result = shandy.ice(model, X[:50], "a", grid=[0.0], response_method="predict", threshold=0.3)
    expected = decided(model, X[:50].assign(a=0.0), 0.3) == "yes"
    assert result.curves[:, 0].tolist() == expected.tolist()


def test_moving_it_asks_the_model_nothing():
    fitted, sizes = LogisticRegression().fit(X, Y), []

    def counted(rows):
        sizes.append(len(rows))
        return fitted.predict_proba(rows)

    explorer = shandy.Explorer(counted, X, Y == "yes")
    views = (explorer.lime, explorer.ice, explorer.ale)
    before = [each.result for each in views], explorer._session.result(RowTable)
    sizes.clear()
    explorer.threshold = float(fitted.predict_proba(X)[5, 1])
    after = [each.result for each in views], explorer._session.result(RowTable)
    assert after[1] != before[1]
    assert max(sizes, default=0) <= 32  # at most the probe for a refit


def test_a_function_of_one_probability_gets_two_classes():
    def chance(rows):
        return 1 / (1 + np.exp(-rows.a))

    result = shandy.flip(chance, X, {"a": 0, "b": 0, "c": 0}, threshold=0.8)
    assert result.changes[0].after == pytest.approx(np.log(4), abs=0.005)
    values = shandy.metrics(chance, X, Y == "yes", threshold=0.8).values
    assert values["recall"] == pytest.approx(recall_score(Y == "yes", chance(X) >= 0.8))
    explorer = shandy.Explorer(chance, X, Y == "yes", threshold=0.8)
    assert explorer._session.result(RowTable)["rows"][0]["is_wrong"]


@pytest.mark.parametrize(
    ("estimator", "y", "words"),
    [
        (LinearSVC(), Y, "this model gives none"),
        (LinearRegression(), X.a, "this model gives none"),
        (LogisticRegression(), np.arange(600) % 3, "this model has 3 classes"),
    ],
)
def test_it_is_refused_where_it_means_nothing(estimator, y, words):
    with pytest.raises(ShandyError, match=words):
        shandy.lime(estimator.fit(X, y), X, 0, threshold=0.3)
    widget = shandy.LimeExplainer(estimator, X)
    with pytest.raises(ShandyError, match=words):
        widget.threshold = 0.3
    assert widget.threshold is None
    assert widget.result.row == 0
