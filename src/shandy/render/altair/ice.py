"""ICE curves as a bundle of lines."""

from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Ints
from shandy.data.table import weights
from shandy.methods.ice import IceResult, Split
from shandy.render.altair import surfaces
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.figure import Figure, draws, effect_figure
from shandy.render.altair.style import (
    HEIGHT,
    OWN_COLORS,
    data,
    evenly,
    group_color,
    legend,
    lines_of,
    lookup,
    panel,
    side_by_side,
)
from shandy.render.altair.warped import heights
from shandy.render.captions import heat_notes, split_note
from shandy.render.heights import heights_of
from shandy.render.keys import other_label, slice_notes
from shandy.render.spacing import Spacing
from shandy.render.theme import GROUPS, INK, LINE

DASHES = [[7, 3], [2, 2], [7, 3, 2, 3], [13, 4]]
MOST_LINES = 200
MOST_POINTS = 200
MOST_VERTICES = 8000
"""What Vega draws in about a quarter of a second."""


@draws
def ice_chart(result: IceResult, spacing: Spacing) -> Figure:
    if result.is_pair:
        return _surface(result, spacing)
    ruler, n_rows = Ruler.wide(result.axes[0], spacing.feature_axis), len(result.rows)
    points = evenly(len(ruler.axis), MOST_POINTS)
    n_lines = min(MOST_LINES, MOST_VERTICES // max(1, len(points)))
    lines = np.sort(np.random.default_rng(0).permutation(n_rows)[:n_lines])
    shown = result.curves[np.ix_(lines, points)]
    warp = heights_of(result).warp(spacing.output_axis)
    drawn = [
        shown,
        result.average,
        None if result.missing is None else result.missing[lines],
        result.bands,
    ]
    drawn += [group.average for group in result.split.groups] if result.split else []
    every = np.concatenate([np.ravel(each) for each in drawn if each is not None])
    y, tails = heights(result.value_title, every, warp, result.ratio, zero=False)
    place = (ruler.along(), y)
    x = ruler.points[points]
    columns, color = _line_colors(result, lines)
    opacity = float(np.clip(3 / np.sqrt(len(lines)), 0, 0.6)) * (1.4 if result.colors else 0.8)
    bundle = data(row=result.rows[lines], x=[x.tolist()] * len(lines), y=shown, **columns)
    layers = [
        bundle.transform_flatten(["x", "y"])
        .mark_line(color=LINE, opacity=opacity, strokeWidth=0.8)
        .encode(*place, *color, detail="row:N")
    ]
    notes = [
        f"A line for each of {n_rows:,} rows; the dark line is their mean."
        if len(lines) == n_rows
        else f"{len(lines)} of {n_rows:,} rows are drawn; the dark line is the mean of all."
    ]
    if "known" in columns and not columns["known"].all():
        notes.append("Grey lines have a gap.")
    if result.bands is not None:
        for low, high in (result.bands[[0, 4]], result.bands[[1, 3]]):
            band = data(x=x, y=low[points], y2=high[points])
            area = band.mark_area(color=LINE, opacity=0.16)
            layers.insert(0, area.encode(*place, y2="y2:Q"))
        notes.append("The bands hold the middle 50% and 90% of the rows.")
    dots = alt.OverlayMarkDef(color=INK, aria=False) if ruler.has_slots else False
    mean = data(x=x, y=result.average[points])
    layers.append(mean.mark_line(color=INK, strokeWidth=2.5, point=dots).encode(*place))
    if result.split is not None:
        notes.append(split_note(result.split))
        if result.split.groups:
            layers.append(_group_means(result.split, x, points, place, is_dashed=bool(color)))
    if result.missing is not None:
        beside = {"x": alt.value(ruler.length + GAP_OFFSET), "y": place[1]}
        ticks = data(y=result.missing[lines]).mark_tick(
            color=LINE, opacity=opacity, orient="horizontal", size=18
        )
        dot = data(y=[weights.mean(result.missing, result.weights)]).mark_circle(
            color=INK, opacity=1, size=50
        )
        layers += [ticks.encode(**beside), dot.encode(**beside), gap_label(ruler.length, HEIGHT)]
    return effect_figure(
        result,
        [" ".join(notes)],
        [panel([*ruler.tails(place[0]), *tails, *layers], ruler.length, resolve=OWN_COLORS)],
    )


def _line_colors(result: IceResult, lines: Ints) -> tuple[dict[str, Any], list[Any]]:
    """The bundle's columns and channel for ``color_by``. Rows with no colour stay grey."""
    if result.colors is None or not len(result.colors.axis):
        return {}, []
    ruler, positions = Ruler.wide(result.colors.axis, "auto"), result.colors.positions[lines]
    offset = 18 if result.missing is None else 2 * GAP_OFFSET
    if ruler.has_slots:
        groups = positions if len(ruler.axis) > 1 else positions * 0
        labels, is_other = [lines_of(name, 30) for name in ruler.axis.labels], np.isnan(groups)
        colors = [*GROUPS[: len(labels)], LINE]
        labels += [other_label(ruler.axis)] * bool(is_other.any())
        color = group_color(labels, ruler.title, offset=offset)
        color = color.scale(domain=list(range(len(labels))), range=colors)
        return {"group": np.where(is_other, len(labels) - 1, groups)}, [color]
    values, color = ruler.convert(positions), ruler.color(offset=offset)
    color["condition"] = {"test": "!datum.known", "value": LINE}
    known = ~np.isnan(values)
    return {"shade": np.where(known, values, ruler.positions[0]), "known": known}, [color]


def _group_means(
    split: Split, x: Any, points: Ints, place: tuple[Any, ...], *, is_dashed: bool
) -> Any:
    """Where colours stand for a feature, the groups are told by their dashes."""
    labels = [lines_of(f"{group.rule} ({group.size:,} rows)", 90) for group in split.groups]
    means = data(
        x=np.tile(x, len(labels)),
        y=np.concatenate([group.average[points] for group in split.groups]),
        group=np.repeat(np.arange(len(labels)), len(x)),
    )
    below: dict[str, Any] = {"orient": "bottom", "direction": "vertical"}
    if not is_dashed:
        return means.mark_line(strokeWidth=2.5).encode(*place, group_color(labels, None, **below))
    key = legend(None, labelExpr=lookup(labels), symbolStrokeColor=INK, symbolSize=500, **below)
    dashes = alt.StrokeDash("group:N", scale=alt.Scale(range=DASHES), legend=key)
    return means.mark_line(color=INK, strokeWidth=1.8).encode(*place, dashes)


def _surface(result: IceResult, spacing: Spacing) -> Figure:
    values = result.average
    middle = float(values.max() + values.min()) / 2
    panels = side_by_side(
        surfaces.heat_map(result.axes, values, middle, "Mean", spacing),
        surfaces.slices(result.axes, values, result.output_title, spacing),
    )
    note = " ".join(
        [*heat_notes(result), slice_notes(*result.axes)[0], f"From {len(result.rows):,} rows."]
    )
    return effect_figure(result, [note, surfaces.merge_note(values)], [panels])
