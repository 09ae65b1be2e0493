"""A few values that stand for each column, its rare ones included.

A plain sample of a hundred rows would often lack a rare flag, level or gap, and the end of a tail.
So each column is lined up with its rare values at the ends, and read at places that crowd towards
those ends. A place weighs as much as the stretch of the line that it stands for.
"""

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.feature import Feature
from shandy.data.table.grids import has_levels
from shandy.data.table.table import Table

FEW_VALUES = 32
"""A column of numbers with no more values is lined up as levels are."""
MOST_RUNGS = 24
"""The places in each tail."""


def donor_values(table: Table, n_read: int, size: int, seed: int) -> tuple[Floats, Floats]:
    """``size`` points, from ``n_read`` rows of the table, and a weight for each."""
    rows, rng = table.even_sample(n_read, seed), np.random.default_rng(seed)
    bounds = _bounds(len(rows), size)
    order = rng.permutation(size)
    places = (((bounds[:-1] + bounds[1:]) / 2)[order] * len(rows)).astype(np.intp)
    donors = np.empty((size, len(table.features)))
    for feature in table.features:
        line = _line_up(feature, feature.coordinates(rows))
        # Each column runs either way, so that the moves of a group do not all add up or cancel.
        donors[:, feature.position] = (line[::-1] if rng.random() < 0.5 else line)[places]
    return donors, np.diff(bounds)[order]


def _line_up(feature: Feature, column: Floats) -> Floats:
    """The column's coordinates, with the rare ones at both ends."""
    line = np.sort(column)
    is_new = line[1:] != line[:-1]
    n_gaps = int(np.isnan(column).sum()) if np.isnan(line[-1]) else 0
    if n_gaps:  # sorting may change the bits that say which kind of gap it is
        line[-n_gaps:] = column[np.isnan(column).argmax()]
        is_new[len(line) - n_gaps :] = False
    n_changes = np.count_nonzero(is_new)
    if n_changes > 1 and (n_changes < FEW_VALUES or has_levels(feature)):
        starts = np.append(0, is_new.nonzero()[0] + 1)
        counts = np.diff(starts, append=len(line))
        by_count = np.argsort(counts, kind="stable")
        order = np.append(by_count[::2], by_count[1::2][::-1])
        return np.repeat(line[starts[order]], counts[order])
    if n_gaps:  # gaps go as far in as they are many, and leave the tail free
        present = line[:-n_gaps]
        return np.insert(present, min(n_gaps, len(present) // 2), line[-n_gaps:])
    return line


def _bounds(n_rows: int, size: int) -> Floats:
    """Cuts from 0 to 1: even in the middle, and closing in on one row at each end."""
    rungs = min(MOST_RUNGS, size // 4)
    tail = 2 / (size - 2 * rungs)
    if n_rows <= size:
        return np.linspace(0, 1, size + 1)
    end = np.append(0, np.geomspace(1 / n_rows, tail, rungs)[:-1])
    middle = np.linspace(tail, 1 - tail, size - 2 * rungs + 1)
    return np.concatenate([end, middle, 1 - end[::-1]])
