"""The Explorer's views that judge a model, against scikit-learn and pandas."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multioutput import MultiOutputClassifier

import shandy
from tests.widgets.helpers import Model, X, file_bytes, request, shown, truth, y
from tests.widgets.shared_files import SharedFile

TABS = ("groups", "segments", "calibration", "losses", "pairs", "actual")
NUMBERS = X[["a", "b"]]
SOLD = np.where(y + np.random.default_rng(1).normal(0, 3, 300) > 3, "yes", "no")
CLASSIFIER = LogisticRegression().fit(NUMBERS, SOLD)


def opened(widget, *tabs):
    status = request(widget, {f"{tab}.is_open": True for tab in tabs})
    assert status["error"] is None
    return widget


def measured(widget, slot):
    """Lines by metrics."""
    packet = widget.get_state()[f"_{slot}"]
    titles = packet["json"]["titles"]
    lines = {
        line["label"]: np.frombuffer(
            packet["buffer"], float, 3 * len(titles), line["numbers"]["at"]
        )
        for line in packet["json"]["lines"]
    }
    return pd.DataFrame(lines)[::3].set_axis(titles).T


def in_file(path, slot):
    data = file_bytes(path)[len(path.read_bytes()) :]
    views = json.loads(data[: data.index(0)])["views"]
    return [view["json"] for view in views if view["slot"] == slot]


def test_the_header_measures_train_test_the_selection_and_the_rest():
    widget = shandy.Explorer(truth, X[:200], y[:200], X_test=X[200:], y_test=y[200:])
    request(widget, {"brush.asked": {"rows": list(range(30))}})
    parts = {"Train": slice(200), "Test": slice(200, 300), "Selected": slice(30)}
    for label, rows in {**parts, "Rest": slice(30, 200)}.items():
        pair = y[rows], truth(X)[rows]
        expected = [np.sqrt(metrics.mean_squared_error(*pair)), metrics.r2_score(*pair)]
        assert measured(widget, "headline").loc[label].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("copies", [1, 80])
def test_the_header_asks_the_model_for_no_more_rows(copies):
    table, asked = pd.concat([X] * copies, ignore_index=True), []
    widget = shandy.Explorer(
        lambda X: (asked.append(len(X)), truth(X))[1], table, np.tile(y, copies)
    )
    board = widget._session.board
    widget._session.finish()  # the cards, which open on drafts
    asked.clear()
    widget._session.finish(board.jobs["headline"])
    assert sum(asked) < 100  # the check for a refit
    assert list(measured(widget, "headline").index) == ["All" if copies == 1 else "Sample"]
    request(widget, {"brush.asked": {"rows": [5, 6, 7]}})
    rmse = np.sqrt(metrics.mean_squared_error(y[5:8], truth(X)[5:8]))
    assert measured(widget, "headline").loc["Selected", "RMSE"] == pytest.approx(rmse)


def test_groups_have_their_rates_at_the_threshold_and_select_their_rows():
    widget = shandy.Explorer(
        CLASSIFIER, X, SOLD, threshold=0.3, response_method="decision_function"
    )
    request(opened(widget, "groups"), {"groups.by": 2})
    chosen, table = CLASSIFIER.predict_proba(NUMBERS)[:, 1] >= 0.3, measured(widget, "groups")
    for name in ("ash", "elm", "oak"):
        inside, is_sold = (X.g == name).to_numpy(), SOLD == "yes"
        rates = chosen[inside], chosen[inside & ~is_sold], ~chosen[inside & is_sold]
        assert table.loc[name].iloc[:3].tolist() == pytest.approx([each.mean() for each in rates])
    request(widget, {"judging.select": shown(widget, "groups")["lines"][-1]["key"]})
    assert widget.selection == np.flatnonzero(X.g == "oak").tolist()
    assert "choose again" in request(widget, {"judging.select": "gone"})["error"]


def test_confusion_counts_follow_the_threshold_and_select_their_rows():
    widget = opened(shandy.Explorer(CLASSIFIER, NUMBERS, SOLD, output="no"), "calibration")
    assert shown(widget, "calibration")["threshold"] == 0.5
    request(widget, {"threshold": 0.7})
    view, chosen = shown(widget, "calibration"), CLASSIFIER.predict_proba(NUMBERS)[:, 1] >= 0.7
    counts = [[cell["count"] for cell in line] for line in view["cells"]]
    assert counts == metrics.confusion_matrix(SOLD == "yes", chosen).tolist()
    assert view["title"] == "Probability of yes"
    request(widget, {"judging.select": view["cells"][1][0]["key"]})
    assert widget.selection == np.flatnonzero((SOLD == "yes") & ~chosen).tolist()


def test_a_planted_segment_is_listed_with_its_worst_row():
    errors = np.random.default_rng(0).normal(size=300) + 9 * (X.g == "elm").to_numpy()
    widget = opened(shandy.Explorer(truth, X, truth(X) + errors), "segments")
    first = shown(widget, "segments")["segments"][0]
    assert (first["rule"], first["worst_row"]) == ("g = elm", errors.argmax())
    request(widget, {"judging.select": first["key"]})
    assert widget.selection == np.flatnonzero(X.g == "elm").tolist()


def test_losses_are_of_the_test_rows_and_pairs_need_no_y():
    split = {"X_test": X[200:], "y_test": y[200:]}
    widget = opened(shandy.Explorer(truth, X[:200], y[:200], **split), "losses")
    expected = shandy.permutation_importance(truth, X[:200], y[:200], **split).importance
    assert [each["score"] for each in shown(widget, "losses")["items"]] == expected.tolist()
    assert "100 test rows" in shown(widget, "losses")["notes"][0]
    pairs = shown(opened(shandy.Explorer(truth, X), "pairs"), "pairs")["items"]
    assert [each["features"] for each in pairs] == [[1, 2]]


def test_actual_means_have_the_order_of_ale():
    widget = opened(shandy.Explorer(truth, X, y, feature="g"), "actual")
    points, means = shown(widget, "actual")["points"], pd.Series(y).groupby(X.g.to_numpy()).mean()
    order = shown(widget, "ale")["curve"]["axis"]["labels"]
    assert [each["label"] for each in points] == order
    assert [each["actual"] for each in points] == pytest.approx(means[order].tolist())


def test_no_tab_is_computed_until_it_is_opened():
    widget = shandy.Explorer(truth, X, y)
    request(widget)
    assert [shown(widget, tab) for tab in TABS] == [None] * len(TABS)


TWO_TARGETS = pd.DataFrame({"sold": SOLD == "yes", "big": y > 4})
ODD = X.assign(
    a=X.a.where(X.b > 0),
    when=pd.date_range("2020", periods=300),
    none=np.nan,
    same=1,
    name=X.index,
)
CASES = {
    "many classes": (Model(), X, np.digitize(y, [1, 4]) + 1),
    "no probabilities": (RidgeClassifier().fit(NUMBERS, SOLD), NUMBERS, SOLD),
    "two amounts": (lambda X: np.c_[truth(X), X.a], X, np.c_[y, X.a + 1]),
    "two targets": (
        MultiOutputClassifier(LogisticRegression()).fit(NUMBERS, TWO_TARGETS),
        NUMBERS,
        TWO_TARGETS,
    ),
    "odd columns and gaps in y": (lambda X: 1.0 * X.b, ODD, np.where(X.b == 3, np.nan, y)),
}


@pytest.mark.parametrize("case", CASES)
def test_every_tab_works_and_is_exported(case, tmp_path):
    model, table, outcomes = CASES[case]
    widget = opened(shandy.Explorer(model, table, outcomes, selection=range(40)), *TABS)
    for at in range(table.shape[1]):
        assert request(widget, {"feature": at, "groups.by": at})["error"] is None
        refusals = [tab for tab in ("headline", *TABS) if isinstance(shown(widget, tab), str)]
        assert refusals == ["calibration"] * (case.startswith("odd") or case == "two amounts")
    for arguments in ({}, {"rows": "all"}, {"columns": ["b"]}):
        widget.to_html(path := tmp_path / "all.html", **arguments)
        assert all(in_file(path, tab)[0] for tab in ("headline", *TABS))


def test_a_tab_says_why_y_cannot_judge_the_model():
    widget = opened(shandy.Explorer(CLASSIFIER, NUMBERS, X.g), "segments")
    assert "y does not match" in shown(widget, "segments")


def test_a_file_has_no_small_group_and_no_single_rows_value(tmp_path):
    table = X.assign(g=X.g.mask(np.arange(300) < 2, "Zelkova"))
    widget = opened(shandy.Explorer(truth, table, y, feature="g", row=50), *TABS)
    request(widget, {"groups.by": 2})
    assert "Zelkova" in measured(widget, "groups").index
    widget.to_html(path := tmp_path / "rare.html", rows=[50])
    assert b"Zelkova" not in file_bytes(path)
    whole, *groups = (line["count"] for line in in_file(path, "groups")[0]["lines"])
    assert whole - sum(groups) >= 5
    for view in in_file(path, "actual"):
        assert min(each["count"] for each in view["points"]) >= 5
        places = [each["x"] for each in view["points"]]
        places += [*view["histogram"]["left"], *view["histogram"]["right"]]
        assert not np.isin(places, X.a).any()
        assert not any(each["key"] for each in view["points"])
    request(widget, {"groups.by": 0})
    widget.to_html(path)
    assert [line["label"] for line in in_file(path, "groups")[0]["lines"]] == ["All"]


def test_a_file_has_no_segment_of_a_hidden_column_and_no_worst_row(tmp_path):
    widget = opened(shandy.Explorer(truth, X, y + 9 * (X.g == "elm")), "segments")
    widget.to_html(path := tmp_path / "segments.html")
    first = in_file(path, "segments")[0]["segments"][0]
    assert (first["rule"], first["worst_row"]) == ("g = elm", None)
    assert "elm" not in SharedFile(widget, tmp_path, columns=["a"]).texts()


def test_no_file_has_groups_or_segments_of_a_column_that_the_model_is_not_given(tmp_path):
    widget = shandy.Explorer(lambda X: X.a, X, X.a + 9 * (X.g == "elm"), context_features=["g"])
    request(opened(widget, "segments", "groups"), {"groups.by": 2})
    assert shown(widget, "segments")["segments"][0]["rule"] == "g = elm"
    widget.to_html(path := tmp_path / "all.html", rows="all")
    assert "elm" not in str(in_file(path, "segments") + in_file(path, "groups"))
