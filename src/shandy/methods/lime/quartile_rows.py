"""The weights of many rows in "quartile", from one set of samples and predictions."""

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints, distinct_rows
from shandy.core.steps import Progress, Steps, part
from shandy.methods.lime.first_samples import ask_first
from shandy.methods.lime.linear import solve
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.patterns import weighted_products
from shandy.methods.lime.quartile import Quartile
from shandy.methods.lime.rare import Favored
from shandy.methods.lime.regression import CHUNK_CELLS, invert, standard_errors
from shandy.methods.lime.samples import kernel
from shandy.methods.lime.sobol import SCRAMBLES
from shandy.methods.lime.steadiness import are_steady
from shandy.methods.lime.surrogate import WIDE, unit_outputs
from shandy.models.table_model import TableModel

NARROWEST = 0.5
"""Under a narrower kernel, plain sums of squares lose too many digits."""
SPARE_BINS = 128
CACHED_SAMPLES = 2**15
GAP = -1.0


class QuartileRows:
    """The fit of `Surrogate` and the test of `is_steady`, from sums that rows share."""

    def __init__(self, model: TableModel, neighborhood: Quartile) -> None:
        self._model, self._neighborhood = model, neighborhood
        self._parameters = neighborhood.parameters
        self._drawn: dict[tuple[int, int], tuple[Floats, Floats, Floats]] = {}
        self._favored: dict[int, tuple[Favored, ...]] = {}

    @staticmethod
    def serves(parameters: NeighborhoodParameters, n_features: int) -> bool:
        is_linear = (parameters.neighborhood, parameters.surrogate) == ("quartile", "lasso")
        return is_linear and n_features <= WIDE and (parameters.kernel_width or 1) >= NARROWEST

    def weights(self, points: Floats, output: int) -> Steps[Floats]:
        """Points by features."""
        varied = self._neighborhood.varied
        weights = np.zeros(points.shape)
        if len(varied):
            bins = self._bins(points)
            first, group = distinct_rows(bins)
            weights[:, varied] = (yield from self._weights(bins[first], output))[group]
        return weights

    def _bins(self, points: Floats) -> Floats:
        return np.nan_to_num(self._neighborhood.bins(points[:, self._neighborhood.varied]), nan=GAP)

    def _weights(self, bins: Floats, output: int) -> Steps[Floats]:
        found = [np.unique(column, return_inverse=True) for column in bins.T]
        levels = [each for each, _ in found]
        starts = np.cumsum([0, *map(len, levels)])
        if starts[-1] > 5 * len(levels) + SPARE_BINS:  # names or IDs: fewer rows have fewer
            half = len(bins) // 2
            first = yield from part(self._weights(bins[:half], output), 0, 0.5)
            return np.vstack([first, (yield from part(self._weights(bins[half:], output), 0.5, 1))])
        own = np.column_stack([which for _, which in found]) + starts[:-1]
        weights, waiting = np.zeros(bins.shape), np.arange(len(bins))
        is_in, outputs, ratios = np.empty((starts[-1], 0), dtype=bool), np.empty(0), np.empty(0)
        sizes = self._neighborhood.sizes()
        for start, stop in zip([0, *sizes], sizes, strict=False):
            done = 1 - len(waiting) / len(bins)
            for rows in self._neighborhood.pieces(start, stop):
                drawn, answers, counts = yield from part(self._draw(rows, output), done, done)
                ratios = np.append(ratios, counts)
                matches = [
                    column == each[:, None] for column, each in zip(drawn.T, levels, strict=True)
                ]
                is_in, outputs = np.hstack([is_in, np.vstack(matches)]), np.append(outputs, answers)
            scaled, unit = unit_outputs(outputs)
            is_ready = np.full(len(waiting), stop == sizes[-1])
            if stop < sizes[-1] and self._parameters.n_samples is None:
                is_ready = _are_steady(is_in, scaled, ratios, own[waiting])
            ready, waiting = waiting[is_ready], waiting[~is_ready]
            if len(ready):
                weights[ready] = unit * self._fit(is_in, scaled, ratios, own[ready])
            yield Progress(1 - len(waiting) / len(bins))
            if not len(waiting):
                break
        return weights

    def _draw(self, rows: slice, output: int) -> Steps[tuple[Floats, Floats, Floats]]:
        """Some samples' bins, the model's answers, and what each sample counts for."""
        model, neighborhood = self._model, self._neighborhood
        if (rows.start, output) not in self._drawn:
            if rows.start:
                neighborhood.favored = self._favored[output]
                points, matrix = neighborhood.draw(rows)
                answers = yield from model.predict(points, output)
            else:
                first = yield from ask_first(model, neighborhood, output)
                points, matrix, answers = first.points, first.matrix, first.answers[:, output]
                self._favored[output] = neighborhood.favored
            ratios = neighborhood.ratios(points, matrix)
            self._drawn[rows.start, output] = self._bins(points), answers, ratios
        return self._drawn[rows.start, output]

    def _fit(self, is_in: Bools, outputs: Floats, ratios: Floats, own: Ints) -> Floats:
        """``is_in`` is bins by samples, and ``own`` says which bins are each row's."""
        n_columns, parameters = own.shape[1], self._parameters
        width = parameters.kernel_width or self._neighborhood.default_width
        by_matches = kernel(np.arange(n_columns, -1.0, -1), width)
        sums = np.zeros((len(own), n_columns + 2, n_columns + 2))
        for start in range(0, len(outputs), CACHED_SAMPLES):
            some = slice(start, start + CACHED_SAMPLES)
            for total, bins in zip(sums, own, strict=True):
                matrix = is_in[bins, some]
                matches = matrix.view(np.uint8).sum(axis=0, dtype=np.uint8)
                weights = by_matches.take(matches) * ratios[some]
                total += weighted_products(matrix, outputs[some], weights)
        gram, covariances, _ = _moments(sums)
        count = min(parameters.n_features or n_columns, n_columns)
        solution = solve(gram, covariances, np.ones(n_columns), count, parameters.penalty)
        return solution.coefficients * solution.is_shown


