"""ALE's curve."""

from functools import cached_property
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.data.table.grids import tally
from shandy.methods.ale import AleParameters, AleResult, compute_ale
from shandy.methods.ale.result import SPARSE_ROWS
from shandy.methods.effects.ratios import LOG_UNITS
from shandy.render.captions import axis_notes, effect_title, heat_notes, related_notes
from shandy.render.heights import Heights
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.axis import Axis, Bins, SharedAxis, axis_view, percentiles_on
from shandy.widgets.panels.focus import TableView
from shandy.widgets.panels.ice.histogram import Histogram, histogram_view, shared_histogram
from shandy.widgets.panels.ratios import Ratio, ratio_view
from shandy.widgets.panels.spacing import Warps, warps_view
from shandy.widgets.panels.surface import Surface, shared_surface, sliced, surface_view
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.wire import F64, U8
from shandy.widgets.terms import Terms


@keyed("ale")
class AleSettings(AleParameters):
    related: bool = parameter(
        True, Flag(), "Related features", AleParameters.specs()["related"].doc
    )
    sliced: bool = sliced()
    spread: bool = parameter(
        False,
        Flag(),
        "Spread of rows",
        "Show how much the rows' own local effects vary in each bin.",
    )


ALE = keys_of(AleSettings)
ALE_CONTROLS = Controls(
    AleSettings, resets=dict.fromkeys((ALE.feature, ALE.bins, ALE.binning), (ALE.grid,))
)


class Curve(TypedDict):
    """``edges`` are places on the axis; ``counts``, ``spread`` and ``sparse`` lie between them.

    ``histogram`` shows where the rows lie within the bins, which may be wide. Levels have none.
    """

    feature: int
    axis: Axis
    edges: list[int]
    title: str
    is_log: bool
    is_weighted: bool
    ratio: Ratio | None
    warps: Warps
    values: F64
    lower: F64
    upper: F64
    counts: F64
    histogram: Histogram | None
    spread: F64
    sparse: U8
    pdp: F64 | None
    missing: float | None
    n_missing: float


class AleView(TypedDict):
    """``n_bins``, for each feature, and ``n_rows`` are those that were really used."""

    n_bins: list[int]
    n_rows: int
    curve: Curve | None
    surface: Surface | None
    bins: int
    notes: list[str]


