"""The export rules of the scatter, the row table, the selection and a row's explanation."""

from dataclasses import replace

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.data.table.grids import tally
from shandy.render.summaries import FEWEST, cell_of, in_fives, neighbors_in_fives, pooled_levels
from shandy.widgets import wire
from shandy.widgets.controllers.scatter import NOT_PLOTTED, Points
from shandy.widgets.payloads.table import ACTUAL, POSITION
from shandy.widgets.shared.axis import pooled_view
from shandy.widgets.shared.terms import Terms


def shared_points(
    live: Points, own: Floats, terms: Terms
) -> tuple[Points, Floats, list[wire.PointCrowd]]:
    """The axes with no points on them, the counted rows' ``own`` places, and the other rows."""
    places, axes = np.vstack([live.places, own]), list(live.axes)
    is_levels = np.array([axis["scale"] == "category" for axis in axes])
    for along in np.flatnonzero(is_levels):
        levels = np.nan_to_num(places[:, along], nan=-1).astype(np.intp)
        counts = tally(levels[: len(live.rows)], len(axes[along]["labels"]))
        moved = np.append(pooled_levels(counts), -1)[levels]
        axes[along] = pooled_view(axes[along], counts)
        places[:, along] = np.where(moved < 0, np.nan, moved)
    places, own = np.split(places, [len(live.rows)])
    is_summarised = ~terms.is_traced(live.rows) & np.isfinite(places).all(axis=1)
    places, is_selected = places[is_summarised], terms.selected_among(live.rows[is_summarised])
    parts = {flag: _groups(places[is_selected == flag], is_levels) for flag in (False, True)}
    spanned = np.vstack([own, *(centers for centers, _ in parts.values())])
    shared = replace(live, axes=axes, rows=live.rows[:0], places=places[:0]).spanning(spanned)
    crowd: list[wire.PointCrowd] = []
    for flag, (centers, sizes) in parts.items():
        if len(sizes):
            cells = cell_of(shared.units(centers).astype(np.float64), 0, NOT_PLOTTED - 1)
            cells, which = np.unique(cells, axis=0, return_inverse=True)
            x, y = cells.astype(np.uint8).T
            counts = np.bincount(which.ravel(), sizes).astype(np.uint32)
            crowd.append({"x": x, "y": y, "counts": counts, "is_selected": flag})
    return shared, own, crowd


def _groups(places: Floats, is_levels: Bools) -> tuple[Floats, Floats]:
    """The centres and sizes of groups of neighbours. No group spans two levels."""
    groups: list[Floats] = []
    scale = np.ones(2)
    if len(places) >= FEWEST:
        spans = np.ptp(in_fives(places)[0], axis=0)
        scale = np.where(is_levels | (spans == 0), 1, spans)
        which = np.unique(places * is_levels, axis=0, return_inverse=True)[1].ravel()
        for each in range(which.max() + 1):
            groups += neighbors_in_fives(places[which == each] / scale)
    centers = np.array([group.mean(axis=0) for group in groups]).reshape(-1, 2)
    return centers * scale, np.array([len(group) for group in groups], dtype=np.float64)


def shared_table(live: wire.TablePage, terms: Terms) -> wire.TablePage:
    """``live`` lists the counted rows, in the shared columns."""
    if not terms.hides_columns:
        return live
    shown = [POSITION, ACTUAL, *terms.columns]
    kept = [at for at, column in enumerate(live["columns"]) if column["key"] in shown]
    rows: list[wire.TableRow] = [
        {**row, "cells": [row["cells"][at - 1] for at in kept[1:]], "is_wrong": False}
        for row in live["rows"]
    ]
    return {**live, "columns": [live["columns"][at] for at in kept], "rows": rows}


def shared_selection(live: wire.Selection, terms: Terms) -> wire.Selection:
    return {**live, "plotted": np.intersect1d(terms.selection, terms.rows).astype(np.uint32)}


def shared_lime(live: wire.LimeView) -> wire.LimeView:
    if not live["neighborhood"]:
        return live
    note = "The samples are left out of this file: they hold other rows’ values."
    return {**live, "neighborhood": None, "notes": [*live["notes"], note]}
