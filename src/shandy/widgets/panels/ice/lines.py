"""ICE's lines. A file keeps the counted rows' lines, and the others become a density."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.data.table.feature import Feature
from shandy.data.table.weights import mean
from shandy.methods.effects.ratios import LOG_UNITS
from shandy.methods.ice import IceParameters, IceResult, compute_ice, compute_own_curves
from shandy.render.captions import axis_notes, heat_notes, split_note
from shandy.render.heights import Heights
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.axis import Axis, SharedAxis, axis_view, percentiles_on
from shandy.widgets.panels.focus import TableView
from shandy.widgets.panels.ice.added import Added, added_lines
from shandy.widgets.panels.ice.coloring import (
    OTHER_SHADE,
    Coloring,
    Split,
    coloring_view,
    shared_coloring,
    shared_split,
    split_view,
)
from shandy.widgets.panels.ice.crowd import Center, LineCrowd, line_crowd
from shandy.widgets.panels.ice.histogram import (
    Histogram,
    bar_limits,
    bar_of,
    histogram_view,
    shared_histogram,
)
from shandy.widgets.panels.ratios import Ratio, ratio_view
from shandy.widgets.panels.rows.names import Rows, rows_view
from shandy.widgets.panels.spacing import Warps, warps_view
from shandy.widgets.panels.surface import Surface, shared_surface, sliced, surface_view
from shandy.widgets.runtime.controls import Changes
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.wire import F64, I16, U16
from shandy.widgets.terms import Terms

ALL_CENTERS = 6
COARSER = 32


@keyed("ice")
class IceSettings(IceParameters):
    sliced: bool = sliced()
    interactions: bool = parameter(
        False, Flag(), "Find interactions", "Rank the features that interact with this one."
    )


ICE = keys_of(IceSettings)


class Lines(TypedDict):
    """A curve is its offset plus ``step`` times its row of ``shapes``.

    The output with the feature missing, if any, is one more column. ``coordinates`` name the
    grid points, and ``limits`` the bars, when the browser speaks of them. ``warps`` space the
    output's axis, and ``centered_warps`` do so for the centring ``center``.
    """

    feature: int
    axis: Axis
    coordinates: F64
    title: str
    is_log: bool
    ratio: Ratio | None
    warps: Warps
    center: Center
    centered_warps: Warps
    rows: Rows
    weights: F64 | None
    offsets: F64
    shapes: I16
    step: float
    average: F64
    has_missing: bool
    is_derivative: bool
    histogram: Histogram
    bars: U16
    limits: F64
    coloring: Coloring | None
    split: Split | None
    crowd: LineCrowd | None


class IceView(TypedDict):
    """``n_points``, for each feature, and ``n_rows`` are those that were really used."""

    n_points: list[int]
    n_rows: int
    lines: Lines | None
    surface: Surface | None
    notes: list[str]


class IceLines(TableView[IceResult, IceView]):
    slot = "ice"

    parameters: IceParameters

    def compute(self) -> Steps[IceResult]:
        return compute_ice(self.model, self.parameters)

    def present(self, result: IceResult) -> IceView:
        table = self.table
        sample = f"A sample of {len(result.rows):,} of the {table.n_rows:,} rows."
        basis = [sample] * (len(result.rows) < table.n_counted)
        notes = axis_notes(result.axes) + basis
        view: IceView = {
            "n_points": [len(axis) for axis in result.axes],
            "n_rows": len(result.rows),
            "lines": None,
            "surface": None,
            "notes": notes,
        }
        if result.is_pair:
            surface = surface_view(
                result.axes, result.output_title, result.values, None, basis, is_signed=False
            )
            return {**view, "surface": surface, "notes": heat_notes(result) + notes}
        if result.split:
            notes.insert(0, split_note(result.split))
        (axis,) = result.axes
        feature = table.feature(axis.name)
        curves = plotted_curves(result, result.raw_curves, result.raw_missing)
        offsets, shapes, step = _packed(curves)
        has_missing = curves.shape[1] > len(axis) > 0
        is_derivative = result.kind == "derivative"
        center, across = result.shape.center, percentiles_on(axis)
        changes = curves - (offsets if center is None else curves[:, center])[:, None]
        raw, centered = (Heights.of(each, axis.positions, across) for each in (curves, changes))
        lines: Lines = {
            "feature": feature.position,
            "axis": axis_view(axis),
            "coordinates": axis.coordinates,
            "title": result.value_title if is_derivative or result.ratio else result.output_title,
            "is_log": self.model.outputs.response in LOG_UNITS,
            "ratio": ratio_view(result),
            "warps": {} if result.ratio else warps_view(raw.warp),
            "center": "mean" if center is None else center,
            "centered_warps": warps_view(centered.warp),
            "rows": rows_view(table, result.rows),
            "weights": result.weights,
            "offsets": offsets,
            "shapes": shapes,
            "step": step,
            "average": mean(curves, result.weights),
            "has_missing": has_missing,
            "is_derivative": is_derivative,
            "histogram": self._as_given(histogram_view(feature, axis, with_missing=has_missing)),
            "bars": bar_of(feature, axis, feature.coordinates(result.rows)).astype(np.uint16),
            "limits": bar_limits(feature, axis),
            "coloring": coloring_view(result.colors) if result.colors else None,
            "split": split_view(result.split, len(result.rows)) if result.split else None,
            "crowd": None,
        }
        return {**view, "lines": lines}

    def own_curves(self, points: Floats) -> Steps[tuple[Floats, Floats]]:
        """More rows' curves as they travel, and their predictions."""
        own = yield from compute_own_curves(self.model, self.parameters, self.result, points)
        origins = own.raw[:, self.result.shape.center] if self.result.ratio else 0
        return plotted_curves(self.result, own.raw, own.raw_missing), own.predictions - origins

    def added(self, selection: Sequence[int] | Ints) -> Added:
        return added_lines(self.table, selection, self.result.sample, self.parameters.random_state)

    def share(self, terms: Terms) -> Steps[IceView]:
        view, live, split = self.payload, self.payload["lines"], self.result.split
        if view["surface"] and not terms.keeps_plotted:
            surface, notes = shared_surface(view["surface"], self.result, terms)
            return {**view, "surface": surface, "notes": view["notes"] + notes}
        if not live:
            return view
        if terms.keeps_plotted:  # with no more digits than a screen can show
            shapes = np.rint(live["shapes"] / COARSER).astype(np.int16)
            return {**view, "lines": {**live, "shapes": shapes, "step": live["step"] * COARSER}}
        notes = view["notes"] + self.shared_axis.notes()
        lines = (yield from self._shared_lines(live, terms)) if len(self.shared_axis) else None
        if lines and split and split.groups and not lines["split"]:
            notes[notes.index(split_note(split))] = "The split is left out of this file."
        if lines and lines["split"] and live["coloring"]:
            notes.append("In this file the split colours the lines.")
        return {**view, "lines": lines, "notes": notes}

    def file_values(self, terms: Terms) -> Changes:
        if terms.keeps_plotted:
            return {}
        if self.result.is_pair or not len(self.shared_axis):
            return {ICE.center: None}
        center = self._shared_center
        return {ICE.center: center if center == "mean" else [self.feature.position, center]}

    @property
    def feature(self) -> Feature:
        return self.table.feature(self.result.axes[0].name)

    @cached_property
    def shared_axis(self) -> SharedAxis:
        return SharedAxis.of(self.feature, self.result.axes[0])

    @property
    def shares_missing(self) -> bool:
        live = self.payload["lines"]
        n_missing = self.feature.unweighted.summary.n_missing
        return bool(live and live["has_missing"]) and n_missing >= FEWEST

    def shared_curves(self, live: Floats) -> Floats:
        axis = self.shared_axis
        on_grid, gap = np.split(live, [len(axis.live)], axis=-1)
        if self.result.kind == "derivative" and axis.owners is not None:  # steps between levels
            heights = axis.heights(on_grid.cumsum(axis=-1))
            return np.diff(heights, prepend=heights[..., :1])
        return np.concatenate([axis.heights(on_grid), gap[..., : self.shares_missing]], axis=-1)

    @property
    def _shared_center(self) -> Center:
        axis, center = self.shared_axis, self.result.shape.center
        return "mean" if center is None else max(0, int(axis.nearest(axis.live[center, None])[0]))

    def _as_given(self, histogram: Histogram) -> Histogram:
        """In the unit of the user's weights."""
        return {**histogram, "counts": histogram["counts"] * self.table.weight_unit}

    def _shared_lines(self, live: Lines, terms: Terms) -> Steps[Lines]:
        result, axis, added = self.result, self.shared_axis, self.added(terms.selection)
        curves = sampled = self.shared_curves(
            plotted_curves(result, result.raw_curves, result.raw_missing)
        )
        if len(added.rows):
            more, _ = yield from self.own_curves(self.table.points(added.rows))
            curves = np.vstack([sampled, self.shared_curves(more)])
        split = shared_split(live["split"], result, terms)
        coloring = None if split else shared_coloring(live["coloring"], result, terms)
        shades = np.full(len(sampled), OTHER_SHADE, np.uint8)
        shades = split["membership"] if split else coloring["shades"] if coloring else shades
        points = range(len(axis)) if len(axis) <= ALL_CENTERS else (0, len(axis) - 1)
        usual: list[Center] = [None, "mean", *points, self._shared_center]
        centers = [None] if live["is_derivative"] or result.ratio else dict.fromkeys(usual)
        crowd = line_crowd(
            terms, result.sample, added, curves, shades, axis, centers, is_ratio=bool(result.ratio)
        )
        histogram, selected_counts = shared_histogram(
            self.feature, result.axes[0], axis, terms.selection, with_missing=self.shares_missing
        )
        if any(group["is_selected"] for group in crowd["groups"]):
            crowd["selected_counts"] = selected_counts * self.table.weight_unit
        is_traced = terms.is_traced(result.rows)
        offsets, shapes, step = _packed(sampled[is_traced])
        return {
            "feature": live["feature"],
            "axis": axis.view,
            "coordinates": np.arange(float(len(axis))),
            "title": live["title"],
            "is_log": live["is_log"],
            "ratio": live["ratio"],
            "warps": {},  # each density has its own
            "center": None,
            "centered_warps": {},
            "rows": rows_view(self.table, result.rows[is_traced]),
            # The crowd has the means, so the file needs no row's own weight.
            "weights": None if result.weights is None else np.ones(len(offsets)),
            "offsets": offsets,
            "shapes": shapes,
            "step": step,
            "average": mean(sampled, result.weights),
            "has_missing": self.shares_missing,
            "is_derivative": live["is_derivative"],
            "histogram": self._as_given(histogram),
            "bars": np.empty(0, np.uint16),
            "limits": np.empty(0),
            "coloring": coloring and {**coloring, "shades": shades[is_traced]},
            "split": split and {**split, "membership": shades[is_traced]},
            "crowd": crowd,
        }


def plotted_curves(result: IceResult, raw: Floats, raw_missing: Floats | None) -> Floats:
    """Curves as they travel: with the gap last, and centred only if they are multipliers."""
    if result.ratio:
        raw, raw_missing = result.shape.curves(raw), result.shape.missing(raw, raw_missing)
    if result.kind == "derivative" and raw.shape[-1]:
        return result.shape.curves(raw)
    return raw if raw_missing is None else np.column_stack([raw, raw_missing])


def _packed(curves: Floats) -> tuple[Floats, I16, float]:
    """Each curve's mean, its shape in 16-bit steps around that, and the step."""
    offsets = curves.mean(axis=1)
    shapes = curves - offsets[:, None]
    step = float(np.abs(shapes).max(initial=0)) / (2**15 - 1) or 1.0
    return offsets, np.rint(shapes / step).astype(np.int16), step
