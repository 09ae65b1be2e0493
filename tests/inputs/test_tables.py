"""Containers, names, typed-in rows and test rows."""

import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import shandy
from shandy.data.table.table import Table
from tests.strict import Strict

A = np.random.default_rng(0).normal(size=(40, 3))
FRAME = pd.DataFrame(A, columns=list("abc"))
MIXED = pd.DataFrame(
    {
        "count": np.arange(4),
        "level": pd.Categorical(list("uvuv")),
        "text": list("xyxy"),
        "day": pd.date_range("2020", periods=4, tz="UTC"),
    }
)


class Subclass(pd.DataFrame):
    @property
    def _constructor(self):
        return Subclass


def mixed_model(batch):
    return 1.0 * batch["count"] + 10 * batch.level.cat.codes + batch.text.str.len().astype(float)


@pytest.mark.parametrize(
    ("X", "feature", "read"),
    [
        (FRAME.to_records(index=False), "b", lambda batch: batch.b),
        (A.copy().view([(name, "f8") for name in "abc"])[:, 0], "b", lambda batch: batch["b"]),
        (np.ma.masked_array(A), 1, lambda batch: batch[:, 1]),
        (A.copy(), 1, lambda batch: batch[:, 1]),
        (Subclass(FRAME), "b", lambda batch: batch.b),
        (FRAME.set_axis([2, 0, 1], axis=1), 0, lambda batch: batch[0]),
        (
            FRAME.set_axis(pd.MultiIndex.from_arrays([list("xxy"), [1, 2, 1]]), axis=1),
            ("x", 2),
            lambda batch: batch["x", 2],
        ),
    ],
)
def test_the_model_gets_the_container_and_may_return_a_view_of_it(X, feature, read):
    def model(batch):
        assert type(batch) is type(X)
        return read(batch)

    assert_allclose(shandy.ice(model, X, feature).average, np.sort(A[:, 1]))
    assert_allclose(np.diff(shandy.ale(model, X, feature).values), np.diff(np.sort(A[:, 1])))
    for row in (3, X[3:4]):
        weight = shandy.lime(model, X, row).weights.iloc[0]
        assert weight == pytest.approx(A[3, 1] - A[:, 1].mean(), abs=0.03)


def test_what_is_masked_is_a_gap():
    X = np.ma.masked_greater(np.arange(6)[:, None], 3)
    result = shandy.ice(lambda batch: batch.filled(100) / 2, X)
    assert (result.grid.tolist(), set(result.missing)) == ([0, 1, 2, 3], {50})


@pytest.mark.parametrize(
    "column",
    [
        pl.Series(["b", None, "a", "b"], dtype=pl.Categorical),
        pl.Series(["b", None, "a", "b"], dtype=pl.Enum(["b", "unused", "a"])),
        pl.Series([Decimal("0.10"), None, Decimal("2.35"), Decimal("0.10")]),
        pl.Series([[1], None, [2, 3], [1]]),
        pl.Series([{"k": 1}, None, {"k": 2}, {"k": 1}]),
    ],
    ids=lambda column: str(column.dtype.base_type()),
)
def test_polars_columns(column):
    X, first = pl.DataFrame({"x": column}), column.to_list()[0]

    def model(batch):
        assert batch.schema == X.schema
        return [3.0 if each is None else float(each == first) for each in batch["x"].to_list()]

    result = shandy.ice(model, X, "x")
    assert (sorted(result.average), set(result.missing)) == ([0, 1], {3})
    assert shandy.lime(model, X, X[0]).weights["x"] == pytest.approx(1 - 5 / 4, abs=0.03)


def test_a_polars_categorical_holds_a_level_that_only_the_test_rows_have():
    X, X_test = (
        pl.DataFrame({"x": pl.Series(each, dtype=pl.Categorical)}) for each in (["a"], ["bcd"])
    )
    result = shandy.lime(
        lambda batch: 1.0 * batch["x"].cast(pl.String).str.len_chars(),
        X,
        X_test=X_test,
        use_test=True,
    )
    assert result.weights["x"] == pytest.approx(2)


def test_typed_in_text_is_not_cut_to_the_width_of_the_array():
    X = np.array([["a"], ["bb"]])
    assert shandy.lime(lambda batch: np.char.str_len(batch) / 1, X, ["ccccc"]).prediction == 5


@pytest.mark.parametrize(
    "row",
    [
        MIXED.iloc[3][::-1],
        MIXED.iloc[3].to_dict(),
        MIXED.iloc[3].tolist(),
        [MIXED.iloc[3].tolist()],
        list(MIXED.iloc[:, ::-1].itertuples())[3],
        {"count": 3.0, "level": "v", "text": "y", "day": "2020-01-04", "extra": 1},
        np.array(3),
        -1,
    ],
)
def test_typed_in_rows(row):
    assert shandy.lime(Strict(MIXED, mixed_model), MIXED, row, n_samples=16).prediction == 14


