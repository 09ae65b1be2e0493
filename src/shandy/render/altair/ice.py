"""ICE curves as a bundle of lines."""

from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Ints
from shandy.methods.ice import IceResult, Split
from shandy.render.altair import surfaces
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.figure import Figure, draws, effect_figure
from shandy.render.altair.style import (
    HEIGHT,
    OWN_COLORS,
    WIDTH,
    brief,
    data,
    evenly,
    group_color,
    number_axis,
    panel,
    side_by_side,
)
from shandy.render.captions import heat_notes, split_note
from shandy.render.theme import INK, LINE

MOST_LINES = 200
MOST_POINTS = 200
MOST_VERTICES = 8000
"""What Vega draws in about a quarter of a second."""


@draws
def ice_chart(result: IceResult) -> Figure:
    if result.is_pair:
        return _surface(result)
    ruler, n_rows = Ruler.wide(result.axes[0]), len(result.rows)
    points = evenly(len(ruler.axis), MOST_POINTS)
    n_lines = min(MOST_LINES, MOST_VERTICES // max(1, len(points)))
    lines = np.sort(np.random.default_rng(0).permutation(n_rows)[:n_lines])
    shown = result.curves[np.ix_(lines, points)]
    axis = number_axis(
        result.value_title, shown if shown.size or result.missing is None else result.missing
    )
    place = (ruler.along(), alt.Y("y:Q", scale=alt.Scale(zero=False), axis=axis))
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
        notes.append("Grey lines have a gap or a rarer level.")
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
            layers.append(_group_means(result.split, x, points, place))
    if result.missing is not None:
        beside = {"x": alt.value(ruler.length + GAP_OFFSET), "y": place[1]}
        ticks = data(y=result.missing[lines]).mark_tick(
            color=LINE, opacity=opacity, orient="horizontal", size=18
        )
        dot = data(y=[result.missing.mean()]).mark_circle(color=INK, opacity=1, size=50)
        layers += [ticks.encode(**beside), dot.encode(**beside), gap_label(ruler.length, HEIGHT)]
    return effect_figure(
        result, [" ".join(notes)], [panel(layers, ruler.length, resolve=OWN_COLORS)]
    )


def _line_colors(result: IceResult, lines: Ints) -> tuple[dict[str, Any], list[Any]]:
    """The bundle's columns and channel for ``color_by``. Rows with no colour stay grey."""
    if result.colors is None or not len(result.colors.axis):
        return {}, []
    ruler, positions = Ruler.wide(result.colors.axis), result.colors.positions[lines]
    offset = 18 if result.missing is None else 2 * GAP_OFFSET
    if ruler.has_slots:
        field, values = "group", positions if len(ruler.axis) > 1 else positions * 0
        labels = [brief(label, 24) for label in ruler.axis.labels]
        color = group_color(labels, ruler.title, offset=offset)
    else:
        field, values = "shade", ruler.convert(positions)
        color = ruler.color(offset=offset)
    color["condition"] = {"test": "!datum.known", "value": LINE}
    known = ~np.isnan(values)
    return {field: np.where(known, values, ruler.positions[0]), "known": known}, [color]


def _group_means(split: Split, x: Any, points: Ints, place: tuple[Any, ...]) -> Any:
    labels = [f"{brief(group.rule, 90)} ({group.size:,} rows)" for group in split.groups]
    means = data(
        x=np.tile(x, len(labels)),
        y=np.concatenate([group.average[points] for group in split.groups]),
        group=np.repeat(np.arange(len(labels)), len(x)),
    )
    color = group_color(labels, None, orient="bottom", direction="vertical", labelLimit=WIDTH)
    return means.mark_line(strokeWidth=2.5).encode(*place, color)


def _surface(result: IceResult) -> Figure:
    values = result.average
    panels = side_by_side(
        surfaces.heat_map(result.axes, values, float(values.max() + values.min()) / 2, "Mean"),
        surfaces.slices(result.axes, values, result.output_title),
    )
    note = " ".join([*heat_notes(result), f"From {len(result.rows):,} rows."])
    return effect_figure(result, [note, surfaces.merge_note(values)], [panels])
