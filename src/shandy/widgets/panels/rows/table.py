"""The table of rows: searched and sorted in Python, so that only one page travels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Flag, Rule, Whole
from shandy.core.steps import Steps
from shandy.data.labels import name_text, number_text
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import Scores
from shandy.models.outputs import Outputs
from shandy.widgets.panels.axis import sent_labels
from shandy.widgets.panels.focus import TableView
from shandy.widgets.panels.rows.matching import Matches, SearchSettings
from shandy.widgets.panels.rows.scores import (
    ACTUAL,
    ERROR,
    LEADER,
    POSITION,
    PREDICTION,
    WEIGHT,
    ScoringView,
    class_title,
    column_key,
    error_title,
    n_plotted,
    settle_columns,
    weight_column,
)
from shandy.widgets.panels.selection import SelectionView
from shandy.widgets.runtime.controls import Controls, pick
from shandy.widgets.runtime.settings import COMMON, keyed, keys_by_name, keys_of
from shandy.widgets.runtime.view import setting
from shandy.widgets.terms import Terms

PAGE_SIZE = 10
MOST_COLUMNS = 30
MOST_SAVED = 100_000
"""Rows in a CSV file."""


@keyed("rows")
class OrderSettings(SearchSettings):
    only_selected: bool = parameter(False, Flag(), "Selected only", "Show only the selection.")
    sort: int | None = column_key("Sort by")
    descending: bool = parameter(True, Flag(), "Descending", "Put the largest first.")


@keyed("rows")
class TableSettings(OrderSettings):
    page: int = parameter(0, Whole(0, 10**12), "Page", "The page that is shown, from 0.")


@keyed("rows")
class ColumnSettings(Parameters):
    leading: Any = parameter((), Rule(), "Leading", "The positions of the features to list first.")


@keyed("rows")
class WidthSettings(Parameters):
    is_wide: bool = parameter(False, Flag(), "Widen the table", "Give it the scatter's room too.")


WIDTH_CONTROLS = Controls(WidthSettings, is_public=False)
ROWS, COLUMNS = keys_of(TableSettings), keys_of(ColumnSettings)
COLUMN_CONTROLS = Controls(ColumnSettings, is_public=False, is_copied=False)
TABLE_CONTROLS = Controls(
    TableSettings,
    is_public=False,
    resets=dict.fromkeys([*keys_by_name(OrderSettings).values(), COMMON.use_test], (ROWS.page,)),
    settle=settle_columns,
    for_file=lambda *_: {ROWS.search: ""},
)


@dataclass(frozen=True)
class Order:
    rows: Ints
    sort: int
    is_descending: bool
    note: str
    scores: Scores | None = None
    """Of all the rows, where they were sorted by one."""


class RowOrder(ScoringView[Order, None], SelectionView[Order, None]):
    slot = "order"

    asked: OrderSettings
    matches: Matches

    def compute(self) -> Steps[Order]:
        table, sort, descending = self.table, self.asked.sort, self.asked.descending
        pairing, scores = pair(self.model.targets, self.scorer.outputs, self.output), None
        if sort is None or (sort == ERROR and not pairing.has_errors):
            sort, descending = (ERROR, True) if pairing.has_errors else (POSITION, False)
        if isinstance(rows := self.matches.result, str):
            return Order(np.arange(0), sort, descending, rows)
        rows = np.arange(table.n_rows) if rows is None else rows
        if self.asked.only_selected and self.selection:
            rows = np.intersect1d(rows, self.selection)
        note = (
            f"{len(rows):,} of {table.n_rows:,} rows."
            if len(rows) < table.n_rows
            else f"{len(rows):,} rows."
        )
        if sort in (PREDICTION, ERROR, LEADER) and len(rows):
            if len(rows) > (most := n_plotted(self.model)):
                note = (
                    f"A sample of {most:,} of {len(rows):,} rows; "
                    "sort by a column or search to reach all."
                )
                spread = rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]
                is_whole = len(rows) == table.n_rows
                rows = self.plotted_rows() if is_whole else spread
            scores = yield from self.scores(rows)
            errors = scores.weighted_errors(table)
            values = {PREDICTION: scores.predictions, ERROR: errors, LEADER: scores.leaders}[sort]
            if sort == ERROR:
                note = f"{'Worst' if descending else 'Best'} predictions first. {note}"
        elif sort >= 0:
            values = pick(table.columns, sort).coordinates()[rows]
        elif sort == ACTUAL and pairing.target:
            values = pairing.target.coordinates()[rows]
        elif sort == WEIGHT and table.weights is not None:
            values = table.weights[rows]
        else:
            values = rows
        order = np.argsort(-values if descending else values, kind="stable")
        note = f"{pairing.doubt} {note}".lstrip()
        return Order(rows[order], sort, descending, note, scores and scores.take(order))


class Column(TypedDict):
    """``key`` is a feature's position, or a negative number for a column that shandy adds."""

    key: int
    title: str
    is_number: bool
    """Or a date or a duration: it stands to the right, and is never shortened."""


class TableRow(TypedDict):
    position: int
    label: str
    cells: list[str]
    is_wrong: bool


