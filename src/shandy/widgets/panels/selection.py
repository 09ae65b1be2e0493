"""The selected rows, and the brush that is about to select others."""

from typing import Any, TypedDict

import numpy as np

from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule
from shandy.widgets.panels.focus import PLOTTED_ROWS, Tables, TableView
from shandy.widgets.panels.ice.added import added_lines
from shandy.widgets.panels.ice.lines import ICE
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged
from shandy.widgets.runtime.settings import COMMON, keyed, keys_of
from shandy.widgets.runtime.view import R, V, setting
from shandy.widgets.runtime.wire import U32
from shandy.widgets.terms import Terms


class Selection(TypedDict):
    """``among`` counts the drawn rows, if the selection is compared within them."""

    count: int
    weight: float | None
    among: int | None
    plotted: U32


class BrushedBars(TypedDict):
    """The lowest and the highest coordinate of each bar; none for the bar of gaps."""

    feature: int
    limits: list[list[float]]


class BrushedBox(TypedDict):
    """The lowest and the highest position on each axis of a `Scatter`."""

    keys: list[int]
    limits: list[list[float]]
    output: int
    response_method: str


class Brush(TypedDict, total=False):
    """From the browser: the values in ``bars`` or ``box``, or else ``rows`` out of ``among``."""

    rows: list[int]
    among: list[int] | None
    bars: BrushedBars | None
    box: BrushedBox | None


@keyed()
class SelectionSettings(Parameters):
    selection: Any = parameter(
        (),
        Rule(),
        "Selection",
        "The positions of the selected rows, as an ascending list. It also takes a mask, or a "
        "search such as 'age > 40, sex = Female'.",
    )


@keyed("brush")
class BrushSettings(Parameters):
    asked: Brush | None = parameter(None, Rule(), "Brush", "Its rows are still to be found.")
    rule: str | None = parameter(None, Rule(), "Rule", "A query whose rows are still to be found.")
    among: Any = parameter(
        None, Rule(), "Among", "The drawn rows, if the selection was made among their lines."
    )


SELECTION, BRUSH = keys_of(SelectionSettings), keys_of(BrushSettings)


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    if not has_changed(SELECTION.selection):
        return {}
    rows = board.read(SelectionSettings).selection
    if isinstance(rows, str):
        return {SELECTION.selection: [], BRUSH.rule: rows or None}
    rows = () if rows is None else list(rows) if isinstance(rows, set) else rows
    return {SELECTION.selection: np.unique(board.model.table.positions(rows, "selection")).tolist()}


SELECTION_CONTROLS = Controls(
    SelectionSettings,
    resets={COMMON.use_test: (SELECTION.selection,)},
    settle=_settle,
    for_file=lambda _, terms: {} if len(terms.selection) else {SELECTION.selection: ()},
)


class SelectionView(TableView[R, V]):
    """It is out of date as soon as a brush is let go."""

    selection: list[int] = setting(SELECTION.selection)
    brush: BrushSettings


class SelectedRows(SelectionView[Selection, Selection]):
    slot = "selected"

    seed: int = setting(COMMON.random_state)
    n_lines: int | None = setting(ICE.sample_size, absent=0)

    def compute(self) -> Selection:
        rows, among, plotted = self.selection, self.brush.among, np.arange(0)
        weights = self.table.weights
        if rows:
            size = None if self.n_lines is None else max(self.n_lines, PLOTTED_ROWS)
            sampled = np.intersect1d(rows, self.table.sample(size, self.seed))
            lines = self.table.weighted_sample(self.n_lines or None, self.seed)
            plotted = np.union1d(sampled, added_lines(self.table, rows, lines, self.seed).rows)
        return {
            "count": len(rows),
            "weight": None if weights is None else weights[rows].sum() * self.table.weight_unit,
            "among": None if among is None else len(among),
            "plotted": plotted.astype(np.uint32),
        }

    def share(self, terms: Terms) -> Selection:
        held = np.intersect1d(terms.selection, terms.rows).astype(np.uint32)
        return self.payload if terms.keeps_plotted else {**self.payload, "plotted": held}
