"""The neighbourhoods whose weights are slopes: "gaussian", "uniform" and "nearest"."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import fingerprint
from shandy.data.labels import number_text
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.lime.donors import same
from shandy.methods.lime.neighborhood import AUTOMATIC_BYTES, Matrix, Neighborhood
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samples import Design, Label

NEIGHBORS = 500
NEIGHBORS_PER_FEATURE = 5
NEIGHBOR_BLOCKS = 32
MILLISECONDS = {"days": 86_400_000, "hours": 3_600_000, "minutes": 60_000, "s": 1000, "ms": 1}


class Sloped(Neighborhood):
    """A number enters the design as its distance from the row, in standard deviations.

    Levels, and a number that the row lacks, enter as the same as the row's or not.
    """

    cell_bytes = 8

    def __init__(self, table: Table, point: Floats, parameters: NeighborhoodParameters) -> None:
        super().__init__(table, point, parameters)
        self.units = np.array([self._deviation(int(each)) for each in self.varied])
        self.sloped: list[int] = np.flatnonzero(self.units).tolist()
        self.own[self.sloped] = 0

    def encode(self, coordinates: Floats) -> Matrix:
        matrix = super().encode(coordinates).astype(np.float64)
        matrix[:, self.sloped] = self._moves(coordinates[:, self.sloped])
        return matrix

    def label(self, column: int) -> Label:
        if column >= len(self.own) or self.own[column] or self.parameters.surrogate == "tree":
            return super().label(column)
        feature, unit = self.feature(column), float(self.units[column])
        if feature.scale == "number":
            return Label(feature.title, f" (per {number_text(unit, 3)})", unit=unit)
        ends = np.array([feature.summary.low, feature.summary.high])
        unit *= float(np.ptp(feature.axis(ends)) / np.ptp(ends))
        word = next((word for word, size in MILLISECONDS.items() if unit >= 2 * size), "ms")
        amount = number_text(unit / MILLISECONDS[word], 3)
        return Label(feature.title, f" (per {amount} {word})", unit=unit)

    def condition(self, column: int, threshold: float) -> str:
        if self.own[column]:
            return super().condition(column, threshold)
        feature = self.feature(column)
        cut = self.point[feature.position] + threshold * self.units[column]
        held = feature.snap(np.array([np.floor(cut) if feature.summary.is_whole else cut]))[0]
        is_rounded_up = held - cut > 1e-6 * self.units[column]
        below, above = ("<", "≥") if is_rounded_up else ("≤", ">")
        return f"{feature.title} {below if threshold >= 0 else above} {feature.label(held)}"

    def _deviation(self, position: int) -> float:
        """0 for a feature that has no slope."""
        values = self.donors.finite(position)
        has_range = len(values) and values[0] < values[-1] and np.isfinite(self.point[position])
        if not has_range or self.table.features[position].is_categorical:
            return 0.0
        return float(values.std())

    def _moves(self, coordinates: Floats) -> Floats:
        moves = (coordinates - self.point[self.varied[self.sloped]]) / self.units[self.sloped]
        return np.where(np.isfinite(moves), moves, 0)

    def _squared_distances(self, matrix: Matrix) -> Floats:
        apart = matrix - self.own
        return np.asarray(np.einsum("ij,ij->i", apart, apart))

    def _key(self, n_samples: int) -> None:
        return None


class Uniform(Sloped):
    """Numbers move around the row and snap to values that their column can hold."""

    def __init__(self, table: Table, point: Floats, parameters: NeighborhoodParameters) -> None:
        super().__init__(table, point, parameters)
        self._reaches = {column: self._reach(column) for column in self.sloped}

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        points, is_kept = super().draw(rows)
        quantiles = self._uniforms(rows)
        for column, (centre, step) in self._reaches.items():
            moved = centre + step * self._noise(quantiles[:, column])
            points[:, self.varied[column]] = self.feature(column).snap(moved)
        matrix = is_kept.astype(np.float64)
        matrix[:, self.sloped] = self._moves(points[:, self.varied[self.sloped]])
        return points, matrix

    def _reach(self, column: int) -> tuple[float, float]:
        """The centre of a feature's moves, and their standard deviation."""
        feature = self.feature(column)
        centre = feature.snap(self.point[feature.position, None])[0]
        step = self.parameters.spread * self.units[column]
        if (feature.snap(centre + np.array([-step, step])) == centre).all():
            # Rounding would undo nearly every move, so reach for the next value.
            distances = np.abs(self.donors.finite(feature.position) - centre)
            step = distances[distances > 0].min()
            self.units[column] = max(self.units[column], step)
        return centre, step

    def _noise(self, quantiles: Floats) -> Floats:
        return np.asarray((quantiles - 0.5) * 12**0.5)


class Gaussian(Uniform):
    def _noise(self, quantiles: Floats) -> Floats:
        from scipy.special import ndtri

        return np.asarray(ndtri(np.maximum(quantiles, 1e-10)))


class Nearest(Sloped):
    """The real rows nearest to the row. Another level, or a gap, is as far as one deviation."""

    is_drawn = False

    def sizes(self) -> list[int]:
        count = self.parameters.n_samples
        if count is None:
            enough = NEIGHBORS_PER_FEATURE * (len(self.varied) + 1)
            room = AUTOMATIC_BYTES // (self.cell_bytes * max(1, len(self.varied)))
            count = min(room, max(enough, min(NEIGHBORS, self.table.n_rows // 3)))
        count = min(count, self.table.n_rows)
        self.refuse_if_huge(count)
        return [count]

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        points = self.table.points(self._neighbors[0][rows])
        return points, self.encode(points[:, self.varied])

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        blocks = np.arange(len(matrix)) % NEIGHBOR_BLOCKS
        return replace(super().design(matrix, ratios), blocks=blocks)

    def _squared_distances(self, matrix: Matrix) -> Floats:
        return self._neighbors[1]

    @cached_property
    def _neighbors(self) -> tuple[Ints, Floats]:
        """Their positions and squared distances, the nearest first."""
        count = self.sizes()[0]
        key = ("neighbors", count, fingerprint(self.point, self.varied, self.units))
        return self.table.cache.get(key, lambda: self._search(count))

    def _search(self, count: int) -> tuple[Ints, Floats]:
        distances = np.zeros(self.table.n_rows)
        for column, unit in enumerate(self.units):
            distances += self._apart(self.feature(column), unit)
        distances = distances.round(9)  # so that a change of units does not break ties
        near = np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
        near = near[np.argsort(distances[near], kind="stable")[:count]]
        return near, distances[near]

    def _apart(self, feature: Feature, unit: float) -> Matrix:
        coordinates, own = feature.coordinates(), self.point[feature.position]
        if not unit:
            return ~same(coordinates, own)
        squares = ((coordinates - own) / unit) ** 2
        return np.where(np.isfinite(squares), squares, 1)
