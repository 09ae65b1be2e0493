"""Ways to name rows, seeds and columns, and levels that only the test rows have."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import shandy

X = pd.DataFrame({"a": np.arange(40.0), "i": np.arange(40) % 4, "b": np.arange(40.0) % 7})
INDEXES = {
    "strings": pd.Index([f"r{at}" for at in range(40)]),
    "dates": pd.date_range("2020-01-01", periods=40),
    "floats": pd.Index(np.arange(40)[::-1] / 2),
    "two levels": pd.MultiIndex.from_product([list("wxyz"), range(10)]),
}


def first(batch):
    return batch["a"]


@pytest.mark.parametrize("kind", INDEXES)
def test_rows_by_label(kind):
    table = X.set_axis(INDEXES[kind])
    result = shandy.lime(first, table, table.index[13])
    assert (result.row, result.prediction) == (13, 13)
    for labels in (table.index[[5, 2]], list(table.index[[5, 2]])):
        assert shandy.lime_all(first, table, labels).rows.tolist() == [5, 2]
    explorer = shandy.Explorer(
        first, table, row=table.index[3], pinned=table.index[4], selection=table.index[[9, 8]]
    )
    assert (explorer.row, explorer.pinned, explorer.selection) == (3, 4, [8, 9])


def test_labels_that_name_no_row_or_several():
    table = X.set_axis(list("pq") * 20)
    assert shandy.lime_all(first, table[:6], ["q"]).rows.tolist() == [1, 3, 5]
    with pytest.raises(shandy.ShandyError, match="'q', which means 20 rows"):
        shandy.lime(first, table, "q")
    with pytest.raises(shandy.ShandyError, match="'z', which is not in the index"):
        shandy.lime(first, table, "z")


def test_rows_by_mask():
    mask = X["a"] > 37
    gappy = mask.astype("boolean").mask(X["a"] < 3)
    for given in (mask, mask.to_numpy(), mask.tolist(), gappy, pl.Series(mask.to_numpy())):
        assert shandy.lime_all(first, X, given).rows.tolist() == [38, 39]
    with pytest.raises(shandy.ShandyError, match="a mask of 3 but the table has 40 rows"):
        shandy.lime_all(first, X, mask[:3])
    with pytest.raises(shandy.ShandyError, match="in another order"):
        shandy.lime_all(first, X, mask[::-1])


def test_no_seed_draws_one_that_the_widget_keeps():
    widget = shandy.LimeExplainer(first, X, random_state=None)
    seed = widget.random_state
    assert widget.result.weights.equals(shandy.lime(first, X, random_state=seed).weights)
    widget.random_state = None
    assert widget.random_state != seed
    for make in (np.random.default_rng, np.random.RandomState):
        one, other = (shandy.lime(first, X, random_state=make(1)).weights for _ in range(2))
        assert one.equals(other)


def test_categorical_features_by_position():
    assert shandy.ice(first, X, "i", categorical_features=[1]).axes[0].scale == "category"
    with pytest.raises(shandy.ShandyError, match="There is no feature 1"):
        shandy.ice(first, X.set_axis(["a", 5, 7], axis=1), "a", categorical_features=[1])


def test_a_lazy_frame_is_refused_with_its_cure():
    frames = pytest.importorskip("dask.dataframe")
    with pytest.raises(shandy.ShandyError, match=r"has no rows yet; pass X\.compute\(\)"):
        shandy.ice(first, frames.from_pandas(X, 2), "a")


def test_a_category_that_only_the_test_rows_have():
    train = X.assign(s=pd.Categorical(list("qr") * 20))
    test = X.assign(s=pd.Categorical(list("pqrr") * 10))
    model = HistGradientBoostingRegressor(
        categorical_features="from_dtype", min_samples_leaf=2
    ).fit(train, train["s"] == "q")
    curves = shandy.ice(model, train, "s", X_test=test, use_test=True)
    assert list(curves.grid) == ["q", "r", "p"]
    assert curves.average == pytest.approx(
        [model.predict(test.assign(s=pd.Categorical([at] * 40))).mean() for at in "qrp"]
    )

    def strict(batch):
        assert batch["s"].dtype == train["s"].dtype
        return batch["a"]

    shandy.lime(strict, train, X_test=test)


@pytest.mark.parametrize("kind", ["period", "category", "enum"])
def test_ordered_levels_of_the_test_rows_keep_their_order(kind):
    months = pd.period_range("2020-01", periods=6, freq="M")
    words = [str(month) for month in months]

    def table(some):
        if kind == "period":
            return pd.DataFrame({"m": months[some * 10]})
        levels = [words[at] for at in some]
        if kind == "enum":
            return pl.DataFrame({"m": pl.Series(levels * 10, dtype=pl.Enum(levels))})
        return pd.DataFrame({"m": pd.Categorical(levels * 10, levels, ordered=True)})

    def model(batch):
        return [words.index(str(month)) + 0.5 for month in batch["m"]]

    effect = shandy.ale(model, table([1, 4]), "m", X_test=table([*range(6)]), use_test=True)
    assert list(effect.axes[0].labels) == words
    assert np.diff(effect.values) == pytest.approx(1)


@pytest.mark.parametrize("dtype", [int, bool])
def test_a_gap_that_only_the_test_rows_have(dtype):
    train = X.astype({"i": dtype})
    test = train.assign(i=train["i"].mask(X["a"] == 2))

    def model(batch):
        assert batch["i"].dtype == dtype or batch["i"].dtype == test["i"].dtype
        return batch["i"].astype(float).fillna(9.5)

    result = shandy.lime(model, train, 2, X_test=test, use_test=True)
    assert result.labels["i"] == "i = missing"
    assert result.weights["i"] == pytest.approx(9.5 - train["i"].mean(), abs=0.1)
    curves = shandy.ice(model, train, "a", X_test=test, use_test=True)
    assert curves.average == pytest.approx(model(test).mean())
