"""The histogram under the ICE lines, and which rows are in each of its bars."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table import grids
from shandy.data.table.feature import Feature
from shandy.data.table.grids import bin_index, histogram, level_index, tally
from shandy.data.table.spread import lattice_step
from shandy.methods import effects
from shandy.render.strips import BARS, bar_edges, between_steps
from shandy.render.summaries import FEWEST, pooled_runs
from shandy.render.warps import choose_warp
from shandy.widgets.panels.axis import SharedAxis, percentiles_on, places
from shandy.widgets.runtime.wire import F64


class Histogram(TypedDict):
    """Bars by left and right edge; the last is "missing" if the chart has that mark.

    If ``is_by_value``, each stands for the one value in its middle, and not for a range.
    """

    left: F64
    right: F64
    counts: F64
    is_by_value: bool


def _histogram(feature: Feature, axis: effects.Axis) -> grids.Histogram:
    levels = axis.coordinates if feature.is_categorical else None
    bars = histogram(feature, bins=BARS, levels=levels)
    warp = choose_warp(percentiles_on(axis), axis.scale)
    if bars.by_level or not warp:
        return bars
    values, counts = feature.distinct()
    spots = bar_edges(warp.knots[0], warp.knots[-1], warp)
    edges = np.interp(spots, feature.axis(values), values)
    if axis.scale == "number":
        edges = between_steps(edges, lattice_step(values))
    edges = np.unique(edges)
    return replace(
        bars, coordinates=edges, counts=tally(bin_index(edges, values), len(edges) - 1, counts)
    )


def bar_of(feature: Feature, axis: effects.Axis, coordinates: Floats) -> Ints:
    """The bar of each value, or -1. Gaps have the bar after all the others."""
    bars = _histogram(feature, axis)
    find = level_index if bars.by_level else bin_index
    return np.where(np.isnan(coordinates), len(bars.counts), find(bars.coordinates, coordinates))


def bar_limits(feature: Feature, axis: effects.Axis) -> Floats:
    """The lowest and the highest coordinate of each bar but that of the gaps."""
    bars = _histogram(feature, axis)
    ends = bars.coordinates
    if bars.by_level:
        return np.column_stack([ends, ends])
    return np.column_stack([np.append(ends[0], np.nextafter(ends[1:-1], np.inf)), ends[1:]])


def level_bars(spots: Floats, *, is_categorical: bool) -> tuple[Floats, Floats]:
    """The left and right edges of bars that each stand for one value."""
    gap = np.diff(spots).min() if len(spots) > 1 else 1.0
    reach = 0.25 if is_categorical else max(0.4 * gap, np.ptp(spots) / 200)
    return spots - reach, spots + reach


def with_missing_bar(bars: Histogram, count: float) -> Histogram:
    return {
        **bars,
        "left": np.append(bars["left"], 0),
        "right": np.append(bars["right"], 0),
        "counts": np.append(bars["counts"], count),
    }


def histogram_view(feature: Feature, axis: effects.Axis, *, with_missing: bool) -> Histogram:
    bars = _histogram(feature, axis)
    if not len(axis):
        return {
            "left": np.array([-0.25]),
            "right": np.array([0.25]),
            "counts": np.array([float(bars.n_missing)]),
            "is_by_value": True,
        }
    positions = (
        axis.positions if feature.is_categorical else places(feature, axis, axis.coordinates)
    )
    spots = positions if feature.is_categorical else places(feature, axis, bars.coordinates)
    left, right = spots[:-1], spots[1:]
    if bars.by_level:
        left, right = level_bars(spots, is_categorical=feature.is_categorical)
    is_plotted = (right >= positions.min()) & (left <= positions.max())
    counts = (bars.counts * is_plotted).astype(np.float64)
    view: Histogram = {"left": left, "right": right, "counts": counts, "is_by_value": bars.by_level}
    return with_missing_bar(view, bars.n_missing) if with_missing else view


def shared_histogram(
    feature: Feature, live: effects.Axis, axis: SharedAxis, selection: Ints, *, with_missing: bool
) -> tuple[Histogram, Floats]:
    """Also the selected rows in each bar, rounded to none or to all where a few would differ."""
    rows = np.arange(len(feature.coordinates()))
    if feature.weights is not None:  # a row of weight 0 adds nothing to a bar, so it hides nobody
        rows = rows[feature.weights > 0]
    coordinates, is_selected = feature.coordinates(rows), np.isin(rows, selection)
    if axis.owners is None:
        bars, left, right, is_by_value = _number_bars(places(feature, live, coordinates), axis)
    else:
        levels = level_index(live.coordinates, coordinates)
        bars = np.where(levels < 0, -1, axis.owners[levels]) if len(live) else levels * 0
        (left, right), is_by_value = level_bars(axis.points, is_categorical=True), True
    counts = tally(bars, len(left)).astype(np.float64)
    view: Histogram = {
        "left": left,
        "right": right,
        "counts": counts * (counts >= FEWEST),
        "is_by_value": is_by_value,
    }
    if with_missing:
        n_missing = int(np.isnan(coordinates).sum())
        view = with_missing_bar(view, n_missing * (n_missing >= FEWEST))
        bars = np.where(np.isnan(coordinates), len(left), bars)
    counts, selected = view["counts"], tally(bars[is_selected], len(view["counts"]))
    is_all, is_some = counts - selected < FEWEST, selected >= FEWEST
    if feature.weights is not None:
        weights = feature.weights[rows]
        counts = view["counts"] = tally(bars, len(counts), weights) * (counts > 0)
        selected = tally(bars[is_selected], len(counts), weights[is_selected])
    return view, np.where(is_all, counts, selected) * is_some


def _number_bars(values: Floats, axis: SharedAxis) -> tuple[Ints, Floats, Floats, bool]:
    """Each row's bar, or -1 beyond the axis, the bars' edges, and whether each has one value."""
    low, high = axis.points[[0, -1]]
    is_plotted = (values >= low) & (values <= high)
    values = np.where(is_plotted, values, np.nan)
    distinct, counts = np.unique(values[is_plotted], return_counts=True)
    if 0 < len(distinct) <= BARS and counts.min() >= FEWEST:
        return level_index(distinct, values), *level_bars(distinct, is_categorical=False), True
    warp = choose_warp(axis.percentiles, axis.view["scale"])
    edges = bar_edges(low, high, warp, lattice_step(distinct))
    edges = edges[pooled_runs(tally(bin_index(edges, values), len(edges) - 1))[0]]
    return bin_index(edges, values), edges[:-1], edges[1:], False
