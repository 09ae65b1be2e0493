"""What ICE's controls do: centring, colours, and dragging the row along its line."""

from collections.abc import Hashable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from shandy.core.errors import ShandyError
from shandy.methods.ice.shapes import find_center
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import BY_COLUMN, ROW, Edited, Edits, Tables
from shandy.widgets.panels.ice.lines import ICE, IceLines, IceSettings
from shandy.widgets.runtime.controls import Action, Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.terms import Terms

GridPoint: TypeAlias = tuple[int, float]
"""A feature's position and a coordinate."""


class Seen(NamedTuple):
    """A grid point that was chosen in the browser, and the feature that was on the screen."""

    feature: Hashable
    value: Any


def _seen(board: Tables, point: GridPoint) -> Seen:
    feature, coordinate = pick(board.model.table.features, point[0]), point[1]
    known, lines = feature.distinct()[0], board.view(IceLines)
    if lines and lines.feature.position == feature.position:
        known = np.union1d(known, lines.result.axes[0].coordinates)
    is_between = not feature.is_categorical and len(known) and known[0] <= coordinate <= known[-1]
    if not (is_between or coordinate in known):
        raise ShandyError(f"{coordinate} is not a point of {feature.title}'s axis; choose again.")
    return Seen(feature.name, feature.values(np.array([coordinate], dtype=np.float64))[0])


def _center_point(board: Tables, center: object) -> object:
    lines = board.view(IceLines)
    if center is None or not lines or lines.result.is_pair or not len(lines.result.axes[0]):
        return "mean" if isinstance(center, str) and center == "mean" else None
    (axis,) = lines.result.axes
    try:
        place = find_center(lines.feature, axis, center)
    except ShandyError:  # it is meant for curves that are still to come
        return None
    return "mean" if place is None else [lines.feature.position, axis.coordinates[place]]


def _move(board: Tables, point: GridPoint) -> Edits:
    name, value = _seen(board, point)
    return {**(board.read(Edited).edits or {}), name: value}


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    now = board.read(IceSettings)
    if has_changed(ICE.color_by) and now.color_by is not None:
        board.model.table.column(now.color_by)
    if isinstance(now.center, Seen):
        return {ICE.center: now.center.value if now.center.feature == now.feature else None}
    return {}


def _enough_lines(board: Tables, terms: Terms) -> Changes:
    """The mean line must hide among five lines that the file does not hold."""
    now = board.read(IceSettings)
    is_traced = terms.is_traced(terms.table.sample(now.sample_size, now.random_state))
    is_enough = terms.keeps_plotted or (~is_traced).sum() >= FEWEST
    return {} if is_enough else {ICE.sample_size: FEWEST + len(terms.rows)}


ICE_CONTROLS = Controls(
    IceSettings,
    resets={ICE.feature: (ICE.grid, ICE.center), ICE.grid_size: (ICE.grid,)},
    translations={
        ICE.center: Translation(
            Literal["mean"] | GridPoint | None,
            _center_point,
            lambda board, point: point if point in ("mean", None) else _seen(board, point),
        ),
        ICE.color_by: BY_COLUMN,
    },
    actions={"do.move": Action(ROW.edits, GridPoint, _move)},
    settle=_settle,
    for_file=_enough_lines,
)
