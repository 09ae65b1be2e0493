"""The census table, with "?" as missing: every column as the feature, against the model itself."""

from functools import cache

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingClassifier

import shandy
from tests import datasets
from tests.fitted import one_hot_pipeline

ESTIMATORS = {
    "pipeline": lambda X: one_hot_pipeline(X, HistGradientBoostingClassifier(max_iter=8)),
    "lightgbm": lambda _: lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1),
    "xgboost": lambda _: xgboost.XGBClassifier(n_estimators=8, enable_categorical=True, n_jobs=1),
}


@cache
def fitted(name):
    X, income = datasets.adult()
    if name != "pipeline":
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    return ESTIMATORS[name](X).fit(X[:4000], income[:4000].str.startswith(">")), X


def answers(model, rows, name, values):
    """Rows by values, from the model itself."""
    changed = rows.iloc[np.repeat(np.arange(len(rows)), len(values))].reset_index(drop=True)
    changed[name] = pd.Series(list(values) * len(rows), dtype=rows[name].dtype)
    return model.predict_proba(changed)[:, 1].reshape(len(rows), -1)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_ice_of_every_column(kind):
    model, X = fitted(kind)
    for name in X:
        ice = shandy.ice(model, X, name, sample_size=10, grid_size=50)
        has_gaps = X[name].isna().any()
        assert (ice.missing is not None) == has_gaps
        assert len(ice.grid) == min(50, X[name].nunique())
        curves = np.column_stack([ice.curves, ice.missing]) if has_gaps else ice.curves
        values = [*ice.grid, np.nan] if has_gaps else ice.grid
        assert_allclose(curves, answers(model, X.iloc[ice.rows], name, values), atol=1e-6)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_ale_of_every_column_and_lime_of_a_row_with_gaps(kind):
    model, X = fitted(kind)

    def opaque(batch):
        assert batch.dtypes.equals(X.dtypes)
        return model.predict_proba(batch)

    found, expected = (shandy.ale_all(each, X, sample_size=200) for each in (model, opaque))
    for name in X:
        assert_allclose(found[name].values, expected[name].values, atol=1e-6)
        assert (found[name].missing is not None) == X[name].isna().any()
    row = int(X.isna().any(axis=1).argmax())
    found, expected = (shandy.lime(each, X, row, n_samples=512) for each in (model, opaque))
    assert found.prediction == pytest.approx(model.predict_proba(X.iloc[[row]])[0, 1], abs=1e-6)
    assert_allclose(found.weights, expected.weights, atol=1e-6)
