"""Codecs that look values up in a list: strings, categories, and what a float64 cannot hold."""

from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.data.table.codecs import Codec, Scale, Values, as_series, as_times, as_values, time_axis


class LevelCodec(Codec):
    """Any values at all, by their place in a list of levels."""

    scale: Scale = "category"
    discrete = True
    ordered = False

    def __init__(self, dtype: Any, levels: Values) -> None:
        super().__init__(dtype)
        self._levels = levels
        self._coordinates = np.empty(0)
        self._index_levels()

    def _index_levels(self) -> None:
        self._coordinates = np.append(self._coordinates, self._new_coordinates())
        self._order = np.argsort(self._coordinates)
        self._index = _keys(self._levels)

    def _new_coordinates(self) -> Floats:
        """Coordinates for the levels that were just added. Ordered ones go between the others."""
        known, count = np.sort(self._coordinates).tolist(), len(self._levels)
        if self.ordered and len(known):
            with suppress(TypeError, ValueError):  # a typed-in value of another kind goes last
                ranks = np.argsort(np.asarray(as_series(self._levels).argsort()))
                old = [-1, *np.sort(ranks[: len(known)]), count]
                places = [known[0] - 1, *known, known[-1] + 1]
                return np.asarray(np.interp(ranks[len(known) :], old, places))
        return np.arange(count - len(known), dtype=np.float64) + float(max(known, default=-1) + 1)

    def _encode(self, values: Values) -> Floats:
        found = self._index.get_indexer(_keys(values))
        if (found < 0).any():  # a typed-in value that the table lacks
            self._admit(distinct(values[found < 0]))
            return self._encode(values)
        return np.asarray(self._coordinates[found])

    def _admit(self, new: Values) -> None:
        self._levels = as_values(pd.concat([as_series(self._levels), as_series(new)]))
        self._index_levels()

    def _nearest(self, coordinates: Floats) -> Any:
        places = self._coordinates[self._order]
        above = np.searchsorted(places, coordinates).clip(0, len(places) - 1)
        below = np.maximum(above - 1, 0)
        closer = coordinates - places[below] < places[above] - coordinates
        return self._order[np.where(closer, below, above)]

    def _decode(self, coordinates: Floats) -> Values:
        at = self._nearest(coordinates) if self.ordered else coordinates.astype(np.intp)
        return self._levels.take(at)


def _keys(values: Values) -> "pd.Index[Any]":
    if isinstance(values.dtype, pd.ArrowDtype) and values.dtype.type in (list, dict):
        values = np.fromiter(values, dtype=object)
    if values.dtype == object and pd.api.types.infer_dtype(values).startswith("mixed"):
        keys = (each if isinstance(each, Hashable) else (repr(each),) for each in values)
        values = np.fromiter(keys, dtype=object)
    index: pd.Index[Any] = pd.Index(values, dtype=values.dtype, tupleize_cols=False)
    return index


def distinct(values: Values) -> Values:
    return values[~_keys(values).duplicated()]


class CategoryCodec(Codec):
    """pandas categories, which keep their whole list of levels."""

    scale: Scale = "category"
    discrete = True

    def __init__(self, dtype: pd.CategoricalDtype) -> None:
        super().__init__(dtype)
        self.ordered = bool(dtype.ordered)
        self._own = dtype

    def widen(self, values: Values) -> None:
        """Add the levels that ``values`` have: last, or where their own declared order says."""
        own, present = self._own.categories, as_series(values).dropna()
        new = pd.Index(present[~present.isin(own)].unique().tolist(), tupleize_cols=False)
        if not len(new):
            return
        levels = own.append(new)
        if self.ordered and getattr(values.dtype, "ordered", False):
            theirs = values.dtype.categories
            shared = np.flatnonzero(theirs.isin(own))
            # Each new level goes after the one of X's that precedes it in the other list.
            at = theirs.get_indexer(new)
            before = np.append(-1, own.get_indexer(theirs[shared]))[np.searchsorted(shared, at)]
            keys = np.append(np.arange(len(own)), before + (at + 1) / (len(theirs) + 1))
            levels = levels.take(np.argsort(keys))
        self.dtype = pd.CategoricalDtype(levels, self.ordered)

    def encode(self, values: Values) -> Floats:
        # Equal unordered dtypes can still list their levels in different orders.
        codes = values.set_categories(self.dtype.categories).codes
        return np.where(codes < 0, np.nan, codes.astype(np.float64))

    def decode(self, coordinates: Floats) -> Values:
        codes: Any = np.where(np.isnan(coordinates), -1, coordinates).astype(np.int32)
        values = pd.Categorical.from_codes(codes, dtype=self.dtype, validate=False)
        if self.dtype is self._own:
            return values
        # Only a batch that holds a new level departs from the dtype of X.
        narrow = values.set_categories(self._own.categories)
        return narrow if (narrow.isna() == values.isna()).all() else values


class ObservedCodec(LevelCodec):
    """Ordered values that a float64 cannot hold: huge integers, decimals, dates as objects.

    Only values that have been seen are ever given to the model.
    """

    ordered = True
    discrete = False

    def __init__(self, dtype: Any, levels: Values, scale: Scale) -> None:
        self.scale = scale
        self._origin: Any = None
        super().__init__(dtype, levels)

    def _new_coordinates(self) -> Floats:
        new = self._levels[len(self._coordinates) :]
        numbers = list(new) if self.scale == "number" else time_axis(as_times(new)).tolist()
        numbers = [each.item() if isinstance(each, np.generic) else each for each in numbers]
        if self._origin is None:
            self._origin = numbers[0]
        taken, places = set(self._coordinates.tolist()), []
        for number in numbers:
            place = float(Decimal(number) - Decimal(self._origin))
            while place in taken:
                place = float(np.nextafter(place, np.inf))
            taken.add(place)
            places.append(place)
        return np.array(places)

    def snap(self, coordinates: Floats) -> Floats:
        return np.asarray(self._coordinates[self._nearest(coordinates)])

    def axis(self, coordinates: Floats) -> Floats:
        return coordinates + float(self._origin)
