"""What every widget and its browser say to each other. js/lib/wire.ts is generated from this and
from the views' payloads."""

from types import UnionType
from typing import (
    Any,
    Literal,
    TypeAlias,
    TypedDict,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import numpy as np
from numpy.typing import NDArray

from shandy.core.errors import InputTypeError, shorten

F64: TypeAlias = NDArray[np.float64]
F32: TypeAlias = NDArray[np.float32]
U32: TypeAlias = NDArray[np.uint32]
U16: TypeAlias = NDArray[np.uint16]
I16: TypeAlias = NDArray[np.int16]
U8: TypeAlias = NDArray[np.uint8]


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
    """The widget's own id, and for each setting or action the jobs that a change to it outdates."""

    model_id: str
    outdates: dict[str, list[str]]


class RowName(TypedDict):
    row: int
    label: str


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
    n_inputs: int
    is_local: bool
    exporting: float | None
    error: str | None
    traceback: str | None
    can_retry: bool
    notice: str | None
    named: RowName | None
    code: str
    shared: str
    offline: bool


class Command(TypedDict, total=False):
    """Actions that every widget takes as "do.<name>". They change no setting."""

    name: int
    code: bool
    export: str
    stop: bool
    resume: bool
    retry: bool
    dismiss: bool


def check_form(name: str, value: object, form: object) -> None:
    """Refuse a value from the browser that is not of the type that was declared for it."""
    if not _fits(value, form):
        raise InputTypeError(f"{name} cannot be {shorten(repr(value))}; choose again.")


def _fits(value: Any, form: Any) -> bool:
    origin, inner = get_origin(form), get_args(form)
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in inner)
    if origin is Literal:
        return isinstance(value, str) and value in inner
    if origin is list:
        return isinstance(value, list) and all(_fits(each, inner[0]) for each in value)
    if origin is tuple:
        return (
            isinstance(value, list) and len(value) == len(inner) and all(map(_fits, value, inner))
        )
    if is_typeddict(form):
        forms = get_type_hints(form)
        has_keys = (
            isinstance(value, dict) and form.__required_keys__ <= value.keys() <= forms.keys()
        )
        return has_keys and all(_fits(each, forms[key]) for key, each in value.items())
    if form in (int, float) and type(value) is int:  # JSON writes whole floats as integers
        return form is float or abs(value) <= 2**53
    return isinstance(value, origin or form) and (form is not int)
