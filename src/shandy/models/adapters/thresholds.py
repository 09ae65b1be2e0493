"""The rule by which a classifier's `predict` follows from its outputs, where it is known."""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.models.adapters.adapter import Adapter
from shandy.models.adapters.wrappers import THRESHOLDED, is_a, is_unaltered, last_step, layers
from shandy.models.decision import Decision
from shandy.models.outputs import Outputs

_SCORING = ("predict_proba", "decision_function")
_TAKE_THE_LARGEST = {
    "sklearn": (
        "AdaBoostClassifier CalibratedClassifierCV DecisionTreeClassifier ForestClassifier "
        "GradientBoostingClassifier HistGradientBoostingClassifier KNeighborsClassifier "
        "LinearClassifierMixin MLPClassifier QuadraticDiscriminantAnalysis VotingClassifier _BaseNB"
    ),
    "xgboost": "XGBClassifier",
    "lightgbm": "LGBMClassifier",
    "catboost": "CatBoost",
    "skorch": "NeuralNetClassifier",
}


class Threshold(NamedTuple):
    """The second class's probability, or its score, from which that class is predicted."""

    value: float
    is_probability: bool


def read_decision(
    adapter: Adapter, outputs: Outputs, floor: float, probed: Floats, probe: Callable[[], Any]
) -> Decision:
    """``floor`` stands for 0 in log-odds; ``probed`` is the model's answer to ``probe()``."""
    model = adapter.estimator
    if not outputs.are_classes:
        return _of_several_targets(adapter, outputs)
    if outputs.response == "label":
        return Decision()
    usual = Decision(adapter.link.cut if adapter.method == "margin" else 0.0)
    if _has_own_labels(model):
        classes = adapter.classes or _unlisted_classes(model, outputs, probed, probe)
        usual = replace(usual, targets=(classes,) if len(classes) == len(outputs) else ())
    asked = replace(usual, is_opaque=bool(usual.targets))
    if not is_unaltered(model):
        return asked
    threshold = own_threshold(model)
    if threshold is None:
        return usual if _takes_largest(last_step(model), adapter.method, len(outputs)) else asked
    value, is_probability = threshold
    if is_probability and outputs.response == "probability":
        return replace(usual, shift=value - 0.5)
    if is_probability and outputs.response == "log-odds" and floor < value < 1 - floor:
        return replace(usual, shift=math.log(value / (1 - value)))
    is_on_scale = not is_probability and adapter.method in ("decision_function", "margin")
    return replace(usual, shift=value) if is_on_scale else asked


def _has_own_labels(model: Any) -> bool:
    return hasattr(model, "predict") and any(hasattr(model, name) for name in _SCORING)


def _of_several_targets(adapter: Adapter, outputs: Outputs) -> Decision:
    model, targets, cut = adapter.estimator, adapter.targets, None
    if len(outputs) == 1 or outputs.middle is None:
        return Decision()
    if not (targets and len(outputs) == sum(map(len, targets))):
        targets, cut = ((1,),) * len(outputs), outputs.middle
    is_known = is_unaltered(model) and _takes_largest(last_step(model), adapter.method, 2)
    is_asked = _has_own_labels(model) and outputs.response != "label" and not is_known
    return Decision(targets=targets, label_cut=cut, is_opaque=is_asked)


def own_threshold(model: Any) -> Threshold | None:
    """The decision threshold of the outermost wrapper or estimator that has one."""
    for layer in layers(model):
        if is_a(layer, "sklearn", *THRESHOLDED):
            return _scikit_threshold(layer)
        if is_a(layer, "skorch", "NeuralNetBinaryClassifier"):
            return Threshold(layer.threshold, True)
        if is_a(layer, "catboost", "CatBoostClassifier") and len(layer.classes_) == 2:
            return Threshold(layer.get_probability_threshold(), True)
    return None


def _scikit_threshold(model: Any) -> Threshold:
    is_probability = hasattr(model, "predict_proba") and (
        model.response_method != "decision_function"
    )
    if hasattr(model, "best_threshold_"):
        value, positive = model.best_threshold_, model._curve_scorer._get_pos_label()
    else:
        value, positive = model.threshold, model.pos_label
    if value == "auto":
        value = 0.5 if is_probability else 0.0
    if positive is not None and positive == layers(model)[1].classes_[0]:
        value = 1 - value if is_probability else -value
    return Threshold(float(value), is_probability)


def _takes_largest(model: Any, method: str | None, n_classes: int) -> bool:
    if is_a(model, "sklearn", "BaseSVC"):  # it votes among pairs, and calibrates apart from that
        return method == "decision_function" and (n_classes == 2 or model.break_ties)
    if is_a(model, "sklearn", "BaggingClassifier"):
        return method == "predict_proba"
    return any(is_a(model, library, *names.split()) for library, names in _TAKE_THE_LARGEST.items())


def _unlisted_classes(
    model: Any, outputs: Outputs, probed: Floats, probe: Callable[[], Any]
) -> tuple[Hashable, ...]:
    """Without `classes_`, the outputs' labels or positions, if `predict` is seen to give those."""
    largest = probed.argmax(axis=1) if probed.shape[1] > 1 else probed[:, 0] > (outputs.middle or 0)
    with suppress(Exception):  # the outputs can be explained without it
        labels = model.predict(probe())
        for classes in (outputs.labels, tuple(range(len(outputs)))):
            named = Decision(targets=(classes,)).indicators(labels, len(probed))
            if named.any(axis=1).all() and np.any(named.argmax(axis=1) == largest):
                return classes
    return ()
