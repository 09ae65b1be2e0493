"""The ways that a flip search found."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.errors import shorten
from shandy.data.labels import name_text
from shandy.methods.result import Result


@dataclass(frozen=True)
class FeatureChange:
    """One feature's value before and after, in the column's own type and as text."""

    feature: Hashable
    title: str
    before: Any
    after: Any
    before_label: str
    after_label: str


def in_words(changes: tuple[FeatureChange, ...]) -> str:
    *first, last = (
        f"{shorten(each.title)} from {shorten(each.before_label)} to {shorten(each.after_label)}"
        for each in changes
    )
    return f"{', '.join(first)} and {last}" if first else last


@dataclass(frozen=True, eq=False)
class Way:
    """One way to reach the goal, confirmed by the model. Its fields are as in `FlipResult`."""

    changes: tuple[FeatureChange, ...]
    sentence: str
    new_row: Any
    point: Floats
    new_prediction: float
    new_class: Hashable


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FlipResult(Result):
    """The smallest change found. Where there is none, "after" is the row as it was.

    Attributes
    ----------
    found : bool
        Whether the goal is reached; the model itself has confirmed it for ``new_row``.
    changes : tuple of FeatureChange
        Empty if none was found, or if the row already meets the goal.
    sentence : str
        The outcome in plain words.
    new_row : table
        The changed row, with the type, columns and dtypes of X; ``point`` holds its coordinates.
    prediction, new_prediction : float
        The output before and after.
    predicted_class, new_class : hashable or None
        The class that the model predicts before and after.
    ways : tuple of Way
        Up to ``n_ways``, each with its own ``changes``, ``sentence``, ``new_row``,
        ``new_prediction`` and ``new_class``. The first is the one described above, and none
        changes all the features of another. Empty if ``changes`` is.
    row : int or None
        The row's position, unless it was typed in; ``row_label`` names it.

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"rooms": [1, 2, 3, 4], "floor": [0, 5, 1, 2]})
    >>> result = shandy.flip(lambda X: 100 * X.rooms, X, 0, target=250)
    >>> result.found, result.new_prediction
    (True, 300.0)
    """

    found: bool
    changes: tuple[FeatureChange, ...]
    sentence: str
    new_row: Any
    point: Floats
    prediction: float
    new_prediction: float
    predicted_class: Hashable
    new_class: Hashable
    ways: tuple[Way, ...]
    row: int | None
    row_label: str

    def to_frame(self) -> pd.DataFrame:
        """A line for each change of the best way."""
        lines = [(each.feature, each.before, each.after) for each in self.changes]
        return pd.DataFrame(lines, columns=["feature", "before", "after"], dtype=object)

    @property
    def sentences(self) -> list[str]:
        """``sentence``, then a shorter one for each other way."""
        others = (
            f"Or change {in_words(way.changes)}{self._other_class(way)}." for way in self.ways[1:]
        )
        return [self.sentence, *others]

    def _other_class(self, way: Way) -> str:
        return "" if way.new_class == self.new_class else f", for {name_text(way.new_class)}"

    def __repr__(self) -> str:
        return "FlipResult: " + "\n".join(self.sentences)
