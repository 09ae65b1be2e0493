"""Rows that each need samples of their own."""

import numpy as np

from shandy.core.arrays import Floats, Ints, distinct_rows
from shandy.core.steps import Steps, part
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.asking import around, ask_until_steady
from shandy.methods.lime.samplers.background import Background
from shandy.methods.lime.samplers.sampler import MOST_SAMPLES, PIECE_CELLS, Recipe
from shandy.methods.lime.samplers.shapley import FEWEST_PAIRS, Shapley, varying_bars
from shandy.models.table_model import TableModel

BLOCK_ROWS = 32


class OneByOne:
    """Explains a block of rows, with any surrogate. Subclasses are faster where they apply."""

    block_rows = BLOCK_ROWS
    """The most points that it takes at once."""

    def __init__(
        self, model: TableModel, parameters: NeighborhoodParameters, recipe: Recipe
    ) -> None:
        self._model, self._parameters, self._recipe = model, parameters, recipe

    def for_outputs(self, points: Floats, outputs: Ints) -> Steps[RowWeights]:
        """Each point for its own output."""
        found, done = RowWeights.zeros(len(points), len(self._recipe.grouping.names)), 0.0
        for output in np.unique(outputs).tolist():
            some = np.flatnonzero(outputs == output)
            start, done = done, done + len(some) / len(points)
            found[some] = yield from part(self.weights(points[some], output), start, done)
        return found

    def weights(self, points: Floats, output: int) -> Steps[RowWeights]:
        found = RowWeights.zeros(len(points), len(self._recipe.grouping.names))
        for at, point in enumerate(points):
            steps = ask_until_steady(self._model, point, self._recipe, output)
            answers = yield from part(steps, at / len(points), (at + 1) / len(points))
            sampler = around(self._model.data.train, point, self._recipe)
            found[at : at + 1] = RowWeights.of_answers(answers, sampler, self._parameters)
        return found


class ShapleyRows(OneByOne):
    def __init__(
        self,
        model: TableModel,
        parameters: NeighborhoodParameters,
        recipe: Recipe,
        background: Background,
    ) -> None:
        super().__init__(model, parameters, recipe)
        self._background = background
        cells = max(recipe.n_samples or MOST_SAMPLES, 2 * FEWEST_PAIRS * background.points.shape[1])
        self.block_rows = int(np.clip(PIECE_CELLS // cells, 1, BLOCK_ROWS))

    def weights(self, points: Floats, output: int) -> Steps[RowWeights]:
        varies = varying_bars(self._background, self._recipe.grouping, points)
        weights, intercepts = np.zeros(varies.shape), np.zeros(len(points))
        firsts, kinds = distinct_rows(varies.astype(np.float64))
        for kind, first in enumerate(firsts):
            shapley = Shapley(self._model, self._background, self._recipe, varies[first])
            steps = shapley.values(points[kinds == kind], output)
            values = yield from part(steps, kind / len(firsts), (kind + 1) / len(firsts))
            weights[kinds == kind], intercepts[kinds == kind] = values.weights, values.intercepts
        return RowWeights.of_largest(weights, intercepts, self._parameters.n_features)
