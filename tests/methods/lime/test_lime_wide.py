"""Thousands of features."""

import numpy as np
import pandas as pd
import pytest

import shandy

X = np.random.default_rng(0).normal(size=(300, 2500))


@pytest.mark.parametrize("n_columns", [200, 2000, 2500])
def test_a_few_features_that_matter_need_only_the_first_samples(n_columns):
    table, slopes = X[:, :n_columns].copy(), np.zeros(n_columns)
    slopes[:: n_columns // 10] = np.arange(10, 0, -1)
    table[0, 0] = table[1:, 0].mean()  # it has no weight, and yet it makes most of the noise
    result = shandy.lime(lambda rows: rows @ slopes, table, n_features=9)
    truth = slopes * (table[0] - table.mean(axis=0))
    assert set(result.weights.index) == set(np.argsort(-np.abs(truth))[:9])
    assert result.weights.to_numpy() == pytest.approx(truth[result.weights.index], abs=0.1)
    assert result.n_samples == 1024


def test_the_largest_weights_where_every_feature_matters():
    table, slopes = X[:, :400], np.random.default_rng(1).normal(size=400)
    result = shandy.lime(lambda rows: rows @ slopes, table)
    truth = slopes * (table[0] - table.mean(axis=0))
    assert result.weights.to_numpy() == pytest.approx(truth[result.weights.index], abs=0.5)
    assert set(np.argsort(-np.abs(truth))[:5]) <= set(result.weights.index)


def test_a_wide_frame_of_several_dtypes_reaches_the_model_as_it_is():
    frame = pd.DataFrame(X[:, :150]).add_prefix("x").astype({"x3": "float32", "x90": "int8"})
    frame = frame.assign(x7=frame["x7"] > 0, x20=pd.Categorical(np.where(X[:, 20] > 0, "a", "b")))

    def model(batch):
        assert batch.dtypes.equals(frame.dtypes)
        return 2.0 * batch["x90"] + (batch["x20"] == "a")

    expected = 2 * (frame["x90"][0] - frame["x90"].mean())
    assert shandy.lime(model, frame).weights["x90"] == pytest.approx(expected, abs=0.02)
