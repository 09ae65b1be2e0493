"""NumPy arrays and SciPy sparse matrices."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table.codecs import Values
from shandy.data.table.codecs.choice import fits_float
from shandy.data.table.sources.base import ALL, Source


def _is_plain(numbers: Any) -> bool:
    return numbers.dtype.kind in "fb" or (numbers.dtype.kind in "iu" and fits_float(numbers))


def _from_numpy(values: Any) -> Values:
    if values.dtype.kind in "US":
        return values.astype(object)
    return pd.array(values) if values.dtype.kind in "mM" else values


def _to_numpy(values: Values, dtype: np.dtype[Any]) -> Any:
    array = np.asarray(values)
    if dtype.kind in "US":  # a typed-in text that is longer than any in X must not be cut
        array = array.astype(dtype.kind)
        dtype = np.promote_types(array.dtype, dtype)
    return array.astype(dtype, copy=False)


class NumpySource(Source):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.is_plain = _is_plain(data)
        self.matrix = data if self.is_plain else None

    def column(self, position: int) -> Values:
        return _from_numpy(self.data[:, position])

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        if self.data.dtype.kind in "US":
            return super().take(rows, changed)
        batch = self.data[rows]
        for position, values in changed.items():
            batch[:, position] = values
        return batch

    def block(self, rows: Ints) -> Any:
        return self.data[rows] if self.is_plain else None

    def assemble(self, columns: Sequence[Values]) -> Any:
        return _to_numpy(np.column_stack(columns), self.data.dtype)

    def from_matrix(self, points: Floats) -> Any:
        return points.astype(self.data.dtype, order="C")


class MaskedSource(Source):
    """A masked array of numbers. What is masked is a gap."""

    def column(self, position: int) -> Values:
        column = self.data[:, position]
        values = pd.array(np.array(column.data))
        values[np.ma.getmaskarray(column)] = pd.NA
        return values

    def assemble(self, columns: Sequence[Values]) -> Any:
        dtype = self.data.dtype
        hidden = dtype.type(np.nan if dtype.kind == "f" else 0)
        return np.ma.masked_array(
            np.column_stack([values.to_numpy(dtype, na_value=hidden) for values in columns]),
            np.column_stack([values.isna() for values in columns]),
            fill_value=self.data.fill_value,
        )


class RecordSource(Source):
    """A structured array, whose fields are the columns."""

    def __init__(self, data: Any) -> None:
        super().__init__(data, (len(data), len(data.dtype.names)))
        self.names = list(data.dtype.names)

    def column(self, position: int) -> Values:
        return _from_numpy(np.asarray(self.data[self.data.dtype.names[position]]))

    def assemble(self, columns: Sequence[Values]) -> Any:
        dtype = self.data.dtype
        fields = [_to_numpy(values, dtype[at]) for at, values in enumerate(columns)]
        kinds = [(name, field.dtype) for name, field in zip(dtype.names, fields, strict=True)]
        records = np.rec.fromarrays(fields, dtype=kinds)
        return records if isinstance(self.data, np.recarray) else records.view(kinds, np.ndarray)


class SparseSource(Source):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self._by_row = data.tocsr()
        self.is_plain = _is_plain(self._by_row.data)

    @cached_property
    def _by_column(self) -> Any:
        return self.data.tocsc()

    @cached_property
    def _is_flag(self) -> Bools:
        """For each column, whether it stores only ones, and each once."""
        columns = self._by_column
        others = np.searchsorted(np.flatnonzero(columns.data != 1), columns.indptr)
        return np.asarray((np.diff(others) == 0) & columns.has_canonical_format)

    @property
    def row_bytes(self) -> int:
        return int(16 * (self._by_row.nnz / self.n_rows + 1))

    def column(self, position: int) -> Values:
        columns = self._by_column
        stored = slice(*columns.indptr[position : position + 2])
        values = np.zeros(self.n_rows, dtype=columns.dtype)
        np.add.at(values, columns.indices[stored], columns.data[stored])
        return values

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        kept = self._by_row[rows].tocoo()
        untouched = ~np.isin(kept.col, list(changed))
        entries = [(kept.data[untouched], kept.row[untouched], kept.col[untouched])]
        for position, values in changed.items():
            filled = np.flatnonzero(values).astype(kept.row.dtype)
            stored = values[filled].astype(kept.dtype)
            entries.append((stored, filled, np.full_like(filled, position)))
        data, row, column = (np.concatenate(each) for each in zip(*entries, strict=True))
        return type(self.data)(type(kept)((data, (row, column)), shape=kept.shape))

    def assemble(self, columns: Sequence[Values]) -> Any:
        return type(self.data)(np.column_stack(columns))

    def off_and_on(self, position: int) -> tuple[float, float]:
        return (0, 1) if self._is_flag[position] else super().off_and_on(position)

    def flag(self, position: int) -> Bools | None:
        if not self._is_flag[position]:
            return self._read_flag(position)  # not cached, or X would end up dense
        is_on = np.zeros(self.n_rows, dtype=bool)
        is_on[self.ones(position)] = True
        return is_on

    def ones(self, position: int) -> Ints | None:
        columns = self._by_column
        if self._is_flag[position]:
            return np.asarray(columns.indices[slice(*columns.indptr[position : position + 2])])
        return super().ones(position)

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        return np.asarray(self._by_row[rows][:, columns].toarray(), dtype=np.float64)

    def from_matrix(self, points: Floats) -> Any:
        return type(self.data)(points.astype(self.data.dtype, copy=False))
