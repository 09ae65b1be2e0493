"""What the local effects in bins and those between levels have in common."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table.weights import Counts, Sample
from shandy.methods.ale.cells import Cells, ratio

T_SERIES = np.array([1.959963984540054, 2.3723, 2.8225, 2.556, 1.6])
"""Student's 97.5% quantile, by powers of the inverse of the degrees of freedom."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The ALE of some of the rows: a value per grid point, and its rows per bin or level.

    ``counts`` are weighted, and ``records`` count each row once.
    """

    values: Floats
    counts: Counts
    records: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class LocalEffects:
    """How each row's output changes across its own bin, or from its level to others.

    Attributes
    ----------
    sample : Sample
        Positions in the table, with the weights that they stand for.
    cell : ndarray
        The bin or level that each row is moved in.
    effects : ndarray
        Rows by moves: one across a bin, or one to each of a few other levels.
    is_own : ndarray
        False for a row that a cell with too few has borrowed.
    weights : ndarray
        The weight of the whole table's rows in each cell.
    base : ndarray or None
        Each point's share in the place where the curve is 0. None for the mean over the rows.
    """

    cells: Cells
    sample: Sample
    cell: Ints
    effects: Floats
    is_own: Bools
    weights: Floats
    base: Floats | None = None

    @property
    def rows(self) -> Ints:
        return self.sample.rows

    @cached_property
    def counts(self) -> tuple[Counts, Counts]:
        """The weight of each cell's own rows, and their effective number."""
        own = slice(None) if self.is_own.all() else self.is_own
        return self.sample[own].tally(self.cell[own], len(self.cells))

    def records(self, places: Ints) -> Ints:
        """How many different rows of the table each cell has, among some of its own."""
        firsts = places[np.unique(self.rows[places], return_index=True)[1]]
        return np.bincount(self.cell[firsts], minlength=len(self.cells))

    @property
    def values(self) -> Floats:
        raise NotImplementedError

    @property
    def spread(self) -> Floats:
        """The standard deviation of the local effects in each bin, or from level to level."""
        raise NotImplementedError

    def centre(self, values: Floats) -> Floats:
        """Subtract the mean over the table's rows, each at its own value; or the `base`."""
        raise NotImplementedError

    def margin(self) -> Floats:
        """Half the width of a 95% band.

        The curve is linear in the rows' effects, so the variance that resampling rows within cells
        would give has a closed form.
        """
        raise NotImplementedError

    def subset(self, chosen: Bools | Ints) -> Curve:
        """The curve of some rows. A step for which none of them is there is that of all rows."""
        places = np.arange(len(self.rows))[chosen]
        places = places[self.is_own[places]]
        counts = self.sample[places].tally(self.cell[places], len(self.cells))[0]
        values = self.values
        if self.cells.n_steps and counts.any():
            values = self._values_of(places, ratio(counts, self.counts[0]))
            values = values if self.base is None else self.centre(values)
        return Curve(values, counts, self.records(places))

    def _values_of(self, places: Ints, shares: Floats) -> Floats:
        """The curve of some of the cells' own rows, which make these shares of the cells."""
        raise NotImplementedError


def t_quantile(parts: Floats, freedom: Floats | Ints) -> Floats:
    """For variances that are points by cells' parts, by Satterthwaite's degrees of freedom."""
    inverse = np.square(ratio(parts, parts.sum(axis=1)[:, None])) @ (1 / np.maximum(freedom, 1))
    return np.asarray(inverse[:, None] ** np.arange(5) @ T_SERIES)
