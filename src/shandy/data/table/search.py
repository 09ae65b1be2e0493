"""Find rows by what someone types: a label, a level, a condition or a position."""

import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.labels import MISSING, read_value
from shandy.data.table.codecs import as_series
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table

COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(rf"(.+?)\s*({'|'.join(COMPARISONS)})\s*(.*)", re.DOTALL)


def search(table: Table, query: str, more: Mapping[str, Feature]) -> Ints:
    """The rows that meet every term; a comma and a space part terms. ``more`` are searched too."""
    features = {**more, **{feature.title: feature for feature in table.columns}}
    for group in table.schema.groups.values():  # a condition may name a dummy column
        dummies = (Feature(each, 0, table.source) for each in group.members)
        features = {each.title: each for each in dummies} | features
    found = np.ones(table.n_rows, dtype=bool)
    for term in filter(None, map(str.strip, query.rstrip(",").split(", "))):
        condition = _CONDITION.fullmatch(term)
        if re.fullmatch(r"#\d+", term):
            found &= np.arange(table.n_rows) == int(term[1:])
        elif condition:
            found &= _meets(features, *condition.groups())
        else:
            found &= _mentions(table, list(features.values()), term)
    return np.flatnonzero(found)


def _meets(features: Mapping[str, Feature], name: str, sign: str, text: str) -> Bools:
    in_lower_case = {title.lower(): each for title, each in features.items()}
    feature = features.get(name, in_lower_case.get(name.lower()))
    if feature is None:
        raise ShandyError(f"There is no column {shorten(repr(name))}: {suggestion(name, features)}")
    coordinates = feature.coordinates()
    if not text:
        return np.ones(len(coordinates), dtype=bool)
    if text == MISSING and feature.summary.n_missing:
        return np.asarray(np.isnan(coordinates) != (sign == "!="))
    return np.asarray(COMPARISONS[sign](*_comparable(feature, text)))


def _comparable(feature: Feature, text: str) -> tuple[Floats, float]:
    """The column and the typed value on one scale. A bound need not be a value it can hold."""
    try:
        return feature.coordinates(), feature.parse(text)
    except ShandyError:
        if feature.column.codec.scale != "number" or not re.fullmatch(r"-?\d*\.?\d+", text):
            raise
        return feature.axis(feature.coordinates()), float(read_value(text, 0.0))


def _mentions(table: Table, features: Sequence[Feature], text: str) -> Bools:
    index = table.source.index
    if index.dtype.kind in "iu":
        found = np.asarray(index == int(text)) if text.isdecimal() else np.zeros(len(index), bool)
    else:
        found = _contains(pd.Series(index.to_flat_index()), text)
    for feature in features:
        if feature.column.codec.scale == "category":
            levels = feature.distinct()[0]
            matches = levels[_contains(as_series(feature.column.shown(levels)), text)]
            found = found | np.isin(feature.coordinates(), matches)
    return found


def _contains(values: "pd.Series[Any]", text: str) -> Bools:
    return values.astype(str).str.contains(text, case=False, regex=False).to_numpy(dtype=bool)
