"""The default neighbourhood: each feature keeps the row's value, or takes one from its column."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.data.table.donors import Donors, same
from shandy.data.table.grids import has_levels
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import SEEDED, Design, Matrix, seeded
from shandy.methods.lime.fit.proxy import KEPT, SLOTS, Proxy, ProxyFitter, clear_columns
from shandy.methods.lime.samplers.members import Deviations, deviations, fit_slopes
from shandy.methods.lime.samplers.sampler import Sampler
from shandy.methods.lime.samplers.sobol import (
    DIMENSIONS,
    FIRST,
    longest_stretch,
    shuffled_copies,
    uniforms,
)
from shandy.models.outputs import Outputs

MOST_SHAPES = 128
SAMPLES_PER_SHAPE = 4
SAMPLES_PER_SLOPE = 8


class Permute(Sampler):
    def draw(self, rows: slice) -> tuple[Floats, Matrix]:
        (seed, keep, count), points = self._sequence, self._copies(rows)
        if count <= DIMENSIONS:
            is_kept, samples, columns, quantiles = _redraws(*self._sequence, rows.start, rows.stop)
            self._redraw(points, rows, samples, self.varied[columns], quantiles)
            return points, is_kept
        # The cells of one narrow stretch serve each of its copies.
        narrow, places = shuffled_copies(seed, count, rows)
        is_kept, samples, columns, quantiles = _redraws(
            seed, keep, DIMENSIONS, narrow.start, narrow.stop
        )
        for first, taken in zip(range(0, count, DIMENSIONS), places.T, strict=True):
            turns, features = np.full(FIRST, -1), self.varied[first : first + DIMENSIONS]
            turns[taken] = np.arange(len(taken))
            own = turns.take(samples[: columns.searchsorted(len(features))])
            cells = slice(len(own)) if len(taken) == FIRST else np.flatnonzero(own >= 0)
            self._redraw(points, rows, own[cells], features.take(columns[cells]), quantiles[cells])
        return points, is_kept[places].reshape(len(places), -1)[:, :count]

    def design(self, matrix: Matrix, ratios: Floats) -> Design:
        if self.favored or not self.own.all() or len(self.own) > DIMENSIONS:
            return super().design(matrix, ratios)
        build = partial(super().design, matrix, ratios)
        # It is the same for every row and every model, and so are the sums that it keeps.
        return SEEDED.get((*self._sequence, len(matrix)), build)

    def proxy(self, outputs: Floats, ratios: Floats, scale: Outputs) -> Proxy | None:
        (seed, keep, count), n_samples = self._sequence, outputs.shape[1]
        if not (count and self.own.all() and (n_samples == FIRST or self.recipe.is_limited)):
            return None
        if 2 * len(self._group_columns) < count:
            return self._fit_proxy(outputs, ratios, are_probabilities=scale.middle == 0.5)
        is_kept = _slots(seed, keep, count, n_samples, np.arange(count)) == KEPT
        groups = self._deviations(n_samples, self._group_columns)
        most = n_samples // SAMPLES_PER_SLOPE
        slopes = fit_slopes(groups, is_kept, outputs, len(self.point), most)
        rest = outputs - self._noise_in_groups(slopes, n_samples)
        no_terms = Proxy(np.zeros((len(outputs), 0, SLOTS + 1)), None, 0, np.arange(0))
        proxy = self._fit_proxy(rest, ratios, are_probabilities=False) or no_terms
        return replace(proxy, slopes=slopes, n_fitted=proxy.n_fitted + most)

    def _fit_proxy(
        self, outputs: Floats, ratios: Floats, *, are_probabilities: bool
    ) -> Proxy | None:
        (seed, keep, count), n_samples = self._sequence, outputs.shape[1]
        if count <= DIMENSIONS and n_samples == FIRST and not self.favored:
            fitter = _plain_fitter(self.table, seed, keep, self.varied)
            return fitter.fit(outputs, are_probabilities=are_probabilities)
        columns, room = np.arange(count), n_samples // SAMPLES_PER_SHAPE
        if 2 * count > room:
            slots = _slots(*self._sequence, n_samples, columns)
            columns = clear_columns(slots, outputs[0], ratios, min(room, MOST_SHAPES) // 2)
        if not len(columns):
            return None
        features = self.varied[columns]
        shapes = _shapes(self.table, seed, features)[..., : room // len(columns)].copy()
        # A favoured feature's slots are not equally likely, so all get one term.
        shapes[np.isin(features, [each.feature for each in self.favored]), :, 1:] = 0
        fitter = ProxyFitter(shapes, _slots(*self._sequence, n_samples, columns), ratios, columns)
        return fitter.fit(outputs, are_probabilities=are_probabilities)

    def noise(self, proxy: Proxy, n_samples: int, width: float) -> Floats:
        keep = self.recipe.keep_probability
        # The kernel is a product over features, so it acts as a higher chance of keeping each.
        keep /= keep + (1 - keep) * np.exp(-0.5 / width**2)
        noise = proxy.noise(_slots(*self._sequence, n_samples, proxy.columns), keep)
        if proxy.slopes is not None:
            noise = noise + self._noise_in_groups(proxy.slopes, n_samples)
        return noise

    @property
    def _group_columns(self) -> Ints:
        return np.flatnonzero(np.isin(self.varied, list(self._groups)))

    def _deviations(self, n_samples: int, columns: Ints) -> Deviations:
        """For some columns of the design that are groups."""
        lines = np.hstack([each for _, each in _stretches(*self._sequence, n_samples, columns)])
        for leader, quantiles in zip(self.varied[columns].tolist(), lines, strict=True):
            yield self._groups[leader], deviations(self._joint_donors[leader], quantiles)

    def _noise_in_groups(self, slopes: Floats, n_samples: int) -> Floats:
        has_slope = self.grouping.any(abs(slopes).max(axis=0) > 0)[self.bars[: len(self.varied)]]
        noise = np.zeros((len(slopes), n_samples))
        for members, drawn in self._deviations(n_samples, np.flatnonzero(has_slope)):
            noise += slopes[:, members] @ drawn
        return noise

    @property
    def _sequence(self) -> tuple[int, float, int]:
        return self.recipe.seed, self.recipe.keep_probability, len(self.varied)


@seeded
def _redraws(
    seed: int, keep: float, n_columns: int, start: int, stop: int
) -> tuple[Bools, Ints, Ints, Floats]:
    """Which cells are kept; and of each other one its sample, its column and its quantile.

    They come column by column, so that the donors of one feature are read together.
    """
    numbers = uniforms(seed, n_columns, slice(start, stop))
    is_kept = numbers < keep
    columns, samples = np.divmod(np.flatnonzero(~is_kept.T), len(numbers))
    return is_kept, samples, columns, (numbers[samples, columns] - keep) / (1 - keep)


@seeded
def _slots(seed: int, keep: float, n_columns: int, n_samples: int, columns: Ints) -> Matrix:
    """These columns by samples, as a `Proxy` takes them."""
    slots = np.empty((len(columns), n_samples), dtype=np.int16)
    for some, quantiles in _stretches(seed, keep, n_columns, n_samples, columns):
        slots[:, some] = np.where(quantiles < 0, KEPT, quantiles * SLOTS)
    return slots


def _stretches(
    seed: int, keep: float, n_columns: int, n_samples: int, columns: Ints
) -> Iterator[tuple[slice, Floats]]:
    """Some samples, and these columns by their quantiles there, which are negative where kept."""
    start = 0
    while start < n_samples:
        stop = min(n_samples, start + np.clip(start, FIRST, longest_stretch(n_columns)).item())
        numbers = uniforms(seed, n_columns, slice(start, stop), columns).T
        yield slice(start, stop), (numbers - keep) / (1 - keep)
        start = stop


@cached
def _plain_fitter(table: Table, seed: int, keep: float, features: Ints) -> ProxyFitter:
    columns = np.arange(len(features))
    slots = _slots(seed, keep, len(features), FIRST, columns)
    return ProxyFitter(_shapes(table, seed, features), slots, np.ones(FIRST), columns)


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
