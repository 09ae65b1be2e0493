"""The names of the columns that a model was fitted on."""

import re
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from shandy.models.adapters.libraries import is_statsmodels
from shandy.models.adapters.wrappers import METHODS, is_a


def input_names(model: Any) -> tuple[Hashable, ...]:
    """The names of the columns that the model was fitted on; empty if they are not known."""
    if getattr(model, "__name__", None) in METHODS:
        model = getattr(model, "__self__", model)
    with suppress(Exception):  # each library has its own error for a model that is not fitted
        if is_statsmodels(model):
            return _of_statsmodels(model.model)
        if is_a(model, "xgboost", "Booster"):
            return tuple(model.feature_names or ())
        if is_a(model, "lightgbm", "Booster", "LGBMModel"):
            return tuple(getattr(model, "booster_", model).feature_name())
        if is_a(model, "catboost", "CatBoost"):
            return tuple(model.feature_names_)
        return tuple(model.feature_names_in_)
    return ()


def _of_statsmodels(model: Any) -> tuple[Hashable, ...]:
    if not hasattr(model, "formula"):
        return tuple(model.exog_names)
    terms = model.formula.partition("~")[2]
    if re.search(r"(?<![\w)\]])\.(?!\w)", terms):  # a lone dot stands for all other columns
        return ()
    columns = model.data.frame.columns
    return tuple(name for name in columns if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", terms))
