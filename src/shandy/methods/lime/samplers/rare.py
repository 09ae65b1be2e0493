"""Values that are too rare for LIME's samples to meet, and that may still decide a weight.

A few probes try each of them. Those that move the output far beyond the samples' range are then
drawn more often, and such samples count for less (importance sampling).
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.core.steps import Steps
from shandy.data.table.donors import Donors, same
from shandy.data.table.feature import Feature
from shandy.data.table.grids import has_levels
from shandy.data.table.table import Table
from shandy.data.table.weights import count_values
from shandy.models.table_model import TableModel

Shares: TypeAlias = list[tuple[float, float]]
"""Values, each with its share of the column."""

RARE = 1 / 64
"""Each scramble of the first samples meets any value that has this share of its column."""
ONCE = 1 / 256
"""A value with this share is expected once in the first samples."""
FEW_VALUES = 64
PROBES = 64
"""With more rare values than this, a probe tries those of several features at once."""
MOST_ROUNDS = 6
MOST_PROBES = 1024
MOST_FAVORED = 32
MOST_SHARE = 0.5
DECISIVE = 8
"""An impact from which rare values get `MOST_SHARE` of their feature's draws."""
JITTER = 1 / 8
FOLD = 64
MOST_FEATURES = 2048
MOST_CELLS = 2**27
"""In a larger table, only the donors are searched."""
MOST_SORTED = 2**22
"""The same for heaps, which take a sort to find."""
MOST_HEAPS = 3
HEAP = 5
"""A heap has at least this many times the rows of a column's average value."""


@dataclass(frozen=True)
class RareValues:
    """Rare levels and gaps, and the other columns' ends and heaps, feature by feature."""

    features: Ints
    values: Floats
    shares: Floats

    @property
    def n_slots(self) -> int:
        """How many probes it takes to try each value once."""
        return max(min(len(self.values), PROBES), int(np.bincount(self.features).max(initial=0)))

    def only(self, chosen: Ints) -> "RareValues":
        return RareValues(self.features[chosen], self.values[chosen], self.shares[chosen])


class _Column(NamedTuple):
    """Some of a column's coordinates with their weights, and the weight of the whole column."""

    values: Floats
    weights: Floats | None
    total: float

    def only(self, is_in: Bools) -> "_Column":
        weights = None if self.weights is None else self.weights[is_in]
        return _Column(self.values[is_in], weights, self.total)


@cached
def rare_values(table: Table, seed: int) -> RareValues:
    donors = Donors.of(table, seed)
    order = donors.order
    if len(order) > MOST_FEATURES:
        return RareValues(order[:0], np.empty(0), np.empty(0))
    lent = donors.values
    reads_all = lent.shape[1] > 1 and table.n_rows * len(order) <= MOST_CELLS

    counted = table.weighted_rows() if table.weights is not None else None

    def column(at: int) -> _Column:
        if not reads_all:
            return _Column(lent[at].ravel(), None, lent[at].size)
        whole = np.ascontiguousarray(table.features[at].column.read_whole(table.source))
        if counted is None:
            return _Column(whole, None, len(whole))
        return _Column(whole[counted.rows], counted.weights, table.total)

    ranges = (
        _ranges(table) if reads_all else np.array([lent.min(axis=(1, 2)), lent.max(axis=(1, 2))]).T
    )
    has_few = (lent[:, 0, 1:] > lent[:, 0, :-1]).sum(axis=1) < FEW_VALUES
    is_smooth = np.isfinite(ranges).all(axis=1) & ~has_few
    found: list[tuple[int, float, float]] = []
    for at in order.tolist():
        feature, ends, others = table.features[at], ranges[at].tolist(), []
        if has_levels(feature):
            ends, others = [], _rare_levels(column(at))
        elif not is_smooth[at]:
            ends, others = _rare_numbers(feature, column(at), has_few=has_few[at])
        if not (has_levels(feature) or has_few[at]):
            is_whole = reads_all and table.n_rows * len(order) <= MOST_SORTED
            heaps = _heaps(column(at) if is_whole else _Column(lent[at, 0], None, lent.shape[2]))
            others += [heap for heap in heaps if heap[0] not in ends]
        most = RARE * lent[at].size
        rare = [
            (end, RARE) for end in sorted(set(ends)) if np.count_nonzero(lent[at] == end) < most
        ]
        found += [(at, value, share) for value, share in rare + others]
    features, values, shares = np.array(found).reshape(-1, 3).T.copy()
    return RareValues(features.astype(np.intp), values, shares)


@cached
def _ranges(table: Table) -> Floats:
    """Each feature's least and greatest coordinate; NaN if it has gaps or levels."""
    matrix, count = table.source.matrix, len(table.features)
    is_plain = table.weights is None and not table.schema.groups
    if matrix is not None and matrix.flags.c_contiguous and is_plain:
        # Its columns are slow to read one by one, but many rows laid side by side are fast.
        folded = np.asarray(matrix[: len(matrix) // FOLD * FOLD]).reshape(-1, FOLD * count)
        some = [folded.min(axis=0), folded.max(axis=0), matrix[-FOLD:]]
        extremes = np.vstack([np.reshape(each, (FOLD, count)) for each in some])
        return np.array([extremes.min(axis=0), extremes.max(axis=0)], dtype=np.float64).T
    ranges = np.full((count, 2), np.nan)
    for feature in table.features:
        if not has_levels(feature):
            column = feature.column.read_whole(table.source)
            column = column if table.weights is None else column[table.weights > 0]
            ranges[feature.position] = column.min(), column.max()
    return ranges


def _rare_numbers(
    feature: Feature, column: _Column, *, has_few: bool
) -> tuple[list[float], Shares]:
    """The ends of a column that has gaps or few values, and its other rare values."""
    is_finite = np.isfinite(column.values)
    finite, others = column, []
    if not is_finite.all():
        finite, others = column.only(is_finite), _rare_levels(column.only(~is_finite))
    ends = [finite.values.min(), finite.values.max()] if is_finite.any() else []
    codes = _rare_levels(finite) if has_few else []
    if codes and feature.is_categorical:
        return [], codes + others
    inner = [code for code in codes if code[0] not in ends] if len(codes) < FEW_VALUES else []
    return ends, inner + others


def _heaps(column: _Column) -> Shares:
    """Rare values that stand out in a column of many, such as an exact 0 among amounts."""
    if column.weights is None:
        is_ascending = (column.values[1:] >= column.values[:-1]).all()
        ascending = column.values if is_ascending else np.sort(column.values)
        if not (ascending[HEAP - 1 :] == ascending[: 1 - HEAP]).any():
            return []
    values, counts = count_values(column.values, column.weights)
    rare = np.flatnonzero((counts < RARE * column.total) & np.isfinite(values))
    if not len(rare):
        return []
    heaps = rare[counts[rare] >= HEAP * counts[rare].mean()]
    heaps = heaps[np.argsort(-counts[heaps], kind="stable")[:MOST_HEAPS]]
    return list(zip(values[heaps], counts[heaps] / column.total, strict=True))


def _rare_levels(column: _Column) -> Shares:
    # Bits tell the kinds of gap apart.
    bits, counts = count_values(column.values.view(np.int64), column.weights)
    is_rare, is_lone = counts < RARE * column.total, counts < 2
    if 2 * counts[is_lone].sum() > column.total:  # names or IDs
        is_rare &= ~is_lone
    if is_rare.sum() > MOST_PROBES:
        is_rare &= counts > np.sort(counts[is_rare])[-MOST_PROBES - 1]
    return list(zip(bits[is_rare].view(np.float64), counts[is_rare] / column.total, strict=True))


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
