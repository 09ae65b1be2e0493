"""The true outcomes, paired with the rows of a table by position."""

from typing import Any

import numpy as np
import pandas as pd

from shandy.core.errors import ShandyError
from shandy.data.table import Table


def open_targets(y: Any, table: Table, name: str, table_name: str) -> Table:
    """``y`` as a table with a column per target."""
    if isinstance(y, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(y)
    elif hasattr(y, "columns"):
        frame = y
    else:
        values = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
        frame = pd.DataFrame(
            values.reshape(len(values) if values.ndim else 1, -1) if values.size else None
        )
    if len(frame) != table.n_rows:
        raise ShandyError(
            f"{name} has {len(frame):,} values but {table_name} has {table.n_rows:,} rows; "
            "give one value per row."
        )
    has_labels = isinstance(y, pd.Series | pd.DataFrame) and isinstance(
        table.source.data, pd.DataFrame
    )
    if has_labels and _is_reordered(y.index, table.source.index):
        raise ShandyError(
            f"{name} has the index labels of {table_name} in another order; pass "
            f"{name}.loc[{table_name}.index], or {name}.to_numpy() to pair them by position."
        )
    return Table.open(frame)


def _is_reordered(one: "pd.Index[Any]", other: "pd.Index[Any]") -> bool:
    if one.equals(other) or one.nlevels != other.nlevels:
        return False
    return bool(one.isin(other).all() and other.isin(one).all())
