"""Lossless maps between a column's values and float64 *coordinates*.

The methods see only coordinates: they order as the values do, and NaN is a gap.
"""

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
_NULL = 2  # pd.NA, which also stands for the gap of a nullable or Arrow column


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


class WidenedCodec(NumberCodec):
    """NumPy integers or booleans whose test rows have gaps or fractions.

    Only a batch with such a value gets floats or objects, as pandas would give that column.
    """

    def __init__(self, storage: np.dtype[Any], *, has_fractions: bool) -> None:
        self._own = storage
        if has_fractions:
            super().__init__(np.dtype(np.float64), np.dtype(np.float64))
        else:
            super().__init__(pd.array(np.zeros(0, storage)).dtype, storage)

    def decode(self, coordinates: Floats) -> Values:
        with np.errstate(invalid="ignore"):
            narrow = coordinates.astype(self._own)
        if (narrow == coordinates).all():
            return narrow
        if self._own.kind == "b":
            return super().decode(coordinates).to_numpy(object, na_value=np.nan)
        return coordinates.copy()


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
        times = as_times(present)
        self.scale = "duration" if times.dtype.kind == "m" else "date"
        self._times_dtype, self._unit = times.dtype, times.unit
        ticks = times.asi8
        self._origin = int(ticks.min())
        self._step = max(1, int(np.gcd.reduce(ticks - self._origin)))
        self.is_exact = (int(ticks.max()) - self._origin) // self._step < EXACT

    def axis(self, coordinates: Floats) -> Floats:
        return time_axis(self._times(np.nan_to_num(coordinates))) + 0 * coordinates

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
            as_times(values).as_unit(self._unit).asi8 - self._origin, self._step
        )
        return np.asarray(whole + rest / self._step)

    def _decode(self, coordinates: Floats) -> Values:
        times = self._times(coordinates)
        return times if times.dtype == self.dtype else _restore(times, self.dtype)


def as_times(values: Values) -> Any:
    if isinstance(values.dtype, pd.ArrowDtype):
        import pyarrow as pa

        return pa.array(values).to_pandas(date_as_object=False).array
    if values.dtype != object:
        return values
    is_duration = pd.api.types.infer_dtype(values).startswith("timedelta")
    times: Any = pd.to_timedelta(values) if is_duration else pd.to_datetime(values, utc=True)
    return times.array


def time_axis(times: Any) -> Floats:
    """Milliseconds on the column's own clock, so that an axis shows its local time."""
    if getattr(times, "tz", None):
        times = times.tz_localize(None)
    tick = np.timedelta64(1, times.unit) / np.timedelta64(1, "ms")
    return np.asarray(times.asi8 * tick)
