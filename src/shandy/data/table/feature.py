"""One feature of one table: its distribution, and its values as coordinates, objects and text."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.errors import ShandyError, shorten
from shandy.data.labels import MISSING, feature_title, read_value, value_text
from shandy.data.table.codecs import Scale, Values
from shandy.data.table.columns import Column, DummyGroup
from shandy.data.table.sources import Source
from shandy.data.table.weights import Counts, count_values


@dataclass(frozen=True)
class Summary:
    """What one pass over a whole column tells. Rows count by their weights."""

    low: float
    high: float
    """The range of the finite values; NaN if there are none."""
    is_whole: bool
    n_missing: float
    n_infinite: float
    missing: float
    """The coordinate of the column's own kind of gap."""


@cached
def _whole_column(source: Source, column: Column) -> Floats:
    return column.read_whole(source)


@cached
def _distinct(source: Source, feature: "Feature") -> tuple[Floats, Counts]:
    coordinates, weights = _whole_column(source, feature.column), feature.weights
    is_finite = np.isfinite(coordinates)
    return count_values(coordinates[is_finite], None if weights is None else weights[is_finite])


def distinct_labels(typed: Values, coordinates: Floats, digits: int = 4) -> list[str]:
    """`Feature.labels` from the values that are shown, so that it needs no table."""
    values = typed.tolist() if typed.dtype == np.float64 else list(typed)
    while True:
        texts = [value_text(value, digits) for value in values]
        n_texts = len(set(texts))
        if n_texts == len(texts) or n_texts >= len(np.unique(coordinates)):
            return texts
        if digits >= 17:  # such as 1 and "1", or a gap and the word for one
            counts = Counter(texts)
            return [
                repr(value) if isinstance(value, str) and counts[text] > 1 else text
                for value, text in zip(values, texts, strict=True)
            ]
        digits += 2


