"""LIME for the current row, for the pinned row, and over many rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.methods.lime import (
    LimeAllResult,
    LimeParameters,
    LimeResult,
    NeighborhoodParameters,
    compute_lime,
    compute_lime_all,
)
from shandy.widgets import wire
from shandy.widgets.controllers.base import TableController, Translation
from shandy.widgets.controllers.focus import Focus
from shandy.widgets.payloads.lime import MOST_BARS, lime_view
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import keys_of

OVERVIEW_ROWS = 100
OVERVIEW_BARS = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class LimeSettings(LimeParameters):
    overview: bool = parameter(
        False,
        Flag(),
        "Many rows",
        f"Also explain a sample of {OVERVIEW_ROWS} rows, for the importance of each feature and a "
        "few representative rows.",
    )


class LimeController(TableController[LimeSettings]):
    prefix = "lime"
    kind = LimeSettings

    def jobs(self) -> list[Job]:
        self._predicted: int | None = None
        self._own = Job(
            "lime", (*keys_of("lime", LimeParameters), "edits"), self._explain, self._view
        )
        return [
            self._own,
            Job(
                "pinned",
                ("pinned", "pinned_edits"),
                self._explain_pinned,
                lambda result: self._view(result, self._pinned),
                after=self._own,
                is_wanted=lambda: self.session.settings["pinned"] is not None,
            ),
            Job(
                "overview",
                keys_of("lime", NeighborhoodParameters),
                self._explain_many,
                self._overview,
                is_wanted=lambda: self.session.settings["lime.overview"],
                is_background=True,
            ),
        ]

    def translations(self) -> Mapping[str, Translation]:
        return {"lime.view_features": self.feature_names()}

    def _explain(self) -> Steps[LimeResult]:
        focus = Focus.current(self.table, self.session.settings)
        self._predicted = None
        point = focus.point if focus.is_edited else None
        result = yield from compute_lime(self.session.model, self.parameters, point)
        if self.outputs.follows_prediction:  # by now its answer is known
            self._predicted = int((yield from self.model.predicted_classes(focus.point[None]))[0])
        return result

    @property
    def _pinned(self) -> Focus:
        settings = self.session.settings
        return Focus.of(self.table, settings["pinned"], settings["pinned_edits"])

    def _explain_pinned(self) -> Steps[LimeResult]:
        parameters = replace(
            self.parameters,
            row=self.session.settings["pinned"],
            output=self._own.result.output,
            n_features=MOST_BARS,
            view_features=None,
            width_path=False,
        )
        focus = self._pinned
        return compute_lime(
            self.session.model, parameters, focus.point if focus.is_edited else None
        )

    def _view(self, result: LimeResult, focus: Focus | None = None) -> wire.LimeView:
        is_pinned = focus is not None
        focus = focus or Focus.current(self.table, self.session.settings)
        view = lime_view(
            result,
            self.position,
            output=self.outputs.labels.index(result.output),
            instance=focus.name,
            is_tree=self.parameters.surrogate == "tree",
            is_edited=focus.is_edited,
            predicted=self._predicted,
        )
        if focus.is_edited and not is_pinned:
            edits = ", ".join(
                f"{each.title} {each.label(focus.original[each.position])} → "
                f"{each.label(focus.point[each.position])}"
                for each in map(self.table.feature, self.session.settings["edits"])
            )
            view["notes"].insert(0, f"Edited: {edits}.")
        return view

    def _explain_many(self) -> Steps[LimeAllResult]:
        rows = self.table.sample(OVERVIEW_ROWS, self.parameters.random_state)
        parameters = NeighborhoodParameters.shared_with(self.parameters)
        return compute_lime_all(self.session.model, parameters, rows)

    def _overview(self, result: LimeAllResult) -> wire.Overview:
        bars: list[wire.Bar] = [
            {
                "feature": self.position(name),
                "prefix": "",
                "name": self.table.feature(name).title,
                "value": "",
                "weight": size,
                "margin": 0.0,
                "is_unsure": False,
                "is_constant": False,
            }
            for name, size in result.importance.head(OVERVIEW_BARS).items()
        ]
        rows = result.pick().index.to_numpy()
        picks: list[wire.RowName] = [
            {"row": int(row), "label": label}
            for row, label in zip(rows, self.table.row_labels(rows), strict=True)
        ]
        return {"bars": bars, "picks": picks, "n_rows": len(result.weights)}
