"""Mean outcomes beside mean predictions: the calibration curve, and the same along a feature."""

import re
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Steps
from shandy.data.labels import MISSING, name_text
from shandy.data.table.grids import curve_grid, level_index
from shandy.methods import effects
from shandy.methods.diagnostics.actual import (
    COLUMNS,
    Bin,
    BinnedResult,
    compute_actual_vs_predicted,
    compute_calibration,
)
from shandy.methods.diagnostics.groups import members
from shandy.methods.diagnostics.parameters import ActualParameters
from shandy.models.parameters import TableParameters
from shandy.render.captions import axis_notes
from shandy.render.heights import Heights
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.ale.curve import ALE, AleCurve
from shandy.widgets.panels.axis import (
    CURVE_STEPS,
    Axis,
    SharedAxis,
    axis_view,
    percentiles_on,
    places,
)
from shandy.widgets.panels.ice.histogram import (
    Histogram,
    histogram_view,
    shared_histogram,
    with_missing_bar,
)
from shandy.widgets.panels.judging.base import SMALL_GROUPS, JudgingView, untelling_parts
from shandy.widgets.panels.spacing import Warps, warps_view
from shandy.widgets.runtime.view import V, setting
from shandy.widgets.terms import Terms

MOST_CLASSES = 20
MOST_BINS = 1000


class MeanPoint(TypedDict):
    """A bin. That of the gaps has no ``x``."""

    label: str
    key: str
    x: float | None
    actual: float
    predicted: float
    lower: float
    upper: float
    count: int
    weight: float


class ConfusionCell(TypedDict):
    """The number of its rows, or their weight. A file has none that is of under five rows."""

    key: str
    count: float | None


class CalibrationView(TypedDict):
    """``cells`` are actual by predicted ``classes``. ``threshold`` is None if it is not known."""

    title: str
    points: list[MeanPoint]
    classes: list[str]
    cells: list[list[ConfusionCell]]
    threshold: float | None
    takes_threshold: bool
    notes: list[str]


class ActualView(TypedDict):
    title: str
    warps: Warps
    axis: Axis
    points: list[MeanPoint]
    histogram: Histogram
    notes: list[str]


class MeansView(JudgingView[V]):
    def point(self, means: Bin, label: str, x: float | None) -> MeanPoint:
        return {
            "label": label,
            "key": self.offer(means.rows),
            "x": x,
            "actual": means.actual,
            "predicted": means.predicted,
            "lower": means.lower,
            "upper": means.upper,
            "count": len(means.rows),
            "weight": means.counts,
        }

    def untelling(self, points: list[MeanPoint], terms: Terms) -> list[MeanPoint]:
        """A bin's name and place are values, so even one of counted rows must have five."""
        is_kept = untelling_parts([self.offered[each["key"]] for each in points], terms)
        return [
            {**each, "key": ""}
            for each, is_safe in zip(points, is_kept, strict=True)
            if is_safe and each["count"] >= FEWEST
        ]


def _bins(result: BinnedResult) -> list[Bin]:
    return [*map(Bin, *(getattr(result, name) for name in COLUMNS), result.rows)]


class Calibration(MeansView[CalibrationView | str]):
    slot = "calibration"
    is_tab = True

    def judge(self) -> Steps[CalibrationView]:
        model, parameters = self.arguments(TableParameters)
        outputs, decision = model.outputs, model.outputs.decision
        is_binary = len(outputs) == 1 + outputs.are_classes
        if is_binary:  # the threshold is a probability of the second class
            parameters = replace(parameters, output=outputs.labels[-1])
        found = yield from compute_calibration(model, parameters)
        counts, notes = found.confusion.to_numpy(), list(found.notes)
        size = len(counts)
        shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_CLASSES])
        if size > MOST_CLASSES:
            notes.append(f"The counts are of the {MOST_CLASSES} largest of {size:,} classes.")
        if found.is_weighted:
            notes.append("The counts are sums of weights.")
        cells = members(found.cells, size**2)

        def cell(actual: int, predicted: int) -> ConfusionCell:
            rows: Ints = found.judged[cells[actual * size + predicted]]
            return {"key": self.offer(rows), "count": counts[actual, predicted]}

        takes_threshold = is_binary and outputs.response == "probability"
        threshold = parameters.threshold
        if threshold is None and takes_threshold and not decision.is_opaque:
            threshold = 0.5 + decision.shift
        self._live: CalibrationView = {
            "title": found.output_title,
            "points": [self.point(each, "", each.predicted) for each in _bins(found)],
            "classes": [name_text(found.confusion.index[at]) for at in shown],
            "cells": [[cell(actual, predicted) for predicted in shown] for actual in shown],
            "threshold": threshold,
            "takes_threshold": takes_threshold,
            "notes": notes,
        }
        return self._live

    def summary(self, terms: Terms) -> CalibrationView:
        live = self._live
        points = self.untelling(live["points"], terms)

        def shared(cell: ConfusionCell) -> ConfusionCell:
            is_few = 0 < len(self.offered[cell["key"]]) < FEWEST
            return {"key": "", "count": None if is_few else cell["count"]}

        cells = [[*map(shared, line)] for line in live["cells"]]
        notes = live["notes"] + [SMALL_GROUPS] * (len(points) < len(live["points"]))
        return {**live, "points": points, "cells": cells, "notes": notes}


