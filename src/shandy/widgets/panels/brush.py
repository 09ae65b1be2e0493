"""From what was dragged over in a chart to the rows that it selects."""

from collections.abc import Sequence

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.steps import Steps
from shandy.data.table.feature import Feature
from shandy.methods.diagnostics.scores import score_rows
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import PLOTTED_ROWS, TableView
from shandy.widgets.panels.rows.scatter import NEED_THE_MODEL, plotted_column
from shandy.widgets.panels.rows.scores import n_plotted
from shandy.widgets.panels.selection import BRUSH, SELECTION, Brush, BrushedBox, BrushSettings
from shandy.widgets.runtime.controls import Controls, pick
from shandy.widgets.runtime.models import Scales
from shandy.widgets.runtime.settings import COMMON
from shandy.widgets.runtime.view import setting
from shandy.widgets.runtime.wire import check_form

BRUSH_CONTROLS = Controls(
    BrushSettings,
    is_public=False,
    is_copied=False,
    resets={
        SELECTION.selection: (BRUSH.among,),
        COMMON.use_test: (BRUSH.among, BRUSH.asked, BRUSH.rule),
    },
)


class BrushedRows(TableView[tuple[Ints, Ints | None, None], None]):
    """A brush names the values that were on the screen, so a newer result cannot change it."""

    slot = "brush"
    switch = BRUSH.asked
    decides = (SELECTION.selection, BRUSH.among, BRUSH.asked)

    scales: Scales[TableModel]
    asked: Brush | None = setting(BRUSH.asked)
    seed: int = setting(COMMON.random_state)

    def compute(self) -> Steps[tuple[Ints, Ints | None, None]]:
        brush = self.asked or {}
        rows = self.table.positions(brush.get("rows", []), "selection")
        if bars := brush.get("bars"):
            check_form(
                "A brush's limits", [*filter(None, bars["limits"])], list[tuple[float, float]]
            )
            rows = _rows_in_bars(pick(self.table.features, bars["feature"]), bars["limits"])
        elif box := brush.get("box"):
            check_form("A brush's axes", box["keys"], tuple[int, int])
            check_form(
                "A brush's limits", box["limits"], tuple[tuple[float, float], tuple[float, float]]
            )
            rows = yield from self._rows_in_box(box)
        among = self.table.positions(brush.get("among") or [])
        is_sample = len(rows) > 0 and 0 < len(among) < self.table.n_rows
        return rows, among if is_sample else None, None

    def _rows_in_box(self, box: BrushedBox) -> Steps[Ints]:
        """All the rows of the table that lie in a part of the scatter, whether drawn or not."""
        model, output = self.scales(box["response_method"]), box["output"]
        pick(model.outputs.labels, output)
        rows, scores = np.arange(self.table.n_rows), None
        if model.budget.is_set and any(key in NEED_THE_MODEL for key in box["keys"]):
            rows = self.table.sample(n_plotted(model), self.seed)  # the others are not paid for
        is_inside = np.ones(len(rows), dtype=bool)
        sides = zip(box["keys"], box["limits"], strict=True)
        for key, (low, high) in sorted(sides, key=lambda side: side[0] in NEED_THE_MODEL):
            if key in NEED_THE_MODEL and scores is None:
                if len(rows) > PLOTTED_ROWS:  # ask only about those that the other axis has left
                    rows, is_inside = rows[is_inside], is_inside[is_inside]
                if not len(rows):
                    break
                scores = yield from score_rows(model, model.targets, rows, output)
            places = plotted_column(model, output, key, rows, scores)[1]
            is_inside &= (places >= low) & (places <= high)
        return rows[is_inside]


def _rows_in_bars(feature: Feature, limits: Sequence[Sequence[float]]) -> Ints:
    """A bar with no limits is that of the gaps."""
    coordinates = feature.coordinates()
    is_inside = np.zeros(len(coordinates), dtype=bool)
    for ends in limits:
        is_inside |= (
            (coordinates >= ends[0]) & (coordinates <= ends[1]) if ends else np.isnan(coordinates)
        )
    return np.flatnonzero(is_inside)