@pytest.mark.parametrize(
    "X_test",
    [
        MIXED.iloc[:, ::-1].assign(extra=1),
        MIXED.astype({"count": float, "level": str, "text": "category"}),
        MIXED.assign(level=MIXED.level.cat.set_categories(list("wvu"))),
        MIXED.assign(day=MIXED.day.dt.tz_localize(None)),
        MIXED.assign(day=MIXED.day.dt.tz_convert("Asia/Tokyo")),
        MIXED.to_numpy(),
        pl.from_pandas(MIXED),
    ],
)
def test_test_rows_take_the_dtypes_of_x(X_test):
    model = Strict(MIXED, mixed_model)
    result = shandy.ice(model, MIXED, "count", X_test=X_test, use_test=True)
    assert_array_equal(result.curves, shandy.ice(model, MIXED, "count").curves)


def test_text_that_only_the_test_rows_have_is_a_level():
    keywords = {"X_test": MIXED.assign(text=["x", "new", "y", "new"]), "use_test": True}
    result = shandy.ice(mixed_model, MIXED, "text", **keywords)
    assert dict(zip(result.grid, result.average, strict=True)) == {"x": 7.5, "y": 7.5, "new": 9.5}


def test_sparse_data_is_never_made_dense_whole():
    rng, size = np.random.default_rng(0), 30_000
    X = sparse.csr_matrix((np.full(size, 2.0), (np.arange(size), rng.integers(2000, size=size))))
    slopes, keywords = rng.normal(size=2000), {"X_test": X.tocsc().astype("f4"), "use_test": True}

    def model(batch):
        assert (type(batch), batch.dtype) == (type(X), X.dtype)
        return batch @ slopes

    tracemalloc.start()
    effects = [method(model, X, 7, **keywords).values for method in (shandy.ice, shandy.ale)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * size * 2000 / 10
    assert_allclose(np.diff(effects), 2 * slopes[7])


def test_a_position_counts_the_columns_of_x_whatever_is_grouped():
    X = np.column_stack([np.eye(2)[np.arange(40) % 2], A])
    keywords = {"feature_names": list("pqabc"), "feature_groups": {"g": ["p", "q"]}}
    assert shandy.ice(lambda batch: batch[:, 2], X, 2, **keywords).feature == "a"


def test_an_unnamed_column_has_a_title_and_keeps_its_number():
    result = shandy.ice(lambda batch: batch[:, 1], A)
    assert (result.feature, result.axes[0].title) == (1, "column 1")
    assert "column 1" in repr(shandy.ale_all(lambda batch: batch[:, 1], A))


@pytest.mark.parametrize(
    "values",
    [[1, "1"], pd.to_datetime([1, 2], unit="ms"), pd.Series([2**60, 2**60 + 1, 0.5], dtype=object)],
)
def test_different_values_have_different_labels(values):
    feature = Table.open(pd.DataFrame({"x": values})).features[0]
    assert len(set(feature.labels(feature.distinct()[0]))) == len(values)


@pytest.mark.parametrize(
    ("X", "keywords", "message"),
    [
        (FRAME[:0], {}, "X is empty"),
        (FRAME.a, {}, "two-dimensional"),
        ([[1, 2], [3]], {}, "differ in length"),
        (pl.from_pandas(FRAME).lazy(), {}, r"pass X\.collect\(\)"),
        (FRAME[["a", "a"]], {}, "repeats the column name 'a'"),
        (MIXED, {"view_features": ("cuont", "text")}, "did you mean 'count'"),
        (FRAME, {"row": 40}, "from 0 to 39"),
        (A, {"feature_names": "abc"}, "must be a list"),
        (A, {"categorical_features": [True, False]}, "mask of 2 but X has 3"),
        (
            A,
            {"feature_names": list("abc"), "row": {"c": 1, "b": 2, "q": 3}},
            "lacks the column 'a'",
        ),
        (MIXED, {"row": MIXED[:1].assign(count=0.5)}, "cannot hold 0.5.*give X a dtype"),
        (MIXED, {"row": MIXED[:1].assign(level="w")}, "cannot hold 'w': add it to its categories"),
        (sparse.eye(2, dtype=int), {"X_test": sparse.eye(2) / 2}, "give both one dtype"),
    ],
)
def test_refusals(X, keywords, message):
    for explain in (shandy.lime, shandy.LimeExplainer):
        with pytest.raises(shandy.ShandyError, match=message):
            explain(lambda batch: np.zeros(batch.shape[0]), X, **keywords)


def test_y_must_pair_with_the_rows():
    for y, message in ((A[1:, 0], "39 values but X has 40"), (FRAME.a[::-1], "another order")):
        with pytest.raises(shandy.ShandyError, match=message):
            shandy.Explorer(lambda batch: batch.a, FRAME, y)


def test_fractions_that_only_the_test_rows_have():
    table = pd.DataFrame({"count": np.arange(40), "size": np.linspace(0, 1, 40)})
    test = table[:3].assign(count=[0.5, 2, np.nan])
    dtypes = set()

    def model(batch):
        dtypes.add(batch["count"].dtype.name)
        return 2 * batch["count"].fillna(-1) + batch["size"]

    for row, prediction in enumerate(model(test)):
        assert shandy.lime(model, table, row, X_test=test, use_test=True).prediction == prediction
    dtypes.clear()
    with_test = shandy.ice(model, table, "count", X_test=test)
    assert dtypes == {"int64"}
    assert with_test.average == pytest.approx(shandy.ice(model, table, "count").average)
