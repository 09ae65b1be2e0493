"""More ICE lines: the row's, the pinned row's, and those of selected rows that the sample lacks."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps
from shandy.data.table.grids import level_index
from shandy.widgets.panels.axis import places
from shandy.widgets.panels.focus import Edited, Focus, Pinned, TableView
from shandy.widgets.panels.ice.lines import IceLines
from shandy.widgets.panels.rows.names import Rows, rows_view
from shandy.widgets.panels.selection import SelectionView
from shandy.widgets.runtime.wire import F64
from shandy.widgets.terms import Terms


class Mark(TypedDict):
    """One row's own line, and its place on it; ``x`` is None for a value that is not plotted."""

    role: Literal["row", "pinned"]
    feature: int
    label: str
    curve: F64
    x: float | None
    is_missing: bool
    y: float


class AddedLines(TypedDict):
    """Selected rows that the sample lacks, on the grid ``coordinates``; see `Added`."""

    feature: int
    coordinates: F64
    rows: Rows
    curves: F64
    weights: F64 | None


class IceMarks(TableView[list[Mark], list[Mark]]):
    slot = "ice_marks"

    lines: IceLines
    row: Edited
    pin: Pinned

    def compute(self) -> Steps[list[Mark]]:
        if self.row.row is None:
            return []
        return (yield from self._marks([self.row.focus(self.table)]))[0]

    def share_rows(self, terms: Terms) -> Steps[list[list[Mark]]]:
        marks = yield from self._marks(terms.traced)
        if terms.keeps_plotted or self.lines.result.is_pair:
            return marks
        return [list(map(self._shared, some)) for some in marks if len(self.lines.shared_axis)]

    def _marks(self, foci: Sequence[Focus]) -> Steps[list[list[Mark]]]:
        """For each focus its line, after that of any pinned row."""
        if self.lines.result.is_pair:
            return [[] for _ in foci]
        pinned = self.pin.pinned_focus(self.table)
        foci = [pinned, *foci] if pinned else foci
        curves, heights = yield from self.lines.own_curves(np.array([each.point for each in foci]))
        marks = list(map(self._mark, foci, curves, heights))
        first: list[Mark] = [{**marks.pop(0), "role": "pinned"}] if pinned else []
        return [[*first, mark] for mark in marks]

    def _mark(self, focus: Focus, curve: Floats, prediction: float) -> Mark:
        (axis,), feature = self.lines.result.axes, self.lines.feature
        own, x = feature.read(focus.point[None]), None
        if feature in self.table.variables:
            pass  # no one value of it is the row's, so its prediction is on no curve
        elif feature.is_categorical:
            (level,) = level_index(axis.coordinates, own)
            x = float(level) if level >= 0 else None
        elif len(axis) and axis.coordinates[0] <= own[0] <= axis.coordinates[-1]:
            x = float(places(feature, axis, own)[0])
        return {
            "role": "row",
            "feature": feature.position,
            "label": focus.name,
            "curve": curve,
            "x": x,
            "is_missing": bool(np.isnan(own[0])) and len(curve) > len(axis) > 0,
            "y": prediction,
        }

    def _shared(self, live: Mark) -> Mark:
        x, points = live["x"], self.lines.shared_axis.points
        if x is not None and self.lines.shared_axis.owners is not None:
            x = float(self.lines.shared_axis.owners[int(x)])
        return {
            **live,
            "curve": self.lines.shared_curves(live["curve"]),
            "x": x if x is not None and points[0] <= x <= points[-1] else None,
            "is_missing": live["is_missing"] and self.lines.shares_missing,
        }


class IceAdded(SelectionView[AddedLines | None, AddedLines | None]):
    slot = "ice_added"

    lines: IceLines

    def compute(self) -> Steps[AddedLines | None]:
        rows, weights = self.lines.added(self.selection)
        result = self.lines.result
        fits = len(rows) * (len(result.axes[0]) + 2) <= self.model.budget.allowance
        if result.is_pair or not (len(rows) and fits):
            return None
        curves, _ = yield from self.lines.own_curves(self.table.points(rows))
        return {
            "feature": self.lines.feature.position,
            "coordinates": self.lines.result.axes[0].coordinates,
            "rows": rows_view(self.table, rows),
            "curves": curves,
            "weights": weights,
        }

    def share(self, terms: Terms) -> AddedLines | None:
        return self.payload if terms.keeps_plotted else None
