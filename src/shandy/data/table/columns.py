"""How each feature of X is read and written. Training and test rows share these."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.labels import value_text
from shandy.data.table.codecs import Codec, NumberCodec, Values, WidenedCodec
from shandy.data.table.codecs.choice import choose_codec
from shandy.data.table.codecs.conform import conform, objects
from shandy.data.table.codecs.levels import CategoryCodec, LevelCodec
from shandy.data.table.dummies import level_words
from shandy.data.table.sources.base import PandasSource, Source

Reader = Callable[[int], Values]
"""Gives the values of the column at a position of X."""


class Column:
    """A feature that is one column of X."""

    declared_text = False
    """Whether it is free text, so that even a category takes any string that is typed in."""

    def __init__(self, source: Source, position: int, name: Hashable) -> None:
        self.source = source
        self.positions: tuple[int, ...] = (position,)
        self.name = name
        self.declared_categorical = False

    @cached_property
    def codec(self) -> Codec:
        return choose_codec(self.source.column(self.positions[0]))

    def read(self, reader: Reader) -> Floats:
        return self.codec.encode(reader(self.positions[0]))

    def read_whole(self, source: Source) -> Floats:
        return self.read(source.column)

    def read_foreign(self, reader: Reader) -> Floats:
        """Read values that are not from X, and may have lost their dtype."""
        return self.read(lambda position: self._conform(reader(position)))

    def widen(self, reader: Reader) -> None:
        """Make room for test rows' categories, gaps and fractions, before anything is read."""
        codec, values = self.codec, reader(self.positions[0])
        is_whole = isinstance(codec.dtype, np.dtype) and codec.dtype.kind in "iub"
        if isinstance(codec, CategoryCodec):
            codec.widen(values)
        elif is_whole and isinstance(codec, NumberCodec) and isinstance(self.source, PandasSource):
            gaps = np.asarray(pd.isna(values))
            are_floats = values.dtype.kind == "f" and codec.storage.kind != "b"
            has_fractions = are_floats and bool(np.modf(np.asarray(values[~gaps], float))[0].any())
            if has_fractions or gaps.any():
                self.codec = WidenedCodec(codec.storage, has_fractions=has_fractions)

    def encode(self, values: Iterable[Any]) -> Floats:
        return self.codec.encode(self._conform(objects(values)))

    def _conform(self, values: Values) -> Values:
        if self.declared_text and isinstance(self.codec, CategoryCodec):
            self.codec.widen(values)
        return conform(values, self.codec, self.name)

    def shown(self, coordinates: Floats) -> Values:
        """The values that people read for these coordinates."""
        return self.codec.decode(coordinates)

    def write(self, coordinates: Floats) -> dict[int, Values]:
        return {self.positions[0]: self.codec.decode(coordinates)}

    def write_plain(self, coordinates: Floats) -> dict[int, Values]:
        """For a source of plain numbers, which casts and copies them itself."""
        return {self.positions[0]: coordinates}


