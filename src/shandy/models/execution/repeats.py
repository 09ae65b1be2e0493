"""Which of the rows that some changes ask for are the same, without building any of them.

A row's 64-bit hash is the sum of its values' hashes, so a change only swaps terms of the sum.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from shandy.core.arrays import Floats, Hashes, Ints, first_of_each, stretches
from shandy.data.table.table import Table
from shandy.models.changes import Cells, Change, by_rows

COMPARED_FEATURES = 128
"""In a wider table rows are taken to differ: comparing them would cost more than it saves."""
_ROUNDS = [
    tuple(map(np.uint64, each)) for each in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
]


class Repeats:
    def __init__(self, table: Table, changes: Sequence[Change]) -> None:
        self._table = table
        rows, *others = (group[0].rows for group in by_rows(changes))
        self._first_rows = rows
        self._places = np.full(table.n_rows if others else 0, -1)
        """Where each row of the table is among those that are hashed."""
        if others:
            self._places[rows] = np.arange(len(rows))
            more = np.concatenate(others)
            if len(more := more[self._places[more] < 0]):
                self._places[more] = len(rows) + np.arange(len(more))
                rows = np.append(rows, more)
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
        places = stretches(change.n_cells for change in changes)
        hashes = np.empty(places[-1].stop, dtype=np.uint64)
        for change, stretch in zip(changes, places, strict=True):
            by_setting = hashes[stretch].reshape(-1, change.size).T
            np.add(self._rest(change), _settings(change).T, out=by_setting, order="C")
        first, group = first_of_each(hashes)
        cells, sources = [], []
        firsts = pairwise(first.searchsorted([0, *(each.stop for each in places)]).tolist())
        for change, stretch, (start, stop) in zip(changes, places, firsts, strict=True):
            cells.append(Cells(change, first[start:stop] - stretch.start))
            sources.append(group[stretch].reshape(-1, change.size))
        return cells, sources

    def _distinct_in_grid(self, change: Change) -> tuple[list[Cells], list[Ints]]:
        rows, row_group = first_of_each(self._rest(change))
        settings, setting_group = first_of_each(_settings(change)[0])
        # Neighbours that differ in one value take the same branches, which trees predict faster.
        places = (rows[:, None] * change.size + settings).ravel()
        return [Cells(change, places)], [row_group[:, None] * len(settings) + setting_group]

    def _rest(self, change: Change) -> Hashes:
        """The rows' hashes without the features that change."""
        rows = change.rows
        some = slice(len(rows)) if rows is self._first_rows else self._places[rows]
        rest = self._whole[some]
        # A sequence's whole variable has no term of its own: rows that differ in it stay apart.
        for at in (at for at in change.features if at < len(self._table.features)):
            own = self._table.features[at].coordinates
            rest = rest - (self._terms[at][some] if self._terms else _hash(own(rows), at))
        return rest


def _settings(change: Change) -> Hashes:
    terms = [_hash(change.settings[..., at], feature) for at, feature in enumerate(change.features)]
    return sum(terms[1:], terms[0])


def _hash(coordinates: Floats, feature: int) -> Hashes:
    """SplitMix64, from another starting point for each feature."""
    bits = np.asarray(coordinates, dtype=np.float64).view(np.uint64)
    bits = bits + np.uint64((feature + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in _ROUNDS:
        bits ^= bits >> shift
        bits *= factor
    bits ^= bits >> np.uint64(31)
    return bits
