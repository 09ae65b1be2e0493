"""Which column each output of a fitted transformer comes from, if it acts column by column."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Ints
from shandy.models.trees.ensemble import Unsupported
from shandy.models.trees.unmodified import unmodified_name


def trace(step: Any, columns: Ints) -> Ints:
    """``columns`` stands for the step's inputs; the result has an entry of it for each output."""
    if step is None or isinstance(step, str):
        return columns[:0] if step == "drop" else columns
    name = (unmodified_name(step) or "").removeprefix("sklearn.")
    if name not in _TRACERS:
        raise Unsupported(f"{type(step).__name__} may mix columns")
    return _TRACERS[name](step, columns)


def _pipeline(pipeline: Any, columns: Ints) -> Ints:
    for _, step in pipeline.steps:
        columns = trace(step, columns)
    return columns


def _column_transformer(whole: Any, columns: Ints) -> Ints:
    picks = whole._transformer_to_input_indices
    parts = [
        trace(step, columns[picks[name]]) for name, step, _ in whole.transformers_ if picks[name]
    ]
    return np.concatenate(parts)


def _union(union: Any, columns: Ints) -> Ints:
    return np.concatenate([trace(step, columns) for _, step in union.transformer_list])


def _function(step: Any, columns: Ints) -> Ints:
    if step.func is not None and not (isinstance(step.func, np.ufunc) and step.func.nin == 1):
        raise Unsupported("a function may mix columns")
    return columns


def _imputer(imputer: Any, columns: Ints) -> Ints:
    kept = columns if imputer.keep_empty_features else columns[~pd.isna(imputer.statistics_)]
    return np.concatenate([kept, trace(imputer.indicator_ or "drop", columns)])


def _bins(step: Any, columns: Ints) -> Ints:
    return columns if step.encode == "ordinal" else np.repeat(columns, step.n_bins_)


def _equal_shares(step: Any, columns: Ints) -> Ints:
    return np.repeat(columns, len(step.get_feature_names_out()) // len(columns))


_ONE_TO_ONE = (
    "Binarizer MaxAbsScaler MinMaxScaler OrdinalEncoder PowerTransformer QuantileTransformer "
    "RobustScaler StandardScaler"
)
_SELECTORS = (
    "GenericUnivariateSelect RFE RFECV SelectFdr SelectFpr SelectFromModel SelectFwe SelectKBest "
    "SelectPercentile SequentialFeatureSelector VarianceThreshold"
)
_TRACERS: dict[str, Callable[[Any, Ints], Ints]] = {
    **dict.fromkeys(_ONE_TO_ONE.split(), lambda _, columns: columns),
    **dict.fromkeys(_SELECTORS.split(), lambda step, columns: columns[step.get_support()]),
    "ColumnTransformer": _column_transformer,
    "FeatureUnion": _union,
    "FunctionTransformer": _function,
    "KBinsDiscretizer": _bins,
    "MissingIndicator": lambda step, columns: columns[step.features_],
    "OneHotEncoder": lambda step, columns: np.repeat(columns, step._n_features_outs),
    "Pipeline": _pipeline,
    "SimpleImputer": _imputer,
    "SplineTransformer": _equal_shares,
    "TargetEncoder": _equal_shares,
}
