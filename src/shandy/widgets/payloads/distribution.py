"""The histogram under an ICE chart, and which rows are in each of its bars."""

from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.feature import Feature
from shandy.data.grids import Histogram, bin_index, histogram, level_index
from shandy.data.table import Table
from shandy.methods.effects import Axis
from shandy.widgets import wire
from shandy.widgets.payloads.axes import axis_view, places

BARS = 60


def _histogram(feature: Feature, axis: Axis) -> Histogram:
    levels = axis.coordinates if feature.is_categorical else None
    return histogram(feature, bins=BARS, levels=levels)


def bar_of(feature: Feature, axis: Axis, coordinates: Floats) -> Ints:
    """The bar of each value, or -1. Gaps have the bar after all the others."""
    bars = _histogram(feature, axis)
    find = level_index if bars.by_level else bin_index
    return np.where(np.isnan(coordinates), len(bars.counts), find(bars.coordinates, coordinates))


def rows_in_bars(table: Table, axis: Axis, first: int, last: int) -> Any:
    feature = table.feature(axis.name)
    bars = bar_of(feature, axis, feature.coordinates())
    return np.flatnonzero((bars >= first) & (bars <= last))


def histogram_view(feature: Feature, axis: Axis, *, with_missing: bool) -> wire.Histogram:
    bars = _histogram(feature, axis)
    if not len(axis):
        return {
            "left": np.array([-0.25]),
            "right": np.array([0.25]),
            "counts": np.array([float(bars.n_missing)]),
        }
    positions = axis_view(axis)["positions"]
    spots = positions if feature.is_categorical else places(feature, axis, bars.coordinates)
    if bars.by_level:
        gap = np.diff(spots).min() if len(spots) > 1 else 1.0
        reach = 0.25 if feature.is_categorical else max(0.4 * gap, np.ptp(spots) / 200)
        left, right = spots - reach, spots + reach
    else:
        left, right = spots[:-1], spots[1:]
    is_plotted = (right >= positions.min()) & (left <= positions.max())
    counts = (bars.counts * is_plotted).astype(np.float64)
    if with_missing:
        left, right, counts = (
            np.append(left, 0),
            np.append(right, 0),
            np.append(counts, bars.n_missing),
        )
    return {"left": left, "right": right, "counts": counts}
