"""Limits on a flip, and its other ways, against models whose answers are known in closed form."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import shandy
from shandy.core.errors import ShandyError
from tests.widgets.helpers import request, shown

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": RNG.integers(18, 71, 500),
        "pay": RNG.uniform(0, 10, 500).astype(np.float32),
        "job": RNG.choice(["cook", "judge", "nurse"], 500),
        "grade": pd.Categorical(RNG.choice(["c", "b", "a"], 500), ["c", "b", "a"], ordered=True),
        "since": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 1000, 500), "D"),
    }
)
X.loc[0] = [28, np.float32(2), "cook", "b", pd.Timestamp("2020-01-11")]


def score(rows):
    """Row 0 has 50."""
    job = rows.job.map({"cook": 0, "nurse": 8, "judge": 30})
    days = (rows.since - X.since[0]).dt.days
    return rows.age + 10 * rows.pay + job + 2 * rows.grade.cat.codes + days / 100


def only(*names):
    return [name for name in X if name not in names]


def after(result):
    return {each.feature: each.after for each in result.changes}


@pytest.mark.parametrize(
    ("name", "limit", "target", "expected"),
    [
        ("age", (None, 42), 64, 42),
        ("age", (None, 41.9), 64, None),
        ("age", [44.5, np.inf], 64, 45),
        ("age", {25, 50, 60}, 64, 50),
        ("age", "up", 45, None),
        ("age", "only down", 45, 23),
        ("age", "down", 55, None),
        ("pay", (3.3, 3.3), 55, np.float32(3.3)),
        ("job", ["nurse"], 55, "nurse"),
        ("job", "nurse", 60, None),
        ("job", [], 55, None),
        ("grade", "up", 52, "a"),
        ("grade", ("b", None), 48, None),
        ("since", (None, "2020-06-01"), 55, None),
        ("since", ("2022-01-01", None), 55, pd.Timestamp("2022-01-01")),
    ],
)
def test_a_feature_goes_only_where_it_may(name, limit, target, expected):
    result = shandy.flip(score, X, 0, target, locked=only(name), limits={name: limit})
    assert after(result).get(name) == expected
    assert result.found or "within the limits" in result.sentence


def test_a_limit_makes_another_feature_do_the_rest():
    limits = {"age": (None, 31), "pay": (None, 3)}
    result = shandy.flip(score, X, 0, 62, locked=only("age", "pay"), limits=limits)
    assert after(result) == {"age": 30, "pay": 3}  # pay is the cheaper, as far as it may go


def test_no_direction_leads_out_of_a_gap():
    table = pd.DataFrame({"a": [np.nan, 1, 2, 3]})
    found = [
        shandy.flip(lambda rows: rows.a.fillna(0), table, 0, 2, limits={"a": limit}).found
        for limit in ("up", (2, 3))
    ]
    assert found == [False, True]


def test_ways_are_by_other_features_and_the_best_comes_first():
    result = shandy.flip(score, X, 0, 64)
    assert [after(way) for way in result.ways] == [
        {"pay": pytest.approx(3.4, abs=0.01)},
        {"age": 42},
        {"job": "judge"},
    ]
    assert (result.changes, result.sentence) == (result.ways[0].changes, result.ways[0].sentence)
    assert shandy.flip(score, X, 0, 64, n_ways=1).changes == result.changes


def test_another_way_may_need_more_changes_but_never_pads_a_shorter_one():
    result = shandy.flip(score, X, 0, 100, locked=only("age", "pay", "job"))
    assert [set(after(way)) for way in result.ways] == [{"pay"}, {"age", "job"}]
    assert after(result.ways[1]) == {"age": 48, "job": "judge"}


@pytest.mark.parametrize("row", range(6))
def test_the_model_confirms_every_way_within_the_limits(row):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 6)), columns=list("abcdef"))
    model = RandomForestClassifier(15, random_state=0).fit(table, table.sum(axis=1) > 0)
    result = shandy.flip(model, table, row, limits={"a": "up", "b": (-0.5, 0.5)})
    assert result.ways
    for way in result.ways:
        assert model.predict(way.new_row) == way.new_class != model.predict(table[row : row + 1])
        assert after(way).get("a", np.inf) > table.a[row]
        assert abs(after(way).get("b", 0)) <= 0.5
    for one, other in itertools.permutations(result.ways, 2):
        assert not after(one).keys() <= after(other).keys()


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (["age"], "limits must map each feature"),
        ({"agee": "up"}, "did you mean 'age'"),
        ({"age": (40, 30)}, "put the low end first"),
        ({"age": (80, 90)}, "which run from 18 to 70"),
        ({"age": (np.nan, 30)}, "use None for an open end"),
        ({"age": (1, 2, 3)}, r"give \(low, high\)"),
        ({"age": "upward"}, r"give \(low, high\)"),
        ({"age": ("young", None)}, "cannot hold 'young'"),
        ({"job": "up"}, "have no order"),
        ({"job": ("cook", None)}, "have no order"),
        ({"job": ["nurs"]}, "did you mean 'nurse'"),
    ],
)
def test_bad_limits_are_refused(limits, words):
    with pytest.raises(ShandyError, match=words):
        shandy.flip(score, X, 0, 60, limits=limits)
    widget = shandy.LimeExplainer(score, X)
    with pytest.raises(ShandyError, match=words):
        widget.flip.limits = limits


def test_limits_go_to_the_browser_and_back_and_any_way_can_be_applied():
    widget = shandy.LimeExplainer(score, X, what_if=True)
    limits = {
        "age": {42, 50},
        "pay": (None, 3),
        "job": ["judge"],
        "grade": "only up",
        "since": (pd.Timestamp("2021-01-01"), None),
    }
    widget.flip.target, widget.flip.limits = 64, limits
    views = request(widget)["values"]["flip.limits"]
    request(widget, {"flip.limits": views, "flip.visible": True})
    assert widget.flip.limits == limits
    assert "{42, 50}" in widget.to_code()
    assert "job from cook to judge" in shown(widget, "flip")["sentences"][1]
    request(widget, {"do.flip": 1})
    assert widget.edits == {"job": "judge"}


def test_another_rows_message_is_no_advice():
    messages = [f"please call me back at {hour} if you are free" for hour in range(30)]
    rows = pd.DataFrame({"message": messages, "count": range(30)})

    def model(batch):
        return 100 * (batch["message"] == messages[7]) + batch["count"]

    assert not shandy.flip(model, rows, 0, target=50).found
    assert shandy.flip(model, rows, 0, target=50, limits={"message": messages[5:9]}).found
