"""Axes that are not linear, as piecewise scales. The data keep their own units."""

import json
from typing import Any

import altair as alt
import numpy as np

from shandy.methods.effects.ratios import Ratio
from shandy.render.altair.style import HEIGHT, brief, data, number_axis, number_format
from shandy.render.theme import LINE, MUTED
from shandy.render.warps import Warp, ratio_ticks


def piecewise(warp: Warp, length: float, *, is_upright: bool, unit: int = 1) -> alt.Scale:
    """``domainRaw`` keeps the knots whole when charts are layered, which joins their domains."""
    knots, shares = (warp.knots / unit).tolist(), 1 - warp.shares if is_upright else warp.shares
    return alt.Scale(
        type="utc" if warp.scale == "date" else "linear",
        domain=[knots[0], knots[-1]],
        domainRaw=alt.ExprRef(json.dumps(knots)),
        range=(shares * length).tolist(),
        nice=False,
    )


def guide(warp: Warp, length: float, room: float, unit: int = 1) -> dict[str, Any]:
    """The options of an axis, with ticks that are ``room`` pixels apart or more."""
    values = [value / unit for value in warp.ticks_apart(room / length)]
    options = {"values": values, "labelOverlap": False, "labelFlush": False, "grid": True}
    return options if warp.scale == "date" else options | {"format": number_format(values, 12)}


def noted(title: str, warp: Warp | None) -> str:
    return f"{title} ({warp.note})" if warp and warp.remark else title


def tail_marks(warp: Warp | None, channel: Any, unit: int = 1) -> list[Any]:
    """A grey band over each compressed stretch. ``channel`` places the field "x" or "y"."""
    if not (warp and warp.tails):
        return []
    name = "x" if isinstance(channel, alt.X) else "y"
    inner, outer = np.array(warp.tails).T / unit
    ends = data(**{name: inner, f"{name}2": outer})
    return [
        ends.mark_rect(color=LINE, opacity=0.1).encode(channel, **{f"{name}2": f"{name}2:Q"}),
        ends.mark_rule(color=MUTED, strokeDash=[2, 3], strokeWidth=0.8).encode(channel),
    ]


def heights(
    title: str, values: Any, warp: Warp | None, ratio: Ratio | None = None, **scale: Any
) -> tuple[alt.Y, list[Any]]:
    """Places the field "y", which holds such ``values``; and the marks of its tails."""
    if ratio or not warp:
        axis = ratio_axis(ratio.title, values, ratio) if ratio else number_axis(title, values)
        return alt.Y("y:Q", scale=alt.Scale(**scale), axis=axis), []
    warp = warp.over(np.nanmin(values), np.nanmax(values))
    axis = number_axis(noted(brief(title, 44), warp), values, **guide(warp, HEIGHT, 20))
    y = alt.Y("y:Q", scale=piecewise(warp, HEIGHT, is_upright=True), axis=axis)
    return y, tail_marks(warp, y)


def ratio_axis(title: str | None, effects: Any, ratio: Ratio, length: int = HEIGHT) -> alt.Axis:
    """For effects that are logarithms: it is labelled with round multipliers."""
    axis = number_axis(title, effects, values=ratio_ticks(effects, ratio, 24 / length))
    axis["labelExpr"] = f"'×' + format(exp(datum.value * {ratio.unit}), ',.4~g')"
    return axis


def fit_any_size(chart: Any) -> None:
    """Let the piecewise scales of a chart that stands alone follow its width and height."""
    for layer in chart.layer:
        for name, size in (("x", "width"), ("y", "height")):
            channel = layer.encoding[name] if layer.encoding is not alt.Undefined else None
            scale = getattr(channel, "_kwds", {}).get("scale")
            pixels = scale["range"] if isinstance(scale, alt.Scale) else None
            if isinstance(pixels, list) and isinstance(pixels[0], float):
                scale["range"] = [alt.ExprRef(f"{each / chart[size]} * {size}") for each in pixels]
