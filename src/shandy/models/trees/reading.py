"""From a user's model to an `Ensemble`, through any wrappers and Pipelines around the trees."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from shandy.models.adapters.adapter import Adapter
from shandy.models.trees.ensemble import Ensemble, Unsupported, cache_of
from shandy.models.trees.from_lightgbm import read_lightgbm
from shandy.models.trees.from_sklearn import read_boosting, read_forest, read_histogram_boosting
from shandy.models.trees.from_xgboost import read_xgboost
from shandy.models.trees.origins import trace
from shandy.models.trees.unmodified import unmodified_name

logger = logging.getLogger("shandy.trees")


def read_ensemble(adapter: Adapter) -> Ensemble | None:
    """The model's trees; None where only the model itself can tell what it answers."""
    # A label turns on ties between classes, which the order of a sum can break either way.
    if adapter.method is None or adapter.response == "label":
        return None
    try:
        return replace(_read(adapter.estimator, adapter.method), cache=cache_of(adapter.estimator))
    except Exception as error:  # the libraries' insides may change; their predictions stay right
        logger.debug("The trees are not read: %r", error)
        return None


def _read(model: Any, method: str) -> Ensemble:
    name = unmodified_name(model)
    if name not in _READERS:
        raise Unsupported(f"{type(model).__name__} is unknown, subclassed or altered")
    return _READERS[name](model, method)


def _read_search(search: Any, method: str) -> Ensemble:
    return _read(search.best_estimator_, method)


def _read_wrapped(wrapper: Any, method: str) -> Ensemble:
    """These wrappers change only the labels, which are never read from the trees."""
    # Not getattr: a FrozenEstimator would hand out the attribute of the model inside it.
    return _read(vars(wrapper).get("estimator_", wrapper.estimator), method)


def _read_pipeline(pipeline: Any, method: str) -> Ensemble:
    *steps, last = (step for _, step in pipeline.steps if step not in (None, "passthrough"))
    ensemble = _read(last, method)
    for step in reversed(steps):
        ensemble = _behind(step, ensemble)
    return ensemble


def _behind(step: Any, inner: Ensemble) -> Ensemble:
    """The ensemble that a transformer and the trees after it make together."""
    origins = trace(step, np.arange(step.n_features_in_))
    return replace(
        inner,
        origins=origins[inner.origins],
        names=getattr(step, "feature_names_in_", None),
        prepare=lambda batch: inner.prepare(step.transform(batch)),
    )


def _both_kinds(prefixes: str) -> list[str]:
    return [prefix + kind for prefix in prefixes.split() for kind in ("Regressor", "Classifier")]


_FORESTS = "sklearn.DecisionTree sklearn.ExtraTree sklearn.RandomForest sklearn.ExtraTrees"
_SEARCHES = "GridSearchCV RandomizedSearchCV HalvingGridSearchCV HalvingRandomSearchCV"
_WRAPPERS = "FixedThresholdClassifier TunedThresholdClassifierCV FrozenEstimator"
_READERS: dict[str | None, Callable[[Any, str], Ensemble]] = {
    **dict.fromkeys(_both_kinds(_FORESTS), read_forest),
    **dict.fromkeys(_both_kinds("sklearn.GradientBoosting"), read_boosting),
    **dict.fromkeys(_both_kinds("sklearn.HistGradientBoosting"), read_histogram_boosting),
    **dict.fromkeys([*_both_kinds("lightgbm.LGBM"), "lightgbm.Booster"], read_lightgbm),
    **dict.fromkeys([*_both_kinds("xgboost.XGB xgboost.XGBRF"), "xgboost.Booster"], read_xgboost),
    **{f"sklearn.{name}": _read_search for name in _SEARCHES.split()},
    **{f"sklearn.{name}": _read_wrapped for name in _WRAPPERS.split()},
    "sklearn.Pipeline": _read_pipeline,
}
