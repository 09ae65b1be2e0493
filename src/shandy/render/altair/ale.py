"""ALE as a curve with its band and the rows behind it, and all features side by side."""

from typing import Any

import altair as alt
import numpy as np

from shandy.data.labels import number_text
from shandy.methods.ale import AleAllResult, AleResult
from shandy.render.altair import surfaces
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.figure import Figure, draws, effect_figure, figure
from shandy.render.altair.strip import histogram_panel, rows_panel
from shandy.render.altair.style import HEIGHT, data, lines_of, number_axis, panel, zero_line
from shandy.render.altair.warped import guide, heights, piecewise, ratio_axis, tail_marks
from shandy.render.captions import caption, effect_title, heat_notes, related_notes
from shandy.render.heights import Heights, heights_of
from shandy.render.level_names import shorten_apart
from shandy.render.spacing import Spacing
from shandy.render.theme import GROUPS, INK, LINE, LOWERS, MUTED, PAPER, RAISES
from shandy.render.warps import feature_warp

MOST_PANELS = 12
COLUMNS = 4
SMALL_WIDTH, SMALL_HEIGHT = 140, 90


@draws
def ale_chart(result: AleResult, distribution: bool, spacing: Spacing) -> Figure:
    if result.is_pair:
        return _surface(result, spacing)
    ruler = Ruler.wide(result.axes[0], spacing.feature_axis)
    drawn = [result.values, result.lower, result.upper, result.pdp]
    warp = heights_of(result, *drawn).warp(spacing.output_axis)
    every = np.concatenate(
        [[0, result.missing or 0], *(each for each in drawn if each is not None)]
    )
    x = ruler.along(labelled=not distribution)
    y, tails = heights(effect_title(result.output_title), every, warp, result.ratio)
    layers = [
        *ruler.tails(x),
        *tails,
        zero_line("y"),
        _curve(result, ruler, x, y, as_bars=distribution),
        _band(result, ruler, x, y),
    ]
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
    if result.sparse.any():
        layers.append(_sparse_dots(result, ruler, x, y))
        what = "Levels" if ruler.has_slots else "Bins"
        notes.append(f"{what} with a hollow point rest on {caption('sparse')}.")
    panels = [panel(layers, ruler.length)]
    if distribution and ruler.has_slots:
        panels.append(_level_counts(result, ruler))
    elif distribution:
        panels.append(histogram_panel(ruler))
    return effect_figure(result, [" ".join(notes), *related_notes(result)], panels)


@draws
def ale_all_chart(results: AleAllResult, spacing: Spacing) -> Figure:
    leaders = [results[name] for name in results.importance.index[:MOST_PANELS]]
    every = np.concatenate([[0], *(np.append(each.values, each.missing or 0) for each in leaders)])
    scale = alt.Scale(domain=[every.min(), every.max()], nice=True)
    has_ratios, warp = any(each.ratio for each in leaders), None
    if not has_ratios:
        drawn = [heights_of(each, each.missing) for each in leaders]
        warp = Heights.joined(drawn).warp(spacing.output_axis)
    if warp:
        warp = warp.over(every.min(), every.max())
        scale = piecewise(warp, SMALL_HEIGHT, is_upright=True)
    ticks = guide(warp, SMALL_HEIGHT, 16) if warp else {"tickCount": 4}
    panels = []
    names = shorten_apart([each.axes[0].title for each in leaders], 64)
    for at, result in enumerate(leaders):
        ruler = Ruler(result.axes[0], SMALL_WIDTH, spacing.feature_axis)
        axis = number_axis(None, every, labels=at % COLUMNS == 0, ticks=False, **ticks)
        if result.ratio:
            axis = ratio_axis(None, every, result.ratio, SMALL_HEIGHT)
            axis["labels"], axis["ticks"] = at % COLUMNS == 0, False
        y = alt.Y("y:Q", scale=scale, axis=axis)
        x = ruler.along(title=None)
        layers = [*ruler.tails(x), *tail_marks(warp, y), _curve(result, ruler, x, y)]
        if result.missing is not None:
            layers.append(_gap_dot(result, y, SMALL_WIDTH + 8))
        heading = alt.TitleParams(
            lines_of(names[at], 24),
            subtitle=f"{number_text(result.importance, 3)}; {number_text(result.heterogeneity, 3)}",
            color=INK,
            subtitleColor=MUTED,
            fontSize=11,
            subtitleFontSize=10,
        )
        panels.append(panel(layers, SMALL_WIDTH, SMALL_HEIGHT, title=heading))
    what = (
        "Multipliers against each feature's base"
        if has_ratios
        else effect_title(results.output_title)
    )
    notes = [f"{what}. Under each name: importance; heterogeneity."]
    if any(each.missing is not None for each in leaders):
        notes.append("A dot is the effect of a missing value.")
    if warp or any(feature_warp(each.axes[0], spacing.feature_axis) for each in leaders):
        notes.append("Where ticks are uneven, so is the axis; a grey stretch is compressed.")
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


def _curve(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y, *, as_bars: bool = True) -> Any:
    """Levels are dots in a chart that may be layered, where bars would cover each other."""
    points = data(x=ruler.points, y=result.values)
    if not ruler.has_slots:
        return points.mark_line(color=INK).encode(x, y)
    color = alt.ExprRef(f"datum.y > 0 ? '{RAISES}' : '{LOWERS}'")
    if not as_bars:
        return points.mark_circle(color=color, size=55, opacity=1).encode(x, y)
    size = _bar_share(len(result.values)) * ruler.length / max(1, len(result.values))
    return points.mark_bar(color=color, size=size).encode(x, y.stack(None))


def _band(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y) -> Any:
    band = data(x=ruler.points, y=result.lower, y2=result.upper)
    if ruler.has_slots:
        return band.mark_rule(color=INK).encode(x, y, y2="y2:Q")
    return band.mark_area(color=LINE, opacity=1, fillOpacity=0.25).encode(x, y, y2="y2:Q")


def _sparse_dots(result: AleResult, ruler: Ruler, x: alt.X, y: alt.Y) -> Any:
    """A point shows at any effect, where a bar that is nearly flat could not look hollow."""
    if ruler.has_slots:
        dots = data(x=ruler.points[result.sparse], y=result.values[result.sparse])
    else:
        shares = ruler.shares(ruler.positions)
        edges = shares[result.edge_places[0]]
        middles = ((edges[:-1] + edges[1:]) / 2)[result.sparse]
        dots = data(x=ruler.at(middles), y=np.interp(middles, shares, result.values))
    size = 55 if ruler.has_slots else 20
    return dots.mark_point(color=INK, fill=PAPER, opacity=1, size=size, strokeWidth=1).encode(x, y)


def _level_counts(result: AleResult, ruler: Ruler) -> Any:
    title = "Rows" if np.array_equal(result.counts, result.records) else "Weighted rows"
    inset = (1 - _bar_share(len(result.counts))) / 2
    return rows_panel(ruler, result.counts, inset, title)


def _surface(result: AleResult, spacing: Spacing) -> Figure:
    tiles, empty = result.tiles()
    heat = surfaces.heat_map(result.axes, tiles, 0, "Effect", spacing, empty)
    return effect_figure(result, [*heat_notes(result), surfaces.merge_note(tiles)], [heat])
