"""LIME and flip keep to a budget, spend it well, and refuse one that is too small."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import shandy
from shandy.methods.lime.parameters import NEIGHBORHOODS

_rng = np.random.default_rng(0)
X = _rng.normal(size=(1500, 6))
RARE_FROM = np.sort(X[:, 4])[-3]
SLOPES = np.array([3.0, -2, 1, 0.5, 0, 0])
SENTENCE = "the plot was thin but the cast was good and I left happy with it"
LONG_TEXT = " ".join(f"word{at}" for at in range(100))
SEGMENTS = np.arange(36).reshape(6, 6).repeat(2, axis=0).repeat(2, axis=1)


class Counted:
    def __init__(self, function):
        self.function, self.count = function, 0

    def __call__(self, batch):
        self.count += len(batch)
        return self.function(batch)


class CountedClassifier(LogisticRegression):
    count = 0

    def decision_function(self, X):  # both predict and predict_proba call it once
        type(self).count += len(X)
        return super().decision_function(X)


def tangled(rows):
    return rows @ SLOPES + np.sin(2 * rows[:, 0]) * rows[:, 1] + 500 * (rows[:, 4] > RARE_FROM)


def liking(texts):
    return [2.0 * ("good" in text) - ("thin" in text) + ("word3" in text[:200]) for text in texts]


def by_words(rows):
    return rows["a"] + liking(rows["text"])


def _table(function, *arguments, **keywords):
    return tangled, partial(
        lambda model, **more: function(model, X, *arguments, **more), **keywords
    )


WORDED = pd.DataFrame({"a": [1.0, 2, 4], "text": ["good", SENTENCE, "thin plot"]})
CALLS = {
    **{name: _table(shandy.lime, neighborhood=name) for name in NEIGHBORHOODS},
    **{
        f"all, {name}": _table(shandy.lime_all, range(3), neighborhood=name)
        for name in NEIGHBORHOODS
    },
    "fixed": _table(shandy.lime_all, range(3), neighborhood="shapley", fixed_features=[1]),
    "pictured": _table(shandy.lime, view_features=(0, 1), width_path=True, n_samples=5000),
    "workers": _table(shandy.lime_all, range(3), n_jobs=2),
    "flip": _table(shandy.flip, target=17.0, locked=[4]),
    "no flip": _table(shandy.flip, target=1e6),
    "words": (
        by_words,
        partial(shandy.lime_all, X=WORDED, text_features=["text"], neighborhood="shapley"),
    ),
    "text": (liking, partial(shandy.lime_text, text=SENTENCE)),
    "long text": (liking, partial(shandy.lime_text, text=LONG_TEXT)),
    "image": (
        lambda batch: batch[:, 0, 0] * batch[:, 5, 5],
        partial(shandy.lime_image, image=_rng.random((12, 12)), segments=SEGMENTS),
    ),
}


def least_budget(call):
    with pytest.raises(shandy.ShandyError, match="too small") as refusal:
        call(budget=1)
    return int(re.search(r"([\d,]+)\.$", str(refusal.value))[1].replace(",", ""))


@pytest.mark.parametrize("name", CALLS)
def test_the_least_works_and_no_budget_is_passed(name):
    function, call = CALLS[name]
    model = Counted(function)
    least = least_budget(partial(call, model))
    with pytest.raises(shandy.ShandyError, match="too small"):
        call(model, budget=least - 1)
    assert model.count == 0
    for budget in (least, least + 7, 3 * least, least + 600, least + 2500):
        model = Counted(function)
        call(model, budget=budget)
        assert 0 < model.count <= budget


@pytest.mark.parametrize(
    "call",
    [
        partial(shandy.lime, view_features=(0, 1)),
        partial(shandy.lime_all, rows=range(20)),
        partial(shandy.lime_all, rows=range(20), neighborhood="quartile"),
        shandy.flip,
    ],
)
def test_a_classifier_of_three_classes(call):
    model = CountedClassifier().fit(X, X[:, :3].argmax(axis=1))
    least = least_budget(partial(call, model, X))
    for budget in (least, least + 100, least + 2000):
        CountedClassifier.count = 0
        call(model, X, budget=budget)
        assert CountedClassifier.count <= budget


@pytest.mark.parametrize("name", ["permute", "shapley", "all, quartile", "flip", "text"])
def test_an_ample_budget_and_the_batch_size_change_nothing(name):
    function, call = CALLS[name]
    assert repr(call(function, budget=10**6)) == repr(call(function))
    assert repr(call(function, budget=400, batch_size=7)) == repr(call(function, budget=400))


def test_a_small_budget_beats_as_many_plain_samples():
    truth = SLOPES * (X[0] - X.mean(axis=0))

    def error(**keywords):
        results = (
            shandy.lime(lambda X: X @ SLOPES, X, random_state=seed, **keywords) for seed in range(5)
        )
        return np.mean([np.linalg.norm(each.weights.sort_index() - truth) for each in results])

    assert error(budget=200) < error(n_samples=200) / 4


@pytest.mark.parametrize(
    ("neighborhood", "budget"), [("permute", 60), ("permute", 200), ("shapley", 200)]
)
def test_intervals_stay_honest(neighborhood, budget):
    def model(rows):
        return rows @ SLOPES + np.sin(2 * rows[:, 0]) * rows[:, 1] + np.abs(rows[:, 4] - rows[:, 5])

    explain = partial(shandy.lime, model, X, neighborhood=neighborhood)
    truth = explain(n_samples=32_768).weights.sort_index()
    results = [explain(budget=budget, random_state=seed) for seed in range(25)]
    covered = [abs(each.weights - truth) <= each.half_widths.sort_index() for each in results]
    assert np.mean(covered) > 0.87
    assert "raise budget" in results[0].notes[-1]


def test_a_rare_value_is_still_found():
    result = shandy.lime(tangled, X, budget=1000)
    assert result.weights[4] == pytest.approx(-500 * (X[:, 4] > RARE_FROM).mean(), rel=0.25)


def test_flip_still_finds_the_smallest_move():
    result = shandy.flip(lambda X: X @ SLOPES, X, target=X[0] @ SLOPES + 3, budget=100)
    assert result.new_row[0] - X[0] == pytest.approx([1, 0, 0, 0, 0, 0], abs=0.02)


def test_a_short_text_stops_once_it_is_steady():
    model = Counted(liking)
    result = shandy.lime_text(model, SENTENCE)
    assert result.weights.head(2).to_dict() == pytest.approx({"good": 2, "thin": -1})
    assert model.count < 300


def test_an_error_that_a_rare_gap_did_not_cause_is_not_hidden():
    gappy, calls = np.where(np.arange(len(X))[:, None] == 5, np.nan, X), []

    def model(rows):
        calls.append(len(rows))
        if sum(calls) > 100 >= sum(calls[:-1]):
            raise RuntimeError("too many requests")
        return np.nan_to_num(rows) @ SLOPES

    with pytest.raises(shandy.ShandyError, match="too many requests"):
        shandy.lime(model, gappy)