def _moments(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """From the products of the columns, the output and 1: covariances, and the means."""
    products = sums / sums[:, -1:, -1:]
    means = products[:, -1, :-1]
    centred = products[:, :-1, :-1] - means[:, :, None] * means[:, None, :]
    varies = means[:, :-1] < 1 - 1e-12
    gram = centred[:, :-1, :-1] * varies[:, :, None] * varies[:, None, :]
    return gram, centred[:, :-1, -1] * varies, means


def _are_steady(is_in: Bools, outputs: Floats, ratios: Floats, own: Ints) -> Bools:
    """Without the kernel, one table of products per scramble serves every row."""
    n_bins, n_samples = is_in.shape
    by_scramble = np.zeros((SCRAMBLES, n_bins + 2, n_bins + 2))
    size = CHUNK_CELLS // n_bins // SCRAMBLES * SCRAMBLES
    for start in range(0, n_samples, size):
        for scramble, total in enumerate(by_scramble):
            some = slice(start + scramble, start + size, SCRAMBLES)
            terms = np.vstack([is_in[:, some], outputs[some], np.ones(len(outputs[some]))])
            terms *= np.sqrt(ratios[some])
            total += terms @ terms.T
    terms_of = np.hstack([own, np.tile([n_bins, n_bins + 1], (len(own), 1))])
    sums = by_scramble.sum(axis=0)[terms_of[:, :, None], terms_of[:, None, :]]
    gram, covariances, means = _moments(sums)
    inverse = invert(gram)
    weights = np.einsum("rij,rj->ri", inverse, covariances)
    intercepts = means[:, -1] - (means[:, :-1] * weights).sum(axis=1)
    # A row's residual is this combination of the bins, the output and 1.
    residual = np.zeros((len(own), n_bins + 2))
    np.put_along_axis(residual, own, -weights, axis=1)
    residual[:, -2], residual[:, -1] = 1, -intercepts
    pulls = np.take_along_axis((residual @ by_scramble).swapaxes(0, 1), terms_of[:, None], axis=2)
    scores = (pulls[:, :, :-2] - pulls[:, :, -1:] * means[:, None, :-1]) / ratios.sum()
    return are_steady(weights, standard_errors(scores @ inverse))
