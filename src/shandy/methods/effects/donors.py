"""A few values that stand for each column, its rare ones included.

A plain sample of a hundred rows would often lack a rare flag, level or gap, and the end of a tail.
So each column is lined up with its rare values at the ends, and read at places that crowd towards
those ends. A place weighs as much as the stretch of the line that it stands for.
"""

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.table import Table

FEW_VALUES = 32
"""A column of numbers with no more values is lined up as levels are."""
MOST_RUNGS = 24
"""The places in each tail."""


def donor_values(table: Table, n_read: int, size: int, seed: int) -> tuple[Floats, Floats]:
    """``size`` points, from ``n_read`` rows of the table, and a weight for each."""
    rows, rng = table.sample(n_read, seed), np.random.default_rng(seed)
    bounds = _bounds(len(rows), size)
    order = rng.permutation(size)
    places = ((bounds[:-1] + bounds[1:]) / 2)[order] * len(rows)
    donors = np.empty((size, len(table.features)))
    for feature in table.features:
        column = feature.coordinates(rows)
        values, counts = np.unique(column, return_counts=True)
        if np.isnan(values[-1]):  # sorting may change the bits that say which kind of gap it is
            values[-1] = column[np.isnan(column).argmax()]
        has_levels = feature.column.declared_categorical or feature.column.codec.scale == "category"
        if has_levels or len(values) <= FEW_VALUES:
            by_count = np.argsort(counts, kind="stable")
            line = np.append(by_count[::2], by_count[1::2][::-1])
        else:
            line = np.arange(len(values))
            if np.isnan(values[-1]):  # gaps go as far in as they are many, and leave the tail free
                place = counts[:-1].cumsum().searchsorted(min(counts[-1], counts[:-1].sum() / 2))
                line = np.insert(line[:-1], place, line[-1])
        # Each column runs either way, so that the moves of a group do not all add up or cancel.
        line = line[::-1] if rng.random() < 0.5 else line
        donors[:, feature.position] = values[line[counts[line].cumsum().searchsorted(places)]]
    return donors, np.diff(bounds)[order]


def _bounds(n_rows: int, size: int) -> Floats:
    """Cuts from 0 to 1: even in the middle, and closing in on one row at each end."""
    rungs = min(MOST_RUNGS, size // 4)
    tail = 2 / (size - 2 * rungs)
    if n_rows <= size:
        return np.linspace(0, 1, size + 1)
    end = np.append(0, np.geomspace(1 / n_rows, tail, rungs)[:-1])
    middle = np.linspace(tail, 1 - tail, size - 2 * rungs + 1)
    return np.concatenate([end, middle, 1 - end[::-1]])
