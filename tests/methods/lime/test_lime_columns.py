"""Every kind of column, through a model that rejects any batch unlike X."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import shandy
from shandy.methods.lime.parameters import NEIGHBORHOODS
from tests.columns import COLUMNS, N
from tests.strict import Strict

GAP_ROW = 2


class Matching(Strict):
    """Adds 1 where the column has the value of ``row``, a gap being a value."""

    def __init__(self, X, row, *, only_seen):
        super().__init__(X, self.total, between=not only_seen)
        self.own = X.it.iloc[row]

    def term(self, column):
        matches = column.isna() if pd.isna(self.own) else column.astype(object).dropna() == self.own
        return matches.reindex(column.index, fill_value=False).to_numpy(float)

    def total(self, batch):
        return self.term(batch.it) + batch.x.to_numpy()


def frame(kind):
    return pd.DataFrame({"it": COLUMNS[kind], "x": np.cos(np.arange(N)) / 10})


@pytest.mark.parametrize("row", [0, GAP_ROW])
@pytest.mark.parametrize("kind", COLUMNS)
def test_the_weight_of_every_kind_of_column(kind, row):
    X = frame(kind)
    model = Matching(X, row, only_seen=True)
    result = shandy.lime(model, X, row)
    assert result.weights["it"] == pytest.approx(1 - model.term(X.it).mean(), abs=0.02)
    assert result.is_constant["it"] == (kind in ("constant", "all missing", "all None"))
    pd.testing.assert_frame_equal(X, model.X)


@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
@pytest.mark.parametrize("kind", COLUMNS)
def test_every_neighborhood_sends_what_the_column_can_hold(kind, neighborhood):
    X = frame(kind)
    for row, surrogate in ((0, "lasso"), (GAP_ROW, "tree")):
        model = Matching(X, row, only_seen=neighborhood not in ("gaussian", "uniform"))
        keywords = {"neighborhood": neighborhood, "surrogate": surrogate, "n_samples": 64}
        result = shandy.lime(model, X, row, view_features=("it", "x"), **keywords)
        view = result.view
        assert np.isfinite(result.to_frame()[["weight", "error"]]).all(axis=None)
        if neighborhood == "shapley":
            assert view is None
            continue
        assert view.surface.shape == (len(view.x.grid), len(view.y.grid))
        assert np.isfinite(view.surface).all()
        assert len(view.x.samples) == len(view.weights) == 64


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_flip_sets_a_value_that_the_column_can_hold(kind):
    X = frame(kind)
    row = int(X.it.notna().to_numpy().argmax())
    model = Matching(X, row, only_seen=False)
    result = shandy.flip(model, X, row, target=0.5, locked="x")
    assert result.found == (X.it.astype(object).nunique() > 1)
    assert result.new_prediction == model(result.new_row)[0]


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, pd.DataFrame.to_numpy])
def test_the_container_changes_nothing(convert):
    X = pd.DataFrame({name: COLUMNS[name] for name in ("uint8", "float", "twos and threes")})
    other = convert(X)

    def model(batch):
        assert type(batch) in (type(other), pd.DataFrame)
        return np.asarray(batch.to_pandas() if hasattr(batch, "to_pandas") else batch).prod(axis=1)

    np.testing.assert_allclose(
        shandy.lime(model, other, 3).weights, shandy.lime(model, X, 3).weights
    )


def test_dummies_get_one_weight():
    X = pd.get_dummies(frame("ordered category"), columns=["it"])

    def model(batch):
        assert (batch.iloc[:, 1:].sum(axis=1) == 1).all()
        return batch.it_mid * 1.0

    result = shandy.lime(model, X, 0, feature_groups={"it": X.columns[1:]})
    assert result.weights["it"] == pytest.approx(X.it_mid[0] - X.it_mid.mean(), abs=0.01)
