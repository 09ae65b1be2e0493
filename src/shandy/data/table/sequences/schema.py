"""The names in sequences and dicts of arrays: variables, and a key for each of their steps."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import plain
from shandy.core.errors import InputTypeError, ShandyError, shorten, suggestion
from shandy.data.labels import Step, has_step
from shandy.data.table.codecs.conform import objects
from shandy.data.table.columns import Column, DummyGroup, Reader
from shandy.data.table.schema import Declared, Schema, declared_groups
from shandy.data.table.sources import open_source
from shandy.data.table.sources.stacks import Input, StackedSource, to_numpy


class SequenceSchema(Schema):
    """A *variable* of a sequence is a column for each step; one of a flat input is one column.

    ``series`` gives the positions of the features of each variable that has steps, in their order.
    """

    _source: StackedSource

    def __init__(
        self, source: StackedSource, feature_names: Any, categorical_features: Any, groups: Any
    ) -> None:
        self._by_input = _variable_names(source, feature_names)
        self._variables = [name for names in self._by_input for name in names]
        keys: list[Hashable] = []
        for each, names in zip(source.inputs.values(), self._by_input, strict=True):
            steps = range(each.shape[0]) if len(each.shape) == 2 else ()
            keys += [(name, Step(step)) for step in steps for name in names] or names
        if len(set(self._variables)) < len(self._variables):
            raise ShandyError("Two variables have one name; make feature_names unique.")
        self._columns_of = _by_variable(keys)
        self._declared = declared_groups(groups)
        super().__init__(source, keys, categorical_features, {})

    def _set_columns(self, columns: list[Column]) -> None:
        super()._set_columns(columns)
        self.series = {
            name: positions
            for name, positions in _by_variable([column.name for column in columns]).items()
            if has_step(columns[positions[0]].name)
        }

    def find(self, name: Any) -> int:
        """A negative step counts from the end, and a variable on its own is refused."""
        if _is_key(name) and name[0] in self.series:
            return _at_step(self.series[name[0]], name)
        return super().find(name)

    def find_all(self, name: Any) -> list[int]:
        """A variable stands for all its steps, and ``(variable, range)`` for some."""
        if _is_window(name):
            return [self.find((name[0], step)) for step in name[1]]
        variable = self.series_name(name)
        return super().find_all(name) if variable is None else self.series[variable]

    def series_name(self, name: Any) -> Hashable | None:
        """The key of ``series`` that ``name`` means. A dummy stands for its group."""
        if not pd.api.types.is_hashable(name) or _is_key(name):
            return None
        if name not in self.series:
            with suppress(ShandyError):
                key = self._column_names[self._variable_columns(name)[0]]
                key = self._owners.get(key, key)
                return key[0] if has_step(key) else None
        return next((own for own in self.series if own == name), None)

    def is_name(self, name: Any) -> bool:
        return _is_key(name) or _is_window(name) or super().is_name(name)

    def listed(self, columns: Any, keyword: str) -> set[int]:
        """Variables, by name, by position or as a mask."""
        is_many = pd.api.types.is_list_like(columns) and not self.is_name(columns)
        names = [] if columns is None else plain(columns if is_many else [columns])
        if names and all(type(each) is bool for each in names):
            if len(names) != len(self._variables):
                raise ShandyError(
                    f"{keyword} is a mask of {len(names)} but X has {len(self._variables)} "
                    "variables; give one flag per variable, or names."
                )
            names = [name for name, flag in zip(self._variables, names, strict=True) if flag]
        return {
            position
            for name in names
            for position in (
                [self._find_column(name, ())] if _is_key(name) else self._variable_columns(name)
            )
        }

    def row_reader(self, row: Any) -> Reader:
        """Read what ``X[i]`` or ``X[[i]]`` would give, or else a value for each column."""
        source, row = self._source, to_numpy(row)
        if isinstance(row, Mapping | pd.Series):
            is_flat = len(row) >= source.n_columns and all(key in row for key in self._places)
        else:
            is_list = isinstance(row, list | tuple) and len(row) == source.n_columns
            is_flat = is_list and all(map(pd.api.types.is_scalar, row))
        if is_flat and not (source.is_dict and isinstance(row, Mapping)):
            return super().row_reader(row)
        inputs = zip(
            source.matched(row, "row"), source.inputs.values(), self._by_input, strict=True
        )
        cells = [column for each in inputs for column in _row_cells(*each)[:, None]]
        return cells.__getitem__

    def _variable_columns(self, name: Any) -> list[int]:
        if pd.api.types.is_hashable(name) and name in self._columns_of:
            return self._columns_of[name]
        if isinstance(name, Integral) and 0 <= int(name) < len(self._variables):
            return self._columns_of[self._variables[int(name)]]
        raise ShandyError(
            f"There is no variable {shorten(repr(name))}: {suggestion(name, self._variables)}"
        )

    def _find_column(self, name: Any, known: Iterable[Hashable], by_place: bool = False) -> int:
        if _is_key(name):
            columns = self._variable_columns(name[0])
            if not has_step(self._column_names[columns[0]]):
                raise ShandyError(f"{shorten(repr(name[0]))} has no steps; name it alone.")
            return _at_step(columns, name)
        first, *_ = self._variable_columns(name)
        if has_step(self._column_names[first]):
            raise ShandyError(
                f"{shorten(repr(name))} has a value at each step; name one, as in ({name!r}, -1)."
            )
        return first

    def _dummy_groups(self, declared: Declared | None) -> dict[Hashable, DummyGroup]:
        """Found among each input's variables, with its steps as rows, and so alike at all steps."""
        groups: dict[Hashable, DummyGroup] = {}
        source = self._source
        for each, names, start in zip(
            source.inputs.values(), self._by_input, source.starts, strict=False
        ):
            has_steps, flat = len(each.shape) == 2, each.source
            if has_steps:
                flat = open_source(flat.data.reshape(-1, len(names)))
            own = self._declared and {
                name: members
                for name, members in self._declared.items()
                if all(member in names for member in members)
            }
            wanted = None if self._declared and not own else own
            for name, group in Schema(flat, names, None, wanted).groups.items():
                for step, first in enumerate(range(0, each.source.n_columns, len(names))):
                    key = (name, Step(step)) if has_steps else name
                    members = [
                        Column(source, start + first + at, names[at]) for at in group.positions
                    ]
                    groups[key] = DummyGroup(key, members, is_declared=False)
        return groups


