"""Answers that are paid for survive an error or an interrupt."""

import pickle

import joblib
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression

import shandy
from tests.costly import FUNCTIONS, WIDGETS, Paid, RateLimit, X, Y, of_rows
from tests.widgets.helpers import request

STOPS = (shandy.ModelError, KeyboardInterrupt)


def through_failures(start, model, refill):
    """The result and the number of failures, when each failure is followed by a new quota."""
    for n_failures in range(200):
        try:
            return start(), n_failures
        except STOPS as problem:
            start, model.quota = problem.resume, model.count + refill
    raise AssertionError("no progress")


@pytest.mark.parametrize("failure", [RateLimit, KeyboardInterrupt])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_resumed_function_gives_and_costs_the_same(name, failure):
    function, call = FUNCTIONS[name]
    expected = call(unbroken := Paid(function))
    model = Paid(function, 0.6 * unbroken.count, failure)
    found, n_failures = through_failures(lambda: call(model), model, np.inf)
    assert n_failures == 1
    assert_frame_equal(found.to_frame(), expected.to_frame(), check_exact=True)
    assert model.count == unbroken.count


def test_a_limit_below_the_usual_batch_is_worked_through():
    expected = shandy.ice(unbroken := Paid(), X[:100], "x0")
    model = Paid(quota=300)
    found, n_failures = through_failures(lambda: shandy.ice(model, X[:100], "x0"), model, 300)
    np.testing.assert_array_equal(found.curves, expected.curves)
    assert model.count == unbroken.count
    assert n_failures < 1.5 * unbroken.count / 300


def test_the_error_fits_a_rate_limit_and_most_answers_are_kept():
    model = Paid(quota=1538)
    with pytest.raises(shandy.ModelError, match=r"RateLimit: 429.*kept.*rate limit") as caught:
        shandy.ice(model, X, "x0")
    assert model.count > 1000
    assert isinstance(caught.value.__cause__, RateLimit)
    assert "resume()" in caught.value.__notes__[0]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_fresh_seed_and_an_iterator_stay_the_same():
    model = Paid(quota=1500)

    def call():
        fixed = iter(["x3"])
        return shandy.lime_all(
            model, X, [4, 5], fixed_features=fixed, random_state=None, n_samples=2048
        )

    np.random.seed(1)  # noqa: NPY002
    found, n_failures = through_failures(call, model, np.inf)
    paid, model.count = model.count, 0
    np.random.seed(1)  # noqa: NPY002
    assert_frame_equal(found.weights, call().weights)
    assert (n_failures, paid) == (1, model.count)


def test_answers_from_before_a_refit_are_dropped():
    class Rationed(LinearRegression):
        def predict(self, rows):
            return paid(rows) * 0 + super().predict(rows)

    model, paid = Rationed().fit(X, Y), Paid(quota=2000)
    with pytest.raises(shandy.ModelError) as caught:
        shandy.ice(model, X, "x0")
    model.fit(X, -Y)
    paid.quota = np.inf
    np.testing.assert_allclose(caught.value.resume().curves, shandy.ice(model, X, "x0").curves)


def test_workers_keep_what_they_were_given(monkeypatch):
    monkeypatch.setattr("shandy.models.execution.batching.Runner._may_be_slow", lambda *_: True)
    seen, is_broken = [], [True]

    def model(rows):
        if is_broken[0] and len(rows) > 32 and (rows.x1 == X.x1[900]).any():
            raise RateLimit
        seen.append(len(rows))
        return of_rows(rows)

    # Threads that share the model itself, so that it can count.
    monkeypatch.setattr("shandy.models.execution.workers.Workers.__init__", _unpacked)
    monkeypatch.setattr("shandy.models.execution.workers.Workers.map", _in_threads)
    with pytest.raises(shandy.ModelError) as caught:
        shandy.ice(model, X, "x0", n_jobs=2)
    is_broken[0] = False
    found, paid = caught.value.resume(), sum(seen)
    np.testing.assert_array_equal(found.curves, shandy.ice(unbroken := Paid(), X, "x0").curves)
    assert paid == unbroken.count


def _unpacked(workers, job):
    workers.job = job


def _in_threads(workers, tasks, n_jobs):
    parallel = joblib.Parallel(n_jobs, backend="threading", return_as="generator")
    return parallel(map(joblib.delayed(workers.job), tasks))


def results(widget):
    panels = [widget.lime, widget.ice, widget.ale] if hasattr(widget, "ale") else [widget]
    return [panel.result.to_frame() for panel in panels]


@pytest.mark.parametrize("name", WIDGETS)
def test_retry_makes_the_failed_change_and_pays_nothing_twice(name):
    function, create = WIDGETS[name]
    unbroken, model = Paid(function), Paid(function)
    expected, widget = create(unbroken), create(model)
    request(expected), request(widget)
    change = {"index": 1} if hasattr(widget, "index") else {"random_state": 5}
    change |= {"feature": 3} if hasattr(widget, "feature") else {}
    before = unbroken.count
    request(expected, change)
    model.quota = model.count + 0.6 * (unbroken.count - before)
    status = request(widget, change)
    assert status["can_retry"]
    model.quota = np.inf
    status = request(widget, {"do.retry": True})
    assert (status["error"], status["pending"]) == (None, {})
    for found, wanted in zip(results(widget), results(expected), strict=True):
        assert_frame_equal(found, wanted)
    results(expected)
    # Only checks for a refit are repeated.
    paid = [sum(size for size in each.sizes if size not in (2, 32)) for each in (model, unbroken)]
    assert paid[0] <= paid[1] + 64


def test_a_widget_that_fails_to_open_or_to_export_can_be_resumed(tmp_path):
    expected = shandy.Explorer(Paid(), X[:200])
    model = Paid(quota=3000)
    widget, n_failures = through_failures(lambda: shandy.Explorer(model, X[:200]), model, np.inf)
    assert n_failures == 1
    assert_frame_equal(widget.lime.result.to_frame(), expected.lime.result.to_frame())
    request(widget)
    model.quota = model.count + 5000
    assert request(widget, {"do.export": "default"})["can_retry"]
    sent, model.quota = [], np.inf
    widget.send = lambda message, buffers: sent.append(message["name"])
    request(widget, {"do.retry": True})
    assert sent == ["shandy-explorer.html"]


def test_a_failed_assignment_can_be_resumed():
    widget = shandy.LimeExplainer(model := Paid(), X)
    model.quota = model.count + 100
    with pytest.raises(shandy.ModelError) as caught:
        widget.row = 7
    assert widget.row == 0
    model.quota = np.inf
    caught.value.resume()
    assert_frame_equal(widget.result.to_frame(), shandy.lime(of_rows, X, 7).to_frame())


@pytest.mark.parametrize("name", ["lime", "ale", "lime_text"])
def test_an_endpoint_that_takes_one_call_at_a_time_is_worked_through(name):
    function, call = FUNCTIONS[name]
    call(unbroken := Paid(function))

    def then_refuse(batch):
        model.quota = 0
        return function(batch)

    model = Paid(then_refuse)
    through_failures(lambda: call(model), model, np.inf)
    assert model.count == unbroken.count
