"""A feature's bins or levels. Both are *cells* of rows, so that one estimator serves both.

The curve has a value at each *point* (an edge or a level), and a *step* between neighbouring
points. A row in a bin informs that bin's step. A row at a level informs two: down and up.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.data.feature import Feature
from shandy.data.grids import bin_index, level_index, plotted_levels, quantile_edges, uniform_edges
from shandy.data.table import Table
from shandy.methods.ale.kinship import order_by_similarity
from shandy.methods.ale.parameters import MAX_BINS, AleAllParameters

ROOM_FOR_LEVELS = 100


@dataclass(frozen=True, eq=False)
class Cells:
    points: Floats
    by_level: bool

    @classmethod
    def choose(
        cls, table: Table, feature: Feature, parameters: AleAllParameters, given: Floats | None
    ) -> "Cells":
        if given is not None:
            if not 2 <= len(given) <= MAX_BINS + 1:
                raise ShandyError(
                    f"grid has {len(given):,} different values of {feature.title}; "
                    f"give from 2 to {MAX_BINS + 1:,}."
                )
            return cls(given, feature.is_categorical)
        if feature.is_categorical:
            levels = plotted_levels(feature, max(ROOM_FOR_LEVELS, parameters.bins))
            if not feature.is_ordered:
                levels = order_by_similarity(table, feature, levels)
            return cls(levels, True)
        cut = quantile_edges if parameters.binning == "quantile" else uniform_edges
        edges = cut(feature, parameters.bins)
        return cls(edges, len(edges) < 2)

    def __len__(self) -> int:
        return len(self.points) - (not self.by_level)

    @property
    def n_steps(self) -> int:
        return max(0, len(self.points) - 1)

    def locate(self, coordinates: Floats) -> Ints:
        """The cell of each coordinate; -1 if it is in none."""
        return (level_index if self.by_level else bin_index)(self.points, coordinates)

    @cached_property
    def visits(self) -> Ints:
        """Cells by the consecutive points at which their rows are predicted."""
        own = np.arange(len(self))[:, None]
        if not self.by_level:
            return own + np.arange(2)
        if len(self) == 2:
            return np.array([[0, 1], [0, 1]])
        return (own + np.arange(-1, 2)).clip(0, self.n_steps)

    @cached_property
    def steps(self) -> Ints:
        """Cells by the steps between their visits; -1 beyond the first and the last level."""
        starts = self.visits[:, :-1]
        return np.where(self.visits[:, 1:] > starts, starts, -1)

    def at_cells(self, values: Floats) -> Floats:
        """From a value per point to one per cell, along the first axis."""
        return values if self.by_level else (values[:-1] + values[1:]) / 2

    def at_steps(self, amounts: Floats) -> Floats:
        """From an amount per cell to the total behind each step, along the first axis."""
        return amounts[:-1] + amounts[1:] if self.by_level else amounts


def accumulate(steps: Floats | Ints, axis: int = 0) -> Floats:
    """Running sums that start at 0."""
    start = np.zeros((*steps.shape[:axis], 1, *steps.shape[axis + 1 :]))
    return np.concatenate([start, steps.cumsum(axis, np.float64)], axis)


def ratio(amounts: Floats | Ints, totals: Floats | Ints) -> Floats:
    """A quotient that is 0 where there is nothing to divide by."""
    return np.asarray(amounts / np.where(totals > 0, totals, np.inf))
