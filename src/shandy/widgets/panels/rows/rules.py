"""A selection as a short text, and back. Copied code holds the text in place of the rows.

Most selections are a box in a few columns, however they were made. The text is then a query, as in
the search field. One among the drawn rows begins with the size of their sample. Any other is
packed.
"""

import base64
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Steps
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.data.table.search.comparisons import quoted
from shandy.data.table.search.query import Query
from shandy.widgets.panels.focus import PLOTTED_ROWS
from shandy.widgets.panels.rows.matching import SearchingView
from shandy.widgets.panels.selection import BRUSH, SELECTION
from shandy.widgets.runtime.view import setting

MOST_LISTED = 20
"""Rows that are written as they are; and levels in one condition."""
MOST_CONDITIONS = 8
MOST_COLUMNS = 500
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
        if rule := self._box(given, rows, everyone):
            return rule
        for pool in (self._pool(PLOTTED_ROWS), everyone):
            predicted = yield from self.predicted_columns(pool)
            if not (rule := self._box(predicted | given, np.intersect1d(rows, pool), pool)):
                return None
            if np.array_equal((yield from self.matching(rule)), rows):
                return rule
        return None

    def _rule_among(self, rows: Ints, pool: Ints) -> Steps[str | None]:
        given = self.given_columns()
        if rule := self._box(given, rows, pool):
            return rule
        return self._box((yield from self.predicted_columns(pool)) | given, rows, pool)

    def _box(self, more: Mapping[str, Feature], rows: Ints, pool: Ints) -> str | None:
        """Of the conditions that all these rows meet, a few that no other row of the pool does."""
        query, others = Query(self.table, more), np.setdiff1d(pool, rows)
        names = [*more, *(each.title for each in self.table.columns[-MOST_COLUMNS:][::-1])][::-1]
        if not (len(rows) and len(others)):
            return None if len(others) else " "
        keeps: dict[str, NDArray[np.uint8]] = {}  # a bit for each of the others
        for name in dict.fromkeys(names):
            for condition in _conditions(query.columns[name], rows):
                with suppress(ShandyError):
                    (term,) = query.terms(text := f"{quoted(name)} {condition}")
                    if term.is_met[rows].all() and not term.is_met[others].all():
                        keeps[text] = np.packbits(term.is_met[others])
        chosen, left = list[str](), np.packbits(np.ones(len(others), dtype=bool))
        while left.any():
            if not keeps or len(chosen) == MOST_CONDITIONS:
                return None
            chosen.append(min(keeps, key=lambda text: np.unpackbits(keeps[text] & left).sum()))
            left &= keeps[chosen[-1]]
        for text in chosen[:-1]:  # later ones may have made it needless
            rest = [keeps[each] for each in chosen if each != text]
            if not np.bitwise_and.reduce(rest).any():
                chosen.remove(text)
        return ", ".join(sorted(chosen, key=list(keeps).index))


def _conditions(column: Feature, rows: Ints) -> Iterator[str]:
    """The narrowest that these rows meet, without the column's name."""
    values, known = np.unique(column.coordinates(rows)), column.distinct()[0]
    present = values[~np.isnan(values)]
    gap = [MISSING] * (len(present) < len(values))
    if not (gap and len(present)):
        yield f"= {MISSING}" if gap else f"!= {MISSING}"
    if not len(present):
        return
    if column.is_categorical:
        labels = np.array([*map(quoted, column.labels(known))] if len(known) < 10**4 else [])
        is_in = np.isin(known, present)[: len(labels)]
        absent = [MISSING] * (column.summary.n_missing > 0 and not gap)
        ways = ("=", [*labels[is_in], *gap]), ("!=", [*labels[~is_in], *absent])
        sign, levels = min(ways, key=lambda way: len(way[1]))
        if 0 < len(levels) <= MOST_LISTED:
            yield f"{sign} {' or '.join(levels)}"
        return
    for sign, end, beyond in (
        (">=", present[0], known[known < present[0]][-1:]),
        ("<=", present[-1], known[known > present[-1]][:1]),
    ):
        if len(beyond) and np.isfinite(end):
            yield " or ".join([f"{sign} {_bound(column, np.array([end, *beyond]))}", *gap])


def _bound(column: Feature, ends: Floats) -> str:
    """A short value from the first of two neighbours up to, but without, the second."""
    if column.column.codec.scale != "number" or column.summary.is_whole:
        text = str(column.values(ends)[0])
        return text.removesuffix(".0") if column.summary.is_whole else text
    end, beyond = (Decimal(str(each)) for each in column.values(ends))
    rounding = ROUND_FLOOR if beyond < end else ROUND_CEILING
    for digits in range(17):
        bound = end.quantize(Decimal(1).scaleb(end.adjusted() - digits), rounding)
        if abs(bound - end) < abs(beyond - end):
            return f"{bound.normalize():f}" if abs(bound.adjusted()) < 12 else str(bound)
    return str(end)
