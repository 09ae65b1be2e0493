"""A widget's steps are brief, and cost little more than the function, on a simulated clock."""

import time

import numpy as np
import pytest

import shandy
from tests.widgets.helpers import request, shown
from tests.widgets.media import TEXTS, mood

X = np.random.default_rng(0).normal(size=(300, 6))
COSTS = [(0.12, 0), (0.15, 1e-5), (2, 0), (0.12, 1e-3), (0.03, 1e-4), (0, 5e-3), (0.01, 0.1)]
ROUND_TRIP = 0.01


class Clock:
    def __init__(self):
        self.now = 0.0

    def slowed(self, model, per_call, per_input):
        def slow(batch):
            self.now += per_call + per_input * len(batch)
            return model(batch)

        return slow

    def seconds(self, work):
        started = self.now
        work()
        return self.now - started

    def steps(self, widget, changes):
        """How long each request takes, until the work is done."""
        steps = [self.seconds(lambda: request(widget, changes, finish=False))]
        while shown(widget, "status")["has_work"]:
            self.now += ROUND_TRIP
            steps.append(ROUND_TRIP + self.seconds(lambda: request(widget, finish=False)))
        return steps


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    return clock


def product(batch):
    return batch[:, 0] * batch[:, 1] + batch[:, 2]


def longest_step(per_call, per_input):
    """A step may end with a trial batch of 2.5 steps. Checking for a refit takes 32 rows."""
    return 0.7 + 11 * per_call + 34 * per_input


@pytest.mark.parametrize(("per_call", "per_input"), COSTS)
def test_each_row_costs_about_what_the_function_does(clock, per_call, per_input):
    model = clock.slowed(product, per_call, per_input)
    widget = shandy.LimeExplainer(model, X)
    for row in (1, 2, 3):
        steps = clock.steps(widget, {"row": row})
        assert sum(steps) <= 1.5 * clock.seconds(lambda row=row: shandy.lime(model, X, row))
        assert max(steps) <= longest_step(per_call, per_input)


@pytest.mark.parametrize(("per_call", "per_input"), COSTS)
def test_each_feature_costs_about_what_the_function_does(clock, per_call, per_input):
    model = clock.slowed(product, per_call, per_input)
    widget = shandy.IceExplainer(model, X, 0, grid_size=30)
    for at in (1, 2):
        steps = clock.steps(widget, {"feature": at})
        alone = clock.seconds(lambda at=at: shandy.ice(model, X, at, grid_size=30))
        assert sum(steps) <= 1.5 * alone
        assert max(steps) <= longest_step(per_call, per_input)


@pytest.mark.parametrize(("per_call", "per_input"), COSTS)
def test_a_text_costs_about_what_the_function_does(clock, per_call, per_input):
    model = clock.slowed(mood, per_call, per_input)
    widget = shandy.LimeTextExplainer(model, TEXTS, index=1)
    steps = clock.steps(widget, {"index": 0})
    assert sum(steps) <= 1.5 * clock.seconds(lambda: shandy.lime_text(model, TEXTS[0]))


@pytest.mark.parametrize(("before", "after"), [((0, 0), (0.3, 0)), ((0, 0.01), (0.3, 0))])
def test_the_pace_follows_a_model_whose_cost_changes(clock, before, after):
    costs = [before]
    widget = shandy.LimeExplainer(
        lambda batch: clock.slowed(product, *costs[0])(batch), X, n_samples=8192
    )
    costs[0] = after
    clock.steps(widget, {"row": 1})
    alone = clock.seconds(lambda: shandy.lime(clock.slowed(product, *after), X, 2, n_samples=8192))
    assert sum(clock.steps(widget, {"row": 2})) <= 1.5 * alone
