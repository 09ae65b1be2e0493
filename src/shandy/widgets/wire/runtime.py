"""Requests, the status, and what the browser must know about the model and the data."""

from typing import Any, TypedDict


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
