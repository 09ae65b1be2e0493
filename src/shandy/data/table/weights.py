"""Sums over weighted rows. Everywhere, weights of None mean that each row counts once.

Whole weights are numbers of rows: each answer is the one for rows repeated so many times. Other
weights have no unit, so they are scaled to add up to their effective number of rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats, Ints

Counts: TypeAlias = NDArray[Any]
"""Numbers of rows: integers, or floats where the rows have weights."""
TIE = 1e-9
"""Sums of weights that differ by less are equal, so that their unit does not decide a tie."""


def mean(values: Floats, weights: Floats | None) -> Any:
    """The weighted mean along the first axis."""
    if weights is None:
        return values.mean(axis=0)
    shares = weights / weights.sum()
    return shares @ values if values.ndim < 3 else np.tensordot(shares, values, 1)


def variance(values: Floats, weights: Floats | None) -> Any:
    """Along the first axis, as ``np.var``."""
    return mean(np.square(values - mean(values, weights)), weights)


def quantile(values: Floats, levels: Any, weights: Floats | None) -> Any:
    """Along the first axis, as ``np.quantile`` of the repeated rows."""
    if weights is None:
        return np.quantile(values, levels, axis=0)
    if values.ndim > 1:
        found = np.empty((*np.shape(levels), *values.shape[1:]))
        for at in np.ndindex(values.shape[1:]):
            found[(..., *at)] = quantile(values[(slice(None), *at)], levels, weights)
        return found
    order = np.argsort(values)
    ends = weights[order].cumsum()
    # With the sorted rows end to end, NumPy's quantile is their mean over a stretch one row long.
    width = min(1.0, ends[-1] / 2)
    starts = np.asarray(levels)[..., None] * (ends[-1] - width)
    shares = np.diff((ends - starts).clip(0, width), prepend=0) / width
    return (np.where(shares > 0, values[order], 0) * shares).sum(axis=-1)


def count_values(values: Floats, weights: Floats | None) -> tuple[Floats, Counts]:
    """The distinct values that have some weight, ascending, and how much each has."""
    if weights is None:
        return np.unique(values, return_counts=True)
    distinct, which = np.unique(values, return_inverse=True)
    counts = np.bincount(which, weights, len(distinct))
    return distinct[counts > 0], counts[counts > 0]


def draw(weights: Floats, quantiles: Floats) -> Ints:
    """The rows at these quantiles, from 0 to just under 1, of the cumulative weight."""
    ends = weights.cumsum()
    return np.asarray(ends.searchsorted(quantiles * ends[-1], "right"))


@dataclass(frozen=True, eq=False)
class Sample:
    """Some rows of a table, with the weight that each stands for.

    ``squares`` is what each row's squared deviation counts for in the variance of a weighted sum:
    its weight squared, or just its weight if it stands for so many rows of its own.
    """

    rows: Ints
    weights: Floats | None = None
    squares: Floats | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: Ints | Bools | slice) -> "Sample":
        if self.weights is None or self.squares is None:
            return Sample(self.rows[places])
        return Sample(self.rows[places], self.weights[places], self.squares[places])

    @property
    def total(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    @property
    def effective_size(self) -> float:
        """How many rows of equal weight would give as precise a mean."""
        if self.weights is None or self.squares is None or not len(self):
            return len(self)
        return float(self.weights.sum() ** 2 / self.squares.sum())

    def weighted(self, values: Any) -> Any:
        """Each row's values, along the first axis, times its weight."""
        return values if self.weights is None else (values.T * self.weights).T

    def tally(self, group: Ints, size: int) -> tuple[Counts, Counts]:
        """The weight and the effective size of each group from 0 to ``size``, given each row's."""
        totals = np.bincount(group, self.weights, size)
        if self.weights is None:
            return totals, totals
        squares = np.bincount(group, self.squares, size)
        return totals, totals * (totals / np.where(totals > 0, squares, 1))

    def quantile(self, values: Floats, levels: Any) -> Any:
        """The weighted quantiles of a value per row, along the first axis."""
        return quantile(values, levels, self.counted().weights)

    def counted(self, part: "Sample | None" = None) -> "Sample":
        """Scaled so that the weights, or those of a ``part``, add up to their effective size."""
        part = part or self
        if self.weights is None or self.squares is None or part.weights is None or not part:
            return self
        factor = part.effective_size / part.weights.sum()
        return Sample(self.rows, self.weights * factor, self.squares * factor**2)

    def thinned(self, size: int, seed: int, ranking: tuple[Ints, Floats] | None = None) -> "Sample":
        """At most ``size`` of the rows, in their order, weighted to stand for all.

        They are the first in the ``ranking`` of `by_priority`. A row that is heavier than the next
        priority could not have been missed, and stands for itself. The others were drawn in
        proportion to their weights, so they share the remaining weight equally.
        """
        if size >= len(self):
            return self
        if self.weights is None or self.squares is None:
            return self[np.sort(np.random.default_rng(seed).choice(len(self), size, replace=False))]
        order, priorities = ranking or by_priority(self.weights, seed)
        places = np.sort(order[:size])
        own = self.weights[places]
        is_sure = own >= priorities[size]
        each = (self.weights.sum() - own[is_sure].sum()) / max(1, np.count_nonzero(~is_sure))
        weights = np.where(is_sure, own, np.maximum(each, own))
        chances = own / weights
        squares = self.squares[places] / chances + weights**2 * (1 - chances)
        return Sample(self.rows[places], weights, squares)

    def where(self, is_kept: Bools, other: "Sample") -> "Sample":
        """Each row with its weight from here, or else from ``other``, which has the same rows."""
        return Sample.joined([self, other])[np.arange(len(self)) + len(self) * ~is_kept]

    @staticmethod
    def joined(parts: Sequence["Sample"]) -> "Sample":
        """End to end. All parts have weights, or none has."""
        fields = zip(*((part.rows, part.weights, part.squares) for part in parts), strict=True)
        return Sample(*(np.concatenate(each) for each in fields if each[0] is not None))


def by_priority(weights: Floats, seed: int) -> tuple[Ints, Floats]:
    """Places in a random order in which heavy rows tend to come early, and their priorities.

    A priority is a weight divided by a uniform number (priority sampling).
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(weights))  # equal weights keep it, as a table without any does
    ends = rng.standard_exponential(len(weights) + 1).cumsum()  # sorted uniform numbers, unscaled
    priorities = weights[order] * ends[-1] / ends[:-1]
    ranked = np.argsort(-priorities)
    return order[ranked], priorities[ranked]
