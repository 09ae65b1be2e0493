"""The export rule of the ICE lines: the counted rows' stay, and the others become a density."""

from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import shorten
from shandy.data.table.grids import tally
from shandy.methods.ice import IceResult
from shandy.render.summaries import CELLS, FEWEST, cell_of, in_fives
from shandy.widgets import wire
from shandy.widgets.payloads.axes import places
from shandy.widgets.payloads.ice import (
    OTHER_SHADE,
    packed_curves,
    plotted_curves,
    rows_view,
    split_note,
)
from shandy.widgets.shared.axis import SharedAxis
from shandy.widgets.shared.effects import shared_surface
from shandy.widgets.shared.histogram import shared_histogram
from shandy.widgets.shared.terms import Terms

BAND_LEVELS = (0.05, 0.25, 0.75, 0.95)
FEWEST_PLACES = 24
"""Between few grid points the density is also taken on the way, where lines may cross."""
ALL_CENTERS = 6
RAMP_STEP = 254 / 5
COARSER = 32


def coarser(view: wire.IceView) -> wire.IceView:
    """Every line, for a file that keeps them, with no more digits than a screen can show."""
    if not (lines := view["lines"]):
        return view
    shapes = np.rint(lines["shapes"] / COARSER).astype(np.int16)
    return {**view, "lines": {**lines, "shapes": shapes, "step": lines["step"] * COARSER}}


def shared_ice(
    view: wire.IceView,
    result: IceResult,
    added: wire.AddedLines | None,
    marks: list[list[wire.Mark]],
    terms: Terms,
) -> tuple[wire.IceView, list[list[wire.Mark]], Any]:
    """Also the counted rows' ``marks`` on the shared axis, and the browser's form of the centre."""
    if view["surface"]:
        surface, notes = shared_surface(view["surface"], result, terms)
        return {"lines": None, "surface": surface, "notes": view["notes"] + notes}, marks, None
    assert view["lines"]
    shared = _SharedLines(view["lines"], result, terms)
    notes = view["notes"] + shared.axis.notes()
    if not len(shared.axis):
        return {"lines": None, "surface": None, "notes": notes}, [], None
    lines = shared.lines(added)
    if result.split and result.split.groups and not lines["split"]:
        notes[notes.index(split_note(result.split))] = "The split is left out of this file."
    own = [[shared.mark(mark) for mark in some] for some in marks]
    center = "mean" if shared.center == "mean" else [lines["feature"], shared.center]
    return {"lines": lines, "surface": None, "notes": notes}, own, center


