"""A feature's bins or levels. Both are *cells*, which say which rows are used where.

The curve has a value at each *point*, and a *step* between neighbouring points. Every level is a
point. So is every *edge* of a bin, and a wide bin has *inner* points between its edges as well.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.grids import bin_index, level_index


@dataclass(frozen=True, eq=False)
class Cells:
    points: Floats
    edges: Ints
    """The places among the points of the bins' edges, or of all the levels."""
    by_level: bool

    def __len__(self) -> int:
        return len(self.edges) - (not self.by_level)

    @property
    def n_steps(self) -> int:
        return max(0, len(self.points) - 1)

    def locate(self, coordinates: Floats) -> Ints:
        """The cell of each coordinate; -1 if it is in none."""
        return (level_index if self.by_level else bin_index)(self.points[self.edges], coordinates)

    @cached_property
    def ends(self) -> Ints:
        """Cells by the points that their rows move between: edges, or a level's neighbours."""
        if not self.by_level:
            return np.array([self.edges[:-1], self.edges[1:]]).T
        if len(self) == 2:
            return np.array([[0, 1], [0, 1]])
        return (np.arange(len(self))[:, None] + np.arange(-1, 2)).clip(0, self.n_steps)

    def span(self, cell: int) -> Ints:
        """Every point from one end of a cell to the other."""
        return np.arange(self.ends[cell, 0], self.ends[cell, -1] + 1)

    @cached_property
    def inner_bins(self) -> Ints:
        """The bin of each inner point."""
        return np.arange(len(self.edges) - 1).repeat(self.edges[1:] - self.edges[:-1] - 1)

    @cached_property
    def inner(self) -> Ints:
        """The places of the inner points among all points."""
        return np.arange(1, len(self.inner_bins) + 1) + self.inner_bins

    @cached_property
    def ramps(self) -> Floats:
        """Points by the stretches between edges: the share of each stretch that a point is past."""
        places = np.arange(len(self.points)) * 1.0 if self.by_level else self.points / 2
        starts = places[self.edges]
        return np.asarray(((places[:, None] - starts[:-1]) / (starts[1:] - starts[:-1])).clip(0, 1))

    def around(self, coordinates: Floats) -> list[tuple[Ints, Floats]]:
        """The point below each coordinate and the one above, each with its share in the curve."""
        along = self.points, np.arange(len(self.points))
        places = self.locate(coordinates) if self.by_level else np.interp(coordinates, *along)
        below = places.astype(np.intp)
        past = np.subtract(places, below, dtype=np.float64)
        return [(below, 1 - past), (np.minimum(below + 1, self.n_steps), past)]

    def mass(self, coordinates: Floats, weights: Floats | Ints) -> Floats:
        """Some rows' weights by points, so that a curve's sum over the rows is ``mass @ curve``."""
        size, sides = len(self.points), self.around(coordinates)
        below, above = (np.bincount(at, weights * share, size) for at, share in sides)
        return np.add(below, above, dtype=np.float64)


def accumulate(steps: Floats | Ints) -> Floats:
    """Running sums along the first axis that start at 0."""
    sums = np.zeros((len(steps) + 1, *steps.shape[1:]))
    sums[1:] = steps.cumsum(axis=0)
    return sums


def ratio(amounts: Floats | Ints, totals: Floats | Ints) -> Floats:
    """A quotient that is 0 where there is nothing to divide by."""
    return np.asarray(amounts / np.where(totals > 0, totals, np.inf))
