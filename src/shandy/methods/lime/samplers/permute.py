"""The default neighbourhood: each feature keeps the row's value, or takes one from its column."""

from dataclasses import replace

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.methods.lime.fit.design import SEEDED, Design, Matrix, seeded
from shandy.methods.lime.samplers.sampler import Sampler
from shandy.methods.lime.samplers.sobol import DIMENSIONS, uniforms


class Permute(Sampler):
    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        find = _redraws if len(self.varied) > DIMENSIONS else _narrow_redraws
        is_kept, samples, columns, quantiles = find(*self._sequence, rows.start, rows.stop)
        return self._redrawn(rows, samples, self.varied[columns], quantiles), is_kept

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        build = super().design
        if self.favored or not self.own.all():
            return build(matrix, ratios)
        key = (*self._sequence, len(matrix))  # the same for every row and every model
        return SEEDED.get(key, lambda: replace(build(matrix, ratios), key=key))

    @property
    def _sequence(self) -> tuple[int, float, int]:
        return self.recipe.seed, self.recipe.keep_probability, len(self.varied)


def _redraws(
    seed: int, keep: float, n_columns: int, start: int, stop: int
) -> tuple[Bools, Ints, Ints, Floats]:
    """Which cells are kept; and of each other one its sample, its column and its quantile."""
    numbers = uniforms(seed, n_columns, slice(start, stop))
    is_kept = numbers < keep
    samples, columns = np.nonzero(~is_kept)
    return is_kept, samples, columns, (numbers[samples, columns] - keep) / (1 - keep)


_narrow_redraws = seeded(_redraws)
