"""Widgets outlast bad models, bad requests and interrupts, and leave nothing behind."""

import gc
import time
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances
from numpy.testing import assert_allclose

import shandy
from tests.widgets.helpers import Model, X, request, shown, truth, y


def raising(problem):
    def trouble(_):
        raise problem

    return trouble


@pytest.mark.parametrize(
    ("problem", "words"), [(OSError("no GPU"), "no GPU"), (KeyboardInterrupt(), "Interrupted")]
)
def test_a_failure_keeps_the_last_good_view(problem, words):
    model = Model()
    explorer = shandy.Explorer(model, X, row=1)
    request(explorer)
    view = shown(explorer, "lime")
    model.trouble = raising(problem)
    status = request(explorer, {"row": 2})
    assert words in status["error"]
    assert (status["values"]["row"], status["stale"], shown(explorer, "lime")) == (1, [], view)
    assert isinstance(problem, KeyboardInterrupt) or "in trouble" in status["traceback"]
    with pytest.raises(shandy.ModelError if isinstance(problem, OSError) else KeyboardInterrupt):
        explorer.row = 2
    model.trouble = None
    assert request(explorer, {"row": 2})["error"] is None
    assert explorer.lime.result.row == 2


def test_a_model_that_raises_now_and_then_never_gives_a_wrong_view():
    model, rng = Model(), np.random.default_rng(0)
    explorer = shandy.Explorer(model, X, output=3)
    expected = model.predict_proba(X)[:, 2]
    model.trouble = lambda _: 1 / (rng.random() > 0.1)
    errors = []
    for row in range(1, 25):
        status = request(explorer, {"row": row})
        errors.append(status["error"])
        assert_allclose(shown(explorer, "lime")["prediction"], expected[status["values"]["row"]])
    assert None in errors
    assert any(errors)
    assert all("ZeroDivisionError" in error for error in errors if error)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ice.grid_size": -5}, "grid_size must be from 2"),
        ({"ice.grid_size": "many"}, "grid_size must be a number"),
        ({"lime.keep_probability": None}, "keep_probability must be a number"),
        ({"lime.neighborhood": ["x"]}, "neighborhood cannot be"),
        ({"row": 10**9}, "out of range"),
        ({"row": 2.5}, "row cannot be 2.5"),
        ({"feature": 99}, "99 is not one of the choices"),
        ({"feature": [0, 0]}, "two different ones"),
        ({"output": -1}, "-1 is not one of the choices"),
        ({"brush.asked": {"rows": [10**9]}}, "out of range"),
        ({"rows.sort": 50}, "50 is not one of the choices"),
        ({"brush.asked": 4}, "brush.asked cannot be 4"),
        ({"brush.asked": {"bars": {"feature": 0}}}, "brush.asked cannot be"),
        ({"brush.asked": {"bars": {"feature": 0, "limits": [[1]]}}}, "limits cannot be"),
        ({"ice.center": 10**6}, "ice.center cannot be 1000000"),
        ({"ice.center": [2, 99]}, "99 is not a point of g's axis"),
        ({"ice.grid": 4}, "only from Python"),
        ({"flip.locked": 3}, "flip.locked cannot be 3"),
        ({"flip.target": 0.5}, "position cannot be 0.5"),
        ({"ranking.wanted": "x"}, "ranking.wanted cannot be 'x'"),
        ({"do.move": "x"}, "do.move cannot be 'x'"),
        ({"do.move": [1, 1e300]}, "is not a point of b's axis"),
        ({"do.name": [1, 2]}, "do.name cannot be"),
        ({"edit.9": "1"}, "9 is not one of the choices"),
        ({"nonsense": 1}, "no setting 'nonsense'"),
    ],
    ids=str,
)
def test_invalid_values_from_the_browser(changes, words):
    explorer = shandy.Explorer(Model(), X)
    values = request(explorer)["values"]
    status = request(explorer, changes)
    assert words in status["error"]
    assert status["traceback"] is None
    assert status["values"] == values
    assert request(explorer, {"row": 3})["error"] is None


def test_a_refitted_model_is_never_mixed_with_its_old_answers():
    model = Model()
    explorer = shandy.Explorer(model, X, feature="a", output=3)
    model.slope = -2.0
    explorer.row = 5
    assert "model has changed" in shown(explorer, "status")["notice"]
    assert_allclose(explorer.ice.result.curves, shandy.ice(model, X, "a", output=3).curves)
    assert_allclose(explorer.ale.result.values, shandy.ale(model, X, "a", output=3).values)
    model.slope = 0.5
    explorer.refresh()
    assert_allclose(explorer.lime.result.prediction, model.predict_proba(X)[5, 2])


def test_a_random_model_is_said_to_be_so():
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="different answers"):
        ice = shandy.IceExplainer(lambda table: rng.random(len(table)), X, "a")
    assert "different answers" in shown(ice, "status")["notice"]


def test_slow_work_goes_in_steps_and_a_newer_change_drops_the_older():
    model = Model()
    lime = shandy.LimeExplainer(model, X, n_samples=2048)
    model.trouble = lambda _: time.sleep(0.21)
    assert request(lime, {"row": 1}, finish=False)["stale"] == ["lime"]
    assert shown(lime, "lime")["instance"] == "row id0" or shown(lime, "lime")["n_samples"] < 2048
    request(lime, {"row": 2}, finish=False)
    assert lime.result.row == 2
    assert (shown(lime, "status")["stale"], shown(lime, "lime")["instance"]) == ([], "row id2")


def test_two_hundred_changes_end_on_the_last():
    ice = shandy.IceExplainer(truth, X, "a", sample_size=20)
    for size in range(5, 205):
        request(ice, {"ice.grid_size": size}, finish=False)
    assert len(ice.result.grid) == len(shown(ice, "ice")["lines"]["axis"]["labels"]) == 204


def test_closing_leaves_memory_flat():
    def churn(count):
        for _ in range(count):
            shandy.IceExplainer(truth, X, "a", grid_size=20).close()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    registered = len(_instances)
    tracemalloc.start()
    try:
        before, after = churn(10), churn(200)
    finally:
        tracemalloc.stop()
    assert after - before < 1_000_000
    assert len(_instances) == registered


def test_a_closed_widget_lets_go_of_the_model_and_the_data():
    model, table = Model(), X.to_numpy()[:, :2].astype(float)
    explorer = shandy.Explorer(lambda batch, model=model: batch[:, 0] * model.slope, table, y)
    alive = [weakref.ref(model), weakref.ref(table)]
    explorer.close()
    del model, table
    gc.collect()
    assert [each() for each in alive] == [None, None]
    with pytest.raises(ValueError, match="closed"):
        _ = explorer.ice.result


def test_running_a_cell_again_keeps_no_other_copy_of_x():
    big = pd.DataFrame(np.random.default_rng(0).integers(10**6, size=(400_000, 12)))
    widgets, used = [], []
    tracemalloc.start()
    try:
        for _ in range(3):
            widgets.append(shandy.Explorer(lambda table: table[0], big, related=False))
            request(widgets[-1])
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert used[2] - used[1] < big.memory_usage().sum() / 2
