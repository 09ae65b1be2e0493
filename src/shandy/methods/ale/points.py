"""Where a numeric feature's curve is measured: at the bins' edges, and inside wide bins."""

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.data.table.feature import Feature
from shandy.data.table.grids import spaced_inside
from shandy.data.table.weights import Counts

MOST_STEPS = 24
"""Into how many steps its width cuts a bin, at most. Ties may bring as many again."""
WIDE = 2
"""A bin is wide from this many times an equal share of the axis."""
WIDE_IN_PAIR = 10
"""A surface pays for each point many times over."""
NARROW_SHARE = 0.1
"""Under this share of the axis, a straight line looks right."""
IN_TAIL = 5
"""A bin this many times wider than the median bin is in a tail, where thresholds often are."""
LOPSIDED = 4
"""A bin this many times wider than its neighbours has its rows bunched at one end."""
COMMON_ROWS, COMMON_SHARE = 10, 0.2
"""A value is common from this many rows, and this share of an average bin's."""
SPIKE = 4
"""How many times more rows than its neighbour a value has, if it stands out."""


def inner_points(feature: Feature, edges: Floats, bins: int, *, in_pair: bool) -> Floats:
    """Values of the column at which to measure between the edges. ``bins`` is the number asked."""
    values, counts = feature.distinct()
    starts, stops = values.searchsorted(edges[:-1], "right"), values.searchsorted(edges[1:])
    below = np.concatenate([[0], counts.cumsum()])
    inside, n_rows = below[stops] - below[starts], round(below[-1])
    steps = _steps_by_width(edges[1:] / 2 - edges[:-1] / 2, inside, n_rows, bins, in_pair)
    # The edges that ties have merged come back as points, for the rows that are not tied.
    if n_merged := bins - len(steps):
        steps += n_merged * inside // (max(1, inside.sum()) * (1 - 1e-12))
    common = max(COMMON_ROWS, n_rows / bins * (1 if in_pair else COMMON_SHARE))
    found = [values[_common_values(counts, common)]]
    for at in ((steps > 1) & (inside > 0)).nonzero()[0].tolist():
        own = slice(starts[at], stops[at])
        size, n_values = min(int(steps[at]), MOST_STEPS * (1 if in_pair else 2)), len(values[own])
        # Where rows are heaped on a few values, the model may jump at each, so none is passed over.
        is_heaped = not in_pair and n_values <= 1.5 * size and inside[at] > SPIKE * n_values
        if is_heaped or n_values < size:
            found.append(values[own])
        else:
            between = np.concatenate([edges[at : at + 1], values[own], edges[at + 1 : at + 2]])
            found.append(values[own][spaced_inside(between, counts[own], size)])
    return np.concatenate(found)


def _steps_by_width(
    widths: Floats, inside: Counts, n_rows: int, bins: int, in_pair: bool
) -> Floats:
    """Into how many steps each bin is cut, given the rows strictly ``inside`` it."""
    shares = widths / widths.sum()
    wide = max((WIDE_IN_PAIR if in_pair else WIDE) / bins, NARROW_SHARE)
    # A small table has few values in a tail, and each costs relatively more to measure.
    along_axis = 16 if in_pair else min(max(n_rows / 50, 16), 2 * MOST_STEPS)
    steps = np.where(shares >= wide, np.ceil(along_axis * shares), 1)
    # Of equal widths, one bin may hold nearly every row.
    steps[inside > n_rows / 2] = bins
    if not in_pair and len(widths) > 1:
        is_in_tail = widths > IN_TAIL * np.sort(widths)[len(widths) // 2]
        np.maximum(steps, along_axis // 10, out=steps, where=is_in_tail)
        beside = np.concatenate([widths[1:2], widths, widths[-2:-1]])
        is_lopsided = widths > LOPSIDED * np.minimum(beside[:-2], beside[2:])
        np.maximum(steps, along_axis // 3, out=steps, where=is_lopsided)
    return np.minimum(steps, MOST_STEPS)


def _common_values(counts: Counts, fewest: float) -> Bools:
    """Values that many rows share, and the far rarer ones beside them.

    A model often treats such a value on its own, as it may 0 in a column of amounts.
    """
    is_common = counts >= fewest
    is_wanted = is_common.copy()
    if is_common.any():
        is_wanted[1:] |= is_common[:-1] & (counts[:-1] > SPIKE * counts[1:])
        is_wanted[:-1] |= is_common[1:] & (counts[1:] > SPIKE * counts[:-1])
    return is_wanted
