"""polars frames and Arrow tables. pyarrow is optional, and the faster way to read the former."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from shandy.data.table.codecs import Values, as_series
from shandy.data.table.codecs.conform import objects
from shandy.data.table.sources.base import Source


def open_arrow(data: Any) -> Source:
    try:
        import_module("pyarrow")
    except ImportError:
        if isinstance(data, getattr(sys.modules.get("polars"), "DataFrame", ())):
            return PolarsSource(data)
    return ArrowSource(data)


class ArrowSource(Source):
    """polars frames and Arrow tables, read through Arrow-backed pandas arrays."""

    def __init__(self, data: Any) -> None:
        import narwhals as nw

        super().__init__(data)
        frame = nw.from_native(data, eager_only=True)
        self._table, self._backend = frame.to_arrow(), frame.implementation
        # A polars Categorical has no list of levels of its own, and holds any string.
        self._holds_any_text = [
            self._backend.is_polars() and kind == nw.Categorical for kind in frame.schema.values()
        ]
        self.names = list(self._table.column_names)

    def _read(self, position: int) -> Values:
        import pyarrow as pa

        chunks = self._table.column(position)
        kind = chunks.type
        if self._holds_any_text[position]:
            chunks = chunks.cast(kind.value_type)
        elif pa.types.is_dictionary(kind):  # pandas cannot read unsigned codes, which polars writes
            signed = pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
            return chunks.cast(signed).to_pandas().array
        return pd.arrays.ArrowExtensionArray(chunks)

    def assemble(self, columns: Sequence[Values]) -> Any:
        import narwhals as nw
        import pyarrow as pa

        schema = self._table.schema
        wider = [  # by a level that X lacks
            at
            for at, values in enumerate(columns)
            if isinstance(values, pd.Categorical) and values.dtype != self.column(at).dtype
        ]
        arrays = [
            pa.array(values).dictionary_encode() if is_text else pa.array(values)
            for values, is_text in zip(columns, self._holds_any_text, strict=True)
        ]
        for at in wider:  # their codes may not fit the type of X's
            schema = schema.set(at, pa.field(schema.names[at], arrays[at].type))
        arrays = [array.cast(kind) for array, kind in zip(arrays, schema.types, strict=True)]
        table = pa.Table.from_arrays(arrays, schema=schema)
        batch = nw.from_arrow(table, backend=self._backend).to_native()
        if wider and self._backend.is_polars():
            return batch.cast({schema.names[at]: _enum(columns[at]) for at in wider})
        return batch


class PolarsSource(Source):
    """A polars frame, read through NumPy."""

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.names = list(data.columns)

    def _read(self, position: int) -> Values:
        return _from_polars(self.data.to_series(position))

    def assemble(self, columns: Sequence[Values]) -> Any:
        return type(self.data)(list(map(_to_polars, columns, self.data.columns, self.data.dtypes)))


def _from_polars(series: Any) -> Values:
    import polars as pl

    kind, gaps = series.dtype, series.is_null().to_numpy()
    if kind == pl.Enum:
        return pd.Categorical(series.to_list(), kind.categories.to_list(), ordered=True)
    if kind in (pl.Datetime, pl.Duration):
        times: Any = pd.array(series.to_numpy())
        zone = getattr(kind, "time_zone", None)
        return times.tz_localize("UTC").tz_convert(zone) if zone else times
    # Only objects keep NaN apart from null.
    if kind.is_integer() or kind == pl.Boolean or (kind.is_float() and not series.is_nan().any()):
        values = pd.array(np.array(series.fill_null(strategy="zero").to_numpy()))
        values[gaps] = pd.NA
        return values
    return objects(series.to_list())


def _to_polars(values: Values, name: str, kind: Any) -> Any:
    import polars as pl

    if kind == pl.Enum:
        return pl.Series(name, values.to_numpy(object, na_value=None).tolist(), _enum(values))
    if values.dtype == object:
        return pl.Series(name, values.tolist(), kind, strict=False)
    if values.dtype.kind in "mM":  # a zoned time gives its UTC
        return pl.Series(name, as_series(values).values).cast(kind)
    storage = values.dtype.numpy_dtype
    numbers = pl.Series(name, values.to_numpy(storage, na_value=storage.type(0)))
    return numbers.scatter(np.flatnonzero(values.isna()), None)


def _enum(values: Values) -> Any:
    import polars as pl

    return pl.Enum(values.categories.tolist())
