"""How to ask each kind of model for numbers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from shandy.core.arrays import plain
from shandy.core.errors import InputTypeError, ShandyError
from shandy.models.adapters.libraries import read_native
from shandy.models.adapters.links import Link, read_link
from shandy.models.adapters.networks import ModuleCall, is_module, quietly
from shandy.models.adapters.wrappers import (
    METHODS,
    ask_last_step,
    is_a,
    is_scikit,
    last_step,
)
from shandy.models.outputs import Response

Labels: TypeAlias = tuple[Hashable, ...]


@dataclass(frozen=True)
class Adapter:
    """``call`` maps a batch to the model's answer; what is None is read off the first answer."""

    call: Callable[[Any], Any]
    response: Response | None = None
    classes: Labels | None = None
    estimator: Any = None
    """The model itself, where it is an object with a method that ``call`` calls."""
    method: str | None = None
    """That method's name, or "margin" for the last step's sum before any link."""
    targets: tuple[Labels, ...] | None = None
    """In place of ``classes``, for a model with several targets: the classes of each."""
    link: Link = Link()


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
        return _with_link(Adapter(*native, model, "predict"), response_method)
    if any(hasattr(model, method) for method in METHODS):
        return _with_link(_adapt_estimator(model, response_method), response_method)
    if is_module(module := owner if name == "forward" else model):
        return Adapter(ModuleCall(module))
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


def _with_link(adapter: Adapter, wanted: str) -> Adapter:
    link = read_link(adapter.estimator)
    adapter = replace(adapter, link=link)
    is_wanted = wanted == "decision_function" or (link.is_only_scale and wanted != "predict")
    if is_wanted and link.margin:
        call = partial(ask_last_step, adapter.estimator, link.margin)
        return replace(adapter, call=call, response=link.name, method="margin")
    return (
        replace(adapter, response=link.name) if adapter.method == "decision_function" else adapter
    )


def _adapt_estimator(model: Any, wanted: str) -> Adapter:
    last = last_step(model)
    choices = {"auto": METHODS, "decision_function": ("decision_function", "predict_proba")}
    methods = choices.get(wanted, (wanted,))
    # Every skorch net has predict_proba, which gives whatever its module does.
    is_plain_net = is_a(last, "skorch", "NeuralNet") and not is_a(
        last, "sklearn", "ClassifierMixin"
    )
    is_regressor = is_a(last, "sklearn", "RegressorMixin")
    if is_plain_net or (is_regressor and not hasattr(model, "classes_")):
        methods = ("predict",)
    method = next((each for each in methods if hasattr(model, each)), None)
    may_use_predict = wanted == "decision_function" or not is_scikit(model)
    if method is None and may_use_predict and hasattr(model, "predict"):
        method = "predict"  # it may have a link, or give probabilities as Keras' does
    if method is None:
        raise ShandyError(
            f"This {type(model).__name__} has no {wanted}; use response_method='auto'."
        )
    classes, targets = _classes(model)
    is_pairwise = getattr(last, "decision_function_shape", None) == "ovo"
    if method == "decision_function" and classes and len(classes) > 2 and is_pairwise:
        raise ShandyError(
            "This model scores pairs of classes; set its decision_function_shape to 'ovr'."
        )
    if method == "predict" and not (classes or targets):
        classes = _cluster_labels(last)
    gives_amounts = is_scikit(model) and (is_regressor or not is_plain_net)
    amounts: Response | None = "prediction" if gives_amounts else None
    responses: dict[str, Response | None] = {
        "predict_proba": "probability",
        "decision_function": "decision function",
        "predict": "label" if classes or targets else amounts,
    }
    return Adapter(quietly(model, method), responses[method], classes, model, method, targets)


def _classes(model: Any) -> tuple[Labels | None, tuple[Labels, ...] | None]:
    """The model's classes, or else those of each of its several targets."""
    classes = getattr(model, "classes_", None)
    if classes is None or not len(classes):
        return None, None
    if np.ndim(classes[0]):
        return None, tuple(tuple(plain(each)) for each in classes)
    return tuple(plain(classes)), None


def _cluster_labels(model: Any) -> Labels | None:
    """What a clusterer or an outlier detector predicts: numbers that are names, not amounts."""
    if not hasattr(model, "fit_predict"):
        return None
    if hasattr(model, "decision_function"):
        return (-1, 1)
    if hasattr(model, "subcluster_labels_"):
        return tuple(np.unique(model.subcluster_labels_).tolist())
    return tuple(range(len(getattr(model, "cluster_centers_", getattr(model, "means_", ())))))
