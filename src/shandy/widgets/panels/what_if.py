"""Edits to the row, and the pinned row."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

from shandy.core.errors import InputTypeError, ShandyError
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.data.table.feature import Feature
from shandy.data.table.grids import frequent_levels
from shandy.data.table.table import Table
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import PINNED, ROW, Edited, Edits, Focus, Pinned, Tables, TableView
from shandy.widgets.panels.lime.bars import LIME
from shandy.widgets.panels.lime.words import offered_texts
from shandy.widgets.runtime.controls import Action, Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.runtime.settings import COMMON, keyed, keys_of
from shandy.widgets.runtime.view import setting
from shandy.widgets.terms import Terms

DIGITS = 7
MOST_OPTIONS = 60


@keyed()
class WhatIfSettings(Pinned, Edited):
    what_if: bool = parameter(False, Flag(), "What if", "Show the editor for the row's values.")


WHAT_IF = keys_of(WhatIfSettings)


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    now, table, plain = board.read(WhatIfSettings), board.model.table, dict[object, object]()
    if has_changed(PINNED.pinned) and now.pinned is not None:
        plain[PINNED.pinned] = table.position(now.pinned, "pinned")
    if has_changed(ROW.edits):
        plain[ROW.edits] = _real_edits(table, "edits", now.edits, now.row)
    if has_changed(PINNED.pinned_edits):
        plain[PINNED.pinned_edits] = _real_edits(
            table, "pinned_edits", now.pinned_edits, now.pinned
        )
    return plain


def _real_edits(table: Table, name: str, edits: object, row: object) -> Edits:
    """Those that differ from the row's own values."""
    if not isinstance(edits, Mapping | None):
        raise InputTypeError(f"{name} must map features to their new values.")
    if not edits:
        return {}
    if row is None:
        raise ShandyError("pinned_edits needs its row; set pinned first.")
    named = table.by_feature(edits, table.locate(row)[0])
    focus = Focus.of(table, row, named)
    is_kept = focus.point.view(np.uint64) == focus.original.view(np.uint64)
    return {key: value for key, value in named.items() if not is_kept[table.feature(key).position]}


def _edit(board: Tables, text: str, position: int) -> Edits:
    feature = pick(board.model.table.features, position)
    is_text = position in offered_texts(board.model.data.train)
    (value,) = [text] if is_text else feature.values(np.array([feature.parse(text)]))
    return {**board.read(Edited).edits, feature.name: value}


def _unpinned(_: Tables, terms: Terms) -> Changes:
    is_held = not (terms.are_chosen or terms.hides_columns)
    return {} if is_held else {PINNED.pinned: None, PINNED.pinned_edits: {}}


WHAT_IF_CONTROLS = Controls(
    WhatIfSettings,
    resets={
        ROW.row: (ROW.edits,),
        PINNED.pinned: (PINNED.pinned_edits,),
        COMMON.use_test: (ROW.edits, PINNED.pinned, PINNED.pinned_edits),
    },
    inputs=(ROW.edits,),
    translations={  # True pins the row as it was seen
        PINNED.pinned: Translation(
            int | bool | None,
            lambda _, row: row,
            lambda board, is_on: board.seen.read(Edited).row if is_on else None,
        ),
        PINNED.pinned_edits: Translation(
            bool | None,
            lambda *_: None,
            lambda board, is_on: board.seen.read(Edited).edits if is_on else None,
        ),
    },
    actions={
        "edit.#": Action(ROW.edits, str, _edit),
        "do.reset": Action(ROW.edits, bool, lambda *_: {}),
    },
    settle=_settle,
    for_file=_unpinned,
)


class Field(TypedDict):
    value: str
    original: str | None
    pinned: str | None
    options: list[str]
    is_categorical: bool
    is_ordered: bool
    is_text: bool


class Editor(TableView[list[Field], list[Field]]):
    slot = "fields"
    switch = WHAT_IF.what_if

    row: Edited
    pin: Pinned
    text_features: object = setting(LIME.text_features)
    """It adds to the fields that take any text."""

    def compute(self) -> list[Field]:
        focus, pinned = self.row.focus(self.table), self.pin.pinned_focus(self.table)
        texts = offered_texts(self.model.data.train)
        return [
            {
                "value": feature.label(focus.point[at], DIGITS),
                "original": feature.label(focus.original[at], DIGITS)
                if feature.name in self.row.edits
                else None,
                "pinned": feature.label(pinned.point[at], DIGITS) if pinned else None,
                "options": [] if at in texts else _options(feature),
                "is_categorical": feature.is_categorical,
                "is_ordered": feature.is_ordered,
                "is_text": at in texts,
            }
            for at, feature in enumerate(self.model.data.train.features)
        ]


def _options(feature: Feature) -> list[str]:
    """A rare level is not suggested, since it could identify someone."""
    if not feature.is_categorical:
        return []
    levels, counts = feature.unweighted.distinct()
    frequent = frequent_levels(feature, MOST_OPTIONS)
    return feature.labels(np.intersect1d(frequent, levels[counts >= FEWEST]))
