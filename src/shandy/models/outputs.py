"""What a model's numbers are: their names, their scale, and which one to show."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.labels import has_step, name_text
from shandy.models.decision import Decision

Response: TypeAlias = Literal[
    "probability",
    "label",
    "log-odds",
    "decision function",
    "linear predictor",
    "prediction",
    "log",
    "log1p",
    "log10",
    "transformed",
]
SCORES = ("log-odds", "decision function", "linear predictor")
"""Scales on which two classes are each other's negatives."""
AMOUNTS = {
    "prediction": "{}",
    "log": "log of {}",
    "log1p": "log of 1 + {}",
    "log10": "log10 of {}",
    "transformed": "transformed {}",
}
"""A regression's scales, with the words around its prediction."""


def scale_name(response: Response) -> str:
    return AMOUNTS.get(response, response).format("prediction").capitalize()


class TargetClass(NamedTuple):
    """The label of an output of a model with several targets; a plain pair equals it."""

    target: int
    label: Hashable

    def __repr__(self) -> str:
        return repr(tuple(self))


@dataclass(frozen=True)
class Outputs:
    labels: tuple[Hashable, ...]
    response: Response
    are_classes: bool
    """Whether the outputs compete, so that one of them is the model's prediction."""
    own_labels: tuple[Hashable, ...] = ()
    """The model's own classes, where ``labels`` are the user's names for them."""
    are_positions: bool = False
    """Whether the labels only count the model's columns, as it gives them no names."""
    are_quantiles: bool = False
    """Whether all outputs predict the same target."""
    decision: Decision = Decision()
    link: Response | None = None
    """The scale that "decision_function" gives, if the model has one."""
    unit: str = ""
    """Words that end each title, such as "per unit of exposure"."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def follows_prediction(self) -> bool:
        """Whether LIME's default output is the predicted class, and so depends on the row."""
        return self.are_classes and len(self) > 2

    @property
    def middle(self) -> float | None:
        """The value that parts yes from no, unless the model has a threshold; None for amounts."""
        if self.response in ("probability", "label"):
            return 0.5
        is_amount = self.response == "linear predictor" and not self.are_classes
        return 0.0 if self.response in SCORES and not is_amount else None

    def rivals(self, position: int, *, own: bool = False) -> tuple[Hashable, ...]:
        """The classes of an output's target, or the model's ``own`` names; an amount has none."""
        if self.decision.label_cut is not None:
            return (0, 1)
        labels = (self.own_labels if own else ()) or self.labels
        rivals = labels[self._rival_outputs(position)]
        return tuple(each.label if isinstance(each, TargetClass) else each for each in rivals)

    def contest(self, standings: Floats, position: int) -> Floats:
        """Inputs by the standings of an output's `rivals`."""
        if (cut := self.decision.label_cut) is not None:
            return np.column_stack([2 * cut - standings[:, position], standings[:, position]])
        return standings[:, self._rival_outputs(position)]

    def wins(self, standings: Floats, position: int) -> Bools:
        """For each input, whether this output is what the model predicts."""
        return np.asarray(standings[:, position] >= self.contest(standings, position).max(axis=1))

    def _rival_outputs(self, position: int) -> slice:
        if self.are_classes:
            return slice(None)
        ends = np.cumsum([0, *map(len, self.decision.targets)])
        target = int(np.searchsorted(ends, position, side="right"))
        return slice(*ends[target - 1 : target + 1]) if self.decision.targets else slice(0)

    def find(self, output: Any, standings: Floats | None = None) -> int:
        """The position of a user's ``output``. For None, the default, given a row's standings."""
        if output is None:
            if self.follows_prediction and standings is not None:
                return int(np.argmax(standings))
            return 1 if self.are_classes and len(self) == 2 else 0
        if has_step(last := self.labels[-1]) and isinstance(output, tuple | str):
            output = _from_start(output, last[1])
        for labels in (self.labels, self.own_labels):
            if isinstance(output, Hashable) and output in labels:
                return labels.index(output)
        # A number is a position only where it cannot be mistaken for a label.
        has_numbers = any(isinstance(each, int | float) for each in self.labels + self.own_labels)
        if isinstance(output, Integral) and not has_numbers and 0 <= int(output) < len(self):
            return int(output)
        raise ShandyError(
            f"The model has no {'class' if self.are_classes else 'output'} "
            f"{shorten(repr(output))}: {suggestion(output, self.labels)}"
        )

    def title(self, position: int) -> str:
        """The name of an output on its scale, for an axis."""
        return f"{self._title(position)} {self.unit}".rstrip()

    def _title(self, position: int) -> str:
        label = self.labels[position]
        name = name_text(label)
        if self.response == "label" and self.are_classes:
            return f"Predicted class is {name} (1 or 0)"
        if isinstance(label, TargetClass):
            name = f"class {name_text(label.label)} of output {label.target}"
        elif not (isinstance(label, str) or has_step(label)):
            name = f"{'class' if self.are_classes else 'output'} {name}"
        if self.response == "label":
            return f"Predicted {name} (1 or 0)"
        if len(self) == 1 and not isinstance(label, str):
            return scale_name(self.response)
        if self.response in AMOUNTS:
            words = AMOUNTS[self.response].format(f"predicted {name}")
            return words[0].upper() + words[1:]
        joint = "of" if self.response in ("probability", "log-odds") else "for"
        return f"{self.response.capitalize()} {joint} {name}"


def _from_start(output: Any, last: int) -> Any:
    """A negative step counts from the end, and a name alone means its last step."""
    name, step = output if isinstance(output, tuple) and len(output) == 2 else (output, -1)
    if isinstance(step, Integral) and int(step) < 0:
        return name, last + 1 + int(step)
    return output
