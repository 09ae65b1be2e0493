"""Sequences and dicts of arrays as a table, with a feature for each variable at each step."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import ShandyError
from shandy.data.labels import feature_title
from shandy.data.table.feature import Feature
from shandy.data.table.schema import Schema
from shandy.data.table.sequences.padding import Padding, fill, guess_value, padded_steps
from shandy.data.table.sequences.schema import SequenceSchema
from shandy.data.table.sources import Source, open_source
from shandy.data.table.sources.stacks import Input, StackedSource, to_numpy
from shandy.data.table.table import Table


def open_table(source: Source, names: Any, categorical: Any, groups: Any, padding: Any) -> Table:
    """The kind of table that suits ``source``; the rest are the keywords of a `Dataset`."""
    if not isinstance(source, StackedSource) or source.is_table:
        return Table(source, Schema(source, names, categorical, groups))
    values = {
        key: guess_value(each.cells) if padding == "auto" else padding
        for key, each in source.inputs.items()
        if len(each.shape) == 2 and each.source.is_plain
    }
    schema = SequenceSchema(source, names, categorical, groups)
    return SequenceTable(source, schema, {k: v for k, v in values.items() if v is not None})


class SequenceTable(Table):
    """``pad_values`` holds the value of a padded step, for each input that may have such steps."""

    noun = "variable"
    source: StackedSource
    schema: SequenceSchema
    _held: tuple[Bools, Floats] | None = None
    """Features whose coordinates every batch has, whatever its points say."""

    def __init__(
        self, source: StackedSource, schema: SequenceSchema, pad_values: dict[Hashable, float]
    ) -> None:
        super().__init__(source, schema)
        self.pad_values = pad_values
        self._weigh_real_steps()

    def weigh(self, given: Floats) -> None:
        super().weigh(given)
        self._weigh_real_steps()

    def _weigh_real_steps(self) -> None:
        """A row counts for nothing in the range, grid and histogram of a step that it lacks."""
        weights = np.ones(self.n_rows) if self.weights is None else self.weights
        for each, steps in zip(self._paddings, self._padded_steps.values(), strict=True):
            for step in np.flatnonzero(steps.any(axis=0)):
                real = weights * ~steps[:, step]
                for at in each.features[step] if real.any() else ():
                    self.features[at].weights = real

    def like(self, other: Any, name: str = "X_test") -> "SequenceTable":
        inputs = self.source.inputs
        alike = {
            key: _like(inputs[key], each, name if key is None else f"{name}[{key!r}]")
            for key, each in zip(inputs, self.source.matched(other, name), strict=True)
        }
        return SequenceTable(self._open(alike, name), self.schema, self.pad_values)

    @cached_property
    def variables(self) -> list[Feature]:
        return [
            WholeVariable(self, name, position)
            for position, name in enumerate(self.schema.series, len(self.features))
        ]

    def feature(self, name: Any) -> Feature:
        variable = self.schema.series_name(name)
        whole = (each for each in self.variables if each.name == variable)
        return super().feature(name) if variable is None else next(whole)

    def by_feature(self, edits: Mapping[Any, Any], point: Floats) -> dict[Hashable, Any]:
        """A variable's value holds for all its steps."""
        find = self.schema.find_all
        spelt = {self.names[at]: value for name, value in edits.items() for at in find(name)}
        return super().by_feature(spelt, point)

    def batch(self, points: Floats) -> Any:
        if self._held is not None:
            points = np.where(*self._held, points)
        return super().batch(points)

    def edited_batch(self, rows: Ints, edits: Iterable[tuple[int, int, Floats]]) -> Any:
        """A padded step stays as it is."""
        by_step = []
        for position, start, values in edits:
            feature, some = self.at(position), rows[start : start + len(values)]
            is_whole = isinstance(feature, WholeVariable)
            spread = feature.spread(values) if isinstance(feature, WholeVariable) else {}
            for at, wanted in (spread if is_whole else {position: values}).items():
                if self.pad_values and (is_padded := self._padded_cells[some, at]).any():
                    wanted = np.where(is_padded, self.features[at].coordinates(some), wanted)
                by_step.append((at, start, wanted.copy()))
        return super().edited_batch(rows, by_step)

    def padded(self, points: Floats) -> Bools:
        """Points by features: whether it is at a padded step."""
        is_padded = np.zeros(points.shape, dtype=bool)
        for each in self._paddings:
            is_padded[:, each.features] = each.find(points)[..., None]
        return is_padded

    def lending_to(self, point: Floats) -> "SequenceTable":
        """A table that lends only real values, and whose batches are all padded like ``point``."""
        table = copy.copy(self.filled)
        table._held = self.padded(point[None])[0], point
        return table

    @cached_property
    def filled(self) -> "SequenceTable":
        """With the nearest real step in place of each padded one."""
        if not self.pad_values:
            return self
        data = {key: each.given for key, each in self.source.inputs.items()}
        for key, steps in self._padded_steps.items():
            own = self.source.inputs[key]
            data[key] = own.restore(fill(own.cells, steps))
        table = SequenceTable(self._open(data, "X"), self.schema, {})
        if self.weights is not None:
            table.weigh(self.weights * self.weight_unit)
        return table

    @cached_property
    def _padded_steps(self) -> dict[Hashable, Bools]:
        inputs = self.source.inputs
        return {key: padded_steps(inputs[key].cells, at) for key, at in self.pad_values.items()}

    @cached_property
    def _padded_cells(self) -> Bools:
        is_padded = np.zeros((self.n_rows, len(self.features)), dtype=bool)
        for each, steps in zip(self._paddings, self._padded_steps.values(), strict=True):
            is_padded[:, each.features] = steps[..., None]
        return is_padded

    @cached_property
    def _paddings(self) -> list[Padding]:
        source, paddings = self.source, []
        for key, value in self.pad_values.items():
            own, start = source.inputs[key], source.starts[list(source.inputs).index(key)]
            bounds = self._first_columns.searchsorted([start, start + own.source.n_columns])
            features = np.arange(*bounds).reshape(own.shape[0], -1)
            blank = np.full(1, value, own.cells.dtype)
            step = [self.schema.columns[at].read(lambda _, b=blank: b) for at in features[0]]
            paddings.append(Padding(features, np.concatenate(step)))
        return paddings

    def _open(self, inputs: dict[Hashable, Any], name: str) -> StackedSource:
        source = open_source(inputs if self.source.is_dict else inputs[None], name)
        assert isinstance(source, StackedSource)
        return source


