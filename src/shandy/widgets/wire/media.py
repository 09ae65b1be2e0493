"""Images and texts."""

from typing import TypedDict

from shandy.widgets.wire.arrays import F32, F64, U8, U16, U32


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
    """All outputs without some parts, and with none hidden."""

    n_hidden: int
    predictions: F64
    whole: F64
