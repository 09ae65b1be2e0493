"""What the views of a table share: the row, the feature and the selection."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import parameter
from shandy.core.rules import Rule
from shandy.core.steps import run
from shandy.data.table.table import Table
from shandy.methods.effects import most_important
from shandy.models.parameters import TableParameters
from shandy.widgets import wire
from shandy.widgets.controllers.base import Changes, TableController, Translation, at_once
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import Settings

PLOTTED_ROWS = 20_000
FEWEST_SELECTED_LINES = 30


@dataclass(frozen=True)
class Focus:
    """The row that is explained, with any edits."""

    point: Floats
    original: Floats
    position: int | None
    name: str
    is_edited: bool

    @classmethod
    def of(cls, table: Table, row: Any, edits: Mapping[Any, Any] | None = None) -> "Focus":
        original, position = table.locate(row)
        point = original.copy()
        for name, value in (edits or {}).items():
            feature = table.feature(name)
            (point[feature.position],) = feature.encode([value])
        name = "the given row"
        if position is not None:
            name = f"row {table.row_labels(np.array([position]))[0]}"
        return cls(point, original, position, name + (", edited" if edits else ""), bool(edits))

    @classmethod
    def current(cls, table: Table, settings: Settings) -> "Focus":
        return cls.of(table, settings["row"], settings.get("edits"))


@dataclass(frozen=True, kw_only=True, eq=False)
class FocusSettings(TableParameters):
    row: Any = parameter(
        None, Rule(), "Row", "The row to mark: a position in X, or a one-row table or Series."
    )


class FocusController(TableController[FocusSettings]):
    prefix = ""
    kind = FocusSettings
    resets: ClassVar = {
        "use_test": ("row", "selection", "pinned", "edits"),
        "row": ("edits",),
    }

    def settle(self, changed: set[str]) -> Changes:
        settings, table = self.session.settings, self.table
        plain: Changes = {}
        is_needed = "lime" in self.session.jobs
        if "row" in changed and (is_needed or settings["row"] is not None):
            position = table.locate(settings["row"])[1]
            plain |= {} if position is None else {"row": position}
        self.outputs.find(settings["output"])
        if "feature" in changed:
            name = settings["feature"]
            if name is None:
                name = run(most_important(self.session.model, self.parameters))
            names = tuple(feature.name for feature in table.pick(name))
            plain["feature"] = names if len(names) > 1 else names[0]
        return plain

    def translations(self) -> Mapping[str, Translation]:
        def position(row: Any) -> Any:
            return row if isinstance(row, Integral) else None

        return {"feature": self.feature_names(), "row": Translation(position, lambda row: row)}


@dataclass(frozen=True, kw_only=True, eq=False)
class SelectionSettings(TableParameters):
    selection: Any = parameter(
        (), Rule(), "Selection", "The positions of the selected rows, as an ascending list."
    )


class SelectionController(TableController[SelectionSettings]):
    prefix = ""
    kind = SelectionSettings

    def jobs(self) -> list[Job]:
        keys = (
            "selection",
            "use_test",
            "random_state",
            "ice.sample_size",
            "brush.among",
            "brush.asked",
        )
        return [Job("selected", keys, at_once(self._view))]

    def settle(self, changed: set[str]) -> Changes:
        if "selection" not in changed:
            return {}
        rows = self.parameters.selection
        rows = () if rows is None else list(rows) if isinstance(rows, set) else rows
        return {"selection": np.unique(self.table.positions(rows, "selection")).tolist()}

    def _view(self) -> wire.Selection:
        settings, table = self.session.settings, self.table
        rows, among = settings["selection"], settings.get("brush.among")
        plotted: Any = []
        if rows:
            n_lines = settings.values.get("ice.sample_size", 0)
            size = None if n_lines is None else max(n_lines, PLOTTED_ROWS)
            sampled = np.intersect1d(rows, table.sample(size, settings["random_state"]))
            plotted = np.union1d(sampled, added_rows(table, settings))
        return {
            "count": len(rows),
            "among": None if among is None else len(among),
            "plotted": np.asarray(plotted, dtype=np.uint32),
        }


def added_rows(table: Table, settings: Settings) -> Ints:
    """Selected rows that get an ICE line although they are not sampled, since too few are."""
    selected, seed = np.array(settings["selection"], dtype=np.intp), settings["random_state"]
    lacking = np.setdiff1d(selected, table.sample(settings.get("ice.sample_size"), seed))
    room = max(0, FEWEST_SELECTED_LINES - (len(selected) - len(lacking)))
    return np.sort(np.random.default_rng(seed).permutation(lacking)[:room])
