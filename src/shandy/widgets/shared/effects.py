"""The export rules of ALE's curve, of a pair's surface and of the ranking."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.grids import bin_index, tally
from shandy.export.summaries import FEWEST
from shandy.methods.ale import AleResult
from shandy.methods.ale.result import SPARSE_ROWS
from shandy.methods.effects import EffectResult
from shandy.widgets import wire
from shandy.widgets.payloads.axes import places
from shandy.widgets.shared.axis import SharedAxis
from shandy.widgets.shared.terms import Terms


def shared_ale(
    view: wire.AleView, result: AleResult, marks: list[wire.AleMarks], terms: Terms
) -> tuple[wire.AleView, list[wire.AleMarks]]:
    """Also the counted rows' ``marks``, on the shared axis."""
    if view["surface"]:
        surface, notes = shared_surface(view["surface"], result, terms, result.counts)
        kept = [note for note in view["notes"] if not note.startswith("Hatched")]
        return {"curve": None, "surface": surface, "notes": kept + notes}, marks
    live: Any = view["curve"]
    axis = SharedAxis.of(terms.table.features[live["feature"]], result.axes[0], live["counts"])
    notes = view["notes"] + axis.notes()
    if not len(axis):
        return {"curve": None, "surface": None, "notes": notes}, []
    edges, cells = axis.cells(axis.live[live.get("edges", slice(None))], live["counts"])
    n_cells = len(edges) - (axis.owners is None and len(edges) > 1)
    counts = tally(cells, n_cells, live["counts"])
    is_whole = (tally(cells, n_cells) == 1) & (counts >= FEWEST)
    # Only a step that is still the same step has a spread.
    spread = np.full(len(edges) - 1, np.nan)
    is_kept = is_whole[cells] & (cells >= 0)
    if axis.owners is not None:
        is_kept, cells = is_kept[:-1] & is_kept[1:] & (np.diff(cells) == 1), cells[:-1]
    elif len(edges) > 1:
        # Across a bin that had too few rows the curve goes straight, or it would show their steps.
        is_straight = tally(cells, n_cells, (live["counts"] < FEWEST) * 1.0) > 0
        inner = np.flatnonzero(~is_straight[np.searchsorted(edges[1:], np.arange(len(axis)))])
        points = np.union1d(edges, inner)
        axis, edges = axis.only(points), np.searchsorted(points, edges)
    if len(spread):
        spread[cells[is_kept]] = live["spread"][is_kept]
    has_missing = live["n_missing"] >= FEWEST
    curve: Any = {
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
    return {"curve": curve, "surface": None, "notes": notes}, own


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
    live: wire.Surface, result: EffectResult, terms: Terms, counts: np.ndarray | None = None
) -> tuple[wire.Surface | None, list[str]]:
    """With notes. ``counts`` are the rows in each cell, if the surface marks the empty ones."""
    axes, members, notes = [], [], []
    for along, live_axis in enumerate(result.axes):
        feature = terms.table.feature(live_axis.name)
        margin = None if counts is None else counts.sum(axis=1 - along)
        axis = SharedAxis.of(feature, live_axis, margin)
        notes += axis.notes()
        if not len(axis):
            return None, notes
        if margin is None:
            values, frequencies = feature.distinct()
            bins = bin_index(axis.live, places(feature, live_axis, values))
            margin = tally(bins, len(axis.live) - 1, frequencies)
        edges, cells = axis.cells(axis.live, margin)
        axes.append(axis.only(edges))
        n_cells = len(edges) - (axis.owners is None and len(edges) > 1)
        members.append((cells[:, None] == np.arange(n_cells)) * 1.0)
    empty = None
    if counts is not None:
        empty = (members[0].T @ counts @ members[1] < FEWEST).astype(np.uint8)
        notes += ["Hatched cells have under five rows."] * bool(empty.any())
    heights: Floats = axes[0].weights.T @ axes[1].heights(live["values"])
    views = [axis.view for axis in axes]
    return {**live, "axes": views, "values": heights, "empty": empty}, notes


def shared_ranking(
    live: wire.Ranking, effects: Mapping[int, AleResult], terms: Terms
) -> wire.Ranking:
    """Every feature keeps its place and its scores."""
    items: list[wire.Ranked] = []
    for item in live["items"]:
        effect, x, y = effects.get(item["feature"]), np.empty(0), np.empty(0)
        if item["feature"] in terms.columns and effect and len(effect.values):
            feature = terms.table.features[item["feature"]]
            axis = SharedAxis.of(feature, effect.axes[0], effect.counts)
            x, y = np.full(len(axis), 50.0), axis.heights(effect.values)
            if len(axis) > 1:
                x = np.rint(np.interp(axis.points, axis.points[[0, -1]], [0, 100]))
        items.append({**item, "x": x.astype(np.uint8), "y": y.astype(np.float32)})
    return {**live, "items": items}
