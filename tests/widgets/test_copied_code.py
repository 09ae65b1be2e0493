"""Copied code makes the same view again."""

import datetime
import enum
import uuid
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy
from tests.widgets.helpers import request, shown

N = 400
HOSTILE = "x\", y = 'z' and\n{0} </script>\\"
_rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "a": _rng.normal(size=N),
        HOSTILE: np.where(_rng.random(N) < 0.1, np.nan, _rng.integers(0, 10, N)),
        "g": _rng.choice(["ash, old", "elm or oak", HOSTILE], N),
        "day": pd.date_range("2020-03-01", periods=N, freq="5h", tz="Europe/Oslo"),
        "band": pd.cut(_rng.normal(size=N), 4),
        "shop": _rng.choice(["north", "south"], N),
    }
)
WEIGHTS = _rng.integers(1, 4, N)


class Classifier:
    classes_ = np.array(["no", "yes"])

    def __init__(self, slope):
        self.slope = slope

    def predict_proba(self, table):
        score = self.slope * table.a + table[HOSTILE].fillna(0) / 5 * (table.g == HOSTILE)
        chance = 1 / (1 + np.exp(table.day.dt.month - 4 - score)).to_numpy()
        return np.column_stack([1 - chance, chance])


y = np.where(_rng.random(N) < Classifier(2).predict_proba(X)[:, 1], "yes", "no")
NAMES = {
    "model": {"steep": Classifier(2), HOSTILE: Classifier(1)},
    "X": X,
    "y": y,
    "sample_weight": WEIGHTS,
}


def remade(widget, names=NAMES):
    exec(widget.to_code(), names := dict(names))
    request(names["widget"])
    return names["widget"]


def open_explorer(**keywords):
    small = {"n_samples": 64, "grid_size": 6, "sample_size": 150, "related": False}
    return shandy.Explorer(NAMES["model"], X, y, context_features=["shop"], **small, **keywords)


def box(keys, limits):
    return {"box": {"keys": keys, "limits": limits, "output": 1, "response_method": "auto"}}


def gestures(rng, explorer):
    """One of each kind, with any value that the widget's own controls offer."""
    low, drawn = rng.uniform(-1, 0), explorer.ice.result.rows

    def one_of(*values):
        return values[rng.integers(len(values))]

    yield {"row": int(rng.integers(N))}
    yield {"feature": one_of(0, 1, 2, 3, 4, [0, 2])}
    yield {"output": one_of(0, 1), "model_name": one_of(*NAMES["model"])}
    yield {"rows.x": one_of(-1, -4, 1, 3), "rows.y": one_of(-2, 0, 2)}
    yield {"rows.search": one_of("ash, old", "a > 0 and shop = north", HOSTILE, "Error > 0")}
    yield {"rows.sort": one_of(-2, 0, 3), "rows.descending": False, "rows.page": one_of(0, 1)}
    yield {"groups.is_open": True, "groups.by": one_of(2, 5)}
    yield {"edit.4": str(X.band[rng.integers(N)]), "edit.3": "2020-04-02 10:00"}
    yield {"pinned": int(rng.integers(N)), "title": HOSTILE}
    yield {
        "brush.asked": one_of(
            box([0, -2], [[low, 1], [0.2, 0.8]]),
            {"bars": {"feature": 1, "limits": [[2, 5], []]}},
            {"rows": rng.choice(drawn, 70).tolist(), "among": drawn.tolist()},
        )
    }
    controls = shown(explorer, "about")["controls"]
    values = shown(explorer, "status")["values"]
    for key in rng.permutation(sorted(controls.keys() & values.keys()))[:25].tolist():
        if isinstance(values[key], bool) and key not in ("lime.overview", "output.is_predicted"):
            yield {key: not values[key]}
        elif controls[key]["options"]:
            yield {key: one_of(*controls[key]["options"])}


