"""Tells the reader of a download or a report which rows "selected" means."""

from typing import TypedDict

import numpy as np

from shandy.core.steps import Steps
from shandy.data.table.search.boxes import box_around
from shandy.methods.ice.cuts import all_of
from shandy.widgets.panels.rows.matching import SearchingView
from shandy.widgets.panels.selection import SelectionSettings, SelectionView
from shandy.widgets.runtime.settings import Settings
from shandy.widgets.terms import Terms

MOST_CONDITIONS = 4


class NamedSelection(TypedDict):
    """The ``rule`` that just these ``count`` rows meet. It is empty if none is short enough."""

    count: int
    rule: str


class SelectionName(
    SearchingView[NamedSelection, NamedSelection], SelectionView[NamedSelection, NamedSelection]
):
    slot = "selection_name"
    is_background = True

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return len(settings.read(SelectionSettings).selection) > 0

    def compute(self) -> Steps[NamedSelection]:
        rows, among = np.array(self.selection, np.intp), self.brush.among
        pool = np.arange(self.table.n_rows) if among is None else among
        found = yield from box_around(self.table, self.given_columns(), rows, pool)
        self._conditions = found if found and len(found) <= MOST_CONDITIONS else []
        return {"count": len(rows), "rule": all_of([each.for_reading for each in self._conditions])}

    def share(self, terms: Terms) -> NamedSelection | None:
        named = [(each.column, each.levels) for each in self._conditions]
        if not (len(terms.selection) and all(terms.allows_naming(*each) for each in named)):
            return None
        names = [column.name for column, _ in named]
        return {**self.payload, "rule": terms.rounded_rule(self.payload["rule"], names)}
