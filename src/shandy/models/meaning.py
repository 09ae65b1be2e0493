"""What a model's columns mean, from what it declares and from its first answer."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, plain
from shandy.core.errors import ShandyError
from shandy.models.adapters import Adapter, Labels, is_scikit
from shandy.models.answers import add_up, are_shares, column_names, unwrap
from shandy.models.outputs import Outputs, Response, TargetClass

LOGIT_CLIP = 0.001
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
class Meaning:
    outputs: Outputs
    columns: list[int] | None
    """The model's columns that are outputs, if not all are."""
    assumes_shares: bool
    """Whether only the first answer says that the numbers are probabilities."""

    def on_scale(self, numbers: Floats) -> Floats:
        """From the model's own columns to one per output, on the scale that is shown."""
        response = self.outputs.response
        if self.columns is not None:
            numbers = numbers[..., self.columns]
        if numbers.shape[-1] == 1 and len(self.outputs) == 2:
            other = -numbers if response == "decision function" else 1 - numbers
            numbers = np.concatenate([other, numbers], axis=-1)
        if response == "log-odds":
            clipped = np.clip(numbers, LOGIT_CLIP, 1 - LOGIT_CLIP)
            return np.log(clipped / (1 - clipped))
        return numbers


def interpret(
    adapter: Adapter,
    answer: Any,
    numbers: Floats,
    wanted: str,
    output_names: Any,
    probe: Callable[[], Any],
) -> Meaning:
    """``numbers`` is ``answer`` as inputs by columns; ``probe`` builds those inputs again."""
    names = None if output_names is None else _listed(output_names)
    answer, width = unwrap(answer, len(numbers)), numbers.shape[1]
    is_named_pair = width == 1 and len(names or ()) == 2
    response = _response(adapter, numbers, wanted, is_named_pair=is_named_pair)
    classes = adapter.classes or ((0, 1) if is_named_pair else ())
    is_binary = (width, len(classes)) == (1, 2) and response != "prediction"
    columns, own = None, classes if len(classes) == width or is_binary else ()
    if adapter.targets:
        columns, own = _target_labels(adapter.targets, width)
    labels = own or tuple(column_names(answer) or range(len(columns) if columns else width))
    if names is not None and len(names) != len(labels):
        raise ShandyError(
            f"output_names has {len(names)} names but the model has {len(labels)} outputs; "
            "give one name each."
        )
    are_classes = (
        response != "prediction"
        and len(labels) > 1
        and not (adapter.targets or _is_multilabel(adapter, numbers, probe))
    )
    if wanted == "auto" and response == "label":
        warnings.warn(ONLY_LABELS, stacklevel=2)
    if wanted == "auto" and adapter.response is None and _may_be_labels(answer):
        warnings.warn(MAYBE_LABELS, stacklevel=2)
    return Meaning(
        Outputs(names or labels, response, are_classes, own if names else ()),
        columns,
        assumes_shares=response != "prediction" and adapter.response in (None, "prediction"),
    )


def _listed(output_names: Any) -> Labels:
    is_list = pd.api.types.is_list_like(output_names)
    names = tuple(plain(output_names if is_list else [output_names]))
    if not all(isinstance(name, Hashable) for name in names) or len(set(names)) < len(names):
        raise ShandyError("output_names must tell the outputs apart; give each its own name.")
    return names


def _response(adapter: Adapter, numbers: Floats, wanted: str, *, is_named_pair: bool) -> Response:
    response = adapter.response
    if response is None:
        looks_like = add_up(numbers) or (is_named_pair and are_shares(numbers))
        response = "probability" if looks_like and wanted != "predict" else "prediction"
    if response == "probability" and not are_shares(numbers):  # XGBoost's raw objectives
        response = "decision function"
    if wanted in ("predict_proba", "decision_function") and response == "prediction":
        if not are_shares(numbers) or is_scikit(adapter.estimator):
            raise ShandyError(
                f"response_method={wanted!r} needs a model that gives probabilities or class "
                "scores, and this one does not; use 'auto'."
            )
        response = "probability"
    return "log-odds" if (wanted, response) == ("decision_function", "probability") else response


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
    if width == 1 or adapter.classes != tuple(range(width)):
        return False
    if adapter.method == "predict" and adapter.response != "label":
        return not add_up(numbers)
    if not is_scikit(adapter.estimator) or (adapter.response == "probability" and add_up(numbers)):
        return False
    return bool(np.shape(adapter.estimator.predict(probe()))[1:] == (width,))


def _may_be_labels(answer: Any) -> bool:
    values = np.asarray(answer)
    if values.dtype.kind not in "iu" or values.size != len(np.atleast_1d(values)):
        return False
    # Every input of the probe is there twice. Labels 0 and 1 are explained rightly as amounts.
    labels = set(values.ravel().tolist())
    is_few = 1 < len(labels) <= values.size // 4 and max(map(abs, labels)) <= FEW_LABELS
    return is_few and labels != {0, 1}
