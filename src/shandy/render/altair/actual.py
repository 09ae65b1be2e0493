"""Actual against predicted along a feature, the calibration curve and the confusion counts."""

from typing import Any

import altair as alt
import numpy as np

from shandy.data.labels import name_text, number_text
from shandy.methods.diagnostics.actual import ActualVsPredictedResult, CalibrationResult
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.strip import histogram_panel, rows_panel
from shandy.render.altair.style import (
    HEIGHT,
    QUIET,
    brief,
    data,
    group_color,
    lookup,
    number_axis,
    panel,
    side_by_side,
)
from shandy.render.altair.warped import heights
from shandy.render.heights import Heights
from shandy.render.level_names import shorten_apart
from shandy.render.spacing import Spacing
from shandy.render.theme import GROUPS, INK, LINE, LOWERS, MUTED, RAISES

SIDE = 180
MOST_CLASSES = 12


@draws
def actual_chart(result: ActualVsPredictedResult, distribution: bool, spacing: Spacing) -> Figure:
    ruler = Ruler.wide(result.edges or result.axes[0], spacing.feature_axis)
    points = ruler.convert(result.axes[0].positions) if result.edges else ruler.points
    x, is_held = ruler.along(labelled=not distribution), result.counts > 0
    drawn = [
        each[is_held] for each in (result.actual, result.predicted, result.lower, result.upper)
    ]
    along = result.axes[0]
    warp = Heights.of(np.array(drawn[:2]), along.positions[is_held], along.percentiles).warp(
        spacing.output_axis
    )
    every = np.concatenate([*drawn, result.missing[:4] if result.missing else []])
    y, tails = heights(result.output_title, every, warp, zero=False)
    columns = (points, result.actual, result.predicted, result.lower, result.upper)
    layers = _marks(x, y, *(each[is_held] for each in columns), is_line=not ruler.has_slots)
    notes = ["Whiskers: 95% interval of the actual mean."]
    if result.missing is not None:
        beside = alt.value(ruler.length + GAP_OFFSET)
        layers += _marks(beside, y, [0], *([each] for each in result.missing[:4]), is_line=False)
        layers.append(gap_label(ruler.length, HEIGHT))
    if hidden := result.axes[0].n_hidden_levels:
        notes.append(f"{hidden:,} levels are left out.")
    panels = [panel([*ruler.tails(x), *tails, *layers], ruler.length)]
    if distribution:
        panels.append(histogram_panel(ruler) if result.edges else _counts(result, ruler))
        panels += [_calibration_panels(result.calibration)] if result.calibration else []
    title = f"Actual against predicted along {brief(ruler.axis.title)}"
    return figure(title, [" ".join(notes), *result.notes], panels)


@draws
def calibration_chart(result: CalibrationResult) -> Figure:
    notes = [f"{brief(result.output_title)}. Whiskers: 95% interval.", *result.notes]
    return figure("Can the probabilities be trusted?", notes, [_calibration_panels(result)])


def _marks(
    x: Any, y: alt.Y, at: Any, actual: Any, predicted: Any, lower: Any, upper: Any, *, is_line: bool
) -> list[Any]:
    color = group_color(["Actual", "Predicted"], None, orient="top")
    color = color.scale(domain=[0, 1], range=[INK, GROUPS[0]])
    model = data(x=at, y=predicted, group=[1] * len(at))
    mark = (
        model.mark_line()
        if is_line
        else model.mark_tick(size=14, thickness=2, orient="horizontal", opacity=1)
    )
    dots = data(x=at, y=actual, group=[0] * len(at)).mark_circle(size=28, opacity=1)
    return [
        data(x=at, y=lower, y2=upper).mark_rule(color=LINE).encode(y, x=x, y2="y2:Q"),
        mark.encode(y, color, x=x),
        dots.encode(y, color, x=x),
    ]


def _counts(result: ActualVsPredictedResult, ruler: Ruler) -> Any:
    title = "Weight" if result.is_weighted else "Rows"
    return rows_panel(ruler, result.counts, 0.15 * ruler.has_slots, title)


def _calibration_panels(result: CalibrationResult) -> Any:
    return side_by_side(*([_curve(result)] if len(result.counts) else []), _confusion(result))


def _curve(result: CalibrationResult) -> Any:
    top = float(max(result.upper.max(), result.predicted.max()))
    scale = alt.Scale(domain=[0, top], nice=True)
    x = alt.X("x:Q", scale=scale, axis=number_axis("Predicted probability", top, tickCount=4))
    y = alt.Y("y:Q", scale=scale, axis=number_axis("Actual share", top, tickCount=4))
    curve = data(x=result.predicted, y=result.actual)
    whiskers = data(x=result.predicted, y=result.lower, y2=result.upper)
    layers = [
        data(x=[0, top], y=[0, top]).mark_line(color=MUTED, strokeWidth=0.7, strokeDash=[4, 3]),
        whiskers.mark_rule(color=LINE).encode(y2="y2:Q"),
        curve.mark_line(color=INK, strokeWidth=1),
        curve.mark_circle(color=INK, size=28, opacity=1),
    ]
    return panel([each.encode(x, y) for each in layers], SIDE, SIDE, title=_heading("Calibration"))


def _confusion(result: CalibrationResult) -> Any:
    counts = result.confusion.to_numpy()
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_CLASSES])
    labels = shorten_apart([name_text(label) for label in result.confusion.index[shown]], 28)
    down, across = np.indices((len(shown), len(shown))).reshape(2, -1)
    values = counts[shown[down], shown[across]]
    cells = data(
        y=down,
        x=across,
        color=np.where(down == across, LOWERS, RAISES),
        opacity=0.03 + 0.45 * values / counts.sum(axis=1)[shown[down]].clip(1e-300),
        text=list(map(number_text, values)),
    )
    side = max(SIDE, 34 * len(shown))
    is_tight = 6 * max(map(len, labels)) * len(shown) > side
    guide = {
        **QUIET,
        "labelExpr": lookup(labels),
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
    }
    x = alt.X("x:O", axis=alt.Axis(title="Predicted", labelAngle=-50 * is_tight, **guide))
    y = alt.Y("y:O", axis=alt.Axis(title="Actual", **guide))
    shade = (alt.Fill("color:N", scale=None), alt.Opacity("opacity:Q", scale=None))
    layers = [
        cells.mark_rect().encode(x, y, *shade),
        cells.mark_text(color=INK).encode(x, y, text="text:N"),
    ]
    some = f": the {len(shown)} largest of {len(counts):,} classes" * (len(shown) < len(counts))
    return panel(layers, side, side, title=_heading(f"Decisions{some}"))


def _heading(text: str) -> alt.TitleParams:
    return alt.TitleParams(text, color=INK, fontSize=11, anchor="start", frame="group")
