"""ALE, with the marked row's own step and the curves of the selection and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.methods.ale import AleParameters, AleResult, Curve, compute_ale, compute_own_effects
from shandy.widgets import wire
from shandy.widgets.controllers.base import POINT_KEYS, TableController
from shandy.widgets.controllers.focus import Focus
from shandy.widgets.controllers.ice import sliced
from shandy.widgets.payloads.ale import ale_view
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import keys_of


@dataclass(frozen=True, kw_only=True, eq=False)
class AleSettings(AleParameters):
    related: bool = parameter(
        True, Flag(), "Related features", AleParameters.specs()["related"].doc
    )
    sliced: bool = sliced()
    spread: bool = parameter(
        False,
        Flag(),
        "Spread of rows",
        "Show how much the rows' own local effects vary in each bin.",
    )


class AleController(TableController[AleSettings]):
    prefix = "ale"
    kind = AleSettings
    resets: ClassVar = dict.fromkeys(("feature", "ale.bins", "ale.binning"), ("ale.grid",))

    def jobs(self) -> list[Job]:
        self._curve = Job(
            "ale",
            keys_of("ale", AleParameters),
            lambda: compute_ale(self.session.model, self.parameters),
            lambda result: ale_view(result, self.table),
        )
        return [
            self._curve,
            Job(
                "ale_marks",
                (*POINT_KEYS, "selection", "brush.among", "brush.asked"),
                self._current_marks,
                after=self._curve,
            ),
        ]

    def marks(self, foci: Sequence[Focus]) -> Steps[list[wire.AleMarks]]:
        """For each focus its own step."""
        result: AleResult = self._curve.result
        points = np.array([focus.point for focus in foci])
        steps = yield from compute_own_effects(self.session.model, self.parameters, result, points)
        marks = [self._no_marks() for _ in foci]
        for mark, focus, own in zip(marks, foci, steps, strict=True):
            if own:
                mark["own"] = {
                    "label": focus.name,
                    "points": own.points.tolist(),
                    "values": own.values,
                }
            elif result.missing is not None and np.isnan(focus.point[mark["feature"]]):
                mark["own"] = {"label": focus.name, "points": [], "values": np.empty(0)}
        return marks

    def _no_marks(self) -> wire.AleMarks:
        feature = self.position(self._curve.result.axes[0].name)
        return {"feature": feature, "own": None, "selected": None, "rest": None}

    def _current_marks(self) -> Steps[wire.AleMarks]:
        result: AleResult = self._curve.result
        settings, marks = self.session.settings, self._no_marks()
        if settings["row"] is not None:
            (marks,) = yield from self.marks([Focus.current(self.table, settings)])
        if settings["selection"] and result.local is not None and len(result.values):
            marks["selected"], marks["rest"] = (
                _at_same_level(each, result)
                for each in result.compare(settings["selection"], settings.get("brush.among"))
            )
        return marks


def _at_same_level(curve: Curve, overall: AleResult) -> Floats:
    """Only where it has rows, and there as high as the overall curve: its level means nothing."""
    rows, (edges,) = curve.counts, overall.edge_places
    is_met = rows > 0
    if len(rows) < len(edges):
        by_step = is_met.repeat(np.diff(edges))
        is_met = np.append(by_step, False) | np.append(False, by_step)
        rows = np.append(rows, 0) + np.append(0, rows)
    shift = np.average((overall.values - curve.values)[edges], weights=rows) if rows.any() else 0
    return np.where(is_met, curve.values + shift, np.nan)
