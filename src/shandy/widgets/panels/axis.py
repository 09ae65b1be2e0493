"""A feature's axis as the browser draws it, and without the values that only a few rows have."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import shorten
from shandy.data.labels import MISSING, number_text, whole_name
from shandy.data.table.feature import Feature
from shandy.data.table.grids import level_index, tally
from shandy.methods import effects
from shandy.render.rounding import TIME_UNITS, multiples, position_text, round_step
from shandy.render.summaries import FEWEST, in_fives, pooled_levels, pooled_runs
from shandy.render.warps import choose_warp
from shandy.widgets.panels.spacing import Warps, warps_of
from shandy.widgets.runtime.wire import F64

POOL = "(rare levels)"
CURVE_STEPS = 150
LONGEST_LABEL = 300


class Axis(TypedDict):
    title: str
    scale: Literal["number", "date", "duration", "category"]
    positions: F64
    labels: list[str]
    warps: NotRequired[Warps]


def _is_offset(axis: effects.Axis) -> bool:
    """Whether the values are so close for their size that only their differences can be drawn."""
    if axis.scale != "number" or len(axis) < 2:
        return False
    return bool(np.ptp(axis.positions) < 1e-11 * np.abs(axis.positions).max())


def places(feature: Feature, axis: effects.Axis, coordinates: Floats) -> Floats:
    """Where values of a feature that is not categorical lie on its axis."""
    return coordinates - axis.coordinates[0] if _is_offset(axis) else feature.axis(coordinates)


def sent_labels(labels: Iterable[str]) -> list[str]:
    """A level may be a whole document, of which even a tooltip shows only the start."""
    return [shorten(label, LONGEST_LABEL) for label in labels]


def _linear_view(axis: effects.Axis) -> Axis:
    view: Axis = {
        "title": axis.title,
        "scale": axis.scale,
        "positions": axis.positions,
        "labels": sent_labels(axis.labels),
    }
    if not len(axis):  # nothing but gaps
        view |= {"scale": "category", "positions": np.zeros(1), "labels": [MISSING]}
    if _is_offset(axis):
        view |= {
            "title": f"{axis.title} − {axis.labels[0]}",
            "positions": axis.coordinates - axis.coordinates[0],
        }
    return view


def axis_view(axis: effects.Axis) -> Axis:
    return {**_linear_view(axis), "warps": warps_of(percentiles_on(axis), axis.scale)}


def percentiles_on(axis: effects.Axis) -> Floats:
    """None are given for an axis that must stay linear."""
    return axis.percentiles[: 0 if _is_offset(axis) or len(axis) < 2 else None]


@dataclass(frozen=True, eq=False)
class SharedAxis:
    """Rare levels are pooled. Numbers run from the fifth lowest row to the fifth highest, and
    are round unless five rows have them.

    ``weights`` give a curve's height at these points from its heights at the ``live`` ones.
    For levels, ``owners`` has the point that each live one went to, or -1. ``percentiles`` are
    among the points, and follow from groups of five rows.
    """

    view: Axis
    live: Floats
    weights: Floats
    owners: Ints | None = None
    percentiles: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(
        cls, feature: Feature, axis: effects.Axis, counts: Any = None, steps: int = CURVE_STEPS
    ) -> "SharedAxis":
        """``counts`` are the rows behind each level, if those are not the whole table's.
        Round numbers divide the range into at most ``steps``."""
        view = _linear_view(axis)
        if not len(axis):
            return cls(view, view["positions"], np.ones((1, 1)), np.zeros(1, np.intp))
        values, frequencies = feature.unweighted.distinct()
        own = tally(level_index(axis.coordinates, values), len(axis), frequencies)
        if feature.is_categorical:
            return cls._of_levels(view, own if counts is None else counts)
        if view["title"] != axis.title:  # it names the value that the positions start from
            view["title"] = f"{axis.title} − lowest"
            view["labels"] = [number_text(each) for each in view["positions"]]
        spots = places(feature, axis, values)
        blurred = _in_fives(percentiles_on(axis), spots, frequencies)
        return cls._of_numbers(view, own >= FEWEST, spots, frequencies, steps, blurred)

    @classmethod
    def _of_levels(cls, view: Axis, counts: Floats) -> "SharedAxis":
        owners = pooled_levels(counts)
        weights = (owners[:, None] == np.arange(owners.max() + 1)) * counts[:, None]
        return cls(pooled_view(view, counts), view["positions"], weights / weights.sum(0), owners)

    @classmethod
    def _of_numbers(
        cls,
        view: Axis,
        is_common: np.ndarray,
        values: Floats,
        counts: Any,
        steps: int,
        percentiles: Floats,
    ) -> "SharedAxis":
        live, named = view["positions"], dict[float, str]()
        if counts.sum() >= FEWEST:
            fifth = values[np.searchsorted(np.cumsum(counts), [FEWEST, counts.sum() - FEWEST + 1])]
            # A grid that reaches beyond the rows ends where its user chose.
            low = live[0] if live[0] < values[0] else max(live[0], fifth[0])
            high = live[-1] if live[-1] > values[-1] else min(live[-1], fifth[1])
            is_inside = (live >= low) & (live <= high)
            named = {live[at]: view["labels"][at] for at in np.flatnonzero(is_common & is_inside)}
            if high > low and not (low in named and high in named and is_common[is_inside].all()):
                common = np.array([*named, np.inf])
                for point, step in _round_points(
                    low, high, steps, values, percentiles, view["scale"]
                ):
                    if np.abs(common - point).min() > step / 3:
                        named[point] = position_text(point, view["scale"])
        points = np.array(sorted(named))
        shared: Axis = {**view, "positions": points, "labels": [named[x] for x in points]}
        if len(points) < 2:
            percentiles = percentiles[:0]
        elif len(percentiles):
            percentiles = points[np.abs(points - percentiles[:, None]).argmin(axis=1)]
        shared["warps"] = warps_of(percentiles, view["scale"])
        along = np.interp(points, live, np.arange(len(live)))
        weights = np.maximum(0, 1 - np.abs(along - np.arange(len(live))[:, None]))
        return cls(shared, live, weights, percentiles=percentiles)

    @property
    def points(self) -> Floats:
        return self.view["positions"]

    def __len__(self) -> int:
        return len(self.points)

    def heights(self, live: Floats) -> Floats:
        """The live points are the last axis of ``live``."""
        return live @ self.weights

    def nearest(self, live: Floats) -> Ints:
        """The point that stands for each live position; -1 for a level that is left out."""
        if self.owners is not None:
            return self.owners[live.astype(np.intp)]
        return np.rint(np.interp(live, self.points, np.arange(len(self)))).astype(np.intp)

    def binned(self, live_edges: Any, counts: Any) -> "Bins":
        """Join the live bins, or levels, which have these rows, into ones with enough rows."""
        if self.owners is not None:
            return Bins(self, np.arange(len(self)), self.owners, len(self))
        if len(self) < 2:
            return Bins(self, np.arange(1), np.zeros(len(counts), np.intp), 1)
        moved = self.nearest(self.live[live_edges])
        ends = np.union1d(moved, [0, len(self) - 1])
        cells = np.searchsorted(ends[1:], moved[1:])
        kept = pooled_runs(tally(cells, len(ends) - 1, counts))[0]
        edges, cells = ends[kept], np.searchsorted(kept[1:], cells, "right")
        # Where a bin had too few rows a curve goes straight, or it would show their own steps.
        is_straight = np.isin(
            np.searchsorted(edges[1:], np.arange(len(self))), cells[counts < FEWEST]
        )
        points = np.union1d(edges, np.flatnonzero(~is_straight))
        labels = [self.view["labels"][at] for at in points]
        view: Axis = {**self.view, "positions": self.points[points], "labels": labels}
        axis = replace(self, view=view, weights=self.weights[:, points])
        return Bins(axis, np.searchsorted(points, edges), cells, len(edges) - 1)

    def notes(self) -> list[str]:
        name = whole_name(self.view["title"])
        if not len(self):
            return [f"Too few rows have a value of {name} to share its chart."]
        if self.owners is None or len(set(self.owners) - {-1}) == len(self.owners):
            return []
        fate = "left out" if -1 in self.owners else "pooled"
        return [f"Levels of {name} with under five rows are {fate}."]


class Bins(NamedTuple):
    """``edges`` are places on ``axis``. ``cells`` has the one of ``size`` that each live bin
    went to, or -1."""

    axis: SharedAxis
    edges: Ints
    cells: Ints
    size: int


def pooled_view(view: Axis, counts: Floats) -> Axis:
    labels = [label for label, count in zip(view["labels"], counts, strict=True) if count >= FEWEST]
    labels += [POOL] * (int(pooled_levels(counts).max()) + 1 - len(labels))
    return {**view, "positions": np.arange(float(len(labels))), "labels": labels}


def _in_fives(percentiles: Floats, values: Floats, counts: Any) -> Floats:
    """Each that is the value of under five rows becomes the mean of five neighbours, with
    no regard to how far the four lowest and highest lie."""
    if not len(percentiles) or counts.sum() < FEWEST:
        return percentiles[:0]
    rows = values.repeat(counts)
    means = in_fives(rows.clip(*np.sort(rows[[FEWEST - 1, -FEWEST]])))[0]
    at = values.searchsorted(percentiles).clip(max=len(values) - 1)
    groups = ((counts.cumsum()[at] - 1) // FEWEST).clip(max=len(means) - 1)
    return np.sort(np.where(counts[at] >= FEWEST, percentiles, means[groups]))


def _round_points(
    low: float, high: float, steps: int, values: Floats, percentiles: Floats, scale: str
) -> list[tuple[float, float]]:
    """About evenly spread on the screen, each with the step between its neighbours.

    They are whole numbers, days or hours where all the values are.
    """
    units = (1,) if scale == "number" else TIME_UNITS
    grain = next((each for each in units if not (values % each).any()), 0)
    ends = np.array([low, high])
    if warp := choose_warp(percentiles, scale):
        ends = warp.over(low, high).value(np.linspace(0, 1, steps + 1))
    found = []
    for start, end in pairwise(ends):
        step = round_step(max(grain, (end - start) / (1 if warp else steps)), scale)
        found += [(point, step) for point in multiples(step, start, end)]
    return found
