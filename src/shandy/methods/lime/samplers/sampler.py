"""What every neighbourhood of a table's row tells the fit, and the parts that they share."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE
from shandy.core.errors import ShandyError
from shandy.data.table.donors import SCRAMBLES, Donors, joint_donors, same
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import Design, Label, Matrix
from shandy.methods.lime.fit.proxy import Proxy
from shandy.methods.lime.fit.surrogate import WIDE
from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.samplers.background import CANDIDATES
from shandy.methods.lime.samplers.probes import Favored
from shandy.methods.lime.samplers.rare import RareValues, rare_values
from shandy.methods.lime.samplers.sobol import FIRST, longest_stretch, power_below
from shandy.models.budget import UNLIMITED
from shandy.models.outputs import Outputs

MOST_SAMPLES = 32_768
AUTOMATIC_BYTES = 64 * MEGABYTE
MOST_BYTES = 256 * MEGABYTE
PIECE_CELLS = 2**21


@dataclass(frozen=True)
class Recipe:
    """All that samples depend on besides the row. The other keywords change only the fit."""

    neighborhood: str
    n_samples: int | None
    keep_probability: float
    spread: float
    seed: int
    grouping: Grouping
    allowance: int = UNLIMITED
    """How many inputs a row's samples and probes may take together."""
    most_probes: int = UNLIMITED
    most_in_background: int = CANDIDATES

    @property
    def is_limited(self) -> bool:
        return self.allowance < UNLIMITED

    @property
    def is_short(self) -> bool:
        """Whether the budget allows fewer samples than are asked for."""
        return self.allowance < (self.n_samples or MOST_SAMPLES)


def any_point(table: Table) -> Floats:
    """A row that counts, for what is the same around all rows."""
    row = 0 if table.weights is None else table.weights.argmax()
    return np.asarray(table.points(np.array([row]))[0])


