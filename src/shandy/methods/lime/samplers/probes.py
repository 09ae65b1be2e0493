"""Which rare values decide a weight, and how to draw them more often.

A few probes try each of them. Those that move the output far beyond the samples' range are then
drawn more often, and such samples count for less (importance sampling).
"""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Steps
from shandy.data.table.donors import same
from shandy.data.table.feature import Feature
from shandy.methods.lime.samplers.rare import MOST_PROBES, PROBES, RARE, RareValues
from shandy.models.table_model import TableModel

ONCE = 1 / 256
"""A value with this share is expected once in the first samples."""
MOST_ROUNDS = 6
MOST_FAVORED = 32
MOST_SHARE = 0.5
DECISIVE = 8
"""An impact from which rare values get `MOST_SHARE` of their feature's draws."""
JITTER = 1 / 8


@dataclass(frozen=True)
class Favored:
    """A feature that takes its value from its rare rows in a ``share`` of its draws."""

    feature: int
    share: float
    values: Floats
    """Those rows' coordinates, ascending."""
    chances: Floats
    """Of each of them in such a draw."""
    boosts: Floats
    """How many times likelier that is than in the whole column."""

    @classmethod
    def of(cls, feature: Feature, share: float, values: Floats, impacts: Floats) -> "Favored":
        column = feature.coordinates()
        weights = np.ones(len(column)) if feature.weights is None else feature.weights
        chances = np.zeros(len(column))
        for value, impact in zip(values, impacts / impacts.sum(), strict=True):
            near = _tail(feature, column, value) * weights
            chances += impact * near / near.sum()
        rows = np.flatnonzero(chances)
        rows = rows[np.argsort(column[rows], kind="stable")]
        boosts = chances[rows] / weights[rows] * weights.sum()
        return cls(feature.position, share, column[rows], chances[rows], boosts)

    def draw(self, quantiles: Floats) -> Floats:
        # Evenly spread draws would often count a step alike in all scrambles, and show no error.
        quantiles = (quantiles + quantiles * 1_000_003 % 1 * JITTER) % 1
        ends = np.cumsum(self.chances)
        at = np.searchsorted(ends[:-1], quantiles * ends[-1], side="right")
        return np.asarray(self.values[at])

    def ratios(self, drawn: Floats) -> Floats:
        """The chance of each value in the column, over its chance here."""
        at = np.searchsorted(self.values[:-1], drawn)
        boosts = self.boosts[at] * same(self.values[at], drawn)
        return np.asarray(1 / (1 - self.share + self.share * boosts))


def _tail(feature: Feature, column: Floats, value: float) -> Floats:
    """The rows that a probe of ``value`` stands for, each with a weight.

    An end stands for its tail. The model may turn anywhere in it, so the last 10 rows get as much
    as the 90 before them, and as the 900 before those.
    """
    weights = same(column, value).astype(np.float64)
    summary = feature.summary
    if not feature.is_categorical and value in (summary.low, summary.high):
        sign = 1 if value == summary.low else -1
        values, counts = (each[::sign] for each in feature.distinct())
        ranks = counts.cumsum()
        total = ranks[-1] + summary.n_missing + summary.n_infinite
        size = np.count_nonzero(ranks[:-1] <= RARE * total)
        inward = sign * column
        rows = np.flatnonzero((sign * value <= inward) & (inward < sign * values[size]))
        weights[rows] = 1 / ranks[np.searchsorted(sign * values, inward[rows])]
    return weights


