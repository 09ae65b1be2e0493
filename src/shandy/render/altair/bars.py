"""Labelled horizontal bars."""

import json
import re
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import number_text
from shandy.render.altair.style import WIDTH, brief, data, lines_of, number_axis, panel, zero_line
from shandy.render.level_names import shorten_apart
from shandy.render.theme import INK, MUTED, ROW

MOST_BARS = 30
STEP = 26
LABEL_WIDTH = 52
RULE_WIDTH, RULE_LEADING = 100, 13


def value_texts(values: Floats) -> list[str]:
    """Three digits each; what is only rounding beside the largest is 0."""
    floor = 1e-9 * np.abs(values).max(initial=0)
    return [re.sub("^-", "−", number_text(each * (abs(each) > floor) + 0.0, 3)) for each in values]


def _two_lines(text: str) -> list[str]:
    """One line, or two of about the same length that break between words where they can."""
    if len(text) <= LABEL_WIDTH:
        return [text]
    breaks = [each.end() for each in re.finditer(r"[ _/-]", text)]
    fitting = [at for at in breaks if max(at, len(text) - at) <= LABEL_WIDTH]
    cut = min(fitting, key=lambda at: abs(2 * at - len(text)), default=len(text) // 2)
    return [text[:cut].rstrip(), text[cut:]]


def row_axis(labels: Sequence[str]) -> alt.Y:
    """Places the field "at", which indexes ``labels``, from the top down."""
    lines = [
        [brief(line) for line in _two_lines(label)]
        for label in shorten_apart(labels, 2 * LABEL_WIDTH)
    ]
    lifts = [-5.5 * (len(each) - 1) for each in lines]
    axis = alt.Axis(
        labelColor=INK,
        title=None,
        labelExpr=f"{json.dumps(lines)}[datum.value]",
        labelOffset=alt.ExprRef(f"{lifts}[datum.value]"),
        labelLineHeight=10.5,
        labelFontSize=11,
        labelLimit=420,
        labelPadding=8,
        domain=False,
        ticks=False,
    )
    return alt.Y("at:O", axis=axis)


def _waterfall_marks(start: float, ends: Floats) -> list[Any]:
    """Lines from bar to bar, with the mean named above the first and the model below the last."""
    places, floor = np.append(start, ends), STEP * len(ends)
    tops = STEP * (np.arange(len(places)) - 0.5)
    links = data(end=places, top=tops.clip(0), bottom=(tops + STEP).clip(0, floor))
    marks = [
        links.mark_rule(color=MUTED).encode(
            x="end:Q", y=alt.value(alt.expr("datum.top")), y2=alt.value(alt.expr("datum.bottom"))
        )
    ]
    for name, value, color, y in (("Mean", start, MUTED, -7), ("Model", ends[-1], ROW, floor + 9)):
        tag = data(end=[value], text=[f"{name} {number_text(value, 4)}"]).mark_text(color=color)
        marks.append(tag.encode(x="end:Q", y=alt.value(y), text="text:N"))
    return marks


def bars(
    labels: Sequence[str],
    values: Floats,
    colors: Any,
    title: str,
    width: int = 340,
    *,
    margins: Floats | None = None,
    opacities: Any = 1.0,
    texts: Sequence[str] | None = None,
    start: float | None = None,
) -> Any:
    """``margins`` are half widths of intervals. ``texts`` replace the values at the right.

    From a ``start`` they are a waterfall: each bar begins where the one before it ends.
    """
    margins = np.zeros(len(values)) if margins is None else margins
    ends = values if start is None else start + np.cumsum(values)
    rows = data(
        at=range(len(labels)),
        label=[brief(label, 400) for label in labels],
        value=values,
        base=ends - values,
        end=ends,
        low=ends - margins,
        high=ends + margins,
        color=np.broadcast_to(colors, len(values)),
        opacity=np.broadcast_to(opacities, len(values)),
        text=value_texts(values) if texts is None else texts,
    )
    y, axis = (
        row_axis(labels),
        number_axis(title, ends, tickCount=5, offset=0 if start is None else 18),
    )
    layers = [
        rows.mark_bar(size=16).encode(
            y,
            alt.X("end:Q", axis=axis, scale=alt.Scale(zero=start is None)),
            alt.X2("base:Q"),
            alt.Color("color:N", scale=None),
            alt.Opacity("opacity:Q", scale=None),
            tooltip=["label:N", alt.Tooltip("value:Q", format=".4~g")],
        ),
        rows.mark_text(align="left", color=INK).encode(y, x=alt.value(width + 10), text="text:N"),
        *([zero_line("x")] if start is None else _waterfall_marks(start, ends)),
    ]
    if margins.any():
        layers.append(rows.mark_rule(color=INK).encode(y, x="low:Q", x2="high:Q"))
    return panel(layers, width, STEP * max(1, len(labels)))


def rule_bars(
    rules: Sequence[str], values: Floats, colors: Any, texts: Sequence[str], title: str
) -> Any:
    """A rule is too long for an axis, so it stands whole above its bar."""
    lines = [np.atleast_1d(lines_of(rule, RULE_WIDTH)).tolist() for rule in rules]
    sizes = np.array([RULE_LEADING * len(each) + STEP for each in lines])
    ends = np.cumsum(sizes)
    rows = data(
        top=ends - sizes + 3, middle=ends - 16, rule=lines, value=values, color=colors, text=texts
    )
    top, middle = (alt.value(alt.expr(f"datum.{name}")) for name in ("top", "middle"))
    x = alt.X(
        "value:Q", stack=None, axis=number_axis(title, values, tickCount=4, grid=False, domain=True)
    )
    words = rows.mark_text(align="left", baseline="top", color=INK, lineHeight=RULE_LEADING)
    layers = [
        rows.mark_bar(size=11, orient="horizontal").encode(
            x, alt.Color("color:N", scale=None), y=middle
        ),
        words.encode(x=alt.value(0), y=top, text="rule:N"),
        rows.mark_text(align="left", color=MUTED).encode(
            x=alt.value(WIDTH + 8), y=middle, text="text:N"
        ),
    ]
    return panel(layers, WIDTH, int(ends[-1]))
