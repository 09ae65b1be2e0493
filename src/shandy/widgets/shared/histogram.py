"""The export rule of the histogram under the ICE lines."""

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.feature import Feature
from shandy.data.table.grids import bin_index, level_index, tally
from shandy.methods.effects import Axis
from shandy.render.summaries import FEWEST, pooled_runs
from shandy.widgets import wire
from shandy.widgets.payloads.axes import places
from shandy.widgets.payloads.distribution import BARS, level_bars, with_missing_bar
from shandy.widgets.shared.axis import SharedAxis


def shared_histogram(
    feature: Feature, live: Axis, axis: SharedAxis, selection: Ints, *, with_missing: bool
) -> tuple[wire.Histogram, Floats]:
    """Also the selected rows in each bar, rounded to none or to all where a few would differ."""
    coordinates = feature.coordinates()
    if axis.owners is None:
        bars, left, right = _number_bars(places(feature, live, coordinates), axis)
    else:
        levels = level_index(live.coordinates, coordinates)
        bars = np.where(levels < 0, -1, axis.owners[levels]) if len(live) else levels * 0
        left, right = level_bars(axis.points, is_categorical=True)
    counts = tally(bars, len(left)).astype(np.float64)
    view: wire.Histogram = {"left": left, "right": right, "counts": counts * (counts >= FEWEST)}
    if with_missing:
        view = with_missing_bar(view, feature.summary.n_missing)
        bars = np.where(np.isnan(coordinates), len(left), bars)
    counts, selected = view["counts"], tally(bars[selection], len(view["counts"]))
    return view, np.where(counts - selected < FEWEST, counts, selected) * (selected >= FEWEST)


def _number_bars(values: Floats, axis: SharedAxis) -> tuple[Ints, Floats, Floats]:
    """Each row's bar, or -1 beyond the axis, and the bars' edges."""
    low, high = axis.points[[0, -1]]
    is_plotted = (values >= low) & (values <= high)
    values = np.where(is_plotted, values, np.nan)
    distinct, counts = np.unique(values[is_plotted], return_counts=True)
    if 0 < len(distinct) <= BARS and counts.min() >= FEWEST:
        return level_index(distinct, values), *level_bars(distinct, is_categorical=False)
    edges = np.linspace(low, high, BARS + 1)
    if not (distinct % 1).any():  # whole widths, or some bars would hold one value more
        width = np.ceil((high - low + 1) / BARS)
        edges = low - 0.5 + width * np.arange((high - low) // width + 2)
    edges = edges[pooled_runs(tally(bin_index(edges, values), len(edges) - 1))[0]]
    return bin_index(edges, values), edges[:-1], edges[1:]
