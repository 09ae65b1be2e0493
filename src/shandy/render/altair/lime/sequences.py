"""A sequence's weights as a heat map of variables by steps, under the row's own series."""

from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.methods.lime.results import SequenceWeights
from shandy.render.altair.style import (
    data,
    diverging,
    evenly,
    legend,
    named_lines,
    number_axis,
    number_format,
    panel,
)
from shandy.render.theme import INK

WIDTH = 440
MOST_POINTS = 5000
LANE = 0.88
"""The share of its height that a variable's cells fill."""


def heat_map(sequence: SequenceWeights) -> Any:
    weights, bars = sequence.weights.to_numpy(), sequence.bars
    n_variables, n_steps = weights.shape
    # A cell is a run of steps with one weight.
    is_first = np.diff(bars, prepend=-2) != 0
    is_last = np.diff(bars, append=-2) != 0
    (lines, starts), (_, ends) = (np.nonzero(each & (bars >= 0)) for each in (is_first, is_last))
    shown = weights[lines, starts]
    cells = data(
        x=starts - 0.5, x2=ends + 0.5, y=lines - LANE / 2, y2=lines + LANE / 2, weight=shown
    )
    steps = np.arange(n_steps)
    x = alt.X(
        "x:Q",
        scale=alt.Scale(domain=[-0.5, n_steps - 0.5], nice=False),
        axis=number_axis("Step", steps, grid=False, tickMinStep=1),
    )
    y = named_lines(sequence.titles, grid=False)
    fill = alt.Fill(
        "weight:Q",
        scale=diverging(np.concatenate([shown, -shown, [0]]), 0),
        legend=legend("Weight", format=number_format(shown, 2), gradientLength=90),
    )
    drawn = evenly(n_steps, max(50, MOST_POINTS // n_variables))
    heights = np.arange(n_variables)[:, None] - 0.7 * _centred(sequence.values.to_numpy())
    series = data(
        x=np.tile(drawn, n_variables),
        y=heights[:, drawn].ravel(),
        line=np.arange(n_variables).repeat(len(drawn)),
    )
    layers = [
        cells.mark_rect(opacity=0.8).encode(
            x,
            alt.X2("x2:Q"),
            y,
            alt.Y2("y2:Q"),
            fill,
            tooltip=alt.Tooltip("weight:Q", format=".4~g"),
        ),
        series.mark_line(color=INK, strokeWidth=1.2 if n_steps < 100 else 0.7).encode(
            x, y, detail="line:N"
        ),
    ]
    return panel(layers, WIDTH, n_variables * int(np.clip(240 // n_variables, 22, 56)))


def _centred(values: Floats) -> Floats:
    """Each line from -0.5 to 0.5, with NaN for what is not finite."""
    finite = np.ma.masked_invalid(values)
    low, high = finite.min(axis=1, keepdims=True), finite.max(axis=1, keepdims=True)
    spread = high - low + (high == low)
    return np.asarray(((finite - (low + high) / 2) / spread).filled(np.nan))
