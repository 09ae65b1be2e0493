"""LIME over many rows: each feature's importance, and a few representative rows."""

from typing import TypedDict

from shandy.core.steps import Steps
from shandy.data.labels import feature_title
from shandy.methods.lime import LimeAllResult, NeighborhoodParameters, compute_lime_all
from shandy.widgets.panels.focus import TableView
from shandy.widgets.panels.lime.bars import LIME, OVERVIEW_ROWS
from shandy.widgets.panels.lime.payload import Bar
from shandy.widgets.runtime.wire import RowName

OVERVIEW_BARS = 12


class Overview(TypedDict):
    bars: list[Bar]
    picks: list[RowName]
    n_rows: int


class LimeOverview(TableView[LimeAllResult, Overview]):
    slot = "overview"
    switch = LIME.overview
    is_background = True

    parameters: NeighborhoodParameters

    def compute(self) -> Steps[LimeAllResult]:
        rows = self.table.sample(OVERVIEW_ROWS, self.parameters.random_state)
        return compute_lime_all(self.model, self.parameters, rows)

    def present(self, result: LimeAllResult) -> Overview:
        bars: list[Bar] = [
            {
                "feature": self.position(result.groups.get(name, (name,))[0]),
                "prefix": "",
                "name": feature_title(name),
                "value": "",
                "weight": size,
                "margin": 0.0,
                "is_unsure": False,
                "is_constant": False,
            }
            for name, size in result.importance.head(OVERVIEW_BARS).items()
        ]
        rows = result.pick().index.to_numpy()
        picks: list[RowName] = [
            {"row": int(row), "label": label}
            for row, label in zip(rows, self.table.row_labels(rows), strict=True)
        ]
        return {"bars": bars, "picks": picks, "n_rows": len(result.weights)}
