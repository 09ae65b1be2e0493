"""How the browser knows plotted rows."""

from typing import TypedDict

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.table.table import Table
from shandy.widgets.runtime.wire import U32


class Rows(TypedDict):
    """``numbers`` is the index where it only numbers the rows; other labels come on demand."""

    positions: U32
    numbers: U32 | None


def rows_view(table: Table, rows: Ints) -> Rows:
    """An index that could identify someone stays in Python until a label is asked for."""
    index, numbers = table.source.index, None
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "iu":
        labels = index.take(rows).to_numpy()
        if labels.min(initial=0) >= 0 and int(labels.max(initial=0)) < min(
            10 * table.n_rows, 2**32
        ):
            numbers = labels.astype(np.uint32)
    return {"positions": rows.astype(np.uint32), "numbers": numbers}
