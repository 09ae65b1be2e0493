"""Round numbers, dates and durations. Times are in milliseconds."""

import math
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.data.labels import number_text, value_text

DAY = 86_400_000
TIME_UNITS = (DAY, 3_600_000, 60_000, 1000, 1)
CALENDAR_STEPS = (("Y", 100), ("Y", 10), ("Y", 5), ("Y", 1), ("M", 6), ("M", 3), ("M", 1))


def round_step(least: float, scale: str) -> float:
    """The smallest step from ``least`` up that is 1, 2 or 5 times a power of ten of a unit."""
    unit = _unit(least, scale)
    power = unit * 10.0 ** math.floor(math.log10(least / unit))
    return next(n * power for n in (1, 2, 5, 10) if n * power >= least * (1 - 1e-9))


def multiples(step: float, low: float, high: float) -> Floats:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.array([_tidy(step * count) for count in counts])


def roundest(low: float, high: float, scale: str) -> tuple[float, float]:
    """The roundest value between two, after a rank that is lower for rounder ones."""
    if scale != "date" and low <= 0 <= high:
        return 0, 0.0
    if scale != "date" and high < 0:
        rank, value = roundest(-high, -low, scale)
        return rank, -value
    for rank, value in _rising_from(low, high, scale):
        if value <= high:
            return rank, value
    return math.inf, low


def position_text(position: float, scale: str) -> str:
    if scale == "number":
        return number_text(position + 0.0, 14)
    kind = pd.Timestamp if scale == "date" else pd.Timedelta
    return value_text(kind(round(position), unit="ms"), 6)


def tick_text(position: float, scale: str) -> str:
    """A round position, as briefly as it can be written."""
    if scale == "date":
        return re.sub(r"(-01)?-01$", "", position_text(position, scale))
    if scale == "duration" and position:
        units = zip(TIME_UNITS, ("d", "h", "min", "s", "ms"), strict=True)
        size, name = next(
            (each for each in units if not position % each[0] and abs(position) >= each[0]),
            (1, "ms"),
        )
        return f"{tick_text(position / size, 'number')} {name}"
    return number_text(position + 0.0, 12)


def _rising_from(low: float, high: float, scale: str) -> Iterator[tuple[float, float]]:
    """The first multiple from ``low`` up of ever finer steps, each with its rank."""
    if scale == "date":
        for rank, (code, count) in enumerate(CALENDAR_STEPS):
            before = np.datetime64(math.ceil(low) - 1, "ms").astype(f"M8[{code}]").astype(int)
            after = np.array((before // count + 1) * count, f"M8[{code}]").astype("M8[ms]")
            yield rank, float(after.astype(np.int64))
        for rank, size in enumerate((DAY, DAY // 4, *TIME_UNITS[1:]), len(CALENDAR_STEPS)):
            yield rank, float(size * math.ceil(low / size))
        return
    unit = _unit(high, scale)
    top = math.floor(math.log10(high / unit))
    for digits in range(15):
        power = unit * 10.0 ** (top - digits)
        for step in (5 * power, power):
            value = _tidy(step * math.ceil(low / step - 1e-9))
            first = {1: 0.1, 5: 0.2, 2: 0.3}.get(round(value / power), 0.4)
            if step == power or not low <= power <= high:  # a power of ten comes before all else
                yield digits + (first if step == power else 0.2), value


def _unit(size: float, scale: str) -> int:
    return 1 if scale == "number" else next((each for each in TIME_UNITS if each <= size), 1)


def _tidy(value: float) -> float:
    return float(f"{value:.15g}") + 0.0
