"""The one row that LIME or a flip search starts from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.parameters import parameter
from shandy.core.rules import Rule
from shandy.data.table.table import Table
from shandy.models.parameters import TableParameters


@dataclass(frozen=True, kw_only=True, eq=False)
class RowParameters(TableParameters):
    row: Any = parameter(
        0,
        Rule(),
        "Row",
        "A position in X, an index label that is not an integer, or the row itself.",
    )


def find_row(table: Table, row: Any, point: Floats | None) -> tuple[Floats, int | None, str]:
    """The point to work on, with its position and label if it is a row of the table."""
    position = None
    if point is None:
        point, position = table.locate(row)
    label = "" if position is None else table.row_labels(np.array([position]))[0]
    return np.array(point, dtype=np.float64), position, label
