"""The table of rows: searched and sorted in Python, so that only one page travels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.errors import ShandyError
from shandy.core.parameters import parameter
from shandy.core.rules import Flag, Text, Whole
from shandy.core.steps import Steps, run
from shandy.data.table.search import search
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import Scores, score_rows
from shandy.models.outputs import Outputs
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets import wire
from shandy.widgets.controllers.base import TABLE_KEYS, Changes, TableController, pick
from shandy.widgets.controllers.focus import PLOTTED_ROWS, Focus
from shandy.widgets.payloads.table import ACTUAL, ERROR, LEADER, POSITION, PREDICTION, table_cells
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import keys_of

P = TypeVar("P", bound=TableParameters)

PAGE_SIZE = 10
WORST_ROWS = 20
MOST_COLUMNS = 30


def column_key(label: str) -> Any:
    return parameter(None, Whole(LEADER, 10**9, none="auto"), label, "A column of the row table.")


@dataclass(frozen=True, kw_only=True, eq=False)
class RowsSettings(TableParameters):
    search: str = parameter("", Text(), "Search", "Show only the rows that match.")
    only_selected: bool = parameter(False, Flag(), "Selected only", "Show only the selection.")
    sort: int | None = column_key("Sort by")
    descending: bool = parameter(True, Flag(), "Descending", "Put the largest first.")
    page: int = parameter(0, Whole(0, 10**12), "Page", "The page that is shown, from 0.")


@dataclass(frozen=True)
class Order:
    rows: Ints
    sort: int
    is_descending: bool
    note: str
    scores: Scores | None = None
    """Of all the rows, where they were sorted by one."""


class ScoringController(TableController[P]):
    """It compares amounts with y, and so in y's units, whatever scale the other views show."""

    @property
    def model(self) -> TableModel:
        shown = super().outputs
        if shown.are_classes or shown.response != shown.link:
            return super().model
        return self.session.models.get(replace(self._shared, response_method="auto"))

    @property
    def outputs(self) -> Outputs:
        return self.model.outputs


class RowsController(ScoringController[RowsSettings]):
    prefix = "rows"
    kind = RowsSettings
    is_public = False
    resets: ClassVar = dict.fromkeys(
        ("rows.search", "rows.only_selected", "rows.sort", "rows.descending", "use_test"),
        ("rows.page",),
    )

    def jobs(self) -> list[Job]:
        keys = tuple(key for key in keys_of("rows", RowsSettings) if key != "rows.page")
        self._order = Job("order", (*keys, "selection", "brush.asked"), self._sort)
        return [
            Job("worst", TABLE_KEYS, self._find_worst),
            self._order,
            Job("table", ("rows.page",), self._page, after=self._order),
        ]

    def settle(self, changed: set[str]) -> Changes:
        """One output in all views: with many classes, the first row's predicted class."""
        settings, plain = self.session.settings, Changes()
        if settings["output"] is None:
            output = self.outputs.find(None)
            if self.outputs.follows_prediction:
                point = Focus.current(self.table, settings).point
                (output,) = run(self.model.predicted_classes(point[None]))
            plain["output"] = self.outputs.labels[output]
        elif "output" in changed:
            plain["output"] = self.outputs.labels[self.output]
        return plain

    def scores(self, rows: Ints) -> Steps[Scores]:
        return score_rows(self.model, self.targets, rows, self.output)

    def _find_worst(self) -> Steps[Ints]:
        """None are worst where no errors are known."""
        scores = yield from self.scores(
            self.table.sample(PLOTTED_ROWS, self.parameters.random_state)
        )
        order = np.argsort(-scores.errors, kind="stable")[:WORST_ROWS]
        return scores.rows[order[np.isfinite(scores.errors[order])]]

    def page_of(self, rows: Ints, features: Sequence[int], note: str) -> Steps[wire.TablePage]:
        return self._cells((yield from self.scores(rows)), features, note)

    def _cells(self, scores: Scores, features: Sequence[int], note: str) -> wire.TablePage:
        rows = scores.rows
        columns, cells = table_cells(self.table, self.outputs, self.output, scores, features)
        selected = np.isin(rows, self.session.settings["selection"])
        return {
            "selected": rows[selected].tolist(),
            "columns": columns,
            "rows": cells,
            "page": 0,
            "page_size": PAGE_SIZE,
            "total": len(rows),
            "sort": None,
            "is_descending": False,
            "note": note,
        }

    def _sort(self) -> Steps[Order]:
        parameters, table = self.parameters, self.table
        sort, descending = parameters.sort, parameters.descending
        pairing, scores = pair(self.targets, self.outputs, self.output), None
        if sort is None or (sort == ERROR and not pairing.has_errors):
            sort, descending = (ERROR, True) if pairing.has_errors else (POSITION, False)
        try:
            rows = self._matches()
        except ShandyError as refusal:  # an unfinished search is no reason for an alarm
            return Order(np.arange(0), sort, descending, str(refusal))
        note = (
            f"{len(rows):,} of {table.n_rows:,} rows."
            if len(rows) < table.n_rows
            else f"{len(rows):,} rows."
        )
        if sort in (PREDICTION, ERROR, LEADER) and len(rows):
            if len(rows) > PLOTTED_ROWS:
                note = (
                    f"A sample of {PLOTTED_ROWS:,} of {len(rows):,} rows; "
                    "sort by a column or search to reach all."
                )
                spread = rows[np.linspace(0, len(rows) - 1, PLOTTED_ROWS).astype(np.intp)]
                is_whole = len(rows) == table.n_rows
                rows = table.sample(PLOTTED_ROWS, parameters.random_state) if is_whole else spread
            scores = yield from self.scores(rows)
            values = {PREDICTION: scores.predictions, ERROR: scores.errors, LEADER: scores.leaders}[
                sort
            ]
            if sort == ERROR:
                note = f"{'Worst' if descending else 'Best'} predictions first. {note}"
        elif sort >= 0:
            values = pick(table.features, sort).coordinates()[rows]
        elif sort == ACTUAL and pairing.target:
            values = pairing.target.coordinates()[rows]
        else:
            values = rows
        order = np.argsort(-values if descending else values, kind="stable")
        note = f"{pairing.doubt} {note}".lstrip()
        return Order(rows[order], sort, descending, note, scores and scores.take(order))

    def _matches(self) -> Ints:
        parameters, selection = self.parameters, self.session.settings["selection"]
        targets = {each.title: each for each in self.targets.features} if self.targets else {}
        if actual := pair(self.targets, self.outputs, self.output).target:
            targets["Actual"] = actual
        rows = search(self.table, parameters.search, targets)
        return np.intersect1d(rows, selection) if parameters.only_selected and selection else rows

    def _page(self) -> Steps[wire.TablePage]:
        order: Order = self._order.result
        page = min(self.parameters.page, max(0, len(order.rows) - 1) // PAGE_SIZE)
        places = np.arange(page * PAGE_SIZE, min((page + 1) * PAGE_SIZE, len(order.rows)))
        if order.scores:
            scores = order.scores.take(places)
        else:
            scores = yield from self.scores(order.rows[places])
        features = range(min(MOST_COLUMNS, len(self.table.features)))
        return {
            **self._cells(scores, features, order.note),
            "page": page,
            "total": len(order.rows),
            "sort": order.sort,
            "is_descending": order.is_descending,
        }
