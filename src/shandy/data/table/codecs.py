"""Lossless maps between a column's values and float64 *coordinates*.

The methods see only coordinates: they order as the values do, and NaN is a gap.
"""

from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats

Values: TypeAlias = Any
"""A one-dimensional NumPy array or pandas extension array."""
Scale: TypeAlias = Literal["number", "date", "duration", "category"]

EXACT = 2**53

# An object column can hold several kinds of gap, which models tell apart. Each gets its own NaN.
_GAP_VALUES = np.array([np.nan, None, pd.NA, pd.NaT], dtype=object)
_GAP_BITS = np.float64(np.nan).view(np.uint64) + np.arange(4, dtype=np.uint64)
_GAP_KINDS = {type(None): 1, type(pd.NA): 2, type(pd.NaT): 3}
_NULL = 2


def _gap_kinds(coordinates: Floats) -> Any:
    return (np.ascontiguousarray(coordinates).view(np.uint64) & np.uint64(3)).astype(np.intp)


def as_values(series: "pd.Series[Any]") -> Values:
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind not in "mM"
    return series.to_numpy() if plain else series.array


def as_series(values: Values) -> "pd.Series[Any]":
    # Without the dtype, pandas would turn objects into strings or dates.
    return pd.Series(values, dtype=values.dtype, copy=False)


class Codec:
    """Handles gaps. Subclasses map the present values."""

    scale: Scale = "number"
    discrete = False
    """Whether only whole coordinates stand for values."""
    ordered = True

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype

    def encode(self, values: Values) -> Floats:
        gaps: Bools = np.asarray(pd.isna(values))
        if not gaps.any():
            return self._encode(values)
        coordinates = np.full(len(values), _GAP_BITS[_NULL]).view(np.float64)
        coordinates[~gaps] = self._encode(values[~gaps])
        if values.dtype == object:
            kinds = [_GAP_KINDS.get(type(gap), 0) for gap in values[gaps]]
            coordinates[gaps] = _GAP_BITS[kinds].view(np.float64)
        return coordinates

    def decode(self, coordinates: Floats) -> Values:
        gaps = self._gaps(coordinates)
        if not gaps.any():
            return self._decode(coordinates)
        present = self._decode(coordinates[~gaps])
        source = np.where(gaps, -1, np.cumsum(~gaps) - 1)
        values = pd.api.extensions.take(present, source, allow_fill=True)
        if values.dtype == object:
            values[gaps] = _GAP_VALUES[_gap_kinds(coordinates[gaps])]
        return values

    def snap(self, coordinates: Floats) -> Floats:
        """The nearest coordinates that stand for values."""
        return np.rint(coordinates) if self.discrete else coordinates

    def axis(self, coordinates: Floats) -> Floats:
        """Where to plot: numbers as they are, dates and durations in milliseconds."""
        return coordinates

    def _gaps(self, coordinates: Floats) -> Bools:
        return np.isnan(coordinates)

    def _encode(self, values: Values) -> Floats:
        raise NotImplementedError

    def _decode(self, coordinates: Floats) -> Values:
        raise NotImplementedError


class NumberCodec(Codec):
    """Floats, booleans, and integers that a float64 holds exactly."""

    def __init__(self, dtype: Any, storage: np.dtype[Any]) -> None:
        super().__init__(dtype)
        self.storage = storage
        self.discrete = storage.kind != "f"

    def encode(self, values: Values) -> Floats:
        return self._encode(values) if values.dtype == self.storage else super().encode(values)

    def snap(self, coordinates: Floats) -> Floats:
        return super().snap(coordinates).astype(self.storage).astype(np.float64)

    def _gaps(self, coordinates: Floats) -> Bools:
        gaps = np.isnan(coordinates)
        if isinstance(self.dtype, pd.ArrowDtype) and not self.discrete:
            gaps &= _gap_kinds(coordinates) == _NULL  # Arrow keeps NaN apart from null
        return gaps

    def decode(self, coordinates: Floats) -> Values:
        if self.dtype == self.storage:
            return coordinates.astype(self.storage)
        return super().decode(coordinates)

    def _encode(self, values: Values) -> Floats:
        return np.asarray(values, dtype=np.float64)

    def _decode(self, coordinates: Floats) -> Values:
        return _restore(coordinates.astype(self.storage), self.dtype)


class GappyCodec(NumberCodec):
    """NumPy integers or booleans with gaps in the test rows. It reads them as nullable.

    A batch with a gap gets floats or objects, as pandas would give that column.
    """

    def __init__(self, storage: np.dtype[Any]) -> None:
        super().__init__(pd.array(np.zeros(0, storage)).dtype, storage)

    def decode(self, coordinates: Floats) -> Values:
        if not np.isnan(coordinates).any():
            return coordinates.astype(self.storage)
        wide = object if self.storage.kind == "b" else np.float64
        return super().decode(coordinates).to_numpy(wide, na_value=np.nan)


