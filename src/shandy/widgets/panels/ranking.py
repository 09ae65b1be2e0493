"""The features by importance, each with a small ALE curve, filled in as they are computed."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule
from shandy.core.steps import Progress, Steps, part
from shandy.methods.ale import AleAllParameters, AleResult, compute_ale_all
from shandy.methods.effects.choice import screen
from shandy.models.parameters import TableParameters
from shandy.render.warps import Warp, choose_warp, feature_warp
from shandy.widgets.panels.axis import SharedAxis
from shandy.widgets.panels.focus import PLOTTED_ROWS, Tables, TableView
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged, pick
from shandy.widgets.runtime.settings import keyed
from shandy.widgets.runtime.wire import F32, U8
from shandy.widgets.terms import Terms

UNASKED = 60
"""Of more features, a screen picks this many; the others wait until they are seen."""
AT_A_TIME = 4
MOST_CELLS = 2_000_000


@keyed("ranking")
class RankingSettings(Parameters):
    wanted: list[int] = parameter((), Rule(), "In view", "The positions of the features in view.")


def _settle(board: Tables, _: HasChanged) -> Changes:
    for position in board.read(RankingSettings).wanted:
        pick(board.model.table.names, position)
    return {}


RANKING_CONTROLS = Controls(RankingSettings, is_public=False, is_copied=False, settle=_settle)


class Ranked(TypedDict):
    """``x`` runs from 0 to 100, and the tails beyond ``bulk`` are compressed."""

    feature: int
    importance: float
    heterogeneity: float
    is_categorical: bool
    bulk: list[int]
    x: U8
    y: F32


class Ranking(TypedDict):
    items: list[Ranked]
    is_done: bool
    note: str


class FeatureRanking(TableView[Ranking, Ranking]):
    slot = "ranking"
    is_background = True

    parameters: TableParameters
    in_view: RankingSettings

    def compute(self) -> Steps[Ranking]:
        model, table, output = (
            self.model,
            self.table,
            self.model.outputs.find(self.parameters.output),
        )
        width, seed = len(table.features), self.parameters.random_state
        size = min(PLOTTED_ROWS, max(500, MOST_CELLS // width))
        parameters = replace(AleAllParameters.shared_with(self.parameters), sample_size=size)
        known = self._effects = model.cache.get(("ranking", output, seed), dict[int, AleResult])
        first = (
            range(width) if width <= UNASKED else (yield from screen(model, output, seed, UNASKED))
        )
        waiting = [
            int(at) for at in dict.fromkeys([*self.in_view.wanted, *first]) if at not in known
        ]

        def view(*, is_done: bool) -> Ranking:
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
            steps = compute_ale_all(model, parameters, [table.names[at] for at in some])
            effects = yield from part(
                steps, start / len(waiting), (start + len(some)) / len(waiting)
            )
            known.update({at: effects[table.names[at]] for at in some})
            start += len(some)
        return view(is_done=True)

    def share(self, terms: Terms) -> Ranking:
        """Every feature keeps its place and its scores."""
        if terms.keeps_plotted:
            return self.payload
        items: list[Ranked] = []
        for item in self.payload["items"]:
            effect, points, y = self._effects[item["feature"]], np.empty(0), np.empty(0)
            warp = None
            if item["feature"] in terms.columns and len(effect.values):
                feature = terms.table.features[item["feature"]]
                axis = SharedAxis.of(feature, effect.axes[0], effect.records)
                points, y = axis.points, axis.heights(effect.values)
                warp = choose_warp(axis.percentiles, feature.scale)
            x, bulk = _across(points, warp)
            items.append({**item, "x": x, "bulk": bulk, "y": y.astype(np.float32)})
        return {**self.payload, "items": items}


def _across(places: Floats, warp: Warp | None) -> tuple[U8, list[int]]:
    """Where a small curve's points are, and the ends of its bulk."""
    if len(places) < 2:
        return np.full(len(places), 50, np.uint8), [0, 100]
    shares, bulk = (places - places.min()) / np.ptp(places), np.array([0.0, 1.0])
    if warp:
        warp = warp.over(places[0], places[-1])
        shares, bulk = warp.share(places), warp.share(warp.bulk) if warp.bulk else bulk
    return np.rint(100 * shares).astype(np.uint8), [round(100 * end) for end in bulk]


def _ranked(position: int, effect: AleResult) -> Ranked:
    """The curve has no labels or units, so it gives no value of the table away."""
    (axis,) = effect.axes
    warp = feature_warp(axis)
    x, bulk = _across(
        axis.positions if warp or axis.scale == "category" else axis.coordinates, warp
    )
    return {
        "feature": position,
        "importance": effect.importance,
        "heterogeneity": effect.heterogeneity,
        "is_categorical": axis.scale == "category",
        "bulk": bulk,
        "x": x,
        "y": effect.values.astype(np.float32),
    }
