"""The histogram under an ICE chart, and which rows are in each of its bars."""

from collections.abc import Sequence

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.feature import Feature
from shandy.data.table.grids import Histogram, bin_index, histogram, level_index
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


def bar_limits(feature: Feature, axis: Axis) -> Floats:
    """The lowest and the highest coordinate of each bar but that of the gaps."""
    bars = _histogram(feature, axis)
    ends = bars.coordinates
    if bars.by_level:
        return np.column_stack([ends, ends])
    return np.column_stack([np.append(ends[0], np.nextafter(ends[1:-1], np.inf)), ends[1:]])


def rows_in_bars(feature: Feature, limits: Sequence[Sequence[float]]) -> Ints:
    """A bar with no limits is that of the gaps."""
    coordinates = feature.coordinates()
    is_inside = np.zeros(len(coordinates), dtype=bool)
    for ends in limits:
        is_inside |= (
            (coordinates >= ends[0]) & (coordinates <= ends[1]) if ends else np.isnan(coordinates)
        )
    return np.flatnonzero(is_inside)


def level_bars(spots: Floats, *, is_categorical: bool) -> tuple[Floats, Floats]:
    """The left and right edges of bars that each stand for one value."""
    gap = np.diff(spots).min() if len(spots) > 1 else 1.0
    reach = 0.25 if is_categorical else max(0.4 * gap, np.ptp(spots) / 200)
    return spots - reach, spots + reach


def with_missing_bar(bars: wire.Histogram, count: float) -> wire.Histogram:
    return {
        "left": np.append(bars["left"], 0),
        "right": np.append(bars["right"], 0),
        "counts": np.append(bars["counts"], count),
    }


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
    left, right = spots[:-1], spots[1:]
    if bars.by_level:
        left, right = level_bars(spots, is_categorical=feature.is_categorical)
    is_plotted = (right >= positions.min()) & (left <= positions.max())
    counts = (bars.counts * is_plotted).astype(np.float64)
    view: wire.Histogram = {"left": left, "right": right, "counts": counts}
    return with_missing_bar(view, bars.n_missing) if with_missing else view
