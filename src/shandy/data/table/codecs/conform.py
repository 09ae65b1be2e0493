"""Bring typed-in values to a column's dtype, refusing whatever would be changed on the way."""

from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import plain
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.table.codecs import Codec, NumberCodec, Values, as_series, as_values
from shandy.data.table.codecs.levels import distinct

_MISFITS = (TypeError, ValueError, ArithmeticError, NotImplementedError)


def objects(items: Any) -> Values:
    """Items as a flat object array, even if they are lists themselves."""
    return np.fromiter(items, dtype=object)


def conform(values: Values, codec: Codec, name: Hashable) -> Values:
    """``values`` in the dtype of the column that ``codec`` reads."""
    if values.dtype == codec.dtype and values.dtype != object:
        return values
    with suppress(*_MISFITS):
        return _convert(as_series(values), codec)
    with suppress(*_MISFITS):  # pandas casts objects more freely, such as dates with no zone
        return _convert(as_series(objects(values)), codec)
    misfits = (value for value in distinct(values) if not _holds(value, codec))
    (culprit,) = plain([next(misfits, values[0])])
    cure = f"give a value of its dtype, {codec.dtype}, or give X a dtype that holds it."
    if isinstance(codec.dtype, pd.CategoricalDtype):
        cure = f"add it to its categories in X, or {suggestion(culprit, codec.dtype.categories)}"
    raise ShandyError(f"Column {name!r} cannot hold {shorten(repr(culprit))}: {cure}")


def _holds(value: object, codec: Codec) -> bool:
    try:
        _convert(as_series(objects([value])), codec)
    except _MISFITS:
        return False
    return True


def _convert(series: "pd.Series[Any]", codec: Codec) -> Values:
    dtype, gaps = codec.dtype, series.isna()
    present = series[~gaps]
    if isinstance(dtype, pd.CategoricalDtype):
        if not present.isin(dtype.categories).all():
            raise ValueError("not a level")
        return series.astype(object).astype(dtype).array
    if pd.api.types.is_object_dtype(dtype):
        if codec.scale == "number" and not all(
            isinstance(value, Number | Decimal | np.bool_) for value in present
        ):
            raise TypeError("not a number")
        whole = isinstance(codec, NumberCodec) and codec.discrete
        if whole and any(value != int(value) for value in present):
            raise ValueError("not whole")
        codec.encode(as_values(series.astype(object)))
        return as_values(series.astype(object))
    if gaps.any() and isinstance(dtype, np.dtype) and dtype.kind in "iub":
        raise ValueError("no gaps in this dtype")
    if dtype.kind in "mM" and any(isinstance(value, int | float) for value in present.iloc[:1]):
        raise TypeError("a bare number has no unit")
    if gaps.any():
        series = series.astype(object).where(~gaps, None)
    converted = series.astype(dtype)
    if dtype.kind in "iub" and list(converted[~gaps]) != list(present):
        raise ValueError("changed by the cast")
    return as_values(converted)
