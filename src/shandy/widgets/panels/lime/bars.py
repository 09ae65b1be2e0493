"""LIME's bars for the current row, and for the pinned row beside them."""

import copy
import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps, run
from shandy.data.table.table import Table
from shandy.data.table.text.columns import text_columns
from shandy.methods.lime import LimeParameters, compute_lime
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.results import LimeResult
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import (
    BY_POSITION,
    PINNED,
    Edited,
    Focus,
    Pinned,
    Tables,
    TableView,
)
from shandy.widgets.panels.lime.outcome import row_outcome
from shandy.widgets.panels.lime.payload import MOST_BARS, LimeView, Outcome, lime_view
from shandy.widgets.panels.lime.words import bar_number, offered_texts, row_texts
from shandy.widgets.runtime.controls import Controls, Translation, pick
from shandy.widgets.runtime.models import Scales
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.terms import Terms


@keyed("lime")
class LimeSettings(LimeParameters):
    overview: bool = parameter(
        False,
        Flag(),
        "All rows",
        "Open the tab that explains all rows, as a beeswarm of their weights.",
    )


LIME = keys_of(LimeSettings)


def _are_related_grouped(_: Tables, groups: object) -> bool | None:
    """None for groups that the user named, which no click may replace."""
    return isinstance(groups, str) or (None if groups else False)


def _fixed_positions(board: Tables, names: object) -> list[int]:
    """A group is known by its first member."""
    if names is not None:
        with suppress(ShandyError):  # computing the bars refuses it
            steps = find_grouping(board.model.data.train, board.read(LimeParameters))
            grouping = run(steps, title=None)
            return [int(at) for at in grouping.leaders[grouping.is_fixed]]
    return []


def _text_positions(board: Tables, names: object) -> list[int]:
    return [each.position for each in text_columns(board.model.data.train, names)]


def _names(board: Tables, positions: list[int]) -> list[Hashable] | None:
    return [pick(board.model.table.names, at) for at in positions] or None


LIME_CONTROLS = Controls(
    LimeSettings,
    translations={
        LIME.view_features: replace(BY_POSITION, form=list[int] | None),
        LIME.feature_groups: Translation(
            bool | None, _are_related_grouped, lambda _, is_on: "auto" if is_on else None
        ),
        LIME.window: Translation(
            int | None,
            lambda _, window: 0 if window == "all" else window,
            lambda _, window: "all" if window == 0 else window,
        ),
        LIME.fixed_features: Translation(list[int], _fixed_positions, _names),
        LIME.text_features: Translation(list[int], _text_positions, _names),
    },
)


class LimeBars(TableView[LimeResult, LimeView]):
    slot = "lime"

    parameters: LimeParameters
    row: Edited
    scales: Scales[TableModel]

    def compute(self) -> Steps[LimeResult]:
        focus = self.row.focus(self.table)
        self._outcome: Outcome | None = None
        point = focus.point if focus.is_edited else None
        result = yield from compute_lime(self.model, self.parameters, point)
        self._outcome = yield from self._find_outcome(result)
        return result

    def _find_outcome(self, result: LimeResult) -> Steps[Outcome]:
        output = self.model.outputs.labels.index(result.output)
        return row_outcome(self.model, self.scales, self.row.focus(self.table), output)

    def present(self, result: LimeResult) -> LimeView:
        focus = self.row.focus(self.table)
        view = self.bars(result, focus)
        view["texts"] = row_texts(self.table, result)
        view["offered_texts"] = offered_texts(self.model.data.train)
        # By the time of a draft, the model has answered for the row.
        view["outcome"] = self._outcome or run(self._find_outcome(result), None)
        if focus.is_edited:
            edits = ", ".join(
                f"{each.title} {shorten(each.label(focus.original[each.position]))} → "
                f"{shorten(each.label(focus.point[each.position]))}"
                for each in map(self.table.feature, self.row.edits)
            )
            view["notes"].insert(0, f"Edited: {edits}.")
        return view

    def share(self, terms: Terms) -> LimeView:
        return self.shared(self.payload, self.row.focus(self.table), terms)

    def shared(self, view: LimeView, focus: Focus, terms: Terms) -> LimeView:
        if terms.keeps_plotted:
            return view
        if view["neighborhood"]:
            note = "The samples are left out of this file: they hold other rows’ values."
            view = {**view, "neighborhood": None, "notes": [*view["notes"], note]}
        is_binned = self.parameters.neighborhood == "quartile"
        return _without_edges(view, self.table, focus) if is_binned else view

    def bars(self, result: LimeResult, focus: Focus) -> LimeView:
        return lime_view(
            result,
            partial(bar_number, self.table, result),
            output=self.model.outputs.labels.index(result.output),
            instance=focus.name,
            is_tree=self.parameters.surrogate == "tree",
            is_edited=focus.is_edited,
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
        return self.own.shared(self.payload, self._focus, terms)


def _without_edges(view: LimeView, table: Table, focus: Focus) -> LimeView:
    """A quartile's edge is some row's value, so the file names a bin by this row's own value."""
    features = {each.title: each for each in table.features}

    def own_bin(title: str) -> str:
        if not (feature := features.get(title)):
            return " in its quartile"
        return f" in the quartile of {feature.label(focus.point[feature.position])}"

    def plain(text: str) -> str:
        found = re.fullmatch(r"(?:.+ < )?(.+?) [≤>] .+", text)
        return found[1] + own_bin(found[1]) if found else text

    view = copy.deepcopy(view)
    for bar in view["bars"]:
        if bar["value"].startswith((" ≤ ", " > ")):
            bar["prefix"], bar["value"] = "", own_bin(bar["name"])
    for rule in view["rules"] or ():
        rule["text"] = plain(rule["text"])
    if view["path"]:
        view["path"]["labels"] = list(map(plain, view["path"]["labels"]))
    return {**view, "notes": [note for note in view["notes"] if not re.search(" [<≤>] ", note)]}
