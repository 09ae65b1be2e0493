"""ALE's curve and marks, and the ranking."""

from typing import TypedDict

from shandy.widgets.wire.arrays import F32, F64, U8
from shandy.widgets.wire.effects import Axis, Surface


class Curve(TypedDict):
    """``edges`` are places on the axis; ``counts``, ``spread`` and ``sparse`` lie between them."""

    feature: int
    axis: Axis
    edges: list[int]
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
    bins: int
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
