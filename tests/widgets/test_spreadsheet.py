"""The row table's CSV file."""

import io

import pandas as pd
from numpy.testing import assert_allclose

import shandy
from tests.widgets.helpers import Model, X, request, truth, y


def saved(explorer, changes=None):
    files = []
    explorer.send = lambda message, buffers: files.append((message["name"], buffers[0]))
    request(explorer, changes)
    request(explorer, {"do.export": "table"})
    ((name, content),) = files
    assert name.endswith(".csv")
    return pd.read_csv(io.BytesIO(content))


def test_it_holds_every_matching_row_in_order_with_every_digit():
    table = saved(shandy.Explorer(truth, X, y), {"rows.search": "g = oak"})
    is_oak = (X.g == "oak").to_numpy()
    worst_first = X[is_oak][::-1]
    assert table["Row"].tolist() == worst_first.index.tolist()
    assert_allclose(table["a"], worst_first.a, rtol=1e-12)
    assert_allclose(table["Actual"], y[is_oak][::-1], rtol=1e-12)
    assert_allclose(table["Predicted"], truth(worst_first))


def test_classes_gaps_dates_and_formulas():
    odd = X.assign(day=pd.date_range("2020-01-01", periods=len(X)), gap=X.a.where(X.b > 2))
    odd["=name"] = pd.Categorical(["=1+1", "x,\ny", None] * 100)
    odd.index = pd.MultiIndex.from_arrays([X.index, X.b])
    table = saved(shandy.Explorer(model := Model(), odd))
    assert table["Predicted"].tolist() == (model.predict_proba(odd).argmax(axis=1) + 1).tolist()
    assert table["'=name"].fillna("").tolist()[:3] == ["'=1+1", "x,\ny", ""]
    assert pd.to_datetime(table["day"]).tolist() == odd.day.tolist()
    assert_allclose(table["gap"], odd.gap)


def test_a_search_that_finds_nothing_gives_the_headings():
    table = saved(shandy.Explorer(truth, X, y), {"rows.search": "a > 99", "rows.sort": 0})
    assert table.empty
    assert "g" in table
