"""LIME's samples over two features, and its weights as the kernel width varies."""

from typing import Any, cast

import altair as alt
import numpy as np
import pandas as pd

from shandy.core.cache import Later
from shandy.data.labels import feature_title
from shandy.data.table.codecs import Scale
from shandy.methods.effects import Axis
from shandy.methods.lime.results import NeighborhoodView, ViewAxis
from shandy.render.altair.features import Ruler
from shandy.render.altair.style import (
    brief,
    data,
    diverging,
    group_color,
    legend,
    number_axis,
    panel,
    zero_line,
)
from shandy.render.captions import caption
from shandy.render.theme import GROUPS, INK, LINE, PAPER, ROW

SIDE = 300
MOST_SAMPLES = 600


def samples(view: NeighborhoodView) -> Any:
    """Samples sized by weight and coloured by prediction, the row, and the surrogate's boundary."""
    from skimage.measure import find_contours

    across, up = _ruler(view.x), _ruler(view.y)
    place = (across.x(), up.y())
    shown = np.flatnonzero(np.isfinite(view.x.samples + view.y.samples))[:MOST_SAMPLES]
    dots = data(
        x=across.convert(view.x.samples[shown]),
        y=up.convert(view.y.samples[shown]),
        size=6 + 54 * view.weights[shown],
        value=view.predictions[shown],
    )
    fill = alt.Fill(
        "value:Q",
        scale=diverging(view.predictions, view.threshold),
        legend=legend("Model", gradientLength=140),
    )
    row = data(x=across.convert(np.array([view.x.row])), y=up.convert(np.array([view.y.row])))
    layers = [
        dots.mark_circle(stroke=LINE, strokeWidth=0.3, clip=True).encode(
            *place, fill, alt.Size("size:Q", scale=None)
        ),
        row.mark_circle(color=ROW, stroke=PAPER, size=130, opacity=1).encode(*place),
    ]
    for path in find_contours(view.surface, view.level) if min(view.surface.shape) > 1 else []:
        x, y = (
            ruler.convert(np.interp(indices, np.arange(len(axis.grid)), axis.grid))
            for ruler, axis, indices in zip((across, up), (view.x, view.y), path.T, strict=True)
        )
        boundary = data(x=x, y=y, order=range(len(path))).mark_line(color=INK, clip=True)
        layers.append(boundary.encode(*place, order="order:Q"))
    return panel(layers, SIDE, SIDE)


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
    )
    return Ruler(plotted, SIDE)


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
        group_color([brief(feature_title(name), 24) for name in shown.columns], None),
    )
    return panel([zero_line("y"), encoded], SIDE, 140)
