"""The user's row weights, paired with the rows of a table by position."""

from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.errors import InputTypeError, ShandyError, shorten, suggestion
from shandy.data.table.table import Table
from shandy.data.table.targets import open_targets

LIGHTEST = 1e-13
"""A smaller share of the largest weight is raised to this, or sums and squares would lose it."""


def is_column_name(given: Any, table: Table) -> bool:
    """Whether ``given`` names a column, rather than listing a value per row."""
    if isinstance(given, tuple):
        return any(given == column.name for column in table.columns)
    return isinstance(given, str | int | np.integer)


def read_weights(given: Any, table: Table, name: str, table_name: str) -> Floats:
    """From a column's name, or from a value per row. ``name`` is the keyword, for refusals."""
    if is_column_name(given, table):
        try:
            feature = table.column(given)
        except ShandyError:
            known = suggestion(given, [column.name for column in table.columns])
            raise ShandyError(
                f"{name} is {shorten(repr(given))}, which is no column of X: {known}"
            ) from None
        dummy = table.schema.member(given) if feature in table.features else None
        given = dummy.read_whole(table.source) if dummy else feature.values(feature.coordinates())
        if table_name == "X_test" and pd.isna(given).all():
            raise ShandyError(
                f"X_test has no weights in a column {feature.name!r}; add the column, "
                "or pass sample_weight_test."
            )
    elif isinstance(given, dict | set) or not hasattr(given, "__len__"):
        raise InputTypeError(
            f"{name} must be a value per row or a column's name, not {shorten(repr(given))}."
        )
    columns = open_targets(given, table, name, table_name)
    if len(columns.features) != 1:
        raise ShandyError(f"{name} has {len(columns.features)} columns; give one value per row.")
    (column,) = columns.features
    values = pd.Series(column.values(column.coordinates()))
    kind = pd.api.types.infer_dtype(values.astype(object) if values.dtype == "category" else values)
    if kind not in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        first = shorten(repr(values.dropna().tolist()[0]))
        raise InputTypeError(f"{name} holds values such as {first}; give a number per row.")
    return _checked(values.to_numpy(np.float64, na_value=np.nan, copy=True), name)


def _checked(weights: Floats, name: str) -> Floats:
    for problem, is_bad in (
        ("missing", np.isnan(weights)),
        ("infinite", np.isinf(weights)),
        ("negative", weights < 0),
    ):
        if is_bad.any():
            n_more = np.count_nonzero(is_bad) - 1
            raise ShandyError(
                f"{name} is {problem} in row {is_bad.argmax()}"
                f"{f' and {n_more:,} more' if n_more else ''}; give each row a finite weight, "
                "or 0 to leave it out."
            )
    if not weights.any():
        raise ShandyError(f"{name} is 0 in every row; give some rows a positive weight.")
    return np.where(weights > 0, np.maximum(weights, LIGHTEST * weights.max()), 0)
