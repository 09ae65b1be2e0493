"""A table in which each word of one row's texts is a feature: in the text, or taken out."""

import copy
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import MEGABYTE, Cache
from shandy.core.errors import ShandyError, shorten
from shandy.data.media.texts import MAX_CHARACTERS, Words, find_words
from shandy.data.table.codecs import Values
from shandy.data.table.codecs.conform import objects
from shandy.data.table.codecs.levels import CategoryCodec
from shandy.data.table.columns import Column
from shandy.data.table.donors import MOST_CELLS
from shandy.data.table.feature import Feature
from shandy.data.table.sources import Source, open_source
from shandy.data.table.table import Table

RowTexts: TypeAlias = tuple[tuple[int, str], ...]
"""The positions of some features, each with the row's text."""

MAX_WORDS = 20_000


def row_texts(features: Iterable[Feature], point: Floats) -> RowTexts:
    """A gap or an empty text has no words, and is left out."""
    values = ((each.position, each.values(point[each.position, None])[0]) for each in features)
    return tuple((at, str(text)) for at, text in values if isinstance(text, str) and text.strip())


class _WordColumn(Column):
    """It is not in X, so it reads its own source."""

    def read_whole(self, source: Source) -> Floats:
        return self.read(self.source.column)


class WordedTable(Table):
    """The features are those of ``table`` but the text columns, then the words.

    A word is named ``(column, word)``. No row has it, so redrawing it from its column takes it
    out; or with ``is_in_half`` half of the rows have it. Batches are like X, with the texts that
    the words leave. Those texts are not kept, and never become levels.
    """

    def __init__(self, table: Table, texts: RowTexts, is_in_half: bool) -> None:
        self.key = (texts, is_in_half)
        self.words = {table.features[at]: _words(table.features[at], text) for at, text in texts}
        self.others = [each for each in table.features if each not in self.words]
        shares = np.ones(table.n_rows) if table.weights is None else table.weights
        self._is_in = (shares.cumsum() - shares / 2 < table.total / 2) & is_in_half
        flags = open_source(self._is_in[:, None])
        flags.cache = Cache(0)
        features = list(map(copy.copy, self.others))
        for position, feature in enumerate(features):
            feature.position = position
        for feature, words in self.words.items():
            for word in words.names:
                column = _WordColumn(flags, 0, (feature.name, word))
                column.declared_categorical = True
                features.append(Feature(column, len(features), flags))
        source = copy.copy(table.source)
        source.cache = Cache(192 * MEGABYTE)
        source.text_bytes += sum(4 * len(text) for _, text in texts)
        super().__init__(
            source, table.schema.with_columns([each.column for each in features]), features
        )
        self.weigh_like(table)
        self.n_words = len(features) - len(self.others)
        self.nbytes = 16 * min(int(self.total) * len(self.features), MOST_CELLS)
        """About what its cache will hold: the donors, and what is derived from them."""

    def with_all_words(self, point: Floats) -> Floats:
        """The row's own point in this table, from its point in the whole one."""
        return np.append(point[[each.position for each in self.others]], np.ones(self.n_words))

    def points(self, rows: Ints) -> Floats:
        points = np.empty((len(rows), len(self.features)))
        points[:, len(self.others) :] = self._is_in[rows, None]
        for at, feature in enumerate(self.others):
            points[:, at] = feature.coordinates(rows)
        return points

    def batch(self, points: Floats) -> object:
        columns = self._write(dict(enumerate(points.T[: len(self.others)])))
        for feature, texts in self._texts(points).items():
            columns[feature.column.positions[0]] = _as_column(texts, feature.column.codec.dtype)
        return self.source.assemble([columns[at] for at in range(self.source.n_columns)])

    def describe(self, point: Floats) -> str:
        texts = self._texts(point[None]).items()
        pairs = [(each.title, repr(text)) for each, (text,) in texts]
        pairs += [(each.title, each.label(point[at])) for at, each in enumerate(self.others[:20])]
        return ", ".join(f"{shorten(name, 30)} = {shorten(value)}" for name, value in pairs)

    def _texts(self, points: Floats) -> dict[Feature, list[str]]:
        is_kept: Bools = points[:, len(self.others) :] != 0
        ends = np.cumsum([len(words.names) for words in self.words.values()])
        masks = np.split(is_kept, ends[:-1], axis=1)
        return {
            feature: words.variants(mask, None)
            for (feature, words), mask in zip(self.words.items(), masks, strict=True)
        }


def _words(feature: Feature, text: str) -> Words:
    if len(text) <= MAX_CHARACTERS:
        words = Words.of(text, find_words(text, None), by_position=False)
        if len(words.names) <= MAX_WORDS:
            return words
    raise ShandyError(
        f"The row's {shorten(feature.title, 30)} is past the limit of {MAX_CHARACTERS:,} "
        f"characters or {MAX_WORDS:,} different words; explain a part of it."
    )


def _as_column(texts: list[str], dtype: object) -> Values:
    """In the column's dtype. A category gets the new texts as further levels, in this batch."""
    values = objects(texts)
    if isinstance(dtype, pd.CategoricalDtype):
        wider = CategoryCodec(dtype)
        wider.widen(values)
        dtype = wider.dtype
    return (
        pd.array(values, dtype) if isinstance(dtype, pd.api.extensions.ExtensionDtype) else values
    )
