"""The user's table, as features with coordinates, and the way back to batches like X."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.core.memo import MEGABYTE, Memo
from shandy.data.codecs import Values
from shandy.data.feature import Feature
from shandy.data.schema import Schema
from shandy.data.sources import Source, is_sparse, open_source
from shandy.data.text import name_text


class Table:
    """A *point* is a row as coordinates, one per feature."""

    def __init__(self, source: Source, schema: Schema) -> None:
        self.source = source
        self.schema = schema
        self.n_rows = source.n_rows
        self.memo = Memo(192 * MEGABYTE)
        self.features = [
            Feature(column, position, source, self.memo)
            for position, column in enumerate(schema.columns)
        ]
        self.names = [feature.name for feature in self.features]

    @classmethod
    def open(
        cls,
        X: Any,
        feature_names: Iterable[Hashable] | None = None,
        categorical_features: Any = None,
        feature_groups: Mapping[Hashable, Iterable[Hashable]] | None = None,
    ) -> "Table":
        source = open_source(X)
        return cls(source, Schema(source, feature_names, categorical_features, feature_groups))

    def like(self, other: Any, name: str = "X_test") -> "Table":
        """More rows with the same features; their batches take the type and dtypes of X."""
        source = open_source(other, name)
        order = self.schema.match(source.names, source.n_columns, name)
        own = self.source
        if is_sparse(own.data) and is_sparse(source.data):
            return Table(open_source(_conform_sparse(source.data, own.data, name)), self.schema)
        is_alike = type(source.data) is type(own.data) and order == list(range(source.n_columns))
        if (
            is_alike
            and own.is_plain
            and source.is_plain
            and source.column(0).dtype == own.column(0).dtype
        ):
            return Table(source, self.schema)
        columns: dict[int, Values] = {}
        for column in self.schema.columns:
            columns |= column.write(column.read_foreign(lambda at: source.column(order[at])))
        conformed = open_source(own.assemble([columns[at] for at in range(own.n_columns)]), name)
        conformed.index = source.index
        return Table(conformed, self.schema)

    def feature(self, name: Any) -> Feature:
        return self.features[self.schema.find(name, self.names)]

    def pick(self, name: Any) -> tuple[Feature, ...]:
        """One feature, or the two of a pair."""
        is_pair = isinstance(name, list) or (isinstance(name, tuple) and name not in self.names)
        if not is_pair:
            return (self.feature(name),)
        pair = tuple(map(self.feature, name))
        if len(pair) != 2 or pair[0] is pair[1]:
            raise ShandyError(f"feature must be one name or two different ones, not {name!r}.")
        return pair

    def sample(self, size: int | None, seed: int) -> Ints:
        """Ascending positions. With one seed, a smaller sample lies within a larger one."""
        if size is None or size >= self.n_rows:
            return np.arange(self.n_rows)
        shuffled = self.memo.get(
            ("shuffled", seed), lambda: np.random.default_rng(seed).permutation(self.n_rows)
        )
        return np.sort(shuffled[:size])

    def positions(self, rows: Any, name: str = "row") -> Ints:
        """Check a user's row positions; negative ones count from the end."""
        if isinstance(rows, range) and rows:  # its ends are checked before it is spelt out
            self.positions([rows[0], rows[-1]], name)
        given = np.atleast_1d(np.asarray(rows))
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise InputTypeError(
                f"{name} must be given by position, as in X.iloc, not as {shorten(repr(rows))}."
            )
        outside = given[(given < -self.n_rows) | (given >= self.n_rows)]
        if outside.size:
            raise ShandyError(
                f"Row {outside[0]} is out of range: the table has {self.n_rows:,} rows, "
                f"so give a position from 0 to {self.n_rows - 1}."
            )
        return given.astype(np.intp) % self.n_rows

    def row_labels(self, rows: Ints) -> list[str]:
        return [name_text(label) for label in self.source.index.take(rows)]

    def points(self, rows: Ints) -> Floats:
        """Rows by features."""
        if self._is_matrix:
            return self.source.to_matrix(rows)
        return np.array([feature.coordinates(rows) for feature in self.features]).T

    def locate(self, row: Any) -> tuple[Floats, int | None]:
        """The point of a user's ``row``, and its position unless it was typed in."""
        if pd.api.types.is_scalar(row) or (isinstance(row, np.ndarray) and not row.ndim):
            position = self.positions(row)
            return self.points(position)[0], int(position[0])
        reader = self.schema.row_reader(row)
        return np.concatenate([each.read_foreign(reader) for each in self.schema.columns]), None

    def record(self, point: Floats) -> Any:
        """A point as a one-row table like X."""
        return self.batch(point[None, :])

    def batch(self, points: Floats) -> Any:
        """Points as a table with the type, columns and dtypes of X."""
        if self._is_matrix:
            return self.source.from_matrix(points)
        columns = self._write(dict(enumerate(points.T)))
        return self.source.assemble([columns[at] for at in range(self.source.n_columns)])

    def changed_batch(self, rows: Ints, changes: Mapping[int, Floats]) -> Any:
        """These rows, with the features at some positions set to other coordinates."""
        return self.source.take(rows, changes if self._is_matrix else self._write(changes))

    def describe(self, point: Floats) -> str:
        """A point in words, for messages."""
        pairs = [
            f"{shorten(feature.title, 30)} = {shorten(feature.label(point[feature.position]), 30)}"
            for feature in self.features[:20]
        ]
        return ", ".join(pairs) + (", …" if len(self.features) > 20 else "")

    @property
    def _is_matrix(self) -> bool:
        return self.source.is_plain and not self.schema.has_groups

    def _write(self, changes: Mapping[int, Floats]) -> dict[int, Values]:
        columns: dict[int, Values] = {}
        for position, coordinates in changes.items():
            columns |= self.schema.columns[position].write(coordinates)
        return columns


def _conform_sparse(other: Any, own: Any, name: str) -> Any:
    """``other`` in the format and dtype of ``own``, without making it dense."""
    stored = other.tocsr()
    if own.dtype.kind != "f" and (stored.data.astype(own.dtype) != stored.data).any():
        raise ShandyError(
            f"{name} has values that the dtype of X, {own.dtype}, cannot hold; give both one dtype."
        )
    return type(own)(stored.astype(own.dtype, copy=False))
