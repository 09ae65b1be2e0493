"""Requests, the status, and what the browser must know about the model and the data."""

from typing import Any, TypedDict


class Gesture(TypedDict):
    """New values or an action. ``seen`` is from ``Status.answers``, for the view it was made on."""

    changes: dict[str, Any]
    seen: int | None


class Request(TypedDict):
    """From the browser. One with no gestures asks for the next step of work."""

    client: str
    serial: int
    gestures: list[Gesture]


class Link(TypedDict):
    """The widget's own id, and for each setting the jobs that a change to it outdates."""

    model_id: str
    outdates: dict[str, list[str]]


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


class Pending(TypedDict):
    """A job whose view is old or, if ``is_draft``, answers the current settings but roughly."""

    share: float
    is_draft: bool
    is_halted: bool


class Status(TypedDict):
    """``answers`` numbers the settings that each job's view answers.

    ``stale`` lists the pending jobs for which the widget as a whole is out of date.
    """

    revision: int
    values: dict[str, Any]
    applied: dict[str, int]
    answers: dict[str, int]
    pending: dict[str, Pending]
    stale: list[str]
    has_work: bool
    exporting: float | None
    error: str | None
    traceback: str | None
    notice: str | None
    named: RowName | None
    code: str
    shared: str
    offline: bool
