"""LIME's samples over two features, and its weights as the kernel width varies."""

from itertools import product
from typing import Any, cast

import altair as alt
import numpy as np
import pandas as pd

from shandy.core.cache import Later
from shandy.data.labels import MISSING, feature_title
from shandy.data.table.codecs import Scale
from shandy.data.table.spread import Spread, percentiles_of
from shandy.methods.effects import Axis
from shandy.methods.lime.results import NeighborhoodView, ViewAxis
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.style import (
    data,
    group_color,
    legend,
    number_axis,
    number_format,
    panel,
    zero_line,
)
from shandy.render.captions import caption
from shandy.render.level_names import shorten_apart
from shandy.render.samples import boundary, color_stops
from shandy.render.theme import GROUPS, INK, LOWERS, MUTED, PAPER, RAISES, ROW

SIDE = 300
GAP_BAND = 22
"""How far above the panel the samples stand that lack the upright feature."""
GREY = "#a3aab4"


def samples(view: NeighborhoodView) -> Any:
    """Samples sized by weight and coloured by prediction, the row, and the surrogate's boundary."""
    across, up = _ruler(view.x), _ruler(view.y)
    order = np.argsort(-view.weights, kind="stable")
    xs, ys = (np.append(axis.samples[order], axis.row) for axis in (view.x, view.y))
    spread = np.append(np.random.default_rng(0).uniform(-0.3, 0.3, (len(order), 2)), [[0, 0]], 0)
    points = {
        "x": across.convert(xs + spread[:, 0] * (view.x.scale == "category")),
        "y": up.convert(ys + spread[:, 1] * (view.y.scale == "category")),
        "gap_x": (SIDE + GAP_OFFSET + 50 * spread[:, 0]).round(1),
        "gap_y": (26 * spread[:, 1] - GAP_BAND).round(1),
        "size": np.append(6 + 44 * view.weights[order], 130).round(),
        "value": np.append(view.predictions[order], np.nan),
    }
    is_row = np.arange(len(xs)) == len(order)
    layers = [*across.tails(across.x()), *up.tails(up.y())]
    # A gap has no place on a scale, so each combination of gaps is a layer of its own.
    for of_row, lacks_x, lacks_y in product((False, True), repeat=3):
        chosen = (is_row == of_row) & (np.isnan(xs) == lacks_x) & (np.isnan(ys) == lacks_y)
        if not chosen.any():
            continue
        dots = data(**{name: values[chosen] for name, values in points.items()})
        look = {"color": ROW, "stroke": PAPER, "opacity": 1} if of_row else {"opacity": 0.8}
        layers.append(
            dots.mark_circle(**look).encode(
                alt.Size("size:Q", scale=None),
                *([] if of_row else [_shading(view)]),
                x=alt.value(alt.expr("datum.gap_x")) if lacks_x else across.x(),
                y=alt.value(alt.expr("datum.gap_y")) if lacks_y else up.y(),
            )
        )
    x, y = boundary(view).T
    is_drawn = ~np.isnan(x)
    lines = data(
        x=across.convert(x[is_drawn]),
        y=up.convert(y[is_drawn]),
        order=range(is_drawn.sum()),
        line=np.cumsum(~is_drawn)[is_drawn],
    ).mark_line(color=INK, strokeDash=[4, 3], strokeWidth=1.5)
    layers.append(lines.encode(across.x(), up.y(), order="order:Q", detail="line:N"))
    if np.isnan(xs).any():
        layers.append(gap_label(SIDE, SIDE))
    if np.isnan(ys).any():
        name = data(text=[MISSING]).mark_text(color=MUTED, fontSize=10, align="right")
        layers.append(name.encode(x=alt.value(-7), y=alt.value(-GAP_BAND), text="text:N"))
    return panel(layers, SIDE, SIDE)


def _shading(view: NeighborhoodView) -> alt.Fill:
    low, middle, high = color_stops(view)
    colors = {low: LOWERS, high: RAISES, middle: GREY}
    stops = sorted(colors) if high > low else [low, low]
    scale = alt.Scale(domain=stops, range=[colors[each] for each in stops], interpolate="rgb")
    offset = 2 * GAP_OFFSET if np.isnan([*view.x.samples, view.x.row]).any() else 18
    form = number_format(stops, 3)
    key = legend("Model", gradientLength=140, values=stops, format=form, offset=offset)
    return alt.Fill("value:Q", scale=scale, legend=key)


def _ruler(axis: ViewAxis) -> Ruler:
    positions = np.arange(len(axis.levels), dtype=np.float64)
    if axis.scale != "category":
        ends = axis.grid[np.isfinite(axis.grid)]
        low, high = (ends.min(), ends.max()) if len(ends) else (0.0, 0.0)
        positions = np.array([low, high] if low < high else [low - 1, high + 1])
    plotted = Axis(
        name=axis.feature,
        title=axis.title,
        scale=cast(Scale, axis.scale),
        values=positions,
        coordinates=positions,
        positions=positions,
        make_labels=Later(lambda: axis.levels),
        n_hidden_levels=0,
        is_constant=False,
        make_spread=Later(lambda: Spread(percentiles_of(axis.samples))),
    )
    return Ruler(plotted, SIDE, "auto")


def width_path(path: pd.DataFrame) -> Any:
    """``path`` holds the features' weights by kernel width, the largest first."""
    shown = path.iloc[:, : len(GROUPS)]
    weights = shown.to_numpy()
    lines = data(
        x=np.repeat(shown.index, shown.shape[1]),
        y=weights.ravel(),
        group=np.tile(np.arange(shown.shape[1]), len(shown)),
    )
    encoded = lines.mark_line().encode(
        alt.X(
            "x:Q",
            scale=alt.Scale(type="log", nice=False),
            axis=number_axis(caption("kernel width"), shown.index, grid=False, format="~g"),
        ),
        alt.Y("y:Q", axis=number_axis("Weight", weights)),
        group_color(
            shorten_apart(list(map(feature_title, shown.columns)), 70),
            None,
            labelLimit=420,
        ),
    )
    return panel([zero_line("y"), encoded], SIDE, 140)
