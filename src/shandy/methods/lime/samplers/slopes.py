"""The neighbourhoods whose weights are slopes: "gaussian", "uniform" and "nearest"."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.data.labels import number_text
from shandy.data.table.donors import Donors, same
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import Design, Label, Matrix
from shandy.methods.lime.samplers.permute import Permute
from shandy.methods.lime.samplers.sampler import AUTOMATIC_BYTES, Recipe, Sampler
from shandy.methods.lime.samplers.sobol import uniforms

NEIGHBORS = 500
NEIGHBORS_PER_FEATURE = 5
NEIGHBOR_BLOCKS = 32
MILLISECONDS = {"days": 86_400_000, "hours": 3_600_000, "minutes": 60_000, "s": 1000, "ms": 1}


class Sloped(Sampler):
    """A number enters the design as its distance from the row, in standard deviations.

    Levels, groups, and a number that the row lacks, enter as the same as the row's or not.
    """

    cell_bytes = 8

    def __init__(self, table: Table, point: Floats, recipe: Recipe) -> None:
        super().__init__(table, point, recipe)
        is_group = np.isin(self.bars[: len(self.varied)], list(self.grouping.groups))
        has_slope = np.isfinite(point[self.varied]) & ~is_group
        self.units = _deviations(table, recipe.seed)[self.varied] * has_slope
        self.sloped: list[int] = np.flatnonzero(self.units).tolist()
        self.own[self.sloped] = 0

    def encode(self, points: Floats) -> Matrix:
        matrix = super().encode(points).astype(np.float64)
        matrix[:, self.sloped] = self._moves(points)
        return matrix

    def linear_label(self, column: int) -> Label:
        if self.own[column]:
            return self.label(column)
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

    def _moves(self, points: Floats) -> Floats:
        features = self.varied[self.sloped]
        moves = (points[:, features] - self.point[features]) / self.units[self.sloped]
        return np.where(np.isfinite(moves), moves, 0)

    def _squared_distances(self, matrix: Matrix) -> Floats:
        apart = matrix - self.own
        return np.asarray(np.einsum("ij,ij->i", apart, apart))


@cached
def _deviations(table: Table, seed: int) -> Floats:
    """Each feature's standard deviation; 0 for one that has no slope."""
    donors, deviations = Donors.of(table, seed), np.zeros(len(table.features))
    for feature in table.features:
        values = donors.finite(feature.position)
        if len(values) and values[0] < values[-1] and not feature.is_categorical:
            deviations[feature.position] = values.std()
    return deviations


class Uniform(Sloped, Permute):
    """Numbers move around the row and snap to values that their column can hold."""

    def __init__(self, table: Table, point: Floats, recipe: Recipe) -> None:
        super().__init__(table, point, recipe)
        self._reaches = {column: self._reach(column) for column in self.sloped}

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        points, is_kept = super().draw(rows)
        quantiles = uniforms(self.recipe.seed, len(self.varied), rows)
        for column, (centre, step) in self._reaches.items():
            moved = centre + step * self._noise(quantiles[:, column])
            points[:, self.varied[column]] = self.feature(column).snap(moved)
        matrix = is_kept.astype(np.float64)
        matrix[:, self.sloped] = self._moves(points)
        return points, matrix

    def _reach(self, column: int) -> tuple[float, float]:
        """The centre of a feature's moves, and their standard deviation."""
        feature = self.feature(column)
        centre = feature.snap(self.point[feature.position, None])[0]
        step = self.recipe.spread * self.units[column]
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


class Neighbors(NamedTuple):
    """The nearest first."""

    rows: Ints
    squared_distances: Floats
    weights: Floats | None = None


class Nearest(Sloped):
    """The real rows nearest to the row. Another level, or a gap, is as far as one deviation."""

    is_drawn = False

    def sizes(self) -> list[int]:
        return [len(self._neighbors.rows)]

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        points = self.table.points(self._neighbors.rows[rows])
        is_fixed = self.grouping.is_fixed[self.grouping.owners]
        points[:, is_fixed] = self.point[is_fixed]
        return points, self.encode(points)

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        blocks = np.arange(len(matrix)) % NEIGHBOR_BLOCKS
        design = super().design(matrix, ratios)
        return replace(design, blocks=blocks, base_weights=self._neighbors.weights)

    def _squared_distances(self, matrix: Matrix) -> Floats:
        return self._neighbors.squared_distances

    @cached_property
    def _neighbors(self) -> Neighbors:
        count, total = self.recipe.n_samples, round(self.table.total)
        if count is None:
            enough = NEIGHBORS_PER_FEATURE * (len(self.varied) + 1)
            room = AUTOMATIC_BYTES // (self.cell_bytes * max(1, len(self.varied)))
            count = min(room, max(enough, min(NEIGHBORS, total // 3)))
        count = min(count, max(total, self.table.n_rows), self.recipe.allowance)
        self._refuse_if_huge(count)
        return _nearest_rows(self.table, self.point, self.varied, self.units, count)


@cached
def _nearest_rows(
    table: Table, point: Floats, features: Ints, units: Floats, count: int
) -> Neighbors:
    distances = np.zeros(table.n_rows)
    for at, unit in zip(features, units, strict=True):
        coordinates = table.features[at].coordinates()
        if unit:
            squares = ((coordinates - point[at]) / unit) ** 2
            distances += np.where(np.isfinite(squares), squares, 1)
        else:
            distances += ~same(coordinates, point[at])
    distances = distances.round(9)  # so that a change of units does not break ties
    near = table.weighted_rows().rows
    last = min(count, len(near)) - 1
    near = near[distances[near] <= np.partition(distances[near], last)[last]]
    near = near[np.argsort(distances[near], kind="stable")[:count]]
    if table.weights is None:
        return Neighbors(near, distances[near])
    if table.has_whole_weights:
        ends = table.weights[near].cumsum().clip(max=count).astype(np.intp)
        copies = np.diff(ends, prepend=0)
        # The copies of a few heavy rows would leave the slopes open.
        if np.count_nonzero(copies) >= min(len(near), 2 * len(features) + 2):
            return Neighbors(near.repeat(copies), distances[near].repeat(copies))
    return Neighbors(near, distances[near], table.weights[near])
