"""Where along a feature to look. Grids come from the whole column, never from sampled rows."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints, without_repeats
from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.data.table.feature import Feature
from shandy.data.table.spread import even_edges, lattice_step
from shandy.data.table.weights import TIE, Counts

FREQUENT_LEVELS = 30
FEW_EDGES, FEW_ROWS = 64, 2**16
"""Comparing with every edge is faster than a search, while the comparisons are this few."""
MAX_GRID = 10_000
RANGE_SHARE = 0.25
"""How much of a grid follows the range, and not the rows, so that long tails get points too."""


def curve_grid(feature: Feature, size: int) -> Floats:
    """Every distinct value if there are at most ``size``; else ``size`` of them, ends included."""
    if feature.is_categorical:
        return plotted_levels(feature, size)
    values, counts = feature.distinct()
    if len(values) <= size:
        return values
    inner = values[1:-1][spaced_inside(values, counts[1:-1], size - 1)]
    return np.concatenate([values[:1], inner, values[-1:]])


def spaced_inside(values: Floats, counts: Counts, steps: int) -> Ints:
    """Where to cut ascending values into steps, spaced by rows and by range.

    ``counts`` and the answer leave out the two ends, between which are at least ``steps`` values.
    """
    widths = values[2:] / 2 - values[:-2] / 2
    weights = RANGE_SHARE * (widths / widths.sum()) + (1 - RANGE_SHARE) / counts.sum() * counts
    return _equal_shares(weights, steps)


def quantile_edges(feature: Feature, bins: int) -> Floats:
    """The minimum and the type-1 quantiles, without repeats."""
    return _quantile_edges(*feature.distinct(), bins)


def edges_around_heaps(feature: Feature, bins: int, rows_per_bin: int) -> Floats:
    """Quantile edges, unless ties take most of the bins. Then each value that fills a bin ends
    one, and the other rows share up to half of them."""
    (values, counts), edges = feature.distinct(), quantile_edges(feature, bins)
    is_heap = counts > counts.sum() / bins
    heaps, others = np.flatnonzero(is_heap), counts[~is_heap]
    n_more = min(bins // 2, bins - 2 * len(heaps) - 1, int(others.sum() // rows_per_bin))
    if len(edges) > bins / 2 or n_more < 2:
        return edges
    ends = values[[0, -1, *heaps, *np.maximum(0, heaps - 1)]]
    return np.union1d(ends, _quantile_edges(values[~is_heap], others, n_more))


def _quantile_edges(values: Floats, counts: Counts, bins: int) -> Floats:
    if not len(values):
        return values
    cumulative = counts.cumsum()
    ranks = np.arange(bins + 1) * (cumulative[-1] / bins) * (1 - 1e-12)  # rounding decides no tie
    return without_repeats(np.append(values[cumulative.searchsorted(ranks[:-1])], values[-1]))


def uniform_edges(feature: Feature, bins: int) -> Floats:
    """Equal widths, as nearly as the values that the column can hold allow."""
    values = feature.distinct()[0]
    if len(values) < 2:
        return values
    return np.unique(feature.snap(np.linspace(values[0], values[-1], bins + 1)))


def has_levels(feature: Feature) -> bool:
    """Unlike ``is_categorical``, this leaves out columns of 0 and 1, and so reads no values."""
    return feature.column.declared_categorical or feature.column.codec.scale == "category"


def plotted_levels(feature: Feature, room: int = FREQUENT_LEVELS) -> Floats:
    """Every level that occurs if there is ``room``, or else the most frequent; ascending."""
    levels = feature.distinct()[0]
    return levels if len(levels) <= room else frequent_levels(feature, FREQUENT_LEVELS)


def frequent_levels(feature: Feature, most: int) -> Floats:
    levels, counts = feature.distinct()
    return levels[np.sort(heaviest_first(counts)[:most])]


def heaviest_first(counts: Counts) -> Ints:
    """An order in which rounding decides no tie."""
    return np.argsort(-np.round(counts / TIE), kind="stable")


def given_grid(feature: Feature, values: Any) -> Floats:
    """A user's values, without repeats: levels in the order given, anything else ascending."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputTypeError(
            f"grid must list values of {feature.title}, not be {shorten(repr(values))}."
        )
    listed = list(islice(values, MAX_GRID + 1))
    if not 1 <= len(listed) <= MAX_GRID:
        count = f"{len(values):,}" if isinstance(values, Sized) else "too many"
        raise ShandyError(f"grid has {count if listed else 0} values; give from 1 to {MAX_GRID:,}.")
    are_coordinates = feature.column.codec.dtype == np.float64 and all(
        isinstance(each, float) for each in listed
    )
    coordinates = (
        np.array(listed) if are_coordinates else feature.encode(_whole_if_needed(feature, listed))
    )
    if not np.isfinite(coordinates).all():
        raise ShandyError(
            "grid holds a missing or infinite value; leave it out, since the effect of a gap "
            "is reported as `missing`."
        )
    ascending, first = np.unique(coordinates, return_index=True)
    return coordinates[np.sort(first)] if feature.is_categorical else ascending


