"""The containers that X comes in. Each reads columns and builds batches of its own type."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.data.table.codec_choice import OBJECT_NUMBERS, fits_float
from shandy.data.table.codecs import Values, as_series, as_values

WIDE = 64
"""With more columns, a frame of floats is read faster whole than column by column."""
ALL = slice(None)


class Source:
    """Holds X by reference. Every batch is a fresh copy, so that a model may write to it."""

    names: list[Hashable] | None = None
    is_plain = False
    """Whether all of X is numbers of one dtype, so that batches need no work per column."""

    def __init__(self, data: Any, shape: tuple[int, int] | None = None) -> None:
        self.data = data
        self.n_rows, self.n_columns = (int(size) for size in shape or data.shape)
        self.index: pd.Index[Any] = pd.RangeIndex(self.n_rows)

    def column(self, position: int) -> Values:
        raise NotImplementedError

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        """A batch of these rows, with some columns replaced; where `is_plain`, in any dtype."""
        return self.assemble(
            [
                changed[position] if position in changed else self.column(position)[rows]
                for position in range(self.n_columns)
            ]
        )

    def assemble(self, columns: Sequence[Values]) -> Any:
        """A batch with these columns."""
        raise NotImplementedError

    def numbers(self, rows: Ints) -> Floats:
        """Some rows, with NaN for whatever is not a number."""
        if self.is_plain:
            return self.to_matrix(rows)
        columns = [_as_numbers(self.column(at)[rows]) for at in range(self.n_columns)]
        return np.array(columns).T

    def ones(self, position: int) -> Ints | None:
        """The rows in which a column is 1; None unless it is 0 in all the others."""
        return _ones(self.column(position))

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        """The coordinates of rows, where `is_plain`."""
        return np.asarray(self.take(rows, {}), dtype=np.float64)[:, columns]

    def from_matrix(self, points: Floats) -> Any:
        """A batch from coordinates, where `is_plain`."""
        raise NotImplementedError

    @property
    def row_bytes(self) -> int:
        return 8 * self.n_columns


def _is_plain(numbers: Any) -> bool:
    return numbers.dtype.kind in "fb" or (numbers.dtype.kind in "iu" and fits_float(numbers))


def _as_numbers(values: Values) -> Any:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values
    is_numeric = values.dtype.kind in "biuf" or (
        values.dtype == object and pd.api.types.infer_dtype(values) in OBJECT_NUMBERS
    )
    if not is_numeric or pd.isna(values).any():
        return np.full(len(values), np.nan)
    return np.asarray(values)


def _ones(values: Values) -> Ints | None:
    numbers = _as_numbers(values)
    rows = np.flatnonzero(numbers != 0)
    return rows if (numbers[rows] == 1).all() else None


def _frame(columns: Sequence[Values]) -> pd.DataFrame:
    arrays = [as_series(values) if values.dtype == object else values for values in columns]
    return pd.DataFrame(dict(enumerate(arrays)), copy=False)


class PandasSource(Source):
    def __init__(self, data: pd.DataFrame) -> None:
        super().__init__(data.copy(deep=False))
        self.data.index, self.index = self.index, data.index
        self.names = list(data.columns)
        dtypes = set(data.dtypes)
        self._dtype: Any = dtypes.pop() if len(dtypes) == 1 else None
        self.is_plain = isinstance(self._dtype, np.dtype) and self._dtype.kind == "f"
        self._columns: dict[int, Values] = {}

    def column(self, position: int) -> Values:
        if position not in self._columns:
            self._columns[position] = as_values(self.data.iloc[:, position])
        return self._columns[position]

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        if not self.is_plain:
            return super().take(rows, changed)
        return self._from_block(self._block(rows, changed))

    def assemble(self, columns: Sequence[Values]) -> Any:
        batch = _frame(columns)
        batch.columns = self.data.columns
        return self._like_data(batch)

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        return np.asarray(self._block(rows, {})[:, columns], dtype=np.float64)

    def from_matrix(self, points: Floats) -> Any:
        return self._from_block(points.astype(self._dtype))

    def _block(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        if self.n_columns > WIDE:
            by_column = np.array(self.data.take(rows).to_numpy().T, order="C")
        else:
            by_column = np.empty((self.n_columns, len(rows)), dtype=self._dtype)
            for position in set(range(self.n_columns)) - changed.keys():
                by_column[position] = self.column(position)[rows]
        for position, values in changed.items():
            by_column[position] = values
        return by_column.T

    def _from_block(self, block: Any) -> Any:
        return self._like_data(pd.DataFrame(block, columns=self.data.columns, copy=False))

    def _like_data(self, batch: pd.DataFrame) -> Any:
        return batch if type(self.data) is pd.DataFrame else self.data._constructor(batch)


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

    def column(self, position: int) -> Values:
        return _from_numpy(self.data[:, position])

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        if self.data.dtype.kind in "US":
            return super().take(rows, changed)
        batch = self.data[rows]
        for position, values in changed.items():
            batch[:, position] = values
        return batch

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

    def ones(self, position: int) -> Ints | None:
        columns = self._by_column
        if self._is_flag[position]:
            return np.asarray(
                columns.indices[columns.indptr[position] : columns.indptr[position + 1]]
            )
        return super().ones(position)

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        return np.asarray(self._by_row[rows][:, columns].toarray(), dtype=np.float64)

    def from_matrix(self, points: Floats) -> Any:
        return type(self.data)(points.astype(self.data.dtype, copy=False))


def is_sparse(data: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(data))


def open_source(data: Any, name: str = "X") -> Source:
    if isinstance(data, list | tuple | np.matrix):
        data = _as_array(data, name)
    for method in ("collect", "compute"):  # a lazy table, whose shape may be lazy too
        if callable(getattr(type(data), method, None)):
            raise InputTypeError(
                f"{name} is a {type(data).__name__} that has no rows yet; pass {name}.{method}(), "
                "or a sample of it."
            )
    shape = getattr(data, "shape", None)
    if shape is not None and 0 in shape:
        raise ShandyError(f"{name} is empty (shape {tuple(shape)}); pass a table with data in it.")
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        return RecordSource(data)
    if shape is not None and len(shape) != 2:
        raise ShandyError(
            f"{name} must have rows and columns, but its shape is {tuple(shape)}; "
            "pass a two-dimensional table."
        )
    if isinstance(data, pd.DataFrame):
        return PandasSource(data)
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "fiub":
        return MaskedSource(data)
    if isinstance(data, np.ndarray):
        return NumpySource(data)
    if is_sparse(data):
        return SparseSource(data)
    kind = type(data).__name__
    if shape is not None and hasattr(data, "__arrow_c_stream__"):
        from shandy.data.table.arrow import open_arrow

        try:
            return open_arrow(data)
        except (TypeError, ValueError, ImportError) as error:
            raise InputTypeError(
                f"{name} is a {kind} that cannot be read as an Arrow table "
                f"({shorten(str(error).strip(), 80)}); pass it as a pandas DataFrame."
            ) from error
    raise InputTypeError(
        f"{name} is a {kind}; pass a pandas or polars DataFrame, an Arrow table, a NumPy array "
        "or a SciPy sparse matrix."
    )


def _as_array(rows: Any, name: str) -> Any:
    try:
        array = np.asarray(rows)
    except ValueError as error:
        raise ShandyError(
            f"The rows of {name} differ in length; give each every column."
        ) from error
    # NumPy would turn the numbers beside a string into strings.
    return np.array(rows, dtype=object) if array.dtype.kind in "US" else array
