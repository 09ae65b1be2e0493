"""The effect of two features, as a heat map and as slices through it."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.methods.effects import Axis
from shandy.render.altair.features import LABEL_PIXELS, Ruler
from shandy.render.altair.style import (
    data,
    diverging,
    evenly,
    group_color,
    legend,
    number_format,
    panel,
)
from shandy.render.altair.warped import heights
from shandy.render.heights import Heights
from shandy.render.keys import slices_of
from shandy.render.level_names import shorten_apart
from shandy.render.spacing import Spacing
from shandy.render.theme import EDGE, LOWERS, MUTED, RAISES, WASH
from shandy.render.warps import Warp

SIDE = 300
MOST_CELLS = 50


def heat_map(
    axes: Sequence[Axis],
    values: Floats,
    middle: float,
    title: str,
    spacing: Spacing,
    empty: Bools | None = None,
) -> Any:
    """``values`` has one number per cell. Empty cells are struck through."""
    across, up = (_ruler(axis, spacing) for axis in axes)
    # Neighbouring cells are merged where there are too many to draw.
    xs, ys = (evenly(size + 1, MOST_CELLS + 1) for size in values.shape)

    def merge(cells: Any) -> Any:
        sums = np.add.reduceat(np.add.reduceat(cells * 1.0, xs[:-1], axis=0), ys[:-1], axis=1)
        return (sums / np.outer(np.diff(xs), np.diff(ys))).ravel()

    x, y = across.cell_edges(values.shape[0])[xs], up.cell_edges(values.shape[1])[ys]
    i, j = np.indices((len(x) - 1, len(y) - 1)).reshape(2, -1)
    corners = {"x": x[i], "x2": x[i + 1], "y": y[j], "y2": y[j + 1]}
    place = (across.x(), alt.X2("x2:Q"), up.y(), alt.Y2("y2:Q"))
    warp = _warp(axes, values, spacing, is_signed=empty is not None)
    fill = alt.Fill(
        "value:Q",
        scale=_shades(warp) if warp else diverging(np.append(values, 2 * middle - values), middle),
        legend=legend(title, format=number_format(values, 3), gradientLength=140),
    )
    cells = data(**corners, value=merge(values)).mark_rect()
    layers = [cells.encode(*place, fill, tooltip=alt.Tooltip("value:Q", format=".4~g"))]
    if empty is not None:
        is_empty = merge(empty) == 1
        struck = data(**{name: each[is_empty] for name, each in corners.items()})
        layers.append(struck.mark_rule(color=MUTED, strokeWidth=0.5).encode(*place))
    layers += [*across.tails(place[0]), *up.tails(place[2])]
    return panel(layers, across.length, up.length).properties(view=alt.ViewBackground(stroke=EDGE))


def _ruler(axis: Axis, spacing: Spacing) -> Ruler:
    """Long enough to name each level that has a cell of its own."""
    n_levels = min(len(axis), MOST_CELLS) * (axis.scale == "category")
    return Ruler(axis, max(SIDE, LABEL_PIXELS * n_levels), spacing.feature_axis)


def _warp(
    axes: Sequence[Axis], values: Floats, spacing: Spacing, *, is_signed: bool
) -> Warp | None:
    sides = [(axis.positions, axis.percentiles) for axis in axes]
    return Heights.of_pair(values, sides, is_signed=is_signed).warp(spacing.output_axis)


def _shades(warp: Warp) -> alt.Scale:
    """The colours of `diverging`, spaced as an axis would be."""
    shares = np.linspace(0, 1, 21)
    channels = np.array([list(bytes.fromhex(color[1:])) for color in (LOWERS, WASH, RAISES)]).T
    mixed = np.rint([np.interp(shares, [0, 0.5, 1], each) for each in channels]).astype(np.uint8).T
    colors = [f"#{each.tobytes().hex()}" for each in mixed]
    return alt.Scale(domain=warp.value(shares).tolist(), range=colors, interpolate="rgb")


def merge_note(values: Floats | Ints) -> str:
    is_merged = max(values.shape) > MOST_CELLS
    return f"Neighbouring cells are averaged, to {MOST_CELLS} a side." if is_merged else ""


def slices(axes: Sequence[Axis], values: Floats, title: str, spacing: Spacing) -> Any:
    """The first feature's curve at a few values of the second."""
    ruler, chosen = _ruler(axes[0], spacing), slices_of(axes[1])
    points = evenly(len(axes[0]), 200)
    lines = data(
        x=np.tile(ruler.points[points], len(chosen)),
        y=values[np.ix_(points, chosen)].T.ravel(),
        group=np.repeat(np.arange(len(chosen)), len(points)),
    )
    warp = _warp(axes, values, spacing, is_signed=False)
    y, tails = heights(title, values[:, chosen], warp, height=SIDE, zero=False)
    encoded = lines.mark_line(point=ruler.has_slots).encode(
        ruler.along(),
        y,
        group_color(shorten_apart([axes[1].labels[at] for at in chosen], 40), axes[1].title),
    )
    return panel([*ruler.tails(ruler.along()), *tails, encoded], ruler.length, SIDE)
