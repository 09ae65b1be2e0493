"""Fitted models on the real tables, each as (model, X, y)."""

from functools import cache

from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests import datasets


def one_hot_pipeline(X, estimator):
    strings = list(X.select_dtypes(exclude="number"))
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(
        make_column_transformer((encoder, strings), remainder="passthrough"), estimator
    )


@cache
def bike():
    X, y = datasets.bike()
    return HistGradientBoostingRegressor(random_state=0).fit(X, y), X, y


@cache
def penguins():
    X, y = datasets.penguins()
    estimator = HistGradientBoostingClassifier(max_iter=25, random_state=0)
    return one_hot_pipeline(X, estimator).fit(X, y), X, y


@cache
def adult():
    """Fitted on the first 24,000 rows; X and y are whole."""
    X, y = datasets.adult()
    estimator = HistGradientBoostingClassifier(max_iter=40, random_state=0)
    return one_hot_pipeline(X, estimator).fit(X[:24_000], y[:24_000]), X, y
