"""From some rows back to a search that finds just them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Progress, Steps
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.data.table.search.comparisons import quoted
from shandy.data.table.search.query import Query
from shandy.data.table.table import Table

MOST_LEVELS = 20
"""In one condition."""
MOST_CONDITIONS = 8
MOST_COLUMNS = 500
SIGNS = {">=": "≥", "<=": "≤", "!=": "≠"}
MIDNIGHT = " 00:00:00"


class Condition(NamedTuple):
    """Such as "age" and ">= 40". ``levels`` are the coordinates of those that it names."""

    name: str
    test: str
    column: Feature
    levels: Floats

    @property
    def text(self) -> str:
        return f"{quoted(self.name)} {self.test}"

    @property
    def for_reading(self) -> str:
        sign, _, value = self.test.partition(" ")
        return f"{self.name} {SIGNS.get(sign, sign)} {value}"


def box_around(
    table: Table, more: Mapping[str, Feature], rows: Ints, pool: Ints
) -> Steps[list[Condition] | None]:
    """Of the conditions that all these rows meet, a few that no other row of the pool does."""
    query, others = Query(table, more), np.setdiff1d(pool, rows)
    names = [*more, *(each.title for each in table.columns[-MOST_COLUMNS:][::-1])][::-1]
    if not (len(rows) and len(others)):
        return None if len(others) else []
    keeps: dict[str, NDArray[np.uint8]] = {}  # a bit for each of the others
    found: dict[str, Condition] = {}
    for name in dict.fromkeys(names):
        for test, levels in _conditions(query.columns[name], rows):
            condition = Condition(name, test, query.columns[name], levels)
            with suppress(ShandyError):
                (term,) = query.terms(text := condition.text)
                if term.is_met[rows].all() and not term.is_met[others].all():
                    keeps[text] = np.packbits(term.is_met[others])
                    found[text] = condition
        yield Progress(0)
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
    return [each for text, each in found.items() if text in chosen]


def _conditions(column: Feature, rows: Ints) -> Iterator[tuple[str, Floats]]:
    """The narrowest that these rows meet, without the column's name; and the levels in each."""
    values, known = np.unique(column.coordinates(rows)), column.distinct()[0]
    present = values[~np.isnan(values)]
    gap = [MISSING] * (len(present) < len(values))
    if not (gap and len(present)):
        yield f"= {MISSING}" if gap else f"!= {MISSING}", known[:0]
    if not len(present):
        return
    if column.is_categorical:
        is_in = np.isin(known, present)
        absent = [MISSING] * (column.summary.n_missing > 0 and not gap)
        is_negated = bool((~is_in).sum() + len(absent) < is_in.sum() + len(gap))
        levels, others = (known[~is_in], absent) if is_negated else (known[is_in], gap)
        if 0 < len(levels) + len(others) <= MOST_LEVELS and len(known) < 10**4:
            labels = np.array(column.labels(known), dtype=object)[is_in != is_negated]
            first, *more = [*map(quoted, labels), *others]
            listed = f"{'not ' * is_negated}in ({', '.join([first, *more])})"
            yield listed if more else f"{'!' * is_negated}= {first}", levels
        return
    for sign, end, beyond in (
        (">=", present[0], known[known < present[0]][-1:]),
        ("<=", present[-1], known[known > present[-1]][:1]),
    ):
        if len(beyond) and np.isfinite(end):
            bound = _bound(column, np.array([end, *beyond]))
            yield " or ".join([f"{sign} {bound}", *gap]), known[:0]


def _bound(column: Feature, ends: Floats) -> str:
    """A short value from the first of two neighbours up to, but without, the second."""
    if column.column.codec.scale != "number" or column.summary.is_whole:
        text, other = map(str, column.values(ends))
        if column.scale == "date" and text.endswith(MIDNIGHT) and other.endswith(MIDNIGHT):
            return text.removesuffix(MIDNIGHT)
        return text.removesuffix(".0") if column.summary.is_whole else text
    end, beyond = (Decimal(str(each)) for each in column.values(ends))
    rounding = ROUND_FLOOR if beyond < end else ROUND_CEILING
    for digits in range(17):
        bound = end.quantize(Decimal(1).scaleb(end.adjusted() - digits), rounding)
        if abs(bound - end) < abs(beyond - end):
            return f"{bound.normalize():f}" if abs(bound.adjusted()) < 12 else str(bound)
    return str(end)
