"""A feature's bins or levels. Both are *cells*, which say which rows are used where.

The curve has a value at each *point*, and a *step* between neighbouring points. Every level is a
point. So is every *edge* of a bin, and a wide bin has *inner* points between its edges as well.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.data.table.feature import Feature
from shandy.data.table.grids import (
    bin_index,
    level_index,
    plotted_levels,
    quantile_edges,
    uniform_edges,
)
from shandy.data.table.table import Table
from shandy.methods.ale.parameters import MAX_BINS, USUAL_BINS, AleAllParameters
from shandy.methods.ale.points import inner_points
from shandy.methods.ale.relatedness import order_by_similarity

ROOM_FOR_LEVELS = 100


@dataclass(frozen=True, eq=False)
class Cells:
    points: Floats
    edges: Ints
    """The places among the points of the bins' edges, or of all the levels."""
    by_level: bool

    @classmethod
    def choose(
        cls,
        table: Table,
        feature: Feature,
        parameters: AleAllParameters,
        given: Floats | None,
        bins: int,
        *,
        in_pair: bool,
    ) -> "Cells":
        if given is not None:
            if not 2 <= len(given) <= MAX_BINS + 1:
                raise ShandyError(
                    f"grid has {len(given):,} different values of {feature.title}; "
                    f"give from 2 to {MAX_BINS + 1:,}."
                )
            return cls(given, np.arange(len(given)), feature.is_categorical)
        if feature.is_categorical:
            levels = plotted_levels(feature, max(ROOM_FOR_LEVELS, parameters.bins or 0))
            if not feature.is_ordered:
                levels = order_by_similarity(table, feature, levels)
            return cls(levels, np.arange(len(levels)), True)
        cut = quantile_edges if parameters.binning == "quantile" else uniform_edges
        edges = cut(feature, bins)
        if len(edges) < 2:
            return cls(edges, np.arange(len(edges)), True)
        inner = feature.distinct()[0]
        if len(inner) > 1 + (bins if in_pair else parameters.bins or USUAL_BINS):
            inner = inner_points(feature, edges, bins, in_pair=in_pair)
        points = np.union1d(edges, inner)
        return cls(points, points.searchsorted(edges), False)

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
        """Cells by the edges that their rows move between: a bin's, or a level's neighbours."""
        own = np.arange(len(self))[:, None]
        if not self.by_level:
            return own + np.arange(2)
        if len(self) == 2:
            return np.array([[0, 1], [0, 1]])
        return (own + np.arange(-1, 2)).clip(0, self.n_steps)

    def span(self, cell: int) -> Ints:
        """Every point from one end of a cell to the other."""
        return np.arange(self.edges[self.ends[cell, 0]], self.edges[self.ends[cell, -1]] + 1)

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
        return np.asarray(((places[:, None] - starts[:-1]) / np.diff(starts)).clip(0, 1))

    def mass(self, coordinates: Floats, weights: Floats | Ints) -> Floats:
        """The weight of some rows of the bins, each shared between the two points around it.

        A curve's sum over those rows, each at its own value, is ``mass @ curve``.
        """
        size = len(self.points)
        places = np.interp(coordinates, self.points, np.arange(size))
        below = places.astype(np.intp)
        above = weights * (places - below)
        return np.asarray(
            np.bincount(below, weights - above, size) + np.bincount(below + 1, above, size)[:size],
            np.float64,
        )


def accumulate(steps: Floats | Ints, axis: int = 0) -> Floats:
    """Running sums that start at 0."""
    start = np.zeros((*steps.shape[:axis], 1, *steps.shape[axis + 1 :]))
    return np.concatenate([start, steps.cumsum(axis, np.float64)], axis)


def ratio(amounts: Floats | Ints, totals: Floats | Ints) -> Floats:
    """A quotient that is 0 where there is nothing to divide by."""
    return np.asarray(amounts / np.where(totals > 0, totals, np.inf))
