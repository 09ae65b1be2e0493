"""Weights for any number of rows from the model's trees, wherever they can give them."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import MEGABYTE, cached
from shandy.core.steps import Steps, in_stretches, part
from shandy.data.table.donors import SCRAMBLES, same
from shandy.data.table.table import Table
from shandy.data.table.weights import mean
from shandy.methods.lime.exact.bent import fit_bent
from shandy.methods.lime.exact.fits import Fits, fit_exactly, redraw_chance
from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.background import CANDIDATES, find_background
from shandy.models.table_model import TableModel

if TYPE_CHECKING:
    from shandy.models.exact.leaf_sums import LeafSums, Line

MOST_SCORES = 16
"""A regression on more scores than this would fit the samples' noise."""
STEP_BYTES = 48 * MEGABYTE
STEP_WORK = 2**30
"""Rows times splits that take about a second."""
SAMPLING_COST = 64
"""Of one piece of samples, beside the exact weights."""
FIRST_PACED_ROWS = 64


def may_use_trees(model: TableModel, parameters: NeighborhoodParameters) -> bool:
    """Whether `fit_by_trees` is worth trying."""
    is_plain = parameters.surrogate == "lasso" and parameters.penalty is None
    serves = {"shapley": True, "permute": is_plain}.get(parameters.neighborhood, False)
    return serves and parameters.n_samples is None and model.has_trees


def fit_by_trees(
    model: TableModel,
    parameters: NeighborhoodParameters,
    grouping: Grouping,
    points: Floats,
    outputs: Ints,
) -> Steps[Fits | None]:
    """Every bar's weight for rows of ``model.table``, each for its own output; or None."""

    def fit(sums: "LeafSums") -> Steps[Fits | None]:
        return Fitter(model, parameters, grouping, sums).fit_rows(points, outputs)

    if not may_use_trees(model, parameters):
        return None
    return (yield from model.with_leaf_sums(grouping.owners, fit))


@dataclass(frozen=True)
class Fitter:
    """LIME's weights from a model's sums over leaves, for the outputs that it `serves`."""

    model: TableModel
    parameters: NeighborhoodParameters
    grouping: Grouping
    sums: "LeafSums"

    @cached_property
    def varies(self) -> Bools:
        """For each bar, whether samples can differ in it."""
        return self.grouping.any(_differs(self.model.data.train)) & ~self.grouping.is_fixed

    @property
    def default_width(self) -> float:
        return float(0.75 * max(1, self.varies.sum()) ** 0.5)

    @cached_property
    def width(self) -> float:
        return self.parameters.kernel_width or self.default_width

    def redraws(self, width: float) -> Floats:
        """For each bar that the trees read."""
        chance = redraw_chance(self.parameters.keep_probability, width)
        return np.where(self.grouping.is_fixed[self.sums.read], 0.0, chance)

    def serves(self, output: int) -> bool:
        """A bent output has no exact Shapley values, and gains little from many or large trees."""
        is_steadied = self.sums.n_scores <= MOST_SCORES and self.sums.has_small_trees
        is_permuted = self.parameters.neighborhood == "permute"
        return self.sums.line(output) is not None or (is_permuted and is_steadied)

    def fit(self, inputs: Floats, output: int, width: float) -> Steps[Fits]:
        """By the bars that the trees read."""
        sums, line = self.sums, self.sums.line(output)
        if line is None:
            return fit_bent(sums, output, self.redraws(width), self.parameters.random_state, inputs)
        if self.parameters.neighborhood == "shapley":
            return self._share_out(line, inputs)
        return fit_exactly(sums, line, self.redraws(width), inputs)

    def fit_rows(self, points: Floats, outputs: Ints) -> Steps[Fits | None]:
        """By all bars; None unless it serves every output."""
        if not all(map(self.serves, np.unique(outputs).tolist())):
            return None
        sums, width, fits = self.sums, self.width, Fits.empty(len(points), len(self.grouping.names))

        def fit_some(rows: Ints, stretch: slice) -> Steps[None]:
            some = rows[stretch]
            inputs = yield from sums.inputs(points[some], are_new=self.parameters.use_test)
            found = yield from self.fit(inputs, int(outputs[some[0]]), width)
            fits.weights[some[:, None], sums.read] = found.weights
            fits.intercepts[some], fits.n_samples[some] = found.intercepts, found.n_samples
            if found.n_samples.any():
                fits.errors[some[:, None], sums.read] = found.errors

        done = 0.0
        for output in np.unique(outputs).tolist():
            rows = np.flatnonzero(outputs == output)
            steps = in_stretches(
                len(rows),
                self._most_rows(output),
                partial(fit_some, rows),
                fit_some,
                FIRST_PACED_ROWS,
            )
            yield from part(steps, done, done := done + len(rows) / len(points))
        return fits

    def _most_rows(self, output: int) -> int:
        """In one step. Shapley values are cheaper the more rows share the work on a leaf."""
        sums = self.sums
        cells = 2 * (sums.n_inputs + len(self.grouping.owners))
        cost = 1
        if sums.line(output) is None:
            cells += 2 * SCRAMBLES * (sums.n_scores + 2) * len(sums.read)
            cost = SAMPLING_COST
        most = STEP_BYTES // (8 * cells)
        is_shared = self.parameters.neighborhood == "shapley"
        return max(1, most if is_shared else min(most, STEP_WORK // (cost * sums.n_splits)))

    def _share_out(self, line: "Line", inputs: Floats) -> Steps[Fits]:
        sums, is_fixed = self.sums, self.grouping.is_fixed[self.sums.read]
        background = yield from find_background(self.model, CANDIDATES)
        lent = sums.shared_inputs(background.points)
        fits = Fits.empty(inputs.shape[1], len(is_fixed))
        fits.weights[:] = line.slope * (
            yield from sums.share_out(line.score, lent, background.weights, is_fixed, inputs)
        )
        if is_fixed.any():  # the background then differs from row to row
            predictions = line.offset + line.slope * sums.scores(inputs)[line.score, 0]
            fits.intercepts[:] = predictions - fits.weights.sum(axis=1)
        else:
            fits.intercepts[:] = mean(background.answers[:, line.output], background.weights)
        return fits


@cached
def _differs(table: Table) -> Bools:
    """For each feature, whether it has two values. A few rows show that for most."""
    points = table.points(table.draw(np.random.default_rng(0), 64))
    seen = np.asarray(~same(points, points[0]).all(axis=0))
    return np.array(
        [
            is_seen or not each.is_constant
            for is_seen, each in zip(seen, table.features, strict=True)
        ]
    )
