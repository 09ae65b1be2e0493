"""The values that the flip search may give one feature."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.feature import Feature
from shandy.methods.flip.limits import Limit

LEVELS_PER_NUMBER = 8
DECIMALS = 3
"""Numbers are rounded to this many places beyond their standard deviation's first digit."""


class Options:
    """``values`` are about ``size`` coordinates to try. ``unit`` is 0 for levels."""

    def __init__(
        self, feature: Feature, own: float, limit: Limit, donors: Floats, size: int
    ) -> None:
        self.feature, self.own, self._limit = feature, own, limit
        summary = feature.summary
        is_spread = not feature.is_categorical and summary.low < summary.high
        self.unit = float(np.append(donors, [summary.low, summary.high]).std()) if is_spread else 0
        if limit.levels is not None:
            values = limit.levels
        elif is_spread:
            low, high = np.clip(limit.ends(own), summary.low, summary.high)
            even = np.linspace(low, high, max(2, size // 2))
            donors = donors[limit.allows(donors, own)]
            dense = donors[:: max(1, 2 * len(donors) // size)]
            values = np.unique(self._hold(np.append(even, dense)))
        else:
            levels, counts = feature.distinct()
            levels = levels[np.argsort(-counts, kind="stable")]
            values = levels[limit.allows(levels, own)][: LEVELS_PER_NUMBER * size]
        self.values: Floats = values[values != own]

    def thin(self, size: int) -> None:
        """Keep at most so many values: the commonest levels, or a spread of the numbers."""
        if size < len(self.values):
            spread = np.linspace(0, len(self.values) - 1, size).round().astype(np.intp)
            self.values = self.values[spread if self.unit else np.arange(size)]

    def shortlist(self, gains: Floats, size: int) -> Floats:
        """For use with other features: a spread that has the value which gained most alone."""
        if not self.unit:
            return self.values[np.argsort(-gains, kind="stable")[:size]]
        best = np.flatnonzero(gains == gains.max())
        spread = np.linspace(0, len(gains) - 1, size).round().astype(np.intp)
        if gains.max() > 0:
            apart = np.abs(spread[:, None] - best)
            replaced, chosen = np.unravel_index(apart.argmin(), apart.shape)
            spread[replaced] = best[chosen]
        return self.values[np.unique(spread)]

    def near(self, value: float, offsets: Floats) -> Floats:
        """``value`` and those at these offsets from it, in standard deviations."""
        if not self.unit or not np.isfinite(self.own) or self._limit.levels is not None:
            return np.array([value])
        return np.union1d(self._hold(value + self.unit * offsets), [value])

    def _hold(self, coordinates: Floats) -> Floats:
        decimals = DECIMALS - int(np.floor(np.log10(self.unit)))
        inside = coordinates.round(decimals).clip(*self._limit.ends(self.own))
        held = self.feature.snap(inside[~np.isnan(inside)])
        return held[self._limit.allows(held, self.own)]
