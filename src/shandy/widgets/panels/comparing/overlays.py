"""The rivals' curves, bars and scores. Each waits for the view that it is drawn on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps, part
from shandy.data.table.weights import mean
from shandy.methods.ale import compute_ale
from shandy.methods.effects import Axis
from shandy.methods.ice import compute_ice
from shandy.methods.lime import compute_lime
from shandy.models.several import label_in
from shandy.models.table_model import TableModel
from shandy.widgets.panels.ale.curve import AleCurve
from shandy.widgets.panels.comparing.rivals import Named, RivalsAndSidesView, RivalsView
from shandy.widgets.panels.focus import Edited
from shandy.widgets.panels.ice.lines import IceLines, plotted_curves
from shandy.widgets.panels.lime.bars import LimeBars
from shandy.widgets.panels.lime.payload import MOST_BARS
from shandy.widgets.panels.lime.words import bar_number
from shandy.widgets.panels.ranking import FeatureRanking, RankingSettings
from shandy.widgets.runtime.wire import F64
from shandy.widgets.terms import Terms

T = TypeVar("T")


class RivalCurve(Named):
    """``values`` lie on the points of the curve beside it, with the gap last if that has one."""

    values: F64


class RivalRanking(Named):
    features: list[int]
    importance: list[float]
    heterogeneity: list[float]


class RivalWeights(Named):
    features: list[int]
    weights: list[float]
    prediction: float


def for_each(
    rivals: Sequence[tuple[Named, TableModel]], work: Callable[[Named, TableModel], Steps[T]]
) -> Steps[list[T]]:
    found = []
    for done, rival in enumerate(rivals):
        steps = part(work(*rival), done / len(rivals), (done + 1) / len(rivals))
        found.append((yield from steps))
    return found


def _moved(values: Floats, axis: Axis, onto: Axis) -> Floats:
    """Other rows have other bins and levels. Where they have none, the curve is NaN."""
    if onto.scale == "category" or not len(axis):
        known = dict(zip(axis.coordinates, values, strict=True))
        return np.array([known.get(each, np.nan) for each in onto.coordinates])
    return np.interp(onto.positions, axis.positions, values, np.nan, np.nan)


class AleRivals(RivalsAndSidesView[list[RivalCurve], list[RivalCurve]]):
    slot = "ale_rivals"

    own: AleCurve

    def compute(self) -> Steps[list[RivalCurve]]:
        has_curve = not self.own.result.is_pair and len(self.own.result.values)
        return for_each(self.rivals() if has_curve else [], self._curve)

    def _curve(self, named: Named, model: TableModel) -> Steps[RivalCurve]:
        own = self.own.result
        output = label_in(model, own.output)
        parameters = replace(self.own.parameters, output=output, pdp=False, related=False)
        if own.ratio:  # other rows would have another default
            parameters = replace(parameters, base=own.base)
        found = yield from compute_ale(model, parameters)
        gap = [np.nan if found.missing is None else found.missing] * (own.missing is not None)
        return {**named, "values": np.append(_moved(found.values, *found.axes, *own.axes), gap)}

    def share(self, terms: Terms) -> list[RivalCurve]:
        live, shared = self.own.payload["curve"], self.own.share(terms)["curve"]
        if terms.keeps_plotted or not (live and shared):
            return self.payload if shared else []
        axis = self.own.shared_bins.axis
        size, n_gaps = len(live["values"]), shared["missing"] is not None
        return [
            {**each, "values": np.append(axis.heights(on_grid), gap[:n_gaps])}
            for each in self.payload
            for on_grid, gap in [np.split(each["values"], [size])]
        ]


class IceRivals(RivalsAndSidesView[list[RivalCurve], list[RivalCurve]]):
    slot = "ice_rivals"

    own: IceLines

    def compute(self) -> Steps[list[RivalCurve]]:
        has_curve = not self.own.result.is_pair and len(self.own.result.values)
        return for_each(self.rivals() if has_curve else [], self._mean)

    def _mean(self, named: Named, model: TableModel) -> Steps[RivalCurve]:
        own, lines = self.own.result, self.own.payload["lines"]
        output = label_in(model, own.output)
        parameters = replace(
            self.own.parameters, output=output, split=False, color_by=None, center=None
        )
        if own.ratio:  # other rows would have another default
            parameters = replace(parameters, base=own.base)
        if model.table is not self.table:
            parameters = replace(parameters, grid=own.grid)
        found = yield from compute_ice(model, parameters)
        average = mean(plotted_curves(found, found.raw_curves, found.raw_missing), found.weights)
        on_grid, gap = np.split(average, [len(found.values)])
        gap = np.append(gap, np.nan)[: bool(lines and lines["has_missing"])]
        return {**named, "values": np.append(_moved(on_grid, *found.axes, *own.axes), gap)}

    def share(self, terms: Terms) -> list[RivalCurve]:
        if terms.keeps_plotted or not self.payload:
            return self.payload
        curves = self.payload if len(self.own.shared_axis) else []
        return [{**each, "values": self.own.shared_curves(each["values"])} for each in curves]


class LimeRivals(RivalsView[list[RivalWeights], list[RivalWeights]]):
    slot = "lime_rivals"
    is_shared_whole = True

    own: LimeBars
    row: Edited

    def compute(self) -> Steps[list[RivalWeights]]:
        return for_each(self.rivals(), self._weights)

    def _weights(self, named: Named, model: TableModel) -> Steps[RivalWeights]:
        focus = self.row.focus(self.table)
        parameters = replace(
            self.own.parameters,
            output=label_in(model, self.own.result.output),
            n_features=MOST_BARS,
            view_features=None,
            width_path=False,
        )
        found = yield from compute_lime(model, parameters, focus.point if focus.is_edited else None)
        return {
            **named,
            "features": [bar_number(self.table, found, name) for name in found.weights.index],
            "weights": found.weights.tolist(),
            "prediction": found.prediction,
        }


class RankingRivals(RivalsAndSidesView[list[RivalRanking], list[RivalRanking]]):
    slot = "ranking_rivals"
    is_background = is_shared_whole = True

    own: FeatureRanking

    def compute(self) -> Steps[list[RivalRanking]]:
        return for_each(self.rivals(), self._scores)

    def _scores(self, named: Named, model: TableModel) -> Steps[RivalRanking]:
        outputs, parameters = self.model.outputs, self.own.parameters
        output = label_in(model, outputs.labels[outputs.find(parameters.output)])
        ranked = [item["feature"] for item in self.own.payload["items"]]
        twin = FeatureRanking(
            model=model,
            parameters=replace(parameters, output=output),
            in_view=RankingSettings(wanted=ranked),
        )
        items = (yield from twin.compute())["items"]
        return {
            **named,
            "features": [item["feature"] for item in items],
            "importance": [item["importance"] for item in items],
            "heterogeneity": [item["heterogeneity"] for item in items],
        }
