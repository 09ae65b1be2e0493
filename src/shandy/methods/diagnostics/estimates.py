"""Weighted means and ratios with 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads scipy.special only when it is used

from shandy.core.arrays import Bools, Floats
from shandy.data.table.weights import TIE, Sample

NORMAL_REACH = 1.959963984540054


class Interval(NamedTuple):
    value: float
    lower: float
    upper: float


UNDEFINED = Interval(np.nan, np.nan, np.nan)


class Estimate(NamedTuple):
    """A number, with how far one more copy of each row would move it. NaN if it is undefined."""

    value: float
    pulls: Floats
    size: float
    """The effective number of rows that it rests on."""
    squares: Floats
    """What each squared pull counts for, as in `Sample`."""

    def variance(self) -> float:
        return float(self.squares @ np.square(self.pulls))

    def margin(self) -> float:
        """Half of Student's interval; NaN for a single row, or one that has most of the weight."""
        if self.size < 1.5:
            return np.nan
        error = np.sqrt(self.variance() * self.size / (self.size - 1))
        return float(scipy.special.stdtrit(self.size - 1, 0.975) * error)

    def as_amount(self) -> Interval:
        margin = self.margin()
        return Interval(self.value, self.value - margin, self.value + margin)

    def as_rate(self, lump: float) -> Interval:
        """For a mean of rare amounts, such as claims, to which one more would add about ``lump``.

        It is Fay and Feuer's gamma interval, which stays above 0 and has a width even at 0.
        """
        usual = self.as_amount()
        if not lump or np.isnan(usual.upper):
            return usual

        def end(mean: float, variance: float, level: float) -> float:
            if not mean or variance <= (TIE * mean) ** 2:
                return mean
            return float(scipy.special.gammaincinv(mean**2 / variance, level) * variance / mean)

        variance = ((usual.upper - self.value) / NORMAL_REACH) ** 2
        upper = end(self.value + lump, variance + lump**2, 0.975)
        return Interval(self.value, min(end(self.value, variance, 0.025), self.value), upper)

    def as_loss(self) -> Interval:
        """Even on a log scale, because losses are positive and have a long upper tail."""
        factor = float(np.exp(self.margin() / (self.value or 1)))
        return Interval(self.value, self.value / factor, self.value * factor)

    def as_share(self) -> Interval:
        """Wilson's interval, which stays within 0 and 1 and has a width even at those ends."""
        if np.isnan(self.value):
            return UNDEFINED
        share = min(max(self.value, 0.0), 1.0)
        spread, variance = share * (1 - share), self.variance()
        room = NORMAL_REACH**2 / (spread / variance if min(spread, variance) > 1e-15 else self.size)
        middle, half = share + room / 2, float(np.sqrt(room * spread + room**2 / 4))
        lower, upper = (middle - half) / (1 + room), (middle + half) / (1 + room)
        return Interval(share, min(max(lower, 0.0), share), max(min(upper, 1.0), share))


def masses(sample: Sample) -> tuple[Floats, Floats]:
    """Its weights and squares, also where every row counts once."""
    if sample.weights is None or sample.squares is None:
        ones = np.ones(len(sample))
        return ones, ones
    return sample.weights, sample.squares


def _size(weights: Floats, squares: Floats, is_counted: Bools) -> float:
    return float((weights @ is_counted) ** 2 / (squares @ is_counted))


def ratio(above: Floats, below: Floats, sample: Sample) -> Estimate:
    """The weighted sum of ``above`` over that of ``below``."""
    weights, squares = masses(sample)
    total = float(weights @ below)
    if not total:
        return Estimate(np.nan, np.zeros(len(weights)), 0, squares)
    value, size = float(weights @ above) / total, _size(weights, squares, below != 0)
    return Estimate(value, (above - value * below) / total, size, squares)


def mean(values: Floats, sample: Sample) -> Estimate:
    return ratio(values, np.ones(len(values)), sample)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The plain mean of several estimates from the same rows."""
    return Estimate(
        float(np.mean([each.value for each in estimates])),
        np.mean([each.pulls for each in estimates], axis=0),
        sum(each.size for each in estimates),
        estimates[0].squares,
    )


def area_under_roc(is_positive: Bools, scores: Floats, sample: Sample) -> Estimate:
    """The chance that a positive row outscores a negative one, with DeLong's variance."""
    weights, squares = masses(sample)
    rank = np.unique(scores, return_inverse=True)[1]
    positives = np.bincount(rank, weights * is_positive)
    negatives = np.bincount(rank, weights * ~is_positive)
    n_positive, n_negative = positives.sum(), negatives.sum()
    if not n_positive or not n_negative:
        return Estimate(np.nan, np.zeros(len(weights)), 0, squares)
    beats = (np.cumsum(negatives) - negatives / 2) / n_negative
    beaten_by = 1 - (np.cumsum(positives) - positives / 2) / n_positive
    area = float(positives @ beats / n_positive)
    pulls = np.where(
        is_positive, (beats[rank] - area) / n_positive, (beaten_by[rank] - area) / n_negative
    )
    size = min(_size(weights, squares, side) for side in (is_positive, ~is_positive))
    return Estimate(area, pulls, size, squares)