@pytest.mark.parametrize("seed", range(6))
def test_after_any_gestures_the_code_gives_the_same_settings_and_results(seed):
    rng = np.random.default_rng(seed)
    first = open_explorer(**[{}, {"sample_weight": WEIGHTS}, {"budget": 10**6}][seed % 3])
    for gesture in rng.permutation(list(gestures(rng, first))):
        request(first, gesture, finish=False)
    request(first)
    second = remade(first)
    assert len(first.to_code()) < 1500
    assert second.selection == first.selection
    values = [shown(each, "status")["values"] for each in (first, second)]
    assert values[0] == values[1]
    for slot in ("table", "selected", "scatter", "groups", "ice", "ale", "lime"):
        assert shown(second, slot) == shown(first, slot), slot
    assert_allclose(second.ice.result.curves, first.ice.result.curves)
    assert_allclose(second.ale.result.values, first.ale.result.values)
    assert_allclose(second.lime.result.weights, first.lime.result.weights)


@pytest.mark.parametrize(
    ("mask", "rule"),
    [
        (X.shop == "north", "selection='shop = north'"),
        (X.a.between(-0.5, 1) & (X.g != "ash, old"), "a >= -0.5, a <= 1, g != "),
        (X.day >= "2020-04-01", "day >= 2020-04-01"),
        (X[HOSTILE].isna(), '" = missing'),
        ((Classifier(2).predict_proba(X)[:, 1] > 0.5) & (y == "no"), "Actual = no"),
    ],
)
def test_a_selection_is_written_as_a_rule(mask, rule):
    explorer = open_explorer(selection=mask, view={"rows.search": "unknown > 3"})
    assert rule in explorer.to_code()
    assert remade(explorer).selection == np.flatnonzero(mask).tolist()


class Size(enum.Enum):
    SMALL, LARGE = 1, 2


@pytest.mark.parametrize(
    "column",
    [
        pd.cut([0.1, 0.7], 2),
        pd.cut(pd.to_datetime(["2020-01-01", "2021-01-01"]), 2),
        pd.period_range("2020-01", periods=2, freq="M"),
        pd.period_range("2020-01", periods=2, freq="W"),
        [datetime.time(1), datetime.time(2, 30)],
        pd.Series([datetime.datetime(2020, at, 1, tzinfo=ZoneInfo("Asia/Tokyo")) for at in (1, 2)]),
        [Decimal("0.1"), Decimal("0.2")],
        [b"a", b"\xff"],
        [uuid.UUID(int=1), uuid.UUID(int=2)],
        [Size.SMALL, Size.LARGE],
    ],
    ids=lambda column: type(column[1]).__name__,
)
def test_values_are_written_as_themselves(column):
    table, value = pd.DataFrame({"c": column, "z": [0.0, 1.0]}), column[1]
    names = {"model": lambda batch: [5.0 * (each == value) for each in batch.c], "X": table}
    widget = shandy.LimeExplainer(names["model"], table, edits={"c": value}, n_samples=64)
    again = remade(widget, names)
    assert (again.edits, again.result.prediction) == ({"c": value}, 5)


def test_a_view_that_does_not_exist_is_refused():
    with pytest.raises(shandy.ShandyError, match=r"did you mean 'rows\.search'"):
        open_explorer(view={"rows.serch": "a"})
    with pytest.raises(shandy.ShandyError, match="There is no column 'dya'"):
        open_explorer(view={"rows.x": "dya"})


@pytest.mark.parametrize("is_by_rule", [True, False])
def test_a_brush_among_drawn_lines_is_a_rule_where_one_finds_its_rows(is_by_rule):
    explorer = open_explorer()
    drawn = explorer.ice.result.rows
    rows = drawn[X.a.to_numpy()[drawn] > 0.5] if is_by_rule else drawn[::2]
    request(explorer, {"brush.asked": {"rows": rows.tolist(), "among": drawn.tolist()}})
    said = "'among 150 drawn rows: a >= 0.5" if is_by_rule else "# No search finds just the 75"
    assert said in explorer.to_code()
    again = remade(explorer)
    assert again.selection == sorted(rows)
    assert shown(again, "selected")["among"] == 150


def test_a_zoom_is_copied():
    explorer, zoom = open_explorer(), [[HOSTILE, [2, 4.5]]]
    request(explorer, {"axes.zoom": zoom})
    assert shown(remade(explorer), "status")["values"]["axes.zoom"] == zoom
    request(explorer, {"axes.zoom": []})
    assert "zoom" not in explorer.to_code()
    with pytest.raises(shandy.ShandyError, match="must be a dict such as"):
        open_explorer(view={"axes.zoom": {"a": 3}})
