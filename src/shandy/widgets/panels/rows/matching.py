"""The rows that a query matches, where it may also name the columns that shandy adds."""

import re
from typing import TypedDict

import numpy as np
import pandas as pd

from shandy.core.arrays import Ints
from shandy.core.errors import ModelError, ShandyError
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Text
from shandy.core.steps import Steps
from shandy.data.labels import name_text
from shandy.data.table.feature import Feature
from shandy.data.table.search.query import Query, rows_meeting
from shandy.data.table.table import Table
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import predict_and_decide, scores_of
from shandy.widgets.panels.rows.scores import (
    ScoringView,
    class_title,
    error_title,
    n_plotted,
    weight_column,
)
from shandy.widgets.runtime.settings import keyed
from shandy.widgets.runtime.view import R, V
from shandy.widgets.runtime.wire import U32

MOST_CLASSES = 50
"""Of more, only the class that is shown has a column."""
_BOTH = re.compile(r"\b(?:predicted|actual)\s*(!=|≠|==?)\s*(?:predicted|actual)\b", re.IGNORECASE)


class SearchingView(ScoringView[R, V]):
    def given_columns(self) -> dict[str, Feature]:
        """Those beside X that need no model: y and the weights."""
        targets = self.model.targets
        columns = {each.title: each.unweighted for each in targets.features} if targets else {}
        if actual := pair(targets, self.scorer.outputs, self.output).target:
            columns["Actual"] = actual.unweighted
        if weight := weight_column(self.table):
            columns["Weight"] = weight
        return columns

    def predicted_columns(self, rows: Ints) -> Steps[dict[str, Feature]]:
        """Columns of the whole table, with gaps in all but these rows."""
        outputs, output = self.scorer.outputs, self.output
        answers, standings = np.zeros((0, len(outputs))), None
        if len(rows):
            answers, standings = yield from predict_and_decide(self.scorer, rows)
        scores = scores_of(answers, outputs, self.model.targets, rows, output, standings)
        values: dict[str, object] = {"Predicted": scores.predictions}
        if classes := outputs.rivals(output):
            names = pd.Categorical([name_text(each) for each in classes])
            others = range(len(outputs)) if outputs.are_classes else ()
            shown = [output, *(others if len(others) <= MOST_CLASSES else ())]
            values = {"Predicted": names[scores.leaders]}
            values |= {class_title(outputs, at): answers[:, at] for at in shown}
        values["Prediction"] = scores.predictions
        if scores.pairing.has_errors:
            values["Error"] = scores.errors
            values[error_title(self.table)] = scores.weighted_errors(self.table)
        frame = pd.DataFrame(values, index=rows).reindex(range(self.table.n_rows))
        return {each.title: each for each in Table.open(frame).features}

    def matching(self, query: str, among: Ints | None = None) -> Steps[Ints]:
        """The model is asked only if the query names it, and then about as few rows as can be.

        Rows outside ``among`` may be left out.
        """
        table, given, rows = self.table, self.given_columns(), np.arange(self.table.n_rows)
        unknown = yield from self.predicted_columns(rows[:0])
        own = {each.title.casefold() for each in table.columns}
        if "Error" in unknown and own.isdisjoint(["predicted", "actual", "error"]):
            query = _BOTH.sub(lambda sign: f"Error {'<=' if sign[1][0] == '=' else '>'} 0", query)
        terms = Query(table, given, unknown).terms(query)
        known = [term for term in terms if term.column not in unknown.values()]
        if len(known) == len(terms):
            return rows_meeting(table, terms)
        if among is not None:
            rows = np.sort(among)
        elif table.n_rows > n_plotted(self.model):  # else the table has had them all predicted
            rows = rows_meeting(table, known)
        predicted = yield from self.predicted_columns(rows)
        terms = Query(table, given, predicted).terms(query)
        scored = [term for term in terms if term.column in predicted.values()]
        return rows_meeting(table, known + scored)


@keyed("rows")
class SearchSettings(Parameters):
    search: str = parameter("", Text(), "Search", "Show only the rows that match.")


class Found(TypedDict):
    """How many rows the search has found, and which of those are in the scatter."""

    count: int
    plotted: U32


class Matches(SearchingView[Ints | str | None, Found | None]):
    """The result is a sentence if the query cannot be read, as happens while it is typed.

    It is None if there is no query.
    """

    slot = "matches"

    asked: SearchSettings

    def compute(self) -> Steps[Ints | str | None]:
        if not self.asked.search.strip():
            return None
        try:
            return (yield from self.matching(self.asked.search))
        except ModelError:
            raise
        except ShandyError as refusal:
            return str(refusal)

    def present(self, result: Ints | str | None) -> Found | None:
        if not isinstance(result, np.ndarray) or len(result) == self.table.n_rows:
            return None
        plotted = self.plotted_rows()
        return {"count": len(result), "plotted": np.intersect1d(result, plotted).astype(np.uint32)}
