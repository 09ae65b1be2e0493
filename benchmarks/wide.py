"""LIME for one row of a very wide table: shandy's own time beside the model's."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

import shandy
from benchmarks.timing import duration, split_time

N_COLUMNS = 2000


def _models(X, slopes):
    """Functions, so that the time inside them can be told. The last three read every column."""
    y = np.asarray(X) @ slopes
    yield "function of ten columns", lambda: lambda batch: np.asarray(batch) @ slopes
    forest = RandomForestRegressor(30, max_depth=8, max_features=50, random_state=0)
    yield "random forest, as a function", lambda: forest.fit(X[:1000], y[:1000]).predict
    yield "linear model", lambda: Ridge().fit(X[:300], y[:300]).predict
    net = MLPRegressor(hidden_layer_sizes=(64,), max_iter=3, random_state=0)
    yield "neural net", lambda: net.fit(X[:500], y[:500]).predict


def wide_row(only):
    array = np.random.default_rng(0).normal(size=(2000, N_COLUMNS))
    slopes = np.append(np.arange(10.0, 0, -1), np.zeros(N_COLUMNS - 10))
    shandy.lime(lambda batch: batch[:, 0], array[:, :3])  # pays for the imports
    for kind, X in {"array": array, "DataFrame": pd.DataFrame(array).add_prefix("x")}.items():
        for name, fit in _models(X, slopes):
            if only.lower() in f"{name}, {kind}".lower():
                own, inside, result = split_time(partial(shandy.lime, X=X, row=0), fit())
                yield {
                    f"One row of {N_COLUMNS:,} columns": f"{name}, {kind}",
                    "Samples": f"{result.n_samples:,}",
                    "In shandy": duration(own),
                    "In the model": duration(inside),
                }
