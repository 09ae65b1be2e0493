"""The true outcomes, paired with the rows of a table by position."""

from typing import Any

import numpy as np
import pandas as pd

from shandy.core.errors import ShandyError
from shandy.data.table.table import Table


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
    refuse_reordered(y, table, name, table_name)
    return Table.open(frame)


def refuse_reordered(values: Any, table: Table, name: str, table_name: str) -> None:
    """Values pair with rows by position, which is not what such an index suggests."""
    if not isinstance(values, pd.Series | pd.DataFrame) or not isinstance(
        table.source.data, pd.DataFrame
    ):
        return
    one, other = values.index, table.source.index
    if one.equals(other) or one.nlevels != other.nlevels:
        return
    if one.isin(other).all() and other.isin(one).all():
        raise ShandyError(
            f"{name} has the index labels of {table_name} in another order; pass "
            f"{name}.loc[{table_name}.index], or {name}.to_numpy() to pair them by position."
        )
