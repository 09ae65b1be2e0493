"""The user's table, as features with coordinates, and the way back to batches like X."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError, shorten
from shandy.data.labels import name_text
from shandy.data.table.codecs import Values
from shandy.data.table.columns import DummyGroup
from shandy.data.table.feature import Feature
from shandy.data.table.rows import find_rows, is_label
from shandy.data.table.sampling import WeightedRows
from shandy.data.table.schema import Schema
from shandy.data.table.sources import Source, is_sparse, open_source, select_columns
from shandy.data.table.sources.stacks import to_numpy


class Table(WeightedRows):
    """A *point* is a row as coordinates, one per feature.

    ``context`` holds the columns that the model is not given. They are in no point or batch, and
    their positions follow those of the features.
    """

    noun = "column"
    """What a feature that has only a number is called."""

    def __init__(self, source: Source, schema: Schema, features: Iterable[Feature] = ()) -> None:
        super().__init__(source.n_rows, source.cache)
        self.source = source
        self.schema = schema
        self.features = list(features) or [
            Feature(column, at, source) for at, column in enumerate(schema.columns)
        ]
        self.names = [feature.name for feature in self.features]
        self.context: list[Feature] = []

    def weigh(self, given: Floats) -> None:
        super().weigh(given)
        for column in self.columns:
            column.weights = self.weights

    @classmethod
    def open(
        cls,
        X: Any,
        feature_names: Iterable[Hashable] | None = None,
        categorical_features: Any = None,
        feature_groups: Mapping[Hashable, Iterable[Hashable]] | None = MappingProxyType({}),
    ) -> "Table":
        """With ``feature_groups=None``, dummy columns are recognised."""
        source = open_source(X)
        return cls(source, Schema(source, feature_names, categorical_features, feature_groups))

    def like(self, other: Any, name: str = "X_test") -> "Table":
        """More rows with the same features; their batches take the type and dtypes of X."""
        source = open_source(other, name)
        order = self.schema.match(source.names, source.n_columns, name)
        own = self.source
        if is_sparse(own.data) and is_sparse(source.data):
            data = select_columns(source, order) if self.schema.taken else source.data
            return Table(open_source(_conform_sparse(data, own.data, name)), self.schema)
        is_alike = type(source.data) is type(own.data) and order == list(range(source.n_columns))
        if (
            is_alike
            and own.is_plain
            and source.is_plain
            and source.column(0).dtype == own.column(0).dtype
        ):
            return Table(source, self.schema)

        def read(position: int) -> Values:
            return source.column(order[position])

        columns: dict[int, Values] = {}
        for column in self.schema.columns:
            column.widen(read)
            columns |= column.write(column.read_foreign(read))
        conformed = open_source(own.assemble([columns[at] for at in range(own.n_columns)]), name)
        conformed.index = source.index
        return Table(conformed, self.schema)

    def feature(self, name: Any) -> Feature:
        return self.features[self.schema.find(name)]

    @cached_property
    def variables(self) -> list[Feature]:
        """For sequences, each variable at all its steps. Their positions follow the features'."""
        return []

    def at(self, position: int) -> Feature:
        """A feature, or a whole variable."""
        extra = position - len(self.features)
        return self.features[position] if extra < 0 else self.variables[extra]

    @property
    def columns(self) -> list[Feature]:
        """All that describes a row, by position: the features, then the context."""
        return self.features + self.context

    def column(self, name: Any) -> Feature:
        """A feature, or a context column."""
        own = self.schema.context_name(name)
        found = (each for each in self.context if own is not None and each.name == own)
        return next(found, None) or self.feature(name)

    def pick(self, name: Any) -> tuple[Feature, ...]:
        """One feature, or the two of a pair."""
        is_pair = isinstance(name, list) or (
            isinstance(name, tuple) and not self.schema.is_name(name)
        )
        if not is_pair:
            return (self.feature(name),)
        pair = tuple(map(self.feature, name))
        if len(pair) == 2 and pair[0] is pair[1] and name[0] != name[1]:
            raise ShandyError(f"Both of {name!r} are the feature {pair[0].name!r}; name it alone.")
        if len(pair) != 2 or pair[0] is pair[1]:
            raise ShandyError(f"feature must be one name or two different ones, not {name!r}.")
        return pair

    def positions(self, rows: Any, name: str = "row") -> Ints:
        """The rows that a user names by position, by index label or by a mask."""
        return find_rows(self.source.index, rows, name)

    def position(self, row: Any, name: str = "row") -> int:
        found = self.positions(row, name)
        if len(found) != 1:
            raise ShandyError(
                f"{name} is {shorten(repr(row))}, which means {len(found):,} rows; "
                "give the position of one."
            )
        return int(found[0])

    def row_labels(self, rows: Ints) -> list[str]:
        return [name_text(label) for label in self.source.index.take(rows)]

    def points(self, rows: Ints) -> Floats:
        """Rows by features."""
        if not self.source.is_plain:
            return np.array([feature.coordinates(rows) for feature in self.features]).T
        if not self.schema.groups:
            return self.source.to_matrix(rows)
        points = self.source.to_matrix(rows, self._first_columns)
        for feature in map(self.feature, self.schema.groups):
            points[:, feature.position] = feature.coordinates(rows)
        return points

    def locate(self, row: Any) -> tuple[Floats, int | None]:
        """The point of a user's ``row``, and its position unless it was typed in."""
        row = to_numpy(row)
        is_one = pd.api.types.is_scalar(row) or (isinstance(row, np.ndarray) and not row.ndim)
        # A tuple with a value for each column is the row itself, even if it is also a label.
        if is_one or (is_label(self.source.index, row) and len(row) != self.source.n_columns):
            position = self.position(row)
            return self.points(np.array([position]))[0], position
        reader = self.schema.row_reader(row)
        return np.concatenate([each.read_foreign(reader) for each in self.schema.columns]), None

    def by_feature(self, edits: Mapping[Any, Any], point: Floats) -> dict[Hashable, Any]:
        """A user's edits to ``point`` by the features' names. A dummy sets its group's level."""
        named: dict[Hashable, Any] = {}
        for name, value in edits.items():
            feature, member = self.feature(name), self.schema.member(name)
            if member is None:
                named[feature.name] = value
                continue
            (flag,) = member.encode([value])
            if flag not in (0, 1):
                raise ShandyError(f"{name!r} is a dummy of {feature.name!r}; set it to 0 or 1.")
            if flag:
                named[feature.name] = member.name
            elif feature.encode([member.name]) == point[feature.position]:
                named.setdefault(feature.name, DummyGroup.NONE)
        return named

    def record(self, point: Floats) -> Any:
        """A point as a one-row table like X."""
        return self.batch(point[None, :])

    def batch(self, points: Floats) -> Any:
        """Points as a table with the type, columns and dtypes of X."""
        if self.source.is_plain:
            return self.source.from_matrix(self._spread(points) if self.schema.groups else points)
        columns = self._write(dict(enumerate(points.T)))
        return self.source.assemble([columns[at] for at in range(self.source.n_columns)])

    def changed_batch(self, rows: Ints, changes: Mapping[int, Floats]) -> Any:
        """These rows, with the features at some positions set to other coordinates."""
        return self.source.take(rows, self._write(changes))

    def edited_batch(self, rows: Ints, edits: Iterable[tuple[int, int, Floats]]) -> Any:
        """As `changed_batch`, by stretches: a feature, the first place, and the coordinates."""
        if (block := self.source.block(rows)) is not None:
            for feature, start, values in edits:
                for position, written in self._write({feature: values}).items():
                    block[start : start + len(values), position] = written
            return self.source.from_block(block)
        changed: dict[int, Floats] = {}
        for feature, start, values in edits:
            if feature not in changed:
                is_all = len(values) == len(rows)
                changed[feature] = values if is_all else self._own_values(feature, rows)
            changed[feature][start : start + len(values)] = values
        return self.changed_batch(rows, changed)

    def _own_values(self, feature: int, rows: Ints) -> Floats:
        """A copy, read from the whole column where the rows repeat."""
        read = self.features[feature].coordinates
        return read().take(rows) if len(rows) > self.n_rows else np.require(read(rows), None, "W")

    def describe(self, point: Floats) -> str:
        """A point in words, for messages."""
        pairs = [
            f"{shorten(feature.title, 30)} = {shorten(feature.label(point[feature.position]), 30)}"
            for feature in self.features[:20]
        ]
        return ", ".join(pairs) + (", …" if len(self.features) > 20 else "")

    @cached_property
    def _first_columns(self) -> Ints:
        return np.array([column.positions[0] for column in self.schema.columns])

    def _spread(self, points: Floats) -> Floats:
        """Points as the columns of a plain source."""
        by_column = np.zeros((self.source.n_columns, len(points)))
        by_column[self._first_columns] = points.T
        groups = {at: points[:, at] for at in map(self.schema.find, self.schema.groups)}
        for position, dummy in self._write(groups).items():
            by_column[position] = dummy
        return by_column.T

    def _write(self, changes: Mapping[int, Floats]) -> dict[int, Values]:
        columns: dict[int, Values] = {}
        for position, coordinates in changes.items():
            column = self.schema.columns[position]
            columns |= (column.write_plain if self.source.is_plain else column.write)(coordinates)
        return columns


def _conform_sparse(other: Any, own: Any, name: str) -> Any:
    """``other`` in the format and dtype of ``own``, without making it dense."""
    stored = other.tocsr()
    if own.dtype.kind != "f" and (stored.data.astype(own.dtype) != stored.data).any():
        raise ShandyError(
            f"{name} has values that the dtype of X, {own.dtype}, cannot hold; give both one dtype."
        )
    return type(own)(stored.astype(own.dtype, copy=False))
