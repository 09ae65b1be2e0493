"""The metrics of some rows, each with its interval."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.methods.diagnostics.estimates import (
    UNDEFINED,
    Estimate,
    Interval,
    area_under_roc,
    average,
    mean,
    ratio,
)
from shandy.methods.diagnostics.outcomes import Outcomes

TITLES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "bias": "Bias",
    "auc": "AUC",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "positive_rate": "Positive decisions",
    "false_positive_rate": "False positive rate",
    "false_negative_rate": "False negative rate",
}


def measure(outcomes: Outcomes) -> dict[str, Interval]:
    """Every metric that suits the model. One that these rows do not define is NaN."""
    return _of_classes(outcomes) if outcomes.target.classes else _of_amounts(outcomes)


def decision_rates(outcomes: Outcomes) -> dict[str, Interval]:
    """How often the output's class is predicted, wrongly predicted and missed."""
    if not outcomes.target.classes or outcomes.target.is_overall:
        return {}
    sample, actual = outcomes.sample, outcomes.actual
    chosen = (outcomes.decisions == outcomes.target.positive) * 1.0
    rates = {
        "positive_rate": mean(chosen, sample),
        "false_positive_rate": ratio(chosen * (1 - actual), 1 - actual, sample),
        "false_negative_rate": ratio((1 - chosen) * actual, actual, sample),
    }
    return {name: rate.as_share() for name, rate in rates.items()}


def _of_amounts(outcomes: Outcomes) -> dict[str, Interval]:
    sample, actual, squares = outcomes.sample, outcomes.actual, outcomes.losses
    residuals = outcomes.predicted - actual
    r2 = UNDEFINED
    if np.ptp(actual):
        left = ratio(squares, np.square(actual - outcomes.mean(actual)), sample).as_loss()
        r2 = Interval(1 - left.value, 1 - left.upper, 1 - left.lower)
    return {
        "rmse": Interval(*np.sqrt(mean(squares, sample).as_loss())),
        "mae": mean(np.abs(residuals), sample).as_loss(),
        "r2": r2,
        "bias": _bias(outcomes, mean(residuals, sample)),
    }


def _bias(outcomes: Outcomes, bias: Estimate) -> Interval:
    """Rows that happen to have no events have steady residuals, but their mean y is unsure."""
    actual = bias._replace(value=outcomes.mean(outcomes.actual))
    value, lower, upper = actual.as_rate(outcomes.lump)
    return Interval(bias.value, bias.value - (upper - value), bias.value + (value - lower))


def _of_classes(outcomes: Outcomes) -> dict[str, Interval]:
    target, sample = outcomes.target, outcomes.sample
    truth, decisions = outcomes.truth.astype(np.intp), outcomes.decisions
    answers = target.own_answers(outcomes.answers)
    classes = np.union1d(truth, decisions) if target.is_overall else [target.positive]
    found = {}
    if target.outputs.response != "label":
        areas = [area_under_roc(truth == at, answers[:, at], sample) for at in classes]
        defined = [area for area in areas if area.size]
        found["auc"] = average(defined or areas).as_share()
    if target.has_probabilities:
        squares = np.square(answers - (truth[:, None] == np.arange(len(target.classes)))).sum(1)
        found["log_loss"] = mean(outcomes.losses, sample).as_loss()
        # Of two classes, only one is counted.
        found["brier"] = mean(squares / (1 + (len(target.classes) == 2)), sample).as_loss()
    is_right = (truth == decisions) * 1.0
    found["accuracy"] = mean(is_right, sample).as_share()

    def right_among(is_counted: Floats) -> Estimate:
        share = ratio(is_right * is_counted, is_counted, sample)
        # In scikit-learn's mean over classes, one with nothing to count gets 0.
        return share._replace(value=0.0) if target.is_overall and not share.size else share

    for name, side in (("precision", decisions), ("recall", truth)):
        found[name] = average([right_among((side == at) * 1.0) for at in classes]).as_share()
    return found
