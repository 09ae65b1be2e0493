"""Which of the rows that some changes ask for are the same, without building any of them.

A row's 64-bit hash is the sum of its values' hashes, so a change only swaps terms of the sum.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.data.table.table import Table
from shandy.models.changes import Cells, Change

Hashes: TypeAlias = NDArray[np.uint64]

COMPARED_FEATURES = 128
"""In a wider table rows are taken to differ: comparing them would cost more than it saves."""


class Repeats:
    def __init__(self, table: Table, rows: Ints) -> None:
        self._table, self._rows = table, rows
        self._terms: list[Hashes] = []
        if len(table.features) > COMPARED_FEATURES:
            self._whole = _hash(rows.astype(np.float64), len(table.features))
        else:
            self._terms = [_hash(column, at) for at, column in enumerate(table.points(rows).T)]
            self._whole = sum(self._terms[1:], self._terms[0])

    def distinct(self, changes: Sequence[Change]) -> tuple[list[Cells], list[Ints]]:
        """The cells to predict and, for each change, rows by settings of places among them."""
        if len(changes) == 1 and changes[0].is_shared:
            return self._distinct_in_grid(changes[0])
        bounds = np.cumsum([0, *(len(self._rows) * each.size for each in changes)])
        hashes = np.empty(bounds[-1], dtype=np.uint64)
        for change, stretch in zip(changes, np.split(hashes, bounds[1:-1]), strict=True):
            by_setting = stretch.reshape(-1, change.size).T
            np.add(self._rest(change), _settings(change).T, out=by_setting, order="C")
        first, group = _first_of_each(hashes)
        firsts = np.split(first, np.searchsorted(first, bounds[1:-1]))
        cells = [
            Cells(change, places - start)
            for change, places, start in zip(changes, firsts, bounds, strict=False)
        ]
        groups = zip(np.split(group, bounds[1:-1]), changes, strict=True)
        return cells, [each.reshape(len(self._rows), change.size) for each, change in groups]

    def _distinct_in_grid(self, change: Change) -> tuple[list[Cells], list[Ints]]:
        rows, row_group = _first_of_each(self._rest(change))
        settings, setting_group = _first_of_each(_settings(change)[0])
        # Neighbours that differ in one value take the same branches, which trees predict faster.
        places = (rows[:, None] * change.size + settings).ravel()
        return [Cells(change, places)], [row_group[:, None] * len(settings) + setting_group]

    def _rest(self, change: Change) -> Hashes:
        """The rows' hashes without the features that change."""
        rest = self._whole
        for at in change.features:
            own = self._table.features[at].coordinates
            rest = rest - (self._terms[at] if self._terms else _hash(own(self._rows), at))
        return rest


def _settings(change: Change) -> Hashes:
    terms = [_hash(change.settings[..., at], feature) for at, feature in enumerate(change.features)]
    return sum(terms[1:], terms[0])


def _hash(coordinates: Floats, feature: int) -> Hashes:
    """SplitMix64, from another starting point for each feature."""
    bits = np.asarray(coordinates, dtype=np.float64).view(np.uint64)
    bits = bits + np.uint64((feature + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def _first_of_each(hashes: Hashes) -> tuple[Ints, Ints]:
    """Where each distinct hash first occurs, ascending, and which of those every hash is."""
    # With its place in its low bits, a hash needs only a plain sort: faster than a hash table.
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    keys = hashes & ~low_bits
    keys |= np.arange(len(hashes), dtype=np.uint64)
    keys.sort()
    keys &= low_bits
    order = keys.view(np.int64).astype(np.intp, copy=False)
    ranked = hashes.take(order)
    repeats = np.flatnonzero(ranked[1:] == ranked[:-1]) + 1
    # In a run of repeats, all go back to the hash just before the run.
    leaders = np.maximum.accumulate(np.where(np.diff(repeats, prepend=-1) > 1, repeats - 1, 0))
    is_first = np.ones(len(hashes), dtype=bool)
    is_first[order[repeats]] = False
    first = np.flatnonzero(is_first)
    group = np.empty(len(hashes), dtype=np.intp)
    group[first] = np.arange(len(first))
    group[order[repeats]] = group[order[leaders]]
    return first, group
