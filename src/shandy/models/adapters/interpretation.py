"""What a model's columns mean, from what it declares and from its first answer."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, plain
from shandy.core.errors import ShandyError
from shandy.data.labels import OutputStep
from shandy.models.adapters.adapter import Adapter, Labels
from shandy.models.adapters.answers import add_up, are_shares, column_names, unwrap
from shandy.models.adapters.libraries import objective
from shandy.models.adapters.odds import least_share, log_odds
from shandy.models.adapters.thresholds import read_decision
from shandy.models.adapters.wrappers import is_scikit, last_step
from shandy.models.outputs import AMOUNTS, SCORES, Outputs, Response, TargetClass

FEW_LABELS = 10
ONLY_LABELS = (
    "The model gives only class labels, so shandy explains whether a class is predicted (1 or 0); "
    "probabilities or scores would tell more."
)
MAYBE_LABELS = (
    "The model gives a few small integers, which shandy explains as amounts; if they are class "
    "labels, pass the classifier itself, and if not, use response_method='predict'."
)


@dataclass(frozen=True)
class Interpretation:
    outputs: Outputs
    columns: list[int] | None
    """The model's columns that are outputs, if not all are."""
    assumes_shares: bool
    """Whether only the first answer says that the numbers are probabilities."""
    given: Response
    """The scale of the model's own columns."""
    floor: float
    """What stands for a probability of 0 in log-odds."""
    adds_up: bool
    """Whether each input's probabilities make 1."""

    def on_scale(self, numbers: Floats) -> Floats:
        """From the model's own columns to one per output, on the scale that is shown."""
        if self.columns is not None:
            numbers = numbers[..., self.columns]
        if numbers.shape[-1] == 1 and len(self.outputs) == 2:
            other = -numbers if self.given in SCORES else 1 - numbers
            numbers = np.concatenate([other, numbers], axis=-1)
        if self.given == self.outputs.response:
            return numbers
        if self.outputs.response == "log":
            return np.log(np.maximum(numbers, np.finfo(np.float64).tiny))
        return log_odds(numbers, self.floor, add_up=self.adds_up)


def interpret(
    adapter: Adapter,
    answer: Any,
    numbers: Floats,
    wanted: str,
    output_names: Any,
    probe: Callable[[], Any],
) -> Interpretation:
    """``numbers`` is ``answer`` as inputs by columns; ``probe`` builds those inputs again."""
    names = None if output_names is None else _listed(output_names)
    answer, width = unwrap(answer, len(numbers)), numbers.shape[1]
    is_named_pair = width == 1 and len(names or ()) == 2
    given = _own_scale(adapter, numbers, wanted, is_named_pair=is_named_pair)
    link = adapter.link.name or ("log-odds" if given == "probability" else None)
    response = link if link and wanted == "decision_function" and given not in SCORES else given
    classes = adapter.classes or ((0, 1) if is_named_pair else ())
    is_binary = (width, len(classes)) == (1, 2) and given not in AMOUNTS
    columns, own = None, classes if len(classes) == width or is_binary else ()
    if adapter.targets:
        columns, own = _target_labels(adapter.targets, width)
    shape: Any = getattr(answer, "shape", ())
    if len(shape) == 3 and shape[1] > 1 and given in AMOUNTS and len(names or ()) != width:
        own, names = _step_labels(shape[1], shape[2], names), None
    labels = own or tuple(column_names(answer) or range(len(columns) if columns else width))
    if names is not None and len(names) != len(labels):
        raise ShandyError(
            f"output_names has {len(names)} names but the model has {len(labels)} outputs; "
            "give one name each."
        )
    are_classes = (
        given not in AMOUNTS
        and len(labels) > 1
        and not (adapter.targets or _is_multilabel(adapter, numbers, probe))
    )
    if wanted == "auto" and response == "label":
        warnings.warn(ONLY_LABELS, stacklevel=2)
    if wanted == "auto" and adapter.response is None and _may_be_labels(answer):
        warnings.warn(MAYBE_LABELS, stacklevel=2)
    outputs = Outputs(
        names or labels,
        response,
        are_classes,
        own_labels=own if names else (),
        are_positions=not (names or own or column_names(answer)),
        are_quantiles="quantile" in objective(last_step(adapter.estimator)).lower(),
        link=link,
        unit=adapter.link.unit,
    )
    assumes_shares = given == "probability" and adapter.response in (None, "prediction")
    is_logit = (given, response) == ("probability", "log-odds")
    floor = least_share(adapter.estimator) if is_logit else 0.0
    outputs = replace(outputs, decision=read_decision(adapter, outputs, floor, numbers, probe))
    adds_up = are_classes and add_up(numbers)
    return Interpretation(outputs, columns, assumes_shares, given, floor, adds_up)