class DummyGroup(Column):
    """Dummy columns of one variable. Its levels are the columns' names, then `NONE`.

    A test row or a typed-in one can break the rule that X follows. Its values are then one more
    level, unless the group ``is_declared`` by the user.
    """

    NONE = "(none)"

    def __init__(self, name: Hashable, members: Sequence[Column], *, is_declared: bool) -> None:
        self.name = name
        self.declared_categorical = True
        self.members = members
        self.positions = tuple(member.positions[0] for member in members)
        self._is_declared = is_declared
        self._names = [*(member.name for member in members), self.NONE]
        self._words = [*level_words(self._names[:-1]), self.NONE]
        self._odd: dict[float, Floats] = {}
        """The members' coordinates at each level that breaks the rule."""

    @cached_property
    def codec(self) -> Codec:
        return LevelCodec(np.dtype(object), objects(self._names))

    @cached_property
    def _off_and_on(self) -> list[tuple[float, float]]:
        return list(map(self.members[0].source.off_and_on, self.positions))

    def read(self, reader: Reader) -> Floats:
        return self._levels([member.read(reader) for member in self.members])

    def read_whole(self, source: Source) -> Floats:
        if list(map(source.off_and_on, self.positions)) != self._off_and_on:
            return self.read(source.column)
        none = len(self.members)
        levels = np.full(source.n_rows, float(none))
        for level, rows in enumerate(map(source.ones, self.positions)):
            if rows is None or (levels[rows] != none).any():
                return self.read(source.column)
            levels[rows] = level
        return levels

    def read_foreign(self, reader: Reader) -> Floats:
        return self._levels([member.read_foreign(reader) for member in self.members])

    def widen(self, reader: Reader) -> None:
        for member in self.members:
            member.widen(reader)

    def encode(self, values: Iterable[Any]) -> Floats:
        """A level goes by its column's name, or by its label."""
        known = {key: at for keys in (self._words, self._names) for at, key in enumerate(keys)}
        levels = []
        for value in values:
            is_name = isinstance(value, Hashable) and value in known
            if not is_name and str(value) not in known:
                raise ShandyError(
                    f"{self.name!r} stands for dummy columns, and has no level "
                    f"{shorten(repr(value))}: {suggestion(value, self._words)}"
                )
            levels.append(known[value if is_name else str(value)])
        return np.array(levels, dtype=np.float64)

    def shown(self, coordinates: Floats) -> Values:
        return objects(self._words)[coordinates.astype(np.intp)]

    def write(self, coordinates: Floats) -> dict[int, Values]:
        dummies = self.write_plain(coordinates).values()
        return {
            member.positions[0]: member.codec.decode(dummy.astype(np.float64))
            for member, dummy in zip(self.members, dummies, strict=True)
        }

    def write_plain(self, coordinates: Floats) -> dict[int, Values]:
        dummies: list[Values] = [np.zeros(len(coordinates), dtype=bool)] * len(self.members)
        for level in np.flatnonzero(np.bincount(coordinates.astype(np.intp))).tolist():
            is_at = coordinates == level
            if level < len(dummies):
                dummies[level] = is_at
            elif level in self._odd:
                odd = zip(self._odd[level], dummies, strict=True)
                dummies = [np.where(is_at, value, dummy) for value, dummy in odd]
        return {
            position: dummy if off == 0 else np.where(dummy == 1, on, off + dummy * (on - off))
            for position, dummy, (off, on) in zip(
                self.positions, dummies, self._off_and_on, strict=True
            )
        }

    def _levels(self, dummies: list[Floats]) -> Floats:
        off, on = np.transpose(self._off_and_on)
        matrix = (np.column_stack(dummies) - off) / (on - off)
        # A standardised value may have been rounded on its way here.
        matrix = np.where((off < 0) & (abs(matrix - matrix.round()) < 1e-6), matrix.round(), matrix)
        n_set = np.count_nonzero(matrix, axis=1)
        levels = np.where(n_set, matrix.argmax(axis=1), len(dummies)).astype(np.float64)
        for row in np.flatnonzero((n_set > 1) | (matrix.sum(axis=1) != n_set)):
            levels[row] = self._admit(matrix[row])
        return levels

    def _admit(self, dummies: Floats) -> float:
        if self._is_declared:
            raise ShandyError(
                f"The columns of {self.name!r} are not dummies of one variable; "
                "group only columns of 0 and 1 of which at most one is 1 in a row."
            )
        word = " + ".join(
            self._words[at] + ("" if dummies[at] == 1 else f" ({value_text(dummies[at], 17)})")
            for at in np.flatnonzero(dummies)
        )
        level = float(self.codec.encode(objects([word]))[0])
        if level == len(self._words):
            self._words.append(word)
            self._names.append(word)
            self._odd[level] = dummies.copy()
        return level