class Sampler(ABC):
    """One sequence of samples around a point. Each is a point for the model and a row of a design.

    The design has a column for each bar that can vary; ``varied`` holds those bars' leaders.
    """

    is_about_row = True
    """Whether the samples lie around the row, rather than all over the table."""
    is_drawn = True
    """Whether more samples would make the weights steadier."""
    cell_bytes = 1
    favored: tuple[Favored, ...] = ()

    def __init__(self, table: Table, point: Floats, recipe: Recipe) -> None:
        self.table, self.point, self.recipe = table, point, recipe
        self.grouping = grouping = recipe.grouping
        self.donors = donors = Donors.of(table, recipe.seed)
        differs = donors.differ(point if self.is_about_row else donors.values[:, 0, 0])
        differs[rare_values(table, recipe.seed).features] = True
        bars = grouping.in_order(donors.order)
        varies = (grouping.any(differs) & ~grouping.is_fixed)[bars]
        self.bars = np.append(bars[varies], bars[~varies])
        """Those of the design's columns, then the rest."""
        self.varied = grouping.leaders[bars[varies]]
        self.own = np.ones(len(self.varied))
        self.default_width = 0.75 * max(1, len(self.varied)) ** 0.5

    @abstractmethod
    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        """One of the `pieces`: the points for the model, and the rows of the design."""

    def encode(self, points: Floats) -> Matrix:
        """The rows of the design for any points."""
        return ~self.grouping.any(~same(points, self.point))[:, self.bars[: len(self.varied)]]

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        return Design(
            # Arithmetic is faster on long columns, unless the rows are long too.
            matrix=matrix if len(self.own) > WIDE else np.asfortranarray(matrix),
            own=self.own,
            squared_distances=self._squared_distances(matrix),
            blocks=np.arange(len(matrix)) % SCRAMBLES,
            default_width=self.default_width,
            base_weights=ratios if self.favored else None,
        )

    def proxy(self, outputs: Floats, ratios: Floats, scale: Outputs) -> Proxy | None:
        """A stand-in for the model that steadies the fit, from rows by the first samples."""
        return None

    def noise(self, proxy: Proxy, n_samples: int, width: float) -> Floats:
        """Rows by samples: a part of the outputs that has no linear trend under this kernel."""
        raise NotImplementedError

    def label(self, column: int) -> Label:
        """The row's value of a column of the design."""
        return self.grouping.label(self.table, self.point, int(self.bars[column]))

    def linear_label(self, column: int) -> Label:
        """What the column's weight in a linear fit stands for."""
        return self.label(column)

    def condition(self, column: int, threshold: float) -> str:
        """The row's side of a tree's threshold on a column of the design."""
        return self.label(column).text

    def notes(self, matrix: Matrix) -> list[str]:
        return []

    def feature(self, column: int) -> Feature:
        return self.table.features[int(self.varied[column])]

    def sizes(self) -> list[int]:
        """The sample sizes to go through: doublings, up to ``n_samples`` or what is allowed."""
        most = self.recipe.n_samples
        if most is None:
            room = AUTOMATIC_BYTES // (self.cell_bytes * len(self.point))
            most = max(FIRST, min(MOST_SAMPLES, power_below(room)))
        if most > self.recipe.allowance:
            most = self.recipe.allowance // SCRAMBLES * SCRAMBLES
        self._refuse_if_huge(most)
        return [FIRST << times for times in range(((most - 1) // FIRST).bit_length())] + [most]

    def pieces(self, start: int, stop: int) -> list[slice]:
        """One doubling in stretches of bounded size."""
        size = self._piece_size
        ends = {self.first_piece.stop, *range(start // size * size, stop, size)}
        inner = sorted(end for end in ends if start < end < stop)
        return [slice(*each) for each in pairwise([start, *inner, stop]) if start < stop]

    @cached_property
    def first_piece(self) -> slice:
        """If rare values matter it is drawn again, so it takes only a part of a small allowance."""
        size = min(self._piece_size, self.sizes()[0])
        if self.recipe.is_limited and len(self.rare.values):
            size = min(size, power_below(self.recipe.allowance // 4))
        return slice(0, size)

    @property
    def _piece_size(self) -> int:
        return min(power_below(PIECE_CELLS // len(self.point)), longest_stretch(len(self.varied)))

    @property
    def rare(self) -> RareValues:
        """The rare values of the features that are redrawn from their columns, each on its own."""
        is_redrawn = np.zeros(len(self.point), dtype=bool)
        is_redrawn[self.varied] = self.own * self.is_drawn
        is_redrawn[list(self._groups)] = False
        rare = rare_values(self.table, self.recipe.seed)
        rare = rare.only(np.flatnonzero(is_redrawn[rare.features]))
        return rare if rare.n_slots <= self.recipe.most_probes else rare.only(np.arange(0))

    def favoring(self, favored: tuple[Favored, ...]) -> Self:
        """A sampler like this one that draws these rare values more often."""
        other = copy.copy(self)
        other.favored = favored
        return other

    def having_spent(self, n_inputs: int) -> Self:
        """A sampler like this one, with so many inputs less for its samples."""
        if not self.recipe.is_limited:
            return self
        other = copy.copy(self)
        other.recipe = replace(self.recipe, allowance=self.recipe.allowance - n_inputs)
        return other

    def ratios(self, points: Floats, matrix: Matrix) -> Floats:
        """What each drawn sample counts for, so that favouring rare values shifts no weight."""
        ratios = np.ones(len(points))
        for each in self.favored:
            is_kept = matrix[:, (self.varied == each.feature).argmax()] * self.is_about_row
            ratios *= np.where(is_kept, 1, each.ratios(points[:, each.feature]))
        return ratios

    @cached_property
    def _groups(self) -> dict[int, Ints]:
        """The features of each group, by its leader."""
        groups = self.grouping.groups.values()
        return {int(members[0]): members for members in groups if len(members) > 1}

    @cached_property
    def _joint_donors(self) -> dict[int, Donors]:
        table, seed = self.table, self.recipe.seed
        return {at: joint_donors(table, seed, members) for at, members in self._groups.items()}

    def _copies(self, rows: slice) -> Floats:
        return np.tile(self.point, (rows.stop - rows.start, 1))

    def _redraw(
        self, points: Floats, rows: slice, samples: Ints, features: Ints, quantiles: Floats
    ) -> None:
        """Draw some cells of a piece's ``points`` at quantiles of their columns.

        The last three arguments list those cells. A leader brings its group's values with it.
        """
        places = rows.start + samples
        drawn = self.donors.draw(places, features, quantiles)
        for each in self.favored:
            is_own = features == each.feature
            own, rest = quantiles[is_own], 1 - each.share
            drawn[is_own] = np.where(
                own < rest,
                self.donors.draw(places[is_own], np.array(each.feature), own % rest / rest),
                each.draw((own - rest) / each.share),
            )
        points.ravel()[samples * len(self.point) + features] = drawn
        leaders = np.flatnonzero(np.bincount(features)).tolist() if self._groups else []
        for leader in self._groups.keys() & leaders:
            members, cells = self._groups[leader], np.flatnonzero(features == leader)[:, None]
            joint = self._joint_donors[leader]
            points[samples[cells], members] = joint.draw(
                places[cells], joint.order, quantiles[cells]
            )

    def _squared_distances(self, matrix: Matrix) -> Floats:
        n_kept = matrix.sum(axis=1, dtype=np.min_scalar_type(max(256, matrix.shape[1])))
        return np.asarray(matrix.shape[1] - n_kept, dtype=np.float64)

    def _refuse_if_huge(self, n_samples: int) -> None:
        room = MOST_BYTES // (self.cell_bytes * max(1, len(self.varied)))
        if n_samples > room:
            raise ShandyError(
                f"{n_samples:,} samples of {len(self.varied):,} features would take too much "
                f"memory; set n_samples to at most {room:,}."
            )
