"""What every container of X can do, and how a pandas DataFrame does it."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import MEGABYTE, Cache, cached
from shandy.data.table.codecs import Values, as_series, as_values
from shandy.data.table.codecs.choice import OBJECT_NUMBERS

WIDE = 64
"""With more columns, a frame of floats is read faster whole than column by column."""
SMALL_CELLS = 2**19
"""A frame of floats with no more values is copied into one array."""
ALL = slice(None)


class Source:
    """Holds X by reference. Every batch is a fresh copy, so that a model may write to it."""

    names: list[Hashable] | None = None
    is_plain = False
    """Whether X is whole arrays of numbers, so that batches need no work per column."""
    has_one_dtype = True
    """Where `is_plain`; the arrays of a dict may differ."""
    matrix: Any = None
    """All of X as a NumPy array of numbers, where X is small or that takes no copy."""

    def __init__(self, data: Any, shape: tuple[int, int] | None = None) -> None:
        self.data = data
        self.n_rows, self.n_columns = (int(size) for size in shape or data.shape)
        self.index: pd.Index[Any] = pd.RangeIndex(self.n_rows)
        self._columns: dict[int, Values] = {}
        self.cache = Cache(192 * MEGABYTE)

    def column(self, position: int) -> Values:
        if self.matrix is not None:
            return self.matrix[:, position]
        if position not in self._columns:
            self._columns[position] = self._read(position)
        return self._columns[position]

    def _read(self, position: int) -> Values:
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

    def block(self, rows: Ints) -> Any:
        """A copy of these rows as one NumPy array, where X is dense and `is_plain`; else None."""
        return None

    def from_block(self, block: Any) -> Any:
        """A batch that takes such an array over."""
        return block

    def numbers(self, rows: Ints) -> Floats:
        """Some rows, with NaN for whatever is not a number."""
        if self.matrix is not None:
            return np.asarray(self.matrix[rows], dtype=np.float64)
        if self.is_plain:
            return self.to_matrix(rows)
        columns = [_as_numbers(self.column(at)[rows]) for at in range(self.n_columns)]
        return np.array(columns, dtype=np.float64).T

    def off_and_on(self, position: int) -> tuple[float, float]:
        """A column's two values if it is a flag: 0 and 1, or what standardising made of them."""
        numbers = _as_numbers(self.column(position))
        if numbers.dtype.kind != "f" or numbers[0] == 0 or not numbers.min() < 0 < numbers.max():
            return 0, 1
        return float(numbers.min()), float(numbers.max())

    @cached
    def flag(self, position: int) -> Bools | None:
        """For each row, whether a column is on; None unless it is off in all the others."""
        return self._read_flag(position)

    def _read_flag(self, position: int) -> Bools | None:
        numbers = np.ascontiguousarray(_as_numbers(self.column(position)))
        if numbers.dtype == bool:
            return numbers
        is_off, is_on = (numbers == value for value in self.off_and_on(position))
        return is_on if (is_off | is_on).all() else None

    def ones(self, position: int) -> Ints | None:
        """`flag` as the positions of the rows that are on."""
        is_on = self.flag(position)
        return None if is_on is None else np.flatnonzero(is_on)

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        """The coordinates of rows, where `is_plain`."""
        return np.asarray(self.take(rows, {}), dtype=np.float64)[:, columns]

    def from_matrix(self, points: Floats) -> Any:
        """A batch from coordinates, where `is_plain`."""
        raise NotImplementedError

    @property
    def row_bytes(self) -> int:
        return 8 * self.n_columns + self.text_bytes

    @cached_property
    def text_bytes(self) -> int:
        """What strings add to an average row, since a batch may hold copies of them."""
        columns = () if self.is_plain else map(self.column, range(self.n_columns))
        sizes = (values.nbytes for values in columns if values.dtype.kind in "OU")
        return int(sum(sizes) // self.n_rows)


def _as_numbers(values: Values) -> Any:
    """A NumPy array of numbers; all NaN unless every value is one."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values
    if isinstance(values, pd.Categorical) and values.categories.tolist() == [0, 1]:
        return np.where(values.codes < 0, np.nan, values.codes)
    is_numeric = values.dtype.kind in "biuf" or (
        values.dtype == object and pd.api.types.infer_dtype(values) in OBJECT_NUMBERS
    )
    if not is_numeric or pd.isna(values).any():
        return np.full(len(values), np.nan)
    numbers = np.asarray(values)  # among objects, an integer can be too large for a float
    return numbers.clip(-1e308, 1e308).astype(np.float64) if numbers.dtype == object else numbers


def _by_dtype(columns: Sequence[Any]) -> pd.DataFrame:
    """A frame with one array for the numbers of each dtype, since pandas is slow with many."""
    places: dict[Any, list[int]] = {}
    for at, values in enumerate(columns):
        is_numbers = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
        places.setdefault(values.dtype if is_numbers else "other", []).append(at)
    frames = [pd.DataFrame({at: columns[at] for at in places.pop("other", [])})]
    for same in places.values():
        block = np.array([columns[at] for at in same]).T
        frames.append(pd.DataFrame(block, columns=same, copy=False))
    return pd.concat([each for each in frames if each.shape[1]], axis=1).sort_index(axis=1)


class PandasSource(Source):
    def __init__(self, data: pd.DataFrame) -> None:
        super().__init__(data.copy(deep=False))
        self.data.index, self.index = self.index, data.index
        self.names = list(data.columns)
        dtypes = set(data.dtypes)
        self._dtype: Any = dtypes.pop() if len(dtypes) == 1 else None
        self.is_plain = isinstance(self._dtype, np.dtype) and self._dtype.kind == "f"
        is_numeric = isinstance(self._dtype, np.dtype) and self._dtype.kind in "biuf"
        if self.is_plain and data.size <= SMALL_CELLS:
            self.matrix = np.asfortranarray(self.data.to_numpy())
        # If one row comes without a copy, pandas holds all columns in one array.
        elif is_numeric and np.may_share_memory(self.data.iloc[:1].to_numpy(), self._read(0)):
            self.matrix = self.data.to_numpy()

    def _read(self, position: int) -> Values:
        return as_values(self.data.iloc[:, position])

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        if not self.is_plain:
            return super().take(rows, changed)
        return self.from_block(self._block(rows, changed))

    def assemble(self, columns: Sequence[Values]) -> Any:
        arrays = [as_series(values) if values.dtype == object else values for values in columns]
        is_wide = len(arrays) > WIDE
        batch = _by_dtype(arrays) if is_wide else pd.DataFrame(dict(enumerate(arrays)), copy=False)
        batch.columns = self.data.columns
        return self._like_data(batch)

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        return np.asarray(self._block(rows, {})[:, columns], dtype=np.float64)

    def from_matrix(self, points: Floats) -> Any:
        return self.from_block(points.astype(self._dtype))

    def block(self, rows: Ints) -> Any:
        return self._block(rows, {}) if self.is_plain else None

    def _block(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        if self.matrix is not None and self.matrix.flags.f_contiguous:
            by_column = self.matrix.T.take(rows, axis=1)
        elif self.n_columns > WIDE:
            by_column = np.array(self.data.take(rows).to_numpy().T, order="C")
        else:
            by_column = np.empty((self.n_columns, len(rows)), dtype=self._dtype)
            for position in set(range(self.n_columns)) - changed.keys():
                by_column[position] = self.column(position)[rows]
        for position, values in changed.items():
            by_column[position] = values
        return by_column.T

    def from_block(self, block: Any) -> Any:
        return self._like_data(pd.DataFrame(block, columns=self.data.columns, copy=False))

    def _like_data(self, batch: pd.DataFrame) -> Any:
        return batch if type(self.data) is pd.DataFrame else self.data._constructor(batch)