def _is_key(name: Any) -> bool:
    """Whether it has the form ``(variable, step)``."""
    if not (isinstance(name, tuple) and len(name) == 2):
        return False
    return isinstance(name[1], Integral) and pd.api.types.is_scalar(name[0])


def _is_window(name: Any) -> bool:
    return isinstance(name, tuple) and len(name) == 2 and isinstance(name[1], range)


def _at_step(positions: Sequence[int], key: tuple[Any, int]) -> int:
    count = len(positions)
    if not -count <= key[1] < count:
        raise ShandyError(
            f"{shorten(repr(key[0]))} has no step {key[1]}; give one from 0 to {count - 1}, or "
            "from -1 for the last."
        )
    return positions[key[1]]


def _by_variable(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    positions: dict[Hashable, list[int]] = {}
    for position, key in enumerate(keys):
        positions.setdefault(key[0] if has_step(key) else key, []).append(position)
    return positions


def _variable_names(source: StackedSource, given: Any) -> list[list[Any]]:
    """For each input. ``given`` is one list for all inputs, or a dict of lists for some."""
    own = [_own_names(key, each) for key, each in source.inputs.items()]
    if given is None:
        return own
    if source.is_dict and isinstance(given, Mapping):
        for key in given.keys() - source.inputs.keys():
            raise ShandyError(f"X has no input {key!r} to name: {suggestion(key, source.inputs)}")
        return [
            _counted(given.get(key, names), len(names), f"X[{key!r}]")
            for key, names in zip(source.inputs, own, strict=True)
        ]
    names = iter(_counted(given, sum(map(len, own)), "X"))
    return [[next(names) for _ in each] for each in own]


def _own_names(key: Hashable, each: Input) -> list[Any]:
    count = each.shape[-1] if each.shape else 1
    if key is None:
        return list(range(count))
    if each.shape and each.source.names:
        return list(each.source.names)
    return [key] if count == 1 else [f"{key} {at}" for at in range(count)]


def _counted(names: Any, count: int, what: str) -> list[Any]:
    if not pd.api.types.is_list_like(names):
        raise InputTypeError("feature_names must be a list; give one name per variable.")
    if len(listed := plain(names)) != count:
        raise ShandyError(
            f"feature_names has {len(listed)} names but {what} has {count} variables; give one "
            "name per variable."
        )
    return listed


def _row_cells(row: Any, own: Input, names: list[Any]) -> Any:
    """One row of one input, flat."""
    row = to_numpy(row)
    if isinstance(row, pd.DataFrame | pd.Series | Mapping):
        for known in (own.source.names, names):
            if known and all(name in row for name in known):
                named: Any = row
                row = np.array([named[name] for name in known], dtype="O").T
                break
    cells = row if isinstance(row, np.ndarray) else np.array(row, dtype=object)
    if cells.shape not in (own.shape, (1, *own.shape)):
        raise ShandyError(
            f"row has the shape {cells.shape} where a row of X has {own.shape}; give one row like "
            "those of X, or its position."
        )
    is_own = isinstance(own.source.data, np.ndarray) and cells.dtype.kind == "f"
    if is_own and own.source.data.dtype.kind == "f":  # far quicker than cell by cell
        return cells.ravel().astype(own.source.data.dtype)
    return objects(cells.ravel())