class TablePage(TypedDict):
    columns: list[Column]
    rows: list[TableRow]
    page: int
    page_size: int
    total: int
    most_saved: int
    sort: int | None
    is_descending: bool
    selected: list[int]
    note: str


class RowTable(TableView[TablePage, TablePage]):
    slot = "table"

    order: RowOrder
    page: int = setting(ROWS.page)
    leading: tuple[int, ...] = setting(COLUMNS.leading)

    def compute(self) -> Steps[TablePage]:
        order = self.order.result
        page = min(self.page, max(0, len(order.rows) - 1) // PAGE_SIZE)
        places = np.arange(page * PAGE_SIZE, min((page + 1) * PAGE_SIZE, len(order.rows)))
        if order.scores:
            scores = order.scores.take(places)
        else:
            scores = yield from self.order.scores(order.rows[places])
        shown = self._in_order(range(len(self.table.features)))
        shown += [each.position for each in self.table.context[:MOST_COLUMNS]]
        return {
            **self._listing(scores, shown),
            "page": page,
            "total": len(order.rows),
            "sort": order.sort,
            "is_descending": order.is_descending,
            "note": order.note,
        }

    def share(self, terms: Terms) -> Steps[TablePage]:
        """The counted rows, in the shared columns."""
        scores = yield from self.order.scores(terms.rows)
        if not terms.hides_columns:
            return self._listing(scores, self._in_order(terms.columns))
        full, shown = self._listing(scores, terms.columns), [POSITION, ACTUAL, *terms.columns]
        kept = [at for at, column in enumerate(full["columns"]) if column["key"] in shown]
        rows: list[TableRow] = [
            {**row, "cells": [row["cells"][at - 1] for at in kept[1:]], "is_wrong": False}
            for row in full["rows"]
        ]
        return {**full, "columns": [full["columns"][at] for at in kept], "rows": rows}

    def _in_order(self, features: Sequence[int]) -> list[int]:
        """The most important of them."""
        leading = filter(set(features).__contains__, self.leading)
        return list(dict.fromkeys([*leading, *features]))[:MOST_COLUMNS]

    def _listing(self, scores: Scores, features: Sequence[int]) -> TablePage:
        outputs, output = self.order.scorer.outputs, self.order.output
        columns, cells = _cells(self.table, outputs, output, scores, features)
        return {
            "selected": scores.rows[np.isin(scores.rows, self.order.selection)].tolist(),
            "columns": columns,
            "rows": cells,
            "page": 0,
            "page_size": PAGE_SIZE,
            "total": len(scores.rows),
            "most_saved": MOST_SAVED,
            "sort": None,
            "is_descending": False,
            "note": "",
        }


def _cells(
    table: Table, outputs: Outputs, output: int, scores: Scores, features: Sequence[int]
) -> tuple[list[Column], list[TableRow]]:
    rows, target, classes = scores.rows, scores.pairing.target, outputs.rivals(output)
    columns: list[Column] = [{"key": POSITION, "title": "Row", "is_number": False}]
    texts: list[list[str]] = []

    def add(key: int, title: str, cells: list[str], *, is_number: bool = True) -> None:
        columns.append({"key": key, "title": title, "is_number": is_number})
        texts.append(cells)

    def add_feature(key: int, title: str, feature: Feature) -> None:
        is_number = feature.column.codec.scale == "number"
        coordinates = feature.coordinates(rows)
        cells = sent_labels(feature.labels(coordinates))
        if key == ACTUAL and is_number and not (feature.summary.is_whole or classes):
            cells = _aligned(feature.axis(coordinates))
        add(key, title, cells, is_number=feature.column.codec.scale != "category")

    if target:
        add_feature(ACTUAL, "Actual", target)
    if classes:
        add(LEADER, "Predicted", [name_text(classes[at]) for at in scores.leaders], is_number=False)
        add(PREDICTION, class_title(outputs, output), _aligned(scores.predictions, 1))
    else:
        add(PREDICTION, "Predicted", _aligned(scores.predictions))
        if scores.pairing.has_errors:
            add(ERROR, error_title(table), _aligned(scores.weighted_errors(table)))
    if weight := weight_column(table):
        add_feature(WEIGHT, weight.title, weight)
    for feature in map(table.columns.__getitem__, features):
        add_feature(feature.position, feature.title, feature)
    is_wrong = (scores.errors > 0) & (scores.pairing.classes is not None)
    return columns, [
        {"position": int(row), "label": label, "cells": list(cells), "is_wrong": bool(wrong)}
        for row, label, wrong, *cells in zip(
            rows, table.row_labels(rows), is_wrong, *texts, strict=True
        )
    ]


def _aligned(values: Floats, at_least: float = 0) -> list[str]:
    """With the same decimals throughout: those that give the largest four digits."""
    largest = np.nanmax(np.abs(values), initial=at_least)
    if not 1e-3 <= largest < 1e12:
        return ["" if np.isnan(value) else number_text(value, 3) for value in values]
    decimals = max(0, 3 - int(np.floor(np.log10(largest))))
    return ["" if np.isnan(value) else f"{value:,.{decimals}f}" for value in values]
