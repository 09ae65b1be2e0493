"""The features by importance, each with a small ALE curve, filled in as they are computed."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.cache import cached
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Choice, Flag, Rule, Text
from shandy.core.steps import Progress, Steps, part
from shandy.methods.ale import AleAllParameters, AleResult, compute_ale_all
from shandy.methods.ale.budgeting import ANY_CURVE
from shandy.methods.effects.choice import screen, screen_size
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.render.heights import Heights, heights_of
from shandy.render.warps import Warp, choose_warp, feature_warp
from shandy.widgets.panels.axis import SharedAxis
from shandy.widgets.panels.focus import PLOTTED_ROWS, Tables, TableView
from shandy.widgets.panels.spacing import Warps, warps_view
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged, pick
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.wire import F32, U8
from shandy.widgets.terms import Terms

UNASKED = 60
"""Of more features, a screen picks this many; the others wait until they are seen."""
CURVES_SHARE = 0.2
"""Of a wide table's budget: for the screen's features, and as much again for those in view."""
AT_A_TIME = 4
MOST_CELLS = 2_000_000
PAID_ROWS = 2000
"""Enough to rank by, for a model that may be paid for."""


@keyed("ranking")
class RankingSettings(Parameters):
    wanted: list[int] = parameter((), Rule(), "In view", "The positions of the features in view.")


def _settle(board: Tables, _: HasChanged) -> Changes:
    for position in board.read(RankingSettings).wanted:
        pick(board.model.table.names, position)
    return {}


RANKING_CONTROLS = Controls(RankingSettings, is_public=False, is_copied=False, settle=_settle)


@keyed("features")
class ListSettings(Parameters):
    """Only the browser reads these. Python holds them for copied code."""

    search: str = parameter("", Text(), "Search features", "List only the names with this text.")
    order: Literal["importance", "heterogeneity"] = parameter(
        "importance",
        Choice({"importance": "Importance", "heterogeneity": "Heterogeneity"}),
        "Rank by",
        "The score.",
    )
    as_grid: bool = parameter(False, Flag(), "Grid", "Show larger curves, side by side.")


LIST_CONTROLS = Controls(
    ListSettings, is_public=False, for_file=lambda *_: {keys_of(ListSettings).search: ""}
)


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
    """``warps`` space the heights of all the curves."""

    items: list[Ranked]
    warps: Warps
    is_done: bool
    note: str


class FeatureRanking(TableView[Ranking, Ranking]):
    slot = "ranking"
    is_background = True

    parameters: TableParameters
    in_view: RankingSettings

    def compute(self) -> Steps[Ranking]:
        model, table, budget = self.model, self.table, self.model.budget
        width, seed = len(table.features), self.parameters.random_state
        size = min(PLOTTED_ROWS, max(500, MOST_CELLS // width))
        first = list(range(width))
        if width > UNASKED:
            first = yield from self._screened()
            model = model.with_share(CURVES_SHARE)
            first = first[: model.budget.afford(len(first), 1, ANY_CURVE)]
        if not (budget.is_set or model.is_local):
            size = min(size, PAID_ROWS)
        parameters = replace(AleAllParameters.shared_with(self.parameters), sample_size=size)
        known = self._effects = _known_effects(model, parameters.output, seed, budget)
        waiting = [at for at in dict.fromkeys([*self.in_view.wanted, *first]) if at not in known]

        curves: dict[int, tuple[Ranked, Heights]] = {}

        def view(*, is_done: bool) -> Ranking:
            note = f"From a sample of {size:,} rows." if size < table.n_rows else ""
            note = "From a sample, to keep within the budget." if budget.is_set else note
            curves.update({at: _ranked(at, each) for at, each in known.items() if at not in curves})
            return {
                "items": [item for item, _ in curves.values()],
                "warps": _shared_warps([heights for _, heights in curves.values()]),
                "is_done": is_done,
                "note": note if is_done else "Ranking…",
            }

        start = 0
        for some, asked in self._groups(model, waiting, first, min(size, table.n_rows)):
            yield Progress(start / len(waiting), view(is_done=False))
            steps = compute_ale_all(asked, parameters, [table.names[at] for at in some])
            effects = yield from part(
                steps, start / len(waiting), (start + len(some)) / len(waiting)
            )
            known.update({at: effects[table.names[at]] for at in some})
            start += len(some)
        return view(is_done=True)

    def _screened(self) -> Steps[list[int]]:
        model = self.model.with_share(1 - 2 * CURVES_SHARE)
        keep = UNASKED // 4 if model.budget.is_set else UNASKED
        screen_size(model, keep)  # it refuses too small a budget before any probe
        output, seed = model.outputs.find(self.parameters.output), self.parameters.random_state
        return [int(at) for at in (yield from screen(model, output, seed, keep))]

    def _groups(
        self, model: TableModel, waiting: list[int], first: list[int], n_rows: int
    ) -> Iterator[tuple[list[int], TableModel]]:
        """The features that are computed together, and the model with their part of the budget."""
        if model.budget.is_set:  # a feature's part must not depend on which others are known
            if not set(first).isdisjoint(waiting):
                yield first, model
            others = [at for at in waiting if at not in first][: len(first)]
            yield from (([at], model.with_share(1 / len(first))) for at in others)
            return
        while waiting:
            # As many as fit in a step, since each group pays for a few calls to the model. After a
            # failure, though, only the same group would find the answers that were paid for.
            fitting = (model.step_size or 0) // (2 * n_rows) if model.is_local else 0
            size = max(AT_A_TIME, fitting)
            yield waiting[:size], model
            waiting = waiting[size:]

    def share(self, terms: Terms) -> Ranking:
        """Every feature keeps its place and its scores."""
        if terms.keeps_plotted:
            return self.payload
        items: list[Ranked] = []
        heights = []
        for item in self.payload["items"]:
            effect, points, y = self._effects[item["feature"]], np.empty(0), np.empty(0)
            warp = None
            if item["feature"] in terms.columns and len(effect.values):
                feature = terms.table.features[item["feature"]]
                axis = SharedAxis.of(feature, effect.axes[0], effect.records)
                points, y = axis.points, axis.heights(effect.values)
                warp = choose_warp(axis.percentiles, feature.scale)
                heights.append(Heights.of(y[None], points, axis.percentiles))
            x, bulk = _across(points, warp)
            items.append({**item, "x": x, "bulk": bulk, "y": y.astype(np.float32)})
        return {**self.payload, "items": items, "warps": _shared_warps(heights)}


@cached
def _known_effects(model: TableModel, *_: Hashable) -> dict[int, AleResult]:
    """By feature, for an output, a seed and a budget. The ranking fills it in as it goes."""
    return {}


def _shared_warps(heights: list[Heights]) -> Warps:
    return warps_view(Heights.joined(heights).warp, ["auto"])


def _across(places: Floats, warp: Warp | None) -> tuple[U8, list[int]]:
    """Where a small curve's points are, and the ends of its bulk."""
    if len(places) < 2:
        return np.full(len(places), 50, np.uint8), [0, 100]
    shares, bulk = (places - places.min()) / np.ptp(places), np.array([0.0, 1.0])
    if warp:
        warp = warp.over(places[0], places[-1])
        shares, bulk = warp.share(places), warp.share(warp.bulk) if warp.bulk else bulk
    return np.rint(100 * shares).astype(np.uint8), [round(100 * end) for end in bulk]


def _ranked(position: int, effect: AleResult) -> tuple[Ranked, Heights]:
    """The curve has no labels or units, so it gives no value of the table away."""
    (axis,) = effect.axes
    warp = feature_warp(axis)
    x, bulk = _across(
        axis.positions if warp or axis.scale == "category" else axis.coordinates, warp
    )
    item: Ranked = {
        "feature": position,
        "importance": effect.importance,
        "heterogeneity": effect.heterogeneity,
        "is_categorical": axis.scale == "category",
        "bulk": bulk,
        "x": x,
        "y": effect.values.astype(np.float32),
    }
    return item, heights_of(effect)
