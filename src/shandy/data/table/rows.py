"""The rows that a user names: by position, by index label or by a mask."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Ints
from shandy.core.errors import InputTypeError, ShandyError, shorten


def find_rows(index: "pd.Index[Any]", rows: Any, name: str) -> Ints:
    """Positions. An integer is always one, and a negative one counts from the end."""
    n_rows = len(index)
    if isinstance(rows, range) and rows:  # its ends are checked before it is spelt out
        find_rows(index, [rows[0], rows[-1]], name)
    if is_label(index, rows):
        return _labelled(index, rows, name)
    if isinstance(rows, pd.Series) and rows.dtype.kind == "b":
        refuse_reordered(rows.index, index, name)
        rows = rows.to_numpy(dtype=bool, na_value=False)
    try:
        given = np.atleast_1d(np.asarray(rows))
    except ValueError:  # lists of several lengths
        given = np.empty((0, 0))
    if given.dtype == bool and given.ndim == 1 and np.ndim(rows):
        if len(given) != n_rows:
            raise ShandyError(
                f"{name} is a mask of {len(given):,} but the table has {n_rows:,} rows; "
                "give one flag per row."
            )
        return np.flatnonzero(given)
    if given.ndim == 1 and (not given.size or given.dtype.kind in "iu"):
        outside = given[(given < -n_rows) | (given >= n_rows)] if given.size else given
        if outside.size:
            raise ShandyError(
                f"Row {outside[0]} is out of range: the table has {n_rows:,} rows, "
                f"so give a position from 0 to {n_rows - 1}."
            )
        return given.astype(np.intp) % n_rows
    if pd.api.types.is_list_like(rows) and all(is_label(index, each) for each in rows):
        return np.concatenate([np.empty(0, np.intp), *(_labelled(index, at, name) for at in rows)])
    raise InputTypeError(
        f"{name} must be given by position, as in X.iloc, not as {shorten(repr(rows))}."
    )


def is_label(index: "pd.Index[Any]", row: Any) -> bool:
    """Whether ``row`` can only mean a label of this index."""
    if isinstance(row, tuple):
        with suppress(TypeError, pd.errors.InvalidIndexError):  # it holds lists
            return len(row) == index.nlevels > 1 and row in index
        return False
    is_position = isinstance(row, int | np.integer | np.bool_)
    is_one = pd.api.types.is_scalar(row) and row is not None
    return is_one and not is_position and index.dtype.kind not in "iu"


def _labelled(index: "pd.Index[Any]", label: Hashable, name: str) -> Ints:
    try:
        found: Any = index.get_loc(label)
    except (KeyError, TypeError, ValueError):
        found = slice(0)
    if isinstance(found, slice):
        found = np.arange(*found.indices(len(index)))
    rows = np.atleast_1d(found)
    if not rows.size:
        raise ShandyError(
            f"{name} has {shorten(repr(label))}, which is not in the index; give a label such as "
            f"{shorten(repr(index[0]))}, or a position."
        )
    return np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)


def refuse_reordered(own: Any, index: Any, name: str, table_name: str = "X") -> None:
    """Values pair with rows by position, which is not what their ``own`` index would suggest."""
    is_other = own.nlevels == index.nlevels and not own.equals(index)
    if is_other and own.isin(index).all() and index.isin(own).all():
        raise ShandyError(
            f"{name} has the index labels of {table_name} in another order; pass "
            f"{name}.loc[{table_name}.index], or {name}.to_numpy() to pair them by position."
        )
