"""The features by importance, each with a small ALE curve, filled in as they are computed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shandy.core.parameters import parameter
from shandy.core.rules import Rule
from shandy.core.steps import Progress, Steps, part
from shandy.methods.ale import AleAllParameters, AleResult, compute_ale_all
from shandy.methods.effects.choice import screen
from shandy.models.parameters import TableParameters
from shandy.widgets import wire
from shandy.widgets.controllers.base import TABLE_KEYS, Changes, TableController, pick
from shandy.widgets.controllers.focus import PLOTTED_ROWS
from shandy.widgets.runtime.job import Job

UNASKED = 60
"""Of more features, a screen picks this many; the others wait until they are seen."""
AT_A_TIME = 4
MOST_CELLS = 2_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class RankingSettings(TableParameters):
    wanted: Any = parameter(
        (), Rule(), "In view", "The positions of the features that are in view."
    )


class RankingController(TableController[RankingSettings]):
    prefix = "ranking"
    kind = RankingSettings
    is_public = False
    effects: dict[int, AleResult]
    """The results behind the view, by position."""

    def jobs(self) -> list[Job]:
        return [Job("ranking", (*TABLE_KEYS, "ranking.wanted"), self._rank, is_background=True)]

    def settle(self, changed: set[str]) -> Changes:
        for position in self.parameters.wanted:
            pick(self.table.names, position)
        return {}

    def _rank(self) -> Steps[wire.Ranking]:
        model, table, output = self.model, self.table, self.output
        width, seed = len(table.features), self.parameters.random_state
        size = min(PLOTTED_ROWS, max(500, MOST_CELLS // width))
        parameters = replace(AleAllParameters.shared_with(self.parameters), sample_size=size)
        known = self.effects = model.cache.get(("ranking", output, seed), dict)
        first = (
            range(width) if width <= UNASKED else (yield from screen(model, output, seed, UNASKED))
        )
        waiting = [
            int(at) for at in dict.fromkeys([*self.parameters.wanted, *first]) if at not in known
        ]

        def view(*, is_done: bool) -> wire.Ranking:
            note = f"From a sample of {size:,} rows." if size < table.n_rows else ""
            return {
                "items": [_ranked(at, effect) for at, effect in known.items()],
                "is_done": is_done,
                "note": note if is_done else "Ranking…",
            }

        start = 0
        while start < len(waiting):
            yield Progress(start / len(waiting), view(is_done=False))
            # As many as fit in a step, since each group pays for a few calls to the model.
            fitting = (model.step_size or 0) // (2 * min(size, table.n_rows))
            some = waiting[start : start + max(AT_A_TIME, fitting)]
            steps = compute_ale_all(
                self.session.model, parameters, [table.names[at] for at in some]
            )
            effects = yield from part(
                steps, start / len(waiting), (start + len(some)) / len(waiting)
            )
            known.update({at: effects[table.names[at]] for at in some})
            start += len(some)
        return view(is_done=True)


def _ranked(position: int, effect: AleResult) -> wire.Ranked:
    """The curve has no labels or units, so it gives no value of the table away."""
    (axis,) = effect.axes
    places = axis.positions if axis.scale == "category" else axis.coordinates
    shares = (
        (places - places.min()) / np.ptp(places) if len(places) > 1 else np.full(len(places), 0.5)
    )
    return {
        "feature": position,
        "importance": effect.importance,
        "heterogeneity": effect.heterogeneity,
        "is_categorical": axis.scale == "category",
        "x": np.rint(100 * shares).astype(np.uint8),
        "y": effect.values.astype(np.float32),
    }
