"""Traits, results and what is recomputed."""

import inspect
import subprocess
import sys

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy
from tests.widgets.helpers import Model, X, request, shown, truth, y


def test_results_equal_the_functions_whatever_came_before():
    explorer = shandy.Explorer(truth, X, y)
    explorer.lime.keep_probability = 0.4
    explorer.feature = "g"
    explorer.row = 9
    explorer.lime.keep_probability = 0.75
    explorer.row, explorer.feature = 4, "b"
    explorer.ice.grid_size, explorer.ale.bins = 5, 3
    pd.testing.assert_series_equal(explorer.lime.result.weights, shandy.lime(truth, X, 4).weights)
    assert_allclose(explorer.ice.result.curves, shandy.ice(truth, X, "b", grid_size=5).curves)
    assert_allclose(explorer.ale.result.values, shandy.ale(truth, X, "b", bins=3).values)


def test_shared_traits_have_one_value():
    explorer = shandy.Explorer(Model(), X)
    explorer.ice.feature = "b"
    explorer.lime.row = -1
    explorer.ale.output = 3
    assert (explorer.feature, explorer.ale.feature, explorer.row) == ("b", "b", 299)
    assert {panel.result.output for panel in (explorer.lime, explorer.ice, explorer.ale)} == {3}


def test_the_output_starts_on_the_first_rows_class_and_stays():
    model = Model()
    classes = model.classes_[model.predict_proba(X).argmax(axis=1)]
    explorer = shandy.Explorer(model, X)
    other = int(np.flatnonzero(classes != classes[0])[0])
    explorer.row = other
    assert explorer.output == explorer.lime.result.output == classes[0]
    assert model.classes_[shown(explorer, "lime")["outcome"]["leader"]] == classes[other]
    assert shandy.LimeExplainer(model, X, other).result.output == classes[other]


def test_only_what_a_change_affects_calls_the_model():
    model = Model()
    lime, ice, ale = (
        kind(model, X, output=1)
        for kind in (shandy.LimeExplainer, shandy.IceExplainer, shandy.AleExplainer)
    )
    lime.n_samples = 2048
    before = model.calls
    lime.kernel_width, lime.n_features, lime.surrogate, lime.output = 0.7, 2, "tree", 3
    ice.kind, ice.center, ice.output, ale.output = "centered", "mean", 2, 2
    assert (lime.result.kernel_width, len(lime.result.weights), ice.result.output) == (0.7, 2, 2)
    assert model.calls == before
    explorer = shandy.Explorer(model, X)
    curves = explorer.ice.result
    explorer.row = 5
    assert explorer.ice.result is curves


def test_observe_and_link():
    explorer, slider = shandy.Explorer(truth, X), ipywidgets.IntSlider(20)
    request(explorer)
    rows, results = [], []
    explorer.observe(lambda change: rows.append((change.old, change.new)), "row")
    explorer.lime.observe(lambda change: results.append(change.new.row), "result")
    ipywidgets.link((slider, "value"), (explorer.ice, "grid_size"))
    request(explorer, {"row": 7, "ice.grid_size": 12})
    assert (rows, results, slider.value) == ([(0, 7)], [7], 12)
    slider.value = 6
    assert (
        len(explorer.ice.result.grid) == shown(explorer, "status")["values"]["ice.grid_size"] == 6
    )


def test_a_grid_gives_way_to_a_new_feature_or_size():
    ice = shandy.IceExplainer(truth, X, "a", grid=[0.0, 1.0], grid_size=7)
    assert list(ice.result.grid) == [0, 1]
    ice.feature = "g"
    assert (ice.grid, list(ice.result.grid)) == (None, ["ash", "elm", "oak"])


def test_test_rows():
    explorer = shandy.Explorer(truth, X[:200], y[:200], X_test=X[200:], y_test=y[200:], row=150)
    explorer.selection = [3, 1, 1]
    assert explorer.selection == [1, 3]
    explorer.use_test = True
    assert (explorer.row, explorer.selection, len(explorer.ice.result.rows)) == (99, [], 100)
    assert shown(explorer, "table")["rows"][0]["label"] == "id299"


