"""Where the flip search may move a feature."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats
from shandy.core.errors import InputTypeError, ShandyError, shorten, suggestion
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table

DIRECTIONS = {"up": 1, "only up": 1, "down": -1, "only down": -1}


@dataclass(frozen=True)
class Limit:
    """In coordinates. ``direction`` is 1 for only up and -1 for only down."""

    low: float = -math.inf
    high: float = math.inf
    direction: int = 0
    levels: Floats | None = None

    def ends(self, own: float) -> tuple[float, float]:
        """For a row with this value. From a gap, no way leads up or down."""
        return (own if self.direction > 0 else self.low, own if self.direction < 0 else self.high)

    def allows(self, values: Floats, own: float) -> Bools:
        low, high = self.ends(own)
        return (low <= values) & (values <= high)


def read_limits(table: Table, limits: Any) -> dict[int, Limit]:
    """The keyword's limits, by the positions of their features."""
    if not isinstance(limits, Mapping | None):
        raise InputTypeError(
            "limits must map each feature to (low, high), 'up', 'down' or a list of levels."
        )
    named = (limits or {}).items()
    wanted = {at: given for name, given in named for at in table.schema.find_all(name)}
    return {at: _read(table.features[at], given) for at, given in wanted.items()}


def _read(feature: Feature, given: Any) -> Limit:
    if isinstance(given, str) and given in DIRECTIONS and given not in _levels(feature):
        _need_order(feature)
        return Limit(direction=DIRECTIONS[given])
    is_list = pd.api.types.is_list_like(given) and not isinstance(given, Mapping)
    values = list(given) if is_list else [given]
    is_pair = len(values) == 2 and not isinstance(given, Set)
    if feature.is_categorical:
        is_open = any(each is None for each in values)
        is_range = isinstance(given, tuple) and is_pair and (feature.is_ordered or is_open)
        return _range(feature, *values) if is_range else _among_levels(feature, values)
    if is_pair:
        return _range(feature, *values)
    if not is_list or isinstance(given, tuple):
        raise InputTypeError(
            f"The limit of {feature.name!r} cannot be {shorten(repr(given))}; give (low, high), "
            "'up', 'down' or a set of values."
        )
    coordinates = feature.encode(values)
    if not np.isfinite(coordinates).all():
        raise ShandyError(f"The limit of {feature.name!r} has a gap or infinity; leave that out.")
    return Limit(levels=np.unique(coordinates))


def _levels(feature: Feature) -> dict[Any, float]:
    """Each by its value, and by the word that is shown for it."""
    if not feature.is_categorical:
        return {}
    levels = feature.distinct()[0]
    names = (feature.column.shown(levels), feature.values(levels))
    return {name: level for each in names for name, level in zip(each, levels, strict=True)}


def _among_levels(feature: Feature, values: list[Any]) -> Limit:
    known = _levels(feature)
    for value in values:
        if not pd.api.types.is_hashable(value) or value not in known:
            raise ShandyError(
                f"The limit of {feature.name!r} names {shorten(repr(value))}, which is none of its "
                f"levels: {suggestion(value, known)}"
            )
    return Limit(levels=np.unique([known[value] for value in values]))


def _need_order(feature: Feature) -> None:
    if not feature.is_ordered:
        raise ShandyError(
            f"The levels of {feature.name!r} have no order; give its limit as a list of levels."
        )


def _range(feature: Feature, start: Any, end: Any) -> Limit:
    _need_order(feature)
    low, high = _bound(feature, start, -math.inf), _bound(feature, end, math.inf)
    if low > high:
        raise ShandyError(
            f"The limit of {feature.name!r} runs from {start} down to {end}; put the low end first."
        )
    summary = feature.summary
    if summary.is_whole:
        low, high = np.ceil(low), np.floor(high)
    if max(low, summary.low) > min(high, summary.high):
        least, most = feature.labels(np.array([summary.low, summary.high]))
        raise ShandyError(
            f"The limit of {feature.name!r} holds none of its values, which run from {least} to "
            f"{most}; widen it, or lock the feature."
        )
    return Limit(low, high)


def _bound(feature: Feature, value: Any, open_end: float) -> float:
    if value is None or (isinstance(value, Real) and value == open_end):
        return open_end
    ends = np.array([feature.summary.low, feature.summary.high])
    # A bound need not be a value that the column can hold, such as 17.5 for whole numbers.
    if isinstance(value, Real) and feature.scale == "number" and (feature.axis(ends) == ends).all():
        is_float = feature.column.codec.dtype.kind == "f"
        coordinate = feature.encode([value])[0] if is_float else float(value)
    else:
        (coordinate,) = feature.encode([value])
    if np.isnan(coordinate):
        raise ShandyError(f"The limit of {feature.name!r} ends at a gap; use None for an open end.")
    return float(coordinate)
