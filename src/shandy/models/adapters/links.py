"""A model's link scale: the one on which its parts add up, such as the log or the log-odds."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.models.adapters import libraries
from shandy.models.adapters.wrappers import is_a, is_unaltered, last_step
from shandy.models.outputs import Response

_LOGS: dict[Response, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log1p": np.log1p,
    "log10": np.log10,
}
_YES_OR_NO = (
    *("binary:logistic", "reg:logistic", "binary", "cross_entropy"),
    *("Logloss", "CrossEntropy", "MultiLogloss", "MultiCrossEntropy"),
)


@dataclass(frozen=True)
class Link:
    name: Response | None = None
    """None where the model has no scale of its own."""
    margin: Callable[[Any, Any], Any] | None = None
    """Asks the last step for that scale. Without it, decision_function or the log gives it."""
    cut: float = 0.0
    """The margin from which the second of two classes is predicted."""
    is_only_scale: bool = False
    """Whether the model gives the margin itself where it says probability or prediction."""
    is_yes_or_no: bool = False
    """Whether each margin is that of a label on its own, with no rivals."""
    unit: str = ""


def read_link(model: Any) -> Link:
    last = last_step(model)
    if libraries.is_statsmodels(last):
        return _statsmodels(last)
    if _has_log_link(last):
        return Link("log")
    if is_a(last, "sklearn", "TransformedTargetRegressor") and hasattr(last, "regressor_"):
        return _transformed_target(model, last)
    # A margin would bypass whatever a subclass does to the answers.
    if is_unaltered(model) and (link := _boosted(last) or _scikit_classifier(last)):
        return link
    return Link("decision function" if hasattr(model, "decision_function") else None)


def _has_log_link(model: Any) -> bool:
    if is_a(model, "sklearn", "MultiOutputRegressor", "BaggingRegressor", "VotingRegressor"):
        members = getattr(model, "estimators_", [None])
        return all(_has_log_link(last_step(member)) for member in members)
    if is_a(model, "sklearn", "TweedieRegressor"):
        return bool(model.link == "log" or (model.link == "auto" and model.power > 0))
    is_glm = is_a(model, "sklearn", "PoissonRegressor", "GammaRegressor")
    return is_glm or libraries.has_log_objective(model)


def _transformed_target(model: Any, last: Any) -> Link:
    name: Response = "transformed"
    if is_a(last.transformer_, "sklearn", "FunctionTransformer"):
        function = last.transformer_.func
        if function is None:
            return Link()
        some = np.array([[0.25], [0.5], [0.75]])
        with np.errstate(all="ignore"):
            name = next((key for key, log in _LOGS.items() if _agree(function, log, some)), name)
    if is_unaltered(model):
        return Link(name, _inner_prediction)
    return Link(name if name == "log" else None)


def _agree(one: Callable[[Floats], Any], other: Callable[[Floats], Any], values: Floats) -> bool:
    try:
        return bool(np.allclose(one(values), other(values)))
    except Exception:  # a user's function may take nothing but targets like its own
        return False


def _inner_prediction(model: Any, batch: Any) -> Any:
    return model.regressor_.predict(batch)


def _boosted(model: Any) -> Link | None:
    name = libraries.objective(model)
    is_single = name in _YES_OR_NO
    link = Link("log-odds" if is_single else "decision function", is_yes_or_no=is_single)
    if is_a(model, "xgboost", "Booster", "XGBModel"):
        link = replace(link, margin=libraries.xgboost_margin)
        if name in ("binary:logitraw", "binary:hinge"):
            # XGBClassifier takes a raw logit for a probability, and so cuts it at a half.
            cut = 0.5 if name == "binary:logitraw" and hasattr(model, "predict_proba") else 0.0
            return replace(link, cut=cut, is_only_scale=True, is_yes_or_no=True)
        return link if is_single or name.startswith("multi:") else None
    if is_a(model, "lightgbm", "Booster", "LGBMModel"):
        link = replace(link, margin=_lightgbm_margin)
        if name in ("", "custom"):
            return replace(link, is_only_scale=True) if hasattr(model, "predict_proba") else None
        text = libraries.lightgbm_text(model)
        if re.search(r"^average_output|^objective=binary sigmoid:(?!1$)", text, re.MULTILINE):
            link = replace(link, name="decision function")  # a multiple of the log-odds
        return link if is_single or name.startswith("multiclass") else None
    if is_a(model, "catboost", "CatBoost") and (is_single or name.startswith("MultiClass")):
        return replace(link, margin=_catboost_margin)
    return None


def _lightgbm_margin(model: Any, batch: Any) -> Any:
    return model.predict(batch, raw_score=True)


def _catboost_margin(model: Any, batch: Any) -> Any:
    return model.predict(batch, prediction_type="RawFormulaVal")


def _scikit_classifier(model: Any) -> Link | None:
    if is_a(model, "sklearn", "_BaseNB"):
        return Link("log-odds", _bayes_margin)
    is_logistic = libraries.objective(model) == "log_loss" or is_a(
        model, "sklearn", "LogisticRegression", "LinearDiscriminantAnalysis"
    )
    is_pair = is_logistic and len(getattr(model, "classes_", ())) == 2
    is_halved = getattr(model, "multi_class", None) == "multinomial"
    has_logit = is_pair and not is_halved and hasattr(model, "decision_function")
    return Link("log-odds") if has_logit else None


def _bayes_margin(model: Any, batch: Any) -> Any:
    """From logs, because naive Bayes' probabilities round to 0 and 1."""
    logs = np.maximum(model.predict_log_proba(batch), np.finfo(np.float64).min / 2**60)
    is_top = np.arange(logs.shape[1]) == logs.argmax(axis=1)[:, None]
    top_rivals = np.logaddexp.reduce(np.where(is_top, -np.inf, logs), axis=1, keepdims=True)
    return logs - np.where(is_top, top_rivals, np.log1p(-np.exp(np.where(is_top, -1, logs))))


def _statsmodels(results: Any) -> Link:
    model = results.model
    family = getattr(model, "family", None)
    function = getattr(family, "link", None)
    link = Link()
    if is_a(model, "statsmodels", "CountModel") or is_a(function, "statsmodels", "Log"):
        link = Link("log")
    if libraries.is_binomial(results):
        function = function or model.link
        sign = -1 if libraries.coded_levels(results) else 1
        is_logit = type(function).__name__.lower() == "logit"  # the probit is its subclass
        name: Response = "log-odds" if is_logit else "linear predictor"
        link = Link(name, partial(_linear_predictor, sign), sign * float(function(0.5)))
    elif link.name is None and function and not is_a(function, "statsmodels", "Identity"):
        link = Link("linear predictor", partial(_linear_predictor, 1))
    elif link.name is None and (
        found := re.fullmatch(r"(?:\w+\.)?(log|log1p|log10)\([^()]*\)", str(model.endog_names))
    ):
        link = Link(next(key for key in _LOGS if key == found[1]), _own_prediction)
        link = replace(link, is_only_scale=True)
    # Its predictions for new rows leave these out.
    if getattr(model, "exposure", None) is not None:
        return replace(link, unit="per unit of exposure")
    if np.any(getattr(model, "offset", None)):
        is_rate = link == Link("log")
        return replace(link, unit="per unit (offset 0)" if is_rate else "at offset 0")
    return link


def _linear_predictor(sign: int, results: Any, batch: Any) -> Any:
    return sign * results.predict(batch, which="linear")


def _own_prediction(results: Any, batch: Any) -> Any:
    return results.predict(batch)