def _whole_if_needed(feature: Feature, values: list[Any]) -> list[Any]:
    """For a column of integers, the nearest integers: ``linspace`` gives fractions."""
    held = feature.values(feature.distinct()[0][:1]) if feature.scale == "number" else []
    if not (len(held) and isinstance(held[0], Integral)):
        return values
    return [
        round(each) if isinstance(each, float | np.floating) and np.isfinite(each) else each
        for each in values
    ]


def level_index(levels: Floats, coordinates: Floats) -> Ints:
    """Where each coordinate is among ``levels``, which may be in any order; -1 if it is not."""
    if not len(levels):
        return np.full(len(coordinates), -1)
    order = np.argsort(levels)
    found = order[np.searchsorted(levels[order], coordinates).clip(max=len(levels) - 1)]
    return np.where(levels[found] == coordinates, found, -1)


def bin_index(edges: Floats, coordinates: Floats) -> Ints:
    """Bins are closed on the right, and the first on the left too; -1 is outside them all."""
    found: Ints
    if len(edges) <= FEW_EDGES and len(coordinates) <= FEW_ROWS:
        is_past = coordinates > edges[1:, None]
        found = is_past.view(np.uint8).sum(axis=0, dtype=np.uint8).astype(np.intp)
    else:
        found = np.searchsorted(edges[1:], coordinates)
    found[~((coordinates >= edges[0]) & (coordinates <= edges[-1]))] = -1
    return found


def tally(index: Ints, size: int, weights: Any = None) -> Any:
    """The count, or the sum of weights, for each index from 0 to ``size``; -1 is left out."""
    return np.bincount(index + 1, weights, minlength=size + 1)[1 : size + 1]


@dataclass(frozen=True)
class Histogram:
    """``coordinates`` are levels, one per count, if ``by_level``; else edges, one more.

    Rows count by the table's weights.
    """

    coordinates: Floats
    counts: Counts
    by_level: bool
    n_missing: float


def histogram(
    feature: Feature, rows: Ints | None = None, *, bins: int = 40, levels: Floats | None = None
) -> Histogram:
    """The distribution of some rows, or of all, on bars that do not depend on the rows.

    A numeric column with few values gets a bar for each. ``levels`` chooses a categorical's bars.
    """
    values, counts = feature.distinct()
    by_level = feature.is_categorical or len(values) <= bins
    if feature.is_categorical:
        bars = plotted_levels(feature) if levels is None else levels
    elif by_level:
        bars = values
    else:
        bars = even_edges(values[0], values[-1], bins, lattice_step(values))
    n_missing = feature.summary.n_missing
    if rows is not None:
        values = feature.coordinates()[rows]
        counts = np.ones(len(rows), np.intp) if feature.weights is None else feature.weights[rows]
        n_missing = counts[np.isnan(values)].sum().item()
    index = level_index(bars, values) if by_level else bin_index(bars, values)
    heights = tally(index, len(bars) - (not by_level), counts).astype(counts.dtype)
    return Histogram(bars, heights, by_level, n_missing)


def _equal_shares(weights: Floats, parts: int) -> Ints:
    """Cut items into runs of equal weight, and give the last item of each but the last run.

    An item counts for one run at most, so that what a heavy item would waste goes to the others.
    """
    heavy = np.zeros(len(weights), dtype=bool)
    shares = weights * (parts / weights.sum())
    while np.count_nonzero(too_heavy := shares > 1 + 1e-9):
        heavy |= too_heavy
        shares[too_heavy] = 0
        shares *= (parts - np.count_nonzero(heavy)) / shares.sum()
    # The margin keeps rounding, and so the column's units, from deciding an exact tie.
    return np.asarray((shares + heavy).cumsum().searchsorted(np.arange(1, parts) - 1e-6))
