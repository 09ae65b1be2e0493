"""A selection as a short text, and back. Copied code holds the text in place of the rows.

Most selections are a box in a few columns, however they were made. The text is then a query, as in
the search field. One among the drawn rows begins with the size of their sample. Any other is
packed.
"""

import base64
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Steps
from shandy.data.table.feature import Feature
from shandy.data.table.search.boxes import box_around
from shandy.widgets.panels.focus import PLOTTED_ROWS
from shandy.widgets.panels.rows.matching import SearchingView
from shandy.widgets.panels.selection import BRUSH, SELECTION
from shandy.widgets.runtime.view import setting

MOST_LISTED = 20
"""Rows that are written as they are."""
_PACKED = re.compile(r"packed:(\d+):([\w=-]+)")
_AMONG_DRAWN = re.compile(r"among (\d+) drawn rows: (.*)", re.DOTALL)


class RowsByRule(SearchingView[tuple[Ints, Ints | None, None], None]):
    slot = "rule"
    switch = BRUSH.rule
    decides = (SELECTION.selection, BRUSH.among, BRUSH.rule)

    rule: str | None = setting(BRUSH.rule)

    def compute(self) -> Steps[tuple[Ints, Ints | None, None]]:
        if drawn := _AMONG_DRAWN.fullmatch(self.rule or ""):
            pool = self._pool(int(drawn[1]))
            return np.intersect1d((yield from self.matching(drawn[2], pool)), pool), pool, None
        if not (packed := _PACKED.fullmatch(self.rule or "")):
            return (yield from self.matching(self.rule or "")), None, None
        pool = self._pool(int(packed[1]))
        try:
            data = zlib.decompressobj().decompress(
                base64.urlsafe_b64decode(packed[2]), len(pool) + 1
            )
            flags = np.frombuffer(data, np.uint8).reshape(2, (len(pool) + 7) // 8)
        except (ValueError, zlib.error):
            raise ShandyError("This selection was packed for other rows; select again.") from None
        rows, among = (pool[each] for each in np.unpackbits(flags, 1, len(pool)).astype(bool))
        return rows, among if len(among) else None, None

    def describe(self, rows: Ints, among: Ints | None, search: str) -> Steps[str | list[int]]:
        """What `compute` turns into these rows, and those that they are compared with."""
        if among is None:
            with suppress(ShandyError):  # the search cannot be read, or the budget is spent
                if search.strip() and np.array_equal((yield from self.matching(search)), rows):
                    return search
            with suppress(ShandyError):
                if len(rows) > MOST_LISTED and (rule := (yield from self._rule(rows))):
                    return rule
            if len(rows) <= 3 * MOST_LISTED:
                return list(map(int, rows))
            among = rows[:0]
        is_sample = len(among) and np.array_equal(np.union1d(rows, among), self._pool(len(among)))
        size = len(among) if is_sample else 0
        if is_sample:
            with suppress(ShandyError):
                if rule := (yield from self._rule_among(rows, among)):
                    return f"among {size} drawn rows: {rule}"
        flags = np.packbits([np.isin(self._pool(size), each) for each in (rows, among)], axis=1)
        return (
            f"packed:{size}:{base64.urlsafe_b64encode(zlib.compress(flags.tobytes(), 9)).decode()}"
        )

    def _pool(self, size: int) -> Ints:
        """The sample of this size; for 0, all rows."""
        seed = self.parameters.random_state
        return self.table.sample(size, seed) if size else np.arange(self.table.n_rows)

    def _rule(self, rows: Ints) -> Steps[str | None]:
        """Predictions are tried on the plotted rows first, since those have been predicted."""
        given, everyone = self.given_columns(), self._pool(0)
        if rule := (yield from self._box(given, rows, everyone)):
            return rule
        for pool in (self._pool(PLOTTED_ROWS), everyone):
            predicted = yield from self.predicted_columns(pool)
            rule = yield from self._box(predicted | given, np.intersect1d(rows, pool), pool)
            if not rule:
                return None
            if np.array_equal((yield from self.matching(rule)), rows):
                return rule
        return None

    def _rule_among(self, rows: Ints, pool: Ints) -> Steps[str | None]:
        given = self.given_columns()
        if rule := (yield from self._box(given, rows, pool)):
            return rule
        predicted = yield from self.predicted_columns(pool)
        return (yield from self._box(predicted | given, rows, pool))

    def _box(self, more: Mapping[str, Feature], rows: Ints, pool: Ints) -> Steps[str | None]:
        conditions = yield from box_around(self.table, more, rows, pool)
        return None if conditions is None else ", ".join(each.text for each in conditions) or " "
