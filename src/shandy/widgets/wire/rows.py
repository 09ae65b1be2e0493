"""The row table, the scatter and the selection."""

from typing import TypedDict

from shandy.widgets.wire.arrays import U16, U32
from shandy.widgets.wire.effects import Axis


class Rows(TypedDict):
    """``numbers`` is the index where it only numbers the rows; other labels come on demand."""

    positions: U32
    numbers: U32 | None


class Column(TypedDict):
    """``key`` is a feature's position, or a negative number for a column that shandy adds."""

    key: int
    title: str
    is_number: bool


class TableRow(TypedDict):
    position: int
    label: str
    cells: list[str]
    is_wrong: bool


class TablePage(TypedDict):
    columns: list[Column]
    rows: list[TableRow]
    page: int
    page_size: int
    total: int
    sort: int | None
    is_descending: bool
    selected: list[int]
    note: str


class Scatter(TypedDict):
    """``x`` and ``y`` run from 0 to 65,534 between an axis' ends; 65,535 is not plotted."""

    axes: list[Axis]
    keys: list[int]
    rows: Rows
    x: U16
    y: U16
    has_diagonal: bool


class Selection(TypedDict):
    count: int
    plotted: U32
