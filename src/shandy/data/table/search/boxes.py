"""From some rows back to a search that finds just them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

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


def box_around(
    table: Table, more: Mapping[str, Feature], rows: Ints, pool: Ints
) -> Steps[list[str] | None]:
    """Of the conditions that all these rows meet, a few that no other row of the pool does."""
    query, others = Query(table, more), np.setdiff1d(pool, rows)
    names = [*more, *(each.title for each in table.columns[-MOST_COLUMNS:][::-1])][::-1]
    if not (len(rows) and len(others)):
        return None if len(others) else []
    keeps: dict[str, NDArray[np.uint8]] = {}  # a bit for each of the others
    for name in dict.fromkeys(names):
        for condition in _conditions(query.columns[name], rows):
            with suppress(ShandyError):
                (term,) = query.terms(text := f"{quoted(name)} {condition}")
                if term.is_met[rows].all() and not term.is_met[others].all():
                    keeps[text] = np.packbits(term.is_met[others])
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
    return sorted(chosen, key=list(keeps).index)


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
        if 0 < len(levels) <= MOST_LEVELS:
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