class WholeVariable(Feature):
    """A variable that is set at all its real steps at once. A row's own value is its last one."""

    def __init__(self, table: SequenceTable, name: Hashable, position: int) -> None:
        self._table, self._steps = table, np.array(table.schema.series[name])
        super().__init__(table.features[self._steps[-1]].column, position, table.filled.source)
        self.name, self.weights = name, table.weights

    @property
    def title(self) -> str:
        return f"{feature_title(self.name, self._table.noun)} at all steps"

    def read(self, points: Floats) -> Floats:
        is_padded = self._table.padded(points)[:, self._steps]
        last = self._steps[::-1][is_padded[:, ::-1].argmin(axis=1)]
        return np.asarray(points[np.arange(len(points)), last])

    def write(self, points: Floats, coordinates: Floats) -> None:
        is_padded = self._table.padded(points)
        for at, values in self.spread(coordinates).items():
            points[:, at] = np.where(is_padded[:, at], points[:, at], values)

    def spread(self, coordinates: Floats) -> dict[int, Floats]:
        """The same values as coordinates of each step's feature, which numbers its own levels."""
        if self._table.source.is_plain:
            return dict.fromkeys(self._steps.tolist(), coordinates)
        distinct, places = np.unique(coordinates, return_inverse=True)
        values, features = self.values(distinct), self._table.features
        return {at: features[at].encode(values)[places] for at in self._steps.tolist()}


def _like(own: Input, other: Any, name: str) -> Any:
    """More rows of one input, in its type and dtype."""
    if not isinstance(own.source.data, np.ndarray):
        table = Table.open(own.source.data).like(other if own.shape else np.c_[other], name)
        return own.restore(table.source.data)
    values, dtype = np.asarray(to_numpy(other)), own.source.data.dtype
    if values.shape[1:] != own.shape or not values.size:
        raise ShandyError(
            f"{name} has the shape {values.shape}, but its rows must be {own.shape} as in X; give "
            "the same steps and variables."
        )
    if dtype.kind in "iub" and (values.astype(dtype) != values).any():
        raise ShandyError(
            f"{name} has values that the dtype of X, {dtype}, cannot hold; give both one dtype."
        )
    return own.restore(values.astype(dtype.kind if dtype.kind in "US" else dtype, copy=False))
