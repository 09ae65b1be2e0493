"""Padding: the steps that only fill a sequence up to the common length."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import InputTypeError, shorten
from shandy.core.rules import Rule
from shandy.data.table.donors import same


class PadValue(Rule):
    def _check(self, name: str, value: Any) -> Any:
        if not (isinstance(value, Real) or (isinstance(value, str) and value == "auto")):
            raise InputTypeError(
                f"{name} must be a number, 'auto' or None, not {shorten(repr(value))}."
            )
        return value


@dataclass(frozen=True)
class Padding:
    """Where one array of sequences has its steps in a point, and what a padded step holds."""

    features: Ints
    """Steps by variables: the positions of its features."""
    step: Floats
    """The coordinates of a padded step."""

    def find(self, points: Floats) -> Bools:
        """Points by steps: whether the step is padded."""
        return _at_ends(same(points[:, self.features], self.step).all(axis=2))


def padded_steps(cells: Any, value: Any) -> Bools:
    """Rows by steps: whether the step is padded. ``cells`` is rows by steps by variables."""
    return _at_ends(same(cells, value).all(axis=2))


def guess_value(cells: Any) -> float | None:
    """The value that pads these sequences, if they leave little doubt that one does.

    All variables have it at once, in runs of several lengths at an end, and never in between.
    """
    ends = cells[:, [0, -1]].reshape(-1, cells.shape[2])
    values, counts = np.unique(ends[same(ends, ends[:, :1]).all(axis=1), 0], return_counts=True)
    if not len(values):
        return None
    value = values[counts.argmax()]
    is_blank = same(cells, value).all(axis=2)
    is_padded = _at_ends(is_blank)
    if (is_blank != is_padded).any() or len(np.unique(is_padded.sum(axis=1))) < 2:
        return None
    # A running total also stays at 0 until it starts, and a score that saturates at its limit.
    rises, falls = cells[:, 1:] > cells[:, :-1], cells[:, 1:] < cells[:, :-1]
    has_turns = (rises.any(axis=1) & falls.any(axis=1)).any()
    is_usual = np.isnan(value) or value == 0 or is_padded.any(axis=1).mean() > 0.25
    return float(value) if is_usual and (has_turns or np.isnan(value)) else None


def fill(cells: Any, is_padded: Bools) -> Any:
    """A copy in which each padded step repeats the nearest real one."""
    steps = np.arange(cells.shape[1])
    first, last = is_padded.argmin(axis=1), steps[-1] - is_padded[:, ::-1].argmin(axis=1)
    return cells[np.arange(len(cells))[:, None], steps.clip(first[:, None], last[:, None])]


def _at_ends(is_blank: Any) -> Bools:
    from_start = np.logical_and.accumulate(is_blank, axis=1)
    return np.asarray(from_start | np.logical_and.accumulate(is_blank[:, ::-1], axis=1)[:, ::-1])
