"""LIME's bars and pictures, the editor and the flip."""

from typing import TypedDict

from shandy.widgets.wire.arrays import F32, F64
from shandy.widgets.wire.effects import Axis
from shandy.widgets.wire.runtime import RowName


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
