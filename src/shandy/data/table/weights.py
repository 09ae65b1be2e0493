"""Sums over weighted rows. Everywhere, weights of None mean that each row counts once.

Whole weights are numbers of rows: each answer is the one for rows repeated so many times. Other
weights have no unit, so they are scaled to add up to their effective number of rows.
"""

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
    """Along the first axis."""
    if weights is None:
        return values.mean(axis=0)
    return np.tensordot(weights / weights.sum(), values, 1)[()]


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
    def effective_size(self) -> float:
        """How many rows of equal weight would give as precise a mean."""
        if self.weights is None or self.squares is None or not len(self):
            return len(self)
        return float(self.weights.sum() ** 2 / self.squares.sum())

    def quantile(self, values: Floats, levels: Any) -> Any:
        """Of a value per row, along the first axis."""
        if self.weights is None:
            return quantile(values, levels, None)
        return quantile(values, levels, self.weights * (self.effective_size / self.weights.sum()))

    def standard_error(self, values: Floats) -> Any:
        """Of the weighted mean of a value per row, along the first axis; NaN for a lone row."""
        size = self.effective_size
        scatter = mean(np.square(values - mean(values, self.weights)), self.squares)
        return np.sqrt(scatter / (size - 1 if size > 1 + TIE else np.nan))


def by_priority(weights: Floats, seed: int) -> tuple[Ints, Floats]:
    """Places in a random order in which heavy rows tend to come early, and their priorities.

    A priority is a weight divided by a uniform number (Duffield, Lund and Thorup's sampling).
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(weights))  # equal weights keep it, as a table without any does
    priorities = weights[order] / np.sort(1 - rng.random(len(weights)))
    ranked = np.argsort(-priorities, kind="stable")
    return order[ranked], priorities[ranked]


def standing_for(chosen: Sample, total: float, threshold: float) -> Sample:
    """The rows with priorities above ``threshold``, weighted to stand for the ``total`` of all.

    A row heavier than the threshold could not have been missed, and stands for itself. The others
    were drawn in proportion to their weights, so they share the rest equally.
    """
    assert chosen.weights is not None
    assert chosen.squares is not None
    is_sure = chosen.weights >= threshold
    each = (total - chosen.weights[is_sure].sum()) / max(1, np.count_nonzero(~is_sure))
    weights = np.where(is_sure, chosen.weights, np.maximum(each, chosen.weights))
    chances = chosen.weights / weights
    return Sample(chosen.rows, weights, chosen.squares / chances + weights**2 * (1 - chances))
