"""The user's threshold, in place of the model's own decision."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.errors import ModelError, ShandyError
from shandy.models.adapters.adapter import Adapter
from shandy.models.adapters.odds import LEAST_VOTE
from shandy.models.decision import CLOSE, Decision
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.outputs import SCORES, Outputs

LEAST_LEAD = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, kw_only=True)
class AtThreshold(Decision):
    """The last output is predicted from ``probability`` on, which is ``cut`` on its scale.

    Unsure inputs are settled by their probabilities, not by `predict`.
    """

    probability: float
    cut: float

    def standings(self, answers: Floats) -> Floats:
        lead = answers[:, -1:] - self.cut
        lead[lead == 0] = LEAST_LEAD
        return lead if answers.shape[1] == 1 else np.hstack([-lead, lead])

    def is_unsure(self, standings: Floats) -> Bools:
        return np.asarray((np.abs(standings[:, -1]) <= CLOSE) | self.is_opaque)

    def predicted(self, probabilities: Floats) -> Floats:
        """Inputs by outputs: 1 where the output is predicted."""
        reaches = probabilities[:, -1:] >= self.probability
        return np.hstack([~reaches, reaches])[:, -probabilities.shape[1] :].astype(np.float64)


def is_binary(outputs: Outputs) -> bool:
    return len(outputs) <= (2 if outputs.are_classes else 1)


def open_probabilities(own: Predictor, open_on: Callable[[str], Predictor]) -> Predictor:
    """The model on the scale of a threshold: of two classes, or the one number for them."""
    outputs = own.outputs
    if not is_binary(outputs):
        kind = "classes" if outputs.are_classes else "outputs"
        raise ShandyError(
            f"threshold parts two classes, and this model has {len(outputs):,} {kind}; "
            "leave it out."
        )
    try:
        found = own if outputs.response == "probability" else open_on("predict_proba")
        if found.outputs.response == "probability":
            return found
    except ModelError:
        raise
    except ShandyError:
        pass
    raise ShandyError(
        "threshold is a probability, and this model gives none; pass a classifier that has "
        "predict_proba, or leave threshold out."
    )


def at_threshold(outputs: Outputs, probabilities: Outputs, threshold: float) -> Outputs:
    """``outputs`` with this decision. ``probabilities`` are the same model's."""
    if outputs.response not in SCORES:  # a function's one number is thereby a probability
        outputs = probabilities
    cut, middle, is_opaque = threshold, 0.5, False
    if outputs.response in SCORES:
        # Other scores tell no probability, and log-odds are clipped near 0 and 1.
        is_opaque = outputs.response != "log-odds" or not LEAST_VOTE < threshold < 1 - LEAST_VOTE
        is_placed = outputs.response == "log-odds" and 0 < threshold < 1
        cut, middle = math.log(threshold / (1 - threshold)) if is_placed else 0.0, 0.0
    decision = AtThreshold(
        probability=threshold,
        cut=cut,
        shift=cut - middle,
        targets=(outputs.labels,),
        label_cut=None if outputs.are_classes else 0.0,
        is_opaque=is_opaque,
    )
    return replace(outputs, decision=decision)


def labels_at(own: Adapter, probabilities: Predictor, threshold: float) -> Adapter:
    """An adapter for the model's labels, as they would be with this threshold."""
    classes = np.array(own.classes, dtype=object)
    return replace(own, call=partial(_labels, probabilities.detached(), classes, threshold))


def _labels(probabilities: Predictor, classes: Any, threshold: float, data: Any) -> Any:
    answers = probabilities(Batch(data, data.shape[0], str))
    return classes[(answers[:, -1] >= threshold).astype(np.intp)]
