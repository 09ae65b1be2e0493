"""A short description of where values lie, from which charts space their axes."""

from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats

HEAP_SHARE = 0.25
"""The most that one value counts for, so that a heap of zeros does not hide the other rows."""
CUTS = 128
MOST_STEPS = 10_000


class Spread(NamedTuple):
    percentiles: Floats = np.empty(0)
    runs: Floats = np.empty((3, 0))


def percentiles(values: Floats, weights: Any) -> Floats:
    """Percentiles 0 to 100 of ``values``, which are distinct and ascending."""
    if len(values) < 2:
        return values
    capped = np.minimum(weights, (weights.sum() - weights) * (HEAP_SHARE / (1 - HEAP_SHARE)))
    totals = capped.cumsum()
    inner = totals.searchsorted(np.arange(1, 100) * (totals[-1] / 100) * (1 - 1e-12))
    return np.concatenate([values[:1], values[inner], values[-1:]])


def runs(values: Floats, weights: Any) -> Floats:
    """Rows of the lowest value, the highest and the weight of each run of neighbouring ``values``.

    A few hundred are enough to draw a histogram. No run is wide, and a heap has one to itself.
    """
    starts = np.arange(len(values))
    if len(values) > 2 * CUTS:
        heaps = np.flatnonzero(weights * CUTS > weights.sum())
        by_rank = np.arange(CUTS) * len(values) // CUTS
        shares = np.arange(CUTS) / CUTS
        by_range = values.searchsorted(values[0] * (1 - shares) + values[-1] * shares)
        starts = np.unique(np.concatenate([by_rank, by_range, heaps, heaps + 1]))
        starts = starts[starts < len(values)]
    ends = np.append(starts[1:], len(values))[: len(starts)] - 1
    return np.array([values[starts], values[ends], np.add.reduceat(weights, starts)], np.float64)


def lattice_step(values: Floats) -> float:
    """What all the distinct, ascending ``values`` are multiples of, such as 0.01 or 1; or else 0.

    Bars must span whole steps, or some would hold one value more than their neighbours.
    """
    if len(values) < 2:
        return 0.0
    step = float(f"{np.diff(values).min():.3g}")
    if values[-1] - values[0] < MOST_STEPS * step:
        steps = values / step
        if np.abs(steps - np.rint(steps)).max() < 1e-3:
            return step
    return float(np.array_equal(values, np.rint(values)))


def even_edges(low: float, high: float, bars: int, step: float) -> Floats:
    """With a `lattice_step`, the edges lie between the values, and bars may be fewer."""
    if not step:
        return np.linspace(low, high, bars + 1)
    first, last = np.rint(low / step), np.rint(high / step)
    width = np.ceil((last - first + 1) / bars)
    return np.asarray((first - 0.5 + width * np.arange((last - first) // width + 2)) * step)


def percentiles_of(values: Floats) -> Floats:
    """`percentiles` for values in any order, without those that are not finite."""
    return percentiles(*np.unique(values[np.isfinite(values)], return_counts=True))
