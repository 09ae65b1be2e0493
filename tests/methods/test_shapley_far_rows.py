"""A few background rows with far-out predictions can decide a Shapley value."""

import numpy as np
import pandas as pd
import pytest

import shandy


@pytest.mark.parametrize("n_samples", [None, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_rare_rows_are_credited_to_their_own_feature(seed, n_samples):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 8)), columns=list("abcdefgh"))
    X["flood"], X["fire"] = 1.0 * (X.index < 5), 1.0 * (X.index >= 992)
    slopes = pd.Series({"a": 1, "b": 1, "flood": 200, "fire": 300}).reindex(X.columns, fill_value=0)
    result = shandy.lime(
        lambda t: t @ slopes, X, 10, neighborhood="shapley", random_state=seed, n_samples=n_samples
    )
    truth = slopes * (X.iloc[10] - X.mean())
    np.testing.assert_allclose(result.weights[X.columns], truth, atol=0.3 if n_samples else 0.02)
