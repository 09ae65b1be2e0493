"""What a brush selects, and what a gesture means on a chart that is being replaced."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy
from tests.widgets.helpers import Model, X, request, shown, truth, y
from tests.widgets.shared_files import SharedFile, unpack

POSITION, PREDICTION, ACTUAL, ERROR = -1, -2, -3, -4


def view(widget, slot):
    packet = widget.get_state()[f"_{slot}"]
    return unpack(packet["json"], packet["buffer"])


def brush(widget, **meaning):
    assert request(widget, {"brush.asked": meaning})["error"] is None
    return widget.selection


def box(keys, *limits, output=0):
    return {"keys": keys, "limits": list(limits), "output": output, "response_method": "auto"}


def test_a_box_selects_the_rows_that_are_not_drawn_too():
    table = pd.concat([X] * 80, ignore_index=True)
    outcome = truth(table) + np.arange(len(table)) % 7
    explorer = shandy.Explorer(truth, table, outcome, feature="a", n_samples=256)
    assert len(view(explorer, "scatter")["x"]) < len(table)
    for area, expected in [
        (box([2, 0], [0.7, 1.3], [-9, 0.5]), (table.g == "elm") & (table.a <= 0.5)),
        (box([PREDICTION, 1], [0, 99], [3, 4]), (truth(table) >= 0) & table.b.between(3, 4)),
        (box([ERROR, ACTUAL], [5.5, 9], [-99, 99]), np.arange(len(table)) % 7 == 6),
        (box([PREDICTION, POSITION], [0, 99], [-9, -1]), []),
    ]:
        assert brush(explorer, box=area) == np.flatnonzero(expected).tolist()
        assert shown(explorer, "selected")["among"] is None


def test_a_box_means_the_output_that_was_seen():
    explorer = shandy.Explorer(Model(), X, output=3)
    selected = brush(explorer, box=box([PREDICTION, POSITION], [0.5, 1], [0, 300], output=0))
    assert selected == np.flatnonzero(Model().predict_proba(X)[:, 0] >= 0.5).tolist()


@pytest.mark.parametrize("feature", ["a", "b", "g"])
def test_bars_select_all_their_rows_whatever_feature_is_open_by_then(feature):
    table = X.assign(a=X.a.mask(X.b == 4))
    ice = shandy.IceExplainer(lambda rows: rows.b / 3, table, feature, sample_size=20)
    lines = view(ice, "ice")["lines"]
    ice.feature = "b" if feature == "a" else "a"
    limits = lines["limits"].tolist() + [[]] * lines["has_missing"]
    found = [brush(ice, bars={"feature": lines["feature"], "limits": [bar]}) for bar in limits]
    assert [len(rows) for rows in found] == lines["histogram"]["counts"].tolist()
    assert sorted(row for rows in found for row in rows) == list(range(300))
    assert table[feature].iloc[found[0]].min() == table[feature].min()


def test_lines_are_compared_within_the_drawn_rows():
    ice = shandy.IceExplainer(truth, X, "a", sample_size=50)
    drawn = ice.result.rows.tolist()
    assert brush(ice, rows=drawn[:9], among=drawn) == drawn[:9]
    assert (shown(ice, "selected")["among"], shown(ice, "ice_added")) == (50, None)
    ice.selection = [1, 2]
    assert shown(ice, "selected")["among"] is None


def test_a_group_that_the_sample_lacks_gets_its_lines(tmp_path):
    ice = shandy.IceExplainer(truth, X, "b", sample_size=20)
    ice.selection = rows = np.setdiff1d(range(300), ice.result.rows)[:8]
    request(ice)
    added, expected = view(ice, "ice_added"), shandy.ice(truth, X, "b").curves[rows]
    assert added["rows"]["positions"].tolist() == rows.tolist()
    assert_allclose(added["curves"], expected)
    _, group = SharedFile(ice, tmp_path).one("ice")["lines"]["crowd"]["groups"]
    assert_allclose(group["mean"], expected.mean(axis=0))


def test_a_grid_point_means_its_own_feature_and_value():
    explorer = shandy.Explorer(truth, X, y, feature="b", kind="centered", row=0)
    seven, oak = [1, view(explorer, "ice")["lines"]["coordinates"][7]], [2, 2.0]
    explorer.ice.grid_size = 3
    request(explorer, {"ice.center": seven})
    assert explorer.ice.center == 7
    explorer.feature = "a"
    request(explorer, {"do.move": seven})
    request(explorer, {"do.move": oak, "ice.center": oak})
    assert (explorer.edits, explorer.ice.center) == ({"b": 7, "g": "oak"}, None)