class Probes:
    """Each rare value, put into the row and into samples that are far from it."""

    def __init__(self, rare: RareValues, asked: Floats, most: int, *, has_row: bool) -> None:
        """``asked`` holds the first samples, after the row if it ``has_row``.

        With a leading axis it holds those of several rows, which `impacts` alone serves. Each row
        gets at ``most`` so many probes.
        """
        self.rare, self._asked = rare, asked
        count = len(rare.values)
        n_slots = rare.n_slots
        n_rounds = min(MOST_ROUNDS, max(PROBES // max(n_slots, 1), 1 + (n_slots <= 2 * PROBES)))
        n_rounds = min(n_rounds, most // max(n_slots, 1))
        rounds, self._which = np.divmod(np.arange(n_rounds * count), max(count, 1))
        self._tried = rare.only(self._which)
        self._slots = self._which % max(n_slots, 1) + rounds * n_slots
        some = asked[..., : 2 * PROBES, :].view(np.uint64)
        far = np.argsort((some == some[..., :1, :]).sum(axis=-1), kind="stable")
        self._bases = far.take(np.arange(n_rounds * n_slots), axis=-1, mode="wrap")
        self._bases[..., : n_slots * has_row] = 0
        self.points = np.take_along_axis(asked, self._bases[..., None], axis=-2)
        self.points[..., self._slots, self._tried.features] = self._tried.values

    def impacts(self, answers: Floats) -> Floats:
        """Of each tried value, from one output for what was asked and then for `points`."""
        usual, probed = np.split(answers, [self._asked.shape[-2]], axis=-1)
        before = np.take_along_axis(usual, self._bases[..., self._slots], axis=-1)
        return _impacts(usual, before, probed[..., self._slots], self._tried.shares)

    def suspects(self, answers: Floats, most: int) -> Ints:
        """The tried values that seem to have an impact, the largest first."""
        return _largest(self.impacts(answers), min(most, MOST_PROBES))

    def favored(
        self, model: TableModel, answers: Floats, suspects: Ints, output: int, redrawn: float
    ) -> Steps[tuple[Favored, ...]]:
        """Those of the `suspects` that have an impact when tried alone too.

        ``redrawn`` is the share of the samples in which a feature is redrawn.
        """
        if not len(suspects):
            return ()
        usual = answers[: len(self._asked)]
        rare, bases = self._tried.only(suspects), self._bases[self._slots[suspects]]
        alone = self._asked[bases]
        alone[np.arange(len(alone)), rare.features] = rare.values
        probed = yield from model.predict(alone, output)
        impacts = _impacts(usual, usual[bases], probed, rare.shares)
        chosen = _largest(impacts, MOST_PROBES)
        firsts = np.unique(self._which[suspects[chosen]], return_index=True)[1]
        chosen = chosen[np.sort(firsts)[:MOST_FAVORED]]
        rare, impacts = rare.only(chosen), impacts[chosen]
        features = list(dict.fromkeys(rare.features.tolist()))
        # A favoured draw counts for less, so with more such features each gets fewer draws.
        most = MOST_SHARE / max(1, len(features)) ** (0.5 + redrawn / 2)
        favored = []
        for at in features:
            own = rare.features == at
            share = most * min(1, impacts[own].sum() / DECISIVE)
            feature = model.data.train.features[at]
            favored.append(Favored.of(feature, share, rare.values[own], impacts[own]))
        return tuple(favored)


def _impacts(usual: Floats, before: Floats, after: Floats, shares: Floats) -> Floats:
    """How far missing each value could put a weight off, in units of what the errors cover.

    It is 0 if that is under 1.
    """
    trimmed = usual.shape[-1] // 100
    ends = np.sort(usual)[..., [trimmed, -1 - trimmed]]
    low, high = ends[..., :1], ends[..., 1:]
    beyond = np.minimum(np.abs(after - before), np.maximum(after - high, low - after))
    # A float32 model rounds differently in each batch.
    rounding = np.concatenate([1e-5 * ends, 1e-9 * after], axis=-1)
    spread = np.maximum(high - low, np.abs(rounding).max(axis=-1, keepdims=True))
    impacts = beyond * np.minimum(shares / ONCE, 1) / np.where(spread > 0, spread, 1)
    return np.where(impacts > 1, impacts, 0)


def _largest(impacts: Floats, most: int) -> Ints:
    return np.argsort(-impacts, kind="stable")[: min(most, np.count_nonzero(impacts))]
