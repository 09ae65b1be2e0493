"""ICE's lines, marks and partners."""

from typing import Literal, TypedDict

from shandy.widgets.wire.arrays import F32, F64, I16, U8, U16, U32
from shandy.widgets.wire.effects import Axis, Surface
from shandy.widgets.wire.rows import Rows


class Histogram(TypedDict):
    """Bars by left and right edge; the last is "missing" if the chart has that mark."""

    left: F64
    right: F64
    counts: F64


class Coloring(TypedDict):
    """``shades`` are places in ``labels`` for levels, else 0 to 254; 255 is any other value."""

    title: str
    is_categorical: bool
    labels: list[str]
    shades: U8


class Group(TypedDict):
    rule: str
    size: int


class Split(TypedDict):
    groups: list[Group]
    membership: U8


class LineDensity(TypedDict):
    """For one centring: ``counts`` by group, by place and by height from ``low`` to ``high``."""

    center: int | Literal["mean"] | None
    low: float
    high: float
    counts: U8 | U16 | U32
    bands: F32


class LineGroup(TypedDict):
    shade: int
    is_selected: bool
    mean: F64


class LineCrowd(TypedDict):
    """Rows that a shared file does not hold. A fractional place lies between two grid points."""

    count: int
    places: F64
    groups: list[LineGroup]
    densities: list[LineDensity]
    selected_counts: F64 | None


class Lines(TypedDict):
    """A curve is its offset plus ``step`` times its row of ``shapes``.

    The output with the feature missing, if any, is one more column. ``coordinates`` name the
    grid points, and ``limits`` the bars, when the browser speaks of them.
    """

    feature: int
    axis: Axis
    coordinates: F64
    title: str
    rows: Rows
    offsets: F64
    shapes: I16
    step: float
    average: F64
    has_missing: bool
    is_derivative: bool
    histogram: Histogram
    bars: U16
    limits: F64
    coloring: Coloring | None
    split: Split | None
    crowd: LineCrowd | None


class AddedLines(TypedDict):
    """Selected rows that the sample lacks, on the grid ``coordinates``."""

    feature: int
    coordinates: F64
    rows: Rows
    curves: F64


class IceView(TypedDict):
    lines: Lines | None
    surface: Surface | None
    notes: list[str]


class Mark(TypedDict):
    """One row's own line, and its place on it; ``x`` is None for a value that is not plotted."""

    role: Literal["row", "pinned"]
    feature: int
    label: str
    curve: F64
    x: float | None
    is_missing: bool
    y: float


class Partner(TypedDict):
    feature: int
    strength: float
    h: float
