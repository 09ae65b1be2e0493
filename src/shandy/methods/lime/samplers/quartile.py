"""The "quartile" neighbourhood: every feature is redrawn, and is in the row's bin or not."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from shandy.core.arrays import CACHED_CELLS, Floats
from shandy.core.cache import cached
from shandy.core.errors import shorten
from shandy.data.table.donors import Donors
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import Label, Matrix
from shandy.methods.lime.samplers.rare import RareValues
from shandy.methods.lime.samplers.sampler import Sampler
from shandy.methods.lime.samplers.sobol import uniforms

MET_ROWS = 400
"""The first samples all but surely meet every value of a table that is no longer."""


class Quartile(Sampler):
    """A level is a bin of its own, and so is a gap. A group matches if all its features do."""

    is_about_row = False

    @property
    def rare(self) -> RareValues:
        rare = super().rare
        if self.table.total <= MET_ROWS and self.table.has_whole_weights:
            return rare.only(np.arange(0))
        # A bin is compared with the rest of its column, and either may be all rare values.
        return replace(rare, shares=np.ones_like(rare.shares))

    def bins(self, points: Floats) -> Floats:
        """Each coordinate as a number for its bin."""
        bins = np.array(points.T, order="C")
        is_gap = np.isnan(bins)
        for position, edges in self._edges.items():
            bins[position] = (bins[position] > edges[:, None]).sum(axis=0)
        bins[is_gap] = np.nan
        return bins.T

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        quantiles = uniforms(self.recipe.seed, len(self.varied), rows)
        points, size = self._copies(rows), max(1, CACHED_CELLS // len(quantiles))
        for start in range(0, len(self.varied), size):
            features, own = self.varied[start : start + size], quantiles[:, start : start + size]
            samples = np.tile(np.arange(len(own)), len(features))
            self._redraw(points, rows, samples, features.repeat(len(own)), own.T.ravel())
        # Constant columns have their own value, not a typed-in row's.
        rest = self.bars[len(self.varied) :]
        constant = np.isin(self.grouping.owners, rest[~self.grouping.is_fixed[rest]])
        points[:, constant] = self.donors.values[constant, 0, 0]
        return points, self.encode(points)

    def encode(self, points: Floats) -> Matrix:
        low, high = self._own_ends
        is_inside, is_gap = (low <= points) & (points <= high), np.isnan(self.point)
        is_inside[:, is_gap] = np.isnan(points[:, is_gap])
        return ~self.grouping.any(~is_inside).take(self.bars[: len(self.varied)], axis=1)

    def label(self, column: int) -> Label:
        feature = self.feature(column)
        own, is_group = self._own_bins[feature.position], self.bars[column] in self.grouping.groups
        if is_group or feature.position not in self._edges or np.isnan(own):
            return super().label(column)
        at, edges = int(own), feature.labels(self._edges[feature.position])
        if at == len(edges):
            return Label(feature.title, f" > {edges[-1]}")
        return Label(feature.title, f" ≤ {edges[at]}", f"{edges[at - 1]} < " if at else "")

    def notes(self, matrix: Matrix) -> list[str]:
        return [
            f"No sample has {shorten(self.label(column).text)}, so its weight is unknown and "
            "given as 0. The 'permute' neighbourhood can measure it."
            for column in np.flatnonzero(~matrix.any(axis=0))[:3].tolist()
        ]

    @cached_property
    def _own_bins(self) -> Floats:
        return np.asarray(self.bins(self.point[None])[0])

    @cached_property
    def _own_ends(self) -> Floats:
        """The least and the greatest coordinate in each of the row's bins."""
        ends = np.array([self.point, self.point])
        for position, edges in self._edges.items():
            at = edges.searchsorted(self.point[position])
            ends[0, position] = np.nextafter(edges[at - 1], np.inf) if at else -np.inf
            ends[1, position] = edges[at] if at < len(edges) else np.inf
        return ends

    @cached_property
    def _edges(self) -> dict[int, Floats]:
        return _bin_edges(self.table, self.recipe.seed)


@cached
def _bin_edges(table: Table, seed: int) -> dict[int, Floats]:
    """For each feature that has bins of numbers, the highest value of every bin but the last."""
    donors, found = Donors.of(table, seed), {}
    for feature in table.features:
        values = donors.finite(feature.position)
        if not len(values) or values[0] == values[-1] or feature.is_categorical:
            continue
        quartiles = np.unique(values[(len(values) - 1) * np.arange(1, 4) // 4])
        edges = quartiles[quartiles < values[-1]]
        # A column tied at its maximum would have a single bin.
        found[feature.position] = edges if len(edges) else values[values < values[-1]][-1:]
    return found
