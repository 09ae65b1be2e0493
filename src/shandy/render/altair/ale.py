"""ALE as a curve with its band and the rows behind it, and all features side by side."""

from typing import Any

import altair as alt
import numpy as np

from shandy.data.labels import feature_title, number_text
from shandy.methods.ale import SPARSE_ROWS, AleAllResult, AleResult
from shandy.render.altair import surfaces
from shandy.render.altair.features import GAP_OFFSET, Ruler, axis_notes, gap_label
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.style import (
    HEIGHT,
    INK,
    LINE,
    LOWERS,
    PALE,
    RAISES,
    brief,
    data,
    number_axis,
    panel,
    zero_line,
)

MOST_PANELS = 12
COLUMNS = 4
SMALL_WIDTH, SMALL_HEIGHT = 140, 90
BAND_NOTE = "The 95% interval is the curve's sampling error, not the model's uncertainty."


@draws
def ale_chart(result: AleResult, distribution: bool) -> Figure:
    if result.is_pair:
        return _surface(result)
    ruler = Ruler.wide(result.axes[0])
    axis = number_axis(f"Effect on: {result.output_title}", result.values)
    x, y = ruler.x(labelled=not distribution), alt.Y("y:Q", axis=axis)
    layers = [zero_line("y"), *_curve(result, ruler, x, y), _band(result, ruler, x, y)]
    notes = [BAND_NOTE]
    if result.pdp is not None:
        pdp = data(x=ruler.positions, y=result.pdp)
        if ruler.has_slots:
            layers.append(pdp.mark_point(color=INK, shape="diamond", aria=False).encode(x, y))
        else:
            layers.append(pdp.mark_line(color=LINE, strokeDash=[5, 3], aria=False).encode(x, y))
        notes.append(f"{'Diamonds' if ruler.has_slots else 'Dashes'} show the partial dependence.")
    if result.missing is not None:
        dot = data(y=[result.missing]).mark_circle(color=INK, opacity=1, size=50, aria=False)
        layers += [
            dot.encode(y, x=alt.value(ruler.length + GAP_OFFSET)),
            gap_label(ruler.length, HEIGHT),
        ]
    if result.sparse.any():
        notes.append(f"Hollow bars have under {SPARSE_ROWS} rows.")
    related = ""
    if result.related is not None and len(result.related):
        pairs = result.related.items()
        names = ", ".join(
            f"{brief(feature_title(name), 30)} ({value:.2f})" for name, value in pairs
        )
        related = f"Strongly related: {names}."
    return figure(
        f"How {brief(ruler.axis.title)} acts on average (ALE)",
        [" ".join(notes), related, *axis_notes(result.axes)],
        [panel(layers, ruler.length), *([_counts(result, ruler)] if distribution else [])],
    )


@draws
def ale_all_chart(results: AleAllResult) -> Figure:
    leaders = [results[name] for name in results.importance.index[:MOST_PANELS]]
    heights = np.concatenate(
        [[0], *(np.append(each.values, each.missing or 0) for each in leaders)]
    )
    scale = alt.Scale(domain=[heights.min(), heights.max()], nice=True)
    panels = []
    for at, result in enumerate(leaders):
        ruler = Ruler(result.axes[0], SMALL_WIDTH)
        axis = number_axis(None, heights, tickCount=4, labels=at % COLUMNS == 0, ticks=False)
        y = alt.Y("y:Q", scale=scale, axis=axis)
        layers = _curve(result, ruler, ruler.x(title=None, labelLimit=60), y)
        if result.missing is not None:
            dot = data(y=[result.missing]).mark_circle(color=INK, opacity=1, aria=False)
            layers.append(dot.encode(y, x=alt.value(SMALL_WIDTH + 8)))
        heading = alt.TitleParams(
            brief(ruler.axis.title, 22),
            subtitle=f"{number_text(result.importance, 3)}; {number_text(result.heterogeneity, 3)}",
            color=INK,
            subtitleColor=LINE,
            fontSize=11,
            subtitleFontSize=10,
        )
        panels.append(panel(layers, SMALL_WIDTH, SMALL_HEIGHT, title=heading))
    notes = [
        f"Effect on: {brief(results.output_title)}. Under each name: importance; heterogeneity."
    ]
    if any(each.missing is not None for each in leaders):
        notes.append("A dot is the effect of a missing value.")
    if len(results) > len(leaders):
        notes.append(f"The {len(leaders)} most important of {len(results):,} features.")
    grid = alt.ConcatChart(concat=panels, columns=COLUMNS, spacing=16)
    return figure("How the features act on average (ALE)", [" ".join(notes)], [grid])


def _curve(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y) -> list[Any]:
    values, positions = result.values, ruler.positions
    if not ruler.has_slots:
        return [data(x=positions, y=values).mark_line(color=INK, aria=False).encode(x, y)]
    half = min(0.36, len(values) * 0.07)
    bars = data(
        x=positions - half,
        x2=positions + half,
        y=values,
        color=np.where(values > 0, RAISES, LOWERS),
    )
    color = alt.Color("color:N", scale=None)
    return [bars.mark_rect(aria=False).encode(x, y, color, x2="x2:Q", y2=alt.datum(0))]


def _band(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y) -> Any:
    band = data(x=ruler.positions, y=result.lower, y2=result.upper)
    if ruler.has_slots:
        return band.mark_rule(color=INK, aria=False).encode(x, y, y2="y2:Q")
    return band.mark_area(color=LINE, opacity=0.25, aria=False).encode(x, y, y2="y2:Q")


def _counts(result: AleResult, ruler: Ruler) -> Any:
    edges = ruler.positions[result.edge_places[0]]
    if ruler.has_slots:
        edges = ruler.cell_edges(len(result.counts))
    inset = 0.5 - min(0.36, len(result.counts) * 0.07) if ruler.has_slots else 0
    bars = data(
        x=edges[:-1] + inset,
        x2=edges[1:] - inset,
        y=result.counts,
        fill=np.where(result.sparse, "white", PALE),
    )
    encoded = bars.mark_rect(stroke=LINE, strokeWidth=0.4, aria=False).encode(
        ruler.x(),
        alt.Y("y:Q", axis=number_axis("Rows", result.counts, tickCount=2, grid=False)),
        alt.Fill("fill:N", scale=None),
        x2="x2:Q",
        y2=alt.datum(0),
    )
    return panel([encoded], ruler.length, 36)


def _surface(result: AleResult) -> Figure:
    first, second = (brief(axis.title, 30) for axis in result.axes)
    tiles, empty = result.tiles()
    part = "with both main effects" if result.has_main_effects else "the interaction alone"
    notes = [
        f"Effect on: {brief(result.output_title)}; {part}.",
        "Cells that are struck through have no rows." if result.empty.any() else "",
        surfaces.merge_note(tiles),
        *axis_notes(result.axes),
    ]
    heat = surfaces.heat_map(result.axes, tiles, 0, "Effect", empty)
    return figure(f"How {first} and {second} act together (ALE)", notes, [heat])
