"""The names of X's features, and how other tables and typed-in rows are matched to them."""

import copy
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from shandy.core.arrays import plain
from shandy.core.errors import InputTypeError, ShandyError, shorten, suggestion
from shandy.core.rules import one_or_many
from shandy.data.table.codecs.conform import objects
from shandy.data.table.columns import Column, DummyGroup, Reader
from shandy.data.table.dummies import find_dummies
from shandy.data.table.sources import Source, is_sparse, open_source
from shandy.data.table.sources.stacks import to_numpy

Declared: TypeAlias = dict[Hashable, list[Any]]


class Schema:
    """``whole`` is that of all of X, where the model is given only the columns ``taken``."""

    def __init__(
        self,
        source: Source,
        feature_names: Iterable[Hashable] | None,
        categorical_features: Any,
        feature_groups: Any,
        whole: "Schema | None" = None,
        taken: Sequence[int] = (),
    ) -> None:
        self._source, self._whole, self.taken = source, whole, list(taken)
        if feature_names is not None and not pd.api.types.is_list_like(feature_names):
            raise InputTypeError("feature_names must be a list; give one name per column.")
        given = source.names if feature_names is None else plain(feature_names)
        self._column_names: list[Any] = list(range(source.n_columns)) if given is None else given
        if len(self._column_names) != source.n_columns:
            raise ShandyError(
                f"feature_names has {len(self._column_names)} names but X has "
                f"{source.n_columns} columns; give one name per column."
            )
        _refuse_repeats(source.names or [], "X")
        _refuse_repeats(self._column_names, "feature_names")
        self._places = {name: position for position, name in enumerate(self._column_names)}
        self._singles = [Column(source, at, name) for name, at in self._places.items()]
        declared = declared_groups(feature_groups)
        self.groups = self._dummy_groups(declared)
        owners = {at: group for group in self.groups.values() for at in group.positions}
        every = (owners.get(at, column) for at, column in enumerate(self._singles))
        self._set_columns(list(dict.fromkeys(every)))
        if self.groups:
            _refuse_repeats([column.name for column in self.columns], "X with its feature_groups")
        self._owners = {self._column_names[at]: group.name for at, group in owners.items()}
        for members in (declared or {}).values():
            for member in members:
                self.find(member)  # refuses an unknown name
        for position in self.listed(categorical_features, "categorical_features"):
            self._singles[position].declared_categorical = True

    def _set_columns(self, columns: list[Column]) -> None:
        self.columns = columns
        self._features = {column.name: at for at, column in enumerate(columns)}

    def with_columns(self, columns: list[Column]) -> "Schema":
        """For the same X, with these as its features."""
        other = copy.copy(self)
        other._set_columns(columns)
        return other

    def narrowed(self, source: Source, taken: Sequence[int], feature_groups: Any) -> "Schema":
        """For a ``source`` that has only these columns."""
        names = [self._column_names[at] for at in taken]
        are_levels = [self._singles[at].declared_categorical for at in taken]
        return Schema(source, names, are_levels, feature_groups, self, taken)

    def context_name(self, name: Any) -> Hashable | None:
        """The name of the column that ``name`` means, if the model is not given it."""
        with suppress(ShandyError):
            if self._whole and (at := self._whole._find_column(name, ())) not in self.taken:
                return self._whole.columns[at].name
        return None

    def find(self, name: Any) -> int:
        """The position of a feature. A dummy column stands for its group."""
        if not isinstance(name, Hashable) or name not in self._features:
            name = self._column_names[self._find_column(name, self._features)]
            name = self._owners.get(name, name)
        return self._features[name]

    def find_all(self, name: Any) -> list[int]:
        """The features that a name stands for; only in sequences are there several."""
        return [self.find(name)]

    def find_each(self, names: Any) -> list[int]:
        """`find_all` for None, one name or a list of them."""
        is_one = isinstance(names, tuple) and self.is_name(names)
        listed = () if names is None else [names] if is_one else one_or_many(names)
        return [position for name in listed for position in self.find_all(name)]

    def is_name(self, name: Any) -> bool:
        """Whether a tuple names one column or feature, and not several."""
        own = self._source.names or ()
        return pd.api.types.is_hashable(name) and (name in self._features or name in own)

    def member(self, name: Any) -> Column | None:
        """The dummy column that ``name`` means, if it means one and not a whole feature."""
        group = self.columns[self.find(name)]
        if not isinstance(group, DummyGroup) or name == group.name:
            return None
        return self._singles[self._find_column(name, self._features)]

    def _find_column(self, name: Any, known: Iterable[Hashable], by_place: bool = False) -> int:
        if isinstance(name, Hashable) and name in self._places:
            return self._places[name]
        if self._whole:
            position = self._whole._find_column(name, [*known, *self._whole._places], by_place)
            if position not in self.taken:
                raise ShandyError(
                    f"{shorten(repr(name))} is a context column, which the model is not given, so "
                    "it has no effect; use it to colour, search or group rows."
                )
            return self.taken.index(position)
        is_position = isinstance(name, Integral) and (by_place or self._source.names is None)
        if is_position and 0 <= int(name) < len(self._column_names):
            return int(name)
        raise ShandyError(f"There is no feature {shorten(repr(name))}: {suggestion(name, known)}")

    def match(self, names: Sequence[Hashable] | None, n_columns: int, what: str) -> list[int]:
        """For each column of X, where it is in a table or row with these names."""
        if names is not None:
            _refuse_repeats(names, what)
            places = {name: position for position, name in enumerate(names)}
            for own in (self._source.names, self._column_names):
                if own is not None and all(name in places for name in own):
                    return [places[name] for name in own]
            wanted = self._source.names or self._column_names
            # Where X has no names of its own, a table that shares none of them pairs by position.
            if self._source.names or any(
                isinstance(name, str) and name in places for name in wanted
            ):
                absent = next(name for name in wanted if name not in places)
                raise ShandyError(f"{what} lacks the column {absent!r}; give every column of X.")
        if n_columns != self._source.n_columns:
            width = (self._whole or self)._source.n_columns
            if n_columns == width:
                return self.taken
            raise ShandyError(
                f"{what} has {n_columns} columns but X has {width}; give every column of X."
            )
        return list(range(n_columns))

    def row_reader(self, row: Any) -> Reader:
        """Read a one-row table, a Series, a dict or a flat sequence by X's column positions."""
        row = to_numpy(row)
        if isinstance(row, list) and len(row) == 1 and isinstance(row[0], list | tuple | Mapping):
            (row,) = row  # a one-row table, written out
        if isinstance(row, Mapping):
            row = self._with_dummies(row)
        names: list[Any] | None
        fields = getattr(getattr(row, "dtype", None), "names", None)
        if isinstance(row, pd.Series | Mapping):
            names, values = list(row.keys()), objects(value for _, value in row.items())
        elif isinstance(row, np.void):
            names, values = list(fields or ()), objects(row)
        elif isinstance(row, list | tuple):
            own = getattr(row, "_fields", ())  # a named tuple, unless pandas had to rename them
            is_named = set(own) >= set(self._source.names or self._column_names)
            names, values = list(own) if is_named else None, objects(row)
        elif len(getattr(row, "shape", ())) == 1 and not fields:
            names, values = None, objects(row.toarray() if is_sparse(row) else row)
        else:
            source = open_source(row, "row")
            if source.n_rows != 1:
                raise ShandyError(f"row has {source.n_rows:,} rows; give one, or its position.")
            order = self.match(source.names, source.n_columns, "row")
            return lambda position: source.column(order[position])
        order = self.match(names, len(values), "row")
        return lambda position: values[order[position], None]

    def _with_dummies(self, row: Mapping[Any, Any]) -> dict[Any, Any]:
        """A typed-in row, in which a group's level sets its columns."""
        own = self._source.names
        names = own if own and any(name in row for name in own) else self._column_names
        spelt = dict(row)
        for name in row.keys() & self.groups.keys() - self._places.keys():
            group = self.groups[name]
            dummies = group.write(group.encode([spelt.pop(name)]))
            spelt |= {names[at]: values[0] for at, values in dummies.items()}
        return spelt

    def listed(self, columns: Any, keyword: str) -> set[int]:
        """The columns that a keyword gives by name, by position or as a mask."""
        if columns is None:
            return set()
        is_one = not pd.api.types.is_list_like(columns) or (
            isinstance(columns, tuple) and columns in self._column_names
        )
        listed = plain([columns] if is_one else columns)
        if listed and all(type(each) is bool for each in listed):
            if len(listed) != len(self._column_names):
                raise ShandyError(
                    f"{keyword} is a mask of {len(listed)} but X has "
                    f"{len(self._column_names)} columns; give one flag per column, or names."
                )
            return {position for position, flag in enumerate(listed) if flag}
        by_place = not any(isinstance(name, Integral) for name in self._column_names)
        return {
            self._find_column(name, self._places, by_place)
            for name in listed
            if not (isinstance(name, Hashable) and name in self.groups)
        }

    def _dummy_groups(self, declared: Declared | None) -> dict[Hashable, DummyGroup]:
        """The declared groups that are dummies, else those recognised. Others are left to LIME."""
        blocks, taken = {}, set[int]()
        for name, members in (declared or {}).items():
            if block := self._as_dummies(members):
                if taken & set(block):
                    raise ShandyError(f"The group {name!r} needs columns that no other group has.")
                blocks[name] = block
                taken.update(block)
        if not blocks and declared != {}:
            blocks = find_dummies(self._source, self._column_names)
        return {
            name: DummyGroup(name, [self._singles[at] for at in block], is_declared=bool(taken))
            for name, block in blocks.items()
        }

    def _as_dummies(self, members: list[Any]) -> list[int]:
        """The positions of these columns, if they are 0 or 1 and at most one is 1 in a row."""
        try:
            block = [self._find_column(member, ()) for member in members]
        except ShandyError:  # it may name the variable of some recognised dummies
            return []
        ones = [rows for rows in map(self._source.ones, block) if rows is not None]
        are_apart = len(ones) == len(block) and pd.Index(np.concatenate(ones)).is_unique
        return block if are_apart else []


def declared_groups(feature_groups: Any) -> Declared | None:
    """The keyword's groups, each as a list; None if it leaves them to be found."""
    if feature_groups is None or (isinstance(feature_groups, str) and feature_groups == "auto"):
        return None
    if not isinstance(feature_groups, Mapping):
        raise InputTypeError("feature_groups must be 'auto', or map each new name to its columns.")
    groups = {}
    for name, members in feature_groups.items():
        if not pd.api.types.is_list_like(members):
            raise InputTypeError(f"The group {name!r} must be a list of its columns.")
        groups[name] = sorted(members, key=str) if isinstance(members, Set) else list(members)
        if not groups[name]:
            raise ShandyError(f"The group {name!r} needs columns that no other group has.")
    return groups


def _refuse_repeats(names: Sequence[Hashable], what: str) -> None:
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise ShandyError(f"{what} repeats the column name {name!r}; make the names unique.")
