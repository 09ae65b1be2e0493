"""What the ICE and ALE views share."""

from typing import Literal, TypedDict

from shandy.widgets.wire.arrays import F64, U8


class Axis(TypedDict):
    title: str
    scale: Literal["number", "date", "duration", "category"]
    positions: F64
    labels: list[str]


class Surface(TypedDict):
    axes: list[Axis]
    title: str
    values: F64
    empty: U8 | None
    is_signed: bool
