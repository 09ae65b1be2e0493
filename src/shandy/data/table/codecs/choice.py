"""Which codec a column needs."""

from typing import Any

import numpy as np
import pandas as pd

from shandy.data.table.codecs import EXACT, Codec, NumberCodec, Scale, TimeCodec, Values, as_series
from shandy.data.table.codecs.levels import CategoryCodec, LevelCodec, ObservedCodec, distinct

OBJECT_NUMBERS = {
    "floating": "float64",
    "mixed-integer-float": "float64",
    "integer": "int64",
    "boolean": "bool",
}
_OBJECT_SCALES: dict[str, Scale] = {
    "decimal": "number",
    "date": "date",
    "datetime": "date",
    "timedelta": "duration",
}


def fits_float(integers: Any) -> bool:
    return not integers.size or -EXACT <= int(integers.min()) <= int(integers.max()) <= EXACT


def choose_codec(values: Values) -> Codec:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return CategoryCodec(dtype)
    if dtype.kind in "fb":
        return NumberCodec(dtype, _storage(dtype))
    gaps = np.asarray(pd.isna(values))
    present = values[~gaps] if gaps.any() else values
    if dtype.kind in "iu":
        return _number_codec(dtype, present, _storage(dtype))
    if not len(present) or isinstance(dtype, pd.StringDtype):
        return LevelCodec(dtype, _levels(present))
    if dtype.kind in "mM":
        codec = TimeCodec(dtype, present)
        return codec if codec.is_exact else ObservedCodec(dtype, _levels(present), codec.scale)
    holds = pd.api.types.infer_dtype(present)
    if holds in OBJECT_NUMBERS:
        return _number_codec(dtype, present, np.dtype(OBJECT_NUMBERS[holds]))
    if holds in _OBJECT_SCALES:
        return ObservedCodec(dtype, _levels(present), _OBJECT_SCALES[holds])
    by_level = LevelCodec(dtype, _levels(present))
    by_level.ordered = holds in ("period", "time", "interval")
    return by_level


def _number_codec(dtype: Any, present: Values, storage: np.dtype[Any]) -> Codec:
    integers = np.asarray(present)
    if storage.kind not in "iu":  # objects, among which there may be integers
        integers = np.array([each for each in integers if isinstance(each, int)], dtype=object)
    if not fits_float(integers):
        return ObservedCodec(dtype, _levels(present), "number")
    return NumberCodec(dtype, storage)


def _storage(dtype: Any) -> np.dtype[Any]:
    """The NumPy dtype behind a nullable, Arrow-backed or sparse one."""
    plain: np.dtype[Any] = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))
    return plain


def _levels(present: Values) -> Values:
    levels = distinct(present)
    try:
        return levels.take(np.asarray(as_series(levels).argsort()))
    except (TypeError, ValueError, NotImplementedError):  # values with no order of their own
        return levels.take(np.argsort([str(level) for level in levels]))
