"""The state that travels to the browser. js/lib/wire.ts is generated from this file."""

from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

F64: TypeAlias = NDArray[np.float64]
F32: TypeAlias = NDArray[np.float32]
U32: TypeAlias = NDArray[np.uint32]
U16: TypeAlias = NDArray[np.uint16]
I16: TypeAlias = NDArray[np.int16]
U8: TypeAlias = NDArray[np.uint8]


class Request(TypedDict):
    """From the browser. An empty one asks for the next step of work."""

    client: str
    serial: int
    changes: dict[str, Any]


class Control(TypedDict):
    label: str
    help: str
    low: float
    high: float
    whole: bool
    none: str | None
    options: dict[str, str]


class RowName(TypedDict):
    row: int
    label: str


class About(TypedDict):
    """An exported file can switch to the ``offered`` features and the ``exported`` rows."""

    controls: dict[str, Control]
    features: list[str]
    offered: list[int] | None
    exported: list[RowName] | None
    outputs: list[str]
    sole_output: str
    responses: dict[str, str]
    are_classes: bool
    n_rows: int
    has_test: bool
    has_y: bool


class Status(TypedDict):
    values: dict[str, Any]
    applied: dict[str, int]
    stale: list[str]
    has_work: bool
    progress: float
    error: str | None
    traceback: str | None
    notice: str | None
    named: RowName | None
    code: str
    shared: str
    offline: bool


class Axis(TypedDict):
    title: str
    scale: Literal["number", "date", "duration", "category"]
    positions: F64
    labels: list[str]


class Histogram(TypedDict):
    """Bars by left and right edge; the last is "missing" if the chart has that mark."""

    left: F64
    right: F64
    counts: F64


class Rows(TypedDict):
    """``numbers`` is the index where it only numbers the rows; other labels come on demand."""

    positions: U32
    numbers: U32 | None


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


class Lines(TypedDict):
    """A curve is its offset plus ``step`` times its row of ``shapes``.

    The output with the feature missing, if any, is one more column.
    """

    feature: int
    axis: Axis
    title: str
    rows: Rows
    offsets: F64
    shapes: I16
    step: float
    average: F64
    has_missing: bool
    is_derivative: bool
    histogram: Histogram
    bars: U16 | None
    coloring: Coloring | None
    split: Split | None


class Surface(TypedDict):
    axes: list[Axis]
    title: str
    values: F64
    empty: U8 | None
    is_signed: bool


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


class Curve(TypedDict):
    feature: int
    axis: Axis
    title: str
    values: F64
    lower: F64
    upper: F64
    counts: F64
    spread: F64
    sparse: U8
    pdp: F64 | None
    missing: float | None
    n_missing: int


class AleView(TypedDict):
    curve: Curve | None
    surface: Surface | None
    notes: list[str]


class LocalEffect(TypedDict):
    """One row's own step, as heights at points of the axis; at none if its value is missing."""

    label: str
    points: list[int]
    values: F64


class AleMarks(TypedDict):
    feature: int
    own: LocalEffect | None
    selected: F64 | None
    rest: F64 | None


class Bar(TypedDict):
    feature: int
    prefix: str
    name: str
    value: str
    weight: float
    margin: float
    is_unsure: bool
    is_constant: bool


class Rule(TypedDict):
    text: str
    mean: float
    share: float


class WidthPath(TypedDict):
    widths: F64
    weights: F64
    labels: list[str]


class Neighborhood(TypedDict):
    axes: list[Axis]
    x: F64
    y: F64
    weights: F32
    predictions: F64
    row: F64
    surface: F64
    threshold: float
    level: float


class LimeView(TypedDict):
    title: str
    output: int
    instance: str
    bars: list[Bar]
    others: float
    n_others: int
    prediction: float
    local_prediction: float
    intercept: float
    r2: float
    n_samples: int
    kernel_width: float
    predicted: int | None
    is_edited: bool
    notes: list[str]
    rules: list[Rule] | None
    path: WidthPath | None
    neighborhood: Neighborhood | None


class Overview(TypedDict):
    bars: list[Bar]
    picks: list[RowName]
    n_rows: int


class Field(TypedDict):
    value: str
    original: str | None
    pinned: str | None
    options: list[str]


class FlipView(TypedDict):
    found: bool
    sentence: str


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


class Ranked(TypedDict):
    feature: int
    importance: float
    heterogeneity: float
    is_categorical: bool
    x: U8
    y: F32


class Ranking(TypedDict):
    items: list[Ranked]
    is_done: bool
    note: str


class Item(TypedDict):
    index: int
    text: str
    thumbnail: str | None


class Gallery(TypedDict):
    items: list[Item]
    page: int
    page_size: int
    total: int


class Picture(TypedDict):
    """Encoded images, and the segment of each pixel in runs."""

    width: int
    height: int
    image: U8
    fill: U8
    run_segments: U16
    run_lengths: U32


class Passage(TypedDict):
    """The text in pieces, each with its feature or -1."""

    pieces: list[str]
    features: list[int]


class Evidence(TypedDict):
    output: int
    prediction: float
    weights: F32


class Overlay(TypedDict):
    names: list[str]
    summary: str
    classes: list[Evidence]


class Probe(TypedDict):
    predictions: F64


class State(TypedDict):
    """Each is a synced trait, with an underscore before its name, of the widgets that show it."""

    status: Status
    about: About
    lime: LimeView
    pinned: LimeView
    overview: Overview
    fields: list[Field]
    flip: FlipView
    ice: IceView
    ice_marks: list[Mark]
    partners: list[Partner]
    ale: AleView
    ale_marks: AleMarks
    table: TablePage
    scatter: Scatter
    spot: U16
    selected: Selection
    ranking: Ranking
    gallery: Gallery
    picture: Picture
    passage: Passage
    overlay: Overlay
    probe: Probe
