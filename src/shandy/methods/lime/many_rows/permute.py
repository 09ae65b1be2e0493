"""The weights of many rows in "permute", in arrays that span a block of rows."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps, part
from shandy.methods.lime.fit.design import Design, Matrix
from shandy.methods.lime.fit.proxy import Proxy
from shandy.methods.lime.fit.regression import Weighted
from shandy.methods.lime.fit.surrogate import unit_outputs
from shandy.methods.lime.many_rows.separate import BLOCK_ROWS, OneByOne
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.asking import (
    FirstPiece,
    ask_more,
    ask_with_probes,
    favor_rare,
    judge,
    predict_in_pieces,
)
from shandy.methods.lime.samplers.permute import Permute
from shandy.methods.lime.samplers.probes import Probes
from shandy.methods.lime.samplers.sampler import MOST_SAMPLES, PIECE_CELLS, Recipe, any_point
from shandy.methods.lime.samplers.sobol import FIRST
from shandy.models.table_model import TableModel


class PermuteRows(OneByOne):
    """All rows redraw the same cells with the same values, so they share one design.

    The exceptions are a row that differs in a constant column, and one that favours rare values.
    """

    def __init__(
        self, model: TableModel, parameters: NeighborhoodParameters, recipe: Recipe
    ) -> None:
        super().__init__(model, parameters, recipe)
        table = model.data.train
        self._sampler = Permute(table, any_point(table), recipe)
        cells = FIRST * (len(table.features) + len(model.outputs))
        cells = max(cells, recipe.n_samples or MOST_SAMPLES)
        self.block_rows = int(np.clip(PIECE_CELLS // cells, 1, BLOCK_ROWS))

    def weights(self, points: Floats, output: int) -> Steps[RowWeights]:
        sampler, grouping = self._sampler, self._recipe.grouping
        if not len(sampler.varied):
            return (yield from super().weights(points, output))
        found = RowWeights.zeros(len(points), len(grouping.names))
        differs = grouping.any(sampler.donors.differ(points)) & ~grouping.is_fixed
        is_odd = differs[:, sampler.bars[len(sampler.varied) :]].any(axis=1)
        odd, usual = np.flatnonzero(is_odd), np.flatnonzero(~is_odd)
        found[odd] = yield from part(super().weights(points[odd], output), 0, 0)
        if len(usual):
            found[usual] = yield from self._together(points[usual], output)
        return found

    def _together(self, points: Floats, output: int) -> Steps[RowWeights]:
        sampler, sizes = self._sampler, self._sampler.sizes()
        found = RowWeights.zeros(len(points), len(sampler.bars))
        drawn, matrix = sampler.draw(sampler.first_piece)
        asked = np.concatenate([points[:, None], self._samples(points, drawn, matrix)], axis=1)
        steps = ask_with_probes(self._model, sampler, asked)
        probes, answers = yield from part(steps, 0, 0)
        is_suspect = probes.impacts(answers[..., output]).any(axis=1)
        for at in np.flatnonzero(is_suspect):
            own = Permute(sampler.table, points[at], self._recipe)
            first = FirstPiece(
                own, output, answers[at, 0, output], asked[at, 1:], matrix, answers[at]
            )
            own_probes = Probes(probes.rare, asked[at], self._recipe.most_probes, has_row=True)
            alone = self._alone(first, own_probes)
            found[at : at + 1] = yield from part(alone, 0, 0)
        waiting = np.flatnonzero(~is_suspect)
        if not len(waiting):
            return found
        outputs = answers[waiting, 1 : len(matrix) + 1, output]
        proxy = sampler.proxy(outputs, np.ones(len(matrix)), self._model.outputs)
        for size in sizes:
            done = 1 - len(waiting) / len(points)
            for rows in sampler.pieces(len(matrix), size):
                drawn, is_kept = sampler.draw(rows)
                more = yield from part(
                    self._ask(points[waiting], drawn, is_kept, output), done, done
                )
                matrix, outputs = np.vstack([matrix, is_kept]), np.hstack([outputs, more])
            if size < sizes[-1] and self._recipe.n_samples:
                continue
            design = sampler.design(matrix, np.ones(size))
            is_ready = judge(sampler, design, outputs, proxy) | (size == sizes[-1])
            if is_ready.any():
                found[waiting[is_ready]] = self._fit(
                    design, outputs[is_ready], proxy and proxy[is_ready]
                )
            if is_ready.all():
                break
            waiting, outputs = waiting[~is_ready], outputs[~is_ready]
            proxy = proxy and proxy[~is_ready]
        return found

    def _alone(self, first: FirstPiece, probes: Probes) -> Steps[RowWeights]:
        first = yield from favor_rare(self._model, first, probes)
        answers = yield from ask_more(self._model, first)
        return RowWeights.of_answers(answers, first.sampler, self._parameters)

    def _samples(self, points: Floats, drawn: Floats, is_kept: Matrix) -> Floats:
        """Points by samples by features."""
        bars = self._sampler.bars
        is_redrawn = np.zeros((len(drawn), len(bars)), dtype=bool)
        is_redrawn[:, bars[: is_kept.shape[1]]] = ~is_kept
        is_redrawn = is_redrawn.take(self._recipe.grouping.owners, axis=1)
        return np.where(is_redrawn, drawn, points[:, None])

    def _ask(self, points: Floats, drawn: Floats, is_kept: Matrix, output: int) -> Steps[Floats]:
        """Points by samples."""
        size = len(drawn)

        def build(some: slice) -> Floats:
            rows = points[some.start // size : some.stop // size]
            return self._samples(rows, drawn, is_kept).reshape(-1, drawn.shape[1])

        answers = yield from predict_in_pieces(self._model, len(points) * size, build, output, size)
        return answers.reshape(len(points), size)

    def _fit(self, design: Design, outputs: Floats, proxy: Proxy | None) -> RowWeights:
        width = self._parameters.kernel_width or design.default_width
        weighted = Weighted(design, width)
        if proxy:
            outputs = outputs - self._sampler.noise(proxy, outputs.shape[1], width)
        scaled, units = unit_outputs(outputs)
        covariances = weighted.covariances(weighted.center(scaled)) * units[:, None]
        gram = np.broadcast_to(weighted.gram(), (len(outputs), *weighted.gram().shape))
        moments, means = (gram, covariances, weighted.mean), outputs @ weighted.weights
        return RowWeights.of_moments(moments, means, self._sampler, self._parameters)
