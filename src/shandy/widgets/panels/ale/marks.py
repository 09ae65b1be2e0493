"""On ALE's curve: the row's own step, and the curves of the selection and the rest."""

from collections.abc import Sequence
from functools import partial
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps
from shandy.methods.ale import AleResult, Curve, compute_own_effects
from shandy.widgets.panels.ale.curve import AleCurve
from shandy.widgets.panels.axis import SharedAxis
from shandy.widgets.panels.focus import Edited, Focus
from shandy.widgets.panels.selection import SelectionView
from shandy.widgets.runtime.wire import F64
from shandy.widgets.terms import Terms


class LocalEffect(TypedDict):
    """One row's own step, as heights at points of the axis; at none if its value is missing."""

    label: str
    points: list[int]
    values: F64


class AleMarks(TypedDict):
    feature: int
    own: LocalEffect | None
    selected: F64 | None
    rest: F64 | None


class AleMarking(SelectionView[AleMarks, AleMarks]):
    slot = "ale_marks"

    curve: AleCurve
    row: Edited

    def compute(self) -> Steps[AleMarks]:
        result, marks = self.curve.result, self._marks(None)
        if self.row.row is not None:
            (marks,) = yield from self._own_steps([self.row.focus(self.table)])
        if self.selection and result.local is not None and len(result.values):
            marks["selected"], marks["rest"] = (
                _at_same_level(each, result)
                for each in result.compare(self.selection, self.brush.among)
            )
        return marks

    def share_rows(self, terms: Terms) -> Steps[list[AleMarks]]:
        marks, live = (yield from self._own_steps(terms.traced)), self.curve.payload["curve"]
        if terms.keeps_plotted or not live:
            return marks
        if not len(self.curve.shared_axis):
            return []
        axis = self.curve.shared_bins.axis
        shared = partial(_shared_step, axis=axis, has_missing=self.curve.shares_missing)
        return [self._marks(mark["own"] and shared(mark["own"])) for mark in marks]

    def _own_steps(self, foci: Sequence[Focus]) -> Steps[list[AleMarks]]:
        result, points = self.curve.result, np.array([focus.point for focus in foci])
        steps = yield from compute_own_effects(self.model, self.curve.parameters, result, points)
        marks = [self._marks(None) for _ in foci]
        for mark, focus, own in zip(marks, foci, steps, strict=True):
            if own:
                mark["own"] = {
                    "label": focus.name,
                    "points": own.points.tolist(),
                    "values": own.values,
                }
            elif result.missing is not None and np.isnan(
                self.table.at(mark["feature"]).read(focus.point[None])[0]
            ):
                mark["own"] = {"label": focus.name, "points": [], "values": np.empty(0)}
        return marks

    def _marks(self, own: LocalEffect | None) -> AleMarks:
        feature = self.position(self.curve.result.axes[0].name)
        return {"feature": feature, "own": own, "selected": None, "rest": None}


def _at_same_level(curve: Curve, overall: AleResult) -> Floats:
    """Only where it has rows, and there as high as the overall curve: its level means nothing.

    Multipliers keep their level, which is 1 at the base.
    """
    rows, (edges,) = curve.counts, overall.edge_places
    is_met = rows > 0
    if len(rows) < len(edges):
        by_step = is_met.repeat(np.diff(edges))
        is_met = np.append(by_step, False) | np.append(False, by_step)
        rows = np.append(rows, 0) + np.append(0, rows)
    if overall.ratio:
        return np.where(is_met, curve.values, np.nan)
    shift = np.average((overall.values - curve.values)[edges], weights=rows) if rows.any() else 0
    return np.where(is_met, curve.values + shift, np.nan)


def _shared_step(own: LocalEffect, axis: SharedAxis, *, has_missing: bool) -> LocalEffect | None:
    if not own["points"]:
        return own if has_missing else None
    live = axis.live[own["points"]]
    points = axis.nearest(live)
    if axis.owners is None:
        points = np.unique(points)
        values = np.interp(axis.points[points], live, own["values"])
    else:
        is_named = (points >= 0) & (axis.weights[own["points"], points] == 1)
        points, values = points[is_named], own["values"][is_named]
    return {**own, "points": points.tolist(), "values": values} if len(points) > 1 else None
