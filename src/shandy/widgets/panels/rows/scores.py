"""How well the rows are predicted: what the table and the scatter share."""

from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Ints
from shandy.core.cache import cached
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.core.parameters import parameter
from shandy.core.rules import Whole
from shandy.core.steps import Steps
from shandy.data.labels import name_text
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.diagnostics.scores import Scores, score_rows
from shandy.models.outputs import Outputs, TargetClass
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import PLOTTED_ROWS, Tables, TableView
from shandy.widgets.runtime.controls import Changes, HasChanged
from shandy.widgets.runtime.models import Scales
from shandy.widgets.runtime.settings import Key
from shandy.widgets.runtime.view import R, V

POSITION, PREDICTION, ACTUAL, ERROR, LEADER, WEIGHT = range(-1, -7, -1)
"""The keys of the columns that shandy adds."""
ADDED = dict(zip(("Row", "Prediction", "Actual", "Error", "Predicted", "Weight"), count(-1, -1)))
"""Their keys, by the names that they have in code."""
WORST_ROWS = 20


class ColumnKey(Whole):
    """A column's name passes too, until `settle_columns` finds its key."""

    def _check(self, name: str, value: Any) -> Any:
        return value if isinstance(value, str) else super()._check(name, value)


def column_key(label: str) -> Any:
    rule = ColumnKey(WEIGHT, 10**9, none="auto")
    return parameter(None, rule, label, "A column of the row table.")


def _keys_by_name(table: Table) -> dict[str, int]:
    return ADDED | {each.title: each.position for each in table.columns}


def column_name(table: Table, key: int | None) -> str | int | None:
    """The key itself, if one of the user's columns has taken its name."""
    return next((name for name, each in _keys_by_name(table).items() if each == key), key)


def settle_columns(board: Tables, _: HasChanged) -> Changes:
    changes: dict[object, int] = {}
    for key, name in board.settings.values.items():
        if isinstance(name, str) and isinstance(board.settings.specs[key].rule, ColumnKey):
            if name not in (known := _keys_by_name(board.model.table)):
                cure = suggestion(name, known)
                raise ShandyError(f"There is no column {shorten(repr(name))}: {cure}")
            changes[Key(key)] = known[name]
    return changes


def error_title(table: Table) -> str:
    return "Error" if table.weights is None else "Weighted error"


def class_title(outputs: Outputs, output: int) -> str:
    """The heading of a class's column, such as "P(yes)"."""
    letter = {"probability": "P", "log-odds": "Log-odds"}.get(outputs.response, "Score")
    label = outputs.labels[output]
    return f"{letter}({name_text(label.label if isinstance(label, TargetClass) else label)})"


@cached
def weight_column(table: Table) -> Feature | None:
    """In the user's units."""
    if table.weights is None:
        return None
    return Table.open(pd.DataFrame({"Weight": table.weights * table.weight_unit})).features[0]


def n_plotted(model: TableModel) -> int:
    """How many rows are predicted for the scatter, and for the order of the row table."""
    return model.budget.afford(
        min(PLOTTED_ROWS, model.table.n_rows), WORST_ROWS, 1 + model.deciding_cost
    )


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

    def plotted_rows(self) -> Ints:
        return self.table.sample(n_plotted(self.model), self.parameters.random_state)

    def scores(self, rows: Ints) -> Steps[Scores]:
        return score_rows(self.scorer, self.model.targets, rows, self.output)

    def worst_rows(self) -> Steps[Ints]:
        """None are worst where no errors are known."""
        scores = yield from self.scores(self.plotted_rows())
        order = np.argsort(-scores.weighted_errors(self.table), kind="stable")[:WORST_ROWS]
        return scores.rows[order[np.isfinite(scores.errors[order])]]


class WorstRows(ScoringView[Ints, None]):
    slot = "worst"

    def compute(self) -> Steps[Ints]:
        return self.worst_rows()
