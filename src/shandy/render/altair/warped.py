"""Axes that are not linear, as piecewise scales. The data keep their own units."""

import json
import operator
from typing import Any

import altair as alt
import numpy as np

from shandy.methods.effects.ratios import Ratio
from shandy.render.altair.style import HEIGHT, brief, data, number_axis
from shandy.render.heights import ratio_ticks
from shandy.render.rounding import tick_text
from shandy.render.theme import LINE, MUTED
from shandy.render.warps import Warp

TAIL = "compressed tail"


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
    ticks = warp.ticks_apart(room / length)
    values, labels = (
        [each / unit for each in ticks],
        [tick_text(each, warp.scale) for each in ticks],
    )
    return {
        "values": values,
        "tickCount": len(values) + 1,  # or Vega would thin them
        "labelExpr": f"{json.dumps(labels)}[indexof({json.dumps(values)}, +datum.value)]",
        "labelOverlap": False,
        "labelFlush": False,
        "grid": True,
    }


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
        ends.mark_rect(description=TAIL, color=LINE, opacity=0.1).encode(
            channel, **{f"{name}2": f"{name}2:Q"}
        ),
        ends.mark_rule(description=TAIL, color=MUTED, strokeDash=[2, 3], strokeWidth=0.8).encode(
            channel
        ),
    ]


def heights(
    title: str,
    values: Any,
    warp: Warp | None,
    ratio: Ratio | None = None,
    height: int = HEIGHT,
    **scale: Any,
) -> tuple[alt.Y, list[Any]]:
    """Places the field "y", which holds such ``values``; and the marks of its tails."""
    if ratio or not warp:
        axis = ratio_axis(ratio.title, values, ratio) if ratio else number_axis(title, values)
        return alt.Y("y:Q", scale=alt.Scale(**scale), axis=axis), []
    warp = warp.over(np.nanmin(values), np.nanmax(values))
    axis = number_axis(noted(brief(title, 44), warp), values, **guide(warp, height, 20))
    y = alt.Y("y:Q", scale=piecewise(warp, height, is_upright=True), axis=axis)
    return y, tail_marks(warp, y)


def ratio_axis(title: str | None, effects: Any, ratio: Ratio, length: int = HEIGHT) -> alt.Axis:
    """For effects that are logarithms: it is labelled with round multipliers."""
    axis = number_axis(
        title, effects, values=ratio_ticks(effects, ratio, 24 / length), tickCount=length
    )
    axis["labelExpr"] = f"'×' + format(exp(datum.value * {ratio.unit}), ',.4~g')"
    return axis


def without_tails(chart: Any) -> Any:
    """A chart with none of `tail_marks`, or the chart itself if it has none."""
    if not isinstance(chart, alt.LayerChart):
        return chart
    kept = [
        without_tails(each)
        for each in chart.layer
        if getattr(getattr(each, "mark", None), "description", None) != TAIL
    ]
    if len(kept) == len(chart.layer) and all(map(operator.is_, kept, chart.layer)):
        return chart
    plain = chart.copy(deep=False)
    plain.layer = kept
    return plain


def fit_any_size(chart: Any) -> None:
    """Let the piecewise scales of a chart that stands alone follow its width and height."""
    for layer in chart.layer:
        for name, size in (("x", "width"), ("y", "height")):
            channel = layer.encoding[name] if layer.encoding is not alt.Undefined else None
            scale: Any = getattr(channel, "_kwds", {}).get("scale")
            pixels = scale["range"] if isinstance(scale, alt.Scale) else None
            if isinstance(pixels, list) and isinstance(pixels[0], float):
                scale["range"] = [alt.ExprRef(f"{each / chart[size]} * {size}") for each in pixels]
