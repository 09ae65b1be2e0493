"""The effect of a pair of features, in ICE and in ALE."""

from typing import Any, TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.methods import effects
from shandy.methods.ale import AleResult
from shandy.methods.effects import EffectResult
from shandy.render.heights import Heights
from shandy.render.keys import slice_notes, slices_of
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.axis import Axis, Bins, SharedAxis, axis_view, percentiles_on
from shandy.widgets.panels.spacing import Warps, warps_view
from shandy.widgets.runtime.wire import F64, U8
from shandy.widgets.terms import Terms

SURFACE_STEPS = 50


def sliced() -> Any:
    return parameter(
        False, Flag(), "As lines", "Draw a pair's effect as lines, one per slice of the second."
    )


class Surface(TypedDict):
    """As lines, it is drawn at the points ``slices`` of the second axis, with ``slice_notes``."""

    axes: list[Axis]
    title: str
    values: F64
    empty: U8 | None
    is_signed: bool
    warps: Warps
    slices: list[int]
    slice_notes: list[str]


def surface_view(
    axes: tuple[effects.Axis, ...],
    title: str,
    values: Floats,
    empty: np.ndarray | None,
    notes: list[str],
    *,
    is_signed: bool,
) -> Surface:
    """``notes`` hold for the heat map and for the lines alike."""
    return {
        "axes": [axis_view(axis) for axis in axes],
        "title": title,
        "values": values,
        "empty": None if empty is None else empty.astype(np.uint8),
        "is_signed": is_signed,
        "warps": _warps(
            values, [(axis.positions, percentiles_on(axis)) for axis in axes], is_signed
        ),
        "slices": slices_of(axes[1]).tolist(),
        "slice_notes": slice_notes(*axes) + notes,
    }


def shared_surface(
    live: Surface, result: EffectResult, terms: Terms
) -> tuple[Surface | None, list[str]]:
    """With its notes."""
    counts = result.records if isinstance(result, AleResult) else None
    margins = [None, None] if counts is None else [counts.sum(axis=1), counts.sum(axis=0)]
    axes = [
        SharedAxis.of(terms.table.feature(axis.name), axis, margin, SURFACE_STEPS)
        for axis, margin in zip(result.axes, margins, strict=True)
    ]
    notes, empty = [note for axis in axes for note in axis.notes()], None
    if not all(axes):
        return None, notes
    about_lines = live["slice_notes"] + notes
    if isinstance(result, AleResult):
        sides = list(map(SharedAxis.binned, axes, result.edge_places, margins))
        axes, (across, up) = [side.axis for side in sides], map(_tiles, sides)
        empty = (across @ result.records @ up.T < FEWEST).astype(np.uint8)
        notes += ["Hatched cells have under five rows."] * bool(empty.any())
    heights = axes[0].weights.T @ axes[1].heights(live["values"])
    slices = axes[1].nearest(axes[1].live[live["slices"]]).tolist()
    shared: Surface = {
        **live,
        "axes": [axis.view for axis in axes],
        "values": heights,
        "warps": _warps(
            heights, [(axis.points, axis.percentiles) for axis in axes], live["is_signed"]
        ),
        "empty": empty,
        "slices": [at for at in dict.fromkeys(slices) if at >= 0],
        "slice_notes": about_lines,
    }
    return shared, notes


def _warps(values: Floats, sides: list[tuple[Floats, Floats]], is_signed: bool) -> Warps:
    return warps_view(Heights.of_pair(values, sides, is_signed=is_signed).warp)


def _tiles(bins: Bins) -> Ints:
    """For each level or stretch between two points, which live bins are in its cell."""
    cells = np.arange(bins.size)
    if len(bins.edges) > bins.size:
        cells = cells.repeat(np.diff(bins.edges))
    return np.asarray(cells[:, None] == bins.cells, dtype=np.intp)
