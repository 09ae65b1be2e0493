"""The export rules of ALE's curve, of a pair's surface and of the ranking."""

from collections.abc import Mapping

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.table.grids import tally
from shandy.methods.ale import AleResult
from shandy.methods.ale.result import SPARSE_ROWS
from shandy.methods.effects import EffectResult
from shandy.render.summaries import FEWEST
from shandy.widgets import wire
from shandy.widgets.shared.axis import Bins, SharedAxis
from shandy.widgets.shared.terms import Terms

SURFACE_STEPS = 50


def shared_ale(
    view: wire.AleView, result: AleResult, marks: list[wire.AleMarks], terms: Terms
) -> tuple[wire.AleView, list[wire.AleMarks]]:
    """Also the counted rows' ``marks``, on the shared axis."""
    if view["surface"]:
        surface, notes = shared_surface(view["surface"], result, terms)
        kept = [note for note in view["notes"] if not note.startswith("Hatched")]
        return {**view, "surface": surface, "notes": kept + notes}, marks
    live = view["curve"]
    assert live
    axis = SharedAxis.of(terms.table.features[live["feature"]], result.axes[0], live["counts"])
    notes = view["notes"] + axis.notes()
    if not len(axis):
        return {**view, "curve": None, "notes": notes}, []
    axis, edges, cells, n_cells = axis.binned(live["edges"], live["counts"])
    counts = tally(cells, n_cells, live["counts"])
    is_whole = (tally(cells, n_cells) == 1) & (counts >= FEWEST)
    # Only a step that is still the same step has a spread.
    spread = np.full(len(edges) - 1, np.nan)
    is_kept = is_whole[cells] & (cells >= 0)
    if axis.owners is not None:
        is_kept, cells = is_kept[:-1] & is_kept[1:] & (np.diff(cells) == 1), cells[:-1]
    if len(spread):
        spread[cells[is_kept]] = live["spread"][is_kept]
    has_missing = live["n_missing"] >= FEWEST
    curve: wire.Curve = {
        "feature": live["feature"],
        "axis": axis.view,
        "edges": edges.tolist(),
        "title": live["title"],
        "values": axis.heights(live["values"]),
        "lower": axis.heights(live["lower"]),
        "upper": axis.heights(live["upper"]),
        "counts": counts * (counts >= FEWEST),
        "spread": spread,
        "sparse": (counts < SPARSE_ROWS).astype(np.uint8),
        "pdp": None if live["pdp"] is None else axis.heights(live["pdp"]),
        "missing": live["missing"] if has_missing else None,
        "n_missing": live["n_missing"] * has_missing,
    }
    own: list[wire.AleMarks] = [
        {**mark, "own": mark["own"] and _shared_step(mark["own"], axis, has_missing=has_missing)}
        for mark in marks
    ]
    return {**view, "curve": curve, "notes": notes}, own


def _shared_step(
    own: wire.LocalEffect, axis: SharedAxis, *, has_missing: bool
) -> wire.LocalEffect | None:
    if not own["points"]:
        return own if has_missing else None
    live = axis.live[own["points"]]
    points = axis.nearest(live)
    if axis.owners is None:
        points = np.unique(points)
        values = np.interp(axis.points[points], live, own["values"])
    else:
        is_named = (points >= 0) & (axis.weights[own["points"], points] == 1)
        points, values = points[is_named], own["values"][is_named]
    return {**own, "points": points.tolist(), "values": values} if len(points) > 1 else None


def shared_surface(
    live: wire.Surface, result: EffectResult, terms: Terms
) -> tuple[wire.Surface | None, list[str]]:
    """With its notes."""
    counts = result.counts if isinstance(result, AleResult) else None
    margins = [None, None] if counts is None else [counts.sum(axis=1), counts.sum(axis=0)]
    axes = [
        SharedAxis.of(terms.table.feature(axis.name), axis, margin, SURFACE_STEPS)
        for axis, margin in zip(result.axes, margins, strict=True)
    ]
    notes, empty = [note for axis in axes for note in axis.notes()], None
    if not all(axes):
        return None, notes
    if isinstance(result, AleResult):
        sides = list(map(SharedAxis.binned, axes, result.edge_places, margins))
        axes, (across, up) = [side.axis for side in sides], map(_tiles, sides)
        empty = (across @ result.counts @ up.T < FEWEST).astype(np.uint8)
        notes += ["Hatched cells have under five rows."] * bool(empty.any())
    heights = axes[0].weights.T @ axes[1].heights(live["values"])
    return {**live, "axes": [axis.view for axis in axes], "values": heights, "empty": empty}, notes


def _tiles(bins: Bins) -> Ints:
    """For each level or stretch between two points, which live bins are in its cell."""
    cells = np.arange(bins.size)
    if len(bins.edges) > bins.size:
        cells = cells.repeat(np.diff(bins.edges))
    return np.asarray(cells[:, None] == bins.cells, dtype=np.intp)


def shared_ranking(
    live: wire.Ranking, effects: Mapping[int, AleResult], terms: Terms
) -> wire.Ranking:
    """Every feature keeps its place and its scores."""
    items: list[wire.Ranked] = []
    for item in live["items"]:
        effect, x, y = effects[item["feature"]], np.empty(0), np.empty(0)
        if item["feature"] in terms.columns and len(effect.values):
            feature = terms.table.features[item["feature"]]
            axis = SharedAxis.of(feature, effect.axes[0], effect.counts)
            x, y = np.full(len(axis), 50.0), axis.heights(effect.values)
            if len(axis) > 1:
                x = np.rint(np.interp(axis.points, axis.points[[0, -1]], [0, 100]))
        items.append({**item, "x": x.astype(np.uint8), "y": y.astype(np.float32)})
    return {**live, "items": items}
