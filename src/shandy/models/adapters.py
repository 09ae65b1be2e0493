"""How to ask each kind of model for numbers."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from shandy.core.errors import InputTypeError, ShandyError
from shandy.models.outputs import Response

METHODS = ("predict_proba", "decision_function", "predict")


@dataclass(frozen=True)
class Adapter:
    """``call`` maps a batch to the model's answer; what is None is read off the first answer."""

    call: Callable[[Any], Any]
    response: Response | None = None
    classes: tuple[Hashable, ...] | None = None
    estimator: Any = None
    """The model itself, where it is an object with a method that ``call`` calls."""
    method: str | None = None


def adapt(model: Any, response_method: str) -> Adapter:
    if isinstance(model, Adapter):
        return model
    if isinstance(model, type):
        raise InputTypeError(f"model is the class {model.__name__}; pass a fitted instance of it.")
    owner, name = getattr(model, "__self__", None), getattr(model, "__name__", None)
    if owner is not None and name in METHODS and not _is_booster(owner):
        # A bound method still tells the class labels.
        return _estimator(owner, name if response_method == "auto" else response_method)
    if _is_booster(model):
        return _booster(model)
    if any(hasattr(model, method) for method in METHODS):
        return _estimator(model, response_method)
    if callable(model):
        return Adapter(model)
    if hasattr(model, "fit"):  # stacked and searched models grow their methods when fitted
        raise ShandyError(f"This {type(model).__name__} cannot predict; pass a fitted predictor.")
    raise InputTypeError(
        f"model is a {type(model).__name__}; pass a fitted estimator, or a function from a batch "
        "to an array."
    )


def _estimator(model: Any, wanted: str) -> Adapter:
    choices = {"auto": METHODS, "decision_function": ("decision_function", "predict_proba")}
    method = next((each for each in choices.get(wanted, (wanted,)) if hasattr(model, each)), None)
    classes = _classes(model)
    if method is None and wanted == "decision_function" and hasattr(model, "predict"):
        method = "predict"  # it may still give probabilities, as statsmodels' do
    if method is None:
        raise ShandyError(
            f"This {type(model).__name__} has no {wanted}; use response_method='auto'."
        )
    if method == "decision_function" and classes and len(classes) > 2 and _is_pairwise(model):
        raise ShandyError(
            "This model scores pairs of classes; set its decision_function_shape to 'ovr'."
        )
    responses: dict[str, Response] = {
        "predict_proba": "probability",
        "decision_function": "decision function",
        "predict": "label" if classes else "prediction",
    }
    return Adapter(getattr(model, method), responses[method], classes, model, method)


def _classes(model: Any) -> tuple[Hashable, ...] | None:
    classes = getattr(model, "classes_", None)
    if classes is None or not len(classes):
        return None
    if np.ndim(classes[0]):  # several targets, each with its own classes
        return tuple(
            (target, label) for target, each in enumerate(classes) for label in each.tolist()
        )
    return tuple(label.item() if isinstance(label, np.generic) else label for label in classes)


def _is_pairwise(model: Any) -> bool:
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "steps"):
        return _is_pairwise(model.steps[-1][1])
    return getattr(model, "decision_function_shape", None) == "ovo"


def _is_booster(model: Any) -> bool:
    return any(
        kind.__name__ == "Booster" and kind.__module__.startswith(("xgboost", "lightgbm"))
        for kind in type(model).__mro__
    )


def _booster(model: Any) -> Adapter:
    call = model.predict
    if hasattr(model, "inplace_predict"):
        objective = json.loads(model.save_config())["learner"]["objective"]["name"]
        call = partial(_predict_xgboost, model, objective == "multi:softmax")
        is_binary, is_multiple = objective == "binary:logistic", objective.startswith("multi:")
    else:
        objective = str(model.params.get("objective"))
        is_binary, is_multiple = objective == "binary", model.num_model_per_iteration() > 1
    if is_binary or is_multiple:
        return Adapter(call, "probability", (0, 1) if is_binary else None, model, "predict")
    return Adapter(call, "prediction", None, model, "predict")


def _predict_xgboost(booster: Any, gives_labels: bool, batch: Any) -> Any:
    import xgboost
    from scipy.special import softmax

    matrix = xgboost.DMatrix(batch, enable_categorical=True)
    answer = booster.predict(matrix, output_margin=gives_labels)
    return softmax(answer, axis=1) if gives_labels else answer
