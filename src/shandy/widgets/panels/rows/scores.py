"""How well the rows are predicted: what the table and the scatter share."""

from functools import cached_property
from typing import Any

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.parameters import parameter
from shandy.core.rules import Whole
from shandy.core.steps import Steps
from shandy.methods.diagnostics.scores import Scores, score_rows
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import PLOTTED_ROWS, TableView
from shandy.widgets.runtime.models import Scales
from shandy.widgets.runtime.view import R, V

POSITION, PREDICTION, ACTUAL, ERROR, LEADER = range(-1, -6, -1)
"""The keys of the columns that shandy adds."""
WORST_ROWS = 20


def column_key(label: str) -> Any:
    return parameter(None, Whole(LEADER, 10**9, none="auto"), label, "A column of the row table.")


class ScoringView(TableView[R, V]):
    """It compares amounts with y, and so in y's units, whatever scale the other views show."""

    scales: Scales[TableModel]
    parameters: TableParameters

    @cached_property
    def scorer(self) -> TableModel:
        shown = self.model.outputs
        return (
            self.model if shown.are_classes or shown.response != shown.link else self.scales("auto")
        )

    @property
    def output(self) -> int:
        return self.scorer.outputs.find(self.parameters.output)

    def scores(self, rows: Ints) -> Steps[Scores]:
        return score_rows(self.scorer, self.model.targets, rows, self.output)


class WorstRows(ScoringView[Ints, None]):
    slot = "worst"

    def compute(self) -> Steps[Ints]:
        """None are worst where no errors are known."""
        scores = yield from self.scores(
            self.table.sample(PLOTTED_ROWS, self.parameters.random_state)
        )
        order = np.argsort(-scores.errors, kind="stable")[:WORST_ROWS]
        return scores.rows[order[np.isfinite(scores.errors[order])]]
