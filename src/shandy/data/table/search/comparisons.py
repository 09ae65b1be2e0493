"""Which rows of a column are equal to, above or below a value that someone typed."""

import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.labels import MISSING, read_duration, read_value
from shandy.data.table.codecs import as_series, time_axis
from shandy.data.table.feature import Feature

QUOTED = r""""(?:[^"]|"")*"|'[^']*'|`[^`]*`|“[^”]*”"""
"""Inside double quotes, two stand for one."""
EXAMPLES = {
    "number": "a number",
    "date": "a date such as 2024-03-31",
    "duration": "a duration with its unit, such as 48 h",
}
POWERS = {"k": 3, "M": 6, "B": 9}
"""As axes print them."""
ANSWERS = {"yes": "True", "no": "False"}
GAP_WORDS = {MISSING, "nan", "na", "nat", "null", "none"}


def quoted(text: str) -> str:
    """A name or a level as it must be typed."""
    is_plain = re.fullmatch(r"\w([\w.()+/:-]| (?=\w))*", text) and not re.search(
        rf"\b(and|or|is|in|contains|between|{'|'.join(GAP_WORDS)})\b", text, re.I
    )
    return text if is_plain else '"{}"'.format(text.replace('"', '""'))


def unquoted(text: str) -> str:
    if not re.fullmatch(QUOTED, text):
        return text
    return text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]


def compare(column: Feature, sign: str, typed: str) -> Bools:
    """``sign`` is "contains", or one of =, !=, <, <=, > and >=. A gap is unequal to any value."""
    if sign == "contains":
        return has_level_with(column, typed)
    is_level = column.column.codec.scale == "category"
    if is_level and not column.is_ordered and sign not in ("=", "!="):
        example = shorten(quoted(next(iter(levels_of(column)), "a level")), 30)
        raise ShandyError(
            f"The levels of {column.title} have no order, so {sign} does not apply; "
            f"use = or !=, as in “{quoted(column.title)} = {example}”."
        )
    if typed.casefold() in GAP_WORDS:
        level = _find(levels_of(column), typed) if is_level else None
        if level is None or typed == MISSING:
            values = column.coordinates()
            return np.asarray((np.isnan(values) | (values == level)) != (sign == "!="))
    values, low, high = _on_one_scale(column, typed, is_rounded=sign in ("=", "!="))
    if sign in ("=", "!="):
        return np.asarray(((values >= low) & (values <= high)) == (sign == "="))
    if sign[0] == "<":
        return values <= high if sign == "<=" else values < low
    return values >= low if sign == ">=" else values > high


def has_level_with(column: Feature, typed: str) -> Bools:
    levels = column.distinct()[0]
    is_match = contains(as_series(column.column.shown(levels)), typed)
    return np.isin(column.coordinates(), levels[is_match])


def contains(values: "pd.Series[Any]", typed: str) -> Bools:
    """Upper and lower case count as the same."""
    found = values.astype(str).str.contains(unquoted(typed), case=False, regex=False)
    return found.to_numpy(dtype=bool)


def levels_of(column: Feature) -> dict[str, float]:
    """The levels by their labels. A category that no row has is still a level."""
    dtype, levels = column.column.codec.dtype, column.distinct()[0]
    if isinstance(dtype, pd.CategoricalDtype):
        levels = np.arange(float(len(dtype.categories)))
    return dict(zip(column.labels(levels), levels.tolist(), strict=True))


def _find(levels: dict[str, float], typed: str) -> float | None:
    """A level as it is typed or without its quotes; failing that, in another case."""
    texts = (typed, unquoted(typed))
    folded = {label.strip().casefold(): level for label, level in levels.items()}
    found = [*map(levels.get, texts), *(folded.get(text.strip().casefold()) for text in texts)]
    return next((level for level in found if level is not None), None)


def _on_one_scale(column: Feature, typed: str, *, is_rounded: bool) -> tuple[Floats, float, float]:
    """The column's values, and the lowest and the highest that the text stands for."""
    coordinates, scale, text = column.coordinates(), column.column.codec.scale, unquoted(typed)
    if scale == "category" or column.is_categorical:
        if (level := _find(levels := levels_of(column), typed)) is not None:
            return coordinates, level, level
        if (answer := ANSWERS.get(text.casefold())) in levels:
            return coordinates, levels[answer], levels[answer]
        if scale == "category":
            level = _unlisted_level(column, text, levels)
            return coordinates, level, level
    if scale == "number" and (short := re.fullmatch(r"([+−-]?[\d.]*\d)([kKMB])", text)):
        text = f"{short[1]}e{POWERS[short[2].replace('K', 'k')]}"
    values = column.axis(coordinates)
    try:
        if scale == "date":
            return values, *_period(column, text)
        if scale == "duration":
            return values, *_length(text)
        number = float(read_value(text, Decimal()))
        if np.isnan(number):
            raise ValueError(text)
    except (ValueError, ArithmeticError):
        cure = f"type {EXAMPLES[scale]}."
        raise ShandyError(f"{column.title} cannot be {shorten(repr(text))}; {cure}") from None
    # In the column's own precision; but a bound need not be a value that it can hold.
    with suppress(ShandyError):
        values, number = coordinates, column.parse(text)
    decimals = re.fullmatch(r"[^e]*\.(\d+)", text, re.I)
    if is_rounded and decimals and not (values == number).any():  # as the table shows it
        half = 0.5 * 10.0 ** -len(decimals[1])
        return values, number - half, number + half
    return values, number, number


def _unlisted_level(column: Feature, text: str, levels: dict[str, float]) -> float:
    """Such as 10000 for "10,000", or a dummy column's name for its level."""
    if text.isdecimal() and f"{int(text):,}" in levels:
        return levels[f"{int(text):,}"]
    try:
        return column.parse(text)
    except ShandyError:
        cure = suggestion(text, list(levels)[:1000])
        raise ShandyError(f"{column.title} has no level {shorten(repr(text))}: {cure}") from None


def _length(text: str) -> tuple[float, float]:
    """As the table cuts digits off, a clock's reading stands for all of its last digit."""
    if re.fullmatch(r"[\d.,+-]*[1-9][\d.,]*", text) or re.search(r",(?!\d{3})", text):
        raise ValueError(text)  # pandas would take nanoseconds, or add up a list
    length = read_duration(text) / pd.Timedelta(milliseconds=1)
    clock = re.search(r"\d:\d\d:\d\d(?:\.(\d+))?$", text)
    cut_off = 1000 * 10.0 ** -len(clock[1] or "") * (1 - 1e-6) if clock else 0
    return (length - cut_off, length) if length < 0 else (length, length + cut_off)


def _period(column: Feature, text: str) -> tuple[float, float]:
    """A date stands for its whole year, month, day or minute, on the column's own clock."""
    if not re.search(r"\d{4}", text) or re.search(r"[,;&|#<>=](?!\s*\d{4}(?![\w/.-]))", text):
        raise ValueError(text)  # pandas would guess the year, or read past the term's end
    moment: Any = pd.Timestamp(text)
    if moment.tzinfo:
        zone = getattr(column.values(column.distinct()[0][:1])[0], "tzinfo", None)
        ends = [moment.tz_convert(zone)] * 2
    else:
        period = pd.Period(text)
        ends = [period.start_time, period.end_time - pd.Timedelta(microseconds=2)]
    low, high = time_axis(pd.array(ends))
    return low, max(low, high)
