"""The rows as points on any two columns, and the current row's place among them."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import Parameters
from shandy.core.steps import Steps
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.data.table.grids import frequent_levels, level_index
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import Scores, scores_of
from shandy.models.table_model import TableModel
from shandy.widgets.panels.axis import Axis, sent_labels
from shandy.widgets.panels.focus import Edited, Focus, TableView
from shandy.widgets.panels.rows.names import Rows, rows_view
from shandy.widgets.panels.rows.points import PointCrowd, Points, shared_points
from shandy.widgets.panels.rows.scores import (
    ACTUAL,
    ERROR,
    POSITION,
    PREDICTION,
    ScoringView,
    column_key,
    error_title,
)
from shandy.widgets.runtime.controls import Controls, pick
from shandy.widgets.runtime.settings import keyed
from shandy.widgets.runtime.wire import U16
from shandy.widgets.terms import Terms

MOST_LEVELS = 14
NEED_THE_MODEL = (PREDICTION, ERROR)


@keyed("rows")
class ScatterSettings(Parameters):
    x: int | None = column_key("Across")
    y: int | None = column_key("Up")


SCATTER_CONTROLS = Controls(ScatterSettings, is_public=False)


class Scatter(TypedDict):
    """``x`` and ``y`` run from 0 to 65,534 between an axis' ends; 65,535 is not plotted."""

    axes: list[Axis]
    keys: list[int]
    rows: Rows
    x: U16
    y: U16
    has_diagonal: bool
    output: int
    response_method: str
    crowd: list[PointCrowd] | None


class ScatterPoints(ScoringView[Points, Scatter]):
    slot = "scatter"

    axes: ScatterSettings

    def compute(self) -> Steps[Points]:
        outputs, usual = self.scorer.outputs, [POSITION, PREDICTION]
        if target := pair(self.model.targets, outputs, self.output).target:
            usual = [PREDICTION, ACTUAL] if outputs.rivals(self.output) else [ACTUAL, PREDICTION]
        keys = [
            default if key is None or (key in (ACTUAL, ERROR) and not target) else key
            for key, default in zip((self.axes.x, self.axes.y), usual, strict=True)
        ]
        return self._points(keys)

    def present(self, result: Points) -> Scatter:
        x, y = result.units(result.places).T
        is_shown_scale = self.scorer is self.model
        return {
            "axes": result.axes,
            "keys": result.keys,
            "rows": rows_view(self.table, result.rows),
            "x": x,
            "y": y,
            "has_diagonal": result.has_diagonal,
            "output": self.output,
            "response_method": self.parameters.response_method if is_shown_scale else "auto",
            "crowd": None,
        }

    def share(self, terms: Terms) -> Steps[Scatter]:
        points, _, crowd = yield from self.shared(terms)
        return {**self.present(points), "crowd": crowd}

    def shared(self, terms: Terms) -> Steps[tuple[Points, Floats, list[PointCrowd] | None]]:
        """The points that a file holds, the places of ``terms.traced``, and all other rows."""
        points, keys = self.result, self.result.keys
        if not terms.keeps_plotted:
            # Other axes in place of hidden columns, and of positions, which give the rows' order.
            is_shared = [key < POSITION or key in terms.columns for key in keys]
            spare = (
                [PREDICTION, terms.feature]
                if keys[0] == PREDICTION
                else [terms.feature, PREDICTION]
            )
            points = yield from self._points(np.where(is_shared, keys, spare).tolist())
        rows = np.sort(terms.rows[terms.is_traced(terms.rows)])
        found: list[Floats] = []
        for focus in [*terms.traced, *(Focus.of(self.table, row) for row in rows.tolist())]:
            found.append((yield from self.place_of(focus, points.keys)))  # noqa: PERF401
        own, n_traced = np.reshape(found, (-1, 2)), len(terms.traced)
        if terms.keeps_plotted:
            return points, own[:n_traced], None
        points, own, crowd = shared_points(points, own, terms)
        return replace(points, rows=rows, places=own[n_traced:]), own[:n_traced], crowd

    def place_of(self, focus: Focus, keys: list[int]) -> Steps[Floats]:
        """Where a row is on two axes."""
        model, points, standings = self.scorer, focus.point[None], None
        answers = yield from model.predict_all(points)
        if ERROR in keys:
            standings = yield from model.decide_points(points, answers)
        rows = np.array([focus.position or 0])
        scores = scores_of(answers, model.outputs, model.targets, rows, self.output, standings)
        place = []
        for key in keys:
            if 0 <= key < len(focus.point):
                place.append(_feature_column(self.table.features[key], focus.point[key, None])[1])
            elif key != PREDICTION and focus.position is None:
                place.append(np.array([np.nan]))
            else:
                place.append(plotted_column(model, self.output, key, rows, scores)[1])
        return np.concatenate(place)

    def _points(self, keys: list[int]) -> Steps[Points]:
        rows = self.plotted_rows()
        scores = yield from self.scores(rows)
        columns = [plotted_column(self.scorer, self.output, key, rows, scores) for key in keys]
        places = np.column_stack([side for _, side in columns])
        return Points(keys, [axis for axis, _ in columns], rows, places, is_warped=True).spanning(
            places
        )


class Spot(TableView[U16, U16]):
    slot = "spot"

    scatter: ScatterPoints
    row: Edited

    def compute(self) -> Steps[U16]:
        points, focus = self.scatter.result, self.row.focus(self.table)
        return points.units((yield from self.scatter.place_of(focus, points.keys)))

    def share_rows(self, terms: Terms) -> Steps[list[U16]]:
        points, own, _ = yield from self.scatter.shared(terms)
        return list(points.units(own))


def plotted_column(
    model: TableModel, output: int, key: int, rows: Ints, scores: Scores | None
) -> tuple[Axis, Floats]:
    """A feature, or one of the columns that shandy adds."""
    if key >= 0:
        feature = pick(model.table.columns, key)
        return _feature_column(feature, feature.coordinates(rows))
    if key == ACTUAL and (target := pair(model.targets, model.outputs, output).target):
        are_levels = bool(model.outputs.rivals(output))
        axis, places = _feature_column(target, target.coordinates(rows), are_levels=are_levels)
        return {**axis, "title": "Actual"}, places
    title, places = "Row position", rows.astype(np.float64)
    if scores and key == PREDICTION:
        title, places = model.outputs.title(output), scores.predictions
    elif scores and key == ERROR:
        title, places = error_title(model.table), scores.weighted_errors(model.table)
    return {"title": title, "scale": "number", "positions": np.empty(0), "labels": []}, places


def _feature_column(
    feature: Feature, coordinates: Floats, *, are_levels: bool = False
) -> tuple[Axis, Floats]:
    axis: Axis = {
        "title": feature.title,
        "scale": feature.scale,
        "positions": np.empty(0),
        "labels": [],
    }
    if not (are_levels or feature.is_categorical):
        return axis, feature.axis(coordinates)
    levels = frequent_levels(feature, MOST_LEVELS)
    labels = sent_labels(feature.labels(levels))
    places = level_index(levels, coordinates).astype(np.float64)
    n_rarer = len(feature.distinct()[0]) - len(levels)
    places[places < 0] = len(labels) if n_rarer else np.nan
    labels += [f"({n_rarer:,} more)"] * (n_rarer > 0)
    places[np.isnan(coordinates)] = len(labels)
    labels += [MISSING] * (feature.summary.n_missing > 0)
    positions = np.arange(float(len(labels)))
    return {**axis, "scale": "category", "positions": positions, "labels": labels}, places
