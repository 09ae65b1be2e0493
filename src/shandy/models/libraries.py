"""Models whose `predict` means something else than it does in scikit-learn."""

import json
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from shandy.core.errors import ModelError
from shandy.models.outputs import Response

NOT_FITTED = "The model is not fitted; call its fit method first."

Reading: TypeAlias = tuple[Callable[[Any], Any], Response, tuple[Hashable, ...] | None]
"""What to call, what it gives, and the classes if they are known."""

_BINARY_XGBOOST: dict[str, Response] = {
    "binary:logistic": "probability",
    "binary:logitraw": "decision function",
    "binary:hinge": "label",
}


def read_native(model: Any) -> Reading | None:
    """None for any model that follows scikit-learn, as these libraries' wrappers do."""
    if _is_a(model, "xgboost", "Booster"):
        return _xgboost(model)
    if _is_a(model, "lightgbm", "Booster"):
        return _lightgbm(model)
    if _is_a(model, "catboost", "CatBoost") and not hasattr(model, "predict_proba"):
        return _catboost(model)
    if _is_a(model, "statsmodels", "Model"):
        raise ModelError("The model is not fitted; pass the results that its fit method returns.")
    if _is_a(model, "statsmodels", "ResultsWrapper", "Results"):
        return _statsmodels(model)
    return None


def _is_a(model: Any, library: str, *names: str) -> bool:
    """`isinstance`, without importing the library."""
    return any(
        kind.__name__ in names and kind.__module__.partition(".")[0] == library
        for kind in type(model).__mro__
    )


def _xgboost(booster: Any) -> Reading:
    try:
        objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
    except ValueError as error:
        raise ModelError("The model is not fitted; train or load the Booster first.") from error
    call = partial(_predict_xgboost, booster, objective == "multi:softmax")
    if objective in _BINARY_XGBOOST:
        return call, _BINARY_XGBOOST[objective], (0, 1)
    return call, "probability" if objective.startswith("multi:") else "prediction", None


def _predict_xgboost(booster: Any, gives_labels: bool, batch: Any) -> Any:
    import xgboost
    from scipy.special import softmax

    matrix = xgboost.DMatrix(batch, enable_categorical=True)
    answer = booster.predict(matrix, output_margin=gives_labels)
    return softmax(answer, axis=1) if gives_labels else answer


def _lightgbm(booster: Any) -> Reading:
    objective = booster.params.get("objective")
    if objective in ("binary", "cross_entropy", "xentropy"):
        return booster.predict, "probability", (0, 1)
    is_multiple = booster.num_model_per_iteration() > 1
    return booster.predict, "probability" if is_multiple else "prediction", None


def _catboost(model: Any) -> Reading:
    if not model.is_fitted():
        raise ModelError(NOT_FITTED)
    if not len(model.classes_):
        return model.predict, "prediction", None
    call = partial(model.predict, prediction_type="Probability")
    return call, "probability", tuple(model.classes_.tolist())


def _statsmodels(results: Any) -> Reading:
    model = results.model
    if _is_a(model, "statsmodels", "MultinomialModel"):
        labels: Any = pd.Index(model._ynames_map.values())  # as text, whatever they were
        with suppress(ValueError):
            labels = pd.to_numeric(labels)
        return results.predict, "probability", tuple(labels.tolist())
    if _is_a(model, "statsmodels", "OrderedModel"):
        return results.predict, "probability", tuple(model.labels.tolist())
    family = getattr(model, "family", None)
    if _is_a(model, "statsmodels", "BinaryModel") or _is_a(family, "statsmodels", "Binomial"):
        return results.predict, "probability", (0, 1)
    return results.predict, "prediction", None
