"""Which rows ALE moves along one feature, and to which values."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import isqrt

import numpy as np

from shandy.core.arrays import Floats, Ints, without_repeats
from shandy.core.errors import ShandyError
from shandy.data.table.feature import Feature
from shandy.data.table.grids import (
    frequent_levels,
    heaviest_first,
    plotted_levels,
    quantile_edges,
    tally,
    uniform_edges,
)
from shandy.data.table.relatedness import order_by_similarity
from shandy.data.table.table import Table
from shandy.data.table.weights import TIE, Counts
from shandy.methods.ale.cells import Cells, accumulate
from shandy.methods.ale.parameters import MAX_BINS, USUAL_BINS, AleAllParameters
from shandy.methods.ale.points import inner_points

ROOM_FOR_LEVELS = 100
SWAPS_PER_LEVEL = 200
MOST_PARTNERS = 8
SPARING_ROWS = 4
"""A budget takes bins or levels away only when they would have fewer rows on average."""


@dataclass(frozen=True, eq=False)
class Plan:
    """Two more cells follow the feature's own: `gap` and `rest`. Rows in cell -1 are not used."""

    table: Table
    feature: Feature
    cells: Cells
    bins: int
    is_given: bool
    """Whether the points are the user's."""
    seed: int
    most_rows: int | None
    """The size of the sample, where a budget has cut it. Other rows are then added sparingly."""

    @classmethod
    def choose(
        cls,
        table: Table,
        feature: Feature,
        parameters: AleAllParameters,
        given: Floats | None = None,
        most_rows: int | None = None,
        *,
        in_pair: bool = False,
    ) -> "Plan":
        values, counts = feature.distinct()
        bins = parameters.bins_for(round(counts.sum()), in_pair=in_pair)
        most_cells = MAX_BINS
        if most_rows is not None:
            most_cells = max(3, isqrt(most_rows // 2) if in_pair else most_rows // SPARING_ROWS)
        is_coarse, bins = bins > most_cells, min(bins, most_cells)
        if given is not None:
            if not 2 <= len(given) <= MAX_BINS + 1:
                raise ShandyError(
                    f"grid has {len(given):,} different values of {feature.title}; "
                    f"give from 2 to {MAX_BINS + 1:,}."
                )
            edges = given
        elif feature.is_categorical:
            edges = plotted_levels(feature, max(ROOM_FOR_LEVELS, parameters.bins or 0))
            edges = edges if len(edges) <= most_cells else frequent_levels(feature, most_cells)
            edges = edges if feature.is_ordered else order_by_similarity(table, feature, edges)
        else:
            cut = quantile_edges if parameters.binning == "quantile" else uniform_edges
            edges = cut(feature, bins)
        cells = Cells(edges, np.arange(len(edges)), feature.is_categorical or len(edges) < 2)
        if given is None and not cells.by_level and not is_coarse:
            is_few = len(values) <= 1 + (bins if in_pair else parameters.bins or USUAL_BINS)
            inner = values if is_few else inner_points(feature, edges, bins, in_pair=in_pair)
            if len(inner):
                points = without_repeats(np.sort(np.concatenate([edges, inner])))
                cells = Cells(points, points.searchsorted(edges), False)
        return cls(
            table, feature, cells, bins, given is not None, parameters.random_state, most_rows
        )

    def require_rows(self) -> None:
        if self.is_given and not self.weights.any():
            raise ShandyError(
                f"No row lies on the grid of {self.feature.title}; give one that has rows."
            )

    @property
    def column(self) -> Floats:
        """The rows' coordinates. Where a sequence is padded they are infinite, so in no cell."""
        coordinates, weights = self.feature.coordinates(), self.feature.weights
        if weights is None or weights is self.table.weights:
            return coordinates
        return np.where(weights > 0, coordinates, np.inf)

    @property
    def gap(self) -> int:
        """The cell of the rows whose value is missing."""
        return len(self.cells)

    @property
    def rest(self) -> int:
        """The cell of the levels that there is no room to plot."""
        return len(self.cells) + 1

    @property
    def is_chain(self) -> bool:
        """Whether a level is swapped only with its neighbours."""
        return self.is_given or self.feature.is_ordered or len(self.cells) < 3

    @cached_property
    def weights(self) -> Floats:
        """The weight of the whole table's rows in each cell."""
        if self.cells.by_level:
            levels, counts = self.feature.distinct()
            return np.asarray(tally(self.cells.locate(levels), len(self.cells), counts), np.float64)
        values, weights = self.binned
        ends = values.searchsorted(self.cells.points[self.cells.edges], "right")
        ends[0] = 0
        below = accumulate(weights)[ends]
        return below[1:] - below[:-1]

    @cached_property
    def binned(self) -> tuple[Floats, Floats]:
        """The column's distinct values that lie in some bin, and the rows that have each."""
        (values, counts), edges = self.feature.distinct(), self.cells.points
        inside = slice(values.searchsorted(edges[0]), values.searchsorted(edges[-1], "right"))
        return values[inside], counts[inside].astype(np.float64)

    @cached_property
    def unplotted(self) -> tuple[Floats, Counts]:
        """The levels of `rest`, and the rows that have each."""
        if not self.cells.by_level:
            return np.empty(0), np.empty(0, dtype=np.intp)
        levels, counts = self.feature.distinct()
        if len(levels) == len(self.cells):
            return levels[:0], counts[:0]
        is_left = self.cells.locate(levels) < 0
        # A user who drops a level that there is room for means to leave rows out.
        usual = plotted_levels(self.feature, ROOM_FOR_LEVELS)
        is_left &= (self.cells.locate(usual) >= 0).all() or not self.is_given
        return levels[is_left], counts[is_left]

    @cached_property
    def typical(self) -> int:
        """The point that `gap` and `rest` are compared with: the mode, or the median's edge."""
        if self.cells.by_level:
            return int(heaviest_first(self.weights)[0])
        median = self.weights.cumsum().searchsorted(self.weights.sum() / 2 - TIE)
        return int(self.cells.edges[median])

    def locate(self, coordinates: Floats) -> Ints:
        cell = self.cells.locate(coordinates)
        if len(self.unplotted[0]):
            cell[(cell < 0) & np.isfinite(coordinates)] = self.rest
        if self.feature.summary.n_missing:
            cell[np.isnan(coordinates)] = self.gap
        return cell

    def visits(self, cell: Ints, n_sampled: int) -> Ints:
        """Rows by the points that they are moved to. The first is where a row starts."""
        cells = self.cells
        if not cells.by_level:
            by_cell = cells.ends
        elif self.is_chain:
            own = np.arange(len(cells))[:, None]
            by_cell = np.hstack([own, 1 - own if len(cells) == 2 else cells.ends[:, ::2]])
        else:
            is_level = (cell >= 0) & (cell < len(cells))
            moved = (cell[:, None] + self._offsets(cell, n_sampled)) % len(cells)
            return np.where(is_level[:, None], np.column_stack([cell, moved]), self.typical)
        others = np.full((3, by_cell.shape[1]), self.typical)
        return np.concatenate([by_cell, others]).take(cell, 0)

    def _offsets(self, cell: Ints, n_sampled: int) -> Ints:
        """Rows by how many levels further on each of their partners is.

        A level's rows take turns through all the other levels, so that many pairs are measured.
        """
        n_others = len(self.cells) - 1
        wanted = -(-SWAPS_PER_LEVEL * len(self.cells) // n_sampled)
        n_partners = min(max(2, wanted), 2 if self.most_rows else MOST_PARTNERS, n_others)
        turn = np.zeros(len(cell), dtype=np.intp)
        if n_partners < n_others:
            # Shuffled, or the turns could fall in step with a cycle in the table, such as hours.
            order, firsts, _ = shuffled_by_cell(cell, self.rest + 1, self.seed)
            turn[order] = np.arange(len(cell))
            turn -= firsts[cell]
        return 1 + (turn[:, None] * n_partners + np.arange(n_partners)) % n_others


def shuffled_by_cell(cell: Ints, n_cells: int, seed: int) -> tuple[Ints, Ints, Ints]:
    """The rows cell by cell, in random order within each; and each cell's start and size there."""
    order = _shuffled(len(cell), seed)
    keys = cell + 1
    order = order[keys.astype(np.min_scalar_type(n_cells + 2))[order].argsort(kind="stable")]
    sizes = np.bincount(keys, minlength=n_cells + 1)
    return order, sizes.cumsum()[:n_cells], sizes[1 : n_cells + 1]


@lru_cache(maxsize=1)
def _shuffled(size: int, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(size)
