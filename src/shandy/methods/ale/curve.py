"""From rows' local effects to a curve, its sampling error and its spread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.grids import tally
from shandy.methods.ale.cells import Cells, accumulate, ratio

T_SERIES = np.array([1.959963984540054, 2.3723, 2.8225, 2.556, 1.6])
"""Student's 97.5% quantile, by powers of the inverse of the degrees of freedom."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The ALE of some of the rows: a value per grid point, and its rows per bin or level."""

    values: Floats
    counts: Ints


@dataclass(frozen=True, eq=False)
class LocalEffects:
    """How each row's output changes across its own bin, or from level to neighbouring level.

    Attributes
    ----------
    rows : ndarray
        Positions in the table.
    cell : ndarray
        Each row's bin or level.
    effects : ndarray
        Rows by the steps of their cell: one for a bin, and down and up for one of many levels.
    weights : ndarray
        The rows of the whole table in each cell.
    """

    cells: Cells
    rows: Ints
    cell: Ints
    effects: Floats
    weights: Floats

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.cell, minlength=len(self.cells))

    @cached_property
    def means(self) -> Floats:
        """Cells by their steps."""
        sums = [np.bincount(self.cell, each, len(self.cells)) for each in self.effects.T]
        return ratio(np.array(sums).T, self.sizes[:, None])

    @cached_property
    def shares(self) -> Floats:
        """Cells by their steps: how much of each step's mean comes from that cell."""
        # A cell that is empty in the table has borrowed rows, which count only if they are alone.
        weights = np.where(self.sizes > 0, np.maximum(self.weights, 1e-200), 0)
        totals = np.append(self.cells.at_steps(weights), 0)
        return ratio(weights[:, None], totals[self.cells.steps])

    @cached_property
    def steps(self) -> Floats:
        return self._pool(self.means)

    @property
    def values(self) -> Floats:
        return self.centre(accumulate(self.steps))

    @property
    def spread(self) -> Floats:
        """The standard deviation of the local effects behind each step."""
        within = ratio(np.einsum("cii->ci", self._scatter), self.sizes[:, None])
        between = np.square(self.means - np.append(self.steps, 0)[self.cells.steps])
        return np.sqrt(self._pool(within + between))

    def centre(self, values: Floats) -> Floats:
        """Subtract the mean over the table's rows, along the first axis."""
        total = self.weights.sum() or 1
        return np.asarray(values - self.weights / total @ self.cells.at_cells(values))

    def margin(self) -> Floats:
        """Half the width of a 95% band.

        The curve is linear in the cells' means, so the variance that resampling rows within cells
        would give has a closed form.
        """
        by_step = self.centre(np.tri(len(self.cells.points), self.cells.n_steps + 1, -1))
        loadings = by_step[:, self.cells.steps] * self.shares
        covariances = ratio(self._covariances(), self.sizes[:, None, None])
        parts = np.einsum("pci,cij,pcj->pc", loadings, covariances, loadings).clip(0)
        variance = parts.sum(axis=1)
        # The inverse of Satterthwaite's degrees of freedom.
        inverse = np.square(ratio(parts, variance[:, None])) @ (1 / np.maximum(self.sizes - 1, 1))
        return np.asarray(inverse[:, None] ** np.arange(5) @ T_SERIES * np.sqrt(variance))

    def subset(self, chosen: Bools) -> Curve:
        """The curve of some rows. A step for which none of them is there is that of all rows."""
        cell = self.cell[chosen]
        counts = np.bincount(cell, minlength=len(self.cells)) * (self.weights > 0)
        weights = counts * ratio(self.weights, self.sizes)
        some = LocalEffects(self.cells, self.rows[chosen], cell, self.effects[chosen], weights)
        if not self.cells.n_steps:
            return Curve(np.zeros(len(counts)), counts)
        steps = np.where(self.cells.at_steps(weights) > 0, some.steps, self.steps)
        return Curve((some if counts.any() else self).centre(accumulate(steps)), counts)

    def _pool(self, amounts: Floats) -> Floats:
        """From cells by their steps to a weighted mean per step."""
        weighted = (self.shares * amounts).ravel()
        return np.asarray(tally(self.cells.steps.ravel(), self.cells.n_steps, weighted), np.float64)

    @cached_property
    def _scatter(self) -> Floats:
        """For each cell, the sums of products of its rows' deviations from its means."""
        deviations = (self.effects - self.means.take(self.cell, axis=0)).T
        sums = [
            [np.bincount(self.cell, one * other, len(self.cells)) for one in deviations]
            for other in deviations
        ]
        return np.array(sums, dtype=np.float64).T

    def _covariances(self) -> Floats:
        """A cell of one row cannot show its own variance, so it gets that of the other cells."""
        freedom = np.maximum(self.sizes - 1, 0)
        own = ratio(self._scatter, freedom[:, None, None])
        if freedom.all():
            return own
        widths = np.ones(len(self.cells)) if self.cells.by_level else np.diff(self.cells.points)
        widths = widths / widths.max()
        scales = np.square(widths)[:, None, None]
        if freedom.any():
            pooled = ratio(self._scatter.sum(axis=0), freedom @ scales[:, 0])
        else:
            slopes = ratio(self.effects, widths[self.cell, None])
            pooled = np.diag(slopes.var(axis=0)) if len(slopes) else np.zeros(own.shape[1:])
        return np.where(freedom[:, None, None] > 0, own, pooled * scales)
