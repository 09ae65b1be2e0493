"""Which class a model predicts, which is not always the one with the largest output."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Floats

CLOSE = 1e-5
"""A lead this small may be rounding, or a tie that the model breaks in its own way."""


@dataclass(frozen=True)
class ForPredict:
    """Marks a batch's data as meant for the model's `predict`."""

    data: Any


@dataclass(frozen=True)
class Decision:
    """Turns outputs into *standings*: like them, but the largest is the predicted class."""

    shift: float = 0.0
    """How far the second of two classes must pass its usual cut, 0.5 or 0."""
    classes: tuple[Hashable, ...] = ()
    """What `predict` calls each output; empty where it is not to be asked."""
    is_opaque: bool = False
    """Whether `predict` follows no known rule, and must be asked about every input."""

    def standings(self, answers: Floats) -> Floats:
        """By the rule alone."""
        return answers + np.array([self.shift, -self.shift]) if self.shift else answers

    def is_unsure(self, standings: Floats) -> Bools:
        """The inputs that only `predict` can settle."""
        if self.is_opaque or not self.classes:
            return np.full(len(standings), bool(self.classes))
        is_near = standings >= standings.max(axis=1, keepdims=True) - CLOSE
        return np.asarray(is_near.sum(axis=1) > 1)

    def indicators(self, labels: Any, size: int) -> Floats:
        """Inputs by classes: 1 where `predict` named the class. A row may name none."""
        places = {label: at for at, label in enumerate(self.classes)}
        found = [places.get(label, -1) for label in np.asarray(labels, dtype=object).ravel()]
        chosen = np.array(found if len(found) == size else [-1] * size)
        return np.asarray(chosen[:, None] == np.arange(len(self.classes)), dtype=np.float64)


def overrule(standings: Floats, indicators: Floats) -> Floats:
    """Put each indicated class just ahead: the less so, the further it was behind."""
    rival = standings.max(axis=1, keepdims=True, where=indicators == 0, initial=-np.inf)
    behind = np.maximum(rival - standings, 0)
    ahead = rival + CLOSE * np.maximum(1, np.abs(rival)) / (1 + behind)
    is_raised = (indicators > 0) & (standings <= rival)
    return np.where(is_raised, np.maximum(ahead, np.nextafter(rival, np.inf)), standings)
