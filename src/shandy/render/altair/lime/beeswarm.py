"""LIME's weights in many rows."""

import altair as alt
import numpy as np

from shandy.methods.lime import LimeAllResult
from shandy.render.altair.bars import row_axis, value_texts
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.style import data, number_axis, panel, zero_line
from shandy.render.captions import caption, weight_title
from shandy.render.swarm import beeswarm
from shandy.render.theme import INK, MUTED

MOST_FEATURES = 15
MOST_ROWS = 500
WIDTH, STEP = 440, 28


@draws
def lime_all_chart(result: LimeAllResult) -> Figure:
    names, weights, offsets, colors = beeswarm(result, MOST_FEATURES, MOST_ROWS)
    lines, sizes = np.arange(len(names)), np.asarray(result.importance, np.float64)[: len(names)]
    heights = STEP * (lines[:, None] + 0.5 + 0.4 * offsets)
    dots = data(weight=weights.ravel(), y=heights.round(1).ravel(), color=np.ravel(colors))
    axis = number_axis(weight_title(result.output_title), weights)
    beside, y = alt.value(WIDTH + 10), row_axis(names)
    layers = [
        zero_line("x"),
        dots.mark_circle(size=14, opacity=0.9).encode(
            alt.X("weight:Q", axis=axis),
            alt.Color("color:N", scale=None),
            y=alt.value(alt.expr("datum.y")),
        ),
        data(at=lines, text=value_texts(sizes))
        .mark_text(align="left", color=INK)
        .encode(y, x=beside, text="text:N"),
        data(text=["Mean size"])
        .mark_text(align="left", color=MUTED)
        .encode(x=beside, y=alt.value(-5), text="text:N"),
    ]
    kind = "weights" if result.background is None else "Shapley values"
    notes = [
        f"{'Exact' if result.is_exact else 'Sampled'} {kind}. Drawn: {len(names)} of "
        f"{len(result.importance):,} features, in {weights.shape[1]} of {len(result.rows):,} rows.",
        caption("shades"),
    ]
    title = "What drives the predictions across rows (LIME)"
    return figure(title, notes, [panel(layers, WIDTH, STEP * len(names))])
