"""The default neighbourhood: each feature keeps the row's value, or takes one from its column."""

from dataclasses import replace

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.data.table.donors import Donors, same
from shandy.data.table.grids import has_levels
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import SEEDED, Design, Matrix, seeded
from shandy.methods.lime.fit.proxy import KEPT, SLOTS, Proxy, ProxyFitter
from shandy.methods.lime.samplers.sampler import Sampler
from shandy.methods.lime.samplers.sobol import DIMENSIONS, FIRST, LONGEST, uniforms
from shandy.models.outputs import Outputs

MOST_SHAPES = 128


class Permute(Sampler):
    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        find = _redraws if len(self.varied) > DIMENSIONS else _narrow_redraws
        is_kept, samples, columns, quantiles = find(*self._sequence, rows.start, rows.stop)
        return self._redrawn(rows, samples, self.varied[columns], quantiles), is_kept

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        build = super().design
        if self.favored or not self.own.all() or len(self.own) > DIMENSIONS:
            return build(matrix, ratios)
        key = (*self._sequence, len(matrix))  # the same for every row and every model
        return SEEDED.get(key, lambda: replace(build(matrix, ratios), key=key))

    def proxy(self, outputs: Floats, ratios: Floats, scale: Outputs) -> Proxy | None:
        if not (
            0 < len(self.varied) <= DIMENSIONS and self.own.all() and outputs.shape[1] == FIRST
        ):
            return None
        table, (seed, keep, _) = self.table, self._sequence
        if self.favored:
            # A favoured feature's slots are not equally likely, so all get one term.
            shapes = _shapes(table, seed, self.varied).copy()
            shapes[np.isin(self.varied, [each.feature for each in self.favored]), :, 1:] = 0
            fitter = ProxyFitter(shapes, _slots(*self._sequence, FIRST), ratios)
        else:
            fitter = _plain_fitter(table, seed, keep, self.varied)
        return fitter.fit(outputs, are_probabilities=scale.middle == 0.5)

    def noise(self, proxy: Proxy, n_samples: int, width: float) -> Floats:
        keep = self.recipe.keep_probability
        # The kernel is a product over features, so it acts as a higher chance of keeping each.
        keep /= keep + (1 - keep) * np.exp(-0.5 / width**2)
        return proxy.noise(_slots(*self._sequence, n_samples), keep)

    @property
    def _sequence(self) -> tuple[int, float, int]:
        return self.recipe.seed, self.recipe.keep_probability, len(self.varied)


def _redraws(
    seed: int, keep: float, n_columns: int, start: int, stop: int
) -> tuple[Bools, Ints, Ints, Floats]:
    """Which cells are kept; and of each other one its sample, its column and its quantile."""
    numbers = uniforms(seed, n_columns, slice(start, stop))
    is_kept = numbers < keep
    # Column by column, so that the donors of one feature are read together.
    is_redrawn = np.logical_not(is_kept.T, order="C")
    columns = np.arange(n_columns).repeat(is_redrawn.sum(axis=1, dtype=np.int32))
    samples = np.flatnonzero(is_redrawn) - columns * len(numbers)
    return is_kept, samples, columns, (numbers[samples, columns] - keep) / (1 - keep)


_narrow_redraws = seeded(_redraws)


@seeded
def _slots(seed: int, keep: float, n_columns: int, n_samples: int) -> Matrix:
    """Features by samples, as a `Proxy` takes them."""
    slots, start = np.full((n_columns, n_samples), KEPT, dtype=np.int16), 0
    while start < n_samples:
        stop = min(n_samples, start + np.clip(start, FIRST, LONGEST).item())
        _, samples, columns, quantiles = _narrow_redraws(seed, keep, n_columns, start, stop)
        slots[columns, start + samples], start = quantiles * SLOTS, stop
    return slots


@cached
def _plain_fitter(table: Table, seed: int, keep: float, features: Ints) -> ProxyFitter:
    slots = _slots(seed, keep, len(features), FIRST)
    return ProxyFitter(_shapes(table, seed, features), slots, np.ones(FIRST))


@cached
def _shapes(table: Table, seed: int, features: Ints) -> Floats:
    """Features by slots by shapes: 1, then the value and curves of its rank, or common levels."""
    are_levels = [has_levels(table.features[at]) for at in features]
    count = int(np.clip(MOST_SHAPES // len(features), 2, 8 if any(are_levels) else 4))
    middles = (np.arange(SLOTS) + 0.5) / SLOTS
    values = Donors.of(table, seed).draw(np.array(0), features[:, None], middles)
    finite = np.where(np.isfinite(values), values, 0)
    finite -= finite[:, :1]  # so that a constant becomes exactly 0
    deviations = finite.std(axis=1, keepdims=True)
    shapes = np.zeros((len(features), SLOTS + 1, count))
    shapes[:, :KEPT, 0] = 1
    shapes[:, :KEPT, 1] = (finite - finite.mean(axis=1, keepdims=True)) / np.where(
        deviations > 0, deviations, 1
    )
    shapes[:, :KEPT, 2:] = np.cos(np.pi * middles[:, None] * np.arange(1, count - 1))
    for shape, own, is_levels in zip(shapes, values, are_levels, strict=True):
        if is_levels:
            levels, counts = np.unique(own, return_counts=True)
            common = levels[np.argsort(-counts, kind="stable")[: count - 1]]
            shape[:, 1:] = 0
            shape[:KEPT, 1 : len(common) + 1] = same(own[:, None], common)
    return shapes