class _SharedLines:
    def __init__(self, live: wire.Lines, result: IceResult, terms: Terms) -> None:
        self._live, self._result, self._terms = live, result, terms
        self._feature = terms.table.features[live["feature"]]
        self._has_missing = live["has_missing"] and self._feature.summary.n_missing >= FEWEST
        self.axis = SharedAxis.of(self._feature, result.axes[0])

    @property
    def center(self) -> Any:
        center = self._result.shape.center
        if center is None:
            return "mean"
        return max(0, int(self.axis.nearest(self.axis.live[center, None])[0]))

    def lines(self, added: wire.AddedLines | None) -> wire.Lines:
        live, result, terms = self._live, self._result, self._terms
        sampled = self._curves(plotted_curves(result, result.raw_curves, result.raw_missing))
        is_traced = terms.is_traced(result.rows)
        split = self._split(~is_traced)
        coloring = None if split else self._coloring()
        shades = np.full(len(sampled), OTHER_SHADE, np.uint8)
        shades = split["membership"] if split else coloring["shades"] if coloring else shades
        crowd = self._crowd(sampled, shades, added)
        histogram, selected_counts = shared_histogram(
            self._feature,
            result.axes[0],
            self.axis,
            terms.selection,
            with_missing=self._has_missing,
        )
        if any(group["is_selected"] for group in crowd["groups"]):
            crowd["selected_counts"] = selected_counts
        offsets, shapes, step = packed_curves(sampled[is_traced])
        return {
            "feature": live["feature"],
            "axis": self.axis.view,
            "coordinates": np.arange(float(len(self.axis))),
            "title": live["title"],
            "rows": rows_view(terms.table, result.rows[is_traced]),
            "offsets": offsets,
            "shapes": shapes,
            "step": step,
            "average": sampled.mean(axis=0),
            "has_missing": self._has_missing,
            "is_derivative": live["is_derivative"],
            "histogram": histogram,
            "bars": np.empty(0, np.uint16),
            "limits": np.empty(0),
            "coloring": coloring and {**coloring, "shades": shades[is_traced]},
            "split": split and {**split, "membership": shades[is_traced]},
            "crowd": crowd,
        }

    def mark(self, live: wire.Mark) -> wire.Mark:
        x, points = live["x"], self.axis.points
        if x is not None and self.axis.owners is not None:
            x = float(self.axis.owners[int(x)])
        return {
            **live,
            "curve": self._curves(live["curve"]),
            "x": x if x is not None and points[0] <= x <= points[-1] else None,
            "is_missing": live["is_missing"] and self._has_missing,
        }

    def _curves(self, live: Floats) -> Floats:
        on_grid, gap = np.split(live, [len(self.axis.live)], axis=-1)
        if self._live["is_derivative"] and self.axis.owners is not None:  # steps between levels
            heights = self.axis.heights(on_grid.cumsum(axis=-1))
            return np.diff(heights, prepend=heights[..., :1])
        return np.concatenate([self.axis.heights(on_grid), gap[..., : self._has_missing]], axis=-1)

    def _split(self, is_summarised: Bools) -> wire.Split | None:
        """None if a group is small, or if its rule names a rare level or a hidden column."""
        live, split = self._live["split"], self._result.split
        if not (live and split and split.groups):
            return None
        for group in split.groups:
            if is_summarised[group.members].sum() < FEWEST:
                return None
            for feature in map(self._terms.table.feature, group.features):
                levels, counts = feature.distinct()
                rare = feature.labels(levels[counts < FEWEST]) if feature.is_categorical else []
                is_hidden = feature.position not in self._terms.columns
                if is_hidden or any(shorten(label, 30) in group.rule for label in rare):
                    return None
        return live

    def _coloring(self) -> wire.Coloring | None:
        live, colors = self._live["coloring"], self._result.colors
        if not (live and colors):
            return None
        feature = self._terms.table.feature(colors.axis.name)
        if feature.position not in self._terms.columns:
            return None
        if live["is_categorical"]:
            is_common = tally(live["shades"].astype(np.intp), len(live["labels"])) >= FEWEST
            shades = np.full(OTHER_SHADE + 1, OTHER_SHADE, np.uint8)
            shades[np.flatnonzero(is_common)] = np.arange(is_common.sum())
            labels = [live["labels"][at] for at in np.flatnonzero(is_common)]
            return {**live, "labels": labels, "shades": shades[live["shades"]]}
        ramp = SharedAxis.of(feature, colors.axis)
        if len(ramp) < 2:
            return None
        values = places(feature, colors.axis, feature.coordinates(self._result.rows))
        steps = np.rint(np.interp(values, ramp.points[[0, -1]], [0, 254]) / RAMP_STEP)
        shades = np.nan_to_num(np.rint(steps * RAMP_STEP), nan=OTHER_SHADE).astype(np.uint8)
        return {**live, "labels": ramp.view["labels"][:: len(ramp) - 1], "shades": shades}

    def _crowd(
        self, sampled: Floats, shades: wire.U8, added: wire.AddedLines | None
    ) -> wire.LineCrowd:
        terms, rows, curves = self._terms, self._result.rows, sampled
        if added:
            rows = np.append(rows, added["rows"]["positions"])
            curves = np.vstack([curves, self._curves(added["curves"])])
        is_summarised = ~terms.is_traced(rows)
        is_selected = np.isin(rows, terms.selection)
        parts = [(OTHER_SHADE, False, ~is_selected), (OTHER_SHADE, True, is_selected)]
        if not terms.selected_among(rows[is_summarised]).any():
            curves, is_summarised = sampled, is_summarised[: len(sampled)]
            is_small = np.bincount(shades[is_summarised], minlength=OTHER_SHADE + 1) < FEWEST
            shades = np.where(is_small[shades], OTHER_SHADE, shades)
            parts = [(int(shade), False, shades == shade) for shade in np.unique(shades)]
        parts = [part for part in parts if (part[2] & is_summarised).sum() >= FEWEST]
        bundles = [curves[members & is_summarised] for *_, members in parts]
        n_points = len(self.axis)
        strides = -(-FEWEST_PLACES // max(1, n_points - 1))
        at = np.arange((n_points - 1) * strides + 1) / strides
        at = np.append(at, [n_points] * self._has_missing)
        return {
            "count": int(is_summarised.sum()),
            "places": at,
            "groups": [
                {"shade": shade, "is_selected": is_chosen, "mean": curves[members].mean(axis=0)}
                for shade, is_chosen, members in parts
            ],
            "densities": [
                _density(bundles, sampled, at, center, n_points) for center in self._centers()
            ],
            "selected_counts": None,
        }

    def _centers(self) -> list[Any]:
        if self._live["is_derivative"]:
            return [None]
        n_points = len(self.axis)
        points = range(n_points) if n_points <= ALL_CENTERS else (0, n_points - 1)
        return list(dict.fromkeys([None, "mean", *points, self.center]))


def _density(
    bundles: list[Floats], sampled: Floats, at: Floats, center: Any, n_points: int
) -> wire.LineDensity:
    """Lines are sorted anew at each place, so that none can be followed through the picture."""

    def centered(curves: Floats) -> Floats:
        if center is None:
            return curves
        origin = curves[:, :n_points].mean(axis=1) if center == "mean" else curves[:, center]
        return np.asarray(curves - origin[:, None])

    weights = np.maximum(0, 1 - np.abs(at - np.arange(sampled.shape[1])[:, None]))
    fives = [in_fives(centered(curves) @ weights) for curves in bundles]
    overall = in_fives(centered(sampled)[:, :n_points])[0]
    drawn = np.concatenate([means.ravel() for means, _ in fives] or [overall.ravel()])
    low, high = float(drawn.min()), float(drawn.max())
    counts: Ints = np.zeros((len(fives), len(at), CELLS), np.intp)
    for layer, (means, sizes) in zip(counts, fives, strict=True):
        np.add.at(layer, (np.arange(len(at)), cell_of(means, low, high)), sizes[:, None])
    return {
        "center": center,
        "low": low,
        "high": high,
        "counts": counts.astype(np.min_scalar_type(counts.max(initial=0))),
        "bands": np.quantile(overall, BAND_LEVELS, axis=0).astype(np.float32),
    }
