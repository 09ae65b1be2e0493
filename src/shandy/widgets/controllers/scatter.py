"""The rows as points on any two columns, and the current row's place among them."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps
from shandy.data.feature import Feature
from shandy.data.grids import frequent_levels, level_index
from shandy.data.text import MISSING
from shandy.methods.scores import Scores, score_rows, scores_of, target_of
from shandy.models.parameters import TableParameters
from shandy.widgets import wire
from shandy.widgets.controllers.base import POINT_KEYS, TABLE_KEYS, TableController, pick
from shandy.widgets.controllers.focus import PLOTTED_ROWS, Focus
from shandy.widgets.controllers.rows import column_key
from shandy.widgets.job import Job
from shandy.widgets.payloads.ice import rows_view
from shandy.widgets.payloads.table import ACTUAL, ERROR, POSITION, PREDICTION

NOT_PLOTTED = 65_535
MOST_LEVELS = 14


@dataclass(frozen=True, kw_only=True, eq=False)
class ScatterSettings(TableParameters):
    x: int | None = column_key("Across")
    y: int | None = column_key("Up")


class ScatterController(TableController[ScatterSettings]):
    prefix = "rows"
    kind = ScatterSettings
    is_public = False

    def jobs(self) -> list[Job]:
        self._points = Job("scatter", (*TABLE_KEYS, "rows.x", "rows.y"), self._scatter)
        return [self._points, Job("spot", POINT_KEYS, self._spot, after=self._points)]

    def _scatter(self) -> Steps[wire.Scatter]:
        parameters, table = self.parameters, self.table
        usual = [POSITION, PREDICTION]
        if self.targets:
            usual = [PREDICTION, ACTUAL] if self.outputs.are_classes else [ACTUAL, PREDICTION]
        keys = [
            default if key is None or (key in (ACTUAL, ERROR) and not self.targets) else key
            for key, default in zip((parameters.x, parameters.y), usual, strict=True)
        ]
        rows = table.sample(PLOTTED_ROWS, parameters.random_state)
        scores = yield from score_rows(self.model, self.targets, rows, self.output)
        axes, places = zip(*(self._column(key, scores) for key in keys), strict=True)
        has_diagonal = set(keys) == {ACTUAL, PREDICTION} and all(
            axis["scale"] == "number" for axis in axes
        )
        if has_diagonal:
            axes[0]["positions"] = axes[1]["positions"] = _ends(np.concatenate(places))
        x, y = map(_units, axes, places)
        return {
            "axes": list(axes),
            "keys": keys,
            "rows": rows_view(table, rows),
            "x": x,
            "y": y,
            "has_diagonal": has_diagonal,
        }

    def _spot(self) -> Steps[wire.U16]:
        scatter: wire.Scatter = self._points.result
        focus = Focus.current(self.table, self.session.settings)
        answers = yield from self.model.predict_all(focus.point[None])
        scores = scores_of(
            answers, self.outputs, self.targets, np.array([focus.position or 0]), self.output
        )
        units = []
        for key, axis in zip(scatter["keys"], scatter["axes"], strict=True):
            place = self._column(key, scores, focus.point)[1]
            if key in (POSITION, ACTUAL, ERROR) and focus.position is None:
                place = np.array([np.nan])
            units.append(_units(axis, place))
        return np.concatenate(units)

    def _column(
        self, key: int, scores: Scores, point: Floats | None = None
    ) -> tuple[wire.Axis, Floats]:
        if key >= 0:
            feature = pick(self.table.features, key)
            coordinates = feature.coordinates(scores.rows) if point is None else point[key, None]
            return _feature_column(feature, feature.title, coordinates, feature.is_categorical)
        if key == ACTUAL and self.targets:
            target = target_of(self.targets, self.output)
            is_levels = target.is_categorical or self.outputs.are_classes
            return _feature_column(target, "Actual", target.coordinates(scores.rows), is_levels)
        title, places = {
            PREDICTION: (self.outputs.title(self.output), scores.predictions),
            POSITION: ("Row position", scores.rows.astype(np.float64)),
        }.get(key, ("Error", scores.errors))
        return {"title": title, "scale": "number", "positions": _ends(places), "labels": []}, places


def _feature_column(
    feature: Feature, title: str, coordinates: Floats, is_levels: bool
) -> tuple[wire.Axis, Floats]:
    if not is_levels:
        places = feature.axis(coordinates)
        return {
            "title": title,
            "scale": feature.scale,
            "positions": _ends(places),
            "labels": [],
        }, places
    levels = frequent_levels(feature, MOST_LEVELS)
    labels, places = feature.labels(levels), level_index(levels, coordinates).astype(np.float64)
    n_rarer = len(feature.distinct()[0]) - len(levels)
    places[places < 0] = len(labels) if n_rarer else np.nan
    labels += [f"({n_rarer:,} more)"] * (n_rarer > 0)
    places[np.isnan(coordinates)] = len(labels)
    labels += [MISSING] * (feature.summary.n_missing > 0)
    return {
        "title": title,
        "scale": "category",
        "positions": np.arange(float(len(labels))),
        "labels": labels,
    }, places


def _ends(places: Floats) -> Floats:
    """Rounded outwards, so that an axis does not give away two rows' exact values."""
    finite = places[np.isfinite(places)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    step = (high - low) / 1000 or abs(low) / 10 or 1.0
    step = 10 ** np.floor(np.log10(step))
    return np.array([step * (np.ceil(low / step) - 1), step * (np.floor(high / step) + 1)])


def _units(axis: wire.Axis, places: Floats) -> wire.U16:
    low, high = axis["positions"][[0, -1]]
    units = np.rint(np.clip((places - low) / (high - low or 1), 0, 1) * (NOT_PLOTTED - 1))
    return np.where(np.isfinite(places), units, NOT_PLOTTED).astype(np.uint16)
