"""What the local effects in bins and those between levels have in common."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.methods.ale.cells import Cells, ratio

T_SERIES = np.array([1.959963984540054, 2.3723, 2.8225, 2.556, 1.6])
"""Student's 97.5% quantile, by powers of the inverse of the degrees of freedom."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The ALE of some of the rows: a value per grid point, and its rows per bin or level."""

    values: Floats
    counts: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class LocalEffects:
    """How each row's output changes across its own bin, or from its level to others.

    Attributes
    ----------
    rows : ndarray
        Positions in the table.
    cell : ndarray
        The bin or level that each row is moved in.
    effects : ndarray
        Rows by moves: one across a bin, or one to each of a few other levels.
    is_own : ndarray
        False for a row that a cell with too few has borrowed.
    weights : ndarray
        The rows of the whole table in each cell.
    """

    cells: Cells
    rows: Ints
    cell: Ints
    effects: Floats
    is_own: Bools
    weights: Floats

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.cell[self.is_own], minlength=len(self.cells))

    @property
    def values(self) -> Floats:
        raise NotImplementedError

    @property
    def spread(self) -> Floats:
        """The standard deviation of the local effects in each bin, or from level to level."""
        raise NotImplementedError

    def centre(self, values: Floats) -> Floats:
        """Subtract the mean over the table's rows, each at its own value."""
        raise NotImplementedError

    def margin(self) -> Floats:
        """Half the width of a 95% band.

        The curve is linear in the rows' effects, so the variance that resampling rows within cells
        would give has a closed form.
        """
        raise NotImplementedError

    def subset(self, chosen: Bools | Ints) -> Curve:
        """The curve of some rows. A step for which none of them is there is that of all rows."""
        everyone = np.arange(len(self.rows))
        times = np.bincount(everyone[chosen], minlength=len(everyone)) * self.is_own
        counts = np.bincount(self.cell, times, len(self.cells)).astype(np.intp)
        if not (self.cells.n_steps and counts.any()):
            return Curve(self.values, counts)
        return Curve(self._values_of(times, ratio(counts, self.counts)), counts)

    def _values_of(self, times: Ints, shares: Floats) -> Floats:
        """With each row counted so many times, which makes these shares of the cells."""
        raise NotImplementedError


def t_quantile(parts: Floats, freedom: Floats | Ints) -> Floats:
    """For variances that are points by cells' parts, by Satterthwaite's degrees of freedom."""
    inverse = np.square(ratio(parts, parts.sum(axis=1)[:, None])) @ (1 / np.maximum(freedom, 1))
    return np.asarray(inverse[:, None] ** np.arange(5) @ T_SERIES)
