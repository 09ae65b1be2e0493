"""The weights of many rows in "quartile", from one set of samples and predictions."""

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints, distinct_rows
from shandy.core.steps import Progress, Steps, part
from shandy.methods.lime.fit.design import kernel
from shandy.methods.lime.fit.patterns import weighted_products
from shandy.methods.lime.fit.regression import moments
from shandy.methods.lime.fit.steadiness import are_steady, scramble_crossed, scramble_products
from shandy.methods.lime.fit.surrogate import unit_outputs
from shandy.methods.lime.many_rows.separate import OneByOne
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.asking import FirstPiece, ask_first
from shandy.methods.lime.samplers.quartile import Quartile
from shandy.methods.lime.samplers.sampler import Recipe, any_point
from shandy.models.table_model import TableModel

NARROWEST = 0.5
"""Under a narrower kernel, plain sums of squares lose too many digits."""
BLOCK_CELLS = 2**19
"""Bounds the Gram matrices of the rows that are fitted together."""
SPARE_BINS = 128
CACHED_SAMPLES = 2**15
GAP = -1.0


class QuartileRows(OneByOne):
    """Rows differ only in which bins are theirs, so they share the samples and most sums."""

    def __init__(
        self, model: TableModel, parameters: NeighborhoodParameters, recipe: Recipe
    ) -> None:
        table = model.data.train
        super().__init__(model, parameters, recipe)
        self._sampler = Quartile(table, any_point(table), recipe)
        self._drawn: dict[tuple[int, int], tuple[Floats, Floats, Floats]] = {}
        self._firsts: dict[int, FirstPiece] = {}
        self.block_rows = BLOCK_CELLS // (len(table.features) + 2) ** 2

    def weights(self, points: Floats, output: int) -> Steps[RowWeights]:
        if not len(self._sampler.varied):
            return (yield from super().weights(points, output))
        bins = self._bins(points)
        first, group = distinct_rows(bins)
        return (yield from self._weights(bins[first], output))[group]

    def _bins(self, points: Floats) -> Floats:
        return np.nan_to_num(self._sampler.bins(points)[:, self._sampler.varied], nan=GAP)

    def _weights(self, bins: Floats, output: int) -> Steps[RowWeights]:
        weights = RowWeights.zeros(len(bins), len(self._sampler.bars))
        found = [np.unique(column, return_inverse=True) for column in bins.T]
        levels = [each for each, _ in found]
        starts = np.cumsum([0, *map(len, levels)])
        if starts[-1] > 5 * len(levels) + SPARE_BINS:  # names or IDs: fewer rows have fewer
            half = len(bins) // 2
            weights[:half] = yield from part(self._weights(bins[:half], output), 0, 0.5)
            weights[half:] = yield from part(self._weights(bins[half:], output), 0.5, 1)
            return weights
        own = np.column_stack([which for _, which in found]) + starts[:-1]
        waiting = np.arange(len(bins))
        is_in, outputs, ratios = np.empty((starts[-1], 0), dtype=bool), np.empty(0), np.empty(0)
        if output not in self._firsts:
            asking = ask_first(self._model, self._sampler, output)
            self._firsts[output] = yield from part(asking, 0, 0)
        sampler = self._firsts[output].sampler
        sizes = sampler.sizes()
        for start, stop in zip([0, *sizes], sizes, strict=False):
            done = 1 - len(waiting) / len(bins)
            for rows in sampler.pieces(start, stop):
                drawn, answers, counts = yield from part(self._draw(rows, output), done, done)
                ratios = np.append(ratios, counts)
                matches = [
                    column == each[:, None] for column, each in zip(drawn.T, levels, strict=True)
                ]
                is_in, outputs = np.hstack([is_in, np.vstack(matches)]), np.append(outputs, answers)
            is_ready = np.full(len(waiting), stop == sizes[-1])
            if stop < sizes[-1] and self._parameters.n_samples is None:
                is_ready = _are_steady(is_in, unit_outputs(outputs)[0], ratios, own[waiting])
            ready, waiting = waiting[is_ready], waiting[~is_ready]
            if len(ready):
                weights[ready] = self._fit(is_in, outputs, ratios, own[ready])
            yield Progress(1 - len(waiting) / len(bins))
            if not len(waiting):
                break
        return weights

    def _draw(self, rows: slice, output: int) -> Steps[tuple[Floats, Floats, Floats]]:
        """Some samples' bins, the model's answers, and what each sample counts for."""
        if (rows.start, output) not in self._drawn:
            first = self._firsts[output]
            points, matrix, answers = first.points, first.matrix, first.answers[:, output]
            if rows.start:
                points, matrix = first.sampler.draw(rows)
                answers = yield from self._model.predict(points, output)
            ratios = first.sampler.ratios(points, matrix)
            self._drawn[rows.start, output] = self._bins(points), answers, ratios
        return self._drawn[rows.start, output]

    def _fit(self, is_in: Bools, outputs: Floats, ratios: Floats, own: Ints) -> RowWeights:
        """``is_in`` is bins by samples, and ``own`` says which bins are each row's."""
        n_columns, parameters = own.shape[1], self._parameters
        width = parameters.kernel_width or self._sampler.default_width
        by_matches = kernel(np.arange(n_columns, -1.0, -1), width)
        scaled, unit = unit_outputs(outputs)
        sums = np.zeros((len(own), n_columns + 2, n_columns + 1))
        for start in range(0, len(outputs), CACHED_SAMPLES):
            some = slice(start, start + CACHED_SAMPLES)
            for total, bins in zip(sums, own, strict=True):
                matrix = is_in[bins, some]
                matches = matrix.view(np.uint8).sum(axis=0, dtype=np.uint8)
                weights = by_matches.take(matches) * ratios[some]
                total += weighted_products(matrix, scaled[some], weights)
        means = outputs[0] + unit * sums[:, -1, -1] / sums[:, -2, -1]
        found = moments(sums[:, :-1], unit * sums[:, -1])
        return RowWeights.of_moments(found, means, self._sampler, parameters)


def _are_steady(is_in: Bools, outputs: Floats, ratios: Floats, own: Ints) -> Bools:
    """Each row's sums are picked from those of all the bins."""
    terms = np.column_stack([own, np.full(len(own), len(is_in))])
    products = scramble_products(is_in.T, ratios)[:, terms[:, :, None], terms[:, None, :]]
    crossed = scramble_crossed(is_in.T, ratios, outputs[None])[0][:, terms]
    count = own.shape[1]
    return are_steady(products.swapaxes(0, 1), crossed.swapaxes(0, 1), np.ones(count), count)
