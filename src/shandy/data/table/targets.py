"""The true outcomes, paired with the rows of a table by position."""

from typing import Any

import numpy as np
import pandas as pd

from shandy.core.errors import ShandyError
from shandy.data.table.feature import Feature
from shandy.data.table.rows import refuse_reordered
from shandy.data.table.sources.stacks import to_numpy
from shandy.data.table.table import Table


def open_targets(y: Any, table: Table, name: str, table_name: str) -> Table:
    """``y`` as a table with a column per target."""
    if isinstance(y, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(y)
    elif hasattr(y, "columns"):
        frame = y
    else:
        values = np.asarray(y.toarray() if hasattr(y, "toarray") else to_numpy(y))
        frame = pd.DataFrame(
            values.reshape(len(values) if values.ndim else 1, -1) if values.size else None
        )
    if len(frame) != table.n_rows:
        raise ShandyError(
            f"{name} has {len(frame):,} values but {table_name} has {table.n_rows:,} rows; "
            "give one value per row."
        )
    if isinstance(y, pd.Series | pd.DataFrame) and isinstance(table.source.data, pd.DataFrame):
        refuse_reordered(y.index, table.source.index, name, table_name)
    return Table.open(frame)


def is_yes_or_no(target: Feature) -> bool:
    """Whether it holds only 0 and 1, or False and True."""
    levels = target.distinct()[0]
    return len(levels) <= 2 and set(target.values(levels)) <= {0, 1}
