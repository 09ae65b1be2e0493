"""How to ask each kind of model for numbers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from shandy.core.arrays import plain
from shandy.core.errors import InputTypeError, ShandyError
from shandy.models.libraries import read_native
from shandy.models.outputs import Response

Labels: TypeAlias = tuple[Hashable, ...]
METHODS = ("predict_proba", "decision_function", "predict")


@dataclass(frozen=True)
class Adapter:
    """``call`` maps a batch to the model's answer; what is None is read off the first answer."""

    call: Callable[[Any], Any]
    response: Response | None = None
    classes: Labels | None = None
    estimator: Any = None
    """The model itself, where it is an object with a method that ``call`` calls."""
    method: str | None = None
    targets: tuple[Labels, ...] | None = None
    """In place of ``classes``, for a model with several targets: the classes of each."""


def adapt(model: Any, response_method: str) -> Adapter:
    if isinstance(model, Adapter):
        return model
    if isinstance(model, type):
        raise InputTypeError(f"model is the class {model.__name__}; pass a fitted instance of it.")
    owner, name = getattr(model, "__self__", None), getattr(model, "__name__", None)
    if owner is not None and name in METHODS:
        # A bound method still tells the class labels.
        model, response_method = owner, name if response_method == "auto" else response_method
    if native := read_native(model):
        return Adapter(*native, model, "predict")
    if any(hasattr(model, method) for method in METHODS):
        return _estimator(model, response_method)
    if callable(model):
        return Adapter(model, classes=_classes(owner)[0])
    if hasattr(model, "fit"):  # stacked and searched models grow their methods when fitted
        raise ShandyError(
            f"This {type(model).__name__} is not fitted, or cannot predict for new rows; pass a "
            "fitted model that has predict, predict_proba or decision_function."
        )
    raise InputTypeError(
        f"model is a {type(model).__name__}; pass a fitted estimator, or a function from a batch "
        "to an array."
    )


def _estimator(model: Any, wanted: str) -> Adapter:
    choices = {"auto": METHODS, "decision_function": ("decision_function", "predict_proba")}
    method = next((each for each in choices.get(wanted, (wanted,)) if hasattr(model, each)), None)
    if method is None and wanted != "auto" and hasattr(model, "predict") and not is_scikit(model):
        method = "predict"  # it may still give probabilities, as Keras' does
    if method is None:
        raise ShandyError(
            f"This {type(model).__name__} has no {wanted}; use response_method='auto'."
        )
    classes, targets = _classes(model)
    is_pairwise = getattr(last_step(model), "decision_function_shape", None) == "ovo"
    if method == "decision_function" and classes and len(classes) > 2 and is_pairwise:
        raise ShandyError(
            "This model scores pairs of classes; set its decision_function_shape to 'ovr'."
        )
    if method == "predict" and not (classes or targets):
        classes = _groups(last_step(model))
    amounts: Response | None = "prediction" if is_scikit(model) else None
    responses: dict[str, Response | None] = {
        "predict_proba": "probability",
        "decision_function": "decision function",
        "predict": "label" if classes or targets else amounts,
    }
    return Adapter(getattr(model, method), responses[method], classes, model, method, targets)


def is_scikit(model: Any) -> bool:
    """Whether the model follows scikit-learn, so that its methods mean what they do there."""
    return hasattr(model, "get_params")


def last_step(model: Any) -> Any:
    """The estimator at the end of any searches and Pipelines."""
    model = getattr(model, "best_estimator_", model)
    is_pipeline = hasattr(model, "named_steps")
    return last_step(model.steps[-1][1]) if is_pipeline else model


def _classes(model: Any) -> tuple[Labels | None, tuple[Labels, ...] | None]:
    """The model's classes, or else those of each of its several targets."""
    classes = getattr(model, "classes_", None)
    if classes is None or not len(classes):
        return None, None
    if np.ndim(classes[0]):
        return None, tuple(tuple(plain(each)) for each in classes)
    return tuple(plain(classes)), None


def _groups(model: Any) -> Labels | None:
    """What a clusterer or an outlier detector predicts: numbers that are names, not amounts."""
    if not hasattr(model, "fit_predict"):
        return None
    if hasattr(model, "decision_function"):
        return (-1, 1)
    if hasattr(model, "subcluster_labels_"):
        return tuple(np.unique(model.subcluster_labels_).tolist())
    return tuple(range(len(getattr(model, "cluster_centers_", getattr(model, "means_", ())))))
