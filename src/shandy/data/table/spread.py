"""A short description of where values lie, from which charts space their axes."""

from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats

HEAP_SHARE = 0.25
"""The most that one value counts for, so that a heap of zeros does not hide the other rows."""
CUTS = 128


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


def percentiles_of(values: Floats) -> Floats:
    """`percentiles` for values in any order, without those that are not finite."""
    return percentiles(*np.unique(values[np.isfinite(values)], return_counts=True))
