"""From the local effects in bins to a curve, its sampling error and its spread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.methods.ale.cells import accumulate, ratio
from shandy.methods.ale.curve import LocalEffects, t_quantile


@dataclass(frozen=True, eq=False)
class Inside:
    """How far some rows of a wide bin have risen at its inner points.

    A row's rise is a part of its effect across the whole bin, plus a residual. Every row of the bin
    has such an effect, so only the residuals' mean rests on the few that were measured.
    """

    bin: int
    points: slice
    members: Ints
    """Places among the rows."""
    parts: Floats
    residuals: Floats

    @classmethod
    def of(cls, bin: int, points: slice, members: Ints, rises: Floats, effects: Floats) -> "Inside":
        deviations = effects - effects.mean()
        parts = (deviations @ rises / (deviations @ deviations or np.inf)).clip(0, 1)
        return cls(bin, points, members, parts, rises - effects[:, None] * parts)


@dataclass(frozen=True, kw_only=True, eq=False)
class BinEffects(LocalEffects):
    coordinates: Floats
    """Each row's own value."""
    mass: Floats
    """The rows of the whole table at each point."""
    insides: list[Inside]

    @cached_property
    def values(self) -> Floats:
        return self.centre(self._heights(self._means, self._times))

    @cached_property
    def spread(self) -> Floats:
        squares = self._times * self._squares
        return np.sqrt(ratio(self._sum(squares), self._sum(self._times)))

    @property
    def spread_curve(self) -> Floats:
        """The curve whose step across each bin is its spread."""
        curve = self._ramps @ self.spread
        for inside in self.insides:
            start = curve[inside.points.start - 1]
            rises = inside.residuals + self.effects[inside.members] * inside.parts
            curve[inside.points] = start + rises.std(axis=0)
        return np.asarray(curve)

    def centre(self, values: Floats) -> Floats:
        return np.asarray(values - self._shares @ values)

    def margin(self) -> Floats:
        # Borrowed rows show how much the effects in a thin bin vary, but add no precision.
        sizes = np.bincount(self.cell, minlength=len(self.cells))
        squares = self._squares
        if not self.is_own.all():
            effects = self.effects[:, 0]
            squares = np.square(effects - ratio(self._sum(effects), sizes)[self.cell])
        variances = ratio(ratio(self._sum(squares), sizes - 1), self._sum(self._times))
        parts = np.square(self.centre(self._ramps)) * variances
        for inside in self.insides:
            level = inside.residuals @ self._shares[inside.points]
            extra = np.full(len(parts), level.var())
            extra[inside.points] = (inside.residuals - level[:, None]).var(axis=0)
            parts[:, inside.bin] += extra / max(1, len(level) - 1)
        return np.asarray(t_quantile(parts, sizes - 1) * np.sqrt(parts.sum(axis=1)))

    def _values_of(self, times: Ints, shares: Floats) -> Floats:
        sums = self._sum(times * self.effects[:, 0])
        heights = self._heights(
            np.where(shares > 0, ratio(sums, self._sum(times)), self._means), times
        )
        some, everyone = (
            self.cells.mass(self.coordinates, each) for each in (times, self.is_own * 1)
        )
        # The table's rows near a point that the sample misses are chosen as their bin's are.
        bins = self.cells.edges[1:].searchsorted(np.arange(len(heights)))
        mass = self.mass * np.where(everyone > 0, ratio(some, everyone), shares[bins])
        return np.asarray(heights - mass @ heights / mass.sum())

    def _heights(self, means: Floats, times: Ints) -> Floats:
        heights = np.empty(len(self.cells.points))
        heights[self.cells.edges] = starts = accumulate(means)
        for inside in self.insides:
            weights = times[inside.members]
            weights = weights if weights.any() else weights + 1
            rises = inside.parts * means[inside.bin] + weights @ inside.residuals / weights.sum()
            heights[inside.points] = starts[inside.bin] + rises
        return heights

    def _sum(self, amounts: Floats | Ints) -> Floats:
        return np.asarray(np.bincount(self.cell, amounts, len(self.cells)), np.float64)

    @cached_property
    def _means(self) -> Floats:
        return ratio(self._sum(self._times * self.effects[:, 0]), self._sum(self._times))

    @cached_property
    def _squares(self) -> Floats:
        return np.square(self.effects[:, 0] - self._means.take(self.cell))

    @cached_property
    def _shares(self) -> Floats:
        return np.asarray(self.mass / self.mass.sum())

    @cached_property
    def _ramps(self) -> Floats:
        """Points by bins: the part of each bin's step that is in the point's height."""
        ramps = self.cells.ramps.copy()
        for inside in self.insides:
            ramps[inside.points, inside.bin] = inside.parts
        return ramps