class Feature:
    """Coordinates are float64, ordered as the values are, with NaN for a gap.

    Copy a gap's NaN as it is, or use ``summary.missing``: its bits say which kind of gap it is.
    """

    def __init__(self, column: Column, position: int, source: Source) -> None:
        self.column = column
        self.position = position
        self.name: Hashable = column.name
        self.weights: Floats | None = None
        """The weights of the table's rows."""
        self._source = source

    @property
    def title(self) -> str:
        return feature_title(self.name)

    @property
    def unweighted(self) -> "Feature":
        """With each row counted once, even one of weight 0: to find rows, or to count records."""
        return self if self.weights is None else self._twin

    @cached_property
    def _twin(self) -> "Feature":
        return Feature(self.column, self.position, self._source)

    def coordinates(self, rows: Ints | None = None) -> Floats:
        """The coordinates of some rows, or of all. Do not write to them."""
        column, source = self.column, self._source
        if rows is not None and len(column.positions) == 1:
            return column.read(lambda position: source.column(position)[rows])
        whole = _whole_column(source, column)
        return whole if rows is None else whole[rows]

    def read(self, points: Floats) -> Floats:
        """The coordinate in each point."""
        return points[:, self.position]

    def write(self, points: Floats, coordinates: Floats) -> None:
        points[:, self.position] = coordinates

    def distinct(self) -> tuple[Floats, Counts]:
        """The finite coordinates of the whole column, ascending, and the weight of each."""
        return _distinct(self._source, self)

    @cached_property
    def summary(self) -> Summary:
        coordinates, weights = self.column.read_whole(self._source), self.weights
        if weights is not None:
            coordinates, weights = coordinates[weights > 0], weights[weights > 0]
        finite = np.isfinite(coordinates)
        present, gaps = coordinates, coordinates[:0]
        if np.count_nonzero(finite) < len(finite):
            present, gaps = coordinates[finite], coordinates[np.isnan(coordinates)]
        n_missing: float = len(gaps)
        n_infinite: float = len(coordinates) - len(present) - len(gaps)
        if weights is not None:
            n_missing = float(weights[np.isnan(coordinates)].sum())
            n_infinite = float(weights[np.isinf(coordinates)].sum())
        return Summary(
            low=present.min() if len(present) else np.nan,
            high=present.max() if len(present) else np.nan,
            is_whole=not np.count_nonzero(present != np.rint(present)),
            n_missing=n_missing,
            n_infinite=n_infinite,
            missing=gaps[0] if len(gaps) else np.nan,
        )

    @cached_property
    def is_categorical(self) -> bool:
        codec = self.column.codec
        if self.column.declared_categorical or codec.scale != "number":
            return self.column.declared_categorical or codec.scale == "category"
        summary = self.summary
        ends = codec.axis(np.array([summary.low, summary.high])).tolist()
        return codec.dtype.kind == "b" or (ends == [0, 1] and summary.is_whole)

    @property
    def is_ordered(self) -> bool:
        """Whether the order of the coordinates is the data's own, and not just alphabetical."""
        return self.column.codec.ordered and not (
            self.column.declared_categorical and self.column.codec.scale == "number"
        )

    @property
    def is_constant(self) -> bool:
        """Whether every row has the same value, a gap counting as one."""
        summary = self.summary
        if np.isnan(summary.low):
            return summary.n_infinite == 0
        return summary.low == summary.high and summary.n_missing + summary.n_infinite == 0

    @property
    def scale(self) -> Scale:
        return "category" if self.is_categorical else self.column.codec.scale

    def snap(self, coordinates: Floats) -> Floats:
        """The nearest values that a numeric column can hold: in range, and whole if it is."""
        summary = self.summary
        if np.isnan(summary.low):
            return np.full_like(coordinates, summary.missing)
        inside = np.clip(coordinates, summary.low, summary.high)
        return self.column.codec.snap(np.rint(inside) if summary.is_whole else inside)

    def axis(self, coordinates: Floats) -> Floats:
        """Where to plot: numbers as they are, dates and durations in milliseconds."""
        return self.column.codec.axis(coordinates)

    def values(self, coordinates: Floats) -> Values:
        """The values at these coordinates, in the column's dtype."""
        return self.column.codec.decode(np.asarray(coordinates, dtype=np.float64))

    def public_values(self, coordinates: Floats) -> Any:
        """The values as a NumPy array, for results. They must be present."""
        values = self.values(coordinates)
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = values.categories.array.take(values.codes)
        return np.asarray(values.to_numpy() if hasattr(values, "to_numpy") else values)

    def encode(self, values: Iterable[Any]) -> Floats:
        """The coordinates of a user's values; refuses any that the column cannot hold."""
        return self.column.encode(values)

    def labels(self, coordinates: Floats, digits: int = 4) -> list[str]:
        """Text for each coordinate, with as many digits as it takes to tell them apart."""
        coordinates = np.asarray(coordinates, dtype=np.float64)
        return distinct_labels(self.column.shown(coordinates), coordinates, digits)

    def label(self, coordinate: float, digits: int = 4) -> str:
        return self.labels(np.array([coordinate]), digits)[0]

    def parse(self, text: str) -> float:
        """The coordinate of a value that someone typed."""
        levels = self.distinct()[0]
        if self.is_categorical:
            by_label = dict(zip(self.labels(levels), levels, strict=True))
            if text in by_label:
                return float(by_label[text])
        if text.strip() in ("", MISSING) and self.summary.n_missing:
            return self.summary.missing
        if not self.is_categorical and len(levels):
            try:
                value = read_value(text.strip(), self.values(levels[:1])[0])
            except (ValueError, ArithmeticError):
                pass
            else:
                return float(self.encode([value])[0])
        cure = f"type a {self.scale}."
        if self.is_categorical:
            matches = [label for label in by_label if label.casefold() == text.strip().casefold()]
            if len(matches) == 1:
                return float(by_label[matches[0]])
            if isinstance(self.column, DummyGroup):
                return float(self.encode([text.strip()])[0])
            cure = "type one of its levels."
        raise ShandyError(f"{self.title} cannot be {shorten(repr(text))}; {cure}")
