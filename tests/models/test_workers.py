"""Workers answer as the user's own thread would."""

import joblib
import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose

import shandy


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing", "dask"])
def test_scikit_learns_config_reaches_workers_and_leaves_with_the_call(backend, request):
    if backend == "dask":
        from distributed import Client

        client = Client(processes=False, n_workers=2, protocol="inproc://", dashboard_address=None)
        request.addfinalizer(client.close)

    def model(rows):
        return rows[:, 0] * (5 if sklearn.get_config()["transform_output"] == "pandas" else 1)

    X = np.random.default_rng(0).normal(size=(8, 2))
    plain = shandy.lime_all(model, X, n_samples=64).weights
    with joblib.parallel_config(backend=backend):
        with sklearn.config_context(transform_output="pandas"):
            changed = shandy.lime_all(model, X, n_samples=64, n_jobs=2).weights
        after = shandy.lime_all(model, X, n_samples=64, n_jobs=2).weights
    assert_allclose(changed, 5 * plain, atol=1e-9)
    assert_allclose(after, plain, atol=1e-9)
