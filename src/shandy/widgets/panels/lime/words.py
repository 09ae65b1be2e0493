"""The row's texts, with their words' weights, as they travel beside the bars."""

import zlib
from collections.abc import Hashable
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.table.table import Table
from shandy.data.table.text.columns import prose_columns
from shandy.methods.lime.results import LimeResult
from shandy.widgets.runtime.wire import F32


class Passage(TypedDict):
    """The text in pieces, each with its feature or -1."""

    pieces: list[str]
    features: list[int]


class RowText(TypedDict):
    """For each of the passage's features, ``bars`` has the number of its bar."""

    column: int
    passage: Passage
    weights: F32
    bars: list[int]


def passage(text: str, spans: Ints) -> Passage:
    """Cut here, because Python and JavaScript count characters differently."""
    pieces, features, done = [], [], 0
    for start, end, feature in spans.tolist():
        pieces += [text[done:start], text[start:end]]
        features += [-1, feature]
        done = end
    return {"pieces": [*pieces, text[done:]], "features": [*features, -1]}


def bar_number(table: Table, result: LimeResult, name: Hashable) -> int:
    """How the browser knows a bar: by its feature's position, or that of its group's first.

    A word's number is larger, and the same in every row. Modulo the number of features, it is the
    position of its column.
    """
    if isinstance(name, tuple) and len(name) == 2 and name[0] in result.texts:
        code = 1 + zlib.crc32(name[1].encode(errors="surrogatepass"))
        return table.feature(name[0]).position + code * len(table.features)
    return table.feature(result.groups.get(name, (name,))[0]).position


def row_texts(table: Table, result: LimeResult) -> list[RowText]:
    return [
        {
            "column": table.feature(name).position,
            "passage": passage(text.text, text.spans),
            "weights": text.all_weights.to_numpy(np.float32),
            "bars": [bar_number(table, result, (name, word)) for word in text.all_weights.index],
        }
        for name, text in result.texts.items()
    ]


def offered_texts(table: Table) -> list[int]:
    """The columns that look like prose, and those that the user has called text."""
    declared = [each.position for each in table.features if each.column.declared_text]
    return sorted({*prose_columns(table), *declared})
