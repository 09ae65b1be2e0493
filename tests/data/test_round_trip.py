"""Every kind of column survives the trip to coordinates and back."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from shandy.data.table.table import Table
from tests.columns import COLUMNS, N


def assert_same(batch, expected):
    pd.testing.assert_frame_equal(batch, expected.reset_index(drop=True), check_exact=True)
    for name in batch.select_dtypes(include=[np.object_], exclude=["string"]):
        gaps = batch[name].isna().to_numpy()
        assert list(map(type, batch[name][gaps])) == list(map(type, expected[name][gaps]))


@pytest.mark.parametrize("kind", COLUMNS)
def test_pandas_columns(kind):
    X = pd.DataFrame({"a": COLUMNS[kind], "b": np.arange(N)})
    table = Table.open(X)
    rows = np.arange(N)[::-1]
    assert_same(table.batch(table.points(rows)), X.iloc[rows])
    assert_same(table.changed_batch(rows, {0: table.features[0].coordinates(rows)}), X.iloc[rows])
    assert_same(table.like(X[["b", "a"]]).changed_batch(rows, {}), X.iloc[rows])


@pytest.mark.parametrize("kind", COLUMNS)
def test_typed_in_rows_are_restored(kind):
    X = pd.DataFrame({"a": COLUMNS[kind], "b": ["x"] * N})
    table = Table.open(X)
    for position in range(8):
        for row in (X.iloc[position][::-1], X.iloc[[position], ::-1]):
            assert_same(table.record(table.locate(row)[0]), X.iloc[[position]])


@pytest.mark.parametrize("kind", COLUMNS)
def test_labels_are_distinct_and_can_be_typed_back(kind):
    feature = Table.open(pd.DataFrame({"a": COLUMNS[kind]})).features[0]
    levels = feature.distinct()[0][:5]
    labels = feature.labels(levels, digits=17)
    assert len(set(labels)) == len(levels) == len(feature.public_values(levels))
    assert [feature.parse(label) for label in labels] == list(levels)


def arrow_frame():
    return pl.DataFrame(
        {
            "float": [1.5, None, float("nan"), 4.0],
            "small": pl.Series([1, None, 3, 4], dtype=pl.UInt8),
            "text": ["a", None, "é", "a"],
            "enum": pl.Series(["lo", "hi", None, "lo"], dtype=pl.Enum(["lo", "mid", "hi"])),
            "category": pl.Series(["x", "y", "x", None], dtype=pl.Categorical),
            "flag": [True, None, False, True],
            "day": pl.Series([1, 2, None, 9], dtype=pl.Int32).cast(pl.Date),
            "time": pl.Series([1, 2, None, 9]).cast(pl.Datetime("ms", "Europe/Paris")),
        }
    )


def test_polars():
    X = arrow_frame()
    table = Table.open(X)
    batch = table.batch(table.points(np.arange(4)))
    assert batch.schema == X.schema
    assert batch.equals(X)
    assert table.feature("enum").is_ordered


def test_arrow():
    X = arrow_frame().drop("float").to_arrow()
    table = Table.open(X)
    batch = table.batch(table.points(np.arange(4)))
    assert isinstance(batch, pa.Table)
    assert batch.schema == X.schema
    assert batch.to_pylist() == X.to_pylist()


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_sparse(kind):
    dense = np.array([[0, 2, 0], [1, 0, 0], [0, 0, 5]], dtype=np.float32)
    batch = Table.open(kind(dense)).changed_batch(np.array([0, 0, 2]), {1: np.array([0.0, 7, 8])})
    assert type(batch) is kind
    assert batch.dtype == np.float32
    assert batch.toarray().tolist() == [[0, 0, 0], [0, 7, 0], [0, 8, 5]]


def test_dummies_stay_one_hot():
    X = pd.get_dummies(pd.DataFrame({"x": [1.0, 2, 3], "c": list("abc")}), drop_first=True)
    table = Table.open(X, feature_groups={"c": ["c_b", "c_c"]})
    assert table.names == ["x", "c"]
    assert_same(table.batch(table.points(np.arange(3))), X)
