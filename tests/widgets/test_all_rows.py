"""The LIME card's tabs and its controls for groups and fixed features."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor

import shandy
from shandy.render.spacing import Spacing
from shandy.widgets.panels.lime.all_rows import AllRows
from shandy.widgets.terms import Terms
from tests.widgets.helpers import Model, X, request, shown, truth, y

OPEN = {"lime.overview": True}


def view_of(widget):
    return widget._session.board.view(AllRows)


def on_axis(swarm, axis):
    low, high = swarm["axes"][axis]["positions"][[0, -1]]
    units = swarm["weights" if axis else "values"]
    return np.where(units == 65_535, np.nan, low + (high - low) * units / 65_534)


@pytest.mark.parametrize("maker", [shandy.Explorer, shandy.LimeExplainer])
def test_the_dots_are_every_rows_shapley_values(maker):
    table = X[["a", "b"]][:60]
    widget = maker(lambda t: 3 * t.a + 0.1 * t.b, table, neighborhood="shapley", n_features=1)
    request(widget)
    assert shown(widget, "all_rows") is None
    request(widget, OPEN)
    view = view_of(widget).payload
    rows = view["rows"]["positions"]
    assert sorted(rows) == list(range(60))
    for swarm, name, slope in zip(view["swarms"], "ab", (3, 0.1), strict=True):
        values = table[name].to_numpy()
        assert on_axis(swarm, 0) == pytest.approx(values[rows], abs=1e-3)
        assert on_axis(swarm, 1) == pytest.approx(slope * (values - values.mean())[rows], abs=1e-3)
        assert (np.diff(swarm["shades"][np.argsort(values[rows])].astype(int)) >= 0).all()


@pytest.mark.parametrize("is_exact", [True, False])
def test_stages_give_the_functions_weights(is_exact):
    table = X[["a", "b"]][:40]
    trees = GradientBoostingRegressor(n_estimators=5, random_state=0).fit(table, y[:40])
    model = trees if is_exact else lambda t: t.a * t.b
    widget = shandy.LimeExplainer(model, table, overview=True)
    request(widget)
    view, expected = view_of(widget).payload, shandy.lime_all(model, table)
    assert view["is_exact"] == expected.is_exact
    for swarm in view["swarms"]:
        weights = expected.weights[swarm["axes"][1]["title"]].to_numpy()
        assert on_axis(swarm, 1) == pytest.approx(weights[view["rows"]["positions"]], abs=1e-3)


def test_rows_fill_in_behind_the_ranking_and_stay_when_stopped():
    explorer = shandy.Explorer(truth, pd.concat([X] * 20), feature="a")
    request(explorer, OPEN, finish=False)
    while not (shown(explorer, "all_rows") and (shown(explorer, "ranking") or {}).get("is_done")):
        request(explorer, finish=False)
    assert "all_rows" in shown(explorer, "status")["pending"]
    assert "lime" not in request(explorer, {"row": 5}, finish=False)["pending"]
    state = request(explorer, {"do.stop": True})["pending"]["all_rows"]
    assert state["is_halted"]
    assert state["is_draft"]
    count = shown(explorer, "all_rows")["count"]
    assert 0 < count < 6000

    assert request(explorer, {"row": 6})["pending"]["all_rows"]["is_halted"]
    assert request(explorer, {"do.resume": True}, finish=False)["has_work"]
    while shown(explorer, "all_rows")["count"] == count:
        request(explorer, finish=False)
    assert shown(explorer, "all_rows")["count"] > count


def test_awkward_columns_and_many_classes(tmp_path):
    table = X[:40].assign(
        gappy=np.where(np.arange(40) % 3, np.arange(40), np.nan),
        empty=np.nan,
        same=1,
        name=[f"n{at}" for at in range(40)],
        day=pd.date_range("2020", periods=40).where(np.arange(40) > 0),
    )
    widget = shandy.LimeExplainer(Model(), table, overview=True, n_samples=64)
    assert request(widget)["error"] is None
    assert shown(widget, "all_rows")["title"] == "Probability of the predicted class"
    widget.to_html(tmp_path / "file.html")
    shandy.lime_all(Model(), table, n_samples=64).to_altair().to_dict()


def test_a_file_holds_other_rows_in_fives():
    table = X[:80].assign(g=["rare", *X.g[1:80]], b=X.b[:80].where(X.b[:80] > 1))
    widget = shandy.LimeExplainer(lambda t: truth(t.fillna(0)), table, overview=True, n_samples=64)
    request(widget)
    view, selected = view_of(widget), np.flatnonzero(table.a > 0)
    terms = Terms(view.table, np.array([3]), [0, 1, 2], selected, False, False, False)
    shared = shandy.core.steps.run(view.share(terms))
    assert shared["rows"]["positions"].tolist() == [3]
    others = shandy.lime_all(lambda t: truth(t.fillna(0)), table, n_samples=64).weights.drop("id3")
    for swarm in shared["swarms"]:
        crowd = np.column_stack([swarm["values"], swarm["weights"]])[1:]
        assert len(crowd) > 70
        assert np.unique(crowd, axis=0, return_counts=True)[1].min() >= 5
        assert "rare" not in swarm["axes"][0]["labels"]
        means = others[swarm["axes"][1]["title"]].groupby(table.a > 0).mean()
        assert swarm["means"] == pytest.approx([means[True], means[False]])


def test_related_features_are_grouped_and_parted_again():
    explorer = shandy.Explorer(truth, X[:60].assign(twin=2 * X.a), feature="a", n_samples=64)
    request(explorer, {"lime.feature_groups": True, **OPEN})
    assert explorer.lime.result.groups == {"a & twin": ("a", "twin")}
    assert shown(explorer, "all_rows")["swarms"][0]["axes"][1]["title"] == "a & twin"
    explorer.lime.fixed_features = "a & twin"
    assert shown(explorer, "status")["values"]["lime.fixed_features"] == [0]
    assert (
        request(explorer, {"lime.feature_groups": False, "lime.fixed_features": []})["error"]
        is None
    )
    assert explorer.lime.result.groups == {}
    explorer.lime.feature_groups = {"mine": ["a", "b"]}
    assert shown(explorer, "status")["values"]["lime.feature_groups"] is None


def test_features_are_fixed_by_position():
    widget = shandy.LimeExplainer(truth, X)
    request(widget, {"lime.fixed_features": [0]})
    assert (widget.fixed_features, widget.result.weights["a"]) == (["a"], 0)
    assert "not one of the choices" in request(widget, {"lime.fixed_features": [9]})["error"]
    request(widget, {"lime.fixed_features": []})
    assert widget.fixed_features is None


def test_the_chart_of_shapley_values_leads_from_the_mean_to_the_prediction():
    result = shandy.lime(truth, X, 7, neighborhood="shapley", n_features=1)
    spec = result.to_altair().to_dict()
    (bars,) = [rows for rows in spec["datasets"].values() if "base" in rows[0]]
    assert bars[0]["base"] == pytest.approx(result.intercept)
    assert bars[1]["base"] == pytest.approx(bars[0]["end"])
    assert bars[1]["end"] == pytest.approx(truth(X)[7])


def test_the_preview_has_the_beeswarm_of_an_open_tab():
    widget = shandy.LimeExplainer(truth, X[:20], n_samples=64)
    assert len(widget._pictured_results()) == 1
    widget.overview = True
    request(widget)
    assert "<circle" in shandy.render.preview._panels(widget._pictured_results()[1], Spacing())[0]
