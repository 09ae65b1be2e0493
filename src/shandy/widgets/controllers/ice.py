"""ICE, the lines of the marked rows, and the feature's interaction partners."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.data.table.grids import level_index
from shandy.methods.ice import (
    IceParameters,
    IceResult,
    InteractionParameters,
    InteractionResult,
    compute_ice,
    compute_interactions,
    compute_own_curves,
)
from shandy.methods.ice.shapes import find_center
from shandy.widgets import wire
from shandy.widgets.controllers.base import (
    POINT_KEYS,
    TABLE_KEYS,
    Changes,
    TableController,
    Translation,
    pick,
)
from shandy.widgets.controllers.focus import Focus, added_rows
from shandy.widgets.payloads.axes import places
from shandy.widgets.payloads.ice import ice_view, plotted_curves, rows_view
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import keys_of

SHOWN_PARTNERS = 6


def sliced() -> Any:
    return parameter(
        False, Flag(), "As lines", "Draw a pair's effect as lines, one per slice of the second."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class IceSettings(IceParameters):
    sliced: bool = sliced()
    interactions: bool = parameter(
        False, Flag(), "Find interactions", "Rank the features that interact with this one."
    )


class Seen(NamedTuple):
    """A grid point that was chosen in the browser, and the feature that was on the screen."""

    feature: Hashable
    value: Any


class IceController(TableController[IceSettings]):
    prefix = "ice"
    kind = IceSettings
    resets: ClassVar = {"feature": ("ice.grid", "ice.center"), "ice.grid_size": ("ice.grid",)}

    def jobs(self) -> list[Job]:
        self._curves = Job(
            "ice",
            keys_of("ice", IceParameters),
            lambda: compute_ice(self.session.model, self.parameters),
            lambda result: ice_view(result, self.table),
        )
        return [
            self._curves,
            Job(
                "ice_marks",
                (*POINT_KEYS, "pinned", "pinned_edits"),
                self._current_marks,
                after=self._curves,
            ),
            Job("ice_added", ("selection", "brush.asked"), self._added_lines, after=self._curves),
            Job(
                "partners",
                (*TABLE_KEYS, "feature"),
                self._partners,
                self._partners_view,
                is_wanted=lambda: self.session.settings["ice.interactions"],
                is_background=True,
            ),
        ]

    def settle(self, changed: set[str]) -> Changes:
        if "ice.color_by" in changed and self.parameters.color_by is not None:
            self.table.feature(self.parameters.color_by)
        center = self.parameters.center
        if isinstance(center, Seen):
            is_current = center.feature == self.parameters.feature
            return {"ice.center": center.value if is_current else None}
        return {}

    def translations(self) -> Mapping[str, Translation]:
        def to_browser(center: Any) -> Any:
            result: IceResult | None = self._curves.result
            if center is None or result is None or result.is_pair or not len(result.axes[0]):
                return "mean" if isinstance(center, str) and center == "mean" else None
            feature, (axis,) = self.table.feature(result.feature), result.axes
            try:
                place = find_center(feature, axis, center)
            except ShandyError:  # it is meant for curves that are still to come
                return None
            return "mean" if place is None else [feature.position, axis.coordinates[place]]

        def from_browser(point: Any) -> Any:
            return point if point in ("mean", None) else self._seen(*point)

        return {
            "ice.center": Translation(to_browser, from_browser),
            "ice.color_by": self.feature_names(),
        }

    def actions(self) -> Mapping[str, Callable[[Any], Changes]]:
        def move(point: Any) -> Changes:
            name, value = self._seen(*point)
            return {"edits": {**self.session.settings["edits"], name: value}}

        return {"do.move": move}

    def _seen(self, position: int, coordinate: float) -> Seen:
        feature = pick(self.table.features, position)
        return Seen(feature.name, feature.values(np.array([coordinate]))[0])

    def _added_lines(self) -> Steps[wire.AddedLines | None]:
        result: IceResult = self._curves.result
        table, rows = self.table, added_rows(self.table, self.session.settings)
        if result.is_pair or not len(rows):
            return None
        model, parameters = self.session.model, self.parameters
        own = yield from compute_own_curves(model, parameters, result, table.points(rows))
        return {
            "feature": self.position(result.feature),
            "coordinates": result.axes[0].coordinates,
            "rows": rows_view(table, rows),
            "curves": plotted_curves(result, own.raw, own.raw_missing),
        }

    def marks(self, foci: Sequence[Focus]) -> Steps[list[list[wire.Mark]]]:
        """For each focus its line, after that of any pinned row."""
        result: IceResult = self._curves.result
        if result.is_pair:
            return [[] for _ in foci]
        row, edits = map(self.session.settings.get, ("pinned", "pinned_edits"))
        pinned = [] if row is None else [Focus.of(self.table, row, edits)]
        points = np.array([focus.point for focus in [*pinned, *foci]])
        own = yield from compute_own_curves(self.session.model, self.parameters, result, points)
        curves = plotted_curves(result, own.raw, own.raw_missing)
        marks = [
            self._mark(*each)
            for each in zip([*pinned, *foci], curves, own.predictions, strict=True)
        ]
        for mark in marks[: len(pinned)]:
            mark["role"] = "pinned"
        return [[*marks[: len(pinned)], mark] for mark in marks[len(pinned) :]]

    def _current_marks(self) -> Steps[list[wire.Mark]]:
        if self.session.settings["row"] is None:
            return []
        return (yield from self.marks([Focus.current(self.table, self.session.settings)]))[0]

    def _mark(self, focus: Focus, curve: Floats, prediction: float) -> wire.Mark:
        (axis,) = self._curves.result.axes
        feature = self.table.feature(axis.name)
        own, x = focus.point[feature.position, None], None
        if feature.is_categorical:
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

    def _partners(self) -> Steps[InteractionResult]:
        first = self.table.pick(self.parameters.feature)[0].name
        parameters = InteractionParameters.shared_with(self.parameters, feature=first)
        return compute_interactions(self.session.model, parameters)

    def _partners_view(self, result: InteractionResult) -> list[wire.Partner]:
        leaders = result.to_frame().head(SHOWN_PARTNERS).itertuples(name=None)
        return [
            {"feature": self.position(name), "strength": strength, "h": h}
            for name, strength, h in leaders
            if h >= 0.005
        ]
