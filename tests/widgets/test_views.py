"""A view is one class, from which its trait, its dependencies and its export follow."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shandy
from shandy.core.steps import Progress
from shandy.methods.ice import IceParameters
from shandy.widgets.panels.focus import TableView
from shandy.widgets.panels.ice.lines import IceLines
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.view import setting
from tests.widgets.helpers import Model, X, request, shown, truth
from tests.widgets.shared_files import SharedFile


class Swing(TableView[float, float]):
    slot = "swing"
    is_tab = is_shared_whole = True

    lines: IceLines

    def compute(self):
        return float(np.ptp(self.lines.result.curves.mean(axis=0)))


class WithSwing(shandy.Explorer):
    _parts = (*shandy.Explorer._parts, Swing)


def test_a_view_in_one_class(tmp_path):
    explorer = WithSwing(truth, X, feature="a", grid=[0, 1])
    assert shown(explorer, "swing") is None
    request(explorer, {"swing.is_open": True})
    assert_allclose(shown(explorer, "swing"), 3)
    outdates = shown(explorer, "link")["outdates"]
    assert ("swing" in outdates["ice.grid_size"], "swing" in outdates["row"]) == (True, False)
    request(explorer, {"feature": 2})
    assert_allclose(shown(explorer, "swing"), X.b.mean())
    file = SharedFile(explorer, tmp_path)
    assert_allclose(file.one("swing", feature=1), 9 * (X.g == "oak").mean())
    assert not shandy.Explorer(truth, X).has_trait("_swing")


def test_a_widget_syncs_only_its_own_views():
    slots = {key for key in shandy.AleExplainer(truth, X).keys if key.startswith("_")}
    assert {"_ale", "_ale_marks", "_about", "_status"} <= slots
    assert not slots & {"_ice", "_lime", "_table", "_picture"}


def test_a_setting_cannot_be_named_by_a_string():
    with pytest.raises(TypeError, match="through keys_of"):
        setting("ice.gird")
    with pytest.raises(TypeError, match="through keys_of"):
        Controls(IceParameters, resets={"featur": ()})


def test_a_draft_that_can_wait_opens_the_widget_and_is_finished_later():
    class Patient(TableView[str, str]):
        slot = "patient"

        def compute(self):
            yield Progress(0, "rough", can_wait=True)
            return "exact"

    class Widget(shandy.AleExplainer):
        _parts = (*shandy.AleExplainer._parts, Patient)

    widget = Widget(truth, X)
    status = shown(widget, "status")
    assert (shown(widget, "patient"), status["pending"], status["has_work"]) == ("rough", {}, True)
    request(widget)
    assert shown(widget, "patient") == "exact"


def test_defaults_are_filled_in_again():
    model = Model()
    explorer = shandy.Explorer(model, X, feature="g", output=2, row=7)
    explorer.feature = explorer.output = None
    assert (explorer.feature, explorer.output) == ("a", model.predict_proba(X)[7].argmax() + 1)


def test_a_group_of_features_has_a_bar():
    widget = shandy.LimeExplainer(truth, X, overview=True, n_samples=64)
    widget.feature_groups = {"pair": ["b", "g"]}
    assert request(widget)["error"] is None
    bars, swarms = shown(widget, "lime")["bars"], shown(widget, "all_rows")["swarms"]
    expected = {("a", 0), ("pair", 1)}
    assert {(bar["name"], bar["feature"]) for bar in bars} == expected
    assert {(each["axes"][1]["title"], each["feature"]) for each in swarms} == expected
