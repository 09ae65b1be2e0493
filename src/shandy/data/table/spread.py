"""A short description of where values lie, from which charts space their axes."""

from typing import Any

import numpy as np

from shandy.core.arrays import Floats

HEAP_SHARE = 0.25
"""The most that one value counts for, so that a heap of zeros does not hide the other rows."""
MOST_CLUMPS = 4096


def percentiles(values: Floats, weights: Any) -> Floats:
    """Percentiles 0 to 100 of ``values``, which are distinct and ascending."""
    if len(values) < 2:
        return values
    capped = np.minimum(weights, (weights.sum() - weights) * (HEAP_SHARE / (1 - HEAP_SHARE)))
    totals = capped.cumsum()
    inner = totals.searchsorted(np.arange(1, 100) * (totals[-1] / 100) * (1 - 1e-12))
    return np.concatenate([values[:1], values[inner], values[-1:]])


def clumps(values: Floats, weights: Any) -> Floats:
    """Two rows: the ``values``, which are distinct and ascending, and their weights.

    Of very many, neighbours are pooled at their median. That is enough to draw a histogram.
    """
    if len(values) <= MOST_CLUMPS:
        return np.array([values, weights], np.float64)
    starts = np.arange(MOST_CLUMPS) * len(values) // MOST_CLUMPS
    totals = np.add.reduceat(weights, starts)
    medians = np.cumsum(weights).searchsorted(np.cumsum(totals) - totals / 2)
    return np.array([values[medians], totals], np.float64)


def percentiles_of(values: Floats) -> Floats:
    """`percentiles` for values in any order, without those that are not finite."""
    return percentiles(*np.unique(values[np.isfinite(values)], return_counts=True))
