"""What the neighbourhoods of a table's row share, and the default one."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import MEGABYTE
from shandy.core.errors import ShandyError
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.lime.donors import Donors, same
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.rare import Favored, RareValues
from shandy.methods.lime.samples import SEEDED, Design, Label
from shandy.methods.lime.sobol import (
    DIMENSIONS,
    FIRST,
    SCRAMBLES,
    longest_stretch,
    power_below,
    uniforms,
)

Matrix: TypeAlias = NDArray[Any]

MOST_SAMPLES = 32_768
AUTOMATIC_BYTES = 64 * MEGABYTE
MOST_BYTES = 256 * MEGABYTE
PIECE_CELLS = 2**21


class Neighborhood:
    """Samples around one point. The design has a column for each feature in ``varied``.

    This base is "permute": each feature keeps the row's value, or takes one from its column.
    """

    is_about_row = True
    """Whether the model's inputs depend on the row."""
    is_drawn = True
    """Whether more samples would make the weights steadier."""
    cell_bytes = 1

    def __init__(self, table: Table, point: Floats, parameters: NeighborhoodParameters) -> None:
        self.table, self.point, self.parameters = table, point, parameters
        self.donors = Donors.of(table, parameters.random_state)
        self._rare = RareValues.of(table, self.donors, parameters.random_state)
        self.favored: tuple[Favored, ...] = ()
        self.varied = self.donors.differing(
            point if self.is_about_row else self._first_donor, also=self._rare.features
        )
        self.own = np.ones(len(self.varied))
        self.default_width = 0.75 * max(1, len(self.varied)) ** 0.5

    @property
    def _first_donor(self) -> Floats:
        return self.donors.values[:, 0, 0]

    @cached_property
    def positions(self) -> Ints:
        """The features of the design's columns, then the rest."""
        order = self.donors.order
        return np.append(self.varied, order[~np.isin(order, self.varied, kind="table")])

    @property
    def rare(self) -> RareValues:
        """The rare values of the features that are redrawn from their columns."""
        is_redrawn = np.zeros(len(self.point), dtype=bool)
        is_redrawn[self.varied] = self.own * self.is_drawn
        return self._rare.only(np.flatnonzero(is_redrawn[self._rare.features]))

    def feature(self, column: int) -> Feature:
        return self.table.features[int(self.positions[column])]

    def sizes(self) -> list[int]:
        """The sample sizes to go through: doublings, up to ``n_samples`` or what memory allows."""
        most = self.parameters.n_samples
        if most is None:
            room = AUTOMATIC_BYTES // (self.cell_bytes * len(self.point))
            most = max(FIRST, min(MOST_SAMPLES, power_below(room)))
        self.refuse_if_huge(most)
        return [FIRST << times for times in range(((most - 1) // FIRST).bit_length())] + [most]

    def refuse_if_huge(self, n_samples: int) -> None:
        room = MOST_BYTES // (self.cell_bytes * max(1, len(self.varied)))
        if n_samples > room:
            raise ShandyError(
                f"{n_samples:,} samples of {len(self.varied):,} features would take too much "
                f"memory; set n_samples to at most {room:,}."
            )

    def pieces(self, start: int, stop: int) -> list[slice]:
        """One doubling in stretches of bounded size."""
        size = min(power_below(PIECE_CELLS // len(self.point)), longest_stretch(len(self.varied)))
        return [slice(at, min(at + size, stop)) for at in range(start, stop, size)]

    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        """One piece: the points for the model, and the rows of the design."""
        is_kept, samples, columns, quantiles = self._redraws(rows)
        points = np.tile(self.point, (len(is_kept), 1))
        features = self.varied[columns]
        drawn = self._redraw(rows.start + samples, features, quantiles)
        points.ravel()[samples * len(self.point) + features] = drawn
        return points, is_kept

    def ratios(self, points: Floats, matrix: Matrix) -> Floats:
        """What each drawn sample counts for, so that favouring rare values shifts no weight."""
        ratios = np.ones(len(points))
        for each in self.favored:
            is_kept = matrix[:, (self.varied == each.feature).argmax()] * self.is_about_row
            ratios *= np.where(is_kept, 1, each.ratios(points[:, each.feature]))
        return ratios

    def encode(self, coordinates: Floats) -> Matrix:
        """The rows of the design for any values of the varied features."""
        return same(coordinates, self.point[self.varied])

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        def build() -> Design:
            return Design(
                matrix=np.asfortranarray(matrix),  # arithmetic on long columns is faster
                own=self.own,
                squared_distances=self._squared_distances(matrix),
                blocks=np.arange(len(matrix)) % SCRAMBLES,
                default_width=self.default_width,
                base_weights=ratios if self.favored else None,
                key=key,
            )

        key = None if self.favored else self._key(len(matrix))
        return build() if key is None else SEEDED.get(("design", key), build)

    def label(self, column: int) -> Label:
        feature = self.feature(column)
        return Label(feature.title, f" = {feature.label(self.point[feature.position])}")

    def condition(self, column: int, threshold: float) -> str:
        """The row's side of a tree's threshold on a column of the design."""
        return self.label(column).text

    def notes(self, matrix: Matrix) -> list[str]:
        return []

    def _redraw(self, samples: Ints, features: Ints, quantiles: Floats) -> Floats:
        """The values at these quantiles of their columns, or of the favoured rows."""
        drawn = self.donors.draw(samples, features, quantiles)
        for each in self.favored:
            is_own = np.broadcast_to(features == each.feature, drawn.shape)
            own, rest = quantiles[is_own], 1 - each.share
            lent = np.broadcast_to(samples, drawn.shape)[is_own]
            drawn[is_own] = np.where(
                own < rest,
                self.donors.draw(lent, np.array(each.feature), own % rest / rest),
                each.draw((own - rest) / each.share),
            )
        return drawn

    def _uniforms(self, rows: slice) -> Floats:
        return uniforms(self.parameters.random_state, len(self.varied), rows)

    def _redraws(self, rows: slice) -> tuple[Bools, Ints, Ints, Floats]:
        """Which cells are kept; and of each other one its sample, its column and its quantile."""
        seed, keep = self.parameters.random_state, self.parameters.keep_probability

        def find() -> tuple[Bools, Ints, Ints, Floats]:
            numbers = self._uniforms(rows)
            is_kept = numbers < keep
            samples, columns = np.nonzero(~is_kept)
            return is_kept, samples, columns, (numbers[samples, columns] - keep) / (1 - keep)

        key = "redraws", seed, keep, len(self.varied), rows.start, rows.stop
        return find() if len(self.varied) > DIMENSIONS else SEEDED.get(key, find)

    def _squared_distances(self, matrix: Matrix) -> Floats:
        return np.asarray(matrix.shape[1] - np.einsum("ij->i", matrix, dtype=np.float64))

    def _key(self, n_samples: int) -> Hashable:
        parameters = self.parameters
        return parameters.random_state, parameters.keep_probability, len(self.varied), n_samples
