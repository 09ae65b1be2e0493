"""What a model's numbers are: their names, their scale, and which one to show."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.text import name_text

Response: TypeAlias = Literal["prediction", "probability", "log-odds", "decision function", "label"]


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
    """Whether the outputs compete, so that the largest is the model's prediction."""
    own_labels: tuple[Hashable, ...] = ()
    """The model's own classes, where ``labels`` are the user's names for them."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def follows_prediction(self) -> bool:
        """Whether LIME's default output is the predicted class, and so depends on the row."""
        return self.are_classes and len(self) > 2

    def find(self, output: Any, prediction: Floats | None = None) -> int:
        """The position of a user's ``output``. For None, the default, given any ``prediction``."""
        if output is None:
            if self.follows_prediction and prediction is not None:
                return int(np.argmax(prediction))
            return 1 if self.are_classes and len(self) == 2 else 0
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
        label = self.labels[position]
        name = name_text(label)
        if self.response == "label" and self.are_classes:
            return f"Predicted class is {name} (1 or 0)"
        if isinstance(label, TargetClass):
            name = f"class {name_text(label.label)} of output {label.target}"
        elif not isinstance(label, str):
            name = f"{'class' if self.are_classes else 'output'} {name}"
        if self.response == "label":
            return f"Predicted {name} (1 or 0)"
        if len(self) == 1 and not isinstance(label, str):
            return self.response.capitalize()
        if self.response == "prediction":
            return f"Predicted {name}"
        joint = "for" if self.response == "decision function" else "of"
        return f"{self.response.capitalize()} {joint} {name}"
