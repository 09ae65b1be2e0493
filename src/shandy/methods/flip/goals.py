"""What the flip search is to reach."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, shorten
from shandy.data.labels import in_sentence, name_text, number_text
from shandy.models.outputs import Outputs, TargetClass

LEAD = float(np.finfo(np.float64).tiny)
"""A class must lead by this much, because a tie is not a flip."""


@dataclass(frozen=True)
class ValueGoal:
    """One output is to rise or fall to a value."""

    outputs: Outputs
    output: int
    target: float
    rises: bool

    def margins(self, answers: Floats) -> Floats:
        return (answers[:, self.output] - self.target) * (1 if self.rises else -1)

    def aim(self) -> str:
        verb = "raises" if self.rises else "lowers"
        return f"{verb} the {self._name} to {number_text(self.target, 6)}"

    def outcome(self, before: Floats, after: Floats) -> str:
        old, new = (number_text(each[self.output]) for each in (before, after))
        return f"{'raises' if self.rises else 'lowers'} the {self._name} from {old} to {new}"

    def already(self) -> str:
        return f"The {self._name} is already {number_text(self.target, 6)}."

    @property
    def _name(self) -> str:
        return in_sentence(self.outputs.title(self.output))


@dataclass(frozen=True)
class ClassGoal:
    """The output's rival at ``contested`` is to take the lead, or else to lose it.

    It goes by standings, where a `ValueGoal` goes by outputs.
    """

    outputs: Outputs
    output: int
    contested: int
    is_wanted: bool

    def margins(self, standings: Floats) -> Floats:
        contest = self.outputs.contest(standings, self.output)
        lead = contest[:, self.contested] - np.delete(contest, self.contested, axis=1).max(axis=1)
        return np.asarray(lead * (1 if self.is_wanted else -1) - LEAD)

    def aim(self) -> str:
        word = "to" if self.is_wanted else "from"
        return f"changes the {self._subject} {word} {self._name(self.contested)}"

    def outcome(self, before: Floats, after: Floats) -> str:
        old, new = (self._name(leader(self.outputs, self.output, each)) for each in (before, after))
        return f"changes the {self._subject} from {old} to {new}"

    def already(self) -> str:
        return f"The {self._subject} is already {self._name(self.contested)}."

    def _name(self, place: int) -> str:
        return name_text(self.outputs.rivals(self.output)[place])

    @property
    def _subject(self) -> str:
        label = self.outputs.labels[self.output]
        if self.outputs.are_classes:
            return "predicted class"
        if isinstance(label, TargetClass):
            return f"predicted class of output {label.target}"
        return f"prediction for {label if isinstance(label, str) else f'output {label}'}"


def leader(outputs: Outputs, output: int, standings: Floats) -> int:
    """The predicted class of one row, by its place among the output's rivals."""
    return int(outputs.contest(standings[None], output).argmax())


def choose_goal(
    outputs: Outputs, output: Any, target: Any, row: Floats, standings: Floats
) -> ValueGoal | ClassGoal:
    """``row`` and ``standings`` are the model's, for the row as it is."""
    shown = outputs.find(output, standings)
    if outputs.rivals(shown) and target is None:
        return ClassGoal(outputs, shown, leader(outputs, shown, standings), is_wanted=False)
    is_value = isinstance(target, float | np.floating) and target not in outputs.labels
    if outputs.are_classes and not is_value:
        return ClassGoal(outputs, shown, outputs.find(target), is_wanted=True)
    if not isinstance(target, Real) or not math.isfinite(target):
        raise ShandyError(
            f"target must be a number for the output to reach, not {shorten(repr(target))}; "
            f"this row's is {number_text(row[shown])}."
        )
    return ValueGoal(outputs, shown, float(target), rises=bool(target >= row[shown]))
