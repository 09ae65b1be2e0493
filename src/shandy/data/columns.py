"""How each feature of X is read and written. Training and test rows share these."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError
from shandy.data.codecs import Codec, LevelCodec, Values
from shandy.data.conform import conform, objects
from shandy.data.kinds import choose_codec
from shandy.data.sources import Source

Reader = Callable[[int], Values]
"""Gives the values of the column at a position of X."""


class Column:
    """A feature that is one column of X."""

    def __init__(self, source: Source, position: int, name: Hashable, *, declared: bool) -> None:
        self._source = source
        self.positions: tuple[int, ...] = (position,)
        self.name = name
        self.declared_categorical = declared

    @cached_property
    def codec(self) -> Codec:
        return choose_codec(self._source.column(self.positions[0]))

    def read(self, reader: Reader) -> Floats:
        values = reader(self.positions[0])
        return self.codec.encode(values)

    def read_foreign(self, reader: Reader) -> Floats:
        """Read values that are not from X, and may have lost their dtype."""
        return self.read(lambda position: conform(reader(position), self.codec, self.name))

    def write(self, coordinates: Floats) -> dict[int, Values]:
        return {self.positions[0]: self.codec.decode(coordinates)}


class DummyGroup(Column):
    """Dummy columns of one variable. Its levels are the columns' names."""

    NONE = "(none)"

    def __init__(self, name: Hashable, members: Sequence[Column]) -> None:
        self.name = name
        self.declared_categorical = True
        self._members = members
        self.positions = tuple(member.positions[0] for member in members)

    @cached_property
    def codec(self) -> Codec:
        levels = objects([*(member.name for member in self._members), self.NONE])
        return LevelCodec(levels.dtype, levels)

    def read(self, reader: Reader) -> Floats:
        return self._level([member.read(reader) for member in self._members])

    def read_foreign(self, reader: Reader) -> Floats:
        return self._level([member.read_foreign(reader) for member in self._members])

    def _level(self, dummies: list[Floats]) -> Floats:
        matrix = np.column_stack(dummies)
        active = (matrix == 1).sum(axis=1)
        if (active > 1).any() or not np.isin(matrix, (0, 1)).all():
            raise ShandyError(
                f"The columns of {self.name!r} are not dummies of one variable; "
                "group only columns of 0 and 1 of which at most one is 1 in a row."
            )
        return np.where(active, matrix.argmax(axis=1), len(dummies)).astype(np.float64)

    def write(self, coordinates: Floats) -> dict[int, Values]:
        return {
            member.positions[0]: member.codec.decode((coordinates == level).astype(np.float64))
            for level, member in enumerate(self._members)
        }
