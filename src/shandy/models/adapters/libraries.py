"""Models whose `predict` means something else than it does in scikit-learn."""

import json
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from shandy.core.errors import ModelError
from shandy.models.adapters.networks import binary_keras_scale, quietly
from shandy.models.adapters.wrappers import is_a
from shandy.models.outputs import Response

NOT_FITTED = "The model is not fitted; call its fit method first."

Reading: TypeAlias = tuple[Callable[[Any], Any], Response, tuple[Hashable, ...] | None]
"""What to call, what it gives, and the classes if they are known."""

LOG_OBJECTIVES = ("poisson", "gamma", "tweedie", "cox", "aft")
"""Regressions that add up on the log scale, by their names in any library."""
_FIRST_ROUNDS: WeakKeyDictionary[Any, tuple[Any, str]] = WeakKeyDictionary()


def read_native(model: Any) -> Reading | None:
    """None for any model that follows scikit-learn, as these libraries' wrappers do."""
    if is_a(model, "xgboost", "Booster"):
        return _xgboost(model)
    if is_a(model, "lightgbm", "Booster"):
        return _lightgbm(model)
    if is_a(model, "catboost", "CatBoost") and not hasattr(model, "predict_proba"):
        return _catboost(model)
    if is_a(model, "statsmodels", "Model"):
        raise ModelError("The model is not fitted; pass the results that its fit method returns.")
    if is_statsmodels(model):
        return _statsmodels(model)
    if scale := binary_keras_scale(model):
        return quietly(model, "predict"), scale, (0, 1)
    return None


def objective(model: Any) -> str:
    """What a model was fitted for, by its library's name for it; empty for a user's function."""
    name: Any = ""
    if is_a(model, "xgboost", "Booster"):
        try:
            name = json.loads(model.save_config())["learner"]["objective"]["name"]
        except ValueError as error:
            raise ModelError("The model is not fitted; train or load the Booster first.") from error
    elif is_a(model, "xgboost", "XGBModel"):
        name = model.objective
    elif is_a(model, "lightgbm", "Booster", "LGBMModel"):
        # Parameters have many aliases, and the saved form has one.
        found = re.search(r"^objective=(\S+)", lightgbm_text(model), re.MULTILINE)
        name = found and found[1]
    elif is_a(model, "catboost", "CatBoost") and model.is_fitted():
        name = model.get_all_params().get("loss_function", "").partition(":")[0]
    elif is_a(model, "sklearn", "BaseEstimator"):
        name = getattr(model, "loss", None) or getattr(model, "criterion", None)
    return name if isinstance(name, str) else ""


def has_log_objective(model: Any) -> bool:
    return objective(model).lower().rpartition(":")[2] in LOG_OBJECTIVES


def lightgbm_text(model: Any) -> str:
    """The saved form of the model's first round. Saving is slow, so each booster does it once."""
    booster = getattr(model, "_Booster", model)
    if not booster:
        return ""
    handle, text = _FIRST_ROUNDS.get(booster, (None, ""))
    if handle is not booster._handle:  # loading another model into a booster replaces it
        text = booster.model_to_string(num_iteration=1)
        _FIRST_ROUNDS[booster] = booster._handle, text
    return text


def xgboost_margin(model: Any, batch: Any) -> Any:
    return _predict_xgboost(model, batch, output_margin=True)


def _predict_xgboost(model: Any, batch: Any, *, output_margin: bool = False) -> Any:
    import xgboost

    if isinstance(model, xgboost.Booster):
        batch = xgboost.DMatrix(batch, enable_categorical=True)
    return model.predict(batch, output_margin=output_margin)


def _xgboost(booster: Any) -> Reading:
    name = objective(booster)
    call = partial(_softmax_xgboost if name == "multi:softmax" else _predict_xgboost, booster)
    if name.startswith("binary:"):
        return call, "label" if name == "binary:hinge" else "probability", (0, 1)
    return call, "probability" if name.startswith("multi:") else "prediction", None


def _softmax_xgboost(booster: Any, batch: Any) -> Any:
    from scipy.special import softmax

    return softmax(xgboost_margin(booster, batch), axis=1)


def _lightgbm(booster: Any) -> Reading:
    name = objective(booster)
    if name in ("binary", "cross_entropy"):
        return booster.predict, "probability", (0, 1)
    is_multiple = booster.num_model_per_iteration() > 1
    return booster.predict, "probability" if is_multiple else "prediction", None


def _catboost(model: Any) -> Reading:
    if not model.is_fitted():
        raise ModelError(NOT_FITTED)
    if has_log_objective(model):  # a plain or a loaded model would give the log
        return partial(model.predict, prediction_type="Exponent"), "prediction", None
    if not len(model.classes_):
        return model.predict, "prediction", None
    call = partial(model.predict, prediction_type="Probability")
    return call, "probability", tuple(model.classes_.tolist())


def is_statsmodels(model: Any) -> bool:
    return is_a(model, "statsmodels", "ResultsWrapper", "Results")


def is_binomial(results: Any) -> bool:
    model = results.model
    family = getattr(model, "family", None)
    if is_a(model, "statsmodels", "MultinomialModel"):  # a subclass of BinaryModel
        return False
    return is_a(model, "statsmodels", "BinaryModel") or is_a(family, "statsmodels", "Binomial")


def coded_levels(results: Any) -> tuple[Hashable, ...]:
    """The two levels of an outcome that a formula made into dummies, as in y[no] and y[yes].

    Such a fit predicts the first of them.
    """
    names = results.model.endog_names
    if not isinstance(names, list) or len(names) != 2:
        return ()
    first, second = (re.fullmatch(r"(.+)\[(?:T\.)?(.*)\]", str(name)) for name in names)
    return _typed([first[2], second[2]]) if first and second and first[1] == second[1] else ()


def _statsmodels(results: Any) -> Reading:
    model = results.model
    if is_a(model, "statsmodels", "MultinomialModel"):
        return results.predict, "probability", _typed(list(model._ynames_map.values()))
    if is_a(model, "statsmodels", "OrderedModel"):
        return results.predict, "probability", tuple(model.labels.tolist())
    if not is_binomial(results):
        return results.predict, "prediction", None
    if levels := coded_levels(results):
        return partial(_first_and_second, results), "probability", levels
    return results.predict, "probability", (0, 1)


def _first_and_second(results: Any, batch: Any) -> Any:
    first = np.asarray(results.predict(batch))
    return np.column_stack([first, 1 - first])


def _typed(texts: list[str]) -> tuple[Hashable, ...]:
    """statsmodels keeps labels as text, whatever they were."""
    if set(texts) == {"False", "True"}:
        return tuple(text == "True" for text in texts)
    with suppress(ValueError):
        numbers = pd.to_numeric(pd.Series(texts))
        if numbers.nunique() == len(texts):
            return tuple(numbers.tolist())
    return tuple(texts)
