"""Labelled horizontal bars."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import number_text
from shandy.render.altair.style import data, lookup, number_axis, panel, zero_line
from shandy.render.theme import INK

MOST_BARS = 30
STEP = 22


def value_texts(values: Floats) -> list[str]:
    """Three digits each; what is only rounding beside the largest is 0."""
    floor = 1e-9 * np.abs(values).max(initial=0)
    return [number_text(value if abs(value) > floor else 0, 3) for value in values]


def _row_axis(labels: Sequence[str]) -> alt.Y:
    """Places the field "at", which indexes ``labels``, from the top down."""
    axis = alt.Axis(
        labelColor=INK,
        title=None,
        labelExpr=lookup(labels),
        labelFontSize=11,
        labelLimit=420,
        labelPadding=8,
        domain=False,
        ticks=False,
    )
    return alt.Y("at:O", axis=axis)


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
) -> Any:
    """``margins`` are half widths of intervals. ``texts`` replace the values at the right."""
    margins = np.zeros(len(values)) if margins is None else margins
    rows = data(
        at=range(len(labels)),
        label=labels,
        value=values,
        low=values - margins,
        high=values + margins,
        color=np.broadcast_to(colors, len(values)),
        opacity=np.broadcast_to(opacities, len(values)),
        text=value_texts(values) if texts is None else texts,
    )
    y, axis = _row_axis(labels), number_axis(title, values, tickCount=5)
    layers = [
        rows.mark_bar(size=STEP - 7).encode(
            y,
            alt.X("value:Q", axis=axis),
            alt.Color("color:N", scale=None),
            alt.Opacity("opacity:Q", scale=None),
            tooltip=["label:N", alt.Tooltip("value:Q", format=".4~g")],
        ),
        rows.mark_text(align="left", color=INK).encode(y, x=alt.value(width + 10), text="text:N"),
        zero_line("x"),
    ]
    if margins.any():
        layers.append(rows.mark_rule(color=INK).encode(y, x="low:Q", x2="high:Q"))
    return panel(layers, width, STEP * max(1, len(labels)))
