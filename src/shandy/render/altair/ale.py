"""ALE as a curve with its band and the rows behind it, and all features side by side."""

from typing import Any

import altair as alt
import numpy as np

from shandy.data.labels import number_text
from shandy.methods.ale import AleAllResult, AleResult
from shandy.render.altair import surfaces
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.figure import Figure, draws, effect_figure, figure
from shandy.render.altair.style import HEIGHT, brief, data, number_axis, panel, zero_line
from shandy.render.captions import caption, effect_title, heat_notes, related_notes
from shandy.render.theme import EDGE, GROUPS, INK, LINE, LOWERS, MUTED, PAPER, RAISES

MOST_PANELS = 12
COLUMNS = 4
SMALL_WIDTH, SMALL_HEIGHT = 140, 90


@draws
def ale_chart(result: AleResult, distribution: bool) -> Figure:
    if result.is_pair:
        return _surface(result)
    ruler = Ruler.wide(result.axes[0])
    axis = number_axis(effect_title(result.output_title), result.values)
    x, y = ruler.along(labelled=not distribution), alt.Y("y:Q", axis=axis)
    layers = [zero_line("y"), _curve(result, ruler, x, y), _band(result, ruler, x, y)]
    notes = [f"{'Whiskers' if ruler.has_slots else 'Band'}: {caption('band')} of the effect."]
    if result.pdp is not None:
        pdp = data(x=ruler.points, y=result.pdp)
        if ruler.has_slots:
            layers.append(pdp.mark_point(color=INK, shape="diamond").encode(x, y))
        else:
            layers.append(pdp.mark_line(color=GROUPS[0], strokeDash=[5, 3]).encode(x, y))
        notes.append(f"{'Diamonds' if ruler.has_slots else 'Dashes'} show the partial dependence.")
    if result.missing is not None:
        layers += [_gap_dot(result, y, ruler.length + GAP_OFFSET), gap_label(ruler.length, HEIGHT)]
    panels = [panel(layers, ruler.length)]
    if distribution:
        panels.append(_counts(result, ruler))
        if result.sparse.any():
            notes.append(f"Hollow bars have {caption('sparse')}.")
    return effect_figure(result, [" ".join(notes), *related_notes(result)], panels)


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
        layers = [_curve(result, ruler, ruler.along(title=None, labelLimit=60), y)]
        if result.missing is not None:
            layers.append(_gap_dot(result, y, SMALL_WIDTH + 8))
        heading = alt.TitleParams(
            brief(ruler.axis.title, 22),
            subtitle=f"{number_text(result.importance, 3)}; {number_text(result.heterogeneity, 3)}",
            color=INK,
            subtitleColor=MUTED,
            fontSize=11,
            subtitleFontSize=10,
        )
        panels.append(panel(layers, SMALL_WIDTH, SMALL_HEIGHT, title=heading))
    notes = [f"{effect_title(results.output_title)}. Under each name: importance; heterogeneity."]
    if any(each.missing is not None for each in leaders):
        notes.append("A dot is the effect of a missing value.")
    if len(results) > len(leaders):
        notes.append(f"The {len(leaders)} most important of {len(results):,} features.")
    grid = alt.ConcatChart(concat=panels, columns=COLUMNS, spacing=16)
    return figure(f"{caption('ranking')} (ALE)", [" ".join(notes)], [grid])


def _gap_dot(result: AleResult, y: alt.Y, x: int) -> Any:
    dot = data(y=[result.missing]).mark_circle(color=INK, opacity=1, size=50)
    return dot.encode(y, x=alt.value(x))


def _bar_share(n_bars: int) -> float:
    """How much of its slot a level's bar fills. A few bars stay slim."""
    return min(0.72, n_bars * 0.14)


def _curve(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y) -> Any:
    values = result.values
    if not ruler.has_slots:
        return data(x=ruler.points, y=values).mark_line(color=INK).encode(x, y)
    bars = data(x=ruler.points, y=values, color=np.where(values > 0, RAISES, LOWERS))
    size = _bar_share(len(values)) * ruler.length / max(1, len(values))
    return bars.mark_bar(size=size).encode(x, y.stack(None), alt.Color("color:N", scale=None))


def _band(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y) -> Any:
    band = data(x=ruler.points, y=result.lower, y2=result.upper)
    if ruler.has_slots:
        return band.mark_rule(color=INK).encode(x, y, y2="y2:Q")
    return band.mark_area(color=LINE, opacity=0.25).encode(x, y, y2="y2:Q")


def _counts(result: AleResult, ruler: Ruler) -> Any:
    edges, inset = ruler.positions[result.edge_places[0]], 0.0
    if ruler.has_slots:
        edges = ruler.cell_edges(len(result.counts))
        inset = (1 - _bar_share(len(result.counts))) / 2
    fill = np.where(result.sparse, PAPER, EDGE)
    bars = data(x=edges[:-1] + inset, x2=edges[1:] - inset, y=result.counts, fill=fill)
    encoded = bars.mark_rect(stroke=LINE, strokeWidth=0.4).encode(
        ruler.x(),
        alt.Y("y:Q", axis=number_axis("Rows", result.counts, tickCount=2, grid=False)),
        alt.Fill("fill:N", scale=None),
        x2="x2:Q",
        y2=alt.datum(0),
    )
    return panel([encoded], ruler.length, 36)


def _surface(result: AleResult) -> Figure:
    tiles, empty = result.tiles()
    heat = surfaces.heat_map(result.axes, tiles, 0, "Effect", empty)
    return effect_figure(result, [*heat_notes(result), surfaces.merge_note(tiles)], [heat])
