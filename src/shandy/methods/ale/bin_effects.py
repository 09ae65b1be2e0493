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

    A row's rise is a base, plus a part of its effect across the whole bin, plus a residual. Every
    row of the bin has such an effect, so the few that were measured need only give the shape.
    """

    bin: int
    points: slice
    members: Ints
    """Places among the rows."""
    base: Floats
    parts: Floats
    residuals: Floats

    @classmethod
    def of(cls, bin: int, points: slice, members: Ints, rises: Floats, effects: Floats) -> "Inside":
        deviations = effects - effects.mean()
        parts = (deviations @ rises / (deviations @ deviations or np.inf)).clip(0, 1)
        rest = rises - effects[:, None] * parts
        base = rest.sum(axis=0) / len(rest)
        return cls(bin, points, members, base, parts, rest - base)


def _mean_squares(deviations: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", deviations, deviations) / len(deviations))


@dataclass(frozen=True, kw_only=True, eq=False)
class BinEffects(LocalEffects):
    coordinates: Floats
    """Each row's own value."""
    mass: Floats
    """The rows of the whole table at each point."""
    insides: list[Inside]

    @cached_property
    def values(self) -> Floats:
        return self.centre(self._heights(self._counted[1]))

    @cached_property
    def spread(self) -> Floats:
        sizes, _, squares = self._counted
        return np.sqrt(ratio(squares, sizes))

    @property
    def spread_curve(self) -> Floats:
        """The curve whose step across each bin is its spread."""
        curve = self._ramps @ self.spread
        for inside in self.insides:
            start = curve[inside.points.start - 1]
            along = inside.parts * self.spread[inside.bin]
            curve[inside.points] = start + np.sqrt(along**2 + _mean_squares(inside.residuals))
        return np.asarray(curve)

    def centre(self, values: Floats) -> Floats:
        return np.asarray(values - self._shares @ values)

    def margin(self) -> Floats:
        # Borrowed rows show how much the effects in a thin bin vary, but add no precision.
        sizes, _, squares = self._with_borrowed
        variances = ratio(squares, (sizes - 1) * self._counted[0])
        parts = np.square(self.centre(self._ramps)) * variances
        for inside in self.insides:
            level = inside.residuals @ self._shares[inside.points]
            extra = np.full(len(parts), level @ level / len(level))
            extra[inside.points] = _mean_squares(inside.residuals - level[:, None])
            parts[:, inside.bin] += extra / max(1, len(level) - 1)
        return np.asarray(t_quantile(parts, sizes - 1) * np.sqrt(parts.sum(axis=1)))

    def _values_of(self, times: Ints, shares: Floats) -> Floats:
        sizes, means, _ = self._moments(self.cell.repeat(times), self.effects[:, 0].repeat(times))
        heights = self._heights(np.where(sizes > 0, means, self._counted[1]))
        for inside in self.insides:
            if (weights := times[inside.members]).any():
                heights[inside.points] += weights @ inside.residuals / weights.sum()
        some, everyone = (
            self.cells.mass(self.coordinates, each) for each in (times, self.is_own * 1)
        )
        # The table's rows near a point that the sample misses are chosen as their bin's are.
        bins = self.cells.edges[1:].searchsorted(np.arange(len(heights)))
        mass = self.mass * np.where(everyone > 0, ratio(some, everyone), shares[bins])
        return np.asarray(heights - mass @ heights / mass.sum())

    def _heights(self, means: Floats) -> Floats:
        heights = np.empty(len(self.cells.points))
        heights[self.cells.edges] = starts = accumulate(means)
        for inside in self.insides:
            rises = inside.base + inside.parts * means[inside.bin]
            heights[inside.points] = starts[inside.bin] + rises
        return heights

    def _moments(self, cell: Ints, effects: Floats) -> Floats:
        """The number of rows, their mean effect and their squared deviations from it, by bins."""
        sizes = np.bincount(cell, minlength=len(self.cells))
        means = ratio(np.bincount(cell, effects, len(sizes)), sizes)
        squares = np.bincount(cell, np.square(effects - means.take(cell)), len(sizes))
        return np.array([sizes, means, squares], dtype=np.float64)

    @cached_property
    def _with_borrowed(self) -> Floats:
        return self._moments(self.cell, self.effects[:, 0])

    @cached_property
    def _counted(self) -> Floats:
        """The moments behind the curve, in which a borrowed row counts only in an empty bin."""
        if self.is_own.all():
            return self._with_borrowed
        own = self._moments(self.cell[self.is_own], self.effects[self.is_own, 0])
        return np.where(own[0] > 0, own, self._with_borrowed)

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