def test_edits_move_every_view_and_leave_x_alone():
    before = X.copy()
    explorer = shandy.Explorer(truth, X, feature="b", what_if=True)
    request(explorer, {"edit.2": "oak", "edit.1": "7"})
    assert explorer.edits == {"g": "oak", "b": 7}
    assert_allclose(explorer.lime.result.prediction, 3 * X.a.iloc[0] + 7)
    assert_allclose(shown(explorer, "ice_marks")[0]["y"], 3 * X.a.iloc[0] + 7)
    assert "type a number" in request(explorer, {"edit.0": "tall"})["error"]
    explorer.row = 1
    assert explorer.edits == {}
    pd.testing.assert_frame_equal(X, before)


def test_a_flip_respects_locks_and_can_be_applied():
    widget = shandy.LimeExplainer(truth, X, 0)
    goal = truth(X)[0] + 2
    widget.flip.target, widget.flip.locked = goal, ["b", "g"]
    assert [change.feature for change in widget.flip.result.changes] == ["a"]
    request(widget, {"do.flip": 0})
    assert goal <= widget.result.prediction < goal + 0.2


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("feature", "aa", "did you mean 'a'"),
        ("row", 300, "out of range"),
        ("output", 0, "no class 0"),
        ("selection", [1, 999], "out of range"),
        ("use_test", True, "pass X_test"),
        ("edits", {"b": 2.5}, "cannot hold 2.5"),
        ("height", 3, "from 120"),
    ],
)
def test_a_refused_value_changes_nothing(name, value, words):
    explorer = shandy.Explorer(Model(), X)
    before, result = getattr(explorer, name), explorer.lime.result
    with pytest.raises(ValueError, match=words):
        setattr(explorer, name, value)
    assert (getattr(explorer, name), explorer.lime.result) == (before, result)
    assert words in shown(explorer, "status")["error"]
    explorer.row = 2
    assert (explorer.lime.result.row, shown(explorer, "status")["error"]) == (2, None)


def test_keywords():
    with pytest.raises(TypeError, match="did you mean 'grid_size'"):
        shandy.IceExplainer(truth, X, gridsize=3)
    assert inspect.signature(shandy.IceExplainer).parameters["grid_size"].default == 100
    explorer = shandy.Explorer(truth, X, n_features=2, bins=4, sample_size=50)
    assert (explorer.lime.n_features, explorer.ale.bins, len(explorer.ice.result.rows)) == (
        2,
        4,
        50,
    )


@pytest.mark.parametrize(
    ("targets", "words"),
    [(y[:5], "y has 5 values but X has 300"), (pd.Series(y, X.index)[::-1], "another order")],
)
def test_targets_that_do_not_pair_are_refused(targets, words):
    with pytest.raises(ValueError, match=words):
        shandy.Explorer(truth, X, targets)


def test_functions_load_no_widget_or_heavy_library():
    script = (
        "import sys, numpy, shandy\n"
        "assert not {'altair', 'numba', 'skimage'} & set(sys.modules)\n"
        "shandy.ice(lambda X: X[:, 0], numpy.eye(3), 0)\n"
        "assert 'ipywidgets' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_an_edit_belongs_to_the_row_that_it_was_typed_for():
    explorer = shandy.Explorer(truth, X)
    request(explorer, {"edit.1": "77"})
    request(explorer, {"row": 3})
    assert (explorer.row, explorer.edits) == (3, {})
    request(explorer, {"row": 4, "edit.2": "OAK "})
    assert (explorer.row, explorer.lime.result.label_values["g"]) == (4, " = oak")


def test_an_assignment_that_would_do_nothing_is_refused():
    with pytest.raises(AttributeError, match=r"set lime\.n_features"):
        shandy.Explorer(truth, X).n_features = 2


def test_a_linear_model_is_not_called_a_poor_fit():
    middling = int((X.a - X.a.mean()).abs().argmin())
    result = shandy.LimeExplainer(lambda table: table.a, X, middling).result
    assert result.r2 < 0.05
    assert not any("poorly" in note for note in result.notes)


def test_a_small_explorer_opens_before_numba_starts_and_agrees_with_the_trees_later():
    script = (
        "import sys, numpy, shandy\n"
        "from sklearn.tree import DecisionTreeRegressor\n"
        "X = numpy.random.default_rng(0).normal(size=(40, 3))\n"
        "model = DecisionTreeRegressor().fit(X, X[:, 0] * X[:, 1])\n"
        "curves = shandy.Explorer(model, X, feature=0).ice.result.curves\n"
        "assert 'numba' not in sys.modules\n"
        "assert numpy.allclose(curves, shandy.ice(model, X, 0).curves)\n"
        "assert 'numba' in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
