"""Values that are too rare for LIME's samples to meet, and that may still decide a weight."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.data.table.donors import Donors
from shandy.data.table.feature import Feature
from shandy.data.table.grids import has_levels
from shandy.data.table.table import Table
from shandy.data.table.weights import count_values

Shares: TypeAlias = list[tuple[float, float]]
"""Values, each with its share of the column."""

RARE = 1 / 64
"""Each scramble of the first samples meets any value that has this share of its column."""
FEW_VALUES = 64
PROBES = 64
"""With more rare values than this, a probe tries those of several features at once."""
MOST_PROBES = 1024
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
