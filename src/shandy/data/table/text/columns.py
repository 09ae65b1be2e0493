"""Columns of free text: those that the user names, and those that look like it."""

from typing import Any

import numpy as np
import pandas as pd

from shandy.core.cache import cached
from shandy.core.errors import InputTypeError
from shandy.data.media.texts import UNSPACED, matches
from shandy.data.table.columns import DummyGroup
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table

READ_ROWS = 100
READ_CHARACTERS = 200
FEWEST_DISTINCT = 20
SENTENCE_WORDS = 6
SENTENCE_SMALL_WORDS = 2.5
ROUGH_WORD = rf"{UNSPACED}{{1,3}} | \p{{L}} [\S--{UNSPACED}]*"
"""Unlike a real word, it takes in a whole ID or address. Unspaced scripts get one per 3 letters."""


def text_columns(table: Table, names: Any) -> list[Feature]:
    """The features that ``text_features`` names. From here on they can hold any typed-in text."""
    listed = table.schema.listed(names, "text_features")
    features = [each for each in table.features if listed.intersection(each.column.positions)]
    for feature in (each for each in features if not each.column.declared_text):
        is_blank = np.isnan(feature.summary.low) and feature.column.codec.scale == "category"
        if not (is_blank or _some_texts(feature)):
            raise InputTypeError(
                f"text_features names {feature.name!r}, which holds no strings; "
                "name only columns of text."
            )
        feature.column.declared_text = True
    return features


@cached
def prose_columns(table: Table) -> list[int]:
    """The positions of the features that hold sentences, unlike IDs, names or levels."""
    features = [] if table.source.is_plain else table.features
    return [each.position for each in features if _is_prose(_some_texts(each))]


def _some_texts(feature: Feature) -> list[str]:
    """The strings of a few rows from all over the table."""
    if feature.column.codec.scale != "category" or isinstance(feature.column, DummyGroup):
        return []
    values = feature.column.source.column(feature.column.positions[0])
    rows = np.flatnonzero(~np.asarray(pd.isna(values)))
    rows = np.random.default_rng(0).choice(rows, min(len(rows), READ_ROWS), replace=False)
    return [each for each in values[rows] if isinstance(each, str)]


def _is_prose(texts: list[str]) -> bool:
    texts = [text for text in texts if text.strip()]
    if len(set(texts)) < max(2, min(FEWEST_DISTINCT, len(texts) / 2)):
        return False
    starts = [text[:READ_CHARACTERS] for text in texts]
    words = [text[start:end] for text in starts for start, end in matches(ROUGH_WORD, text)]
    # Even a short sentence has words in lower case, which a name lacks.
    n_small = sum(map(str.islower, words))
    return len(words) >= SENTENCE_WORDS * len(texts) or n_small >= SENTENCE_SMALL_WORDS * len(texts)
