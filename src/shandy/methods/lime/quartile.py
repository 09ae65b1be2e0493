"""The "quartile" neighbourhood: every feature is redrawn, and is in the row's bin or not."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import shorten
from shandy.methods.lime.donors import same
from shandy.methods.lime.neighborhood import Matrix, Neighborhood
from shandy.methods.lime.rare import RareValues
from shandy.methods.lime.samples import Label

MET_ROWS = 400
"""The first samples all but surely meet every value of a table that is no longer."""


class Quartile(Neighborhood):
    """A level is a bin of its own, and so is a gap."""

    is_about_row = False

    @cached_property
    def edges(self) -> dict[int, Floats]:
        """For each column of numbers, the highest value of every bin but the last."""

        def find() -> list[Floats]:
            return [self._edges(column) for column in range(len(self.varied))]

        found = self.table.cache.get(("quartiles", self.parameters.random_state), find)
        return {column: edges for column, edges in enumerate(found) if len(edges)}

    @property
    def rare(self) -> RareValues:
        rare = super().rare
        if self.table.n_rows <= MET_ROWS:
            return rare.only(np.arange(0))
        # A bin is compared with the rest of its column, and either may be all rare values.
        return replace(rare, shares=np.ones_like(rare.shares))

    def bins(self, coordinates: Floats) -> Floats:
        """Each value of the varied features as a number for its bin."""
        bins = np.array(coordinates.T, order="C")
        is_gap = np.isnan(bins)
        for column, edges in self.edges.items():
            bins[column] = (bins[column] > edges[:, None]).sum(axis=0)
        bins[is_gap] = np.nan
        return bins.T

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        samples = np.arange(rows.start, rows.stop)[:, None]
        coordinates = self._redraw(samples, self.varied, self._uniforms(rows))
        points = np.tile(self._first_donor, (len(samples), 1))
        points[:, self.varied] = coordinates
        return points, self.encode(coordinates)

    def encode(self, coordinates: Floats) -> Matrix:
        return same(self.bins(coordinates), self._own_bins)

    def label(self, column: int) -> Label:
        if column not in self.edges or np.isnan(self._own_bins[column]):
            return super().label(column)
        feature, at = self.feature(column), int(self._own_bins[column])
        edges = feature.labels(self.edges[column])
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
        return np.asarray(self.bins(self.point[None, self.varied])[0])

    def _edges(self, column: int) -> Floats:
        feature = self.feature(column)
        values = self.donors.finite(feature.position)
        if not len(values) or feature.is_categorical:
            return np.empty(0)
        quartiles = np.unique(values[(len(values) - 1) * np.arange(1, 4) // 4])
        if quartiles[0] < values[-1]:
            return np.asarray(quartiles[quartiles < values[-1]])
        # A column tied at its maximum would have a single bin.
        return np.asarray(values[values < values[-1]][-1:])

    def _key(self, n_samples: int) -> None:
        return None
