"""What a model is, and which models lie inside it, without importing its library."""

from collections.abc import Callable
from typing import Any

LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "skorch", "statsmodels")
THRESHOLDED = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
METHODS = ("predict_proba", "decision_function", "predict")


def is_a(model: Any, library: str, *names: str) -> bool:
    """`isinstance`, by the names of a library's classes."""
    return any(
        kind.__name__ in names and library_of(kind) == library for kind in type(model).__mro__
    )


def is_scikit(model: Any) -> bool:
    """Whether the model follows scikit-learn, so that its methods mean what they do there."""
    return hasattr(model, "get_params")


def layers(model: Any) -> list[Any]:
    """The model, then each one that it hands its work to: searches, Pipelines and the like."""
    inner = _look_inside(model)[1]
    return [model] if inner is None else [model, *layers(inner)]


def last_step(model: Any) -> Any:
    return layers(model)[-1]


def is_unaltered(model: Any) -> bool:
    """Whether all layers answer by their libraries' own code, so that its rules hold."""
    return all(
        library_of(getattr(layer, name)) in LIBRARIES
        for layer in layers(model)
        for name in METHODS
        if hasattr(layer, name)
    )


def ask_last_step(model: Any, question: Callable[[Any, Any], Any], batch: Any) -> Any:
    """``question`` gets the last step, and the batch as it would reach that step."""
    transformers, inner = _look_inside(model)
    if inner is None:
        return question(model, batch)
    for step in transformers:
        batch = step.transform(batch)
    return ask_last_step(inner, question, batch)


def _look_inside(model: Any) -> tuple[list[Any], Any]:
    """The transformers that a wrapper applies and the model that follows them; else None."""
    if is_a(model, "sklearn", "FrozenEstimator", *THRESHOLDED):
        return [], vars(model).get("estimator_", model.estimator)
    if hasattr(model, "named_steps"):
        *steps, last = (step for _, step in model.steps)
        return [step for step in steps if hasattr(step, "transform")], last
    if is_a(model, "sklearn", "StackingClassifier", "StackingRegressor"):
        return [model], getattr(model, "final_estimator_", None)
    if is_a(model, "sklearn", "RFE"):
        return [model], getattr(model, "estimator_", None)
    return [], getattr(model, "best_estimator_", None)


def library_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]