def _restore(plain: Any, dtype: Any) -> Values:
    if isinstance(dtype, np.dtype):
        return plain.astype(dtype)
    if isinstance(dtype, pd.ArrowDtype):
        import pyarrow as pa

        return pd.arrays.ArrowExtensionArray(pa.array(plain).cast(dtype.pyarrow_dtype))
    return pd.array(plain, dtype=dtype)


class TimeCodec(Codec):
    """Dates and durations, counted from the first in the largest step that they all share."""

    discrete = True

    def __init__(self, dtype: Any, present: Values) -> None:
        super().__init__(dtype)
        times = _as_times(present)
        self.scale = "duration" if times.dtype.kind == "m" else "date"
        self._times_dtype, self._unit = times.dtype, times.unit
        ticks = times.asi8
        self._origin = int(ticks.min())
        self._step = max(1, int(np.gcd.reduce(ticks - self._origin)))
        self.is_exact = (int(ticks.max()) - self._origin) // self._step < EXACT

    def axis(self, coordinates: Floats) -> Floats:
        return _time_axis(self._times(np.nan_to_num(coordinates))) + 0 * coordinates

    def _times(self, coordinates: Floats) -> Any:
        whole = np.floor(coordinates)
        rest = np.rint((coordinates - whole) * self._step).astype(np.int64)
        ticks = self._origin + whole.astype(np.int64) * self._step + rest
        times: Any = pd.array(ticks.view(f"{self._times_dtype.kind}8[{self._unit}]"))
        zone = getattr(self._times_dtype, "tz", None)
        return times.tz_localize("UTC").tz_convert(zone) if zone else times

    def _encode(self, values: Values) -> Floats:
        if not len(values):
            return np.empty(0)
        whole, rest = np.divmod(
            _as_times(values).as_unit(self._unit).asi8 - self._origin, self._step
        )
        return np.asarray(whole + rest / self._step)

    def _decode(self, coordinates: Floats) -> Values:
        times = self._times(coordinates)
        return times if times.dtype == self.dtype else _restore(times, self.dtype)


def _as_times(values: Values) -> Any:
    if isinstance(values.dtype, pd.ArrowDtype):
        import pyarrow as pa

        return pa.array(values).to_pandas(date_as_object=False).array
    if values.dtype != object:
        return values
    is_duration = pd.api.types.infer_dtype(values).startswith("timedelta")
    times: Any = pd.to_timedelta(values) if is_duration else pd.to_datetime(values, utc=True)
    return times.array


def _time_axis(times: Any) -> Floats:
    """Milliseconds on the column's own clock, so that an axis shows its local time."""
    if getattr(times, "tz", None):
        times = times.tz_localize(None)
    tick = np.timedelta64(1, times.unit) / np.timedelta64(1, "ms")
    return np.asarray(times.asi8 * tick)


class LevelCodec(Codec):
    """Any values at all, by their place in a list of levels."""

    scale: Scale = "category"
    discrete = True
    ordered = False

    def __init__(self, dtype: Any, levels: Values) -> None:
        super().__init__(dtype)
        self._levels = levels
        self._places = np.empty(0)
        self._index_levels()

    def _index_levels(self) -> None:
        self._places = np.append(self._places, self._new_places())
        self._order = np.argsort(self._places)
        self._index = _keys(self._levels)

    def _new_places(self) -> Floats:
        """For the levels that have none yet. Ordered ones go between those that have."""
        known, count = np.sort(self._places).tolist(), len(self._levels)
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
        return np.asarray(self._places[found])

    def _admit(self, new: Values) -> None:
        self._levels = as_values(pd.concat([as_series(self._levels), as_series(new)]))
        self._index_levels()

    def _nearest(self, coordinates: Floats) -> Any:
        places = self._places[self._order]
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

    def _new_places(self) -> Floats:
        new = self._levels[len(self._places) :]
        numbers = list(new) if self.scale == "number" else _time_axis(_as_times(new)).tolist()
        numbers = [each.item() if isinstance(each, np.generic) else each for each in numbers]
        if self._origin is None:
            self._origin = numbers[0]
        taken, places = set(self._places.tolist()), []
        for number in numbers:
            place = float(Decimal(number) - Decimal(self._origin))
            while place in taken:
                place = float(np.nextafter(place, np.inf))
            taken.add(place)
            places.append(place)
        return np.array(places)

    def snap(self, coordinates: Floats) -> Floats:
        return np.asarray(self._places[self._nearest(coordinates)])

    def axis(self, coordinates: Floats) -> Floats:
        return coordinates + float(self._origin)
