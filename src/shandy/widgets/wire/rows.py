"""The row table, the scatter and the selection."""

from typing import TypedDict

from shandy.widgets.wire.arrays import U8, U16, U32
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


class PointCrowd(TypedDict):
    """Rows that a shared file does not hold: the centre and size of each group of neighbours."""

    x: U8
    y: U8
    counts: U32
    is_selected: bool


class Scatter(TypedDict):
    """``x`` and ``y`` run from 0 to 65,534 between an axis' ends; 65,535 is not plotted."""

    axes: list[Axis]
    keys: list[int]
    rows: Rows
    x: U16
    y: U16
    has_diagonal: bool
    output: int
    response_method: str
    crowd: list[PointCrowd] | None


class Selection(TypedDict):
    """``among`` counts the drawn rows, if the selection is compared within them."""

    count: int
    among: int | None
    plotted: U32


class BrushedBars(TypedDict):
    """The lowest and the highest coordinate of each bar; none for the bar of gaps."""

    feature: int
    limits: list[list[float]]


class BrushedBox(TypedDict):
    """The lowest and the highest position on each axis of a `Scatter`."""

    keys: list[int]
    limits: list[list[float]]
    output: int
    response_method: str


class Brush(TypedDict):
    """From the browser: the values in ``bars`` or ``box``, or else ``rows`` out of ``among``."""

    rows: list[int]
    among: list[int] | None
    bars: BrushedBars | None
    box: BrushedBox | None
