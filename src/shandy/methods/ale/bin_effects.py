"""From the local effects in bins to a curve, its sampling error and its spread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table.weights import TIE, Counts, Sample
from shandy.methods.ale.cells import accumulate, ratio
from shandy.methods.ale.curve import LocalEffects, t_quantile


class Inside:
    """How far some rows have risen from the start of their bin at its inner points.

    The measurements lie point by point: ``sizes`` says how many each inner point has, and
    ``members`` whose they are, by places among the rows. A rise is the point's base, plus a part of
    the row's effect across the whole bin, plus a residual. Every row of the bin has such an effect,
    so the few that were measured need only give the shape.
    """

    def __init__(self, sizes: Ints, members: Sample, rises: Floats, effects: Floats) -> None:
        self.sizes, self.members, self._sample = sizes, members.rows, members
        self._starts = sizes.cumsum() - sizes
        self._totals, self.effective_sizes = sizes, sizes
        if members.weights is not None:
            self._totals, self.effective_sizes = members.tally(
                np.arange(len(sizes)).repeat(sizes), len(sizes)
            )
        deviations = effects - self.means(effects).repeat(sizes)
        self.parts = ratio(self.means(deviations * rises), self.means(deviations**2)).clip(0, 1)
        rest = rises - effects * self.parts.repeat(sizes)
        self.base = self.means(rest)
        self.residuals = rest - self.base.repeat(sizes)

    def means(self, measured: Floats | Ints) -> Floats:
        """For each inner point."""
        sums = np.add.reduceat(self._sample.weighted(measured), self._starts)
        return np.asarray(sums / self._totals)


@dataclass(frozen=True, kw_only=True, eq=False)
class BinEffects(LocalEffects):
    coordinates: Floats
    """Each row's own value."""
    shares: Floats
    """The share of the whole table's rows at each point."""
    inside: Inside | None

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
        curve = self._heights(self.spread)
        if inside := self.inside:
            bins = self.cells.inner_bins
            squares = (inside.parts * self.spread[bins]) ** 2 + inside.means(inside.residuals**2)
            curve[self.cells.inner] = curve[self.cells.edges[bins]] + np.sqrt(squares)
        return curve

    def centre(self, values: Floats) -> Floats:
        return np.asarray(values - self._origin @ values)

    def margin(self) -> Floats:
        # Borrowed rows show how much the effects in a thin bin vary, but add no precision.
        sizes, _, squares = self._with_borrowed
        variances = ratio(squares * (sizes > 1 + TIE), (sizes - 1) * self._counted[0])
        # Points by bins: the part of each bin's step that is in the point's height.
        ramps = self.cells.ramps.copy()
        if inside := self.inside:
            ramps[self.cells.inner, self.cells.inner_bins] = inside.parts
        parts = np.square(self.centre(ramps)) * variances
        if inside:
            inner, bins = self.cells.inner, self.cells.inner_bins
            # A row's residuals also move the curve's mean, and with it every other point.
            pulls = inside.residuals * self._origin[inner].repeat(inside.sizes)
            shifts = np.bincount(inside.members, pulls)[inside.members]
            freedom = np.where(inside.effective_sizes > 1 + TIE, inside.effective_sizes - 1, 1)
            own = parts[inner, bins] + inside.means((inside.residuals - shifts) ** 2) / freedom
            by_bin = np.zeros(len(sizes))
            by_bin[bins] = inside.means(shifts**2) / freedom
            parts += by_bin
            parts[inner, bins] = own
        return np.asarray(t_quantile(parts, sizes - 1) * np.sqrt(parts.sum(axis=1)))

    def _values_of(self, places: Ints, shares: Floats) -> Floats:
        times = np.bincount(places, minlength=len(self.rows))
        sizes, means, _ = self._moments(places)
        heights = self._heights(np.where(sizes > 0, means, self._counted[1]))
        if inside := self.inside:
            weights = times[inside.members]
            sums = inside.means(weights * inside.residuals)
            heights[self.cells.inner] += ratio(sums, inside.means(weights))
        some, everyone = (
            self.cells.mass(self.coordinates, self.sample.weighted(each))
            for each in (times, self.is_own * 1)
        )
        # The table's rows near a point that the sample misses are chosen as their bin's are.
        bins = self.cells.edges[1:].searchsorted(np.arange(len(heights)))
        mass = self.shares * np.where(everyone > 0, ratio(some, everyone), shares[bins])
        return np.asarray(heights - mass @ heights / mass.sum())

    @property
    def _origin(self) -> Floats:
        return self.shares if self.base is None else self.base

    def _heights(self, means: Floats) -> Floats:
        heights = np.empty(len(self.cells.points))
        heights[self.cells.edges] = starts = accumulate(means)
        if inside := self.inside:
            bins = self.cells.inner_bins
            heights[self.cells.inner] = starts[bins] + inside.base + inside.parts * means[bins]
        return heights

    def _moments(self, chosen: Bools | Ints | slice) -> Floats:
        """By bins: some rows' effective number, mean effect, and variance times that number."""
        sample, cell, effects = self.sample[chosen], self.cell[chosen], self.effects[chosen, 0]
        totals, sizes = sample.tally(cell, len(self.cells))
        means = ratio(np.bincount(cell, sample.weighted(effects), len(sizes)), totals)
        deviations = sample.weighted(np.square(effects - means.take(cell)))
        squares: Counts = np.bincount(cell, deviations, len(sizes))
        if sample.weights is not None:
            squares = squares * ratio(sizes, totals)
        return np.array([sizes, means, squares], dtype=np.float64)

    @cached_property
    def _with_borrowed(self) -> Floats:
        return self._moments(slice(None))

    @cached_property
    def _counted(self) -> Floats:
        """The moments behind the curve, in which a borrowed row counts only in an empty bin."""
        if self.is_own.all():
            return self._with_borrowed
        own = self._moments(self.is_own)
        return np.where(own[0] > 0, own, self._with_borrowed)
