"""Which class a model predicts, which is not always the one with the largest output."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import repeat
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
    targets: tuple[tuple[Hashable, ...], ...] = ()
    """What `predict` calls the outputs of each target; empty where it is not to be asked."""
    label_cut: float | None = None
    """Where each output is a label of its own: the value above which it is predicted."""
    is_opaque: bool = False
    """Whether `predict` follows no known rule, and must be asked about every input."""

    def standings(self, answers: Floats) -> Floats:
        """Found without asking `predict`; `overrule` then corrects those that are `is_unsure`."""
        return answers + np.array([self.shift, -self.shift]) if self.shift else answers

    def is_unsure(self, standings: Floats) -> Bools:
        """The inputs that only `predict` can settle."""
        if self.is_opaque or len(self.targets) != 1:
            return np.full(len(standings), self.is_opaque)
        by_class = np.ascontiguousarray(standings.T)  # NumPy reduces short rows slowly
        return np.asarray((by_class >= by_class.max(axis=0) - CLOSE).sum(axis=0) > 1)

    def indicators(self, labels: Any, size: int) -> Floats:
        """Inputs by outputs: 1 where `predict` named the output. A row may name none."""
        labels = np.asarray(
            labels.toarray() if hasattr(labels, "toarray") else labels, dtype=object
        )
        if labels.size != size * len(self.targets):
            return np.zeros((size, sum(map(len, self.targets))))
        blocks = []
        for column, classes in zip(labels.reshape(size, -1).T, self.targets, strict=True):
            places = {label: at for at, label in enumerate(classes)}
            found = np.fromiter(map(places.get, column.tolist(), repeat(-1)), np.intp, size)
            blocks.append(found[:, None] == np.arange(len(classes)))
        return np.hstack(blocks).astype(np.float64)

    def overrule(self, standings: Floats, indicators: Floats) -> Floats:
        """The standings, changed only where they do not agree with `predict`."""
        if self.label_cut is not None:
            lead = standings - self.label_cut
            passed = self.label_cut + (2 * indicators - 1) * CLOSE / (1 + np.abs(lead))
            return np.where((lead > 0) == (indicators > 0), standings, passed)
        ends = np.cumsum([len(classes) for classes in self.targets])[:-1]
        blocks = map(_put_ahead, np.hsplit(standings, ends), np.hsplit(indicators, ends))
        return np.hstack(list(blocks))


def _put_ahead(standings: Floats, indicators: Floats) -> Floats:
    """Put each indicated class just ahead: the less so, the further it was behind."""
    rival = standings.max(axis=1, keepdims=True, where=indicators == 0, initial=-np.inf)
    behind = np.maximum(rival - standings, 0)
    ahead = rival + CLOSE * np.maximum(1, np.abs(rival)) / (1 + behind)
    is_raised = (indicators > 0) & (standings <= rival)
    return np.where(is_raised, np.maximum(ahead, np.nextafter(rival, np.inf)), standings)
