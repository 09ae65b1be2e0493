"""From what was dragged over in a chart to the rows that it selects."""

from dataclasses import dataclass
from typing import Any, ClassVar

from shandy.core.parameters import parameter
from shandy.core.rules import Rule
from shandy.core.steps import Steps
from shandy.models.parameters import TableParameters
from shandy.widgets import wire
from shandy.widgets.controllers.base import Changes, TableController, pick
from shandy.widgets.controllers.scatter import rows_in_box
from shandy.widgets.payloads.distribution import rows_in_bars
from shandy.widgets.runtime.job import Job


@dataclass(frozen=True, kw_only=True, eq=False)
class BrushSettings(TableParameters):
    asked: Any = parameter(
        None, Rule(), "Brush", "A `wire.Brush` whose rows are still to be found."
    )
    among: Any = parameter(
        None, Rule(), "Among", "The drawn rows, if the selection was made among their lines."
    )


class BrushController(TableController[BrushSettings]):
    """A brush names the values that were on the screen, so a newer result cannot change it."""

    prefix = "brush"
    kind = BrushSettings
    is_public = False
    resets: ClassVar = {"selection": ("brush.among",), "use_test": ("brush.among", "brush.asked")}

    def jobs(self) -> list[Job]:
        return [
            Job(
                "brush",
                ("brush.asked",),
                self._select,
                is_wanted=lambda: self.parameters.asked is not None,
                then=lambda changes: {**changes, "brush.asked": None},
            )
        ]

    def _select(self) -> Steps[Changes]:
        brush: wire.Brush = self.parameters.asked
        rows: Any = self.table.positions(brush.get("rows", []), "selection")
        if bars := brush.get("bars"):
            rows = rows_in_bars(pick(self.table.features, bars["feature"]), bars["limits"])
        elif box := brush.get("box"):
            rows = yield from rows_in_box(self, box)
        among = self.table.positions(brush.get("among") or [])
        is_sample = len(rows) > 0 and 0 < len(among) < self.table.n_rows
        return {"selection": rows, "brush.among": among if is_sample else None}
