"""How an axis is spaced. This is the one rule: widgets, files and figures only apply its knots."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.methods.effects import Axis
from shandy.render.rounding import multiples, round_step, roundest

LONG_TAIL = 1.5
"""A tail is long if it reaches this many times further than the middle 80% of the rows spread."""
TAIL_ROOM = 0.2
CROWDED = 0.1
"""If half of the rows would still have less of the axis than this, all of it is logarithmic."""
RARE = 0.01
"""So it is for probabilities whose bulk ends below this share of the largest."""
NEGLIGIBLE = 1e-4
"""Of the largest probability. Unasked, a logarithm spends no room on telling smaller ones apart."""
MOST_RATIO = 1.3
"""Between neighbouring knots of a logarithm, which straight pieces stand in for."""
MOST_PIECES = 64
FAR_ENDS = ((0, 0.03), (0.97, 1))
OVERHANG = 0.1
"""The most room that values beyond the outer knots get, unless the axis is linear there."""


@dataclass(frozen=True, eq=False)
class Warp:
    """An axis that is straight between ``knots``, which lie at ``shares`` of its length.

    ``bulk`` is the stretch that is linear, between compressed tails. ``note`` says what was done.
    """

    knots: Floats
    shares: Floats
    scale: str
    note: str
    bulk: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        """Of two knots that rounding has brought together, the outer or the first one stays."""
        is_apart = (np.diff(self.knots) > 0) & (np.diff(self.shares) > 1e-9)
        is_kept = np.append(True, is_apart)
        is_kept[-2:] = is_kept[-2] & is_apart[-1] or len(is_kept) == 2, True
        object.__setattr__(self, "knots", self.knots[is_kept])
        object.__setattr__(self, "shares", self.shares[is_kept])

    def share(self, values: Any) -> Floats:
        return np.asarray(np.interp(values, self.knots, self.shares))

    def value(self, shares: Any) -> Floats:
        return np.asarray(np.interp(shares, self.shares, self.knots))

    def over(self, low: float, high: float) -> "Warp":
        """Cut or extended to run from ``low`` to ``high``."""
        slopes = np.diff(self.shares) / np.diff(self.knots)
        ends = self.knots[[0, -1]]
        beyond = np.maximum(0, [ends[0] - low, high - ends[1]]) * slopes[[0, -1]]
        beyond = np.where(ends == self.bulk, beyond, np.minimum(beyond, OVERHANG))
        knots = np.concatenate(
            [[low], self.knots[(self.knots > low) & (self.knots < high)], [high]]
        )
        shares = self.share(knots)
        shares[[0, -1]] += beyond * [-1, 1]
        return Warp(knots, (shares - shares[0]) / np.ptp(shares), self.scale, self.note, self.bulk)

    def _round_values(self, n_stretches: int) -> list[tuple[float, float]]:
        """The rank and the value of the roundest in each of some equal stretches of the axis."""
        ends = self.value(np.linspace(0, 1, n_stretches + 1)).tolist()
        return [roundest(low, high, self.scale) for low, high in pairwise(ends)]

    def ticks(self, closer: int = 1) -> Floats:
        """More than fit, the best first: a chart takes each that it still has room for.

        An axis that is seen some times ``closer`` has that many times more.
        """
        first = list[float]()
        others = [value for _, value in sorted(self._round_values(24 * closer))]
        if self.bulk:
            low, high = self.bulk
            first = [end for end in self.bulk if self.knots[0] < end < self.knots[-1]]
            if self.scale == "date":
                ends = np.linspace(low, high, 4 * closer + 1).tolist()
                first += [roundest(start, end, "date")[1] for start, end in pairwise(ends)]
            else:
                step = round_step((high - low) / 6 / closer, self.scale)
                first += multiples(step, low, high).tolist()
            others = [each for each in others if not low <= each <= high]
        outer = [roundest(low, high, self.scale)[1] for low, high in self.value(FAR_ENDS).tolist()]
        if self.bulk:  # how far a tail reaches
            first += [each for each in outer if not self.bulk[0] <= each <= self.bulk[1]]
        return np.array(list(dict.fromkeys(first + others)))

    def ticks_apart(self, least: float, closer: int = 1) -> list[float]:
        """Ascending, with this share of what is in sight, or more, between them."""
        ticks = self.ticks(closer)
        ticks = ticks[(ticks >= self.knots[0]) & (ticks <= self.knots[-1])]
        shares, is_taken = self.share(ticks), np.zeros(len(ticks), bool)
        for at, share in enumerate(shares):
            is_taken[at] = (abs(shares[is_taken] - share) >= least / closer).all()
        return sorted(ticks[is_taken].tolist())

    @property
    def tails(self) -> list[tuple[float, float]]:
        """The inner and the outer end of each compressed stretch."""
        if not self.bulk:
            return []
        low, high = self.knots[[0, -1]]
        start, end = np.clip(self.bulk, low, high)
        return [(start, low)] * bool(low < start) + [(end, high)] * bool(end < high)

    @property
    def remark(self) -> str:
        """The note, unless all that is left of the axis is linear."""
        return self.note if self.tails or not self.bulk else ""


def choose_warp(
    percentiles: Floats,
    scale: str,
    spacing: str = "auto",
    straight: tuple[float, float] | None = None,
) -> Warp | None:
    """The spacing of values with these `percentiles`. None is linear.

    The bulk takes in the stretch ``straight``.
    """
    if scale == "category" or spacing == "linear" or len(np.unique(percentiles)) < 3:
        return None
    if not 1e-9 * np.abs(percentiles).max() < np.ptp(percentiles) < 1e300:
        return None
    if spacing == "rank":
        return _by_rank(percentiles, scale)
    if spacing == "log":  # a date has no zero to count from
        return None if scale == "date" else _logarithmic(percentiles, scale)
    warp = _with_short_tails(percentiles, scale, straight)
    is_signed = percentiles[0] < 0 < percentiles[-1]  # a curve would leap across zero
    if warp and scale != "date" and not (straight and is_signed):
        is_probability = percentiles[0] >= 0 and percentiles[-1] <= 1
        logarithmic = _logarithmic(
            percentiles, scale, is_probability * NEGLIGIBLE * percentiles[-1]
        )
        is_crowded = _narrowest_half(warp, percentiles) < min(
            CROWDED, _narrowest_half(logarithmic, percentiles) / 2
        )
        # All the rows that such a model picks out would lie in the tail.
        is_rare = is_probability and warp.bulk and warp.bulk[1] < RARE * percentiles[-1]
        if is_crowded or is_rare:
            return logarithmic
    return warp


def feature_warp(axis: Axis, spacing: str = "auto") -> Warp | None:
    """It follows the whole column, so ICE and ALE have the same."""
    return choose_warp(axis.percentiles, axis.scale, spacing) if len(axis) > 1 else None


def _with_short_tails(
    percentiles: Floats, scale: str, straight: tuple[float, float] | None
) -> Warp | None:
    """The bulk stays linear, and each long tail is squeezed on a logarithm of its distance."""
    lowest, p5, p10, p25, p75, p90, p95, highest = percentiles[[0, 5, 10, 25, 75, 90, 95, 100]]
    start, end = straight or (p25, p75)
    p10, p90 = min(p10, start), max(p90, end)
    if not 0 < LONG_TAIL * (p90 - p10) < max(p10 - lowest, highest - p90):
        return None
    reach = 1.5 * (p75 - p25) or np.inf
    low, high = min(start, max(p5, p25 - reach)), max(end, min(p95, p75 + reach))
    span = high - low
    if span <= 1e-11 * abs(high):  # too few digits are left to label it
        return None
    low = roundest(low - span / 4, low, scale)[1] if low - lowest > span / 2 else lowest
    high = roundest(high, high + span / 4, scale)[1] if highest - high > span / 2 else highest
    n_tails = int(low > lowest) + int(high < highest)
    if not n_tails or low >= high:
        return None
    room = TAIL_ROOM * (0.8 if n_tails == 2 else 1)

    def tail(length: float) -> tuple[Floats, Floats]:
        growth = _geometric(1, 1 + 4 * length / span)[1:]
        return (growth - 1) * span / 4, room * np.log(growth) / np.log(growth[-1])

    knots, shares = np.array([low, high]), np.array([0, 1 - n_tails * room])
    if high < highest:
        away, taken = tail(highest - high)
        knots, shares = np.append(knots, high + away), np.append(shares, shares[-1] + taken)
    if low > lowest:
        away, taken = tail(low - lowest)
        knots, shares = np.append(low - away[::-1], knots), np.append(-taken[::-1], shares)
    knots[[0, -1]] = lowest, highest
    bulk = float(low), float(high)
    return Warp(knots, shares - shares[0], scale, "tail compressed", bulk)


def _logarithmic(percentiles: Floats, scale: str, floor: float = 0) -> Warp:
    """Where values reach zero, cross it or go below ``floor``, the axis is linear around zero."""
    lowest, highest = percentiles[[0, -1]]
    sizes = np.sort(np.abs(percentiles[percentiles != 0]))
    small = round_step(max(sizes[len(sizes) // 20] / 2, floor), "number")
    if np.sign(lowest) == np.sign(highest) and sizes[0] > max(small / 100, floor):
        knots = np.sort(np.sign(lowest) * _geometric(sizes[0], sizes[-1]))
        places, note = np.sign(lowest) * np.log(np.abs(knots)), "log scale"
    else:
        outward = _geometric(small, max(sizes[-1], 2 * small))
        knots = np.concatenate([-outward, [0], outward, [lowest, highest]])
        knots = np.unique(knots[(knots >= lowest) & (knots <= highest)])
        ratios = np.abs(knots) / small
        places = np.sign(knots) * (np.minimum(ratios, 1) + np.log(np.maximum(ratios, 1)))
        note = "log scale, linear near 0"
    return Warp(knots, (places - places[0]) / np.ptp(places), scale, note)


def _by_rank(percentiles: Floats, scale: str) -> Warp:
    knots, counts = np.unique(percentiles[::4], return_counts=True)
    ranks = counts.cumsum() - counts / 2
    return Warp(knots, (ranks - ranks[0]) / np.ptp(ranks), scale, "by rank")


def _geometric(start: float, end: float) -> Floats:
    pieces = np.clip(np.ceil((np.log(end) - np.log(start)) / np.log(MOST_RATIO)), 4, MOST_PIECES)
    inner = np.exp(np.log(start) + np.arange(1, pieces) / pieces * (np.log(end) - np.log(start)))
    return np.concatenate([[start], inner, [end]])


def _narrowest_half(warp: Warp, percentiles: Floats) -> float:
    """The least share of the axis that holds half of the rows."""
    shares = warp.share(percentiles)
    return float((shares[50:] - shares[:51]).min())