class ActualAlongFeature(MeansView[ActualView | str]):
    """It has ALE's order of levels, so that the two tabs can be compared."""

    slot = "actual"
    is_tab = True

    ale: AleCurve
    feature: Hashable = setting(ALE.feature)
    bins: int | None = setting(ALE.bins)

    def judge(self) -> Steps[ActualView]:
        feature = self.table.pick(self.feature)[0]
        bins = self.bins and min(self.bins, MOST_BINS)
        arguments = self.arguments(ActualParameters, feature=feature.name, bins=bins)
        found = yield from compute_actual_vs_predicted(*arguments)
        (grid,), means = found.axes, _bins(found)
        if feature.is_categorical:
            ranks = level_index(self.ale.result.axes[0].coordinates, grid.coordinates)
            order = np.argsort(np.where(ranks < 0, np.inf, ranks), kind="stable")
            grid, means = grid.of(feature, grid.coordinates[order]), [means[at] for at in order]
        self._feature, self._axis, self._middles = feature, found.edges or grid, grid.coordinates
        axis = axis_view(self._axis)
        xs, labels = axis["positions"], list(grid.labels)
        self._ranges: dict[float, Floats] = {}
        if found.edges:
            middles = places(feature, found.edges, grid.coordinates)
            self._ranges = dict(zip(middles, np.column_stack([xs[:-1], xs[1:]]), strict=True))
            xs, labels = middles, [f"{low} to {high}" for low, high in pairwise(found.edges.labels)]
        points = [self.point(*each) for each in zip(means, labels, xs, strict=False)]
        if found.missing:
            points.append(self.point(found.missing, MISSING, None))
        held = [each for each in points if each["count"]]
        self._live: ActualView = {
            "title": re.sub("^Predict(ed |ion$)", "Mean ", found.output_title).strip(),
            "warps": _warps(held, percentiles_on(self._axis)),
            "axis": axis,
            "points": held,
            "histogram": histogram_view(feature, self._axis, with_missing=bool(found.missing))
            if found.edges
            else _bar_for_each(held),
            "notes": [*axis_notes(found.axes), *found.notes],
        }
        return self._live

    def summary(self, terms: Terms) -> ActualView:
        points = self.untelling(self._live["points"], terms)
        notes = self._live["notes"] + [SMALL_GROUPS] * (len(points) < len(self._live["points"]))
        placed = [each for each in points if each["x"] is not None]
        axis, percentiles, histogram = self._live["axis"], None, None
        if self._feature.is_categorical:
            labels, positions = [each["label"] for each in placed], np.arange(float(len(placed)))
            axis = {**axis, "positions": positions, "labels": labels}
            for at, each in enumerate(placed):
                each["x"] = at
        else:
            finer = self._finer_axis() if self._ranges else self._axis
            shared = SharedAxis.of(self._feature, finer)
            axis, percentiles = shared.view, shared.percentiles
            if not len(shared):
                points, notes = [], shared.notes()
            elif self._ranges:
                for each in placed:
                    self._round(each, shared)
                has_gaps = len(placed) < len(points)
                histogram, _ = shared_histogram(
                    self._feature, finer, shared, np.arange(0), with_missing=has_gaps
                )
        return {
            "title": self._live["title"],
            "warps": {} if percentiles is None or not points else _warps(points, percentiles),
            "axis": axis,
            "points": points,
            "histogram": histogram or _bar_for_each(points),
            "notes": notes,
        }

    def _round(self, point: MeanPoint, shared: SharedAxis) -> None:
        """A bin's median and edges are single rows' values."""
        assert point["x"] is not None
        middle, *ends = shared.nearest(np.append(point["x"], self._ranges[point["x"]]))
        low, high = (shared.view["labels"][end] for end in ends)
        point.update({"x": shared.points[middle], "label": f"about {low} to {high}"})

    def _finer_axis(self) -> effects.Axis:
        """A file moves each point to one of its axis, so the edges of a few bins would not do."""
        known = [self._axis.coordinates, self._middles, curve_grid(self._feature, CURVE_STEPS)]
        points = np.unique(np.concatenate(known))
        is_inside = (points >= known[0][0]) & (points <= known[0][-1])
        return effects.Axis.of(self._feature, points[is_inside])


def _bar_for_each(points: list[MeanPoint]) -> Histogram:
    """Where each value has a bin of its own."""
    xs = np.array([each["x"] for each in points if each["x"] is not None], np.float64)
    weights = np.array([each["weight"] for each in points], np.float64)
    bars: Histogram = {"left": xs, "right": xs, "counts": weights[: len(xs)], "is_by_value": True}
    return with_missing_bar(bars, weights[-1]) if len(xs) < len(points) else bars


def _warps(points: list[MeanPoint], percentiles: Floats) -> Warps:
    """The spacings of the means, along a feature that has these percentiles."""
    placed = [
        (each["x"], each["actual"], each["predicted"]) for each in points if each["x"] is not None
    ]
    xs, *curves = np.reshape(placed, (-1, 3)).T
    return warps_view(Heights.of(np.array(curves), xs, percentiles).warp)
