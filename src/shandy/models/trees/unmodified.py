"""Whether an object is a library's own, unaltered, so that its source says what it does."""

from functools import cache
from typing import Any

from shandy.models.adapters.wrappers import library_of

LIBRARIES = ("sklearn", "xgboost", "lightgbm")
_METHODS = ("predict", "predict_proba", "decision_function", "transform", "inplace_predict")


def unmodified_name(model: Any) -> str | None:
    """Such as "sklearn.Pipeline"; None for a subclass or an object with a replaced method."""
    kind: type = type(model)
    library = library_of(kind)
    if library not in LIBRARIES:
        return None
    if any(callable(vars(model)[name]) for name in _attributes(kind).intersection(vars(model))):
        return None
    if any(library_of(getattr(kind, name, kind)) not in LIBRARIES for name in _METHODS):
        return None
    return f"{library}.{kind.__name__}"


@cache
def _attributes(kind: type) -> frozenset[str]:
    return frozenset(dir(kind))