def _listed(output_names: Any) -> Labels:
    is_list = pd.api.types.is_list_like(output_names)
    names = tuple(plain(output_names if is_list else [output_names]))
    if not all(isinstance(name, Hashable) for name in names) or len(set(names)) < len(names):
        raise ShandyError("output_names must tell the outputs apart; give each its own name.")
    return names


def _own_scale(adapter: Adapter, numbers: Floats, wanted: str, *, is_named_pair: bool) -> Response:
    response = adapter.response
    if response is None:
        looks_like = add_up(numbers) or (is_named_pair and are_shares(numbers))
        response = "probability" if looks_like and wanted != "predict" else "prediction"
    if response == "probability" and not are_shares(numbers):  # a raw objective
        response = "decision function"
    if wanted == "decision_function" and response in ("prediction", "label"):
        if adapter.link.name:
            return response
        if adapter.response or not are_shares(numbers):
            raise ShandyError(
                "response_method='decision_function' needs a model that gives probabilities or "
                "class scores, or has a link such as the log, and this one does not; use 'auto'."
            )
        return "probability"
    if wanted == "predict_proba" and response == "prediction":
        if not are_shares(numbers) or is_scikit(adapter.estimator) or adapter.link.name == "log":
            raise ShandyError(
                "response_method='predict_proba' needs a model that gives probabilities, and this "
                "one does not; use 'auto'."
            )
        return "probability"
    return response


def _step_labels(n_steps: int, count: int, names: Labels | None) -> Labels:
    """For a model that gives ``count`` numbers at each step."""
    if names is not None and len(names) != count:
        raise ShandyError(
            f"output_names has {len(names)} names but the model has {count} outputs at each of "
            f"{n_steps} steps; give {count}."
        )
    return tuple(
        (name, OutputStep(step)) for step in range(n_steps) for name in names or range(count)
    )


def _target_labels(targets: Sequence[Labels], width: int) -> tuple[list[int] | None, Labels]:
    """One output per target where all are yes or no; else one per class of each target."""
    pairs = tuple(TargetClass(at, label) for at, each in enumerate(targets) for label in each)
    if width != len(pairs):
        return None, ()
    if all(each == (0, 1) for each in targets):
        return list(range(1, width, 2)), ()
    return None, pairs


def _is_multilabel(adapter: Adapter, numbers: Floats, probe: Callable[[], Any]) -> bool:
    """Such a model lists its labels as classes 0, 1, 2…, but predicts a 1 or 0 for each."""
    width = numbers.shape[1]
    if width == 1:
        return False
    if adapter.link.is_yes_or_no and (adapter.method == "margin" or not add_up(numbers)):
        return True
    if adapter.classes != tuple(range(width)):
        return False
    if adapter.method == "predict" and adapter.response != "label":
        return not add_up(numbers)
    are_rivals = adapter.method == "margin" or (
        adapter.response == "probability" and add_up(numbers)
    )
    if are_rivals or not is_scikit(adapter.estimator):
        return False
    return bool(np.shape(adapter.estimator.predict(probe()))[1:] == (width,))


def _may_be_labels(answer: Any) -> bool:
    values = np.asarray(answer)
    if values.dtype.kind not in "iu" or values.size != len(np.atleast_1d(values)):
        return False
    # The probe holds each input twice, so a quarter as many labels means that inputs share them.
    # Labels 0 and 1 need no warning: as amounts, they are explained rightly.
    labels = set(values.ravel().tolist())
    is_few = 1 < len(labels) <= values.size // 4 and max(map(abs, labels)) <= FEW_LABELS
    return is_few and labels != {0, 1}
