"""Values as people read and type them."""

import datetime
import math
from collections.abc import Hashable
from decimal import Decimal
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from shandy.core.errors import shorten

LONGEST_NAME = 120
MISSING = "missing"


class Step(int):
    """Marks ``(variable, step)`` as a key of a sequence; pandas 2 cannot look up named tuples."""


class OutputStep(Step):
    """In the label of an output of a model that answers for each step."""


def has_step(name: object) -> TypeGuard[tuple[Hashable, Any]]:
    """Whether it is the key of a variable at a step, or at a range of steps."""
    return isinstance(name, tuple) and len(name) == 2 and isinstance(name[1], Step | range)


def _step_text(variable: Hashable, step: Step | range) -> str:
    """A feature's is short, so that a narrow list still shows the step."""
    if isinstance(step, OutputStep):
        return f"{feature_title(variable, 'output')} at step {step}"
    when = f"{step[0]}–{step[-1]}" if isinstance(step, range) else step
    return f"{feature_title(variable, 'variable')}[{when}]"


def number_text(value: float, digits: int = 4) -> str:
    """``digits`` significant digits, but never fewer than the whole part has."""
    if 0 < abs(value) < 10 ** min(digits - 1, 4):  # the usual case, which needs none of the rest
        return f"{value:.{digits}g}"
    if not math.isfinite(value):
        return "∞" if value > 0 else "-∞"
    if value and not 1e-4 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    whole = len(str(int(abs(value)))) if abs(value) >= 1 else 0
    text = f"{value + 0.0:.{max(digits, whole)}g}"
    return f"{Decimal(text):,f}" if abs(value) >= 10_000 else text


def value_text(value: Any, digits: int = 4) -> str:
    if isinstance(value, float):
        return MISSING if math.isnan(value) else number_text(float(value), digits)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return MISSING
    if isinstance(value, np.generic):
        value = float(str(value)) if isinstance(value, np.floating) else value.item()
    if isinstance(value, float):
        return number_text(value, digits)
    if isinstance(value, int) and 10_000 <= abs(value) < 10**15:
        return f"{value:,}"
    if isinstance(value, datetime.datetime):
        clock = " %H:%M:%S" if value.second else " %H:%M" if value.hour or value.minute else ""
        if value.microsecond and digits > 4:
            clock = " %H:%M:%S.%f"
        return value.strftime("%Y-%m-%d" + clock)
    if isinstance(value, datetime.timedelta):
        return _duration_text(pd.Timedelta(value), is_whole=digits > 4)
    return str(value)


def _duration_text(length: pd.Timedelta, *, is_whole: bool) -> str:
    """pandas would write ten minutes early as "-1 days +23:50:00"."""
    sign, size = "-" * (length < pd.Timedelta(0)), abs(length)
    if not is_whole and size >= pd.Timedelta(seconds=1):
        size = size.floor("s" if size >= pd.Timedelta(minutes=1) else "ms")
    text = str(size).removeprefix("0 days ").removesuffix(" 00:00:00")
    return sign + (text.removesuffix("000") if "." in text else text)


def name_text(name: object) -> str:
    """A column name, index label or class as text; the parts of a tuple are joined."""
    if has_step(name):
        return _step_text(*name)
    if isinstance(name, tuple):
        return ", ".join(map(name_text, name))
    return value_text(name) if isinstance(name, datetime.datetime) else str(name)


def feature_title(name: object, noun: str = "column") -> str:
    """A feature's name as text. A bare number would read as a value."""
    is_number = isinstance(name, int | np.integer) and not isinstance(name, bool)
    return f"{noun} {name}" if is_number else name_text(name)


def whole_name(text: str) -> str:
    """For rules and notes, which wrap. Names often differ only at the end, so only prose is cut."""
    return shorten(text, LONGEST_NAME)


def in_sentence(title: str) -> str:
    return title[:1].lower() + title[1:]


def read_duration(text: str) -> pd.Timedelta:
    """A minus is for the whole of it, except in pandas' own "-1 days +23:50:00"."""
    text = text.strip().replace("−", "-")
    return -pd.Timedelta(text[1:]) if text[:1] == "-" and "+" not in text else pd.Timedelta(text)


def read_value(text: str, like: Any) -> Any:
    """Read typed text as a value of the same kind as ``like``."""
    if isinstance(like, datetime.datetime):
        moment = pd.Timestamp(text)
        return moment.tz_localize(like.tzinfo) if moment.tzinfo is None else moment
    if isinstance(like, datetime.date):
        return pd.Timestamp(text).date()
    if isinstance(like, datetime.timedelta):
        return read_duration(text)
    groups = text.partition(".")[0].split(",")
    if any(len(group) != 3 or groups[0].strip("-") == "0" for group in groups[1:]):
        raise ValueError("a comma that does not separate thousands")
    number = Decimal(text.replace(",", "").replace("−", "-"))
    if isinstance(like, Decimal):
        return number
    return int(number) if number == number.to_integral_value() else float(number)
