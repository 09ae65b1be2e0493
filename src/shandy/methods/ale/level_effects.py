"""From swaps between levels to the levels' values, their sampling error and their spread.

The values are those whose differences fit the pairs' mean swaps best, by least squares. Where only
neighbours are swapped the fit is exact, and is the running sum of their steps.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.weights import TIE
from shandy.methods.ale.cells import ratio
from shandy.methods.ale.curve import LocalEffects, t_quantile

NEXT_TO_NOTHING = 1e-9
"""The weight of what should count only where nothing else does."""


@dataclass(frozen=True, eq=False)
class Unplotted:
    """The rows at levels that are not plotted, which count in the mean all the same."""

    n_rows: float = 0.0
    anchor: int = 0
    """The level that they are compared with."""
    effect: float = 0.0
    """Their mean rise from it."""
    variance: float = 0.0
    """That of the rises within a level."""
    n_measured: float = 1


@dataclass(frozen=True, kw_only=True, eq=False)
class LevelEffects(LocalEffects):
    """Its square arrays are levels that rows have by levels that they are moved to."""

    partners: Ints
    """Rows by the levels that they are moved to. A move to a row's own level is no move."""
    is_chain: bool
    unplotted: Unplotted

    @cached_property
    def values(self) -> Floats:
        if not self.cells.n_steps:
            return np.zeros(len(self.cells))
        return self.centre(self._fit(self._weights, self._means))

    @cached_property
    def spread(self) -> Floats:
        squares = self._weights * self._mean_squares
        return np.sqrt(
            np.diagonal(ratio(squares + squares.T, self._weights + self._weights.T), offset=1)
        )

    @property
    def pair_variance(self) -> float:
        """Half the mean squared departure from the curve, for a swap between two random rows."""
        shares = self.weights / self.weights.sum()
        chances = np.outer(shares, shares) * (self._totals > 0)
        mean = ratio((chances * self._mean_squares).sum(), chances.sum())
        return float(mean * (1 - shares @ shares) / 2)

    def centre(self, values: Floats) -> Floats:
        if self.base is not None:
            return np.asarray(values - self.base @ values)
        return self._centre(values, self.weights)

    def margin(self) -> Floats:
        size, rest = len(self.cells), self.unplotted
        # A lone swap has no mean of its own to depart from, so it is compared with the fit.
        totals = sizes = self._totals
        if self.sample.squares is not None:
            squares = self._sum(np.broadcast_to(self.sample.squares[:, None], self.effects.shape))
            sizes = totals * ratio(totals, squares)
        are_many = sizes > 1 + TIE
        centres = np.where(are_many, self._means, self._differences)
        freedom = np.where(are_many, sizes - 1, 1)
        pulls = ratio(self._pulls(self._weights), np.sqrt(totals * freedom))
        moves = (self.effects - centres.take(self._pairs)) * pulls.take(self._pairs)
        if self.sample.weights is not None:
            moves *= np.sqrt(self.sample.weights)[:, None]
        # A row's swaps raise its partners and lower its own level, and they err together.
        moved = [-moves.sum(axis=1), *moves.T]
        levels = [self.cell, *self.partners.T]
        covariance = np.zeros(size * size)
        for one, first in enumerate(levels):
            for other, second in enumerate(levels[: one + 1]):
                products = moved[one] * moved[other] * (1 if one == other else 2)
                covariance += np.bincount(first * size + second, products, size * size)
        inverse = np.linalg.inv(self._system(self._pulls(self._weights)))
        loadings = (
            inverse - (self._shares(self.weights) if self.base is None else self.base) @ inverse
        )
        variance = ((loadings @ covariance.reshape(size, size)) * loadings).sum(axis=1).clip(0)
        rest_share = rest.n_rows * (self.base is None) / (rest.n_rows + self.weights.sum())
        variance += rest_share**2 * rest.variance / rest.n_measured
        # Points by levels: the part of the variance from each level's rows.
        squares = self._sum(np.square(moves))
        parts = np.square(loadings) @ squares.T - 2 * loadings * (loadings @ squares.T)
        parts += np.square(loadings) * squares.sum(axis=1)
        freedom = np.where(self.counts[1] > 1 + TIE, self.counts[1] - 1, self.sample.effective_size)
        return np.asarray(t_quantile(parts.clip(0), freedom) * np.sqrt(variance))

    def _values_of(self, places: Ints, shares: Floats) -> Floats:
        times = np.bincount(places, minlength=len(self.rows))
        chosen = self.sample.weighted(times[:, None] * np.ones(self.effects.shape))
        sizes = self._sum(chosen)
        means = ratio(self._sum(chosen * self.effects), sizes)
        weights = (shares * self.weights)[:, None] * (sizes > 0)
        is_unmeasured = (self._weights > 0) & (weights + weights.T == 0)
        weights = np.where(is_unmeasured, NEXT_TO_NOTHING, weights)
        heights = self._fit(weights, np.where(is_unmeasured, self._differences, means))
        return self._centre(heights, shares * self.weights)

    def _fit(self, weights: Floats, means: Floats) -> Floats:
        pulls = self._pulls(weights)
        moves = pulls * means
        return np.linalg.solve(self._system(pulls), moves.sum(axis=0) - moves.sum(axis=1))

    def _pulls(self, weights: Floats) -> Floats:
        """The weights in the fit. A pair's two directions count as their levels' rows do.

        A pair counts as the root of its rows, so that one huge level does not decide every other.
        """
        pairs = weights + weights.T
        return ratio(weights, pairs) * (1 if self.is_chain else np.sqrt(pairs / pairs.max()))

    @staticmethod
    def _system(pulls: Floats) -> Floats:
        """The normal equations, with a constant added because the values' mean is free."""
        pairs = pulls + pulls.T
        return np.asarray(np.diag(pairs.sum(axis=1)) - pairs + 1 / len(pairs))

    def _shares(self, weights: Floats) -> Floats:
        """Each level's weight in the mean, where the anchor stands for the unplotted too."""
        rest, total = self.unplotted, self.weights.sum()
        mass = weights * total / weights.sum()
        mass[rest.anchor] += rest.n_rows
        return np.asarray(mass / (total + rest.n_rows))

    def _centre(self, values: Floats, weights: Floats) -> Floats:
        rest = self.unplotted
        rise = rest.effect * rest.n_rows / (rest.n_rows + self.weights.sum())
        return np.asarray(values - self._shares(weights) @ values - rise)

    def _sum(self, amounts: Floats) -> Floats:
        size = len(self.cells)
        sums = np.bincount(self._pairs.ravel(), amounts.ravel(), size * size).reshape(size, size)
        return np.asarray(sums * (1 - np.eye(size)))

    @cached_property
    def _pairs(self) -> Ints:
        """Rows by partners: places in a flattened square."""
        return np.asarray(self.cell[:, None] * len(self.cells) + self.partners)

    @cached_property
    def _totals(self) -> Floats:
        return self._sum(self.sample.weighted(np.ones(self.effects.shape)))

    @cached_property
    def _means(self) -> Floats:
        return ratio(self._sum(self.sample.weighted(self.effects)), self._totals)

    @cached_property
    def _weights(self) -> Floats:
        return np.maximum(self.weights, NEXT_TO_NOTHING)[:, None] * (self._totals > 0)

    @property
    def _differences(self) -> Floats:
        return np.asarray(self.values - self.values[:, None])

    @cached_property
    def _mean_squares(self) -> Floats:
        departures = self.effects - self._differences.take(self._pairs)
        return ratio(self._sum(self.sample.weighted(np.square(departures))), self._totals)
