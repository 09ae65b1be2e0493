"""LIME's bars for the current row, and for the pinned row beside them."""

from dataclasses import replace
from typing import cast

from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.methods.lime import LimeParameters, compute_lime
from shandy.methods.lime.results import LimeResult
from shandy.widgets.panels.focus import BY_POSITION, PINNED, Edited, Focus, Pinned, TableView
from shandy.widgets.panels.lime.payload import MOST_BARS, LimeView, lime_view
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.terms import Terms

OVERVIEW_ROWS = 100


@keyed("lime")
class LimeSettings(LimeParameters):
    overview: bool = parameter(
        False,
        Flag(),
        "Many rows",
        f"Also explain a sample of {OVERVIEW_ROWS} rows, for the importance of each feature and a "
        "few representative rows.",
    )


LIME = keys_of(LimeSettings)
LIME_CONTROLS = Controls(
    LimeSettings, translations={LIME.view_features: replace(BY_POSITION, form=list[int] | None)}
)


class LimeBars(TableView[LimeResult, LimeView]):
    slot = "lime"

    parameters: LimeParameters
    row: Edited

    def compute(self) -> Steps[LimeResult]:
        focus, self._predicted = self.row.focus(self.table), cast(int | None, None)
        point = focus.point if focus.is_edited else None
        result = yield from compute_lime(self.model, self.parameters, point)
        if self.model.outputs.follows_prediction:  # by now its answer is known
            self._predicted = int((yield from self.model.predicted_classes(focus.point[None]))[0])
        return result

    def present(self, result: LimeResult) -> LimeView:
        focus = self.row.focus(self.table)
        view = self.bars(result, focus)
        if focus.is_edited:
            edits = ", ".join(
                f"{each.title} {each.label(focus.original[each.position])} → "
                f"{each.label(focus.point[each.position])}"
                for each in map(self.table.feature, self.row.edits)
            )
            view["notes"].insert(0, f"Edited: {edits}.")
        return view

    def share(self, terms: Terms) -> LimeView:
        return self.payload if terms.keeps_plotted else _shared(self.payload)

    def bars(self, result: LimeResult, focus: Focus) -> LimeView:
        return lime_view(
            result,
            self.position,
            output=self.model.outputs.labels.index(result.output),
            instance=focus.name,
            is_tree=self.parameters.surrogate == "tree",
            is_edited=focus.is_edited,
            predicted=self._predicted,
        )


class PinnedBars(TableView[LimeResult, LimeView]):
    slot = "pinned"
    switch = PINNED.pinned

    own: LimeBars
    pin: Pinned

    def compute(self) -> Steps[LimeResult]:
        parameters = replace(
            self.own.parameters,
            row=self.pin.pinned,
            output=self.own.result.output,
            n_features=MOST_BARS,
            view_features=None,
            width_path=False,
        )
        self._focus = focus = Focus.of(self.table, self.pin.pinned, self.pin.pinned_edits)
        return compute_lime(self.model, parameters, focus.point if focus.is_edited else None)

    def present(self, result: LimeResult) -> LimeView:
        return self.own.bars(result, self._focus)

    def share(self, terms: Terms) -> LimeView:
        return self.payload if terms.keeps_plotted else _shared(self.payload)


def _shared(live: LimeView) -> LimeView:
    if not live["neighborhood"]:
        return live
    note = "The samples are left out of this file: they hold other rows’ values."
    return {**live, "neighborhood": None, "notes": [*live["notes"], note]}
