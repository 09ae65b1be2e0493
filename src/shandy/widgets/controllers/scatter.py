"""The rows as points on any two columns, and the current row's place among them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Steps
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.data.table.grids import frequent_levels, level_index
from shandy.data.table.table import Table
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import Scores, score_rows, scores_of
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets import wire
from shandy.widgets.controllers.base import POINT_KEYS, TABLE_KEYS, TableController, pick
from shandy.widgets.controllers.focus import PLOTTED_ROWS, Focus
from shandy.widgets.controllers.rows import ScoringController, column_key
from shandy.widgets.payloads.ice import rows_view
from shandy.widgets.payloads.table import ACTUAL, ERROR, POSITION, PREDICTION
from shandy.widgets.runtime.job import Job

NOT_PLOTTED = 65_535
MOST_LEVELS = 14
NEED_THE_MODEL = (PREDICTION, ERROR)


@dataclass(frozen=True, kw_only=True, eq=False)
class ScatterSettings(TableParameters):
    x: int | None = column_key("Across")
    y: int | None = column_key("Up")


@dataclass(frozen=True, eq=False)
class Points:
    """``places`` has the position of each of ``rows`` on each of ``axes``."""

    keys: list[int]
    axes: list[wire.Axis]
    rows: Ints
    places: Floats

    @property
    def has_diagonal(self) -> bool:
        are_numbers = all(axis["scale"] == "number" for axis in self.axes)
        return set(self.keys) == {ACTUAL, PREDICTION} and are_numbers

    def spanning(self, places: Floats) -> "Points":
        """With axes that end just beyond these places."""
        spans = [places.ravel()] * 2 if self.has_diagonal else places.T
        axes: list[wire.Axis] = [
            axis if axis["scale"] == "category" else {**axis, "positions": _ends(span)}
            for axis, span in zip(self.axes, spans, strict=True)
        ]
        return replace(self, axes=axes)

    def units(self, places: Floats) -> wire.U16:
        """Places as they travel."""
        low, high = np.array([axis["positions"][[0, -1]] for axis in self.axes]).T
        shares = np.clip((places - low) / np.where(high > low, high - low, 1), 0, 1)
        units = np.where(np.isfinite(places), np.rint(shares * (NOT_PLOTTED - 1)), NOT_PLOTTED)
        return units.astype(np.uint16)


class ScatterController(ScoringController[ScatterSettings]):
    prefix = "rows"
    kind = ScatterSettings
    is_public = False

    def jobs(self) -> list[Job]:
        self._points = Job("scatter", (*TABLE_KEYS, "rows.x", "rows.y"), self._scatter, self.view)
        return [self._points, Job("spot", POINT_KEYS, self._spot, after=self._points)]

    def view(self, points: Points) -> wire.Scatter:
        x, y = points.units(points.places).T
        is_shown_scale = self.model is self.session.model
        return {
            "axes": points.axes,
            "keys": points.keys,
            "rows": rows_view(self.table, points.rows),
            "x": x,
            "y": y,
            "has_diagonal": points.has_diagonal,
            "output": self.output,
            "response_method": self.parameters.response_method if is_shown_scale else "auto",
            "crowd": None,
        }

    def place_of(self, focus: Focus) -> Steps[Floats]:
        """Where a row is on the two axes."""
        keys, points, standings = self._points.result.keys, focus.point[None], None
        answers = yield from self.model.predict_all(points)
        if ERROR in keys:
            standings = yield from self.model.decide_points(points, answers)
        rows, columns = np.array([focus.position or 0]), self._columns
        scores = scores_of(answers, self.outputs, self.targets, rows, self.output, standings)
        place = []
        for key in keys:
            if key >= 0:
                place.append(_feature_column(self.table.features[key], focus.point[key, None])[1])
            elif key != PREDICTION and focus.position is None:
                place.append(np.array([np.nan]))
            else:
                place.append(columns.read(key, rows, scores)[1])
        return np.concatenate(place)

    @property
    def _columns(self) -> "_Columns":
        return _Columns(self.model, self.targets, self.output)

    def _scatter(self) -> Steps[Points]:
        parameters, columns = self.parameters, self._columns
        usual = [POSITION, PREDICTION]
        if target := columns.target:
            usual = [PREDICTION, ACTUAL] if columns.has_classes else [ACTUAL, PREDICTION]
        keys = [
            default if key is None or (key in (ACTUAL, ERROR) and not target) else key
            for key, default in zip((parameters.x, parameters.y), usual, strict=True)
        ]
        rows = self.table.sample(PLOTTED_ROWS, parameters.random_state)
        scores = yield from score_rows(self.model, self.targets, rows, self.output)
        axes, sides = zip(*(columns.read(key, rows, scores) for key in keys), strict=True)
        places = np.column_stack(sides)
        return Points(keys, list(axes), rows, places).spanning(places)

    def _spot(self) -> Steps[wire.U16]:
        points: Points = self._points.result
        focus = Focus.current(self.table, self.session.settings)
        return points.units((yield from self.place_of(focus)))


def rows_in_box(view: TableController[Any], box: wire.BrushedBox) -> Steps[Ints]:
    """All the rows of the table that lie in a part of the scatter, whether drawn or not."""
    seen = replace(view.parameters, output=None, response_method=box["response_method"])
    columns = _Columns(view.session.models.get(seen), view.targets, box["output"])
    rows, scores = np.arange(view.table.n_rows), None
    is_inside = np.ones(len(rows), dtype=bool)
    sides = zip(box["keys"], box["limits"], strict=True)
    for key, (low, high) in sorted(sides, key=lambda side: side[0] in NEED_THE_MODEL):
        if key in NEED_THE_MODEL and scores is None:
            if len(rows) > PLOTTED_ROWS:  # ask only about those that the other axis has left
                rows, is_inside = rows[is_inside], is_inside[is_inside]
            if not len(rows):
                break
            scores = yield from score_rows(columns.model, view.targets, rows, columns.output)
        places = columns.read(key, rows, scores)[1]
        is_inside &= (places >= low) & (places <= high)
    return rows[is_inside]


@dataclass(frozen=True)
class _Columns:
    """What can be plotted: the features, and the columns that shandy adds."""

    model: TableModel
    targets: Table | None
    output: int

    @property
    def target(self) -> Feature | None:
        return pair(self.targets, self.model.outputs, self.output).target

    @property
    def has_classes(self) -> bool:
        return bool(self.model.outputs.rivals(self.output))

    def read(self, key: int, rows: Ints, scores: Scores | None) -> tuple[wire.Axis, Floats]:
        if key >= 0:
            feature = pick(self.model.table.features, key)
            return _feature_column(feature, feature.coordinates(rows))
        if key == ACTUAL and (target := self.target):
            axis, places = _feature_column(
                target, target.coordinates(rows), are_levels=self.has_classes
            )
            return {**axis, "title": "Actual"}, places
        title, places = "Row position", rows.astype(np.float64)
        if scores and key == PREDICTION:
            title, places = self.model.outputs.title(self.output), scores.predictions
        elif scores and key == ERROR:
            title, places = "Error", scores.errors
        return {"title": title, "scale": "number", "positions": np.empty(0), "labels": []}, places


def _feature_column(
    feature: Feature, coordinates: Floats, *, are_levels: bool = False
) -> tuple[wire.Axis, Floats]:
    axis: wire.Axis = {
        "title": feature.title,
        "scale": feature.scale,
        "positions": np.empty(0),
        "labels": [],
    }
    if not (are_levels or feature.is_categorical):
        return axis, feature.axis(coordinates)
    levels = frequent_levels(feature, MOST_LEVELS)
    labels, places = feature.labels(levels), level_index(levels, coordinates).astype(np.float64)
    n_rarer = len(feature.distinct()[0]) - len(levels)
    places[places < 0] = len(labels) if n_rarer else np.nan
    labels += [f"({n_rarer:,} more)"] * (n_rarer > 0)
    places[np.isnan(coordinates)] = len(labels)
    labels += [MISSING] * (feature.summary.n_missing > 0)
    positions = np.arange(float(len(labels)))
    return {**axis, "scale": "category", "positions": positions, "labels": labels}, places


def _ends(places: Floats) -> Floats:
    """Round numbers just beyond the lowest and the highest."""
    finite = places[np.isfinite(places)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    step = (high - low) / 1000 or abs(low) / 10 or 1.0
    step = 10 ** np.floor(np.log10(step))
    return np.array([step * (np.ceil(low / step) - 1), step * (np.floor(high / step) + 1)])