class AleCurve(TableView[AleResult, AleView]):
    slot = "ale"

    parameters: AleParameters

    def compute(self) -> Steps[AleResult]:
        return compute_ale(self.model, self.parameters)

    def present(self, result: AleResult) -> AleView:
        notes, title = axis_notes(result.axes), effect_title(result.output_title)
        title = result.ratio.title if result.ratio else title
        n_used = int(result.records.sum()) + result.missing_records
        view: AleView = {
            "n_bins": list(result.counts.shape),
            "n_rows": n_used,
            "curve": None,
            "surface": None,
            "bins": result.bins,
            "notes": notes,
        }
        if result.is_pair:
            what = "their whole effect" if result.has_main_effects else "their interaction alone"
            surface = surface_view(
                result.axes,
                title,
                result.values,
                result.tiles()[1],
                [f"They show {what}."],
                is_signed=True,
            )
            return {**view, "surface": surface, "notes": heat_notes(result) + notes}
        notes += related_notes(result, most=2)
        (axis,) = result.axes
        if 0 < n_used < self.table.n_counted and not axis.is_constant:
            notes.append(f"From {n_used:,} of the {self.table.n_rows:,} rows.")

        def per_point(values: Floats | None) -> Floats:
            return values if values is not None and len(values) else np.zeros(1)

        table, feature = self.table, self.table.feature(axis.name)
        counts, n_missing = (
            result.counts if len(axis) else np.array([table.total]),
            result.n_missing,
        )
        if table.weights is not None and result.local:  # a sample's weights have no unit to show
            counts = result.local.weights * table.weight_unit
            n_missing = feature.summary.n_missing * table.weight_unit
        histogram = None
        if len(axis) > 1 and not feature.is_categorical:
            histogram = histogram_view(feature, axis, with_missing=result.missing is not None)
        curve: Curve = {
            "feature": feature.position,
            "axis": axis_view(axis),
            "edges": result.edge_places[0].tolist() or [0],
            "title": title,
            "is_log": self.model.outputs.response in LOG_UNITS,
            "is_weighted": self.table.weights is not None,
            "ratio": ratio_view(result),
            "warps": {},
            "values": per_point(result.values),
            "lower": per_point(result.lower),
            "upper": per_point(result.upper),
            "counts": counts.astype(np.float64),
            "histogram": histogram,
            "spread": np.zeros(0) if result.spread is None else result.spread,
            "sparse": result.sparse.astype(np.uint8),
            "pdp": result.pdp if len(axis) else None,
            "missing": result.missing if len(axis) else None,
            "n_missing": n_missing,
        }
        return {**view, "curve": _spaced(curve, percentiles_on(axis))}

    @cached_property
    def shared_axis(self) -> SharedAxis:
        """Before its bins are joined."""
        live = self.payload["curve"]
        assert live
        feature = self.table.at(live["feature"])
        return SharedAxis.of(feature, self.result.axes[0], self._records)

    @cached_property
    def shared_bins(self) -> Bins:
        return self.shared_axis.binned(self.result.edge_places[0].tolist() or [0], self._records)

    @property
    def shares_missing(self) -> bool:
        return self.result.missing_records >= FEWEST

    @property
    def _records(self) -> Ints:
        """A file's rules count people, however much each weighs."""
        return self.result.records if len(self.result.values) else np.array([self.table.n_rows])

    def share(self, terms: Terms) -> AleView:
        view = self.payload
        if terms.keeps_plotted:
            return view
        if view["surface"]:
            surface, notes = shared_surface(view["surface"], self.result, terms)
            kept = [note for note in view["notes"] if not note.startswith("Hatched")]
            return {**view, "surface": surface, "notes": kept + notes}
        live, axis = view["curve"], self.shared_axis
        assert live
        notes = view["notes"] + axis.notes()
        if not len(axis):
            return {**view, "curve": None, "notes": notes}
        axis, edges, cells, n_cells = self.shared_bins
        counts, weights = (tally(cells, n_cells, each) for each in (self._records, live["counts"]))
        is_whole = (tally(cells, n_cells) == 1) & (counts >= FEWEST)
        # A bin keeps its spread only if it was not merged with another for the file.
        spread = np.full(len(edges) - 1, np.nan)
        is_kept = is_whole[cells] & (cells >= 0)
        if axis.owners is not None:
            is_kept, cells = is_kept[:-1] & is_kept[1:] & (np.diff(cells) == 1), cells[:-1]
        if len(spread):
            spread[cells[is_kept]] = live["spread"][is_kept]
        has_missing, histogram = self.shares_missing, None
        if live["histogram"]:
            feature, nobody = self.table.at(live["feature"]), np.arange(0)
            histogram, _ = shared_histogram(
                feature, self.result.axes[0], self.shared_axis, nobody, with_missing=has_missing
            )
        curve: Curve = {
            "feature": live["feature"],
            "axis": axis.view,
            "edges": edges.tolist(),
            "title": live["title"],
            "is_log": live["is_log"],
            "is_weighted": live["is_weighted"],
            "ratio": live["ratio"],
            "warps": {},
            "values": axis.heights(live["values"]),
            "lower": axis.heights(live["lower"]),
            "upper": axis.heights(live["upper"]),
            "counts": weights * (counts >= FEWEST),
            "histogram": histogram,
            "spread": spread,
            "sparse": (counts < SPARSE_ROWS).astype(np.uint8),
            "pdp": None if live["pdp"] is None else axis.heights(live["pdp"]),
            "missing": live["missing"] if has_missing else None,
            "n_missing": live["n_missing"] * has_missing,
        }
        return {**view, "curve": _spaced(curve, axis.percentiles), "notes": notes}


def _spaced(curve: Curve, percentiles: Floats) -> Curve:
    """With the spacings of its effect, along a feature that has these percentiles."""
    if curve["ratio"]:  # multipliers have a spacing of their own
        return curve
    drawn = [curve["lower"], curve["upper"], curve["pdp"]]
    heights = Heights.of(curve["values"][None], curve["axis"]["positions"], percentiles, drawn)
    return {**curve, "warps": warps_view(heights.warp)}
